"""What a function's properties say about the points of a step. Entries: `stationary_points`, `function_facts`.

A class of functions is its inequalities between pairs of points, so each pair gets those that its function has. A
gradient, a declared subgradient and the zero slope at a minimiser are all treated alike, as subgradients.
"""

from collections.abc import Iterator
from itertools import combinations, permutations
from typing import Any

from verify.kernel import Theorem
from verify.kernel.normal import canonical, normal
from verify.prove.algebra.problem import Problem
from verify.prove.algebra.rows import atoms_of
from verify.prove.algebra.simplify import simplified
from verify.prove.analysis.curvature import PROPERTIES, cite, convexity, curvature, stated
from verify.prove.analysis.formulas import Values, is_function_of_a_point, whole_space
from verify.prove.analysis.jensen import jensen
from verify.prove.analysis.minimisers import minimisers
from verify.prove.context import GLANCE, Context
from verify.prove.instances import instances
from verify.prove.matching import Pool
from verify.terms import Op, Term
from verify.terms import build as b
from verify.terms.binding import fresh

_MOST_FUNCTIONS, _MOST_POINTS = 4, 5


def _is_subgradient(formula: Term) -> bool:
    return formula.op is Op.MEMBER and formula.args[1].op is Op.SUBDIFFERENTIAL


def _subgradients(problem: Problem) -> list[Theorem]:
    context = problem.context
    found = list(minimisers(context, problem.pool))
    if Op.SUBDIFFERENTIAL in context.vocabulary:
        clauses = [clause for clause in context.clauses if _is_subgradient(clause.shape.conclusion)]
        found += (fact for fact in context.predicates if _is_subgradient(fact.conclusion))
        found += instances(context, clauses, problem.pool, _MOST_POINTS)
    return found


def _has_gradient(context: Context, function: Term, point: Term) -> bool:
    return context.prove(b.make(Op.HAS_GRADIENT, function, point), GLANCE) is not None


def stationary_points(problem: Problem) -> Iterator[Theorem | None]:
    """Where a function on the whole space has a gradient, that is its only subgradient: at a minimiser it is 0."""
    for fact in _subgradients(problem):
        slope, (function, point, domain) = fact.conclusion.args[0], fact.conclusion.args[1].args
        if domain is whole_space(function) and _has_gradient(problem.context, function, point):
            yield _cited(problem.context, "the gradient is the only subgradient", fact, f=function, x=point, s=slope)


def _cited(context: Context, name: str, *given: Theorem, part: int = 0, **values: Any) -> Theorem | None:
    def fact() -> Theorem | None:
        context.search.spend(5)
        return cite(context, name, *given, part=part, **values)

    return context.once((name, part, *(known.conclusion for known in given), *values.values()), fact)


def _both(problem: Problem, name: str, *given: Theorem, **values: Term) -> Iterator[Theorem | None]:
    return (_cited(problem.context, name, *given, part=part, **values) for part in (0, 1))


