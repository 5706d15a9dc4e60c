"""Parses relations, connectives and quantifiers from grouped tokens. Entry: `Parser.formula`, `Parser.binders`."""

from __future__ import annotations

from verify.read.errors import MAX_NESTING, Misread
from verify.read.groups import OPERAND_ENDS, split
from verify.read.nodes import Node, bound_by, full_name, members, names_in, spanning
from verify.read.parse_terms import TermParser, is_formula
from verify.read.tokens import Token

_PAUSES = frozenset({",", ";", ".", "gap", "&", "\\\\", "reason", ":"})
_CONNECTIVES = frozenset({"implies", "iff", "and", "or", "not"})
_QUANTIFIERS = ("forall", "exists")


def trimmed(tokens: list[Token]) -> list[Token]:
    start, end = 0, len(tokens)
    while start < end and tokens[start].kind in _PAUSES:
        start += 1
    while end > start and tokens[end - 1].kind in _PAUSES:
        end -= 1
    return tokens[start:end]


def _is_names(tokens: list[Token]) -> bool:
    """Whether these are only names, perhaps with scripts, commas and dots."""
    expecting, scripted = True, False
    for token in tokens:
        if scripted or token.kind in ("_", "^", "'"):
            scripted = not scripted and token.kind != "'"
        elif token.kind in (",", "dots"):
            expecting = True
        elif token.kind == "name" and expecting:
            expecting = False
        else:
            return False
    return bool(tokens)


def _clauses(tokens: list[Token], separators: frozenset[str]) -> list[list[Token]]:
    """Cuts at separators, but keeps `x, y \\in K`, `t = 1, \\dots, T` and "is closed and convex" whole."""
    pieces: list[tuple[Token | None, list[Token]]] = [(None, [])]
    for token in tokens:
        if token.kind in separators:
            pieces.append((token, []))
        else:
            pieces[-1][1].append(token)
    pieces = [(mark, piece) for mark, piece in pieces if piece]
    clauses: list[list[Token]] = []
    complete = True
    for number, (mark, piece) in enumerate(pieces):
        whole = is_formula(piece) or any(token.kind == "\\to" for token in piece)
        if not clauses:
            joins = False
        elif not complete or piece[0].kind == "relation" or clauses[-1][-1].kind == "relation":
            joins = True
        elif whole:
            joins = False
        else:
            ahead = [part for _, part in pieces[number : number + 2]]
            dotted = clauses[-1][-1].kind == "dots" or any(part[0].kind == "dots" for part in ahead)
            joins = not _is_names(piece) or number + 1 == len(pieces) or (dotted and len(piece) < 3)
        if joins and mark:
            clauses[-1] += [mark, *piece]
            complete = complete or whole
        else:
            clauses.append(list(piece))
            complete = whole
    return clauses


def _is_range(tokens: list[Token]) -> bool:
    """`t = 1, \\dots, T`."""
    starts = len(tokens) > 3 and tokens[0].kind == "name" and tokens[1].text == "="
    return starts and any(a.kind == "," and b.kind == "dots" for a, b in zip(tokens, tokens[1:], strict=False))


