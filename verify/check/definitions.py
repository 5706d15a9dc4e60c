"""A definition as a fact. It must add no knowledge, so each equation holds only where its right side is defined."""

from collections.abc import Callable, Iterable

from verify import kernel as k
from verify.check.relevance import context_for
from verify.check.scope import Entry, Scope
from verify.kernel import Theorem
from verify.kernel.claims import core, finiteness, may_be_infinite, needs_of_tests, obligations
from verify.kernel.defined import conditions
from verify.terms import BINDERS, Op, Term
from verify.terms import build as b
from verify.terms.binding import substitute
from verify.terms.statements import Definition


def _guarded(equation: Term) -> Term:
    if equation.op in (Op.FORALL, Op.IMPLIES):
        return b.make(equation.op, equation.args[0], _guarded(equation.args[1]))
    return b.implies(b.conjunction(*conditions(equation)), equation)


def formula_of(definition: Definition) -> Term:
    return b.make(Op.AND, *map(_guarded, definition.equations))


def entry_for(definition: Definition, prove: Callable[[Term, Entry], Theorem | None]) -> Entry:
    """The definition's entry, with each equation rid of its guard where the context allows."""
    formula = formula_of(definition)
    guarded = Entry(definition, k.assume(formula), formula)
    facts, unsafe = [], []
    for position, equation in enumerate(definition.equations):
        fact = k.conjunct(k.assume(formula), position)
        unsafe += obligations(equation, needs_of_tests)
        if fact.conclusion is not equation:
            if proof := prove(_where_needed(equation), guarded):
                fact = _unguarded(equation, fact, proof)
            else:
                unsafe += obligations(equation)
        facts.append(fact)
    return Entry(definition, k.conjoin(*facts), formula, tuple(unsafe))


def _where_needed(equation: Term) -> Term:
    if equation.op in (Op.FORALL, Op.IMPLIES):
        return b.make(equation.op, equation.args[0], _where_needed(equation.args[1]))
    return b.conjunction(*conditions(equation))


def _unguarded(equation: Term, fact: Theorem, guard: Theorem) -> Theorem:
    if equation.op is Op.FORALL:
        name = equation.args[0]
        return k.generalise(name, _unguarded(equation.args[1], k.instantiate(fact, name), k.instantiate(guard, name)))
    if equation.op is Op.IMPLIES:
        given = k.assume(equation.args[0])
        inside = _unguarded(equation.args[1], k.modus_ponens(fact, given), k.modus_ponens(guard, given))
        return k.discharge(equation.args[0], inside)
    return k.modus_ponens(fact, guard)


def _explicit(definition: Definition) -> tuple[tuple[Term, ...], Term] | None:
    """The parameters and right side of `f(x, y) = …`, if that is all there is to the definition."""
    left, right = core(definition.equations[0]).args
    plain = left.op is Op.APPLY and all(arg.op is Op.VARIABLE for arg in left.args)
    return (
        (left.args[1:], right) if plain and len(definition.equations) == 1 and left.args[0] not in right.free else None
    )


def _written_out(term: Term, name: Term, parameters: tuple[Term, ...], right: Term) -> Term:
    if name not in term.free or not term.args or (term.op in BINDERS and term.args[0] in right.free - set(parameters)):
        return term
    args = [_written_out(arg, name, parameters, right) for arg in term.args]
    if term.op is Op.APPLY and args[0] is name:
        return substitute(right, dict(zip(parameters, args[1:], strict=True)))
    return b.make(term.op, *args)


def all_obligations(claim: Term, scope: Scope) -> list[Term]:
    """Those of the claim and of the definitions behind it. A function need be defined only where the claim applies it.

    A supremum in the claim may be infinite. One behind a name may not, since a name stands for a real number.
    """
    entries = [entry for entry in context_for(claim.free, scope)[0] if isinstance(entry.statement, Definition)]
    inherited: list[Iterable[Term]] = []
    names: set[Term] = set()
    named = False
    for entry in reversed(entries):
        definition = entry.statement
        assert isinstance(definition, Definition)
        if entry.unsafe and (explicit := _explicit(definition)):
            named |= definition.variables[0] in claim.free and may_be_infinite(explicit[1])
            claim = _written_out(claim, definition.variables[0], *explicit)
        if not (names | claim.free).isdisjoint(definition.variables):
            inherited.append(entry.unsafe)
            names.update(*(equation.free for equation in definition.equations))
    waived = set() if named else finiteness(claim)
    own = (need for need in obligations(claim) if core(need) not in waived)
    return list(dict.fromkeys([*(need for needs in reversed(inherited) for need in needs), *own]))
