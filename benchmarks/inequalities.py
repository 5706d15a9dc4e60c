"""Generated inequalities beside z3, and a regret bound beside PEPit: `python -m benchmarks.inequalities [--count N]`.

Needs the `benchmarks` extra. Our time runs from the LaTeX, with its declarations, to the verdict. z3's is that of its
solver alone, on the step translated in two ways: by coordinates, and with each inner product as a scalar that obeys
Cauchy-Schwarz. A dash means that it found no proof within the limit.
"""

from collections.abc import Callable
from fractions import Fraction
from itertools import combinations
from math import inf, isclose
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.steps import options, our_time, print_families, print_heading, print_row, timed

try:
    import z3
    from PEPit.examples.online_learning import wc_online_gradient_descent
except ImportError as missing:
    raise SystemExit(f"{missing}; run: pip install '.[benchmarks]'") from None

DIMENSION, HORIZON, LIMIT_MILLISECONDS, BOUND_REPEATS = 5, 20, 1000, 3
NOTES = Path(__file__).parents[1] / "proofs/course/online-gradient-descent.md"
SCALARS = r"Let $p, q > 0$. "
VECTORS = SCALARS + r"Let $x, y, u \in \mathbb{R}^d$. "

p, q = z3.Reals("p q")


class Coordinates:
    """One query for z3. `facts` gathers what its vectors and roots are known to satisfy."""

    def __init__(self) -> None:
        self.facts = [p > 0, q > 0]

    def vectors(self, count: int) -> list[np.ndarray]:
        return [np.array(z3.RealVector(f"v{number}", DIMENSION)) for number in range(count)]

    def inner(self, left: np.ndarray, right: np.ndarray) -> z3.ArithRef:
        return left @ right

    def square(self, vector: np.ndarray) -> z3.ArithRef:
        return self.inner(vector, vector)

    def root(self, value: z3.ArithRef) -> z3.ArithRef:
        root = z3.Real(f"root{len(self.facts)}")
        self.facts += [root >= 0, root * root == value]
        return root

    def norm(self, vector: np.ndarray) -> z3.ArithRef:
        return self.root(self.square(vector))


class InnerProducts(Coordinates):
    """A vector is a combination of the step's own vectors, whose inner products are unknowns."""

    def vectors(self, count: int) -> list[np.ndarray]:
        places = range(count)
        self._gram = gram = np.array([[z3.Real(f"g{min(i, j)}{max(i, j)}") for j in places] for i in places])
        self.facts += [gram[i, i] >= 0 for i in places]
        self.facts += [gram[i, j] * gram[i, j] <= gram[i, i] * gram[j, j] for i, j in combinations(places, 2)]
        return list(np.eye(count, dtype=object))

    def inner(self, left: np.ndarray, right: np.ndarray) -> z3.ArithRef:
        return z3.simplify(left @ self._gram @ right)


# The text of a step, and its claim for z3.
Inequality = tuple[str, z3.BoolRef]
Family = Callable[[Coordinates, int, int], Inequality]


def mean_of_squares(space: Coordinates, a: int, c: int) -> Inequality:
    text = rf"$${2 * a * c} p q \le {a * a} p^2 + {c * c} q^2$$"
    return SCALARS + text, 2 * a * c * p * q <= a * a * p * p + c * c * q * q


def best_step_size(space: Coordinates, a: int, c: int) -> Inequality:
    text = rf"$$\frac{{{a * a} q}}{{p}} + {c * c} p \ge {2 * a * c} \sqrt{{q}}$$"
    return SCALARS + text, a * a * q / p + c * c * p >= 2 * a * c * space.root(q)


def difference_of_roots(space: Coordinates, a: int, c: int) -> Inequality:
    text = rf"$$\frac{{{a} q}}{{\sqrt{{p + {a} q}}}} \le 2 (\sqrt{{p + {a} q}} - \sqrt{{p}})$$"
    root = space.root(p + a * q)
    return SCALARS + text, a * q / root <= 2 * (root - space.root(p))


def young(space: Coordinates, a: int, c: int) -> Inequality:
    x, y = space.vectors(2)
    text = rf"$$\langle x, y \rangle \le \frac{{\|x\|^2}}{{{4 * a} p}} + {a} p \|y\|^2$$"
    return VECTORS + text, space.inner(x, y) <= space.square(x) / (4 * a * p) + a * p * space.square(y)


