"""Reading a resistor network: `parse_network` takes a formula such as `(1 + 2) || 3`, or one resistor on each line."""

import os
import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import count
from pathlib import Path

from verify.games.circuit import MAX_RESISTORS, Network, Resistor
from verify.games.formats import parse_file
from verify.games.formats.delimited import split_lines
from verify.games.game import GameError
from verify.games.numerals import is_number, parse_number, quoted

MAX_NESTING = 100

_UNIT = re.compile(r"(.*?)([kK]?)(?:[ΩΩ]|[oO]hms?)?")
_OPERATOR = re.compile(r"(\|\||//|∥|[()]|(?<!\d[eE])\+)")
_FORMULA = re.compile(r"(?:[\s\d.()+\-|/∥eEkKΩΩ]|[oO]hms?)++")

Terminals = tuple[str, str]


def read_network(path: str | os.PathLike[str], between: Terminals | None = None) -> Network:
    return parse_file(Path(path), lambda text: parse_network(text, between))


def parse_network(text: str, between: Terminals | None = None) -> Network:
    """A list of resistors needs `between`, the two nodes at which to measure; a formula is measured end to end."""
    if not is_formula(text):
        return _parse_list(text, between)
    if between:
        raise GameError("a formula has no named nodes, and is measured from end to end")
    return _Formula(text).network()


def is_formula(text: str) -> bool:
    return bool(_FORMULA.fullmatch(text) and (_OPERATOR.search(text) or len(text.split()) == 1))


def _resistance(text: str) -> Fraction:
    digits, kilo = _split_unit(text)
    return parse_number(digits) * (1000 if kilo else 1)


def _split_unit(text: str) -> tuple[str, str]:
    match = _UNIT.fullmatch(text)
    return (match[1].strip(), match[2]) if match else (text, "")


def _parse_list(text: str, between: Terminals | None) -> Network:
    rows = [(number, cells) for number, line in split_lines(text)[0] if (cells := list(filter(None, line)))]
    # A title or a heading comes first. A line with a digit at its end is a resistor, however badly typed.
    while rows and (len(rows[0][1]) == 1 or not re.search(r"\d|^(nan|inf)", rows[0][1][-1], re.IGNORECASE)):
        number, cells = rows.pop(0)
        if rows and len(cells) > 1 and set(cells[-3:]) & {node for _, later in rows for node in later[-3:-1]}:
            raise GameError(f"line {number}: the resistance is missing")
    resistors = []
    for k, (number, cells) in enumerate(rows, 1):
        if len(cells) not in (3, 4) or len(cells) != len(rows[0][1]):
            raise GameError(f"line {number}: write NODE NODE RESISTANCE on every line, or a name and then those three")
        try:
            resistors.append(
                Resistor(cells[0] if len(cells) == 4 else f"R{k}", cells[-3], cells[-2], _resistance(cells[-1]))
            )
        except ValueError as cause:
            raise GameError(f"line {number}: {cause}") from None
    if not resistors:
        raise GameError("there are no resistors")
    if between is None:
        raise GameError("name the two nodes at which to measure, with --between NODE NODE")
    return Network(tuple(resistors), *between)


class _Formula:
    """`+` joins in series, and `||`, which binds tighter, in parallel."""

    def __init__(self, text: str) -> None:
        self._tokens = [token for part in reversed(_OPERATOR.split(text)) if (token := part.strip())]
        self._nodes: Iterator[str] = map(str, count())
        self._resistors: list[Resistor] = []

    def network(self) -> Network:
        source = next(self._nodes)
        sink = self._series(source, 0)
        if self._tokens:
            raise GameError(f"expected + or || before {quoted(self._tokens[-1])}")
        return Network(tuple(self._resistors), source, sink)

    def _skip(self, *operators: str) -> bool:
        return bool(self._tokens and self._tokens[-1] in operators and self._tokens.pop())

    def _series(self, start: str, depth: int) -> str:
        """Each of these three lays its resistors out from node `start`, and returns the node at which they end."""
        end = self._parallel(start, depth)
        while self._skip("+"):
            end = self._parallel(end, depth)
        return end

    def _parallel(self, start: str, depth: int) -> str:
        end = self._operand(start, depth)
        while self._skip("||", "//", "∥"):
            loose = self._operand(start, depth)
            self._resistors = [r._replace(end=end) if r.end == loose else r for r in self._resistors]
        return end

    def _operand(self, start: str, depth: int) -> str:
        if depth > MAX_NESTING or len(self._resistors) > MAX_RESISTORS:
            raise GameError(
                f"the formula is past the limit of {MAX_NESTING} brackets deep or {MAX_RESISTORS} resistors"
            )
        if self._skip("("):
            end = self._series(start, depth + 1)
            if not self._skip(")"):
                raise GameError("a bracket is not closed")
            return end
        token = self._tokens.pop() if self._tokens else ""
        if not is_number(_split_unit(token)[0]):
            raise GameError(f"expected a resistance, found {quoted(token) if token else 'the end of the formula'}")
        try:
            self._resistors.append(
                Resistor(f"R{len(self._resistors) + 1}", start, next(self._nodes), _resistance(token))
            )
        except ValueError as cause:
            raise GameError(str(cause)) from None
        return self._resistors[-1].end
