"""Equations used from left to right: definitions, and facts that give a name or a term of a sequence its value."""

from dataclasses import dataclass
from functools import cached_property

from verify.kernel import Theorem
from verify.prove.clauses import Clause, Shape, clauses_of
from verify.prove.context import GLANCE, Context, renamed
from verify.prove.instances import instance
from verify.prove.matching import is_unknown, match
from verify.terms import Op, Term
from verify.terms import build as b
from verify.terms.binding import subterms

_SELECTORS = (Op.APPLY, Op.ENTRY, Op.GRADIENT, Op.TRANSPOSE)
_MOST_UNROLLED = 40


@dataclass(frozen=True)
class Unfolding:
    """A recursive one mentions its own head on the right, directly or through other unfoldings."""

    clause: Clause
    recursive: bool


def head(term: Term) -> Term | None:
    """The name in x, x_t, f_t(x), p(i), ∇f(x) or Aᵀ."""
    while term.op in _SELECTORS:
        term = term.args[0]
    return term if term.op is Op.VARIABLE and not is_unknown(term) else None


class Unfoldings:
    """The equations of a context that can be used as definitions without going round in a circle."""

    def __init__(self, context: Context, inherited: "Unfoldings | None") -> None:
        self.by_head: dict[Term, list[Unfolding]] = dict(inherited.by_head) if inherited else {}
        self._mentions: dict[Term, frozenset[Term]] = dict(inherited._mentions) if inherited else {}
        self._dimensions = frozenset().union(*(name.sort.free for name in context.variables))
        for theorem in context.arrivals:
            for clause in clauses_of(theorem):
                if clause.shape.conclusion.op is Op.EQUAL:
                    self._consider(clause)

    @cached_property
    def vector_recursions(self) -> set[Shape]:
        shapes = (rule.clause.shape for rules in self.by_head.values() for rule in rules if rule.recursive)
        return {shape for shape in shapes if not shape.conclusion.args[0].sort.scalar}

    def reach(self, names: frozenset[Term]) -> frozenset[Term]:
        """The names, with all those that unfolding them can bring in."""
        pending = [name for name in names if name in self._mentions]
        while pending:
            new = self._mentions[pending.pop()] - names
            names |= new
            pending += (name for name in new if name in self._mentions)
        return names

    def _consider(self, clause: Clause) -> None:
        left, right = clause.shape.conclusion.args
        name = head(left)
        if name is None or name in self._dimensions or not left.free.issuperset(clause.shape.variables):
            return
        earlier = self.by_head.get(name, [])
        circular = name in self.reach(right.free)
        if any(not old.recursive and old.clause.shape.conclusion.args[0] is left for old in earlier):
            return
        if circular and not (left.op is Op.TRANSPOSE and left not in subterms(right)):
            # Only x_{t+1} = … is a recursion: each use lowers an index that cannot go below its range.
            advances = any(
                node.op is Op.ADD and not node.free.isdisjoint(clause.shape.variables) for node in subterms(left)
            )
            ranged = bool(clause.shape.premises) and left.op in (Op.APPLY, Op.ENTRY) and left not in subterms(right)
            if not ranged or not (advances or _looks_back(right, name)):
                return
        else:
            circular = False
        self.by_head[name] = sorted([*earlier, Unfolding(clause, circular)], key=lambda unfolding: unfolding.recursive)
        self._mentions[name] = self._mentions.get(name, frozenset()) | right.free


def _looks_back(right: Term, name: Term) -> bool:
    uses = [node for node in subterms(right) if node.op is Op.APPLY and node.args[0] is name]
    return bool(uses) and all(use.args[1].op is Op.ADD and use.args[1].args[-1].op is Op.NEGATE for use in uses)


def unfoldings(context: Context) -> Unfoldings:
    parent = context.parent
    return context.remember("unfoldings", lambda: Unfoldings(context, unfoldings(parent) if parent else None))


def unfold(context: Context, term: Term, recursions: bool) -> Theorem | None:
    name = head(term)
    for unfolding in unfoldings(context).by_head.get(name, ()) if name else ():
        left = unfolding.clause.shape.conclusion.args[0]
        if left.op is not term.op or (unfolding.recursive and not recursions and not _at_a_small_index(term)):
            continue
        for binding in match(left, term, {}):
            if theorem := instance(context, unfolding.clause, binding, GLANCE):
                return renamed(theorem, b.equal(term, theorem.conclusion.args[1]))
    return None


def _at_a_small_index(term: Term) -> bool:
    return term.op is Op.APPLY and term.args[1].op is Op.NUMBER and term.args[1].value <= _MOST_UNROLLED
