"""Families of matrix games, for the benchmark and the tests: `FAMILIES[name](size, rng)` gives rows of payoffs."""

from collections.abc import Callable
from fractions import Fraction
from itertools import product
from random import Random

Matrix = list[list[int]] | list[list[Fraction]]

BELOW_FLOAT = Fraction(1, 10**30)


def integers(m: int, n: int, rng: Random, low: int = -100, high: int = 100) -> list[list[int]]:
    return [[rng.randint(low, high) for _ in range(n)] for _ in range(m)]


def rationals(size: int, rng: Random) -> Matrix:
    return [[Fraction(entry, rng.randint(1, 100)) for entry in row] for row in integers(size, size, rng)]


def blotto(soldiers: int, rng: Random) -> Matrix:
    """Three fields of random worth; the row player has two soldiers more."""
    worths = [rng.randint(3, 5) for _ in range(3)]

    def plans(army: int) -> list[tuple[int, int, int]]:
        return [(a, b, army - a - b) for a, b in product(range(army + 1), repeat=2) if a + b <= army]

    return [
        [
            sum(worth * ((a > b) - (a < b)) for worth, a, b in zip(worths, ours, theirs, strict=True))
            for theirs in plans(soldiers)
        ]
        for ours in plans(soldiers + 2)
    ]


def block_diagonal(size: int, rng: Random) -> Matrix:
    """Ten blocks of positive payoffs."""
    side = size // 10
    return [[rng.randint(1, 100) if i // side == j // side else 0 for j in range(size)] for i in range(size)]


def alternating_hilbert(size: int, rng: Random) -> Matrix:
    return [[Fraction((-1) ** (i + j), i + j + 1) for j in range(size)] for i in range(size)]


def _perturbed(base: list[list[int]], rng: Random) -> Matrix:
    return [[entry + rng.randint(-100, 100) * BELOW_FLOAT for entry in row] for row in base]


def tied_copies(size: int, rng: Random) -> Matrix:
    """Every strategy has a twin, and only the thirtieth decimal place tells which is better."""
    base = integers((size + 1) // 2, (size + 1) // 2, rng)
    return _perturbed([[base[i // 2][j // 2] for j in range(size)] for i in range(size)], rng)


def tied_low_rank(size: int, rng: Random) -> Matrix:
    """Floats see a game of rank three, while the optimal support is about half of all strategies."""
    left, right = integers(size, 3, rng, -5, 5), integers(size, 3, rng, -5, 5)
    return _perturbed([[sum(a * b for a, b in zip(u, v, strict=True)) for v in right] for u in left], rng)


def tied_constant(size: int, rng: Random) -> Matrix:
    return _perturbed([[1] * size] * size, rng)


FAMILIES: dict[str, Callable[[int, Random], Matrix]] = {
    "dense": lambda size, rng: integers(size, size, rng),
    "rationals": rationals,
    "zero-one": lambda size, rng: integers(size, size, rng, 0, 1),
    "blotto": blotto,
    "wide": lambda size, rng: integers(20, size, rng),
    "blocks": block_diagonal,
    "hilbert": alternating_hilbert,
    "ties-constant": tied_constant,
    "ties-copies": tied_copies,
    "ties-low-rank": tied_low_rank,
}
