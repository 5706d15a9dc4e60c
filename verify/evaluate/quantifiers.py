"""Deciding ∀ and ∃, over infinitely many values too: `exception`.

A formula fails only at a value where it was evaluated and failed. It holds everywhere only if every cell of unknowns on
which it does not come out right is shown to be empty.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from flint import fmpq

from verify.evaluate import regions
from verify.evaluate.curvature import Curvature
from verify.evaluate.definitions import dependencies, is_recursive, peeled
from verify.evaluate.functions import Spline
from verify.evaluate.limits import NoValue, Undefined, Unsettled, spend
from verify.evaluate.numbers import NON_NEGATIVE, ONE, ZERO, Scalar, floor, is_concrete, unit
from verify.evaluate.polynomials import Place
from verify.evaluate.sets import Pair, Simplex
from verify.terms import INTEGER, ORDERINGS, OUTCOME, Kind, Op, Sort, Term, build
from verify.terms.binding import ordered

if TYPE_CHECKING:
    from verify.evaluate.evaluator import Evaluator, Scope

# How many terms before its start an induction may look back.
_LOOK_BACK = 3


@dataclass(frozen=True)
class Induction:
    """The recursive sequences in `names` are known to be defined from `start` up to, but not at, `index`."""

    names: Sequence[Term]
    start: int
    index: Scalar


def exception(evaluator: Evaluator, formula: Term, scope: Scope) -> Any:
    """A value at which the body of a ∀ is false, or that of an ∃ true. None if there is no such value."""
    variable, body = formula.args
    usual = formula.op is Op.FORALL

    def is_usual(value: Any) -> bool:
        return bool(evaluator.value(body, {**scope, variable: value})) == usual

    if variable.sort is OUTCOME:
        return _first_unusual(evaluator.outcomes, is_usual)
    if variable.sort is INTEGER:
        return _among_integers(evaluator, formula, scope, is_usual)
    if variable.sort.kind in (Kind.SET, Kind.FUNCTION):
        raise Unsettled("a statement about all sets or functions")
    if usual and (deciding := _deciding_points(evaluator, variable, body, scope)) is not None:
        return _first_unusual(deciding, is_usual)
    first, count = len(evaluator.paths.signs), evaluator.count(variable.sort, scope)

    def suspects() -> Iterator[Any]:
        if not usual and variable.sort.kind is not Kind.MATRIX:
            with suppress(NoValue):
                region = evaluator.region(variable, (build.conjuncts(body) or [body])[0], scope)
                yield evaluator.shaped(variable.sort, scope, iter(region.nearest((ZERO,) * count)))
        for place in doubtful_places(evaluator, lambda: is_usual(evaluator.unknown(variable.sort, scope))):
            yield evaluator.shaped(variable.sort, scope, (place.get(first + n, ZERO) for n in range(count)))

    try:
        return _first_unusual(suspects(), is_usual)
    except Unsettled:
        for probe in (ZERO, ONE, -ONE, ONE * 100):
            with suppress(NoValue):
                if not is_usual(value := evaluator.shaped(variable.sort, scope, iter((probe,) * count))):
                    return value
        raise


def doubtful_places(evaluator: Evaluator, run: Callable[[], bool]) -> Iterator[Place]:
    """A point of each cell on which `run` does not give True. Unless there is no such cell, it ends in `Unsettled`."""
    sure = True
    for cell in evaluator.paths.explore(run):
        if cell.outcome is not True:
            try:
                place = regions.point_in(cell.conditions)
            except Unsettled:
                place = {}
            if place is not None:
                sure = False
                yield place
    if not sure:
        raise Unsettled("a statement about infinitely many values")


def always(evaluator: Evaluator, run: Callable[[], bool]) -> bool:
    """Whether `run` is shown to give True for all values of its unknowns. False only means that it is not shown."""
    return next(doubtful_places(evaluator, run), None) is None


def _first_unusual(values: Iterable[Any], is_usual: Callable[[Any], bool]) -> Any:
    trouble: NoValue | None = None
    try:
        for value in values:
            spend(2)
            try:
                if not is_usual(value):
                    return value
            except NoValue as error:
                trouble = error if trouble is None or isinstance(error, Unsettled) else trouble
    except Unsettled:
        if not isinstance(trouble, Undefined):
            raise
    if trouble:
        raise trouble
    return None


def _deciding_points(evaluator: Evaluator, variable: Term, body: Term, scope: Scope) -> list[Any] | None:
    """Finitely many values such that the body holds for all values if it holds for these."""
    guard, claim = body.args if body.op is Op.IMPLIES else (build.TRUE, body)
    everywhere = body.op is Op.HAS_GRADIENT and body.args[1] is variable and variable not in body.args[0].free
    if everywhere and isinstance(function := evaluator.value(body.args[0], scope), Spline):
        return [] if function.is_differentiable() else None
    if variable.sort.kind is not Kind.VECTOR or guard.op is not Op.MEMBER:
        return None
    region = evaluator.region(variable, guard, scope)
    if isinstance(region, Pair):
        return [region.first, region.second]
    if isinstance(region, Simplex) and claim.op in ORDERINGS:
        small, large = claim.args if claim.op in (Op.AT_MOST, Op.BELOW) else claim.args[::-1]
        if Curvature.CONVEX in evaluator.curvature(build.subtract(small, large), variable, scope):
            return [unit(n, region.size) for n in range(region.size)]
    return None


def guards_of(formula: Term) -> list[Term]:
    """Conditions on a quantifier's variable outside which its body holds trivially (∀) or fails (∃)."""
    variable, body = formula.args
    guards: list[Term] = []
    inner: set[Term] = set()
    while body.op is formula.op or (body.op is Op.IMPLIES and formula.op is Op.FORALL):
        if body.args[0] is variable:
            return guards
        if body.op is Op.IMPLIES:
            guards += [guard for guard in build.conjuncts(body.args[0]) if guard.free.isdisjoint(inner)]
        else:
            inner.add(body.args[0])
        body = body.args[1]
    if formula.op is Op.EXISTS:
        guards += [guard for guard in build.conjuncts(body) if guard.free.isdisjoint(inner)]
    return guards


