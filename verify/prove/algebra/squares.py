"""Squares worth offering to the linear program: those written in the step, and those that complete a square."""

from collections.abc import Iterator
from itertools import combinations

from flint import fmpq

from verify.kernel import Theorem, arrays
from verify.kernel import polynomial as p
from verify.kernel import signs as s
from verify.kernel.normal import normal
from verify.kernel.polynomial import EXPANSIONS, UNIT, Exponent, Monomial, Polynomial
from verify.kernel.scalars import power
from verify.prove.algebra.powers import ordered_roots
from verify.prove.algebra.problem import Problem
from verify.prove.algebra.rows import (
    Part,
    Row,
    atoms_of,
    conclude,
    derived_row,
    product_row,
    sort_of,
    square_row,
    term_of,
)
from verify.prove.algebra.sign_search import has_sign, sign
from verify.prove.context import GLANCE, Context
from verify.prove.derived import use
from verify.terms import Op, Term
from verify.terms import build as b

_MOST_PIVOTS = 6


def written_squares(problem: Problem) -> Iterator[Row]:
    seen: set[Term] = problem.notes.setdefault("written squares", set())
    pool = problem.pool.by_op
    bases = [term.args[0] for term in pool[Op.NORM] + pool[Op.ABS]]
    bases += (term.args[0] for term in pool[Op.INNER] if term.args[0] is term.args[1])
    bases += (term.args[0] for term in pool[Op.POWER] if term.args[1] is b.TWO)
    for base in bases:
        if base not in seen and len(normal(base)) > 1:
            seen.add(base)
            yield square_row(base)


def differences_of_roots(problem: Problem) -> Iterator[Row | Theorem | None]:
    """(√a − √b)², which says that the root is concave, and the order of the roots if that of a and b is known."""
    seen: set[Term] = problem.notes.setdefault("roots", set())
    polynomials = [*problem.goals, *(row.polynomial for row in problem.rows if row.weight.op is Op.NUMBER)]
    factors = (factor for polynomial in polynomials for monomial in polynomial for factor in monomial)
    roots = list({atom: None for atom, exponent in factors if exponent.denominator == 2 and atom.free})[:4]
    for first, second in combinations(roots, 2):
        if (first in EXPANSIONS or second in EXPANSIONS) and not first.free.isdisjoint(second.free):
            gap = b.subtract(*(p.monomial_term(p.raised(((atom, 1),), b.HALF.value)) for atom in (first, second)))
            if gap not in seen:
                seen.add(gap)
                yield square_row(gap)
                signs = sign(problem.context, b.subtract(first, second)).signs
                if signs not in (s.ANY, s.NONZERO):
                    order = b.at_least if s.within(signs, s.NONNEGATIVE) else b.at_most
                    yield ordered_roots(problem.context, order(gap.args[0], gap.args[1].args[0]))


def solved_quadratics(problem: Problem) -> Iterator[Theorem | None]:
    """From z² ≤ βz + γ, where z may be a root, z ≤ β + √γ. Only for a goal that has a root."""
    if not any(has_root(monomial) for goal in problem.goals for monomial in goal):
        return
    for row in [row for row in problem.rows if 2 < len(row.polynomial) <= 5 and row.weight.op is Op.NUMBER]:
        for lead, base, cross in _scalar_pivots(p.scale(row.polynomial, -1)) if row.source else ():
            size = p.as_number(lead)
            if size and size > 0 and problem.is_new("quadratic", row, *base):
                slope = p.scale(cross, -1 / size)
                rest = p.add([p.scale(row.polynomial, 1 / size), p.multiply(base, p.subtract(base, slope))])
                values = {"z": term_of(base), "a": term_of(slope), "c": term_of(rest)}
                bound = b.at_most(b.squared(values["z"]), b.add(b.multiply(values["a"], values["z"]), values["c"]))
                given = conclude(problem.context, bound, [(p.number_term(1 / size), row)])
                yield use(problem.context, "solving a quadratic bound", [given], GLANCE, 0, **values)


def _vector_pivots(polynomial: Polynomial) -> Iterator[tuple[Polynomial, Polynomial, Polynomial]]:
    """For each u with polynomial = α‖u‖² + ⟨u, w⟩ + (terms without u): α, u and w."""
    for square in atoms_of(polynomial):
        if square.op is not Op.INNER or square.args[0] is not square.args[1]:
            continue
        vector = square.args[0]
        lead: Polynomial = {}
        cross: Polynomial = {}
        for monomial, value in polynomial.items():
            holding = [(atom, other) for atom, _ in monomial if (other := partner(atom, vector))]
            if len(holding) == 1 and (holding[0][0], 1) in monomial:
                atom, other = holding[0]
                rest = p.times(monomial, ((atom, -1),))
                p.accumulate(
                    *((lead, {rest: value}) if atom is square else (cross, p.multiply({rest: value}, normal(other))))
                )
        if lead and cross:
            yield lead, p.atom(vector), cross


def partner(atom: Term, vector: Term) -> Term | None:
    """The w for which the atom is ⟨vector, w⟩."""
    if atom.op is not Op.INNER:
        return None
    chain = arrays.sides(atom)
    for left, matrices, right in (chain, arrays.reverse(*chain)):
        for cut in range(len(matrices) + 1):
            _, front, _ = arrays.reverse(left, matrices[:cut], right)
            if b.multiply(*front, left) is vector:
                return b.multiply(*matrices[cut:], right)
    return None


