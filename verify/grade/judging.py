"""The checker's judge, arranged for many answers to one problem. Entry: `ClassJudge`.

Verdicts are reached as in `verify check`. What differs is the order of the searches, and that each is made once: a
search is remembered with all that it depends on, so no verdict depends on who was marked before.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from verify.check.attempt import Attempt, is_firm
from verify.check.memory import Effort
from verify.check.results import StepResult
from verify.check.scope import Entry, Scope
from verify.check.step import Judge
from verify.grade.outline import ATOMS
from verify.grade.relations import is_side_condition, relation_of
from verify.kernel import Theorem
from verify.prove import AT_A_GLANCE, QUICK, STEADY, Stage
from verify.refute.witness import Witness
from verify.terms import Term
from verify.terms.statements import Declaration, Hypothesis, Step

Value = TypeVar("Value")


class Memory(dict[Hashable, Any]):
    def recall(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        if key not in self:
            self[key] = compute()
        value: Value = self[key]
        return value


def _identity(entry: Entry) -> Hashable:
    """A remembered proof is one object for everyone, so a proved step is known by its theorem."""
    statement = entry.statement
    return statement.variable if isinstance(statement, Declaration) else entry.assumed or entry.theorem


def _context(scope: Scope) -> tuple[Hashable, ...]:
    return tuple(map(_identity, scope.lasting))


def _is_idle(entry: Entry, claim: Term) -> bool:
    """Whether this is an expansion of something that the claim does not mention, and so no help to the prover."""
    step = entry.statement
    if not isinstance(step, StepResult) or step.verdict != "proved" or step.reading is None:
        return False
    relation = relation_of(step.reading)
    opened = {atom for atom in relation.atoms if ATOMS[atom].weight}
    return relation.sign == "=" and not relation.expanded and opened.isdisjoint(relation_of(claim).parts)


class _RememberedAttempt(Attempt):
    def remember_in(self, memory: Memory, scope: Scope) -> None:
        self._memory, self._key = memory, (self.goal, _context(scope), *map(_identity, self.entries))
        self._asked: list[Stage] = []
        self._searched = 0

    def run(self, stages: Iterable[Stage]) -> Theorem | None:
        for stage in stages:
            if stage not in self._asked:
                self._asked.append(stage)
            history = tuple(self._asked[: self._asked.index(stage) + 1])
            if theorem := self._memory.recall((self._key, history), self._catch_up):
                return theorem
        return None

    def _catch_up(self) -> Theorem | None:
        """The prover learns from each stage, so it runs those too whose outcome was remembered."""
        stages, self._searched = self._asked[self._searched :], len(self._asked)
        return super().run(stages)


@dataclass
class ClassJudge(Judge):
    """`premises` names the earlier steps that a line plainly follows from; `is_claim` knows the claim itself."""

    memory: Memory = field(default_factory=Memory)
    premises: Callable[[Term], Collection[object] | None] = lambda _: None
    is_claim: Callable[[Term], bool] = lambda _: False

    def for_an_answer(self) -> ClassJudge:
        return ClassJudge(self.library, dict(self.ledger), dict(self._clashes), memory=self.memory)

    def attempt(self, claim: Term, scope: Scope, using: Callable[[Entry], bool] = is_firm) -> Attempt:
        def hopeless(condition: Term) -> bool:
            return self.counterexample(condition, scope, "quick")[0] is not None

        def offered(entry: Entry) -> bool:
            return using(entry) and not _is_idle(entry, claim)

        attempt = _RememberedAttempt(claim, scope, self.library, self.ledger, offered, hopeless)
        attempt.remember_in(self.memory, scope)
        return attempt

    def counterexample(self, claim: Term, scope: Scope, effort: Effort) -> tuple[Witness | None, int]:
        search = super().counterexample
        return self.memory.recall((claim, effort, _context(scope)), lambda: search(claim, scope, effort))

    def check(self, step: Step, scope: Scope, argument: Sequence[Scope] = ()) -> StepResult:
        result = super().check(step, scope, argument)
        if result.witness:
            key, search = ("repairs", result.reading, _context(scope)), result.find_repairs
            result.find_repairs = lambda: self.memory.recall(key, search)
        return result

    def _decide(self, result: StepResult, scope: Scope, argument: Sequence[Scope]) -> None:
        """Students are wrong more often than lecture notes, and most of their lines rearrange the line before."""
        claim = result.reading
        assert claim is not None

        def proves(steps: Collection[object], stages: Sequence[Stage], whole_context: bool) -> bool:
            def using(entry: Entry) -> bool:
                if isinstance(entry.statement, StepResult):
                    return entry.statement in steps
                return whole_context or (
                    isinstance(entry.statement, Hypothesis) and is_side_condition(entry.statement.formula)
                )

            attempt = self.attempt(claim, scope, lambda entry: is_firm(entry) and using(entry))
            return not attempt.provisos and self._conclude(result, attempt, stages, scope, scope)

        if list(argument) == [scope]:
            premises = self.premises(claim)
            if proves((), [AT_A_GLANCE], True) or (premises and proves(premises, QUICK, False)):
                return
            if self.is_claim(claim):
                # The assignment vouches for it, and a longer search could only show that it is a long way off.
                self._conclude(result, self.attempt(claim, scope), QUICK + STEADY, scope, scope)
                return
            result.witness, result.trials = self.counterexample(claim, scope, "quick")
            if result.witness:
                result.verdict = "refuted"
                return
        super()._decide(result, scope, argument)

    def _earlier_errors(self, claim: Term, scope: Scope) -> tuple[StepResult, ...]:
        """The argument works out for itself which lines carry a slip forward."""
        return ()
