"""Facts about sums and products of any terms: one term of a sum, Cauchy–Schwarz, and products by way of logarithms.

The library states them of a sequence, and the terms of the step are put in as a function of the index.
"""

from collections.abc import Iterator
from itertools import combinations

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel import polynomial as p
from verify.kernel import signs as s
from verify.kernel.defined import conditions
from verify.kernel.normal import canonical, normal
from verify.kernel.polynomial import UNIT, Monomial
from verify.prove.algebra.problem import Problem
from verify.prove.algebra.rows import atoms_of, conclude, fact_row, oriented, signed, term_of
from verify.prove.algebra.sign_search import has_sign
from verify.prove.algebra.simplify import ALIGNED, UNFOLDED, simplified, simplified_row
from verify.prove.context import GLANCE, Context, operators
from verify.prove.derived import rewritten, use
from verify.prove.entries.coordinates import (
    coordinate_ranges,
    dimension,
    expansions,
    is_distribution,
    openings,
    speaks_of_coordinates,
    summand,
)
from verify.prove.sums.summing import Summed, ranges_in
from verify.prove.tactics import from_parts
from verify.terms import INTEGER, Op, Term
from verify.terms import build as b
from verify.terms.binding import body_at, substitute, subterms

_MOST_SUMS = 6


def sequence(summed: Summed, body: Term) -> Term:
    """The body as a function of the index. Outside the range, where it may be undefined, it is 1."""
    guarded = b.make(Op.IF, summed.inside.within, body, b.ONE) if conditions(body) else body
    return b.make(Op.LAMBDA, summed.index, guarded)


def use_over(summed: Summed, name: str, part: int = 0, **bodies: Term) -> Theorem | None:
    """A library fact about sequences from m to n."""
    values = {key: sequence(summed, body) for key, body in bodies.items() if key != "j"}
    low, high = summed.limits
    return use(summed.outside, name, (), GLANCE, part, m=low, n=high, **(bodies | values))


def sums_in(context: Context, terms: list[Term]) -> Iterator[tuple[Summed, Term]]:
    """The range and the summand of each scalar sum among the terms, with those over coordinates."""
    for term in dict.fromkeys(terms):
        if term.op is Op.SUM and term.sort.scalar and Op.LAMBDA not in operators(term):
            summed = Summed.over(context, tuple(canonical(limit)[0] for limit in term.args[2:]))
            yield summed, body_at(term, summed.index)
        for opening in openings(term) if speaks_of_coordinates(context) else ():
            summed = Summed.over(context, (b.ONE, dimension(opening[0])))
            yield summed, summand(opening, summed.index)


def _selected(term: Term, index: Term) -> list[Term]:
    """The terms of sequences and the coordinates that the index picks out."""
    if term.op in (Op.APPLY, Op.ENTRY) and index in term.args[1:]:
        return [term]
    return [found for arg in term.args if index in arg.free for found in _selected(arg, index)]


def one_term(problem: Problem) -> Iterator[Theorem | None]:
    """A sum of terms that are not negative is at least each one of them that is in sight."""
    pool, context = problem.pool, problem.context
    picks = [*pool.by_op[Op.ENTRY], *(pool.by_op[Op.APPLY] if problem.round > 1 or pool.by_op[Op.LOG] else ())]
    places = list(dict.fromkeys(place for pick in picks for place in pick.args[1:] if place.sort is INTEGER))
    if not places:
        return
    atoms = list(atoms_of(*problem.goals, *(row.polynomial for row in problem.rows)))
    candidates = [*pool.by_op[Op.SUM], *(atom for atom in atoms if atom.op is Op.SUM or pool.by_op[Op.ENTRY])]
    seen = {canonical(pick)[0] for pick in picks}
    for summed, body in sums_in(context, candidates[: 2 * _MOST_SUMS]):
        needed = _selected(canonical(body)[0], summed.index)
        for place in places if needed else ():
            there = {canonical(substitute(pick, {summed.index: place}))[0] for pick in needed}
            wanted = there <= seen and place is not context.bound and problem.is_new("one term", body, place)
            if wanted and has_sign(summed.inside, body, s.NONNEGATIVE):
                yield use_over(summed, "one term of a sum", a=body, j=place)


def cauchy_schwarz_for_sums(problem: Problem) -> Iterator[Theorem | None]:
    """(Σc)² ≤ Σa Σb whenever c² = ab, for a sum Σc that is squared or that meets a root."""
    factors = [factor for goal in problem.goals for monomial in goal for factor in monomial]
    squared = {atom for atom, exponent in factors if exponent >= 2 and atom.op in (Op.SUM, Op.INNER, Op.NORM_ONE)}
    rooted = any(exponent.denominator == 2 for _, exponent in factors)
    if not squared and not rooted:
        return
    atoms = atoms_of(*problem.goals, *(row.polynomial for row in problem.rows))
    inside = [node for atom in atoms if not atom.sort.dimensions for node in subterms(atom) if node.free <= atom.free]
    if not any(node.op in (Op.SUM, Op.NORM_ONE) for node in inside):
        return
    inside = [part for node in inside for part in (atoms_of(normal(b.squared(node))) if node.op is Op.NORM else [node])]
    bodies: dict[tuple[Term, ...], dict[Monomial, None]] = {}
    for summed, body in sums_in(problem.context, [node for node in inside if node.op is not Op.ENTRY]):
        bodies.setdefault(summed.limits, {(): None}).update(dict.fromkeys(normal(body)))
    for limits, monomials in bodies.items():
        summed = Summed.over(problem.context, limits)
        known = list(monomials)[: _MOST_SUMS + 1]
        known += [((atom, 1),) for atom in atoms_of(dict.fromkeys(known, UNIT)) if _is_a_weight(summed, atom)]
        known += [p.raised(part, 2) for part in known if any(count.denominator == 2 for _, count in part)]
        for first, second in combinations(dict.fromkeys(known), 2):
            for middle in known:
                a, other, c = (p.monomial_term(monomial) for monomial in (first, second, middle))
                if normal(b.squared(c)) == normal(b.multiply(a, other)) and problem.is_new("sums", limits, a, other, c):
                    for part in range(1 + rooted):
                        yield use_over(summed, "Cauchy–Schwarz for sums", part, a=a, b=other, c=c)


