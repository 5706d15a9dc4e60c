"""The `Learner` protocol, and the learners listed in `LEARNERS`.

Every learner minimises loss; gradient ascent on payoffs is descent on their negatives. None changes an array that it
has been given or has returned.
"""

from abc import ABC, abstractmethod
from typing import ClassVar, Protocol

from verify.online.arithmetic import Number, Vector
from verify.online.errors import PlayError
from verify.online.projections import project_onto_ball, project_onto_simplex
from verify.online.setting import Domain, Setting


class Learner(Protocol):
    def play(self) -> Vector:
        """The point wₜ for this round."""

    def observe(self, gradient: Vector) -> None:
        """Learn that this round cost gradient·wₜ."""


class StockLearner(ABC):
    """A learner that also knows its domains (the usual one first) and its regret bound."""

    domains: ClassVar[tuple[Domain, ...]]
    guaranteed: ClassVar[bool] = True
    formula: str

    def __init__(self, setting: Setting) -> None:
        if setting.domain not in self.domains:
            raise PlayError(f"this learner plays on the {self.domains[0]}, not on the {setting.domain}")
        self.setting = setting
        self.arithmetic = setting.arithmetic

    @abstractmethod
    def play(self) -> Vector: ...

    @abstractmethod
    def observe(self, gradient: Vector) -> None: ...

    @abstractmethod
    def bound(self, rounds: int) -> Number:
        """The bound on the regret after the first `rounds` of the setting's rounds."""


class FixedRate(StockLearner):
    """A learner whose regret after t rounds is at most R/η + ηG²t/2. By default η minimises that at t = T."""

    formula_at_any_rate: ClassVar[str]

    def __init__(self, setting: Setting, rate: Number | None = None) -> None:
        super().__init__(setting)
        if rate is None:
            self.rate = self.arithmetic.sqrt(2 * self.reach() / setting.rounds) / setting.gradient_bound
        else:
            self.rate = setting.parameter("rate", rate)
            self.formula = self.formula_at_any_rate
        self.point = setting.zeros()
        if setting.domain is Domain.SIMPLEX:
            self.point += self.arithmetic.number(1) / setting.dimension

    @abstractmethod
    def reach(self) -> Number:
        """R, which bounds how far the first point is from any comparator."""

    def play(self) -> Vector:
        return self.point

    def bound(self, rounds: int) -> Number:
        start = self.reach() / self.rate if self.rate else 0  # Hedge over one action has R = η = 0.
        return start + self.rate * self.setting.gradient_bound**2 * rounds / 2


class OGD(FixedRate):
    """Online gradient descent, wₜ₊₁ = wₜ − ηgₜ from w₁ = 0. It may leave the ball."""

    domains = (Domain.BALL,)
    formula = "BG√T"
    formula_at_any_rate = "B²/(2η) + ηG²T/2"

    def reach(self) -> Number:
        return self.setting.radius**2 / 2

    def observe(self, gradient: Vector) -> None:
        self.point = self.point - gradient * self.rate


class ProjectedOGD(OGD):
    """Online gradient descent, projected onto the ball after each step."""

    def observe(self, gradient: Vector) -> None:
        self.point = project_onto_ball(self.point - gradient * self.rate, self.setting.radius)


class GradientAscent(FixedRate):
    """Projected gradient ascent on the simplex, xₜ₊₁ = P(xₜ + η·payoffs), where the payoffs are −gₜ."""

    domains = (Domain.SIMPLEX,)
    formula = "√(2G²T)"
    formula_at_any_rate = "1/η + ηG²T/2"

    def reach(self) -> Number:
        return self.arithmetic.number(1)

    def observe(self, gradient: Vector) -> None:
        self.point = project_onto_simplex(self.point - gradient * self.rate)


class Hedge(FixedRate):
    """Weights in proportion to exp(−η g₁:ₜ). An exact run rounds them to rationals, and is exact from there on."""

    domains = (Domain.SIMPLEX,)
    formula = "G√(2T ln d)"
    formula_at_any_rate = "(ln d)/η + ηG²T/2"

    def __init__(self, setting: Setting, rate: Number | None = None) -> None:
        super().__init__(setting, rate)
        self.total = setting.zeros()

    def reach(self) -> Number:
        return self.arithmetic.log_at_least(self.setting.dimension)

    def observe(self, gradient: Vector) -> None:
        self.total += gradient
        weights = self.arithmetic.exp((self.total.min() - self.total) * self.rate)
        self.point = weights / weights.sum()


class AdaptiveOGD(StockLearner):
    """wₜ₊₁ = −ηₜ g₁:ₜ with ηₜ = B/√(‖g₁:ₜ‖² + G²(T − t)), which never leaves the ball."""

    domains = (Domain.BALL,)
    formula = "BG√T"

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.total = setting.zeros()
        self.rounds_left = setting.rounds
        self.squared_bound = setting.gradient_bound**2

    @property
    def rate(self) -> Number:
        spread = self.total.dot(self.total) + self.squared_bound * self.rounds_left
        return self.setting.radius / self.arithmetic.sqrt(spread)

    def play(self) -> Vector:
        # Computed here and not in `observe`, because the rate after the last round may divide by zero.
        point: Vector = self.total * -self.rate
        return point

    def observe(self, gradient: Vector) -> None:
        self.total += gradient
        self.rounds_left -= 1

    def bound(self, rounds: int) -> Number:
        return self.setting.largest_loss * self.arithmetic.sqrt(self.setting.rounds)


class FollowTheLeader(StockLearner):
    """The best fixed point so far. Its regret can be linear, so its `bound` is gradient descent's, for contrast."""

    domains = (Domain.BALL, Domain.SIMPLEX)
    guaranteed = False

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.total = setting.zeros()
        rival = OGD(setting) if setting.domain is Domain.BALL else GradientAscent(setting)
        self.formula, self.rival_bound = rival.formula, rival.bound

    def play(self) -> Vector:
        if self.setting.domain is Domain.SIMPLEX:
            return self.setting.axis(int(self.total.argmin()), 1)
        length = self.arithmetic.norm(self.total)
        return self.total * (-self.setting.radius / length) if length else self.setting.zeros()

    def observe(self, gradient: Vector) -> None:
        self.total += gradient

    def bound(self, rounds: int) -> Number:
        return self.rival_bound(rounds)


LEARNERS: dict[str, type[StockLearner]] = {
    "ogd": OGD,
    "projected-ogd": ProjectedOGD,
    "adaptive-ogd": AdaptiveOGD,
    "gradient-ascent": GradientAscent,
    "hedge": Hedge,
    "follow-the-leader": FollowTheLeader,
}
