"""`parse_delimited`: rows of payoffs between commas, semicolons, tabs, bars or spaces, or in square brackets."""

import csv
import re

from verify.games.formats.table import Line, game_from_table, is_label, is_numeric
from verify.games.game import Game, GameError

_SEPARATORS = "\t;|,"
_IGNORED = re.compile(r"\s*(#(?![A-Z/0]+[!?]|N/A)|%|//|```|sep=.\s*$)|(?=[\s|:+=-]*+$).*[=-]{3}|\s*\|[\s|:-]*$")
_BRACKETED = re.compile(r"\s*(?:\w+\s*=\s*)?\[([^A-DF-Za-df-z]*)\];?\s*")
_TITLE_WORD = re.compile(r"game|table|figure|example|exercise|problem|question|matrix|payoffs?", re.IGNORECASE)
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 40, 500


def parse_delimited(text: str) -> Game:
    if bracketed := _BRACKETED.fullmatch(text):
        text = re.sub(r"\][ \t]*,?|;", "\n", bracketed[1]).replace("[", " ")
    lines, separator = split_lines(text)
    if separator != " ":
        return game_from_table(lines)
    game = game_from_table(_with_phrases_joined(lines))
    if len(game.row_labels) > 1 and len(set(game.row_labels)) == 1:
        raise GameError("every row has the same label, so a number may be part of it; put the labels in double quotes")
    return game


def split_lines(text: str) -> tuple[list[Line], str]:
    """The cells of each line that is not blank, a comment or a rule, and the separator that they stand between."""
    lines = [(k, line) for k, line in enumerate(text.splitlines(), 1) if line.strip() and not _IGNORED.match(line)]
    separator = _separator([line[:_SAMPLE_CHARACTERS] for _, line in lines[-_SAMPLE_LINES:]])
    rows = []
    for number, line in lines:
        try:
            rows.append(Line(number, _split(line, separator)))
        except csv.Error as cause:
            raise GameError(f"line {number}: {cause}") from None
    return rows, separator


def _separator(sample: list[str]) -> str:
    """Of the marks that stand beside numbers on half of the lines, the one that sets the most numbers apart."""
    sample = [line for line in sample if re.search(r"\d", line)]
    scores = {}
    for mark in _SEPARATORS:
        rows = [_split(line, mark) for line in sample if mark in line.strip()]
        found = [count for cells in rows if len(cells) > 1 and (count := sum(map(is_numeric, cells)))]
        if found and 2 * len(found) >= len(sample) - 1:
            scores[mark] = sum(found)
    return max(scores, key=scores.__getitem__, default=" ")


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        cells = [cell.strip('"') for cell in re.findall(r'"[^"]*"|\S+', line)] if '"' in line else line.split()
        # Between spaces, 3,3 is as likely to be a pair of payoffs as a decimal; the mark keeps it from being a number.
        return [cell.replace(",", ", ") if is_numeric(cell) else cell for cell in cells] if "," in line else cells
    cells = (
        next(csv.reader([line], delimiter=separator, skipinitialspace=True)) if '"' in line else line.split(separator)
    )
    return list(map(str.strip, cells))


def _with_phrases_joined(lines: list[Line]) -> list[Line]:
    """Where spaces separate the cells, they also separate the words of a title and of a row's label."""
    joined: list[Line] = []
    in_body = False
    for number, cells in lines:
        words = next((j for j, cell in enumerate(cells) if not is_label(cell)), len(cells))
        if not in_body and _is_title(cells, words, lines[-1].cells):
            cells = [" ".join(cells)]
        elif words < len(cells):
            in_body = True
            cells = [" ".join(cells[:words]), *cells[words:]] if words else cells
        joined.append(Line(number, cells))
    return joined


def _is_title(cells: list[str], leading_words: int, last_row: list[str]) -> bool:
    """Whether a line near the top is prose, judged by how unlike the last row it is."""
    labelled, width = is_label(last_row[0]), sum(not is_label(cell) for cell in last_row)
    fits = len(cells) == width + labelled
    if leading_words == len(cells):
        return not fits and len(cells) != width
    words = sum(map(is_label, cells))
    if leading_words == 0 or (words == leading_words and len(cells) - words == width):
        return False
    if _TITLE_WORD.fullmatch(cells[0]):
        return cells[0] != last_row[0]
    return 2 * words > len(cells) and not fits and not (labelled and words == leading_words)
