"""The facts that a library proof names in “quotes”, at the proof's own variables of the same names. Entry: `by_citation`."""

from verify.kernel import Theorem
from verify.kernel.theorem import same
from verify.prove.clauses import library_clauses
from verify.prove.context import DIRECT, Context, operators, renamed
from verify.prove.derived import use
from verify.terms import Term
from verify.terms.binding import ordered


def by_citation(context: Context, goal: Term, effort: int) -> Theorem | None:
    for name in context.search.library.cited:
        fact = context.search.library.facts[name]
        values = {variable.name.lstrip("\\"): variable for variable in ordered(context.variables)}
        [clause] = library_clauses(fact.formula)
        sizes = frozenset().union(*(variable.sort.free for variable in clause.shape.variables))
        wanted = {variable.name.lstrip("\\") for variable in clause.shape.variables if variable not in sizes}
        if wanted <= values.keys() and operators(clause.shape.conclusion) == operators(goal):
            theorem = use(context, name, (), DIRECT, 0, **{key: values[key] for key in wanted})
            if theorem and same(theorem.conclusion, goal):
                return renamed(theorem, goal)
    return None
