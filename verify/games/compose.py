"""Games played one after another (`series`) or as alternatives (`parallel`): their matrices and their solutions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from math import prod
from typing import NamedTuple

from verify.games.game import Game, GameError, Payoffs, Rows, Solution, as_game
from verify.games.solver import solve
from verify.games.structure import parallel_shares

MAX_CELLS = 4_000_000


@dataclass(frozen=True)
class Composite:
    """Each player enters game k with probability `row[k]` or `column[k]`, and there plays as `parts[k]` says."""

    value: Fraction
    row: tuple[Fraction, ...]
    column: tuple[Fraction, ...]
    parts: tuple[Solution, ...]


class Table(NamedTuple):
    """A game under construction, whose payoffs may still be plain integers."""

    payoffs: Rows
    row_labels: Sequence[str]
    column_labels: Sequence[str]


def series(*games: Payoffs) -> Game:
    """The game in which every one of `games` is played, and payoffs add. The last game's strategy varies fastest."""
    return _composed(games, join_in_series, prod)


def parallel(*games: Payoffs) -> Game:
    """The game in which each player picks one of `games`; nothing is paid unless both pick the same."""
    return _composed(games, join_in_parallel, sum)


def solve_series(*games: Payoffs, row_minimises: bool = False) -> Composite:
    """Solve `series(*games)` without building its matrix."""
    parts = _solve_each(games, row_minimises)
    always = (Fraction(1),) * len(parts)
    return Composite(sum((part.value for part in parts), Fraction(0)), always, always, parts)


def solve_parallel(*games: Payoffs, row_minimises: bool = False) -> Composite:
    """Solve `parallel(*games)`. Values of one sign add as reciprocals; a zero, or both signs, make the value 0."""
    parts = _solve_each(games, row_minimises)
    value, maximiser, minimiser = parallel_shares([part.value for part in parts])
    row, column = (minimiser, maximiser) if row_minimises else (maximiser, minimiser)
    return Composite(value, tuple(row), tuple(column), parts)


def join_in_series(first: Table, second: Table) -> Table:
    return Table(
        [[a + b for a in ours for b in theirs] for ours in first.payoffs for theirs in second.payoffs],
        [f"{a}, {b}" for a in first.row_labels for b in second.row_labels],
        [f"{a}, {b}" for a in first.column_labels for b in second.column_labels],
    )


def join_in_parallel(first: Table, second: Table) -> Table:
    right, left = [0] * len(second.column_labels), [0] * len(first.column_labels)
    return Table(
        [*([*row, *right] for row in first.payoffs), *([*left, *row] for row in second.payoffs)],
        [*first.row_labels, *second.row_labels],
        [*first.column_labels, *second.column_labels],
    )


def _solve_each(games: Sequence[Payoffs], row_minimises: bool) -> tuple[Solution, ...]:
    _require_some(games)
    return tuple(solve(game, row_minimises=row_minimises) for game in games)


def _require_some(games: Sequence[Payoffs]) -> None:
    if not games:
        raise GameError("there are no games to compose")


def _composed(
    games: Sequence[Payoffs], join: Callable[[Table, Table], Table], size: Callable[[list[int]], int]
) -> Game:
    _require_some(games)
    tables = [
        Table(game.payoffs, *([f"G{k} {label}" for label in side] for side in (game.row_labels, game.column_labels)))
        for k, game in enumerate(map(as_game, games), 1)
    ]
    if size([len(t.row_labels) for t in tables]) * size([len(t.column_labels) for t in tables]) > MAX_CELLS:
        raise GameError(f"the composed matrix would be past the limit of {MAX_CELLS:,} cells")
    payoffs, row_labels, column_labels = reduce(join, tables)
    return Game(as_game(payoffs).payoffs, tuple(row_labels), tuple(column_labels))
