"""Gathering the facts that bear on a polynomial: ground facts, instances, and what sources add. Entry: `Problem`."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel.normal import normal
from verify.kernel.polynomial import Polynomial
from verify.prove.algebra.rows import Row, atoms_of, term_of
from verify.prove.algebra.short_facts import rows_of
from verify.prove.algebra.simplify import UNFOLDED, simplified, simplified_row
from verify.prove.algebra.unfolding import unfoldings
from verify.prove.context import DIRECT, GLANCE, Context
from verify.prove.instances import instances
from verify.prove.matching import Pool
from verify.terms import INTEGER, RELATIONS, Op, SortError, Term
from verify.terms import build as b
from verify.terms.binding import substitute

_MOST_ROWS = 140
_MOST_INSTANCES = 20
_LATEST = 4

Source = Callable[["Problem"], Iterable[Theorem | Row | None]]


class Problem:
    """The rows for one goal in one context, all simplified to one depth. Each call of `widen` looks further afield."""

    def __init__(self, context: Context, terms: Iterable[Term], depth: int, sources: list[Source]) -> None:
        self.context, self.depth, self.sources = context, depth, sources
        self.pool = Pool()
        self.rows: list[Row] = []
        self.atoms: dict[Term, None] = {}
        self.goals: list[Polynomial] = []
        self.written: list[Term] = []
        self.round = 0
        # For the problem at one index of a sum, the problem that has the sum.
        self.outer: Problem | None = None
        # Whether to draw only on the latest lines, and leave the library and the sources alone.
        self.narrow = False
        # What each source has already offered.
        self.notes: dict[str, set[Any]] = {}
        self._taken: set[Theorem | Row] = set()
        self._polynomials: set[tuple[Term, int]] = set()
        self._distant: list[Row] = []
        for term in terms:
            self.aim_at(term)

    def aim_at(self, term: Term) -> None:
        for form in (term, simplified(self.context, term, UNFOLDED), simplified(self.context, term, self.depth)):
            self.pool.add(form)
        self.goals.append(normal(simplified(self.context, term, self.depth)))
        self.atoms |= atoms_of(self.goals[-1])

    def look_everywhere(self) -> None:
        """With no goal to start from, start from all the facts, and from the first index of those about a sequence."""
        for theorem in self.context.relations:
            self.pool.add(theorem.conclusion)
        for shape in (clause.shape for clause in self.context.clauses):
            if all(name.sort is INTEGER for name in shape.variables):
                self.pool.add(substitute(shape.conclusion, dict.fromkeys(shape.variables, b.ONE)))

    @property
    def premise_effort(self) -> int:
        return DIRECT if self.round > 1 and not self.context.search.in_a_premise else GLANCE

    def is_new(self, *key: object) -> bool:
        """Whether a source meets this key for the first time."""
        seen = self.notes.setdefault("keys", set())
        new = key not in seen
        seen.add(key)
        return new

    def take(self, fact: Theorem | Row | None) -> None:
        if fact is None or fact in self._taken or len(self.rows) > _MOST_ROWS:
            return
        self._taken.add(fact)
        if isinstance(fact, Theorem) and fact.conclusion.op is Op.AND:
            for position in range(len(fact.conclusion.args)):
                self.take(self.context.vouch(k.conjunct(fact, position)))
        elif isinstance(fact, Row) or fact.conclusion.op in RELATIONS:
            try:
                for row in [fact] if isinstance(fact, Row) else rows_of(self.context, fact):
                    self._take_row(row)
            except (k.Rejected, k.TooLarge, SortError):
                return

    def _take_row(self, written: Row) -> None:
        self.context.search.spend(2)
        row = simplified_row(self.context, written, self.depth)
        key = (term_of(row.polynomial), row.signs)
        if row.polynomial and key not in self._polynomials:
            self._polynomials.add(key)
            self.rows.append(row)
            self._distant += (written, row)
            self.written += [written.source] if written.source else []

    def _draw_nearer(self) -> None:
        """Let the rows that share an atom with the problem bring their own terms into it."""
        near = [row for row in self._distant if not self.atoms or not self.atoms.keys().isdisjoint(_telling(row))]
        self._distant = [row for row in self._distant if row not in near]
        for row in near:
            self.pool.add(row.source or term_of(row.polynomial))
            self.atoms |= atoms_of(row.polynomial)

    def widen(self) -> bool:
        """Returns whether there are new rows."""
        context, before = self.context, len(self.rows)
        self.round += 1
        if self.round == 1:
            for theorem in _related(context, self.pool):
                self.take(theorem)
        else:
            self._draw_nearer()
        # A recursion between vectors is unrolled where it can be, which is anywhere but inside a sum.
        unrolled = () if self.outer and self.round > 1 else unfoldings(context).vector_recursions
        clauses = [
            clause for clause in context.all_clauses() if clause.shape.is_relation and clause.shape not in unrolled
        ]
        narrow = (self.outer or self).narrow
        if narrow:
            clauses = [clause for clause in clauses if not clause.from_library][:_LATEST]
        for theorem in instances(context, clauses, self.pool, _MOST_INSTANCES, self.premise_effort):
            self.take(theorem)
        for source in () if narrow else self.sources:
            with suppress(k.Rejected, k.TooLarge, SortError):
                for fact in source(self):
                    self.take(fact)
        return len(self.rows) > before


def _telling(row: Row) -> Iterable[Term]:
    """A row's atoms, less the plain parameters that nearly every row has, unless it has no others."""
    atoms = atoms_of(row.polynomial)
    return [atom for atom in atoms if atom.op is not Op.VARIABLE] or atoms


def _related(context: Context, pool: Pool) -> list[Theorem]:
    """The ground relations that a chain of shared variables links to the pool, the latest first."""
    reach = unfoldings(context).reach
    names = reach(frozenset(pool.by_op[Op.VARIABLE]))
    pending = context.relations[::-1]
    if not names:
        return pending
    names = names.union(*(clause.theorem.conclusion.free for clause in context.clauses))
    found: list[Theorem] = []
    while near := [
        fact for fact in pending if not fact.conclusion.free or not names.isdisjoint(reach(fact.conclusion.free))
    ]:
        found += near
        pending = [fact for fact in pending if fact not in near]
        names = names.union(*(reach(fact.conclusion.free) for fact in near))
    return found
