"""Existence claims: cite a fact, appeal to compactness, or guess a value and prove the claim of it."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel.defined import exists_extremum
from verify.kernel.normal import canonical
from verify.kernel.theorem import same
from verify.prove.algebra.rows import is_arithmetic, oriented
from verify.prove.context import DIRECT, GLANCE, Context, renamed
from verify.prove.instances import instances
from verify.prove.matching import Pool, match
from verify.prove.points.directions import orthogonal_directions
from verify.prove.points.extrema import good_points
from verify.prove.points.optima import optimum
from verify.prove.points.stationary import described, radius
from verify.terms import ORDERINGS, Op, Term
from verify.terms import build as b
from verify.terms.binding import body_at, fresh, ordered, substitute
from verify.terms.sorts import fits

_MOST_GUESSES = 8


def _ranged(formula: Term) -> tuple[Term, Term]:
    """The range and the claim of a FORALL's body."""
    return (formula.args[0], formula.args[1]) if formula.op is Op.IMPLIES else (b.TRUE, formula)


def _as_extremum(goal: Term) -> Term | None:
    """The maximum or minimum of which the goal says that it is attained."""
    point, body = goal.args
    within, best = body.args if body.op is Op.AND and len(body.args) == 2 else (b.TRUE, body)
    if best.op is not Op.FORALL or (comparison := _ranged(best.args[1])[1]).op not in (Op.AT_MOST, Op.AT_LEAST):
        return None
    term = b.make(Op.MAXIMUM if comparison.op is Op.AT_MOST else Op.MINIMUM, point, comparison.args[1], within)
    return term if same(exists_extremum(term), goal) else None


def _as_supremum(goal: Term) -> Term | None:
    """The supremum or infimum of which the goal says that it is finite."""
    limit, claim = goal.args
    if claim.op is not Op.FORALL:
        return None
    within, comparison = _ranged(claim.args[1])
    if comparison.op not in (Op.AT_MOST, Op.AT_LEAST) or comparison.args[1] is not limit:
        return None
    term = b.make(Op.SUPREMUM if comparison.op is Op.AT_MOST else Op.INFIMUM, claim.args[0], comparison.args[0], within)
    return term if same(exists_extremum(term), goal) else None


def by_a_closed_form(context: Context, goal: Term, effort: int) -> Theorem | None:
    """An extremum exists because its best point can be written down."""
    term = _as_extremum(goal) or _as_supremum(goal)
    if term is None or (found := optimum(context, term)) is None:
        return None
    if term.op in (Op.SUPREMUM, Op.INFIMUM):
        return k.exhibit(goal, body_at(term, found.point), found.best)
    return k.exhibit(goal, found.point, found.best if term.args[2] is b.TRUE else k.conjoin(found.allowed, found.best))


def by_compactness(context: Context, goal: Term, effort: int) -> Theorem | None:
    term = _as_extremum(goal)
    if term is None or term.args[2] is b.TRUE:
        return None
    return context.settle(renamed(k.attained(term), goal), max(effort, DIRECT))


def _bounds(context: Context, limit: Term, claim: Term) -> Iterator[Term]:
    """For "some c bounds the body throughout": the range's size, a known bound, or the body at its best point."""
    name = fresh(claim.args[0], context.variables | claim.free)
    within, comparison = _ranged(body_at(claim, name))
    if comparison.op not in ORDERINGS or comparison.args[1] is not limit:
        return
    within = described(context, within)
    if size := radius(name, within):
        yield size
    for part in b.conjuncts(within):
        if (
            part.op is Op.AT_MOST
            and part.args[0].op in (Op.NORM_ONE, Op.NORM_INFINITY)
            and part.args[0].args == (name,)
        ):
            factor = b.ONE if part.args[0].op is Op.NORM_ONE else b.power(name.sort.dimensions[0], b.HALF)
            yield b.multiply(factor, part.args[1])
    ends = [side for part in b.conjuncts(within) if part.op in ORDERINGS and name in part.args for side in part.args]
    if ends := [b.norm(end) for end in ends if name not in end.free]:
        yield b.add(*ends)
    for shape in (clause.shape for clause in reversed(context.clauses)):
        if shape.variables and shape.conclusion.op in ORDERINGS:
            sides = (side for side in shape.conclusion.args if side.free.isdisjoint(shape.variables))
            yield from (side for side in sides if side.free and (side.op is Op.SOME or not side.height))
    yield b.ONE
    for point in good_points(context, name, comparison.args[0], within, comparison.op is Op.AT_MOST)[0][:1]:
        yield substitute(comparison.args[0], {name: point})


