"""The `Adversary` protocol, and four adversaries: `Orthogonal`, `BestResponse`, `Random` and `Replay`."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from verify.online.arithmetic import Number, Vector, at_most
from verify.online.errors import NoMove, PlayError
from verify.online.setting import Domain, Setting

# In floats, two directions count as orthogonal when the square of their cosine is below this.
SQUARED_COSINE_TOLERANCE = 1e-22
RANDOM_GRID = 10**6
RANDOM_BLOCK = 2**14


class Adversary(Protocol):
    def respond(self, point: Vector, total: Vector) -> Vector:
        """The gradient gₜ, chosen after seeing wₜ and g₁:ₜ₋₁."""


class Orthogonal:
    """The min-max adversary: ‖gₜ‖ = G, gₜ·wₜ = 0 and gₜ·g₁:ₜ₋₁ = 0."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.round = 0

    def respond(self, point: Vector, total: Vector) -> Vector:
        axis = self.round
        self.round += 1
        # An unused axis costs no square root, which keeps exact runs rational for as long as possible.
        if axis < len(point) and point[axis] == 0 and total[axis] == 0:
            return self.setting.axis(axis, self.setting.gradient_bound)
        gradient = orthogonal_move(self.setting, point, total)
        if gradient is None:
            raise NoMove(
                f"in round {self.round} the orthogonal adversary has no move: in dimension {len(point)}, no direction "
                "is orthogonal to both the learner's point and the sum of the gradients. Use dimension 3 or more"
            )
        return gradient


def orthogonal_move(setting: Setting, point: Vector, total: Vector) -> Vector | None:
    """A vector of norm G orthogonal to both, if there is one. Three coordinates always hold one, so it uses no more."""
    first, second = total[:3].tolist() + [0, 0], point[:3].tolist() + [0, 0]
    if not any(first):
        first, second = second, first
    (a, b, c), (p, q, r) = first[:3], second[:3]
    x, y, z = (-b, a, 0) if a or b else (1, 0, 0)  # Orthogonal to the first.
    lean = x * p + y * q
    if lean and (
        setting.exact or lean * lean > SQUARED_COSINE_TOLERANCE * (x * x + y * y) * (p * p + q * q + setting.radius**2)
    ):
        if len(point) < 3:
            return None
        # Mixing two directions that are orthogonal to the first stays accurate where first × second would not.
        u, v, w = -c * y, c * x, a * y - b * x
        other_lean = u * p + v * q + w * r
        x, y, z = other_lean * x - lean * u, other_lean * y - lean * v, -lean * w
    if len(point) == 1 and y:
        return None
    scale = setting.gradient_bound / setting.arithmetic.sqrt(x * x + y * y + z * z)
    gradient = setting.zeros()
    gradient[:3] = (x * scale, y * scale, z * scale)[: len(point)]
    return gradient


class BestResponse:
    """Makes each round cost the most: G along the point on the ball, and G on the likeliest action on the simplex."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting

    def respond(self, point: Vector, total: Vector) -> Vector:
        setting = self.setting
        if setting.domain is Domain.BALL and np.count_nonzero(point) > 1:
            gradient: Vector = point * (setting.gradient_bound / setting.arithmetic.norm(point))
            return gradient
        # On the ball this is a point along one axis, whose norm needs no square root.
        axis = int(np.abs(point).argmax())
        return setting.axis(axis, -setting.gradient_bound if point[axis] < 0 else setting.gradient_bound)


class Random:
    """G times a uniformly random direction cut to six decimals, so that a seed means the same in both arithmetics."""

    def __init__(self, setting: Setting, seed: int = 0) -> None:
        self.gradients = self._draw(setting, np.random.default_rng(seed))

    def respond(self, point: Vector, total: Vector) -> Vector:
        return next(self.gradients)

    @staticmethod
    def _draw(setting: Setting, generator: np.random.Generator) -> Iterator[Vector]:
        rows = min(setting.rounds, 1 + RANDOM_BLOCK // setting.dimension)
        while True:
            block = generator.standard_normal((rows, setting.dimension))
            block /= np.sqrt(np.einsum("ij,ij->i", block, block))[:, None]
            block *= RANDOM_GRID
            yield from setting.arithmetic.array(np.trunc(block, out=block)) * (setting.gradient_bound / RANDOM_GRID)


class Replay:
    """A fixed sequence of gradients, one row for each round."""

    def __init__(self, setting: Setting, gradients: Vector | Sequence[Sequence[Number]]) -> None:
        rows = setting.arithmetic.array(gradients[: setting.rounds])
        if len(rows) < setting.rounds:
            raise PlayError(f"the sequence has {len(rows):,} gradients, too few for {setting.rounds:,} rounds")
        if rows.shape[1:] != (setting.dimension,):
            raise PlayError(f"the sequence's gradients do not have dimension {setting.dimension}")
        squares = squared_norms(rows)
        longest = int(squares.argmax())
        if not at_most(squares[longest], setting.gradient_bound**2):
            raise PlayError(
                f"gradient {longest + 1} has norm {float(squares[longest]) ** 0.5:.10g}, "
                f"above the gradient bound {float(setting.gradient_bound):.10g}"
            )
        self.gradients = iter(rows)

    def respond(self, point: Vector, total: Vector) -> Vector:
        gradient: Vector = next(self.gradients)
        return gradient


def squared_norms(rows: Vector) -> Vector:
    squares: Vector = np.einsum("ij,ij->i", rows, rows)
    return squares
