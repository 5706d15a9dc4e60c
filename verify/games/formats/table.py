"""From rows of text cells to a game: `game_from_table` tells titles and labels from payoffs.

Dropping a mistyped payoff as if it were a label would change the game in silence. So text is a label only where the
whole row or column is labels, and a layout that has two readings is refused.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from verify.games.game import Game, GameError, cell_name, numbered, ragged_row
from verify.games.numerals import is_number, parse_number, quoted

_MISSING = re.compile(r"[+-]?(nan|inf|infinity|\\infty)|n/?a|<na>|null|none|#[a-z/0]+[!?]?", re.IGNORECASE)
_NAME = re.compile(r"[^\W\d_]|^[(\[]\d+(?:[,; ]+\d+)+[)\]]$")
_INDEX_HEADING = re.compile(
    r"|id|index|no\.?|rows?|name|label|action|strateg(y|ies)|player( [12])?|[^\\]+\\.+|(row|player|p1)[^/]*/.+",
    re.IGNORECASE,
)
_MARGIN = re.compile(r"(grand )?totals?|sum|(row|col|column)\.? (min|max|sum|total)\w*", re.IGNORECASE)
_COMMA_NUMBER = re.compile(r"[+\-−]?\d[\d.]*,[\d,.]*\d([eE][+-]?\d+)?")


class Line(NamedTuple):
    number: int
    cells: list[str]


def is_numeric(cell: str) -> bool:
    return is_number(cell) or _COMMA_NUMBER.fullmatch(cell) is not None


def is_label(cell: str) -> bool:
    return _NAME.search(cell) is not None and not is_numeric(cell) and not _MISSING.fullmatch(cell)


def game_from_table(lines: Sequence[Line]) -> Game:
    lines = _without_margins(lines)
    start = _first_row_of_payoffs(lines)
    headings, body = list(lines[:start]), list(lines[start:])
    if len(body) > 1 and _has_numbers_as_headings(headings, body):
        headings.append(body.pop(0))
        labelled = True
    elif body:
        labelled = _has_row_labels(headings[-1].cells if headings else [], body)
    else:
        raise GameError("there are no payoffs; write a row on each line, with one number in each cell")
    payoffs = parse_payoffs([Line(number, cells[1:]) for number, cells in body] if labelled else body)
    m, n = len(payoffs), len(payoffs[0])
    row_labels = tuple(cells[0] for _, cells in body) if labelled else numbered(m)
    column_labels = numbered(n)
    if headings and len(headings[-1].cells) in (n, n + labelled):
        column_labels = tuple(name or str(j) for j, name in enumerate(headings.pop().cells[-n:], 1))
    elif headings and len(headings[-1].cells) > n + labelled and not any(" " in cell for cell in headings[-1].cells):
        raise GameError(f"line {headings[-1].number} names more columns than the {n} that have payoffs")
    for label in (row_labels[-1], column_labels[-1]):
        if _MARGIN.fullmatch(label):
            raise GameError(f"{quoted(label)} looks like a summary and not a strategy; delete it, or rename it")
    title = ", ".join(filter(None, headings[0].cells)) if headings else ""
    return Game(payoffs, row_labels, column_labels, title)


def _without_margins(lines: Sequence[Line]) -> list[Line]:
    """Drop what a spreadsheet saves around a table: empty rows, and empty cells to its right and left."""
    kept = [line for line in lines if any(line.cells)]
    for _, cells in kept:
        while not cells[-1]:
            cells.pop()
    indents = [next(j for j, cell in enumerate(cells) if cell) for _, cells in kept]
    margin = min((j for j, line in zip(indents, kept, strict=True) if not _is_heading(line.cells)), default=0)
    return [Line(number, cells[min(margin, j) :]) for j, (number, cells) in zip(indents, kept, strict=True)]


def _first_row_of_payoffs(lines: Sequence[Line]) -> int:
    named = False
    for k, (_, cells) in enumerate(lines):
        width = len(lines[-1].cells)
        # Below the names of the columns, a lone label is a row whose payoffs were left out.
        if not _is_heading(cells) or (named and cells[0] and len(cells) < width):
            return k
        named |= len(cells) == width > 1
    return len(lines)


def _is_heading(cells: list[str]) -> bool:
    """A title, or the names of the columns."""
    filled = list(filter(None, cells))
    return not any(map(is_numeric, filled)) and any(map(is_label, filled[1:] or filled))


def _counts(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and any(list(cells) == [str(k + first) for k in range(len(cells))] for first in (0, 1))


def _has_numbers_as_headings(headings: Sequence[Line], body: Sequence[Line]) -> bool:
    corner, *names = body[0].cells
    first_column = [cells[0] for _, cells in body[1:]]
    if headings and len(headings[-1].cells) > len(names) > 1:
        return False
    if not all(map(is_label, first_column)):
        return (not corner or is_label(corner)) and _counts(names) and _counts(first_column)
    if not corner:
        return True
    is_index = [bool(_INDEX_HEADING.fullmatch(cell)) for cell in (corner, *first_column)]
    return _counts(names) and is_index[0] and not any(is_index[1:])


def _has_row_labels(heading: list[str], body: Sequence[Line]) -> bool:
    first_column = [cells[0] for _, cells in body]
    width = max(len(body[0].cells), len(body[-1].cells))
    if width == 1:
        return False
    if len(heading) == width and not heading[0]:
        return True
    if len(heading) == width and _INDEX_HEADING.fullmatch(heading[0]) and not _INDEX_HEADING.fullmatch(heading[1]):
        return True
    if len(heading) == width - 1 > 1 and _counts(first_column):
        raise GameError(
            f"line {body[0].number}: the first column may be row numbers or payoffs; give every column a heading, "
            "and leave that of the row numbers empty"
        )
    if len(heading) == width - 1 and any(map(is_label, first_column)) and width > 2:
        return True
    return any(map(is_label, first_column)) and all(is_label(c) or _MISSING.fullmatch(c) for c in first_column)


def parse_payoffs(body: Sequence[Line]) -> tuple[tuple[Fraction, ...], ...]:
    if not body:
        raise GameError("there are no payoffs")
    width = Counter(len(cells) for _, cells in body).most_common(1)[0][0]
    parse = cache(_number_reader({cell for _, cells in body for cell in cells}))
    rows = []
    for i, (number, cells) in enumerate(body):
        row: list[Fraction] = []
        try:
            row.extend(map(parse, cells))
        except ValueError as cause:
            advice = " (start a title or a note with #)" if not row and is_label(cells[0]) else ""
            raise GameError(f"line {number}: {cell_name(i, len(row))}: {cause}{advice}") from None
        if len(row) != width or not row:
            raise GameError(f"line {number}: {ragged_row(i, len(row), width or 1)}")
        rows.append(tuple(row))
    return tuple(rows)


def _number_reader(cells: set[str]) -> Callable[[str], Fraction]:
    """A comma in a number marks decimals if some cell shows that it cannot group thousands, and none has a point."""
    with_comma = [cell for cell in cells if "," in cell and is_numeric(cell)]
    if not with_comma:
        return parse_number
    settled = not any("." in cell for cell in cells) and not all(
        re.fullmatch(r"[+\-−]?[1-9]\d{0,2}(,\d{3})+", cell) for cell in with_comma
    )

    def parse(cell: str) -> Fraction:
        if "," not in cell or not is_numeric(cell):
            return parse_number(cell)
        if settled and cell.count(",") == 1:
            return parse_number(cell.replace(",", "."))
        raise ValueError(f"the comma in {quoted(cell)} may mark decimals or thousands; use only a decimal point")

    return parse
