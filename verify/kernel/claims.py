"""From a statement as its author means it to a formula of the kernel's logic.

Two things differ. The kernel calls an undefined relation false, where an author asks for everything to be defined:
`obligations` lists that. And the kernel's suprema are real numbers, where an author's may be infinite: `finite` bridges
that, always towards a stronger claim and a weaker hypothesis.
"""

from collections.abc import Callable, Sequence
from functools import cache

from verify.kernel.defined import OPPOSITE, conditions, exists_extremum, opposite, reach, throughout
from verify.terms import BINDERS, EXTREMA, ORDERINGS, Op, Term
from verify.terms import build as b
from verify.terms.binding import body_at, subterms

_UNBOUNDED = (Op.SUPREMUM, Op.INFIMUM)


def _test(term: Term) -> Term | None:
    """The formula that describes a set, limits an extremum or chooses a case."""
    position = 2 if term.op in EXTREMA else {Op.SET: 1, Op.IF: 0}.get(term.op)
    return None if position is None else term.args[position]


def core(formula: Term) -> Term:
    """The statement under a formula's quantifiers and premises."""
    while formula.op in (Op.FORALL, Op.IMPLIES):
        formula = formula.args[1]
    return formula


@cache
def needs_of_tests(term: Term) -> tuple[Term, ...]:
    """To the kernel an undefined test is false, but {y : y ≤ 1/x} still asks for x ≠ 0. {y : 1/y ≤ 1} asks nothing."""
    found: list[Term] = []
    if term.op is Op.IF:
        test, then, otherwise = term.args
        found += needs_of_tests(test) if test.op in OPPOSITE else obligations(test)
        found += (b.implies(test, need) for need in needs_of_tests(then))
        found += (b.implies(opposite(test), need) for need in needs_of_tests(otherwise))
    elif term.op in BINDERS:
        bound, within = reach(term)
        described = body_at(term, bound) if term.op is Op.SET else within if term.op in EXTREMA else b.TRUE
        found += (b.forall(bound, need) for need in obligations(described) if bound not in core(need).free)
        if term.op is not Op.SET:
            found += throughout(bound, within, needs_of_tests(body_at(term, bound)))
        found += (need for arg in term.args[BINDERS[term.op] :] for need in needs_of_tests(arg))
    else:
        found += (need for arg in term.args for need in needs_of_tests(arg))
    return tuple(dict.fromkeys(found))


def _all_needs(relation: Term) -> tuple[Term, ...]:
    return (*needs_of_tests(relation), *conditions(relation))


def obligations(formula: Term, needs: Callable[[Term], Sequence[Term]] = _all_needs) -> list[Term]:
    """What must hold for every part of the formula to be defined. A part is read given the parts before it."""
    match formula.op:
        case Op.FORALL:
            return [b.forall(formula.args[0], condition) for condition in obligations(formula.args[1], needs)]
        case Op.IMPLIES:
            given, then = formula.args
            stated = b.conjuncts(given)
            later = [b.implies(given, need) for need in obligations(then, needs) if need not in stated]
            return obligations(given, needs) + later
        case Op.AND if not any(part.op is Op.IMPLIES for part in formula.args):
            found: list[Term] = []
            for position, part in enumerate(formula.args):
                found += (
                    b.implies(b.conjunction(*formula.args[:position]), need)
                    for need in obligations(part, needs)
                    if need not in found
                )
            return found
        case Op.AND | Op.OR:
            return list(dict.fromkeys(need for part in formula.args for need in obligations(part, needs)))
        case Op.EXISTS:
            return []
    return list(needs(formula))


def may_be_infinite(formula: Term) -> bool:
    return formula.height > 0 and any(node.op in _UNBOUNDED for node in subterms(formula))


@cache
def is_faithful(formula: Term) -> bool:
    """Whether `finite` can bridge the formula. It cannot where an infinite supremum would decide a test."""
    return not may_be_infinite(formula) or not any(map(may_be_infinite, filter(None, map(_test, subterms(formula)))))


def finiteness(formula: Term) -> set[Term]:
    """The conditions that only say that a supremum or infimum is finite. Without them a claim is still defined."""
    extrema = [node for node in subterms(formula) if node.op in EXTREMA] if may_be_infinite(formula) else []
    attained = {exists_extremum(node) for node in extrema if node.op not in _UNBOUNDED}
    return {exists_extremum(node) for node in extrema} - attained


def _added(term: Term, sign: int) -> list[tuple[Term, int]]:
    """The suprema and infima that are plain summands, each with 1 if its being infinite would send the sum up."""
    if term.op in _UNBOUNDED:
        return [(term, sign if term.op is Op.SUPREMUM else -sign)]
    if term.op in (Op.ADD, Op.NEGATE):
        return [found for arg in term.args for found in _added(arg, -sign if term.op is Op.NEGATE else sign)]
    return []


def _outermost(term: Term) -> list[Term]:
    return [term] if term.op in _UNBOUNDED else [found for arg in term.args for found in _outermost(arg)]


def finite(formula: Term, claimed: bool) -> Term:
    """A formula that implies the author's if `claimed`, and that the author's implies if not."""
    if not may_be_infinite(formula):
        return formula
    if formula.op in (Op.AND, Op.OR):
        return b.make(formula.op, *(finite(part, claimed) for part in formula.args))
    if formula.op is Op.IMPLIES:
        return b.make(Op.IMPLIES, finite(formula.args[0], not claimed), finite(formula.args[1], claimed))
    if formula.op in (Op.FORALL, Op.EXISTS):
        return b.make(formula.op, formula.args[0], finite(formula.args[1], claimed))
    every = _outermost(formula)
    plain = not any(may_be_infinite(part) for term in every for part in term.args[1 : BINDERS[term.op]])
    large, small = formula.args[::-1] if formula.op in (Op.AT_MOST, Op.BELOW) else (formula.args[0], formula.args[-1])
    above, below = _added(large, 1), _added(small, -1)
    if claimed and formula.op is Op.EQUAL and above and below:
        return b.conjunction(finite(b.at_most(large, small), claimed), finite(b.at_least(large, small), claimed))
    if claimed:
        # An infinite term that can only help makes the relation true, unless it meets another of the other sign.
        mixed = any(len({sign for _, sign in side}) > 1 for side in (above, below))
        helpful = [term for term, sign in above + below if sign > 0]
        certain = len(helpful) == len(every) or (formula.op in (Op.AT_MOST, Op.AT_LEAST) and not mixed)
        if plain and certain and formula.op in ORDERINGS and len(above + below) == len(every):
            return b.implies(b.conjunction(*map(exists_extremum, helpful)), formula)
        return formula
    if plain and len(every) == len(above + below) == 1:
        if formula.op is Op.EQUAL:
            return formula
        if formula.op in ORDERINGS and (above + below)[0][1] < 0:
            return b.implies(b.exists(*reach(every[0])), formula)
    return b.implies(b.conjunction(*conditions(formula)), formula)
