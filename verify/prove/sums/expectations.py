"""Expectations beyond linearity. Entries: the rewrite `condition`, and the source `expectation_facts`.

A conditional expectation is simplified until nothing that its condition determines is left inside it. The tower rule
then carries whatever is assumed of it, such as an unbiased gradient, over to whole expectations.
"""

from collections.abc import Iterator

from verify.kernel import Theorem, arrays
from verify.kernel import polynomial as p
from verify.kernel.normal import canonical, normal
from verify.kernel.polynomial import UNIT, Polynomial
from verify.prove.algebra.problem import Problem
from verify.prove.algebra.rows import atoms_of, is_arithmetic, oriented, sort_of, term_of
from verify.prove.algebra.simplify import simplified
from verify.prove.algebra.squares import partner
from verify.prove.analysis.curvature import cite, curvature
from verify.prove.analysis.formulas import Values
from verify.prove.clauses import Clause
from verify.prove.context import DIRECT, GLANCE, Context, operators, renamed
from verify.prove.instances import instance, instances
from verify.prove.matching import Pool, bindings, fill, is_unknown, match
from verify.prove.sums.summing import Summed, totals_in
from verify.terms import OUTCOME, Op, Term
from verify.terms import build as b
from verify.terms.binding import abstraction, body_at, fresh, replace, substitute, subterms

_MOST_AVERAGES = 8


def _as_function_of(given: Term, outcome: Term, term: Term) -> Term | None:
    """The h for which the term is h(given), if it depends on the outcome in no other way."""
    value = b.apply(given, outcome) if given.op is not Op.LAMBDA else body_at(given, outcome)
    name = fresh(b.variable("z", value.sort), term.free | given.free)
    if value.op is Op.VECTOR:
        for place, part in enumerate(value.args, 1):
            term = replace(term, canonical(part)[0], b.entry(name, b.number(place))) if outcome in part.free else term
    elif outcome in value.free:
        term = replace(term, canonical(value)[0], name)
    return None if outcome in term.free else b.make(Op.LAMBDA, name, term)


def _split(body: Polynomial, quantity: Term, given: Term, outcome: Term) -> tuple[str, Values] | None:
    """The rule that takes the next piece out of 𝔼[quantity | given]."""
    sort = quantity.sort.parts[1]
    if known := _as_function_of(given, outcome, p.to_term(body, sort)):
        return "what is known is its own expectation", {"h": known}
    monomial, value = next(iter(body.items()))
    varying = tuple(
        pair for pair in monomial if not pair[0].sort.scalar or not _as_function_of(given, outcome, pair[0])
    )
    core = abstraction(outcome, term_of({varying: UNIT}))
    if canonical(core)[0] is not canonical(quantity)[0]:
        weight = _as_function_of(
            given, outcome, term_of({tuple(pair for pair in monomial if pair not in varying): value})
        )
        rest = abstraction(outcome, p.to_term(p.subtract(body, {monomial: value}), sort))
        return ("conditional expectation is linear", {"h": weight, "Y": core, "Z": rest}) if weight else None
    atom, exponent = varying[0]
    for vector in arrays.sides(atom)[::2] if len(varying) == exponent == 1 and atom.op is Op.INNER else ():
        if (other := partner(atom, vector)) and (known := _as_function_of(given, outcome, other)):
            return "a known vector leaves the expectation", {"h": known, "Y": abstraction(outcome, vector)}
    return None


def _about_conditionals(context: Context) -> list[Clause]:
    return [clause for clause in reversed(context.clauses) if Op.CONDITIONAL in operators(clause.shape.conclusion)]


def condition(context: Context, term: Term, depth: int) -> Theorem | None:
    """An equation whose left side is the conditional expectation: one rule, or else a value that is stated for it."""
    quantity, given, at = term.args
    anywhere = Summed.over(context, ())
    if anywhere.index in term.free:
        return None
    body = normal(simplified(anywhere.inside, b.apply(quantity, anywhere.index), depth))
    if rule := _split(body, quantity, given, anywhere.index):
        return cite(context, rule[0], effort=DIRECT, W=quantity, X=given, omega=at, **rule[1])
    for clause in _about_conditionals(context):
        equation = clause.shape.conclusion
        if equation.op is Op.EQUAL and Op.CONDITIONAL not in operators(equation.args[1]):
            for binding in match(equation.args[0], term, {}):
                if binding.keys() >= set(clause.shape.variables) and (theorem := instance(context, clause, binding)):
                    return renamed(theorem, b.equal(term, theorem.conclusion.args[1]))
    return None


def _averaged(anywhere: Summed, fact: Theorem | None) -> Theorem | None:
    return anywhere.outside.settle(anywhere.lift(fact), GLANCE)


