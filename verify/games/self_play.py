"""`likely_basis`: let two no-regret learners play the game, and see which strategies they settle on.

A round costs two matrix-vector products, far less than a pivot on a dense basis, and the simplex method has much
less to do from the basis that the players suggest.
"""

from typing import Any, TypeAlias

import numpy as np

from verify.games.basis import Basis

Array: TypeAlias = np.ndarray[Any, Any]


def likely_basis(payoffs: Array, rounds: int) -> Basis:
    """Predictive regret matching with alternating moves, averaged with weights that favour the later rounds."""
    gains = [np.ascontiguousarray(matrix, dtype=np.float32) for matrix in (payoffs, -payoffs.T)]
    regrets = [np.zeros(length, dtype=np.float32) for length in payoffs.shape]
    plays = [np.full(length, 1 / length, dtype=np.float32) for length in payoffs.shape]
    totals = [np.zeros(length) for length in payoffs.shape]
    for t in range(1, rounds + 1):
        for player in (0, 1):
            # Unlike @, einsum starts no threads, which on a busy machine cost far more than these products.
            earned = np.einsum("ij,j", gains[player], plays[1 - player])
            earned -= earned @ plays[player]
            regrets[player] = np.maximum(regrets[player] + earned, 0)
            predicted = np.maximum(regrets[player] + earned, 0)
            if (total := predicted.sum()) > 0:
                plays[player] = predicted / total
            totals[player] += plays[player] * t**3
    means = [total / total.sum() for total in totals]
    scores = []
    for player in (0, 1):
        earned = np.einsum("ij,j", gains[player], means[1 - player])
        shortfall = earned @ means[player] - earned
        scores.append(means[player] / means[player].max() - shortfall / (np.abs(shortfall).max() or 1))
    size = min(min(payoffs.shape), sum(int((score > 0).sum()) for score in scores) // 2)
    rows, columns = (tuple(sorted(np.argsort(-score)[:size].tolist())) for score in scores)
    return Basis(rows, columns)
