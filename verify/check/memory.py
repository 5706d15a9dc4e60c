"""Certificates and counterexamples from an earlier run, used in place of a search. Entry: `remembering`.

A `Memory` is JSON data and is never trusted. The kernel replays each certificate from the facts on offer now, and each
point is evaluated afresh; what fails is searched for as if it were absent. That a search failed cannot be rechecked,
so it is not kept. A key is a digest of the claim and one of what the search was given. Keys only say what to try.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from verify import kernel as k
from verify import prove, refute
from verify.check.scope import Premise
from verify.kernel import Theorem
from verify.kernel.certificate import export, replay
from verify.library import Library
from verify.terms import Term
from verify.terms.statements import Declaration, Hypothesis

Entries = dict[str, Any]
Effort = Literal["recall", "quick", "full"]
_MOST_TRIED = 4


@dataclass
class Memory:
    """`kept` gathers the entries that this run used or found. Unless `searching`, what is not `known` is not sought."""

    known: Entries = field(default_factory=dict)
    searching: bool = True
    kept: Entries = field(default_factory=dict)

    def entries_for(self, key: str) -> list[Any]:
        """Failing an entry of its own, a claim tries those from other contexts: most edits leave its proof standing."""
        keys = [key] if key in self.known else self._keys_by_claim.get(key.partition("/")[0], [])
        return [self.known[found] for found in keys[:_MOST_TRIED]]

    @cached_property
    def _keys_by_claim(self) -> dict[str, list[str]]:
        keys: dict[str, list[str]] = {}
        for key in self.known:
            keys.setdefault(key.partition("/")[0], []).append(key)
        return keys


_MEMORY: ContextVar[Memory | None] = ContextVar("memory", default=None)


@contextmanager
def remembering(memory: Memory | None) -> Iterator[None]:
    """Every proof and counterexample that a check needs inside goes through this memory."""
    token = _MEMORY.set(memory)
    try:
        yield
    finally:
        _MEMORY.reset(token)


def _key(kind: str, claim: Term, given: Iterable[Term]) -> str:
    return f"{kind} {claim.key:x}/{hash(tuple(formula.key for formula in given)):x}"


class Prover(prove.Prover):
    """The prover, with a look in the memory first."""

    def __init__(self, facts: Iterable[Theorem], library: Library, points: Iterable[Term] = ()) -> None:
        self._offered, self._library = list(facts), library
        super().__init__(self._offered, library, points)

    def learn(self, *facts: Theorem) -> None:
        self._offered += facts
        super().learn(*facts)

    def prove(self, goal: Term, stages: Iterable[prove.Stage]) -> Theorem | None:
        if (memory := _MEMORY.get()) is None:
            return self._accepted(super().prove(goal, stages), goal)
        key = _key("proof", goal, (fact.conclusion for fact in self._offered))
        for entry in memory.entries_for(key):
            if theorem := self._replayed(entry, goal):
                memory.kept[key] = entry
                return theorem
        if theorem := self._accepted(super().prove(goal, stages), goal) if memory.searching else None:
            lemmas = sorted({fact.name for fact in map(self._library.stating, theorem.hypotheses) if fact})
            memory.kept[key] = {"library": lemmas, "certificate": export(theorem, set(self._offered))}
        return theorem

    def _accepted(self, theorem: Theorem | None, goal: Term) -> Theorem | None:
        """The theorem, if it is of the goal and assumes only what the facts and the library do."""
        if type(theorem) is not Theorem or theorem.conclusion is not goal:
            return None
        assumed = theorem.hypotheses.difference(*(fact.hypotheses for fact in self._offered))
        return theorem if all(map(self._library.stating, assumed)) else None

    def _replayed(self, entry: Any, goal: Term) -> Theorem | None:
        by_conclusion = {fact.conclusion: fact for fact in self._offered}
        try:
            for name in entry["library"]:
                _ = self._library.facts[name].formulas  # the library knows a statement only once it has been read
            theorem = replay(entry["certificate"], by_conclusion.__getitem__)
        except (LookupError, TypeError, k.Rejected, k.TooLarge):
            return None
        return self._accepted(theorem, goal)


def counterexample(
    claim: Term,
    context: Sequence[Premise],
    effort: Effort,
    oracle: Callable[[Term, Sequence[Term]], bool],
) -> tuple[refute.Witness | None, int]:
    """A witness from the memory or else, unless the effort is `recall`, from a search; and the count of trials."""
    memory = _MEMORY.get()
    key = _key("point", claim, (formula for premise in context for formula in _formulas(premise))) if memory else ""
    witness, trials = None, 0
    for point in memory.entries_for(key) if memory else ():
        witness = witness or refute.recheck(claim, context, point, oracle)
    if witness is None and effort != "recall" and (memory is None or memory.searching):
        found = refute.refute(claim, context, effort=effort, oracle=oracle)
        witness, trials = found.witness, found.trials
    if memory and witness:
        memory.kept[key] = witness.point
    return witness, trials


def _formulas(premise: Premise) -> Sequence[Term]:
    if isinstance(premise, Declaration):
        return [premise.variable]
    return [premise.formula] if isinstance(premise, Hypothesis) else premise.equations
