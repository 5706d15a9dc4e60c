"""Everything that is said about a result, worded here once and kept as plain data. Entry: `diagnose`, `diagnostics`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from verify.check.results import DocumentResult, StepResult
from verify.refute.witness import Witness
from verify.terms import Term, printing
from verify.terms.statements import Declaration, Definition, Hypothesis, Place, Unread

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Detail:
    """One line under a message. `text` is the whole line; `latex` is the same for a page, where it is mathematics."""

    label: str
    text: str
    latex: str = ""


@dataclass(frozen=True)
class Diagnostic:
    """`code` is a verdict, `likely slip`, `error` or the kind of a remark. `step` is the source of the step, if any."""

    severity: Severity
    code: str
    message: str
    place: Place
    step: str = ""
    details: tuple[Detail, ...] = ()


def diagnose(step: StepResult, *, fails: bool = True, verbose: bool = False) -> Diagnostic:
    """`fails` says whether the step fails the run, which only `DocumentResult.failures` can tell."""
    details = [*_evidence(step), *(Detail("note", note) for note in step.notes), *_advice(step)]
    if verbose:
        details = [*_reading(step), *details, *_grounds(step)]
    wrong = step.verdict in ("refuted", "unread") or step.expected is not None
    severity: Severity = "note" if not fails else "error" if wrong else "warning"
    code = "likely slip" if step.verdict == "open" and step.repairs else step.verdict
    return Diagnostic(severity, code, _message(step, fails), step.place, step.text, tuple(details))


def diagnostics(result: DocumentResult, *, verbose: bool = False) -> list[Diagnostic]:
    """What to tell the author: the surest faults first, and each kind in source order. `verbose` lists every step."""
    failing = set(result.failures())
    shown = [step for step in result.steps if verbose or step in failing]
    if not verbose:
        shown.sort(key=_rank)
    return [
        *(Diagnostic("error", "error", error.message, error.place) for error in result.errors),
        *(diagnose(step, fails=step in failing, verbose=verbose) for step in shown),
        *(Diagnostic("note", remark.kind, remark.message, remark.place) for remark in result.document.remarks),
    ]


def _rank(step: StepResult) -> int:
    if step.verdict == "open":
        return 1 if step.repairs else 2 if step.witness else 5
    return {"refuted": 0, "proved": 0, "conditional": 3, "unread": 4}[step.verdict]


def _message(step: StepResult, fails: bool) -> str:
    if isinstance(step.statement, Unread):
        return step.statement.cause
    if step.expected and not fails and step.verdict == step.expected:
        return f"{_finding(step)}, as its marker expects"
    if step.expected and fails:
        return f"{_finding(step)}, but the display is marked `expect {step.expected}`"
    return _finding(step)


def _finding(step: StepResult) -> str:
    match step.verdict:
        case "proved":
            return "this holds"
        case "refuted":
            return "this is false"
        case "conditional" if step.provisos:
            return "this holds wherever it is defined, which the context does not ensure"
        case "conditional":
            return "this holds if an earlier open step does"
    if step.witness:
        return "this fails at a point that the text, as far as it was read, does not rule out"
    passed = f"; it passed {counted(step.trials, 'exact trial')}" if step.trials else ""
    return f"this was neither proved nor refuted{passed}"


def witness_details(witness: Witness) -> Iterator[Detail]:
    for name, value in witness.values:
        yield Detail("at", f"{name.text} = {value.text}", f"{name.latex} = {value.latex}")
    for label, side in zip(("left side", "right side"), witness.sides or (), strict=False):
        yield Detail(label, side.text, side.latex)


def _evidence(step: StepResult) -> Iterator[Detail]:
    if step.witness:
        yield from witness_details(step.witness)
    if step.difference:
        yield _shown("left − right", step.difference)
    yield from (_shown("needs", proviso) for proviso in step.provisos)
    if step.pending:
        yield Detail("rests on", f"the open step on {_lines(step.pending, step)}")
    if step.follows_from:
        yield Detail("follows from", f"the false step on {_lines(step.follows_from, step)}; mend that one first")


def _advice(step: StepResult) -> Iterator[Detail]:
    if isinstance(step.statement, Unread) and step.statement.help:
        yield Detail("help", step.statement.help)
    for repair in step.repairs:
        yield Detail("repair", repair.words)
        yield _shown("which proves", repair.formula)


def _reading(step: StepResult) -> Iterator[Detail]:
    if step.reading is None:
        return
    yield _shown("read as", step.reading)
    for premise in step.scope.context if step.scope else ():
        if isinstance(premise, Declaration) and premise.inferred and premise.variable in step.reading.free:
            text, latex = (printing.declaration(premise.variable, plain) for plain in (True, False))
            yield Detail("inferred", text, latex)
        elif isinstance(premise, Hypothesis) and premise.inferred and premise.formula.free & step.reading.free:
            yield _shown("inferred", premise.formula)


def _grounds(step: StepResult) -> Iterator[Detail]:
    if step.theorem and (summary := step.summarise()):
        yield Detail("why", summary)
    for fact in step.uses:
        yield Detail("uses", f"{_lines([fact], step)}: {fact.text}")
    if step.axioms:
        yield Detail("axioms", ", ".join(step.axioms))


def _shown(label: str, term: Term) -> Detail:
    return Detail(label, printing.text(term), printing.latex(term))


def _lines(sources: Iterable[StepResult | Hypothesis | Definition], step: StepResult) -> str:
    places = (source.place for source in sources)
    named = (f"line {place.line}" + ("" if place.file == step.file else f" of {place.file}") for place in places)
    return ", ".join(dict.fromkeys(named))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
