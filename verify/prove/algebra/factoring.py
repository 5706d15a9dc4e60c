"""Factoring a polynomial over its atoms, by FLINT. Entry: `factors`."""

from fractions import Fraction
from math import lcm

from flint import fmpq, fmpq_mpoly_ctx

from verify.kernel import polynomial as p
from verify.kernel.polynomial import Monomial, Polynomial
from verify.prove.algebra.rows import atoms_of

_MOST_TERMS, _MOST_DEGREE = 200, 40


def factors(polynomial: Polynomial) -> tuple[fmpq, Monomial, list[tuple[Polynomial, int]]]:
    """A non-zero scalar polynomial as a number, a monomial, and irreducible factors with their multiplicities."""
    coefficient, common, rest = p.factor_out(polynomial)
    if p.as_number(rest) is not None:
        return coefficient, common, []
    atoms = list(atoms_of(rest))
    exponents = [[dict(monomial).get(atom, 0) for atom in atoms] for monomial in rest]
    roots = [lcm(*(exponent.denominator for exponent in column)) for column in zip(*exponents, strict=True)]
    degrees = [tuple(int(exponent * root) for exponent, root in zip(row, roots, strict=True)) for row in exponents]
    if len(rest) > _MOST_TERMS or not 1 < max(map(sum, degrees)) <= _MOST_DEGREE or min(map(min, degrees)) < 0:
        return coefficient, common, [(rest, 1)]
    ring = fmpq_mpoly_ctx.get(("x", len(atoms)), "lex")
    unit, found = ring.from_dict(dict(zip(degrees, rest.values(), strict=True))).factor()
    result = []
    for factor, count in found:
        piece: Polynomial = {}
        for powers, value in factor.to_dict().items():
            monomial: Monomial = ()
            for atom, power, root in zip(atoms, powers, roots, strict=True):
                monomial = p.times(monomial, p.raised(((atom, 1),), Fraction(int(power), root)))
            piece[monomial] = value
        size, _, piece = p.factor_out(piece)
        unit *= size ** int(count)
        result.append((piece, int(count)))
    return coefficient * unit, common, result
