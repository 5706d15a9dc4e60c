"""From a genome to a point that meets the hypotheses on its first terms: `Builder.build`.

Slots get their values in order. Where a value breaks a hypothesis, the hypothesis is evaluated with unknowns in that
slot and solved, so an equation is met by construction and not by luck.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from flint import fmpq

from verify.evaluate import Evaluator, NoValue, allowance
from verify.evaluate.extrema import optimum
from verify.evaluate.functions import Table
from verify.evaluate.limits import METER, spend
from verify.evaluate.numbers import ZERO, approximate
from verify.evaluate.polynomials import symbols_of
from verify.evaluate.quantifiers import exception
from verify.refute.genes import Draw, Gene, Genome, flattened, gene_size, realise
from verify.refute.layout import Instance, Layout, Slot
from verify.refute.problem import Problem
from verify.refute.solving import near, rational_near
from verify.terms import ORDERINGS, REAL, Kind, Op, Sort, build

_SOLVING = 6_000


@dataclass(eq=False)
class Point:
    layout: Layout
    evaluator: Evaluator
    genome: Genome

    def sort(self, slot: Slot) -> Sort:
        return self.layout.free[slot[0]][1]

    def is_numeric(self, slot: Slot) -> bool:
        return self.sort(slot) is REAL or self.sort(slot).kind in (Kind.VECTOR, Kind.MATRIX)

    def _home(self, slot: Slot) -> tuple[Any, Any]:
        holder: Any = self.evaluator.values
        key: Any = slot[0]
        for index in slot[1]:
            holder, key = holder[key].entries, index - holder[key].first
        return holder, key

    def get(self, slot: Slot) -> Any:
        holder, key = self._home(slot)
        return holder[key]

    def put(self, slot: Slot, value: Any) -> None:
        holder, key = self._home(slot)
        holder[key] = value
        self.evaluator.forget()

    def meets(self, instances: Sequence[Instance]) -> bool:
        return all(self.evaluator.truth(formula, scope) for formula, scope, _ in instances)

    def settle(self, slot: Slot, value: Any) -> None:
        """Keep a value, and write it back into the genome so that building again need not solve again."""
        self.put(slot, value)
        if self.is_numeric(slot) and all(type(part) is fmpq for part in flattened(value)):
            self.genome.genes[slot] = tuple(flattened(value))

    def solve(self, slots: Sequence[Slot], holds: Callable[[], bool], work: int = _SOLVING) -> bool:
        """Move these slots to a nearby place where `holds` is true. They stay as they are if none is found."""
        evaluator, before = self.evaluator, [self.get(slot) for slot in slots]
        numbers = [n if type(n) is fmpq else rational_near(approximate(n), 100) for n in flattened(tuple(before))]

        def with_unknowns() -> bool:
            for slot in slots:
                self.put(slot, evaluator.unknown(self.sort(slot), {}))
            return holds()

        with allowance(work), suppress(NoValue, RecursionError):
            for cell in evaluator.paths.explore(with_unknowns):
                known = [one for one in cell.conditions if max(symbols_of(one[0]), default=0) < len(numbers)]
                if cell.outcome is True and (place := near(dict(enumerate(numbers)), known)) is not None:
                    scalars = (place[n] for n in range(len(numbers)))
                    values = [evaluator.shaped(self.sort(slot), {}, scalars) for slot in slots]
                    for slot, value in zip(slots, values, strict=True):
                        self.put(slot, value)
                    with suppress(NoValue):
                        if holds():
                            for slot, value in zip(slots, values, strict=True):
                                self.settle(slot, value)
                            return True
        for slot, value in zip(slots, before, strict=True):
            self.put(slot, value)
        return False

    def all_hold(self, instances: Sequence[Instance]) -> bool:
        return all(self.evaluator.value(formula, scope) for formula, scope, _ in instances)


class Builder:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._layouts: dict[tuple[int, ...], Layout] = {}

    def layout(self, genome: Genome) -> Layout:
        key = (*(genome.integers[name] for name in self.problem.integers), genome.outcomes, genome.extra)
        if key not in self._layouts:
            integers = {name: fmpq(genome.integers[name]) for name in self.problem.integers}
            self._layouts[key] = Layout(self.problem, integers, genome.outcomes, genome.extra)
        return self._layouts[key]

    def build(self, genome: Genome, draw: Draw | None = None) -> Point | None:
        """Missing genes are drawn or, with no `draw`, repeat the term before. None if some hypothesis is not met."""
        try:
            return self._build(genome, draw)
        except (NoValue, RecursionError):
            return None

    def _build(self, genome: Genome, draw: Draw | None) -> Point | None:
        spend(20)
        layout = self.layout(genome)
        evaluator = Evaluator(dict(layout.evaluator.values), self.problem.rules, layout.evaluator.chances)
        point = Point(layout, evaluator, replace(genome, genes={}))
        if not point.meets(layout.owned.get(None, ())):
            return None
        for name, (places, sort) in layout.free.items():
            if places:
                evaluator.values[name] = _blank(layout, places, sort, evaluator)
        for slot in layout.slots:
            spend(12)
            sort, owned = point.sort(slot), layout.owned.get(slot, [])
            size, gene = gene_size(evaluator, sort), genome.genes.get(slot)
            if gene is None and draw is not None and not (slot[1] and draw.random.random() < 0.15):
                gene = draw.gene(sort, size)
            elif gene is None:
                gene = point.genome.genes.get((slot[0], (slot[1][0] - 1, *slot[1][1:])), ()) if slot[1] else ()
            self._place(point, slot, (*gene, *[ZERO] * size)[:size])
            if not point.meets(owned) and not self._repair(point, slot, owned):
                return None
        return point

    def _place(self, point: Point, slot: Slot, gene: Gene) -> None:
        point.genome.genes[slot] = gene
        point.settle(slot, realise(point.evaluator, slot, point.sort(slot), gene, point.layout.owned.get(slot, [])))

    def _repair(self, point: Point, slot: Slot, owned: list[Instance]) -> bool:
        if self._adjust(point, slot, owned):
            return True
        layout = point.layout
        broken = next(found for found in owned if not point.meets([found]))
        earlier = [
            found for other in layout.slots[: layout.position[slot] + 1] for found in layout.owned.get(other, ())
        ]
        for other in sorted(broken.reads - {slot}, key=layout.position.__getitem__, reverse=True)[:3]:
            touched = [found for found in earlier if other in found.reads and (found is broken or found not in owned)]
            if self._adjust(point, other, touched) and (point.meets(owned) or self._adjust(point, slot, owned)):
                return True
        return False

    def _adjust(self, point: Point, slot: Slot, instances: list[Instance]) -> bool:
        """Change one slot so that the instances hold."""
        if METER.left <= 0:
            return False
        before, gene = point.get(slot), point.genome.genes[slot]
        if point.is_numeric(slot) and self._solve(point, slot, instances):
            return True
        random = Random(len(point.genome.genes) + sum(int(part.p) for part in gene))
        for attempt in range(6):
            drawn = Draw(random, 1 + attempt % 3).gene(point.sort(slot), len(gene))
            with suppress(NoValue):
                self._place(point, slot, drawn if attempt else (ZERO,) * len(gene))
                if point.meets(instances):
                    return True
        point.put(slot, before)
        point.genome.genes[slot] = gene
        return False

    def _solve(self, point: Point, slot: Slot, instances: list[Instance]) -> bool:
        """A hypothesis about all points is met by adding, one at a time, the points at which it fails."""
        evaluator = point.evaluator
        universal = [found for found in instances if found.formula.op is Op.FORALL]
        ground = [found for found in instances if found.formula.op is not Op.FORALL]
        with suppress(NoValue):
            for _ in range(6):
                if not point.meets(ground) and not self._solve_ground(point, slot, ground):
                    return False
                broken = next((found for found in universal if not point.meets([found])), None)
                if broken is None:
                    return True
                variable, body = broken.formula.args
                if variable.sort is point.sort(slot) and self._become_optimal(point, slot, broken, instances):
                    return True
                worst = exception(evaluator, broken.formula, broken.scope)
                ground.append(Instance(body, {**broken.scope, variable: worst}, broken.reads))
        return False

    def _solve_ground(self, point: Point, slot: Slot, ground: list[Instance]) -> bool:
        before = point.get(slot)
        for formula, scope, _ in ground:
            if (
                formula.op is Op.MEMBER
                and formula.args[0].sort is point.sort(slot)
                and not point.meets([Instance(formula, scope, set())])
            ):
                with suppress(NoValue):
                    nearest = point.evaluator.value(formula.args[1], scope).nearest(tuple(flattened(before)))
                    point.put(slot, point.evaluator.shaped(point.sort(slot), {}, iter(nearest)))
                    if point.meets(ground):
                        point.settle(slot, point.get(slot))
                        return True
                point.put(slot, before)
        return point.solve([slot], lambda: point.all_hold(ground))

    def _become_optimal(self, point: Point, slot: Slot, broken: Instance, instances: list[Instance]) -> bool:
        """Try the point at which `∀z: F(x) ≤ F(z)` fails worst as x itself."""
        variable, body = broken.formula.args
        guard, claim = body.args if body.op is Op.IMPLIES else (build.TRUE, body)
        if claim.op not in ORDERINGS:
            return False
        before, op = point.get(slot), Op.SUPREMUM if claim.op in (Op.AT_MOST, Op.BELOW) else Op.INFIMUM
        with suppress(NoValue):
            best = optimum(point.evaluator, build.make(op, variable, build.subtract(*claim.args), guard), broken.scope)
            if best.argument is not None:
                point.put(slot, best.argument)
                if point.meets(instances):
                    point.settle(slot, best.argument)
                    return True
        point.put(slot, before)
        return False


def _blank(layout: Layout, places: list[Sort], sort: Sort, evaluator: Evaluator) -> Any:
    if not places:
        return realise(evaluator, (build.ZERO, ()), sort, (ZERO,) * gene_size(evaluator, sort), [])
    span = layout.span(places[0])
    if places[1:]:
        return Table(span.start, [_blank(layout, places[1:], sort, evaluator) for _ in span])
    return Table(span.start, [_blank(layout, [], sort, evaluator)] * len(span))
