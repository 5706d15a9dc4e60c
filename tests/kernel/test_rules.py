"""Each rule accepts what follows, with exactly the hypotheses that it needs, and rejects its near misses."""

import pytest

from verify import kernel as k
from verify.kernel.defined import exists_extremum
from verify.kernel.theorem import RULES, same
from verify.terms import INTEGER, REAL, Op, SortError
from verify.terms import build as b
from verify.terms.build import FALSE, ONE, TWO, ZERO, above, at_least, at_most, below, equal, implies, unequal
from verify.terms.sorts import function_sort, vector_sort

x, y, c = (b.variable(name, REAL) for name in "xyc")
s, t, m, n = (b.variable(name, INTEGER) for name in "stmn")
u, v = b.variable("u", vector_sort(n)), b.variable("v", vector_sort(m))
sequence = b.variable("a", function_sort(INTEGER, REAL))
given = k.assume
P, Q = above(x, ZERO), above(y, ZERO)
EITHER = b.disjunction(P, Q)
INVERSE, NONZERO = b.divide(ONE, x), unequal(x, ZERO)
UNBOUNDED = b.forall(x, b.exists(y, above(y, x)))
INTERVAL = b.between(ZERO, x, ONE)
STACKED = b.make(Op.STACK, u, v)


def a(index):
    return b.apply(sequence, index)


def total(body, low=ONE, high=n, index=t):
    return b.summation(index, body, low, high)


def product(body):
    return b.make(Op.PRODUCT, t, body, ONE, n)


def throughout(formula):
    return b.forall(t, formula, b.between(ONE, t, n))


def best(op, body=x, within=INTERVAL):
    return b.make(op, x, body, within)


def positive(index):
    return above(a(index), ZERO)


def from_index(start, formula):
    return b.forall(t, formula, at_most(start, t))


def step_from(start, stride=1):
    return from_index(start, implies(positive(t), positive(b.shifted(t, stride))))


def exp(term):
    return b.make(Op.EXP, term)


