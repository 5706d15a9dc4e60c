"""A picture of a run against its bound: `draw`."""

import io
from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator


class Curve(NamedTuple):
    label: str
    values: Sequence[float]


def draw(title: str, rounds: Sequence[int], measured: Curve, bound: Curve, image_format: str) -> bytes:
    figure = Figure(figsize=(7.5, 4.5), dpi=150, layout="constrained")
    axes = figure.add_subplot()
    marker = "o" if len(rounds) <= 30 else ""
    axes.plot(rounds, bound.values, label=bound.label, color="#555555", linestyle="--", marker=marker, markersize=3)
    axes.plot(rounds, measured.values, label=measured.label, color="#0072b2", marker=marker, markersize=4)
    axes.set_title(title, parse_math=False)
    axes.set(xlabel="round t", ylabel=measured.label)
    if bound.values[0] > 5 * bound.values[-1] > 0:  # A falling bound would flatten all that follows its start.
        axes.set(xscale="log", yscale="log" if min(measured.values) > 0 else "linear")
    else:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.axhline(0, color="black", linewidth=0.5)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    image = io.BytesIO()
    figure.savefig(image, format=image_format)
    return image.getvalue()
