"""What there is to choose once the integers have values, and in which order: `Layout`.

A slot is one thing to choose: a variable, or one term of a sequence. Each instance of a hypothesis belongs to the last
slot that it reads, so that choosing the slots in order can satisfy them all.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

from flint import fmpq

from verify.evaluate import Evaluator, NoValue
from verify.evaluate.definitions import peeled, spine
from verify.evaluate.limits import spend
from verify.evaluate.quantifiers import guards_of, integer_range
from verify.refute.problem import Problem
from verify.terms import BINDERS, INTEGER, OUTCOME, Kind, Op, Sort, Term, build

Slot = tuple[Term, tuple[int, ...]]
# Later terms of a sequence are those of its tail.
LONGEST = 14
_STAGE = {Kind.INTEGER: 0, Kind.REAL: 0, Kind.SET: 1, Kind.FUNCTION: 2, Kind.MATRIX: 3, Kind.VECTOR: 3}


class Instance(NamedTuple):
    formula: Term
    scope: dict[Term, Any]
    reads: set[Slot]


def split(sort: Sort) -> tuple[list[Sort], Sort]:
    """The sorts of a variable's indices (integers and outcomes), and the sort of one of its terms."""
    places = []
    while sort.kind is Kind.FUNCTION and sort.parts[0] in (INTEGER, OUTCOME):
        places.append(sort.parts[0])
        sort = peeled(sort)
    return places, sort


