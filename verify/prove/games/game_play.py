"""Relations between values, maxima and minima over mixed strategies. Entries: `play_out`, `by_optimal_strategies`.

Such a relation is itself a game. A maximum that must be shown small is attained at a point of the opponent's choosing,
and one that must be shown large is bounded by its body at a point of ours. The opponent moves first wherever he can,
so that we may answer with his points. What is left is linear in each strategy, and so worst at a pure one.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel import signs as s
from verify.kernel.arrays import sides
from verify.kernel.normal import canonical, normal
from verify.kernel.polynomial import Polynomial
from verify.prove.algebra.direct import directly
from verify.prove.algebra.rows import Part, atoms_of, conclude, fact_row, is_arithmetic, oriented, signed, term_of
from verify.prove.algebra.simplify import UNFOLDED, simplified, simplified_row, simplify
from verify.prove.context import DIRECT, GLANCE, Context, operators
from verify.prove.derived import rewritten, use
from verify.prove.games.game_endings import from_known
from verify.prove.games.game_moves import (
    Move,
    Position,
    attained,
    bound_at,
    cancelling,
    is_about_games,
    less,
    monotone_extrema,
    nesting,
    value_as,
)
from verify.prove.games.strategies import (
    count,
    for_each_place,
    game_of,
    games_in,
    indices_in,
    linear_part,
    simplex_of,
)
from verify.prove.instances import instances
from verify.prove.matching import Pool
from verify.prove.tactics import from_both_sides
from verify.terms import INTEGER, RELATIONS, Kind, Op, Term
from verify.terms import build as b
from verify.terms.binding import body_at, fresh, subterms

# How many endings each search may try at a glance, and with a full certificate search.
_MOST_ENDINGS = {GLANCE: 60, DIRECT: 2}
_MOST_FACTS, _MOST_PURE = 4, 4


class _Play:
    """One search. Only with `minimax` may the column player be made to move first."""

    def __init__(self, signs: int, minimax: bool, effort: int) -> None:
        self.signs, self.minimax, self.effort = signs, minimax, effort
        self.endings_left = _MOST_ENDINGS[effort]
        # The game and the side (as the kind of extremum) for which each optimal strategy is optimal.
        self.roles: dict[Term, tuple[Term, Op]] = {}
        # For the games outside the goal, each optimal strategy's guarantee: an extremum that equals the value.
        self.guarantees: list[tuple[Theorem, Term]] = []

    def with_optimal(self, position: Position, matrix: Term, in_goal: bool) -> Position:
        for side in (Op.MINIMUM, Op.MAXIMUM) if self.minimax else (Op.MAXIMUM,):
            if (opened := value_as(position.context, matrix, side)) and (best := attained(position, opened[1])):
                position, equation = best
                self.roles[position.points[0]] = (matrix, side)
                if not in_goal:
                    guarantee = b.equal(equation.conclusion.args[0], b.make(Op.GAME_VALUE, matrix))
                    flip = b.number(-1 if side is Op.MAXIMUM else 1)
                    theorem = k.arithmetic(guarantee, ((b.ONE, (equation,)), (flip, (opened[0],))))
                    self.guarantees += [
                        (done, guarantee.args[0]) for done in [position.context.settle(theorem, DIRECT)] if done
                    ]
        return position

    def win(self, position: Position, gap: Term) -> Theorem | None:
        """That the gap has the wanted sign."""
        context = position.context
        context.search.spend(5)
        context.vouch(k.normalise(gap))
        polynomial = normal(simplified(context, gap, UNFOLDED))
        for after, parts in self._moves(position, polynomial) if self.endings_left > 0 else ():
            rest = (
                self._end(after, term_of(polynomial))
                if not parts
                else self.win(after, term_of(less(polynomial, parts)))
            )
            if rest:
                return self.joined(after.context, signed(gap, self.signs), [*parts, (b.ONE, fact_row(rest))])
            if self.endings_left <= 0:
                break
        return None

    def joined(self, context: Context, goal: Term, parts: list[Part]) -> Theorem | None:
        equation = simplify(context, oriented(goal)[0], UNFOLDED)
        return context.settle(
            conclude(context, goal, parts + ([(b.ONE, fact_row(equation))] if equation else [])), DIRECT
        )

    def _moves(self, position: Position, polynomial: Polynomial) -> Iterator[Move]:
        """One move of the opponent's, or all of ours for one extremum, or else the move that ends the game."""
        context, ours = position.context, []
        for atom, weight, large in monotone_extrema(context, polynomial):
            parts, term = [], atom
            matrix = atom.args[0] if atom.op is Op.GAME_VALUE else game_of(atom) if self.minimax else None
            side = Op.MINIMUM if atom.op is Op.MINIMUM or (large and self.minimax) else Op.MAXIMUM
            if matrix and (opened := value_as(context, matrix, side)):
                parts, term = [cancelling(atom, weight, opened[0])], opened[1]
                if atom.op is not Op.GAME_VALUE:
                    yield position, parts
                    return
            if term.op is Op.GAME_VALUE:
                continue
            if large == (term.op is Op.MAXIMUM):
                ours.append((term, weight, parts))
            elif best := attained(position, term):
                yield best[0], [*parts, cancelling(term, weight, best[1])]
                return
        # A nested extremum comes first, since the opponent's answer to it is one more point to use.
        ours.sort(key=lambda choice: (choice[0].args[0].sort is INTEGER, -nesting(choice[0])))
        if ours and ours[0][0].args[0].sort is not INTEGER:
            yield from self._choices(position, polynomial, *ours[0])
            return
        yield position, []
        if ours:
            yield from self._choices(position, polynomial, *ours[0])

    def _choices(
        self, position: Position, polynomial: Polynomial, term: Term, weight: Term, parts: list[Part]
    ) -> Iterator[Move]:
        context, name = position.context, term.args[0]
        if name.sort is INTEGER:
            candidates = [*position.indices, *indices_in(context)]
        else:
            [size] = name.sort.dimensions
            points = [point for point in position.points if point.sort is name.sort]
            numbered = map(b.number, range(1, min(count(size), _MOST_PURE) + 1))
            indices = (*position.indices, *indices_in(context), *numbered)
            uniform = [] if count(size) else [b.divide(b.make(Op.ONES, size), size)]
            candidates = [*points, *(b.make(Op.BASIS, index, size) for index in indices), *uniform]
            candidates.sort(key=partial(self._promise, polynomial, term))
        for point in dict.fromkeys(candidates):
            if bound := bound_at(context, term, point):
                yield position, [*parts, cancelling(term, weight, bound)]

    def _promise(self, polynomial: Polynomial, term: Term, point: Term) -> tuple[int, int]:
        """Smaller for a point that cancels more, then for one that is optimal for this player in this game."""
        shared = len(normal(body_at(term, point)).keys() & polynomial.keys())
        if point not in self.roles:
            return -shared, 4 if point.op in (Op.BASIS, Op.DIVIDE) else 1
        matrix, side = self.roles[point]
        if side is term.op and (own := game_of(term)) and canonical(own)[0] is matrix:
            return 1, 0
        body = term.args[1]
        while body.op in (Op.MAXIMUM, Op.MINIMUM):
            body = body.args[1]
        slope = linear_part(normal(body), term.args[0])
        return -shared, 2 * (side is not term.op) + (not slope or not matrix.free <= slope.free)

    def _end(self, position: Position, gap: Term) -> Theorem | None:
        """With no strategy left to choose: the gap as it stands, or at each pure strategy in place of a mixed one."""
        context, goal = position.context, signed(gap, self.signs)
        self.endings_left -= 1
        known = [
            fact
            for equation, term in self.guarantees
            for point in position.points
            if point.sort is term.args[0].sort and (bound := bound_at(context, term, point))
            for fact in [context.settle(rewritten(bound, equation), GLANCE)]
            if fact
        ]
        if self.effort:
            return context.search.within(0.3, partial(directly, context.knowing(known), goal))
        if theorem := from_known(context, goal, (*position.points, *position.indices), known):
            return theorem
        slopes = [(point, slope) for point in position.points if (slope := linear_part(normal(gap), point))]
        for point, slope in slopes[: 2 if len(slopes) == 2 else 1]:
            others = tuple(other for other in position.points if other is not point)
            if theorem := self._at_pure(replace(position, points=others), gap, point, slope):
                return theorem
        return None

    def _at_pure(self, position: Position, gap: Term, point: Term, slope: Term) -> Theorem | None:
        context, [size] = position.context, point.sort.dimensions
        worst = context.settle(use(context, "some pure strategy does as well as a mixture", c=slope, y=point), GLANCE)
        if worst is None:
            return None
        found, index = k.obtain(worst), b.make(Op.SOME, *worst.conclusion.args)
        within = k.conjoin(k.conjunct(found, 0), k.conjunct(k.conjunct(found, 1), 0))
        name = fresh(b.variable("j", INTEGER), context.variables | gap.free)
        rest = b.add(b.subtract(gap, b.inner(slope, point)), b.entry(slope, name))

        def at(goal: Term, place: int) -> Theorem | None:
            self.endings_left += 1
            return self.win(replace(position, indices=(b.number(place + 1), *position.indices)), goal.args[0])

        if count(size):
            every = for_each_place(context, b.forall(name, signed(rest, self.signs), b.between(b.ONE, name, size)), at)
        else:
            inside = context.over(name, b.between(b.ONE, name, size))
            every = inside.close(self.win(Position(inside, position.points, (name, *position.indices)), rest))
        if every is None:
            return None
        there = k.modus_ponens(k.instantiate(every, index), within)
        better = context.vouch(k.conjunct(k.conjunct(found, 1), 1))
        parts = [(b.ONE, fact_row(context.vouch(there))), (b.ONE, fact_row(better))]
        return context.settle(conclude(context, signed(gap, self.signs), parts), GLANCE)


