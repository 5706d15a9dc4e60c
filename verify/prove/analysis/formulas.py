"""Functions as formulas: a function's value at an arbitrary point. Entry: `Formula`."""

from dataclasses import dataclass
from typing import Any

from verify.kernel import polynomial as p
from verify.kernel.defined import conditions
from verify.kernel.normal import canonical, normal
from verify.kernel.polynomial import Monomial, Polynomial
from verify.prove.algebra.rows import term_of
from verify.prove.algebra.simplify import UNFOLDED, simplified
from verify.prove.algebra.squares import partner
from verify.prove.algebra.unfolding import head, unfoldings
from verify.prove.context import Context
from verify.terms import Kind, Op, Term
from verify.terms import build as b
from verify.terms.binding import abstraction, fresh

# Terms for the variables of a library fact, by name.
Values = dict[str, Any]


def is_function_of_a_point(term: Term) -> bool:
    """Whether this maps ℝ or ℝᵈ to ℝ."""
    parts = term.sort.parts
    return len(parts) == 2 and parts[0].kind in (Kind.REAL, Kind.VECTOR) and parts[1].scalar


def whole_space(function: Term) -> Term:
    return b.everything(function.sort.parts[0])


def everywhere_defined(body: Term, index: Term, low: Term, high: Term) -> Term:
    """The body of a sum, made 0 outside the range if it may be undefined there: a sequence must have all its terms."""
    if all(index not in condition.free for condition in conditions(body)):
        return body
    return b.make(Op.IF, b.between(low, index, high), body, b.zero(body.sort))


@dataclass(frozen=True)
class Formula:
    """`function` takes `point` to `body`."""

    function: Term
    point: Term
    body: Polynomial

    @staticmethod
    def of(context: Context, function: Term, domain: Term) -> "Formula | None":
        """None for a function that is known only by its properties."""
        if canonical(function)[0].op is not Op.LAMBDA and head(function) not in unfoldings(context).by_head:
            return None
        point = fresh(b.variable("y", function.sort.parts[0]), context.variables | function.free | domain.free)
        inside = context.over(point, b.TRUE if domain is whole_space(function) else b.member(point, domain))
        body = normal(simplified(inside, b.apply(function, point), UNFOLDED))
        is_opaque = function.op is not Op.LAMBDA and term_of(body) is canonical(b.apply(function, point))[0]
        return None if is_opaque and canonical(function)[0].op is not Op.LAMBDA else Formula(function, point, body)

    def part(self, polynomial: Polynomial) -> Term:
        """The function that some of the body makes."""
        return abstraction(self.point, term_of(polynomial))

    def moving(self, monomial: Monomial) -> Monomial:
        return tuple(factor for factor in monomial if self.point in factor[0].free)

    def fixed(self, monomial: Monomial) -> Polynomial:
        """All of one term of the body that does not depend on the point."""
        return {tuple(factor for factor in monomial if self.point not in factor[0].free): self.body[monomial]}

    def quadratic(self) -> tuple[Values, Polynomial]:
        """a, v and c such that the body is a‖y‖² + ⟨v, y⟩ + c + rest, and that rest."""
        parts: dict[str, Polynomial] = {"a": {}, "v": {}, "c": {}}
        rest: Polynomial = {}
        for monomial, value in self.body.items():
            if role := self._role(self.moving(monomial)):
                p.accumulate(parts[role[0]], p.multiply(self.fixed(monomial), normal(role[1])))
            else:
                rest[monomial] = value
        return {"a": term_of(parts["a"]), "v": p.to_term(parts["v"], self.point.sort), "c": term_of(parts["c"])}, rest

    def _role(self, moving: Monomial) -> tuple[str, Term] | None:
        if len(moving) != 1:
            return None if moving else ("c", b.ONE)
        [(atom, exponent)] = moving
        if atom is self.point and exponent in (1, 2):
            return "v" if exponent == 1 else "a", b.ONE
        if exponent != 1:
            return None
        if atom.op is Op.ENTRY and atom.args[0] is self.point:
            return "v", b.make(Op.BASIS, atom.args[1], *self.point.sort.dimensions)
        other = partner(atom, self.point)
        if other is self.point:
            return "a", b.ONE
        return ("v", other) if other and self.point not in other.free else None
