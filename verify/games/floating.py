"""Guessing the optimal basis in floating point, with HiGHS: `first_basis`, then `better_basis` if that one misled.

Nothing here is trusted. HiGHS is called directly, because CVXPY's import and rewriting cost more than the solve.
"""

import highspy
import numpy as np

from verify.games.basis import Basis
from verify.games.certificate import IntegerGame
from verify.games.rounded import RoundedTableau
from verify.games.self_play import Array, likely_basis

# With fewer strategies than this on one side, the simplex method needs no head start.
_SELF_PLAY_FROM = 80
# HiGHS stays reliable on coefficients up to this many bits above the ones that matter.
_MARGIN_BITS = 10


def as_floats(game: IntegerGame) -> Array:
    """The payoffs, scaled so that the largest is near 1."""
    try:
        payoffs = np.array(game.entries, dtype=float) / np.array(game.scales, dtype=float)[:, None]
    except OverflowError:
        ratios = zip(game.entries, game.scales, strict=True)
        shift = max(max(max(row), -min(row)).bit_length() - scale.bit_length() for row, scale in ratios if any(row))
        up, down = max(-shift, 0), max(shift, 0)
        payoffs = np.array(
            [
                [(entry << up) / (scale << down) for entry in row]
                for row, scale in zip(game.entries, game.scales, strict=True)
            ]
        )
    scaled: Array = payoffs / np.abs(payoffs).max()
    return scaled


def first_basis(payoffs: Array) -> Basis:
    """Minimise v subject to `payoffs @ y <= v`, for y in the simplex."""
    m, n = payoffs.shape
    if n > m:
        # The dual simplex method is quickest with many constraints on few variables.
        rows, columns = first_basis(-payoffs.T)
        return Basis(columns, rows)
    matrix = np.block([[payoffs, -np.ones((m, 1))], [np.ones((1, n)), np.zeros((1, 1))]])
    start = None
    if n >= _SELF_PLAY_FROM:
        rows, columns = likely_basis(payoffs, rounds=n // 2)
        start = Basis((*rows, m), (*columns, n))
    tight, basic = _optimal_basis(
        matrix,
        costs=np.r_[np.zeros(n), 1],
        lowest=np.r_[np.zeros(n), -np.inf],
        floors=np.r_[np.full(m, -np.inf), 1],
        ceilings=np.r_[np.zeros(m), 1],
        start=start,
    )
    return Basis(tuple(i for i in tight if i < m), tuple(j for j in basic if j < n))


def better_basis(tableau: RoundedTableau) -> Basis:
    """Solve the problem as it looks from a precise tableau, magnified so that what is still wrong has size 1."""
    m, n = len(tableau.basic), len(tableau.nonbasic)
    signs, logs = map(np.array, tableau.signs_and_logs())
    _magnify(signs, logs)
    problem = signs * np.exp2(logs)
    leaving, entering = _optimal_basis(
        problem[:m, :n], problem[m, :n], np.zeros(n), np.full(m, -np.inf), problem[:m, n]
    )
    # HiGHS may have given up, so the two lists need not match.
    basic = list(tableau.basic)
    for i, j in zip(leaving, entering, strict=False):
        basic[i] = tableau.nonbasic[j]
    return Basis.of_variables(basic, n)


def _magnify(signs: Array, logs: Array) -> None:
    """Rescale a tableau, given as logarithms, around the pivots that would change the objective most."""
    m, n = len(logs) - 1, len(logs.T) - 1
    logs[m, n] = -np.inf
    live_rows, live_columns = signs[:m, n] != 0, signs[m, :n] != 0
    logs[:m] -= np.where(live_rows, logs[:m, n], 0)[:, None]
    logs[:, :n] -= np.where(live_columns, logs[m, :n], 0)
    body, live = logs[:m, :n], np.outer(live_rows, live_columns)
    # Now a pivot on an entry changes the objective by its reciprocal.
    repairs = np.r_[
        np.max(body, axis=1, where=live & (signs[:m, :n] < 0), initial=-np.inf)[signs[:m, n] < 0],
        np.max(body, axis=0, where=live & (signs[:m, :n] > 0), initial=-np.inf)[signs[m, :n] < 0],
    ]
    repairs = repairs[np.isfinite(repairs)]
    body -= repairs.min() if repairs.size else 0
    excess = np.where(live, np.maximum(body, 0), 0)
    for k in np.argsort(-np.r_[excess.sum(axis=1), excess.sum(axis=0)]):
        line, known = (logs[k], live[k]) if k < m else (logs[:, k - m], live[:, k - m])
        line -= max(0, np.max(line[:-1], where=known, initial=0) - _MARGIN_BITS)
    for lines, dead, known in (logs, ~live_rows, live_columns), (logs.T, ~live_columns, True):
        largest = np.max(lines[:-1, :-1][dead], axis=1, where=known, initial=-np.inf)
        lines[:-1][dead] -= np.nan_to_num(largest, neginf=0)[:, None]


def _optimal_basis(
    matrix: Array, costs: Array, lowest: Array, floors: Array, ceilings: Array, start: Basis | None = None
) -> Basis:
    """Minimise `costs @ z` for `z >= lowest` and `floors <= matrix @ z <= ceilings`: tight rows, basic columns."""
    m, n = matrix.shape
    highs = highspy.Highs()
    options = {"output_flag": False, "presolve": "off", "simplex_iteration_limit": 50 * (m + n)}
    for name, setting in options.items():
        highs.setOptionValue(name, setting)
    columns, rows = np.nonzero(matrix.T)
    starts = np.searchsorted(columns, np.arange(n))
    highs.addRows(m, floors, ceilings, 0, [], [], [])
    highs.addCols(n, costs, lowest, np.full(n, np.inf), len(rows), starts, rows, matrix[rows, columns])
    status = highspy.HighsBasisStatus
    if start:
        guess = highspy.HighsBasis()
        guess.row_status = [status.kUpper if i in start.rows else status.kBasic for i in range(m)]
        guess.col_status = [status.kBasic if j in start.columns else status.kLower for j in range(n)]
        highs.setBasis(guess)
    highs.run()
    basis, basic = highs.getBasis(), int(status.kBasic)
    return Basis(
        tuple(i for i, state in enumerate(basis.row_status) if int(state) != basic),
        tuple(j for j, state in enumerate(basis.col_status) if int(state) == basic),
    )
