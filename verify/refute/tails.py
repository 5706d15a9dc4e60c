"""Making a point total: each sequence gets a tail with which every hypothesis is shown to hold. Entry: `completed`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from verify.evaluate import Equation, Evaluator, NoValue, allowance
from verify.evaluate.definitions import dependencies, spine
from verify.evaluate.functions import Table
from verify.evaluate.limits import METER
from verify.evaluate.numbers import HALF, ONE, is_concrete
from verify.refute.building import Builder, Point
from verify.refute.genes import flattened
from verify.refute.problem import body_of, with_body
from verify.refute.showing import term_of
from verify.terms import INTEGER, ORDERINGS, Kind, Op, SortError, Term, build
from verify.terms.binding import substitute

Oracle = Callable[[Term, Sequence[Term]], bool]
_DECIDING = 40_000


def completed(builder: Builder, point: Point, oracle: Oracle | None) -> Iterator[Point]:
    """Points that extend this one, at each of which the evaluator (or the oracle) finds every hypothesis true."""
    yield from _with_tails(point, oracle)
    if any(places for places, _ in point.layout.free.values()) and not point.genome.extra:
        last = point.layout.last
        zeros = {(name, (last + 1, *path[1:])): () for name, path in point.layout.slots if path[:1] == (last,)}
        for genes in (point.genome.genes | zeros, point.genome.genes):
            if longer := builder.build(replace(point.genome, genes=genes, extra=2, tails={})):
                yield from _with_tails(longer, oracle)


def _with_tails(point: Point, oracle: Oracle | None) -> Iterator[Point]:
    """Change one tail at a time, keeping a change if it makes more of the hypotheses hold."""
    hypotheses = point.layout.problem.hypotheses
    best = with_tails(point, point.genome.tails)
    count = _holding(best, hypotheses)
    while count < len(hypotheses) and METER.left > 0:
        reach = dependencies(point.evaluator.rules, hypotheses[count].free)
        changes = [(name, tail) for name in point.layout.free if name in reach for tail in _options(point, name)]
        for name, tail in changes:
            other = with_tails(point, {**best.genome.tails, name: tail})
            if _holding(other, [hypotheses[count]]) and (more := _holding(other, hypotheses)) > count:
                best, count = other, more
                break
        else:
            if oracle is None or not _oracle_proves(best, hypotheses[count:], oracle):
                return
            count = len(hypotheses)
    if count == len(hypotheses):
        yield best


def _holding(point: Point, hypotheses: Sequence[Term]) -> int:
    for count, formula in enumerate(hypotheses):
        with allowance(_DECIDING):
            if not point.evaluator.truth(formula):
                return count
    return len(hypotheses)


def _oracle_proves(point: Point, hypotheses: Sequence[Term], oracle: Oracle) -> bool:
    """Hypotheses that the evaluator cannot settle, with the point's values put in, may yet be proved."""
    evaluator = point.evaluator
    truths = {formula: evaluator.truth(formula) for formula in hypotheses}
    if False in truths.values():
        return False
    for formula in [formula for formula, truth in truths.items() if truth is None]:
        try:
            sizes = {name: build.number(n) for name, n in point.genome.integers.items()}
            values = {name: term_of(evaluator.value(name, {}), name.sort) for name in formula.free if name not in sizes}
            known = {name: value for name, value in values.items() if value is not None}
            closed = substitute(formula, sizes | known)
        except (NoValue, SortError):
            return False
        if closed.free or not oracle(closed, []):
            return False
    return True


def _options(point: Point, name: Term) -> list[str]:
    places, sort = point.layout.free[name]
    if places[:1] != [INTEGER]:
        return []
    numeric = len(places) == 1 and sort.kind in (Kind.REAL, Kind.VECTOR, Kind.MATRIX)
    shapes = ["geometric", "arithmetic", "harmonic", "halving"] if numeric else []
    return ["alternating", *shapes, *_rules(point, name)]