def _spreads(problem: Problem, anywhere: Summed, means: list[Term]) -> Iterator[Theorem | None]:
    """A variance is not negative, and a norm or absolute value is convex."""
    for atom, exponent in (factor for goal in problem.goals for monomial in goal for factor in monomial):
        if atom in means and exponent > 1 or atom.op is Op.INNER and atom.args[0] is atom.args[1] in means:
            mean = atom if atom in means else atom.args[0]
            if problem.is_new("variance", mean):
                spread = b.squared(b.subtract(body_at(mean, anywhere.index), mean))
                yield _averaged(anywhere, anywhere.inside.prove(b.at_least(spread, b.ZERO), GLANCE))
    for length in problem.pool.by_op[Op.NORM] + problem.pool.by_op[Op.ABS]:
        summand, rest = anywhere.split(normal(length.args[0]))
        unsquared = b.power(length, b.TWO) not in problem.pool.seen
        if summand and unsquared and problem.is_new("length", canonical(length)[0]):
            point = fresh(b.variable("z", length.args[0].sort), problem.context.variables)
            strong = curvature(problem.context, abstraction(point, b.norm(point)), b.everything(point.sort))
            convex = strong and cite(problem.context, "strongly convex, so convex", strong)
            inner = abstraction(anywhere.index, term_of(p.add([summand, rest])))
            yield convex and cite(problem.context, "Jensen's inequality for an expectation", convex, X=inner)


def _towers(problem: Problem, anywhere: Summed, means: list[Term]) -> Iterator[Theorem | None]:
    """The facts about conditional expectations, averaged; and each expectation as the average of a conditional one."""
    context, outcome = problem.context, anywhere.index
    pool = Pool(body_at(mean, outcome) for mean in means)
    givens: dict[Term, None] = {}
    for clause in _about_conditionals(context):
        conditionals = [node for node in subterms(clause.shape.conclusion) if node.op is Op.CONDITIONAL]
        at = conditionals[0].args[2]
        starts = [{at: outcome}] if is_unknown(at) else []
        for binding in (found for start in starts for found in list(bindings(context, clause, pool, start))[:3]):
            givens.update((fill(node.args[1], binding), None) for node in conditionals)
            fact = instance(anywhere.inside, clause, binding)
            if fact and is_arithmetic(fact.conclusion) and problem.is_new(fact):
                yield _averaged(anywhere, fact)
    for given in givens:
        for mean in means:
            if Op.CONDITIONAL not in operators(mean) and problem.is_new(mean, given):
                yield cite(context, "tower rule", X=given, W=abstraction(outcome, body_at(mean, outcome)))
    for mean in (*means, *atoms_of(*(row.polynomial for row in problem.rows))):
        if mean.op is Op.EXPECTATION and (inner := mean.args[1]).op is Op.CONDITIONAL and problem.is_new(mean):
            yield cite(context, "tower rule", X=inner.args[1], W=inner.args[0])


def _monotone(problem: Problem, anywhere: Summed, conditionals: list[Term]) -> Iterator[Theorem | None]:
    """What holds at every outcome holds of the conditional expectations: the goal itself, or a stated fact."""
    context, inside, outcome = problem.context, anywhere.inside, anywhere.index
    _, given, at = conditionals[0].args
    if at.op is not Op.VARIABLE:
        return
    goal = term_of(problem.goals[0])
    for term in conditionals:
        goal = replace(goal, term, b.apply(term.args[0], at))
    goal = substitute(goal, {at: outcome})
    bodies = [simplified(inside, b.apply(term.args[0], outcome), problem.depth) for term in conditionals]
    clauses = [
        clause for clause in context.clauses if clause.shape.is_relation and clause not in _about_conditionals(context)
    ]
    facts = [fact.conclusion for fact in instances(inside, clauses, Pool(bodies), 2) if outcome in fact.conclusion.free]
    gaps = [oriented(fact)[0] for fact in facts if fact.op is not Op.UNEQUAL]
    for gap in (gap for gap in (*bodies, goal, *gaps) if gap.sort.scalar):
        effort = DIRECT if gap is goal and problem.round > 1 else GLANCE
        if problem.is_new(gap, effort) and inside.prove(b.at_least(gap, b.ZERO), effort):
            values: Values = {"W": abstraction(outcome, gap), "X": given, "omega": at}
            yield cite(context, "conditional expectation is monotone", effort=effort, **values)


def _certainties(problem: Problem, anywhere: Summed) -> Iterator[Theorem | None]:
    """Facts that are stated for every outcome and turn out not to depend on it, as those about a fixed start do."""
    for clause in problem.context.clauses:
        names = clause.shape.variables
        if [name.sort for name in names] == [OUTCOME] and is_arithmetic(clause.shape.conclusion):
            fact = instance(anywhere.inside, clause, {names[0]: anywhere.index})
            gap = fact and simplified(anywhere.inside, oriented(fact.conclusion)[0], problem.depth)
            if gap and anywhere.index not in gap.free and problem.is_new(fact):
                yield _averaged(anywhere, fact)


def expectation_facts(problem: Problem) -> Iterator[Theorem | None]:
    context = problem.context
    if context.vocabulary.isdisjoint((Op.EXPECTATION, Op.CONDITIONAL)) or not problem.goals:
        return
    anywhere = Summed.over(context, ())
    means = [total for atom in problem.atoms for total in totals_in(atom) if total.op is Op.EXPECTATION]
    if means := list(dict.fromkeys(means))[:_MOST_AVERAGES]:
        yield from _towers(problem, anywhere, means)
    yield from _certainties(problem, anywhere)
    yield from _spreads(problem, anywhere, means)
    conditionals = Pool([term_of(problem.goals[0])]).by_op[Op.CONDITIONAL]
    if conditionals and sort_of(problem.goals[0]).scalar:
        yield from _monotone(problem, anywhere, conditionals)
