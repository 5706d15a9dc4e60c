"""Rewriting a term with what the context knows, beyond the normal form. Entry: `simplify`.

There are three depths, since each can hide what the one before shows: a sum that telescopes no longer does once its
recursion is unrolled.
"""

from collections.abc import Callable, Iterable
from functools import cache

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel.normal import canonical, normal
from verify.kernel.signs import NULL
from verify.prove.algebra import powers
from verify.prove.algebra.denesting import denest
from verify.prove.algebra.rows import Row, conclude, fact_row, signed, term_of
from verify.prove.algebra.unfolding import unfold, unfoldings
from verify.prove.context import GLANCE, Context, operators
from verify.prove.derived import continued
from verify.prove.entries import coordinates
from verify.prove.entries.matrices import stacked_entry
from verify.prove.games.game_values import best_payoff, game_value
from verify.prove.sums import ranges
from verify.prove.sums.closed_forms import closed_form
from verify.terms import BINDERS, EXTREMA, Op, SortError, Term
from verify.terms import build as b
from verify.terms.binding import body_at, fresh, subterms

# Definitions and signs; then sums moved to common ranges; then recursions too.
UNFOLDED, ALIGNED, UNROLLED = 0, 1, 2
_MOST_PASSES = 60

Rewrite = Callable[[Context, Term], Theorem | None]


def _branch(context: Context, term: Term) -> Theorem | None:
    for position in (0, 1):
        implication = k.conjunct(k.meaning(term), position)
        if test := context.prove(implication.conclusion.args[0], GLANCE):
            return k.modus_ponens(implication, test)
    return None


def _gradient(context: Context, term: Term) -> Theorem | None:
    from verify.prove.analysis.gradients import differentiate

    return differentiate(context, term)


def _product(context: Context, term: Term) -> Theorem | None:
    from verify.prove.sums.series import product_by_logarithms

    return product_by_logarithms(context, term)


def _conditional(depth: int) -> Rewrite:
    def rewrite(context: Context, term: Term) -> Theorem | None:
        from verify.prove.sums.expectations import condition

        return condition(context, term, depth)

    return rewrite


def _inwards(context: Context, term: Term) -> Theorem | None:
    """The expectation of a sum as a sum of expectations, so that the two are one term."""
    return k.exchange(term) if term.args[1].op is Op.SUM else None


# For each operator, ways to an equation whose left side is the term, each with the depth at which it starts.
REWRITES: dict[Op, list[tuple[int, Rewrite]]] = {
    Op.GRADIENT: [(UNFOLDED, _gradient)],
    Op.CONDITIONAL: [(depth, _conditional(depth)) for depth in (UNFOLDED, UNROLLED)],
    Op.EXPECTATION: [(UNFOLDED, _inwards)],
    Op.IF: [(UNFOLDED, _branch)],
    Op.ENTRY: [(UNFOLDED, stacked_entry)],
    Op.GAME_VALUE: [(UNFOLDED, game_value)],
    Op.MAXIMUM: [(UNFOLDED, best_payoff)],
    Op.MINIMUM: [(UNFOLDED, best_payoff)],
    Op.ABS: [(UNFOLDED, powers.resolve_absolute_value), (UNFOLDED, powers.factor_inside)],
    Op.LOG: [(UNFOLDED, powers.factor_inside)],
    Op.POWER: [(UNFOLDED, powers.split_root), (UNFOLDED, denest), (UNFOLDED, powers.symbolic_power)],
    Op.SUM: [
        (UNFOLDED, ranges.count),
        (UNFOLDED, ranges.empty),
        (UNFOLDED, coordinates.fold),
        (UNFOLDED, coordinates.rounds_outside),
        (ALIGNED, ranges.shift),
        (ALIGNED, ranges.align),
        (ALIGNED, closed_form),
    ],
    Op.PRODUCT: [(UNFOLDED, ranges.empty), (ALIGNED, _product), (ALIGNED, ranges.shift), (ALIGNED, ranges.align)],
    Op.INNER: [(UNFOLDED, coordinates.total_probability)],
    Op.NORM_ONE: [(UNFOLDED, coordinates.homogeneous)],
    Op.NORM_INFINITY: [(UNFOLDED, coordinates.homogeneous)],
}


def _inside(context: Context, binder: Term, depth: int) -> Theorem | None:
    """The sum, product, expectation or tabulated vector, with its body simplified."""
    if binder.op is Op.EXPECTATION:
        inside = context.over(index := fresh(binder.args[0], context.variables | binder.free), b.TRUE)
    else:
        inside, index = context.over_range(*([b.ONE] if binder.op is Op.TABULATE else []), *binder.args[2:])
    # A sum over rounds may telescope, so only a sum over something else has its recursions unrolled.
    calls = (node for node in subterms(binder.args[1]) if node.op is Op.APPLY)
    if binder.op is not Op.EXPECTATION and any(binder.args[0] in call.args[1].free for call in calls):
        depth = min(depth, ALIGNED)
    each = inside.close(simplify(inside, body := body_at(binder, index), depth))
    if each is None:
        return None
    new = b.make(binder.op, index, simplified(inside, body, depth), *binder.args[2:])
    return k.termwise(b.equal(binder, new), each)


