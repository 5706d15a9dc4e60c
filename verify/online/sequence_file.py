"""Gradients from a file, one row for each round: `read_gradients`. The formats are those of a game's payoffs."""

import re
from pathlib import Path

from verify.games import read_game
from verify.games.game import numbered
from verify.online.arithmetic import Vector, arithmetic_for
from verify.online.errors import PlayError
from verify.online.setting import LARGEST_PARAMETER

_ROUND_HEADING = re.compile(r"t|rounds?|steps?|time|iter(ation)?", re.IGNORECASE)


def read_gradients(path: Path, *, exact: bool = False) -> Vector:
    table = read_game(path)
    rows = table.payoffs
    width = len(rows[0])
    coordinates = [j for j, label in enumerate(table.column_labels) if not _ROUND_HEADING.fullmatch(label)]
    if not coordinates:
        raise PlayError(f"{path}: there are round numbers but no gradients")
    if len(coordinates) < width:
        rows = tuple(tuple(row[j] for j in coordinates) for row in rows)
    elif width > 1 and len(rows) > 2 and table.column_labels == numbered(width):
        first = rows[0][0]
        if first in (0, 1) and all(row[0] == first + t for t, row in enumerate(rows)):
            raise PlayError(
                f"{path}: the first column may be round numbers or a coordinate; "
                "add a line of headings, such as 't,g1,g2' or 'g1,g2,g3'"
            )
    for t, row in enumerate(rows, 1):
        if any(abs(entry.numerator) > LARGEST_PARAMETER * entry.denominator for entry in row):
            raise PlayError(f"{path}: gradient {t} has an entry beyond 1e30")
    return arithmetic_for(exact).array(rows)
