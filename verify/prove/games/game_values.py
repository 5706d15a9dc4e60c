"""Rewriting the value of a game by the structure of its matrix. Entries: `game_value`, `best_payoff`."""

from collections.abc import Callable

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel import polynomial as p
from verify.kernel import signs as s
from verify.kernel.arrays import pieces
from verify.kernel.normal import normal
from verify.kernel.polynomial import Polynomial
from verify.prove.algebra.rows import term_of
from verify.prove.algebra.sign_search import has_sign
from verify.prove.context import DIRECT, GLANCE, Context
from verify.prove.derived import use, use_showing
from verify.prove.games.strategies import count, for_each_place, game_of, indices_in, linear_part, over_a_simplex
from verify.prove.games.supports import written_value
from verify.terms import Op, Term
from verify.terms import build as b
from verify.terms.binding import subterms


def _equated(term: Term, equation: Theorem | None, left: int = 0) -> Theorem | None:
    """The equation turned to start from `term`, which has the normal form of its side number `left`."""
    if equation is None:
        return None
    goal = b.equal(term, equation.conclusion.args[1 - left])
    return k.arithmetic(goal, ((b.number(-1 if left else 1), (equation,)),))


def _by_matrix(matrix: Term) -> dict[Term, Polynomial]:
    """The scalar that multiplies each matrix atom."""
    weights: dict[Term, Polynomial] = {}
    for scalar, value, atom in pieces(normal(matrix)):
        p.accumulate(weights.setdefault(atom, {}), {scalar: value})
    return weights


def _affine(context: Context, term: Term) -> Theorem | None:
    """Take out a constant that is added to every payoff, or a factor of known sign."""
    matrix, weights = term.args[0], _by_matrix(term.args[0])
    ones = b.make(Op.OUTER, *(b.make(Op.ONES, size) for size in matrix.sort.dimensions))
    if not weights:
        return use(context, "scaled payoffs", A=ones, c=b.ZERO)
    if ones in weights:
        shift = term_of(weights[ones])
        return use(context, "shifted payoffs", A=b.subtract(matrix, b.multiply(shift, ones)), c=shift)
    if len(weights) > 1:
        return None
    [(atom, weight)] = weights.items()
    if (factor := term_of(weight)) is b.ONE:
        return None
    name = "scaled payoffs" if has_sign(context, factor, s.NONNEGATIVE) else "the players change places"
    return use(context, name, A=atom, c=factor)


def _diagonal(context: Context, term: Term) -> Theorem | None:
    weights, size = _by_matrix(term.args[0]), term.args[0].sort.dimensions[0]
    if list(weights) == [b.make(Op.IDENTITY, size)]:
        return use(context, "the matching game", n=size) if term.args[0].op is Op.IDENTITY else None
    if not weights or any(atom.op is not Op.DIAGONAL for atom in weights):
        return None
    vector = b.add(*(b.multiply(term_of(weight), atom.args[0]) for atom, weight in weights.items()))
    if theorem := use(context, "a positive diagonal", v=vector) or use(context, "a negative diagonal", v=vector):
        return theorem
    places = [
        place for place in (*indices_in(context), b.TWO, size) if context.prove(b.between(b.ONE, place, size), GLANCE)
    ]
    high, low = (
        next((place for place in places if has_sign(context, b.entry(vector, place), signs)), None)
        for signs in (s.NONNEGATIVE, s.NONPOSITIVE)
    )
    return use(context, "a diagonal of both signs", v=vector, i=high, j=low) if high and low else None


def _parallel(context: Context, term: Term) -> Theorem | None:
    matrix = term.args[0]
    if matrix.op is not Op.BLOCKS or normal(matrix.args[1]) or normal(matrix.args[2]):
        return None
    return use(context, "games in parallel", A=matrix.args[0], B=matrix.args[3])


def _skew(context: Context, term: Term) -> Theorem | None:
    matrix = term.args[0]
    height, width = matrix.sort.dimensions
    if height is not width:
        return None
    stated = [
        *(fact.conclusion for fact in context.relations),
        *(clause.shape.conclusion for clause in context.clauses),
    ]
    equations = [fact for fact in stated if fact.op is Op.EQUAL and not fact.free.isdisjoint(matrix.free - height.free)]
    mirrored = any(
        node.op is Op.TRANSPOSE or (node.op is Op.ENTRY and len(node.args) == 3)
        for node in subterms(matrix, *equations)
    )
    return use(context, "a skew-symmetric game is fair", effort=DIRECT, A=matrix) if mirrored else None


_WAYS: list[Callable[[Context, Term], Theorem | None]] = [_parallel, written_value, _diagonal, _affine, _skew]


def game_value(context: Context, term: Term) -> Theorem | None:
    """val(A) in closed form, or in terms of the values of simpler games."""
    known: dict[Term, Theorem | None] = context.remember("game values", dict)
    parent = context.parent
    earlier: dict[Term, Theorem | None] = parent.remember("game values", dict) if parent else {}
    # Naming one more strategy tells nothing new about the entries.
    same = parent and (len(context.relations), len(context.clauses)) == (len(parent.relations), len(parent.clauses))
    if earlier.get(term) or (same and term in earlier):
        known[term] = earlier[term]
    elif term not in known:
        found = (context.settle(_equated(term, way(context, term)), DIRECT) for way in _WAYS)
        known[term] = next(filter(None, found), None)
    return known[term]


def _best_pure(context: Context, term: Term) -> Theorem | None:
    """A linear payoff over a few strategies is best at one of them, if the context tells which."""
    point, body, _ = term.args
    size, order = point.sort.dimensions[0], b.at_most if term.op is Op.MINIMUM else b.at_least
    slope = linear_part(normal(body), point) if count(size) else None
    if slope is None or point in slope.free | (rest := term_of(normal(b.subtract(body, b.inner(slope, point))))).free:
        return None
    if any(node.op is Op.SOME for node in subterms(slope)):
        return None
    best = b.ONE
    for place in map(b.number, range(2, count(size) + 1)):
        if not context.prove(order(b.entry(slope, best), b.entry(slope, place)), GLANCE):
            best = place

    def show(premise: Term) -> Theorem | None:
        if premise.op is Op.FORALL:
            return for_each_place(context, premise, lambda goal, _: context.prove(goal, GLANCE))
        return context.prove(premise, GLANCE)

    name = "the cheapest pure strategy" if term.op is Op.MINIMUM else "the best-paid pure strategy"
    return _equated(term, use_showing(context, name, show, c=slope, r=rest, i=best))


def best_payoff(context: Context, term: Term) -> Theorem | None:
    """A max–min as the value of its game, and a best reply among numbered strategies as its payoff."""
    if not over_a_simplex(term):
        return None
    if term.op is Op.MAXIMUM and (matrix := game_of(term)):
        return _equated(term, use(context, "value of a game", A=matrix), 1)
    return _best_pure(context, term)
