"""Vectors that are given, or compared, coordinate by coordinate."""

from collections.abc import Iterator

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel import signs as s
from verify.kernel.normal import normal
from verify.prove.algebra.problem import Problem
from verify.prove.algebra.rows import atoms_of, conclude, signed, sort_of, term_of
from verify.prove.context import GLANCE, Context, operators, renamed
from verify.prove.derived import continued, reflexive, use
from verify.prove.entries.coordinates import (
    dimension,
    expansions,
    is_distribution,
    openings,
    speaks_of_coordinates,
    written_out,
)
from verify.terms import INTEGER, Kind, Op, Term
from verify.terms import build as b
from verify.terms.binding import body_at, fresh, substitute


def small_dimensions(problem: Problem) -> Iterator[Theorem | None]:
    """In ℝ² or Δ₃, each inner product, norm and distribution written out."""
    context = problem.context
    vectors = [vector for vector in problem.pool.values(b.make(Op.ONES, b.ONE).sort) if _is_small(vector)]
    if not vectors or not (speaks_of_coordinates(context) or problem.round > 1):
        return
    for atom in atoms_of(*problem.goals, *(row.polynomial for row in problem.rows)):
        for part in atoms_of(normal(b.squared(atom))) if atom.op is Op.NORM else [atom]:
            if openings(part) and _is_small(openings(part)[0][0]) and problem.is_new("written out", part):
                yield from expansions(context, part)
    for vector in vectors:
        if problem.is_new("written out", vector) and is_distribution(context, vector):
            yield use(context, "probabilities add up to one", p=vector)


def _is_small(vector: Term) -> bool:
    return bool(written_out(dimension(vector)))


def entries_of_equations(problem: Problem) -> Iterator[Theorem | None]:
    """An equation between vectors, at each coordinate in sight."""
    entries = problem.pool.by_op[Op.ENTRY]
    for row in [row for row in problem.rows if sort_of(row.polynomial).kind is Kind.VECTOR] if entries else ():
        vector = term_of(row.polynomial)
        for index in dict.fromkeys(entry.args[1] for entry in entries if entry.args[0].sort is vector.sort):
            if problem.is_new("entry", row, index):
                equation = conclude(problem.context, signed(vector, s.NULL), [(b.ONE, row)])
                yield continued(reflexive(b.entry(vector, index)), equation)


def equal_in_coordinates(context: Context, goal: Term, effort: int) -> Theorem | None:
    """Two vectors are equal if each pair of coordinates is."""
    if goal.op is not Op.EQUAL or goal.args[0].sort.kind is not Kind.VECTOR:
        return None
    if not speaks_of_coordinates(context) and not (_is_small(goal.args[0]) and Op.SIMPLEX in context.vocabulary):
        return None
    return use(context, "equal coordinates", effort=effort, x=goal.args[0], y=goal.args[1])


def each_small_index(context: Context, goal: Term, effort: int) -> Theorem | None:
    """A claim about every coordinate of a small space, one coordinate at a time."""
    index = fresh(goal.args[0], context.variables | goal.free)
    body = body_at(goal, index)
    if index.sort is not INTEGER or body.op is not Op.IMPLIES or Op.ENTRY not in operators(body):
        return None
    within, claim = body.args
    size = within.args[-1].args[-1] if within.op is Op.AND and within.args else b.ZERO
    if not written_out(size) or within is not b.between(b.ONE, index, size):
        return None
    inside = context.over(index, within)

    def from_place(place: int) -> Theorem | None:
        """The claim, with `place` ≤ index among its hypotheses."""
        value, reached = b.number(place), k.assume(b.at_most(b.number(place), index))
        if (here := context.prove(substitute(claim, {index: value}), effort)) is None:
            return None
        gap, last = b.subtract(value, index), k.assume(b.at_most(index, value))
        bounds = (
            k.arithmetic(signed(gap, s.NONPOSITIVE), ((b.ONE, (reached,)),)),
            k.arithmetic(signed(gap, s.NONNEGATIVE), ((b.number(-1), (last,)),)),
        )
        here = k.rewrite(k.arithmetic(b.equal(value, index), ((gap, ()),), bounds), index, claim, here)
        if place == size.value:
            return here
        past = inside.assuming(b.above(index, value))
        later = past.settle(from_place(place + 1), GLANCE)
        return later and k.cases(claim, k.excluded_middle(last.conclusion), here, later)

    proof = inside.close(from_place(1))
    return proof and renamed(proof, goal)
