"""Decides whether equations only name something, or could also state a fact. Entry: `is_definition`.

They only name if no term is given twice and each is given by earlier ones, for then they have a solution whatever
values the older names take. The soundness of every proof that cites a Definition rests on this.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from verify.read.binders import limits
from verify.read.ellipses import offset
from verify.read.scope import OMEGA, Range
from verify.terms import BINDERS, INTEGER, Op, Term


@dataclass(frozen=True)
class Rule:
    """`left` = `right` over `ranges`. `left` is made of `variable`, and has an `index` if that is a sequence."""

    variable: Term
    index: Term | None
    ranges: list[Range]
    left: Term
    right: Term


def _parameters(left: Term, variable: Term) -> list[Term] | None:
    found: list[Term] = []
    while left is not variable:
        if left.op not in (Op.APPLY, Op.ENTRY):
            return None
        found[:0] = [arg for arg in left.args[1:] if arg is not OMEGA]
        left = left.args[0]
    return found


def _is_explicit(rule: Rule, defined: Collection[Term]) -> bool:
    """Whether each value of the bound variables gives a different term on the left."""
    parameters = _parameters(rule.left, rule.variable)
    if parameters is None or any(
        given.condition and not given.condition.free.isdisjoint(defined) for given in rule.ranges
    ):
        return False
    if rule.index:
        base = offset(parameters[0])[0]
        parameters[:1] = [base] if base else []
    bound = [given.variable for given in rule.ranges]
    random = OMEGA not in rule.right.free or OMEGA in rule.left.free
    return random and len(set(parameters)) == len(parameters) == len(bound) and set(parameters) == set(bound)


def start(rule: Rule) -> tuple[bool, int | None]:
    """Whether a rule gives a run of terms, and the first index that it gives, if that is a number."""
    base, shift = offset(rule.index) if rule.index else (None, 0)
    if base is None:
        return False, shift
    low = next((limits(given)[0] for given in rule.ranges if given.variable is base), None)
    return True, offset(low)[1] + shift if low and offset(low)[0] is None else None


def _uses(
    term: Term, defined: Collection[Term], highs: dict[Term, Term | None]
) -> Iterator[tuple[Term, Term | None, int | None]]:
    """Each use of a defined name, with the highest index that it may have, as a base and a shift."""
    if term.free.isdisjoint(defined):
        return
    if term in defined:
        yield term, None, None
        return
    rest = term.args
    if term.op is Op.APPLY and term.args[0] in defined and term.args[0].sort.parts[0] is INTEGER:
        base, shift = offset(term.args[1])
        seen = set()
        while base and base in highs and base not in seen and (high := highs[base]):
            seen.add(base)
            base, shift = offset(high)[0], shift + offset(high)[1]
        yield term.args[0], base, None if base in highs else shift
        rest = term.args[1:]
    elif term.op in BINDERS:
        bound, reach = term.args[0], BINDERS[term.op]
        inner = {name: None if high and bound in high.free else high for name, high in highs.items()}
        inner[bound] = term.args[3] if term.op in (Op.SUM, Op.PRODUCT) and bound not in term.args[3].free else None
        for arg in term.args[1:reach]:
            yield from _uses(arg, defined, inner)
        rest = term.args[reach:]
    for arg in rest:
        yield from _uses(arg, defined, highs)


def overlap(one: Rule, other: Rule) -> bool:
    if one.variable is not other.variable:
        return False
    (runs, first), (other_runs, other_first) = start(one), start(other)
    if first is None or other_first is None or (runs and other_runs):
        return True
    return other_first >= first if runs else first >= other_first if other_runs else first == other_first


def _needs(rule: Rule, rules: list[Rule], defined: Collection[Term]) -> set[int] | None:
    """The rules that must be applied first at the same index, or None if the rule may look ahead."""
    needed: set[int] = set()
    runs, first = start(rule)
    mine, shift = offset(rule.index) if rule.index else (None, 0)
    for variable, base, at in _uses(rule.right, defined, {}):
        theirs = [(number, other) for number, other in enumerate(rules) if other.variable is variable]
        if not theirs[0][1].index:
            needed.update(number for number, _ in theirs)
            continue
        if rule.index is None or at is None or first is None or base not in (mine, None):
            return None
        level = shift if base else first
        if at > level:
            return None
        for number, other in theirs if at == level else ():
            other_runs, other_first = start(other)
            before = other_first is not None and (
                other_first > first and not runs if other_runs else other_first < first
            )
            needed.update(() if before else (number,))
    return needed


def is_definition(rules: list[Rule]) -> bool:
    defined = {rule.variable for rule in rules}
    if not all(_is_explicit(rule, defined) for rule in rules):
        return False
    if any(overlap(one, other) for number, one in enumerate(rules) for other in rules[:number]):
        return False
    order: TopologicalSorter[int] = TopologicalSorter()
    for number, rule in enumerate(rules):
        needed = _needs(rule, rules, defined)
        if needed is None:
            return False
        order.add(number, *needed)
    try:
        order.prepare()
    except CycleError:
        return False
    return True
