"""Finds the pattern that dots stand for, in a_1 + … + a_n and x_1, …, x_T. Entry: `pattern`."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from verify.read.context import Context
from verify.read.errors import Misread
from verify.read.nodes import Node
from verify.terms import INTEGER, Op, SortError, Term, build
from verify.terms.binding import fresh


@dataclass
class Pattern:
    """`body` for `index` from `low` to `high`, with the written terms that come `before` and `after` that run."""

    index: Term
    body: Term
    low: Term
    high: Term
    before: list[Term]
    after: list[Term]


def offset(term: Term) -> tuple[Term | None, int]:
    """`t + 1` as (t, 1), and a whole number as (None, it)."""
    if term.op is Op.NUMBER and term.sort is INTEGER:
        return None, int(term.value)
    if term.op is Op.NEGATE and offset(term.args[0])[0] is None:
        return None, -offset(term.args[0])[1]
    if term.op is Op.ADD:
        parts = [offset(arg) for arg in term.args]
        bases = [base for base, _ in parts if base]
        if len(bases) < 2:
            return bases[0] if bases else None, sum(shift for _, shift in parts)
    return term, 0


def moved(term: Term, by: int) -> Term:
    base, shift = offset(term)
    return build.shifted(base, shift + by) if base else build.number(shift + by)


def _generalise(first: Term, last: Term, index: Term, ends: list[Term]) -> Term | None:
    """What two terms share, with `index` where they differ. `ends` takes the first such pair."""
    if first is last:
        return first
    if (
        first.op is last.op
        and len(first.args) == len(last.args) > 0
        and not (first.op is Op.ADD and first.sort is INTEGER)
    ):
        args = [_generalise(one, other, index, ends) for one, other in zip(first.args, last.args, strict=True)]
        return build.make(first.op, *(arg for arg in args if arg)) if all(args) else None
    if last.op is Op.POWER and last.args[0] is first and first.op is not Op.NUMBER:
        return _generalise(build.power(first, build.ONE), last, index, ends)
    first, last = (term.args[0] if term.op is Op.INDEX else term for term in (first, last))
    if not (first.sort is INTEGER and last.sort.scalar):
        return None
    if last.sort is INTEGER and (base := offset(last)[0]) and base.op is not Op.VARIABLE and base.op is not Op.MULTIPLY:
        return None
    ends += [] if ends else [first, last]
    shift = offset(first)[1] - offset(ends[0])[1]
    same = (moved(ends[0], shift), moved(ends[1], shift)) == (moved(first, 0), moved(last, 0))
    return build.shifted(index, shift) if same else None


def _distance(term: Term, anchor: Term, far: Term, index: Term) -> Fraction | None:
    """How many places `term` lies from `anchor`, if it has the pattern that runs from there to `far`."""
    mine: list[Term] = []
    theirs: list[Term] = []
    if (
        _generalise(term, far, index, mine) is _generalise(anchor, far, index, theirs)
        and mine
        and theirs
        and offset(mine[0])[0] is offset(theirs[0])[0]
    ):
        return Fraction(offset(mine[0])[1] - offset(theirs[0])[1])
    return None


def pattern(context: Context, nodes: list[Node]) -> Pattern:
    cuts = [number for number, node in enumerate(nodes) if node.kind == "dots"]
    at = nodes[cuts[0]].start
    unclear = Misread("the pattern that the dots stand for is not clear", "Write it with \\sum or a range.", at)
    if len(cuts) > 1 or not 0 < cuts[0] < len(nodes) - 1:
        raise unclear
    before, after = ([context.term(node) for node in side] for side in (nodes[: cuts[0]], nodes[cuts[0] + 1 :]))
    first, last = before.pop(), after.pop(0)
    index = fresh(context.scope.bound_variable("i", INTEGER), first.free | last.free)
    ends: list[Term] = []
    try:
        body = _generalise(first, last, index, ends)
        if body is None or not ends:
            raise unclear
        low, high = ends
        while before and (distance := _distance(before[-1], first, last, index)) is not None:
            if distance != -1:
                raise unclear
            first, low = before.pop(), moved(low, -1)
        while after:
            further: list[Term] = []
            if _generalise(first, after[0], index, further) is not body or further[1:] != [moved(high, 1)]:
                break
            del after[0]
            high = further[1]
    except SortError:
        raise unclear from None
    if (base := offset(high)[0]) and base.op is Op.MULTIPLY and body is index and offset(low)[1] != 1:
        raise unclear
    return Pattern(index, body, low, build.index(high), before, after)


def tabulated(context: Context, nodes: list[Node]) -> Term:
    """The vector (v_1, …, v_k)."""
    run = pattern(context, nodes)
    if run.low is not build.ONE or run.before or run.after:
        raise Misread("these entries do not count from 1", "Write (v_1, \\dots, v_k).", nodes[0].start)
    return build.make(Op.TABULATE, run.index, run.body, run.high)