def bounded_product(space: Coordinates, a: int, c: int) -> Inequality:
    x, y = space.vectors(2)
    text = rf"Assume $\|x\| \le {a} p$ and $\|y\| \le {c} q$. $$\langle x, y \rangle \le {a * c} p q$$"
    space.facts += [space.norm(x) <= a * p, space.norm(y) <= c * q]
    return VECTORS + text, space.inner(x, y) <= a * c * p * q


def triangle(space: Coordinates, a: int, c: int) -> Inequality:
    x, y = space.vectors(2)
    text = rf"$$\|{a} x + {c} y\| \le {a} \|x\| + {c} \|y\|$$"
    return VECTORS + text, space.norm(a * x + c * y) <= a * space.norm(x) + c * space.norm(y)


def one_round(space: Coordinates, a: int, c: int) -> Inequality:
    x, y, u = space.vectors(3)
    text = (
        rf"Assume $\|y\| \le {c} q$. $$\langle y, x - u \rangle \le "
        rf"\frac{{\|x - u\|^2 - \|x - {a} p y - u\|^2}}{{{2 * a} p}} + \frac{{{a * c * c} p q^2}}{{2}}$$"
    )
    space.facts.append(space.norm(y) <= c * q)
    progress = space.square(x - u) - space.square(x - y * (a * p) - u)
    return VECTORS + text, space.inner(y, x - u) <= progress / (2 * a * p) + a * c * c * p * q * q / 2


def obtuse_angle(space: Coordinates, a: int, c: int) -> Inequality:
    x, y, u = space.vectors(3)
    text = rf"Assume $\langle {a} x - y, {c} u - y \rangle \le 0$. $$\|y - {c} u\|^2 \le \|{a} x - {c} u\|^2$$"
    space.facts.append(space.inner(a * x - y, c * u - y) <= 0)
    return VECTORS + text, space.square(y - c * u) <= space.square(a * x - c * u)


FAMILIES = (
    *(mean_of_squares, best_step_size, difference_of_roots),
    *(young, bounded_product, triangle, one_round, obtuse_angle),
)


def z3_time(family: Family, space: Coordinates, constants: list[int]) -> float:
    _, claim = family(space, *constants)
    solver = z3.Solver()
    solver.set(timeout=LIMIT_MILLISECONDS)
    solver.add(*space.facts, z3.Not(claim))
    seconds, answer = timed(solver.check)
    if answer == z3.sat:
        raise SystemExit(f"z3 refutes its translation of {family.__name__} with {constants}")
    return seconds if answer == z3.unsat else inf


def trial(family: Family, chance: Random) -> list[float]:
    constants = chance.sample(range(2, 1000), 2)
    text, _ = family(Coordinates(), *constants)
    return [our_time(text), *(z3_time(family, space(), constants) for space in (Coordinates, InnerProducts))]


def pepit_time(solver: str, diameter: Fraction) -> float:
    seconds, (found, known) = timed(
        lambda: wc_online_gradient_descent(M=1, D=float(diameter), n=HORIZON, solver=solver, verbose=-1)
    )
    return seconds if isclose(found, known, rel_tol=1e-2) else inf


def bound_trial(chance: Random) -> list[float]:
    """The notes up to the bound D G √T. A fresh multiple of D keeps an earlier run's terms from being reused."""
    scale = chance.randint(500, 1999)
    notes = NOTES.read_text(encoding="utf-8").partition("## A decreasing step")[0]
    declarations, proof = notes.split("Let $G, D > 0$")
    text = declarations + "Let $G, D > 0$" + proof.replace("D", f"({scale} D)")
    return [our_time(text), *(pepit_time(solver, Fraction(scale, 1000)) for solver in ("SCS", "CLARABEL"))]


def main() -> None:
    chance, count = options(__doc__, 7)
    print_heading(f"z3, coordinates at d = {DIMENSION}", "z3, inner products as scalars")
    print_families(FAMILIES, trial, chance, count)
    print()
    print_heading(f"PEPit with SCS, T = {HORIZON}", f"PEPit with Clarabel, T = {HORIZON}")
    print_row("Regret of projected OGD", [bound_trial(chance) for _ in range(min(count, BOUND_REPEATS))])


if __name__ == "__main__":
    main()
