"""A point of a cell near a given one, rational if possible: `near`. It only guesses; the evaluator checks."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

from flint import fmpq

from verify.evaluate import NoValue, regions
from verify.evaluate.linear import Solved, solve_equations, stationary, upward
from verify.evaluate.numbers import NON_ZERO, NULL, ONE, POSITIVE, ZERO, approximate
from verify.evaluate.polynomials import Condition, Place, Polynomial, add, constant, degree, satisfies


def rational_near(number: float, denominator: int) -> fmpq:
    fraction = Fraction(number).limit_denominator(denominator)
    return fmpq(fraction.numerator, fraction.denominator)


def near(start: Place, cell: Sequence[Condition]) -> Place | None:
    with suppress(NoValue):
        for place in _guesses(start, cell):
            if satisfies(place, cell):
                return place
    with suppress(NoValue):
        found = regions.point_in(cell)
        return None if found is None else dict.fromkeys(start, ZERO) | found
    return None


def _projected(start: Place, solved: Solved) -> Place:
    distance: Polynomial = {(symbol, symbol): ONE for symbol in start}
    distance |= {(symbol,): -2 * value for symbol, value in start.items() if value}
    return dict.fromkeys(start, ZERO) | (stationary(distance, solved) or {}) if solved else start


def _guesses(start: Place, cell: Sequence[Condition]) -> Iterator[Place]:
    if len(start) == 1:
        yield from regions.along(start, dict.fromkeys(start, ONE), cell)
        return
    straight = [upward(condition) for condition in cell if degree(condition[0]) <= 1]
    solved = solve_equations(polynomial for polynomial, signs in straight if signs == NULL)
    # Each wall that the point is behind becomes an equation, just inside the wall if it is strict.
    while solved is not None:
        place = _projected(start, solved)
        wall = next((condition for condition in straight if not satisfies(place, [condition])), None)
        if wall is None:
            yield place
            break
        solved = solve_equations(
            [add(wall[0], constant(fmpq(-1, 4) if wall[1] in (POSITIVE, NON_ZERO) else 0))], solved
        )
    else:
        return
    axes = [_projected({symbol: ONE * (symbol == axis) for symbol in start}, solved) for axis in list(start)[:4]]
    origin = _projected(dict.fromkeys(start, ZERO), solved)
    directions = [regions.difference(axis, origin) for axis in axes]
    for polynomial, signs in cell:
        if degree(polynomial) > 1 and not satisfies(place, [(polynomial, signs)]):
            centre = origin | ((stationary(polynomial, solved) or {}) if degree(polynomial) == 2 else {})
            for direction in (regions.difference(centre, place), *directions):
                for found in regions.along(place, direction, cell):
                    if (
                        signs & NULL
                        and not _is_rational(found)
                        and any(abs(value) not in (0, 1) for value in start.values())
                    ):
                        yield from _by_chord(found, centre, directions, polynomial)
                    yield found
            yield centre


def _is_rational(place: Place) -> bool:
    return all(type(value) is fmpq for value in place.values())


def _by_chord(target: Place, centre: Place, directions: Sequence[Place], quadric: Polynomial) -> Iterator[Place]:
    """A chord with rational slope from one rational point of a quadric meets it in another."""
    on_it = [(quadric, NULL)]
    for direction in directions:
        for base in filter(_is_rational, regions.along(centre, direction, on_it)):
            aim = {symbol: rational_near(approximate(value), 30) for symbol, value in target.items()}
            yield from list(regions.along(aim, regions.difference(base, aim), on_it))[:1]
            return
