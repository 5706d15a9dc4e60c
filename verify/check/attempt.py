"""One try at a claim from chosen facts: its definedness first, then the claim. Entry: `Attempt`."""

from collections.abc import Callable, Iterable, Sequence

from verify import kernel as k
from verify.check.closing import Ledger, closed, variables_of
from verify.check.definitions import all_obligations
from verify.check.memory import Prover
from verify.check.relevance import context_for, relevant
from verify.check.scope import Entry, Scope
from verify.kernel import Theorem
from verify.kernel.claims import finite, is_faithful
from verify.library import Library
from verify.prove import AT_A_GLANCE, QUICK, STEADY, Stage
from verify.terms import BINDERS, EXTREMA, INTEGER, Op, Term
from verify.terms.binding import subterms
from verify.terms.statements import Declaration


def is_firm(entry: Entry) -> bool:
    return entry.verdict == "proved"


def is_unrefuted(entry: Entry) -> bool:
    return entry.verdict != "refuted"


def _for_every_value(claim: Term, entries: list[Entry], scope: Scope, ledger: Ledger) -> list[Entry]:
    """Earlier steps for all values of a variable, where the claim ranges over them: "take the maximum over x"."""
    behind = context_for(claim.free, scope)[0]
    formulas = [claim, *(entry.assumed for entry in behind if entry.assumed and variables_of(entry))]
    nodes = (
        [node for node in subterms(*formulas) if node.op in BINDERS]
        if any(formula.height for formula in formulas)
        else []
    )
    sorts = {node.args[0].sort for node in nodes if node.op in EXTREMA}
    sorts.update(
        node.args[0].sort for node in subterms(claim) if node.op is Op.FORALL and node.args[0].sort is not INTEGER
    )
    general = []
    for declared in scope.lasting if sorts else ():
        statement = declared.statement
        if not isinstance(statement, Declaration) or statement.variable.sort not in sorts:
            continue
        if any(statement.variable in name.sort.free for name in claim.free):
            continue
        if any(statement.variable in name.sort.free for entry in scope.lasting for name in variables_of(entry)):
            continue
        names, block = {statement.variable}, [declared]
        for entry in scope.lasting:
            if entry.assumed and not entry.general and not names.isdisjoint(entry.assumed.free):
                names.update(variables_of(entry))
                block.append(entry)
        for entry in entries:
            if entry.theorem and not entry.assumed and not names.isdisjoint(entry.theorem.conclusion.free):
                general.append(Entry(entry.statement, closed(entry.theorem, block, ledger), general=True))
    return general


class Attempt:
    """`entries` are the facts on offer, and `provisos` the conditions of the claim that could not be proved from them.

    `hopeless` spares the dearer searches on a condition that is known to fail.
    """

    def __init__(
        self,
        claim: Term,
        scope: Scope,
        library: Library,
        ledger: Ledger,
        using: Callable[[Entry], bool] = is_firm,
        hopeless: Callable[[Term], bool] = lambda _: False,
    ) -> None:
        self.goal = finite(claim, claimed=True)
        self.entries = [entry for entry in relevant(claim, scope) if using(entry)]
        self.entries += _for_every_value(claim, self.entries, scope, ledger)
        self._prover = Prover((entry.theorem for entry in self.entries if entry.theorem), library)
        self.provisos: list[Term] = []
        self.conditions: list[Theorem] = []
        self._prover.mention(claim)
        for condition in all_obligations(claim, scope):
            plain = self._prover.prove(condition, [AT_A_GLANCE])
            proof = plain or self._prover.prove(condition, QUICK)
            if proof := proof or (None if hopeless(condition) else self._prover.prove(condition, STEADY)):
                self.conditions.append(proof)
            else:
                self.provisos.append(condition)
            if not plain or condition.height:
                self._prover.learn(proof or k.assume(condition))

    def run(self, stages: Iterable[Stage]) -> Theorem | None:
        theorem = self._prover.prove(self.goal, stages)
        return theorem if theorem and all(map(is_faithful, (self.goal, *theorem.hypotheses))) else None

    def rests_on_an_absurdity(self, theorem: Theorem) -> bool:
        """Whether the theorem uses an open step that contradicts the other facts, and so would give anything."""
        doubtful = {entry.assumed for entry in self.entries if entry.verdict == "open"} & theorem.hypotheses
        clash = self._prover.finds_a_contradiction(QUICK[:1]) if doubtful else None
        return clash is not None and not doubtful.isdisjoint(clash.hypotheses)

    def is_vacuous(self) -> bool:
        """Whether the provisos can be shown never to hold, so that anything would follow from them."""
        return bool(self.provisos) and self._prover.finds_a_contradiction(QUICK) is not None


def prove_from(goal: Term, entries: Sequence[Entry], library: Library, stages: Iterable[Stage]) -> Theorem | None:
    return Prover((entry.theorem for entry in entries if entry.theorem), library).prove(goal, stages)
