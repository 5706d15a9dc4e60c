"""What a proof owes for naming a best point, or a best reply to every point. Entries: `by_choice`, `by_an_optimum`."""

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel.defined import exists_extremum
from verify.kernel.theorem import same
from verify.prove.context import Context
from verify.terms import Kind, Op, Term
from verify.terms import build as b
from verify.terms.binding import body_at, fresh, replace


def by_choice(context: Context, goal: Term, effort: int) -> Theorem | None:
    """∃f. (∀x. R(x) ⇒ φ(x, f(x))) ∧ …, from ∀x. R(x) ⇒ ∃y. φ(x, y) ∧ …, where the ranges R are all the same."""
    function, body = goal.args
    demands = body.args if body.op is Op.AND else (body,)
    if function.sort.kind is not Kind.FUNCTION or len(function.sort.parts) != 2:
        return None
    if any(demand.op is not Op.FORALL or demand.args[0].sort is not function.sort.parts[0] for demand in demands):
        return None
    point = fresh(demands[0].args[0], context.variables | body.free)
    value = fresh(b.variable("y", function.sort.parts[1]), context.variables | body.free | {point})
    ranged = [replace(body_at(demand, point), b.apply(function, point), value) for demand in demands]
    pairs = [part.args if part.op is Op.IMPLIES else (b.TRUE, part) for part in ranged]
    within, wanted = pairs[0][0], b.make(Op.AND, *(claim for _, claim in pairs))
    if function in wanted.free | within.free or value in within.free or any(other is not within for other, _ in pairs):
        return None
    inside = context.over(point, within)
    if (some := inside.prove(b.exists(value, wanted), effort)) is None:
        return None
    chosen = b.make(Op.LAMBDA, point, b.make(Op.SOME, value, wanted))
    applied = b.apply(chosen, point)
    same_value = k.arithmetic(b.equal(chosen.args[1], applied))
    holds = k.rewrite(same_value, value, wanted, k.obtain(some))
    parts = [inside.close(k.conjunct(holds, place)) for place in range(len(demands))]
    proofs = [part for part in parts if part]
    if len(proofs) < len(parts):
        return None
    return k.exhibit(goal, chosen, k.conjoin(*proofs) if body.op is Op.AND else proofs[0])


def _optimised(point: Term, demand: Term) -> Term | None:
    """The maximum or minimum that the point attains, if that is what the demand says."""
    if demand.op is not Op.FORALL or demand.args[0].sort is not point.sort or demand.args[1].op is not Op.IMPLIES:
        return None
    other, (within, comparison) = demand.args[0], demand.args[1].args
    if comparison.op not in (Op.AT_MOST, Op.AT_LEAST) or point in within.free | comparison.args[1].free:
        return None
    term = b.make(Op.MINIMUM if comparison.op is Op.AT_MOST else Op.MAXIMUM, other, comparison.args[1], within)
    return term if same(body_at(term, point), comparison.args[0]) else None


def by_an_optimum(context: Context, goal: Term, effort: int) -> Theorem | None:
    """Some point is an arg min or arg max, which is what naming one inside a proof owes."""
    point, body = goal.args
    for term in filter(None, (_optimised(point, demand) for demand in b.conjuncts(body))):
        if attained := context.prove(exists_extremum(term), effort):
            best, inside = b.make(Op.SOME, *attained.conclusion.args), context.knowing([attained])
            if proof := inside.prove(body_at(goal, best), effort):
                return k.exhibit(goal, best, proof)
    return None
