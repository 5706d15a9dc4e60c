"""What `verify play` shows: a `Report` as text, JSON or a plot, and a progress bar on the way (`watch`)."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Any

import typer

from verify.files import write_whole
from verify.online import PlayError, Standing
from verify.online.arithmetic import Number
from verify.online.surds import exact_text, is_exact
from verify.terminal import printable

IMAGE_FORMATS = ("png", "svg", "pdf")
LONGEST_EXACT_TEXT = 60


@dataclass
class History:
    """A measured quantity and its bound, at some of the rounds."""

    name: str
    bound_name: str
    points: list[tuple[int, float, float]] = field(default_factory=list)


@dataclass
class Report:
    """`fields` is the JSON, and `blocks` the text: tables of cells, with a blank line between them."""

    title: str
    fields: dict[str, Any]
    blocks: list[Sequence[Sequence[str]]]
    history: History | None = None

    def show(self, as_json: bool) -> None:
        if as_json:
            typer.echo(json.dumps(self.fields))
        else:
            text = "\n\n".join([printable(self.title), *map(_aligned, filter(None, self.blocks))])
            typer.echo(text)

    def save_plot(self, path: Path) -> None:
        from verify.online.plot import Curve, draw

        assert self.history is not None
        rounds, measured, bound = zip(*self.history.points, strict=True)
        curves = Curve(self.history.name, measured), Curve(self.history.bound_name, bound)
        try:
            write_whole(path, draw(printable(self.title), rounds, *curves, image_format(path)))
        except OSError as error:
            raise PlayError(f"cannot write {path}: {error.strerror}") from None


def image_format(path: Path) -> str:
    """Asked before a run too, so that a long one is not played for a picture that cannot be saved."""
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in IMAGE_FORMATS:
        raise PlayError(f"cannot draw to {path}: its name must end in .png, .svg or .pdf")
    if not path.parent.is_dir():
        raise PlayError(f"cannot draw to {path}: there is no folder {path.parent}")
    return suffix


def watch(standings: Iterable[Standing], rounds: int) -> Iterator[Standing]:
    """The same standings, with a progress bar if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield from standings
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("Playing", total=rounds)
        for standing in standings:
            progress.update(task, completed=standing.rounds)
            yield standing


def decimal(number: Number) -> str:
    return f"{float(number) + 0.0:.6g}"


def shown(number: Number) -> str:
    """A decimal, after the exact form if there is one that is short enough to read."""
    text = exact_text(number) if is_exact(number) else ""
    if not text or len(text) > LONGEST_EXACT_TEXT:
        return decimal(number)
    return text if text.lstrip("-").isdigit() else f"{text} ≈ {decimal(number)}"


def each(convert: Callable[[Number], object], values: dict[str, Any]) -> dict[str, Any]:
    """Convert each value, or each entry of a value that is a tuple."""
    return {
        name: list(map(convert, value)) if isinstance(value, tuple) else convert(value)
        for name, value in values.items()
    }


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    cells = [list(map(printable, row)) for row in rows]
    # A row's last cell sets no width, so that one long number does not push every note to the right.
    widths = [max(map(len, column)) for column in zip_longest(*(row[:-1] for row in cells), fillvalue="")]
    return "\n".join("  ".join([*map(str.ljust, row[:-1], widths), row[-1]]) for row in cells)
