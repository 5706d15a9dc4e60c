"""Below the smaller of two numbers is below both; above the larger, above both. Entry: `against_each_operand`."""

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel import signs as s
from verify.prove.algebra.direct import directly
from verify.prove.algebra.rows import oriented
from verify.prove.context import GLANCE, Context
from verify.prove.derived import by_cases
from verify.terms import ORDERINGS, Op, Term
from verify.terms import build as b


def against_each_operand(context: Context, goal: Term, effort: int) -> Theorem | None:
    if goal.op not in ORDERINGS:
        return None
    small, large = goal.args if goal.op in (Op.AT_MOST, Op.BELOW) else goal.args[::-1]
    order = b.below if oriented(goal)[1] == s.POSITIVE else b.at_most
    if large.op is Op.SMALLER:
        operands, parts = large.args, [order(small, operand) for operand in large.args]
    elif small.op is Op.LARGER:
        operands, parts = small.args, [order(operand, large) for operand in small.args]
    else:
        return None
    if (both := context.prove(b.conjunction(*parts), effort)) is None:
        return None
    known = context.knowing([both])
    return by_cases(
        known,
        goal,
        k.excluded_middle(b.at_most(*operands)),
        lambda inside: inside.prove(goal, GLANCE) or directly(inside, goal),
    )
