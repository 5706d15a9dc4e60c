"""Values found by solving for a variable: witnesses of existence claims, and the n or ε of a limit argument."""

from collections.abc import Iterator
from fractions import Fraction

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel import polynomial as p
from verify.kernel import signs as s
from verify.kernel.defined import opposite
from verify.kernel.normal import normal
from verify.kernel.polynomial import Exponent, Polynomial
from verify.kernel.scalars import power
from verify.prove.algebra.rows import is_arithmetic, oriented, signed, term_of
from verify.prove.clauses import Clause
from verify.prove.context import DIRECT, TACTICAL, Context
from verify.prove.derived import by_contradiction
from verify.prove.instances import instance
from verify.terms import INTEGER, ORDERINGS, Op, Term
from verify.terms import build as b
from verify.terms.binding import body_at, fresh, substitute
from verify.terms.sorts import fits


def root(polynomial: Polynomial, name: Term) -> Term | None:
    """Where the polynomial vanishes, if it has just two powers of the variable."""
    layers: dict[Exponent, Polynomial] = {}
    for monomial, value in polynomial.items():
        if any(name in atom.free and atom is not name for atom, _ in monomial):
            return None
        exponent = dict(monomial).get(name, 0)
        layers.setdefault(exponent, {})[p.times(monomial, p.raised(((name, -1),), exponent))] = value
    if len(layers) != 2:
        return None
    low, high = sorted(layers)
    ratio = term_of(p.scale(p.multiply(layers[low], power(layers[high], -1)), -1))
    return ratio if high - low == 1 else b.power(ratio, b.number(1 / Fraction(high - low)))


def _past(value: Term) -> Term:
    """A positive integer that is larger than the value."""
    return b.shifted(b.norm(b.make(Op.FLOOR, value)), 1)


def by_solving(context: Context, goal: Term, effort: int) -> Theorem | None:
    """∃x φ, where some relation of φ can be solved for x."""
    name = fresh(goal.args[0], context.variables | goal.free)
    relations = [part for part in b.conjuncts(body_at(goal, name)) if is_arithmetic(part)] if name.sort.scalar else []
    for relation in reversed(relations):
        if value := root(normal(oriented(relation)[0]), name):
            guess = value if fits(value.sort, name.sort) else _past(value)
            context.mention(guess)
            if theorem := context.prove(body_at(goal, guess), effort):
                return k.exhibit(goal, guess, theorem)
    return None


def _gap(clause: Clause) -> Polynomial:
    return normal(oriented(clause.shape.conclusion)[0])


def _drifts(context: Context, clauses: list[Clause]) -> Iterator[Theorem]:
    """From aₜ₊₁ ≤ aₜ − c and a bound on aₜ from the other side, what follows about t·c."""
    for drift, bound in ((one, other) for one in clauses for other in clauses if one is not other):
        [index], [own] = drift.shape.variables, bound.shape.variables
        moving = {part: value for part, value in _gap(drift).items() if any(index in atom.free for atom, _ in part)}
        if index.sort is not INTEGER or own.sort is not INTEGER or len(moving) != 2 or sum(moving.values()):
            continue
        n = fresh(b.variable("n", INTEGER), context.variables)
        rate = term_of(p.subtract(_gap(drift), moving))
        for part, value in moving.items():
            level = substitute(p.monomial_term(part, -value), {index: n})
            total = b.add(b.subtract(level, substitute(level, {n: b.ONE})), b.multiply(b.shifted(n, -1), rate))
            limit = substitute(term_of(_gap(bound)), {own: n})
            rest = p.add([normal(total), normal(limit)])
            inside = context.over(n, b.at_most(b.ONE, n))
            claims = (signed(term, s.NONNEGATIVE) for term in (limit, total))
            if (
                root(rest, n)
                and len(both := list(filter(None, (inside.prove(claim, TACTICAL) for claim in claims)))) == 2
            ):
                summands = tuple((b.ONE, (theorem,)) for theorem in both)
                yield from filter(None, [inside.close(k.arithmetic(signed(term_of(rest), s.NONNEGATIVE), summands))])


def _with_one_variable(context: Context) -> list[Clause]:
    clauses = [clause for clause in reversed(context.clauses) if clause.shape.conclusion.op in ORDERINGS]
    return [clause for clause in clauses if [name.sort.scalar for name in clause.shape.variables] == [True]][:6]


def in_the_limit(context: Context, goal: Term, effort: int) -> Theorem | None:
    """A weak inequality from a fact about every large n, or every small ε: were it false, some n or ε would fail."""
    clauses = _with_one_variable(context)
    if goal.op not in (Op.AT_MOST, Op.AT_LEAST) or not clauses or len(normal(oriented(goal)[0])) > 4:
        return None
    if any(name.sort is INTEGER and not name.sort.free and name in goal.free for name in context.points):
        return None
    inside = context.knowing(list(_drifts(context, clauses))).assuming(opposite(goal))
    for clause in _with_one_variable(inside):
        [name] = clause.shape.variables
        if (edge := root(_gap(clause), name)) and not edge.free.isdisjoint(goal.free):
            value = _past(edge) if name.sort is INTEGER else b.divide(edge, b.TWO)
            inside.mention(value)
            failing = instance(inside, clause, {name: value}, DIRECT)
            denied = failing and inside.prove(opposite(failing.conclusion), TACTICAL)
            if failing and denied and (absurdity := inside.knowing([failing, denied]).prove(b.FALSE, DIRECT)):
                return by_contradiction(goal, absurdity)
    return None
