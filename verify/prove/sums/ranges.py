"""Sums and products moved to a standard range, from 1 to a limit with no constant added, with an unshifted index.

Once that is done, shifts, split-off terms and telescoping are identities between polynomials.
"""

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel import polynomial as p
from verify.kernel.normal import canonical, normal
from verify.kernel.polynomial import Polynomial
from verify.prove.context import GLANCE, Context, renamed
from verify.prove.derived import use
from verify.terms import INTEGER, Op, Term
from verify.terms import build as b
from verify.terms.binding import subterms

_MOST_PEELED = 12


def count(context: Context, total: Term) -> Theorem | None:
    if total.args[1] is not b.ONE:
        return None
    equation = use(context, "number of terms", m=total.args[2], n=total.args[3])
    return equation and renamed(equation, b.equal(total, equation.conclusion.args[1]))


def empty(context: Context, total: Term) -> Theorem | None:
    return k.empty_range(total) if context.prove(b.below(total.args[3], total.args[2]), GLANCE) else None


def _offsets(index: Term, places: list[Term]) -> list[tuple[int, Polynomial]]:
    """Each place that is ±index + offset."""
    found = []
    for place in places:
        offset = dict(normal(place))
        slope = offset.pop(((index, 1),), None)
        if (
            slope in (1, -1)
            and place.sort is INTEGER
            and all(index not in atom.free for part in offset for atom, _ in part)
        ):
            found.append((int(slope.p), offset))
    return found


def shift(context: Context, total: Term) -> Theorem | None:
    """Make the lowest index in the body the bound variable itself."""
    index, body = total.args[:2]
    nodes = [node for node in subterms(body) if index in node.free]
    indices = [place for node in nodes if node.op in (Op.APPLY, Op.ENTRY) for place in node.args[1:]]
    limits = [node.args[3] for node in nodes if node.op in (Op.SUM, Op.PRODUCT)]
    insides = [
        node.args[0] for node in nodes if node.op is Op.LOG or (node.op is Op.POWER and node.sort is not INTEGER)
    ]
    divisors = [node.args[1] for node in nodes if node.op is Op.DIVIDE]
    insides += (factor for node in subterms(*divisors) if node.op in (Op.MULTIPLY, Op.POWER) for factor in node.args)
    offsets = _offsets(index, indices) or _offsets(index, limits) or _offsets(index, insides + divisors)
    offsets = [(slope, offset) for slope, offset in offsets if p.to_term(offset, INTEGER).free <= total.free]
    if not offsets:
        return None
    forwards = [offset for slope, offset in offsets if slope > 0]
    if not forwards:
        return k.reindex(total, p.to_term(offsets[0][1], INTEGER), True)
    gaps = [p.as_number(p.subtract(offset, forwards[0])) for offset in forwards]
    if None in gaps:
        return None
    lowest = forwards[gaps.index(min(gaps))]  # type: ignore[type-var]
    return k.reindex(total, p.to_term(p.scale(lowest, -1), INTEGER), False) if lowest else None


def _split(context: Context, total: Term, middle: Term) -> Theorem | None:
    return context.settle(k.split_range(total, canonical(middle)[0]), GLANCE)


def _as_remainder(context: Context, total: Term, low: Term, high: Term, middle: Term, position: int) -> Theorem | None:
    """The sum as a longer one, from `low` to `high`, less the other of the two parts into which that splits."""
    whole = b.make(total.op, *total.args[:2], low, canonical(high)[0])
    if total.op is not Op.SUM or (equation := _split(context, whole, middle)) is None:
        return None
    other = context.vouch(equation).conclusion.args[1].args[position]
    return k.arithmetic(b.equal(total, b.subtract(whole, other)), ((b.number(-1), (equation,)),))


def align(context: Context, total: Term) -> Theorem | None:
    low, high = total.args[2:]
    if low is not b.ONE and high is not b.ZERO:
        if context.prove(b.at_most(low, b.ONE), GLANCE):
            equation = _split(context, total, b.ZERO)
        else:
            equation = _as_remainder(context, total, b.ONE, high, b.shifted(low, -1), 0)
        if equation:
            return equation
    excess = int(normal(high).get((), p.UNIT * 0).floor())
    if high.free and 0 < excess <= _MOST_PEELED:
        return _split(context, total, b.shifted(high, -excess))
    if high.free and 0 < -excess <= _MOST_PEELED:
        return _as_remainder(context, total, low, b.shifted(high, -excess), high, 1)
    return None
