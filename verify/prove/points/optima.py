"""Extrema with a closed form: of a quadratic at its vertex, and of a linear function on a ball. Entry: `optimum`.

The certificates are written down and not searched for, so such an extremum costs a step no more than its value would.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from flint import fmpq

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel import polynomial as p
from verify.kernel import signs as s
from verify.kernel.defined import beats, reach
from verify.kernel.normal import alpha, canonical, normal
from verify.kernel.polynomial import Polynomial
from verify.kernel.scalars import power
from verify.prove.algebra.problem import Problem
from verify.prove.algebra.rows import atoms_of, conclude, signed, square_row, term_of
from verify.prove.algebra.sign_search import has_sign
from verify.prove.algebra.simplify import ALIGNED, simplified
from verify.prove.context import DIRECT, GLANCE, Context, OutOfBudget, renamed
from verify.prove.derived import use
from verify.prove.points.stationary import ball, described, quadratic_parts
from verify.prove.tactics import from_parts
from verify.terms import EXTREMA, INTEGER, Kind, Op, Term
from verify.terms import build as b
from verify.terms.binding import body_at, fresh

UPWARDS = (Op.MAXIMUM, Op.SUPREMUM)
_RANGE_SHARE = 0.2


@dataclass(frozen=True)
class Optimum:
    """`allowed` puts the point in the range, `best` says that no other beats it, and `known` is what else it meets."""

    point: Term
    allowed: Theorem
    best: Theorem
    known: tuple[Theorem, ...]


# A point, what is known of it, and facts about an arbitrary rival that add up to the point's lead over that rival.
_Guess = tuple[Term, tuple[Theorem, ...], list[Theorem | None]]


def _vertex(inside: Context, name: Term, lead: Polynomial, cross: Polynomial) -> _Guess | None:
    weight = term_of(p.scale(lead, -1))
    if not has_sign(inside, weight, s.POSITIVE):
        return None
    point = p.to_term(p.scale(p.multiply(power(lead, -1), cross), fmpq(-1, 2)), name.sort)
    offset = b.subtract(name, point)
    gap = signed(b.multiply(weight, b.squared(offset)), s.NONNEGATIVE)
    return point, (), [conclude(inside, gap, [(weight, square_row(offset))])]


def _rim(context: Context, inside: Context, name: Term, cross: Polynomial) -> _Guess | None:
    if not cross or name.sort.scalar or (found := ball(name, described(context, inside.within))) is None:
        return None
    (centre, size), slope = found, term_of(cross)
    farthest = context.settle(use(context, "a ball reaches as far as its radius", c=slope, R=size), DIRECT)
    if farthest is None:
        return None
    length, height = (k.conjunct(k.obtain(farthest), place) for place in (0, 1))
    offset = canonical(b.subtract(name, centre))[0]
    bound = use(inside, "a ball reaches no farther than its radius", effort=DIRECT, c=slope, R=size, u=offset)
    point = canonical(b.add(centre, b.make(Op.SOME, *farthest.conclusion.args)))[0]
    return point, (length, height), [bound, height]


def _optimum(context: Context, term: Term) -> Optimum | None:
    name = fresh(b.variable("x", term.args[0].sort), context.variables | term.free)
    inside = context.over(name, body_at(term, name, 2))
    body = normal(simplified(inside, body_at(term, name), ALIGNED))
    if (parts := quadratic_parts(p.scale(body, 1 if term.op in UPWARDS else -1), name)) is None:
        return None
    guess = _vertex(inside, name, *parts) if parts[0] else _rim(context, inside, name, parts[1])
    if guess is None:
        return None
    point, known, margins = guess
    near, within = context.knowing(known) if known else context, body_at(term, point, 2)
    allowed = near.prove(within, GLANCE) or context.search.within(_RANGE_SHARE, lambda: near.prove(within, DIRECT))
    if allowed is None:
        return None
    value = body_at(term, point)
    order = b.at_most if term.op in UPWARDS else b.at_least
    best = inside.close(from_parts(inside, order(body_at(term, name), value), ALIGNED, *margins))
    return Optimum(point, allowed, renamed(best, beats(term, value)), known) if best else None


def optimum(context: Context, term: Term) -> Optimum | None:
    """Where the extremum is attained, if that has a closed form."""
    if term.args[0].sort is INTEGER or not (term.args[0].sort.scalar or term.args[0].sort.kind is Kind.VECTOR):
        return None
    owner = context.owner(term)
    attained = alpha(b.make(Op.MAXIMUM if term.op in UPWARDS else Op.MINIMUM, *term.args))
    found: dict[Term, Optimum | None] = owner.remember("optima", dict)
    if attained not in found:
        # The search for the point's place in the range may meet the same extremum again.
        found[attained] = None
        try:
            found[attained] = _optimum(owner, attained)
        except OutOfBudget:
            del found[attained]
            raise
    return found[attained]


def at_a_point(everywhere: Theorem, point: Term, allowed: Theorem, term: Term) -> Theorem:
    """A fact about the whole range of the extremum, at one point of it."""
    theorem = k.instantiate(everywhere, point)
    return theorem if reach(term)[1] is b.TRUE else k.modus_ponens(theorem, allowed)


def held_by(term: Term, limit: Term, everywhere: Theorem) -> Theorem:
    """A maximum or supremum is at most a bound on its body; a minimum or infimum at least. It is not yet settled."""
    tight = k.conjunct(k.extremum(term), 1)
    if term.op in (Op.SUPREMUM, Op.INFIMUM):
        return k.modus_ponens(k.instantiate(tight, limit), everywhere)
    allowed = equation = k.obtain(tight)
    if reach(term)[1] is not b.TRUE:
        allowed, equation = k.conjunct(equation, 0), k.conjunct(equation, 1)
    there = at_a_point(everywhere, b.make(Op.SOME, *tight.conclusion.args), allowed, term)
    order = b.at_most if term.op in UPWARDS else b.at_least
    return k.arithmetic(order(term, limit), ((b.ONE, (there,)), (b.number(-1), (equation,))))


def value_of(term: Term, found: Optimum) -> Theorem:
    """The extremum equals its body at the best point. The result is not yet settled."""
    value = body_at(term, found.point)
    reached = at_a_point(k.conjunct(k.extremum(term), 0), found.point, found.allowed, term)
    gap = b.subtract(term, value)
    outer, inner = (b.at_most, b.at_least) if term.op in UPWARDS else (b.at_least, b.at_most)
    bounds = (
        k.arithmetic(outer(gap, b.ZERO), ((b.ONE, (held_by(term, value, found.best),)),)),
        k.arithmetic(inner(gap, b.ZERO), ((b.number(-1), (reached,)),)),
    )
    return k.arithmetic(b.equal(term, value), ((gap, ()),), bounds)


def extreme_values(problem: Problem) -> Iterator[Theorem | None]:
    """The value of each extremum that has a closed form. Facts about all points are then tried at its best point."""
    context = problem.context
    if context.vocabulary.isdisjoint(EXTREMA):
        return
    for atom in list(atoms_of(*problem.goals, *(row.polynomial for row in problem.rows))):
        if atom.op in EXTREMA and problem.is_new("optimum", atom) and (found := optimum(context, atom)):
            yield context.settle(value_of(atom, found), DIRECT)
            yield from found.known
            problem.pool.offer(found.point)
