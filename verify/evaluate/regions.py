"""Cells, which are lists of sign conditions: `point_in` one, and the `lowest` value of a quadratic on one.

Both are exact on a line, on a polyhedron, and on a polyhedron cut by a ball. Beyond that they raise `Unsettled`.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from verify.evaluate.limits import Unsettled, spend
from verify.evaluate.line import Lowest, landmarks, lowest_on_line
from verify.evaluate.linear import (
    Solved,
    completed,
    downward_direction,
    leading,
    linear_point,
    solve_equations,
    stationary,
    upward,
)
from verify.evaluate.numbers import INFINITY, NEGATIVE, NON_ZERO, NULL, ONE, POSITIVE, ZERO, Scalar, compare, has_sign
from verify.evaluate.polynomials import (
    UNITY,
    Condition,
    Place,
    Polynomial,
    add,
    constant,
    degree,
    derivative,
    satisfies,
    scale,
    substituted,
    subtract,
    symbols_of,
    value_at,
)


def point_in(cell: Sequence[Condition]) -> Place | None:
    """A point of the cell, or None if it is empty."""
    place: Place = {}
    doubt = None
    for part in _independent(cell):
        try:
            found = _point_in_part(part)
        except Unsettled as error:
            doubt = error
            continue
        if found is None:
            return None
        place |= found
    if doubt:
        raise doubt
    return place


def _independent(cell: Sequence[Condition]) -> list[list[Condition]]:
    parts: list[tuple[set[int], list[Condition]]] = []
    for condition in cell:
        spend(2 + len(parts))
        symbols, joined = set(symbols_of(condition[0])), [condition]
        for others, conditions in [part for part in parts if part[0] & symbols]:
            symbols, joined = symbols | others, conditions + joined
        parts = [*(part for part in parts if not part[0] & symbols), (symbols, joined)]
    return [conditions for _, conditions in parts]


def _convex_pieces(cell: Sequence[Condition]) -> Iterator[list[Condition]]:
    """The cell with each ≠ split into < and >."""
    for n, (polynomial, signs) in enumerate(cell):
        if signs == NON_ZERO:
            for side in (POSITIVE, NEGATIVE):
                yield from _convex_pieces([*cell[:n], (polynomial, side), *cell[n + 1 :]])
            return
    spend(len(cell))
    yield [upward(condition) for condition in cell]


def _point_in_part(cell: Sequence[Condition]) -> Place | None:
    symbols = symbols_of(*(polynomial for polynomial, _ in cell))
    if len(symbols) <= 1:
        places = (dict.fromkeys(symbols, mark) for mark in landmarks(polynomial for polynomial, _ in cell))
        return next((place for place in places if satisfies(place, cell)), None)
    for piece in _convex_pieces(cell):
        if (found := _point_in_piece(piece)) is not None:
            return found
    return None


def _point_in_piece(cell: list[Condition]) -> Place | None:
    straight = [condition for condition in cell if degree(condition[0]) <= 1]
    curved = [condition for condition in cell if degree(condition[0]) > 1]
    inside = linear_point(straight)
    if inside is None or satisfies(inside, curved):
        return inside
    # Each curved condition in turn is pushed as far as the straight ones, and perhaps one ball, allow.
    for polynomial, signs in reversed(curved):
        balls = [[other] for other in curved if other[0] is not polynomial and _is_ball(other)]
        for ball in [*balls[:1], []]:
            for side in (ONE, -ONE) if signs == NULL else (ONE,):
                with suppress(Unsettled):
                    best = _lowest_on_piece(scale(polynomial, -side), straight + ball)
                    if best.value > 0 or (best.value >= 0 and (signs == POSITIVE or best.attained is False)):
                        return None
                    if best.place is not None:
                        for found in along(best.place, best.ray or difference(inside, best.place), cell):
                            return found
    raise Unsettled("a region that is too curved")


def difference(end: Place, start: Place) -> Place:
    return {symbol: end.get(symbol, ZERO) - start.get(symbol, ZERO) for symbol in end | start}


def along(start: Place, direction: Place, cell: Sequence[Condition]) -> Iterator[Place]:
    """Points of the cell on a line, nearest to `start` first."""
    symbols = sorted({*start, *direction, *symbols_of(*(polynomial for polynomial, _ in cell))})
    line = {s: add(constant(start.get(s, ZERO)), scale({(0,): ONE}, direction.get(s, ZERO))) for s in symbols}
    restricted = [(substituted(polynomial, line), signs) for polynomial, signs in cell]
    marks = landmarks((polynomial for polynomial, _ in restricted), roughly=True)
    for mark in sorted([ZERO, *marks], key=abs):
        if satisfies({0: mark}, restricted):
            yield {symbol: value_at(value, {0: mark}) for symbol, value in line.items()}


def lowest(top: Polynomial, bottom: Polynomial, cell: Sequence[Condition]) -> Lowest:
    """The infimum of top/bottom on a cell that keeps `bottom` positive. On an empty cell it is +∞."""
    symbols = symbols_of(top, bottom, *(polynomial for polynomial, _ in cell))
    if len(symbols) <= 1:
        return lowest_on_line(top, bottom, cell, symbols[0] if symbols else 0)
    if bottom is not UNITY:
        raise Unsettled("the least value of a quotient")
    return least([_lowest_on_piece(top, piece) for piece in _convex_pieces(cell)])


def least(found: Sequence[Lowest]) -> Lowest:
    best = Lowest(INFINITY, False)
    for other in found:
        surer = other.attained or (other.attained is None and best.attained is False)
        if other.value < best.value or (surer and other.value <= best.value):
            best = other
    return best


def _curvature(polynomial: Polynomial, symbols: Sequence[int]) -> Scalar | None:
    """α, if the polynomial is α‖x‖² plus a linear part."""
    squares = leading(polynomial, 2)
    if degree(polynomial) > 2 or (squares and squares.keys() != {(symbol, symbol) for symbol in symbols}):
        return None
    first, *rest = list(squares.values()) or [ZERO]
    return first if all(compare(first, other, NULL) for other in rest) else None


def _is_ball(condition: Condition) -> bool:
    curvature = _curvature(condition[0], symbols_of(condition[0]))
    return curvature is not None and bool(curvature < 0 or condition[1] == NULL)


def _lowest_on_piece(objective: Polynomial, cell: list[Condition]) -> Lowest:
    symbols = symbols_of(objective, *(polynomial for polynomial, _ in cell))
    straight = [condition for condition in cell if degree(condition[0]) <= 1]
    balls = [condition for condition in cell if degree(condition[0]) > 1]
    if degree(objective) > 2 or len(balls) > 1:
        raise Unsettled("the least value of this function on this region")
    inside = linear_point(straight)
    if inside is None:
        return Lowest(INFINITY, False)
    closed = [(polynomial, signs | NULL) for polynomial, signs in cell]
    if balls:
        ball, signs = balls[0]
        if not _is_ball(balls[0]) or symbols_of(leading(ball, 2)) != symbols:
            raise Unsettled("a curved region that is no ball")
        # The infimum is that on the closure only if the piece is convex and not empty.
        if closed != cell and (signs == NULL or _lowest_on_piece(scale(ball, -ONE), straight).value >= 0):
            raise Unsettled("a region that may be empty")
    elif (ray := _falling_ray(objective, straight, symbols)) is not None:
        return Lowest(-INFINITY, False, inside, ray)
    solved = solve_equations(polynomial for polynomial, signs in straight if signs == NULL) or {}
    found = []
    for face in _faces([polynomial for polynomial, signs in straight if signs != NULL], solved):
        places = [stationary(objective, face), *(_on_sphere(objective, balls[0][0], face, symbols) if balls else ())]
        for place in places:
            if place is not None and satisfies(place, closed):
                found.append(Lowest(value_at(objective, place), satisfies(place, cell) or None, place))
    best = least(found)
    if best.attained is None and not balls and degree(objective) <= 1:
        level = linear_point([*straight, (subtract(objective, constant(best.value)), NULL)])
        return Lowest(best.value, level is not None, level or best.place)
    return best


def _faces(walls: Sequence[Polynomial], solved: Solved) -> Iterator[Solved]:
    """The affine hull of every face. A least value is taken at a stationary point of one of them."""
    yield solved
    for n, wall in enumerate(walls):
        smaller = solve_equations([wall], solved)
        if smaller is not None and len(smaller) > len(solved):
            yield from _faces(walls[n + 1 :], smaller)


def _on_sphere(objective: Polynomial, sphere: Polynomial, face: Solved, symbols: Sequence[int]) -> list[Place]:
    """Where the objective may be least on the part of a sphere that lies in a face."""
    free = [symbol for symbol in symbols if symbol not in face]
    centre = stationary(sphere, face)
    if not free or centre is None:
        return []
    direction = difference(completed({free[0]: ONE}, face), completed({}, face))
    if len(free) > 1:
        own, spheres = _curvature(objective, symbols), _curvature(sphere, symbols)
        if own is None or spheres is None:
            raise Unsettled("the least value of an uneven quadratic on a sphere")
        # On the sphere the objective agrees with a linear function, and this moves the centre along its gradient.
        shifted = stationary(add(objective, scale(sphere, ONE - own / spheres)), face)
        gradient = difference(shifted or centre, centre)
        direction = direction if all(has_sign(part, NULL) for part in gradient.values()) else gradient
    return list(along(centre, direction, [(sphere, NULL)]))


def _falling_ray(objective: Polynomial, cell: Sequence[Condition], symbols: Sequence[int]) -> Place | None:
    """A direction in which a quadratic falls without bound on a polyhedron, or None if it is bounded below."""
    cone = [(leading(polynomial, 1), signs | NULL) for polynomial, signs in cell]
    solved = solve_equations(polynomial for polynomial, signs in cone if signs == NULL) or {}
    form = leading(objective, 2)
    if downward_direction(form) is None:
        flat = [(derivative(form, symbol), NULL) for symbol in symbols]
        return linear_point([*cone, *flat, (leading(objective, 1), NEGATIVE)])
    axes: list[Condition] = [({(symbol,): ONE}, side) for symbol in symbols for side in (POSITIVE, NEGATIVE)]
    rays = [ray for axis in axes if (ray := linear_point([*cone, axis])) is not None]
    if not rays:
        return None
    steepest = completed(downward_direction(substituted(form, solved)) or {}, solved)
    for ray in (steepest, difference({}, steepest), *rays):
        if satisfies(ray, cone) and value_at(form, ray) < 0:
            return ray
    raise Unsettled("a quadratic that is not convex, on an unbounded region")
