"""A formula as a reader takes it in at a glance. Entry: `outline`, `expansion`, `combination`.

An outline is a polynomial whose atoms are the things that it takes work to open: ‖a + b‖² is one atom, though
(x + y)/2 is x/2 + y/2. Two lines with proportional outlines say the same thing in other words. Outlines only measure
work; whether a line is true is always the checker's verdict. Atoms are strings, so no result depends on hashing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from verify.kernel import TooLarge
from verify.kernel import polynomial as p
from verify.kernel.normal import alpha, normal
from verify.terms import BINDERS, Op, SortError, Term

# A whole exponent is kept as an int, which hashes far faster.
Monomial = tuple[tuple[str, Fraction | int], ...]
Outline = dict[Monomial, Fraction]
Factor = tuple[Monomial, Fraction]

ONE = Fraction(1)
_LARGEST_EXPONENT, _MOST_FACTS, _MOST_TRIES = 12, 5, 150
_NEVER_NEGATIVE = (Op.NORM, Op.ABS, Op.NORM_ONE, Op.NORM_INFINITY, Op.EXP)


class Atom(NamedTuple):
    """`weight` is the work of opening the atom: 1 for a square of a sum, 0 for a name."""

    weight: float
    inside: frozenset[str]
    never_negative: bool


ATOMS: dict[str, Atom] = {}


def spelt(form: Outline) -> str:
    return " ".join(
        f"{'+' if value > 0 else '-'}{abs(value.numerator):x}/{value.denominator:x}"
        + "".join(f"*{atom}^{exponent}" for atom, exponent in monomial)
        for monomial, value in sorted(form.items())
    )


def atoms(*forms: Outline) -> frozenset[str]:
    return frozenset(atom for form in forms for monomial in form for atom, _ in monomial)


def nested(found: Iterable[str]) -> frozenset[str]:
    """The atoms, and all those inside them."""
    return frozenset(inner for atom in found for inner in (atom, *ATOMS[atom].inside))


def _atom(head: str, parts: Sequence[Outline], weight: float, never_negative: bool = False) -> Outline:
    name = f"{head}({', '.join(map(spelt, parts))})" if parts else head
    ATOMS.setdefault(name, Atom(weight, nested(atoms(*parts)), never_negative))
    return {((name, 1),): ONE}


def _times(left: Monomial, right: Monomial, power: Fraction | int = 1) -> Monomial:
    if not right:
        return left
    exponents = dict(left)
    for atom, exponent in right:
        exponents[atom] = exponents.get(atom, 0) + exponent * power
    return tuple(sorted(item for item in exponents.items() if item[1]))


def scaled(form: Outline, factor: Factor) -> Outline:
    return {_times(monomial, factor[0]): value * factor[1] for monomial, value in form.items()}


def plus(left: Outline, right: Outline, sign: int = 1) -> Outline:
    total = dict(left)
    for monomial, value in right.items():
        if value := total.pop(monomial, 0) + (value if sign > 0 else -value):
            total[monomial] = value
    return total


def _upright(form: Outline) -> tuple[Outline, int]:
    return (plus({}, form, -1), -1) if form and form[min(form)] < 0 else (form, 1)


def _as_factor(form: Outline) -> Factor:
    """A sum of several terms becomes one atom, in brackets."""
    form, sign = _upright(form)
    [(monomial, value)] = (form if len(form) == 1 else _atom("", [form], 1)).items()
    return monomial, value * sign


def _raised(base: Outline, exponent: Fraction) -> Outline:
    if exponent == 1:
        return base
    monomial, value = _as_factor(base)
    result = _times((), monomial, exponent.numerator if exponent.denominator == 1 else exponent)
    if exponent.denominator == 1 or value == 1:
        return {result: value ** int(exponent)}
    [root] = _atom("number", [{(): value}], 0, never_negative=True)
    return {_times(result, root, exponent): ONE}


def _product(left: Outline, right: Outline) -> Outline:
    if not left or not right:
        return {}
    if len(left) > 1 and len(right) > 1:
        return scaled(dict([_as_factor(left)]), _as_factor(right))
    return scaled(left, _as_factor(right)) if len(right) == 1 else scaled(right, _as_factor(left))


def _norm(head: str, inside: Outline) -> Outline:
    plain = len(inside) == 1 and all(len(monomial) <= 1 and abs(value) == 1 for monomial, value in inside.items())
    return _atom(head, [_upright(inside)[0]], 0 if plain else 1 if len(inside) > 1 else 0.25, never_negative=True)


def _inner(left: Outline, right: Outline) -> Outline:
    (left, first), (right, second) = _upright(left), _upright(right)
    weight = (0, 0.25, 1)[(len(left) > 1) + (len(right) > 1)]
    square = left == right
    form = (
        _raised(_norm("NORM", left), Fraction(2))
        if square
        else _atom("INNER", sorted((left, right), key=spelt), weight)
    )
    return scaled(form, ((), Fraction(first * second)))


@cache
def outline(term: Term) -> Outline:
    """Variables go by their names, so that an index is the same whether it is bound, free or fixed."""
    op = term.op
    if op is Op.NUMBER or op is Op.ZERO:
        return {(): term.value} if op is Op.NUMBER and term.value else {}
    if op is Op.VARIABLE:
        return _atom(f"#{term.serial}" if term.name == "#" else term.name, (), 0)
    if op in BINDERS:
        return _atom(op.name, [outline(arg) for arg in alpha(term).args[1:]], 0.5)
    parts = [outline(arg) for arg in term.args]
    match op:
        case Op.ADD:
            total: Outline = {}
            for part in parts:
                total = plus(total, part)
            return total
        case Op.NEGATE:
            return plus({}, parts[0], -1)
        case Op.INDEX:
            return parts[0]
        case Op.MULTIPLY:
            return _product(*parts)
        case Op.DIVIDE if parts[1]:
            return _product(parts[0], _raised(parts[1], -ONE))
        case Op.POWER if parts[0] and list(parts[1]) == [()] and abs(parts[1][()]) <= _LARGEST_EXPONENT:
            return _raised(parts[0], parts[1][()])
        case Op.INNER:
            return _inner(*parts)
        case Op.NORM | Op.ABS:
            return _norm(op.name, parts[0])
    compound = op is not Op.APPLY and any(len(part) > 1 for part in parts)
    return _atom(op.name, parts, 0.5 if compound else 0, op in _NEVER_NEGATIVE)


@cache
def expansion(term: Term) -> Outline:
    """The outline of a term once everything in it has been multiplied out."""
    try:
        return outline(p.to_term(normal(term), term.sort))
    except (TooLarge, SortError, RecursionError):
        return outline(term)


def direction(form: Outline) -> str:
    """A name that all multiples of the form by a monomial share."""
    inverses = ((_times((), monomial, -1), 1 / value) for monomial, value in list(form.items())[:30])
    return min((spelt(scaled(form, inverse)) for inverse in inverses), default="")


def _may_be_multiples(form: Outline, other: Outline) -> bool:
    """An atom that is in only one of two multiples comes from the factor, so it is in every term."""
    own, others = atoms(form), atoms(other)
    pairs = ((form, own - others), (other, others - own))
    return all(extra <= {atom for atom, _ in monomial} for terms, extra in pairs if extra for monomial in terms)


def ratio(form: Outline, other: Outline) -> Factor | None:
    """The monomial that `other` must be multiplied by to give `form`. A lone term is a multiple only by a number."""
    if len(form) != len(other) or not form or not _may_be_multiples(form, other):
        return None
    first = min(other)
    for monomial, value in form.items():
        factor = _times(monomial, first, -1), value / other[first]
        if (len(form) > 1 or not factor[0]) and scaled(other, factor) == form:
            return factor
    return None


def combination(goal: Outline, facts: Sequence[Outline], allowed: Callable[[int, Factor], bool]) -> list[int] | None:
    """The positions of a few facts whose multiples add up to the goal, found by cancelling terms, best first."""
    reach = [atoms(fact) for fact in facts]
    frontier: list[tuple[Outline, list[int]]] = [(goal, [])]
    tries = 0
    for _ in range(_MOST_FACTS):
        following: dict[frozenset[Factor], tuple[Outline, list[int]]] = {}
        for rest, used in frontier:
            present = atoms(rest)
            for position, fact in enumerate(facts):
                if position in used or (reach[position] and present.isdisjoint(reach[position])):
                    continue
                for factor in _cancelling(rest, fact):
                    if allowed(position, factor) and (tries := tries + 1) <= _MOST_TRIES:
                        if not (less := plus(rest, scaled(fact, factor), -1)):
                            return [*used, position]
                        following.setdefault(frozenset(less.items()), (less, [*used, position]))
        frontier = sorted(following.values(), key=lambda state: len(state[0]))[:3]
    return None


def _core(monomial: Monomial) -> Monomial:
    """The part of a term that is more than a coefficient."""
    return tuple(item for item in monomial if ATOMS[item[0]].inside and item[1] > 0)


def _cancelling(rest: Outline, fact: Outline) -> list[Factor]:
    """The multiples of a fact that cancel most terms, of those that pair a term with one of its own kind."""
    votes: dict[Factor, int] = {}
    cores = {own: _core(own) for own in fact}
    for monomial, value in rest.items():
        core = _core(monomial)
        for own, own_value in fact.items():
            if cores[own] == core or (cores[own] and set(cores[own]) <= set(core)):
                factor = _times(monomial, own, -1), value / own_value
                votes[factor] = votes.get(factor, 0) + 1
    return sorted(votes, key=lambda factor: (-votes[factor], len(factor[0])))[:3]
