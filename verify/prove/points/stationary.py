"""Guesses at where a maximum or minimum is attained. Entry: `candidates`."""

from collections.abc import Iterator
from fractions import Fraction

from flint import fmpq

from verify.kernel import polynomial as p
from verify.kernel.normal import normal
from verify.kernel.polynomial import Exponent, Polynomial
from verify.kernel.scalars import power
from verify.prove.algebra.rows import term_of
from verify.prove.algebra.simplify import ALIGNED, simplified
from verify.prove.algebra.squares import partner
from verify.prove.context import Context
from verify.terms import ORDERINGS, Kind, Op, Term
from verify.terms import build as b
from verify.terms.binding import body_at


def described(context: Context, within: Term) -> Term:
    """A range with each set that is defined by a formula replaced by that formula."""
    if within.op is Op.AND:
        return b.conjunction(*(described(context, part) for part in within.args))
    if within.op is Op.MEMBER and (whole := simplified(context, within.args[1], ALIGNED)).op is Op.SET:
        return body_at(whole, within.args[0])
    return within


def quadratic_parts(body: Polynomial, vector: Term) -> tuple[Polynomial, Polynomial] | None:
    """α and w, if the body is α‖x‖² + ⟨w, x⟩ + (terms without x). The line counts as a space."""
    lead: Polynomial = {}
    cross: Polynomial = {}
    for monomial, value in body.items():
        moving = [factor for factor in monomial if vector in factor[0].free]
        if not moving:
            continue
        atom, rest = moving[0][0], {p.times(monomial, p.raised(tuple(moving), -1)): value}
        other = partner(atom, vector) if moving == [(atom, 1)] else None
        if atom is vector and vector.sort.scalar and len(moving) == 1:
            other = {1: b.ONE, 2: vector}.get(moving[0][1])  # type: ignore[arg-type]
        if other is vector:
            p.accumulate(lead, rest)
        elif other and vector not in other.free:
            p.accumulate(cross, p.multiply(rest, normal(other)))
        else:
            return None
    return lead, cross


def _scalar_points(body: Polynomial, name: Term) -> Iterator[Term]:
    """Where the derivative vanishes, if it has just two powers of the variable."""
    slopes: dict[Exponent, Polynomial] = {}
    for monomial, value in body.items():
        if any(name in atom.free and atom is not name for atom, _ in monomial):
            return
        if exponent := dict(monomial).get(name, 0):
            rest = {p.times(monomial, ((name, -exponent),)): value}
            p.accumulate(slopes.setdefault(exponent, {}), rest, fmpq(exponent.numerator, exponent.denominator))
    if len(slopes) == 2:
        (low, lower), (high, higher) = sorted(slopes.items(), key=lambda item: item[0])
        ratio = p.scale(p.multiply(lower, power(higher, -1)), -1)
        yield b.power(term_of(ratio), b.number(1 / Fraction(high - low)))


def candidates(name: Term, body: Term, within: Term) -> Iterator[Term]:
    """Values for `name`: the stationary point of the body, then the ends and the middle of the range."""
    if name.sort.kind is Kind.VECTOR:
        if (parts := quadratic_parts(normal(body), name)) and all(parts):
            yield term_of(p.scale(p.multiply(power(parts[0], -1), parts[1]), fmpq(-1, 2)))
    elif name.sort.kind is Kind.REAL:
        yield from _scalar_points(normal(body), name)
    for part in b.conjuncts(within):
        if (part.op in ORDERINGS or part.op is Op.EQUAL) and name in part.args:
            yield from (side for side in part.args if name not in side.free)
        elif part.op is Op.MEMBER and part.args[1].op is Op.SIMPLEX:
            size = part.args[1].args[0]
            yield b.divide(b.make(Op.ONES, size), size)
    if name.sort.scalar or name.sort.dimensions:
        yield b.zero(name.sort)


def ball(name: Term, within: Term) -> tuple[Term, Term] | None:
    """c and R, if the range says ‖x − c‖ ≤ R or ‖x − c‖² ≤ R²."""
    for part in b.conjuncts(within):
        small, large = (
            part.args[::-1] if part.op is Op.AT_LEAST else part.args if part.op is Op.AT_MOST else (part, part)
        )
        if name in large.free or not small.sort.scalar:
            continue
        for size, square in ((large, b.squared(small)), (b.power(large, b.HALF), small)):
            if (parts := quadratic_parts(normal(square), name)) and parts[0]:
                centre = p.to_term(p.scale(parts[1], fmpq(-1, 2)), name.sort)
                distance = b.norm(b.subtract(name, centre))
                if normal(small) == normal(distance if size is large else b.squared(distance)):
                    return centre, size
    return None


def radius(name: Term, within: Term) -> Term | None:
    """A bound on ‖x‖, if the range lies in a ball."""
    if (found := ball(name, within)) is None:
        return None
    return b.add(b.norm(found[0]), found[1]) if normal(found[0]) else found[1]
