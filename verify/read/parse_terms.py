"""Parses an expression from grouped tokens into untyped nodes. Entry: `TermParser.expression`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable

from verify.read.errors import MAX_FACTORS, MAX_NESTING, Misread
from verify.read.groups import GROUPS, split
from verify.read.nodes import Node, bound_by, free_names, full_name, spanning, walk
from verify.read.spellings import word_set
from verify.read.tokens import Token, word_name

_BIG = frozenset({"\\sum", "\\prod", "\\min", "\\max", "\\inf", "\\sup", "\\argmin", "\\argmax"})
_OPERATORS = frozenset({"\\cdot", "\\times", "*", ".", "/", "\\odot", "\\cap", "\\cup", "\\setminus"})
_LAYOUT = frozenset({"&", "gap", "\\\\", "reason"})
_LOGIC = frozenset({"relation", "is", "forall", "exists", "implies", "iff", "or", "and", "not"})
_MARKS = {"*": "*", "+": "+", "-": "-", "'": "'"}
_OUT_OF_REACH = word_set(r"\int \lim \Pr \sin \cos \tan \det \binom \pm \mp \limsup \liminf \otimes")


def is_formula(tokens: list[Token]) -> bool:
    while len(tokens) == 1 and tokens[0].kind in ("()", "[]"):
        tokens = tokens[0].kids
    return any(token.kind in _LOGIC for token in tokens)


def unexpected(token: Token) -> Misread:
    if token.kind in ("(", ")", "[", "]", "\\{", "\\}", "\\langle", "\\rangle", "|", "\\|"):
        return Misread(f"this {token.text} has no partner", "Balance the brackets and bars.", token.start)
    if token.text in _OUT_OF_REACH or token.kind in ("beginend", "!"):
        return Misread(f"{token.text} is not supported", "Put `verify: skip` in a comment before it.", token.start)
    if token.kind == "unknown" and token.text.startswith("\\"):
        advice = "Define it with \\newcommand, or name the file that does with --preamble."
        return Misread(f"unknown command {token.text}", advice, token.start)
    if token.kind in ("say", "if", "where", "otherwise"):
        return Misread(f"the word '{token.text}' is not understood here", "Move it out of the formula.", token.start)
    return Misread(f"{token.text} is not expected here", "Check the formula at this point.", token.start)


class TermParser(ABC):
    """`is_sequence` and `is_declared` say what the scope knows of a name, which settles how far a sum reaches."""

    def __init__(self, is_sequence: Callable[[str], bool], is_declared: Callable[[str], bool]) -> None:
        self.is_sequence, self.is_declared = is_sequence, is_declared
        self._depth = 0

    @abstractmethod
    def formula(self, tokens: list[Token], at: int) -> Node: ...

    @abstractmethod
    def binder(self, tokens: list[Token], at: int) -> Node: ...

    def deeper(self, at: int) -> None:
        self._depth += 1
        if self._depth > 2 * MAX_NESTING:
            raise Misread(f"nested more than {MAX_NESTING} deep", "Name a part of it with Define.", at)

    def listed(self, tokens: list[Token], at: int) -> Node:
        """An expression, or several with commas between them."""
        items = self.items(tokens, at)
        return items[0] if len(items) == 1 else spanning("list", items)

    def items(self, tokens: list[Token], at: int) -> list[Node]:
        parts: list[list[Token]] = []
        for part in split(tokens, (",", ";")):
            # The commas around dots are often left out.
            if len(part) > 1 and part[0].kind == "dots" and part[1].kind not in ("+", "-"):
                parts += [part[:1], part[1:]]
            elif len(part) > 1 and part[-1].kind == "dots" and part[-2].kind not in ("+", "-"):
                parts += [part[:-1], part[-1:]]
            else:
                parts.append(part)
        return [self.expression(part, at) for part in parts]

    def expression(self, tokens: list[Token], at: int) -> Node:
        rest = [token for token in reversed(tokens) if token.kind not in _LAYOUT]
        if not rest:
            raise Misread("an expression is missing here", "Write both sides of each sign.", at)
        terms: list[Node] = []
        while rest:
            terms.append(self._signed(rest))
        return self._sum(terms)

    def _signed(self, rest: list[Token]) -> Node:
        sign = rest[-1]
        if sign.kind not in ("+", "-"):
            return self._product(rest)
        rest.pop()
        if not rest or (sign.kind == "+" == rest[-1].kind):
            raise Misread(f"no term follows this {sign.text}", "Add the missing term.", sign.start)
        self.deeper(sign.start)
        term = self._signed(rest)
        self._depth -= 1
        return Node("negate", "", [term], sign.start, term.end) if sign.kind == "-" else term

    def _sum(self, terms: list[Node]) -> Node:
        """Gives each sum or extremum the later terms in which its variable is free."""
        if len(terms) == 1:
            return terms[0]
        later: list[Node] = []
        names: list[set[str]] = []
        first_place: dict[str, int] = {}
        for term in reversed(terms):
            path = _trailing(term)
            for position in reversed(range(len(path))):
                big = path[position]
                if big.kind != "big":
                    continue
                for number in range(len(names), len(later)):
                    names.append(free_names(later[number], self.is_sequence))
                    for name in names[-1]:
                        first_place.setdefault(name, number)
                bound = (first_place.get(full_name(name), len(later)) for name in bound_by(big.kids[0]))
                constants = big.text.startswith("\\arg") and all(
                    kid.kind != "big" or "arg" not in kid.text for kid in walk(*later)
                )
                reach = 0 if constants else min(bound, default=len(later))
                if reach < len(later):
                    big.kids[1] = spanning("add", [big.kids[1], *reversed(later[reach:])])
                    for outer in path[: position + 1]:
                        outer.end = big.kids[1].end
                    for name in set().union(*names[reach:]):
                        if first_place[name] >= reach:
                            del first_place[name]
                    del later[reach:], names[reach:]
            later.append(term)
        return later[0] if len(later) == 1 else spanning("add", later[::-1])

    def _product(self, rest: list[Token]) -> Node:
        self.deeper(rest[-1].start)
        factors: list[Node] = []
        while rest and rest[-1].kind not in ("+", "-"):
            token = rest[-1]
            if len(factors) > MAX_FACTORS:
                raise Misread(f"more than {MAX_FACTORS} factors", "Name a part of it with Define.", token.start)
            if token.kind in _OPERATORS:
                rest.pop()
                if not factors or not rest:
                    raise unexpected(token)
                factors.append(Node("operator", token.kind, (), token.start, token.end))
                factors.append(self._signed(rest) if rest[-1].kind in ("+", "-") else self._factor(rest))
            elif token.text.startswith("\\text{") and factors and factors[-1].kind in ("name", "()"):
                raise Misread("these words are not understood here", "Move them out of the formula.", token.start)
            elif token.kind == "number" and factors and factors[-1].kind == "number" and factors[-1].bare:
                raise Misread("two numbers stand side by side", "Join them, or put \\cdot between them.", token.start)
            else:
                factors.append(self._factor(rest))
        self._depth -= 1
        return factors[0] if len(factors) == 1 else spanning("product", factors)

    def _factor(self, rest: list[Token]) -> Node:
        token = rest.pop()
        kind = token.kind
        if kind == "\\arg" and rest and rest[-1].kind in ("\\min", "\\max"):
            kind = "\\arg" + rest.pop().kind[1:]
        elif kind == "name" and token.text in ("\\Sigma", "\\Pi") and _has_limits(rest):
            kind = "\\sum" if token.text == "\\Sigma" else "\\prod"
        if kind in _BIG:
            return self._big(kind, token, rest)
        node = self._atom(token, rest)
        while rest and rest[-1].kind in ("_", "^", "'"):
            node = self._script(node, rest)
        return node

    def _argument(self, rest: list[Token], after: Token) -> list[Token]:
        if not rest:
            raise Misread(f"nothing follows this {after.text}", "Give it an argument in braces.", after.start)
        token = rest.pop()
        if token.kind == "number" and len(token.text) > 1:
            if after.kind != "\\frac" or "." in token.text:
                advice = f"Write {after.text}{{{token.text}}}."
                raise Misread(f"without braces, {after.text} takes only the first digit", advice, token.start)
            rest.append(Token("number", token.text[1:], token.start + 1, token.end))
            return [Token("number", token.text[0], token.start, token.start + 1)]
        if token.kind == "\\frac" and len(rest) > 1 and after.kind != "\\frac":
            return [token, rest.pop(), rest.pop()]
        self._end = token.end
        return token.kids if token.kind == "{}" else [token]

    def _atom(self, token: Token, rest: list[Token]) -> Node:
        kind, self._end = token.kind, token.end
        if kind in ("name", "number", "dots"):
            return Node(kind, token.text, (), token.start, token.end)
        if kind in GROUPS and kind != "beginend":
            return self._group(token)
        if kind in ("\\log", "\\exp", "\\partial"):
            return Node("function", kind, (), token.start, token.end)
        if kind == "\\infty":
            return Node("infinity", kind, (), token.start, token.end)
        if kind not in ("\\frac", "\\sqrt"):
            raise unexpected(token)
        degree = [self.expression(rest.pop().kids, token.end)] if token.text == "\\sqrt" and _next(rest, "[]") else []
        parts, end = [], token.end
        for _ in range(2 if kind == "\\frac" else 1):
            argument = self._argument(rest, token)
            end = max(self._end, argument[-1].end if argument else 0)
            parts.append(self.expression(argument, token.end))
        return Node(kind[1:], "", parts + degree, token.start, end)

    def _group(self, token: Token) -> Node:
        kind, inside, at = token.kind, token.kids, token.start
        if kind in ("matrix", "cases"):
            rows = [row for row in split(inside, ("\\\\",)) if row]
            kids = [self._case(row) if kind == "cases" else self._row(row) for row in rows]
        elif kind == "\\{\\}" and (colons := [n for n, kid in enumerate(inside) if kid.kind == ":"]):
            kind, kids = "set", [self.binder(inside[: colons[0]], at), self.formula(inside[colons[0] + 1 :], at)]
        elif is_formula(inside):
            kids = [self.formula(inside, at)]
        elif kind in ("()", "[]") and len(sides := split(inside, ("|", "\\|", "\\mid"))) > 1 and sides[0] and sides[-1]:
            if any(sides[1:-1]):
                raise unexpected(next(kid for kid in inside if kid.kind in ("|", "\\|", "\\mid")))
            kids = [spanning("given", [self.listed(sides[0], at), self.listed(sides[-1], at)])]
        else:
            kids = self.items(inside, at)
        if not kids or (kind == "{}" and len(kids) > 1):
            raise Misread("this group is not understood", "Put one expression in it.", at)
        return Node("()" if kind == "{}" else kind, token.text, kids, at, token.end)

    def _row(self, row: list[Token]) -> Node:
        blank = [Token("number", "0", row[0].start, row[0].start)]
        return spanning("row", [self.expression(cell or blank, row[0].start) for cell in split(row, ("&",))])

    def _case(self, row: list[Token]) -> Node:
        at = row[0].start
        cut = next((number for number, token in enumerate(row) if token.kind in ("&", "if", "otherwise")), len(row))
        value = self.expression([token for token in row[:cut] if token.kind != ","], at)
        condition = [token for token in row[cut:] if token.kind not in ("&", "if") and token.text != "for"]
        if any(token.kind == "otherwise" for token in condition):
            return spanning("row", [value])
        return spanning("row", [value, self.formula(condition, at)])

    def _script(self, base: Node, rest: list[Token]) -> Node:
        mark = rest.pop()
        self._end = mark.end
        inside = [mark] if mark.kind == "'" else self._argument(rest, mark)
        end = max(self._end, inside[-1].end if inside else 0)
        if not inside:
            return base
        if (
            mark.kind != "_"
            and base.kind == "name"
            and base.sup is None
            and inside[0].kind in _MARKS
            and all(token.kind in _MARKS or token.kind == "\\top" for token in inside)
        ):
            marks = "".join(_MARKS.get(token.kind, "") for token in inside)
            base.text += marks if marks[0] == "'" else f"^{marks}" if len(marks) == 1 else f"^{{{marks}}}"
            base.end, inside = end, [token for token in inside if token.kind == "\\top"]
            if not inside:
                return base
        if base.sub if mark.kind == "_" else base.sup:
            if base.kind == "script":
                raise Misread("too many scripts on one symbol", "Add brackets.", mark.start)
            base = Node("script", "", [base], base.start, end)
        base.end = end
        if mark.kind == "_":
            base.sub = self._subscript(inside, mark.start)
        else:
            base.sup = self._subscript(inside, mark.start)
        return base

    def _subscript(self, inside: list[Token], at: int) -> Node:
        first = inside[0]
        if len(inside) == 1 and first.kind in ("*", "+", "-", "'", "\\top"):
            return Node("mark", first.kind, (), first.start, first.end)
        if len(inside) == 1 and first.kind in ("\\min", "\\max"):
            return Node("mark", word_name(first.kind[1:]), (), first.start, first.end)
        if is_formula(inside):
            return self.formula(inside, at)
        parts = []
        for part in split(inside, (",",)):
            ends = [self.expression(end, at) for end in split(part, (":",))]
            parts.append(ends[0] if len(ends) == 1 else spanning("span", ends))
        return parts[0] if len(parts) == 1 else spanning("list", parts)

    def _big(self, kind: str, token: Token, rest: list[Token]) -> Node:
        below: list[Token] = []
        above = None
        while rest and rest[-1].kind in ("_", "^"):
            mark = rest.pop()
            if mark.kind == "_":
                below = self._argument(rest, mark)
            else:
                above = self.expression(self._argument(rest, mark), mark.start)
        if not below and kind in ("\\min", "\\max", "\\inf", "\\sup") and _next(rest, "()", "[]", "\\{\\}"):
            options = self._factor(rest)
            node = Node("extreme", kind, [options.but(sub=None, sup=None)], token.start, options.end)
            node.sub, node.sup = options.sub, options.sup
            return node
        if not below:
            raise Misread(f"{kind} does not say what it ranges over", f"Give {kind} a subscript.", token.start)
        if not rest:
            raise Misread(f"nothing follows this {kind}", "Write its body after it.", token.start)
        binder, body = self.binder(below, token.start), self._signed(rest)
        node = Node("big", kind, [binder, body], token.start, body.end)
        node.sup = above
        return node


def _next(rest: list[Token], *kinds: str) -> bool:
    return bool(rest) and rest[-1].kind in kinds


def _has_limits(rest: list[Token]) -> bool:
    return len(rest) > 1 and rest[-1].kind == "_" and any(token.text == "=" for token in rest[-2].kids)


def _trailing(term: Node) -> list[Node]:
    """The nodes that end where the term does, outermost first."""
    path = [term]
    while path[-1].kind in ("big", "negate", "product"):
        path.append(path[-1].kids[-1])
    return path
