"""No-regret play on a matrix game: a learner mixes the rows, and the column player best-responds. Start at `play_game`.

The averaged strategies are nearly optimal, because the gap between their guarantees is at most the regret over T.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from verify.games.game import Payoffs, exact_rows
from verify.online.adversaries import squared_norms
from verify.online.arithmetic import EXACT, Number, Vector, arithmetic_for
from verify.online.errors import ExactLimit, PlayError
from verify.online.learners import GradientAscent, StockLearner
from verify.online.run import Standing, play
from verify.online.setting import LARGEST_PARAMETER, Domain, Setting

MAX_EXACT_PAYOFF_READS = 1_000_000
STRATEGY_GRID = 10**12


@dataclass(frozen=True)
class Averages:
    """The averaged strategies, and the bounds lower ≤ value ≤ upper that they give. Exact, even after floats."""

    row: tuple[Number, ...]
    column: tuple[Fraction, ...]
    lower: Number
    upper: Number

    @property
    def gap(self) -> Number:
        return self.upper - self.lower


class ColumnPlayer:
    """The adversary that answers each mixture of rows with the column that is worst for it."""

    def __init__(self, payoffs: Payoffs, rounds: int, *, row_minimises: bool = False, exact: bool = False) -> None:
        self.payoffs = EXACT.array(exact_rows(payoffs))
        self.row_minimises = row_minimises
        largest = np.abs(self.payoffs).max()
        if largest and not Fraction(1, LARGEST_PARAMETER) <= largest <= LARGEST_PARAMETER // len(self.payoffs):
            raise PlayError("the payoffs are too large or too small to play; rescale them to be nearer 1")
        if exact and rounds * self.payoffs.size > MAX_EXACT_PAYOFF_READS:
            raise ExactLimit(
                f"an exact run is limited to rounds × rows × columns ≤ {MAX_EXACT_PAYOFF_READS:,}. Play it in floats"
            )
        arithmetic = arithmetic_for(exact)
        self.losses = np.ascontiguousarray(arithmetic.array(self.payoffs.T)) * (1 if row_minimises else -1)
        # G = max ‖Ay‖ is reached at a pure strategy. The zero game has G = 0, where the rate needs some positive bound.
        self.gradient_bound = arithmetic.sqrt(squared_norms(self.losses).max())
        self.setting = Setting(rounds, len(self.payoffs), 1, self.gradient_bound or 1, Domain.SIMPLEX, exact)
        self.row_sum = self.setting.zeros()
        self.column_counts = [0] * len(self.losses)

    def respond(self, point: Vector, total: Vector) -> Vector:
        column = self.losses.dot(point).argmax()
        self.row_sum += point
        self.column_counts[column] += 1
        gradient: Vector = self.losses[column]
        return gradient

    def gap(self, standing: Standing) -> Number:
        """The gap after the latest round, whose standing is given, in the run's own arithmetic."""
        return (self.losses.dot(self.row_sum).max() - standing.best_loss) / standing.rounds

    def averages(self) -> Averages:
        rounds = sum(self.column_counts)
        row = self.row_sum / rounds
        if not self.setting.exact:
            weights = np.rint(row * STRATEGY_GRID).astype(np.int64)
            weights[weights.argmax()] += STRATEGY_GRID - weights.sum()
            row = EXACT.array(weights) / STRATEGY_GRID
        column = EXACT.array(self.column_counts) / rounds
        # Rows and columns that were never played are most of a large game, and add nothing.
        against_row = row[row != 0].dot(self.payoffs[row != 0])
        against_column = self.payoffs[:, column != 0].dot(column[column != 0])
        low, high = (against_column, against_row) if self.row_minimises else (against_row, against_column)
        return Averages(tuple(row), tuple(column), low.min(), high.max())


def play_game(
    payoffs: Payoffs,
    rounds: int,
    learner: type[StockLearner] = GradientAscent,
    *,
    row_minimises: bool = False,
    exact: bool = False,
) -> Averages:
    opponent = ColumnPlayer(payoffs, rounds, row_minimises=row_minimises, exact=exact)
    play(learner(opponent.setting), opponent, opponent.setting)
    return opponent.averages()