def _own_rewrite(context: Context, term: Term, depth: int) -> Theorem | None:
    context.search.spend(1)
    try:
        if equation := unfold(context, term, depth >= UNROLLED):
            return equation
        if term.op in (Op.SUM, Op.PRODUCT, Op.EXPECTATION, Op.TABULATE) and (equation := _inside(context, term, depth)):
            return equation
        for start, rewrite in REWRITES.get(term.op, ()):
            if start <= depth and (equation := rewrite(context, term)):
                return equation
        if term.op in (Op.INNER, Op.ENTRY, Op.NORM, Op.NORM_ONE):
            for equation, total in coordinates.tentative_expansions(context, term):
                if total is None:
                    return equation
                if simpler := _inside(context, total, depth):
                    return continued(equation, simpler)
    except (k.Rejected, k.TooLarge, SortError):
        pass
    return None


def _rewrites(
    context: Context, term: Term, depth: int, hidden: frozenset[Term], found: dict[Term, Theorem | None]
) -> bool:
    """Gather equations for the innermost subterms that have one. Returns whether there was any."""
    if term in found:
        return found[term] is not None
    if term.op in (Op.NUMBER, Op.SOME):
        return False
    settled: set[Term] = context.remember(("simplest", depth), set)
    if term in settled:
        return False
    end = BINDERS.get(term.op, 0)
    within = hidden | {term.args[0]} if end else hidden
    opened = term.op in (Op.SUM, Op.PRODUCT, Op.EXPECTATION, Op.TABULATE) and term.free.isdisjoint(hidden)
    below = [
        _rewrites(context, arg, depth, within if position < end else hidden, found)
        for position, arg in enumerate(term.args)
        # The normal form leaves the branches of an IF as they are, so rewriting there would never settle.
        if not (opened and position < end) and term.op is not Op.IF
    ]
    if any(below) or not term.free.isdisjoint(hidden):
        return any(below)
    owner = context.owner(term)
    found[term] = owner.once(("rewrite", term, depth), lambda: _own_rewrite(owner, term, depth))
    if found[term] is None:
        settled.add(term)
    return found[term] is not None


def _simplify(context: Context, term: Term, depth: int) -> Theorem | None:
    result: Theorem | None = None
    current = canonical(term)[0]
    if term.height and current is not term and not operators(term).isdisjoint(EXTREMA):
        # An extremum that exists as it was written exists in its normal form too.
        context.vouch(k.normalise(term))
    for _ in range(_MOST_PASSES):
        found: dict[Term, Theorem | None] = {}
        if not _rewrites(context, current, depth, frozenset(), found):
            break
        before = result = result or context.vouch(k.normalise(term))
        for equation in filter(None, found.values()):
            try:
                result = continued(result, equation)
            except (k.Rejected, SortError):
                continue
        right = context.vouch(result).conclusion.args[1]
        if canonical(right)[0] is current:
            return None if before.rule == "normalise" else before
        result = context.vouch(continued(result, k.normalise(right)))
        current = result.conclusion.args[1]
    return result


def simplify(context: Context, term: Term, depth: int) -> Theorem | None:
    """An unsettled equation from the term to its simplest form, or None if that is just its normal form."""
    owner = context.owner(term)
    return owner.once(("simplify", term, depth), lambda: _simplify(owner, term, depth))


def simplified(context: Context, term: Term, depth: int) -> Term:
    equation = simplify(context, term, depth)
    return equation.conclusion.args[1] if equation else canonical(term)[0]


def simplified_row(context: Context, row: Row, depth: int) -> Row:
    # The theorem's own terms are preferred, since it vouches for their being defined.
    source = row.source or term_of(row.polynomial)
    equation = simplify(context, source, depth)
    if equation is None:
        return row
    polynomial = normal(equation.conclusion.args[1])
    parts = [(b.ONE, row), (b.number(-1), Row(fact_row(equation).polynomial, NULL, b.ONE, lambda: (equation,)))]
    goal = signed(equation.conclusion.args[1], row.signs)
    return Row(polynomial, row.signs, b.ONE, cache(lambda: (conclude(context, goal, parts),)), goal.args[0])


def simplified_rows(context: Context, rows: Iterable[Row], names: frozenset[Term]) -> list[Row]:
    """What simplifying makes of the rows that could come to mention one of the names."""
    reach = unfoldings(context).reach
    related = [row for row in rows if row.source and not reach(row.source.free).isdisjoint(names)]
    return [new for row in related if (new := simplified_row(context, row, ALIGNED)) is not row and new.polynomial]
