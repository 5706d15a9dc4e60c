"""A root of A + B√R that is again of that form. Entry: `denest`."""

from collections.abc import Iterator
from fractions import Fraction

from flint import fmpq

from verify.kernel import Theorem
from verify.kernel import polynomial as p
from verify.kernel.algebra import enclosure
from verify.kernel.normal import normal
from verify.kernel.polynomial import Polynomial
from verify.kernel.scalars import power
from verify.prove.algebra.factoring import factors
from verify.prove.algebra.powers import from_powers
from verify.prove.algebra.rows import term_of
from verify.prove.context import DIRECT, GLANCE, Context
from verify.terms import INTEGER, Op, Term
from verify.terms import build as b


def _square_root(polynomial: Polynomial) -> Polynomial | None:
    size, common, found = factors(polynomial) if polynomial else (fmpq(-1), (), [])
    if size < 0 or any(count % 2 for _, count in (*common, *found)):
        return None
    product = p.multiply(power(p.constant(size), Fraction(1, 2)), {p.raised(common, Fraction(1, 2)): p.UNIT})
    for factor, count in found:
        product = p.multiply(product, power(factor, count // 2))
    return product


def _symbolic(plain: Polynomial, surd: Polynomial) -> Iterator[Polynomial]:
    """√(A + S) = u + S/(2u), where u² = (A ± √(A² − S²))/2."""
    gap = _square_root(p.subtract(p.multiply(plain, plain), p.multiply(surd, surd)))
    for side in (1, -1) if gap else ():
        if first := _square_root(p.scale(p.add([plain, p.scale(gap or {}, side)]), fmpq(1, 2))):
            guess = p.add([first, p.scale(p.multiply(surd, power(first, -1)), fmpq(1, 2))])
            yield from (guess, p.scale(guess, -1))


def _numeric(plain: Polynomial, surd: Polynomial, degree: int) -> Iterator[Polynomial]:
    """The root and its conjugate add up to a rational, and differ by a rational multiple of the surd."""
    [radical] = surd
    root, conjugate = (float(abs(enclosure(p.add([plain, p.scale(surd, side)]))).root(degree)) for side in (1, -1))
    for other in (conjugate, -conjugate):
        parts = (root + other) / 2, (root - other) / 2 / float(enclosure({radical: p.UNIT}))
        first, second = (fmpq(*Fraction(part).limit_denominator(1000).as_integer_ratio()) for part in parts)
        yield p.add([p.constant(first), p.scale({radical: p.UNIT}, second)])


def denest(context: Context, term: Term) -> Theorem | None:
    base, exponent = term.args
    if exponent.op is not Op.NUMBER or exponent.sort is INTEGER or base.op is not Op.ADD:
        return None
    top, degree = exponent.data
    surd = {part: value for part, value in normal(base).items() if any(own.denominator == 2 for _, own in part)}
    plain = p.subtract(normal(base), surd)
    numeric = not base.free and p.as_number(plain) is not None and degree <= 60
    if len(surd) != 1 or not plain or not (numeric or degree == 2):
        return None
    for guess in (
        *(_numeric(plain, surd, degree) if numeric else ()),
        *(_symbolic(plain, surd) if degree == 2 else ()),
    ):
        if p.vanishes(p.subtract(power(guess, degree), normal(base))):
            value, whole = b.power(term_of(guess), b.number(top)), b.number(degree)
            signs = [context.prove(b.at_least(side, b.ZERO), DIRECT + 1) for side in (value, term)]
            compared = context.prove(b.equal(b.power(term, whole), b.power(value, whole)), GLANCE)
            if signs[0] and signs[1] and compared:
                return from_powers(b.equal(term, value), compared, degree, (signs[0], signs[1]))
    return None
