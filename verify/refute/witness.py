"""A counterexample, as plain data that is ready to show."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Shown:
    """A name or an exact value, for a terminal and for a page."""

    text: str
    latex: str


@dataclass(frozen=True)
class Witness:
    """A point at which every hypothesis holds and the claim is false.

    `values` are the names that matter, each with its value. `sides` are the values of the two sides of the relation
    that fails, where it has two. `point` is the whole point as JSON data, from which the refutation can be rechecked.
    """

    values: tuple[tuple[Shown, Shown], ...]
    sides: tuple[Shown, Shown] | None
    point: Any
