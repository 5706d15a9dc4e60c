"""The commands on homework: `verify grade`, `override`, `gradebook`, `assignment`, `readable` and `autograde`."""

import json
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from verify.files import write_whole
from verify.terminal import printable

if TYPE_CHECKING:
    from verify.grade.ledger import Ledger
    from verify.grade.release import Check

AssignmentFile = Annotated[Path, typer.Argument(metavar="ASSIGNMENT", help="The problems, with their model solutions.")]
Folder = Annotated[Path, typer.Argument(metavar="FOLDER", help="The folder that `verify grade` wrote.")]

_MOST_LISTED = 40
# Gradescope's smallest machine has 768 MB and allows ten minutes.
_AUTOGRADER_MEGABYTES, _AUTOGRADER_SECONDS, _AUTOGRADER_FILES = 600, 400, 3


def grade(
    assignment: AssignmentFile,
    submissions: Annotated[
        list[Path], typer.Argument(metavar="SUBMISSION...", help="Files, folders and zip archives.")
    ],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FOLDER", help="Where marks and feedback are kept.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object with every mark.")] = False,
    solutions: Annotated[
        bool, typer.Option("--show-solutions", help="Put the model solutions in the feedback.")
    ] = False,
    workers: Annotated[int, typer.Option(min=0, max=60, help="Processes to use; 0 is one for each core.")] = 0,
    time_limit: Annotated[float, typer.Option(min=0.001, max=86_400, help="Seconds for one answer.")] = 30,
    memory_limit: Annotated[int, typer.Option(min=1, max=1 << 20, help="Megabytes for one process.")] = 1500,
) -> None:
    """Mark a class's homework, with feedback for each student."""
    from verify.grade import pages, run, tables
    from verify.grade.workers import Limits

    def progress(done: int, total: int) -> None:
        if sys.stderr.isatty():
            typer.echo(f"\r{f'Marked {done} of {total}' if done < total else '':30}\r", nl=False, err=True)

    options = run.Options(workers, Limits(time_limit, memory_limit), solutions, progress)
    with _refusing_bad_input():
        result = run.grade_class(assignment, submissions, out, options)
    _say((f"warning: {fault}" for fault in result.faults), err=True)
    if as_json:
        typer.echo(json.dumps({"submissions": list(map(tables.as_json, result.standings)), "moved": result.moved}))
        return
    width = min(max((len(standing.origin.student) for standing in result.standings), default=0), 30)
    for standing in result.standings if len(result.standings) <= _MOST_LISTED else ():
        reasons = f"  review: {' | '.join(tables.review_reasons(standing))}" * standing.needs_review
        _say([f"{standing.origin.student:{width}}  {standing.score:>5} / {standing.max_score}{reasons}"])
    _say(["", "Marks that moved:", *(f"  {line}" for line in result.moved)] if result.moved else [])
    _say(["", pages.overview(result.standings), f"Open {out / run.CLASS_PAGE}; the marks are in {out / run.TABLE}."])


def override(
    folder: Folder,
    students: Annotated[list[str], typer.Argument(metavar="STUDENT...", help="As in marks.csv, or a course id.")],
    problem: Annotated[str, typer.Option(help="Its number or name. Without it, the whole submission.")] = "",
    score: Annotated[float | None, typer.Option(min=0, help="Without it, the checker's mark is confirmed.")] = None,
    comment: Annotated[str, typer.Option(help="Shown to the student.")] = "",
    file: Annotated[str, typer.Option(help="The file that counts, where a student has several.")] = "",
) -> None:
    """Set or confirm marks by hand. They survive a regrade."""
    from verify.grade import overrides, run
    from verify.grade.ledger import moved

    with _refusing_bad_input():
        ledger = _ledger(folder)
        before = ledger.standings()[0]
        entries = [ledger.pinned(overrides.Override(student, problem, score, comment), file) for student in students]
        for entry in entries:
            overrides.append(folder / overrides.FILE_NAME, entry)
        after, faults = run.publish(_ledger(folder))
    _say((f"warning: {fault}" for fault in faults), err=True)
    _say([*moved(before, after), f"Recorded in {folder / overrides.FILE_NAME}."])


