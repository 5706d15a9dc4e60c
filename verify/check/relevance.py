"""Choosing, from all that is in scope, the facts to offer for one claim. Entry: `relevant`."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache

from verify.check.scope import Entry, Scope
from verify.terms import Op, Term
from verify.terms.binding import subterms
from verify.terms.statements import Definition

_NEAREST, _MOST_ALIKE, _MOST_THEOREMS = 8, 8, 8


@cache
def subjects(formula: Term) -> frozenset[Term]:
    """The free variables, less the dimensions unless there is nothing else: those would link everything."""
    dimensions = frozenset().union(*(node.sort.free for node in subterms(formula)))
    return formula.free - dimensions or formula.free


@cache
def _features(formula: Term) -> frozenset[object]:
    """Each node by its operator and the names just below it, so that an index or a bound name does not matter."""
    nodes = [node for node in subterms(formula) if node.op is not Op.NUMBER]
    return frozenset(
        (node.op, *(arg.name if arg.op is Op.VARIABLE else arg.op for arg in node.args or [node])) for node in nodes
    )


@lru_cache(maxsize=8)
def _by_name(scope: Scope) -> dict[Term | None, list[int]]:
    """Where in `scope.lasting` each name is defined or constrained. Each table is large, so few are kept."""
    by_name: dict[Term | None, list[int]] = defaultdict(list)
    for position, entry in enumerate(scope.lasting):
        if entry.theorem and entry.assumed and not entry.general:
            statement = entry.statement
            for name in statement.variables if isinstance(statement, Definition) else subjects(entry.assumed) or [None]:
                by_name[name].append(position)
    return by_name


def context_for(names: Iterable[Term], scope: Scope) -> tuple[list[Entry], frozenset[Term]]:
    """The hypotheses and definitions that a chain of shared variables links to the names, and all their variables."""
    lasting, by_name = scope.lasting, _by_name(scope.representative)
    reached, chosen = set(names), set(by_name[None])
    pending = list(reached)
    while pending:
        for position in by_name[pending.pop()]:
            if position not in chosen and (assumed := lasting[position].assumed):
                chosen.add(position)
                pending += assumed.free - reached
                reached |= assumed.free
    return [lasting[position] for position in sorted(chosen)], frozenset(reached)


def _most_alike(entries: list[Entry], claim: Term, most: int) -> list[Entry]:
    def likeness(entry: Entry) -> float:
        own = _features(entry.theorem.conclusion) if entry.theorem else frozenset()
        return len(own & _features(claim)) ** 2 / (len(own) + 1)

    return sorted(entries, key=likeness, reverse=True)[:most]


def relevant(claim: Term, scope: Scope) -> list[Entry]:
    """The context first, then theorems and steps from the farthest to the nearest. Refuted steps are among them."""
    names = context_for(claim.free, scope)[1]
    steps = [entry for entry in scope.recent_steps() if entry.theorem]
    linked = set(names)
    for entry in scope.lasting:
        # A step about a name bears on whatever that name was defined from.
        if isinstance(entry.statement, Definition) and entry.assumed and not linked.isdisjoint(subjects(entry.assumed)):
            linked.update(entry.statement.variables)
    steps = [
        entry for entry in steps if entry.theorem and (not (own := subjects(entry.theorem.conclusion)) or own & linked)
    ]
    theorems = [entry for entry in reversed(scope.lasting) if entry.general and entry.theorem]
    chosen = {*steps[:_NEAREST], *_most_alike(steps[_NEAREST:], claim, _MOST_ALIKE)}
    chosen.update(_most_alike(theorems, claim, _MOST_THEOREMS))
    facts = [entry for entry in (*reversed(theorems), *reversed(steps)) if entry in chosen]
    names = names.union(*(entry.theorem.conclusion.free for entry in facts if entry.theorem))
    return context_for(names, scope)[0] + facts
