"""Hypothesis strategies: `simplex_points`, `gradients`, `gradient_sequences`, `games` and `orthogonal_sequences`.

Each builds its constraint in, with no filtering, and shrinks toward few rounds, few dimensions and small fractions.
Values are NumPy arrays of exact numbers; `.astype(float)` gives floats. A size is a number or a strategy for one.
"""

from fractions import Fraction
from math import isqrt
from typing import TypeAlias

import numpy as np
from hypothesis import strategies as st

from verify.online.arithmetic import EXACT, Number, Vector, exact_number
from verify.online.errors import NoMove

Size: TypeAlias = int | st.SearchStrategy[int]

SMALL = st.integers(1, 4)
SHORT = st.integers(1, 12)
FROM_TWO = st.integers(2, 5)
LARGEST_NUMERATOR = 12


def draw_size(draw: st.DrawFn, size: Size) -> int:
    return size if isinstance(size, int) else draw(size)


def _integers(count: int, least: int = -LARGEST_NUMERATOR) -> st.SearchStrategy[list[int]]:
    return st.lists(st.integers(least, LARGEST_NUMERATOR), min_size=count, max_size=count)


@st.composite
def simplex_points(draw: st.DrawFn, dimension: Size = SMALL) -> Vector:
    """Probability vectors, with vertices and faces among them."""
    weights = draw(_integers(draw_size(draw, dimension), least=0))
    if not any(weights):
        weights[0] = 1
    return EXACT.array(weights) / sum(weights)


@st.composite
def gradients(draw: st.DrawFn, dimension: Size = SMALL, bound: Number = 1) -> Vector:
    """Vectors of norm at most `bound`: on the sphere, where bounds are tight, just inside it, and well inside it."""
    size = draw_size(draw, dimension)
    whole = draw(_integers(size))
    square = sum(entry * entry for entry in whole)
    kind = draw(st.sampled_from(["outer", "sphere", "inner"]))
    if kind == "sphere" and square:  # A reflection of the first axis is a rational unit vector.
        vector = _reflect(EXACT.array([-1] + [0] * (size - 1)), EXACT.array(whole))
    else:
        length = isqrt(square - 1) + 1 if square else 1
        vector = EXACT.array(whole) / (length * (draw(st.integers(2, 8)) if kind == "inner" else 1))
    scaled: Vector = vector * exact_number(bound)
    return scaled


@st.composite
def gradient_sequences(draw: st.DrawFn, rounds: Size = SHORT, dimension: Size = SMALL, bound: Number = 1) -> Vector:
    """One row for each round, each of norm at most `bound`."""
    count = draw_size(draw, rounds)
    return np.array(draw(st.lists(gradients(draw_size(draw, dimension), bound), min_size=count, max_size=count)))


@st.composite
def games(draw: st.DrawFn, rows: Size = SMALL, columns: Size = SMALL) -> Vector:
    """Payoff matrices. Their entries are few and small, so ties and degenerate games are common."""
    height, width = draw_size(draw, rows), draw_size(draw, columns)
    return EXACT.array(draw(_integers(height * width))).reshape(height, width) / draw(SMALL)


@st.composite
def orthogonal_sequences(draw: st.DrawFn, rounds: Size = SHORT, dimension: Size = FROM_TWO, norm: Number = 1) -> Vector:
    """Rows with ‖gₜ‖ = `norm` and gₜ·g₁:ₜ₋₁ = 0, exactly. Entries may be Surds, which grow fast past 20 rounds."""
    count, size = draw_size(draw, rounds), draw_size(draw, dimension)
    if size == 1 and count > 1:
        raise NoMove("an orthogonal sequence of more than one round needs dimension 2 or more")
    # Each step takes an unused axis, or turns the total within the first two. So the squared length of the total's part
    # in that plane stays whole, and no root is ever nested.
    unused, total, steps = list(range(2, size)), EXACT.zeros(size), []
    for _ in range(count):
        step = EXACT.zeros(size)
        if not total[:2].any():
            step[0] = Fraction(1)
        elif unused and not draw(st.booleans()):
            step[unused.pop(0)] = Fraction(1)
        else:
            step[:2] = np.array([-total[1], total[0]]) / EXACT.norm(total[:2])
        steps.append(step * draw(st.sampled_from([1, -1])))
        total = total + steps[-1]
    mirror = EXACT.array(draw(_integers(size)))
    return np.array([_reflect(step, mirror) * exact_number(norm) for step in steps])


def _reflect(vector: Vector, normal: Vector) -> Vector:
    if not normal.any():
        return vector
    reflected: Vector = vector - normal * (2 * vector.dot(normal) / normal.dot(normal))
    return reflected
