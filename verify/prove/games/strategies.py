"""What the methods for games share: pure strategies, explicit mixtures, and payoffs read off a polynomial."""

from collections.abc import Callable, Iterator, Sequence

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel import polynomial as p
from verify.kernel.arrays import reverse, sides
from verify.kernel.normal import canonical, normal
from verify.kernel.polynomial import Monomial, Polynomial
from verify.prove.algebra.rows import term_of
from verify.prove.context import GLANCE, Context, renamed
from verify.prove.derived import use, use_showing
from verify.terms import INTEGER, Kind, Op, Term
from verify.terms import build as b
from verify.terms.binding import body_at, fresh, ordered, substitute, subterms

Show = Callable[[Term], Theorem | None]
MOST_STRATEGIES = 50


def count(dimension: Term) -> int:
    """The dimension, if it is a number small enough to list the strategies; else 0."""
    return dimension.data[0] if dimension.op is Op.NUMBER and dimension.data[0] <= MOST_STRATEGIES else 0


def simplex_of(point: Term) -> Term:
    return b.make(Op.SIMPLEX, *point.sort.dimensions)


def over_a_simplex(term: Term) -> bool:
    """Whether this is a maximum or a minimum over all mixed strategies."""
    if term.op not in (Op.MAXIMUM, Op.MINIMUM):
        return False
    point, _, within = term.args
    return within.op is Op.MEMBER and within.args[0] is point and within.args[1].op is Op.SIMPLEX


def _one_of(context: Context, index: Term, size: int) -> Theorem | None:
    """1 ≤ index ≤ size ⊢ index = 1 ∨ … ∨ index = size."""
    within = k.assume(b.between(b.ONE, index, b.number(size)))
    options = b.make(Op.OR, *(b.equal(b.number(place), index) for place in range(1, size + 1)))

    def at(place: int, lower: Theorem, upper: Theorem) -> Theorem:
        gap = b.subtract(b.number(place), index)
        below = k.arithmetic(b.at_most(gap, b.ZERO), ((b.ONE, (lower,)),))
        above = k.arithmetic(b.at_least(gap, b.ZERO), ((b.number(-1), (upper,)),))
        return k.disjoin(options, place - 1, k.arithmetic(options.args[place - 1], ((gap, ()),), (below, above)))

    splits, lower = [], k.conjunct(within, 0)
    for place in range(1, size):
        split = k.excluded_middle(b.at_most(index, b.number(place)))
        here, later = map(k.assume, split.conclusion.args)
        splits.append((split, at(place, lower, here)))
        past = k.arithmetic(b.below(b.number(place), index), ((b.number(-1), (later,)),))
        following = use(context, "no integer lies between neighbours", [past], m=b.number(place), n=index)
        if following is None:
            return None
        lower = following
    theorem = at(size, lower, k.conjunct(within, 1))
    for split, branch in reversed(splits):
        theorem = k.cases(options, split, branch, theorem)
    return theorem


def for_each_place(context: Context, formula: Term, show: Callable[[Term, int], Theorem | None]) -> Theorem | None:
    """∀j. 1 ≤ j ≤ n ⇒ φ(j) for a number n, from `show` of each φ(j) and its place, counted from 0."""
    index = fresh(b.variable("j", INTEGER), context.variables | formula.free)
    within, claim = body_at(formula, index).args
    size = within.args[1].args[1].data[0]
    options = context.remember(("one of", index, size), lambda: _one_of(context, index, size))
    if options is None:
        return None
    branches = []
    for place, option in enumerate(options.conclusion.args):
        proof = context.settle(show(substitute(claim, {index: option.args[0]}), place), GLANCE)
        if proof is None:
            return None
        branches.append(k.rewrite(k.assume(option), index, claim, proof))
    return renamed(k.generalise(index, k.discharge(within, k.cases(claim, options, *branches))), formula)


def indices_in(context: Context) -> list[Term]:
    """The integers that may number a pure strategy: those that the context names, and 1."""
    chosen = (arg for fact in context.relations for arg in fact.conclusion.args if arg.op is Op.SOME)
    sizes = frozenset().union(*(name.sort.free for name in context.variables))
    named = dict.fromkeys((*chosen, *ordered(context.variables - sizes), b.ONE))
    return [index for index in named if index.sort is INTEGER]


def pure(context: Context, index: Term, size: Term) -> Theorem | None:
    """That eⱼ lies in the simplex."""
    return context.settle(use(context, "a pure strategy is a strategy", n=size, j=index), GLANCE)


