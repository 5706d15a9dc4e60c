"""Polynomials over atoms, with rational coefficients and rational exponents.

An atom is a term that the normal form does not look into. A polynomial is *valid* at a point when each atom is defined
there, each atom with a negative exponent is non-zero, and each with a fractional exponent is non-negative. Everything
here takes valid polynomials to valid ones. A vector or matrix polynomial has one non-scalar atom in each monomial.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import cache, lru_cache
from math import comb, gcd

from flint import fmpq

from verify.terms import Op, Sort, Term
from verify.terms import build as b

Exponent = int | Fraction
Monomial = tuple[tuple[Term, Exponent], ...]
Polynomial = dict[Monomial, fmpq]

UNIT = fmpq(1)
MOST_TERMS = 3_000
MOST_BITS = 200_000

# Atoms with a power that is a polynomial: a bracket (a + b)¹, a norm ‖a + b‖², an absolute value |a|².
EXPANSIONS: dict[Term, tuple[int, Polynomial]] = {}


class TooLarge(ArithmeticError):
    """The normal form would be too large to compute."""


class _Ratio(Fraction):
    """A fractional exponent. There is one object for each value, since hashing a Fraction is slow."""

    __slots__ = ()
    __hash__ = object.__hash__

    def __neg__(self) -> Fraction:
        return _Ratio.of(-self.numerator, self.denominator)

    @staticmethod
    @cache
    def of(numerator: int, denominator: int) -> Fraction:
        return _Ratio(numerator, denominator)


@cache
def _exponent(numerator: int, denominator: int) -> Exponent:
    common = gcd(numerator, denominator)
    if common > 1:
        return _exponent(numerator // common, denominator // common)
    return numerator if denominator == 1 else _Ratio.of(numerator, denominator)


@cache
def _plus(left: Exponent, right: Exponent) -> Exponent:
    return _exponent(*(left + right).as_integer_ratio())


def constant(value: int | fmpq) -> Polynomial:
    return {(): fmpq(value)} if value else {}


def atom(term: Term) -> Polynomial:
    return {((term, 1),): UNIT}


def as_number(polynomial: Polynomial) -> fmpq | None:
    return fmpq(0) if not polynomial else polynomial.get(()) if len(polynomial) == 1 else None


def as_exponent(value: fmpq) -> Exponent:
    return _exponent(int(value.p), int(value.q))


def accumulate(total: Polynomial, part: Polynomial, factor: int | fmpq = 1) -> Polynomial:
    """Add `factor · part` to `total` in place. Polynomials are shared, so `total` must be the caller's own."""
    for monomial, coefficient in part.items():
        value = total.get(monomial, 0) + factor * coefficient
        if value:
            total[monomial] = value
        else:
            total.pop(monomial, None)
    return total


def add(parts: Iterable[Polynomial]) -> Polynomial:
    total: Polynomial = {}
    for part in parts:
        accumulate(total, part)
    return total


def scale(polynomial: Polynomial, factor: int | fmpq) -> Polynomial:
    return {monomial: coefficient * factor for monomial, coefficient in polynomial.items()} if factor else {}


def subtract(left: Polynomial, right: Polynomial) -> Polynomial:
    return accumulate(dict(left), right, -1)


def _atom_key(factor: tuple[Term, Exponent]) -> int:
    return factor[0].key


def monomial_key(monomial: Monomial) -> list[tuple[int, Exponent]]:
    return [(term.key, exponent) for term, exponent in monomial]


@lru_cache(maxsize=1 << 16)
def times(left: Monomial, right: Monomial) -> Monomial:
    if not left or not right:
        return left or right
    exponents = dict(left)
    for term, exponent in right:
        if total := _plus(exponents.pop(term, 0), exponent):
            exponents[term] = total
    return tuple(sorted(exponents.items(), key=_atom_key))


def raised(monomial: Monomial, exponent: Exponent) -> Monomial:
    top, bottom = exponent.as_integer_ratio()
    return tuple((term, _exponent(own.numerator * top, own.denominator * bottom)) for term, own in monomial if top)


def number_power(value: fmpq, exponent: int) -> fmpq:
    if (value.height_bits() - 1) * abs(exponent) > MOST_BITS:
        raise TooLarge
    return value ** (exponent % 2 if abs(value) == 1 else exponent)


def expandable(polynomial: Polynomial, exponent: int) -> bool:
    return exponent == 1 or (exponent <= 100 and comb(exponent + len(polynomial) - 1, exponent) <= MOST_TERMS)


