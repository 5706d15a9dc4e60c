"""Roots, absolute values and symbolic powers, simplified where the signs allow it; and comparing by powers."""

from fractions import Fraction

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel import polynomial as p
from verify.kernel import signs as s
from verify.kernel.normal import canonical, normal
from verify.prove.algebra.factoring import factors
from verify.prove.algebra.rows import conclude, fact_row, signed, term_of
from verify.prove.algebra.short_facts import leaf
from verify.prove.algebra.sign_search import has_sign, sign
from verify.prove.context import GLANCE, Context, renamed
from verify.prove.derived import by_contradiction, continued, denial, reflexive, symmetric, use
from verify.terms import INTEGER, Op, Term
from verify.terms import build as b

_MOST_LOWERED = 8


def from_powers(goal: Term, compared: Theorem, degree: int, unsigned: tuple[Theorem, ...]) -> Theorem:
    """a ≤ c, a < c or a = c, from the same relation between their powers of this degree.

    `unsigned` proves c ≥ 0 and, for an equation, then a ≥ 0. Were a the larger, aⁿ − cⁿ = (a − c)(aⁿ⁻¹ + … + cⁿ⁻¹)
    would have the wrong sign.
    """
    if goal.op is Op.EQUAL:
        left, right = goal.args
        up = from_powers(b.at_most(left, right), compared, degree, unsigned[:1])
        down = from_powers(b.at_most(right, left), symmetric(compared), degree, unsigned[1:])
        gap = b.subtract(left, right)
        facts = (
            k.arithmetic(signed(gap, s.NONPOSITIVE), ((b.ONE, (up,)),)),
            k.arithmetic(signed(gap, s.NONNEGATIVE), ((b.number(-1), (down,)),)),
        )
        return k.arithmetic(goal, ((gap, ()),), facts)
    (small, large), wrong = goal.args, denial(goal)
    signs = s.SIGN_OF_RELATION[wrong.conclusion.op]
    above_zero = k.arithmetic(signed(small, signs), ((b.ONE, (wrong,)), (b.ONE, unsigned[:1])))
    powers = [b.multiply(*[small] * count, *[large] * (degree - 1 - count)) for count in range(degree)]
    summands = (*((weight, (wrong,)) for weight in powers), (b.number(-1), (compared,)))
    return by_contradiction(goal, k.arithmetic(b.FALSE, summands, (above_zero, unsigned[0])))


def equal_by_powers(context: Context, left: Term, right: Term, degree: int) -> Theorem | None:
    """Two terms that are not negative, and whose powers of this degree have one normal form, are equal."""
    unsigned = [context.prove(signed(side, s.NONNEGATIVE), GLANCE) for side in (right, left)]
    exponent = b.number(degree)
    compared = context.prove(b.equal(b.power(left, exponent), b.power(right, exponent)), GLANCE)
    if not (unsigned[0] and unsigned[1] and compared):
        return None
    return from_powers(b.equal(left, right), compared, degree, (unsigned[0], unsigned[1]))


def ordered_roots(context: Context, goal: Term) -> Theorem | None:
    small, large = goal.args if goal.op is Op.AT_MOST else goal.args[::-1]
    compared = context.prove(b.at_most(b.squared(small), b.squared(large)), GLANCE)
    unsigned = context.prove(signed(large, s.NONNEGATIVE), GLANCE)
    return compared and unsigned and from_powers(b.at_most(small, large), compared, 2, (unsigned,))


def resolve_absolute_value(context: Context, term: Term) -> Theorem | None:
    # Asking for no more than is needed keeps the search away from facts that hold this very term.
    signs = sign(context, term.args[0], s.NONNEGATIVE).signs
    if s.within(signs, s.NONNEGATIVE):
        return equal_by_powers(context, term, term.args[0], 2)
    signs = sign(context, term.args[0], s.NONPOSITIVE).signs
    return equal_by_powers(context, term, b.negate(term.args[0]), 2) if s.within(signs, s.NONPOSITIVE) else None


