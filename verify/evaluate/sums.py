"""A sum whose upper limit is unknown, as in a hypothesis about g_{1:t} for all t: `open_sum`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from flint import fmpq

from verify.evaluate.limits import NoValue, Unsettled
from verify.evaluate.numbers import NON_NEGATIVE, ONE, Scalar, is_concrete
from verify.evaluate.operations import added, scaled
from verify.evaluate.polynomials import symbols_of
from verify.evaluate.quantifiers import always
from verify.evaluate.symbolic import Symbolic, key_of
from verify.terms import Op, Term

if TYPE_CHECKING:
    from verify.evaluate.evaluator import Evaluator, Scope


def open_sum(evaluator: Evaluator, term: Term, scope: Scope, low: Scalar, high: Scalar) -> Any:
    """Exact if the terms are constant from some index on. Otherwise, if they are all defined, an unknown."""
    index, body = term.args[:2]
    if term.op is not Op.SUM or type(low) is not fmpq:
        raise Unsettled("a sum or product over an unknown range")
    last = max(low, fmpq(evaluator.settled + 1))
    if high < last:
        raise Unsettled("a sum that may be short")

    def at(value: Scalar) -> Any:
        return evaluator.value(body, {**scope, index: value})

    def later() -> Any:
        value = last + 1 + evaluator.period * evaluator.paths.unknown(NON_NEGATIVE)
        return [at(value + residue) for residue in range(evaluator.period) if value + residue <= high]

    result = evaluator.zero(term.sort, scope)
    for value in range(int(low.p), int(last.p) + 1):
        result = added(result, at(fmpq(value)))
    first = len(evaluator.paths.signs)
    cells = evaluator.paths.explore(later)
    if not any(isinstance(cell.outcome, NoValue) for cell in cells):
        parts = [part for cell in cells for part in cell.outcome]
        if len({key_of(part) for part in parts}) == 1 and _predates(parts[0], first):
            return added(result, scaled(ONE * high - last, parts[0]))
    if not _predates(result, first) or not always(evaluator, lambda: _predates(tuple(later()), None)):
        raise Unsettled("a sum whose terms may be undefined")
    others = frozenset((name, key_of(scope[name])) for name in body.free - {index} if name in scope)
    return evaluator.unknown(term.sort, scope, (index, body, key_of(low), key_of(high), others))


def _predates(value: Any, symbol: int | None) -> bool:
    """Whether the value is finite and, given a symbol, mentions only unknowns that were made before it."""
    if type(value) is tuple:
        return all(_predates(part, symbol) for part in value)
    if type(value) is Symbolic:
        return symbol is None or all(other < symbol for other in symbols_of(value.top, value.bottom))
    return is_concrete(value)
