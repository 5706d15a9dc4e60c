"""What checking a document gives: plain data that the command, pytest, reports and grading all share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from verify.terms.statements import Block, Definition, Display, Document, Hypothesis, Place, Step, Unread

if TYPE_CHECKING:
    from verify.check.scope import Scope
    from verify.kernel import Theorem
    from verify.refute.witness import Witness
    from verify.terms import Term

Verdict = Literal["proved", "conditional", "refuted", "open", "unread"]


@dataclass(frozen=True)
class Reason:
    """One line of why a step holds, drawn from its certificate: words, then LaTeX, then the reasons for that line."""

    words: str
    latex: str = ""
    because: tuple[Reason, ...] = ()


@dataclass(frozen=True)
class Repair:
    """A small edit after which the kernel proved the step. If the edit adds hypotheses, they are `assumed`."""

    words: str
    formula: Term
    assumed: tuple[Term, ...] = ()


@dataclass(eq=False)
class StepResult:
    """The verdict on one step, with its evidence.

    `uses` are the hypotheses, definitions and earlier steps that the proof cites directly, and `lemmas` the names of
    the library facts that it cites. `rests_on` is every hypothesis that it needs in the end, and `axioms` every axiom.
    `provisos` are the conditions of a `conditional` step, and `pending` the open steps that it was proved from.
    An `open` step may have a `witness` too: a point at which it fails, which the step's doubts keep from refuting it.
    """

    statement: Step | Unread
    verdict: Verdict
    within: tuple[Block, ...] = ()
    reading: Term | None = None
    scope: Scope | None = None
    theorem: Theorem | None = None
    uses: tuple[Hypothesis | Definition | StepResult, ...] = ()
    lemmas: tuple[str, ...] = ()
    rests_on: tuple[Hypothesis | Definition, ...] = ()
    axioms: tuple[str, ...] = ()
    provisos: tuple[Term, ...] = ()
    pending: tuple[StepResult, ...] = ()
    witness: Witness | None = None
    difference: Term | None = None
    follows_from: tuple[StepResult, ...] = ()
    trials: int = 0
    notes: tuple[str, ...] = ()
    # Worded only when asked for, since most runs show no reasons.
    explain: Callable[[], tuple[Reason, ...]] = field(default=tuple, repr=False)
    summarise: Callable[[], str] = field(default=str, repr=False)
    find_repairs: Callable[[], tuple[Repair, ...]] = field(default=tuple, repr=False)

    @cached_property
    def repairs(self) -> tuple[Repair, ...]:
        """Searched for when first asked for."""
        return self.find_repairs()

    def __repr__(self) -> str:
        # The generated one would print every earlier step once for each path to it.
        return f"<{self.verdict} {self.file}:{self.line} {self.text!r}>"

    @property
    def place(self) -> Place:
        return self.statement.place

    @property
    def file(self) -> str:
        return self.place.file

    @property
    def line(self) -> int:
        return self.place.line

    @property
    def text(self) -> str:
        return self.statement.text

    @property
    def display(self) -> Display | None:
        return self.statement.display

    @property
    def expected(self) -> str | None:
        return self.display.expected if self.display else None


@dataclass(frozen=True)
class Error:
    """A fault of the document that belongs to no one step, such as hypotheses that contradict each other."""

    place: Place
    message: str


@dataclass(eq=False)
class DocumentResult:
    document: Document = field(repr=False)
    steps: list[StepResult]
    errors: list[Error] = field(default_factory=list)

    def failures(self) -> list[StepResult]:
        """The steps that fail the run.

        A marker asks that some step of its display has the marked verdict; the display's other steps may be proved.
        """
        met = {step.display for step in self.steps if step.verdict == step.expected}
        return [
            step
            for step in self.steps
            if step.verdict not in ("proved", step.expected) or (step.expected and step.display not in met)
        ]

    @property
    def passed(self) -> bool:
        return not self.errors and not self.failures()
