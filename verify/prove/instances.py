"""Instances of quantified facts at the terms of a step. Entries: `instances`, and `backwards` for a predicate."""

from collections.abc import Iterable, Iterator
from itertools import islice

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel.defined import opposite
from verify.kernel.normal import canonical, normal
from verify.prove.algebra.rows import is_arithmetic, is_linear_in_integers, oriented
from verify.prove.clauses import Clause
from verify.prove.context import GLANCE, Context, renamed
from verify.prove.matching import Binding, Pool, bindings, fill, match
from verify.terms import Op, SortError, Term
from verify.terms import build as b

_PREMISE_SHARE = 0.06

# A fact with one of these in its premises is of no use unless the step or its context has it too.
_SUBJECTS = frozenset({Op.SIMPLEX, Op.CONVEX, Op.STRONGLY_CONVEX, Op.SMOOTH, Op.LIPSCHITZ, Op.SUBDIFFERENTIAL})


def instance(context: Context, clause: Clause, binding: Binding, effort: int = GLANCE) -> Theorem | None:
    """The clause at these values, with its premises proved and its values defined."""
    values = tuple(canonical(binding[name])[0] for name in clause.shape.variables)
    tried: dict[tuple[Clause, tuple[Term, ...]], Theorem | int] = context.remember("instances", dict)
    earlier = tried.get((clause, values), -1)
    if isinstance(earlier, Theorem) or earlier >= effort:
        return earlier if isinstance(earlier, Theorem) else None
    tried[clause, values] = effort
    context.search.spend(5)

    def show(premise: Term) -> Theorem | None:
        if clause.from_library and premise.op is Op.MEMBER and premise.args[1].op is Op.SIMPLEX:
            circular = any(goal is premise for _, goal in context.search.in_progress)
            if circular or not may_be_a_member(context, premise.args[0]):
                return None
        if (theorem := context.prove(premise, GLANCE)) or not effort:
            return theorem
        # A premise that is a range, or is plainly false, gains nothing from a deeper search.
        missing = [part for part in b.conjuncts(premise) if not context.prove(part, GLANCE)]
        for part in filter(is_arithmetic, missing):
            if is_linear_in_integers(normal(oriented(part)[0])) or context.prove(opposite(part), GLANCE):
                return None
        search, nested = context.search, context.search.in_a_premise
        search.in_a_premise = True
        try:
            return search.within(_PREMISE_SHARE, lambda: context.prove(premise, effort))
        finally:
            search.in_a_premise = nested

    try:
        theorem = context.settle(clause.instance(binding, show), GLANCE)
    except (k.Rejected, k.TooLarge, SortError):
        return None
    if theorem:
        tried[clause, values] = context.vouch(theorem)
    return theorem


def may_be_a_member(context: Context, vector: Term) -> bool:
    """Whether to ask if the vector lies in a set. A mere name does only if a fact puts it in one or gives its value."""

    def name(term: Term) -> Term:
        return term.args[0] if term.op is Op.APPLY else term

    def named() -> frozenset[Term]:
        facts = [fact.conclusion for fact in (*context.predicates, *context.relations)]
        facts += (clause.shape.conclusion for clause in context.clauses)
        return frozenset(name(fact.args[0]) for fact in facts if fact.op in (Op.MEMBER, Op.EQUAL))

    # A difference of two points is a direction.
    weights = normal(vector)
    if len(weights) > 1 and all(len(monomial) == 1 for monomial in weights) and not sum(weights.values()):
        return False
    plain = vector.op in (Op.VARIABLE, Op.APPLY, Op.ONES, Op.SUM, Op.GRADIENT)
    plain = plain or (vector.op is Op.MULTIPLY and not vector.args[0].sort.scalar)
    return not plain or name(vector) in context.remember("members", named)


def applicable(context: Context, clause: Clause) -> bool:
    missing = (clause.shape.operators & _SUBJECTS) - context.vocabulary
    return not missing or (missing == {Op.CONVEX} and Op.STRONGLY_CONVEX in context.vocabulary)


def _guarded(candidates: Iterator[Binding]) -> Iterator[Binding]:
    try:
        yield from candidates
    except SortError:
        return


def instances(
    context: Context, clauses: Iterable[Clause], pool: Pool, most: int, effort: int = GLANCE
) -> Iterator[Theorem]:
    """At most `most` instances of each clause."""
    for clause in clauses:
        if applicable(context, clause):
            for binding in list(islice(_guarded(bindings(context, clause, pool)), most)):
                if theorem := instance(context, clause, binding, effort):
                    yield theorem


def backwards(context: Context, goal: Term, effort: int) -> Theorem | None:
    """An atomic goal as an instance of some clause's conclusion."""
    return _backwards(context, goal, effort, (clause for clause in context.all_clauses() if not _defines(clause)))


def by_definition(context: Context, goal: Term, effort: int) -> Theorem | None:
    """A property from the axiom that spells it out. That applies to anything and is dear, so it comes last."""
    if not effort and goal.args and goal.args[0].op in (Op.ZERO, Op.PROJECTION, Op.SOME):
        return None
    return _backwards(context, goal, effort, filter(_defines, context.all_clauses()))


def _defines(clause: Clause) -> bool:
    shape = clause.shape
    spelt_out = any(premise.op is Op.FORALL for premise in shape.premises)
    return clause.from_library and spelt_out and shape.conclusion.op is Op.MEMBER and not shape.conclusion.args[0].args


def _backwards(context: Context, goal: Term, effort: int, clauses: Iterable[Clause]) -> Theorem | None:
    pool = Pool([goal])
    for clause in clauses:
        if clause.shape.conclusion.op is not goal.op or not applicable(context, clause):
            continue
        for start in list(_guarded(match(clause.shape.conclusion, goal, {}))):
            for binding in list(islice(_guarded(bindings(context, clause, pool, start)), 8)):
                if canonical(fill(clause.shape.conclusion, binding))[0] is not canonical(goal)[0]:
                    continue
                if theorem := instance(context, clause, binding, effort):
                    return renamed(theorem, goal)
    return None
