"""Filling in the gradebook that a teacher exported from Canvas or Moodle. Entry: `read_gradebook`, `Gradebook.filled`.

Rows are matched by id, never by name. Only the one column of marks changes, so a feedback comment is never blanked.
"""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from verify.grade.errors import GradeError
from verify.grade.ledger import Standing
from verify.grade.marks import rounded
from verify.grade.tables import as_text, csv_text

MAX_BYTES = 50_000_000
_PARTICIPANT = re.compile(r"[^\W\d_]\D*(\d+)")
_CANVAS_ID = re.compile(r"(\d+)(?:[.,]0+)?")
_CANVAS_ASSIGNMENT = re.compile(r"(.*?)\s*\(\d+\)")
_NUMBER = re.compile(r"\d+(?:[.,]\d{1,2}|[.,]0+)?")

Rows = list[list[str]]


@dataclass(frozen=True)
class Gradebook:
    """`rows` start with the header. `positions` gives the row of each id, and `maximum` the column's full mark."""

    system: Literal["canvas", "moodle"]
    rows: Rows
    delimiter: str
    positions: dict[str, int]
    name_column: int
    column: int
    maximum: str

    def filled(self, standings: Sequence[Standing], provisional: bool = False) -> tuple[str, list[str]]:
        """The file with the marks in it, and a line on each thing that the teacher should know before importing it."""
        rows = [list(row) for row in self.rows]
        for position in self.positions.values():
            rows[position][self.name_column] = as_text(rows[position][self.name_column])
        by_id: dict[str, list[Standing]] = defaultdict(list)
        left_out: dict[str, list[str]] = defaultdict(list)
        for standing in standings:
            origin = standing.origin
            if origin.system == self.system and origin.id in self.positions:
                by_id[origin.id].append(standing)
            else:
                left_out[f"no row has their {self.system.title()} id"].append(origin.student)
        notes = set()
        for identifier, (standing, *others) in by_id.items():
            if others or (standing.needs_review and not provisional):
                left_out["they have several files" if others else "their marks await review"].append(
                    standing.origin.student
                )
                continue
            maximum = _value(self.maximum) or standing.max_score
            if maximum != standing.max_score:
                notes.add(f"marks out of {standing.max_score} were scaled to the gradebook's {rounded(maximum)}")
            score = str(rounded(standing.score * maximum / (standing.max_score or 1)))
            rows[self.positions[identifier]][self.column] = score.replace(".", ",") if "," in self.maximum else score
        lines = [f"{len(names)} left as they were, since {why}: {', '.join(names)}" for why, names in left_out.items()]
        return csv_text(rows, self.delimiter), sorted(notes) + lines


def _value(cell: str) -> float:
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else 0


def _plain(cell: str) -> str:
    return " ".join(cell.casefold().split())


def read_gradebook(path: Path, title: str = "", column: str = "") -> Gradebook:
    """`column` names the column to fill. Without it, the assignment's `title` chooses among Canvas's columns."""
    if path.stat().st_size > MAX_BYTES:
        raise GradeError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes")
    try:
        text = path.read_text(encoding="utf-8-sig")
        for delimiter in ",;\t":
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            rows = [row for row in reader if any(cell.strip() for cell in row)]
            if book := _canvas(rows, delimiter, title, column) or _moodle(rows, delimiter, column):
                return book
    except UnicodeDecodeError:
        raise GradeError(f"{path}: not UTF-8 text; use the file as exported, or save it as CSV UTF-8") from None
    except (csv.Error, GradeError) as error:
        raise GradeError(f"{path}: {error}") from None
    raise GradeError(
        f"{path}: neither a Canvas gradebook (with columns Student and ID) nor a Moodle grading worksheet (whose rows "
        "start like `Participant 123`)"
    )


def _table(rows: Rows, header: int) -> Rows:
    """The rows from the header on, each as wide as it."""
    width = len(rows[header])
    for row in rows[header:]:
        if any(cell.strip() for cell in row[width:]):
            raise GradeError(f"the row that starts with {row[0]!r} has more cells than the header")
    return [(row + [""] * width)[:width] for row in rows[header:]]


def _positions(rows: Rows, column: int, pattern: re.Pattern[str]) -> dict[str, int]:
    positions: dict[str, int] = {}
    for position, row in enumerate(rows[1:], 1):
        if (match := pattern.fullmatch(row[column].strip())) and positions.setdefault(match[1], position) != position:
            raise GradeError(f"two rows have the id {match[1]}")
    return positions


def _choose(header: list[str], options: list[int], wanted: str) -> int:
    def names(cell: str) -> tuple[str, str]:
        match = _CANVAS_ASSIGNMENT.fullmatch(cell.strip())
        return _plain(cell), _plain(match[1] if match else cell)

    found = [position for position in options if _plain(wanted) in names(header[position])]
    if len(found) != 1:
        listed = ", ".join(repr(header[position]) for position in options) or "none was found"
        raise GradeError(f"it is not clear which column to fill; give --column with one of these: {listed}")
    return found[0]


def _canvas(rows: Rows, delimiter: str, title: str, column: str) -> Gradebook | None:
    start = next((k for k, row in enumerate(rows[:20]) if {"student", "id"} <= set(map(_plain, row))), None)
    if start is None:
        return None
    rows = _table(rows, start)
    header = [_plain(cell) for cell in rows[0]]
    options = [position for position, cell in enumerate(header) if _CANVAS_ASSIGNMENT.fullmatch(cell)]
    chosen = options[0] if len(options) == 1 and not column else _choose(rows[0], options, column or title)
    name = header.index("student")
    positions = _positions(rows, header.index("id"), _CANVAS_ID)
    # The row of points possible has no id, and its label may be translated.
    unnumbered = (row[chosen].strip() for row in rows[1:] if not row[header.index("id")].strip())
    return Gradebook("canvas", rows, delimiter, positions, name, chosen, next(filter(_value, unnumbered), ""))


def _moodle(rows: Rows, delimiter: str, column: str) -> Gradebook | None:
    """Headers are localised, so the marks are found by their place: just before the one maximum that all rows share."""
    first = next(
        (k for k, row in enumerate(rows[:20]) if len(row) > 3 and _PARTICIPANT.fullmatch(row[0].strip()) and row[1]), 0
    )
    start = next((k for k, row in enumerate(rows[:first]) if sum(map(bool, row)) > 3), None)
    if start is None:
        return None
    rows = _table(rows, start)
    positions, header = _positions(rows, 0, _PARTICIPANT), rows[0]
    cells = [{rows[position][k].strip() for position in positions.values()} for k in range(len(header))]
    maxima = [k for k, seen in enumerate(cells) if k > 1 and len(values := set(map(_value, seen))) == 1 and min(values)]
    if column or not maxima or "grade" in map(_plain, header):
        chosen = _choose(header, list(range(1, len(header))), column or "grade")
    else:
        chosen = maxima[-1] - 1
    if chosen + 1 not in maxima:
        raise GradeError(f"the column after {header[chosen]!r} must hold one maximum grade, as a number, in every row")
    return Gradebook("moodle", rows, delimiter, positions, 1, chosen, min(cells[chosen + 1]))
