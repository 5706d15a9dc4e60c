"""Counterexamples: `refute`. The search is untrusted; a witness is a point that `verify.evaluate` has confirmed."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

from verify.evaluate import NoValue, allowance
from verify.evaluate.numbers import approximate
from verify.refute.building import Builder, Point
from verify.refute.genes import Genome, from_json
from verify.refute.problem import Context, Problem, index_of, problem_from, problems_of
from verify.refute.search import Search
from verify.refute.showing import witness_at
from verify.refute.shrinking import shrunk
from verify.refute.tails import Oracle, completed
from verify.refute.witness import Shown, Witness
from verify.terms import ORDERINGS, RELATIONS, Term

__all__ = [
    "Attack",
    "Refutation",
    "Shown",
    "Witness",
    "attack",
    "holds_at",
    "recheck",
    "refute",
    "satisfy",
    "sides_along",
]

_QUICK, _SHRINKING, _CHECKING = 5_000, 60_000, 600_000
_Stage = tuple[int, Callable[[], Point | None]]


@dataclass(frozen=True)
class Refutation:
    """`trials` counts the points that met the hypotheses on their first terms and at which the claim held."""

    witness: Witness | None
    trials: int


@dataclass(frozen=True)
class Attack:
    """`ratio` is the smaller side over the larger at `tightest`, the point nearest to equality: 1 means tight."""

    witness: Witness | None
    trials: int
    ratio: float | None
    tightest: Witness | None


def refute(
    claim: Term, context: Context, *, effort: Literal["quick", "full"], oracle: Oracle | None = None
) -> Refutation:
    """Look for a point at which every hypothesis of the context is true and the claim is false."""
    searches = [Search(problem, oracle if effort == "full" else None) for problem in problems_of(claim, context)]
    return Refutation(_run(searches, _quick if effort == "quick" else _full), sum(search.trials for search in searches))


def _quick(search: Search) -> Iterator[_Stage]:
    search.patience = 2
    yield _QUICK, lambda: search.sample(24, 3)


def _full(search: Search) -> Iterator[_Stage]:
    yield 30_000, lambda: search.sample(100, 4)
    if not search.problem.variables:
        return
    yield 40_000, lambda: next(filter(None, map(search.solve, search.starts()[:3])), None)
    yield 60_000, lambda: search.sample(200, 7)
    yield 300_000 if search.problem.variables == search.problem.integers else 100_000, search.stretch
    for start in search.starts()[:4]:
        yield 45_000, lambda start=start: search.climb(start, 150)  # type: ignore[misc]
    from verify.refute.steering import steer

    yield 30_000, lambda: steer(search)


def _run(searches: list[Search], stages: Callable[[Search], Iterator[_Stage]]) -> Witness | None:
    for search in searches:
        for work, stage in stages(search):
            point = None
            with allowance(work + 100 * len(search.problem.hypotheses), separate=True), suppress(NoValue):
                point = stage()
            if point is not None:
                with allowance(_SHRINKING, separate=True):
                    point = shrunk(search, point)
                return _shown(point)
    return None


def _shown(point: Point) -> Witness:
    with allowance(_CHECKING, separate=True):
        return witness_at(point)


def attack(claim: Term, context: Context) -> Attack:
    """Search as hard as `refute` does, and say how near to equality the claim came."""
    searches = [Search(problem, None) for problem in problems_of(claim, context)]
    witness, trials = _run(searches, _full), sum(search.trials for search in searches)
    ordered = [search for search in searches if search.problem.claim and search.problem.claim.op in ORDERINGS]
    found = [(score, genome, search) for search in ordered for score, genome in search.closest.values()]
    for score, genome, search in sorted(found, key=lambda entry: -entry[0])[:3]:
        if point := _total(search.builder, genome):
            return Attack(witness, trials, (1 + score) / (1 - score), _shown(point))
    return Attack(witness, trials, None, None)


def _total(builder: Builder, genome: Genome) -> Point | None:
    with allowance(_CHECKING, separate=True), suppress(NoValue):
        point = builder.build(genome)
        return next(completed(builder, point, None), None) if point else None
    return None


def _genome(problem: Problem, point: Any) -> Genome | None:
    """An untrusted point, with the integers that it does not mention as small as the hypotheses allow."""
    genome = from_json(point, problem.variables)
    with allowance(_CHECKING, separate=True), suppress(NoValue):
        if genome is not None and (shape := Search(problem, None, genome.integers).shape(1, 1)):
            return replace(genome, integers=shape.integers)
    return None


def recheck(claim: Term, context: Context, point: Any, oracle: Oracle | None = None) -> Witness | None:
    """The witness that an untrusted `Witness.point` gives, if it is one."""
    for problem in problems_of(claim, context):
        with allowance(_CHECKING, separate=True):
            search, genome = Search(problem, oracle), _genome(problem, point)
            found, score = search.attempt(genome)
            # A point keeps rationals only, so an irrational value that was solved for is solved for again.
            if found is not None and score < math.inf:
                found = search.solve(found.genome)
        if found is not None:
            return _shown(found)
    return None


def satisfy(context: Context) -> Witness | None:
    """A point at which every hypothesis holds, which shows that they do not contradict each other."""
    index = index_of(context)
    names = set().union(*index.reach.values())
    search = Search(problem_from(index, names, list(index.hypotheses), None), None)
    with allowance(_CHECKING // 10 + 2_000 * len(index.hypotheses), separate=True), suppress(NoValue):
        if point := search.sample(30, 4) or search.sample(30, 8):
            return _shown(point)
    return None


def holds_at(formula: Term, context: Context, point: Any) -> bool | None:
    """The truth of a formula at a witness's point. None if it is undefined or unsettled there."""
    index = index_of(context)
    problem = problem_from(index, *index.tied_to(formula.free), formula)
    genome = _genome(problem, point)
    whole = _total(Builder(problem), genome) if genome else None
    with allowance(_CHECKING, separate=True):
        return whole.evaluator.truth(formula) if whole else None


def sides_along(
    claim: Term, context: Context, horizon: Term, point: Any, count: int = 30
) -> list[tuple[int, float, float]]:
    """(T, left side, right side) for T = 1, 2, …, with the rest of the point kept as far as the hypotheses allow."""
    rows = []
    for problem in problems_of(claim, context)[:1]:
        genome, builder, goal = _genome(problem, point), Builder(problem), problem.claim
        name = next((name for name in problem.integers if name.name == horizon.name), None)
        if genome is None or name is None or goal is None or goal.op not in RELATIONS or not goal.args[0].sort.scalar:
            break
        for value in range(1, count + 1):
            with allowance(_CHECKING // 10, separate=True), suppress(NoValue, RecursionError):
                if built := builder.build(replace(genome, integers={**genome.integers, name: value})):
                    left, right = (approximate(built.evaluator.value(side, {})) for side in goal.args)
                    rows += [(value, left, right)] if math.isfinite(left + right) else []
    return rows
