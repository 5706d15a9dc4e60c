"""`parse_latex`: the game in the one matrix, array or tabular environment of a LaTeX text."""

import re

from verify.games.formats.table import Line, game_from_table, is_label, is_numeric, parse_payoffs
from verify.games.game import Game, GameError, as_game
from verify.games.numerals import quoted

_BEGIN = re.compile(
    r"\\begin\s*\{(?:(?P<matrix>[pbBvV]?(?:small)?matrix\*?)\}(?:\[[lcr]\])?"
    r"|(?P<table>array|tabular)\}(?:\[[tbc]\])?\s*\{(?:[^{}]|\{[^{}]*\})*\})"
)
_ROW_END = re.compile(r"\\\\\*?(?:\[[^\]]{0,20}\])?|\\cr\b")
_SPACING = r"\\[,;:! ]|~|\\q?quad\b|\\(?:display|text)style\b"
_DECORATION = re.compile(
    rf"{_SPACING}|\$|\\[()]|\\(?:hline|toprule|midrule|bottomrule)\b|\\(?:[hv]?phantom|cline)\s*\{{[^{{}}]*\}}"
)
_STYLED = re.compile(r"\\(?:text(?:bf|it|rm)?|math(?:bf|it|rm)|mbox|boldsymbol|num)\s*\{([^{}]*)\}")
_ARGUMENT = r"\s*(?:\{([^{}]*)\}|(\d))"
_FRACTION = re.compile(rf"([+-]?)\s*\\(?:[dtcs]|nice)?frac{_ARGUMENT}{_ARGUMENT}")
_POWER_OF_TEN = re.compile(rf"(?:([+-]?[\d.]+)\s*\\(?:times|cdot)\s*|([+-]?))10\s*\^{_ARGUMENT}")
_FRAME = re.compile(rf"{_SPACING}|\\(?:left|right)\s*(?:\\?[{{}}|]|[.()\[\]])|\\(?:label|tag)\{{[^{{}}]*\}}|[&.,;]")
_FORMULA_EDGE = re.compile(r"\$|=|\\[\[\]()]|\\(?:begin|end)\{[^{}]*\}|\n\s*\n|(?<![\\\w{])[^\W\d_]{3,}[^\n$=\\]*\n")


def parse_latex(text: str) -> Game:
    text = re.sub(r"(?<![\\\d])%.*", "", text)
    found = list(_BEGIN.finditer(text))
    if not found:
        raise GameError("there is no matrix, pmatrix, bmatrix, array or tabular environment")
    if len(found) > 1:
        raise GameError(f"line {_line_at(text, found[1].start())}: a second matrix; keep one game in a file")
    begin = found[0]
    name = begin["matrix"] or begin["table"]
    first_line = _line_at(text, begin.end())
    body, end, after = text[begin.end() :].partition(f"\\end{{{name}}}")
    if not end:
        raise GameError(f"line {first_line}: \\end{{{name}}} is missing")
    if name != "tabular":
        _refuse_operations(text[: begin.start()], after, first_line)
    lines, number = [], first_line
    for row in _ROW_END.split(body):
        indent = len(row) - len(row.lstrip())
        lines.append(Line(number + row.count("\n", 0, indent), [_cell(cell) for cell in re.split(r"(?<!\\)&", row)]))
        number += row.count("\n")
    # In a matrix a letter is an unknown and not a label, unless an empty corner shows that there are labels.
    corner, *names = lines[0].cells
    if name == "tabular" or (names and not corner and all(map(is_label, names))) or _is_ruled(begin[0]):
        return game_from_table(lines)
    return as_game(parse_payoffs([line for line in lines if line.cells != [""]]))


def _is_ruled(begin: str) -> bool:
    return re.search(r"\{\|?[lcr]\|", begin) is not None


def _line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _refuse_operations(before: str, after: str, line: int) -> None:
    """A factor in front of the matrix or a transpose behind it would make it another game."""
    behind = re.split(r"\n\s*[^\W\d_]{3}", _FORMULA_EDGE.split(after[:500])[0])[0]
    for neighbour in (_FORMULA_EDGE.split(before[-500:])[-1], behind):
        if operation := _FRAME.sub("", neighbour).strip():
            raise GameError(f"line {line}: {quoted(operation)} stands beside the matrix; work it into the entries")


def _cell(source: str) -> str:
    cell = _DECORATION.sub("", _STYLED.sub(r"\1", source)).replace("{,}", ",").strip()
    if is_numeric(cell):
        return cell
    cell = re.sub(r"^\{([^{}]*)\}$", r"\1", cell)
    cell = re.sub(r"^([+-])\s+", r"\1", cell)
    if power := _POWER_OF_TEN.fullmatch(cell):
        return f"{power[1] or power[2] + '1'}e{(power[3] or power[4] or '').strip()}"
    if fraction := _FRACTION.fullmatch(cell):
        above, below = ((fraction[k] or fraction[k + 1] or "").strip() for k in (2, 4))
        if fraction[1] == "-":
            above = above[1:] if above.startswith("-") else "-" + above.removeprefix("+")
        return f"{above}/{below}"
    return cell
