"""The two arithmetics, `FLOATS` and `EXACT`: the few operations in which they differ.

A vector is a NumPy array, of floats or of exact Python numbers, so that `+`, `*` and `@` need writing only once.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from flint import arb, ctx
from numpy.typing import NDArray

from verify.online.surds import Surd, enclose, square_root

# A float, a Fraction or a Surd. Which one is settled by the run, so no static type can say.
Number: TypeAlias = Any
Vector: TypeAlias = NDArray[Any]

WEIGHT_BITS = 64


@dataclass(frozen=True)
class Arithmetic:
    exact: bool
    number: Callable[[Any], Number]
    array: Callable[[Any], Vector]
    sqrt: Callable[[Number], Number]
    # Hedge needs these two, whose values are not algebraic. In exact runs they give nearby rationals.
    exp: Callable[[Vector], Vector]
    log_at_least: Callable[[int], Number]

    def zeros(self, dimension: int) -> Vector:
        return np.full(dimension, self.number(0))

    def norm(self, vector: Vector) -> Number:
        return self.sqrt(vector.dot(vector))


def exact_number(value: Any) -> Fraction | Surd:
    """A float stands for the decimal that it prints as: 0.1 is 1/10."""
    if isinstance(value, Fraction | Surd):
        return value
    return Fraction(value) if isinstance(value, int) else Fraction(str(value))


def _exact_array(values: Any) -> Vector:
    converted: Vector = np.frompyfunc(exact_number, 1, 1)(np.asarray(values, dtype=object))
    return converted


def _rounded_exp(exponents: Vector) -> Vector:
    with ctx.workprec(2 * WEIGHT_BITS):
        scaled = [enclose(exponent, 2 * WEIGHT_BITS).exp() * 2**WEIGHT_BITS for exponent in exponents]
        return np.array([Fraction(int(ball.mid().floor().unique_fmpz()), 2**WEIGHT_BITS) for ball in scaled])


def _log_rounded_up(count: int) -> Fraction:
    with ctx.workprec(WEIGHT_BITS):
        return Fraction(int((arb(count).log() * 10**12).upper().ceil().unique_fmpz()), 10**12)


FLOATS = Arithmetic(False, float, lambda values: np.asarray(values, dtype=float), math.sqrt, np.exp, math.log)
EXACT = Arithmetic(True, exact_number, _exact_array, square_root, _rounded_exp, _log_rounded_up)


def arithmetic_for(exact: bool) -> Arithmetic:
    return EXACT if exact else FLOATS


def at_most(value: Number, limit: Number, scale: Number = 0) -> bool:
    """Whether value ≤ limit: exactly, or, if either is a float, up to rounding in numbers the size of `scale`."""
    if isinstance(value, float) or isinstance(limit, float):
        return float(value) <= float(limit) + 1e-9 * max(abs(float(limit)), float(scale))
    return bool(value <= limit)
