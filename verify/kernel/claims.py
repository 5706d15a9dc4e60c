"""From a statement as its author means it to a formula of the kernel's logic.

Two things differ. The kernel calls an undefined relation false, where an author asks for everything to be defined:
`obligations` lists that. And the kernel's suprema are real numbers, where an author's may be infinite: `finite` bridges
that, always towards a stronger claim and a weaker hypothesis.
"""

from verify.kernel.defined import conditions, exists_extremum, reach
from verify.terms import BINDERS, ORDERINGS, Op, Term
from verify.terms import build as b
from verify.terms.binding import subterms

_UNBOUNDED = (Op.SUPREMUM, Op.INFIMUM)


def obligations(formula: Term) -> list[Term]:
    """What must hold for every part of the formula to be defined. A part is read given the parts before it."""
    match formula.op:
        case Op.FORALL:
            return [b.forall(formula.args[0], condition) for condition in obligations(formula.args[1])]
        case Op.IMPLIES:
            given, then = formula.args
            stated = b.conjuncts(given)
            return obligations(given) + [b.implies(given, need) for need in obligations(then) if need not in stated]
        case Op.AND if not any(part.op is Op.IMPLIES for part in formula.args):
            found: list[Term] = []
            for position, part in enumerate(formula.args):
                found += (
                    b.implies(b.conjunction(*formula.args[:position]), need)
                    for need in obligations(part)
                    if need not in found
                )
            return found
        case Op.AND | Op.OR:
            return list(dict.fromkeys(need for part in formula.args for need in obligations(part)))
        case Op.EXISTS:
            return []
    return list(conditions(formula))


def may_be_infinite(formula: Term) -> bool:
    return formula.height > 0 and any(node.op in _UNBOUNDED for node in subterms(formula))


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
