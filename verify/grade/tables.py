"""Marks as a spreadsheet and as JSON. Entry: `marks_csv`, `as_json`."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

from verify.grade.ledger import Standing


def as_text(cell: str) -> str:
    """A cell that no spreadsheet takes for a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r")) else cell


def csv_text(rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(rows)
    return buffer.getvalue()


def review_reasons(standing: Standing) -> list[str]:
    """Each reason once, with the problems that it concerns unless that is all of them."""
    problems: dict[str, list[str]] = {doubt.message: [] for doubt in standing.doubts}
    for mark in standing.problems:
        for doubt in mark.doubts:
            reason = f"line {doubt.line}: {doubt.message}" if doubt.line else doubt.message
            problems.setdefault(reason, []).append(mark.checked.name)
    return [
        f"{', '.join(names)}: {reason}" if 0 < len(names) < max(len(standing.problems), 2) else reason
        for reason, names in problems.items()
    ]


def marks_csv(standings: Sequence[Standing]) -> str:
    names = list(dict.fromkeys(mark.checked.name for standing in standings for mark in standing.problems))
    ending = ["score", "max_score", "needs_review", "reasons", "late", "submission"]
    rows: list[Sequence[object]] = [["student", "file", *map(as_text, names), *ending]]
    for standing in standings:
        origin, scores = standing.origin, {mark.checked.name: mark.score for mark in standing.problems}
        rows.append(
            [
                as_text(origin.student),
                as_text(origin.file),
                *(scores.get(name, "") for name in names),
                standing.score,
                standing.max_score,
                "yes" if standing.needs_review else "no",
                as_text(" | ".join(review_reasons(standing))),
                "yes" if origin.late else "no",
                origin.digest,
            ]
        )
    return csv_text(rows)


def as_json(standing: Standing) -> dict[str, Any]:
    problems = [
        {
            "name": mark.checked.name,
            "score": mark.score,
            "max_score": mark.checked.max_score,
            "needs_review": bool(mark.doubts),
            "summary": mark.checked.summary,
            "overridden": mark.override is not None,
        }
        for mark in standing.problems
    ]
    return {
        "student": standing.origin.student,
        "file": standing.origin.file,
        "score": standing.score,
        "max_score": standing.max_score,
        "needs_review": standing.needs_review,
        "reasons": review_reasons(standing),
        "problems": problems,
    }