class Parser(TermParser):
    def formula(self, tokens: list[Token], at: int) -> Node:
        tokens = trimmed(tokens)
        if not tokens:
            raise Misread("a statement is missing here", "Write a relation such as a \\le b.", at)
        self.deeper(at)
        node = self._statement(tokens)
        self._depth -= 1
        return node

    def _statement(self, tokens: list[Token]) -> Node:
        first, at = tokens[0], tokens[0].start
        if first.kind in _QUANTIFIERS:
            head, scope = self._cut_prefix(tokens)
            return Node(first.kind, "", [*self.binders(head, at), self.formula(scope, at)], at, tokens[-1].end)
        reach, before = len(tokens), first
        for number, token in enumerate(tokens):
            if token.kind in _QUANTIFIERS and before.kind in _CONNECTIVES:
                reach = number
                break
            if token.kind in _QUANTIFIERS:
                binders = self.binders(tokens[number + 1 :], token.start)
                return Node(token.kind, "", [*binders, self.formula(tokens[:number], at)], at, tokens[-1].end)
            if token.kind in ("if", "where") and number:
                claim, given = self.formula(tokens[:number], at), self.formula(tokens[number + 1 :], token.end)
                arrow = Node("arrow", token.kind, (), token.start, token.end)
                return Node("implies", token.kind, [given, arrow, claim], at, tokens[-1].end)
            before = before if token.kind in _PAUSES else token
        for kinds in (("implies", "iff"), ("or",)):
            cuts = [number for number in range(reach) if tokens[number].kind in kinds]
            if cuts:
                return self._connected(tokens, cuts)
        clauses = _clauses(tokens[:reach], frozenset({",", ";", "and", "gap"}))
        if reach < len(tokens):
            clauses = [*clauses, tokens[reach:]] if before.kind == "and" else [tokens]
        if len(clauses) > 1 and _is_range(clauses[-1]):
            body = self.formula([token for token in tokens if token.start < clauses[-1][0].start], at)
            return Node("forall", "", [self.binder(clauses[-1], at), body], at, tokens[-1].end)
        if len(clauses) > 1:
            return spanning("and", [self.formula(clause, at) for clause in clauses])
        return self._simple(tokens)

    def _connected(self, tokens: list[Token], cuts: list[int]) -> Node:
        if len(cuts) > MAX_NESTING:
            raise Misread(f"more than {MAX_NESTING} connectives", "Split it into several displays.", tokens[0].start)
        kids = [self.formula(tokens[: cuts[0]], tokens[0].start)]
        for cut, end in zip(cuts, [*cuts[1:], len(tokens)], strict=True):
            sign = tokens[cut]
            kids += [] if sign.kind == "or" else [Node("arrow", sign.kind, (), sign.start, sign.end)]
            kids.append(self.formula(tokens[cut + 1 : end], sign.start))
        return spanning("or" if tokens[cuts[0]].kind == "or" else "implies", kids)

    def _simple(self, tokens: list[Token]) -> Node:
        at, kinds = tokens[0].start, [token.kind for token in tokens]
        if kinds[0] == "not":
            return Node("not", "", [self.formula(tokens[1:], at)], at, tokens[-1].end)
        if len(tokens) == 1 and is_formula(tokens) and tokens[0].kids:
            return self.formula(tokens[0].kids, at)
        if "is" in kinds:
            return self._described(tokens, kinds.index("is"))
        if ":" in kinds and "\\to" in kinds[kinds.index(":") :]:
            colon = kinds.index(":")
            arrow = kinds.index("\\to", colon)
            parts = (tokens[:colon], tokens[colon + 1 : arrow], tokens[arrow + 1 :])
            return spanning("signature", [self.listed(part, at) for part in parts])
        if "relation" not in kinds:
            return self.listed(tokens, at)
        kids: list[Node] = []
        signs = [token for token in tokens if token.kind == "relation"]
        for number, side in enumerate(split(tokens, ("relation",))):
            sign = signs[max(number - 1, 0)]
            kids += [Node("relation", sign.text, (), sign.start, sign.end)] if number else []
            kids.append(self.operand(trimmed(side), sign.start))
        return spanning("chain", kids)

    def operand(self, tokens: list[Token], at: int) -> Node:
        """One side of a relation. A fault in it is kept in the tree, so that the rest of the chain is still read."""
        depth = self._depth
        try:
            return self.listed(tokens, at)
        except Misread as failure:
            self._depth = depth
            names = [Node("name", token.text, (), token.start, token.end) for token in _names(tokens)]
            node = Node("error", "", names, *((tokens[0].start, tokens[-1].end) if tokens else (at, at)))
            node.failure = failure
            return node

    def _described(self, tokens: list[Token], cut: int) -> Node:
        kids = [self.listed(tokens[:cut], tokens[cut].start)]
        run: list[Token] = []
        for token in [*tokens[cut + 1 :], Token("say", "", tokens[-1].end, tokens[-1].end)]:
            if token.kind in ("say", "and", ","):
                run = run[:-1] if run and run[-1].kind == "-" else run
                kids += [self.expression(run, token.start)] if run else []
                kids += [Node("say", token.text, (), token.start, token.end)] if token.kind == "say" else []
                run = []
            else:
                run.append(token)
        return Node("is", "", kids[:-1], tokens[0].start, tokens[-1].end)

    def _cut_prefix(self, tokens: list[Token]) -> tuple[list[Token], list[Token]]:
        """The binder and the body of `\\forall x, y \\in K, …`."""
        rest = tokens[1:]
        pauses = [n for n, token in enumerate(rest) if token.kind in _PAUSES or token.kind in _QUANTIFIERS]
        signs = [number for number, token in enumerate(rest) if token.kind == "relation"]
        sign = signs[0] if signs else len(rest)
        ranged = _is_names(rest[:sign]) or not any(pause < sign for pause in pauses)
        for cut in pauses:
            body = trimmed(rest[cut:])
            dotted = any(token.kind == "dots" for token in rest[max(cut - 1, 0) : cut + 4 * (cut > sign)])
            if body and is_formula(body) and body[0].kind != "dots" and (rest[cut].kind != "," or not dotted):
                if cut > sign or not ranged:
                    if cut < sign and rest[cut].kind == "," and _is_names(split(body, _PAUSES)[0]):
                        continue
                    return rest[:cut], body
            elif (
                dotted
                and cut > sign
                and rest[cut - 2 : cut - 1]
                and rest[cut - 1].kind != "dots"
                and is_formula(body)
                and all(token.kind != "dots" for token in body[:4])
            ):
                return rest[:cut], body
        spaced = [n for n in range(1, len(rest)) if rest[n].spaced and rest[n - 1].kind in OPERAND_ENDS]
        earlier = [cut for cut in reversed(pauses) if cut < sign]
        for cut in [*spaced, *earlier, len(rest) - 1]:
            body = trimmed(rest[cut:])
            if cut > 0 and is_formula(body) and body[0].kind != "relation":
                return rest[:cut], body
        raise Misread("this quantifier has no statement", "Write \\forall x \\in K, \\; a \\le b.", tokens[0].start)

    def binders(self, tokens: list[Token], at: int) -> list[Node]:
        """The binders of `x \\in K, t \\ge 1`. A clause that binds nothing new is a condition on the one before."""
        found: list[Node] = []
        head, *conditions = split(trimmed(tokens), (":",))
        for part in split(head, ("forall",)):
            for clause in _clauses(trimmed(part), frozenset({",", ";", "and", "gap"})):
                binder = self._binder(clause, at)
                known = {full_name(name) for earlier in found for name in bound_by(earlier)}
                if found and any(full_name(name) in known for name in bound_by(binder)):
                    found[-1].kids += binder.kids[1:]
                else:
                    found.append(binder)
        if not found:
            raise Misread("no variable is named here", "Name the variable and its range, as in x \\in K.", at)
        found[-1].kids += [self.formula(condition, at) for condition in conditions]
        return found

    def binder(self, tokens: list[Token], at: int) -> Node:
        """The subscript of a sum or an extremum, as one binder."""
        found = self.binders(tokens, at)
        names = spanning("list", [name for binder in found for name in bound_by(binder)])
        conditions = [condition for binder in found for condition in binder.kids[1:]]
        return Node("binder", "", [names, *conditions], found[0].start, found[-1].end)

    def _binder(self, tokens: list[Token], at: int) -> Node:
        node = self._simple([Token(",", ",", t.start, t.end) if t.kind == "and" else t for t in tokens])
        names = members(node) if node.kind != "chain" else self._subjects(node)
        if not names or any(name.kind not in ("name", "dots") for name in names):
            failure = next((kid.failure for kid in node.kids if kid.failure), None)
            raise failure or Misread("this names no variable", "Name the variable and its range: x \\in K.", at)
        kids = [spanning("list", names), *([node] if node.kind == "chain" else [])]
        return Node("binder", "", kids, node.start, node.end)

    def _subjects(self, chain: Node) -> list[Node]:
        sides = chain.kids[::2]
        if len(sides) > 2:
            sides = [spanning("list", [name for side in sides[1:-1] for name in members(side)])]
        elif sides[0].kind != "number":
            sides = sides[:1]
        for side in sides:
            if all(name.kind == "dots" or (name.kind == "name" and not name.sup) for name in members(side)):
                return members(side)
        names = [name.but(sub=None, sup=None) for name in names_in(chain) if not name.text.startswith("\\mathbb")]
        return ([name for name in names if not self.is_declared(name.text)] or names)[:1]


def _names(tokens: list[Token]) -> list[Token]:
    return [name for token in tokens for name in ([token] if token.kind == "name" else _names(token.kids))]
