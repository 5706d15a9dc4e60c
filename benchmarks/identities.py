"""Generated identities beside SymPy's `expand` and `simplify`: `python -m benchmarks.identities [--count N]`.

Our time runs from the LaTeX, with its declarations, to the verdict. SymPy's runs from its symbols to a difference of 0,
and includes building that difference, which is where it does much of its algebra. It gets vectors by coordinates, so
that it shows one dimension only, and matrices as symbols. A dash means that it did not reach 0.
"""

from collections.abc import Callable
from math import comb, inf
from random import Random

import sympy as sp

from benchmarks.steps import options, our_time, print_families, print_heading, timed

DIMENSION = 3
SCALARS = r"Let $p, q > 0$. "
VECTORS = r"Let $p > 0$. Let $x, y, u \in \mathbb{R}^d$. "
MATRICES = r"Let $A \in \mathbb{R}^{d \times d}$. Let $x, y \in \mathbb{R}^d$. "
SUMS = r"Let $T \in \mathbb{N}$. Let $V_t \in \mathbb{R}$ for all $t$. "

p, q = sp.symbols("p q", positive=True)
t, T, d = sp.symbols("t T d", integer=True, positive=True)
x, y, u = (sp.Matrix(sp.symbols(f"{name}:{DIMENSION}", real=True)) for name in "xyu")
A, X, Y = sp.MatrixSymbol("A", d, d), sp.MatrixSymbol("x", d, 1), sp.MatrixSymbol("y", d, 1)
V = sp.IndexedBase("V", real=True)

# The declarations, the claim, and SymPy's left side minus right side.
Identity = tuple[str, str, Callable[[], sp.Expr]]


def square(vector: sp.Matrix) -> sp.Expr:
    return vector.dot(vector)


def total(term: sp.Expr) -> sp.Expr:
    return sp.Sum(term, (t, 1, T)).doit()


def binomial_power(a: int, c: int) -> Identity:
    n = 2 + c % 5
    terms = [(comb(n, k) * a**k, n - k, k) for k in range(n + 1)]
    claim = f"(p + {a} q)^{n} = " + " + ".join(f"{factor} p^{i} q^{j}" for factor, i, j in terms)
    return SCALARS, claim, lambda: (p + a * q) ** n - sp.Add(*(factor * p**i * q**j for factor, i, j in terms))


def fractions(a: int, c: int) -> Identity:
    claim = rf"\frac{{1}}{{p + {a}}} + \frac{{1}}{{p + {c}}} = \frac{{2 p + {a + c}}}{{(p + {a})(p + {c})}}"
    return SCALARS, claim, lambda: 1 / (p + a) + 1 / (p + c) - (2 * p + a + c) / ((p + a) * (p + c))


def roots(a: int, c: int) -> Identity:
    claim = rf"\frac{{{a} p}}{{\sqrt{{p / q}}}} + {c} q \sqrt{{p / q}} = {a + c} \sqrt{{p q}}"
    return SCALARS, claim, lambda: a * p / sp.sqrt(p / q) + c * q * sp.sqrt(p / q) - (a + c) * sp.sqrt(p * q)


def logarithms(a: int, c: int) -> Identity:
    claim = rf"\ln(p^2 e^{{{a} q}} / q) + {c} q = 2 \ln p - \ln q + {a + c} q"
    return SCALARS, claim, lambda: sp.log(p**2 * sp.exp(a * q) / q) + c * q - (2 * sp.log(p) - sp.log(q) + (a + c) * q)


def gradient_step(a: int, c: int) -> Identity:
    claim = rf"\|x - {a} p y - u\|^2 = \|x - u\|^2 - {2 * a} p \langle y, x - u \rangle + {a * a} p^2 \|y\|^2"
    return (
        VECTORS,
        claim,
        lambda: square(x - a * p * y - u) - (square(x - u) - 2 * a * p * y.dot(x - u) + a * a * p**2 * square(y)),
    )


def three_points(a: int, c: int) -> Identity:
    claim = rf"2 \langle x - {a} y, x - {c} u \rangle = \|x - {a} y\|^2 + \|x - {c} u\|^2 - \|{a} y - {c} u\|^2"
    return (
        VECTORS,
        claim,
        lambda: 2 * (x - a * y).dot(x - c * u) - (square(x - a * y) + square(x - c * u) - square(a * y - c * u)),
    )


def bilinear_form(a: int, c: int) -> Identity:
    claim = rf"(x + {a} y)^\top A (x - {c} y) = x^\top A x - {c} x^\top A y + {a} y^\top A x - {a * c} y^\top A y"
    return (
        MATRICES,
        claim,
        lambda: (
            (X + a * Y).T * A * (X - c * Y) - (X.T * A * X - c * X.T * A * Y + a * Y.T * A * X - a * c * Y.T * A * Y)
        ),
    )


def power_sum(a: int, c: int) -> Identity:
    claim = rf"\sum_{{t=1}}^T ({6 * a} t^2 + {2 * c} t) = T (T + 1) ({2 * a} T + {a + c})"
    return SUMS, claim, lambda: total(6 * a * t**2 + 2 * c * t) - T * (T + 1) * (2 * a * T + a + c)


def geometric_sum(a: int, c: int) -> Identity:
    claim = rf"\sum_{{t=1}}^T {a}^t = \frac{{{a}^{{T+1}} - {a}}}{{{a - 1}}}"
    return SUMS, claim, lambda: total(a**t) - (a ** (T + 1) - a) / (a - 1)


def telescoping_sum(a: int, c: int) -> Identity:
    claim = rf"\sum_{{t=1}}^T ({a} V_t - {a} V_{{t+1}} + {c}) = {a} (V_1 - V_{{T+1}}) + {c} T"
    return SUMS, claim, lambda: total(a * V[t] - a * V[t + 1] + c) - (a * (V[1] - V[T + 1]) + c * T)


FAMILIES = (
    *(binomial_power, fractions, roots, logarithms, gradient_step, three_points, bilinear_form),
    *(power_sum, geometric_sum, telescoping_sum),
)


def sympy_time(method: Callable[[sp.Expr], sp.Expr], difference: sp.Expr) -> float:
    seconds, rest = timed(method, difference)
    return seconds if rest == 0 or isinstance(rest, sp.ZeroMatrix) else inf


def trial(family: Callable[[int, int], Identity], chance: Random) -> list[float]:
    """`simplify` goes second, and so gains from what `expand` left in SymPy's cache."""
    context, claim, build = family(*chance.sample(range(2, 1000), 2))
    building, difference = timed(build)
    theirs = [building + sympy_time(method, difference) for method in (sp.expand, sp.simplify)]
    return [our_time(f"{context}$${claim}$$"), *theirs]


def main() -> None:
    chance, count = options(__doc__, 21)
    print_heading("SymPy `expand`", "SymPy `simplify`")
    print_families(FAMILIES, trial, chance, count)


if __name__ == "__main__":
    main()
