"""Proving a relation in one certificate: simplify, gather facts, and combine them. Entry: `directly`."""

from collections.abc import Iterator
from functools import partial

from flint import fmpq

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel import polynomial as p
from verify.kernel import signs as s
from verify.kernel.normal import normal
from verify.kernel.polynomial import UNIT, Monomial, Polynomial
from verify.prove.algebra import norms, squares
from verify.prove.algebra.columns import Column, Columns, Combination
from verify.prove.algebra.congruence import congruences
from verify.prove.algebra.elimination import Elimination
from verify.prove.algebra.problem import Problem, Source
from verify.prove.algebra.rows import (
    ONE,
    Part,
    Row,
    atoms_of,
    conclude,
    derived_row,
    fact_row,
    oriented,
    sort_of,
    term_of,
    times,
)
from verify.prove.algebra.sign_search import atom_sign, has_sign
from verify.prove.algebra.simplify import ALIGNED, UNFOLDED, UNROLLED, simplified, simplify
from verify.prove.algebra.substitution import by_bounds
from verify.prove.algebra.unfolding import unfoldings
from verify.prove.analysis import exponentials
from verify.prove.analysis.tangents import function_facts, is_a_value, stationary_points
from verify.prove.context import DIRECT, Context, operators
from verify.prove.entries import entrywise, other_norms
from verify.prove.entries.coordinates import coordinate_ranges
from verify.prove.entries.matrices import matrix_equations
from verify.prove.points.members import described_members
from verify.prove.points.optima import extreme_values
from verify.prove.sums import series
from verify.prove.sums.expectations import expectation_facts
from verify.prove.sums.summing import Summed, ranges_in
from verify.terms import INTEGER, Op, Term
from verify.terms import build as b
from verify.terms.binding import substitute, subterms

# What adds facts to a problem, besides the hypotheses and the library's own patterns.
EQUATION_SOURCES: list[Source] = [
    entrywise.small_dimensions,
    entrywise.entries_of_equations,
    stationary_points,
    extreme_values,
    expectation_facts,
    norms.vector_equations,
    matrix_equations,
    congruences,
    squares.squared_facts,
]
SOURCES: list[Source] = [
    *EQUATION_SOURCES,
    function_facts,
    norms.cauchy_schwarz,
    norms.triangle,
    other_norms.holder,
    other_norms.comparisons,
    other_norms.triangles,
    other_norms.largest_coordinate,
    series.one_term,
    series.cauchy_schwarz_for_sums,
    series.products,
    exponentials.bounds,
    norms.absolute_values,
    norms.constants,
    norms.reciprocals,
    squares.written_squares,
    squares.differences_of_roots,
    squares.solved_quadratics,
    described_members,
    squares.completed_squares,
]
_MOST_RANGES = 3
_LONG, _SHALLOW = 4, 4


class _Level:
    """The facts at an arbitrary index of one range."""

    def __init__(self, summed: Summed, goals: list[Polynomial], signs: int, depth: int) -> None:
        self.summed = summed
        self.summands = [summand for goal in goals if (summand := summed.split(goal)[0])]
        terms = map(term_of, self.summands)
        self.problem = Problem(summed.inside, terms, depth, EQUATION_SOURCES if signs == s.NULL else SOURCES)
        # A summand f(xₜ) may have to be compared with an f(u) outside the sum, and exp(X) with exp(𝔼[X]).
        for atom in atoms_of(*goals):
            if is_a_value(atom) or (atom.op in (Op.EXP, Op.LOG) and Op.EXPECTATION in operators(atom)):
                self.problem.pool.add(atom)

    def aim_at_exponentials(self, goals: list[Polynomial]) -> None:
        """A bound on a logarithm can bring in a sum of exponentials, whose terms then want bounds of their own."""
        for summand in (self.summed.split(goal)[0] for goal in goals):
            if any(
                atom.op is Op.EXP and self.summed.index in atom.free and atom not in self.problem.atoms
                for atom in atoms_of(summand)
            ):
                self.problem.aim_at(term_of(summand))

    def ends(self) -> Iterator[Term]:
        """What would be left at the two ends of the range, were a fact about t and t + 1 to telescope."""
        index = self.summed.index
        for term in self.problem.written if self.summed.limits else ():
            places = {node.args[1] for node in subterms(term) if node.op is Op.APPLY and index in node.args[1].free}
            if len(places) > 1 and term.sort.scalar and all(place.sort is INTEGER for place in places):
                yield from (substitute(term, {index: limit}) for limit in self.summed.limits)

    def columns(self) -> Columns:
        inside = self.summed.inside
        return Columns(inside.search, partial(atom_sign, inside), self.problem.rows, True)


