"""What both players know before the first round: `Setting`."""

from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from math import isqrt

from verify.online.arithmetic import Arithmetic, Number, Vector, arithmetic_for, exact_number
from verify.online.errors import ExactLimit, PlayError

MAX_ROUNDS = 10**9
MAX_DIMENSION = 10**7
MAX_EXACT_ROUNDS = 2_000
MAX_EXACT_COORDINATES = 100_000
# Products of several parameters must stay inside the range of a float.
LARGEST_PARAMETER = 10**30


class Domain(StrEnum):
    """The set of fixed points that a learner is compared with."""

    BALL = "ball"
    SIMPLEX = "simplex"


@dataclass(frozen=True)
class Setting:
    """`rounds` rounds (T) of loss gₜ·wₜ in ℝᵈ with ‖gₜ‖ ≤ `gradient_bound` (G). The ball has radius `radius` (B).

    B and G are converted to the run's arithmetic.
    """

    rounds: int
    dimension: int
    radius: Number = 1
    gradient_bound: Number = 1
    domain: Domain = Domain.BALL
    exact: bool = False

    def __post_init__(self) -> None:
        for name, count, most in (("rounds", self.rounds, MAX_ROUNDS), ("dimension", self.dimension, MAX_DIMENSION)):
            if not 1 <= count <= most:
                raise PlayError(f"the {name} must be from 1 to {most:,}, not {count:,}")
        if self.exact and (self.rounds > MAX_EXACT_ROUNDS or self.rounds * self.dimension > MAX_EXACT_COORDINATES):
            raise ExactLimit(
                f"an exact run is limited to {MAX_EXACT_ROUNDS:,} rounds and to rounds × dimension ≤ "
                f"{MAX_EXACT_COORDINATES:,}, and this is {self.rounds:,} × {self.dimension:,}. Play it in floats"
            )
        object.__setattr__(self, "domain", Domain(self.domain))
        object.__setattr__(self, "radius", self.parameter("radius", self.radius))
        object.__setattr__(self, "gradient_bound", self.parameter("gradient bound", self.gradient_bound))

    @property
    def arithmetic(self) -> Arithmetic:
        return arithmetic_for(self.exact)

    @property
    def largest_loss(self) -> Number:
        """The most that one round can cost a point of the domain."""
        return self.gradient_bound * (self.radius if self.domain is Domain.BALL else 1)

    def parameter(self, name: str, value: Number) -> Number:
        """`value` in the run's arithmetic, once it is known to be positive and of a workable size."""
        if not Fraction(1, LARGEST_PARAMETER) <= exact_number(value) <= LARGEST_PARAMETER:
            raise PlayError(f"the {name} must be positive, from 1e-30 to 1e30")
        return self.arithmetic.number(value)

    def zeros(self) -> Vector:
        return self.arithmetic.zeros(self.dimension)

    def axis(self, index: int, length: Number) -> Vector:
        vector = self.zeros()
        vector[index] += length
        return vector

    def best_loss(self, total: Vector) -> Number:
        """The loss of the best fixed point of the domain, when the gradients sum to `total`."""
        if self.domain is Domain.SIMPLEX:
            return total.min()
        return 0 - self.radius * self.arithmetic.norm(total)


def gram_setting(setting: Setting) -> Setting:
    """Where to play one of our learners against the orthogonal adversary, for the same loss and regret at less cost.

    On the ball our learners use only inner products, and in three or more dimensions that adversary fixes all that
    matter, whichever direction it picks. So an exact run may as well give each round an axis of its own: the gradients'
    Gram matrix is then G²I, and no coordinate needs a root.
    """
    if not (setting.exact and setting.domain is Domain.BALL and 3 <= setting.dimension < setting.rounds):
        return setting
    if setting.rounds > (most := isqrt(MAX_EXACT_COORDINATES)):
        raise ExactLimit(
            f"an exact run against the orthogonal adversary is limited to {most} rounds. Play it in floats"
        )
    return replace(setting, dimension=setting.rounds)
