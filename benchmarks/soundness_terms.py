"""Random terms and random exact points, for the soundness benchmark and the kernel's tests. Entry: `Terms`."""

from fractions import Fraction
from random import Random

from flint import fmpq

from verify.evaluate import Evaluator
from verify.evaluate.functions import Table
from verify.terms import INTEGER, REAL, Op, Term
from verify.terms import build as b
from verify.terms.sorts import function_sort, matrix_sort, vector_sort

X, Y, Z = (b.variable(name, REAL) for name in "xyz")
D, T, S, HORIZON = (b.variable(name, INTEGER) for name in "dtsT")
U, V = (b.variable(name, vector_sort(D)) for name in "uv")
MATRIX = b.variable("A", matrix_sort(D, D))
NUMBERS = b.variable("a", function_sort(INTEGER, REAL))
VECTORS = b.variable("g", function_sort(INTEGER, vector_sort(D)))

# Zero, signs and equal values are where unsound simplifications show, so there are few values to choose from.
_VALUES = [fmpq(n, d) for n, d in [(0, 1), (0, 1), (1, 1), (-1, 1), (2, 1), (-2, 1), (1, 2), (-1, 2), (4, 1), (-9, 4)]]
_EXPONENTS = [2, 2, 3, 0, -1, -2, Fraction(1, 2), Fraction(-1, 2), Fraction(3, 2), Fraction(1, 3)]


def root(term: Term) -> Term:
    return b.power(term, b.HALF)


class Terms:
    """`features` are those beyond algebra: "exp", "vectors", "matrices" and "sums"."""

    def __init__(self, random: Random, *features: str) -> None:
        self.random, self.features = random, features

    def scalar(self, depth: int, indices: tuple[Term, ...] = ()) -> Term:
        pick = self.random.choice
        if depth <= 0:
            leaves = [X, X, Y, Z, b.number(pick([0, 1, 1, 2, 3, Fraction(1, 2)])), *indices]
            return pick(leaves + [b.apply(NUMBERS, b.shifted(index, pick([0, 0, 1]))) for index in indices] * 2)

        def part() -> Term:
            return self.scalar(depth - pick([1, 1, 2]), indices)

        makers = [
            *[lambda: b.add(part(), part()), lambda: b.multiply(part(), part())] * 2,
            lambda: b.subtract(part(), part()),
            lambda: b.divide(part(), part()),
            lambda: b.negate(part()),
            lambda: b.norm(part()),
            lambda: root(part()),
            lambda: b.power(part(), b.number(pick(_EXPONENTS))),
            lambda: b.make(pick([Op.LARGER, Op.SMALLER]), part(), part()),
        ]
        if "exp" in self.features:
            makers += [lambda: b.make(pick([Op.EXP, Op.LOG, Op.LOG]), part()), lambda: b.power(part(), part())] * 2
        if "vectors" in self.features:
            makers += [
                lambda: b.inner(self.vector(depth - 1, indices), self.vector(depth - 1, indices)),
                lambda: b.norm(self.vector(depth - 1, indices)),
            ] * 3
        if "matrices" in self.features:
            makers.append(lambda: b.entry(self.vector(depth - 1, indices), pick([b.ONE, b.TWO, D, *indices])))
        if "sums" in self.features and len(indices) < 2:
            makers += [lambda: self._total(pick([Op.SUM] * 4 + [Op.PRODUCT]), depth, indices, scalar=True)] * 4
        return pick(makers)()

    def vector(self, depth: int, indices: tuple[Term, ...] = ()) -> Term:
        pick = self.random.choice
        if depth <= 0:
            return pick([U, V, *(b.apply(VECTORS, index) for index in indices)])

        def part() -> Term:
            return self.vector(depth - pick([1, 2]), indices)

        makers = [
            lambda: b.add(part(), part()),
            lambda: b.subtract(part(), part()),
            lambda: b.multiply(self.scalar(depth - 1, indices), part()),
            lambda: b.divide(part(), self.scalar(depth - 1, indices)),
        ]
        if "matrices" in self.features:
            makers += [
                lambda: b.multiply(pick([MATRIX, b.make(Op.TRANSPOSE, MATRIX), b.make(Op.IDENTITY, D)]), part()),
                lambda: b.multiply(pick([b.make(Op.DIAGONAL, part()), b.make(Op.OUTER, part(), part())]), part()),
                lambda: pick([b.make(Op.ONES, D), b.make(Op.BASIS, pick([b.ONE, D, *indices]), D)]),
                lambda: b.make(Op.TABULATE, T, self.scalar(depth - 1, (*indices, T)), D),
            ]
        if "sums" in self.features and len(indices) < 2:
            makers.append(lambda: self._total(Op.SUM, depth, indices, scalar=False))
        return pick(makers)()

    def _total(self, op: Op, depth: int, indices: tuple[Term, ...], scalar: bool) -> Term:
        pick = self.random.choice
        index = S if T in indices else T
        body = (self.scalar if scalar else self.vector)(depth - 1, (*indices, index))
        high = pick([HORIZON, HORIZON, b.shifted(HORIZON, -1), b.TWO, *indices])
        return b.make(op, index, body, pick([b.ONE, b.ONE, b.TWO, b.number(3)]), high)

    def point(self) -> Evaluator:
        pick, size = self.random.choice, self.random.randint(1, 3)

        def vector() -> tuple[fmpq, ...]:
            return tuple(pick(_VALUES) for _ in range(size))

        return Evaluator(
            {
                **{name: pick(_VALUES) for name in (X, Y, Z)},
                D: fmpq(size),
                HORIZON: fmpq(self.random.randint(1, 3)),
                U: vector(),
                V: vector(),
                MATRIX: tuple(vector() for _ in range(size)),
                NUMBERS: Table(1, [pick(_VALUES) for _ in range(4)]),
                VECTORS: Table(1, [vector() for _ in range(3)]),
            }
        )
