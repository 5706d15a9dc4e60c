"""Names given by equations: `Equation.of` reads one, and `defined_value` runs them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from flint import fmpq

from verify.evaluate.functions import Closure
from verify.evaluate.limits import Undefined, Unsettled, spend
from verify.evaluate.numbers import ONE, Infinite, simplest
from verify.evaluate.sets import same
from verify.evaluate.symbolic import Symbolic, key_of
from verify.terms import INTEGER, OUTCOME, REAL, Kind, Op, Sort, Term, build

if TYPE_CHECKING:
    from verify.evaluate.evaluator import Evaluator, Scope

_RUNNING = object()
_STRIDE = 8
_DEEPEST = 120


@dataclass(frozen=True)
class Equation:
    """`∀ parameters. guards ⇒ name(patterns…) = right`. Each pattern is (argument, the parameter that it binds)."""

    name: Term
    patterns: tuple[tuple[Term, Term | None], ...]
    guards: tuple[Term, ...]
    right: Term
    free: frozenset[Term]

    @staticmethod
    @cache
    def of(formula: Term) -> Equation | None:
        """None unless every parameter can be read off the left side, as in `w_{t+1}` or `f_t(x)`."""
        parameters, guards, body = set(), [], formula
        while body.op in (Op.FORALL, Op.IMPLIES):
            if body.op is Op.IMPLIES:
                guards += build.conjuncts(body.args[0])
            elif body.args[0] in parameters or body.args[0] in formula.free:
                return None
            else:
                parameters.add(body.args[0])
            body = body.args[1]
        if body.op is not Op.EQUAL:
            return None
        name, arguments = spine(body.args[0])
        if name.op is not Op.VARIABLE or name in parameters:
            return None
        patterns: list[tuple[Term, Term | None]] = []
        for argument in arguments:
            new = [parameter for parameter in parameters if parameter in argument.free]
            if len(new) > 1 or (new and not _is_shift(argument, new[0])):
                return None
            patterns.append((argument, new[0] if new else None))
            parameters.difference_update(new)
        used = body.args[1].free.union(name.sort.free, *(term.free for term in (*guards, *arguments)))
        return None if parameters else Equation(name, tuple(patterns), tuple(guards), body.args[1], used & formula.free)

    def match(self, evaluator: Evaluator, path: Sequence[Any]) -> Scope | None:
        """The parameters at which this equation speaks of the name's value at `path`, or of a part of that value."""
        scope: Scope = {}
        for (pattern, parameter), argument in zip(self.patterns, path, strict=False):
            if pattern is parameter:
                scope[parameter] = argument
            elif parameter is not None:
                scope[parameter] = argument - evaluator.value(pattern, {**scope, parameter: fmpq(0)})
            elif not same(evaluator.value(pattern, scope), argument):
                return None
        unbound = {parameter for _, parameter in self.patterns[len(path) :]}
        return scope if all(evaluator.value(g, scope) for g in self.guards if g.free.isdisjoint(unbound)) else None


Rules = Mapping[Term, Sequence[Equation]]


def spine(term: Term) -> tuple[Term, tuple[Term, ...]]:
    """`f_t(x)` as (f, (t, x)), and `p_t(i)` as (p, (t, i))."""
    arguments: tuple[Term, ...] = ()
    while term.op in (Op.APPLY, Op.ENTRY):
        term, arguments = term.args[0], term.args[1:] + arguments
    return term, arguments


def _is_shift(term: Term, parameter: Term) -> bool:
    if term.op is Op.ADD and term.sort is parameter.sort is INTEGER:
        inside = [arg for arg in term.args if parameter in arg.free]
        return len(inside) == 1 and _is_shift(inside[0], parameter)
    return term is parameter


@cache
def peeled(sort: Sort) -> Sort:
    """The sort that is left after one argument or one index."""
    if sort.kind is Kind.FUNCTION:
        return sort.parts[1] if len(sort.parts) == 2 else Sort(Kind.FUNCTION, (), sort.parts[1:])
    return Sort(Kind.VECTOR, sort.dimensions[1:]) if sort.kind is Kind.MATRIX else REAL


def dependencies(rules: Rules, names: frozenset[Term]) -> set[Term]:
    """These names and all that their equations mention, however indirectly."""
    found, pending = set(names), list(names)
    while pending:
        for equation in rules.get(pending.pop(), ()):
            pending += equation.free - found
            found |= equation.free
    return found


