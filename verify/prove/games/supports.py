"""The value of a game whose entries are written out, certified by a pair of strategies. Entries: `written_value`,
`open_conditions`.

Every game has optimal strategies that are the row and column sums of the adjugate of some square submatrix (Shapley
and Snow). For symbolic entries, each submatrix is thus a guess that holds once some polynomials have the right signs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from itertools import combinations
from math import comb

from flint import fmpq

from verify.games import solve
from verify.kernel import Theorem
from verify.kernel import polynomial as p
from verify.kernel import signs as s
from verify.kernel.arrays import pieces
from verify.kernel.normal import normal
from verify.kernel.polynomial import Polynomial
from verify.prove.algebra.rows import signed, term_of
from verify.prove.algebra.sign_search import has_sign
from verify.prove.context import DIRECT, GLANCE, Context
from verify.prove.derived import use_showing
from verify.prove.games.strategies import count, for_each_place, from_gap, mixture
from verify.terms import Op, Term
from verify.terms import build as b

Table = list[list[Polynomial]]
_MOST_SUPPORTS, _MOST_SEARCHED, _LARGEST_SYMBOLIC = 130, 3, 8
_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class _Guess:
    """Strategies and a value, each times `total`. `spare` is what each column, then each row, leaves to spare."""

    total: Term
    value: Term
    row: list[Term]
    column: list[Term]
    spare: list[Term]

    @property
    def conditions(self) -> list[tuple[Term, int]]:
        weak = dict.fromkeys([*self.row, *self.column, *self.spare])
        return [*((term, s.NONNEGATIVE) for term in weak), (self.total, s.POSITIVE)]


def _table(matrix: Term) -> Table | None:
    height, width = map(count, matrix.sort.dimensions)
    if not height or not width:
        return None
    table: Table = [[{} for _ in range(width)] for _ in range(height)]
    for scalar, value, atom in pieces(normal(matrix)):
        if atom.op is Op.OUTER and all(side.op is Op.BASIS and side.args[0].op is Op.NUMBER for side in atom.args):
            row, column = (side.args[0].data[0] - 1 for side in atom.args)
            p.accumulate(table[row][column], {scalar: value})
            continue
        if atom.op is Op.BLOCKS:
            return None
        for row, cells in enumerate(table, 1):
            for column, cell in enumerate(cells, 1):
                entry = b.entry(atom, b.number(row), b.number(column))
                p.accumulate(cell, p.multiply({scalar: value}, normal(entry)))
    return table


def _guess(table: Table, row: Sequence[Polynomial], column: Sequence[Polynomial], value: Polynomial) -> _Guess:
    spare = [p.subtract(p.add(map(p.multiply, row, cells)), value) for cells in zip(*table, strict=True)]
    spare += (p.subtract(value, p.add(map(p.multiply, column, cells))) for cells in table)
    return _Guess(term_of(p.add(row)), term_of(value), *([*map(term_of, part)] for part in (row, column, spare)))


def _solved(table: Table) -> _Guess | None:
    """The exact solver's strategies, if every entry is a number."""
    numbers = [[p.as_number(cell) for cell in cells] for cells in table]
    payoffs = [[Fraction(int(cell.p), int(cell.q)) for cell in cells if cell is not None] for cells in numbers]
    if any(len(cells) < len(table[0]) for cells in payoffs):
        return None
    solution = solve(payoffs)
    row, column, [value] = (
        [p.constant(fmpq(number.numerator, number.denominator)) for number in part]
        for part in (solution.row, solution.column, [solution.value])
    )
    return _guess(table, row, column, value)


