"""Concrete functions, each total: sequences with a tail that goes on (`Table`) and piecewise quadratics (`Spline`).

A function takes its arguments one at a time, so `at` may give another function.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from flint import fmpq

from verify.evaluate.limits import Undefined, Unsettled, spend
from verify.evaluate.numbers import HALF, NULL, ONE, ZERO, Scalar, Vector, has_sign, power, total
from verify.evaluate.polynomials import UNITY
from verify.evaluate.symbolic import Symbolic

Tail = Literal["constant", "alternating", "arithmetic", "geometric", "harmonic"]


class Function:
    def at(self, argument: Any) -> Any:
        raise NotImplementedError


@dataclass(frozen=True)
class Closure(Function):
    body: Callable[[Any], Any]

    def at(self, argument: Any) -> Any:
        return self.body(argument)


def combined(a: Scalar, left: Any, b: Scalar, right: Any) -> Any:
    """a·left + b·right, for scalars, vectors or matrices."""
    if isinstance(left, tuple):
        return tuple(combined(a, one, b, other) for one, other in zip(left, right, strict=True))
    return a * left + b * right


@dataclass(frozen=True)
class Table(Function):
    """A function on all the integers. `entries` are its values from index `first` on; before that it is the first.

    After the last entry it goes on as `tail` says: constant; alternating the last two entries; continuing their
    difference; multiplied by `ratio` each time; or falling like 1/t. Outcomes, numbered from 1, index a table too.
    """

    first: int
    entries: list[Any]
    tail: Tail = "constant"
    ratio: Scalar = ONE

    @property
    def last(self) -> int:
        return self.first + len(self.entries) - 1

    def at(self, argument: Scalar) -> Any:
        if type(argument) is fmpq:
            position = int(argument.p) - self.first
            if position < len(self.entries):
                return self.entries[max(position, 0)]
        elif len(self.entries) == 1 and self.tail == "constant":
            return self.entries[0]
        elif argument < self.last:
            return next(
                entry
                for n, entry in enumerate(self.entries)
                if argument <= self.first + n or n == self.last - self.first
            )
        end, beyond = self.entries[-1], argument - self.last
        match self.tail:
            case "alternating":
                return self.entries[-1 - _parity(beyond)]
            case "arithmetic":
                return combined(beyond + 1, end, -beyond, self.entries[-2])
            case "geometric":
                return combined(power(self.ratio, beyond), end, ZERO, end)
            case "harmonic":
                return combined(self.last / argument, end, ZERO, end)
        return end


def _parity(index: Scalar) -> int:
    """The unknowns in an index are integers, so even multiples of them do not change its parity."""
    if type(index) is Symbolic and index.bottom is UNITY:
        parts = [value / 2 for monomial, value in index.top.items() if monomial]
        if all(type(part) is fmpq and part.q == 1 for part in parts):
            index = index.top.get((), ZERO)
    if type(index) is not fmpq or index.q != 1:
        raise Unsettled("an index that may be even or odd")
    return int(index.p % 2)


class Knot(NamedTuple):
    """To the right of `place`, the slope is greater by `kink` and the curvature by `bend`."""

    place: Scalar
    kink: Scalar
    bend: Scalar


@dataclass(frozen=True)
class Curve:
    """slope·x + curvature·x²/2 to the left of the first knot. The knots' places strictly increase."""

    slope: Scalar
    curvature: Scalar
    knots: tuple[Knot, ...] = ()

    def value(self, x: Scalar) -> Scalar:
        result = (self.slope + HALF * self.curvature * x) * x
        for place, kink, bend in self.knots:
            if x > place:
                result = result + (kink + HALF * bend * (x - place)) * (x - place)
        return result

    def slopes(self, x: Scalar) -> tuple[Scalar, Scalar]:
        """The derivatives from the left and from the right."""
        left, jump = self.slope + self.curvature * x, ZERO
        for place, kink, bend in self.knots:
            if x > place:
                left = left + kink + bend * (x - place)
            elif not has_sign(kink, NULL) and x >= place:
                jump = kink
        return left, left + jump

    def curvatures(self) -> Iterator[Scalar]:
        for count in range(len(self.knots) + 1):
            yield self.curvature + total(knot.bend for knot in self.knots[:count])


@dataclass(frozen=True)
class Spline(Function):
    """A constant plus one curve for each coordinate. Its convexity and its constants can be read off exactly."""

    constant: Scalar
    curves: tuple[Curve, ...]

    def at(self, argument: Any) -> Scalar:
        spend(6 * len(self.curves))
        point = argument if isinstance(argument, tuple) else (argument,)
        return self.constant + total(curve.value(x) for curve, x in zip(self.curves, point, strict=True))

    def slopes(self, point: Vector) -> list[tuple[Scalar, Scalar]]:
        spend(6 * len(self.curves))
        return [curve.slopes(x) for curve, x in zip(self.curves, point, strict=True)]

    def gradient(self, point: Vector) -> Vector:
        slopes = self.slopes(point)
        if not all(has_sign(right - left, NULL) for left, right in slopes):
            raise Undefined("the gradient at a corner")
        return tuple(left for left, _ in slopes)

    def _kinks(self) -> Iterator[Scalar]:
        return (knot.kink for curve in self.curves for knot in curve.knots)

    def is_differentiable(self) -> bool:
        return all(has_sign(kink, NULL) for kink in self._kinks())

    def is_convex(self, strength: Scalar) -> bool:
        bent = all(curvature >= strength for curve in self.curves for curvature in curve.curvatures())
        return bent and all(kink >= 0 for kink in self._kinks())

    def is_smooth(self, constant: Scalar) -> bool:
        gentle = all(abs(curvature) <= constant for curve in self.curves for curvature in curve.curvatures())
        return gentle and self.is_differentiable()

    def steepness_squared(self) -> Scalar | None:
        """The square of the least Lipschitz constant on the whole space, if there is one."""
        result = ZERO
        for curve in self.curves:
            curvatures = list(curve.curvatures())
            if not (has_sign(curvatures[0], NULL) and has_sign(curvatures[-1], NULL)):
                return None
            slopes = [curve.slope, *(slope for knot in curve.knots for slope in curve.slopes(knot.place))]
            result = result + max(slope * slope for slope in slopes)
        return result
