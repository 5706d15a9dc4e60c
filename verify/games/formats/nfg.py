"""`parse_nfg`: a two-player constant-sum game in Gambit's strategic form, as a list of payoffs or of outcomes."""

import re
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import islice

from verify.games.game import Game, GameError, cell_name, numbered
from verify.games.numerals import fraction_text, parse_number, quoted

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|[{}]|[^\s{},"]+', re.DOTALL)

Pair = tuple[Fraction, Fraction]


class _Tokens:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens: list[str] = _TOKEN.findall(text)
        self._next = 0
        self._parse_number = cache(parse_number)

    def remaining(self) -> int:
        return len(self._tokens) - self._next

    def peek(self) -> str:
        return self._tokens[self._next] if self.remaining() else ""

    def take(self) -> str:
        if not self.remaining():
            raise self.error("the file ends too early")
        self._next += 1
        return self._tokens[self._next - 1]

    def skip(self, token: str) -> bool:
        return self.peek() == token and bool(self.take())

    def expect(self, token: str) -> None:
        if (found := self.take()) != token:
            raise self.error(f"expected {token}, found {quoted(found)}")

    def string(self) -> str:
        token = self.take()
        if len(token) < 2 or not token[0] == token[-1] == '"':
            raise self.error(f"expected a name in double quotes, found {quoted(token)}")
        return re.sub(r'\\(["\\])', r"\1", token[1:-1])

    def strings(self) -> list[str]:
        self.expect("{")
        names = []
        while not self.skip("}"):
            names.append(self.string())
        return names

    def number(self) -> Fraction:
        token = self.take()
        try:
            return self._parse_number(token)
        except ValueError as cause:
            raise self.error(str(cause)) from None

    def whole_number(self, low: int, high: int, meaning: str) -> int:
        number = self.number()
        if number.denominator != 1 or not low <= number.numerator <= high:
            raise self.error(f"{meaning} must be from {low} to {high}, not {quoted(fraction_text(number))}")
        return number.numerator

    def error(self, message: str) -> GameError:
        """A complaint about the token that was taken last."""
        token = next(islice(_TOKEN.finditer(self._text), self._next - 1, None))
        line = self._text.count("\n", 0, token.start()) + 1
        return GameError(f"line {line}: {message}")


def parse_nfg(text: str) -> Game:
    tokens = _Tokens(text)
    _, version, _ = tokens.take(), tokens.take(), tokens.take()
    if version != "1":
        raise tokens.error("only version 1 of the .nfg format is known")
    title = tokens.string()
    if (players := len(tokens.strings())) != 2:
        raise tokens.error(f"the game has {players} players, and a matrix game has 2")
    tokens.expect("{")
    row_labels, column_labels = _strategies(tokens), _strategies(tokens)
    tokens.expect("}")
    if tokens.peek().startswith('"'):
        tokens.string()
    m = len(row_labels)
    pairs = _pairs(tokens, m, len(column_labels))
    # The first player's strategy varies fastest, so the file lists the matrix column by column.
    payoffs = tuple(tuple(first for first, _ in pairs[i::m]) for i in range(m))
    return Game(payoffs, row_labels, column_labels, title, _constant_sum(pairs, row_labels, column_labels))


def _strategies(tokens: _Tokens) -> tuple[str, ...]:
    if tokens.peek() != "{":
        # Each strategy needs at least one number, which bounds what a short file can make us allocate.
        return numbered(tokens.whole_number(1, tokens.remaining(), "in a file this long, a number of strategies"))
    names = tokens.strings()
    if not names:
        raise tokens.error("a player has no strategies")
    return tuple(name or str(k) for k, name in enumerate(names, 1))


def _pairs(tokens: _Tokens, m: int, n: int) -> list[Pair]:
    if not tokens.skip("{"):
        _expect_count(tokens, 2 * m * n, f"payoffs of a {m} x {n} game")
        return [(tokens.number(), tokens.number()) for _ in range(m * n)]
    outcomes = [(Fraction(0), Fraction(0))]
    while not tokens.skip("}"):
        tokens.expect("{")
        tokens.string()
        outcomes.append((tokens.number(), tokens.number()))
        tokens.expect("}")
    _expect_count(tokens, m * n, f"outcome numbers of a {m} x {n} game")
    return [outcomes[tokens.whole_number(0, len(outcomes) - 1, "an outcome's number")] for _ in range(m * n)]


def _expect_count(tokens: _Tokens, count: int, what: str) -> None:
    if tokens.remaining() != count:
        raise tokens.error(f"the {count} {what} should follow, but there are {tokens.remaining()}")


def _constant_sum(pairs: list[Pair], row_labels: tuple[str, ...], column_labels: tuple[str, ...]) -> Fraction:
    sums = [first + second for first, second in pairs]
    if sums.count(sums[0]) == len(sums):
        return sums[0]
    usual = Counter(sums).most_common(1)[0][0]
    odd = next(k for k, total in enumerate(sums) if total != usual)

    def described(k: int) -> str:
        j, i = divmod(k, len(row_labels))
        names = f"{quoted(row_labels[i])} against {quoted(column_labels[j])}"
        return f"{fraction_text(sums[k])} in {cell_name(i, j)} ({names})"

    raise GameError(
        f"the game is not constant-sum: the payoffs add up to {described(odd)}, but to {described(sums.index(usual))}"
    )
