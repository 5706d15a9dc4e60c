"""What a teacher does before an assignment goes out. Entry: `audit`, `handout`, and for the student `readability`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from verify.check.document import steps_in
from verify.check.results import DocumentResult
from verify.grade.assignment import Answer, Assignment, Problem
from verify.grade.headings import answers_in
from verify.grade.lines import Setting
from verify.grade.marker import NO_HEADINGS, Marker
from verify.grade.texts import Text
from verify.grade.working_page import environment
from verify.refute import satisfy
from verify.report.outline import Excerpt, outline
from verify.terms.statements import Block, Step, Unread

_COMMENTS = {
    "markdown": re.compile(r"<!--(?!\s*(?:verify|marks)\s*:).*?(?:-->|\Z)", re.DOTALL | re.IGNORECASE),
    "latex": re.compile(r"(?<!\\)(?:\\\\)*%(?![\s%]*(?:verify|marks)\s*:)[^\n]*", re.IGNORECASE),
}


class Check(NamedTuple):
    passed: bool
    message: str


def audit(assignment: Assignment) -> Iterator[Check]:
    marker = Marker(assignment)
    for position, (problem, setting) in enumerate(zip(assignment.problems, marker.settings, strict=True)):
        faults = [*_statement_faults(problem, setting), *_solution_faults(assignment, marker, position)]
        yield from (Check(False, f"{problem.name}: {fault}") for fault in faults)
        if not faults:
            yield Check(True, f"{problem.name}: the hypotheses can be met, and the model solution earns full marks")


def _statement_faults(problem: Problem, setting: Setting) -> Iterator[str]:
    if clash := setting.judge.contradiction(setting.scope):
        listed = "; ".join(f"{item.text} (line {item.place.line})" for item in clash)
        yield f"these hypotheses cannot all hold: {listed}"
    elif satisfy(setting.scope.context) is None:
        yield "no example was found that meets all the hypotheses"
    for result in setting.results:
        if result.verdict != "proved":
            yield f"line {result.line}, which students may use, is {result.verdict}: {result.text}"
    for claim in () if problem.unknowns else problem.claims:
        yield from (f"line {claim.place.line}: {doubt}" for doubt in claim.doubts)
        if witness := setting.judge.counterexample(claim.formula, setting.scope, "quick")[0]:
            point = ", ".join(f"{name.text} = {value.text}" for name, value in witness.values)
            yield f"the claim on line {claim.place.line} is false{f' at {point}' * bool(point)}"


def _solution_faults(assignment: Assignment, marker: Marker, position: int) -> Iterator[str]:
    if (model := assignment.problems[position].model) is None:
        yield "there is no subsection headed Solution"
        return
    mark = marker.mark(position, assignment.text, model)
    if mark.outcome != "full":
        yield f"the model solution earns {mark.score} of {mark.max_score}. {mark.summary}"
    for finding in (*mark.mistakes, *mark.doubts):
        yield f"line {finding.line} of the model solution: {finding.message}: {finding.text}"


def handout(assignment: Assignment) -> str:
    """The assignment without its solutions, and without comments, which may be drafts of them."""
    text = assignment.text.source.text
    for start, end in sorted({problem.hidden for problem in assignment.problems}, reverse=True):
        # A `solution` environment may lie within a problem's own, whose end must stay.
        closing = re.search(r"\\end\{solution\}", text[start:end]) if text.startswith("\\begin", start) else None
        text = text[:start] + text[start + closing.end() if closing else end :]
    comments = _COMMENTS[assignment.text.format]
    return comments.sub(lambda found: re.match(r"\\*%?", found[0])[0], text).rstrip() + "\n"  # type: ignore[index]


def solutions_html(assignment: Assignment) -> dict[str, str]:
    text, pages = assignment.text, {}
    result = DocumentResult(text.document([]), [])
    for problem in assignment.problems:
        if problem.model:
            block = Block("section", problem.name, text.source.place(*problem.hidden, problem.hidden[0]))
            [nodes] = outline([Excerpt(result, [block])], title=problem.name, pictures=False).parts
            pages[problem.name] = str(
                environment().filters["nodes"]([node for node in nodes if node.kind != "heading"])
            )
    return pages


def readability(assignment: Assignment, text: Text) -> Iterator[Check]:
    """Whether each answer can be found and read. It says nothing of whether a step is right."""
    division = answers_in(text, [problem.name for problem in assignment.problems])
    if all(pieces is None for pieces in division.answers):
        yield Check(False, NO_HEADINGS)
        return
    for name in text.unopened:
        yield Check(False, f"{name} will not be opened; copy its text into this file")
    for problem, pieces in zip(assignment.problems, division.answers, strict=True):
        if pieces is None:
            yield Check(False, f"{problem.name}: there is no heading for this problem")
        else:
            yield from _readable(problem, problem.answer(text, pieces))


def _readable(problem: Problem, answer: Answer) -> Iterator[Check]:
    steps = list(steps_in(answer.items))
    unread = [step for step in steps if isinstance(step, Unread)]
    for step in unread:
        yield Check(False, f"{problem.name}, line {step.place.line}: {step.cause}. {step.help}".rstrip())
    doubts = {doubt: step.place.line for step in reversed(steps) if isinstance(step, Step) for doubt in step.doubts}
    for doubt, line in doubts.items():
        yield Check(False, f"{problem.name}, line {line}: {doubt}")
    if not answer.items or not (steps or problem.unknowns):
        wanted = "`Define $V = …$`, or a display" if problem.unknowns else "displayed mathematics, between $$ and $$"
        yield Check(False, f"{problem.name}: nothing here can be marked; write your answer as {wanted}")
    elif not unread and not doubts:
        yield Check(True, f"{problem.name}: readable")
