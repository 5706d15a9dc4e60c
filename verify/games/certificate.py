"""The one check that stands between every search and an answer: `certify`, in integers."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import compress
from math import lcm
from operator import mul
from typing import NamedTuple

from verify.games.game import Rows

# From this many products on, FLINT repays its import.
_FLINT_PRODUCTS = 10_000


class IntegerGame(NamedTuple):
    """The game with payoffs `entries[i][j] / scales[i]`. One scale for all rows could be as long as the whole input."""

    entries: Sequence[Sequence[int]]
    scales: Sequence[int]

    @classmethod
    def of(cls, rows: Rows) -> "IntegerGame":
        cleared = [clear_denominators(row) for row in rows]
        return cls([row for row, _ in cleared], [scale for _, scale in cleared])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.entries), len(self.entries[0])

    def bit_length(self) -> int:
        return max(max(map(max, self.entries)), -min(map(min, self.entries)), *self.scales).bit_length()

    def part(self, rows: Sequence[int], columns: Sequence[int]) -> "IntegerGame":
        entries = [list(map(self.entries[i].__getitem__, columns)) for i in rows]
        return IntegerGame(entries, [self.scales[i] for i in rows])


class Odds(NamedTuple):
    """Row i is played in proportion to `row[i] * scales[i]`, and column j in proportion to `column[j]`."""

    row: list[int]
    column: list[int]


class Certified(NamedTuple):
    value: Fraction
    odds: Odds


def clear_denominators(numbers: Sequence[int | Fraction]) -> tuple[Sequence[int], int]:
    """Numerators over the least common denominator, and that denominator. `numbers` are all of one type."""
    if isinstance(numbers[0], int):
        return numbers, 1  # type: ignore[return-value]
    ratios = list(map(Fraction.as_integer_ratio, numbers))  # type: ignore[arg-type]
    common = lcm(*{denominator for _, denominator in ratios})
    return [numerator * (common // denominator) for numerator, denominator in ratios], common


def certify(game: IntegerGame, odds: Odds) -> Certified | None:
    """The value, if the least that the row strategy wins is no less than the most that the column strategy loses."""
    if any(min(side) < 0 or not any(side) for side in odds):
        return None
    wins = _combine(list(compress(game.entries, odds.row)), odds.row, by_rows=True)
    value = Fraction(min(wins), sum(map(mul, odds.row, game.scales)))
    losses = _combine([list(compress(row, odds.column)) for row in game.entries], odds.column, by_rows=False)
    ceiling = value * sum(odds.column)
    above, below = ceiling.as_integer_ratio()
    if any(loss * below > above * scale for loss, scale in zip(losses, game.scales, strict=True)):
        return None
    return Certified(value, odds)


def _combine(matrix: Sequence[Sequence[int]], odds: list[int], *, by_rows: bool) -> list[int]:
    """The sum of the rows, or of the columns, of `matrix`, weighted by those of `odds` that are not zero."""
    weights = list(filter(None, odds))
    if len(matrix) * len(matrix[0]) < _FLINT_PRODUCTS:
        return [sum(map(mul, line, weights)) for line in (zip(*matrix, strict=True) if by_rows else matrix)]
    from flint import fmpz_mat

    vector = fmpz_mat([weights])
    product = vector * fmpz_mat(matrix) if by_rows else fmpz_mat(matrix) * vector.transpose()
    return list(map(int, product.entries()))
