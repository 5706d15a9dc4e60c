"""Games that need no linear program: `saddle_point`, and `diagonal_blocks` with `parallel_shares` to rejoin them."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import compress

from verify.games.certificate import IntegerGame, Odds


def saddle_point(game: IntegerGame) -> Odds | None:
    """If there is a saddle point, then every row with the best worst case holds one."""
    m, n = game.shape
    lines = list(zip(game.entries, game.scales, strict=True))
    worst = [min(row) if scale == 1 else Fraction(min(row), scale) for row, scale in lines]
    i = max(range(m), key=worst.__getitem__)
    least = min(game.entries[i])
    for j, entry in enumerate(game.entries[i]):
        if entry == least and all(row[j] * game.scales[i] <= least * scale for row, scale in lines):
            return Odds([int(k == i) for k in range(m)], [int(k == j) for k in range(n)])
    return None


def diagonal_blocks(game: IntegerGame) -> list[tuple[list[int], list[int]]]:
    """The rows and columns of each block, in whatever order they stand. Lines of zeros join the first block."""
    m, n = game.shape
    columns = range(n)
    blocks: list[tuple[list[int], set[int]]] = []
    for i, row in enumerate(game.entries):
        rows, reach = [i], set(compress(columns, row))
        if not reach:
            continue
        apart = []
        for block in blocks:
            if reach.isdisjoint(block[1]):
                apart.append(block)
            else:
                rows += block[0]
                reach |= block[1]
        if len(reach) == n:
            return [(list(range(m)), list(columns))]
        blocks = [*apart, (rows, reach)]
    later = [(sorted(rows), sorted(reach)) for rows, reach in blocks[1:]]
    first_rows = set(range(m)).difference(*(rows for rows, _ in later))
    first_columns = set(columns).difference(*(reach for _, reach in later))
    return [(sorted(first_rows), sorted(first_columns)), *later]


def parallel_shares(values: Sequence[Fraction]) -> tuple[Fraction, list[Fraction], list[Fraction]]:
    """The value of diag(values), and how often the maximiser and the minimiser choose each entry."""
    low, high = min(values), max(values)
    if low > 0 or high < 0:
        value = 1 / sum((1 / part for part in values), Fraction(0))
        shares = [value / part for part in values]
        return value, shares, shares
    # Each player has a game in which they cannot lose, and keeps to it.
    maximiser, minimiser = (
        [Fraction(k == chosen) for k in range(len(values))] for chosen in (values.index(high), values.index(low))
    )
    return Fraction(0), maximiser, minimiser
