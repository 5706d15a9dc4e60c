"""The dearest rung: let a semidefinite program suggest squares. Entry: `more_squares`.

Its floating-point answer is never rounded into a certificate directly. It is turned into rational squares, which join
the columns of the exact linear program. A tight inequality has a singular Gram matrix, so the matrix's range is made
rational first, and the squares are taken inside that range, where there is room to round.
"""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, combinations_with_replacement
from math import lcm
from typing import Any

import numpy as np
from flint import fmpq

from verify.kernel import polynomial as p
from verify.kernel import signs as s
from verify.kernel.normal import normal
from verify.kernel.polynomial import EXPANSIONS, UNIT, Monomial, Polynomial
from verify.prove.algebra.columns import Column, Columns, Combination
from verify.prove.algebra.rows import square_row, term_of
from verify.terms import Op, Sort, Term
from verify.terms import build as b

_MOST_ELEMENTS, _MOST_BLOCKS, _MOST_COLUMNS = 14, 12, 900
_COST = 3_000
_HALF = Fraction(1, 2)


@dataclass
class _Block:
    """Squares of combinations of the elements, all times one non-negative weight."""

    weight: Monomial
    elements: list[Monomial]

    def product(self, first: int, second: int) -> Polynomial:
        pair = (p.monomial_term(self.elements[place]) for place in (first, second))
        return p.multiply({self.weight: UNIT}, normal(b.inner(*pair)))


def _is_square_norm(atom: Term) -> bool:
    return atom.op is Op.INNER and atom.args[0] is atom.args[1]


def _blocks(columns: Columns, monomials: dict[Monomial, None]) -> list[_Block]:
    """Each monomial that cannot be negative is a weight times the square of an element."""
    grain: dict[Term, int] = defaultdict(lambda: 1)
    for atom, exponent in (factor for monomial in monomials for factor in monomial):
        grain[atom] = lcm(grain[atom], exponent.denominator)
    classes: dict[tuple[Monomial, Sort | None], dict[Monomial, None]] = defaultdict(dict)

    def enter(square: Monomial, vector: Term | None) -> None:
        if columns.absorbs((square, True)):
            weight = tuple((atom, p.as_exponent(fmpq(1, grain[atom]))) for atom, own in square if own * grain[atom] % 2)
            root = p.raised(p.times(square, p.raised(weight, -1)), _HALF)
            if columns.absorbs((weight, True)) and not any(atom in EXPANSIONS and own >= 1 for atom, own in weight[1:]):
                classes[weight, vector.sort if vector else None][p.times(root, ((vector, 1),) if vector else ())] = None

    for monomial in monomials:
        enter(monomial, None)
        for atom, exponent in monomial:
            if _is_square_norm(atom) and exponent >= 1:
                enter(p.times(monomial, ((atom, -1),)), atom.args[0])
    # A square can hide under a cross term: x⁴ − 4x + 3 needs x as an element, though it has no x².
    for (weight, sort), elements in list(classes.items()):
        for first, second in combinations(list(elements)[:8], 2) if sort is None else ():
            enter(p.times(weight, p.times(first, second)), None)
    blocks = []
    for (weight, _), elements in classes.items():
        block = _Block(weight, list(elements)[: 3 * _MOST_ELEMENTS])
        pairs = combinations(range(len(block.elements)), 2)
        linked = {place for pair in pairs if not monomials.keys().isdisjoint(block.product(*pair)) for place in pair}
        if linked:
            blocks.append(_Block(weight, [block.elements[place] for place in sorted(linked)[:_MOST_ELEMENTS]]))
    return blocks[:_MOST_BLOCKS]


