"""The two kinds of picture, as data and as a `Drawing` that a page and a LaTeX file both reproduce.

A drawing is only curves, dots and typeset labels, so it needs no image file beside the report.
"""

from dataclasses import dataclass, field
from math import ceil, floor, log10
from typing import Literal, NamedTuple

from verify.report.nodes import Node, math, words

Point = tuple[float, float]


class Curve(NamedTuple):
    """Straight between its points or, if `bent`, quadratic pieces in which every other point is a control point."""

    points: list[Point]
    ink: str
    bent: bool = False


class Dot(NamedTuple):
    at: Point
    ink: str
    hollow: bool = False


class Label(NamedTuple):
    at: Point
    content: list[Node]
    anchor: Literal["start", "middle", "end"] = "start"


@dataclass
class Drawing:
    """Lengths are in pixels, from the top left. An ink is a verdict, `faint`, `first` or `second`."""

    width: float
    height: float
    curves: list[Curve] = field(default_factory=list)
    dots: list[Dot] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)


class Entry(NamedTuple):
    """A hypothesis, definition or step. `uses` are positions of other entries. Only a step has a `verdict`."""

    name: str
    content: list[Node]
    verdict: str
    uses: tuple[int, ...]
    unused: bool = False


@dataclass(frozen=True)
class Dependencies:
    entries: list[Entry]

    def drawing(self) -> Drawing:
        """One entry a row, with an arc down from each to those that use it."""
        pitch, spine = 30, 72
        drawing = Drawing(spine + 16, pitch * len(self.entries))
        longest = max((abs(row - used) for row, entry in enumerate(self.entries) for used in entry.uses), default=1)
        for row, entry in enumerate(self.entries):
            y = pitch * (row + 0.5)
            for used in entry.uses:
                top, x = pitch * (used + 0.5), spine - 12 - (spine - 16) * (abs(row - used) - 1) / max(longest - 1, 4)
                points = [(spine, top), (x, top), (x, (top + y) / 2), (x, y), (spine, y)]
                drawing.curves.append(Curve(points, "second", bent=True))
            drawing.dots.append(
                Dot((spine, y), entry.verdict or ("faint" if entry.unused else "first"), not entry.verdict)
            )
            status = (
                [Node("badge", text=entry.verdict)]
                if entry.verdict
                else [Node("emphasis", [words("not used")])] * entry.unused
            )
            name = Node("strong", [words(entry.name)])
            drawing.labels.append(Label((spine + 14, y), [name, words(" "), *status, words("\u2002"), *entry.content]))
        return drawing


@dataclass(frozen=True)
class Plot:
    """Both sides of a bound, at each value of the horizon, whose name is LaTeX."""

    horizon: str
    rounds: list[int]
    left: list[float]
    right: list[float]

    def drawing(self) -> Drawing:
        drawing = Drawing(300, 215)
        across, up = (
            _ticks(self.rounds[0], self.rounds[-1], 1),
            _ticks(min(0, *self.left, *self.right), max(0, *self.left, *self.right)),
        )

        def at(x: float, y: float) -> Point:
            return 44 + 246 * (x - across[0]) / (across[-1] - across[0]), 175 - 145 * (y - up[0]) / (up[-1] - up[0])

        for y in up:
            drawing.curves.append(Curve([at(across[0], y), at(across[-1], y)], "faint"))
            drawing.labels.append(Label((38, at(0, y)[1]), [words(f"{y:.4g}".replace("-", "−"))], "end"))
        drawing.labels += (Label((at(x, 0)[0], 188), [words(f"{x:g}")], "middle") for x in across)
        drawing.labels.append(Label((167, 205), [math(self.horizon)], "middle"))
        for values, ink, name, x in (self.right, "second", "right side", 180), (self.left, "first", "left side", 80):
            points = [at(*point) for point in zip(self.rounds, values, strict=True)]
            drawing.curves += [Curve(points, ink), Curve([(x - 12, 10), (x + 12, 10)], ink)]
            drawing.dots += (
                Dot(point, ink, ink == "second") for point in [*points[:: ceil(len(points) / 20)], (x, 10)]
            )
            drawing.labels.append(Label((x + 18, 10), [words(name)]))
        return drawing


Picture = Dependencies | Plot


def _ticks(low: float, high: float, least_step: float = 0) -> list[float]:
    """Round values that cover the range."""
    rough = max((high - low) / 5, least_step) or 1
    step = next(step for factor in (1, 2, 5, 10) if (step := factor * 10 ** floor(log10(rough))) >= rough)
    first = floor(low / step)
    return [step * count for count in range(first, max(ceil(high / step), first + 1) + 1)]
