"""An assignment's problems, each with its context, task and model solution. Entry: `load_assignment`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from verify.grade.errors import GradeError
from verify.grade.marks import Outcome
from verify.grade.submissions import digest
from verify.grade.texts import Prose, Section, Text
from verify.grade.titles import problem_key, split_points
from verify.read import ReadError
from verify.read.pieces import Mark, Piece, Word
from verify.read.scope import Scope
from verify.read.source import load
from verify.terms.statements import Declaration, Hypothesis, Statement, Step, Unread

_SOLUTION = re.compile(r"(?:model |sample )?(?:solution|answer)s?\b", re.IGNORECASE)
# `**Solution.**`, `\paragraph{Solution}` and `\begin{solution}` are no headings to the reader, but must hide as well.
_SET_OFF = re.compile(r"(?:\*\*?|__?|\\(?:textbf|textit|emph|paragraph)\*?\{)\Z")
_FRACTIONS = re.compile(r"(?:<!--|%)\s*marks\s*:(.*?)(?:-->|$)", re.IGNORECASE | re.MULTILINE)
_FRACTION = re.compile(r"\s*(slip|partial)\s*=?\s*(\d{1,9}(?:/[1-9]\d{0,8}|\.\d{1,9})?)\s*", re.IGNORECASE)
_DEFAULT_FRACTIONS: dict[Outcome, Fraction] = {
    "full": Fraction(1),
    "slip": Fraction(2, 3),
    "partial": Fraction(1, 3),
    "none": Fraction(0),
}


@dataclass
class Answer:
    """What a student, or the model solution, wrote for one problem."""

    items: list[Statement]
    prose: list[Prose]


@dataclass
class Problem:
    """`context` is in force for the `claims`, and `names` is the reader's scope there.

    A `Find` task has `unknowns`, and `domain` holds what its sentence asks of them besides the claims.
    `hidden` is the span of the source that holds the model solution.
    """

    name: str
    points: float
    line: int
    names: Scope
    fractions: dict[Outcome, Fraction]
    context: list[Statement]
    claims: list[Step]
    unknowns: list[Declaration] = field(default_factory=list)
    domain: list[Hypothesis] = field(default_factory=list)
    model: Answer | None = None
    hidden: tuple[int, int] = (0, 0)

    def answer(self, text: Text, pieces: Sequence[Piece]) -> Answer:
        return Answer(text.read(pieces, self.names)[0], list(text.prose(pieces)))


@dataclass
class Assignment:
    text: Text
    title: str
    digest: str
    problems: list[Problem]


def load_assignment(path: Path) -> Assignment:
    try:
        return read_assignment(str(path), load(path))
    except ReadError as error:
        raise GradeError(str(error)) from None


def read_assignment(file: str, source: str) -> Assignment:
    text = Text(file, source)
    sections = text.sections(_with_solution_headings(text))
    starts = [k for k, section in enumerate(sections) if split_points(section.heading.title)[1] is not None]
    starts = [k for k in starts if not any(other in starts for other in _below(sections, k))]
    if not starts:
        raise GradeError(f"{file}: no heading ends in `(N points)`, so there is no problem to mark")
    problems = [_problem(text, sections, start, starts) for start in starts]
    for number, problem in enumerate(problems):
        if twin := next((p for p in problems[:number] if problem_key(p.name) == problem_key(problem.name)), None):
            raise GradeError(f"{file}:{problem.line}: this heading cannot be told from that on line {twin.line}")
    titled = re.search(r"\\title\{([^{}\\]*)\}", text.source.text)
    title = titled[1] if titled else sections[1].heading.title if starts[0] > 1 else Path(file).stem
    return Assignment(text, split_points(title)[0], digest(text.source.text.encode()), problems)


def _with_solution_headings(text: Text) -> list[Piece]:
    pieces: list[Piece] = []
    for piece in text.pieces:
        opener = _SET_OFF.search(text.expanded.text, max(piece.start - 12, 0), piece.start)
        if isinstance(piece, Word) and piece.text == "solution" and piece.capital and opener:
            piece = Mark("heading", opener.start(), piece.end, "Solution", level=9)
        elif isinstance(piece, Mark) and piece.environment and piece.title == "Solution" and not piece.closes:
            piece = Mark("heading", piece.start, piece.end, "Solution", level=9)
        pieces.append(piece)
    return pieces


def _below(sections: list[Section], position: int) -> range:
    """The positions of a section's subsections."""
    later = range(position + 1, len(sections))
    end = next((k for k in later if sections[k].level <= sections[position].level), len(sections))
    return range(position + 1, end)


