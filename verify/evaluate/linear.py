"""Exact linear algebra on conditions: `solve_equations`, `linear_point` and `downward_direction`."""

from collections.abc import Iterable, Sequence

from verify.evaluate.line import between
from verify.evaluate.numbers import NON_NEGATIVE, NON_POSITIVE, NULL, ONE, POSITIVE, ZERO, Scalar, has_sign, mirrored
from verify.evaluate.polynomials import (
    Condition,
    Place,
    Polynomial,
    add,
    degree,
    derivative,
    scale,
    substituted,
    symbols_of,
    value_at,
)

# Some symbols, each as an affine function of the symbols that stay free.
Solved = dict[int, Polynomial]


def solve_equations(equations: Iterable[Polynomial], solved: Solved | None = None) -> Solved | None:
    """All the solutions of linear equations, within those of `solved`; None if there is none."""
    solved = solved or {}
    for equation in equations:
        equation = substituted(equation, solved)
        if degree(equation) == 0:
            if equation:
                return None
            continue
        pivot = max(equation)
        step = {pivot[0]: scale({m: value for m, value in equation.items() if m != pivot}, -ONE / equation[pivot])}
        solved = {symbol: substituted(value, step) for symbol, value in solved.items()} | step
    return solved


def completed(place: Place, solved: Solved) -> Place:
    return place | {symbol: value_at(value, place) for symbol, value in solved.items()}


def stationary(objective: Polynomial, solved: Solved) -> Place | None:
    """A stationary point of a quadratic among the solutions in `solved`."""
    restricted = substituted(objective, solved)
    flat = solve_equations((derivative(restricted, symbol) for symbol in symbols_of(restricted)), solved)
    return None if flat is None else completed({}, flat)


def upward(condition: Condition) -> Condition:
    """The same condition, turned if need be so that it allows positive values or only zero."""
    polynomial, signs = condition
    return (scale(polynomial, -ONE), mirrored(signs)) if signs & 1 and not signs & POSITIVE else condition


def linear_point(conditions: Sequence[Condition]) -> Place | None:
    """A point that meets linear conditions (none of them ≠), or None if there is none. Fourier–Motzkin elimination."""
    solved = solve_equations(polynomial for polynomial, signs in conditions if signs == NULL)
    if solved is None:
        return None
    rows = [upward((substituted(polynomial, solved), signs)) for polynomial, signs in conditions if signs != NULL]
    stages = []
    for symbol in symbols_of(*(row for row, _ in rows)):
        key = (symbol,)
        bounds = [(scale(row, ONE / abs(row[key])), signs) for row, signs in rows if key in row]
        lows, highs = (
            [bound for bound in bounds if has_sign(bound[0][key], side)] for side in (POSITIVE, NON_POSITIVE)
        )
        rows = [row for row in rows if key not in row[0]]
        rows += [(add(low, high), one & other) for low, one in lows for high, other in highs]
        stages.append((symbol, lows, highs))
    if not all(has_sign(row.get((), ZERO), signs) for row, signs in rows):
        return None
    place: Place = {}
    for symbol, lows, highs in reversed(stages):
        least: Scalar = max((-value_at(row, place) for row, _ in lows), default=None)
        most: Scalar = min((value_at(row, place) for row, _ in highs), default=None)
        place[symbol] = least if lows and highs and has_sign(least - most, NON_NEGATIVE) else between(least, most)
    return completed(place, solved)


def leading(polynomial: Polynomial, order: int) -> Polynomial:
    return {monomial: value for monomial, value in polynomial.items() if len(monomial) == order}


def downward_direction(form: Polynomial) -> Place | None:
    """A point at which a quadratic form is negative, or None if there is none. It completes squares."""
    if not form:
        return None
    first, second = min(form, key=lambda monomial: monomial[0] != monomial[1])
    if first != second:
        return {first: ONE, second: -ONE if form[first, second] > 0 else ONE}
    if form[first, first] < 0:
        return {first: ONE}
    rest = {monomial: value for monomial, value in derivative(form, first).items() if monomial != (first,)}
    best = {first: scale(rest, -ONE / (2 * form[first, first]))}
    direction = downward_direction(substituted(form, best))
    return direction and completed(direction, best)
