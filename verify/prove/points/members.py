"""What a projection, or an iterate made by projecting, inherits from the description of its set."""

from collections.abc import Iterator

from verify import kernel as k
from verify.kernel import Theorem
from verify.prove.algebra.problem import Problem
from verify.prove.algebra.simplify import UNFOLDED, simplified
from verify.prove.context import GLANCE
from verify.prove.derived import use
from verify.prove.induction import mentions_a_recursion
from verify.terms import Kind, Op
from verify.terms import build as b
from verify.terms.binding import ordered


def described_members(problem: Problem) -> Iterator[Theorem | None]:
    context, pool = problem.context, problem.pool
    if Op.PROJECTION not in context.vocabulary:
        return
    named = (simplified(context, name, UNFOLDED) for name in ordered(context.variables) if name.sort.kind is Kind.SET)
    sets = [whole for whole in (*named, *(term.args[0] for term in pool.by_op[Op.PROJECTION])) if whole.op is Op.SET]
    iterates = [term for term in pool.by_op[Op.APPLY] if mentions_a_recursion(context, term.args[0])]
    for whole, point in (term.args for term in pool.by_op[Op.PROJECTION]):
        if whole.op is Op.SET and problem.is_new("origin", whole, point):
            yield use(context, "projection onto a convex set", K=whole, y=point, u=b.zero(point.sort))
    for whole in dict.fromkeys(sets):
        for point in (*pool.by_op[Op.PROJECTION], *iterates):
            fresh = point.sort is whole.sort.parts[0] and problem.is_new("member", point, whole)
            if fresh and (inside := context.prove(b.member(point, whole), GLANCE)):
                yield k.modus_ponens(k.conjunct(k.meaning(inside.conclusion), 0), inside)
