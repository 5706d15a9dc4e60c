"""Reads equations that introduce names. Entry: `define`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from verify.read import notation as marks
from verify.read.binders import binding, condition, for_all, limits, optimum
from verify.read.context import Context, Reading, alike, fitted
from verify.read.errors import Misread
from verify.read.formulas import is_argument_of_optimum, side
from verify.read.heads import Equation, Head, mentions
from verify.read.hypotheses import Manner, misgivings, roots, state
from verify.read.names import first_terms, inferred_sort
from verify.read.nodes import Node, full_name, spanning
from verify.read.recursion import Rule, is_definition, overlap, start
from verify.read.scope import OMEGA, Range, Symbol
from verify.read.sets import set_term
from verify.read.translation import free_ranges, surely
from verify.terms import FORMULA, INTEGER, REAL, Op, Sort, Term, build
from verify.terms.binding import replace
from verify.terms.sorts import fits, function_sort, matrix_sort, vector_sort
from verify.terms.statements import Declaration, Definition, Hypothesis, Place

_MAX_RECURSION = 50

Run = list[tuple[Equation, Head]]


def is_fresh(context: Context, equation: Equation, found: Head) -> bool:
    """A name that only prose or use declared is still free to be defined, as is one whose inputs are gone."""
    old = context.scope.get(found.key)
    if old is not None:
        replaced = old.defined and (context.scope.is_outdated(old) or (bool(found.arguments) and old.sort.scalar))
        return (bool(old.doubt) or replaced) and (bool(found.indices) or found.key not in mentions(equation.right, ()))
    whole = context.scope.get(found.name.text)
    coordinate = found.name.sub and not marks.is_time(found.name.sub) and found.name.sub.kind != "add"
    if whole and coordinate and whole.sort.dimensions and not whole.doubt and found.text not in context.sequences:
        shape = context.inference.shape_of(equation.right)
        return not shape.is_a("scalar", "")
    return not (
        found.arguments
        and (sequence := context.scope.get(found.name.text + "_"))
        and not found.indices
        and not sequence.doubt
    )


@contextmanager
def _parameters(context: Context, equation: Equation, found: Head) -> Iterator[list[Range]]:
    """Binds what the left side ranges over, whether or not the sentence says "for all"."""
    with binding(context, equation.clause.binders) as ranges:
        for letter in (letter for index in found.indices for letter in marks.index_letters(index)):
            if letter not in context.bound and marks.is_index_like(letter):
                given = context.scope.frame.ranges.get(letter)
                if given is None or given.variable.sort is not INTEGER:
                    given = Range(context.scope.bound_variable(letter, INTEGER))
                context.bound[letter] = Symbol(given.variable)
                ranges.append(given)
        loose = [name for name in found.arguments if full_name(name) not in context.bound]
        with binding(context, [_binder(name) for name in loose], "extremum") as more:
            yield ranges + more


def _binder(name: Node) -> Node:
    return spanning("binder", [spanning("list", [name])])


def _roots(run: Run) -> list[Node]:
    found = []
    for equation, head in run:
        binders = equation.clause.binders
        bound = {full_name(name) for binder in binders for name in binder.kids[0].kids}
        loose = [_binder(name) for name in head.arguments if full_name(name) not in bound]
        found += [*roots(equation.hints), spanning("forall", [*binders, *loose, equation.clause.node])]
    return found


def _sizes(context: Context, nodes: list[Node], ranges: list[Range], loosely: bool) -> list[Term]:
    """The dimensions of those last indices that pick a coordinate."""
    sizes: list[Term] = []
    for node in reversed(nodes):
        given = next((given for given in ranges if node.kind == "name" and given.variable.name == node.text), None)
        if given is None or given.variable.sort is not INTEGER:
            break
        low, high = limits(given)
        used = context.inference.coordinates.get(node.text)
        size = used.root.value if used else None
        high = size if given.condition is None and isinstance(size, Term) else high
        if low is not build.ONE or not high or high.sort is not INTEGER or not (high is size or loosely):
            break
        sizes.insert(0, high)
    return sizes


def _layout(context: Context, found: Head, ranges: list[Range]) -> tuple[int, Sort | None, list[Sort]]:
    """How many indices the name has, its sort if it is given by coordinates, and the sorts of its arguments."""
    sizes = _sizes(context, found.arguments, ranges, True)
    count = len(found.indices)
    if not found.arguments:
        entries = found.name.text[-1].isupper() and count == 2
        sizes = _sizes(context, found.indices, ranges, entries)
        count -= len(sizes)
    if len(sizes) in (1, 2) and len(sizes) >= len(found.arguments):
        return count, vector_sort(*sizes) if len(sizes) == 1 else matrix_sort(*sizes), []
    return len(found.indices), None, [context.bound[full_name(name)].sort for name in found.arguments]


def _value(context: Context, equation: Equation) -> Term:
    right = equation.right
    if is_argument_of_optimum(right):
        return optimum(context, right).args[0]
    sets = marks.is_named(right, marks.REALS) or (right.kind == "[]" and len(right.kids) == 2 and right.sup)
    value = set_term(context, right) if sets else side(context, right)
    if value.sort is FORMULA:
        raise Misread("a name cannot stand for a statement", "Assume the statement instead.", right.start)
    return value


def _introduce(context: Context, equation: Equation, found: Head, recursive: bool, random: bool, doubt: str) -> Symbol:
    with _parameters(context, equation, found) as ranges:
        count, array, places = _layout(context, found, ranges)
        earlier = [old for old in first_terms(context.scope, found.text).values() if not old.literal_zero]
        if not recursive:
            value = _value(context, equation)
            value = value if array else context.settled(_like_earlier(context, found, value), equation.right.start)
            sort, random = value.sort, random or OMEGA in value.free
            if array and not sort.scalar:
                count, array = len(found.indices), None
                places = [context.bound[full_name(name)].sort for name in found.arguments]
            sort = REAL if sort is INTEGER and (places or random) else sort
            sort = array or (function_sort(*places, sort) if places else sort)
        elif array or (earlier and not places):
            sort = array or (REAL if earlier[0].sort is INTEGER else earlier[0].sort)
        else:
            sort = inferred_sort(context, context.inference.shape(found.key), found.name)
            sort = function_sort(*places, (sort.parts or (sort,))[-1]) if places else sort
        domain = None
        if len(places) == 1 and places[0] is not INTEGER:
            point = context.bound[full_name(found.arguments[0])].variable
            within = next(given.condition for given in ranges if given.variable is point) or build.TRUE
            if within is not build.TRUE and not any(given.variable in within.free - {point} for given in ranges):
                domain = (
                    within.args[1]
                    if within.op is Op.MEMBER and within.args[0] is point
                    else build.make(Op.SET, point, within)
                )
    name = found.name.text if found.indices else found.text
    zero = marks.is_zero(equation.right) and not found.indices
    traits = {"raised": bool(count) and not found.name.sub, "domain": domain, "literal_zero": zero, "doubt": doubt}
    return context.scope.name(name, sort, count, random, defined=True, **traits)


def _like_earlier(context: Context, found: Head, value: Term) -> Term:
    """A 0 or a 1 takes the shape that a hint, or an earlier use of the name, gave it."""
    old = context.scope.get(found.key)
    if old:
        return fitted(value, old.sort)
    if value is build.ZERO and not found.arguments and (shape := context.inference.firm_shape(found.key)).root.parts:
        return fitted(value, inferred_sort(context, shape, found.name))
    return value


def _rule(context: Context, equation: Equation, found: Head, symbol: Symbol) -> Rule:
    with _parameters(context, equation, found) as ranges:
        left = context.term(equation.left)
        if is_argument_of_optimum(equation.right):
            right = context.formula(spanning("chain", equation.clause.node.kids[:3]))
        else:
            left, right = alike([left, _value(context, equation)])
        index = build.index(context.term(found.indices[0])) if symbol.indices else None
    whole = right if right.sort is FORMULA else build.equal(left, right)
    ranges = [Range(given.variable, condition(given, whole)) for given in ranges]
    return Rule(symbol.variable, index, free_ranges(context, for_all(ranges, whole)) + ranges, left, right)


def _first_rules(context: Context, symbol: Symbol, rules: list[Rule]) -> Iterator[Rule]:
    """A name such as x_1, declared before its sequence, becomes that term of it."""
    for number, old in first_terms(context.scope, symbol.variable.name).items() if symbol.indices == 1 else ():
        del context.scope.frame.symbols[old.key]
        left = symbol.at(build.number(number))
        rule = Rule(
            symbol.variable,
            build.number(number),
            [],
            left,
            fitted(build.ZERO, left.sort) if old.literal_zero else old.at(),
        )
        if fits(rule.right.sort, left.sort) and not any(overlap(rule, other) for other in rules):
            yield rule


def define(reading: Reading, run: Run, manner: Manner, doubt: str = "", afresh: bool = False) -> list[Symbol]:
    """Emits one Definition, or else declarations and hypotheses. Every head of `run` is fresh."""
    scope = reading.scope
    if len(run) > _MAX_RECURSION:
        raise Misread(f"more than {_MAX_RECURSION} equations in one recursion", "Split them.", run[0][0].start)
    sequences = {found.text for _, found in run if found.indices}
    keys = [found.key for _, found in run]
    recursive = len(run) > 1 or (bool(sequences) and keys[0] in mentions(run[0][0].right, sequences))
    for key in keys if recursive else ():
        scope.frame.symbols.pop(key, None)
    before = dict(scope.frame.symbols) if recursive else {}
    for random in (False, True):
        context = Context(reading, _roots(run), afresh=afresh)
        context.loose, context.sequences = (), sequences
        if recursive:
            context.inference.settle()
        symbols: dict[str, Symbol] = {}
        for equation, found in sorted(run, key=lambda pair: not marks.index_letters(pair[0].left)[1:]):
            if found.key not in symbols:
                symbols[found.key] = _introduce(context, equation, found, recursive, random, doubt)
        rules = [_rule(context, equation, found, symbols[found.key]) for equation, found in run]
        if all(OMEGA in rule.left.free or OMEGA not in rule.right.free for rule in rules):
            break
        scope.frame.symbols = {**{k: s for k, s in scope.frame.symbols.items() if k not in keys}, **before}
    if not recursive and rules[0].variable in rules[0].right.free and rules[0].right.sort is not FORMULA:
        raise Misread("this defines a name by itself", "Give the new value a new name.", run[0][0].left.start)
    rules[:0] = [rule for symbol in symbols.values() for rule in _first_rules(context, symbol, rules)]
    place = reading.text.place(run[0][0].clause.node.start, run[-1][0].clause.node.end)
    _emit(context, run, list(symbols.values()), rules, place, manner)
    for equation, _ in run:
        misgivings(context, equation.clause.node)
        for hint in equation.hints:
            state(context, hint, Manner("assume", manner.informal))
    return list(symbols.values())


def _emit(context: Context, run: Run, symbols: list[Symbol], rules: list[Rule], place: Place, manner: Manner) -> None:
    scope, at, informal = context.scope, run[0][0].start, manner.informal
    texts = [
        context.written(equation.clause.node)
        + "".join(f" for all {context.written(b)}" for b in equation.clause.binders)
        for equation, _ in run
    ]
    formulas = [
        surely(
            context,
            for_all(rule.ranges, rule.right if rule.right.sort is FORMULA else build.equal(rule.left, rule.right)),
            at,
        )
        for rule in rules
    ]
    well_founded = is_definition([_apart(rule) for rule in rules])
    if well_founded and all(rule.right.sort is not FORMULA for rule in rules):
        variables = tuple(symbol.variable for symbol in symbols)
        scope.emit(Definition(variables, tuple(formulas), place, " and ".join(texts)), informal=informal)
        return
    for symbol in symbols:
        firsts = [first for rule in rules if rule.variable is symbol.variable and (first := start(rule)[1]) is not None]
        lowest = build.number(min(firsts)) if symbol.indices and firsts else None
        scope.emit(Declaration(symbol.variable, place, informal, lowest), informal=informal)
    texts[:0] = ["the first term is as given"] * (len(rules) - len(run))
    for rule, formula, text in zip(rules, formulas, texts, strict=True):
        split = rule.right.sort is FORMULA and OMEGA not in rule.right.free
        for part in (
            [context.settled(for_all(rule.ranges, p), at) for p in build.conjuncts(rule.right)] if split else [formula]
        ):
            scope.emit(Hypothesis(part, place, text, "let" if well_founded else "assume", informal), informal=informal)


def _apart(rule: Rule) -> Rule:
    """A minimiser's rule mentions the minimiser itself, which is no circle."""
    if rule.right.sort is not FORMULA:
        return rule
    right = replace(rule.right, rule.left, build.variable("?", rule.left.sort))
    return Rule(rule.variable, rule.index, rule.ranges, rule.left, right)