# The rule, its arguments, its conclusion (None if it is an argument, or is tested elsewhere) and its hypotheses.
ACCEPTED = [
    (k.assume, [P], P, {P}),
    (k.cut, [given(Q), given(P)], P, {P, Q}),
    (k.discharge, [P, given(P)], implies(P, P), set()),
    (k.discharge, [Q, given(P)], implies(Q, P), {P}),
    (k.modus_ponens, [given(implies(P, Q)), given(P)], Q, {P, implies(P, Q)}),
    (k.conjoin, [given(P), given(Q)], b.conjunction(P, Q), {P, Q}),
    (k.conjunct, [given(b.conjunction(P, Q)), 1], Q, {b.conjunction(P, Q)}),
    (k.disjoin, [EITHER, 1, given(Q)], EITHER, {Q}),
    (k.cases, [P, given(EITHER), given(P), given(P)], P, {EITHER, P}),
    (k.cases, [P, given(FALSE)], P, {FALSE}),
    (k.excluded_middle, [above(INVERSE, y)], b.disjunction(above(INVERSE, y), at_most(INVERSE, y)), {NONZERO}),
    (k.generalise, [y, given(P)], b.forall(y, P), {P}),
    (k.instantiate, [given(b.forall(y, Q)), INVERSE], above(INVERSE, ZERO), {b.forall(y, Q), NONZERO}),
    (k.instantiate, [given(UNBOUNDED), y], b.exists(c, above(c, y)), {UNBOUNDED}),
    (k.exhibit, [b.exists(y, Q), x, given(P)], b.exists(y, Q), {P}),
    (k.exhibit, [b.exists(y, b.TRUE), INVERSE, k.conjoin()], b.exists(y, b.TRUE), {NONZERO}),
    (k.obtain, [given(b.exists(x, P))], above(b.make(Op.SOME, x, P), ZERO), {b.exists(x, P)}),
    (k.rewrite, [given(equal(x, y)), c, above(c, ZERO), given(P)], Q, {P, equal(x, y)}),
    (k.restate, [above(b.divide(b.squared(x), x), ZERO), given(P)], None, {P, NONZERO}),
    (k.normalise, [b.divide(x, x)], equal(b.divide(x, x), ONE), {NONZERO}),
    (k.normalise, [b.power(b.squared(x), b.HALF)], None, {at_least(b.squared(x), ZERO)}),
    (k.normalise, [total(INVERSE)], None, {throughout(NONZERO), NONZERO}),
    (k.normalise, [b.inner(STACKED, STACKED)], None, {at_least(m, ONE), at_least(n, ONE)}),
    (k.definedness, [NONZERO, given(above(INVERSE, y))], NONZERO, {above(INVERSE, y)}),
    (k.meaning, [b.member(y, b.make(Op.SET, x, P))], b.iff(b.member(y, b.make(Op.SET, x, P)), Q), set()),
    (k.meaning, [b.make(Op.IS_INTEGER, n)], b.make(Op.IS_INTEGER, n), set()),
    (
        k.induction,
        [from_index(ONE, positive(t)), given(positive(ONE)), given(step_from(ONE))],
        from_index(ONE, positive(t)),
        {positive(ONE), step_from(ONE)},
    ),
    (k.arithmetic, [at_least(b.squared(x), ZERO), ((b.squared(x), ()),)], None, set()),
    (k.arithmetic, [above(b.multiply(x, y), ZERO), ((y, (given(P),)),), (given(Q),)], None, {P, Q}),
    (k.arithmetic, [equal(b.divide(x, x), ONE)], None, {NONZERO}),
    # Facts that come from an iterator keep their hypotheses.
    (k.arithmetic, [above(b.multiply(x, y), ZERO), ((y, iter([given(P)])),), iter([given(Q)])], None, {P, Q}),
    (k.compute, [below(exp(ONE), b.number(3))], None, set()),
    (k.empty_range, [total(a(t))], equal(total(a(t)), ZERO), {below(n, ONE)}),
    (k.empty_range, [product(a(t))], equal(product(a(t)), ONE), {below(n, ONE)}),
    (
        k.split_range,
        [total(a(t)), m],
        equal(total(a(t)), b.add(total(a(t), high=m), total(a(t), b.shifted(m, 1)))),
        {at_most(b.shifted(ONE, -1), m), at_most(m, n)},
    ),
    (
        k.reindex,
        [total(a(t)), t, False],
        equal(total(a(t)), total(a(b.add(s, t)), b.subtract(ONE, t), b.subtract(n, t), s)),
        set(),
    ),
    (
        k.exchange,
        [total(total(a(s), high=m, index=s))],
        equal(total(total(a(s), high=m, index=s)), total(total(a(s)), high=m, index=s)),
        set(),
    ),
    (
        k.termwise,
        [above(total(a(t)), total(ZERO)), given(throughout(positive(t)))],
        None,
        {throughout(positive(t)), at_most(ONE, n)},
    ),
    (k.extremum, [best(Op.MAXIMUM)], None, {exists_extremum(best(Op.MAXIMUM))}),
    (k.extremum, [best(Op.SUPREMUM)], None, {b.exists(x, INTERVAL), exists_extremum(best(Op.SUPREMUM))}),
    (
        k.attained,
        [best(Op.MINIMUM, INVERSE)],
        exists_extremum(best(Op.MINIMUM, INVERSE)),
        {
            b.exists(x, INTERVAL),
            b.exists(b.variable("R", REAL), b.forall(x, at_most(b.norm(x), b.variable("R", REAL)), INTERVAL)),
            b.forall(x, NONZERO, INTERVAL),
        },
    ),
    (k.closed_set, [b.make(Op.SET, x, INTERVAL)], b.make(Op.CLOSED, b.make(Op.SET, x, INTERVAL)), set()),
]

