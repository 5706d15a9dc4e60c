"""Normal forms of numbers made from roots, exp and log, which show what no ball can: that a number is exactly zero.

A form is a quotient of sums of monomials in atoms. Equal numbers may have different forms, which only leaves a
comparison unsettled; a form whose top is empty is always zero. Entry: `form_of`.
"""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq

from verify.evaluate.limits import Unsettled, spend

# ("integer", n), ("pi", None), ("exp", a form), ("sum", a positive Sum) or ("log", a positive Sum), the last three
# frozen. Only a "log" can be negative. An "integer" or a "sum" has an exponent strictly between 0 and 1.
Atom: TypeAlias = tuple[str, Any]
# An exponent is a pair (numerator, denominator), which hashes much faster than a rational.
Monomial: TypeAlias = frozenset[tuple[Atom, tuple[int, int]]]
Sum: TypeAlias = dict[Monomial, Any]

_UNIT: Monomial = frozenset()
_ONE: Sum = {_UNIT: fmpq(1)}
_MOST_TERMS = 200


class Form(NamedTuple):
    """`bottom` is positive."""

    top: Sum
    bottom: Sum = _ONE


def frozen(form: Form) -> Hashable:
    return frozenset(form.top.items()), frozenset(form.bottom.items())


def as_rational(form: Form) -> Any:
    if not form.top:
        return fmpq(0)
    if form.top.keys() != form.bottom.keys():
        return None
    first, *rest = (form.top[monomial] / form.bottom[monomial] for monomial in form.top)
    return first if all(ratio == first for ratio in rest) else None


def form_of(name: str, parts: Sequence[Any], negative: bool) -> Form:
    """The form of an operation on forms or rationals. For an inverse, `negative` is the sign of the number."""
    spend(10)
    if name == "pi":
        return Form(_atom(("pi", None), fmpq(1)))
    first = _lifted(parts[0])
    match name:
        case "plus":
            return _plus(first, _lifted(parts[1]))
        case "times":
            return _times(first, _lifted(parts[1]))
        case "inverse":
            sign = {_UNIT: fmpq(-1 if negative else 1)}
            return _quotient(_multiply(sign, first.bottom), _multiply(sign, first.top))
        case "root":
            return _times(_power(first.top, fmpq(1, parts[1])), _power(first.bottom, fmpq(-1, parts[1])))
        case "exp":
            return _exp(first)
        case "log":
            return _plus(_log(first.top), _times(_lifted(-1), _log(first.bottom)))
    return first


def _lifted(part: Any) -> Form:
    return part if isinstance(part, Form) else Form({_UNIT: fmpq(part)} if part else {})


def _add(left: Sum, right: Sum) -> Sum:
    result = dict(left)
    for monomial, coefficient in right.items():
        result[monomial] = result.get(monomial, 0) + coefficient
        if not result[monomial]:
            del result[monomial]
    if len(result) > _MOST_TERMS:
        raise Unsettled("a number is too long to simplify")
    return result


def _atom(atom: Atom, exponent: Any) -> Sum:
    """A power of an atom, with the whole part of a root's exponent multiplied out. A "sum" needs an exponent ≥ 0."""
    whole = int(exponent.floor()) if atom[0] in ("integer", "sum") else 0
    if abs(whole) > (4096 if atom[0] == "integer" else 16):
        raise Unsettled("a number is too long to simplify")
    rest = exponent - whole
    result: Sum = {frozenset({(atom, (int(rest.p), int(rest.q)))} if rest else ()): fmpq(1)}
    if atom[0] == "integer":
        return dict.fromkeys(result, fmpq(atom[1]) ** whole)
    for _ in range(whole):
        result = _multiply(result, _thawed(atom[1]))
    return result


def _thawed(terms: frozenset[tuple[Monomial, Any]]) -> Sum:
    return dict(terms)


def _multiply(left: Sum, right: Sum) -> Sum:
    if left is _ONE or right is _ONE:
        return right if left is _ONE else left
    result: Sum = {}
    for one, a in left.items():
        for other, b in right.items():
            spend(4 + ((a.height_bits() + b.height_bits()) >> 7))
            shared = dict(one).keys() & dict(other).keys() if one and other else ()
            product: Sum = {frozenset(factor for factor in one | other if factor[0] not in shared): a * b}
            for atom in shared:
                product = _multiply(product, _atom(atom, fmpq(*dict(one)[atom]) + fmpq(*dict(other)[atom])))
            result = _add(result, product)
    return result


def _quotient(top: Sum, bottom: Sum) -> Form:
    if bottom is _ONE:
        return Form(top)
    if (rational := as_rational(Form(top, bottom))) is not None:
        return _lifted(rational)
    if len(bottom) == 1:
        [(monomial, coefficient)] = bottom.items()
        if all(atom[0] != "sum" for atom, _ in monomial):
            top = _multiply(top, {_UNIT: 1 / coefficient})
            for atom, exponent in monomial:
                top = _multiply(top, _atom(atom, -fmpq(*exponent)))
            return Form(top)
    return Form(top, bottom)


def _plus(left: Form, right: Form) -> Form:
    if left.bottom == right.bottom:
        return _quotient(_add(left.top, right.top), left.bottom)
    top = _add(_multiply(left.top, right.bottom), _multiply(right.top, left.bottom))
    return _quotient(top, _multiply(left.bottom, right.bottom))


def _times(left: Form, right: Form) -> Form:
    return _quotient(_multiply(left.top, right.top), _multiply(left.bottom, right.bottom))


def _factors(positive: Sum) -> list[tuple[Atom, Any]]:
    """A positive sum as a product of powers of positive atoms."""
    if len(positive) == 1:
        [(monomial, coefficient)] = positive.items()
        if all(atom[0] != "log" for atom, _ in monomial):
            factors = [(atom, fmpq(*exponent)) for atom, exponent in monomial]
            for integer, sign in ((coefficient.p, 1), (coefficient.q, -1)):
                spend(integer.bit_length())
                found = integer.factor() if integer.bit_length() <= 48 else [(integer, 1)]
                factors += [(("integer", int(prime)), fmpq(sign * count)) for prime, count in found]
            return factors
    return [(("sum", frozenset(positive.items())), fmpq(1))]


def _power(positive: Sum, exponent: Any) -> Form:
    result = Form(_ONE)
    for atom, own in _factors(positive):
        combined = own * exponent
        result = _times(result, Form(_atom(atom, combined)) if combined > 0 else Form(_ONE, _atom(atom, -combined)))
    return result


def _exp(form: Form) -> Form:
    result = Form(_ONE)
    for monomial, coefficient in form.top.items():
        logs = [atom[1] for atom, exponent in monomial if atom[0] == "log" and exponent == (1, 1)]
        if len(logs) == len(monomial) == 1 and form.bottom == _ONE:
            factor = _power(_thawed(logs[0]), coefficient)
        else:
            factor = Form(_atom(("exp", frozen(Form({monomial: fmpq(1)}, form.bottom))), coefficient))
        result = _times(result, factor)
    return result


def _log(positive: Sum) -> Form:
    result = Form({})
    for atom, exponent in _factors(positive):
        if atom[0] == "exp":
            logarithm = Form(*map(_thawed, atom[1]))
        else:
            logarithm = Form(_atom(("log", frozenset(_atom(atom, fmpq(1)).items())), fmpq(1)))
        result = _plus(result, _times(_lifted(exponent), logarithm))
    return result
