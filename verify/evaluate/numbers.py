"""Exact real arithmetic. A scalar is an `fmpq` or an `Extended`, and the usual operators work on both.

Every decision about a scalar goes through `has_sign`, which answers exactly or raises `Unsettled`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq

from verify.evaluate import identities
from verify.evaluate.limits import Undefined, Unsettled, spend

Scalar: TypeAlias = Any
Vector: TypeAlias = tuple[Scalar, ...]

ZERO, ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
# Sets of signs, as bit masks.
NEGATIVE, NULL, POSITIVE = 1, 2, 4
NON_POSITIVE, NON_ZERO, NON_NEGATIVE, ANY_SIGN = 3, 5, 6, 7

# A longer rational is carried as a ball, so that repeated squaring cannot fill the memory.
_MOST_BITS = 1 << 14


def mirrored(signs: int) -> int:
    """The signs of −x, given those of x."""
    return (signs & NULL) | (signs & NEGATIVE) << 2 | (signs & POSITIVE) >> 2


class Extended:
    """A scalar that is no plain rational. Of two operands, the one of higher `rank` does the arithmetic."""

    __slots__ = ()
    rank = 0

    def plus(self, other: Scalar) -> Scalar:
        raise NotImplementedError

    def times(self, other: Scalar) -> Scalar:
        raise NotImplementedError

    def has_sign(self, signs: int) -> bool:
        raise NotImplementedError

    def apply(self, name: str, degree: int = 0) -> Scalar:
        """`inverse`, `exp`, `log` or the `root` of some degree, at a point that the caller has shown to be allowed."""
        raise NotImplementedError

    def exponential(self, base: Scalar) -> Scalar:
        """A positive base to this power."""
        return exp(self * log(base))

    def __add__(self, other: Scalar) -> Scalar:
        return other.plus(self) if getattr(other, "rank", 0) > self.rank else self.plus(other)

    def __mul__(self, other: Scalar) -> Scalar:
        return other.times(self) if getattr(other, "rank", 0) > self.rank else self.times(other)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Scalar:
        return self.times(-ONE)

    def __sub__(self, other: Scalar) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar) -> Scalar:
        return -self + other

    def __truediv__(self, other: Scalar) -> Scalar:
        return self * inverse(other)

    def __rtruediv__(self, other: Scalar) -> Scalar:
        return inverse(self) * other

    def __abs__(self) -> Scalar:
        return self if self.has_sign(NON_NEGATIVE) else -self

    def __lt__(self, other: Scalar) -> bool:
        return compare(self, other, NEGATIVE)

    def __le__(self, other: Scalar) -> bool:
        return compare(self, other, NON_POSITIVE)

    def __gt__(self, other: Scalar) -> bool:
        return compare(self, other, POSITIVE)

    def __ge__(self, other: Scalar) -> bool:
        return compare(self, other, NON_NEGATIVE)


_ON_BALLS: dict[str, Callable[..., Any]] = {
    "rational": arb,
    "pi": arb.pi,
    "plus": lambda a, b: arb(a) + b,
    "times": lambda a, b: arb(a) * b,
    "inverse": lambda a: 1 / arb(a),
    "exp": lambda a: arb(a).exp(),
    "log": lambda a: arb(a).log(),
    "root": lambda a, degree: arb(a).root(degree),
}


class Irrational(Extended):
    """A real number given by the operation that makes it, with an Arb ball that encloses it. It may yet be rational."""

    __slots__ = ("name", "parts", "ball", "_form")
    rank = 1

    def __init__(self, name: str, *parts: Any) -> None:
        spend(3)
        self.name, self.parts = name, parts
        self.ball: Any = _ON_BALLS[name](*[part.ball if type(part) is Irrational else part for part in parts])
        self._form: identities.Form | None = None

    def plus(self, other: Scalar) -> Scalar:
        return self if type(other) is not Irrational and not other else Irrational("plus", self, other)

    def times(self, other: Scalar) -> Scalar:
        if type(other) is not Irrational and (not other or other == 1):
            return self if other else ZERO
        return Irrational("times", self, other)

    def apply(self, name: str, degree: int = 0) -> Scalar:
        if name == "root" and self.has_sign(NULL):
            return ZERO
        return Irrational(name, self, degree) if degree else Irrational(name, self)

    def has_sign(self, signs: int) -> bool:
        ball = self.ball
        if not (ball > 0 or ball < 0):
            ball = self.enclosure(192)
        if not (ball > 0 or ball < 0):
            if not self.form().top:
                return bool(signs & NULL)
            ball = self.enclosure(2048)
        if ball > 0 or ball < 0:
            return bool(signs & (POSITIVE if ball > 0 else NEGATIVE))
        raise Unsettled("a number is too close to zero to tell")

    def _history(self, done: Callable[[Irrational], bool]) -> list[Irrational]:
        """This number and those that it is made from, parts first. A loop, since a long sum is a deep chain."""
        order, seen, pending = [], set(), [(self, False)]
        while pending:
            number, ready = pending.pop()
            if ready:
                order.append(number)
            elif number not in seen and not done(number):
                spend(3)
                seen.add(number)
                pending += [(number, True), *((part, False) for part in number.parts if type(part) is Irrational)]
        return order

    def enclosure(self, bits: int) -> Any:
        balls: dict[Irrational, Any] = {}
        with ctx.workprec(bits):
            for number in self._history(lambda _: False):
                parts = [balls[part] if type(part) is Irrational else part for part in number.parts]
                balls[number] = _ON_BALLS[number.name](*parts)
        return balls[self]

    def form(self) -> identities.Form:
        for number in self._history(lambda number: number._form is not None):
            parts = [part._form if type(part) is Irrational else part for part in number.parts]
            flip = number.name == "inverse" and number.parts[0].has_sign(NEGATIVE)
            number._form = identities.form_of(number.name, parts, flip)
        assert self._form is not None
        return self._form


class Infinite(Extended):
    """The value of an unbounded supremum. Nothing is made of ∞ − ∞, 0·∞ or a function of ∞."""

    __slots__ = ("signs",)
    rank = 9

    def __init__(self, signs: int) -> None:
        self.signs = signs

    def plus(self, other: Scalar) -> Scalar:
        if type(other) is Infinite and other.signs != self.signs:
            raise Undefined("∞ − ∞")
        return self

    def times(self, other: Scalar) -> Scalar:
        if has_sign(other, NULL):
            raise Undefined("0·∞")
        return self if has_sign(other, POSITIVE) else Infinite(mirrored(self.signs))

    def has_sign(self, signs: int) -> bool:
        return bool(signs & self.signs)

    def apply(self, name: str, degree: int = 0) -> Scalar:
        raise Undefined("a function of ∞")


INFINITY = Infinite(POSITIVE)


def has_sign(number: Scalar, signs: int) -> bool:
    if isinstance(number, Extended):
        return number.has_sign(signs)
    return bool(signs & (NULL if not number else POSITIVE if number.numerator > 0 else NEGATIVE))


def compare(left: Scalar, right: Scalar, signs: int) -> bool:
    """Whether left − right has one of these signs."""
    if left is right or (type(left) is type(right) is Infinite and left.signs == right.signs):
        return bool(signs & NULL)
    return has_sign(left - right, signs)


def is_concrete(number: Scalar) -> bool:
    return type(number) is fmpq or type(number) is Irrational


def simplest(number: Scalar) -> Scalar:
    """The number as a rational, if its form shows it to be one."""
    if type(number) is Irrational and (rational := identities.as_rational(number.form())) is not None:
        return rational
    return number


def fingerprint(number: Scalar) -> Hashable:
    """Numbers with one fingerprint are equal."""
    number = simplest(number)
    return identities.frozen(number.form()) if type(number) is Irrational else number


def tamed(number: Scalar) -> Scalar:
    if type(number) is fmpq and (bits := number.height_bits()) > 512:
        spend(bits >> 8)
        return Irrational("rational", number) if bits > _MOST_BITS else number
    return number


def inverse(number: Scalar) -> Scalar:
    if has_sign(number, NULL):
        raise Undefined("division by zero")
    return number.apply("inverse") if isinstance(number, Extended) else ONE / number


def exp(number: Scalar) -> Scalar:
    if isinstance(number, Extended):
        return number.apply("exp")
    return Irrational("exp", number) if number else ONE


def log(number: Scalar) -> Scalar:
    if not has_sign(number, POSITIVE):
        raise Undefined("the logarithm of a number that is not positive")
    if isinstance(number, Extended):
        return number.apply("log")
    return ZERO if number == 1 else Irrational("log", number)


def root(number: Scalar, degree: int = 2) -> Scalar:
    """The root of a number that is known not to be negative."""
    if isinstance(number, Extended):
        return number.apply("root", degree)
    exact = fmpq(number.p.root(degree), number.q.root(degree))
    return exact if exact**degree == number else Irrational("root", number, degree)


def power(base: Scalar, exponent: Scalar) -> Scalar:
    if type(exponent) is Irrational and not has_sign(base, POSITIVE):
        exponent = simplest(exponent)
    if type(exponent) is fmpq and exponent.q == 1:
        return _whole_power(base, int(exponent.p))
    if has_sign(base, NEGATIVE):
        if type(exponent) is fmpq or (type(exponent) is Irrational and not exponent.ball.contains_integer()):
            raise Undefined("a negative number to a power that is not an integer")
        raise Unsettled("a negative number to a power that may be an integer")
    if type(exponent) is fmpq and exponent.q <= 1000:
        return _whole_power(root(base, int(exponent.q)), int(exponent.p))
    if has_sign(base, NULL):
        return ZERO if has_sign(exponent, POSITIVE) else ONE if has_sign(exponent, NULL) else inverse(base)
    return exponent.exponential(base) if isinstance(exponent, Extended) else exp(exponent * log(base))


def _whole_power(base: Scalar, exponent: int) -> Scalar:
    if exponent < 0:
        base, exponent = inverse(base), -exponent
    if type(base) is fmpq and exponent * base.height_bits() <= _MOST_BITS:
        return tamed(base**exponent)
    if exponent.bit_length() > 256:
        raise Unsettled("the exponent is too large")
    result = ONE
    for bit in bin(exponent)[2:]:
        result = tamed(result * result * base if bit == "1" else result * result)
    return result


def floor(number: Scalar) -> Scalar:
    if type(number) is fmpq:
        return fmpq(number.floor())
    if not abs(guess := approximate(number)) < 1e12:
        raise Unsettled("the floor of a number that is not known well enough")
    nearest = fmpq(round(guess))
    below = nearest if number >= nearest else nearest - 1
    if not below <= number < below + 1:
        raise Unsettled("the floor of a number that is not known well enough")
    return below


def approximate(number: Scalar) -> float:
    """A nearby float, for steering and for show. It decides nothing."""
    if type(number) is Infinite:
        return math.inf if number.signs == POSITIVE else -math.inf
    return float(number.ball if type(number) is Irrational else arb(number)) if is_concrete(number) else math.nan


def total(numbers: Iterable[Scalar]) -> Scalar:
    return sum(numbers, ZERO)


def dot(left: Sequence[Scalar], right: Sequence[Scalar]) -> Scalar:
    spend(len(left))
    return sum([a * b for a, b in zip(left, right, strict=True)], ZERO)


def moved(point: Sequence[Scalar], distance: Scalar, direction: Sequence[Scalar]) -> Vector:
    spend(len(point))
    return tuple([a + distance * b for a, b in zip(point, direction, strict=True)])


def unit(index: int, size: int) -> Vector:
    spend(1 + size // 8)
    return (ZERO,) * index + (ONE,) + (ZERO,) * (size - index - 1)


def length(vector: Sequence[Scalar]) -> Scalar:
    return abs(vector[0]) if len(vector) == 1 else root(dot(vector, vector))
