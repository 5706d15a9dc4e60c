"""Concrete sets. Each knows its members and nearest points exactly. A real number counts as a vector of length one."""

from dataclasses import dataclass

from verify.evaluate.limits import Undefined, spend
from verify.evaluate.numbers import NULL, ONE, ZERO, Scalar, Vector, compare, dot, length, moved, total


def same(left: object, right: object) -> bool:
    """Whether two scalars, vectors or matrices are equal."""
    if isinstance(left, tuple) and isinstance(right, tuple):
        return all(same(a, b) for a, b in zip(left, right, strict=True))
    return compare(left, right, NULL)


class Region:
    """A set. Unless a subclass says otherwise it is closed, convex and not empty."""

    def contains(self, point: Vector) -> bool:
        raise NotImplementedError

    def nearest(self, point: Vector) -> Vector:
        raise NotImplementedError

    def is_convex(self) -> bool:
        return True

    def is_closed(self) -> bool:
        return True


@dataclass(frozen=True)
class Simplex(Region):
    size: int

    def contains(self, point: Vector) -> bool:
        spend(self.size)
        return all(part >= ZERO for part in point) and same(total(point), ONE)

    def nearest(self, point: Vector) -> Vector:
        # `verify.online` has this too, but on NumPy arrays, which cost a slow import and hold no unknowns.
        spend(self.size * self.size)
        descending = sorted(point, reverse=True)
        threshold = max((total(descending[:k]) - 1) / k for k in range(1, self.size + 1))
        return tuple(max(ZERO, part - threshold) for part in point)


@dataclass(frozen=True)
class Ball(Region):
    """The radius is not negative."""

    centre: Vector
    radius: Scalar

    def contains(self, point: Vector) -> bool:
        offset = moved(point, -ONE, self.centre)
        return bool(dot(offset, offset) <= self.radius * self.radius)

    def nearest(self, point: Vector) -> Vector:
        offset = moved(point, -ONE, self.centre)
        return point if self.contains(point) else moved(self.centre, self.radius / length(offset), offset)


@dataclass(frozen=True)
class Box(Region):
    """Each side is (low, high), with low ≤ high and None for no bound."""

    sides: tuple[tuple[Scalar, Scalar], ...]

    def contains(self, point: Vector) -> bool:
        return all(
            (low is None or low <= part) and (high is None or part <= high)
            for part, (low, high) in zip(point, self.sides, strict=True)
        )

    def nearest(self, point: Vector) -> Vector:
        return tuple(
            low if low is not None and part < low else high if high is not None and part > high else part
            for part, (low, high) in zip(point, self.sides, strict=True)
        )

    @property
    def is_everything(self) -> bool:
        return all(low is None and high is None for low, high in self.sides)


@dataclass(frozen=True)
class Pair(Region):
    """Two points: the simplest set that is not convex."""

    first: Vector
    second: Vector

    def contains(self, point: Vector) -> bool:
        return same(point, self.first) or same(point, self.second)

    def nearest(self, point: Vector) -> Vector:
        if not self.is_convex():
            raise Undefined("a projection onto a set that is not convex")
        return self.first

    def is_convex(self) -> bool:
        return same(self.first, self.second)
