"""A checked document as plain data, which can leave a worker process or become JSON. Entry: `findings_of`, `summary`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, get_args

from verify.check.diagnostics import Diagnostic, counted, diagnostics
from verify.check.results import DocumentResult, StepResult, Verdict
from verify.terms import printing
from verify.terms.statements import Display, Place


@dataclass
class Findings:
    """`steps` are JSON objects in source order. `source` holds each line that a diagnostic points at.

    `displays` counts those that were `checked`, and the others by cause. `refusal` says why the file was not read.
    """

    file: str
    steps: list[dict[str, Any]] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    source: dict[tuple[str, int], str] = field(default_factory=dict)
    errors: list[dict[str, Any]] = field(default_factory=list)
    remarks: list[dict[str, Any]] = field(default_factory=list)
    displays: Counter[str] = field(default_factory=Counter)
    passed: bool = False
    refusal: str = ""


def findings_of(result: DocumentResult, *, verbose: bool = False) -> Findings:
    document, failing = result.document, set(result.failures())
    said = diagnostics(result, verbose=verbose)
    lines = {file: text.split("\n") for file, text in {**document.included, document.file: document.text}.items()}
    places = [(item.place.file, item.place.line) for item in said]
    return Findings(
        document.file,
        steps=[_step(step, step not in failing) for step in result.steps],
        diagnostics=said,
        source={(file, line): lines[file][line - 1] for file, line in places if line <= len(lines.get(file, ()))},
        errors=[_at(error.place, message=error.message) for error in result.errors],
        remarks=[_at(remark.place, kind=remark.kind, message=remark.message) for remark in document.remarks],
        displays=_displays(result),
        passed=result.passed,
    )


def _at(place: Place, **fields: object) -> dict[str, Any]:
    return {"file": place.file, "line": place.line, "column": place.column, **fields}


def _step(step: StepResult, passed: bool) -> dict[str, Any]:
    witness = step.witness and {
        "values": {name.text: value.text for name, value in step.witness.values},
        "sides": step.witness.sides and [side.text for side in step.witness.sides],
    }
    return _at(
        step.place,
        text=step.text,
        verdict=step.verdict,
        expected=step.expected,
        passed=passed,
        reading=step.reading and printing.text(step.reading),
        uses=[fact.place.line for fact in step.uses],
        lemmas=list(step.lemmas),
        axioms=list(step.axioms),
        provisos=list(map(printing.text, step.provisos)),
        pending=[earlier.line for earlier in step.pending],
        witness=witness,
        difference=step.difference and printing.text(step.difference),
        follows_from=[earlier.line for earlier in step.follows_from],
        repairs=[{"edit": repair.words, "proves": printing.text(repair.formula)} for repair in step.repairs],
        trials=step.trials,
        notes=list(step.notes),
        **{name: getattr(step.statement, name, None) for name in ("cause", "help")},
    )


def _displays(result: DocumentResult) -> Counter[str]:
    verdicts: dict[Display, set[str]] = {}
    for step in result.steps:
        if step.display and not step.display.inline:
            verdicts.setdefault(step.display, set()).add(step.verdict)
    return Counter("unread" if found == {"unread"} else "checked" for found in verdicts.values())


def summary(files: Sequence[Findings]) -> str:
    """One line for a whole run."""
    steps = [step for file in files for step in file.steps]
    where = f"in {counted(sum(not file.refusal for file in files), 'file')}"
    if not steps:
        return f"No step to check {where}. A step is a relation in displayed mathematics, such as $$a + b = b + a$$."
    tally = Counter((step["verdict"], step["verdict"] == step["expected"]) for step in steps)
    parts = [
        f"{tally[verdict, marked]:,} {verdict}{' as expected' * marked}"
        for verdict in get_args(Verdict)
        for marked in (False, True)
        if tally[verdict, marked]
    ]
    return f"{counted(len(steps), 'step')} {where}: {', '.join(parts)}."
