"""Making a witness one that a student can check in their head: `shrunk`."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from verify.evaluate.limits import METER
from verify.evaluate.numbers import ZERO, approximate
from verify.refute.building import Point
from verify.refute.genes import SMALL, Genome
from verify.refute.search import Search
from verify.refute.solving import rational_near


def _cost(number: Any) -> int:
    return (
        0
        if not number
        else 2 * (int(abs(number.p)) + 2 * int(number.q)).bit_length() + (number < 0) + (abs(number) != 1)
    )


def _size(point: Point) -> tuple[int, int, int]:
    genome = point.genome
    cost = sum(_cost(number) for gene in genome.genes.values() for number in gene)
    changes = sum(
        gene != genome.genes.get((name, (path[0] - 1, *path[1:])), gene)
        for (name, path), gene in genome.genes.items()
        if path
    )
    return sum(abs(value - 1) for value in genome.integers.values()), genome.extra, cost + 6 * changes


def shrunk(search: Search, point: Point) -> Point:
    def improve(genome: Genome) -> bool:
        nonlocal point
        other = search.builder.build(genome) if METER.left > 0 else None
        if other is None or _size(other) >= _size(point) or search.score(other) != math.inf:
            return False
        whole = search.confirm(other)
        point = whole if whole and _size(whole) < _size(point) else point
        return point is whole

    for _ in range(4):
        start = point
        for name in point.genome.integers:
            # Bisection, since a claim that fails late mostly goes on failing.
            low = 0
            while low + 1 < (high := point.genome.integers[name]) and METER.left > 0:
                middle = 1 if low == 0 else (low + high) // 2
                if not improve(replace(point.genome, integers={**point.genome.integers, name: middle})):
                    low = middle
        for slot in list(point.genome.genes):
            if slot[1] and (before := point.genome.genes.get((slot[0], (slot[1][0] - 1, *slot[1][1:])))):
                later = [other for other in point.genome.genes if other[0] is slot[0] and other[1] >= slot[1]]
                improve(replace(point.genome, genes=point.genome.genes | dict.fromkeys(later, before)))
            for n in range(len(point.genome.genes.get(slot, ()))):
                gene = point.genome.genes.get(slot, ())
                for number in _simpler(gene[n]) if n < len(gene) else ():
                    if improve(point.genome.with_gene(slot, (*gene[:n], number, *gene[n + 1 :]))):
                        break
        if point is start:
            break
    return point


def _simpler(number: Any) -> Iterator[Any]:
    rough = approximate(number)
    rounded = [rational_near(rough, limit) for limit in (1, 2, 4, 10, 100, 10**4)] if math.isfinite(rough) else []
    for other in sorted([ZERO, *SMALL[1:7], *rounded], key=_cost):
        if _cost(other) < _cost(number):
            yield other
