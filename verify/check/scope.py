"""What is in force at a point of a document. A `Scope` never changes, so every result can keep its own."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from verify.check.results import StepResult
from verify.kernel import Theorem
from verify.terms import Term
from verify.terms.statements import Block, Declaration, Definition, Hypothesis, Unread

Premise = Declaration | Hypothesis | Definition
Origin = Hypothesis | Definition | StepResult | Block

_STEPS_SEARCHED = 150


@dataclass(frozen=True, eq=False)
class Entry:
    """A statement in force and, unless it is a declaration or unread, the fact that it gives.

    `assumed` is the formula by which the statement stands among the hypotheses of later theorems: that of a hypothesis,
    a definition, an assumed axiom (whose statement is its `Block`), or a step that is open or refuted. `unsafe` are the
    conditions of a definition that could not be proved. A `general` fact is a theorem, and is sought at any distance.
    """

    statement: Premise | Unread | StepResult | Block
    theorem: Theorem | None = None
    assumed: Term | None = None
    unsafe: tuple[Term, ...] = ()
    general: bool = False

    @property
    def verdict(self) -> str:
        return self.statement.verdict if isinstance(self.statement, StepResult) else "proved"


@dataclass(frozen=True, eq=False)
class _Link:
    entry: Entry
    earlier: _Link | None


def _walk(link: _Link | None) -> Iterator[Entry]:
    while link:
        yield link.entry
        link = link.earlier


@dataclass(frozen=True, eq=False)
class Scope:
    """Steps are chained apart from the rest, so that looking at the context does not grow dearer with each of them."""

    _all: _Link | None = None
    _lasting: _Link | None = None
    _steps: _Link | None = None
    # Answers that hold for every scope with this context, such as whether its hypotheses are consistent.
    memory: dict[object, object] = field(default_factory=dict)

    def with_entry(self, entry: Entry) -> Scope:
        everything = _Link(entry, self._all)
        if isinstance(entry.statement, StepResult) and not entry.general:
            return Scope(everything, self._lasting, _Link(entry, self._steps), self.memory)
        return Scope(everything, _Link(entry, self._lasting), self._steps)

    def since(self, outer: Scope) -> list[Entry]:
        """The entries that this scope has and the enclosing one has not, in order."""
        entries, link = [], self._all
        while link and link is not outer._all:
            entries.append(link.entry)
            link = link.earlier
        return entries[::-1]

    @property
    def lasting(self) -> list[Entry]:
        """Everything but the ordinary steps, in order."""
        if "lasting" not in self.memory:
            self.memory["lasting"] = list(_walk(self._lasting))[::-1]
        entries = self.memory["lasting"]
        assert isinstance(entries, list)
        return entries

    @property
    def representative(self) -> Scope:
        """One scope for all those with this context, as a key for what is worked out from `lasting` alone."""
        scope = self.memory.setdefault("representative", self)
        assert isinstance(scope, Scope)
        return scope

    @property
    def context(self) -> list[Premise]:
        return [entry.statement for entry in self.lasting if isinstance(entry.statement, Premise)]

    def recent_steps(self) -> Iterator[Entry]:
        """The nearest first."""
        return islice(_walk(self._steps), _STEPS_SEARCHED)