def _guesses(table: Table) -> Iterator[_Guess]:
    """Those with the largest supports first, then saddle points, then the rest while they are few."""
    height, width = len(table), len(table[0])

    @cache
    def minor(rows: tuple[int, ...], columns: tuple[int, ...]) -> Polynomial:
        cells = ((at, column) for at, column in enumerate(columns) if table[rows[0]][column])
        parts = (p.multiply(table[rows[0]][column], cofactor(rows, columns, 0, at)) for at, column in cells)
        return p.add(parts) if rows else p.constant(1)

    def cofactor(rows: tuple[int, ...], columns: tuple[int, ...], down: int, across: int) -> Polynomial:
        rest = minor(rows[:down] + rows[down + 1 :], columns[:across] + columns[across + 1 :])
        return p.scale(rest, (-1) ** (down + across))

    largest = min(height, width)
    sizes = dict.fromkeys((largest, *range(1, largest)))
    for size in (size for size in sizes if comb(height, size) * comb(width, size) <= _MOST_SUPPORTS):
        for rows in combinations(range(height), size):
            for columns in combinations(range(width), size):
                cofactors = [[cofactor(rows, columns, down, at) for at in range(size)] for down in range(size)]
                on_rows = dict(zip(rows, map(p.add, cofactors), strict=True))
                on_columns = dict(zip(columns, map(p.add, zip(*cofactors, strict=True)), strict=True))
                for sign in (1, -1)[:size]:
                    row = [p.scale(on_rows.get(place, {}), sign) for place in range(height)]
                    column = [p.scale(on_columns.get(place, {}), sign) for place in range(width)]
                    yield _guess(table, row, column, p.scale(minor(rows, columns), sign))


def _doubts(context: Context, guess: _Guess) -> list[Term] | None:
    """The guess's conditions that are not plain at a glance, or None if one plainly fails."""
    doubts = []
    for term, signs in guess.conditions:
        if not has_sign(context, term, signs):
            if has_sign(context, term, s.ANY & ~signs):
                return None
            doubts.append(signed(term, signs))
    return doubts


def _shown(context: Context, condition: Term) -> Theorem | None:
    """A condition that takes long to prove is more likely false, and a case split would settle it anyway."""

    def search() -> Theorem | None:
        return context.search.within(_SHARE, partial(context.prove, condition, DIRECT))

    return context.prove(condition, GLANCE) or context.once(("condition of a game", condition), search)


def _certified(context: Context, matrix: Term, guess: _Guess) -> Theorem | None:
    proofs = {}
    for term, signs in guess.conditions:
        goal = signed(term, signs)
        if (proof := _shown(context, goal)) is None:
            return None
        proofs[term] = proof
    positive = proofs[guess.total]
    strategies = [mixture(context, [proofs[term] for term in side], positive) for side in (guess.row, guess.column)]
    if not (strategies[0] and strategies[1]):
        return None

    def show(premise: Term) -> Theorem | None:
        if premise.op is not Op.FORALL:
            return next(
                (ready for ready in strategies if ready and ready.conclusion is premise), None
            ) or context.prove(premise, GLANCE)
        spare = guess.spare[0 if premise.args[1].args[1].op is Op.AT_LEAST else len(guess.column) :]
        return for_each_place(
            context, premise, lambda goal, at: from_gap(goal, guess.total, proofs[spare[at]], positive)
        )

    value = b.divide(guess.value, guess.total)
    row, column = strategies[0].conclusion.args[0], strategies[1].conclusion.args[0]
    return context.settle(
        use_showing(context, "strategies whose guarantees meet", show, A=matrix, v=value, p=row, q=column), GLANCE
    )


def _plausible(context: Context, table: Table) -> list[tuple[_Guess, list[Term]]]:
    """The guesses that may hold, each with its doubts, those with the fewest first."""
    found = []
    for guess in _guesses(table) if max(len(table), len(table[0])) <= _LARGEST_SYMBOLIC else ():
        if (doubts := _doubts(context, guess)) == []:
            return [(guess, [])]
        if doubts:
            found.append((guess, doubts))
    return sorted(found, key=lambda pair: len(pair[1]))


def written_value(context: Context, term: Term) -> Theorem | None:
    """val(A) = v, where the context settles which strategies are optimal."""
    matrix = term.args[0]
    if (table := _table(matrix)) is None:
        return None
    solved = _solved(table)
    for guess in [solved] if solved else [guess for guess, _ in _plausible(context, table)[:_MOST_SEARCHED]]:
        if theorem := _certified(context, matrix, guess):
            return theorem
    return None


def open_conditions(context: Context, matrix: Term) -> Iterator[Term]:
    """The conditions that the likeliest guesses still need."""
    table = _table(matrix)
    for _, doubts in _plausible(context, table) if table else ():
        yield from (doubt for doubt in doubts if not _shown(context, doubt))
