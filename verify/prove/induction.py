"""Induction on a variable that is a limit of a sum or the index of a sequence. Entry: `by_induction`.

The induction runs over a fresh n ≤ T and not over T itself, which hypotheses and step sizes may mention.
"""

from collections.abc import Iterator

from verify import kernel as k
from verify.kernel import Theorem
from verify.prove.algebra.rows import conclude, fact_row, oriented
from verify.prove.algebra.unfolding import unfoldings
from verify.prove.context import DIRECT, GLANCE, Context, operators, renamed
from verify.terms import BINDERS, INTEGER, ORDERINGS, Op, Term
from verify.terms import build as b
from verify.terms.binding import fresh, ordered, substitute, subterms

_STARTS = (3, 2, 1, 0)


def _positions(node: Term) -> range:
    """The arguments of a node that count something: limits, indices and exponents."""
    if node.op in (Op.SUM, Op.PRODUCT):
        return range(2, 4)
    return range(1, len(node.args)) if node.op in (Op.APPLY, Op.POWER) else range(0)


def counters(context: Context, goal: Term) -> list[Term]:
    """The integer variables that count something in the goal, upper limits first."""
    nodes = sorted(subterms(goal), key=lambda node: node.op not in (Op.SUM, Op.PRODUCT))
    places = [node.args[position] for node in nodes for position in reversed(_positions(node))]
    names = (name for place in places if place.sort is INTEGER for name in ordered(place.free & goal.free))
    dimensions = frozenset().union(*(name.sort.free for name in goal.free))
    inducted = [name for name in dict.fromkeys(names) if name.sort is INTEGER]
    return sorted(inducted, key=lambda name: name in dimensions)


def _in_positions(term: Term, old: Term, new: Term) -> Term:
    """The term with `new` for `old` only where it counts something."""
    if old not in term.free or not term.args or (term.op in BINDERS and term.args[0] is old):
        return term
    counting = _positions(term)
    args = (
        substitute(arg, {old: new}) if position in counting and arg.sort is INTEGER else _in_positions(arg, old, new)
        for position, arg in enumerate(term.args)
    )
    return b.make(term.op, *args)


def _motives(goal: Term, counter: Term, index: Term) -> Iterator[Term]:
    partial = _in_positions(goal, counter, index)
    if all(counter not in name.sort.free for name in goal.free) and not any(
        counter in node.sort.free for node in subterms(goal)
    ):
        whole = substitute(goal, {counter: index})
        yield whole
        if whole is partial:
            return
    yield partial


def _by_its_increment(context: Context, before: Term, after: Term) -> Theorem | None:
    """The step for a bound on a sum, from the gap's not shrinking. The sum cancels there, which makes it quick."""
    if before.op not in ORDERINGS or Op.SUM not in operators(before):
        return None
    growth = context.prove(b.at_least(oriented(after)[0], oriented(before)[0]), DIRECT)
    parts = [(b.ONE, fact_row(fact)) for fact in (growth, k.assume(before)) if fact]
    return growth and context.assuming(before).settle(conclude(context.assuming(before), after, parts), DIRECT)


