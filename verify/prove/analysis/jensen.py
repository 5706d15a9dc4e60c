"""Seeing a point as an average of others: of two, of a range of symbolic length, or over outcomes.

Entries: `jensen` for what a convex function then does, and `by_averaging` for what a convex set then holds.
"""

from collections.abc import Iterator
from itertools import permutations

from verify.kernel import Theorem, arrays
from verify.kernel import polynomial as p
from verify.kernel.normal import canonical, normal
from verify.kernel.polynomial import Polynomial
from verify.kernel.scalars import power
from verify.prove.algebra.problem import Problem
from verify.prove.algebra.rows import atoms_of, sort_of, term_of
from verify.prove.algebra.simplify import UNFOLDED, simplified, simplify
from verify.prove.analysis.curvature import cite, convexity, stated
from verify.prove.analysis.formulas import Values, everywhere_defined
from verify.prove.context import DIRECT, GLANCE, Context, renamed
from verify.prove.derived import rewritten
from verify.prove.matching import Pool
from verify.prove.sums.summing import Summed, ranges_in
from verify.terms import INTEGER, Op, Term
from verify.terms import build as b
from verify.terms.binding import abstraction, fresh


def _coefficient(polynomial: Polynomial, atom: Term) -> Polynomial:
    return {p.times(part, ((atom, -1),)): value for part, value in polynomial.items() if (atom, 1) in part}


def _ratio(multiple: Polynomial, base: Polynomial) -> Term | None:
    """The scalar by which the base must be multiplied."""
    atoms = [atom for atom in atoms_of(base) if not atom.sort.scalar] or list(atoms_of(base))
    quotients = [(_coefficient(multiple, atom), _coefficient(base, atom)) for atom in atoms]
    quotients.sort(key=lambda pair: len(pair[1]))
    for top, bottom in [*quotients, (multiple, base)] if sort_of(base).scalar else quotients:
        ratio = p.multiply(top, power(bottom, -1)) if top and bottom else {}
        if ratio and p.vanishes(p.subtract(multiple, p.multiply(ratio, base))):
            return term_of(ratio)
    return None


def _is_a_weight(context: Context, weight: Term) -> bool:
    claim = b.between(b.ZERO, weight, b.ONE)
    if not context.prove(claim.args[0], GLANCE) or context.prove(b.at_least(weight, b.ONE), GLANCE):
        return False
    return (context.prove(claim, GLANCE) or context.prove(claim, DIRECT)) is not None


def _chords(context: Context, point: Term, others: list[Term]) -> Iterator[Values]:
    """λ, x and y for which the point is λx + (1 − λ)y. With three or more ends, y is itself an average."""
    forms = {other: normal(simplified(context, other, UNFOLDED)) for other in (point, *others)}
    whole, found = forms[point], False
    for x, y in permutations(others, 2):
        weight = _ratio(p.subtract(whole, forms[y]), p.subtract(forms[x], forms[y])) if x.key < y.key else None
        if weight and _is_a_weight(context, weight):
            found = True
            yield {"lambda": weight, "x": x, "y": y}
    ends = [other for other in others if term_of(forms[other]) in atoms_of(whole)]
    if not found and len(ends) == 2:
        shares = [term_of(_coefficient(whole, term_of(forms[end]))) for end in ends]
        if context.prove(b.equal(b.add(*shares), b.ONE), GLANCE) and _is_a_weight(context, shares[0]):
            yield {"lambda": shares[0], "x": ends[0], "y": ends[1]}
    if not found and len(ends) > 2:
        share = _coefficient(whole, term_of(forms[ends[0]]))
        remaining = p.subtract(p.constant(1), share)
        if share and remaining and _is_a_weight(context, term_of(share)):
            rest = term_of(p.multiply(p.subtract(whole, p.multiply(share, forms[ends[0]])), power(remaining, -1)))
            yield from _chords(context, rest, ends[1:])
            yield {"lambda": term_of(share), "x": ends[0], "y": rest}


