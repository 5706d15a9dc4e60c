"""The exact value of a max, min, sup or inf, and a place where it is attained: `extremum` and `optimum`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

from flint import fmpq

from verify.evaluate import regions
from verify.evaluate.curvature import Curvature
from verify.evaluate.limits import NoValue, Undefined, Unsettled, spend
from verify.evaluate.line import Lowest
from verify.evaluate.numbers import (
    INFINITY,
    NULL,
    ONE,
    ZERO,
    Infinite,
    Scalar,
    dot,
    has_sign,
    is_concrete,
    length,
    moved,
    root,
    simplest,
    unit,
)
from verify.evaluate.polynomials import UNITY, constant, scale, symbols_of
from verify.evaluate.quantifiers import integer_range
from verify.evaluate.sets import Ball, Pair, Simplex
from verify.evaluate.symbolic import Cell, Symbolic
from verify.terms import EXTREMA, INTEGER, OUTCOME, Kind, Op, Sort, Term, build

if TYPE_CHECKING:
    from verify.evaluate.evaluator import Evaluator, Scope

_UPWARD = (Op.MAXIMUM, Op.SUPREMUM)


class Optimum(NamedTuple):
    """`argument` is None if the value is not attained, or if that is unknown (`sure` is then false)."""

    value: Scalar
    argument: Any = None
    sure: bool = True


def extremum(evaluator: Evaluator, term: Term, scope: Scope) -> Scalar:
    if (value := _as_game(evaluator, term, scope)) is not None:
        return value
    best = optimum(evaluator, term, scope)
    if best.argument is None and term.op in (Op.MAXIMUM, Op.MINIMUM):
        raise (Undefined if best.sure else Unsettled)("a maximum or minimum that is not attained")
    return best.value


def optimum(evaluator: Evaluator, term: Term, scope: Scope) -> Optimum:
    variable, body, condition = term.args
    sign = -ONE if term.op in _UPWARD else ONE

    def objective(argument: Any) -> Scalar | None:
        inner = {**scope, variable: argument}
        return sign * evaluator.value(body, inner) if evaluator.value(condition, inner) else None

    candidates = _candidates(evaluator, term, scope)
    if candidates is None:
        best = minimise(evaluator, variable.sort, scope, objective)
    else:
        found = [Optimum(value, argument) for argument in candidates if (value := objective(argument)) is not None]
        best = min(found, key=lambda one: one.value, default=Optimum(INFINITY))
        best = Optimum(best.value) if type(best.value) is Infinite else best
    return best._replace(value=sign * best.value)


def _candidates(evaluator: Evaluator, term: Term, scope: Scope) -> Sequence[Any] | None:
    """Finitely many arguments among which is an optimal one, if such a list is known."""
    variable, body, condition = term.args
    if variable.sort is OUTCOME:
        return evaluator.outcomes
    if variable.sort is INTEGER:
        low, high = integer_range(evaluator, variable, build.conjuncts(condition), scope)
        if low is None or high is None:
            raise Unsettled("an extremum over infinitely many integers")
        spend(max(high - low, 0))
        return [fmpq(index) for index in range(low, high + 1)]
    if variable.sort.kind is not Kind.VECTOR:
        return None
    region = evaluator.region(variable, condition, scope)
    if isinstance(region, Pair):
        return [region.first, region.second]
    shape = evaluator.curvature(body, variable, scope)
    if isinstance(region, Simplex) and (Curvature.CONVEX if term.op in _UPWARD else Curvature.CONCAVE) in shape:
        return [unit(n, region.size) for n in range(region.size)]
    if isinstance(region, Ball) and shape is Curvature.AFFINE:
        size = len(region.centre)
        *ends, start = (evaluator.value(body, {**scope, variable: unit(n, size + 1)[:size]}) for n in range(size + 1))
        slope = tuple(end - start for end in ends)
        if has_sign(dot(slope, slope), NULL):
            return [region.centre]
        return [moved(region.centre, (1 if term.op in _UPWARD else -1) * region.radius / length(slope), slope)]
    return None


def minimise(evaluator: Evaluator, sort: Sort, scope: Scope, objective: Callable[[Any], Scalar | None]) -> Optimum:
    """The infimum over all values of a sort. The objective gives None where it does not apply."""
    first = len(evaluator.paths.signs)
    own = range(first, first + evaluator.count(sort, scope))
    found = []
    for cell in evaluator.paths.explore(lambda: objective(evaluator.unknown(sort, scope))):
        if isinstance(cell.outcome, NoValue):
            if regions.point_in(cell.conditions) is not None:
                raise Unsettled("an extremum of something that may be undefined")
        elif cell.outcome is not None:
            found.append(_lowest_on(cell, own))
    best = regions.least(found)
    if not best.attained or best.place is None:
        return Optimum(best.value, None, best.attained is False)
    return Optimum(best.value, evaluator.shaped(sort, scope, (best.place.get(symbol, ZERO) for symbol in own)))


def _lowest_on(cell: Cell, own: range) -> Lowest:
    value = cell.outcome
    if type(value) is not Symbolic and not is_concrete(value):
        raise Unsettled("an extremum of something that may be infinite")
    top, bottom = (value.top, value.bottom) if type(value) is Symbolic else (constant(value), UNITY)
    terms = [monomial for monomial in top if monomial]
    rooted = bottom is UNITY and len(terms) == len(terms[0] if terms else ()) == 1 and terms[0][0] in cell.roots
    # a + b√q is least where q is least or greatest.
    sign = ONE if not rooted or top[terms[0]] > 0 else -ONE
    inner = scale(cell.roots[terms[0][0]], sign) if rooted else top
    if not all(symbol in own for symbol in symbols_of(inner, bottom, *(polynomial for polynomial, _ in cell.own))):
        raise Unsettled("an extremum of something that is not piecewise rational, or that has other unknowns")
    best = regions.lowest(inner, bottom, cell.own)
    if rooted and type(best.value) is not Infinite:
        return best._replace(value=top.get((), ZERO) + top[terms[0]] * root(sign * best.value))
    return best


def game_value(rows: Sequence[Sequence[Scalar]]) -> Scalar:
    spend(3 * len(rows) * len(rows[0]))
    guaranteed = max(min(row) for row in rows)
    if guaranteed >= min(max(column) for column in zip(*rows, strict=True)):
        return guaranteed
    if len(rows) == len(rows[0]) == 2:
        (a, b), (c, d) = rows
        return (a * d - b * c) / (a + d - b - c)
    entries = [[simplest(entry) for entry in row] for row in rows]
    if any(type(entry) is not fmpq for row in entries for entry in row):
        raise Unsettled("the value of a game with irrational payoffs")
    from verify.games import solve

    spend(100 + len(rows) * len(rows[0]) * (len(rows) + len(rows[0])) ** 2)
    value = solve([[Fraction(int(entry.p), int(entry.q)) for entry in row] for row in entries]).value
    return fmpq(value.numerator, value.denominator)


def _as_game(evaluator: Evaluator, term: Term, scope: Scope) -> Scalar | None:
    """max … max min … min (or the reverse) over simplices, of a payoff that is affine in each player's variables."""
    players: list[list[tuple[Term, int]]] = []
    body, upward = term, None
    bound: set[Term] = set()
    while body.op in EXTREMA and body.args[0].sort.kind is Kind.VECTOR:
        variable, inner, condition = body.args
        if (not players and inner.op not in EXTREMA) or variable in bound or not condition.free.isdisjoint(bound):
            return None
        if not isinstance(region := evaluator.region(variable, condition, scope), Simplex):
            return None
        if (body.op in _UPWARD) != upward:
            players.append([])
        players[-1].append((variable, region.size))
        body, upward = inner, body.op in _UPWARD
        bound.add(variable)
    if len(players) != 2:
        return None
    owner: dict[int, int] = {}

    def payoff() -> Scalar:
        inner = dict(scope)
        for side, player in enumerate(players):
            for variable, size in player:
                owner.update(dict.fromkeys(range(len(evaluator.paths.signs), len(evaluator.paths.signs) + size), side))
                inner[variable] = evaluator.unknown(variable.sort, scope)
        return evaluator.value(body, inner)

    with suppress(ValueError):
        [cell] = evaluator.paths.explore(payoff)
        if type(cell.outcome) is Symbolic and cell.outcome.bottom is UNITY:
            if not all(sorted(owner.get(s, 2) for s in m) in ([], [0], [1], [0, 1]) for m in cell.outcome.top):
                return None
        elif not is_concrete(cell.outcome):
            return None
        first, second = (
            [
                dict(corner)
                for corner in product(*([(name, unit(n, size)) for n in range(size)] for name, size in player))
            ]
            for player in players
        )
        sign = ONE if term.op in _UPWARD else -ONE
        return sign * game_value([[sign * evaluator.value(body, scope | x | y) for y in second] for x in first])
    return None
