"""Looking for a point at which the claim fails: `Search`. Small points come first, then wider and steered ones."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import Any

from flint import fmpq

from verify.evaluate import Evaluator, NoValue, allowance
from verify.evaluate.limits import METER, spend
from verify.evaluate.numbers import approximate
from verify.evaluate.operations import OPERATIONS
from verify.refute.building import Builder, Point
from verify.refute.genes import SMALL, Draw, Genome, flattened
from verify.refute.layout import Slot
from verify.refute.problem import Problem, problem_from
from verify.refute.solving import rational_near
from verify.refute.tails import Oracle, completed
from verify.terms import RELATIONS, Kind, Op, Term
from verify.terms.binding import ordered, subterms

_TRIAL, _CONFIRMING, _MODEL = 60_000, 150_000, 150_000
_MOST_DISAPPOINTMENTS, _MOST_QUESTIONS = 20, 2
_models: dict[Any, Genome | None] = {}


class Search:
    def __init__(self, problem: Problem, oracle: Oracle | None, fixed: Mapping[Term, int] | None = None) -> None:
        self.problem, self.builder, self.fixed = problem, Builder(problem), fixed or {}
        self.oracle, self.questions = oracle, 0
        self.random, self.patience = Random(0), _MOST_DISAPPOINTMENTS
        self.trials = self.disappointments = 0
        # The valid points that came closest to breaking the claim, for each choice of the integers.
        self.closest: dict[tuple[int, ...], tuple[float, Genome]] = {}
        numbers = [term.value for term in subterms(*problem.formulas) if term.op is Op.NUMBER]
        self.literals = [fmpq(value.numerator, value.denominator) for value in numbers if value not in (0, 1, 2)][:12]
        self._arithmetic = [formula for formula in problem.hypotheses if formula.free <= set(problem.integers)]
        self._others: dict[tuple[int, ...], bool] = {}

    @property
    def may_go_on(self) -> bool:
        return METER.left > 0 and self.disappointments < self.patience

    def shape(self, dimension: int, horizon: int, *, vary: bool = False) -> Genome | None:
        """Integers of about these sizes that meet the hypotheses on integers alone."""
        problem, random = self.problem, self.random
        integers = {}
        for name in problem.integers:
            size = dimension if name in problem.dimensions else horizon
            integers[name] = (
                random.randint(1 if name in problem.dimensions else -1, size)
                if vary and random.random() < 0.6
                else size
            )
        integers.update(self.fixed)

        def broken() -> list[Term]:
            evaluator = Evaluator({name: fmpq(value) for name, value in integers.items()})
            return [formula for formula in self._arithmetic if not evaluator.truth(formula)]

        for _ in range(2 * len(integers) + 1):
            spend(5)
            if not (before := broken()):
                return Genome(integers, outcomes=2 + (vary and random.random() < 0.3) if problem.is_random else 1)
            names = [name for name in reversed(problem.integers) if name in before[0].free and name not in self.fixed]
            nearby = [int(n.floor()) + step for n in self.literals for step in (0, 1, -1)]
            start = dict(integers)
            values = {*range(-2, 9), *nearby, *start.values(), *(value + 1 for value in start.values())}
            changes = [(name, v) for name in names for _, v in sorted((abs(v - start[name]), v) for v in values)]
            for name, value in changes:
                integers = {**start, name: value}
                if before[0] not in (after := broken()) and len(after) < len(before):
                    break
            else:
                return None
        return None

    def score(self, point: Point) -> float | None:
        """How near the claim is to failing, up to 0 at equality; infinite if it fails, None if it has no value."""
        claim, evaluator = self.problem.claim, point.evaluator
        if claim is None:
            return math.inf
        with suppress(NoValue, RecursionError):
            if claim.op not in RELATIONS or not claim.args[0].sort.scalar:
                return -1.0 if evaluator.value(claim, {}) else math.inf
            left, right = (evaluator.value(side, {}) for side in claim.args)
            if not OPERATIONS[claim.op](left, right):
                return math.inf
            size = abs(approximate(left)) + abs(approximate(right))
            return -abs(approximate(left - right)) / size if 0 < size < math.inf else -1.0
        return None

    def attempt(self, genome: Genome | None, draw: Draw | None = None) -> tuple[Point | None, float]:
        """Build a point and score it. A point at which the claim fails comes back only if it is a whole witness."""
        with allowance(_TRIAL if draw or not genome or self.problem.variables != self.problem.integers else 5 * _TRIAL):
            point = self.builder.build(genome, draw) if genome else None
            score = self.score(point) if point else None
        if point is None or score is None:
            return None, -math.inf
        if score == math.inf:
            point = self.confirm(point)
            return (point, score) if point else (None, -math.inf)
        self.trials += 1
        key = tuple(point.genome.integers.values())
        if key not in self.closest or score > self.closest[key][0]:
            self.closest[key] = score, point.genome
        return point, score

    def confirm(self, point: Point) -> Point | None:
        """The only source of witnesses: every hypothesis of the context is true, and the claim is false."""
        claim = self.problem.claim
        with allowance(_CONFIRMING, separate=True), suppress(NoValue, RecursionError):
            if self._others_hold(point.genome):
                for whole in completed(self.builder, point, self._ask if self.oracle else None):
                    with allowance(5 * _TRIAL, separate=True):
                        if claim is None or whole.evaluator.truth(claim) is False:
                            return whole
                self.disappointments += 1 + (_CONFIRMING - METER.left) // 20_000
        return None

    def _ask(self, formula: Term, facts: Any) -> bool:
        self.questions += 1
        return self.oracle is not None and self.questions <= _MOST_QUESTIONS and self.oracle(formula, facts)

    def _others_hold(self, genome: Genome) -> bool:
        key = tuple(genome.integers.values())
        if self.problem.claim is not None and key not in self._others:
            self._others[key] = all(
                model_of(self.problem, *group, genome.integers) for group in self.problem.other_groups()
            )
        return self._others.get(key, True)

    def sample(self, rounds: int, widest: int) -> Point | None:
        """Random points, growing from the smallest up to about the `widest` dimension and horizon."""
        if not self.problem.variables:
            return _found(self.attempt(Genome({})))
        for n in range(rounds):
            if not self.may_go_on:
                break
            top = min(widest, 1 + (n + 3) // 4) if widest <= 4 else self.random.choice((2, 2, 3, 3, 4, 5, widest))
            sizes = (
                (1, 1)
                if n < 3 and widest <= 4
                else (self.random.choice((top, top, 1, 2)), self.random.choice((top, top, 2)))
            )
            style = (0, 1, 2, 2, 1, 2, 3, 6, 4, 5)[n] if n < 10 else self.random.randrange(1, Draw.STYLES)
            if found := _found(
                self.attempt(self.shape(*sizes, vary=n % 2 == 1), Draw(self.random, style, self.literals))
            ):
                return found
        return None

    def stretch(self) -> Point | None:
        """High dimensions and late horizons, with plain values."""
        sizes = {*range(3, 14), 16, 20, 30, 50, 64, 100, 150, 300, 1000, 3000, 13_000, 10**5, 10**6, 10**9}
        sizes |= {int(n.floor()) + step for n in self.literals for step in (0, 1, 2) if 2 < n < 10**12}
        sizes |= set(range(14, 130)) if self.problem.variables == self.problem.integers else set()
        for size in sorted(sizes) if self.problem.integers else ():
            shapes = [(size, 2)] * (bool(self.problem.dimensions) and size <= 1100) + [(1, size)] * (
                len(self.problem.dimensions) < len(self.problem.integers)
            )
            for dimension, horizon in shapes:
                for style in (0, 1, 6) if self.problem.variables != self.problem.integers else (0,):
                    genome = self.shape(dimension, horizon, vary=style == 1) if self.may_go_on else None
                    if found := _found(
                        self.attempt(
                            genome,
                            Draw(self.random, style) if self.problem.variables != self.problem.integers else None,
                        )
                    ):
                        return found
        return None

    def starts(self) -> list[Genome]:
        """The best points so far, small and large in turn."""
        ranked = [genome for _, genome in sorted(self.closest.values(), key=lambda entry: -entry[0])]
        small = sorted(ranked, key=lambda genome: sum(map(len, genome.genes.values())))
        ranked = [genome for genome in ranked if sum(map(len, genome.genes.values())) <= 60]
        return list({id(genome): genome for pair in zip(small, ranked, strict=False) for genome in pair}.values())

    def solve(self, genome: Genome) -> Point | None:
        """Solve exactly for values that break the claim, with the others held still. It finds the thinnest failures."""
        claim, point = self.problem.claim, self.builder.build(genome)
        if point is None or claim is None:
            return None
        numeric = [slot for slot in point.layout.active if point.is_numeric(slot)]
        count = sum(len(flattened(point.get(slot))) for slot in numeric)
        arrays = [slot for slot in numeric if point.sort(slot).kind is Kind.VECTOR]
        groups = [[slot] for slot in numeric[::-1][:6]] + [
            group for group in (numeric, arrays) if group[1:] and count <= 8
        ]

        def breaks(slots: list[Slot]) -> bool:
            touched = [found for found in point.layout.instances if not found.reads.isdisjoint(slots)]
            return point.solve(slots, lambda: point.all_hold(touched) and not point.evaluator.value(claim, {}), 15_000)

        return self.confirm(point) if any(self.may_go_on and breaks(slots) for slots in groups) else None

    def climb(self, genome: Genome, steps: int) -> Point | None:
        """Move a few numbers at a time towards equality, with a step that grows on success and shrinks on failure."""
        point, best = self.attempt(genome)
        reach = 0.7
        for _ in range(steps):
            if point is None or best == math.inf or not self.may_go_on or not point.layout.active:
                break
            other, score = self.attempt(self._mutated(point, reach))
            reach = min(2.0, reach * 1.6) if score > best else max(reach * 0.93, 1e-4)
            if other is not None and score >= best:
                point, best = other, score
        if point is None or best == math.inf:
            return point
        return self.solve(point.genome)

    def _mutated(self, point: Point, reach: float) -> Genome:
        random, genes = self.random, dict(point.genome.genes)
        for slot in random.sample(point.layout.active, min(len(point.layout.active), random.choice((1, 1, 2, 3)))):
            gene, move = list(genes[slot]), random.random()
            places = range(len(gene)) if move < 0.3 else [random.randrange(len(gene))]
            factor = math.exp(random.gauss(0, reach))
            for n in places:
                old = approximate(gene[n])
                new = old * factor if move < 0.15 or move > 0.7 else old + random.gauss(0, reach) * max(abs(old), 0.3)
                if abs(new) < 1e12:
                    gene[n] = (
                        random.choice(SMALL)
                        if move > 0.92
                        else rational_near(new, int(30 / reach / min(1, abs(new) + 1e-6)))
                    )
            genes[slot] = tuple(gene)
            if slot[1] and random.random() < 0.25:
                genes.update(dict.fromkeys(_later(point, slot), tuple(gene)))
        return replace(point.genome, genes=genes)


def _later(point: Point, slot: Slot) -> Iterator[Slot]:
    return (other for other in point.layout.slots if other[0] is slot[0] and other[1] > slot[1])


def _found(attempt: tuple[Point | None, float]) -> Point | None:
    return attempt[0] if attempt[1] == math.inf else None


def model_of(
    problem: Problem, formulas: tuple[Term, ...], names: set[Term], integers: Mapping[Term, int]
) -> Genome | None:
    """Values that satisfy a group of hypotheses, with these integers. Remembered, and not charged to the caller."""
    fixed = {name: value for name, value in integers.items() if name in names}
    rules = tuple((name, *problem.index.rules.get(name, ()), name in problem.index.declared) for name in ordered(names))
    key = (formulas, rules, frozenset(fixed.items()))
    if key not in _models:
        search = Search(problem_from(problem.index, names, formulas, None), None, fixed)
        with allowance(_MODEL + 2_000 * len(formulas), separate=True), suppress(NoValue):
            _models[key] = None
            point = search.sample(40, 4) or search.sample(40, 8)
            _models[key] = point.genome if point else None
    return _models[key]