def reduced(monomial: Monomial) -> Polynomial:
    """The monomial with whole powers of numbers, brackets, norms and absolute values multiplied out."""
    for term, exponent in monomial:
        if term.op is Op.NUMBER and (whole := exponent // 1):
            return scale(reduced(times(monomial, ((term, -whole),))), number_power(fmpq(*term.data), whole))
        if term in EXPANSIONS and exponent >= 1:
            period, expansion = EXPANSIONS[term]
            if (whole := exponent // period) and expandable(expansion, whole):
                result = reduced(times(monomial, ((term, -whole * period),)))
                for _ in range(whole):
                    result = multiply(result, expansion)
                return result
    return {monomial: UNIT}


def multiply(left: Polynomial, right: Polynomial) -> Polynomial:
    if len(left) * len(right) > 30 * MOST_TERMS:
        raise TooLarge
    total: Polynomial = {}
    for first, first_coefficient in left.items():
        for second, second_coefficient in right.items():
            accumulate(total, reduced(times(first, second)), first_coefficient * second_coefficient)
    return total


def content(polynomial: Polynomial) -> fmpq:
    """The positive number whose quotient has coprime integer coefficients."""
    common = fmpq(0)
    for coefficient in polynomial.values():
        common = common.gcd(coefficient)
    return common


def factor_out(polynomial: Polynomial) -> tuple[fmpq, Monomial, Polynomial]:
    """A non-zero polynomial as number · scalar monomial · rest, with the rest in one standard scaling and sign."""
    tables = [dict(monomial) for monomial in polynomial]
    atoms = {term: None for table in tables for term in table if term.sort.scalar}
    lowest = ((term, min(table.get(term, 0) for table in tables)) for term in atoms)
    common = tuple(sorted((factor for factor in lowest if factor[1]), key=_atom_key))
    rest = multiply(polynomial, {raised(common, -1): UNIT}) if common else polynomial
    if not rest:
        return fmpq(0), (), constant(1)
    size = content(rest) if rest[max(rest, key=monomial_key)] > 0 else -content(rest)
    return size, common, scale(rest, 1 / size)


def cleared(polynomial: Polynomial) -> tuple[Monomial, Polynomial]:
    """A non-zero multiplier, and its product with the polynomial, in which no bracket or norm divides."""
    multiplier: Monomial = ()
    while below := [
        factor for monomial in polynomial for factor in monomial if factor[1] < 0 and factor[0] in EXPANSIONS
    ]:
        term, exponent = min(below, key=lambda factor: (factor[1], factor[0].key))
        multiplier = times(multiplier, ((term, -exponent),))
        polynomial = multiply(polynomial, {((term, -exponent),): UNIT})
    return multiplier, polynomial


def vanishes(polynomial: Polynomial) -> bool:
    return not polynomial or not cleared(polynomial)[1]


def number_term(value: fmpq) -> Term:
    return b.number(as_exponent(value))


def _factor_term(term: Term, exponent: Exponent) -> Term:
    if term.op is Op.INNER and term.args[0] is term.args[1]:
        term, exponent = b.norm(term.args[0]), 2 * exponent
    elif term.op is Op.EXP and exponent != 1:
        return b.make(
            Op.EXP, b.number(exponent) if term.args[0] is b.ONE else b.multiply(b.number(exponent), *term.args)
        )
    return term if exponent == 1 else b.power(term, b.number(exponent))


def monomial_term(monomial: Monomial, coefficient: fmpq = UNIT) -> Term:
    """A term that is defined exactly where the monomial is valid, and has its value."""
    if coefficient < 0:
        return b.negate(monomial_term(monomial, -coefficient))
    top = [b.number(int(coefficient.p))] if coefficient.p != 1 else []
    bottom = [b.number(int(coefficient.q))] if coefficient.q != 1 else []
    arrays = []
    for term, exponent in sorted(monomial, key=lambda factor: factor[0].op):
        if not term.sort.scalar:
            arrays.append(term)
        elif exponent > 0 or term.op is Op.EXP:
            top.append(_factor_term(term, exponent))
        else:
            bottom.append(_factor_term(term, -exponent))
    return b.multiply(*([b.divide(b.multiply(*top), b.multiply(*bottom))] if bottom else top), *arrays)


def to_term(polynomial: Polynomial, sort: Sort) -> Term:
    if not polynomial:
        return b.zero(sort)
    if (value := as_number(polynomial)) is not None:
        return number_term(value)
    order = sorted(polynomial, key=lambda monomial: (not monomial, polynomial[monomial] < 0, monomial_key(monomial)))
    return b.add(*(monomial_term(monomial, polynomial[monomial]) for monomial in order))
