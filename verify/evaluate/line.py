"""Polynomials in one symbol. Their real roots cut the line into pieces on which no sign changes: `landmarks`."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from verify.evaluate import polynomials
from verify.evaluate.limits import Unsettled, spend
from verify.evaluate.numbers import INFINITY, NULL, ONE, ZERO, Scalar, compare, floor, has_sign, root, simplest
from verify.evaluate.polynomials import Condition, Place, Polynomial, degree, satisfies, value_at


class Lowest(NamedTuple):
    """An infimum. `attained` is None if that is unknown; `place` is where it is attained or approached, if anywhere."""

    value: Scalar
    attained: bool | None
    place: Place | None = None
    ray: Place | None = None  # along which, from `place`, the objective falls without bound


def _roots(polynomial: Polynomial, roughly: bool) -> list[Scalar]:
    order = degree(polynomial)
    coefficients = [ZERO] * (order + 1)
    for monomial, value in polynomial.items():
        coefficients[len(monomial)] = value if order <= 2 else simplest(value)
    if order < 2:
        return [-coefficients[0] / coefficients[1]] if order else []
    if order == 2:
        c, b, a = coefficients
        discriminant = b * b - 4 * a * c
        return [] if discriminant < 0 else [(sign * root(discriminant) - b) / (2 * a) for sign in (-1, 1)]
    if coefficients[0] is ZERO:
        return [ZERO, *_roots({monomial[1:]: value for monomial, value in polynomial.items()}, roughly)]
    if any(type(value) is not fmpq for value in coefficients):
        raise Unsettled("the roots of a polynomial with irrational coefficients")
    spend(order * order * (10 + max(value.height_bits() for value in coefficients) // 8))
    found = []
    for factor, _ in fmpq_poly(coefficients).factor()[1]:
        if factor.degree() <= 2:
            found += _roots({(0,) * n: value for n, value in enumerate(factor.coeffs()) if value}, roughly)
            continue
        for ball, _ in factor.complex_roots():
            if ball.imag.contains(0):
                if not roughly:
                    raise Unsettled("a root of degree three or more")
                mantissa, exponent = ball.real.mid().man_exp()
                found.append(mantissa * fmpq(2) ** int(exponent))
    return found


def between(low: Scalar | None, high: Scalar | None) -> Scalar:
    """A simple rational strictly between two numbers, either of which may be missing."""
    if (low is None or low < 0) and (high is None or high > 0):
        return ZERO
    if low is None or low < 0:
        return -between(-high, None if low is None else -low)  # type: ignore[operator]
    spend(5)
    whole = floor(low)
    if high is None or whole + 1 < high:
        return whole + 1
    return whole + ONE / between(ONE / (high - whole), None if compare(low, whole, NULL) else ONE / (low - whole))


def landmarks(curves: Iterable[Polynomial], *, roughly: bool = False) -> list[Scalar]:
    """In order: a point before the first root, that root, a point before the next, …, and a point after the last.

    With `roughly`, a root that has no closed form is replaced by a rational near it, so the list proves nothing.
    """
    roots: list[Scalar] = []
    for number in sorted(number for curve in curves for number in _roots(curve, roughly)):
        if not roots or roots[-1] < number:
            roots.append(number)
    return [mark for low, high in pairwise([None, *roots, None]) for mark in (low, between(low, high))][1:]


def lowest_on_line(top: Polynomial, bottom: Polynomial, conditions: Sequence[Condition], symbol: int) -> Lowest:
    """The infimum of top/bottom where the conditions hold, which must keep `bottom` positive."""
    rise = polynomials.multiply(polynomials.derivative(top, symbol), bottom)
    slope = polynomials.subtract(rise, polynomials.multiply(top, polynomials.derivative(bottom, symbol)))
    marks = landmarks([slope, bottom, *(polynomial for polynomial, _ in conditions)])
    best = Lowest(INFINITY, False)
    for n, mark in enumerate(marks):
        place = {symbol: mark}
        if not satisfies(place, conditions):
            continue
        if n % 2 or not slope:
            found = Lowest(value_at(top, place) / value_at(bottom, place), True, place)
        else:  # strictly monotone between two roots, so the infimum is the limit at one end
            end = n - 1 if value_at(slope, place) > 0 else n + 1
            found = Lowest(_limit(top, bottom, {symbol: marks[end]} if 0 <= end < len(marks) else None), False)
        if found.value < best.value or (found.attained and found.value <= best.value):
            best = found
    return best


def _limit(top: Polynomial, bottom: Polynomial, place: Place | None) -> Scalar:
    """The limit of a quotient that is falling towards `place`, or towards an end of the line."""
    if place is None:
        if degree(top) != degree(bottom):
            return -INFINITY if degree(top) > degree(bottom) else ZERO
        return top[max(top)] / bottom[max(bottom)]
    above, below = value_at(top, place), value_at(bottom, place)
    if not has_sign(below, NULL):
        return above / below
    if has_sign(above, NULL):
        raise Unsettled("a limit of the form 0/0")
    return -INFINITY
