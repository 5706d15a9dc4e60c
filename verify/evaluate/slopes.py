"""The gradient of a formula, by carrying derivatives through its evaluation: `gradient_of`."""

from __future__ import annotations

from collections.abc import Callable

from verify.evaluate import numbers
from verify.evaluate.limits import Unsettled
from verify.evaluate.numbers import NULL, ONE, ZERO, Extended, Infinite, Scalar, Vector, has_sign, moved, unit


class Sloped(Extended):
    """A value with its gradient. It refuses to compare at a tie, so nearby points always take the same branches."""

    __slots__ = ("value", "slope", "origin")
    rank = 3

    def __init__(self, value: Scalar, slope: Vector, origin: object) -> None:
        self.value, self.slope, self.origin = value, slope, origin

    def _parts(self, other: Scalar) -> tuple[Scalar, Vector]:
        if type(other) is not Sloped:
            return other, (ZERO,) * len(self.slope)
        if other.origin is not self.origin:
            raise Unsettled("a gradient inside a gradient")
        return other.value, other.slope

    def plus(self, other: Scalar) -> Scalar:
        value, slope = self._parts(other)
        return Sloped(self.value + value, moved(self.slope, ONE, slope), self.origin)

    def times(self, other: Scalar) -> Scalar:
        value, slope = self._parts(other)
        own = tuple(value * part for part in self.slope)
        return Sloped(self.value * value, moved(own, self.value, slope), self.origin)

    def has_sign(self, signs: int) -> bool:
        if has_sign(self.value, NULL):
            raise Unsettled("the gradient at what may be a corner")
        return has_sign(self.value, signs)

    def apply(self, name: str, degree: int = 0) -> Scalar:
        if name == "exp":
            value = rate = numbers.exp(self.value)
        elif self.has_sign(NULL) or name == "log":
            value, rate = numbers.log(self.value), ONE / self.value
        elif name == "root":
            value = numbers.root(self.value, degree)
            rate = value / (self.value * degree)
        else:
            value = ONE / self.value
            rate = -value * value
        return Sloped(value, tuple(rate * part for part in self.slope), self.origin)


def gradient_of(function: Callable[[Vector], Scalar], point: Vector) -> Vector:
    if any(type(part) in (Sloped, Infinite) for part in point):
        raise Unsettled("a gradient inside a gradient")
    origin = object()
    result = function(tuple(Sloped(part, unit(n, len(point)), origin) for n, part in enumerate(point)))
    if type(result) is Infinite or (type(result) is Sloped and result.origin is not origin):
        raise Unsettled("a gradient inside a gradient")
    return result.slope if type(result) is Sloped else (ZERO,) * len(point)
