"""Evaluation at every point at once. A `Symbolic` is a scalar that depends on unknowns.

A question about its sign splits the unknowns' space in two, and `Paths.explore` runs an evaluation once for each part.
The cells that come back cover the whole space, so what holds on every cell that is not empty holds everywhere.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from flint import fmpq

from verify.evaluate import numbers
from verify.evaluate.limits import METER, NoValue, Unsettled, spend
from verify.evaluate.linear import linear_point
from verify.evaluate.numbers import (
    ANY_SIGN,
    NEGATIVE,
    NON_NEGATIVE,
    NON_POSITIVE,
    NON_ZERO,
    NULL,
    ONE,
    POSITIVE,
    ZERO,
    Extended,
    Scalar,
    has_sign,
    mirrored,
)
from verify.evaluate.polynomials import (
    UNITY,
    Condition,
    Polynomial,
    add,
    constant,
    degree,
    frozen,
    multiply,
    scale,
    subtract,
    symbols_of,
)

_MOST_CELLS = 150


class Cell(NamedTuple):
    """Where the conditions hold, the evaluation gave `outcome`: a value, or the `NoValue` that it raised.

    `own` are the conditions that this exploration added, and `roots` says what each root symbol is the root of.
    """

    conditions: list[Condition]
    own: list[Condition]
    roots: dict[int, Polynomial]
    outcome: Any


class Paths:
    """What is known on the path that is being run. `memo` holds values that are valid on this path."""

    def __init__(self) -> None:
        self.memo: dict[Hashable, Any] = {}
        self.signs: list[int] = []
        self.roots: dict[int, Polynomial] = {}
        self._known: dict[Hashable, Condition] = {}
        self._script: list[bool] = []
        self._taken: list[bool] = []
        self._pending: list[list[bool]] = []

    def explore(self, run: Callable[[], Any]) -> list[Cell]:
        outer = self.__dict__.copy()
        cells: list[Cell] = []
        pending: list[list[bool]] = [[]]
        try:
            while pending:
                spend(15 + len(outer["memo"]) // 8)
                if len(cells) >= _MOST_CELLS:
                    raise Unsettled("too many cases")
                self.__dict__.update({name: value.copy() for name, value in outer.items()})
                self._script, self._taken, self._pending = pending.pop(), [], pending
                try:
                    outcome = run()
                except NoValue as error:
                    outcome = error
                # A run that was cut short may have ignored the error that cut it, and then its replays would differ.
                if METER.left <= 0:
                    raise Unsettled("too much work")
                own = [known for key, known in self._known.items() if outer["_known"].get(key) is not known]
                used = symbols_of(*(polynomial for polynomial, _ in self._known.values()))
                ranges: list[Condition] = [({(s,): ONE}, self.signs[s]) for s in used if self.signs[s] != ANY_SIGN]
                cells.append(Cell([*ranges, *self._known.values()], own, self.roots, outcome))
        finally:
            self.__dict__.update(outer)
        return cells

    def unknown(self, signs: int = ANY_SIGN, name: Hashable = None) -> Symbolic:
        """A new unknown or, given a name, the one unknown of that name."""
        known: Symbolic | None = self.memo.get(("unknown", name))
        if known is None:
            known = Symbolic(self, {(len(self.signs),): ONE}, UNITY)
            self.signs.append(signs)
            if name is not None:
                self.memo["unknown", name] = known
        return known

    def quotient(self, top: Polynomial, bottom: Polynomial) -> Scalar:
        if bottom is not UNITY and degree(bottom) == 0 and bottom:
            top, bottom = scale(top, ONE / bottom[()]), UNITY
        if not top or (bottom is UNITY and len(top) == 1 and () in top):
            return top.get((), ZERO)
        return Symbolic(self, top, bottom)

    def multiply(self, left: Polynomial, right: Polynomial) -> Polynomial:
        """The product, with the square of each root multiplied out."""
        product = multiply(left, right)
        for symbol in reversed(self.roots):
            for monomial in [monomial for monomial in product if monomial.count(symbol) > 1]:
                term = {tuple(other for other in monomial if other != symbol): product[monomial]}
                for _ in range(monomial.count(symbol) // 2):
                    term = multiply(term, self.roots[symbol])
                if monomial.count(symbol) % 2:
                    term = multiply(term, {(symbol,): ONE})
                product = add({other: value for other, value in product.items() if other != monomial}, term)
        return product

    def plain_signs(self, polynomial: Polynomial) -> int:
        """The signs that a polynomial can have, judging by its terms one at a time."""
        spend(2 + len(polynomial))
        seen, strict = 0, False
        for monomial, coefficient in polynomial.items():
            positive, vanishes = has_sign(coefficient, POSITIVE), False
            for symbol in set(monomial):
                signs = self.signs[symbol]
                vanishes = vanishes or bool(signs & NULL)
                if monomial.count(symbol) % 2:
                    if signs & NON_ZERO == NON_ZERO:
                        return ANY_SIGN
                    positive ^= bool(signs & NEGATIVE)
            seen, strict = seen | (POSITIVE if positive else NEGATIVE), strict or not vanishes
        return ANY_SIGN if seen == NON_ZERO else seen if strict else seen | NULL

    def has_sign(self, polynomial: Polynomial, signs: int) -> bool:
        possible = self.plain_signs(polynomial)
        if not possible & signs or not possible & ~signs:
            return bool(possible & signs)
        symbols = symbols_of(polynomial)
        roots = [symbol for symbol in symbols if symbol in self.roots]
        if roots:
            return self._sign_with_root(polynomial, roots[-1], signs)
        lead = polynomial[max(polynomial)]
        polynomial = scale(polynomial, ONE / lead) | {max(polynomial): ONE}
        if lead < 0:
            signs, possible = mirrored(signs), mirrored(possible)
        key = frozen(polynomial)
        possible &= self._known.get(key, (polynomial, ANY_SIGN))[1]
        if len(self._taken) < len(self._script):
            answers = [self._script[len(self._taken)]]
        else:
            choices = ((True, possible & signs), (False, possible & ~signs))
            answers = [answer for answer, left in choices if left and self._may_hold(polynomial, left)] or [False]
            self._pending += [[*self._taken, answer] for answer in answers[1:]]
        self._taken.append(answers[0])
        left = possible & (signs if answers[0] else ~signs)
        if left and left != possible:
            self._known[key] = (polynomial, left)
            if len(polynomial) == degree(polynomial) == 1:
                self.signs[symbols[0]] = left
        return answers[0]

    def _may_hold(self, polynomial: Polynomial, signs: int) -> bool:
        """False only if this contradicts the linear conditions on the same symbols. It saves running empty cells."""
        if degree(polynomial) > 1 or signs == NON_ZERO:
            return True
        symbols = set(symbols_of(polynomial))
        others: list[Condition] = [({(symbol,): ONE}, self.signs[symbol]) for symbol in sorted(symbols)]
        others += self._known.values()
        spend(len(others))
        others = [
            (other, allowed)
            for other, allowed in others
            if allowed & NON_ZERO != NON_ZERO and degree(other) == 1 and symbols.issuperset(symbols_of(other))
        ]
        return not others or linear_point([*others, (polynomial, signs)]) is not None

    def _sign_with_root(self, polynomial: Polynomial, symbol: int, signs: int) -> bool:
        """The polynomial is a + b√q. Where a and b pull apart, a² − b²q says which wins."""
        a = {monomial: value for monomial, value in polynomial.items() if symbol not in monomial}
        b = {tuple(s for s in m if s != symbol): value for m, value in polynomial.items() if symbol in m}
        q = self.roots[symbol]
        if not self.has_sign(b, NON_NEGATIVE):
            a, b, signs = scale(a, -ONE), scale(b, -ONE), mirrored(signs)
        if self.has_sign(a, NON_POSITIVE):
            return self.has_sign(subtract(self.multiply(self.multiply(b, b), q), self.multiply(a, a)), signs)
        return bool(signs & POSITIVE)


class Symbolic(Extended):
    """top/bottom, where `bottom` is positive on the current path and no root symbol is squared."""

    __slots__ = ("paths", "top", "bottom")
    rank = 2

    def __init__(self, paths: Paths, top: Polynomial, bottom: Polynomial) -> None:
        self.paths, self.top, self.bottom = paths, top, bottom

    @property
    def key(self) -> Hashable:
        return frozen(self.top), frozen(self.bottom)

    def plus(self, other: Scalar) -> Scalar:
        top, bottom = (other.top, other.bottom) if type(other) is Symbolic else (constant(other), UNITY)
        if bottom == self.bottom:
            return self.paths.quotient(add(self.top, top), self.bottom)
        times = self.paths.multiply
        return self.paths.quotient(add(times(self.top, bottom), times(top, self.bottom)), times(self.bottom, bottom))

    def times(self, other: Scalar) -> Scalar:
        if type(other) is not Symbolic:
            return self.paths.quotient(scale(self.top, other), self.bottom)
        times = self.paths.multiply
        return self.paths.quotient(times(self.top, other.top), times(self.bottom, other.bottom))

    def has_sign(self, signs: int) -> bool:
        return self.paths.has_sign(self.top, signs)

    def apply(self, name: str, degree: int = 0) -> Scalar:
        paths = self.paths
        if name == "inverse":
            sign = ONE if self.has_sign(POSITIVE) else -ONE
            return paths.quotient(scale(self.bottom, sign), scale(self.top, sign))
        if name == "exp":
            return self.exponential(None)
        if name == "log":
            return paths.unknown(NON_NEGATIVE if self >= ONE else NEGATIVE, (name, self.key))
        if degree != 2:
            return ZERO if self.has_sign(NULL) else paths.unknown(POSITIVE, (name, degree, self.key))
        radicand = paths.multiply(self.top, self.bottom)
        signs = POSITIVE if paths.plain_signs(radicand) == POSITIVE else NON_NEGATIVE
        root = paths.unknown(signs, (name, frozen(radicand)))
        paths.roots[symbols_of(root.top)[0]] = radicand
        return paths.quotient(root.top, self.bottom)

    def exponential(self, base: Scalar | None) -> Scalar:
        """A power of `base` (or of e) is a constant times an unknown, so that ρᵗ⁺¹ is seen to be ρ·ρᵗ."""
        if base is not None and not numbers.is_concrete(base):
            return super().exponential(base)
        if type(base) is fmpq and base == 1:
            return ONE
        offset = self.top.get((), ZERO) if self.bottom is UNITY else ZERO
        rest = self - offset
        name = ("power", base if base is None else numbers.fingerprint(base), rest.key)
        signs = self.paths.plain_signs(rest.top)
        if signs == ANY_SIGN:
            growth = self.paths.unknown(POSITIVE, name)
        else:
            growth = ONE + self.paths.unknown(NON_NEGATIVE, (name, "from one"))
            growth = growth if (not signs & NEGATIVE) == (base is None or base > ONE) else ONE / growth
        return growth * (numbers.exp(offset) if base is None else numbers.power(base, offset))


def key_of(value: Any) -> Hashable:
    """Values with one key are equal."""
    if type(value) is fmpq:
        return int(value.p) if value.q == 1 else (int(value.p), int(value.q), "/")
    if type(value) is tuple:
        return tuple(map(key_of, value))
    if type(value) is Symbolic:
        return value.key
    return value  # type: ignore[no-any-return]
