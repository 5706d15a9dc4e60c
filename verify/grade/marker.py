"""Marks one submission, problem by problem. Entry: `Marker`, which each worker process makes once."""

import re
from collections.abc import Iterator, Sequence

from verify.grade.answers import Answers
from verify.grade.assignment import Answer, Assignment, Problem, read_assignment
from verify.grade.derivation import Derivations
from verify.grade.findings import Assessment
from verify.grade.headings import Division, answers_in
from verify.grade.judging import ClassJudge
from verify.grade.lines import Setting
from verify.grade.marks import Finding, ProblemMark, rounded
from verify.grade.texts import Text
from verify.grade.titles import problem_key
from verify.grade.working_page import working_html
from verify.library import Library
from verify.read import ReadError

NO_HEADINGS = "no problem heading, such as `## Problem 1`, was found"


class Marker:
    def __init__(self, assignment: Assignment) -> None:
        self.problems = assignment.problems
        library = Library()
        self.settings = [Setting.of(problem.context, ClassJudge(library)) for problem in self.problems]
        self._tasks = [
            Answers(problem, setting) if problem.unknowns else Derivations(problem, setting)
            for problem, setting in zip(self.problems, self.settings, strict=True)
        ]

    @classmethod
    def of(cls, file: str, source: str) -> "Marker":
        return cls(read_assignment(file, source))

    def __call__(self, submission: tuple[str, str], positions: Sequence[int]) -> Iterator[ProblemMark]:
        """The marks for the problems at these positions, given a file's name and text."""
        try:
            text = Text(*submission)
            division = answers_in(text, [problem.name for problem in self.problems])
            fault = NO_HEADINGS if all(pieces is None for pieces in division.answers) else ""
        except ReadError as error:
            fault = str(error).removeprefix(submission[0]).lstrip(": ")
        for position in positions:
            problem = self.problems[position]
            if fault:
                yield ProblemMark.unmarked(problem.name, rounded(problem.points), fault)
            else:
                pieces = division.answers[position]
                mark = self.mark(position, text, None if pieces is None else problem.answer(text, pieces))
                if mark.outcome != "full":
                    mark.doubts += _unseen(problem, text, division, missing=pieces is None)
                yield mark

    def mark(self, position: int, text: Text, answer: Answer | None) -> ProblemMark:
        problem = self.problems[position]
        found = self._tasks[position].assess(answer) if answer else Assessment("none", "No answer was found.")
        score = problem.points * (problem.fractions[found.outcome] if found.share is None else found.share)
        return ProblemMark(
            problem.name,
            rounded(score),
            rounded(problem.points),
            found.outcome,
            found.summary,
            found.mistakes,
            found.doubts,
            working_html(found, text, f"problem-{position + 1}-"),
        )


def _unseen(problem: Problem, text: Text, division: Division, missing: bool) -> Iterator[Finding]:
    """Reasons to think that there is work on this problem which was not looked at."""
    if text.unopened:
        yield Finding("inputs", f"the file inputs {text.unopened[0][:80]}, which is not opened")
    named = rf"\b(?:problem|question|exercise|q)\W{{0,3}}{re.escape(problem_key(problem.name))}\b"
    if missing and (division.strays or re.search(named, text.expanded.text, re.IGNORECASE)):
        where = f"; it may be under {division.strays[0][:80]!r}" if division.strays else ""
        yield Finding("no heading", f"no heading for this problem was recognised{where}")