def _already_shown(context: Context, goal: Term) -> list[Term]:
    """Values of which some part of the claim is a fact, those that have the most parts first."""
    unknown = b.variable("?", goal.args[0].sort, -1)
    facts = [fact.conclusion for fact in (*context.relations, *context.predicates)]
    facts += (
        clause.shape.conclusion
        for clause in context.clauses
        if not clause.shape.variables and all(context.prove(premise, GLANCE) for premise in clause.shape.premises)
    )
    parts = [part for part in b.conjuncts(body_at(goal, unknown)) if unknown in part.free and not part.height]
    matches = (found for part in parts for fact in reversed(facts) for found in match(part, fact, {}))
    return [value for value, _ in Counter(found[unknown] for found in matches if unknown in found).most_common(2)]


def _guesses(context: Context, goal: Term) -> Iterator[Term]:
    bound, body = goal.args
    if body.op is Op.FORALL and bound.sort.scalar:
        yield from _bounds(context, bound, body)
        if _as_supremum(goal):
            return
    strict = [part for part in b.conjuncts(body) if part.op in (Op.BELOW, Op.ABOVE) and bound in part.args]
    if len(ends := [side for part in strict for side in part.args if bound not in side.free]) == 2:
        yield b.multiply(b.HALF, b.add(*ends))
    for part in b.conjuncts(body):
        if part.op in (Op.EQUAL, Op.AT_MOST, Op.AT_LEAST) and bound in part.args:
            yield from (side for side in part.args if bound not in side.free)
        elif part.op in (Op.BELOW, Op.ABOVE) and bound in part.args:
            step = 1 if (part.args[0] is bound) == (part.op is Op.ABOVE) else -1
            yield from (b.shifted(side, step) for side in part.args if bound not in side.free)
    yield from reversed(context.points)
    yield from Pool([*(fact.conclusion for fact in context.predicates), goal]).values(bound.sort)
    if bound.sort.scalar or bound.sort.dimensions:
        yield b.zero(bound.sort)
    yield from (b.ONE, *ordered(context.variables))


def by_example(context: Context, goal: Term, effort: int) -> Theorem | None:
    stated = [clause for clause in context.all_clauses() if clause.shape.conclusion.op is Op.EXISTS]
    facts = list(instances(context, stated, Pool([goal]), 2))
    points = [b.make(Op.SOME, *fact.conclusion.args) for fact in facts]
    name = fresh(goal.args[0], context.variables | goal.free)
    points = _already_shown(context, goal) + points
    for point, fact in orthogonal_directions(context, name, body_at(goal, name)) if effort else ():
        points, facts = [point, *points], [*facts, fact]
    last = [b.TRUE, *b.conjuncts(body_at(goal, name))][-1]
    if term := _as_extremum(goal):
        aim = body_at(term, name), body_at(term, name, 2), term.op is Op.MAXIMUM
    else:
        aim = oriented(last)[0] if is_arithmetic(last) else b.ZERO, body_at(goal, name), True
    if effort and aim[0].sort.scalar and aim[0] is not b.ZERO:
        guesses, known = good_points(context, name, *aim)
        points, facts = points + guesses, facts + known
    inside = context.remember(("examples", *facts), lambda: context.knowing(facts)) if facts else context
    fitting = (canonical(guess)[0] for guess in (*points, *_guesses(context, goal)) if fits(guess.sort, name.sort))
    values = list(islice(dict.fromkeys(fitting), _MOST_GUESSES))
    for level in dict.fromkeys((GLANCE, min(effort, DIRECT), effort)):
        for value in values[: 3 if level > DIRECT else None]:
            shown = inside.prove(body_at(goal, value), level)
            if shown and (theorem := inside.settle(k.exhibit(goal, value, shown), effort)):
                return theorem
    return None