class _Attempt:
    """One goal, simplified to one depth."""

    def __init__(self, context: Context, gap: Term, signs: int, depth: int) -> None:
        self.context, self.signs, self.depth = context, signs, depth
        self.target = normal(simplified(context, gap, depth))
        self.problem = Problem(context, [gap], depth, EQUATION_SOURCES if signs == s.NULL else SOURCES)
        if gap is b.ZERO:
            self.problem.look_everywhere()
        self.forms = [normal(simplified(context, gap, UNFOLDED)), self.target]
        self.levels: dict[tuple[Term, ...], _Level] = {}

    def widen(self) -> bool:
        if not sort_of(self.target).scalar:
            return self.problem.widen()
        near = [
            p.scale(row.polynomial, -1)
            for row in self.problem.rows
            if row.weight.op is Op.NUMBER and not self.problem.atoms.keys().isdisjoint(atoms_of(row.polynomial))
        ]
        goals = self.forms + near
        for limits in ranges_in(*goals) + coordinate_ranges(self.context, *goals):
            if limits not in self.levels and len(self.levels) < _MOST_RANGES:
                summed = Summed.over(self.context, limits)
                self.levels[limits] = _Level(
                    summed, goals, self.signs, min(self.depth, ALIGNED if limits else UNROLLED)
                )
                self.levels[limits].problem.outer = self.problem
        for level in self.levels.values():
            level.aim_at_exponentials(near)
        grown = [level.problem.widen() for level in self.levels.values()]
        for end in (end for level in self.levels.values() for end in level.ends()):
            self.problem.pool.add(end)
        return self.problem.widen() or any(grown)

    def variants(self) -> Iterator[list[Part] | None]:
        """The goal as it stands, with equations substituted, and with denominators cleared."""
        context, rows, target = self.context, self.problem.rows, self.target
        if self.signs != s.NULL:
            yield self.combine(target, rows)
            if target and self.problem.round == 1:
                yield by_bounds(context, target, self.signs, rows)
        elimination = Elimination(context, rows)
        remainder, parts = elimination.reduce(target)
        if self.signs != s.POSITIVE and p.vanishes(remainder):
            yield parts
        if self.signs == s.NULL:
            yield self.combine(target, rows)
        if elimination.pivots:
            rows = [elimination.reduced_row(row) for row in rows + elimination.lost_signs()]
            if self.signs != s.NULL:
                more = [square for _, square in squares.complete(context, remainder)[0]] if parts else []
                yield _plus(parts, self.combine(remainder, rows + more))
        multiplier, cleared = self.cleared(remainder)
        cleared_rows = [self.cleared_row(row) for row in rows]
        if multiplier or (self.problem.round > 1 and cleared_rows != rows):
            if self.signs != s.NULL:
                cleared_rows += (square for _, square in squares.complete(context, cleared)[0])
            found = self.combine(cleared, cleared_rows)
            back = p.monomial_term(p.raised(multiplier, -1))
            yield _plus(parts, None if found is None else [(times(back, weight), row) for weight, row in found])

    def cleared(self, polynomial: Polynomial) -> tuple[Monomial, Polynomial]:
        """A positive multiplier that clears the brackets from the denominators, and the product."""
        multiplier, product = p.cleared(polynomial)
        for atom, exponent in multiplier:
            if exponent % 2 and not s.within(atom_sign(self.context, atom), s.NONNEGATIVE):
                multiplier, product = p.times(multiplier, ((atom, 1),)), p.multiply(product, {((atom, 1),): UNIT})
        return multiplier, product

    def cleared_row(self, row: Row) -> Row:
        multiplier, product = self.cleared(row.polynomial)
        return (
            derived_row(self.context, product, row.signs, [(p.monomial_term(multiplier), row)]) if multiplier else row
        )

    def combine(self, target: Polynomial, rows: list[Row]) -> list[Part] | None:
        context, search = self.context, self.context.search
        if self.signs == s.NULL:
            rows = [row for row in rows if row.signs == s.NULL]
        outer = Columns(search, partial(atom_sign, context), rows, True)
        combination = Combination(outer, target, self.signs)
        inner = [(level, level.columns()) for level in self.levels.values()]
        origin: dict[Column, _Level] = {}
        handed: set[tuple[Monomial, bool]] = set()
        wide = self.problem.round > 1
        most = 100 if search.thorough else 40 if wide else 24

        def lift(level: _Level, columns: list[Column]) -> None:
            start = len(combination.entries)
            origin.update(dict.fromkeys(columns, level))
            combination.add(columns, lambda polynomial: level.summed.image(polynomial, self.depth))
            for entry in combination.entries[start:]:
                for monomial, value in entry.items():
                    combination.add(outer.want((monomial, value < 0)))

        for level, columns in inner:
            for monomial, value in (item for summand in level.summands[:2] for item in summand.items()):
                lift(level, columns.want((monomial, value > 0)))
        for turn in range(6 if wide else 4):
            before = len(combination.columns)
            if turn == 2 and self.signs != s.NULL:
                outer.allow_products(self.problem.atoms | atoms_of(target))
                for level, columns in inner:
                    columns.allow_products(level.problem.atoms)
            combination.add(outer.grow(most))
            needs = [need for need in outer.needs if need not in handed]
            handed.update(needs)
            for level, columns in inner:
                for monomial, positive in needs:
                    for part, value in (item for body in level.summed.summands(monomial) for item in body.items()):
                        lift(level, columns.want((part, positive == (value > 0))))
                    if (share := level.summed.share(monomial)) is not None:
                        lift(level, columns.want((share, positive)))
                lift(level, columns.grow(most))
            if turn and len(combination.columns) == before:
                if turn >= 2:
                    break
                continue
            if (amounts := combination.solve(list(origin))) is not None:
                return self._parts(amounts, origin)
        if search.thorough and wide and self.signs != s.NULL:
            from verify.prove.algebra.semidefinite import more_squares

            if (amounts := more_squares(combination)) is not None:
                return self._parts(amounts, origin)
        return None

    def _parts(self, amounts: list[tuple[Column, fmpq]], origin: dict[Column, _Level]) -> list[Part] | None:
        parts = [column.part(amount) for column, amount in amounts if column not in origin]
        for level in self.levels.values():
            if own := [(column, amount) for column, amount in amounts if origin.get(column) is level]:
                if (row := level.summed.row(own, self.depth)) is None:
                    return None
                parts.append((b.ONE, row))
        return parts


