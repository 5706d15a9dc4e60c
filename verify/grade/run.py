"""One run over a class, and the output folder that it leaves. Entry: `grade_class`, `publish`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from verify.files import write_whole
from verify.grade import ledger as stored
from verify.grade import overrides, pages
from verify.grade.assignment import Assignment, load_assignment
from verify.grade.errors import GradeError
from verify.grade.ledger import Ledger, Standing, moved
from verify.grade.marker import Marker
from verify.grade.marks import Graded, ProblemMark, rounded
from verify.grade.release import solutions_html
from verify.grade.submissions import Submission, collect, student_key
from verify.grade.tables import marks_csv
from verify.grade.workers import Failure, Limits, run_jobs, usable_cores

TABLE, CLASS_PAGE = "marks.csv", "index.html"
# A process takes about as long to start as this many submissions take to mark.
_WORTH_A_PROCESS = 8


@dataclass(frozen=True)
class Options:
    workers: int = 0
    limits: Limits = Limits()
    solutions: bool = False
    progress: Callable[[int, int], None] = lambda done, total: None


@dataclass
class Run:
    """`standings` are this run's submissions. `moved` and `faults` are lines for the teacher."""

    standings: list[Standing]
    moved: list[str]
    faults: list[str]


def marked(assignment: Assignment, submissions: Sequence[Submission], options: Options) -> Iterator[Graded]:
    """Each submission with its marks, in no set order."""

    def graded(submission: Submission, marks: Sequence[ProblemMark | Failure]) -> Graded:
        problems = [
            ProblemMark.unmarked(problem.name, rounded(problem.points), mark.reason)
            if isinstance(mark, Failure)
            else mark
            for problem, mark in zip(assignment.problems, marks, strict=True)
        ]
        return Graded(submission.origin, assignment.digest, problems, submission.doubts)

    count, source = len(assignment.problems), assignment.text.source
    yield from (graded(item, [Failure(item.fault)] * count) for item in submissions if item.fault)
    readable = [item for item in submissions if not item.fault]
    workers = options.workers or min(usable_cores(), 1 + len(readable) // _WORTH_A_PROCESS)
    payloads = [(item.origin.file, item.text) for item in readable]
    for number, marks in run_jobs(
        partial(Marker.of, source.file, source.text), payloads, count, workers, options.limits
    ):
        yield graded(readable[number], marks)


def grade_class(assignment_path: Path, paths: Sequence[Path], folder: Path, options: Options = Options()) -> Run:  # noqa: B008
    assignment = load_assignment(assignment_path)
    _claim(folder, paths)
    ledger = Ledger.load(folder)
    submissions = collect(paths, skip=[assignment_path, folder])
    if not submissions:
        raise GradeError(f"{', '.join(map(str, paths))}: no submission was found")
    folder.mkdir(parents=True, exist_ok=True)
    before, old_pages = ledger.standings()[0], pages.page_names(item.origin for item in ledger.graded)
    fresh: list[Graded] = []
    try:
        for graded in marked(assignment, submissions, options):
            fresh.append(graded)
            options.progress(len(fresh), len(submissions))
    except KeyboardInterrupt:
        # Only students with no earlier marks are added, so that no change of marks goes unlisted.
        earlier = {student_key(item.origin) for item in ledger.graded}
        if added := [item for item in fresh if student_key(item.origin) not in earlier]:
            ledger.title, ledger.assignment = ledger.title or assignment.title, ledger.assignment or assignment.digest
            ledger.take_in(added)
            publish(ledger)
        raise
    ledger.title, ledger.assignment = assignment.title, assignment.digest
    ledger.solutions = solutions_html(assignment) if options.solutions else {}
    ledger.take_in(fresh)
    standings, faults = publish(ledger)
    for name in set(old_pages.values()) - set(pages.page_names(item.origin for item in ledger.graded).values()):
        (folder / pages.FOLDER / name).unlink(missing_ok=True)
    origins = {item.origin for item in fresh}
    return Run([item for item in standings if item.origin in origins], moved(before, standings), faults)


def _claim(folder: Path, paths: Sequence[Path]) -> None:
    """Refuses a folder in which a run would overwrite files that are not its own."""
    if folder.exists() and not folder.is_dir():
        raise GradeError(f"{folder}: not a folder")
    if any(folder.resolve() == path.resolve() for path in paths):
        raise GradeError(f"{folder}: this folder holds the submissions; give --out a folder of its own")
    taken = [name for name in (TABLE, CLASS_PAGE, pages.FOLDER) if (folder / name).exists()]
    if taken and not (folder / stored.FILE_NAME).exists():
        raise GradeError(f"{folder / taken[0]}: this was not written by `verify grade`; give --out another folder")


def publish(ledger: Ledger) -> tuple[list[Standing], list[str]]:
    """Saves the marks, and then writes all that is made from them."""
    folder = ledger.folder
    standings, faults = ledger.standings()
    ledger.save()
    overrides.start(folder / overrides.FILE_NAME)
    # Excel reads a CSV file as UTF-8 only if it starts with a byte-order mark.
    table = marks_csv(standings)
    write_whole(folder / TABLE, table.encode("ascii" if table.isascii() else "utf-8-sig"))
    names = pages.page_names(item.origin for item in ledger.graded)
    (folder / pages.FOLDER).mkdir(exist_ok=True)
    for standing in standings:
        page = pages.feedback_page(standing, ledger.title, ledger.solutions)
        write_whole(folder / pages.FOLDER / names[standing.origin], page)
    write_whole(folder / CLASS_PAGE, pages.class_page(standings, ledger.title, names, faults))
    return standings, faults
