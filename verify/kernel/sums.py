"""Sums, products and expectations with any body. Linearity is in the normal form; all else comes from these rules."""

from verify.kernel.defined import conditions, reach
from verify.kernel.theorem import Sequent, Theorem, joint, require, rule, shows
from verify.terms import INTEGER, ORDERINGS, Op, Term
from verify.terms import build as b
from verify.terms.binding import body_at, fresh


def _limits(total: Term) -> tuple[Term, ...]:
    require(total.op in (Op.SUM, Op.PRODUCT), "this rule needs a sum or a product")
    return total.args[2:]


@rule
def empty_range(total: Term) -> Sequent:
    low, high = _limits(total)
    return frozenset([b.below(high, low)]), b.equal(total, b.zero(total.sort) if total.op is Op.SUM else b.ONE)


@rule
def split_range(total: Term, middle: Term) -> Sequent:
    """The terms up to `middle`, then the rest. Either part may be empty."""
    low, high = _limits(total)
    first = b.make(total.op, *total.args[:2], low, middle)
    second = b.make(total.op, *total.args[:2], b.shifted(middle, 1), high)
    whole = b.add(first, second) if total.op is Op.SUM else b.multiply(first, second)
    inside = b.at_most(b.shifted(low, -1), middle), b.at_most(middle, high)
    return frozenset((*inside, *conditions(total))), b.equal(total, whole)


@rule
def reindex(total: Term, offset: Term, backwards: bool) -> Sequent:
    """Put t + offset, or offset − t, for the index."""
    low, high = _limits(total)
    require(offset.sort is INTEGER, "an index moves by an integer")
    bound = fresh(total.args[0], total.free | offset.free)
    if backwards:
        index, limits = b.subtract(offset, bound), (b.subtract(offset, high), b.subtract(offset, low))
    else:
        index, limits = b.add(bound, offset), (b.subtract(low, offset), b.subtract(high, offset))
    moved = b.make(total.op, bound, body_at(total, index), *limits)
    return frozenset((*conditions(total), *conditions(offset))), b.equal(total, moved)


@rule
def exchange(total: Term) -> Sequent:
    """Swap two sums, or a sum and an expectation, whose ranges do not depend on each other."""
    require({total.op, total.args[1].op} <= {Op.SUM, Op.EXPECTATION}, "this rule needs one sum directly inside another")
    outer, inside = total.args[:2]
    inner, body, *limits = inside.args
    separate = outer is not inner and all(outer not in limit.free for limit in limits)
    require(separate and all(inner not in limit.free for limit in total.args[2:]), "the ranges depend on each other")
    swapped = b.make(inside.op, inner, b.make(total.op, outer, body, *total.args[2:]), *limits)
    return frozenset((*conditions(total), *conditions(swapped))), b.equal(total, swapped)


@rule
def termwise(goal: Term, premise: Theorem) -> Sequent:
    """Compare two sums or expectations over one range, or equate two products or tabulated vectors, term by term."""
    require(goal.op is Op.EQUAL or goal.op in ORDERINGS, "this rule needs an equation or an inequality")
    left, right = goal.args
    kinds = (Op.SUM, Op.EXPECTATION, *((Op.PRODUCT, Op.TABULATE) if goal.op is Op.EQUAL else ()))
    require(left.op in kinds and right.op is left.op and left.args[2:] == right.args[2:], "the two ranges differ")
    bound, within = reach(b.make(left.op, fresh(left.args[0], goal.free), b.ZERO, *left.args[2:]))
    shows(premise, b.forall(bound, b.make(goal.op, body_at(left, bound), body_at(right, bound)), within))
    provisos = [condition for limit in left.args[2:] for condition in conditions(limit)]
    if goal.op in (Op.BELOW, Op.ABOVE) and left.op is Op.SUM:
        provisos.append(b.at_most(*left.args[2:]))
    return joint([premise], provisos), goal
