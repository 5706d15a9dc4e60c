"""Euclidean projections: `project_onto_simplex` and `project_onto_ball`.

Floats give floats. Integers, Fractions and Surds give the exact projection, as an array of objects.
"""

from collections.abc import Sequence

import numpy as np

from verify.online.arithmetic import EXACT, FLOATS, Arithmetic, Number, Vector


def project_onto_simplex(point: Vector | Sequence[Number]) -> Vector:
    """The nearest probability vector, max(point − θ, 0).

    The k largest coordinates alone would sum to 1 at θₖ = (their sum − 1)/k, and θ is the greatest θₖ.
    """
    vector, arithmetic = _read(point)
    descending = np.sort(vector)[::-1]
    # Moving the largest coordinate to 0 changes nothing, and stops a huge one from rounding the 1 away.
    top = descending[0]
    thresholds = ((descending - top).cumsum() - 1) / np.arange(1, len(vector) + 1, dtype=vector.dtype)
    projection: Vector = np.maximum(vector - top - thresholds.max(), arithmetic.number(0))
    return projection


def project_onto_ball(point: Vector | Sequence[Number], radius: Number) -> Vector:
    """The nearest point whose norm is at most `radius`."""
    vector, arithmetic = _read(point)
    radius = arithmetic.number(radius)
    square = vector.dot(vector)
    return vector if square <= radius * radius else vector * (radius / arithmetic.sqrt(square))


def _read(point: Vector | Sequence[Number]) -> tuple[Vector, Arithmetic]:
    if isinstance(point, np.ndarray):
        if point.dtype.kind == "f":
            return point, FLOATS
    elif any(isinstance(coordinate, float) for coordinate in point):
        return FLOATS.array(point), FLOATS
    return EXACT.array(point), EXACT
