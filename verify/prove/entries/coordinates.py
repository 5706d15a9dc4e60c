"""Inner products and 1-norms as sums over coordinates, and back. Entries: `fold`, `expansions`, `coordinate_ranges`.

The standard form is the one without coordinates, where Cauchy–Schwarz and completing the square apply. A sum is folded
into it, and opened again only to bring in what is known of each coordinate.
"""

from collections.abc import Iterator
from functools import cache

from verify import kernel as k
from verify.kernel import Theorem, arrays
from verify.kernel import polynomial as p
from verify.kernel.normal import normal
from verify.kernel.polynomial import UNIT, Polynomial
from verify.prove.algebra.rows import atoms_of, term_of
from verify.prove.algebra.unfolding import unfoldings
from verify.prove.context import GLANCE, Context, operators, renamed
from verify.prove.derived import symmetric, use
from verify.prove.instances import may_be_a_member
from verify.terms import Kind, Op, Term
from verify.terms import build as b
from verify.terms.binding import body_at, fresh, subterms

_LARGEST_WRITTEN_OUT = 12
_MARKS = frozenset({Op.ENTRY, Op.NORM_ONE, Op.NORM_INFINITY, Op.ONES, Op.TABULATE, Op.BASIS, Op.VECTOR})


def speaks_of_coordinates(context: Context) -> bool:
    return not _MARKS.isdisjoint(context.vocabulary)


def dimension(vector: Term) -> Term:
    return vector.sort.dimensions[0]


def written_out(size: Term) -> list[Term]:
    """The indices of a space that is small enough to be taken one coordinate at a time; otherwise none."""
    small = size.op is Op.NUMBER and size.value <= _LARGEST_WRITTEN_OUT
    return [b.number(place + 1) for place in range(int(size.value))] if small else []


@cache
def openings(atom: Term) -> tuple[tuple[Term, ...], ...]:
    """The ways to see an atom as a sum over coordinates: (x) for Σ|xᵢ| and (x, y) for Σxᵢyᵢ. xᵀAy has two."""
    if atom.op is Op.NORM_ONE:
        return (atom.args,)
    if atom.op not in (Op.INNER, Op.ENTRY) or atom.args[0].sort.kind is not Kind.VECTOR or normal(atom) != p.atom(atom):
        return ()
    left, matrices, right = arrays.sides(atom)
    cuts = (
        (b.multiply(*arrays.reverse(left, matrices[:cut], right)[1], left), b.multiply(*matrices[cut:], right))
        for cut in range(len(matrices) + 1)
    )
    pairs = [pair for pair in cuts if all(side.op is not Op.BASIS for side in pair)]
    return tuple(sorted(pairs, key=lambda pair: pair != atom.args))


def summand(opening: tuple[Term, ...], index: Term) -> Term:
    entries = [b.entry(vector, index) for vector in opening]
    return b.multiply(*entries) if entries[1:] else b.norm(*entries)


def coordinate_summands(atom: Term, limits: tuple[Term, ...], index: Term) -> list[Term]:
    return [summand(opening, index) for opening in openings(atom) if limits == (b.ONE, dimension(opening[0]))]


def coordinate_ranges(context: Context, *polynomials: Polynomial) -> list[tuple[Term, ...]]:
    """The ranges of the coordinates that the polynomials hide, if the context has anything to say about coordinates."""
    atoms = atoms_of(*polynomials) if speaks_of_coordinates(context) else ()
    sizes = dict.fromkeys(dimension(opening[0]) for atom in atoms for opening in openings(atom))
    return [(b.ONE, size) for size in sizes if size.free]


def expansion(context: Context, opening: tuple[Term, ...]) -> Theorem | None:
    """The equation from the inner product or the 1-norm to its sum."""
    if opening[1:]:
        return use(context, "inner product in coordinates", x=opening[0], y=opening[1])
    return use(context, "1-norm in coordinates", x=opening[0])


def expansions(context: Context, atom: Term) -> list[Theorem]:
    return [equation for opening in openings(atom) if (equation := expansion(context, opening))]


def tentative_expansions(context: Context, term: Term) -> Iterator[tuple[Theorem, Term | None]]:
    """Expansions that may simplify a norm or a product, each with the sum that must simplify, unless it surely will."""
    if not speaks_of_coordinates(context) and _MARKS.isdisjoint(operators(term)):
        return
    if term.op is Op.INNER:
        yield from ((equation, equation.conclusion.args[1]) for equation in over_rounds(term))
    rules = unfoldings(context)
    given = (rule.clause.shape.conclusion.args[0] for name in term.free for rule in rules.by_head.get(name, ()))
    explicit = Op.TABULATE in operators(term) or (term.op is Op.NORM_ONE and is_explicit(term.args[0]))
    if explicit or term.op is Op.NORM_ONE or any(left.op is Op.ENTRY for left in given):
        found = (
            [use(context, "norm in coordinates", x=term.args[0])] if term.op is Op.NORM else expansions(context, term)
        )
        for equation in filter(None, found):
            right = equation.conclusion.args[1]
            total = right.args[0] if term.op is Op.NORM else right
            yield renamed(equation, b.equal(term, right)), None if explicit else total


