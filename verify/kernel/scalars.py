"""Powers, absolute values, exp and log of polynomials.

Each function may take its own result to be defined (the base of a root is non-negative, and so on), and uses only
identities that need nothing more: √(x²) is |x|, and √(xy) stays whole.
"""

from fractions import Fraction

from flint import fmpq, fmpz

from verify.kernel import polynomial as p
from verify.kernel.polynomial import EXPANSIONS, UNIT, Exponent, Monomial, Polynomial
from verify.terms import REAL, Op, Term
from verify.terms import build as b

_FACTORED_BITS = 64


def always_positive(atom: Term) -> bool:
    if atom.op is Op.LOG:
        return atom.args[0].op is Op.NUMBER and atom.args[0].value > 1
    return atom.op in (Op.EXP, Op.PI) or (atom.op is Op.NUMBER and atom.value > 0)


def never_negative(atom: Term) -> bool:
    if atom.op is Op.INNER:
        return atom.args[0] is atom.args[1]
    return atom.op in (Op.ABS, Op.NORM, Op.NORM_ONE, Op.NORM_INFINITY) or always_positive(atom)


def _unsigned(factor: tuple[Term, Exponent]) -> bool:
    """Whether the atom cannot be negative: by its nature, or because it stands under a root."""
    return factor[1].denominator != 1 or never_negative(factor[0])


def _odd(monomial: Monomial) -> list[Term]:
    """The atoms that can make the monomial negative."""
    return [term for term, exponent in monomial if not _unsigned((term, exponent)) and exponent % 2]


def _bracket(polynomial: Polynomial) -> Monomial:
    """The polynomial as one unexpanded factor. Its content has been taken out."""
    if len(polynomial) == 1 and UNIT in polynomial.values():
        [monomial] = polynomial
        if not monomial or (len(monomial) == 1 and monomial[0][1] == 1):
            return monomial
    term = p.to_term(polynomial, REAL)
    EXPANSIONS.setdefault(term, (1, polynomial))
    return ((term, 1),)


def _factored(polynomial: Polynomial) -> tuple[fmpq, Monomial]:
    if len(polynomial) == 1:
        [(monomial, coefficient)] = polynomial.items()
        return coefficient, monomial
    coefficient, common, rest = p.factor_out(polynomial)
    # Taking out a common factor can multiply out a bracket, after which the rest may be a single monomial.
    return coefficient, p.times(common, next(iter(rest)) if len(rest) == 1 else _bracket(rest))


def _primes(value: fmpq) -> Monomial:
    """A positive number as a product of primes; an integer too large to factor stays whole."""
    product: Monomial = ()
    for whole, side in ((value.p, 1), (value.q, -1)):
        for prime, count in fmpz(whole).factor() if whole.bit_length() <= _FACTORED_BITS else [(whole, 1)]:
            product = p.times(product, ((b.number(int(prime)), side * int(count)),))
    return product


def _magnitudes(monomial: Monomial, known: Term | None = None) -> Monomial:
    """The absolute value of the monomial, as powers of atoms that are not negative. So is `known`."""
    product: Monomial = ()
    for term, exponent in monomial:
        if not _unsigned((term, exponent)) and term is not known:
            size = b.make(Op.ABS, term)
            if size not in EXPANSIONS:
                EXPANSIONS[size] = (2, p.reduced(((term, 2),)))
            term = size
        product = p.times(product, ((term, exponent),))
    return product


def absolute(polynomial: Polynomial) -> Polynomial:
    if not polynomial:
        return {}
    coefficient, monomial = _factored(polynomial)
    odd = _odd(monomial)
    signed = tuple(factor for factor in monomial if factor[0] in odd)
    rest = tuple(factor for factor in monomial if factor[0] not in odd)
    return p.scale(p.reduced(p.times(rest, _magnitudes(signed))), abs(coefficient))


def _root(base: Polynomial, exponent: Fraction) -> Polynomial:
    size = p.content(base)
    base = p.scale(base, 1 / size)
    factors = _bracket(base) if len(base) > 1 or UNIT not in base.values() else next(iter(base))
    odd = _odd(factors)
    # x²y ≥ 0 does not give y ≥ 0, so a factor of unknown sign is split off only from factors that cannot be zero.
    if odd and not all(
        term is odd[0] or always_positive(term) or (own < 0 and term not in odd) for term, own in factors
    ):
        factors = _bracket(base)
        odd = _odd(factors)
    return p.reduced(p.raised(p.times(_primes(size), _magnitudes(factors, *odd)), exponent))


def power(base: Polynomial, exponent: Exponent) -> Polynomial:
    if not exponent:
        return p.constant(1)
    if not base or exponent == 1:
        return base
    if isinstance(exponent, Fraction):
        return _root(base, exponent)
    if exponent > 0 and len(base) > 1 and p.expandable(base, exponent):
        result = base
        for _ in range(exponent - 1):
            result = p.multiply(result, base)
        return result
    coefficient, monomial = _factored(base)
    return (
        p.scale(p.reduced(p.raised(monomial, exponent)), p.number_power(coefficient, exponent)) if coefficient else {}
    )


def _value(atom: Term) -> Polynomial:
    return p.reduced(((atom, 1),))


# What stands inside each exp and log atom.
ARGUMENTS: dict[Term, Polynomial] = {}


def _applied(op: Op, argument: Polynomial) -> Term:
    term = b.make(op, p.to_term(argument, REAL))
    ARGUMENTS.setdefault(term, argument)
    return term


def exponential(argument: Polynomial) -> Polynomial:
    result = p.constant(1)
    for monomial, coefficient in argument.items():
        if len(monomial) == 1 and monomial[0][0].op is Op.LOG and monomial[0][1] == 1:
            factor = power(ARGUMENTS[monomial[0][0]], p.as_exponent(coefficient))
        else:
            factor = {((_applied(Op.EXP, {monomial: UNIT}), p.as_exponent(coefficient)),): UNIT}
        result = p.multiply(result, factor)
    return result


def logarithm(argument: Polynomial) -> Polynomial:
    """log(xy) is log|x| + log|y|. Where one factor alone can be negative, its sign is known and it needs no bars."""
    coefficient, monomial = _factored(argument) if argument else (fmpq(0), ())
    if not coefficient:
        return {}
    odd = _odd(monomial)
    lone = odd[0] if len(odd) == 1 else None
    total: Polynomial = {}
    for term, exponent in p.times(_primes(abs(coefficient)), _magnitudes(monomial, lone)):
        inside = p.scale(_value(term), -1 if term is lone and coefficient < 0 else 1)
        part = ARGUMENTS[term] if term.op is Op.EXP else p.atom(_applied(Op.LOG, inside))
        p.accumulate(total, part, fmpq(exponent.numerator, exponent.denominator))
    return total


def general_power(base: Polynomial, exponent: Polynomial) -> Polynomial | None:
    """base^exponent, unless the exponent is symbolic and the base is not plainly positive."""
    if (value := p.as_number(exponent)) is not None:
        return power(base, p.as_exponent(value))
    if len(base) == 1 and all(
        coefficient > 0 and all(always_positive(term) for term, _ in monomial) for monomial, coefficient in base.items()
    ):
        return exponential(p.multiply(exponent, logarithm(base)))
    return None
