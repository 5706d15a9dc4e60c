"""A point in words and formulas: `witness_at`."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

from flint import fmpq

from verify.evaluate import NoValue, Unsettled, identities
from verify.evaluate.definitions import dependencies, peeled
from verify.evaluate.functions import Curve, Spline, Table
from verify.evaluate.numbers import HALF, Infinite, Irrational, approximate, simplest
from verify.evaluate.sets import Ball, Box, Pair, same
from verify.refute.building import Point
from verify.refute.genes import Several, to_json
from verify.refute.witness import Shown, Witness
from verify.terms import INTEGER, OUTCOME, REAL, RELATIONS, Kind, Op, Sort, Term, build
from verify.terms.printing import latex, text
from verify.terms.sorts import vector_sort

_MOST_TERMS, _DEEPEST = 14, 4


def witness_at(point: Point) -> Witness:
    problem, evaluator = point.layout.problem, point.evaluator
    claim = problem.claim
    names = set(problem.variables) | problem.rules.keys()
    matter = dependencies(problem.rules, claim.free) if claim else names
    # What a hypothesis compares them with is needed to check that hypothesis.
    matter = matter.union(
        *(
            formula.free
            for formula in problem.hypotheses
            if any(n in matter and n.sort is not INTEGER for n in formula.free)
        )
    )
    values: list[tuple[Shown, Shown]] = []
    for name in [*problem.variables, *(name for name in problem.rules if name not in problem.variables)]:
        if name in matter:
            with suppress(NoValue):
                values += _entries(point, name)
    if problem.is_random:
        chance = _shown(build.number(Fraction(1, len(evaluator.chances))))
        values.append((Shown("the chance of each outcome ω", r"\Pr(\omega)"), chance))
    sides = None
    if claim is not None and claim.op in RELATIONS and claim.args[0].sort.kind not in (Kind.SET, Kind.FUNCTION):
        with suppress(NoValue):
            left, right = (_value(evaluator.value(side, {}), side.sort) for side in claim.args)
            sides = left, right
    return Witness(tuple(values), sides, to_json(point.genome))


def _shown(term: Term) -> Shown:
    return Shown(text(term), latex(term))


def _entries(point: Point, name: Term) -> Iterator[tuple[Shown, Shown]]:
    evaluator, layout = point.evaluator, point.layout
    if name.sort is OUTCOME:
        yield Shown("the outcome ω", r"\omega"), _value(evaluator.value(name, {}), INTEGER)
    elif name in layout.problem.rules and name.sort.kind in (Kind.FUNCTION, Kind.SET):
        # Its equations are in the document; only the terms that they leave open need showing.
        for slot in [slot for slot in layout.active if slot[0] is name and len(slot[1]) == 1]:
            yield from _named(build.apply(name, build.number(slot[1][0])), point.get(slot), point)
    elif name in evaluator.rules and name not in layout.problem.rules:
        yield from _named(name, evaluator.values[name], point, point.genome.tails[name])
    else:
        yield from _named(name, evaluator.value(name, {}), point)


def _named(name: Term, value: Any, point: Point, rule: str = "") -> Iterator[tuple[Shown, Shown]]:
    sort = name.sort
    if isinstance(value, Table) and sort.parts[0] is OUTCOME and len(sort.parts) == 2:
        for outcome, entry in enumerate(value.entries, 1):
            for key, shown in _named(build.apply(name, build.variable("#outcome", OUTCOME)), entry, point):
                yield Shown(f"{key.text} if ω = {outcome}", rf"{key.latex} \text{{ if }} \omega = {outcome}"), shown
    elif isinstance(value, Table):
        yield from _sequence(name, value, point, rule)
    elif isinstance(value, Spline):
        x = build.variable("z", sort.parts[0])
        formula = _spline(value, x)
        yield _shown(build.apply(name, x)), _shown(formula) if formula else Shown("…", r"\dots")
    elif isinstance(value, Several):
        x = build.variable("z", vector_sort(build.number(len(value.parts[0].curves))))
        parts = [_spline(part, x) or build.ZERO for part in value.parts]
        yield _shown(name), _shown(build.make(Op.LAMBDA, x, build.make(Op.VECTOR, *parts) if parts[1:] else parts[0]))
    else:
        yield _shown(name), _value(value, sort)


def _sequence(name: Term, table: Table, point: Point, rule: str) -> Iterator[tuple[Shown, Shown]]:
    rest = peeled(name.sort)

    def at(index: Term) -> Term:
        if len(name.sort.parts) == 2:
            return build.apply(name, index)
        return build.variable(f"{name.name}_{{{latex(index)}}}", rest)

    entries = list(table.entries)
    while table.tail == "constant" and not rule and len(entries) > 1 and _alike(entries[-1], entries[-2]):
        entries.pop()
    repeats = table.tail == "constant" and not rule and name.sort.parts[0] is INTEGER
    for index, entry in enumerate(entries[: -1 if repeats else None], table.first):
        yield from _named(at(build.number(index)), entry, point)
    if name.sort.parts[0] is not INTEGER:
        return
    t, start = build.variable("t", INTEGER), table.first + len(entries) - repeats
    if repeats:
        later = list(_named(at(t), entries[-1], point))
    elif rule == "orthogonal":
        words = "any vector of the required norm that is orthogonal as required"
        later = [(_shown(at(t)), Shown(words, rf"\text{{{words}}}"))]
    elif rule:
        equation = point.evaluator.rules[name][-1]
        later = [(_shown(at(equation.patterns[0][0])), _shown(equation.right))]
        yield Shown(f"later {later[0][0].text}", rf"\text{{later }} {later[0][0].latex}"), later[0][1]
        return
    else:
        later = [(_shown(at(t)), _shown(_tail(table, at(build.shifted(t, -1)), at(build.shifted(t, -2)), t)))]
    for key, shown in later:
        yield key, Shown(f"{shown.text} for t ≥ {start}", rf"{shown.latex} \text{{ for }} t \ge {start}")


def _tail(table: Table, previous: Term, before: Term, t: Term) -> Term:
    match table.tail:
        case "alternating":
            return before
        case "arithmetic":
            return build.subtract(build.multiply(build.TWO, previous), before)
        case "geometric":
            return build.multiply(_scalar(table.ratio) or build.variable("r", REAL), previous)
    return build.multiply(build.divide(build.shifted(t, -1), t), previous)


def _alike(one: Any, other: Any) -> bool:
    if isinstance(one, tuple | fmpq | Irrational):
        with suppress(NoValue):
            return same(one, other)
    return bool(one == other)


def _value(value: Any, sort: Sort) -> Shown:
    if type(value) is Infinite:
        return Shown("∞", r"\infty") if value > 0 else Shown("−∞", r"-\infty")
    term = term_of(value, sort)
    exact = _shown(term) if term is not None else None
    if exact and len(exact.text) < 60 and (not sort.scalar or (term and term.op is Op.NUMBER and len(exact.text) < 12)):
        return exact
    if isinstance(value, tuple):
        parts = [_value(part, peeled(sort)) for part in value]
        return Shown(f"({', '.join(p.text for p in parts)})", f"({', '.join(p.latex for p in parts)})")
    if not sort.scalar:
        return exact or Shown("…", r"\dots")
    number = approximate(value)
    rough = (
        f"{number:.15g}" if math.isfinite(number) and number else Irrational("plus", value, 0).ball.str(6, radius=False)
    )
    if exact and len(exact.text) < 60:
        rough = f"{number:.6g}" if type(value) is Irrational else f"{number:.15g}"
        return (
            exact
            if rough == exact.text
            else Shown(f"{exact.text} ≈ {rough.replace('-', '−')}", rf"{exact.latex} \approx {rough}")
        )
    return Shown(f"{rough.replace('-', '−')}…", rf"{rough}\dots")


def term_of(value: Any, sort: Sort) -> Term | None:
    """A closed term with exactly this value, if there is a short one."""
    if sort.scalar:
        return _scalar(value)
    if isinstance(value, tuple):
        parts = [part for entry in value if (part := term_of(entry, peeled(sort))) is not None]
        return (
            build.make(Op.VECTOR if sort.kind is Kind.VECTOR else Op.MATRIX, *parts)
            if len(parts) == len(value)
            else None
        )
    if isinstance(value, Ball | Box | Pair):
        return _region(value, sort.parts[0])
    return None


def _scalar(value: Any) -> Term | None:
    with suppress(NoValue):
        value = simplest(value)
        if type(value) is fmpq:
            return build.number(Fraction(int(value.p), int(value.q))) if value.height_bits() < 400 else None
        if type(value) is Irrational and len(value.form().top) + len(value.form().bottom) < _MOST_TERMS:
            return _form(*value.form())
    return None


def _form(top: identities.Sum, bottom: identities.Sum | None = None, *, depth: int = 0) -> Term:
    if depth > _DEEPEST:
        raise Unsettled("a form that is too deep to show")
    terms = []
    for monomial, coefficient in top.items():
        radicand = math.prod(atom[1] for atom, exponent in monomial if atom[0] == "integer" and exponent == (1, 2))
        factors = [
            _atom(atom, exponent, depth + 1)
            for atom, exponent in monomial
            if (atom[0], exponent) != ("integer", (1, 2))
        ]
        factors += [build.power(build.number(radicand), build.HALF)] * (radicand > 1)
        whole = [build.number(abs(int(coefficient.p)))] * (abs(coefficient.p) != 1 or not factors)
        term = build.multiply(*whole, *sorted(factors, key=text))
        term = build.divide(term, build.number(int(coefficient.q))) if coefficient.q != 1 else term
        terms.append(term if coefficient > 0 else build.negate(term))
    whole_sum = build.add(*sorted(terms, key=lambda term: (term.op is Op.NEGATE, text(term))))
    return (
        whole_sum
        if bottom is None or bottom == {frozenset(): 1}
        else build.divide(whole_sum, _form(bottom, depth=depth))
    )


def _atom(atom: identities.Atom, exponent: tuple[int, int], depth: int) -> Term:
    kind, inside = atom
    power = build.number(Fraction(*exponent))
    if kind == "exp":
        argument = _form(*map(dict, inside), depth=depth)
        return build.make(
            Op.EXP, power if argument is build.ONE else build.multiply(*[power] * (power is not build.ONE), argument)
        )
    base = (
        build.make(Op.PI)
        if kind == "pi"
        else build.number(inside)
        if kind == "integer"
        else _form(dict(inside), depth=depth)
    )
    base = build.make(Op.LOG, base) if kind == "log" else base
    return base if power is build.ONE else build.power(base, power)


def _coordinate(x: Term, n: int) -> Term:
    return x if x.sort.scalar else build.entry(x, build.number(n + 1))


def _spline(spline: Spline, x: Term) -> Term | None:
    parts = [part for n, curve in enumerate(spline.curves) for part in _curve(curve, _coordinate(x, n))]
    terms = []
    for coefficient, shape in [*parts, (spline.constant, build.ONE)]:
        if (size := _scalar(abs(coefficient))) is None:
            return None
        if size is not build.ZERO:
            term = build.multiply(*(factor for factor in (size, shape) if factor is not build.ONE))
            terms.append(term if coefficient > 0 else build.negate(term))
    return build.add(*terms)


def _curve(curve: Curve, x: Term) -> Iterator[tuple[Any, Term]]:
    yield curve.curvature * HALF, build.squared(x)
    yield curve.slope, x
    for place, kink, bend in curve.knots:
        shift = _scalar(-place) or build.ZERO
        hinge = build.make(Op.LARGER, build.ZERO, x if shift is build.ZERO else build.add(x, shift))
        yield from ((kink, hinge), (bend * HALF, build.squared(hinge)))


def _region(region: Ball | Box | Pair, element: Sort) -> Term | None:
    size = len(region.sides if isinstance(region, Box) else region.centre if isinstance(region, Ball) else region.first)
    x = build.variable("z", element if element.scalar else vector_sort(build.number(size)))

    def exact(value: Any) -> Term:
        term = term_of(
            value[0] if element.scalar and isinstance(value, tuple) else value,
            x.sort if isinstance(value, tuple) else REAL,
        )
        if term is None:
            raise NoValue
        return term

    if isinstance(region, Pair):
        condition = build.disjunction(*(build.equal(x, exact(end)) for end in (region.first, region.second)))
    elif isinstance(region, Ball):
        offset = build.subtract(x, exact(region.centre)) if any(region.centre) else x
        condition = build.at_most(build.norm(offset), exact(region.radius))
    else:
        bounds = []
        for n, (low, high) in enumerate(region.sides):
            part = _coordinate(x, n)
            if low is not None and high is not None:
                bounds.append(
                    build.equal(part, exact(low)) if low == high else build.between(exact(low), part, exact(high))
                )
            elif low is not None or high is not None:
                bounds.append(build.at_least(part, exact(low)) if high is None else build.at_most(part, exact(high)))
        condition = build.conjunction(*bounds)
    return build.make(Op.SET, x, condition)
