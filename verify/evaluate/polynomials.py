"""Sparse polynomials with exact real coefficients, and the sign conditions on them that make up a cell."""

from collections.abc import Hashable, Iterable, Mapping
from typing import TypeAlias

from flint import fmpq

from verify.evaluate.limits import Unsettled, spend
from verify.evaluate.numbers import NULL, ONE, ZERO, Scalar, fingerprint, has_sign

# A monomial lists its symbols in order, each as often as its power. No coefficient is zero.
Polynomial: TypeAlias = dict[tuple[int, ...], Scalar]
# A polynomial, and the signs that it may have.
Condition: TypeAlias = tuple[Polynomial, int]
Place: TypeAlias = dict[int, Scalar]

UNITY: Polynomial = {(): ONE}
_HIGHEST_DEGREE = 40


def constant(number: Scalar) -> Polynomial:
    return {} if has_sign(number, NULL) else {(): ONE * number}


def _collected(terms: Iterable[tuple[tuple[int, ...], Scalar]], start: Polynomial) -> Polynomial:
    for monomial, coefficient in terms:
        if monomial in start:
            coefficient = start[monomial] + coefficient
            if not coefficient if type(coefficient) is fmpq else has_sign(coefficient, NULL):
                del start[monomial]
                continue
        start[monomial] = coefficient
    return start


def add(left: Polynomial, right: Polynomial) -> Polynomial:
    spend(2 + len(right))
    return _collected(right.items(), dict(left))


def scale(polynomial: Polynomial, factor: Scalar) -> Polynomial:
    spend(2 + len(polynomial))
    return {} if has_sign(factor, NULL) else {monomial: value * factor for monomial, value in polynomial.items()}


def subtract(left: Polynomial, right: Polynomial) -> Polynomial:
    return add(left, scale(right, -ONE))


def multiply(left: Polynomial, right: Polynomial) -> Polynomial:
    if left is UNITY or right is UNITY:
        return right if left is UNITY else left
    spend(3 + 2 * len(left) * len(right))
    if degree(left) + degree(right) > _HIGHEST_DEGREE:
        raise Unsettled("the degree is too high")
    return _collected(((tuple(sorted(m + n)), a * b) for m, a in left.items() for n, b in right.items()), {})


def degree(polynomial: Polynomial) -> int:
    return max(map(len, polynomial), default=0)


def symbols_of(*polynomials: Polynomial) -> list[int]:
    return sorted({symbol for polynomial in polynomials for monomial in polynomial for symbol in monomial})


def derivative(polynomial: Polynomial, symbol: int) -> Polynomial:
    spend(2 + len(polynomial))
    return {
        monomial[: monomial.index(symbol)] + monomial[monomial.index(symbol) + 1 :]: value * monomial.count(symbol)
        for monomial, value in polynomial.items()
        if symbol in monomial
    }


def substituted(polynomial: Polynomial, values: Mapping[int, Polynomial]) -> Polynomial:
    result: Polynomial = {}
    for monomial, coefficient in polynomial.items():
        term = {tuple(symbol for symbol in monomial if symbol not in values): coefficient}
        for symbol in monomial:
            if symbol in values:
                term = multiply(term, values[symbol])
        result = add(result, term)
    return result


def value_at(polynomial: Polynomial, place: Mapping[int, Scalar]) -> Scalar:
    """Symbols that `place` leaves out are zero."""
    spend(1 + len(polynomial))
    result = ZERO
    for monomial, term in polynomial.items():
        for symbol in monomial:
            term = term * place.get(symbol, ZERO)
        result = result + term
    return result


def satisfies(place: Mapping[int, Scalar], conditions: Iterable[Condition]) -> bool:
    return all(has_sign(value_at(polynomial, place), signs) for polynomial, signs in conditions)


def frozen(polynomial: Polynomial) -> Hashable:
    """Polynomials that freeze alike are equal."""
    spend(2 + len(polynomial))
    return frozenset(
        (monomial, (value.p, value.q) if type(value) is fmpq else fingerprint(value))
        for monomial, value in polynomial.items()
    )
