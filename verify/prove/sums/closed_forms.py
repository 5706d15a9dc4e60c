"""Sums of a power of the index, times a geometric factor, in closed form. Entry: `closed_form`.

The form is guessed by undetermined coefficients, and proved by induction on the upper limit.
"""

from collections.abc import Callable

from flint import fmpq

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel import polynomial as p
from verify.kernel import signs as s
from verify.kernel.normal import normal
from verify.prove.algebra.rows import oriented, term_of
from verify.prove.algebra.sign_search import has_sign
from verify.prove.context import DIRECT, GLANCE, Context, operators
from verify.prove.matching import Pool
from verify.terms import INTEGER, Op, Term
from verify.terms import build as b
from verify.terms.binding import body_at, fresh, substitute

_MOST_DEGREE = 12


def _antidifference(context: Context, index: Term, body: Term) -> Term | None:
    """F with F(t) − F(t − 1) = body."""
    [monomial] = normal(body)
    degree = dict(monomial).get(index, 0)
    geometric = tuple(factor for factor in monomial if factor[0] is not index)
    if (
        not isinstance(degree, int)
        or not 0 <= degree <= _MOST_DEGREE
        or any(atom.op is not Op.EXP for atom, _ in geometric)
    ):
        return None
    growth = p.monomial_term(geometric)
    ratio = term_of(normal(b.divide(substitute(growth, {index: b.shifted(index, 1)}), growth)))
    if geometric and (index in ratio.free or not has_sign(context, b.shifted(ratio, -1), s.NONZERO)):
        return None
    scale = b.divide(ratio, b.shifted(ratio, -1))
    if geometric and ratio.op is not Op.NUMBER and p.as_number(normal(ratio)) is None:
        return None if degree else b.multiply(scale, growth)
    found, rest = [], normal(body)
    for power in range(degree, -1, -1):
        size = p.number_term(rest.get(p.times(geometric, p.raised(((index, 1),), power)), fmpq(0)))
        if geometric:
            found.append(b.multiply(size, scale, b.power(index, b.number(power)), growth))
        else:
            found.append(b.divide(b.multiply(size, b.power(index, b.number(power + 1))), b.number(power + 1)))
        rest = p.subtract(rest, normal(b.subtract(found[-1], substitute(found[-1], {index: b.shifted(index, -1)}))))
    return b.add(*found)


def closed_form(context: Context, total: Term) -> Theorem | None:
    return _proved(context, total, _antidifference)


def by_gosper(context: Context, goal: Term, effort: int) -> Theorem | None:
    """The other hypergeometric sums, by SymPy. Importing it is dear, so this waits for a thorough search."""
    if not context.search.thorough or Op.SUM not in operators(goal):
        return None
    from verify.prove.algebra.simplify import ALIGNED, simplified
    from verify.prove.sums.gosper import antidifference

    totals = Pool([simplified(context, oriented(goal)[0], ALIGNED)]).by_op[Op.SUM]
    equations = list(filter(None, (_proved(context, total, antidifference) for total in totals)))
    return context.knowing(equations).prove(goal, DIRECT) if equations else None


def _proved(context: Context, total: Term, guess: Callable[[Context, Term, Term], Term | None]) -> Theorem | None:
    low, high = total.args[2:]
    n = fresh(b.variable("n", INTEGER), context.variables | total.free)
    body = body_at(total, n)
    if low is not b.ONE or not total.sort.scalar or n not in body.free or len(normal(body)) != 1:
        return None
    if (form := guess(context, n, body)) is None:
        return None
    whole = b.make(Op.SUM, *total.args[:2], low, n)
    motive = b.equal(whole, b.subtract(form, substitute(form, {n: b.ZERO})))
    following, started = substitute(motive, {n: b.shifted(n, 1)}), b.at_most(b.ZERO, n)
    step = k.arithmetic(following, ((b.ONE, (k.split_range(following.args[0], n),)), (b.ONE, (k.assume(motive),))))
    base = context.settle(k.arithmetic(substitute(motive, {n: b.ZERO})), GLANCE)
    always = context.over(n, started).close(k.discharge(motive, step), GLANCE)
    if not base or not always or (within := context.prove(b.at_most(b.ZERO, high), GLANCE)) is None:
        return None
    return k.modus_ponens(k.instantiate(k.induction(b.forall(n, motive, started), base, always), high), within)
