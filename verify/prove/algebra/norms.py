"""Facts about the norms, absolute values and constants that a step mentions, and about its vector equations."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel import polynomial as p
from verify.kernel import signs as s
from verify.kernel.algebra import enclosure
from verify.kernel.normal import canonical, normal
from verify.prove.algebra.problem import Problem
from verify.prove.algebra.rows import atoms_of, conclude, signed, sort_of, term_of
from verify.prove.algebra.unfolding import head, unfoldings
from verify.prove.context import GLANCE
from verify.prove.derived import continued, reflexive, use
from verify.terms import Kind, Op, Term
from verify.terms import build as b

_MOST_VECTORS = 6


def _direction(vector: Term) -> Term | None:
    """The vector without a scalar factor, so that x − y and 2(y − x) are met once."""
    return term_of(p.factor_out(normal(vector))[2]) if normal(vector) else None


def _lengths(problem: Problem) -> list[Term]:
    """The vectors whose norm occurs unsquared, those of the goal first."""
    found: dict[Term | None, None] = {}
    for polynomial in [*problem.goals, *(row.polynomial for row in problem.rows)]:
        for atom, exponent in (factor for monomial in polynomial for factor in monomial):
            if atom.op is Op.NORM or (
                atom.op is Op.INNER and atom.args[0] is atom.args[1] and exponent.denominator == 2
            ):
                found.setdefault(_direction(atom.args[0]))
    return [vector for vector in found if vector][:_MOST_VECTORS]


def cauchy_schwarz(problem: Problem) -> Iterator[Theorem | None]:
    context, lengths = problem.context, _lengths(problem)
    pairs = [(x, y) for x, y in combinations(lengths, 2) if x.sort is y.sort]
    products = [term.args for term in problem.pool.by_op[Op.INNER]]
    products = [(x, y) for pair in products for x, y in [map(_direction, pair)] if x and y and x is not y]
    pairs += [(x, y) for x, y in products if x in lengths or y in lengths or (lengths and problem.round > 1)][:8]
    for x, y in pairs:
        shares = not problem.atoms.keys().isdisjoint(atoms_of(normal(b.inner(x, y))))
        if shares and problem.is_new("Cauchy–Schwarz", frozenset((x, y))):
            yield from (use(context, "Cauchy–Schwarz", part=part, x=x, y=y) for part in (0, 1))
    squared = {atom for goal in problem.goals for monomial in goal for atom, exponent in monomial if exponent >= 2}
    for x, y in products[:12]:
        if not squared.isdisjoint(atoms_of(normal(b.inner(x, y)))) and problem.is_new("squared", frozenset((x, y))):
            yield use(context, "Cauchy–Schwarz, squared", x=x, y=y)


def triangle(problem: Problem) -> Iterator[Theorem | None]:
    """For each norm of a sum that splits into a vector whose norm occurs, and another."""
    lengths = _lengths(problem)
    for whole in lengths:
        terms = normal(whole)
        pieces = [{monomial: value} for monomial, value in terms.items()] if len(terms) > 1 else []
        for other in lengths:
            shared = next((part for part in normal(other) if part in terms), None)
            if other is not whole and other.sort is whole.sort and shared:
                pieces.append(p.scale(normal(other), terms[shared] / normal(other)[shared]))
        for piece in pieces:
            x, y = term_of(piece), p.to_term(p.subtract(terms, piece), whole.sort)
            known = sum(_direction(part) in lengths for part in (x, y))
            if (known == 2 or (known and problem.round > 1)) and problem.is_new("triangle", frozenset((x, y))):
                yield use(problem.context, "triangle inequality", x=x, y=y)


def absolute_values(problem: Problem) -> Iterator[Theorem | None]:
    for atom in list(atoms_of(*problem.goals, *(row.polynomial for row in problem.rows))):
        if atom.op is Op.ABS and problem.is_new(atom):
            yield from (use(problem.context, "absolute value", part=part, x=atom.args[0]) for part in (0, 1))


def reciprocals(problem: Problem) -> Iterator[Theorem]:
    """(1 − q) · 1/(1 − q) = 1, which the normal form leaves uncancelled."""
    factors = (factor for goal in problem.goals for monomial in goal for factor in monomial)
    for atom, exponent in factors:
        if exponent == -1 and atom.op is Op.ADD and len(atom.args) == 2 and problem.is_new("reciprocal", atom):
            yield k.arithmetic(b.equal(b.divide(atom, atom), b.ONE))


def constants(problem: Problem) -> Iterator[Theorem | None]:
    """Rational bounds, good to nine places, on each product of constants such as √2 or log 2."""
    for polynomial in [*problem.goals, *(row.polynomial for row in problem.rows)]:
        for monomial in polynomial:
            fixed = tuple(factor for factor in monomial if not factor[0].free and not factor[0].height)
            if not fixed or not problem.is_new(fixed):
                continue
            term = p.monomial_term(fixed)
            try:
                ball = enclosure({fixed: p.UNIT})
                # FLINT aborts the whole process when it is asked for an integer that does not fit in memory.
                middle = (ball * 10**9).mid().floor().unique_fmpz() if abs(ball) < 2**4096 else None
                if middle is None:
                    continue
                for relation, offset in ((b.above, -1), (b.below, 2)):
                    bound = b.number(Fraction(int(middle) + offset, 10**9))
                    yield problem.context.settle(k.compute(relation(term, bound)), GLANCE)
            except k.Rejected:
                continue


def vector_equations(problem: Problem) -> Iterator[Theorem | None]:
    """An equation between vectors, as its inner product with each vector in sight."""
    if not all(sort_of(goal).scalar for goal in problem.goals):
        return
    defined = unfoldings(problem.context).by_head
    for row in [row for row in problem.rows if sort_of(row.polynomial).kind is Kind.VECTOR]:
        vector = term_of(row.polynomial)
        if row.source and row.source.args and head(row.source.args[0]) in defined and problem.round == 1:
            continue
        others = [
            *(atom for atom in atoms_of(row.polynomial) if atom.sort is vector.sort),
            *problem.pool.values(vector.sort),
        ]
        for other in [other for other in dict.fromkeys(others) if other.sort is vector.sort][: _MOST_VECTORS + 2]:
            if problem.is_new(row, other):
                equation = conclude(problem.context, signed(vector, s.NULL), [(b.ONE, row)])
                yield continued(reflexive(b.inner(canonical(other)[0], vector)), equation)