def _is_a_weight(summed: Summed, atom: Term) -> bool:
    return atom.op is Op.ENTRY and atom.args[1] is summed.index and is_distribution(summed.outside, atom.args[0])


def weighted(summed: Summed, body: Term) -> Iterator[tuple[Term, Term]]:
    """The ways to write the summand as wᵢxᵢ, where the sum is over all the coordinates of w: w and xᵢ."""
    polynomial = normal(body)
    for atom in atoms_of(polynomial):
        common = atom.op is Op.ENTRY and atom.args[1] is summed.index and all((atom, 1) in part for part in polynomial)
        if common and summed.limits == (b.ONE, dimension(atom.args[0])) and summed.index not in atom.args[0].free:
            yield atom.args[0], term_of({p.times(part, ((atom, -1),)): size for part, size in polynomial.items()})


def as_a_mean(summed: Summed, body: Term) -> Iterator[tuple[Term, Term]]:
    return (pair for pair in weighted(summed, body) if is_distribution(summed.outside, pair[0]))


def tabulated(summed: Summed, body: Term) -> Term:
    return b.make(Op.TABULATE, summed.index, body, summed.limits[1])


def positive_mean(context: Context, term: Term) -> Theorem | None:
    """Σpᵢxᵢ > 0, or ⟨p, x⟩ > 0, for a distribution p, if each xᵢ is positive."""
    for summed, body in sums_in(context, [term]):
        for weights, value in weighted(summed, body) if Op.EXP in operators(body) else as_a_mean(summed, body):
            if fact := use(context, "a mean of positive numbers is positive", p=weights, x=tabulated(summed, value)):
                opened = [
                    one
                    for one in expansions(context, term)
                    if normal(one.conclusion.args[1]) == normal(fact.conclusion.args[0])
                ][:1]
                return k.arithmetic(signed(term, s.POSITIVE), tuple((b.ONE, (part,)) for part in (fact, *opened)))
    return None


def unsigned_product(context: Context, product: Term) -> Theorem | None:
    summed = Summed.over(context, product.args[2:])
    bound = use_over(summed, "bounds on a product", a=body_at(product, summed.index))
    row = bound and simplified_row(context, fact_row(bound), UNFOLDED)
    same = row and row.polynomial == normal(product)
    return conclude(context, signed(product, s.NONNEGATIVE), [(b.ONE, row)]) if row and same else None


def weigh(context: Context, goal: Term, effort: int) -> Theorem | None:
    """Σpᵢxᵢ + c ≥ 0 for a distribution p, from xᵢ + c ≥ 0 at each coordinate."""
    gap, signs = oriented(goal)
    if Op.SIMPLEX not in context.vocabulary or not gap.sort.scalar or signs == s.POSITIVE:
        return None
    polynomial = normal(simplified(context, gap, ALIGNED))
    for limits in dict.fromkeys(ranges_in(polynomial) + coordinate_ranges(context, polynomial)):
        summed = Summed.over(context, limits)
        body, rest = summed.split(polynomial)
        for weights, value in as_a_mean(summed, term_of(body)):
            whole, weight = b.add(value, term_of(rest)), b.entry(weights, summed.index)
            if each := summed.inside.prove(signed(whole, signs), effort - 1):
                each = conclude(summed.inside, signed(b.multiply(weight, whole), signs), [(weight, fact_row(each))])
                return from_parts(context, goal, ALIGNED, summed.lift(each))
    return None


def product_by_logarithms(context: Context, product: Term) -> Theorem | None:
    """Πa as exp(Σ log a), if every factor is positive."""
    summed = Summed.over(context, product.args[2:])
    body = body_at(product, summed.index)
    if not has_sign(summed.inside, body, s.POSITIVE):
        return None
    equation = use_over(summed, "a product of positive numbers", a=body)
    if equation is None:
        return None
    stated = equation.conclusion.args[0]
    each = summed.inside.close(summed.inside.prove(b.equal(body_at(stated, summed.index), body), GLANCE))
    return each and rewritten(equation, k.termwise(b.equal(stated, product), each))


def products(problem: Problem) -> Iterator[Theorem | None]:
    """Bounds on products whose factors may be zero."""
    found = [atom for atom in problem.atoms if atom.op is Op.PRODUCT][:_MOST_SUMS]
    for product in found:
        summed = Summed.over(problem.context, product.args[2:])
        body = body_at(product, summed.index)
        if problem.is_new("product", product):
            if Op.EXP in problem.context.vocabulary:
                yield use_over(summed, "bounds on a product", 1, a=body)
            yield use_over(summed, "a product of fractions", a=body)
            yield use_over(summed, "Weierstrass's product inequality", a=body)
        for other in found:
            if other is not product and other.args[2:] == summed.limits and problem.is_new("products", product, other):
                yield use_over(summed, "products keep their order", a=body, b=body_at(other, summed.index))
