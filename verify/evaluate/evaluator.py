"""The value of a term at a point: `Evaluator.value`. It returns an exact value or raises a `NoValue`."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import count
from typing import Any, TypeAlias

from flint import fmpq

from verify.evaluate import analysis, numbers
from verify.evaluate.curvature import Curvature, curvature
from verify.evaluate.definitions import Rules, defined_value
from verify.evaluate.extrema import extremum
from verify.evaluate.functions import Closure, Spline, Table
from verify.evaluate.limits import METER, Undefined, Unsettled, spend
from verify.evaluate.numbers import ONE, ZERO, Scalar, tamed
from verify.evaluate.operations import OPERATIONS, added, position, scaled
from verify.evaluate.quantifiers import Induction, exception
from verify.evaluate.sets import Region, Simplex
from verify.evaluate.sums import open_sum
from verify.evaluate.symbolic import Paths
from verify.terms import BINDERS, EXTREMA, Kind, Op, Sort, Term
from verify.terms.binding import subterms

# The values of bound variables. They are kept apart from the point, so that no binder captures a name in a definition.
Scope: TypeAlias = dict[Term, Any]


class Evaluator:
    """A point: `values` of declared names, `rules` for defined ones, and the `chances` of the outcomes 1, 2, ….

    After changing `values`, call `forget`.
    """

    def __init__(self, values: dict[Term, Any], rules: Rules | None = None, chances: Sequence[Scalar] = (ONE,)) -> None:
        if sum(chances) != 1 or min(chances) <= 0:
            raise ValueError("chances must be positive and add up to 1")
        self.values, self.rules, self.chances = values, rules or {}, chances
        self.paths = Paths()
        self.induction: Induction | None = None
        self.depth = 0

    def forget(self) -> None:
        self.paths.memo.clear()

    def truth(self, formula: Term, scope: Scope | None = None) -> bool | None:
        """True or false, or None if the formula is undefined or unsettled."""
        try:
            return bool(self.value(formula, scope or {}))
        except (Undefined, Unsettled, RecursionError):
            return None

    def value(self, term: Term, scope: Scope) -> Any:
        METER.left -= 1
        op = term.op
        if op is Op.VARIABLE:
            value = scope.get(term)
            if value is None:
                value = defined_value(self, term, (), term.sort) if term in self.rules else self.values.get(term)
                if value is None:
                    raise Unsettled(f"{term.name} has no value")
            return value
        if op is Op.NUMBER:
            return fmpq(*term.data)
        if METER.left < 0:
            raise Unsettled("too much work")
        operation = OPERATIONS.get(op)
        if operation is not None:
            return operation(*[self.value(arg, scope) for arg in term.args])
        return _SPECIAL[op](self, term, scope)

    @property
    def outcomes(self) -> list[Scalar]:
        return [ONE + n for n in range(len(self.chances))]

    @property
    def settled(self) -> int:
        """An index beyond which every table follows its tail. Like `period` it only guides the search for a proof."""
        return max((table.last for table in self.values.values() if type(table) is Table), default=1)

    @property
    def period(self) -> int:
        return 1 + any(type(table) is Table and table.tail == "alternating" for table in self.values.values())

    def knows(self, variable: Term, scope: Scope) -> bool:
        return variable in scope or variable in self.values or variable in self.rules

    def size(self, dimension: Term, scope: Scope) -> int:
        size = self.value(dimension, scope)
        if type(size) is not fmpq or size < 1:
            raise Unsettled("a dimension that is not a positive integer")
        spend(int(size.p))
        return int(size.p)

    def count(self, sort: Sort, scope: Scope) -> int:
        """How many scalars make up a value of the sort."""
        result = 1
        for dimension in sort.dimensions:
            result *= self.size(dimension, scope)
        return result

    def shaped(self, sort: Sort, scope: Scope, scalars: Iterator[Scalar]) -> Any:
        if sort.scalar:
            return next(scalars)
        if sort.kind not in (Kind.VECTOR, Kind.MATRIX):
            raise Unsettled("an unknown set or function")
        sizes = [self.size(dimension, scope) for dimension in sort.dimensions]
        spend(sizes[0] * (sizes[1] if sizes[1:] else 0))
        if len(sizes) == 1:
            return tuple([next(scalars) for _ in range(sizes[0])])
        return tuple([tuple([next(scalars) for _ in range(sizes[1])]) for _ in range(sizes[0])])

    def zero(self, sort: Sort, scope: Scope) -> Any:
        return ZERO if sort.scalar else self.shaped(sort, scope, (ZERO for _ in count()))

    def unknown(self, sort: Sort, scope: Scope, name: Hashable = None) -> Any:
        return self.shaped(sort, scope, (self.paths.unknown(name=name and (name, n)) for n in count()))

    def region(self, variable: Term, condition: Term, scope: Scope) -> Region:
        return analysis.region_of(self, variable, condition, scope)

    def curvature(self, term: Term, variable: Term, scope: Scope) -> Curvature:
        def is_positive(constant: Term) -> bool | None:
            bound = {part.args[0] for part in subterms(term) if part.op in BINDERS}
            known = all(self.knows(name, scope) and name not in bound for name in constant.free)
            return bool(self.value(constant, scope) >= 0) if known and constant.sort.scalar else None

        spend(10)
        return curvature(term, variable, is_positive)


def _power(self: Evaluator, term: Term, scope: Scope) -> Scalar:
    base, exponent = term.args
    if base.op is Op.NORM and exponent.op is Op.NUMBER and exponent.data == (2, 1):
        vector = self.value(base.args[0], scope)
        return tamed(numbers.dot(vector, vector))
    return numbers.power(self.value(base, scope), self.value(exponent, scope))


def _apply(self: Evaluator, term: Term, scope: Scope) -> Any:
    value = self.value(term.args[0], scope)
    for argument in term.args[1:]:
        value = value.at(self.value(argument, scope))
    return value


def _series(self: Evaluator, term: Term, scope: Scope) -> Any:
    index, body, *limits = term.args
    low, high = (self.value(limit, scope) for limit in limits)
    if type(low) is not fmpq or type(high) is not fmpq:
        return open_sum(self, term, scope, low, high)
    if high - low > METER.left:
        raise Unsettled("a sum with too many terms")
    result = ONE if term.op is Op.PRODUCT else None
    for n in range(int(low.p), int(high.p) + 1):
        part = self.value(body, {**scope, index: fmpq(n)})
        result = part if result is None else tamed(added(result, part) if term.op is Op.SUM else result * part)
    return self.zero(term.sort, scope) if result is None else result


def _tabulate(self: Evaluator, term: Term, scope: Scope) -> Any:
    index, body, dimension = term.args
    return tuple([self.value(body, {**scope, index: ONE + n}) for n in range(self.size(dimension, scope))])


def _expectation(self: Evaluator, term: Term, scope: Scope) -> Any:
    result = self.zero(term.sort, scope)
    for outcome, chance in zip(self.outcomes, self.chances, strict=True):
        result = added(result, scaled(chance, self.value(term.args[1], {**scope, term.args[0]: outcome})))
    return result


def _conditional(self: Evaluator, term: Term, scope: Scope) -> Any:
    """The average over the outcomes that the condition cannot tell from this one."""
    quantity, given, here = (self.value(arg, scope) for arg in term.args)
    result, mass = self.zero(term.sort, scope), ZERO
    for outcome, chance in zip(self.outcomes, self.chances, strict=True):
        value = quantity.at(outcome)
        if OPERATIONS[Op.EQUAL](given.at(outcome), given.at(here)):
            result, mass = added(result, scaled(chance, value)), mass + chance
    return scaled(numbers.inverse(mass), result)


def _basis(self: Evaluator, term: Term, scope: Scope) -> Any:
    size = self.size(term.args[1], scope)
    return numbers.unit(position(self.value(term.args[0], scope), size), size)


def _identity(self: Evaluator, term: Term, scope: Scope) -> Any:
    size = self.size(term.args[0], scope)
    return tuple([numbers.unit(n, size) for n in range(size)])


def _gradient(self: Evaluator, term: Term, scope: Scope) -> Any:
    function, point = (self.value(arg, scope) for arg in term.args)
    return analysis.gradient(function, point, term.args[0].sort.parts[0])


def _has_gradient(self: Evaluator, term: Term, scope: Scope) -> bool:
    function, point = (self.value(arg, scope) for arg in term.args)
    try:
        analysis.gradient(function, point, term.args[0].sort.parts[0])
    except Undefined:
        if isinstance(function, Spline):
            return False
        raise
    return True


def _subdifferential(self: Evaluator, term: Term, scope: Scope) -> Region:
    function, point, domain = (self.value(arg, scope) for arg in term.args)
    return analysis.Subgradients(self, function, term.args[0].sort.parts[0], analysis.as_vector(point), domain)


def _some(self: Evaluator, term: Term, scope: Scope) -> Any:
    raise Unsettled("a value that is only known to exist")


# Connectives read from left to right and stop when they can, so a guard protects what follows it.
_SPECIAL: dict[Op, Callable[[Evaluator, Term, Scope], Any]] = {
    Op.POWER: _power,
    Op.IF: lambda self, term, scope: self.value(term.args[1 if self.value(term.args[0], scope) else 2], scope),
    Op.ZERO: lambda self, term, scope: self.zero(term.sort, scope),
    Op.ONES: lambda self, term, scope: (ONE,) * self.size(term.args[0], scope),
    Op.BASIS: _basis,
    Op.IDENTITY: _identity,
    Op.APPLY: _apply,
    Op.GRADIENT: _gradient,
    Op.HAS_GRADIENT: _has_gradient,
    Op.SIMPLEX: lambda self, term, scope: Simplex(self.size(term.args[0], scope)),
    Op.SUBDIFFERENTIAL: _subdifferential,
    Op.SUM: _series,
    Op.PRODUCT: _series,
    Op.TABULATE: _tabulate,
    Op.EXPECTATION: _expectation,
    Op.CONDITIONAL: _conditional,
    Op.LAMBDA: lambda self, term, scope: Closure(lambda x: self.value(term.args[1], {**scope, term.args[0]: x})),
    **dict.fromkeys(EXTREMA, extremum),
    Op.SOME: _some,
    Op.SET: lambda self, term, scope: self.region(term.args[0], term.args[1], scope),
    Op.FORALL: lambda self, term, scope: exception(self, term, scope) is None,
    Op.EXISTS: lambda self, term, scope: exception(self, term, scope) is not None,
    **dict.fromkeys((Op.CONVEX, Op.STRONGLY_CONVEX, Op.SMOOTH, Op.LIPSCHITZ), analysis.has_property),
    Op.AND: lambda self, term, scope: all(self.value(arg, scope) for arg in term.args),
    Op.OR: lambda self, term, scope: any(self.value(arg, scope) for arg in term.args),
    Op.IMPLIES: lambda self, term, scope: not self.value(term.args[0], scope) or self.value(term.args[1], scope),
}
