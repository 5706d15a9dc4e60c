"""Pairs brackets, environments and bars, so that each level of a formula is a flat list. Entry: `group`.

A group's `kind` is its two brackets, `()` or `[)` say, or `abs`, `norm`, `matrix` or `cases`. A bracket with no partner
stays a plain token, so that it spoils only the part of a chain that holds it.
"""

from collections.abc import Container

from verify.read.errors import MAX_NESTING, Misread
from verify.read.spellings import word_set
from verify.read.tokens import Token

_PAIRS = {
    "(": ")",
    "[": "]",
    "{": "}",
    "\\{": "\\}",
    "\\langle": "\\rangle",
    "\\lfloor": "\\rfloor",
    "\\lceil": "\\rceil",
    "begin": "end",
}
_CLOSERS = frozenset(_PAIRS.values())
_MATRICES = frozenset({"pmatrix", "bmatrix", "matrix", "smallmatrix", "psmallmatrix", "bsmallmatrix", "Bmatrix"})
_LAYOUTS = word_set("aligned align split gathered gather alignedat alignat equation multline eqnarray array")
_TAKES_BRACES = frozenset({"^", "_", "\\frac", "\\sqrt", "\\log", "\\exp", "unknown"})
_BREAKS = frozenset({"relation", "implies", "iff", "and", "or", "forall", "exists"})
GROUPS = frozenset(
    {*(left + right for left, right in _PAIRS.items()), "[)", "(]", "abs", "norm", "matrix", "cases"},
)
OPERAND_ENDS = GROUPS | {"name", "number", "'", "\\top", "\\infty", "*", "!", "dots"}


