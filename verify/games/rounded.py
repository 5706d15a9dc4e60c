"""A simplex tableau in floating point of any precision, for games that doubles cannot see: `RoundedTableau`.

Its layout is that of `Tableau`. Exact entries grow with the size of the basis, while these keep one length, which makes
a pivot a hundred times cheaper. Nothing here is trusted.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import inf, log2
from random import Random
from typing import Any

from flint import arb, arb_mat, ctx

from verify.games.basis import Basis
from verify.games.tableau import Tableau

_PIVOTS_PER_VARIABLE = 20


@contextmanager
def _working_precision(bits: int) -> Iterator[None]:
    previous, ctx.prec = ctx.prec, bits
    try:
        yield
    finally:
        ctx.prec = previous


class RoundedTableau:
    def __init__(self, start: Tableau, basis: Basis, precision: int) -> None:
        """What `start` becomes when an invertible `basis` is pivoted in, to `precision` bits."""
        m, n = len(start.basic), len(start.nonbasic)
        other_rows = sorted(set(range(m + 1)).difference(basis.rows))
        other_columns = sorted(set(range(n + 1)).difference(basis.columns))
        self.basic = [*basis.columns, *(n + i for i in other_rows[:-1])]
        self.nonbasic = [*(n + i for i in basis.rows), *other_columns[:-1]]
        self._precision = precision
        # The last third of the bits is left to rounding error.
        self._zero_bits = -2 * precision // 3
        with _working_precision(precision):
            self._rows = _pivoted(_normalised(start), basis, other_rows, other_columns)

    def basis(self) -> Basis:
        return Basis.of_variables(self.basic, len(self.nonbasic))

    def signs_and_logs(self) -> tuple[list[list[int]], list[list[float]]]:
        """Each entry as a sign and a binary logarithm, with rounding error shown as zero."""
        signs, logs = [], []
        for row in self._rows:
            parts = [(int(mantissa), int(exponent)) for mantissa, exponent in (entry.man_exp() for entry in row)]
            sizes = [log2(abs(mantissa)) + exponent if mantissa else -inf for mantissa, exponent in parts]
            logs.append([size if size > self._zero_bits else -inf for size in sizes])
            signs.append(
                [0 if size == -inf else -1 if part[0] < 0 else 1 for part, size in zip(parts, logs[-1], strict=True)]
            )
        return signs, logs

    def optimise(self) -> None:
        """The parametric self-dual method, which starts from any basis and, with a random perturbation, meets no ties.

        An extra column and row hold the perturbation, of which enough is added to make the basis optimal. Pivots keep
        it optimal while that amount falls to zero.
        """
        m, n = len(self.basic), len(self.nonbasic)
        rng = Random(self._precision)
        with _working_precision(self._precision):
            zero = arb(2) ** self._zero_bits
            matrix = arb_mat(
                [[*row, rng.uniform(1, 2)] for row in [*self._rows, [rng.uniform(1, 2) for _ in range(n + 1)]]]
            )
            for _ in range(_PIVOTS_PER_VARIABLE * (m + n)):
                margins = [(matrix[i, n], matrix[i, n + 1]) for i in range(m)]
                margins += [(matrix[m, j], matrix[m + 1, j]) for j in range(n)]
                needs = [((-at / rate).mid(), k) for k, (at, rate) in enumerate(margins) if at < -zero and rate > 0]
                if not needs:
                    break
                amount, k = max(needs)
                line = {m + j: -matrix[k, j] for j in range(n)} if k < m else {i: matrix[i, k - m] for i in range(m)}
                ratios = [
                    (((margins[other][0] + amount * margins[other][1]) / entry).mid(), other)
                    for other, entry in line.items()
                    if entry > zero
                ]
                if not ratios:
                    break
                i, j = sorted((k, min(ratios)[1]))
                matrix = self._pivot(matrix, i, j - m)
            self._rows = [row[:-1] for row in matrix.tolist()[:-1]]

    def _pivot(self, matrix: Any, i: int, j: int) -> Any:
        """One update of rank one; the changes to entries i and j make it come out right on the pivot's own lines."""
        pivot = matrix[i, j]
        column = arb_mat([[matrix[k, j] - int(k == i)] for k in range(matrix.nrows())])
        row = arb_mat([[(matrix[i, k] + int(k == j)) / pivot for k in range(matrix.ncols())]])
        self.basic[i], self.nonbasic[j] = self.nonbasic[j], self.basic[i]
        return (matrix - column.mid() * row.mid()).mid()


def _normalised(start: Tableau) -> list[list[Any]]:
    """The same problem with coefficients of at most 1 and right-hand sides of 1, so that one tolerance serves."""
    largest = max(max(row) // row[-1] for row in start.rows[:-1]) + 1
    rows = [[*(arb_mat([row[:-1]]) / arb(largest * row[-1])).mid().entries(), arb(1)] for row in start.rows[:-1]]
    return [*rows, list(map(arb, start.rows[-1]))]


def _pivoted(rows: list[list[Any]], basis: Basis, other_rows: list[int], other_columns: list[int]) -> list[list[Any]]:
    def block(row_indices: Sequence[int], column_indices: Sequence[int]) -> Any:
        return arb_mat([list(map(rows[i].__getitem__, column_indices)) for i in row_indices])

    if not basis.rows:
        return rows
    identity = arb_mat([[int(i == k) for k in basis.rows] for i in basis.rows])
    inverse = block(*basis).solve(identity, algorithm="approx").mid()
    below = block(other_rows, basis.columns)
    solved = (inverse * block(basis.rows, other_columns)).mid()
    left = inverse.tolist() + (-(below * inverse)).mid().tolist()
    right = solved.tolist() + (block(other_rows, other_columns) - below * solved).mid().tolist()
    return [first + second for first, second in zip(left, right, strict=True)]