def gradebook(
    folder: Folder,
    export: Annotated[
        Path, typer.Argument(metavar="EXPORT", help="Your Canvas gradebook or Moodle worksheet, as CSV.")
    ],
    column: Annotated[str, typer.Option(help="The heading of the column to fill, if that is not plain.")] = "",
    provisional: Annotated[bool, typer.Option("--provisional", help="Also fill in marks that await review.")] = False,
) -> None:
    """Fill the marks into a copy of your Canvas or Moodle export."""
    from verify.grade import run
    from verify.grade.gradebook import read_gradebook

    with _refusing_bad_input():
        ledger = _ledger(folder)
        book = read_gradebook(export, ledger.title, column)
        standings, faults = run.publish(ledger)
        text, notes = book.filled(standings, provisional)
        _write(output := folder / f"{book.system}-import.csv", text, export)
    _say((f"warning: {note}" for note in (*faults, *notes)), err=True)
    _say([f"Filled in the column {book.rows[0][book.column]!r}. Import {output} into {book.system.title()}."])


def assignment(
    file: AssignmentFile,
    handout: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a copy without the solutions.")] = None,
    gradescope: Annotated[Path | None, typer.Option(metavar="ZIP", help="Write a Gradescope autograder.")] = None,
) -> None:
    """Check an assignment before it goes out, and write its handout or autograder."""
    from verify.grade import release
    from verify.grade.assignment import load_assignment
    from verify.grade.gradescope import autograder

    with _refusing_bad_input():
        read = load_assignment(file)
        passed = _report(release.audit(read))
        if handout:
            _write(handout, release.handout(read), file)
        if gradescope:
            _write(gradescope, autograder(read.text.source.text, read.text.format == "latex"), file)
    _say(f"Wrote {path}." for path in (handout, gradescope) if path)
    raise typer.Exit(0 if passed else 1)


def readable(
    handout: Annotated[Path, typer.Argument(metavar="HANDOUT", help="The assignment, as it was handed out.")],
    submission: Annotated[Path, typer.Argument(metavar="SUBMISSION", help="Your answers, in Markdown or LaTeX.")],
) -> None:
    """Check that your homework can be read, before you hand it in. It gives no marks."""
    from verify.grade import release
    from verify.grade.assignment import load_assignment
    from verify.grade.texts import Text
    from verify.read.source import load

    with _refusing_bad_input():
        passed = _report(release.readability(load_assignment(handout), Text(str(submission), load(submission))))
    raise typer.Exit(0 if passed else 1)


def autograde(assignment: AssignmentFile, submission: Path, results: Path) -> None:
    """Mark one student's folder and write Gradescope's results.json. The autograder runs this."""
    from verify.grade import gradescope, run
    from verify.grade.assignment import load_assignment
    from verify.grade.ledger import Ledger
    from verify.grade.marks import Origin
    from verify.grade.submissions import Submission, collect
    from verify.grade.workers import Limits

    started = time.monotonic()
    with _refusing_bad_input():
        read = load_assignment(assignment)
        found = collect([submission]) or [Submission(Origin("", "nothing", ""), fault="no file was handed in")]
        files = [item for item in found if not item.fault][:_AUTOGRADER_FILES] or found[:1]
        seconds = min(_AUTOGRADER_SECONDS / (len(files) * len(read.problems)), 60)
        graded = list(run.marked(read, files, run.Options(1, Limits(seconds, _AUTOGRADER_MEGABYTES))))
        standings = Ledger(submission, assignment=read.digest, graded=graded).standings()[0]
        results.parent.mkdir(parents=True, exist_ok=True)
        write_whole(results, json.dumps(gradescope.results(standings, time.monotonic() - started), indent=1))


def _ledger(folder: Path) -> "Ledger":
    from verify.grade.errors import GradeError
    from verify.grade.ledger import Ledger

    if not (ledger := Ledger.load(folder)).graded:
        raise GradeError(f"{folder}: there are no marks here; run `verify grade` with `--out {folder}` first")
    return ledger


def _write(path: Path, content: str | bytes, source: Path) -> None:
    from verify.grade.errors import GradeError

    if path.is_dir() or (path.exists() and path.samefile(source)):
        raise GradeError(f"{path}: this is a folder or the input itself, and is not overwritten")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, content)


def _report(checks: Iterable["Check"]) -> bool:
    passed = True
    for check in checks:
        _say([f"{'ok     ' if check.passed else 'problem'}  {check.message}"])
        passed &= check.passed
    return passed


def _say(lines: Iterable[str], err: bool = False) -> None:
    for line in lines:
        typer.echo(printable(line), err=err)


@contextmanager
def _refusing_bad_input() -> Iterator[None]:
    from verify.grade.errors import GradeError
    from verify.read import ReadError

    try:
        yield
    except (GradeError, ReadError, OSError) as cause:
        _say(
            [f"error: {cause.filename}: {cause.strerror}" if isinstance(cause, OSError) else f"error: {cause}"],
            err=True,
        )
        raise typer.Exit(2) from None
