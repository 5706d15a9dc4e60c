"""What a search may use and what it has learnt. Every method takes a `Context` and asks it for subgoals.

`Context.prove` returns *settled* theorems, whose hypotheses are all given, assumed here, or library facts. A kernel
rule leaves its side conditions among the hypotheses, and `settle` proves them away.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel.defined import conditions
from verify.kernel.normal import alpha
from verify.library import Library
from verify.prove.clauses import Clause, clauses_of, library_clauses
from verify.terms import CONNECTIVES, INTEGER, RELATIONS, Op, Term
from verify.terms import build as b
from verify.terms.binding import fresh, ordered, subterms

# Effort is how deep a search goes. Each level past DIRECT allows one more layer of tactics, such as induction.
GLANCE, DIRECT, TACTICAL = 0, 1, 2

Value = TypeVar("Value")


class OutOfBudget(Exception):
    """The step has used its share of work."""


@dataclass
class Search:
    """What all the contexts of one step share. Work is counted in operations, so it does not depend on the machine."""

    library: Library
    method: Callable[[Context, Term, int], Theorem | None]
    work_left: int = 0
    direct_work: int = 0
    thorough: bool = False
    in_progress: set[tuple[Context, Term]] = field(default_factory=set)

    # How many questions about signs are waiting on one another.
    sign_depth: int = 0
    in_a_premise: bool = False

    def within(self, share: float, attempt: Callable[[], Theorem | None]) -> Theorem | None:
        """An attempt that may use only a share of the work that is left, so that others get their turn."""
        held = int(self.work_left * (1 - share))
        self.work_left -= held
        try:
            return attempt()
        except OutOfBudget:
            return None
        finally:
            self.work_left += held

    def spend(self, work: int) -> None:
        self.work_left -= work
        if self.work_left < 0:
            raise OutOfBudget


@cache
def operators(formula: Term) -> frozenset[Op]:
    return frozenset(node.op for node in subterms(formula))


class Context:
    """The facts in force, sorted by what can be done with them. Adding to them makes a child context."""

    def __init__(self, search: Search, parent: Context | None = None) -> None:
        self.search, self.parent = search, parent
        self.assumed: frozenset[Term] = parent.assumed if parent else frozenset()
        self.variables: frozenset[Term] = parent.variables if parent else frozenset()
        self.vocabulary: frozenset[Op] = parent.vocabulary if parent else frozenset()
        self.relations: list[Theorem] = list(parent.relations) if parent else []
        self.predicates: list[Theorem] = list(parent.predicates) if parent else []
        self.alternatives: list[Theorem] = list(parent.alternatives) if parent else []
        self.clauses: list[Clause] = list(parent.clauses) if parent else []
        self.points: list[Term] = list(parent.points) if parent else []
        self.opened: frozenset[Term] = parent.opened if parent else frozenset()
        self.splits: int = parent.splits if parent else 0
        # What this context adds to its parent, in order, less the conjunctions that were taken apart.
        self.arrivals: list[Theorem] = []
        # Set when all that this context adds is a new variable and its range.
        self.bound: Term | None = None
        self.within: Term = b.TRUE
        self._proved: dict[Term, Theorem] = {}
        self._failed: dict[tuple[Term, bool, int], int] = {}
        self._vouchers: dict[Term, Theorem] = {}
        self._memory: dict[Hashable, Any] = {}

    def remember(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """`compute()`, once for each key in this context."""
        if key not in self._memory:
            self._memory[key] = compute()
        result: Value = self._memory[key]
        return result

    def once(self, key: Hashable, compute: Callable[[], Theorem | None]) -> Theorem | None:
        """As `remember`, for a search that may come back to ask its own question; the answer is then None."""
        if key not in self._memory:
            self._memory[key] = None
            try:
                self._memory[key] = compute()
            except OutOfBudget:
                del self._memory[key]
                raise
        result: Theorem | None = self._memory[key]
        return result

    def mention(self, term: Term) -> None:
        """Note a goal, so that new names avoid its variables and the library offers what bears on it."""
        self.variables |= term.free
        self.vocabulary |= operators(term)

    def knowing(self, theorems: Iterable[Theorem], points: Iterable[Term] = ()) -> Context:
        """A child that also has these settled theorems, and offers these points to facts about all points."""
        child = Context(self.search, self)
        child.points += points
        for theorem in theorems:
            child.assumed |= theorem.hypotheses
            child.mention(theorem.conclusion)
            child._learn(theorem)
        # A fact can rest on a hypothesis that is not among the facts, and its variables are fixed all the same.
        child.variables = child.variables.union(*(formula.free for formula in child.assumed - self.assumed))
        return child

    def noting(self, theorem: Theorem) -> Context:
        """A child that can cite this settled theorem, but draws nothing from it."""
        child = Context(self.search, self)
        child.assumed |= theorem.hypotheses
        child.variables = child.variables.union(*(formula.free for formula in theorem.hypotheses))
        child._proved[alpha(theorem.conclusion)] = theorem
        return child

    def assuming(self, formula: Term) -> Context:
        return self.remember(("assuming", formula), lambda: self.knowing([k.assume(formula)]))

    def over(self, bound: Term, within: Term) -> Context:
        """A child for an arbitrary value of `bound`, which must be fresh here. `close` leads back."""

        def child() -> Context:
            context = self.knowing([] if within is b.TRUE else [k.assume(within)], [bound])
            context.variables |= bound.free
            context.bound, context.within = bound, within
            return context

        return self.remember(("over", bound, within), child)

    def over_range(self, low: Term, high: Term) -> tuple[Context, Term]:
        index = fresh(b.variable("t", INTEGER), self.variables | low.free | high.free)
        return self.over(index, b.between(low, index, high)), index

    def close(self, theorem: Theorem | None, effort: int = DIRECT) -> Theorem | None:
        """In a context made by `over`: the theorem for every value in the range."""
        assert self.bound is not None
        if theorem is None or (theorem := self.settle(theorem, effort)) is None:
            return None
        return k.generalise(self.bound, theorem if self.within is b.TRUE else k.discharge(self.within, theorem))

    def owner(self, term: Term) -> Context:
        """The oldest context that knows as much about the term, so that work on it is shared."""
        context = self
        while context.parent and context.bound is not None and context.bound not in term.free:
            context = context.parent
        return context

    def _learn(self, theorem: Theorem) -> None:
        formula = theorem.conclusion
        self._proved.setdefault(alpha(formula), theorem)
        if formula.op not in (Op.AND, Op.EXISTS):
            self.arrivals.append(theorem)
        if formula.op is Op.AND:
            for position in range(len(formula.args)):
                self._learn(k.conjunct(theorem, position))
        elif formula.op is Op.EXISTS:
            self._learn(k.obtain(theorem))
        elif formula.op in (Op.FORALL, Op.IMPLIES):
            self.clauses += clauses_of(theorem)
        elif formula.op is Op.OR:
            self.alternatives.append(theorem)
        else:
            (self.relations if formula.op in RELATIONS else self.predicates).append(theorem)
            self.vouch(theorem)
            if formula.op is Op.MEMBER:
                self._learn_membership(theorem)

    def _learn_membership(self, theorem: Theorem) -> None:
        """What it means to be in a set that is described, there and then or by a definition."""
        element, whole = theorem.conclusion.args
        for equation in self.relations:
            if equation.conclusion.op is Op.EQUAL and equation.conclusion.args[0] is whole and whole.op is Op.VARIABLE:
                hole = fresh(whole, theorem.conclusion.free)
                if equation.conclusion.args[1].op is not Op.VARIABLE:
                    self._learn(k.rewrite(equation, hole, b.member(element, hole), theorem))
                    return
        if whole.op is Op.SET:
            described = k.modus_ponens(k.conjunct(k.meaning(theorem.conclusion), 0), theorem)
            for condition in conditions(theorem.conclusion):
                described = k.cut(k.definedness(condition, theorem), described)
            self._learn(described)

    def vouch(self, theorem: Theorem) -> Theorem:
        """Note that the theorem, if it is atomic, shows its own parts to be defined."""
        if theorem.conclusion.op not in CONNECTIVES:
            for condition in conditions(theorem.conclusion):
                if condition not in theorem.hypotheses:
                    self._vouchers.setdefault(alpha(condition), k.definedness(condition, theorem))
        return theorem

    def all_clauses(self) -> list[Clause]:
        """The document's clauses, nearest first, then those of the library that bear on this context."""

        def gather() -> list[Clause]:
            formulas = (formula for fact in self.search.library.about(self.vocabulary) for formula in fact.formulas)
            return [*reversed(self.clauses), *(clause for formula in formulas for clause in library_clauses(formula))]

        return self.remember(("clauses", self.vocabulary), gather)

    def _lineage(self) -> Iterable[Context]:
        context: Context | None = self
        while context:
            yield context
            context = context.parent

    def lookup(self, goal: Term) -> Theorem | None:
        key = alpha(goal)
        for context in self._lineage():
            if theorem := context._proved.get(key):
                return self.settle(renamed(theorem, goal), GLANCE)
        return None

    def prove(self, goal: Term, effort: int) -> Theorem | None:
        """A settled theorem whose conclusion is exactly the goal."""
        search = self.search
        search.spend(1)
        if (self, goal) in search.in_progress:
            return None
        if theorem := self.lookup(goal):
            return theorem
        attempt = (goal, search.thorough, search.direct_work) if effort > GLANCE else (goal, False, 0)
        if self._failed.get(attempt, -1) >= effort:
            return None
        search.in_progress.add((self, goal))
        try:
            theorem = self._find(goal, effort)
        finally:
            search.in_progress.remove((self, goal))
        if theorem:
            self._proved[alpha(goal)] = theorem
        else:
            self._failed[attempt] = effort
        return theorem

    def _find(self, goal: Term, effort: int) -> Theorem | None:
        def vouched() -> Theorem | None:
            found = (context._vouchers.get(alpha(goal)) for context in self._lineage())
            return next((renamed(theorem, goal) for theorem in found if theorem), None)

        # A simple condition is better proved from the declarations than from some line that happens to need it.
        if goal.height or effort:
            return self.settle(vouched(), effort) or self.search.method(self, goal, effort)
        return self.search.method(self, goal, effort) or self.settle(vouched(), effort)

    def settle(self, theorem: Theorem | None, effort: int) -> Theorem | None:
        if theorem is None:
            return None
        for condition in ordered(theorem.hypotheses - self.assumed):
            if self.search.library.stating(condition):
                continue
            proof = self.prove(condition, GLANCE) or (self.prove(condition, effort) if effort else None)
            if proof is None:
                return None
            theorem = k.cut(proof, theorem)
        return theorem


def renamed(theorem: Theorem, formula: Term) -> Theorem:
    """The theorem with exactly this conclusion, which must differ from its own only as `restate` allows."""
    return theorem if theorem.conclusion is formula else k.restate(formula, theorem)
