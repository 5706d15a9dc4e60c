"""The page for each student, and the one for the teacher. Entry: `page_names`, `feedback_page`, `class_page`."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote

from verify.check.diagnostics import counted
from verify.grade.ledger import FinalMark, Standing
from verify.grade.marks import Finding, Origin, rounded
from verify.grade.working_page import environment
from verify.report import render_html

FOLDER = "feedback"
_BANDS, _MOST_MISTAKES = 10, 15
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d|", re.IGNORECASE)


@dataclass
class Group:
    """One finding, and each student who has it, with a link and a line."""

    problem: str
    finding: Finding
    students: list[tuple[str, str, int]] = field(default_factory=list)


def page_names(origins: Iterable[Origin]) -> dict[Origin, str]:
    """A file name for each page that is safe on any system, and differs from the others in more than case."""
    names, taken = {}, Counter[str]()
    for origin in origins:
        stem = re.sub(r"[^\w-]+", "_", origin.student).strip("_-")[:50]
        stem += "student" if _RESERVED.fullmatch(stem) else ""
        taken[stem.casefold()] += 1
        names[origin] = f"{stem}.html" if taken[stem.casefold()] == 1 else f"{stem}.{taken[stem.casefold()]}.html"
    return names


def feedback_page(standing: Standing, title: str, solutions: Mapping[str, str]) -> str:
    template = environment().get_template("feedback.html")
    return render_html([], title=title, template=template, standing=standing, solutions=solutions)


def _grouped(found: Iterable[tuple[str, Finding, str, str]]) -> list[Group]:
    groups: dict[tuple[str, str], Group] = {}
    for problem, finding, student, link in found:
        # A doubt with no line, such as an empty file, is one doubt whatever the problem.
        problem = problem if finding.line else ""
        students = groups.setdefault((problem, finding.key), Group(problem, finding)).students
        if not students or students[-1][1].partition("#")[0] != link.partition("#")[0]:
            students.append((student, link, finding.line))
    return sorted(groups.values(), key=lambda group: (-len(group.students), group.problem))


def _bands(standings: Sequence[Standing]) -> list[tuple[str, int, int]]:
    most = max(standing.max_score for standing in standings) or 1
    counts = Counter(min(int(_BANDS * standing.score / most), _BANDS) for standing in standings)
    labels = [f"{rounded(most * k / _BANDS)} to under {rounded(most * (k + 1) / _BANDS)}" for k in range(_BANDS)]
    rows = [(label, counts[k], 100 * counts[k] // max(counts.values())) for k, label in enumerate([*labels, str(most)])]
    return rows[::-1]


def _figures(marks: Sequence[FinalMark]) -> list[float]:
    full = sum(mark.score >= mark.checked.max_score for mark in marks)
    none = sum(mark.score == 0 < mark.checked.max_score for mark in marks)
    mean, doubted = rounded(statistics.fmean(mark.score for mark in marks)), sum(bool(mark.doubts) for mark in marks)
    return [mean, marks[0].checked.max_score, full, len(marks) - full - none, none, doubted]


def overview(standings: Sequence[Standing]) -> str:
    scores, waiting = [standing.score for standing in standings], sum(standing.needs_review for standing in standings)
    return (
        f"{counted(len(standings), 'submission')}: mean {rounded(statistics.fmean(scores))} and median "
        f"{rounded(statistics.median(scores))} of {standings[0].max_score}; {waiting} to review."
    )


def class_page(standings: Sequence[Standing], title: str, names: Mapping[Origin, str], faults: Sequence[str]) -> str:
    by_problem: dict[str, list[FinalMark]] = defaultdict(list)
    doubts: list[tuple[str, Finding, str, str]] = []
    mistakes: list[tuple[str, Finding, str, str]] = []
    students = []
    for standing in standings:
        student, link = standing.origin.student, f"{FOLDER}/{quote(names[standing.origin])}"
        students.append((standing, link, {mark.checked.name: mark.score for mark in standing.problems}))
        doubts += (("", doubt, student, link) for doubt in standing.doubts)
        for number, mark in enumerate(standing.problems, 1):
            by_problem[name := mark.checked.name].append(mark)
            doubts += ((name, doubt, student, f"{link}#problem-{number}") for doubt in mark.doubts)
            mistakes += ((name, mistake, student, f"{link}#problem-{number}") for mistake in mark.checked.mistakes)
    return render_html(
        [],
        title=f"{title}: the class",
        template=environment().get_template("class.html"),
        overview=overview(standings),
        faults=faults,
        bands=_bands(standings),
        problems={name: _figures(marks) for name, marks in by_problem.items()},
        queue=_grouped(doubts),
        mistakes=_grouped(mistakes)[:_MOST_MISTAKES],
        students=students,
    )