def integer_range(
    evaluator: Evaluator, variable: Term, guards: Iterable[Term], scope: Scope
) -> tuple[int | None, int | None]:
    """Bounds outside which one of the guards fails. A bound with unknowns in it is left out."""
    lows, highs = [], []
    for guard in guards:
        if guard.op not in ORDERINGS or variable not in guard.args:
            continue
        other = guard.args[guard.args[0] is variable]
        if variable in other.free or not is_concrete(bound := evaluator.value(other, scope)):
            continue
        strict = guard.op in (Op.BELOW, Op.ABOVE)
        if (guard.op in (Op.AT_MOST, Op.BELOW)) == (guard.args[0] is variable):
            highs.append(-int(floor(-bound).p) - 1 if strict else int(floor(bound).p))
        else:
            lows.append(int(floor(bound).p) + 1 if strict else -int(floor(-bound).p))
    return max(lows, default=None), min(highs, default=None)


def _among_integers(evaluator: Evaluator, formula: Term, scope: Scope, is_usual: Callable[[Any], bool]) -> Any:
    low, high = integer_range(evaluator, formula.args[0], guards_of(formula), scope)
    first = min(-_LOOK_BACK, high or 0) if low is None else low
    last = max(evaluator.settled, first) + _LOOK_BACK if high is None else high

    def indices() -> Iterator[Scalar]:
        yield from map(fmpq, range(first, last + 1))
        if low is None:
            yield from tail(lambda k: is_usual(first - 1 - k), first - 1, -1)
        if high is None:
            names = [name for name in ordered(dependencies(evaluator.rules, formula.free)) if name in evaluator.rules]
            names = [name for name in names if is_recursive(evaluator.rules, name)]
            for name in names:
                for index in range(last + 1 - _LOOK_BACK, last + 1):
                    _must_be_defined(evaluator, evaluator.value(name, {}), name.sort, fmpq(index))
            yield from tail(
                lambda k: _step(evaluator, Induction(names, last + 1 - _LOOK_BACK, last + 1 + k), is_usual), last + 1, 1
            )

    def tail(holds: Callable[[Scalar], bool], start: int, direction: int) -> Iterator[Scalar]:
        period, symbol = evaluator.period, len(evaluator.paths.signs)
        for residue in range(period):
            run = lambda: holds(period * evaluator.paths.unknown(NON_NEGATIVE) + residue)  # noqa: B023, E731
            for place in doubtful_places(evaluator, run):
                nearby = floor(place.get(symbol, ZERO))
                yield from (start + direction * (period * (nearby + step) + residue) for step in (0, 1, 20))

    return _first_unusual(indices(), is_usual)


def _step(evaluator: Evaluator, induction: Induction, is_usual: Callable[[Any], bool]) -> bool:
    """The step of an induction which shows both that the formula holds and that its recursions go on."""
    outer, evaluator.induction = evaluator.induction, induction
    try:
        if induction.names:
            with suppress(Unsettled):
                try:
                    if not is_usual(induction.index - 1):
                        return True
                except Undefined:
                    return True
        for name in induction.names:
            _must_be_defined(evaluator, evaluator.value(name, {}), name.sort, induction.index)
        return is_usual(induction.index)
    finally:
        evaluator.induction = outer


def _must_be_defined(evaluator: Evaluator, value: Any, sort: Sort, index: Scalar | None) -> None:
    if sort.kind is not Kind.FUNCTION:
        return
    if sort.parts[0] is OUTCOME:
        for outcome in evaluator.outcomes:
            _must_be_defined(evaluator, value.at(outcome), peeled(sort), index)
    elif sort.parts[0] is INTEGER and index is not None:
        try:
            _must_be_defined(evaluator, value.at(index), peeled(sort), None)
        except Undefined as error:
            raise Unsettled("a recursion that stops") from error
    else:
        raise Unsettled("a recursion that is no plain sequence")