def is_explicit(vector: Term) -> bool:
    return vector.op is Op.ONES or dimension(vector).op is Op.NUMBER


def _vector_of(atom: Term, index: Term) -> Term | None:
    """The vector of which the atom is the coordinate at the index: x for xᵢ, and a row or a column for Aᵢⱼ."""
    if atom.op is Op.ENTRY:
        for left, matrices, right in (arrays.sides(atom), arrays.reverse(*arrays.sides(atom))):
            if left.op is Op.BASIS and left.args[0] is index and index not in (x := b.multiply(*matrices, right)).free:
                return x
    return None


def as_vector(body: Term, index: Term, size: Term) -> Term | None:
    """The vector with these coordinates, if they are a linear combination of those of other vectors."""
    parts = []
    for monomial, value in normal(body).items():
        varying = tuple(factor for factor in monomial if index in factor[0].free)
        vector = _vector_of(p.monomial_term(varying), index) if varying else b.make(Op.ONES, size)
        if vector is None or dimension(vector) is not size:
            return None
        parts.append(b.multiply(p.monomial_term(p.times(monomial, p.raised(varying, -1)), value), vector))
    return term_of(normal(b.add(*parts))) if parts else None


def fold(context: Context, total: Term) -> Theorem | None:
    """Σxᵢyᵢ as ⟨x, y⟩, Σxᵢ as ⟨1, x⟩ and Σ|xᵢ| as ‖x‖₁."""
    index, body, low, size = total.args
    if low is not b.ONE or not body.sort.scalar or Op.ENTRY not in operators(body) or len(normal(body)) != 1:
        return None
    [monomial] = normal(body)
    if any(exponent not in (1, 2) for _, exponent in monomial) or sum(exponent for _, exponent in monomial) > 2:
        return None
    factors = [atom for atom, exponent in monomial for _ in range(int(exponent))]
    if len(factors) == 1:
        factors = [factors[0].args[0]] if factors[0].op is Op.ABS else [b.ONE, *factors]
    opening = tuple(filter(None, (as_vector(factor, index, size) for factor in factors)))
    equation = expansion(context, opening) if len(opening) == len(factors) else None
    return equation and k.restate(b.equal(total, equation.conclusion.args[0]), symmetric(equation))


def rounds_outside(context: Context, total: Term) -> Theorem | None:
    """Σᵢ Σₜ as Σₜ Σᵢ where i runs over coordinates, so that the inner sum can be folded."""
    index, inner = total.args[:2]
    if inner.op is not Op.SUM or any(index in limit.free for limit in inner.args[2:]):
        return None
    entries = [node for node in subterms(inner.args[1]) if node.op is Op.ENTRY]
    moving = any(node.args[1] is index and node.args[0].op is Op.APPLY for node in entries)
    return k.exchange(total) if moving and all(node.args[1] is not inner.args[0] for node in entries) else None


def is_distribution(context: Context, vector: Term) -> bool:
    likely = Op.SIMPLEX in context.vocabulary and may_be_a_member(context, vector)
    return likely and bool(context.prove(b.member(vector, b.make(Op.SIMPLEX, dimension(vector))), GLANCE))


def over_rounds(atom: Term) -> Iterator[Theorem]:
    """⟨1, Σxₜ⟩ as Σ⟨1, xₜ⟩, and likewise for one coordinate of a sum."""
    if atom.op in (Op.INNER, Op.ENTRY) and len(atom.args) == 2:
        for position, (total, other) in enumerate((atom.args, atom.args[::-1])):
            if total.op is Op.SUM and not total.sort.scalar and (atom.op is Op.ENTRY or other.op is Op.ONES):
                index = fresh(total.args[0], atom.free)
                body = b.make(atom.op, *(body_at(total, index), other)[:: -1 if position else 1])
                yield k.arithmetic(b.equal(atom, b.summation(index, body, *total.args[2:])))


def total_probability(context: Context, product: Term) -> Theorem | None:
    """⟨1, p⟩ as 1."""
    for ones, vector in (product.args, product.args[::-1]):
        if ones.op is Op.ONES and is_distribution(context, vector):
            total = use(context, "probabilities add up to one", p=vector)
            if total and (equation := expansion(context, product.args)):
                return k.arithmetic(b.equal(product, b.ONE), ((b.ONE, (equation,)), (b.ONE, (total,))))
    return None


def homogeneous(context: Context, norm: Term) -> Theorem | None:
    """‖cx‖ as |c|‖x‖ for the 1-norm and the ∞-norm, with x in one standard scaling and sign."""
    vector = normal(norm.args[0])
    coefficient, common, rest = p.factor_out(vector) if vector else (UNIT * 0, (), p.atom(norm.args[0]))
    if coefficient == 1 and not common:
        return None
    name = "scaling the 1-norm" if norm.op is Op.NORM_ONE else "scaling the ∞-norm"
    equation = use(context, name, c=p.monomial_term(common, coefficient), x=term_of(rest))
    return equation and k.restate(b.equal(norm, equation.conclusion.args[1] if vector else b.ZERO), equation)