def split(tokens: list[Token], kinds: Container[str]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind in kinds:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def group(tokens: list[Token]) -> list[Token]:
    levels: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind in _PAIRS:
            if len(levels) > MAX_NESTING:
                raise Misread(f"nested more than {MAX_NESTING} deep", "Name a part of it with Define.", token.start)
            levels.append([token])
        elif token.kind in _CLOSERS:
            _close(levels, token)
        else:
            levels[-1].append(token)
    while len(levels) > 1:
        _abandon(levels)
    return _finish(levels[0])


def _abandon(levels: list[list[Token]]) -> None:
    level = levels.pop()
    if level[0].kind in ("{", "begin"):
        opener, closer = ("{", "}") if level[0].kind == "{" else ("\\begin", "\\end")
        raise Misread(f"this {opener} is never closed", f"Add the missing {closer}.", level[0].start)
    if level[0].kind == "\\{" and len(level) > 1 and level[1].kind == "beginend":
        level = level[1:]
        level[0].kind = "cases"
    levels[-1] += level


def _close(levels: list[list[Token]], closer: Token) -> None:
    if closer.kind in ("}", "end"):
        while len(levels) > 1 and levels[-1][0].kind not in ("{", "begin"):
            _abandon(levels)
    opener = levels[-1][0] if len(levels) > 1 else None
    half_open = opener and opener.kind + closer.kind in ("[)", "(]") and any(t.kind == "," for t in levels[-1])
    if opener is None or not (_PAIRS[opener.kind] == closer.kind or half_open):
        if closer.kind in ("}", "end"):
            raise Misread("this closes nothing", "Remove it, or add what it should close.", closer.start)
        levels[-1].append(closer)
        return
    kind, inside = opener.kind + closer.kind, levels.pop()[1:]
    if kind == "beginend":
        kind = "matrix" if opener.text in _MATRICES else "cases" if opener.text in ("cases", "dcases") else kind
    if kind in ("()", "[]") and len(inside) == 1 and inside[0].kind == "beginend" and inside[0].text == "array":
        kind, inside = "matrix", inside[0].kids
    if kind == "\\{\\}":
        _mark_condition(inside)
    token = Token(kind, opener.text, opener.start, closer.end, inside)
    token.spaced = opener.spaced
    levels[-1].append(token)


def _mark_condition(inside: list[Token]) -> None:
    """Finds the bar that means "such that" in a set."""
    if not any(token.kind == ":" for token in inside):
        bars = [token for token in inside if token.kind == "\\mid"] or [t for t in inside[1:] if t.kind == "|"]
        if bars and any(token.kind == "relation" for token in inside):
            bars[0].kind = ":"


def _is_argument(done: list[Token]) -> bool:
    if done and done[-1].kind in _TAKES_BRACES:
        return True
    return len(done) > 1 and (done[-2].kind == "\\frac" or (done[-2].kind, done[-1].kind) == ("\\sqrt", "[]"))


def _splice(tokens: list[Token], done: list[Token]) -> None:
    """Braces that are no argument are invisible on the page, so they must not group."""
    for position, token in enumerate(tokens):
        if token.kind == "beginend" and token.text in _LAYOUTS:
            _splice(token.kids, done)
        elif token.kind == "{}" and (parts := split(token.kids, ("\\over",)))[1:] and len(parts) == 2:
            halves = [Token("{}", "{", token.start, token.end, part) for part in parts]
            token.kids = [Token("\\frac", "\\over", token.start, token.start), *halves]
            done.append(token)
        elif token.kind == "{}" and not _is_argument(done):
            scripted = position + 1 < len(tokens) and tokens[position + 1].kind in ("^", "_")
            if scripted and len(token.kids) > 1 and all(kid.kind not in ("+", "-", "|", "\\|") for kid in token.kids):
                done.append(token)
            else:
                _splice(token.kids, done)
        else:
            done.append(token)


def _finish(tokens: list[Token]) -> list[Token]:
    level: list[Token] = []
    _splice(tokens, level)
    bars = False
    for token in level:
        if token.kids:
            token.kids = _finish(token.kids)
        bars = bars or token.kind in ("|", "\\|")
    if not bars:
        return level
    done: list[Token] = []
    start = 0
    for end in [*(number for number, token in enumerate(level) if token.kind in _BREAKS), len(level)]:
        done += [*_pair_bars(level[start:end]), *level[end : end + 1]]
        start = end + 1
    return done


def _moves(tokens: list[Token], at: int, top: str, after_operand: bool) -> list[tuple[str, int, bool]]:
    """What the bar at `at` may be, likeliest first: its kind, how many tokens it takes, and whether it opens."""
    token = tokens[at]
    shapes = [("norm", 1)] if token.kind == "\\|" else [("abs", 1)]
    if token.kind == "|" and at + 1 < len(tokens) and tokens[at + 1].kind == "|":
        shapes.insert(0, ("norm", 2))
    closes = [(kind, width, False) for kind, width in shapes if kind == top and after_operand and token.side >= 0]
    return closes + [(kind, width, True) for kind, width in shapes if token.side <= 0]


def _pair_bars(tokens: list[Token]) -> list[Token]:
    """A bar looks the same at both ends, so search for a pairing. The search is bounded; without one, bars stay."""
    bars = [number for number, token in enumerate(tokens) if token.kind in ("|", "\\|")]
    chosen: list[tuple[int, str, int, bool]] = []
    pending: list[tuple[int, tuple[str, ...], int, tuple[int, str, int, bool] | None]] = [(0, (), 0, None)]
    for _ in range(20 * len(bars) + 1):
        if not pending:
            break
        number, stack, count, move = pending.pop()
        chosen[count:] = [move] if move else []
        if number == len(bars):
            if not stack:
                return _apply(tokens, chosen)
            continue
        at = bars[number]
        if move and move[0] + move[2] == at:
            after_operand = not move[3]
        else:
            before = tokens[at - 1].kind if at else ""
            after_operand = before in OPERAND_ENDS or before == "\\cdot" or (at > 1 and tokens[at - 2].kind in "^_")
        for kind, width, opens in reversed(_moves(tokens, at, stack[-1] if stack else "", after_operand)):
            if len(stack) < 8 or not opens:
                after = (*stack, kind) if opens else stack[:-1]
                pending.append((number + width, after, len(chosen), (at, kind, width, opens)))
    return tokens


def _apply(tokens: list[Token], moves: list[tuple[int, str, int, bool]]) -> list[Token]:
    levels: list[list[Token]] = [[]]
    done = 0
    for at, kind, width, opens in moves:
        levels[-1] += tokens[done:at]
        done = at + width
        if opens:
            levels.append([tokens[at]])
        else:
            opener, *inside = levels.pop()
            levels[-1].append(Token(kind, kind, opener.start, tokens[done - 1].end, inside))
            levels[-1][-1].spaced = opener.spaced
    return levels[0] + tokens[done:]
