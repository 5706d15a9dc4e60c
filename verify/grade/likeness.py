"""The ways in which one line can look like another. None of them says that either is true."""

from collections.abc import Iterator, Sequence
from typing import Protocol, TypeVar

from verify.grade import outline as o
from verify.grade.outline import Outline
from verify.grade.relations import Relation, relation_of
from verify.terms import Op, SortError, Term
from verify.terms import build as b

_STRICT = (Op.BELOW, Op.ABOVE)


class _Stated(Protocol):
    relation: Relation


Stated = TypeVar("Stated", bound=_Stated)


def joined(first: Relation, second: Relation) -> Relation | None:
    """What two links of a chain say together."""
    if "other" in (first.sign, second.sign) or first.sides[1] != second.sides[0]:
        return None
    if "=" not in (first.sign, second.sign) and first.descends != second.descends:
        return None
    op = second.body.op if first.sign == "=" or second.body.op in _STRICT else first.body.op
    try:
        return relation_of(b.make(op, first.body.args[0], second.body.args[1]))
    except SortError:
        return None


def is_evident(relation: Relation) -> bool:
    """Whether it says only that some squares and norms are not negative."""
    return relation.sign in (">=", ">") and all(
        value > 0
        and all(
            o.ATOMS[atom].never_negative or not o.ATOMS[atom].inside or power.numerator % 2 == 0 for atom, power in term
        )
        and (not term or any(o.ATOMS[atom].never_negative or power.numerator % 2 == 0 for atom, power in term))
        for term, value in relation.gap.items()
    )


def shares_a_part(one: Relation, other: Relation) -> bool:
    return not one.parts.isdisjoint(other.parts) or (not one.atoms.isdisjoint(other.atoms) and not _heavy(other.gap))


def nearest(relation: Relation, earlier: Sequence[Stated]) -> list[Stated]:
    """The earlier line, if any, that has most of this one's terms; of equals, the latest."""

    def overlap(item: Stated) -> float:
        return len(relation.parts & item.relation.parts) / len(relation.parts | item.relation.parts | {""})

    closest = max(reversed(earlier), key=overlap, default=None)
    return [closest] if closest and shares_a_part(closest.relation, relation) else []


def covers(wrong: Relation, line: Relation) -> bool:
    """Whether the wrong line has most of the other's terms, so that with other coefficients it could give it."""
    return len(line.parts & wrong.parts) >= 0.6 * len(line.parts) > 0 or (
        bool(line.expanded) and o.atoms(line.expanded) == o.atoms(wrong.expanded)
    )


def _heavy(form: Outline) -> frozenset[str]:
    return frozenset(atom for atom in o.atoms(form) if o.ATOMS[atom].weight >= 1)


def resembles(relation: Relation, claim: Relation) -> bool:
    """Whether this is the claim but for a wrong sign, coefficient or power, or a term left out."""
    if "other" in (relation.sign, claim.sign):
        return False
    for kept, changed in (relation.sides, relation.sides[::-1]):
        for side, other in (claim.sides, claim.sides[::-1]):
            familiar = o.atoms(changed) <= claim.atoms | _numbers(changed)
            recognisable = not o.atoms(other) or o.atoms(changed) & o.atoms(other)
            if o.atoms(side) and set(kept) == set(side) and familiar and recognisable:
                return True
    return not all(relation.sides) and relation.atoms == claim.atoms and len(relation.gap) == len(claim.gap)


def _numbers(form: Outline) -> frozenset[str]:
    return frozenset(atom for atom in o.atoms(form) if atom.startswith("number("))


def _summands(term: Term, sign: int = 1) -> Iterator[Outline]:
    if term.op in (Op.ADD, Op.NEGATE):
        for arg in term.args:
            yield from _summands(arg, -sign if term.op is Op.NEGATE else sign)
    else:
        yield o.plus({}, o.outline(term), sign)


def _shows_cancelling(side: Term) -> bool:
    """Whether the side is written with terms that cancel, other than one that was added just to be taken away."""
    parts = list(_summands(side))
    kept = [part for k, part in enumerate(parts) if o.plus({}, part, -1) not in parts[max(k - 1, 0) : k + 2]]
    signs = {(term, value > 0) for part in kept for term, value in part.items() if term}
    return any((term, not positive) in signs for term, positive in signs)


def _length(term: Term) -> int:
    return (term.op is Op.VARIABLE) + sum(map(_length, term.args))


def spells_out(relation: Relation, claim: Relation) -> bool:
    """Whether an equation has a side that is written at greater length than the claim's."""
    return relation.sign == "=" and _length(relation.body) > _length(claim.body)


def simplifies(relation: Relation, claim: Relation) -> bool:
    """Whether an equation works out what stands on one side, rather than setting the claim's sides equal."""
    if relation.sign != "=" or not all(relation.sides):
        return False
    heavy = [_heavy(side) for side in relation.sides]
    lone = any(len(side) == 1 and found for side, found in zip(relation.sides, heavy, strict=True))
    if not lone and all(heavy):
        return False
    kept = any(
        o.atoms(side) - _names(side) == o.atoms(own) - _names(own) and len(side) == len(own)
        for side in relation.sides
        for own in claim.sides
        if own
    )
    longer = len(relation.gap) > len(claim.gap) + 2
    return any(heavy) and (not kept or longer or any(map(_shows_cancelling, relation.body.args)))


def _names(form: Outline) -> frozenset[str]:
    """The atoms that are mere coefficients, unless the form has no others."""
    names = frozenset(atom for atom in o.atoms(form) if not o.ATOMS[atom].inside)
    return names if names != o.atoms(form) else frozenset()
