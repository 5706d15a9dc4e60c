"""Carrying a theorem out of the block in which it was proved. Every move is a kernel rule.

`closed` keeps the block's variables and hypotheses as quantifiers and premises. `without` removes them, by showing
that such values exist, which is what `Let`, `Choose` and `Define` owe inside a proof.
"""

from collections.abc import Callable, Sequence

from verify import kernel as k
from verify.check.results import StepResult
from verify.check.scope import Entry
from verify.kernel import Theorem
from verify.prove.context import renamed
from verify.terms import Op, Term
from verify.terms import build as b
from verify.terms.binding import ordered
from verify.terms.statements import Declaration, Definition, Hypothesis

Ledger = dict[Term, Definition | StepResult]


def variables_of(entry: Entry) -> tuple[Term, ...]:
    statement = entry.statement
    return (
        (statement.variable,)
        if isinstance(statement, Declaration)
        else statement.variables
        if isinstance(statement, Definition)
        else ()
    )


def _dependants_first(names: frozenset[Term]) -> list[Term]:
    return sorted(ordered(names), key=lambda name: not name.sort.free)


def _assumed_for_all(formula: Term, names: Sequence[Term], premises: Sequence[Term] = ()) -> tuple[Term, Theorem]:
    """The formula for all values of the names (innermost first), and the formula itself as a consequence of that."""
    general = b.implies(b.conjunction(*premises), formula)
    for name in names:
        general = b.forall(name, general)
    theorem = k.assume(general)
    for name in reversed(names):
        theorem = k.instantiate(theorem, name)
    if premises:
        theorem = k.modus_ponens(
            theorem, k.conjoin(*map(k.assume, premises)) if premises[1:] else k.assume(premises[0])
        )
    return general, renamed(theorem, formula)


def assumed_in_general(formula: Term, entries: Sequence[Entry]) -> tuple[Term, Theorem]:
    """The formula for all values of the entries' variables that meet their hypotheses, and the formula from that."""
    stated = _stated(entries)
    names = formula.free.union(*(premise.free for premise in stated))
    local = names.intersection(name for entry in entries for name in variables_of(entry))
    return _assumed_for_all(formula, _dependants_first(local), stated)


def _stated(entries: Sequence[Entry]) -> list[Term]:
    return [
        entry.assumed for entry in entries if entry.assumed and isinstance(entry.statement, Hypothesis | Definition)
    ]


def _chosen(theorem: Theorem, name: Term, formula: Term, existence: Theorem) -> Theorem:
    """Remove the hypothesis `formula`, the only one about `name`, given that some value satisfies it."""
    general = k.generalise(name, k.discharge(formula, theorem))
    some = b.make(Op.SOME, *existence.conclusion.args)
    return k.modus_ponens(k.instantiate(general, some), k.obtain(existence))


def _undefined(theorem: Theorem, definition: Definition, formula: Term, ledger: Ledger) -> Theorem:
    """Remove a definition whose names the theorem does not mention. That it has a solution is entered in the ledger."""
    claims = [formula]
    for name in definition.variables:
        claims.append(b.exists(name, claims[-1]))
    general, existence = _assumed_for_all(claims[-1], _dependants_first(claims[-1].free))
    ledger[general] = definition
    for name, claim, outer in zip(definition.variables, claims, claims[1:], strict=False):
        theorem = _chosen(theorem, name, claim, k.assume(outer))
    return k.cut(existence, theorem)


def closed(theorem: Theorem, entries: Sequence[Entry], ledger: Ledger) -> Theorem:
    """The theorem for all values of the entries' variables that meet their hypotheses."""
    local = frozenset(name for entry in entries for name in variables_of(entry))
    stated = _stated(entries)
    for formula in ordered(theorem.hypotheses.difference(stated)):
        if isinstance(step := ledger.get(formula), StepResult) and (stated or formula.free & local):
            # An open step stays an assumption, now in the general form in which its author claimed it.
            general, instance = assumed_in_general(formula, entries)
            ledger[general] = step
            theorem = k.cut(instance, theorem)
    for formula in ordered(theorem.hypotheses.difference(stated)):
        if formula.free & local:
            theorem = k.discharge(formula, theorem)
    for entry in reversed(entries):
        statement, names = entry.statement, variables_of(entry)
        if entry.assumed in theorem.hypotheses and entry.assumed in stated:
            others = (theorem.hypotheses - {entry.assumed}) | {theorem.conclusion}
            if isinstance(statement, Definition) and all(formula.free.isdisjoint(names) for formula in others):
                theorem = _undefined(theorem, statement, entry.assumed, ledger)
            else:
                theorem = k.discharge(entry.assumed, theorem)
        for name in names:
            if name in theorem.conclusion.free and all(name not in formula.free for formula in theorem.hypotheses):
                theorem = k.generalise(name, theorem)
    return theorem


def without(
    theorem: Theorem, entries: Sequence[Entry], ledger: Ledger, prove: Callable[[Term, Term], Theorem | None]
) -> Theorem | None:
    """The theorem with none of the entries among its hypotheses. `prove` shows a claim while avoiding a name."""
    local = set(_stated(entries))
    chosen = [
        entry.statement.formula.args[0]
        for entry in entries
        if isinstance(entry.statement, Hypothesis) and entry.statement.origin == "choose"
    ]
    definitions = {
        name: entry for entry in entries if isinstance(entry.statement, Definition) for name in variables_of(entry)
    }
    names = list(dict.fromkeys([*(name for entry in reversed(entries) for name in variables_of(entry)), *chosen]))
    while not theorem.hypotheses.isdisjoint(local):
        for name in names:
            involved = [formula for formula in ordered(theorem.hypotheses) if name in formula.free]
            if (
                not involved
                or name in theorem.conclusion.free
                or any(name in other.sort.free for formula in involved for other in formula.free)
            ):
                continue
            entry = definitions.get(name)
            if entry and entry.assumed and isinstance(entry.statement, Definition):
                if all(
                    formula.free.isdisjoint(variables_of(entry)) for formula in theorem.hypotheses - {entry.assumed}
                ):
                    theorem = _undefined(theorem, entry.statement, entry.assumed, ledger)
                    break
            elif existence := prove(b.exists(name, whole := b.make(Op.AND, *involved)), name):
                for position in range(len(involved)):
                    theorem = k.cut(k.conjunct(k.assume(whole), position), theorem)
                theorem = _chosen(theorem, name, whole, existence)
                break
        else:
            return None
        names.remove(name)
    return theorem
