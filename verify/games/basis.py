"""Exact linear algebra at a guessed basis, on FLINT: `equalise` gives its strategies."""

from collections.abc import Collection
from typing import Any, NamedTuple

from flint import fmpz_mat, nmod_mat

from verify.games.certificate import IntegerGame, Odds
from verify.games.tableau import Tableau

_PRIME = 2**61 - 1


class Basis(NamedTuple):
    """The rows and the columns that the players may use, each in increasing order."""

    rows: tuple[int, ...]
    columns: tuple[int, ...]

    @classmethod
    def of_variables(cls, basic: Collection[int], n: int) -> "Basis":
        """From a tableau's basic variables: a row is in play when its slack is not among them."""
        rows = set(range(len(basic))).difference(variable - n for variable in basic)
        return cls(tuple(sorted(rows)), tuple(sorted(variable for variable in basic if variable < n)))


def equalise(game: IntegerGame, basis: Basis) -> Odds | None:
    """The weights on the basis that leave the opponent indifferent there, if they exist and none is negative."""
    size = len(basis.rows)
    if size == 0 or size != len(basis.columns):
        return None
    entries, scales = game.part(*basis)
    bordered = fmpz_mat([*([*row, scale] for row, scale in zip(entries, scales, strict=True)), [1] * size + [0]])
    total_is_one = fmpz_mat(size + 1, 1, [0] * size + [1])
    odds = Odds(*([0] * length for length in game.shape))
    for system, support, side in zip((bordered.transpose(), bordered), basis, odds, strict=True):
        try:
            weights, _ = system.solve(total_is_one).numer_denom()
        except ZeroDivisionError:
            return None
        for index, weight in zip(support, weights.entries(), strict=False):
            side[index] = int(weight)
        if min(side) < 0:
            return None
    return odds


def invertible_part(start: Tableau, basis: Basis) -> Basis:
    """Floats can take a singular matrix for an invertible one; keep as much of it as is invertible."""
    if not basis.rows or not basis.columns:
        return Basis((), ())
    square = nmod_mat([[start.rows[i][j] % _PRIME for j in basis.columns] for i in basis.rows], _PRIME)
    columns, rows = _independent_columns(square), _independent_columns(square.transpose())
    return Basis(tuple(basis.rows[i] for i in rows), tuple(basis.columns[j] for j in columns))


def _independent_columns(matrix: Any) -> list[int]:
    echelon, rank = matrix.rref()
    pivots, j = [], 0
    for i in range(rank):
        while echelon[i, j] == 0:
            j += 1
        pivots.append(j)
    return pivots
