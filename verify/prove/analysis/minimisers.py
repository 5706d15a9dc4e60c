"""Recognising a minimiser among the facts: 0 is a subgradient there, and the rest follows. Entry: `minimisers`."""

from collections.abc import Iterator
from functools import cache
from itertools import islice

from verify.kernel import Theorem
from verify.kernel.normal import canonical, normal
from verify.prove.analysis.curvature import cite
from verify.prove.clauses import Clause, Shape
from verify.prove.context import GLANCE, Context
from verify.prove.instances import instance
from verify.prove.matching import Binding, Pool, bindings, fill, is_unknown, match
from verify.terms import Kind, Op, Term
from verify.terms import build as b
from verify.terms.binding import abstraction, fresh, substitute

_MOST_INSTANCES = 3


def _counterpart(general: Term, name: Term, special: Term) -> Term | None:
    """What stands in `special` where `general` has the name."""
    if general is name:
        return special
    if name not in general.free or general.op is not special.op or len(general.args) != len(special.args):
        return None
    found = (_counterpart(left, name, right) for left, right in zip(general.args, special.args, strict=True))
    return next(filter(None, found), None)


@cache
def _bound_everywhere(shape: Shape) -> tuple[Term, Term, Term, bool] | None:
    """For "c ≤ body for all z" or "c ≥ body for all z": z, the body, c, and whether c is a lower bound."""
    points = [name for name in shape.variables if name.sort.kind in (Kind.REAL, Kind.VECTOR)]
    if len(points) != 1 or shape.conclusion.op not in (Op.AT_MOST, Op.AT_LEAST):
        return None
    left, right = shape.conclusion.args
    if (points[0] in left.free) == (points[0] in right.free):
        return None
    body, limit = (left, right) if points[0] in left.free else (right, left)
    return points[0], body, limit, (body is right) == (shape.conclusion.op is Op.AT_MOST)


def _attaining(context: Context, name: Term, body: Term, limit: Term) -> Term | None:
    """A point at which the body is the limit, as written or by an equation."""
    equations = [fact.conclusion.args for fact in context.relations if fact.conclusion.op is Op.EQUAL]
    values = [limit, *(one for pair in equations for one, other in (pair, pair[::-1]) if _is_same(other, limit))]
    for value in values:
        point = _counterpart(body, name, value)
        if point and point.free <= value.free and normal(substitute(body, {name: point})) == normal(value):
            return point
    return None


def _is_same(left: Term, right: Term) -> bool:
    return canonical(left)[0] is canonical(right)[0]


def _indices(context: Context, clause: Clause, name: Term, point: Term, pool: Pool) -> Iterator[Binding]:
    """Values for the clause's other variables at which the step mentions the minimiser."""
    if not any(map(is_unknown, point.free)):
        yield from bindings(context, clause, pool, {name: name})
    for term in pool.by_op[point.op] if any(map(is_unknown, point.free)) else ():
        yield from match(point, term, {name: name})


def _zero_slope(context: Context, clause: Clause, point: Term, binding: Binding) -> Theorem | None:
    bound = _bound_everywhere(shape := clause.shape)
    assert bound is not None
    unknown, body, _, is_minimum = bound
    name = fresh(b.variable("z", unknown.sort), context.variables)
    binding = {**binding, unknown: name}
    within = b.conjunction(*(fill(premise, binding) for premise in shape.premises if unknown in premise.free))
    if within.op is Op.MEMBER and within.args[0] is name:
        domain = within.args[1]
    else:
        domain = b.everything(name.sort) if within is b.TRUE else b.make(Op.SET, name, within)
    function = abstraction(name, fill(body if is_minimum else b.negate(body), binding))
    point, zero = fill(point, binding), b.zero(name.sort)
    claim = b.member(zero, b.make(Op.SUBDIFFERENTIAL, function, point, domain))
    context = context.owner(claim)

    def prove() -> Theorem | None:
        inside = context.over(name, b.member(name, domain))
        tangent = b.add(b.apply(function, point), b.inner(zero, b.subtract(name, point)))
        fact = instance(inside, clause, binding)
        above = fact and inside.close(
            inside.knowing([fact]).prove(b.at_least(b.apply(function, name), tangent), GLANCE)
        )
        return above and cite(context, "what a subgradient is", above, f=function, K=domain, x=point, s=zero)

    return context.once(claim, prove)


def minimisers(context: Context, pool: Pool) -> Iterator[Theorem]:
    """0 ∈ ∂F(x) for each x that minimises F over a set. A maximiser minimises −F."""
    for clause in context.clauses:
        if (bound := _bound_everywhere(clause.shape)) and (point := _attaining(context, *bound[:3])):
            for binding in list(islice(_indices(context, clause, bound[0], point, pool), _MOST_INSTANCES)):
                complete = binding.keys() >= set(clause.shape.variables)
                if complete and (theorem := _zero_slope(context, clause, point, binding)):
                    yield theorem
