"""The small edits that might mend a false step, as slips are commonly made. Entry: `edits_of`, `edited`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from verify.terms import BINDERS, INTEGER, ORDERINGS, REAL, Kind, Op, Term
from verify.terms import build as b

Path = tuple[int, ...]

_NORMS = (Op.NORM, Op.ABS, Op.NORM_ONE, Op.NORM_INFINITY)
_SIGNED_INSIDE = (Op.EXP, Op.APPLY)
_RELATIONS_MEANT = {
    Op.AT_MOST: (Op.AT_LEAST,),
    Op.AT_LEAST: (Op.AT_MOST,),
    Op.BELOW: (Op.AT_MOST, Op.ABOVE),
    Op.ABOVE: (Op.AT_LEAST, Op.BELOW),
    Op.EQUAL: (Op.AT_MOST, Op.AT_LEAST),
}
# In order of preference, where several edits would do equally well.
KINDS = ("square", "index", "constant", "order", "sign", "factor", "power", "relation")


@dataclass(frozen=True)
class Edit:
    """Put `new` for `old`, which is reached from the whole formula by taking the arguments numbered in `path`.

    `within` is the term of which `old` is an argument or, for a relation, the whole formula.
    """

    kind: str
    path: Path
    old: Term
    new: Term
    within: Term

    def overlaps(self, other: "Edit") -> bool:
        return all(mine == theirs for mine, theirs in zip(self.path, other.path, strict=False))


def conclusion_of(formula: Term) -> tuple[Path, Term]:
    """What the formula claims, past its quantifiers and premises, and the way there."""
    path: Path = ()
    while formula.op in (Op.FORALL, Op.IMPLIES):
        path, formula = (*path, 1), formula.args[1]
    return path, formula


def edited(formula: Term, edits: Sequence[Edit]) -> Term:
    for edit in edits:
        formula = _put(formula, edit.path, edit.new)
    return formula


def _put(term: Term, path: Path, new: Term) -> Term:
    if not path:
        return new
    args = list(term.args)
    args[path[0]] = _put(args[path[0]], path[1:], new)
    return b.make(term.op, *args)


def edits_of(formula: Term) -> list[Edit]:
    """Likeliest first. Some may give a formula whose sorts do not fit."""
    path, relation = conclusion_of(formula)
    found = [
        Edit("relation", path, relation, b.make(op, *relation.args), formula)
        for op in _RELATIONS_MEANT.get(relation.op, ())
    ]
    for inner, parent, term in _places(relation, path):
        found += (
            Edit(kind, inner, term, new, parent) for kind, new in _changes(term, parent, inner[-1]) if new is not term
        )
    # The left side is mostly copied from the line before, and the right side is the one that was worked out.
    return sorted(found, key=lambda edit: (KINDS.index(edit.kind), edit.path[: len(path) + 1] != (*path, 1)))


def _places(parent: Term, path: Path) -> Iterator[tuple[Path, Term, Term]]:
    if parent.op in (Op.ZERO, Op.ONES, Op.IDENTITY, Op.SIMPLEX):
        return
    for position, term in enumerate(parent.args):
        if position or parent.op not in BINDERS:
            yield (*path, position), parent, term
            if not _is_index(parent, position):
                yield from _places(term, (*path, position))


def _is_index(parent: Term, position: int) -> bool:
    if parent.op in (Op.SUM, Op.PRODUCT):
        return position > 1
    return parent.op in (Op.APPLY, Op.ENTRY) and position > 0 and parent.args[position].sort is INTEGER


def _changes(term: Term, parent: Term, position: int) -> Iterator[tuple[str, Term]]:
    if _is_index(parent, position):
        yield from (("index", _shifted(term, by)) for by in (1, -1))
        return
    if not term.sort.scalar and not term.sort.dimensions:
        return
    is_exponent, is_base = (parent.op is Op.POWER and position == place for place in (1, 0))
    is_summand = parent.op is Op.ADD or parent.op is Op.EQUAL or parent.op in ORDERINGS
    is_factor = term.op in (*_NORMS, Op.VARIABLE, Op.APPLY) or (term.op is Op.ADD and not is_summand)
    if term.op is Op.POWER and term.args[1] in (b.TWO, b.HALF):
        yield "square", term.args[0]
    elif is_factor and term.sort.scalar and not is_base and not is_exponent:
        yield "square" if term.op in _NORMS else "power", b.power(term, b.TWO)
        yield "power", b.power(term, b.HALF)
    if term.op is Op.NUMBER:
        values = (value for value in _near(term.value) if value.denominator == 1 or parent.op is not Op.DIVIDE)
        yield from (("power" if is_exponent else "constant", b.number(value)) for value in values)
    elif term.sort is INTEGER and (term.op is Op.VARIABLE or term.op is Op.ADD) and parent.op is not Op.ADD:
        yield from (("index", _shifted(term, by)) for by in (1, -1))
    if (is_summand or is_exponent or parent.op in _SIGNED_INSIDE) and term is not b.zero(term.sort):
        yield "sign", _negated(term)
    if term.op is Op.ADD and len(term.args) == 2 and term.args[1].op is Op.NEGATE:
        yield "order", b.subtract(term.args[1].args[0], term.args[0])
    if (is_summand or parent.op is Op.NEGATE) and term.op not in (Op.NUMBER, Op.NEGATE):
        yield "factor", b.multiply(b.TWO, term)
        yield "factor", b.divide(term, b.TWO)


def _near(value: Fraction) -> list[Fraction]:
    near = (value / 2, value * 2, value - 1, value + 1, Fraction(1), value * 4, value / 4)
    return [other for other in dict.fromkeys(near) if other and other.denominator <= value.denominator * 2]


def _negated(term: Term) -> Term:
    return term.args[0] if term.op is Op.NEGATE else b.number(-term.value) if term.op is Op.NUMBER else b.negate(term)


def _shifted(index: Term, by: int) -> Term:
    """t + 1 less one is t, not t + 1 − 1."""
    if index.op is Op.NUMBER:
        return b.number(index.value + by)
    if index.op is Op.ADD:
        *rest, last = index.args
        sign, size = (-1, last.args[0]) if last.op is Op.NEGATE else (1, last)
        if size.op is Op.NUMBER:
            return b.shifted(b.add(*rest), by + sign * int(size.value))
    return b.shifted(index, by)


def positive(name: Term, strictly: bool) -> Term | None:
    """The hypothesis that a real number, or every term of a real sequence, is positive or not negative."""
    relation = b.above if strictly else b.at_least
    if name.sort is REAL:
        return relation(name, b.ZERO)
    if name.sort.kind is Kind.FUNCTION and name.sort.parts == (INTEGER, REAL):
        index = b.variable("t", INTEGER)
        return b.forall(index, relation(b.apply(name, index), b.ZERO), b.at_least(index, b.ONE))
    return None
