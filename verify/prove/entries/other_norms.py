"""The 1-norm and the ∞-norm: Hölder's inequality, the triangle inequality, and how the three norms compare."""

from collections.abc import Iterator
from itertools import combinations, permutations

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel import polynomial as p
from verify.kernel.normal import normal
from verify.prove.algebra.problem import Problem
from verify.prove.algebra.rows import atoms_of, oriented, signed, term_of
from verify.prove.algebra.simplify import ALIGNED, simplified
from verify.prove.context import DIRECT, GLANCE, Context, operators
from verify.prove.derived import suffices, use, via
from verify.prove.entries.coordinates import dimension, is_distribution, written_out
from verify.prove.tactics import from_both_sides, from_parts
from verify.terms import INTEGER, Op, Term
from verify.terms import build as b
from verify.terms.binding import fresh, replace

_MOST_VECTORS = 5
_COMPARISONS = {
    frozenset({Op.NORM_INFINITY, Op.NORM}): "the ∞-norm and the Euclidean norm",
    frozenset({Op.NORM_ONE, Op.NORM}): "the 1-norm and the Euclidean norm",
    frozenset({Op.NORM_INFINITY, Op.NORM_ONE}): "the ∞-norm and the 1-norm",
}
_TRIANGLES = {Op.NORM_ONE: "triangle inequality for the 1-norm", Op.NORM_INFINITY: "triangle inequality for the ∞-norm"}


def _measured(problem: Problem, norm: Op) -> list[Term]:
    """The vectors of which the problem has this norm, each in one standard scaling."""
    if norm not in problem.context.vocabulary:
        return []
    atoms = atoms_of(*problem.goals, *(row.polynomial for row in problem.rows))
    written = (term_of(p.factor_out(x)[2]) for term in problem.pool.by_op[norm] if (x := normal(term.args[0])))
    return list(dict.fromkeys([*written, *(atom.args[0] for atom in atoms if atom.op is norm)]))[:_MOST_VECTORS]


def holder(problem: Problem) -> Iterator[Theorem | None]:
    for x in _measured(problem, Op.NORM_INFINITY):
        for y in _measured(problem, Op.NORM_ONE):
            shared = x.sort is y.sort and not problem.atoms.keys().isdisjoint(atoms_of(normal(b.inner(x, y))))
            if shared and problem.is_new("Hölder", x, y):
                yield from (use(problem.context, "Hölder's inequality", part=part, x=x, y=y) for part in (0, 1))


def comparisons(problem: Problem) -> Iterator[Theorem | None]:
    measured = {norm: _measured(problem, norm) for norm in _TRIANGLES}
    atoms = atoms_of(*problem.goals, *(row.polynomial for row in problem.rows)) if any(measured.values()) else {}
    measured[Op.NORM] = [
        vector
        for vectors in measured.values()
        for vector in vectors
        if any(atoms.keys() >= atoms_of(normal(size(vector))).keys() for size in (b.norm, b.squared))
    ]
    # A distribution's 1-norm is simplified away, yet it is what keeps the other norms from being small.
    larger = atoms_of({monomial: value for monomial, value in (problem.goals or [{}])[0].items() if value > 0})
    for atom in larger if Op.SIMPLEX in problem.context.vocabulary else ():
        norm = Op.NORM if atom.op is Op.INNER and atom.args[0] is atom.args[1] else atom.op
        sized = norm in (Op.NORM, Op.NORM_INFINITY) and dimension(atom.args[0]) in problem.atoms
        if sized and is_distribution(problem.context, atom.args[0]):
            yield use(problem.context, _COMPARISONS[frozenset({norm, Op.NORM_ONE})], part=1, x=atom.args[0])
    for pair in combinations(measured, 2):
        for x in measured[pair[0]]:
            if x in measured[pair[1]] and problem.is_new(pair, x):
                yield from (use(problem.context, _COMPARISONS[frozenset(pair)], part=part, x=x) for part in (0, 1))


def triangles(problem: Problem) -> Iterator[Theorem | None]:
    """For each norm of a sum: one term split off at a time, and each other vector whose norm occurs."""
    for norm, name in _TRIANGLES.items():
        vectors = [normal(vector) for vector in _measured(problem, norm)]
        splits = [(whole, {part: value}) for whole in vectors if len(whole) > 1 for part, value in whole.items()]
        for whole, other in permutations(vectors, 2):
            splits += [(whole, p.scale(other, whole[part] / other[part])) for part in other if part in whole][:1]
        for whole, piece in splits:
            x, y = term_of(piece), term_of(p.subtract(whole, piece))
            if x.sort is y.sort and problem.is_new(norm, frozenset((x, y))):
                yield use(problem.context, name, x=x, y=y)


def largest_coordinate(problem: Problem) -> Iterator[Theorem | None]:
    """|xᵢ| ≤ ‖x‖∞ at each coordinate in sight."""
    for x in (x for scope in (problem, problem.outer) if scope for x in _measured(scope, Op.NORM_INFINITY)):
        in_sight = [entry.args[1] for entry in problem.pool.by_op[Op.ENTRY] if entry.args[0].sort is x.sort]
        for index in written_out(dimension(x)) or in_sight:
            if problem.is_new("∞-norm", x, index):
                yield use(problem.context, "the ∞-norm bounds each coordinate", x=x, i=index)


def at_the_largest_coordinate(context: Context, goal: Term, effort: int) -> Theorem | None:
    """To bound ‖x‖∞ from above, bound |xᵢ| at a coordinate where the two are equal."""
    if Op.NORM_INFINITY not in context.vocabulary:
        return None
    if goal.op is Op.EQUAL:
        return from_both_sides(context, goal, effort + 1) if Op.NORM_INFINITY in operators(goal) else None
    gap = normal(simplified(context, oriented(goal)[0], ALIGNED))
    smaller = atoms_of({monomial: value for monomial, value in gap.items() if value < 0})
    norm = next((atom for atom in smaller if atom.op is Op.NORM_INFINITY), None)
    attained = norm and context.settle(use(context, "the ∞-norm is attained", x=norm.args[0]), effort)
    if not norm or not attained:
        return None
    chosen = k.obtain(attained)
    place = b.make(Op.SOME, *attained.conclusion.args)
    index = fresh(b.variable("i", INTEGER), context.variables | goal.free)
    claim = signed(term_of(gap), oriented(goal)[1])
    each = replace(claim, norm, b.norm(b.entry(norm.args[0], index)))
    everywhere = context.prove(b.forall(index, each, b.between(b.ONE, index, dimension(norm.args[0]))), effort)
    if everywhere is None:
        return None
    inside = context.knowing([chosen])
    there = via(inside, k.instantiate(everywhere, place), GLANCE)
    there = there and k.modus_ponens(suffices(claim, inside.relations[-1]), there)
    return from_parts(context, goal, ALIGNED, inside.settle(there, DIRECT))
