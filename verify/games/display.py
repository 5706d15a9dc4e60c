"""Games and solutions as plain text: `describe` for a terminal, `as_json` for programs, `as_csv` for files."""

import csv
import io
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

from verify.games.compose import Composite
from verify.games.game import Game, Solution
from verify.games.numerals import decimal_text, fraction_text
from verify.terminal import printable

# Past this many strategies, those that are never played are counted and not listed.
_LISTED_IN_FULL = 12
_WIDEST_PADDING = 40


def number_text(number: Fraction) -> str:
    """A fraction beside its decimal, with = if that is exact and ~ if it is rounded."""
    fraction, decimal = fraction_text(number), decimal_text(number)
    if number.denominator == 1 and len(fraction) <= _WIDEST_PADDING:
        return fraction
    return f"{fraction} {'=' if Fraction(Decimal(decimal)) == number else '~'} {decimal}"


def describe(game: Game, solution: Solution, *, row_minimises: bool = False) -> list[str]:
    lines = [printable(game.title)] if game.title else []
    lines.append(f"Value: {number_text(solution.value)}")
    if game.total:
        lines.append(f"Value to the column player: {number_text(game.total - solution.value)}")
    row_aim, column_aim = ("minimises", "maximises") if row_minimises else ("maximises", "minimises")
    lines += ["", f"Row player ({row_aim})", *strategy_lines(game.row_labels, solution.row)]
    return [*lines, "", f"Column player ({column_aim})", *strategy_lines(game.column_labels, solution.column)]


def strategy_lines(labels: Sequence[str], shares: Sequence[Fraction]) -> list[str]:
    listed = [
        [printable(label), decimal_text(share), fraction_text(share)]
        for label, share in zip(labels, shares, strict=True)
        if share or len(shares) <= _LISTED_IN_FULL
    ]
    unused = len(shares) - len(listed)
    return aligned(listed) + ([f"  ({unused} more, never played)"] if unused else [])


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [min(max(map(len, column)), _WIDEST_PADDING) for column in zip(*rows, strict=True)]
    return [("  " + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows]


def as_json(solution: Solution | Composite) -> dict[str, object]:
    fields: dict[str, object] = {
        "value": fraction_text(solution.value),
        "row": list(map(fraction_text, solution.row)),
        "column": list(map(fraction_text, solution.column)),
    }
    if isinstance(solution, Composite):
        fields["parts"] = list(map(as_json, solution.parts))
    return fields


def as_csv(game: Game) -> str:
    def inert(label: str) -> str:
        # A spreadsheet would run a cell that starts with one of these.
        return "'" + printable(label) if label.startswith(("=", "+", "-", "@")) else printable(label)

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["", *map(inert, game.column_labels)])
    for label, row in zip(game.row_labels, game.payoffs, strict=True):
        writer.writerow([inert(label), *map(fraction_text, row)])
    return text.getvalue()