def bounded_simplex(context: Context, goal: Term, effort: int) -> Theorem | None:
    """∃R. ∀y ∈ Δ. ‖y‖ ≤ R, on which the existence of every best reply rests."""
    radius, claim = goal.args
    if claim.op is not Op.FORALL or claim.args[0].sort.kind is not Kind.VECTOR:
        return None
    point = fresh(claim.args[0], context.variables | claim.free)
    within, size = b.member(point, simplex_of(point)), b.norm(point)
    if body_at(claim, point) is not b.implies(within, b.at_most(size, radius)):
        return None
    inside = context.over(point, within)
    if (square := use(inside, "the simplex lies in the unit ball", p=point)) is None:
        return None
    slack = b.negate(b.divide(b.squared(b.subtract(size, b.ONE)), b.TWO))
    everywhere = inside.close(k.arithmetic(b.at_most(size, b.ONE), ((b.HALF, (square,)), (slack, ()))))
    return everywhere and k.exhibit(goal, b.ONE, everywhere)


def from_gap(goal: Term, total: Term, fact: Theorem | None, *signs: Theorem) -> Theorem:
    """A weak inequality whose gap is that of `fact` (or 0) divided by the positive `total`."""
    weight = b.divide(b.number(-1 if goal.op is Op.AT_MOST else 1), total)
    return k.arithmetic(goal, ((weight, (fact,)),) if fact else (), signs)


def mixture(context: Context, weights: Sequence[Theorem], positive: Theorem) -> Theorem | None:
    """That the weights, each shown to be at least 0, over their total, shown to be positive, lie in the simplex."""
    total = positive.conclusion.args[0]
    point = b.divide(b.make(Op.VECTOR, *(weight.conclusion.args[0] for weight in weights)), total)

    def show(premise: Term) -> Theorem | None:
        if premise.op is Op.FORALL:
            return for_each_place(context, premise, lambda goal, at: from_gap(goal, total, weights[at], positive))
        return k.arithmetic(premise) if premise.op is Op.EQUAL else context.prove(premise, GLANCE)

    return use_showing(context, "the simplex holds every distribution", show, p=point)


def _applied_to(monomial: Monomial, point: Term) -> Iterator[tuple[Monomial, list[Term], Term]]:
    """The ways to see the monomial as a scalar times pointᵀ M₁ ⋯ Mₖ y."""
    for atom, exponent in monomial:
        if exponent == 1 and atom.op in (Op.INNER, Op.ENTRY):
            for left, matrices, right in (sides(atom), reverse(*sides(atom))):
                if left is point:
                    yield p.times(monomial, ((atom, -1),)), matrices, right


def linear_part(polynomial: Polynomial, point: Term) -> Term | None:
    """A vector c such that ⟨c, point⟩ is all of the polynomial that is linear in the point."""
    point = canonical(point)[0]
    slope: Polynomial = {}
    for monomial, value in polynomial.items():
        for scalar, matrices, right in _applied_to(monomial, point):
            p.accumulate(slope, p.multiply({scalar: value}, normal(b.multiply(*matrices, right))))
            break
    return term_of(slope) if slope else None


def payoff_matrix(polynomial: Polynomial, row: Term, column: Term) -> Term | None:
    """The matrix A such that rowᵀ A column is all of the polynomial that is linear in each of the two variables."""
    total: Polynomial = {}
    for monomial, value in polynomial.items():
        for scalar, matrices, right in _applied_to(monomial, row):
            if right is column:
                matrix = b.multiply(*matrices) if matrices else b.make(Op.IDENTITY, *row.sort.dimensions)
                p.accumulate(total, p.multiply({scalar: value}, normal(matrix)))
            for rest, others, last in _applied_to(scalar, column):
                matrix = b.make(Op.OUTER, b.multiply(*matrices, right), b.multiply(*others, last))
                p.accumulate(total, p.multiply({rest: value}, normal(matrix)))
    return term_of(total) if total and term_of(total).free.isdisjoint((row, column)) else None


def game_of(term: Term) -> Term | None:
    """The payoffs to the maximiser, if the term is a max–min or a min–max of xᵀAy over two simplices."""
    if not over_a_simplex(term) or not over_a_simplex(inner := term.args[1]) or inner.op is term.op:
        return None
    row, column = (term.args[0], inner.args[0]) if term.op is Op.MAXIMUM else (inner.args[0], term.args[0])
    matrix = payoff_matrix(normal(inner.args[1]), row, column)
    return matrix if matrix and normal(b.inner(row, b.multiply(matrix, column))) == normal(inner.args[1]) else None


def games_in(*terms: Term) -> list[Term]:
    """The matrices whose value is taken, and those through which a maximiser and a minimiser meet."""
    free = frozenset().union(*(term.free for term in terms))
    found = []
    for node in subterms(*terms):
        if node.op is Op.GAME_VALUE:
            found.append(node.args[0])
        body, players = node, []
        while over_a_simplex(body):
            players.append(body)
            body = body.args[1]
        for row in (player.args[0] for player in players if player.op is Op.MAXIMUM):
            columns = (player.args[0] for player in players if player.op is Op.MINIMUM)
            found += filter(None, (payoff_matrix(normal(body), row, column) for column in columns))
    return list(dict.fromkeys(canonical(matrix)[0] for matrix in found if matrix.free <= free))
