"""The verdict on one step: searches for a proof and for a counterexample take turns, from cheap to dear."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from verify import kernel as k
from verify.check.attempt import Attempt, is_firm, is_unrefuted, prove_from
from verify.check.closing import Ledger, without
from verify.check.evidence import Citations, record
from verify.check.memory import Effort, Prover, counterexample
from verify.check.relevance import context_for, relevant
from verify.check.repairs import repairs
from verify.check.results import StepResult
from verify.check.scope import Entry, Scope
from verify.kernel import Theorem
from verify.kernel.claims import core, finite
from verify.kernel.normal import normal
from verify.library import Library
from verify.prove import LIGHT, QUICK, STEADY, THOROUGH, Stage
from verify.refute.witness import Witness
from verify.terms import Op, SortError, Term
from verify.terms import build as b
from verify.terms.statements import Block, Hypothesis, Step, Unread

_MOST_SHOWN_TERMS = 12


@dataclass
class Judge:
    """Checks the steps of one document. The ledger explains the assumptions that belong to no statement in scope."""

    library: Library
    ledger: Ledger = field(default_factory=dict)
    # Each hypothesis that has been examined, with those that it contradicts.
    _clashes: dict[Hypothesis, list[Hypothesis]] = field(default_factory=dict)

    def attempt(self, claim: Term, scope: Scope, using: Callable[[Entry], bool] = is_firm) -> Attempt:
        def hopeless(condition: Term) -> bool:
            return self.counterexample(condition, scope, "quick")[0] is not None

        return Attempt(claim, scope, self.library, self.ledger, using, hopeless)

    def counterexample(self, claim: Term, scope: Scope, effort: Effort) -> tuple[Witness | None, int]:
        return counterexample(claim, scope.context, effort, self.oracle)

    def oracle(self, formula: Term, facts: Sequence[Term]) -> bool:
        """Whether the kernel proves the formula from the facts, as the refuter asks of a witness's infinite tail."""
        given = [k.assume(finite(fact, claimed=False)) for fact in facts]
        theorem = Prover(given, self.library).prove(finite(formula, claimed=True), QUICK + STEADY)
        allowed = {fact.conclusion for fact in given}
        return theorem is not None and all(self.library.stating(rest) for rest in theorem.hypotheses - allowed)

    def contradiction(self, scope: Scope) -> list[Hypothesis]:
        """Hypotheses in scope that cannot all hold, if any are found."""
        if "contradiction" not in scope.memory:
            stated = [entry.statement for entry in scope.lasting if isinstance(entry.statement, Hypothesis)]
            scope.memory["contradiction"] = self._contradiction(scope, stated)
        found = scope.memory["contradiction"]
        assert isinstance(found, list)
        return found

    def _contradiction(self, scope: Scope, stated: list[Hypothesis]) -> list[Hypothesis]:
        known = self._clashes
        fresh = [hypothesis for hypothesis in stated if hypothesis not in known]
        earlier = next((known[hypothesis] for hypothesis in stated if known.get(hypothesis)), [])
        if earlier or not fresh:
            return earlier
        entries = context_for((name for hypothesis in fresh for name in hypothesis.formula.free), scope)[0]
        clash: list[Hypothesis] = []
        if not _plainly_consistent(entries) and not self.counterexample(b.FALSE, scope, "quick")[0]:
            prover = Prover((entry.theorem for entry in entries if entry.theorem), self.library)
            if theorem := prover.finds_a_contradiction(QUICK[:1] + LIGHT):
                used = [entry.statement for entry in entries if entry.assumed in theorem.hypotheses]
                clash = [statement for statement in used if isinstance(statement, Hypothesis)]
        known.update({hypothesis: [] for hypothesis in fresh})
        if clash:
            known[clash[-1]] = clash
        return clash

    def check(self, step: Step, scope: Scope, argument: Sequence[Scope] = ()) -> StepResult:
        """`argument` holds, for a theorem's claim, the ways to see what its proof has shown."""
        result = StepResult(step, "open", reading=step.formula, scope=scope)
        if clash := self.contradiction(scope):
            lines = ", ".join(dict.fromkeys(str(hypothesis.place.line) for hypothesis in clash))
            result.notes = (f"nothing counts as proved here, since the hypotheses on line {lines} cannot all hold",)
            return result
        try:
            self._decide(result, scope, argument or [scope])
            if result.verdict not in ("proved", "conditional"):
                self._try_other_readings(result, step, scope, argument or [scope])
        except (RecursionError, k.TooLarge):
            result.notes += ("the step is too large to check",)
        if result.verdict == "refuted":
            self._weigh_doubts(result, step, scope)
        if result.witness:
            result.difference = self._difference(step.formula, scope)
            result.follows_from = self._earlier_errors(step.formula, scope)
            result.find_repairs = partial(
                repairs, self, result.reading or step.formula, result.witness, (scope, *argument)[-1]
            )
        return result

    def _decide(self, result: StepResult, scope: Scope, argument: Sequence[Scope]) -> None:
        claim, doubted = result.reading, isinstance(result.statement, Step) and bool(result.statement.doubts)
        assert claim is not None
        attempts: dict[tuple[Scope, bool], Attempt] = {}

        def attempt_in(inner: Scope, firm: bool) -> Attempt:
            if (inner, firm) not in attempts:
                attempts[inner, firm] = self.attempt(claim, inner, is_firm if firm else is_unrefuted)
            return attempts[inner, firm]

        def proves(stages: Iterable[Stage], firm: bool = True) -> bool:
            for inner in argument:
                if not firm and all(is_firm(entry) or not is_unrefuted(entry) for entry in relevant(claim, inner)):
                    continue
                if self._conclude(result, attempt_in(inner, firm), stages, scope, inner):
                    return True
            return False

        def refutes(effort: Effort) -> bool:
            result.witness, trials = self.counterexample(claim, scope, effort)
            result.trials += trials
            result.verdict = "refuted" if result.witness else "open"
            return result.witness is not None

        def has_provisos() -> bool:
            return any(attempt.provisos for attempt in attempts.values())

        _ = (
            refutes("recall")
            # A proviso can hide a counterexample: at one index of many, or where a supremum is infinite.
            or (attempt_in(argument[0], True).provisos and refutes("quick"))
            or proves(QUICK[:1])
            or (not attempt_in(argument[0], True).provisos and refutes("quick"))
            or proves(LIGHT + QUICK[1:])
            or (has_provisos() and proves(QUICK, firm=False))
            or proves(STEADY)
            or proves(THOROUGH[:1])
            or refutes("full")
            # In notes that leave things undeclared, what is missing is more often a hypothesis than effort.
            or (not doubted and proves(THOROUGH[1:]))
            or proves(QUICK + LIGHT if doubted else QUICK + STEADY, firm=False)
        )

    def _conclude(
        self, result: StepResult, attempt: Attempt, stages: Iterable[Stage], scope: Scope, inner: Scope
    ) -> bool:
        if (theorem := attempt.run(stages)) is None or attempt.rests_on_an_absurdity(theorem):
            return False
        if attempt.is_vacuous():
            result.notes = ("the step is undefined for every value that the context allows",)
            return True
        theorems: list[Theorem | None] = [theorem, *attempt.conditions]
        if inner is not scope:
            theorems = [proof and self._outside(proof, scope, inner) for proof in theorems]
        if not (proofs := [proof for proof in theorems if proof]) or len(proofs) < len(theorems):
            result.notes = ("the proof names a value that could not be shown to exist",)
            return False
        citations = Citations(inner, attempt.entries, self.library, self.ledger)
        result.notes = ()
        record(result, proofs[0], proofs[1:], attempt.provisos, citations, scope, self.library, self.ledger)
        return True

    def _outside(self, theorem: Theorem, scope: Scope, inner: Scope) -> Theorem | None:
        def exists(claim: Term, name: Term) -> Theorem | None:
            entries = [entry for entry in relevant(claim, inner) if is_firm(entry) and entry.theorem]
            apart = [
                entry
                for entry in entries
                if entry.theorem and all(name not in rest.free for rest in entry.theorem.hypotheses)
            ]
            return prove_from(claim, apart, self.library, QUICK + STEADY)

        try:
            return without(theorem, inner.since(scope), self.ledger, exists)
        except (k.Rejected, SortError):
            return None

    def _try_other_readings(self, result: StepResult, step: Step, scope: Scope, argument: Sequence[Scope]) -> None:
        """Where the notation could mean something else, the step is refuted only if every reading is."""
        for words, formula in step.readings:
            other = StepResult(step, "open", reading=formula, scope=scope)
            self._decide(other, scope, argument)
            if other.verdict != "refuted" and (result.verdict == "refuted" or other.verdict != "open"):
                vars(result).update(vars(other), notes=(*other.notes, f"read with {words}"))
                if other.verdict != "open":
                    return

    def _weigh_doubts(self, result: StepResult, step: Step, scope: Scope) -> None:
        unread = [entry.statement for entry in scope.lasting if isinstance(entry.statement, Unread)]
        doubts = step.doubts or tuple(
            f"the sentence on line {item.place.line} was not read, and may rule this point out" for item in unread
        )
        axioms = [entry for entry in scope.lasting if isinstance(entry.statement, Block)]
        names = context_for(step.formula.free, scope)[1]
        doubts += tuple(
            f"the axiom on line {entry.statement.place.line} may rule this point out"
            for entry in axioms
            if entry.theorem and not names.isdisjoint(entry.theorem.conclusion.free)
        )
        if doubts:
            result.verdict, result.notes = "open", result.notes + doubts

    def _difference(self, claim: Term, scope: Scope) -> Term | None:
        """Left side minus right side of a false identity, if that is short enough to help."""
        facts = (entry.theorem for entry in context_for(claim.free, scope)[0] if entry.theorem)
        difference = Prover(facts, self.library).difference(claim)
        return difference if difference and len(normal(difference)) <= _MOST_SHOWN_TERMS else None

    def _earlier_errors(self, claim: Term, scope: Scope) -> tuple[StepResult, ...]:
        """The refuted steps from which the claim would follow. An absurd one must share a side with it."""
        wrong = [entry for entry in relevant(claim, scope) if not is_unrefuted(entry)]
        for entry in wrong[::-1][:3]:
            attempt = Attempt(claim, scope, self.library, self.ledger, partial(_is_unrefuted_or, entry))
            theorem = attempt.run(QUICK)
            if theorem and entry.assumed in theorem.hypotheses and isinstance(entry.statement, StepResult):
                absurd = prove_from(b.FALSE, attempt.entries, self.library, QUICK)
                if not absurd or set(core(entry.assumed).args) & set(core(claim).args):
                    return (entry.statement,)
        return ()


def _is_unrefuted_or(wrong: Entry, entry: Entry) -> bool:
    return entry is wrong or is_unrefuted(entry)


def _plainly_consistent(entries: list[Entry]) -> bool:
    """Whether each hypothesis only places a variable of its own, as in "Let η > 0" or "Let p ∈ Δ"."""
    placed = []
    for entry in entries:
        if isinstance(entry.statement, Hypothesis):
            relation = core(entry.statement.formula)
            simple = relation.op in (Op.ABOVE, Op.AT_LEAST, Op.MEMBER) and relation.args[1].op in (
                Op.NUMBER,
                Op.SIMPLEX,
            )
            subject = relation.args[0] if simple else relation
            subject = subject.args[0] if subject.op is Op.APPLY else subject
            if entry.statement.origin != "let" or subject.op is not Op.VARIABLE or subject in placed:
                return False
            placed.append(subject)
    return True