def _plus(parts: list[Part], more: list[Part] | None) -> list[Part] | None:
    return None if more is None else parts + more


def _finish(context: Context, goal: Term, depth: int, parts: list[Part] | None) -> Theorem | None:
    if parts is None:
        return None
    if equation := simplify(context, oriented(goal)[0], depth):
        parts = [*parts, (b.ONE, fact_row(equation))]
    try:
        return context.settle(conclude(context, goal, parts), DIRECT)
    except (k.Rejected, k.TooLarge):
        return None


def by_simplifying(context: Context, goal: Term) -> Theorem | None:
    """With no facts but definitions and signs."""
    gap, signs = oriented(goal)
    for depth in (UNFOLDED, ALIGNED, UNROLLED):
        target = normal(simplified(context, gap, depth))
        if p.vanishes(target):
            return _finish(context, goal, depth, []) if signs & s.NULL else None
        if signs in (s.POSITIVE, s.NONNEGATIVE):
            parts, rest = squares.complete(context, target) if depth == UNFOLDED else ([], target)
            if parts and has_sign(context, term_of(rest), signs):
                return _finish(context, goal, depth, [*parts, (term_of(rest), ONE)])
    return None


def directly(context: Context, goal: Term) -> Theorem | None:
    gap, signs = oriented(goal)
    depths = [ALIGNED]
    if simplified(context, gap, UNROLLED) is not simplified(context, gap, ALIGNED) or _has_recursions(context):
        depths.append(UNROLLED)
    attempts = [_Attempt(context, gap, signs, depth) for depth in depths]
    for turn in range(3 if context.search.thorough else 2):
        for attempt in attempts:
            if not attempt.widen() and turn > 1:
                continue
            if attempt is not attempts[0] and _same(attempt, attempts[0]):
                continue
            for parts in attempt.variants():
                if theorem := _finish(context, goal, attempt.depth, parts):
                    return theorem
    return None


def from_recent_lines(context: Context, goal: Term, effort: int) -> Theorem | None:
    """Late in a long proof, a step seldom needs more than the lines just before it, and gathering the rest is dear."""
    gap, signs = oriented(goal)
    general = [clause for clause in context.all_clauses() if clause.shape.is_relation]
    stated = sum(not clause.from_library for clause in general)
    if signs == s.NULL or len(context.search.in_progress) > _SHALLOW or stated < _LONG or len(general) < 2 * _LONG:
        return None

    def narrowly() -> Theorem | None:
        attempt = _Attempt(context, gap, signs, ALIGNED)
        attempt.problem.narrow = True
        attempt.widen()
        rows = [*attempt.problem.rows, *squares.written_squares(attempt.problem)]
        return _finish(context, goal, ALIGNED, attempt.combine(attempt.target, rows))

    return context.once(("recent", goal), narrowly)


def _has_recursions(context: Context) -> bool:
    return any(unfolding.recursive for rules in unfoldings(context).by_head.values() for unfolding in rules)


def _same(one: _Attempt, other: _Attempt) -> bool:
    rows = [[row.polynomial for row in attempt.problem.rows] for attempt in (one, other)]
    return one.target == other.target and rows[0] == rows[1]
