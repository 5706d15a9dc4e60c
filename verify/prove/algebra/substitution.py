"""Proving an inequality as a person would: replace one quantity after another by its bound. Entry: `by_bounds`.

Unlike the linear program's, the multipliers here may be any rational function of known sign, such as k/(k + 2).
"""

from collections.abc import Iterator

from verify.kernel import polynomial as p
from verify.kernel import signs as s
from verify.kernel.polynomial import EXPANSIONS, Polynomial
from verify.kernel.scalars import power
from verify.prove.algebra.rows import ONE, Part, Row, atoms_of, term_of
from verify.prove.algebra.sign_search import has_sign
from verify.prove.context import Context
from verify.terms import Op, Term

_MOST_STEPS, _MOST_TRIES, _MOST_TERMS = 4, 10, 10


def _linear_in(polynomial: Polynomial, atom: Term) -> tuple[Polynomial, Polynomial] | None:
    """The atom's coefficient and the rest, if it occurs only to the first power."""
    coefficient: Polynomial = {}
    rest: Polynomial = {}
    for monomial, value in polynomial.items():
        if (atom, 1) in monomial:
            coefficient[p.times(monomial, ((atom, -1),))] = value
        elif atom in dict(monomial):
            return None
        else:
            rest[monomial] = value
    return (coefficient, rest) if coefficient else None


def _replacements(context: Context, target: Polynomial, rows: list[Row]) -> Iterator[tuple[Part, Polynomial]]:
    quantities = [atom for atom in atoms_of(target) if atom.args and atom not in EXPANSIONS and atom.op is not Op.EXP]
    for atom, own in ((atom, own) for atom in quantities if (own := _linear_in(target, atom))):
        for row, other in ((row, other) for row in rows if (other := _linear_in(row.polynomial, atom))):
            context.search.spend(5)
            ratio = p.multiply(own[0], power(other[0], -1))
            divides = len(own[0]) + len(other[0]) <= 6 and has_sign(context, term_of(other[0]), s.NONZERO)
            if divides and (row.signs == s.NULL or has_sign(context, term_of(ratio), s.NONNEGATIVE)):
                yield (term_of(ratio), row), p.subtract(own[1], p.multiply(ratio, other[1]))


def by_bounds(context: Context, target: Polynomial, signs: int, rows: list[Row]) -> list[Part] | None:
    """Only where brackets divide or multiply, since otherwise the linear program has tried all this."""
    rows = [row for row in rows if 1 < len(row.polynomial) <= _MOST_TERMS and row.weight.op is Op.NUMBER]
    if not any(
        atom in EXPANSIONS and atom.op is Op.ADD for atom in atoms_of(target, *(row.polynomial for row in rows))
    ):
        return None
    pending: list[tuple[list[Part], Polynomial]] = [([], target)]
    for _ in range(_MOST_TRIES):
        if not pending:
            break
        parts, rest = pending.pop(min(range(len(pending)), key=lambda place: _quantities(pending[place][1])))
        if parts and has_sign(context, term_of(rest), signs):
            return [*parts, (term_of(rest), ONE)]
        unused = [row for row in rows if all(row is not used for _, used in parts)]
        if len(parts) < _MOST_STEPS and len(rest) <= _MOST_TERMS:
            pending += (([*parts, part], after) for part, after in _replacements(context, rest, unused))
    return None


def _quantities(polynomial: Polynomial) -> int:
    return sum(bool(atom.args) and atom not in EXPANSIONS for atom in atoms_of(polynomial))
