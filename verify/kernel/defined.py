"""What must hold for a term to be defined, read off the tree as written. Entry: `conditions`.

An atomic formula with an undefined part is false, so a true one vouches for its own conditions, and the connectives
stay classical. The conditions are exact, neither more nor less, since the kernel uses them in both directions.
"""

from collections.abc import Iterable
from functools import cache

from verify.terms import BINDERS, EXTREMA, INTEGER, REAL, Op, Term
from verify.terms import build as b
from verify.terms.binding import body_at, fresh

OPPOSITE = {Op.EQUAL: Op.UNEQUAL, Op.AT_MOST: Op.ABOVE, Op.BELOW: Op.AT_LEAST}
OPPOSITE |= {second: first for first, second in OPPOSITE.items()}


def opposite(formula: Term) -> Term:
    """The negation of a formula whose parts are defined."""
    return (
        b.make(OPPOSITE[formula.op], *formula.args) if formula.op in OPPOSITE else b.make(Op.IMPLIES, formula, b.FALSE)
    )


def _nonzero(term: Term) -> list[Term]:
    match term.op:
        case Op.NUMBER if term is not b.ZERO:
            return []
        case Op.EXP | Op.PI:
            return []
        case Op.MULTIPLY:
            return _nonzero(term.args[0]) + _nonzero(term.args[1])
        case Op.NEGATE | Op.DIVIDE | Op.ABS:
            return _nonzero(term.args[0])
        case Op.POWER if term.args[1].op is Op.NUMBER:
            return _nonzero(term.args[0]) if term.args[1].value > 0 else []
    return [b.unequal(term, b.ZERO)]


def _power_conditions(base: Term, exponent: Term) -> list[Term]:
    if base.op in (Op.EXP, Op.PI) or (base.op is Op.NUMBER and base.value > 0):
        return []
    positive, unsigned = b.above(base, b.ZERO), b.at_least(base, b.ZERO)
    if exponent.op is Op.NUMBER and exponent.sort is INTEGER:
        return _nonzero(base) if exponent.value < 0 else []
    if exponent.op is Op.NUMBER:
        return [positive if exponent.value < 0 else unsigned]
    at_zero = b.disjunction(b.at_least(exponent, b.ZERO), b.unequal(base, b.ZERO))
    return (
        [at_zero] if exponent.sort is INTEGER else [b.disjunction(unsigned, b.make(Op.IS_INTEGER, exponent)), at_zero]
    )


def _within(index: Term, size: Term) -> list[Term]:
    return [b.at_most(b.ONE, index), b.at_most(index, size)]


def reach(binder: Term) -> tuple[Term, Term]:
    """A variable for the binder that its outer arguments do not mention, and the range of that variable."""
    bound = fresh(binder.args[0], binder.free)
    if binder.op in (Op.SUM, Op.PRODUCT):
        return bound, b.between(binder.args[2], bound, binder.args[3])
    if binder.op is Op.TABULATE:
        return bound, b.between(b.ONE, bound, binder.args[2])
    return bound, body_at(binder, bound, 2) if binder.op in EXTREMA else b.TRUE


def throughout(bound: Term, within: Term, formulas: Iterable[Term]) -> list[Term]:
    given = b.conjuncts(within)
    return [b.forall(bound, formula, within) for formula in formulas if formula not in given]


def beats(extremum: Term, value: Term) -> Term:
    """That `value` is an upper bound on the body of a maximum or supremum; a lower bound otherwise."""
    point = fresh(extremum.args[0], extremum.free | value.free)
    order = b.at_most if extremum.op in (Op.MAXIMUM, Op.SUPREMUM) else b.at_least
    return b.forall(point, order(body_at(extremum, point), value), body_at(extremum, point, 2))


def exists_extremum(extremum: Term) -> Term:
    """That a maximum or minimum is attained, or that a supremum or infimum is bounded."""
    if extremum.op in (Op.SUPREMUM, Op.INFIMUM):
        limit = fresh(b.variable("c", REAL), extremum.free)
        return b.exists(limit, beats(extremum, limit))
    point, within = reach(extremum)
    return b.exists(point, beats(extremum, body_at(extremum, point)), within)


def inhabited(whole: Term) -> Term:
    point = fresh(b.variable("x", whole.sort.parts[0]), whole.free)
    return b.exists(point, b.member(point, whole))


def own_conditions(term: Term) -> list[Term]:
    """What this node needs, once its parts are defined."""
    args = term.args
    match term.op:
        case Op.DIVIDE:
            return _nonzero(args[1])
        case Op.POWER:
            return _power_conditions(*args)
        case Op.LOG:
            return [] if args[0].op is Op.NUMBER and args[0].value > 0 else [b.above(args[0], b.ZERO)]
        case Op.INDEX:
            return [b.make(Op.IS_INTEGER, args[0])]
        case Op.BASIS:
            return _within(*args)
        case Op.ONES:
            return [b.at_least(args[0], b.ONE)]
        case Op.STACK | Op.BLOCKS:
            # A quantifier reaches dimensions below 1 too, and there ℝ^(m+n) is not ℝ^m beside ℝ^n.
            sizes = (size for arg in args for size in arg.sort.dimensions)
            return [b.at_least(size, b.ONE) for size in sizes if size.op is not Op.NUMBER or size.value < 1]
        case Op.ENTRY:
            return [part for pair in zip(args[1:], args[0].sort.dimensions, strict=True) for part in _within(*pair)]
        case Op.GRADIENT:
            return [b.make(Op.HAS_GRADIENT, *args)]
        case Op.PROJECTION:
            return [b.make(Op.CLOSED, args[0]), b.make(Op.CONVEX_SET, args[0]), inhabited(args[0])]
        case Op.MAXIMUM | Op.MINIMUM:
            return [exists_extremum(term)]
        case Op.SUPREMUM | Op.INFIMUM:
            return [b.exists(*reach(term)), exists_extremum(term)]
    return []


@cache
def conditions(term: Term) -> tuple[Term, ...]:
    """The conditions of a term or an atomic formula, innermost first."""
    found: list[Term] = []
    if term.op is Op.IF:
        test, then, otherwise = term.args
        found += conditions(test) if test.op in OPPOSITE else ()
        found += (b.implies(test, condition) for condition in conditions(then))
        found += (b.implies(opposite(test), condition) for condition in conditions(otherwise))
    elif term.op in (Op.SET, Op.SOME):
        return ()
    elif term.op in BINDERS:
        found += (condition for arg in term.args[BINDERS[term.op] :] for condition in conditions(arg))
        bound, within = reach(term)
        found += throughout(bound, within, conditions(body_at(term, bound)))
    else:
        found += (condition for arg in term.args for condition in conditions(arg))
    return tuple(dict.fromkeys(found + own_conditions(term)))
