"""Sums in the linear program: a fact that holds at every index of a range may be summed over it. Entry: `Summed`.

The needs of the goal's sums are handed down to a generic index, met there like any others, and what is found comes
back as sums. A per-round inequality that telescopes is found this way, with no rule for telescoping.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from flint import fmpq

from verify import kernel as k
from verify.kernel import polynomial as p
from verify.kernel import signs as s
from verify.kernel.normal import normal
from verify.kernel.polynomial import UNIT, Monomial, Polynomial
from verify.prove.algebra.columns import Column
from verify.prove.algebra.rows import Row, conclude, fact_row, signed, term_of
from verify.prove.algebra.simplify import simplified, simplified_row
from verify.prove.context import DIRECT, Context
from verify.prove.entries.coordinates import coordinate_summands
from verify.terms import OUTCOME, REAL, Op, Term
from verify.terms import build as b
from verify.terms.binding import body_at, fresh

_AGGREGATES = (Op.SUM, Op.EXPECTATION)
# The limits of a sum; an expectation has none.
Range = tuple[Term, ...]


def totals_in(atom: Term) -> list[Term]:
    """The sums in which the atom is linear: itself, or a vector sum inside an inner product or an entry."""
    if atom.op in _AGGREGATES:
        return [atom]
    if atom.op in (Op.INNER, Op.ENTRY, Op.MULTIPLY):
        return [total for arg in atom.args if not arg.sort.scalar for total in totals_in(arg)]
    return []


def ranges_in(*polynomials: Polynomial) -> list[Range]:
    factors = (factor for polynomial in polynomials for monomial in polynomial for factor in monomial)
    return list(
        dict.fromkeys(total.args[2:] for atom, exponent in factors if exponent >= 1 for total in totals_in(atom))
    )


def _opened(atom: Term, limits: Range, index: Term) -> Term | None:
    if atom.op in _AGGREGATES:
        return body_at(atom, index) if atom.args[2:] == limits else None
    for position, arg in enumerate(atom.args if atom.op in (Op.INNER, Op.ENTRY, Op.MULTIPLY) else ()):
        if not arg.sort.scalar and (inside := _opened(arg, limits, index)):
            return b.make(atom.op, *atom.args[:position], inside, *atom.args[position + 1 :])
    return None


@dataclass
class Summed:
    """A range, and the context of an arbitrary index in it."""

    outside: Context
    limits: Range
    inside: Context
    index: Term

    @staticmethod
    def over(context: Context, limits: Range) -> "Summed":
        if limits:
            return Summed(context, limits, *context.over_range(*limits))
        outcome = fresh(b.variable(r"\omega", OUTCOME), context.variables)
        return Summed(context, limits, context.over(outcome, b.TRUE), outcome)

    def total(self, body: Term) -> Term:
        return b.make(Op.SUM if self.limits else Op.EXPECTATION, self.index, body, *self.limits)

    def summands(self, monomial: Monomial) -> Iterator[Polynomial]:
        """The ways to see the monomial as a sum over the range."""
        for atom, exponent in monomial:
            if exponent >= 1 and exponent.denominator == 1:
                bodies = [_opened(atom, self.limits, self.index), *coordinate_summands(atom, self.limits, self.index)]
                for body in filter(None, bodies):
                    yield p.multiply({p.times(monomial, ((atom, -1),)): UNIT}, normal(body))

    def share(self, monomial: Monomial) -> Monomial | None:
        """T·c as the sum of c over 1, …, T."""
        counts = len(self.limits) == 2 and dict(monomial).get(self.limits[1], 0) > 0
        return p.times(monomial, ((self.limits[1], -1),)) if counts else None

    def split(self, polynomial: Polynomial) -> tuple[Polynomial, Polynomial]:
        """The summand of all that is a sum over the range, and the rest."""
        summand: Polynomial = {}
        rest: Polynomial = {}
        for monomial, value in polynomial.items():
            body = next(self.summands(monomial), None)
            if body is None:
                rest[monomial] = value
            else:
                p.accumulate(summand, body, value)
        return summand, rest

    def image(self, polynomial: Polynomial, depth: int) -> Polynomial:
        """The sum of the polynomial over the range, simplified."""
        total: Polynomial = {}
        for monomial, value in polynomial.items():
            fixed = tuple(factor for factor in monomial if self.index not in factor[0].free)
            varying = p.monomial_term(p.times(monomial, p.raised(fixed, -1)))
            summed = normal(simplified(self.outside, self.total(varying), depth))
            p.accumulate(total, p.multiply({fixed: UNIT}, summed), value)
        return total

    def lift(self, each: k.Theorem | None) -> k.Theorem | None:
        """From `body ⋈ 0` at the index, the same of the sum."""
        everywhere = self.inside.close(each)
        if each is None or everywhere is None:
            return None
        totals = (self.total(side) for side in each.conclusion.args)
        return self.outside.vouch(k.termwise(b.make(each.conclusion.op, *totals), everywhere))

    def row(self, amounts: list[tuple[Column, fmpq]], depth: int) -> Row | None:
        """The sum over the range of a combination of columns at the index."""
        polynomial = p.add(p.scale(column.polynomial, amount) for column, amount in amounts)
        signs = s.NULL if all(column.signs == s.NULL for column, _ in amounts) else s.NONNEGATIVE
        goal = signed(p.to_term(polynomial, REAL) if not polynomial else term_of(polynomial), signs)
        total = self.lift(conclude(self.inside, goal, [column.part(amount) for column, amount in amounts]))
        total = self.outside.settle(total, DIRECT)
        return simplified_row(self.outside, fact_row(total), depth) if total else None
