"""The order in which methods are tried on each form of goal, from cheap to dear. Entry: `find`."""

from collections.abc import Callable
from functools import partial
from math import inf

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel.defined import opposite
from verify.prove import tactics
from verify.prove.algebra.direct import by_simplifying, directly, from_recent_lines
from verify.prove.algebra.rows import is_arithmetic
from verify.prove.algebra.sign_search import at_a_glance
from verify.prove.analysis import monotone
from verify.prove.analysis.curvature import by_properties
from verify.prove.analysis.jensen import by_averaging
from verify.prove.citations import by_citation
from verify.prove.context import DIRECT, GLANCE, TACTICAL, Context, renamed
from verify.prove.derived import by_cases, via
from verify.prove.entries import entrywise, other_norms
from verify.prove.games.game_cases import split_on_one_game, split_on_supports
from verify.prove.games.game_play import by_optimal_strategies, play_out
from verify.prove.games.strategies import bounded_simplex
from verify.prove.induction import by_induction, for_every_iterate, mentions_a_recursion
from verify.prove.instances import backwards, by_definition
from verify.prove.operands import against_each_operand
from verify.prove.points.choice import by_an_optimum, by_choice
from verify.prove.points.epsilons import for_every_epsilon
from verify.prove.points.existence import by_a_closed_form, by_compactness, by_example
from verify.prove.points.extrema import bound_a_maximum, bound_a_supremum, open_extrema, open_new_extrema
from verify.prove.points.solving import by_solving, in_the_limit
from verify.prove.stated_cases import by_stated_cases
from verify.prove.sums import series
from verify.prove.sums.closed_forms import by_gosper
from verify.terms import INTEGER, Op, SortError, Term
from verify.terms import build as b
from verify.terms.binding import body_at, fresh

Method = Callable[[Context, Term, int], Theorem | None]
_SHARE, _DIRECT_SHARE = 0.5, 0.7


def _each_part(context: Context, goal: Term, effort: int) -> Theorem | None:
    proofs = []
    for part in goal.args:
        if (proof := context.prove(part, effort)) is None:
            return None
        proofs.append(proof)
    return k.conjoin(*proofs)


def _assuming(context: Context, goal: Term, effort: int) -> Theorem | None:
    given, then = goal.args
    inside = context.assuming(given)
    if proof := inside.prove(then, effort):
        return k.discharge(given, proof)
    absurdity = inside.prove(b.FALSE, DIRECT) if effort >= TACTICAL else None
    return absurdity and k.discharge(given, k.cases(then, absurdity))


def _arbitrary(context: Context, goal: Term, effort: int) -> Theorem | None:
    bound = goal.args[0]
    bound = fresh(
        b.variable("t" if bound.sort is INTEGER else "x", bound.sort) if bound.name == "#" else bound,
        context.variables | goal.free,
    )
    body = body_at(goal, bound)
    ranged = body.op is Op.IMPLIES and bound in body.args[0].free
    inside = context.over(bound, body.args[0] if ranged else b.TRUE)
    inside.mention(body)
    proof = inside.close(inside.prove(body.args[1] if ranged else body, effort))
    return proof and renamed(proof, goal)


def _one_alternative(context: Context, goal: Term, effort: int) -> Theorem | None:
    for level in dict.fromkeys((GLANCE, min(effort, DIRECT))):
        for position, option in enumerate(goal.args):
            if proof := context.prove(option, level):
                return k.disjoin(goal, position, proof)
    for position, option in enumerate(goal.args[:-1] if effort else ()):
        if not context.prove(opposite(option), GLANCE):

            def branch(inside: Context, position: int = position, option: Term = option) -> Theorem | None:
                holds = inside.lookup(option)
                return k.disjoin(goal, position, holds) if holds else _one_alternative(inside, goal, effort)

            return by_cases(context, goal, k.excluded_middle(option), branch)
    last = context.prove(goal.args[-1], effort)
    return last and k.disjoin(goal, len(goal.args) - 1, last)


def _by_meaning(context: Context, goal: Term, effort: int) -> Theorem | None:
    if goal.op is Op.MEMBER and goal.args[1].op is Op.SET:
        return via(context, k.conjunct(k.meaning(goal), 1), effort)
    if goal.op is Op.CLOSED and goal.args[0].op is Op.SET:
        return k.closed_set(goal.args[0])
    return k.meaning(goal) if goal.op is Op.IS_INTEGER and goal.args[0].sort is INTEGER else None


def _along_a_recursion(context: Context, goal: Term, effort: int) -> Theorem | None:
    """That every iterate lies in a set is so often taken for granted that it is tried even at a glance."""
    if goal.op is Op.MEMBER and not effort:
        return for_every_iterate(context, goal)
    inducting = any(name.name == "n′" for name in goal.free)
    return by_induction(context, goal, effort) if not inducting and mentions_a_recursion(context, goal) else None


def _one_way_or_the_other(context: Context, goal: Term, effort: int) -> Theorem | None:
    for relation in (b.above, b.below) if goal.args[0].sort.scalar else ():
        if proof := context.prove(relation(*goal.args), effort):
            return k.arithmetic(goal, ((b.ONE, (proof,)),))
    return None


