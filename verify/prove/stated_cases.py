"""A claim that has been shown under each of several conditions, which cover everything. Entry: `by_stated_cases`."""

from functools import partial

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel.defined import OPPOSITE, opposite
from verify.kernel.theorem import same
from verify.prove.clauses import Clause
from verify.prove.context import DIRECT, GLANCE, Context, renamed
from verify.prove.derived import by_cases
from verify.terms import Term
from verify.terms import build as b


def _decide(context: Context, goal: Term, cases: list[Clause]) -> Theorem | None:
    """Split on the conditions of the first case that is still possible, until one case holds or none can."""
    for position, case in enumerate(cases):
        unsure = [premise for premise in case.shape.premises if not context.prove(premise, GLANCE)]
        if not unsure:
            theorem = case.instance({}, lambda premise: context.prove(premise, GLANCE))
            return theorem and renamed(theorem, goal)
        if not any(context.prove(opposite(premise), GLANCE) for premise in unsure):
            split = k.excluded_middle(unsure[0])
            return by_cases(context, goal, split, partial(_decide, goal=goal, cases=cases[position:]))
    absurdity = context.prove(b.FALSE, DIRECT)
    return absurdity and k.cases(goal, absurdity)


def by_stated_cases(context: Context, goal: Term, effort: int) -> Theorem | None:
    cases = [
        clause
        for clause in context.clauses
        if not clause.shape.variables
        and same(clause.shape.conclusion, goal)
        and all(premise.op in OPPOSITE and premise.args[0].sort.scalar for premise in clause.shape.premises)
    ]
    return _decide(context, goal, cases) if len(cases) > 1 else None
