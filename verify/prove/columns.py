"""Choosing which multiples of which facts the linear program may add up. Entry: `Combination`.

The search works back from the goal. A monomial of the wrong sign is a *need*; each fact that has a matching monomial,
times the quotient, is a column; and what else that column brings in is a new need. The quotient may be any monomial of
known sign, negative powers included, which is what keeps a step size symbolic.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from flint import fmpq

from verify.kernel import polynomial as p
from verify.kernel import signs as s
from verify.kernel.polynomial import UNIT, Monomial, Polynomial
from verify.kernel.scalars import always_positive
from verify.prove import linear
from verify.prove.context import Search
from verify.prove.rows import ONE, Part, Row, atoms_of, product_row
from verify.terms import Term

# A monomial, and whether a column must supply it with a positive coefficient.
Need = tuple[Monomial, bool]
_STRICTNESS = "strictness"
_MOST_FACTOR_TERMS = 3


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


class Columns:
    """The columns that can be made of some rows, and the needs that are still to be met."""

    def __init__(self, search: Search, sign_of_atom: Callable[[Term], int], rows: Iterable[Row], scaled: bool) -> None:
        self.search, self.sign_of_atom, self.scaled = search, sign_of_atom, scaled
        self.rows = [row for row in rows if row.polynomial]
        self.products: list[Row] = []
        self.columns: list[Column] = []
        self.needs: dict[Need, None] = {}
        self.unmet: list[Need] = []
        self._made: set[tuple[Row, Monomial, int]] = set()
        self._waiting: list[Column] = []
        self._signs: dict[Monomial, int] = {}

    def sign(self, monomial: Monomial) -> int:
        """The signs of the monomial; 0 if it may be undefined."""
        if monomial not in self._signs:
            signs = s.POSITIVE
            for atom, exponent in monomial:
                signs = s.product(signs, own) if (own := self._factor_sign(atom, exponent)) else 0
            self._signs[monomial] = signs
        return self._signs[monomial]

    def _factor_sign(self, atom: Term, exponent: p.Exponent) -> int:
        if always_positive(atom):
            return s.POSITIVE
        signs = self.sign_of_atom(atom) if atom.sort.scalar else s.ANY
        if (exponent < 0 and signs & s.NULL) or (exponent.denominator != 1 and signs & s.NEGATIVE):
            return 0
        return signs if exponent % 2 else signs & s.NULL | s.POSITIVE

    def absorbs(self, need: Need) -> bool:
        """Whether the monomial's own sign meets the need."""
        signs = self.sign(need[0])
        return bool(signs) and s.within(signs, s.NONNEGATIVE if need[1] else s.NONPOSITIVE)

    def want(self, need: Need, regardless: bool = False) -> list[Column]:
        """Note a need. Returns the column that absorbs it, if there is one."""
        if need in self.needs:
            return []
        self.needs[need] = None
        absorbed = self.absorbs(need)
        if regardless or not absorbed:
            self.unmet.append(need)
        if not absorbed:
            return []
        sign, signs = (1, self.sign(need[0])) if need[1] else (-1, s.negated(self.sign(need[0])))
        return [Column(ONE, need[0], sign, {need[0]: UNIT * sign}, signs)]

    def allow_products(self, atoms: dict[Term, None]) -> None:
        """Let short facts about these atoms multiply other facts."""
        inequalities = [row for row in self.rows if row.signs != s.NULL and len(row.polynomial) > 1]
        short = [row for row in inequalities if len(row.polynomial) <= _MOST_FACTOR_TERMS]
        factors = [row for row in short if atoms_of(row.polynomial).keys() <= atoms.keys()][:8]
        for position, factor in enumerate(factors):
            others = [row for row in inequalities if row not in factors[:position] and len(row.polynomial) <= 16]
            self.products += (product_row(factor, row) for row in others[:40])
        self.search.spend(len(self.products))
        self.unmet = [need for need in self.needs if need in self.unmet or not self.absorbs(need)]

    def _matches(self, row: Row, need: Need) -> Iterator[Column]:
        monomial, positive = need
        if not self.scaled:
            quotients = [((), row.polynomial[monomial])] if monomial in row.polynomial else []
        else:
            present = dict(monomial)
            quotients = [
                (p.times(monomial, p.raised(own, -1)), coefficient)
                for own, coefficient in row.polynomial.items()
                if all(atom in present or exponent < 0 or self._divides(atom) for atom, exponent in own)
            ]
        for multiplier, coefficient in quotients:
            sign = 1 if (coefficient > 0) == positive else -1
            signs = self.sign(multiplier) if sign > 0 else s.negated(self.sign(multiplier))
            if (
                signs
                and (row.signs == s.NULL or s.within(signs, s.NONNEGATIVE))
                and self._is_new(row, multiplier, sign)
            ):
                self.search.spend(1 + len(row.polynomial) // 8)
                polynomial = p.multiply({multiplier: UNIT * sign}, row.polynomial)
                yield Column(row, multiplier, sign, polynomial, s.product(signs, row.signs))

    def _divides(self, atom: Term) -> bool:
        return bool(self.sign(((atom, -1),)))

    def _is_new(self, row: Row, multiplier: Monomial, sign: int) -> bool:
        key = (row, multiplier, sign)
        return key not in self._made and not self._made.add(key)  # type: ignore[func-returns-value]

    def _cost(self, column: Column) -> tuple[int, p.Exponent]:
        """How many needs the column would add, then how far-fetched its multiplier is."""
        added = sum(
            (monomial, value > 0) not in self.needs and not self.absorbs((monomial, value < 0))
            for monomial, value in column.polynomial.items()
            if (monomial, value < 0) not in self.needs
        )
        return added if column.multiplier or not added else 1, sum(abs(exponent) for _, exponent in column.multiplier)

    def grow(self, most: int) -> list[Column]:
        """Meet the open needs with at most `most` new columns, the least speculative first."""
        needs, self.unmet = self.unmet, []
        self.search.spend(len(needs) * (len(self.rows) + len(self.products)) // 16)
        self._waiting += (column for need in needs for row in self.rows for column in self._matches(row, need))
        speculative = (column for need in needs for row in self.products for column in self._matches(row, need))
        self._waiting += (column for column in speculative if 3 * self._cost(column)[0] <= len(column.polynomial))
        self._waiting.sort(key=self._cost)
        chosen, self._waiting = self._waiting[:most], self._waiting[most : 3 * most]
        return self.admit(chosen)

    def admit(self, columns: list[Column]) -> list[Column]:
        slack = [
            absorber
            for column in columns
            for monomial, value in column.polynomial.items()
            for absorber in self.want((monomial, value < 0))
        ]
        return slack + columns


class Combination:
    """A search for parts that add up to the target and have its signs."""

    def __init__(self, columns: Columns, target: Polynomial, signs: int) -> None:
        self.source, self.target, self.signs = columns, target, signs
        self.columns: list[Column] = []
        self.entries: list[Polynomial] = []
        for monomial, value in target.items():
            self.add(columns.want((monomial, value > 0), regardless=True))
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
        for _ in range(rounds):
            grown = self.source.grow(most)
            self.add(grown)
            if (amounts := self.solve()) is not None:
                return [column.part(amount) for column, amount in amounts]
            if not grown:
                break
        return None