class Layout:
    def __init__(self, problem: Problem, integers: dict[Term, Any], outcomes: int, extra: int) -> None:
        self.problem, self.outcomes = problem, outcomes
        self.evaluator = Evaluator(dict(integers), problem.rules, [fmpq(1, outcomes)] * outcomes)
        self.free = {name: split(name.sort) for name in problem.variables if name not in integers}
        self._reads: dict[tuple[Term, tuple[int | None, ...]], set[Slot]] = {}
        self._endless = False
        self.first, self.last = 1, 1
        wanted = self.reads(problem.claim, {}) if problem.claim else set()
        instances = [found for formula in problem.hypotheses for found in self._instances(formula, {})]
        indices = [n for slot in wanted.union(*(found.reads for found in instances)) for n in self._indices(slot)]
        self.first = max(min([1, *indices]), -LONGEST)
        self.last = min(max([1 + self._endless, *indices]), LONGEST) + extra
        self._reads.clear()
        self._endless = True
        instances = [found for formula in problem.hypotheses for found in self._instances(formula, {}, beyond=True)]
        self.slots = sorted((slot for name in self.free for slot in self._slots(name, ())), key=self._rank)
        position = {slot: n for n, slot in enumerate(self.slots)}
        self.instances = [found for found in instances if found.reads <= position.keys()]
        self.owned: dict[Slot | None, list[Instance]] = {}
        for found in self.instances:
            self.owned.setdefault(max(found.reads, key=position.__getitem__, default=None), []).append(found)
        needed = (self.reads(problem.claim, {}) if problem.claim else set()).union(*(i.reads for i in self.instances))
        self.active = [slot for slot in self.slots if slot in needed]
        self.position = position

    def _indices(self, slot: Slot) -> list[int]:
        return [n for n, place in zip(slot[1], self.free[slot[0]][0], strict=True) if place is INTEGER]

    def _rank(self, slot: Slot) -> tuple[Any, ...]:
        indices = self._indices(slot)
        return bool(indices), max(indices, default=0), _STAGE.get(self.free[slot[0]][1].kind, 0)

    def span(self, place: Sort) -> range:
        return range(self.first, self.last + 1) if place is INTEGER else range(1, self.outcomes + 1)

    def _slots(self, name: Term, path: tuple[int | None, ...]) -> Iterator[Slot]:
        places = self.free[name][0]
        known = (*path, *[None] * len(places))
        for indices in product(*(self.span(p) if n is None else [n] for p, n in zip(places, known, strict=False))):
            spend(1)
            yield name, indices

    def _whole(self, term: Term, scope: dict[Term, Any]) -> int | None:
        if term.sort in (INTEGER, OUTCOME):
            with suppress(NoValue):
                return int(self.evaluator.value(term, scope).p)
        return None

    def _range(self, variable: Term, guards: list[Term], scope: dict[Term, Any]) -> tuple[int | None, int | None]:
        if variable.sort is OUTCOME:
            return 1, self.outcomes
        with suppress(NoValue):
            return integer_range(self.evaluator, variable, guards, scope)
        return None, None

    def _instances(self, formula: Term, scope: dict[Term, Any], beyond: bool = False) -> Iterator[Instance]:
        """A hypothesis as statements about single indices. Those over endless ranges come only with `beyond`."""
        if formula.op is Op.AND:
            for part in formula.args:
                yield from self._instances(part, scope, beyond)
        elif formula.op is Op.IMPLIES and (guard := self.evaluator.truth(formula.args[0], scope)) is not None:
            yield from self._instances(formula.args[1], scope, beyond) if guard else ()
        elif formula.op is Op.FORALL and formula.args[0].sort in (INTEGER, OUTCOME):
            low, high = self._range(formula.args[0], guards_of(formula), scope)
            self._endless |= high is None and not self.free.keys().isdisjoint(formula.free)
            low = self.first if low is None else low
            high = (self.last + 1 if beyond else low) if high is None else min(high, low + 4 * LONGEST)
            for n in range(low, high + 1):
                yield from self._instances(formula.args[1], {**scope, formula.args[0]: fmpq(n)}, beyond)
        else:
            yield Instance(formula, scope, self.reads(formula, scope))

    def reads(self, term: Term, scope: dict[Term, Any]) -> set[Slot]:
        """The slots that evaluating the term may read."""
        spend(2)
        if term.op in (Op.VARIABLE, Op.APPLY) and (name := spine(term)[0]).op is Op.VARIABLE:
            arguments = spine(term)[1]
            inside = set().union(*(self.reads(argument, scope) for argument in arguments))
            path = tuple(self._whole(argument, scope) for argument in arguments)
            return inside if name in scope else inside | self._reads_of(name, path)
        if term.op not in BINDERS:
            return set().union(*(self.reads(arg, scope) for arg in term.args))
        variable = term.args[0]
        low = high = None
        if term.op in (Op.SUM, Op.PRODUCT):
            low, high = self._whole(term.args[2], scope), self._whole(term.args[3], scope)
        elif variable.sort is INTEGER and BINDERS[term.op] == 3:
            low, high = self._range(variable, build.conjuncts(term.args[2]), scope)
        inner = [{**scope, variable: None}]
        if low is not None and high is not None and not all(split(name.sort)[0] == [] for name in term.free):
            inner = [{**scope, variable: fmpq(n)} for n in range(low, min(high, low + LONGEST + 2) + 1)]
        return set().union(*(self.reads(arg, within) for within in inner for arg in term.args[1:]))

    def _reads_of(self, name: Term, path: tuple[int | None, ...]) -> set[Slot]:
        places = split(name.sort)[0]
        path = tuple(n if n is None or name in self.free else min(n, LONGEST + 2) for n in path[: len(places)])
        if (name, path) not in self._reads:
            self._reads[name, path] = found = set()
            known = [fmpq(n) for n in path[: (*path, None).index(None)] if n is not None]
            covered = False
            for equation in self.problem.rules.get(name, ()):
                scope = {parameter: None for _, parameter in equation.patterns if parameter}
                with suppress(NoValue):
                    matched = equation.match(self.evaluator, known)
                    if matched is None:
                        continue
                    scope, covered = scope | matched, covered or len(known) == len(places)
                found |= self.reads(equation.right, scope)
            if name in self.free and not covered:
                found |= set(self._slots(name, tuple(n if n is None else min(n, LONGEST) for n in path)))
        return self._reads[name, path]