def _induct(context: Context, motive: Term, index: Term, start: Term, counter: Term, effort: int) -> Theorem | None:
    """The motive at `counter`, by induction from `start`."""

    def bounded(value: Term) -> Term:
        return b.make(Op.IMPLIES, b.at_most(value, counter), substitute(motive, {index: value}))

    if (base := context.prove(substitute(motive, {index: start}), effort)) is None:
        return None
    following, lower = b.shifted(index, 1), b.at_most(start, index)
    inside = context.over(index, b.conjunction(lower, b.at_most(following, counter)))
    after = substitute(motive, {index: following})
    if (step := _by_its_increment(inside, motive, after)) is None:
        inside = inside.assuming(motive)
        inside.points[:] = [*context.points, index, following]
        if (step := inside.prove(after, effort)) is None:
            return None
    # Put the step into the shape that the rule asks for: k ≤ n ⇒ (n ≤ T ⇒ φ(n)) ⇒ n + 1 ≤ T ⇒ φ(n + 1).
    upper = k.assume(b.at_most(following, counter))
    earlier = k.arithmetic(b.at_most(index, counter), ((b.ONE, (upper,)), (b.number(-1), ())))
    step = k.cut(k.modus_ponens(k.assume(bounded(index)), earlier), step)
    step = k.cut(k.conjoin(k.assume(lower), upper), step)
    for hypothesis in (upper.conclusion, bounded(index), lower):
        step = k.discharge(hypothesis, step)
    base = k.discharge(b.at_most(start, counter), base)
    theorem = k.instantiate(
        k.induction(b.forall(index, bounded(index), lower), base, k.generalise(index, step)), counter
    )
    for _ in range(2):
        if (premise := context.prove(theorem.conclusion.args[0], GLANCE)) is None:
            return None
        theorem = k.modus_ponens(theorem, premise)
    return theorem


def _starts(context: Context, counter: Term) -> list[Term]:
    """The best known lower bound that is a number, after any that is another variable."""
    known = [b.number(start) for start in _STARTS if context.prove(b.at_most(b.number(start), counter), GLANCE)][:1]
    bounds = (theorem.conclusion for theorem in context.relations if theorem.conclusion.op in (Op.AT_MOST, Op.AT_LEAST))
    pairs = (bound.args if bound.op is Op.AT_MOST else bound.args[::-1] for bound in bounds)
    stated = [low for low, high in pairs if high is counter and low.sort is INTEGER and counter not in low.free]
    return list(dict.fromkeys([*(low for low in reversed(stated) if low.free or low.value > max(_STARTS)), *known]))[:2]


def by_induction(context: Context, goal: Term, effort: int) -> Theorem | None:
    depth = sum(name.name == "n′" for name in context.variables)
    for counter in counters(context, goal)[: 2 if depth == 0 else 1] if depth < 2 else ():
        index = fresh(b.variable("n′", INTEGER), context.variables | goal.free)
        for start in _starts(context, counter):
            for motive in _motives(goal, counter, index):
                if theorem := _induct(context, motive, index, start, counter, max(effort - 1, min(effort, DIRECT))):
                    return renamed(theorem, goal)
    return None


def for_every_iterate(context: Context, goal: Term) -> Theorem | None:
    """x_e ∈ K for a recursive sequence x, from one induction that is shared by every index e."""
    iterate, whole = goal.args
    if iterate.op is not Op.APPLY or len(iterate.args) != 2 or not iterate.args[1].free:
        return None
    sequence, root = iterate.args[0], context
    if iterate.args[1].sort is not INTEGER or not mentions_a_recursion(context, sequence):
        return None
    while root.parent and mentions_a_recursion(root.parent, sequence) and whole.free <= root.parent.variables:
        if any(fact.conclusion.op is Op.MEMBER and sequence in fact.conclusion.free for fact in root.arrivals):
            break
        root = root.parent
    index = fresh(b.variable("k′", INTEGER), root.variables | goal.free)
    claim = b.member(b.apply(sequence, index), whole)

    def always() -> Theorem | None:
        root.mention(whole)
        start = next(
            (start for start in (b.ZERO, b.ONE) if root.prove(substitute(claim, {index: start}), GLANCE)), None
        )
        if start is None:
            return None
        inside = root.over(index, b.at_most(start, index))
        return inside.close(by_induction(inside, claim, GLANCE))

    general = root.once(("every iterate", sequence, whole), always)
    theorem = general and k.instantiate(general, iterate.args[1])
    within = theorem and context.prove(theorem.conclusion.args[0], GLANCE)
    return theorem and within and k.modus_ponens(theorem, within)


def mentions_a_recursion(context: Context, goal: Term) -> bool:
    rules = unfoldings(context)
    return any(rule.recursive for name in rules.reach(goal.free) for rule in rules.by_head.get(name, ()))