def is_recursive(rules: Rules, name: Term) -> bool:
    return name in dependencies(rules, frozenset().union(*(equation.free for equation in rules.get(name, ()))))


def defined_value(evaluator: Evaluator, name: Term, path: tuple[Any, ...], sort: Sort) -> Any:
    """A defined name's value at some arguments. Where no equation applies, it is what was declared, if anything."""
    if sort.kind is Kind.FUNCTION and all(len(rule.patterns) > len(path) for rule in evaluator.rules[name]):
        return Closure(lambda argument: defined_value(evaluator, name, (*path, argument), peeled(sort)))
    key = (name, key_of(path))
    value = evaluator.paths.memo.get(key)
    if value is _RUNNING or evaluator.depth > _DEEPEST:
        raise Unsettled("a definition that is circular, or too deep")
    if value is None:
        spend(6)
        evaluator.depth += 1
        evaluator.paths.memo[key] = _RUNNING
        try:
            _warm_up(evaluator, name, path, sort)
            value = _earlier_term(evaluator, name, path, sort)
            value = _by_equations(evaluator, name, path, sort) if value is None else value
        finally:
            evaluator.depth -= 1
            del evaluator.paths.memo[key]
        evaluator.paths.memo[key] = value
    return value


def _warm_up(evaluator: Evaluator, name: Term, path: tuple[Any, ...], sort: Sort) -> None:
    """Work up to a late term of a recursion, which would otherwise nest as deep as its index."""
    if path and name.sort.parts[:1] == (INTEGER,) and type(path[0]) is fmpq and path[0] > 2 * _STRIDE:
        known = (name, key_of((path[0] - _STRIDE, *path[1:]))) in evaluator.paths.memo
        if not known and evaluator.depth == 1 and is_recursive(evaluator.rules, name):
            with suppress(Undefined):
                for index in range(_STRIDE, int(path[0].p), _STRIDE):
                    defined_value(evaluator, name, (fmpq(index), *path[1:]), sort)


def _earlier_term(evaluator: Evaluator, name: Term, path: tuple[Any, ...], sort: Sort) -> Any:
    """In an induction, an earlier term of a recursion is known to be defined, and is otherwise unknown."""
    places, rest = [], name.sort
    for _ in path:
        places.append(rest.parts[0] if rest.kind is Kind.FUNCTION else OUTCOME)
        rest = peeled(rest)
    indices = [index for index, place in zip(path, places, strict=True) if place is INTEGER and type(index) is Symbolic]
    if not indices or not is_recursive(evaluator.rules, name):
        return None
    if evaluator.induction is None or name not in evaluator.induction.names or indices[0] < evaluator.induction.start:
        raise Unsettled("a recursion at an unknown index")
    return evaluator.unknown(sort, {}, (name, key_of(path))) if indices[0] < evaluator.induction.index else None


def _by_equations(evaluator: Evaluator, name: Term, path: tuple[Any, ...], sort: Sort) -> Any:
    rules = evaluator.rules[name]
    for equation in rules:
        if len(equation.patterns) == len(path) and (scope := equation.match(evaluator, path)) is not None:
            return _fitted(evaluator.value(equation.right, scope), equation, sort, name in evaluator.values)
    if any(len(rule.patterns) > len(path) and rule.match(evaluator, path) is not None for rule in rules):
        if sort.kind is Kind.FUNCTION:
            return Closure(lambda argument: defined_value(evaluator, name, (*path, argument), peeled(sort)))
        indices = (ONE + n for n in range(evaluator.size(sort.dimensions[0], {})))
        return tuple(_by_equations(evaluator, name, (*path, index), peeled(sort)) for index in indices)
    if name not in evaluator.values:
        raise Undefined("a name is used outside the range of its definition")
    value = evaluator.values[name]
    for argument in path:
        value = value[int(argument.p) - 1] if isinstance(value, tuple) else value.at(argument)
    return value


def _fitted(value: Any, equation: Equation, sort: Sort, declared: bool) -> Any:
    """An equation cannot make an integer a fraction, or a declared real number infinite."""
    if sort is INTEGER and equation.right.sort is not INTEGER:
        value = simplest(value)
        if type(value) is not fmpq or value.q != 1:
            raise Unsettled("an integer is given a value that may not be one")
    if declared and type(value) is Infinite:
        raise Unsettled("a real number is given an infinite value")
    return value