def with_tails(point: Point, tails: dict[Term, str]) -> Point:
    values, rules = dict(point.evaluator.values), dict(point.evaluator.rules)
    for name, tail in tails.items():
        table = values.get(name)
        if not isinstance(table, Table) or len(table.entries) < 2 or tail not in _options(point, name):
            continue
        if tail in ("geometric", "halving"):
            pairs = zip(flattened(table.entries[-2]), flattened(table.entries[-1]), strict=True)
            ratio = next((after / before for before, after in pairs if before and is_concrete(before)), ONE)
            values[name] = replace(table, tail="geometric", ratio=HALF if tail == "halving" else ratio)
        elif tail in ("alternating", "arithmetic", "harmonic"):
            values[name] = Table(table.first, table.entries, tail)  # type: ignore[arg-type]
        else:
            rules[name] = [*rules.get(name, ()), _rules(point, name)[tail]]
    return Point(point.layout, Evaluator(values, rules, point.evaluator.chances), replace(point.genome, tails=tails))


def _rules(point: Point, name: Term) -> dict[str, Equation]:
    """Recursions that the hypotheses suggest for the terms after a table's last."""
    found: dict[str, Equation] = {}
    normals: list[Term] = []
    size: tuple[Term, Term, Term] | None = None

    def suggest(key: str, formula: Term, left: Term, right: Term) -> None:
        late = build.above(spine(left)[1][0], build.number(point.layout.last))
        with suppress(SortError):
            if equation := Equation.of(with_body(formula, build.implies(late, build.equal(left, right)))):
                found[key] = equation

    def is_term(term: Term) -> bool:
        return term.op is Op.APPLY and term.args[0] is name and len(term.args) == 2

    for n, formula in enumerate(point.layout.problem.hypotheses):
        body = body_of(formula)
        if formula.op is not Op.FORALL or name not in formula.free or len(body.args) != 2:
            continue
        left, right = body.args
        if body.op is Op.MEMBER and is_term(left) and right.op is Op.SUBDIFFERENTIAL:
            suggest(f"gradient {n}", formula, left, build.make(Op.GRADIENT, *right.args[:2]))
        elif body.op in ORDERINGS and (is_term(left) or is_term(right)):
            suggest(f"tight {n}", formula, *((left, right) if is_term(left) else (right, left)))
        elif left.op is Op.INNER and right is build.ZERO and any(map(is_term, left.args)):
            other = left.args[is_term(left.args[0])]
            normals.append(substitute(other, {formula.args[0]: _time(formula)}))
        elif (
            body.op is Op.EQUAL
            and (norm := left.args[0] if left.op is Op.POWER else left).op is Op.NORM
            and is_term(norm.args[0])
        ):
            size = formula, norm.args[0], right if norm is left else build.power(right, build.HALF)
    if size and normals and size[0].args[0].sort is INTEGER:
        formula, left, length = size
        normals = [substitute(normal, {_time(formula): formula.args[0]}) for normal in normals[:2]]
        with suppress(SortError):
            suggest("orthogonal", formula, left, build.multiply(length, _unit_normal(normals)))
    return found


def _time(formula: Term) -> Term:
    return build.variable("#time", formula.args[0].sort)


def _unit_normal(vectors: Sequence[Term]) -> Term:
    """A unit vector orthogonal to one vector (in two or more dimensions), or to two (in three or more)."""
    [size] = vectors[0].sort.dimensions

    def part(vector: Term, i: int) -> Term:
        return build.entry(vector, build.number(i))

    def unit(*parts: Term) -> Term:
        whole = build.add(
            *(build.multiply(x, build.make(Op.BASIS, build.number(i), size)) for i, x in enumerate(parts, 1))
        )
        return build.divide(whole, build.norm(whole))

    result = unit(build.ONE)
    for a in reversed(vectors):
        visible = build.disjunction(*(build.unequal(part(a, i), build.ZERO) for i in (1, 2)))
        result = build.make(Op.IF, visible, unit(build.negate(part(a, 2)), part(a, 1)), result)
    if len(vectors) == 2:
        a, b = vectors
        cross = [
            build.subtract(build.multiply(part(a, i), part(b, j)), build.multiply(part(a, j), part(b, i)))
            for i, j in ((2, 3), (3, 1), (1, 2))
        ]
        result = build.make(Op.IF, build.unequal(cross[2], build.ZERO), unit(*cross), result)
    return result
