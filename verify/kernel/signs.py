"""The signs that a term can have, read off its shape. A set of signs is a bit mask. Entry: `sign_of`."""

from collections.abc import Callable
from functools import reduce

from verify.kernel.scalars import always_positive, never_negative
from verify.terms import INTEGER, Op, Term

NEGATIVE, NULL, POSITIVE = 1, 2, 4
NONPOSITIVE, NONZERO, NONNEGATIVE, ANY = 3, 5, 6, 7

# What each relation says of its left side minus its right.
SIGN_OF_RELATION = {
    Op.EQUAL: NULL,
    Op.UNEQUAL: NONZERO,
    Op.AT_MOST: NONPOSITIVE,
    Op.BELOW: NEGATIVE,
    Op.AT_LEAST: NONNEGATIVE,
    Op.ABOVE: POSITIVE,
}


def within(signs: int, allowed: int) -> bool:
    return not signs & ~allowed


def negated(signs: int) -> int:
    return signs & NULL | (signs & NEGATIVE) << 2 | (signs & POSITIVE) >> 2


def product(left: int, right: int) -> int:
    return (left & NULL) | (right if left & POSITIVE else 0) | (negated(right) if left & NEGATIVE else 0)


def total(left: int, right: int) -> int:
    opposed = (left & POSITIVE and right & NEGATIVE) or (left & NEGATIVE and right & POSITIVE)
    return ANY if opposed else (left | right) & NONZERO | left & right & NULL


def _magnitude(signs: int) -> int:
    return signs & NULL | (POSITIVE if signs & NONZERO else 0)


def _power(base: int, exponent: Term) -> int:
    if exponent.op is not Op.NUMBER:
        return POSITIVE if base == POSITIVE else NONNEGATIVE if within(base, NONNEGATIVE) else ANY
    if not exponent.value:
        return POSITIVE
    signs = base if exponent.sort is INTEGER and exponent.data[0] % 2 else _magnitude(base)
    return signs & NONZERO if exponent.value < 0 else signs


def sign_of(term: Term, known: Callable[[Term], int]) -> int:
    """The signs that the term can have where it is defined. `known` gives what else is known of a subterm."""
    if not term.sort.scalar:
        return ANY
    if term.op is Op.NUMBER:
        return POSITIVE if term.data[0] > 0 else NEGATIVE if term.data[0] else NULL
    match term.op:
        case Op.ADD:
            signs = reduce(total, (sign_of(arg, known) for arg in term.args))
        case Op.NEGATE:
            signs = negated(sign_of(term.args[0], known))
        case Op.MULTIPLY:
            signs = product(sign_of(term.args[0], known), sign_of(term.args[1], known))
        case Op.DIVIDE:
            signs = product(sign_of(term.args[0], known), sign_of(term.args[1], known) & NONZERO)
        case Op.POWER:
            signs = _power(sign_of(term.args[0], known), term.args[1])
        case Op.ABS:
            signs = _magnitude(sign_of(term.args[0], known))
        case _:
            signs = POSITIVE if always_positive(term) else NONNEGATIVE if never_negative(term) else ANY
    return signs & known(term)
