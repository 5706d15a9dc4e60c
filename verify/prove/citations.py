"""A theorem used with its own letters, as when a proof goes on in the setting of a lemma. Entry: `by_citation`.

Matching cannot find a variable that only a theorem's hypotheses mention, but its name can. The theorems are the
document's, and the library facts that a library proof names in “quotes”.
"""

from verify.kernel import Theorem
from verify.kernel.theorem import same
from verify.prove.clauses import Clause, library_clauses
from verify.prove.context import DIRECT, GLANCE, Context, operators, renamed
from verify.prove.matching import Binding, bind, fill
from verify.terms import Term
from verify.terms.binding import ordered

_FEWEST_VARIABLES = 3


def _by_name(context: Context, clause: Clause) -> Binding | None:
    """Dimensions need not have the same names, since they follow from the other values."""
    named = {variable.name: variable for variable in ordered(context.variables)}
    sizes = frozenset().union(*(variable.sort.free for variable in clause.shape.variables))
    binding: Binding | None = {}
    for variable in clause.shape.variables:
        if binding is not None and variable not in sizes:
            binding = bind(variable, named[variable.name], binding) if variable.name in named else None
    return binding


def by_citation(context: Context, goal: Term, effort: int) -> Theorem | None:
    library = context.search.library
    cited = (clause for name in library.cited for clause in library_clauses(library.facts[name].formula))
    stated = (clause for clause in reversed(context.clauses) if len(clause.shape.variables) >= _FEWEST_VARIABLES)

    def show(premise: Term) -> Theorem | None:
        return context.prove(premise, GLANCE) or context.prove(premise, DIRECT)

    for clause in (*cited, *stated):
        binding = _by_name(context, clause) if operators(clause.shape.conclusion) == operators(goal) else None
        if (
            binding
            and same(fill(clause.shape.conclusion, binding), goal)
            and (theorem := clause.instance(binding, show))
        ):
            return renamed(context.vouch(theorem), goal)
    return None
