"""The state of one translation from nodes to terms, and the fitting of shapes that the notation leaves open."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from verify.read.errors import Misread
from verify.read.inference import Inference
from verify.read.nodes import Node
from verify.read.scope import Range, Scope, Symbol, other_weight
from verify.read.source import Expanded
from verify.terms import FORMULA, INTEGER, Kind, Op, Sort, SortError, Term, build
from verify.terms.binding import ordered, substitute
from verify.terms.statements import Place, Remark

# The size of a 1, an I or a basis vector, until its place settles it.
_OPEN_SIZE = "?"


@dataclass(frozen=True)
class Row:
    """A transposed vector, which has no term of its own."""

    vector: Term


Value = Term | Row


@dataclass
class Reading:
    """What every translation in one document shares."""

    text: Expanded
    scope: Scope
    handlers: Mapping[str, Callable[[Context, Node], Value]]
    survey: Callable[[], Inference]
    dimension_letters: frozenset[str]
    usual_letter: str
    remarks: dict[tuple[str, int, str], Remark]
    # The limits of the latest sum over each letter.
    sums: dict[str, tuple[Term, Term]] = field(default_factory=dict)

    def remark(self, start: int, end: int, kind: str, message: str) -> None:
        self.remarks.setdefault((kind, start, message), Remark(self.text.place(start, end), kind, message))


class Context:
    """`roots` are the formulas whose use of a name may be consulted. `flipped` are the choices to make the other way.

    With `afresh`, what was inferred earlier is set aside.
    """

    def __init__(
        self, reading: Reading, roots: Sequence[Node], flipped: Sequence[int] = (), afresh: bool = False
    ) -> None:
        self.reading, self.scope, self.roots, self.flipped = reading, reading.scope, roots, flipped
        self.bound: dict[str, Symbol] = {}
        self.free: dict[str, Range] = {}
        self.choices: dict[int, str] = {}
        self.doubts: list[str] = []
        self.afresh = afresh
        # The letters that may be free indices, if not all may, and the sequences that are being defined.
        self.loose: Collection[str] | None = None
        self.sequences: Collection[str] = ()
        self.averages: set[str] = set()
        self._stale = set(self.scope.doubts) if afresh else set()
        self._open_sizes = 0
        # Settling an ambiguity reads a part twice, so nested ones could take exponential time.
        self._fuel = 5_000 + 20 * sum(abs(root.end - root.start) for root in roots)

    def known(self, key: str) -> Symbol | None:
        symbol = self.bound.get(key) or self.scope.get(key)
        if symbol is None:
            other = other_weight(key)
            symbol = self.bound.get(other) or self.scope.get(other)
        return None if symbol and symbol.variable in self._stale else symbol

    def set_aside(self, key: str) -> Symbol | None:
        symbol = self.scope.get(key)
        return symbol if symbol and symbol.variable in self._stale else None

    def restore(self, symbol: Symbol) -> Symbol:
        self._stale.discard(symbol.variable)
        return symbol

    @cached_property
    def inference(self) -> Inference:
        return Inference(self.roots, self.known, self.reading.survey, self.set_aside, self.sequences)

    def place(self, node: Node) -> Place:
        return self.reading.text.place(node.start, node.end)

    def written(self, node: Node) -> str:
        return self.reading.text.written(node.start, node.end)

    def chooses_other(self, at: int, other: str) -> bool:
        """Notes that the notation here has a second reading, and says whether to take it."""
        self.choices[at] = other
        return at in self.flipped

    def value(self, node: Node) -> Value:
        self._fuel -= 1
        if self._fuel < 0:
            raise Misread("too many nested ambiguities", "Use \\frac, or name a part of it with Define.", node.start)
        handler = self.reading.handlers.get(node.kind)
        if handler is None:
            raise node.failure or Misread(f"{self.written(node)} is not understood here", "Rephrase it.", node.start)
        try:
            return handler(self, node)
        except SortError as error:
            raise Misread(str(error), "Check how each name here was declared.", node.start) from None

    def term(self, node: Node) -> Term:
        value = self.value(node)
        if isinstance(value, Row):
            raise Misread(
                "a transposed vector stands alone", "Multiply it by a vector, or drop the ^\\top.", node.start
            )
        return value

    def formula(self, node: Node) -> Term:
        term = self.term(node)
        if term.sort is not FORMULA:
            raise Misread(f"{self.written(node)} states nothing", "Write a relation such as a \\le b.", node.start)
        return term

    def size(self, node: Node) -> Term:
        """A dimension. Its letters need no declaration."""
        if node.kind == "add":
            return build.add(*map(self.size, node.kids))
        if node.kind == "name" and node.bare and node.text not in self.bound:
            self.scope.dimension(node.text, self.place(node))
        size = self.term(node)
        if size.sort is not INTEGER or size is build.ZERO:
            advice = f"Declare it with Let ${self.written(node)} \\in \\mathbb{{N}}$."
            raise Misread("a dimension must be a positive whole number", advice, node.start)
        self.scope.dimensions.update(size.free)
        return size

    def open_size(self) -> Term:
        self._open_sizes += 1
        return build.variable(_OPEN_SIZE, INTEGER, self._open_sizes)

    def usual_size(self) -> Term | str:
        """The dimension of the latest declared vector, or else the one that the document uses most."""
        guessed: Term | str = ""
        for symbol in reversed([*self.scope.frame.symbols.values(), *self.bound.values()]):
            sort = symbol.sort.parts[0] if symbol.sort.parts else symbol.sort
            if sort.kind is Kind.VECTOR and not symbol.doubt:
                return sort.dimensions[0]
            guessed = guessed or (sort.dimensions[0] if sort.kind is Kind.VECTOR else "")
        return self.reading.usual_letter or guessed or "d"

    def settled(self, term: Term, at: int) -> Term:
        """A finished term. A size that nothing settled is the one dimension in scope, if there is just one."""
        sizes = [name for name in ordered(term.free) if name.name == _OPEN_SIZE] if self._open_sizes else []
        if not sizes:
            return term
        known = {size for symbol in self.scope.frame.symbols.values() for size in symbol.sort.dimensions}
        if len(known) != 1:
            raise Misread("the size of a 0, 1, I or e_i here is not clear", "Give it one: \\mathbf{1}_n, I_n.", at)
        return substitute(term, dict.fromkeys(sizes, known.pop()))


def is_open(size: Term) -> bool:
    return size.op is Op.VARIABLE and size.name == _OPEN_SIZE


def resized(term: Term, size: Term, other: Term) -> Term:
    return substitute(term, {size: other}) if is_open(size) and size is not other else term


def fitted(term: Term, place: Sort) -> Term:
    """`term` with the shape of its place, if its notation left that open."""
    if term.sort is place or not place.dimensions:
        return term
    if term is build.ZERO:
        return build.zero(place)
    if term.sort.kind is place.kind:
        for number, size in enumerate(place.dimensions):
            term = resized(term, term.sort.dimensions[number], size)
    return term


def alike(terms: list[Term]) -> list[Term]:
    """Terms that must have one shape."""
    shaped = [term.sort for term in terms if term.sort.dimensions]
    if not shaped:
        return terms
    place = min(shaped, key=lambda sort: sum(map(is_open, sort.dimensions)))
    return [fitted(term, place) for term in terms]


def inner(left: Term, right: Term) -> Term:
    return build.inner(*alike([left, right]))


def times(matrix: Term, other: Term) -> Term:
    if other.sort.dimensions:
        other = resized(other, other.sort.dimensions[0], matrix.sort.dimensions[1])
        matrix = resized(matrix, matrix.sort.dimensions[1], other.sort.dimensions[0])
    return build.make(Op.MULTIPLY, matrix, other)
