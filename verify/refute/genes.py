"""A point as plain numbers (`Genome`), how a slot's numbers make its value (`realise`), and how they are drawn."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

from flint import fmpq

from verify.evaluate import Evaluator, Unsettled
from verify.evaluate.definitions import peeled, spine
from verify.evaluate.functions import Closure, Curve, Knot, Spline
from verify.evaluate.numbers import ONE, ZERO, Scalar, root
from verify.evaluate.sets import Ball, Box, Pair
from verify.refute.layout import Instance, Slot
from verify.terms import INTEGER, Kind, Op, Sort, Term, build

Gene = tuple[Any, ...]
# A function's numbers: its constant, a kink and a bend with their place, then each coordinate's slope and curvature.
CONSTANT, KINK, BEND, PLACE, WIDTH, CURVES = range(6)
SMALL = [fmpq(*pair) for pair in [(0, 1), (1, 1), (-1, 1), (2, 1), (1, 2), (-2, 1), (3, 1), (-1, 2), (4, 1), (1, 4)]]


@dataclass(frozen=True)
class Genome:
    """`extra` lengthens every sequence's table, and `tails` say how each goes on. A missing gene repeats the last."""

    integers: dict[Term, int]
    genes: dict[Slot, Gene] = field(default_factory=dict)
    outcomes: int = 1
    extra: int = 0
    tails: dict[Term, str] = field(default_factory=dict)

    def with_gene(self, slot: Slot, gene: Gene) -> Genome:
        return replace(self, genes={**self.genes, slot: gene})


def label(name: Term) -> str:
    return f"{name.name}#{name.serial}:{name.sort!r}"


def to_json(genome: Genome) -> Any:
    return {
        "integers": {label(name): value for name, value in genome.integers.items()},
        "values": [[label(name), list(path), list(map(str, gene))] for (name, path), gene in genome.genes.items()],
        "outcomes": genome.outcomes,
        "extra": genome.extra,
        "tails": {label(name): tail for name, tail in genome.tails.items()},
    }


def from_json(point: Any, variables: Sequence[Term]) -> Genome | None:
    """The part of an untrusted point that concerns these variables, or None if it is malformed."""
    names = {label(name): name for name in variables}
    try:
        integers = {
            names[key]: n for key, n in point["integers"].items() if key in names and names[key].sort is INTEGER
        }
        genes = {
            (names[key], tuple(map(int, path))): tuple(fmpq(*map(int, number.split("/"))) for number in numbers)
            for key, path, numbers in point["values"]
            if key in names
        }
        tails = {names[key]: str(tail) for key, tail in point["tails"].items() if key in names}
        genome = Genome(integers, genes, point["outcomes"], point["extra"], tails)
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError, ZeroDivisionError):
        return None
    whole = all(type(n) is int for n in (*integers.values(), genome.outcomes, genome.extra))
    return genome if whole and 1 <= genome.outcomes <= 8 and 0 <= genome.extra <= 8 else None


def _arguments(sort: Sort) -> tuple[list[Sort], Sort]:
    places = []
    while sort.kind is Kind.FUNCTION:
        places.append(sort.parts[0])
        sort = peeled(sort)
    return places, sort


def gene_size(evaluator: Evaluator, sort: Sort) -> int:
    if sort.kind is Kind.SET:
        return 2 + evaluator.count(sort.parts[0], {})
    if sort.kind is Kind.FUNCTION:
        places, result = _arguments(sort)
        return evaluator.count(result, {}) * (CURVES + 2 * sum(evaluator.count(place, {}) for place in places))
    return evaluator.count(sort, {})


def flattened(value: Any) -> list[Scalar]:
    return [scalar for part in value for scalar in flattened(part)] if isinstance(value, tuple) else [value]


def realise(evaluator: Evaluator, slot: Slot, sort: Sort, gene: Gene, demands: Sequence[Instance]) -> Any:
    """The value that a gene stands for, bent towards the commonest hypotheses on it so that few need solving."""
    own = [found for found in demands if found.formula.args and spine(found.formula.args[0])[0] is slot[0]]
    if sort.kind is Kind.SET:
        return _region(gene, sort)
    if sort.kind is Kind.FUNCTION:
        return _function(evaluator, sort, gene, demands, own)
    if sort is INTEGER or sort.kind is Kind.OUTCOME:
        return fmpq(gene[0].floor()) if sort is INTEGER else ONE + int(gene[0].floor()) % len(evaluator.chances)
    for formula, _, reads in own:
        if len(reads) == 1 and formula.args[0].sort is sort and formula.args[0].op is not Op.ENTRY:
            if formula.op is Op.MEMBER and formula.args[1].op is Op.SIMPLEX:
                weights = [abs(part) for part in gene] if any(gene) else [ONE] * len(gene)
                gene = tuple(part / sum(weights) for part in weights)
            elif formula.op in (Op.ABOVE, Op.AT_LEAST) and formula.args[1] is build.ZERO:
                gene = (abs(gene[0]) or (ONE if formula.op is Op.ABOVE else ZERO),)
    return evaluator.shaped(sort, {}, iter(gene))


