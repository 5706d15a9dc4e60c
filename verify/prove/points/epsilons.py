"""a ≤ b, from a ≤ b + ε for every ε > 0. Entry: `for_every_epsilon`."""

from verify.kernel import Theorem
from verify.kernel import polynomial as p
from verify.kernel.defined import opposite
from verify.kernel.normal import normal
from verify.prove.algebra.rows import conclude, fact_row, oriented
from verify.prove.context import GLANCE, Context
from verify.prove.derived import by_contradiction, denial
from verify.prove.instances import instance
from verify.terms import ORDERINGS, REAL, Op, Term
from verify.terms import build as b


def for_every_epsilon(context: Context, goal: Term, effort: int) -> Theorem | None:
    """Were the goal false, a small enough share of the shortfall would be an ε for which the fact fails."""
    if goal.op not in (Op.AT_MOST, Op.AT_LEAST):
        return None
    gap = oriented(goal)[0]
    for clause in reversed(context.clauses):
        names, conclusion = clause.shape.variables, clause.shape.conclusion
        if len(names) != 1 or names[0].sort is not REAL or conclusion.op not in ORDERINGS:
            continue
        slack = p.subtract(normal(oriented(conclusion)[0]), normal(gap))
        if list(slack) != list(normal(names[0])) or (size := next(iter(slack.values()))) < 0:
            continue
        inside = context.assuming(opposite(goal))
        if fact := instance(inside, clause, {names[0]: b.multiply(p.number_term(-1 / (2 * size)), gap)}, GLANCE):
            absurdity = conclude(inside, b.FALSE, [(b.TWO, fact_row(fact)), (b.ONE, fact_row(denial(goal)))])
            return by_contradiction(goal, absurdity)
    return None
