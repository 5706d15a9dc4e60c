"""From a theorem to a verdict. What is left among its hypotheses decides, and anything unknown is a proviso."""

from collections.abc import Sequence
from functools import lru_cache, partial

from verify.check.closing import Ledger
from verify.check.results import Reason, StepResult
from verify.check.scope import Entry, Scope
from verify.kernel import Theorem
from verify.kernel.certificate import premises
from verify.kernel.claims import finite
from verify.library import Library
from verify.terms import Term
from verify.terms.binding import ordered
from verify.terms.statements import Block, Definition, Hypothesis

Cited = Hypothesis | Definition | StepResult | Block | str


def _statements(entries: Sequence[Entry]) -> dict[Theorem | Term | None, object]:
    """Each statement under its theorem, and under the formula by which it is assumed."""
    return {key: entry.statement for entry in entries for key in (entry.theorem, entry.assumed)}


@lru_cache(maxsize=8)
def _in_force(scope: Scope) -> dict[Theorem | Term | None, object]:
    """Shared between steps: a copy for each would make memory grow with the square of a section's length."""
    return _statements(scope.lasting)


class Citations:
    """Tells which theorems in a proof are facts from elsewhere: a statement in scope, or the name of a library fact."""

    def __init__(self, scope: Scope, offered: Sequence[Entry], library: Library, ledger: Ledger) -> None:
        self._scope, self._offered = scope.representative, _statements(offered)
        self._library, self._ledger = library, ledger

    def _statement(self, key: Theorem | Term) -> object:
        return self._offered.get(key) or _in_force(self._scope).get(key)

    def __call__(self, theorem: Theorem) -> Cited | None:
        source = self._statement(theorem)
        if source is None and theorem.rule == "assume":
            fact = self._library.stating(theorem.conclusion)
            source = fact.name if fact else self._statement(theorem.conclusion) or self._ledger.get(theorem.conclusion)
        return source if isinstance(source, Cited) else None

    def label(self, theorem: Theorem) -> str | None:
        source = self(theorem)
        if source is None or isinstance(source, str):
            return source
        if isinstance(source, Block):
            return source.name or source.title
        kind = (
            "the definition on "
            if isinstance(source, Definition)
            else "the hypothesis on "
            if isinstance(source, Hypothesis)
            else ""
        )
        return f"{kind}line {source.place.line}"

    def within(self, theorems: Sequence[Theorem]) -> list[Cited]:
        found: dict[Cited, None] = {}
        seen: set[Theorem] = set()
        pending = list(theorems)
        while pending:
            if (theorem := pending.pop()) not in seen:
                seen.add(theorem)
                if (source := self(theorem)) is None:
                    pending += premises(theorem.arguments)
                else:
                    found[source] = None
        return list(found)


def _reasons(theorem: Theorem, citations: Citations) -> tuple[Reason, ...]:
    from verify.check.explain import reasons

    return reasons(theorem, citations.label)


def _summary(theorem: Theorem, citations: Citations) -> str:
    from verify.check.explain import summary

    return summary(theorem, citations.label)


def record(
    result: StepResult,
    theorem: Theorem,
    conditions: Sequence[Theorem],
    provisos: Sequence[Term],
    citations: Citations,
    scope: Scope,
    library: Library,
    ledger: Ledger,
) -> None:
    """Enter a proof of the step's reading. `conditions` are the proofs that it is defined; `provisos` have none."""
    assert result.reading is not None and type(theorem) is Theorem
    assert theorem.conclusion is finite(result.reading, claimed=True), "the theorem is not the claim"
    in_force = _in_force(scope.representative)
    rests_on: list[Hypothesis | Definition] = []
    axioms: dict[str, None] = {}
    pending: dict[StepResult, None] = {}
    unmet = dict.fromkeys(provisos)
    for formula in ordered(theorem.hypotheses.union(*(condition.hypotheses for condition in conditions))):
        source = in_force.get(formula) or library.stating(formula) or ledger.get(formula)
        if isinstance(source, Hypothesis | Definition):
            rests_on.append(source)
        elif isinstance(source, Block):
            axioms[f"{source.name or source.title} (assumed in {source.place.file})"] = None
        elif isinstance(source, StepResult):
            pending[source] = None
        elif fact := library.stating(formula):
            axioms.update(dict.fromkeys(fact.axioms))
        else:
            unmet[formula] = None
    cited = citations.within([theorem, *conditions])
    uses = (source for source in cited if isinstance(source, Hypothesis | Definition | StepResult))
    result.verdict = "conditional" if unmet or pending else "proved"
    result.theorem, result.provisos, result.pending = theorem, tuple(unmet), tuple(sorted(pending, key=_position))
    result.rests_on, result.axioms = tuple(sorted(rests_on, key=_position)), tuple(sorted(axioms))
    result.uses = tuple(sorted(uses, key=_position))
    result.lemmas = tuple(sorted(source for source in cited if isinstance(source, str)))
    result.explain, result.summarise = partial(_reasons, theorem, citations), partial(_summary, theorem, citations)


def _position(source: Hypothesis | Definition | StepResult) -> tuple[int, int]:
    return source.place.line, source.place.column
