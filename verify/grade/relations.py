"""A formula taken apart into its premises and one relation, in outline. Entry: `relation_of`."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

from verify.grade import outline as o
from verify.grade.outline import Outline
from verify.terms import INTEGER, Op, Term
from verify.terms import build as b
from verify.terms.binding import substitute

Sign = Literal["=", ">=", ">", "other"]
_SIGNS: dict[Op, Sign] = {Op.EQUAL: "=", Op.AT_LEAST: ">=", Op.AT_MOST: ">=", Op.ABOVE: ">", Op.BELOW: ">"}


@dataclass(frozen=True, eq=False)
class Relation:
    """`gap` is the larger side minus the smaller, so that the relation reads `gap sign 0`."""

    body: Term
    bound: tuple[Term, ...]
    premises: tuple[Term, ...]

    @cached_property
    def sign(self) -> Sign:
        comparable = self.body.op in _SIGNS and (self.body.args[0].sort.scalar or self.body.args[0].sort.dimensions)
        return _SIGNS[self.body.op] if comparable else "other"

    @property
    def descends(self) -> bool:
        """Whether the left side is the larger."""
        return self.body.op not in (Op.AT_MOST, Op.BELOW)

    @cached_property
    def sides(self) -> tuple[Outline, Outline]:
        if self.sign == "other":
            return o.outline(self.body), {}
        return o.outline(self.body.args[0]), o.outline(self.body.args[1])

    @cached_property
    def gap(self) -> Outline:
        return o.plus(*(self.sides if self.descends else self.sides[::-1]), -1)

    @cached_property
    def expanded(self) -> Outline:
        """The gap, multiplied out. It is empty for an identity."""
        if self.sign == "other":
            return self.gap
        return o.expansion(b.subtract(*(self.body.args if self.descends else self.body.args[::-1])))

    @cached_property
    def atoms(self) -> frozenset[str]:
        return o.atoms(self.gap)

    @cached_property
    def parts(self) -> frozenset[str]:
        """Every atom that is more than a name, however deep it lies; or the names, if there is nothing else."""
        return frozenset(atom for atom in o.nested(self.atoms) if o.ATOMS[atom].inside) or self.atoms

    @cached_property
    def key(self) -> str:
        """The same for each way of writing this relation."""
        sides = sorted(map(o.spelt, self.sides)) if self.sign == "=" else [o.spelt(self.gap)]
        return f"{self.sign} {' ; '.join(sides)}"

    def restates(self, other: Relation) -> bool:
        """Whether this is the other relation, rearranged or multiplied through."""
        factor = o.ratio(self.gap, other.gap)
        return factor is not None and (factor[1] > 0 or "=" in (self.sign, other.sign))

    def closed(self, body: Term) -> Term:
        """Another relation, under these premises and for all of these variables."""
        formula = b.implies(b.conjunction(*self.premises), body)
        for variable in reversed(self.bound):
            formula = b.forall(variable, formula)
        return formula

    def at(self, index: Term, value: Term) -> Relation:
        return relation_of(substitute(self.body, {index: value}))


@cache
def relation_of(formula: Term) -> Relation:
    """A premise that fixes an index, as in "for t = 1", is put into the relation."""
    bound: list[Term] = []
    premises: list[Term] = []
    while formula.op in (Op.FORALL, Op.IMPLIES):
        head, formula = formula.args
        if head.op is Op.VARIABLE:
            bound.append(head)
        else:
            premises += b.conjuncts(head)
    for premise in premises:
        if premise.op is Op.EQUAL and premise.args[0].op is Op.VARIABLE and premise.args[1].sort is INTEGER:
            formula = substitute(formula, {premise.args[0]: premise.args[1]}) if is_range(premise) else formula
    return Relation(formula, tuple(bound), tuple(premises))


def is_range(formula: Term) -> bool:
    """Whether the formula speaks only of indices."""
    return bool(formula.free) and all(variable.sort is INTEGER for variable in formula.free) and not formula.height


def is_side_condition(formula: Term) -> bool:
    """Whether this is the kind of fact that nobody writes down: a range, a membership, or the sign of one term."""
    relation = relation_of(formula)
    return relation.sign == "other" or is_range(relation.body) or (relation.sign != "=" and len(relation.gap) <= 1)
