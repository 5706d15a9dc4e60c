"""The marks that an output folder keeps from run to run, and how overrides bear on them. Entry: `Ledger`."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from verify.files import write_whole
from verify.grade import overrides
from verify.grade.errors import GradeError
from verify.grade.marks import Finding, Graded, Origin, ProblemMark, rounded
from verify.grade.overrides import Override
from verify.grade.submissions import student_key
from verify.grade.titles import problem_key

VERSION = 1
FILE_NAME = "marks.json"
_PLAIN_FIELDS = ("title", "assignment", "bound", "solutions")


@dataclass
class FinalMark:
    """The mark that counts for one problem."""

    checked: ProblemMark
    score: float
    doubts: list[Finding]
    override: Override | None = None


@dataclass
class Standing:
    """The marks that count for one file."""

    graded: Graded
    problems: list[FinalMark]
    doubts: list[Finding]
    override: Override | None = None

    @property
    def origin(self) -> Origin:
        return self.graded.origin

    @property
    def score(self) -> float:
        if self.override and self.override.score is not None:
            return rounded(self.override.score)
        return rounded(sum(problem.score for problem in self.problems))

    @property
    def max_score(self) -> float:
        return rounded(sum(problem.checked.max_score for problem in self.problems))

    @property
    def needs_review(self) -> bool:
        return bool(self.doubts) or any(problem.doubts for problem in self.problems)


@dataclass
class Ledger:
    """`bound` holds, for each override that names no submission, the digest of the file that it first met.

    `solutions` are the model solutions as HTML, if the teacher asked for them to be shown.
    """

    folder: Path
    title: str = ""
    assignment: str = ""
    graded: list[Graded] = field(default_factory=list)
    bound: dict[str, str] = field(default_factory=dict)
    solutions: dict[str, str] = field(default_factory=dict)
    overrides: list[Override] = field(default_factory=list)

    @classmethod
    def load(cls, folder: Path) -> Ledger:
        ledger = cls(folder, overrides=overrides.read_overrides(folder / overrides.FILE_NAME))
        if (path := folder / FILE_NAME).exists():
            try:
                data = json.loads(path.read_text(encoding="utf-8-sig"))
                if data["version"] != VERSION:
                    raise GradeError(f"{path}: version {data['version']!r} is not known; use another folder")
                vars(ledger).update({name: data[name] for name in _PLAIN_FIELDS})
                ledger.graded = [Graded.from_json(item) for item in data["graded"]]
            except (ValueError, LookupError, TypeError):
                raise GradeError(f"{path}: not a file of marks that `verify grade` wrote; move it away") from None
        return ledger

    def save(self) -> None:
        data = {"version": VERSION, **{name: getattr(self, name) for name in _PLAIN_FIELDS}}
        write_whole(self.folder / FILE_NAME, json.dumps({**data, "graded": [asdict(item) for item in self.graded]}))

    def take_in(self, fresh: list[Graded]) -> None:
        """Students who are not among the new marks keep the marks that they had."""
        students = {student_key(item.origin) for item in fresh}
        kept = [item for item in self.graded if student_key(item.origin) not in students]
        self.graded = sorted(kept + fresh, key=lambda item: (item.origin.student, item.origin.file, item.origin.digest))

    def pinned(self, override: Override, file: str = "") -> Override:
        """The override with the student's full name, and the digest of the file that it was decided on."""
        files = [item for item in self.graded if override.student.casefold() in _names(item.origin)]
        if fault := self.fault_of(override, files):
            raise GradeError(f"{self.folder}: {fault}")
        chosen = [item.origin for item in files if item.origin.file.endswith(file)]
        if len(chosen) != 1:
            listed = ", ".join(item.origin.file for item in files)
            raise GradeError(
                f"{self.folder}: give --file with the one of {override.student}'s files that counts: {listed}"
            )
        return replace(override, student=chosen[0].student, submission=chosen[0].digest)

    def fault_of(self, override: Override, files: list[Graded]) -> str:
        """Why the override cannot be applied to these files of its student, if it cannot."""
        if len({student_key(item.origin) for item in files}) != 1:
            return f"{'several students are' if files else 'no student is'} called {override.student!r}"
        problems = [problem for problem in files[0].problems if _is_for(override, problem) or not override.problem]
        if not problems:
            return f"there is no problem called {override.problem!r}"
        most = rounded(sum(problem.max_score for problem in problems))
        return f"{override.score} is more than the {most} points on offer" if not (override.score or 0) <= most else ""

    def standings(self) -> tuple[list[Standing], list[str]]:
        """Each file's marks with the overrides applied, and a line for each override that could not be."""
        by_name: dict[str, list[Graded]] = defaultdict(list)
        for item in self.graded:
            for name in _names(item.origin):
                by_name[name].append(item)
        standings = {id(item): self._unaltered(item) for item in self.graded}
        faults = []
        set_aside: set[int] = set()
        for number, override in enumerate(self.overrides, 1):
            files = by_name[override.student.casefold()]
            if fault := self.fault_of(override, files):
                faults.append(f"{overrides.FILE_NAME}: override {number} was not applied: {fault}")
                for item in files:
                    standings[id(item)].doubts.append(Finding("an override was not applied", faults[-1]))
                continue
            seen = override.submission or self.bound.setdefault(repr(override), files[0].origin.digest)
            meant = [item for item in files if item.origin.digest == seen][:1]
            for item in meant or files:
                _apply(override, standings[id(item)], changed=not meant)
            if meant and not override.problem:
                set_aside = (set_aside | {id(item) for item in files}) - {id(meant[0])}
        return [standing for key, standing in standings.items() if key not in set_aside], faults

    def _unaltered(self, item: Graded) -> Standing:
        doubts = list(item.doubts)
        if item.assignment != self.assignment:
            reason = "marked against an earlier version of the assignment"
            doubts.append(Finding(reason, reason))
        return Standing(item, [FinalMark(mark, mark.score, list(mark.doubts)) for mark in item.problems], doubts)


def _names(origin: Origin) -> set[str]:
    return {name.casefold() for name in (origin.student, origin.id, origin.name) if name}


def _is_for(override: Override, problem: ProblemMark) -> bool:
    return bool(override.problem) and problem_key(override.problem) == problem_key(problem.name)


def _apply(override: Override, standing: Standing, changed: bool) -> None:
    reason = "the submission has changed since its mark was overridden"
    doubts = [Finding(reason, reason)] if changed else []
    if not override.problem:
        standing.override, standing.doubts = override, doubts
    elif standing.override and standing.override.score is not None:
        standing.override = None
    for mark in standing.problems:
        if _is_for(override, mark.checked):
            mark.override, mark.doubts = override, doubts
            mark.score = mark.checked.score if override.score is None else rounded(override.score)
        elif not override.problem:
            mark.doubts = []


def moved(before: Iterable[Standing], after: Iterable[Standing]) -> list[str]:
    """A line for each student whose marks differ."""
    earlier = {(student_key(item.origin), file): item for item in before for file in ("", item.origin.file)}
    lines = []
    for now in after:
        key = student_key(now.origin)
        if then := earlier.get((key, now.origin.file)) or earlier.get((key, "")):
            old = {mark.checked.name: mark.score for mark in then.problems}
            changes = [
                f"{mark.checked.name}: {old.get(mark.checked.name, 'none')} -> {mark.score}"
                for mark in now.problems
                if old.get(mark.checked.name) != mark.score
            ]
            if changes or then.score != now.score:
                detail = f" ({'; '.join(changes)})" if changes else ""
                lines.append(f"{now.origin.student}: {then.score} -> {now.score}{detail}")
    return lines