REJECTED = {
    "a number is no formula": (k.assume, x),
    "a formula is no theorem": (k.conjoin, P),
    "the converse": (k.modus_ponens, given(implies(P, Q)), given(Q)),
    "a part of a disjunction": (k.conjunct, given(EITHER), 0),
    "the other alternative": (k.disjoin, EITHER, 0, given(Q)),
    "a missing case": (k.cases, P, given(EITHER), given(P)),
    "a case that shows something else": (k.cases, P, given(EITHER), given(P), given(Q)),
    "a variable that a hypothesis fixes": (k.generalise, x, given(P)),
    "a dimension that a hypothesis fixes": (k.generalise, n, given(equal(u, u))),
    "a real for an integer": (k.instantiate, given(b.forall(t, positive(t))), x),
    "some for all": (k.instantiate, given(b.exists(x, P)), y),
    "another witness": (k.exhibit, b.exists(x, P), y, given(P)),
    "a captured witness": (k.exhibit, b.exists(x, b.forall(y, equal(x, y))), y, given(b.forall(y, equal(y, y)))),
    "nothing to obtain": (k.obtain, given(P)),
    "rewriting by an inequality": (k.rewrite, given(at_most(x, y)), c, above(c, ZERO), given(P)),
    "rewriting a bound name": (k.rewrite, given(equal(x, y)), c, b.exists(x, above(c, ZERO)), given(b.exists(x, P))),
    "rewriting a dimension": (k.rewrite, given(equal(n, m)), n, equal(u, u), given(equal(u, u))),
    "strict for weak": (k.restate, P, given(at_least(x, ZERO))),
    "a free name for a bound one": (k.restate, b.exists(x, Q), given(b.exists(y, Q))),
    "a condition that is not needed": (k.definedness, P, given(above(INVERSE, y))),
    "a condition under a premise": (k.definedness, NONZERO, given(implies(Q, above(INVERSE, y)))),
    "a real is an integer": (k.meaning, b.make(Op.IS_INTEGER, x)),
    "a late base": (k.induction, from_index(ONE, positive(t)), given(positive(TWO)), given(step_from(ONE))),
    "a late step": (k.induction, from_index(ONE, positive(t)), given(positive(ONE)), given(step_from(TWO))),
    "steps of two": (k.induction, from_index(ONE, positive(t)), given(positive(ONE)), given(step_from(ONE, 2))),
    "a moving start": (k.induction, from_index(t, positive(t)), given(positive(t)), given(step_from(t))),
    "a square is positive": (k.arithmetic, above(b.squared(x), ZERO), ((b.squared(x), ()),)),
    "a zero multiplier": (k.arithmetic, above(ZERO, ZERO), ((ZERO, (given(P),)),)),
    "a multiplier that may be zero": (k.arithmetic, above(b.multiply(b.norm(y), x), ZERO), ((b.norm(y), (given(P),)),)),
    "a multiplier of unknown sign": (k.arithmetic, above(b.multiply(y, x), ZERO), ((y, (given(P),)),)),
    "a sign that is not against zero": (k.arithmetic, P, ((x, ()),), (given(above(x, y)),)),
    "a remainder": (k.arithmetic, above(x, ONE), ((ONE, (given(P),)),)),
    "two nonzero terms": (k.arithmetic, unequal(b.add(x, y), ZERO), ((ONE, (given(NONZERO),)), (ONE, (given(Q),)))),
    "the root of a square": (k.arithmetic, equal(b.power(b.squared(x), b.HALF), x)),
    "a reversed sum is negative": (k.arithmetic, equal(total(ONE, b.number(3), ONE), b.number(-1))),
    "a sum counts its terms": (k.arithmetic, equal(total(ONE, m, n), b.shifted(b.subtract(n, m), 1))),
    "an index leaves its sum": (k.arithmetic, equal(total(t), b.multiply(t, total(ONE)))),
    "falsehood from nothing": (k.arithmetic, FALSE),
    "the wrong way": (k.compute, above(exp(ONE), b.number(3))),
    "too close to tell": (k.compute, above(exp(b.divide(ONE, b.power(TWO, b.number(999)))), exp(ZERO))),
    "not a constant": (k.compute, above(exp(x), ONE)),
    "no sum": (k.empty_range, x),
    "a split at a real": (k.split_range, total(a(t)), x),
    "a shift by a half": (k.reindex, total(ONE), b.HALF, False),
    "a triangle": (k.exchange, total(total(a(s), high=t, index=s))),
    "a product of sums": (k.exchange, product(total(a(s), index=s))),
    "different ranges": (k.termwise, above(total(a(t)), total(ZERO, high=m)), given(throughout(positive(t)))),
    "comparing products": (k.termwise, above(product(a(t)), product(ZERO)), given(throughout(positive(t)))),
    "unequal terms": (k.termwise, unequal(total(a(t)), total(ZERO)), given(throughout(unequal(a(t), ZERO)))),
    "no extremum": (k.extremum, total(a(t))),
    "an open range": (k.attained, best(Op.MAXIMUM, within=b.conjunction(at_most(ZERO, x), below(x, ONE)))),
    "a jump": (k.attained, best(Op.MAXIMUM, b.subtract(x, b.make(Op.FLOOR, x)))),
    "a jump at 0⁰": (k.attained, best(Op.MINIMUM, b.add(x, b.power(ZERO, x)))),
    "an open set": (k.closed_set, b.make(Op.SET, x, P)),
    "a set with a hole": (k.closed_set, b.make(Op.SET, x, at_least(INVERSE, ZERO))),
}


@pytest.mark.parametrize(
    ("rule", "arguments", "conclusion", "hypotheses"), ACCEPTED, ids=[row[0].__name__ for row in ACCEPTED]
)
def test_accepts(rule, arguments, conclusion, hypotheses):
    theorem = rule(*arguments)
    assert theorem.hypotheses == hypotheses
    assert conclusion is None or same(theorem.conclusion, conclusion)


@pytest.mark.parametrize("name", REJECTED)
def test_rejects(name):
    rule, *arguments = REJECTED[name]
    with pytest.raises((k.Rejected, SortError)):
        rule(*arguments)


def test_every_rule_is_tried():
    assert {row[0].__name__ for row in ACCEPTED} == set(RULES)


def test_a_theorem_cannot_be_made_or_changed_by_hand():
    with pytest.raises(k.Rejected):
        k.Theorem()
    with pytest.raises(k.Rejected):
        given(P).hypotheses = frozenset()


def test_a_float_is_no_number():
    with pytest.raises(TypeError):
        b.number(0.1)