def _averages(context: Context, gap: Term) -> Iterator[Term]:
    """The mean of each sequence of vectors that the gap, or a general fact about strategies, adds up."""
    stated = (clause.shape for clause in context.clauses if Op.SIMPLEX in clause.shape.operators)
    gaps = (oriented(shape.conclusion)[0] for shape in stated if is_arithmetic(shape.conclusion))
    summing = (canonical(term)[0] for term in (gap, *gaps) if Op.SUM in operators(term))
    for total in Pool(summing).by_op[Op.SUM]:
        if not total.sort.scalar and total.free <= context.variables:
            yield b.divide(total, b.shifted(b.subtract(total.args[3], total.args[2]), 1))


def _start(context: Context, gap: Term) -> Position:
    """The position in which the strategies are those that the context or the gap names."""
    stated = [fact.conclusion for fact in reversed(context.predicates)]
    points = [fact.args[0] for fact in stated if fact.op is Op.MEMBER and fact.args[1].op is Op.SIMPLEX]
    named = (term for op in (Op.VARIABLE, Op.APPLY) for term in Pool([gap]).by_op[op] if term.sort.kind is Kind.VECTOR)
    for vector in (canonical(vector)[0] for vector in (*named, *_averages(context, gap))):
        if context.prove(b.member(vector, simplex_of(vector)), GLANCE):
            points.append(vector)
    return Position(context, tuple(dict.fromkeys(canonical(point)[0] for point in points)))