def _glance(context: Context, goal: Term, effort: int) -> Theorem | None:
    """With more effort to come, a long goal gets only the check that it is an identity or is known."""
    return (
        at_a_glance(context, goal, briefly=effort > GLANCE and goal.op is not Op.UNEQUAL)
        if is_arithmetic(goal)
        else None
    )


def _simplify(context: Context, goal: Term, effort: int) -> Theorem | None:
    return by_simplifying(context, goal)


def _direct(context: Context, goal: Term, effort: int, length: int = 1) -> Theorem | None:
    """Its outcome does not depend on the effort, so it is tried again only with much more work to spend."""
    search = context.search
    allowances: dict[tuple[Term, bool], float] = context.remember("direct", dict)
    allowance = min(search.work_left * _DIRECT_SHARE, inf if search.thorough else length * search.direct_work)
    if allowance <= 2 * allowances.get((goal, search.thorough), 0):
        return None
    allowances[goal, search.thorough] = allowance

    def attempt() -> Theorem | None:
        theorem = directly(context, goal)
        allowances[goal, search.thorough] = inf
        return theorem

    theorem = search.within(allowance / search.work_left, attempt)
    return theorem or (at_a_glance(context, goal) if goal is not b.FALSE else None)


def _direct_at_length(context: Context, goal: Term, effort: int) -> Theorem | None:
    return _direct(context, goal, effort, 3)


# For each form of goal, its methods in order, each with the effort at which it starts.
RELATION: list[tuple[int, Method]] = [
    (DIRECT, by_citation),
    (GLANCE, _glance),
    (DIRECT, _simplify),
    (DIRECT, by_stated_cases),
    (DIRECT, for_every_epsilon),
    (DIRECT, against_each_operand),
    (DIRECT, split_on_one_game),
    (DIRECT, from_recent_lines),
    (DIRECT, play_out),
    (DIRECT, bound_a_maximum),
    (DIRECT, open_new_extrema),
    (DIRECT, _direct),
    (DIRECT, tactics.square_two_terms),
    (DIRECT, tactics.factor_by_factor),
    (DIRECT, bound_a_supremum),
    (DIRECT, open_extrema),
    (DIRECT, entrywise.equal_in_coordinates),
    (DIRECT, other_norms.at_the_largest_coordinate),
    (TACTICAL, split_on_supports),
    (TACTICAL, series.weigh),
    (TACTICAL, tactics.term_by_term),
    (TACTICAL, monotone.exponentiate),
    (TACTICAL, by_induction),
    (TACTICAL, monotone.take_logarithms),
    (TACTICAL, tactics.square_both_sides),
    (TACTICAL, tactics.split_cases),
    (TACTICAL, tactics.exchange_sums),
    (TACTICAL, tactics.from_both_sides),
    (TACTICAL, in_the_limit),
    (TACTICAL, by_gosper),
    (TACTICAL, _direct_at_length),
    (TACTICAL, tactics.refute_the_opposite),
]
PREDICATE: list[tuple[int, Method]] = [
    (GLANCE, by_citation),
    (GLANCE, _by_meaning),
    (GLANCE, backwards),
    (GLANCE, by_properties),
    (GLANCE, tactics.by_rewriting),
    (GLANCE, by_averaging),
    (GLANCE, _along_a_recursion),
    (GLANCE, by_definition),
    (TACTICAL, tactics.split_cases),
]
BY_FORM: dict[Op, list[tuple[int, Method]]] = {
    Op.AND: [(GLANCE, _each_part)],
    Op.IMPLIES: [(GLANCE, _assuming)],
    Op.FORALL: [(GLANCE, _arbitrary), (GLANCE, entrywise.each_small_index)],
    Op.OR: [(GLANCE, _one_alternative)],
    Op.EXISTS: [
        (GLANCE, backwards),
        (GLANCE, bounded_simplex),
        (GLANCE, by_stated_cases),
        (GLANCE, by_a_closed_form),
        (GLANCE, by_compactness),
        (GLANCE, by_an_optimum),
        (GLANCE, by_choice),
        (DIRECT, by_optimal_strategies),
        (GLANCE, by_example),
        (DIRECT, by_solving),
        (TACTICAL, tactics.split_cases),
    ],
    Op.UNEQUAL: [(GLANCE, _glance), (DIRECT, _one_way_or_the_other), (DIRECT, tactics.refute_the_opposite)],
}
ABSURDITY: list[tuple[int, Method]] = [(DIRECT, _direct), (TACTICAL, tactics.split_cases)]


def find(context: Context, goal: Term, effort: int) -> Theorem | None:
    methods = ABSURDITY if goal is b.FALSE else BY_FORM.get(goal.op) or (RELATION if is_arithmetic(goal) else PREDICATE)
    if methods is PREDICATE and not effort and (owner := context.owner(goal)) is not context:
        owner.mention(goal)
        return owner.prove(goal, GLANCE)
    for start, method in methods:
        if start <= effort:
            try:
                attempt = partial(method, context, goal, effort)
                theorem = context.search.within(_SHARE, attempt) if start >= TACTICAL else attempt()
                if theorem := context.settle(theorem, min(effort, TACTICAL)):
                    return theorem
            except (k.Rejected, k.TooLarge, SortError):
                continue
    return None
