"""Exact real numbers built from rationals by +, −, ×, ÷ and square roots. Entry point: `square_root`.

A `Surd` is a sum of rational multiples of products of roots, and mixes freely with `int` and `Fraction`, but never with
`float`. The roots need not be independent: signs and inverses come from writing a number as a + b√r and using
a² − b²r, which is right even when √r could be written with the other roots.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache, total_ordering
from itertools import count
from math import isqrt, log10
from typing import TypeAlias

from flint import arb, ctx, fmpq, fmpz

from verify.online.errors import ExactLimit

# Each new root can double the terms of a number, so these are what keeps an exact run short.
MAX_NESTING = 4
MAX_PRODUCT_TERMS = 20_000
MAX_DIGITS = 20_000

Exact: TypeAlias = "int | Fraction | Surd"
Monomial: TypeAlias = "frozenset[Root]"
RATIONAL: Monomial = frozenset()


@dataclass(frozen=True, eq=False)
class Root:
    """The positive square root of `square`, with `nesting` root signs inside one another."""

    square: int | Surd
    nesting: int
    serial: int = field(default_factory=count().__next__)

    @cached_property
    def text(self) -> str:
        return f"sqrt({exact_text(self.square)})"


@total_ordering
class Surd:
    """A number with a square root in it. Arithmetic gives a `Fraction` as soon as the roots cancel."""

    def __init__(self, terms: dict[Monomial, Fraction]) -> None:
        self.terms = terms

    def __add__(self, other: Exact) -> Fraction | Surd:
        if not isinstance(other, _EXACT_TYPES):
            return NotImplemented
        terms = self.terms.copy()
        _add_into(terms, _terms(other).items())
        return _number(terms)

    def __mul__(self, other: Exact) -> Fraction | Surd:
        if not isinstance(other, _EXACT_TYPES):
            return NotImplemented
        if not isinstance(other, Surd):
            return _number({roots: factor * other for roots, factor in self.terms.items()} if other else {})
        if len(self.terms) * len(other.terms) > MAX_PRODUCT_TERMS:
            raise ExactLimit(f"a product of exact numbers would have more than {MAX_PRODUCT_TERMS:,} terms")
        _limit_digits(self, other)
        terms: dict[Monomial, Fraction] = {}
        for left, left_factor in self.terms.items():
            for right, right_factor in other.terms.items():
                product = _number({left ^ right: left_factor * right_factor})
                for shared in left & right:
                    product = product * shared.square
                _add_into(terms, _terms(product).items())
        return _number(terms)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Surd:
        return Surd({roots: -factor for roots, factor in self.terms.items()})

    def __sub__(self, other: Exact) -> Fraction | Surd:
        return self + -other

    def __rsub__(self, other: Exact) -> Fraction | Surd:
        return -self + other

    def __truediv__(self, other: Exact) -> Fraction | Surd:
        return self * (Fraction(1) / other)

    def __rtruediv__(self, other: Exact) -> Fraction | Surd:
        root, a, b = self._split()
        norm = a * a - b * b * root.square
        conjugate = a - b * _as_surd(root)
        if conjugate == 0:  # Then a = b√r, and this number is 2a.
            return other / (2 * a)
        return other * conjugate / norm

    def __pow__(self, exponent: int) -> Fraction | Surd:
        power: Fraction | Surd = Fraction(1)
        for _ in range(abs(exponent)):
            power = power * self
        return power if exponent >= 0 else 1 / power

    def __abs__(self) -> Surd:
        return -self if self < 0 else self

    def __eq__(self, other: object) -> bool:
        if isinstance(other, float):
            raise TypeError("an exact number cannot be compared with a float")
        return _sign(self - other) == 0 if isinstance(other, _EXACT_TYPES) else NotImplemented

    def __lt__(self, other: Exact) -> bool:
        if not isinstance(other, _EXACT_TYPES):
            return NotImplemented
        # Sorting compares each number many times, and an interval settles nearly all of them without a subtraction.
        mine, theirs = self._interval, other._interval if isinstance(other, Surd) else enclose(other, 64)
        return _sign(self - other) < 0 if mine.overlaps(theirs) else bool(mine < theirs)

    def __gt__(self, other: Exact) -> bool:
        return other < self if isinstance(other, Surd) else -self < -other

    def __bool__(self) -> bool:
        return _sign(self) != 0

    def __float__(self) -> float:
        precision = 128
        while (ball := enclose(self, precision)).rel_accuracy_bits() < 60:
            if not self:
                return 0.0
            precision *= 4
        return float(ball)

    def __repr__(self) -> str:
        parts = sorted((_roots_text(roots), factor) for roots, factor in self.terms.items())
        return " + ".join(_term_text(roots, factor) for roots, factor in parts).replace("+ -", "- ")

    @cached_property
    def _interval(self) -> arb:
        return enclose(self, 64)

    def _split(self) -> tuple[Root, Fraction | Surd, Fraction | Surd]:
        """The newest root √r, which no other contains, and the a and b without it for which this number is a + b√r."""
        root = max(frozenset().union(*self.terms), key=lambda root: root.serial)
        a = {roots: factor for roots, factor in self.terms.items() if root not in roots}
        b = {roots - {root}: factor for roots, factor in self.terms.items() if root in roots}
        return root, _number(a), _number(b)


_EXACT_TYPES = (Surd, int, Fraction)


def is_exact(value: object) -> bool:
    return isinstance(value, _EXACT_TYPES)


def square_root(square: Exact) -> Fraction | Surd:
    sign = _sign(square)
    if sign < 0:
        raise ValueError("the square root of a negative number is undefined")
    if sign == 0:
        return Fraction(0)
    _limit_digits(square)
    if not isinstance(square, Surd):
        return _integer_root(square.numerator) * _integer_root(square.denominator) / square.denominator
    nesting = 1 + max(root.nesting for roots in square.terms for root in roots)
    if nesting > MAX_NESTING:
        raise ExactLimit(f"an exact number would have square roots nested more than {MAX_NESTING} deep")
    return _as_surd(Root(square, nesting))


def enclose(number: Exact, precision: int) -> arb:
    """An interval that is certain to hold `number`, computed to `precision` bits."""
    known: dict[Root, arb] = {}

    def ball(value: Exact) -> arb:
        total = arb(0)
        for roots, factor in _terms(value).items():
            term = arb(factor.numerator) / factor.denominator
            for root in roots:
                if root not in known:
                    known[root] = ball(root.square).nonnegative_part().sqrt()
                term *= known[root]
            total += term
        return total

    with ctx.workprec(precision):
        return ball(number)


def exact_text(number: Exact) -> str:
    """`str`, without Python's limit on the digits of an integer."""
    return repr(number) if isinstance(number, Surd) else str(fmpq(number.numerator, number.denominator))