class _Sightings:
    """Where one function is seen: `points` as written, by their simplest form; `sloped` are those with a gradient."""

    def __init__(self, problem: Problem, function: Term) -> None:
        self.problem, self.context, self.function = problem, problem.context, function
        self.points: dict[Term, Term] = {}
        self.sloped: dict[Term, None] = {}
        self.subgradients: list[Theorem] = []

    def see(self, point: Term) -> Term:
        return self.points.setdefault(simplified(self.context, point, self.problem.depth), point)

    def is_mentioned(self) -> bool:
        """Whether the step speaks of the function or a slope of it. Points suffice where it bounds their distance."""
        marks = [
            self.function,
            *(fact.conclusion.args[0] for fact in self.subgradients if normal(fact.conclusion.args[0])),
        ]
        if self.function.op is Op.LAMBDA or stated(self.context, Op.LIPSCHITZ, self.function):
            marks += self.points.values()
        return any(form in self.problem.pool.seen for mark in marks for form in (mark, canonical(mark)[0]))

    def facts(self) -> Iterator[Theorem | None]:
        context, function = self.context, self.function
        points = list(self.points.values())[:_MOST_POINTS]
        sloped = [point for point in points if point in self.sloped]
        convex = convexity(context, function)
        combined = list(filter(None, jensen(self.problem, function, points)))
        yield from combined
        if not (sloped or self.subgradients or combined) or (self.problem.round > 1 and len(points) <= 3):
            sloped = [point for point in points if _has_gradient(context, function, point)]
            for point in sloped:
                self.problem.pool.add(b.make(Op.GRADIENT, function, point))
        name = "the gradient of a convex function is a subgradient"
        gradients = (_cited(context, name, known, x=point) for known in convex for point in sloped)
        slopes = [*self.subgradients, *filter(None, gradients)]
        yield from self._between_slopes(slopes)
        # A step about gradients alone is first given only the facts about gradients alone.
        valued = any(term.args[0] is function for term in self.problem.pool.by_op[Op.APPLY])
        smooth = stated(context, Op.SMOOTH, function)
        if valued or not smooth or self.problem.round > 1:
            yield from (found for fact in slopes for found in self._above_the_tangent(fact, points))
            yield from (found for fact in smooth for found in self._smoothness(fact, points, sloped))
        yield from (found for fact in self.subgradients for found in self._optimality(fact, points))
        yield from (found for fact in smooth for found in self._between_gradients(fact, sloped))
        for lipschitz in stated(context, Op.LIPSCHITZ, function):
            yield from self._steepness(lipschitz, points, sloped)

    def _rivals(self, fact: Theorem, points: list[Term]) -> list[Term]:
        """The points to compare with the subgradient's own. A minimiser beats any point, even where f is not seen."""
        slope, (_, point, domain) = fact.conclusion.args[0], fact.conclusion.args[1].args
        if not normal(slope):
            others = [term for term in self.problem.pool.values(point.sort) if term.op in (Op.VARIABLE, Op.APPLY)]
            others = [term for term in others if term.sort is point.sort and not is_a_value(term)]
            points = points + [term for term in others if self.context.prove(b.member(term, domain), GLANCE)]
        distinct = {
            simplified(self.context, other, self.problem.depth): other for other in reversed(points[:_MOST_POINTS])
        }
        distinct.pop(simplified(self.context, point, self.problem.depth), None)
        return list(distinct.values())[::-1]

    def _above_the_tangent(self, fact: Theorem, points: list[Term]) -> Iterator[Theorem | None]:
        slope, (function, point, domain) = fact.conclusion.args[0], fact.conclusion.args[1].args
        rivals = self._rivals(fact, points if normal(slope) or function.op is not Op.LAMBDA else [])
        may_curve = not normal(slope) or stated(self.context, Op.STRONGLY_CONVEX, function)
        strong = curvature(self.context, function, domain) if rivals and may_curve else None
        for other in rivals:
            values: Values = {"f": function, "K": domain, "x": point, "s": slope, "y": other}
            if strong and normal(strong.conclusion.args[2]):
                yield _cited(self.context, "strong convexity", strong, fact, **values)
                if normal(slope) and not self.problem.atoms.keys().isdisjoint(atoms_of(normal(b.squared(slope)))):
                    yield _cited(self.context, "gradient dominance", strong, fact, **values)
            yield _cited(self.context, "subgradient inequality", fact, **values)

    def _optimality(self, fact: Theorem, points: list[Term]) -> Iterator[Theorem | None]:
        slope, (function, point, domain) = fact.conclusion.args[0], fact.conclusion.args[1].args
        if (normal(slope) or domain is not whole_space(function)) and _has_gradient(self.context, function, point):
            for other in self._rivals(fact, points):
                yield _cited(
                    self.context, "first-order optimality", fact, f=function, K=domain, x=point, s=slope, y=other
                )

    def _between_slopes(self, slopes: list[Theorem]) -> Iterator[Theorem | None]:
        for strong in stated(self.context, Op.STRONGLY_CONVEX, self.function):
            for first, second in combinations(slopes, 2):
                (r, here), (s, there) = first.conclusion.args, second.conclusion.args
                x, y = here.args[1], there.args[1]
                if x is not y and here.args[2] is there.args[2] is strong.conclusion.args[1]:
                    yield from _both(self.problem, "slopes move apart", strong, first, second, x=x, y=y, r=r, s=s)

    def _convex_everywhere(self) -> list[Theorem]:
        convex = convexity(self.context, self.function)
        return [fact for fact in convex if fact.conclusion.args[1] is whole_space(self.function)]

    def _smoothness(self, smooth: Theorem, points: list[Term], sloped: list[Term]) -> Iterator[Theorem | None]:
        problem, convex = self.problem, self._convex_everywhere()
        for x, y in permutations(points, 2):
            if x in sloped and convex:
                yield _cited(problem.context, "smoothness", smooth, x=x, y=y)
                yield _cited(problem.context, "co-coercivity", smooth, *convex, x=x, y=y) if y in sloped else None
            elif x in sloped:
                yield from _both(problem, "smoothness", smooth, x=x, y=y)
        # A lower bound on f says most at the point to which a gradient step leads.
        if sloped and not (convex and self.subgradients) and _is_bounded_somehow(self.context, self.function):
            yield _cited(problem.context, "a gradient step descends", smooth, x=sloped[0])

    def _between_gradients(self, smooth: Theorem, sloped: list[Term]) -> Iterator[Theorem | None]:
        problem, convex, constant = self.problem, self._convex_everywhere(), smooth.conclusion.args[2]
        for x, y in combinations(sloped, 2):
            problem.pool.add(b.norm(b.subtract(*(b.make(Op.GRADIENT, self.function, point) for point in (x, y)))))
            yield _cited(problem.context, "Lipschitz gradient", smooth, x=x, y=y)
            yield _cited(problem.context, "co-coercivity of gradients", smooth, *convex, x=x, y=y) if convex else None
            for strong in stated(self.context, Op.STRONGLY_CONVEX, self.function)[:1] if convex else ():
                yield _cited(
                    problem.context, "co-coercivity under strong convexity", strong, smooth, L=constant, x=x, y=y
                )

    def _steepness(self, lipschitz: Theorem, points: list[Term], sloped: list[Term]) -> Iterator[Theorem | None]:
        problem = self.problem
        yield from (
            _cited(problem.context, "Lipschitz continuity", lipschitz, x=x, y=y) for x, y in combinations(points, 2)
        )
        yield from (_cited(problem.context, "a Lipschitz function has short gradients", lipschitz, x=x) for x in sloped)
        for fact in self.subgradients:
            slope, point = fact.conclusion.args[0], fact.conclusion.args[1].args[1]
            yield _cited(
                problem.context, "a Lipschitz function has short subgradients", lipschitz, fact, x=point, s=slope
            )


