"""A checked document as plain data, which can leave a worker process or become JSON. Entry: `findings_of`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, get_args

from verify.check.diagnostics import (
    INTERNAL_ERROR,
    Diagnostic,
    attack_summary,
    cause_of,
    counted,
    diagnostics,
)
from verify.check.results import DocumentResult, StepResult, Verdict
from verify.refute import Attack, Witness
from verify.terms import printing
from verify.terms.statements import Display, Place

_CHECKED = "checked"


@dataclass
class Findings:
    """`steps` are JSON objects in source order. `source` holds each line that a diagnostic points at.

    `displays` counts those that were `checked`, and the others by cause. `refusal` says why the file was not read,
    and `fault` what went wrong in the checker itself.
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
    fault: str = ""
    certificates: dict[str, Any] = field(default_factory=dict)

    def source_of(self, diagnostic: Diagnostic) -> str | None:
        return self.source.get((diagnostic.place.file, diagnostic.place.line))


def findings_of(
    result: DocumentResult,
    *,
    attacks: Mapping[StepResult, Attack] | None = None,
    verbose: bool = False,
    repairs: bool = True,
) -> Findings:
    """Without `repairs`, none is searched for."""
    document, attacks = result.document, attacks or {}
    failing = {*result.failures(), *(step for step, attack in attacks.items() if attack.witness)}
    for step in result.steps:
        if not repairs or not (verbose or step in failing):
            step.find_repairs = tuple
    said = diagnostics(result, verbose=verbose, attacks=attacks)
    lines = {file: text.split("\n") for file, text in {**document.included, document.file: document.text}.items()}
    places = [(item.place.file, item.place.line) for item in said]
    return Findings(
        document.file,
        steps=[_step(step, step not in failing) | _attack(attacks.get(step)) for step in result.steps],
        diagnostics=said,
        source={(file, line): lines[file][line - 1] for file, line in places if line <= len(lines.get(file, ()))},
        errors=[_at(error.place, message=error.message) for error in result.errors],
        remarks=[_at(remark.place, kind=remark.kind, message=remark.message) for remark in document.remarks],
        displays=_displays(result),
        passed=not failing and not result.errors,
    )


def _at(place: Place, **fields: object) -> dict[str, Any]:
    return {"file": place.file, "line": place.line, "column": place.column, **fields}


def _step(step: StepResult, passed: bool) -> dict[str, Any]:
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
        witness=_point(step.witness),
        difference=step.difference and printing.text(step.difference),
        follows_from=[earlier.line for earlier in step.follows_from],
        repairs=[{"edit": repair.words, "proves": printing.text(repair.formula)} for repair in step.repairs],
        trials=step.trials if step.verdict == "open" and not step.witness else None,
        notes=list(step.notes),
        **{name: getattr(step.statement, name, None) for name in ("cause", "help")},
    )


def _point(witness: Witness | None) -> dict[str, Any] | None:
    if witness is None:
        return None
    sides = [side.text for side in witness.sides] if witness.sides else None
    return {"values": {name.text: value.text for name, value in witness.values}, "sides": sides}


def _attack(attack: Attack | None) -> dict[str, Any]:
    if attack is None:
        return {}
    points = {"counterexample": _point(attack.witness), "tightest": _point(attack.tightest)}
    return {"cross_check": {"summary": attack_summary(attack), "trials": attack.trials, "ratio": attack.ratio} | points}


def _displays(result: DocumentResult) -> Counter[str]:
    """A display counts as checked if a step of it was read."""
    verdicts: dict[Display, set[str]] = {}
    for step in result.steps:
        if step.display and not step.display.inline:
            verdicts.setdefault(step.display, set()).add(step.verdict)
    counts = Counter("was not understood" if found == {"unread"} else _CHECKED for found in verdicts.values())
    return counts + Counter(filter(None, map(cause_of, result.document.remarks)))


def passed(files: Sequence[Findings]) -> bool:
    return any(file.steps for file in files) and all(file.passed for file in files)


def as_json(files: Sequence[Findings]) -> dict[str, Any]:
    unchecked = [{"file": file.file, "message": why} for file in files if (why := file.refusal or file.fault)]
    return {
        "steps": [step for file in files for step in file.steps],
        "errors": [*unchecked, *(error for file in files for error in file.errors)],
        "remarks": [remark for file in files for remark in file.remarks],
        "displays": dict(sum((file.displays for file in files), Counter())),
        "passed": passed(files),
    }


def closing_lines(files: Sequence[Findings]) -> list[str]:
    """What was left out and what the cross-check found, if there is anything to say, and then the summary."""
    lines = []
    displays: Counter[str] = sum((file.displays for file in files), Counter())
    if others := [f"{cause} ({count:,})" for cause, count in displays.most_common() if cause != _CHECKED]:
        share = f"{displays[_CHECKED]:,} of {counted(displays.total(), 'display')}"
        lines.append(f"Checked {share}. Each of the others {', or '.join(others)}.")
    if attacks := [step["cross_check"] for file in files for step in file.steps if "cross_check" in step]:
        broken = sum(attack["counterexample"] is not None for attack in attacks)
        outcome = f"{INTERNAL_ERROR.upper()}, {broken:,} failed" if broken else "none failed"
        trials = counted(sum(attack["trials"] for attack in attacks), "exact trial")
        lines.append(f"Cross-checked {counted(len(attacks), 'proved step')} with {trials}: {outcome}.")
    return [*lines, summary(files)]


def summary(files: Sequence[Findings]) -> str:
    """One line for a whole run."""
    steps = [step for file in files for step in file.steps]
    where = f"in {counted(sum(not (file.refusal or file.fault) for file in files), 'file')}"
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