def _gram_matrices(blocks: list[_Block], entries: list[Polynomial], target: Polynomial) -> list[Any] | None:
    import cvxpy
    from scipy.sparse import coo_matrix

    rows: dict[Monomial, int] = {monomial: number for number, monomial in enumerate(target)}
    groups = [entries or [{}]]
    for block in blocks:
        size = range(len(block.elements))
        groups.append([block.product(first, second) for first in size for second in size])
    cells = [
        [
            (rows.setdefault(part, len(rows)), place, float(value))
            for place, entry in enumerate(group)
            for part, value in entry.items()
        ]
        for group in groups
    ]
    matrices = [
        coo_matrix(
            ([cell[2] for cell in own], ([cell[0] for cell in own], [cell[1] for cell in own])), (len(rows), len(group))
        )
        for own, group in zip(cells, groups, strict=True)
    ]
    grams = [cvxpy.Variable((len(block.elements),) * 2, PSD=True) for block in blocks]
    unknowns = [cvxpy.Variable(len(groups[0]), nonneg=True), *(cvxpy.vec(gram, order="C") for gram in grams)]
    total = sum(matrix.tocsr() @ unknown for matrix, unknown in zip(matrices, unknowns, strict=True))
    scale = float(max(map(abs, target.values()), default=1))
    wanted = np.array([float(target.get(monomial, 0)) / scale for monomial in rows])
    # With no objective, an interior-point method ends in the middle of the feasible face, at the largest rank.
    program = cvxpy.Problem(cvxpy.Minimize(0), [total == wanted])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            program.solve(solver="CLARABEL", max_threads=1, tol_feas=1e-10, tol_gap_abs=1e-10, max_iter=80)
        except cvxpy.SolverError:
            return None
    return [gram.value for gram in grams] if program.status in ("optimal", "optimal_inaccurate") else None


def _rational(value: float, tolerance: float) -> Fraction:
    exact = Fraction(value)
    guesses = (exact.limit_denominator(limit) for limit in (1, 2, 4, 12, 60, 400, 10_000))
    return next((guess for guess in guesses if abs(guess - exact) <= tolerance), exact.limit_denominator(10**6))


def _directions(gram: Any, floor: float, tolerance: float) -> Iterator[list[Fraction]]:
    """Rational vectors whose squares span a cone with the Gram matrix inside."""
    work, pivots, factor = np.array(gram), [], []
    while work.diagonal().max() > floor:
        pivots.append(int(work.diagonal().argmax()))
        factor.append(work[pivots[-1]] / np.sqrt(work[pivots[-1], pivots[-1]]))
        work = work - np.outer(factor[-1], factor[-1])
    if not pivots:
        return
    lower = np.array(factor)
    span = [[_rational(value, tolerance) for value in row] for row in np.linalg.solve(lower[:, pivots], lower)]
    coordinates = lower[:, pivots]
    pairs = combinations_with_replacement(range(len(pivots)), 2)
    for mix in (coordinates[i] + sign * coordinates[j] for i, j in pairs for sign in ((1,) if i == j else (1, -1))):
        weights = [_rational(value, tolerance * 10) for value in mix / abs(mix).max()]
        yield [
            sum((weight * value for weight, value in zip(weights, column, strict=True)), Fraction())
            for column in zip(*span, strict=True)
        ]


def more_squares(combination: Combination) -> list[tuple[Column, fmpq]] | None:
    """Solve the combination again, with the squares that the semidefinite program suggests."""
    entries, source = combination.entries[:_MOST_COLUMNS], combination.source
    blocks = _blocks(
        source, {monomial: None for polynomial in (combination.target, *entries) for monomial in polynomial}
    )
    if not blocks or not combination.target:
        return None
    source.search.spend(_COST + 4 * len(entries))
    try:
        grams = _gram_matrices(blocks, entries, combination.target)
    except OverflowError:
        return None
    for floor, tolerance in ((1e-4, 3e-3), (1e-7, 1e-5)) if grams else ():
        for block, gram in zip(blocks, grams or (), strict=True):
            for direction in _directions(gram, floor, tolerance):
                terms = zip(block.elements, direction, strict=True)
                base = {element: fmpq(value.numerator, value.denominator) for element, value in terms if value}
                row = square_row(term_of(base))
                polynomial = p.multiply({block.weight: UNIT}, row.polynomial)
                combination.add(source.admit([Column(row, block.weight, 1, polynomial, s.NONNEGATIVE)]))
        if (amounts := combination.solve()) is not None:
            return amounts
    return None
