"""`solve`: try ways to find optimal strategies, from cheap to dear, until `certify` accepts a pair."""

from collections.abc import Iterator
from fractions import Fraction
from operator import mul

from verify.games.certificate import Certified, IntegerGame, Odds, certify, clear_denominators
from verify.games.game import Payoffs, Solution, exact_rows
from verify.games.structure import diagonal_blocks, parallel_shares, saddle_point
from verify.games.tableau import Tableau

# Exact pivots touch about this many entries in the time that HiGHS and FLINT need to get going, imports aside.
_PIVOT_WORK = 16**3
# Entries grow with each pivot, and past this length their cost grows with its square.
_CHEAP_BITS = 1000


def solve(payoffs: Payoffs, *, row_minimises: bool = False) -> Solution:
    """The exact value of a zero-sum game and an optimal strategy for each player.

    `payoffs` is a `Game`, a list of rows, a NumPy array or a SymPy matrix. Its entries are what the row player wins
    or, with `row_minimises`, loses. A float stands for the decimal that it prints as. Bad input raises `GameError`.
    """
    game = IntegerGame.of(exact_rows(payoffs))
    if row_minimises:
        game = IntegerGame([[-entry for entry in row] for row in game.entries], game.scales)
    value, odds = _solve(game)
    row = _probabilities(list(map(mul, odds.row, game.scales)))
    return Solution(-value if row_minimises else value, row, _probabilities(odds.column))


def _probabilities(weights: list[int]) -> tuple[Fraction, ...]:
    total = sum(weights)
    shares = {weight: Fraction(weight, total) for weight in set(weights)}
    return tuple(map(shares.__getitem__, weights))


def _solve(game: IntegerGame) -> Certified:
    for odds in _candidates(game):
        if certified := certify(game, odds):
            return certified
    raise AssertionError("the exact simplex method ended on strategies that are not optimal")


def _candidates(game: IntegerGame) -> Iterator[Odds]:
    if saddle := saddle_point(game):
        yield saddle
    blocks = diagonal_blocks(game)
    if len(blocks) > 1:
        yield _join_blocks(game, blocks)
    if not _is_small(game):
        from verify.games.refinement import guided_candidates

        yield from guided_candidates(game)
    tableau = Tableau.start(game)
    tableau.optimise()
    yield tableau.odds()


def _is_small(game: IntegerGame) -> bool:
    m, n = game.shape
    pivots = min(m, n)
    work = m * n * pivots
    return work <= _PIVOT_WORK and work * (pivots * game.bit_length() // _CHEAP_BITS) ** 2 <= _PIVOT_WORK


def _join_blocks(game: IntegerGame, blocks: list[tuple[list[int], list[int]]]) -> Odds:
    m, n = game.shape
    parts = [game.part(rows, columns) for rows, columns in blocks]
    solved = [_solve(part) for part in parts]
    _, row_shares, column_shares = parallel_shares([value for value, _ in solved])
    row_totals = [sum(map(mul, odds.row, part.scales)) for part, (_, odds) in zip(parts, solved, strict=True)]
    row_factors, _ = clear_denominators([share / total for share, total in zip(row_shares, row_totals, strict=True)])
    column_factors, _ = clear_denominators(
        [share / sum(odds.column) for share, (_, odds) in zip(column_shares, solved, strict=True)]
    )
    joined = Odds([0] * m, [0] * n)
    for k, (_, odds) in enumerate(solved):
        for side, factors in enumerate((row_factors, column_factors)):
            for index, weight in zip(blocks[k][side], odds[side], strict=True):
                joined[side][index] = weight * factors[k]
    return joined
