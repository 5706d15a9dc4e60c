"""Cuts claims into steps, one for each relation, and follows a chain from display to display. Entry: `Claims`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from typing import NamedTuple

from verify.read import notation as marks
from verify.read.binders import for_all
from verify.read.clauses import names_of
from verify.read.context import Context, Reading
from verify.read.doubts import doubts_about
from verify.read.errors import Misread
from verify.read.maths import parser
from verify.read.nodes import FORMULAS, Node, bound_by, full_name, spanning, walk
from verify.read.scope import Range
from verify.read.tokens import Token
from verify.read.translation import free_ranges, surely
from verify.terms import Op, Term, build
from verify.terms.binding import subterms
from verify.terms.statements import Display, Step, Unread

_CARRIED = "\\carried"
_MAX_CHOICES = 3


class Link(NamedTuple):
    """One step as written: the statement, its sign, and its text."""

    node: Node
    sign: Node
    text: str


@dataclass
class Setting:
    """What the sentence around a claim adds to it."""

    binders: list[Node] = field(default_factory=list)
    premises: list[Node] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def _within(outer: Node, body: Node) -> Node:
    return Node(outer.kind, outer.text, [*outer.kids[:-1], body], outer.start, outer.end)


def _wraps(node: Node) -> bool:
    return node.kind == "forall" or (node.kind == "implies" and node.text in ("if", "where"))


class Claims:
    def __init__(self, reading: Reading) -> None:
        self.reading, self.scope = reading, reading.scope
        self.last: Node | None = None
        self.last_setting = Setting()

    def continues(self, row: list[Token]) -> bool:
        return row[0].kind in ("relation", "implies", "iff")

    def parse(self, row: list[Token], at: int) -> Node:
        """A statement, with the end of the one before in front of it if it starts with a sign."""
        last, self.last = self.last, None
        if not self.continues(row):
            self.last = parser(self.scope).formula(row, at)
            return self.last
        node = parser(self.scope).formula([Token("name", _CARRIED, row[0].start, row[0].start), *row], at)
        wrappers = []
        while last and (_wraps(last) or last.kind == "and" or (last.kind == "implies" and row[0].kind == "relation")):
            wrappers += [last] if _wraps(last) else []
            if last.kind == "implies" and not _wraps(last):
                given = spanning("and", last.kids[:-1:2])
                wrappers.append(spanning("implies", [given, last.kids[-2], last.kids[-1]], "if"))
            last = last.kids[-1]
        if last is None:
            last = Node("error", "", (), row[0].start, row[0].start)
            last.failure = Misread("nothing comes before this sign", "Write its left side.", row[0].start)
        elif last.kind == ("chain" if row[0].kind == "relation" else "implies"):
            last = last.kids[-1]
        for parent in walk(node):
            if parent.kids and parent.kids[0].text == _CARRIED:
                parent.kids[0] = last
                break
        for wrapper in reversed(wrappers):
            node = _within(wrapper, node)
        self.last = node
        return node

    def links(self, node: Node) -> Iterator[Link]:
        written = self.reading.text.written
        if _wraps(node):
            for link in self.links(node.kids[-1]):
                yield link._replace(node=_within(node, link.node))
        elif node.kind == "and":
            for kid in node.kids:
                yield from self.links(kid)
        elif node.kind in ("chain", "implies"):
            for number in range(1, len(node.kids), 2):
                kids = node.kids[number - 1 : number + 2]
                text = " ".join(written(kid.start, kid.end) for kid in kids if kid.end > kid.start)
                whole = kids if node.kind == "chain" else node.kids[: number + 2]
                yield Link(Node(node.kind, "last", whole, kids[1].start, kids[2].end), kids[1], text)
        else:
            sign = next((kid for kid in walk(node.kids[-1] if node.kids else node) if kid.kind == "relation"), node)
            yield Link(node, sign, written(node.start, node.end))

    def claim(self, node: Node, display: Display, setting: Setting, quiet: bool = False) -> None:
        """Emits the steps of a statement. A `quiet` one is left out where it is not understood."""
        for link in self.links(node):
            if link.sign.text == "\\approx" and self.scope.doubts:
                self.reading.remark(link.sign.start, link.sign.end, "not checked", "an approximation is no exact claim")
                continue
            if self.scope.doubts and not display.inline and self._has_an_order_of_growth(link.node):
                self.reading.remark(link.sign.start, link.sign.end, "not checked", "this display hides a constant in O")
                continue
            first, last = link.sign.start, link.sign.end
            if link.node.kind in ("chain", "implies"):
                left = link.node.kids[-3]
                first = left.start if left.start >= node.start and left.end <= link.sign.start else first
                last = link.node.kids[-1].end
            place = self.reading.text.place(min(first, link.sign.start), max(last, link.sign.end), link.sign.start)
            try:
                formula, readings, doubts = self._read(_set(link.node, setting), _set(node, setting))
                self.scope.emit(Step(formula, place, link.text, display, readings, (*setting.doubts, *doubts)))
            except Misread as failure:
                if not quiet:
                    self.unread(failure, link.text, display, first, last, link.sign.start)

    def _has_an_order_of_growth(self, node: Node) -> bool:
        products = (inner.kids for inner in walk(node) if inner.kind == "product")
        called = (name for kids in products for name, group in pairwise(kids) if group.kind == "()" and name.bare)
        return any(name.text in marks.ORDERS_OF_GROWTH and not self.scope.get(name.text) for name in called)

    def unread(self, failure: Misread, text: str, display: Display, start: int, end: int, sign: int) -> None:
        """The place is that of the fault, unless that is on another line than the step's sign."""
        expanded = self.reading.text
        place, fault = expanded.place(start, end, sign), expanded.place(start, end, failure.at)
        cause = failure.cause if fault.line == place.line else f"{failure.cause} (line {fault.line})"
        self.scope.emit(Unread(fault if fault.line == place.line else place, text, cause, failure.advice, display))

    def _read(self, node: Node, whole: Node) -> tuple[Term, tuple[tuple[str, Term], ...], list[str]]:
        roots = [whole] if len(whole.kids) < 40 else [node]
        try:
            context = Context(self.reading, roots)
            formula = self._closed(context, node)
        except Misread as failure:
            if not self.scope.doubts:
                raise
            try:
                context = Context(self.reading, [node], afresh=True)
                formula = self._closed(context, node)
            except Misread:
                raise failure from None
        readings = []
        choices = list(context.choices)
        if len(choices) > _MAX_CHOICES:
            context.doubts.append("this has too many readings to try; add brackets")
            options = [tuple(choices)]
        else:
            options = [flips for count in range(len(choices)) for flips in combinations(choices, count + 1)]
        for flips in options:
            try:
                other = self._closed(Context(self.reading, roots, flips), node)
                readings.append((", and ".join(context.choices[at] for at in flips), other))
            except Misread:
                continue
        return formula, tuple(readings), list(dict.fromkeys([*context.doubts, *doubts_about(formula, self.scope)]))

    def _closed(self, context: Context, node: Node) -> Term:
        with self.scope.attempt(node.start):
            formula = context.formula(node)
            ranges = free_ranges(context, formula)
            if node.kind == "implies" and node.text == "if" and formula.op is Op.IMPLIES:
                formula, ranges = _premise_for_all(formula, ranges)
            self._point_at_unbound([given.variable.name for given in ranges], formula, node)
            return surely(context, for_all(ranges, formula), node.start)

    def _point_at_unbound(self, free: Sequence[str], formula: Term, node: Node) -> None:
        if free and self.scope.doubts:
            bound = {term.args[0].name for term in subterms(formula) if term.op.name == "SUM"}
            for name in bound.intersection(free):
                message = f"{name} is summed over here and also left unbound, so the step is read for every {name}"
                self.reading.remark(node.start, node.end, "unbound index", message)


def _premise_for_all(formula: Term, ranges: list[Range]) -> tuple[Term, list[Range]]:
    """In "since ‖g_t‖ ≤ G, the sum is small", an index that only the condition has stands for all its values."""
    premise, claim = formula.args
    shared = [given for given in ranges if given.variable in claim.free]
    needed = claim.free.union(*(given.condition.free for given in shared if given.condition))
    own = [given for given in ranges if given.variable not in needed]
    parts = [
        for_all(own, part) if any(r.variable in part.free for r in own) else part for part in build.conjuncts(premise)
    ]
    if not own:
        return formula, ranges
    return build.implies(build.conjunction(*parts), claim), [given for given in ranges if given not in own]


def _set(node: Node, setting: Setting) -> Node:
    if node.kind not in FORMULAS:
        return node
    if setting.premises:
        arrow = Node("arrow", "if", (), node.start, node.start)
        node = Node("implies", "if", [spanning("and", setting.premises), arrow, node], node.start, node.end)
    for binder in reversed(setting.binders):
        names = {name.text if marks.has_dots(binder.kids[0]) else full_name(name) for name in bound_by(binder)}
        if names & names_of(node):
            node = Node("forall", "", [binder, node], node.start, node.end)
    return node
