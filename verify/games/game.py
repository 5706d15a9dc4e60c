"""The data of a matrix game (`Game`, `Solution`, `GameError`), and `exact_rows`, which admits a caller's matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Rational
from typing import Any, TypeAlias

from verify.games.numerals import parse_number

# A `Game`, nested sequences, a NumPy array or a SymPy matrix. Naming those types would import their libraries.
Payoffs: TypeAlias = Any
Rows: TypeAlias = Sequence[Sequence[int | Fraction]]


class GameError(ValueError):
    """The input is not a game or a network. The message gives the place and the cause."""


@dataclass(frozen=True)
class Game:
    """Payoffs to the row player, and a name for each strategy. The two players' payoffs add up to `total`."""

    payoffs: tuple[tuple[Fraction, ...], ...]
    row_labels: tuple[str, ...]
    column_labels: tuple[str, ...]
    title: str = ""
    total: Fraction = Fraction(0)


@dataclass(frozen=True)
class Solution:
    """The value of a game, and for each player a mixed strategy that guarantees it."""

    value: Fraction
    row: tuple[Fraction, ...]
    column: tuple[Fraction, ...]


def numbered(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(1, count + 1)))


def as_game(payoffs: Payoffs) -> Game:
    if isinstance(payoffs, Game):
        return payoffs
    rows = tuple(tuple(map(Fraction, row)) for row in exact_rows(payoffs))
    return Game(rows, numbered(len(rows)), numbered(len(rows[0])))


def exact_rows(payoffs: Payoffs) -> Rows:
    """The matrix as rows of one length, each made of `int`s alone or of `Fraction`s alone."""
    if isinstance(payoffs, Game):
        payoffs = payoffs.payoffs
    rows = [_listed(row, f"row {i}") for i, row in enumerate(_listed(payoffs, "the game"), 1)]
    if not any(rows):
        raise GameError("the game has no payoffs")
    for i, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise GameError(ragged_row(i, len(row), len(rows[0])))
        if set(map(type, row)) not in ({int}, {Fraction}):
            rows[i] = [_exact(entry, i, j) for j, entry in enumerate(row)]
    return rows


def ragged_row(i: int, length: int, expected: int) -> str:
    fault = "a payoff is missing" if length < expected else "one payoff too many"
    return f"{cell_name(i, min(length, expected))}: {fault} (this row has {length}, where {expected} are expected)"


def cell_name(i: int, j: int) -> str:
    return f"row {i + 1}, column {j + 1}"


def _listed(items: Any, name: str) -> Sequence[Any]:
    if isinstance(items, list | tuple):
        return items
    if hasattr(items, "to_numpy"):
        items = items.to_numpy()
    if getattr(items, "dtype", None) in ("float16", "float32", "longdouble"):
        items = items.astype(str)  # Widening to a Python float would turn 0.1 into 0.10000000149011612.
    if hasattr(items, "tolist"):
        items = items.tolist()
    if isinstance(items, str | bytes) or not isinstance(items, Sequence):
        raise GameError(f"{name} is of type {type(items).__name__}; a game is a list of rows, each a list of numbers")
    return items


def _exact(entry: object, i: int, j: int) -> Fraction:
    if isinstance(entry, Rational):
        return Fraction(int(entry.numerator), int(entry.denominator))
    try:
        # A float stands for the decimal that it prints as, so 0.1 is 1/10 here as it is in a file.
        return parse_number(str(entry))
    except ValueError as cause:
        raise GameError(f"{cell_name(i, j)}: {cause}") from None
