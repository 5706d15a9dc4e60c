"""Vectors and matrices without coordinates: products and inner products, expanded bilinearly down to atoms.

A vector atom is a word of matrix atoms applied to a base vector. An explicit vector is a combination of basis vectors
and an explicit matrix one of their outer products, so that they need no rules of their own.
"""

from collections.abc import Callable, Iterator

from flint import fmpq

from verify.kernel import polynomial as p
from verify.kernel import scalars
from verify.kernel.polynomial import EXPANSIONS, UNIT, Monomial, Polynomial
from verify.terms import Kind, Op, Sort, Term
from verify.terms import build as b
from verify.terms.binding import body_at

Normalise = Callable[[Term], Polynomial]


def pieces(array: Polynomial) -> Iterator[tuple[Monomial, fmpq, Term]]:
    """Each monomial of a vector or matrix, as its scalar part, coefficient and non-scalar atom."""
    for monomial, coefficient in array.items():
        [position] = (position for position, (term, _) in enumerate(monomial) if not term.sort.scalar)
        yield monomial[:position] + monomial[position + 1 :], coefficient, monomial[position][0]


def linear(array: Polynomial, on_atom: Callable[[Term], Polynomial]) -> Polynomial:
    total: Polynomial = {}
    for scalar, coefficient, term in pieces(array):
        image = on_atom(term)
        p.accumulate(total, p.multiply({scalar: UNIT}, image) if scalar else image, coefficient)
    return total


def bilinear(left: Polynomial, right: Polynomial, on_atoms: Callable[[Term, Term], Polynomial]) -> Polynomial:
    if len(left) * len(right) > 30 * p.MOST_TERMS:
        raise p.TooLarge
    return linear(left, lambda first: linear(right, lambda second: on_atoms(first, second)))


def _word(term: Term) -> tuple[list[Term], Term]:
    matrices = []
    while term.op is Op.MULTIPLY:
        matrices.append(term.args[0])
        term = term.args[1]
    return matrices, term


def _flipped(matrix: Term) -> Term:
    if matrix.op in (Op.IDENTITY, Op.DIAGONAL):
        return matrix
    if matrix.op is Op.OUTER:
        return b.make(Op.OUTER, *reversed(matrix.args))
    if matrix.op is Op.MULTIPLY:
        matrices, last = _word(matrix)
        return b.multiply(*map(_flipped, reversed([*matrices, last])))
    return matrix.args[0] if matrix.op is Op.TRANSPOSE else b.make(Op.TRANSPOSE, matrix)


def transpose(matrix: Polynomial) -> Polynomial:
    return linear(matrix, lambda term: p.atom(_flipped(term)))


def outer(left: Polynomial, right: Polynomial) -> Polynomial:
    return bilinear(left, right, lambda first, second: p.atom(b.make(Op.OUTER, first, second)))


def stack(top: Polynomial, bottom: Polynomial, sorts: tuple[Sort, Sort]) -> Polynomial:
    upper = linear(top, lambda term: p.atom(b.make(Op.STACK, term, b.zero(sorts[1]))))
    return p.accumulate(upper, linear(bottom, lambda term: p.atom(b.make(Op.STACK, b.zero(sorts[0]), term))))


def _halves(stacked: Term) -> list[Polynomial]:
    return [{} if half.op is Op.ZERO else p.atom(half) for half in stacked.args]


def sides(product: Term) -> tuple[Term, list[Term], Term]:
    """An inner product or entry of atoms as xᵀ M₁ ⋯ Mₖ y."""
    left, right = product.args
    if product.op is Op.ENTRY:
        left, right = b.make(Op.BASIS, right, *left.sort.dimensions), left
    (before, first), (after, second) = _word(left), _word(right)
    return first, [*map(_flipped, reversed(before)), *after], second


def reverse(left: Term, matrices: list[Term], right: Term) -> tuple[Term, list[Term], Term]:
    return right, [_flipped(matrix) for matrix in reversed(matrices)], left


def _preference(chain: tuple[Term, list[Term], Term]) -> tuple[bool, int, list[int]]:
    left, matrices, right = chain
    transposed = sum(matrix.op is Op.TRANSPOSE for matrix in matrices)
    return left.op is not Op.BASIS, transposed, [term.key for term in (left, *matrices, right)]


