"""Rational numbers to and from text, exactly and at any length: `parse_number`, `fraction_text`, `decimal_text`.

Long integers go through `Decimal`, because `int` and `str` refuse more than 4,300 digits.
"""

import re
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction

MAX_DIGITS = 100_000
SHOWN_DIGITS = 6

_DECIMAL = r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?"
_NUMBER = re.compile(rf"({_DECIMAL})(?:\s*/\s*({_DECIMAL}))?")
_TYPESET = str.maketrans({"−": "-", "–": "-", "⁄": "/"})


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text.translate(_TYPESET)) is not None


def parse_number(text: str) -> Fraction:
    """Read an integer, a decimal with or without an exponent, or a quotient. A `ValueError` gives the cause."""
    match = _NUMBER.fullmatch(text.strip().translate(_TYPESET))
    if match is None:
        raise ValueError(f"{quoted(text)} is not a number" if text.strip() else "the cell is empty")
    above, below = _parse_decimal(match[1]), _parse_decimal(match[2] or "1")
    if below == 0:
        raise ValueError(f"{quoted(text)} divides by zero")
    return Fraction(above, below)


def _parse_decimal(text: str) -> Fraction | int:
    if len(text) < 20 and text.lstrip("+-").isdigit():
        return int(text)
    digits, _, exponent = text.lower().partition("e")
    if len(digits) > MAX_DIGITS or len(exponent) > 20 or abs(int(exponent or 0)) > MAX_DIGITS:
        raise ValueError(f"{quoted(text)} is past the limit of {MAX_DIGITS:,} for digits and exponents")
    return Fraction(Decimal(text))


def quoted(text: str) -> str:
    """Users' text for a message: short, and with control characters spelled out."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def fraction_text(number: Fraction) -> str:
    numerator = str(Decimal(number.numerator))
    return numerator if number.denominator == 1 else f"{numerator}/{Decimal(number.denominator)}"


def decimal_text(number: Fraction) -> str:
    """`number` rounded to a few significant digits, however far outside the range of a float it is."""
    context = Context(prec=SHOWN_DIGITS, Emax=MAX_EMAX, Emin=MIN_EMIN)
    return f"{context.divide(Decimal(number.numerator), Decimal(number.denominator)):g}"
