"""The walk through a document: what each statement adds to the scope, and what each block leaves behind."""

from collections.abc import Callable, Iterator, Sequence

from verify import kernel as k
from verify.check.attempt import is_firm, prove_from
from verify.check.closing import assumed_in_general, closed, variables_of
from verify.check.definitions import entry_for
from verify.check.relevance import relevant
from verify.check.results import DocumentResult, Error, StepResult
from verify.check.scope import Entry, Scope
from verify.check.step import Judge
from verify.kernel import Theorem
from verify.kernel.claims import finite
from verify.prove import QUICK, STEADY
from verify.terms import SortError, Term
from verify.terms.statements import (
    Block,
    Declaration,
    Definition,
    Document,
    Hypothesis,
    Import,
    Statement,
    Step,
    Unread,
)


def steps_in(items: Sequence[Statement]) -> Iterator[Step | Unread]:
    """What gets a verdict, in source order. The claims of an axiom get none."""
    for item in items:
        if isinstance(item, Step | Unread):
            yield item
        elif isinstance(item, Block):
            yield from (step for step in steps_in(item.items) if item.kind != "axiom" or isinstance(step, Unread))


class Walk:
    def __init__(self, judge: Judge, progress: Callable[[StepResult], None]) -> None:
        self.judge, self.progress = judge, progress
        self.results: dict[Step | Unread, StepResult] = {}
        self.errors: dict[Hypothesis, Error] = {}
        self._blocks: list[Block] = []

    def document(self, document: Document) -> DocumentResult:
        self._items(document.items, Scope())
        return DocumentResult(
            document, [self.results[step] for step in steps_in(document.items)], list(self.errors.values())
        )

    def _items(self, items: Sequence[Statement], scope: Scope) -> Scope:
        for item in items:
            for entry in self._entries(item, scope):
                scope = scope.with_entry(entry)
        return scope

    def _entries(self, item: Statement, scope: Scope) -> list[Entry]:
        match item:
            case Declaration():
                return [Entry(item)]
            case Hypothesis():
                formula = finite(item.formula, claimed=False)
                return [Entry(item, k.assume(formula), formula)]
            case Definition():
                return [self._definition(item, scope)]
            case Unread():
                self._report(StepResult(item, "unread", scope=scope))
                return [] if item.display else [Entry(item)]
            case Step():
                return [self._step(item, scope)]
            case Import():
                whole = Block("section", item.document.file, item.place, items=item.document.items)
                return Walk(self.judge, lambda _: None)._block(whole, Scope())
        self._blocks.append(item)
        entries = self._theorem(item, scope) if item.kind in ("theorem", "axiom") else self._block(item, scope)
        self._blocks.pop()
        return entries

    def _report(self, result: StepResult) -> None:
        result.within = tuple(self._blocks)
        self.results[result.statement] = result
        self.progress(result)

    def _definition(self, definition: Definition, scope: Scope) -> Entry:
        def prove(condition: Term, guarded: Entry) -> Theorem | None:
            entries = [entry for entry in relevant(condition, scope.with_entry(guarded)) if is_firm(entry)]
            proof = prove_from(condition, entries, self.judge.library, QUICK)
            if proof or self.judge.counterexample(condition, scope.with_entry(guarded), "quick")[0]:
                return proof
            return prove_from(condition, entries, self.judge.library, STEADY)

        return entry_for(definition, prove)

    def _step(self, step: Step, scope: Scope, argument: Sequence[Scope] = ()) -> Entry:
        if clash := self.judge.contradiction(scope):
            listed = "; ".join(f"{hypothesis.text} (line {hypothesis.place.line})" for hypothesis in clash)
            self.errors.setdefault(clash[-1], Error(clash[-1].place, f"these hypotheses cannot all hold: {listed}"))
        result = self.judge.check(step, scope, argument)
        self._report(result)
        if result.theorem:
            return Entry(result, result.theorem)
        formula = finite(result.reading or step.formula, claimed=False)
        self.judge.ledger[formula] = result
        # A step that fails at some point is not built on, even if doubts keep it from being called refuted.
        return Entry(result, None if result.witness and result.verdict == "open" else k.assume(formula), formula)

    def _carried(self, entries: Sequence[Entry], block: Sequence[Entry], general: bool) -> list[Entry]:
        """The facts among the entries, closed over the block. A refuted one stays behind."""
        carried = []
        for entry in entries:
            if entry.theorem and entry.verdict != "refuted" and isinstance(entry.statement, StepResult | Block):
                try:
                    theorem = closed(entry.theorem, block, self.judge.ledger)
                except (k.Rejected, SortError):
                    continue
                assumed = entry.assumed if isinstance(entry.statement, Block) else None
                carried.append(Entry(entry.statement, theorem, assumed, general=general or entry.general))
        return carried

    def _block(self, block: Block, scope: Scope) -> list[Entry]:
        """A section leaves its theorems behind, and a case or a stray proof its steps."""
        local = self._items(block.items, scope).since(scope)
        return self._carried(
            [entry for entry in local if entry.general or block.kind != "section"], local, general=False
        )

    def _axiom(self, block: Block, step: Step, scope: Scope) -> Entry:
        formula, theorem = assumed_in_general(finite(step.formula, claimed=False), scope.since(Scope()))
        return Entry(block, theorem, formula, general=True)

    def _theorem(self, block: Block, outer: Scope) -> list[Entry]:
        proof = next((item for item in block.items if isinstance(item, Block) and item.kind == "proof"), None)
        scope = self._items([item for item in block.items if not isinstance(item, Step) and item is not proof], outer)
        statement, shown = scope.since(outer), []
        if proof:
            self._blocks.append(proof)
            shown = self._items(proof.items, scope).since(scope)
            self._blocks.pop()
        claims = []
        for step in (item for item in block.items if isinstance(item, Step)):
            claims.append(
                self._axiom(block, step, scope)
                if block.kind == "axiom"
                else self._step(step, scope, self._argument(shown, scope))
            )
            scope = scope.with_entry(claims[-1])
        return self._carried(claims, statement, general=True)

    def _argument(self, shown: list[Entry], scope: Scope) -> list[Scope]:
        """The proof as it stands at its end, less its own assumptions; and then its steps in general form."""
        assumed = [
            entry for entry in shown if isinstance(entry.statement, Hypothesis) and entry.statement.origin == "assume"
        ]
        fixed = frozenset(name for entry in assumed if entry.assumed for name in entry.assumed.free)
        fixed &= {name for entry in shown if isinstance(entry.statement, Declaration) for name in variables_of(entry)}
        dropped: list[Entry] = []
        for entry in shown:
            about_them = (
                entry.assumed
                and not isinstance(entry.statement, StepResult)
                and not fixed.isdisjoint(entry.assumed.free)
            )
            if entry in assumed or about_them or not fixed.isdisjoint(variables_of(entry)):
                dropped.append(entry)
                fixed |= set(variables_of(entry))
        at_the_end = in_general = scope
        for entry in shown:
            if isinstance(entry.statement, StepResult | Block):
                for carried in self._carried([entry], dropped, general=False):
                    at_the_end = at_the_end.with_entry(carried)
            elif entry not in dropped:
                at_the_end = at_the_end.with_entry(entry)
        if all(isinstance(entry.statement, StepResult) or entry in dropped for entry in shown):
            return [at_the_end]
        for carried in self._carried(shown, shown, general=False):
            in_general = in_general.with_entry(carried)
        return [at_the_end, in_general]
