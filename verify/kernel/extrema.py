"""Maxima, minima, suprema and infima: what they are, and the extreme value theorem."""

from verify.kernel.defined import beats, conditions, exists_extremum, reach, throughout
from verify.kernel.theorem import Rejected, Sequent, parts, require, rule
from verify.terms import EXTREMA, INTEGER, REAL, Kind, Op, Term
from verify.terms import build as b
from verify.terms.binding import body_at, fresh

_CONTINUOUS = {
    *(Op.VARIABLE, Op.ADD, Op.NEGATE, Op.MULTIPLY, Op.DIVIDE, Op.ABS, Op.EXP, Op.LOG, Op.LARGER, Op.SMALLER),
    *(Op.VECTOR, Op.STACK, Op.TRANSPOSE, Op.OUTER, Op.INNER, Op.NORM, Op.NORM_ONE, Op.NORM_INFINITY, Op.ENTRY),
}


@rule
def extremum(term: Term) -> Sequent:
    """It bounds the body; and it is attained (a maximum or minimum) or is the best such bound."""
    require(term.op in EXTREMA, "this rule needs a maximum, minimum, supremum or infimum")
    if term.op in (Op.MAXIMUM, Op.MINIMUM):
        point, within = reach(term)
        tight = b.exists(point, b.equal(body_at(term, point), term), within)
    else:
        limit = fresh(b.variable("c", REAL), term.free)
        tight = b.forall(limit, (b.at_most if term.op is Op.SUPREMUM else b.at_least)(term, limit), beats(term, limit))
    return frozenset(conditions(term)), b.conjunction(beats(term, term), tight)


def _continuous(term: Term, moving: frozenset[Term]) -> list[Term]:
    """What it takes for the term to be jointly continuous in the `moving` variables, on any set where it is defined."""
    if term.free.isdisjoint(moving):
        return []
    if term.op in _CONTINUOUS or (term.op is Op.POWER and term.args[1].free.isdisjoint(moving)):
        return [need for arg in term.args for need in _continuous(arg, moving)]
    if term.op is Op.APPLY and len(term.args) == 2 and term.args[0].free.isdisjoint(moving):
        function, point = term.args
        return [b.make(Op.CONVEX, function, b.everything(function.sort.parts[0])), *_continuous(point, moving)]
    if term.op in (Op.SUM, Op.PRODUCT, Op.MAXIMUM, Op.MINIMUM):
        bound, within = reach(term)
        require((within.free - {bound}).isdisjoint(moving), "the range moves with the variable")
        moving -= {bound}
        if bound.sort is INTEGER:
            finite = _compact(bound, within) if term.op in EXTREMA else []
            return finite + throughout(bound, within, _continuous(body_at(term, bound), moving))
        return _compact(bound, within) + _continuous(body_at(term, bound), moving | {bound})
    raise Rejected("this is not known to be continuous")


def _closed(point: Term, formula: Term) -> list[Term]:
    """What it takes for the points that satisfy the formula to form a closed set."""
    if point not in formula.free:
        return []
    if formula.op is Op.AND:
        return [need for part in formula.args for need in _closed(point, part)]
    if formula.op is Op.IMPLIES and point not in formula.args[0].free:
        return _closed(point, formula.args[1])
    if formula.op is Op.FORALL:
        return [b.forall(formula.args[0], need) for need in _closed(point, formula.args[1])]
    if formula.op is Op.MEMBER and formula.args[0] is point and point not in formula.args[1].free:
        return [b.make(Op.CLOSED, formula.args[1])]
    total = all(point not in condition.free for condition in conditions(formula))
    require(total and formula.op in (Op.EQUAL, Op.AT_MOST, Op.AT_LEAST), "this range is not known to be closed")
    return [need for side in formula.args for need in _continuous(side, frozenset([point]))]


def _compact(point: Term, within: Term) -> list[Term]:
    require(point.sort.scalar or point.sort.kind is Kind.VECTOR, "the variable must be a scalar or a vector")
    radius = fresh(b.variable("R", REAL), within.free | {point})
    bounded = b.exists(radius, b.forall(point, b.at_most(b.norm(point), radius), within))
    return [bounded] if point.sort is INTEGER else [bounded, *_closed(point, within)]


@rule
def closed_set(whole: Term) -> Sequent:
    """A set described by equations and weak inequalities between continuous terms is closed."""
    return frozenset(_closed(*parts(whole, Op.SET))), b.make(Op.CLOSED, whole)


@rule
def attained(term: Term) -> Sequent:
    """A maximum or minimum exists over finitely many integers, or of a continuous body over a compact set."""
    require(term.op in (Op.MAXIMUM, Op.MINIMUM), "this rule needs a maximum or a minimum")
    point, within = reach(term)
    body = body_at(term, point)
    provisos = [b.exists(point, within), *_compact(point, within), *throughout(point, within, conditions(body))]
    if point.sort is not INTEGER:
        provisos += _continuous(body, frozenset([point]))
    return frozenset(provisos), exists_extremum(term)