def _facts(position: Position, gap: Term) -> list[Theorem]:
    """The nearest facts that speak of games, and of something in the gap."""
    context = position.context
    clauses = [clause for clause in reversed(context.clauses) if is_about_games(clause.shape.conclusion)]
    pool = Pool([gap])
    for point in position.points:
        pool.offer(point)
    facts = [*reversed(context.relations), *instances(context, clauses, pool, _MOST_FACTS)]
    return [
        fact
        for fact in facts
        if is_arithmetic(fact.conclusion)
        and fact.conclusion.op is not Op.UNEQUAL
        and is_about_games(difference := simplified(context, oriented(fact.conclusion)[0], UNFOLDED))
        and (not difference.free or not difference.free.isdisjoint(gap.free))
    ][:_MOST_FACTS]


def _is_a_payoff(context: Context, gap: Term) -> bool:
    """Whether the gap has a term xᵀAy in which x is a strategy, and something is known entry by entry."""
    if Op.ENTRY not in context.vocabulary:
        return False
    forms = [sides(atom) for atom in atoms_of(normal(gap)) if atom.op in (Op.INNER, Op.ENTRY)]
    ends = {end for left, matrices, right in forms if matrices for end in (left, right)}
    return bool(ends) and not ends.isdisjoint(_start(context, gap).points)


