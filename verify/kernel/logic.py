"""The logic: connectives, quantifiers, equality and induction.

A rule that needs a term to be defined does not ask for a proof: it adds the conditions to the hypotheses of its
result, from where `cut` removes them. Whatever is never removed is a proviso.
"""

from verify.kernel.defined import OPPOSITE, conditions, opposite
from verify.kernel.normal import canonical
from verify.kernel.theorem import Sequent, Theorem, joint, parts, require, rule, shows
from verify.terms import CONNECTIVES, INTEGER, Op, Term
from verify.terms import build as b
from verify.terms.binding import body_at, substitute


@rule
def assume(formula: Term) -> Sequent:
    return frozenset([formula]), formula


@rule
def cut(lemma: Theorem, theorem: Theorem) -> Sequent:
    """Replace a hypothesis by its proof."""
    return joint([lemma], joint([theorem]) - {lemma.conclusion}), theorem.conclusion


@rule
def discharge(formula: Term, theorem: Theorem) -> Sequent:
    return joint([theorem]) - {formula}, b.make(Op.IMPLIES, formula, theorem.conclusion)


@rule
def modus_ponens(implication: Theorem, premise: Theorem) -> Sequent:
    given, then = parts(implication.conclusion, Op.IMPLIES)
    shows(premise, given)
    return joint([implication, premise]), then


@rule
def conjoin(*premises: Theorem) -> Sequent:
    return joint(premises), b.make(Op.AND, *(premise.conclusion for premise in premises))


@rule
def conjunct(theorem: Theorem, position: int) -> Sequent:
    return joint([theorem]), parts(theorem.conclusion, Op.AND)[position]


@rule
def disjoin(formula: Term, position: int, premise: Theorem) -> Sequent:
    shows(premise, parts(formula, Op.OR)[position])
    return joint([premise]), formula


@rule
def cases(goal: Term, alternatives: Theorem, *branches: Theorem) -> Sequent:
    """Each branch proves the goal from its alternative. With no alternative at all, this is ex falso."""
    options = parts(alternatives.conclusion, Op.OR)
    require(len(options) == len(branches), "every case needs a branch")
    hypotheses = joint([alternatives])
    for option, branch in zip(options, branches, strict=True):
        shows(branch, goal)
        hypotheses |= joint([branch]) - {option}
    return hypotheses, goal


@rule
def excluded_middle(formula: Term) -> Sequent:
    return frozenset(conditions(formula) if formula.op in OPPOSITE else ()), b.make(Op.OR, formula, opposite(formula))


@rule
def generalise(variable: Term, theorem: Theorem) -> Sequent:
    require(
        all(variable not in hypothesis.free for hypothesis in theorem.hypotheses), "a hypothesis fixes the variable"
    )
    return joint([theorem]), b.make(Op.FORALL, variable, theorem.conclusion)


@rule
def instantiate(theorem: Theorem, value: Term) -> Sequent:
    parts(theorem.conclusion, Op.FORALL)
    return joint([theorem], conditions(value)), body_at(theorem.conclusion, value)


@rule
def exhibit(formula: Term, value: Term, premise: Theorem) -> Sequent:
    parts(formula, Op.EXISTS)
    shows(premise, body_at(formula, value))
    return joint([premise], conditions(value)), formula


@rule
def obtain(theorem: Theorem) -> Sequent:
    """From ∃x φ(x), φ of "some x such that φ(x)". That term needs no fresh name, so there is none to escape."""
    some = b.make(Op.SOME, *parts(theorem.conclusion, Op.EXISTS))
    return joint([theorem]), body_at(some, some)


@rule
def rewrite(equation: Theorem, hole: Term, template: Term, premise: Theorem) -> Sequent:
    """From a = b and the template with a in its hole, the template with b there."""
    old, new = parts(equation.conclusion, Op.EQUAL)
    require(all(hole not in name.sort.free for name in template.free), "a dimension cannot be rewritten")
    shows(premise, substitute(template, {hole: old}))
    return joint([equation, premise]), substitute(template, {hole: new})


@rule
def restate(formula: Term, premise: Theorem) -> Sequent:
    """The same formula with other bound names or, if it is atomic, with other terms of the same normal form."""
    if formula.op in CONNECTIVES or premise.conclusion.op in CONNECTIVES:
        shows(premise, formula)
        return joint([premise]), formula
    (new, new_needs), (old, old_needs) = canonical(formula), canonical(premise.conclusion)
    require(new is old, "the two formulas have different normal forms")
    return joint([premise], (*conditions(formula), *new_needs, *old_needs)), formula


@rule
def normalise(term: Term) -> Sequent:
    """A term equals its normal form."""
    standard, wanted = canonical(term)
    return frozenset((*conditions(term), *wanted)), b.equal(term, standard)


@rule
def definedness(condition: Term, premise: Theorem) -> Sequent:
    """A true atomic formula is defined."""
    atomic = premise.conclusion.op not in CONNECTIVES
    require(atomic and condition in conditions(premise.conclusion), "the premise does not need this condition")
    return joint([premise]), condition


@rule
def meaning(term: Term) -> Sequent:
    """What membership of a described set, a definition by cases, or being an integer comes to."""
    if term.op is Op.MEMBER and term.args[1].op is Op.SET:
        result = b.iff(term, body_at(term.args[1], term.args[0]))
    elif term.op is Op.IF:
        test, then, otherwise = term.args
        results = (test, b.equal(term, then)), (opposite(test), b.equal(term, otherwise))
        result = b.conjunction(*(b.make(Op.IMPLIES, *pair) for pair in results))
    else:
        require(term.op is Op.IS_INTEGER and term.args[0].sort is INTEGER, "this has no meaning to unfold")
        result = term
    return frozenset(conditions(term)), result


@rule
def induction(goal: Term, base: Theorem, step: Theorem) -> Sequent:
    """∀n. k ≤ n ⇒ φ(n), from φ(k) and ∀n. k ≤ n ⇒ φ(n) ⇒ φ(n + 1)."""
    counter, body = parts(goal, Op.FORALL)
    within, claim = parts(body, Op.IMPLIES)
    start, end = parts(within, Op.AT_MOST)
    require(end is counter and counter not in start.free, "the range must be k ≤ n, for a fixed k")
    require(counter.sort is INTEGER and start.sort is INTEGER, "induction runs over integers")
    shows(base, substitute(claim, {counter: start}))
    following = substitute(claim, {counter: b.shifted(counter, 1)})
    shows(step, b.forall(counter, b.make(Op.IMPLIES, claim, following), within))
    return joint([base, step]), goal