class Arrays:
    """The products that may have to normalise a term: an entry of a tabulated vector, or a block of a matrix."""

    def __init__(self, normal: Normalise) -> None:
        self.normal = normal

    def product(self, matrix: Polynomial, array: Polynomial) -> Polynomial:
        return bilinear(matrix, array, self._product)

    def inner(self, left: Polynomial, right: Polynomial) -> Polynomial:
        return bilinear(left, right, self._inner)

    def norm(self, vector: Polynomial, sort: Sort) -> Polynomial:
        if not vector:
            return {}
        coefficient, common, rest = p.factor_out(vector)
        if not coefficient:
            return {}
        square = self.inner(rest, rest)
        if len(square) > 1:
            term = b.norm(p.to_term(rest, sort))
            EXPANSIONS.setdefault(term, (2, square))
        size = p.atom(term) if len(square) > 1 else scalars.power(square, b.HALF.value)
        return p.multiply(scalars.absolute({common: coefficient}), size)

    def _product(self, matrix: Term, array: Term) -> Polynomial:
        if Op.IDENTITY in (matrix.op, array.op):
            return p.atom(array if matrix.op is Op.IDENTITY else matrix)
        if matrix.op is Op.MULTIPLY:
            return self.product(p.atom(matrix.args[0]), self._product(matrix.args[1], array))
        if array.op is Op.OUTER:
            return outer(self._product(matrix, array.args[0]), p.atom(array.args[1]))
        if matrix.op is Op.OUTER and array.sort.kind is Kind.VECTOR:
            return p.multiply(self._inner(matrix.args[1], array), p.atom(matrix.args[0]))
        if matrix.op is Op.OUTER:
            return outer(p.atom(matrix.args[0]), self._product(_flipped(array), matrix.args[1]))
        if matrix.op is Op.DIAGONAL and array.op is Op.BASIS:
            return p.multiply(self._inner(array, matrix.args[0]), p.atom(array))
        stacked = matrix.op is Op.BLOCKS and array.op is Op.STACK
        if stacked and matrix.args[0].sort.dimensions[1] is array.args[0].sort.dimensions[0]:
            rows = [matrix.args[:2], matrix.args[2:]]
            top, bottom = (p.add(map(self.product, map(self.normal, row), _halves(array))) for row in rows)
            first, second = (Sort(Kind.VECTOR, row[0].sort.dimensions[:1]) for row in rows)
            return stack(top, bottom, (first, second))
        return p.atom(b.multiply(matrix, array))

    def _inner(self, first: Term, second: Term) -> Polynomial:
        for one, other in ((first, second), (second, first)):
            if (value := self._known_inner(one, other)) is not None:
                return value
        chain = sides(b.make(Op.INNER, first, second))
        left, matrices, right = min(chain, reverse(*chain), key=_preference)
        # The word is cut in the middle, so that ‖Ax‖² is plainly a square.
        middle = len(matrices) // 2
        first, second = (
            b.multiply(*map(_flipped, reversed(matrices[:middle])), left),
            b.multiply(*matrices[middle:], right),
        )
        if left.op is Op.BASIS and first is not second:
            return p.atom(b.make(Op.ENTRY, b.multiply(*matrices, right), left.args[0]))
        return p.atom(b.make(Op.INNER, first, second))

    def _known_inner(self, first: Term, second: Term) -> Polynomial | None:
        match first.op, second.op:
            case Op.BASIS, Op.BASIS:
                gap = p.as_number(self.normal(b.subtract(first.args[0], second.args[0])))
                return None if gap is None else p.constant(int(not gap))
            case Op.BASIS, Op.ONES:
                return p.constant(1)
            case Op.BASIS, Op.TABULATE:
                return self.normal(body_at(second, first.args[0]))
            case Op.BASIS, Op.MULTIPLY if second.args[0].op is Op.DIAGONAL:
                return p.multiply(self._inner(first, second.args[0].args[0]), self._inner(first, second.args[1]))
            case Op.ONES, Op.ONES:
                return self.normal(first.args[0])
            case Op.STACK, Op.STACK if first.args[0].sort is second.args[0].sort:
                return p.add(map(self.inner, _halves(first), _halves(second)))
        return None