def _scalar_pivots(polynomial: Polynomial) -> Iterator[tuple[Polynomial, Polynomial, Polynomial]]:
    """For each atom whose top two powers make α z² + β z, with z a power of it: α, z and β."""
    for atom in atoms_of(polynomial):
        layers: dict[Exponent, Polynomial] = {}
        for monomial, value in polynomial.items():
            exponent = dict(monomial).get(atom, 0)
            layers.setdefault(exponent, {})[p.times(monomial, ((atom, -exponent),)) if exponent else monomial] = value
        if atom in EXPANSIONS or atom.op is Op.NUMBER or len(layers) < 2:
            continue
        top, second = sorted(layers, reverse=True)[:2]
        if 2 * second - top < min(0, *layers):
            continue
        front: Monomial = p.raised(((atom, 1),), 2 * second - top)
        lead, cross = (p.multiply({front: UNIT}, layers[exponent]) for exponent in (top, second))
        yield lead, {p.raised(((atom, 1),), top - second): UNIT}, cross


def complete(context: Context, polynomial: Polynomial) -> tuple[list[Part], Polynomial]:
    """Weighted squares that can be taken out of the polynomial one after another, and what is then left."""
    parts: list[Part] = []
    for _ in range(_MOST_PIVOTS):
        if len(polynomial) > 80:
            break
        context.search.spend(len(polynomial))
        pivots = sorted([*_vector_pivots(polynomial), *_scalar_pivots(polynomial)], key=lambda pivot: len(pivot[0]))
        usable = (pivot for pivot in pivots if len(pivot[0]) <= 3 and has_sign(context, term_of(pivot[0]), s.POSITIVE))
        if (pivot := next(usable, None)) is None:
            break
        lead, base, cross = pivot
        centred = p.add([base, p.scale(p.multiply(cross, power(lead, -1)), fmpq(1, 2))])
        parts.append((term_of(lead), square_row(term_of(centred))))
        # α(z + β/2α)² is written out by hand, since the normal form does not cancel a bracket α against 1/α.
        linear = normal(b.inner(term_of(base), term_of(p.add([p.multiply(lead, base), cross]))))
        corner = p.scale(p.multiply(normal(b.squared(term_of(cross))), power(lead, -1)), fmpq(1, 4))
        polynomial = p.subtract(polynomial, p.add([linear, corner]))
    return parts, polynomial


def _cancelling(context: Context, goal: Polynomial, fact: Polynomial) -> Polynomial | None:
    """A positive multiple of the fact that cancels a term of the goal: a number, or else a monomial in parameters."""

    def core(monomial: Monomial) -> Monomial:
        return tuple(factor for factor in monomial if factor[0].args)

    targets = {core(part): part for part in goal if core(part)}
    pairs = [(part, part) for part in fact if part in goal and core(part)]
    for own, part in pairs or [(own, targets[core(own)]) for own in fact if core(own) in targets]:
        ratio = {p.times(part, p.raised(own, -1)): goal[part] / fact[own]}
        if goal[part] / fact[own] > 0 and (own is part or has_sign(context, term_of(ratio), s.POSITIVE)):
            return ratio
    return None


def completed_squares(problem: Problem) -> Iterator[Row]:
    """The squares of the goal, alone and less each fact that shares much with it."""
    if problem.round > 2:
        return
    for goal in problem.goals[:1]:
        candidates = [goal]
        if problem.round == 2:
            for row in [row for row in problem.rows if row.weight.op is Op.NUMBER and len(row.polynomial) > 1][:30]:
                if len(candidates) < 6 and (ratio := _cancelling(problem.context, goal, row.polynomial)):
                    candidates.append(p.subtract(goal, p.multiply(ratio, row.polynomial)))
        for candidate in candidates:
            yield from (square for _, square in complete(problem.context, candidate)[0])


def _squared(context: Context, row: Row) -> Row | None:
    """From P ≥ Q ≥ 0 with a root or a norm in it, P² − Q² = (P − Q)² + 2Q(P − Q) ≥ 0."""
    polynomial = row.polynomial
    smaller = {part: -value for part, value in polynomial.items() if value < 0}
    if (
        not 0 < len(smaller) < len(polynomial) <= 5
        or not any(map(has_root, polynomial))
        or not sort_of(polynomial).scalar
    ):
        return None
    # A root of a mere parameter, such as √T in a step size, is no reason to square a fact about something else.
    rooted = [factor[0] for monomial in polynomial for factor in monomial if has_root((factor,))]
    if all(not atom.args for atom in rooted) and len(polynomial) > 2:
        return None
    square = p.multiply(polynomial, p.add([polynomial, p.scale(smaller, 2)]))
    if sum(map(has_root, square)) > sum(map(has_root, polynomial)):
        return None
    if row.signs != s.NULL and not has_sign(context, term_of(smaller), s.NONNEGATIVE):
        return None
    parts = [(b.ONE, product_row(row, row)), (term_of(p.scale(smaller, 2)), row)]
    return derived_row(context, square, row.signs, parts)


def has_root(monomial: Monomial) -> bool:
    return any(
        exponent.denominator == 2 or (atom.op in (Op.NORM, Op.ABS) and exponent % 2) for atom, exponent in monomial
    )


def squared_facts(problem: Problem) -> Iterator[Row | None]:
    done: set[Row] = problem.notes.setdefault("squared", set())
    rows = [row for row in problem.rows if row not in done and row.source and row.weight.op is Op.NUMBER]
    done.update(rows)
    return (_squared(problem.context, row) for row in rows)
