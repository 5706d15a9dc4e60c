"""Choosing which multiples of which facts the linear program may add up. Entry: `Combination`.

The search works back from the goal. A monomial of the wrong sign is a *need*; each fact that has a matching monomial,
times the quotient, is a column; and what else that column brings in is a new need. The quotient may be any monomial of
known sign, negative powers included, which is what keeps a step size symbolic.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from flint import fmpq

from verify.kernel import polynomial as p
from verify.kernel import signs as s
from verify.kernel.polynomial import UNIT, Monomial, Polynomial
from verify.kernel.scalars import always_positive, never_negative
from verify.prove.algebra import linear
from verify.prove.algebra.rows import ONE, Part, Row, atoms_of, product_row
from verify.prove.context import Search
from verify.terms import EXTREMA, Op, Term

# A monomial, and whether a column must supply it with a positive coefficient.
Need = tuple[Monomial, bool]
_STRICTNESS = "strictness"
_MOST_FACTOR_TERMS = 3
_ANY_NUMBER = 1_000
# Atoms that are seldom mere parameters, so that a fact is of use only where it cancels them.
_TELLING = frozenset({Op.INNER, Op.SUM, Op.NORM, Op.LOG, Op.EXPECTATION, *EXTREMA})


@dataclass(frozen=True, eq=False)
class Column:
    """`polynomial` is `sign · multiplier · row`, and so zero, non-negative or positive."""

    row: Row
    multiplier: Monomial
    sign: int
    polynomial: Polynomial
    signs: int

    def part(self, amount: fmpq) -> Part:
        return p.monomial_term(self.multiplier, amount * self.sign), self.row


class _Index:
    """The monomials of some rows, filed under the atoms that a need must share with them to be worth a try."""

    def __init__(self) -> None:
        self.by_atom: dict[Term, list[tuple[Row, Monomial, bool]]] = defaultdict(list)

    def add(self, row: Row) -> None:
        for monomial, value in row.polynomial.items():
            telling = [atom for atom, _ in monomial if atom.op in _TELLING or not atom.sort.scalar]
            for atom in telling[:1] or [atom for atom, _ in monomial]:
                self.by_atom[atom].append((row, p.raised(monomial, -1), value > 0))


class Columns:
    """The columns that can be made of some rows, and the needs that are still to be met."""

    def __init__(self, search: Search, sign_of_atom: Callable[[Term], int], rows: Iterable[Row], scaled: bool) -> None:
        self.search, self.sign_of_atom = search, sign_of_atom
        self.rows = [row for row in rows if row.polynomial]
        self.strict = self._has_negatives = False
        # Each need, and whether it is pressing: whether it must be met by a fact, since its own sign does not meet it.
        self.needs: dict[Need, bool] = {}
        self._unseen: list[Need] = []
        self._made: set[tuple[Row, Monomial, bool]] = set()
        self._waiting: list[tuple[tuple[int, int], Row, Monomial, bool]] = []
        self._signs: dict[Monomial, int] = {}
        self._exact: dict[Monomial, list[Row]] = defaultdict(list)
        self._multiples, self._products = _Index(), _Index()
        for row in self.rows:
            for monomial in row.polynomial:
                self._exact[monomial].append(row)
            if scaled and not _is_a_sign(row):
                self._multiples.add(row)

    def sign(self, monomial: Monomial) -> int:
        """The signs of the monomial; 0 if it may be undefined."""
        signs = self._signs.get(monomial)
        if signs is None:
            if len(monomial) > 1:
                first, rest = self.sign(monomial[:1]), self.sign(monomial[1:])
                signs = first and rest and s.product(first, rest)
            else:
                signs = self._factor_sign(*monomial[0]) if monomial else s.POSITIVE
            self._signs[monomial] = signs
        return signs

    def _factor_sign(self, atom: Term, exponent: p.Exponent) -> int:
        if always_positive(atom):
            return s.POSITIVE
        # Whether a norm is zero seldom matters, and an inner product's sign is among the rows if it is known at all.
        if never_negative(atom) and exponent > 0 and not self.strict:
            return s.NONNEGATIVE
        asked = atom.sort.scalar and (atom.op is not Op.INNER or never_negative(atom))
        signs = self.sign_of_atom(atom) if asked else s.ANY
        self._has_negatives |= not signs & s.POSITIVE
        if (exponent < 0 and signs & s.NULL) or (exponent.denominator != 1 and signs & s.NEGATIVE):
            return 0
        return signs if exponent % 2 else signs & s.NULL | s.POSITIVE

    def absorbs(self, need: Need) -> bool:
        """Whether the monomial's own sign meets the need."""
        signs = self.sign(need[0])
        return bool(signs) and not signs & (s.NEGATIVE if need[1] else s.POSITIVE)

    def want(self, need: Need) -> list[Column]:
        """Note a need. Returns the column that absorbs it, if there is one."""
        if need in self.needs:
            return []
        absorbed = self.absorbs(need)
        self.needs[need] = not absorbed
        self._unseen.append(need)
        if not absorbed:
            return []
        sign, signs = (1, self.sign(need[0])) if need[1] else (-1, s.negated(self.sign(need[0])))
        return [Column(ONE, need[0], sign, {need[0]: UNIT * sign}, signs)]

    def allow_products(self, atoms: dict[Term, None]) -> None:
        """Let short facts about these atoms multiply other facts."""
        inequalities = [row for row in self.rows if row.signs != s.NULL and not _is_a_sign(row)]
        short = [row for row in inequalities if len(row.polynomial) <= _MOST_FACTOR_TERMS]
        factors = [row for row in short if atoms_of(row.polynomial).keys() <= atoms.keys()][:8]
        near = [row for row in inequalities if len(row.polynomial) <= 16]
        near = [row for row in near if 2 * len(atoms_of(row.polynomial).keys() - atoms.keys()) <= len(row.polynomial)]
        for position, factor in enumerate(factors):
            for row in [row for row in near if row not in factors[:position]][:24]:
                self.search.spend(1 + len(row.polynomial) // 2)
                self._products.add(product_row(factor, row))
        self._unseen = list(self.needs)

    def _offer(self, row: Row, multiplier: Monomial, positive: bool, most_new: int) -> None:
        """Queue ±multiplier·row, if it has a sign, meets a pressing need, and brings in few enough new ones."""
        key = (row, multiplier, positive)
        if key in self._made:
            return
        needs, unknown, useful = self.needs, [], not multiplier
        for own, value in row.polynomial.items():
            monomial, supplies = p.times(own, multiplier), (value > 0) == positive
            pressing = needs.get((monomial, supplies))
            useful = useful or bool(pressing)
            if pressing is None and (monomial, not supplies) not in needs:
                unknown.append((monomial, not supplies))
        self.search.spend(1)
        signs = self.sign(multiplier) if useful or not unknown else 0
        if not signs or (row.signs != s.NULL and signs & (s.NEGATIVE if positive else s.POSITIVE)):
            return
        if (new := sum(not self.absorbs(need) for need in unknown)) <= most_new:
            self._made.add(key)
            self._waiting.append(((new if multiplier else min(new, 1), len(unknown) + len(multiplier)), *key))

    def grow(self, most: int) -> list[Column]:
        """Meet the open needs with at most `most` new columns, the least speculative first."""
        unseen, self._unseen = self._unseen, []
        for monomial, positive in unseen:
            pressing = self.needs[monomial, positive]
            for row in self._exact.get(monomial, ()):
                self._offer(row, (), (row.polynomial[monomial] > 0) == positive, _ANY_NUMBER)
            for atom, _ in monomial:
                for row, inverse, sign in self._multiples.by_atom.get(atom, ()):
                    if sign == positive or row.signs == s.NULL or self._has_negatives:
                        allowed = _ANY_NUMBER if pressing and atom.op is not Op.VARIABLE else 1
                        self._offer(row, p.times(monomial, inverse), sign == positive, allowed)
                for row, inverse, sign in self._products.by_atom.get(atom, ()) if pressing else ():
                    if sign == positive:
                        self._offer(row, p.times(monomial, inverse), True, len(row.polynomial) // 3)
        self._waiting.sort(key=lambda waiting: waiting[0])
        chosen, self._waiting = self._waiting[:most], self._waiting[most:]
        return self.admit([self._column(*waiting[1:]) for waiting in chosen])

    def _column(self, row: Row, multiplier: Monomial, positive: bool) -> Column:
        sign, signs = (1, self.sign(multiplier)) if positive else (-1, s.negated(self.sign(multiplier)))
        polynomial = p.multiply({multiplier: UNIT * sign}, row.polynomial)
        return Column(row, multiplier, sign, polynomial, s.product(signs, row.signs))

    def admit(self, columns: list[Column]) -> list[Column]:
        entries = (entry for column in columns for entry in column.polynomial.items())
        return [absorber for monomial, value in entries for absorber in self.want((monomial, value < 0))] + columns


def _is_a_sign(row: Row) -> bool:
    """Whether the row only gives the sign of one atom, which the multipliers know already."""
    return row.signs != s.NULL and len(row.polynomial) == 1 and len(next(iter(row.polynomial))) <= 1


class Combination:
    """A search for parts that add up to the target and have its signs."""

    def __init__(self, columns: Columns, target: Polynomial, signs: int) -> None:
        self.source, self.target, self.signs = columns, target, signs
        columns.strict = signs == s.POSITIVE
        self.columns: list[Column] = []
        self.entries: list[Polynomial] = []
        for monomial, value in target.items():
            self.add(columns.want((monomial, value > 0)))
        if signs == s.POSITIVE:
            self.add(columns.want(((), True)))
            for row in columns.rows if not target else ():
                self.add(columns.admit([Column(row, (), 1, row.polynomial, row.signs)]))

    def add(self, columns: Iterable[Column], image: Callable[[Polynomial], Polynomial] | None = None) -> None:
        for column in columns:
            if self.signs != s.NULL or column.signs == s.NULL:
                self.columns.append(column)
                self.entries.append(image(column.polynomial) if image else column.polynomial)

    def solve(self, weak: Sequence[Column] = ()) -> list[tuple[Column, fmpq]] | None:
        """The amount of each column. Those in `weak` do not count towards a strict inequality."""
        spend = self.source.search.spend
        if self.signs != s.POSITIVE:
            amounts = linear.multipliers(self.entries, self.target, spend)
            return None if amounts is None else [(self.columns[place], amount) for place, amount in amounts.items()]
        # Σ λ·column = τ·target, where the strict columns have total weight 1.
        excluded = set(weak)
        entries: list[linear.Column] = [
            {**entry, _STRICTNESS: UNIT} if column.signs == s.POSITIVE and column not in excluded else entry
            for column, entry in zip(self.columns, self.entries, strict=True)
        ]
        amounts = linear.multipliers([p.scale(self.target, -1), *entries], {_STRICTNESS: UNIT}, spend)
        scale = amounts and (amounts.pop(0, None) if self.target else UNIT)
        if not amounts or not scale:
            return None
        return [(self.columns[place - 1], amount / scale) for place, amount in amounts.items()]

    def search(self, rounds: int, most: int) -> list[Part] | None:
        for turn in range(rounds):
            grown = self.source.grow(most)
            self.add(grown)
            if (grown or not turn) and (amounts := self.solve()) is not None:
                return [column.part(amount) for column, amount in amounts]
            if not grown:
                break
        return None