def _bodies(sections: Sequence[Section]) -> list[Piece]:
    return [piece for section in sections for piece in (Mark("item", 0, 0), *section.pieces)]


def _fractions(text: Text, spans: Sequence[tuple[int, int]]) -> dict[Outcome, Fraction]:
    fractions = dict(_DEFAULT_FRACTIONS)
    for comment in (match for span in spans for match in _FRACTIONS.finditer(text.source.text, *span)):
        for part in re.split("[,;]", comment[1]):
            match = _FRACTION.fullmatch(part)
            if not match or Fraction(match[2]) > 1:
                place = text.source.where(comment.start())
                raise GradeError(f"{place}: write fractions from 0 to 1, as in `marks: slip = 3/4, partial = 1/2`")
            fractions["slip" if match[1].lower() == "slip" else "partial"] = Fraction(match[2])
    return fractions


def _problem(text: Text, sections: list[Section], start: int, starts: list[int]) -> Problem:
    def offset(position: int) -> int:
        if position < len(sections):
            return text.offset(sections[position].heading.start)
        end = text.source.text.rfind("\\end{document}") if text.format == "latex" else -1
        return end if end > 0 else len(text.source.text)

    heading, following = sections[start].heading, next((k for k in starts if k > start), len(sections))
    name, points = split_points(heading.title)
    line = text.expanded.place(heading.start, heading.end).line
    split = next((k for k in range(start + 1, following) if _SOLUTION.match(sections[k].heading.title)), None)
    end = min(following, max(_below(sections, start).stop, _below(sections, split).stop if split else 0))
    parents = [k for k in range(1, start) if start in _below(sections, k)]
    if parents and problem_key(sections[parents[-1]].heading.title).isdigit() and not re.search(r"\d", name):
        name = f"{split_points(sections[parents[-1]].heading.title)[0]} {name}"
    shared = [
        k for k in range(start) if k in parents or (k < starts[0] and not _SOLUTION.match(sections[k].heading.title))
    ]
    own = _bodies(sections[start : split or end])
    words = [piece for piece in own if isinstance(piece, Word)]
    asks = [word for word in words if word.text in ("show", "prove", "find")]
    ask = next((word for word in asks if word.capital), asks[0] if asks else None)
    asked_at = ask.start if ask else heading.start
    hint = next((word.start for word in words if word.text == "hint" and word.start > asked_at), None)
    stated = [piece for piece in own if hint is None or piece.start < hint]
    items, names = text.read(_bodies([sections[k] for k in shared]) + stated)
    if unread := next((item for item in items if isinstance(item, Unread)), None):
        raise GradeError(f"{unread.place.file}:{unread.place.line}: {unread.cause}. {unread.help}")
    fractions = _fractions(text, [(0, offset(starts[0])), (offset(start), offset(end))])
    problem = Problem(name, points or 0, line, names, fractions, items, [])
    _separate_task(problem, text.offset(asked_at), finding=bool(ask and ask.text == "find"))
    if not problem.claims:
        advice = "Write `Show that` or `Find … such that`, and then a displayed formula"
        raise GradeError(f"{text.source.file}:{line}: {name} asks for nothing that can be checked. {advice}")
    if split:
        problem.model = problem.answer(text, text.flat(sections[split:end]))
        problem.hidden = offset(split), offset(end)
    return problem


def _separate_task(problem: Problem, asked_at: int, finding: bool) -> None:
    """Takes what is asked out of the context."""
    task = [item for item in problem.context if item.place.end > asked_at]
    problem.claims = [item for item in task if isinstance(item, Step)]
    if finding:
        declared = (item for item in task if isinstance(item, Declaration))
        problem.unknowns = [item for item in declared if item.variable not in problem.names.dimensions]
        sought = {item.variable for item in problem.unknowns}
        problem.domain = [item for item in task if isinstance(item, Hypothesis) and item.formula.free & sought]
    problem.context = [item for item in problem.context if item not in (*problem.claims, *problem.domain)]
