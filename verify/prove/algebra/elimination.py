"""Using equations by substitution: solve each for one atom, and put that in everywhere else. Entry: `Elimination`."""

from collections.abc import Iterable
from dataclasses import dataclass

from verify.kernel import polynomial as p
from verify.kernel import signs as s
from verify.kernel.polynomial import EXPANSIONS, UNIT, Exponent, Polynomial
from verify.kernel.scalars import never_negative, power
from verify.prove.algebra.rows import Part, Row, atoms_of, derived_row, sort_of, term_of
from verify.prove.algebra.sign_search import atom_sign, has_sign
from verify.prove.context import Context
from verify.terms import Op, Term
from verify.terms import build as b
from verify.terms.binding import subterms

_MOST_TERMS = 400


@dataclass(frozen=True)
class _Pivot:
    """`row` is the equation `atom^degree + rest = 0`, and `rest` has only lower powers of the atom."""

    atom: Term
    degree: Exponent
    row: Row


def _rank(atom: Term) -> tuple[bool, int, int, int]:
    """The more involved an atom, the better it is to be rid of it."""
    return not atom.sort.scalar, 0 if atom.op is Op.SOME else atom.height, sum(1 for _ in subterms(atom)), atom.key


class Elimination:
    def __init__(self, context: Context, rows: Iterable[Row]) -> None:
        self.context = context
        self.pivots: list[_Pivot] = []
        for row in sorted((row for row in rows if row.signs == s.NULL), key=lambda row: len(row.polynomial)):
            row = self.reduced_row(row)
            if not p.vanishes(row.polynomial) and (pivot := self._pivot(row)):
                self.pivots.append(pivot)

    def _pivot(self, row: Row) -> _Pivot | None:
        polynomial = row.polynomial
        atoms = atoms_of(polynomial)
        nested = {node for atom in atoms if atom.op is not Op.SOME for node in subterms(*atom.args)}
        options = []
        for atom in atoms:
            exponents = [dict(monomial).get(atom, 0) for monomial in polynomial]
            usable = atom.op is not Op.NUMBER and atom.sort.scalar == sort_of(polynomial).scalar and atom not in nested
            if usable and min(exponents) >= 0 and atom.free:
                top = max(exponents)
                lead = {
                    p.times(part, ((atom, -top),)): value for part, value in polynomial.items() if (atom, top) in part
                }
                plain = p.as_number(lead) is not None
                options.append(
                    (
                        (atom not in EXPANSIONS, top <= 1, len(lead) == 1, _rank(atom)[:3], plain, atom.key),
                        atom,
                        top,
                        lead,
                    )
                )
        for _, atom, top, lead in sorted(options, key=lambda option: option[0], reverse=True):
            if has_sign(self.context, term_of(lead), s.NONZERO):
                inverse = power(lead, -1)
                rest = {part: value for part, value in polynomial.items() if (atom, top) not in part}
                monic = p.accumulate(p.multiply(rest, inverse), {((atom, top),): UNIT})
                return _Pivot(atom, top, derived_row(self.context, monic, s.NULL, [(term_of(inverse), row)]))
        return None

    def reduce(self, polynomial: Polynomial) -> tuple[Polynomial, list[Part]]:
        """The remainder, and the multiples of equations that make up the difference."""
        parts: list[Part] = []
        for pivot in self.pivots:
            quotient: Polynomial = {}
            for _ in range(24):
                divisible = {
                    p.times(monomial, ((pivot.atom, -pivot.degree),)): value
                    for monomial, value in polynomial.items()
                    if dict(monomial).get(pivot.atom, 0) >= pivot.degree
                }
                if not divisible or len(polynomial) > _MOST_TERMS:
                    break
                self.context.search.spend(1 + len(divisible) * len(pivot.row.polynomial) // 8)
                p.accumulate(quotient, divisible)
                polynomial = p.subtract(polynomial, p.multiply(divisible, pivot.row.polynomial))
            if quotient:
                parts.append((term_of(quotient), pivot.row))
        return polynomial, parts

    def reduced_row(self, row: Row) -> Row:
        remainder, parts = self.reduce(row.polynomial)
        if not parts:
            return row
        return derived_row(
            self.context, remainder, row.signs, [(b.ONE, row), *((b.negate(weight), used) for weight, used in parts)]
        )

    def lost_signs(self) -> list[Row]:
        """The signs of the eliminated atoms, which the polynomials no longer show."""
        rows = []
        for pivot in self.pivots:
            signs = atom_sign(self.context, pivot.atom) if pivot.atom.sort.scalar else s.ANY
            if signs in (s.POSITIVE, s.NONNEGATIVE) or never_negative(pivot.atom):
                monomial = ((pivot.atom, pivot.degree),)
                rows.append(
                    Row({monomial: UNIT}, signs if signs == s.POSITIVE else s.NONNEGATIVE, p.monomial_term(monomial))
                )
        return rows
