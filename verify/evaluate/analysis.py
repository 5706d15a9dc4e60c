"""Sets given by a condition, and the properties of functions: what needs both a term and the concrete families."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from verify.evaluate import polynomials
from verify.evaluate.curvature import Curvature
from verify.evaluate.extrema import minimise
from verify.evaluate.functions import Function, Spline
from verify.evaluate.limits import Undefined, Unsettled
from verify.evaluate.linear import downward_direction, leading
from verify.evaluate.numbers import HALF, ONE, ZERO, Scalar, Vector, dot, is_concrete, moved, total
from verify.evaluate.quantifiers import always
from verify.evaluate.sets import Ball, Box, Region
from verify.evaluate.slopes import gradient_of
from verify.evaluate.symbolic import Symbolic
from verify.terms import ORDERINGS, Kind, Op, Sort, Term, build

if TYPE_CHECKING:
    from verify.evaluate.evaluator import Evaluator, Scope


def as_vector(value: Any) -> Vector:
    return value if isinstance(value, tuple) else (value,)


def as_sort(point: Vector, sort: Sort) -> Any:
    return point[0] if sort.scalar else point


def region_of(evaluator: Evaluator, variable: Term, condition: Term, scope: Scope) -> Region:
    """{variable : condition}, as one of the concrete families if it is written as one."""
    if condition is build.TRUE and variable.sort.kind in (Kind.REAL, Kind.VECTOR):
        return Box(((None, None),) * evaluator.count(variable.sort, scope))
    if condition.op is Op.MEMBER and condition.args[0] is variable and variable not in condition.args[1].free:
        region: Region = evaluator.value(condition.args[1], scope)
        return region
    if condition.op is Op.AT_MOST and variable not in condition.args[1].free and condition.args[0].op is Op.NORM:
        inside, radius = condition.args[0].args[0], evaluator.value(condition.args[1], scope)
        if inside is variable and (is_concrete(radius) or type(radius) is Symbolic) and radius >= 0:
            return Ball((ZERO,) * evaluator.count(variable.sort, scope), radius)
    return Described(evaluator, variable, condition, scope)


@dataclass(frozen=True)
class Described(Region):
    """{variable : condition}. Its properties are either plain from the way that it is written, or unsettled."""

    evaluator: Evaluator
    variable: Term
    condition: Term
    scope: Scope

    def contains(self, point: Vector) -> bool:
        return bool(
            self.evaluator.value(self.condition, self.scope | {self.variable: as_sort(point, self.variable.sort)})
        )

    def nearest(self, point: Vector) -> Vector:
        def distance(other: Any) -> Scalar | None:
            offset = moved(as_vector(other), -ONE, point)
            return dot(offset, offset) if self.contains(as_vector(other)) else None

        if self.is_convex() and self.is_closed() and self.contains(point):
            return point
        best = minimise(self.evaluator, self.variable.sort, self.scope, distance)
        if best.argument is None:
            raise Unsettled("a projection onto a set that may be empty")
        return as_vector(best.argument)

    def is_convex(self) -> bool:
        return self._require(self.condition, closed=False)

    def is_closed(self) -> bool:
        return self._require(self.condition, closed=True)

    def _require(self, condition: Term, closed: bool) -> bool:
        """True if the condition is an intersection of convex sets, and closed ones if that is asked."""
        op, args, variable = condition.op, condition.args, self.variable
        if variable not in condition.free:
            return True
        if op is Op.AND:
            return all(self._require(arg, closed) for arg in args)
        if op is Op.FORALL or (op is Op.IMPLIES and variable not in args[0].free):
            # Its variable must not be mistaken for an outer one when the sign of a constant is looked up.
            if op is Op.IMPLIES or not self.evaluator.knows(args[0], self.scope):
                return self._require(args[1], closed)
        elif op is Op.MEMBER and args[0] is variable and variable not in args[1].free:
            outer: Region = self.evaluator.value(args[1], self.scope)
            if outer.is_closed() if closed else outer.is_convex():
                return True
        elif (op in ORDERINGS or op is Op.EQUAL) and not (closed and op in (Op.BELOW, Op.ABOVE)):
            needed = {Op.AT_MOST: 1, Op.BELOW: 1, Op.AT_LEAST: 2, Op.ABOVE: 2, Op.EQUAL: 3}[op]
            if Curvature(needed) in self.evaluator.curvature(build.subtract(*args), variable, self.scope):
                return True
        raise Unsettled("a set that may not be closed and convex")


@dataclass(frozen=True)
class Subgradients(Region):
    evaluator: Evaluator
    function: Function
    sort: Sort
    point: Vector
    domain: Region

    def contains(self, point: Vector) -> bool:
        if not self.domain.contains(self.point):
            raise Undefined("a subgradient outside the domain")
        if isinstance(self.function, Spline) and self.function.is_convex(ZERO):
            slopes = self.function.slopes(self.point)
            found = all(left <= part <= right for part, (left, right) in zip(point, slopes, strict=True))
            if found or _is_everything(self.domain):
                return found
        height = self.function.at(as_sort(self.point, self.sort)) - dot(point, self.point)

        def gap(other: Any) -> Scalar | None:
            inside = self.domain.contains(as_vector(other))
            return self.function.at(other) - dot(point, as_vector(other)) if inside else None

        return bool(minimise(self.evaluator, self.sort, {}, gap).value >= height)

    def nearest(self, point: Vector) -> Vector:
        if not (isinstance(self.function, Spline) and self.function.is_convex(ZERO) and _is_everything(self.domain)):
            raise Unsettled("the nearest subgradient")
        return Box(tuple(self.function.slopes(self.point))).nearest(point)


def _is_everything(region: Region) -> bool:
    return isinstance(region, Box) and region.is_everything


def gradient(function: Function, argument: Any, sort: Sort) -> Any:
    if isinstance(function, Spline):
        return as_sort(function.gradient(as_vector(argument)), sort)
    function.at(argument)
    return as_sort(gradient_of(lambda point: function.at(as_sort(point, sort)), as_vector(argument)), sort)


def has_property(evaluator: Evaluator, term: Term, scope: Scope) -> bool:
    """Convex, strongly convex, smooth or Lipschitz on a domain."""
    function, domain, *rest = (evaluator.value(arg, scope) for arg in term.args)
    constant, sort = rest[0] if rest else ZERO, term.args[0].sort.parts[0]
    if term.op is not Op.LIPSCHITZ and not domain.is_convex():
        return False
    if not isinstance(function, Spline):
        holds = _quadratic_has(evaluator, term.op, function, evaluator.count(sort, scope), sort, constant)
    elif term.op is Op.LIPSCHITZ:
        steepness = function.steepness_squared()
        holds = constant >= 0 and steepness is not None and steepness <= constant * constant
    else:
        holds = function.is_smooth(constant) if term.op is Op.SMOOTH else function.is_convex(constant)
    if holds or _is_everything(domain):
        return bool(holds)

    def is_gentle() -> bool:
        point = as_vector(evaluator.unknown(sort, scope))
        if not domain.contains(point):
            return True
        slopes = function.slopes(point)
        return bool(total(max(left * left, right * right) for left, right in slopes) <= constant * constant)

    lipschitz = term.op is Op.LIPSCHITZ and isinstance(function, Spline) and constant >= 0 and domain.is_convex()
    if lipschitz and always(evaluator, is_gentle):
        return True
    raise Unsettled("a property that fails on the whole space, but may hold on the domain")


def _quadratic_has(evaluator: Evaluator, op: Op, function: Function, size: int, sort: Sort, constant: Scalar) -> bool:
    own = range(len(evaluator.paths.signs), len(evaluator.paths.signs) + size)
    cells = evaluator.paths.explore(lambda: function.at(as_sort(tuple(evaluator.paths.unknown() for _ in own), sort)))
    value = cells[0].outcome
    plain = type(value) is Symbolic and value.bottom is polynomials.UNITY and polynomials.degree(value.top) <= 2
    top = value.top if plain else {}
    if len(cells) > 1 or not (plain or is_concrete(value)) or not set(polynomials.symbols_of(top)) <= set(own):
        raise Unsettled("a property of a function that is not quadratic")
    if not is_concrete(constant):
        raise Unsettled("a property with an unknown constant")
    form, bound = leading(top, 2), polynomials.scale({(symbol, symbol): HALF for symbol in own}, constant)
    if op is Op.LIPSCHITZ:
        slope = list(leading(top, 1).values())
        return not form and constant >= 0 and bool(dot(slope, slope) <= constant * constant)
    if op is Op.SMOOTH:
        return not (
            downward_direction(polynomials.add(bound, form)) or downward_direction(polynomials.subtract(bound, form))
        )
    return not downward_direction(polynomials.subtract(form, bound))
