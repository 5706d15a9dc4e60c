"""Small moves that many methods make, each a few kernel rules."""

from collections.abc import Callable, Sequence

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel.defined import opposite
from verify.kernel.theorem import same
from verify.prove.clauses import library_clauses
from verify.prove.context import GLANCE, Context
from verify.prove.matching import bind
from verify.terms import Op, Term
from verify.terms import build as b
from verify.terms.binding import fresh, replace
from verify.terms.sorts import fits


def _hole(old: Term, new: Term, formula: Term) -> Term:
    return fresh(b.variable("□", old.sort if fits(new.sort, old.sort) else new.sort), formula.free | new.free)


def rewritten(theorem: Theorem, equation: Theorem) -> Theorem:
    """The theorem with the equation's right side put for its left."""
    old, new = equation.conclusion.args
    hole = _hole(old, new, theorem.conclusion)
    return k.rewrite(equation, hole, replace(theorem.conclusion, old, hole), theorem)


def continued(first: Theorem, equation: Theorem) -> Theorem:
    """From a = b, the equation a = b′, where b′ is b rewritten by `equation`."""
    (left, right), (old, new) = first.conclusion.args, equation.conclusion.args
    hole = _hole(old, new, first.conclusion)
    return k.rewrite(equation, hole, b.equal(left, replace(right, old, hole)), first)


def suffices(goal: Term, *equations: Theorem) -> Theorem:
    """goal′ ⇒ goal, where goal′ is the goal rewritten by the equations."""
    theorem = k.discharge(goal, k.assume(goal))
    for equation in equations:
        old, new = equation.conclusion.args
        hole = _hole(old, new, theorem.conclusion)
        template = replace(theorem.conclusion.args[0], old, hole)
        theorem = k.rewrite(equation, hole, b.make(Op.IMPLIES, template, goal), theorem)
    return theorem


def via(context: Context, implication: Theorem | None, effort: int) -> Theorem | None:
    """The implication's conclusion, by proving its premise."""
    premise = implication and context.prove(implication.conclusion.args[0], effort)
    return implication and premise and k.modus_ponens(implication, premise)


def symmetric(equation: Theorem) -> Theorem:
    return k.arithmetic(b.equal(*reversed(equation.conclusion.args)), ((b.number(-1), (equation,)),))


def reflexive(term: Term) -> Theorem:
    return k.arithmetic(b.equal(term, term))


def by_cases(
    context: Context, goal: Term, split: Theorem, branch: Callable[[Context], Theorem | None]
) -> Theorem | None:
    """The goal, by `branch` under each alternative of the disjunction `split`."""
    branches = []
    for option in split.conclusion.args:
        inside = context.assuming(option)
        inside.splits = context.splits + 1
        if (theorem := inside.settle(branch(inside), GLANCE)) is None:
            return None
        branches.append(theorem)
    return k.cases(goal, split, *branches)


def by_contradiction(goal: Term, absurdity: Theorem) -> Theorem:
    """The goal, from a proof of FALSE that assumes its opposite."""
    assert absurdity.conclusion is b.FALSE
    return k.cases(goal, k.excluded_middle(goal), k.assume(goal), k.cases(goal, absurdity))


def denial(goal: Term) -> Theorem:
    return k.assume(opposite(goal))


def use(
    context: Context, name: str, given: Sequence[Theorem] = (), effort: int = GLANCE, part: int = 0, **values: Term
) -> Theorem | None:
    """A library fact at these values of its variables, named without backslashes. Dimensions follow from the values.

    Each premise is one of `given`, or is proved with `effort`. `part` picks one relation of a chain.
    """

    def show(premise: Term) -> Theorem | None:
        ready = next((theorem for theorem in given if same(theorem.conclusion, premise)), None)
        return ready or context.prove(premise, effort)

    return use_showing(context, name, show, part, **values)


def use_showing(
    context: Context, name: str, show: Callable[[Term], Theorem | None], part: int = 0, /, **values: Term
) -> Theorem | None:
    """As `use`, for a caller that knows how to prove the premises."""
    fact = context.search.library.facts.get(name)
    for formula in fact.formulas if fact else ():
        clause = library_clauses(formula)[part]
        binding: dict[Term, Term] | None = {}
        for variable in clause.shape.variables:
            if binding is not None and (value := values.get(variable.name.lstrip("\\"))) is not None:
                binding = bind(variable, value, binding)
        if binding is not None:
            theorem = clause.instance(binding, show)
            return theorem and context.vouch(theorem)
    return None