def _averages(
    context: Context, point: Term, function: Term | None, goals: list[Polynomial], domain: Term
) -> Iterator[Values]:
    """Weights w and points x over a range m to n whose sum is the point; or a random X whose expectation it is."""
    whole = normal(simplified(context, point, UNFOLDED))
    for limits in ranges_in(whole)[:1]:
        summed = Summed.over(context, limits)
        index, (summand, rest) = summed.index, summed.split(whole)
        if not limits:
            yield {"X": abstraction(index, term_of(p.add([summand, rest])))}
            return
        # The points are those at which the step sums the function, or else the sequence in the average.
        calls = Pool(term_of(summed.split(goal)[0]) for goal in goals).by_op[Op.APPLY]
        ends = [call.args[1] for call in calls if call.args[0] is function]
        if point.sort.scalar:
            ends += (atom for atom in atoms_of(summand) if index in atom.free)
        else:
            ends += (vector for _, _, vector in arrays.pieces(summand))
        for end in dict.fromkeys(ends) if not rest else ():
            weight = _ratio(summand, normal(simplified(summed.inside, end, UNFOLDED)))
            if weight and summed.inside.prove(b.member(end, domain), GLANCE):
                weights, points = (
                    abstraction(index, everywhere_defined(part, index, *limits)) for part in (weight, end)
                )
                yield {"w": weights, "x": points, "m": limits[0], "n": limits[1]}


def jensen(problem: Problem, function: Term, points: list[Term]) -> Iterator[Theorem | None]:
    context = problem.context
    convex, strong = convexity(context, function), stated(context, Op.STRONGLY_CONVEX, function)
    applied = function.args[1].args[0].args[0] if _is_a_negative(function) else canonical(function)[0]

    def once(name: str, fact: Theorem, values: Values, effort: int) -> Theorem | None:
        return context.once((name, fact, *values.values()), lambda: cite(context, name, fact, effort=effort, **values))

    for point in points if convex or strong else ():
        for values in _chords(context, point, [other for other in points if other is not point]):
            yield from (once("convexity", fact, values, GLANCE) for fact in convex)
            yield from (once("chords of a strongly convex function", fact, values, GLANCE) for fact in strong)
        means = (
            once("Jensen's inequality" + (" for an expectation" if "X" in values else ""), fact, values, DIRECT)
            for fact in convex
            for values in _averages(context, point, applied, problem.goals, fact.conclusion.args[1])
        )
        yield next(filter(None, means), None)
        yield from (_against_a_distribution(context, fact, point) for fact in convex)


def _against_a_distribution(context: Context, convex: Theorem, point: Term) -> Theorem | None:
    """⟨p, c⟩ is an average of the coordinates of c."""
    if point.op is not Op.INNER or Op.SIMPLEX not in context.vocabulary:
        return None
    for weights, values in (point.args, point.args[::-1]):
        size, index = weights.sort.dimensions[0], fresh(b.variable("i", INTEGER), context.variables)
        if context.prove(b.member(weights, b.make(Op.SIMPLEX, size)), GLANCE):
            entries = [b.entry(vector, index) for vector in (weights, values)]
            w, x = (abstraction(index, everywhere_defined(entry, index, b.ONE, size)) for entry in entries)
            mean = cite(context, "Jensen's inequality", convex, effort=DIRECT, w=w, x=x, m=b.ONE, n=size)
            equation = mean and context.prove(b.equal(mean.conclusion.args[0].args[-1], point), DIRECT)
            return mean and equation and rewritten(mean, equation)
    return None


def _is_a_negative(function: Term) -> bool:
    return function.op is Op.LAMBDA and function.args[1].op is Op.NEGATE and function.args[1].args[0].op is Op.APPLY


def by_averaging(context: Context, goal: Term, effort: int) -> Theorem | None:
    """An average of points of a convex set lies in it."""
    if goal.op is not Op.MEMBER or goal.args[1].op is not Op.VARIABLE and goal.args[1].op is not Op.SIMPLEX:
        return None
    point, whole = goal.args
    polynomial = normal(point)
    if (len(polynomial) < 2 and not ranges_in(polynomial)) or not context.prove(b.make(Op.CONVEX_SET, whole), GLANCE):
        return None
    ends = [atom for atom in atoms_of(polynomial) if atom.sort is point.sort]
    ends = [end for end in ends if context.prove(b.member(end, whole), GLANCE)]
    chords = [("convex sets hold their segments", values) for values in _chords(context, point, ends)][-1:]
    means = [
        ("convex sets hold their " + ("expectations" if "X" in values else "averages"), values)
        for values in _averages(context, point, None, [], whole)
    ]
    for name, values in chords + means:
        if theorem := cite(context, name, effort=min(effort, DIRECT), K=whole, **values):
            if equation := simplify(context, theorem.conclusion.args[0], UNFOLDED):
                theorem = rewritten(theorem, equation)
            return renamed(theorem, goal)
    return None
