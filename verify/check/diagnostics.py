"""Everything that is said about a result, worded here once and kept as plain data. Entry: `diagnose`, `diagnostics`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from verify.check.results import DocumentResult, StepResult
from verify.refute import Attack, Witness
from verify.terms import Op, Term, printing
from verify.terms.statements import Declaration, Definition, Hypothesis, Place, Remark, Unread

Severity = Literal["error", "warning", "note"]
INTERNAL_ERROR = "internal error"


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
    code = "likely slip" if _is_likely_slip(step) else step.verdict
    return Diagnostic(severity, code, _message(step, fails), step.place, step.text, tuple(details))


def diagnostics(
    result: DocumentResult, *, verbose: bool = False, attacks: Mapping[StepResult, Attack] | None = None
) -> list[Diagnostic]:
    """What to tell the author: the surest faults first, and each kind in source order. `verbose` lists every step."""
    failing = set(result.failures())
    shown = [step for step in result.steps if verbose or step in failing]
    if not verbose:
        shown.sort(key=_rank)
    remarks = [remark for remark in result.document.remarks if verbose or not cause_of(remark)]
    said = {(step.place.line, step.statement.cause) for step in shown if isinstance(step.statement, Unread)}
    remarks = [remark for remark in remarks if (remark.place.line, remark.message) not in said]
    attacked = [
        _attacked(step, attack) for step, attack in (attacks or {}).items() if attack.witness or attack.tightest
    ]
    return [
        *(Diagnostic("error", "error", error.message, error.place) for error in result.errors),
        *(diagnose(step, fails=step in failing, verbose=verbose) for step in shown),
        *(Diagnostic("note", remark.kind, remark.message, remark.place) for remark in remarks),
        *sorted(attacked, key=lambda said: said.code == INTERNAL_ERROR),
    ]


def _attacked(step: StepResult, attack: Attack) -> Diagnostic:
    details = tuple(
        detail for point in [attack.witness or attack.tightest] if point for detail in witness_details(point)
    )
    if attack.witness:
        message = "this step was proved, yet it is false at this point. The fault is in verify; please report it"
        return Diagnostic("error", INTERNAL_ERROR, message, step.place, step.text, details)
    return Diagnostic("note", "cross-check", attack_summary(attack), step.place, step.text, details)


def attack_summary(attack: Attack) -> str:
    if attack.witness:
        return "a counterexample was found"
    held = f"it passed {counted(attack.trials, 'exact trial')}" if attack.trials else "no point was found to try"
    return held if attack.ratio is None else f"{held}; the tightest ratio of its sides was {attack.ratio:.4g}"


def cause_of(remark: Remark) -> str | None:
    """Why a whole display was not checked, as the rest of a sentence about it; None for any other remark."""
    cause = remark.message.removeprefix("this display ")
    if remark.kind != "not checked" or cause == remark.message:
        return None
    return "is a definition" if cause.startswith("defines") else cause


def _is_likely_slip(step: StepResult) -> bool:
    """A step that lacks only a hypothesis is no slip: the text may state it in words that were not read."""
    return step.verdict == "open" and bool(step.repairs) and not any(repair.assumed for repair in step.repairs)


def _rank(step: StepResult) -> int:
    if step.verdict == "open":
        return 1 if _is_likely_slip(step) else 2 if step.witness else 5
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
        if not repair.assumed:
            yield _shown("then proved", repair.formula)
        elif step.verdict == "open":
            sentence = "verify: " + " ".join(map(_assumption, repair.assumed))
            comment = f"% {sentence}" if step.file.lower().endswith((".tex", ".ltx")) else f"<!-- {sentence} -->"
            yield Detail("help", f"if that is meant, put this line before the display: {comment}")


def _assumption(formula: Term) -> str:
    if formula.op is Op.FORALL:
        return f"Assume ${printing.latex(formula.args[1].args[1])}$ for all ${printing.latex(formula.args[0])}$."
    return f"Assume ${printing.latex(formula)}$."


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
