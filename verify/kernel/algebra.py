"""Arithmetic: the one certificate language for equations and inequalities, and comparisons of constants."""

from flint import arb, ctx, fmpq

from verify.kernel import polynomial as p
from verify.kernel import signs
from verify.kernel.defined import conditions
from verify.kernel.normal import needs, normal
from verify.kernel.polynomial import EXPANSIONS, Polynomial
from verify.kernel.scalars import ARGUMENTS
from verify.kernel.signs import ANY, NULL, SIGN_OF_RELATION
from verify.kernel.theorem import Rejected, Sequent, Theorem, joint, require, rule
from verify.terms import Op, Term
from verify.terms import build as b

Summand = tuple[Term, tuple[Theorem, ...]]
_PRECISION = 400


def gap(relation: Term) -> tuple[Term, int]:
    """The left side minus the right, and the signs that the relation allows it. FALSE counts as 0 > 0."""
    if relation is b.FALSE:
        return b.ZERO, signs.POSITIVE
    require(relation.op in SIGN_OF_RELATION, "arithmetic works on equations and inequalities")
    left, right = relation.args
    require(left.sort.scalar or (relation.op is Op.EQUAL and left.sort.dimensions), "these sides cannot be subtracted")
    return b.subtract(left, right), SIGN_OF_RELATION[relation.op]


@rule
def arithmetic(goal: Term, summands: tuple[Summand, ...] = (), sign_facts: tuple[Theorem, ...] = ()) -> Sequent:
    """The goal's gap equals a sum of weights times products of the gaps of facts, and that sum has the right sign.

    A weight is any term. Its sign is read off its shape (a square, a norm, a quotient of positive things) with the
    help of `sign_facts`, each of which compares one of its subterms with 0.
    """
    known: dict[Term, int] = {}
    # Facts are read twice, for their signs and for their hypotheses, and an iterator would be empty the second time.
    sign_facts, summands = tuple(sign_facts), tuple((weight, tuple(facts)) for weight, facts in summands)
    for fact in sign_facts:
        require(fact.conclusion.op in SIGN_OF_RELATION and fact.conclusion.args[1] is b.ZERO, "not a sign fact")
        subject = fact.conclusion.args[0]
        known[subject] = known.get(subject, ANY) & SIGN_OF_RELATION[fact.conclusion.op]
    target, allowed = gap(goal)
    remainder, reached = dict(normal(target)), NULL
    premises, provisos = list(sign_facts), [*conditions(target), *needs(target)]
    for weight, facts in summands:
        value, sign = normal(weight), signs.sign_of(weight, lambda term: known.get(term, ANY))
        provisos += (*conditions(weight), *needs(weight))
        arrays = int(not weight.sort.scalar)
        for fact in facts:
            difference, fact_sign = gap(fact.conclusion)
            arrays += not difference.sort.scalar
            value, sign = p.multiply(value, normal(difference)), signs.product(sign, fact_sign)
            provisos += needs(difference)
        require(arrays <= 1, "a summand can have only one factor that is not a scalar")
        premises += facts
        p.accumulate(remainder, value, -1)
        reached = signs.total(reached, sign)
    require(p.vanishes(remainder), "the certificate does not add up to the claim")
    require(signs.within(reached, allowed), "the certificate does not have the claimed sign")
    return joint(premises, provisos), goal


def _ball(polynomial: Polynomial) -> arb:
    total = arb(0)
    for monomial, coefficient in polynomial.items():
        value = arb(coefficient)
        for atom, exponent in monomial:
            value *= _atom_ball(atom) ** fmpq(exponent.numerator, exponent.denominator)
        total += value
    return total


def _atom_ball(atom: Term) -> arb:
    if atom.op in (Op.NUMBER, Op.PI):
        return arb.pi() if atom.op is Op.PI else arb(fmpq(*atom.data))
    if atom in ARGUMENTS:
        return _ball(ARGUMENTS[atom]).exp() if atom.op is Op.EXP else _ball(ARGUMENTS[atom]).log()
    if atom not in EXPANSIONS:
        raise Rejected("this is not a constant")
    period, expansion = EXPANSIONS[atom]
    return _ball(expansion) if period == 1 else _ball(expansion).sqrt()


def enclosure(polynomial: Polynomial) -> arb:
    """An Arb ball around the value of a polynomial in constants."""
    with ctx.workprec(_PRECISION):
        return _ball(polynomial)


@rule
def compute(goal: Term) -> Sequent:
    """A comparison of constants whose gap lies in a ball on one side of zero."""
    target, allowed = gap(goal)
    ball = enclosure(normal(target))
    reached = signs.POSITIVE if ball > 0 else signs.NEGATIVE if ball < 0 else ANY
    require(signs.within(reached, allowed), "the two sides cannot be told apart, or compare the other way")
    return frozenset((*conditions(target), *needs(target))), goal