def _limit_digits(*numbers: Exact) -> None:
    factors = [factor for number in numbers for factor in _terms(number).values()]
    bits = sum(factor.numerator.bit_length() + factor.denominator.bit_length() for factor in factors)
    if bits * log10(2) > MAX_DIGITS:
        raise ExactLimit(f"an exact product or root would have more than {MAX_DIGITS:,} digits")


def _sign(number: Exact) -> int:
    if not isinstance(number, Surd):
        return (number > 0) - (number < 0)
    for precision in (64, 1024):
        ball = enclose(number, precision)
        if ball > 0 or ball < 0:
            return 1 if ball > 0 else -1
    root, a, b = number._split()
    sign_a, sign_b = _sign(a), _sign(b)
    if sign_a * sign_b >= 0:
        return sign_a or sign_b
    return sign_a * _sign(a * a - b * b * root.square)


@lru_cache(maxsize=4096)
def _integer_root(square: int) -> Fraction | Surd:
    """Splitting off small primes makes √2·√3 and √6 the same terms, so that most equalities show at once."""
    whole, roots = 1, []
    for found, power in fmpz(square).factor_smooth(15):
        factor = int(found)
        if isqrt(factor) ** 2 == factor:
            factor, power = isqrt(factor), 2 * power
        whole *= factor ** (power // 2)
        if power % 2:
            roots.append(_prime_root(factor))
    return _number({frozenset(roots): Fraction(whole)})


@lru_cache(maxsize=65536)
def _prime_root(prime: int) -> Root:
    return Root(prime, 1)


def _as_surd(root: Root) -> Surd:
    return Surd({frozenset([root]): Fraction(1)})


def _terms(number: Exact) -> dict[Monomial, Fraction]:
    if isinstance(number, Surd):
        return number.terms
    return {RATIONAL: Fraction(number)} if number else {}


def _number(terms: dict[Monomial, Fraction]) -> Fraction | Surd:
    if len(terms) > (RATIONAL in terms):
        return Surd(terms)
    return terms[RATIONAL] if terms else Fraction(0)


def _add_into(terms: dict[Monomial, Fraction], more: Iterable[tuple[Monomial, Fraction]]) -> None:
    for roots, factor in more:
        if roots not in terms:
            terms[roots] = factor
        elif total := terms[roots] + factor:
            terms[roots] = total
        else:
            del terms[roots]


def _roots_text(roots: Monomial) -> str:
    whole, nested = 1, []
    for root in roots:
        if isinstance(root.square, Surd):
            nested.append(root.text)
        else:
            whole *= root.square
    return "*".join(([f"sqrt({exact_text(whole)})"] if whole > 1 else []) + sorted(nested))


def _term_text(roots: str, factor: Fraction) -> str:
    if not roots:
        return exact_text(factor)
    multiple = {1: "", -1: "-"}.get(factor.numerator, f"{exact_text(factor.numerator)}*")
    return multiple + roots + (f"/{exact_text(factor.denominator)}" if factor.denominator > 1 else "")