def _search(context: Context, goal: Term, minimax: bool, effort: int) -> Theorem | None:
    written, signs = oriented(goal)
    gap, play = simplified(context, written, UNFOLDED), _Play(signs, minimax, effort)
    context.vouch(k.normalise(written))
    position = _start(context, gap)
    valued = [atom.args[0] for atom in atoms_of(normal(gap)) if atom.op is Op.GAME_VALUE]
    stated = (simplified(context, oriented(fact.conclusion)[0], UNFOLDED) for fact in _facts(position, gap))
    for matrix in games_in(gap, *stated)[:_MOST_FACTS]:
        position = play.with_optimal(position, matrix, matrix in valued)
    openings: list[list[Part]] = [[]]
    for fact in _facts(position, gap) if effort == GLANCE else ():
        row = simplified_row(context, fact_row(fact), UNFOLDED)
        openings += ([(weight, row)] for weight in (b.ONE, b.number(-1))[: 1 + (row.signs == s.NULL)])
    for parts in openings:
        strict = any(row.signs == s.POSITIVE for _, row in parts)
        play.signs, play.endings_left = (
            s.NONNEGATIVE if strict else signs,
            _MOST_ENDINGS[effort] // (1 + 3 * len(parts)),
        )
        if rest := play.win(position, term_of(less(normal(gap), parts))):
            return play.joined(position.context, goal, [*parts, (b.ONE, fact_row(rest))])
    return None


def play_out(context: Context, goal: Term, effort: int) -> Theorem | None:
    if context.vocabulary.isdisjoint((Op.GAME_VALUE, Op.SIMPLEX)) or not goal.args[0].sort.scalar:
        return None
    gap = simplified(context, oriented(goal)[0], UNFOLDED)
    if not (played := is_about_games(gap)) and not _is_a_payoff(context, gap):
        return None
    if goal.op is Op.EQUAL:
        return from_both_sides(context, goal, DIRECT + 1)
    play = _Play(oriented(goal)[1], False, GLANCE)
    if played and (known := from_known(context, signed(gap, play.signs), _start(context, gap).points, ())):
        return play.joined(context, goal, [(b.ONE, fact_row(known))])
    for level in (GLANCE, DIRECT) if played else (GLANCE,):
        for minimax in (False, True) if played and "minimax theorem" in context.search.library.facts else (False,):
            if theorem := context.search.within(0.5, partial(_search, context, goal, minimax, level)):
                return theorem
    return None


def by_optimal_strategies(context: Context, goal: Term, effort: int) -> Theorem | None:
    """Some strategy has a property: try the optimal ones of each game in sight."""
    name = goal.args[0]
    if Op.SIMPLEX not in operators(goal) or len(name.sort.dimensions) != 1:
        return None
    sides_of = (side for node in subterms(goal) if node.op in RELATIONS for side in node.args if side.sort.scalar)
    nodes = list(
        subterms(*(simplified(context, side, UNFOLDED) if side.free <= goal.free else side for side in sides_of))
    )
    products = (node.args[0] for node in nodes if node.op is Op.MULTIPLY and len(node.args[0].sort.dimensions) == 2)
    matrices = [*(node.args[0] for node in nodes if node.op is Op.GAME_VALUE), *products]
    for matrix in dict.fromkeys(canonical(matrix)[0] for matrix in matrices if matrix.free <= context.variables):
        play = _Play(s.NONNEGATIVE, True, GLANCE)
        position = play.with_optimal(Position(context), matrix, in_goal=False)
        known = position.context.knowing(equation for equation, _ in play.guarantees)
        for point in (point for point in position.points if point.sort is name.sort):
            if theorem := context.search.within(0.5, partial(known.prove, body_at(goal, point), DIRECT)):
                return known.settle(k.exhibit(goal, point, theorem), effort)
    return None
