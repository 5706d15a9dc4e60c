"""From a piece of mathematics to its statements as nodes. Entry: `rows`, `parser`, `parsed`."""

from __future__ import annotations

from verify.read.errors import Misread
from verify.read.groups import group
from verify.read.nodes import Node, spanning
from verify.read.parse_formulas import Parser
from verify.read.pieces import Math
from verify.read.rows import statements
from verify.read.scope import Scope
from verify.read.tokens import Token, tokenize


def tokens_of(math: Math, text: str) -> list[Token]:
    if math.failure:
        raise math.failure
    if math.tokens is None:
        try:
            math.tokens = group(tokenize(text, math.first, math.last))
        except Misread as failure:
            math.failure = failure
            raise
    return math.tokens


def rows(math: Math, text: str) -> list[list[Token]]:
    return statements(tokens_of(math, text), text)[0]


def parser(scope: Scope | None) -> Parser:
    if scope is None:
        return Parser(lambda name: True, lambda name: False)
    return Parser(lambda name: _is_sequence(scope, name), lambda name: scope.get(name) is not None)


def _is_sequence(scope: Scope, name: str) -> bool:
    """In informal notes, x_t beside a bound x is an iterate even before it is first used."""
    return scope.get(name + "_") is not None or (bool(scope.doubts) and name not in ("p", "q"))


def parsed(math: Math, text: str, scope: Scope | None) -> Node:
    """All that a piece says, as one node."""
    found = [parser(scope).formula(row, math.start) for row in rows(math, text)]
    if not found:
        raise Misread("this formula is empty", "Remove it.", math.start)
    return found[0] if len(found) == 1 else spanning("and", found)