def factor_inside(context: Context, term: Term) -> Theorem | None:
    """|a² − b²| as |a − b||a + b|, and likewise under a logarithm."""
    inside = term.args[0].args[0] if term.op is Op.LOG and term.args[0].op is Op.ABS else term.args[0]
    if len(normal(inside)) < 2:
        return None
    coefficient, common, found = factors(normal(inside))
    if sum(count for _, count in found) < 2:
        return None
    product = b.multiply(
        p.monomial_term(common, coefficient), *(term_of(part) for part, count in found for _ in range(count))
    )
    equation = k.arithmetic(b.equal(inside, product))
    if inside is term.args[0] and term.op is Op.LOG:
        bars = equal_by_powers(context, inside, b.make(Op.ABS, product), 2)
        return bars and continued(reflexive(term), bars)
    return continued(reflexive(term), equation)


def split_root(context: Context, term: Term) -> Theorem | None:
    """√(x²y) as |x|√y when y ≥ 0 is known, and likewise for the factors of a polynomial."""
    base, exponent = term.args
    if (
        exponent.op is not Op.NUMBER
        or exponent.sort is INTEGER
        or base.op not in (Op.ADD, Op.MULTIPLY, Op.DIVIDE, Op.NEGATE)
    ):
        return None
    multiplier, polynomial = p.cleared(normal(base))
    if not polynomial:
        return None
    coefficient, common, found = factors(polynomial)
    pieces: list[tuple[Term, p.Exponent]] = [(term_of(part), count) for part, count in found]
    for atom, count in p.times(common, p.raised(multiplier, -1)):
        pieces.append((leaf(atom), count if leaf(atom) is atom else 2 * count))
    if len(pieces) < 2 and all(count == 1 for _, count in pieces):
        return None
    outside, unknown = [], []
    for piece, count in pieces:
        if count % 2 and not has_sign(context, piece, s.NONNEGATIVE) and not has_sign(context, piece, s.NONPOSITIVE):
            unknown.append((piece, count))
            continue
        if count % 2 and not has_sign(context, piece, s.NONNEGATIVE):
            piece, coefficient = b.negate(piece), -coefficient
        outside.append((piece if count % 2 else b.make(Op.ABS, piece), count))
    # What is left under the root is known not to be negative only if what comes out is known not to be zero.
    if not outside or (unknown and not all(has_sign(context, piece, s.NONZERO) for piece, _ in outside)):
        return None
    rest = b.multiply(p.number_term(coefficient), *(b.power(piece, b.number(count)) for piece, count in unknown))
    root = b.multiply(
        *(b.power(piece, b.number(Fraction(count) * exponent.value)) for piece, count in outside),
        b.power(rest, exponent),
    )
    if canonical(root)[0] is canonical(term)[0]:
        return None
    if unknown:
        divisor = b.multiply(*(b.power(piece, b.number(count)) for piece, count in outside))
        whole = context.prove(signed(base, s.NONNEGATIVE), GLANCE)
        if not whole:
            return None
        context = context.knowing(
            [conclude(context, signed(rest, s.NONNEGATIVE), [(b.divide(b.ONE, divisor), fact_row(whole))])]
        )
    return context.settle(equal_by_powers(context, term, root, exponent.value.denominator), GLANCE)


def symbolic_power(context: Context, term: Term) -> Theorem | None:
    """aˣ as exp(x log a) when a > 0; otherwise aⁿ⁺¹ as a·aⁿ."""
    base, exponent = term.args
    if exponent.op is Op.NUMBER:
        return None
    if has_sign(context, base, s.POSITIVE):
        return use(context, "power of a positive number", a=base, x=exponent)
    # The exponent is lowered as long as it is known to stay non-negative, so that nearby powers meet.
    if exponent.sort is INTEGER and abs(normal(exponent).get((), 0)) <= _MOST_LOWERED:
        equation = use(context, "next power", a=base, n=canonical(b.shifted(exponent, -1))[0])
        return equation and renamed(equation, b.equal(term, equation.conclusion.args[1]))
    return None