def _region(gene: Gene, sort: Sort) -> Any:
    kind, size, *centre = gene
    if sort.parts[0].kind not in (Kind.REAL, Kind.VECTOR):
        raise Unsettled("a set of this sort")
    if kind < -1:
        return Pair(tuple(centre), (centre[0] + size, *centre[1:]))
    if kind < 0:
        return Box(((centre[0], None), *[(None, None)] * (len(centre) - 1)))
    if kind >= 1 and len(centre) > 1:
        return Ball(tuple(centre), abs(size))
    return Box(tuple((part, part + abs(size)) for part in centre))


def _function(evaluator: Evaluator, sort: Sort, gene: Gene, demands: Sequence[Instance], own: list[Instance]) -> Any:
    places, result = _arguments(sort)
    if len(places) == 1 and result.scalar and result is not INTEGER:
        differentiable = any(_ends_in_gradient(found.formula) for found in demands)
        return _spline(evaluator, gene, own, differentiable)
    if result is INTEGER or any(
        not (place.scalar or place.dimensions or place.kind is Kind.OUTCOME) for place in places
    ):
        raise Unsettled("a function of this sort")
    size = len(gene) // evaluator.count(result, {})
    parts = [_spline(evaluator, gene[n : n + size], [], True) for n in range(0, len(gene), size)]

    def curried(given: tuple[Any, ...]) -> Any:
        if len(given) < len(places):
            return Closure(lambda argument: curried((*given, argument)))
        return evaluator.shaped(result, {}, (part.at(tuple(flattened(given))) for part in parts))

    return Several(curried(()).body, tuple(parts))


@dataclass(frozen=True)
class Several(Closure):
    """A function with several arguments or results. Each result is a spline in all the arguments' coordinates."""

    parts: tuple[Spline, ...]


def _ends_in_gradient(formula: Term) -> bool:
    return (
        _ends_in_gradient(formula.args[1]) if formula.op in (Op.FORALL, Op.IMPLIES) else formula.op is Op.HAS_GRADIENT
    )


def _spline(evaluator: Evaluator, gene: Gene, properties: Sequence[Instance], differentiable: bool) -> Spline:
    lows, highs, steepest = [], [], None
    for formula, scope, _ in properties:
        if formula.op in (Op.CONVEX, Op.STRONGLY_CONVEX, Op.SMOOTH, Op.LIPSCHITZ):
            constant = evaluator.value(formula.args[2], scope) if formula.args[2:] else ZERO
            if formula.op is Op.SMOOTH:
                highs.append(constant)
            elif formula.op is not Op.LIPSCHITZ:
                lows.append(constant)
            elif formula.args[1].op is Op.SET and formula.args[1].args[1] is build.TRUE:
                steepest = constant

    def allowed(curvature: Scalar) -> Scalar:
        return min([max([curvature, *lows, *(-high for high in highs)]), *highs])

    kink = ZERO if differentiable or highs else abs(gene[KINK]) if lows else gene[KINK]
    slopes = list(gene[CURVES::2])
    curvatures = [ZERO if steepest is not None else allowed(part) for part in gene[CURVES + 1 :: 2]]
    bend = allowed(curvatures[0] + gene[BEND]) - curvatures[0]
    # Past a second knot the curvature is as before, which a Lipschitz function needs.
    width = abs(gene[WIDTH]) or (ONE if steepest is not None else ZERO)
    if steepest is not None:
        ends = [slopes[0], slopes[0] + kink, slopes[0] + kink + bend * width]
        square = max(end * end for end in ends) + sum(slope * slope for slope in slopes[1:])
        if square > steepest * steepest:
            factor = steepest / root(square)
            slopes, kink, bend = [factor * slope for slope in slopes], factor * kink, factor * bend
    knots = [Knot(gene[PLACE], kink, bend)] if kink or bend else []
    knots += [Knot(gene[PLACE] + width, ZERO, -bend)] if bend and width else []
    first, *rest = (Curve(slope, curvature) for slope, curvature in zip(slopes, curvatures, strict=True))
    return Spline(gene[CONSTANT], (replace(first, knots=tuple(knots)), *rest))


class Draw:
    """Numbers in one of several styles, from the plainest up."""

    STYLES = 7

    def __init__(self, random: Random, style: int, literals: Sequence[Any] = ()) -> None:
        self.random, self.style, self.literals = random, style, literals

    def number(self) -> Any:
        random = self.random
        match self.style:
            case 0:
                return ONE
            case 1 | 2:
                return random.choice(SMALL[: 3 if self.style == 1 else 7])
            case 3:
                return fmpq(random.randint(-12, 12), random.choice((1, 2, 3, 4, 10)))
            case 4:
                return random.choice(SMALL) * fmpq(10) ** random.choice((-3, -2, -1, -1, 0, 0, 0, 1, 1, 2, 3))
            case 5:
                return random.choice((*SMALL[:5], *self.literals)) * random.choice((1, 1, 1, -1))
        return fmpq(random.randint(1, 20), 10)

    def gene(self, sort: Sort, size: int) -> Gene:
        numbers = [self.number() for _ in range(size)]
        if sort.kind is Kind.FUNCTION:
            for place in (CONSTANT, KINK, BEND, PLACE, WIDTH, CURVES):
                numbers[place] = numbers[place] if self.style and self.random.random() < 0.4 else ZERO
        return tuple(numbers)