def is_a_value(term: Term) -> bool:
    return term.op is Op.APPLY and is_function_of_a_point(term.args[0])


def _is_bounded_somehow(context: Context, function: Term) -> bool:
    return any(
        side.op is Op.APPLY and side.args[0] is function and side.args[1] in clause.shape.variables
        for clause in context.clauses
        for side in clause.shape.conclusion.args
    )


def _views(context: Context, function: Term) -> list[Term]:
    """The function and, if it is concave, its negative."""
    if Op.LAMBDA not in context.vocabulary:
        return [function]
    point = fresh(b.variable("x", function.sort.parts[0]), function.free)
    negative = b.make(Op.LAMBDA, point, b.negate(b.apply(function, point)))
    return [function, negative] if stated(context, Op.CONVEX, negative) else [function]


def function_facts(problem: Problem) -> Iterator[Theorem | None]:
    context, subgradients = problem.context, _subgradients(problem)
    if not subgradients and context.vocabulary.isdisjoint(PROPERTIES):
        return
    for strong in (fact for fact in context.predicates if fact.conclusion.op is Op.STRONGLY_CONVEX):
        for smooth in stated(context, Op.SMOOTH, strong.conclusion.args[0]):
            yield _cited(context, "smoothness limits curvature", strong, smooth, L=smooth.conclusion.args[2])
    seen: dict[Term, _Sightings] = {}

    def sightings(function: Term) -> _Sightings:
        return seen.setdefault(canonical(function)[0], _Sightings(problem, function))

    # A gradient that has a value is simplified away, so it is looked for in the facts as they were written.
    valued = Pool(fact.conclusion for fact in context.relations if fact.conclusion.op is Op.EQUAL).by_op[Op.GRADIENT]
    for term in (*filter(is_a_value, problem.pool.by_op[Op.APPLY]), *problem.pool.by_op[Op.GRADIENT], *valued):
        for function in _views(context, term.args[0]):
            point = sightings(function).see(term.args[1])
            if term.op is Op.GRADIENT:
                sightings(function).sloped[point] = None
    for fact in subgradients:
        function, point, _ = fact.conclusion.args[1].args
        point = sightings(function).see(point)
        sightings(function).subgradients.append(fact)
        if stated(context, Op.SMOOTH, function):
            sightings(function).sloped[point] = None
    wanted = [one for one in seen.values() if problem.round > 1 or one.is_mentioned()]
    for one in sorted(wanted, key=lambda one: not one.subgradients)[:_MOST_FUNCTIONS]:
        yield from one.facts()
