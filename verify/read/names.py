"""What a name stands for: a variable, a sequence's term, a coordinate, a constant or an index. Entry: `resolve`."""

from __future__ import annotations

from collections import Counter

from verify.read import notation as marks
from verify.read.context import Context, fitted
from verify.read.errors import Misread
from verify.read.nodes import Node, full_name, members, spell
from verify.read.scope import Range, Scope, Symbol
from verify.read.shapes import Shape
from verify.read.wording import undeclared
from verify.terms import INTEGER, Kind, Op, Sort, Term, build
from verify.terms.binding import fresh, substitute
from verify.terms.sorts import fits
from verify.terms.statements import Hypothesis


def raised_index(context: Context, node: Node) -> Node | None:
    """The index of an iterate written x^{(t)} or x^t."""
    if node.sup is None or node.sup.kind == "mark":
        return None
    sequence, plain = context.known(node.text + "_"), context.known(node.text)
    bracketed = marks.bracketed_index(node)
    if sequence and sequence.raised:
        return bracketed or (None if plain and (node.sup.text in ("2", "T")) else node.sup)
    if node.sub or (plain and plain.sort.scalar) or node.text == "e" or node.text in context.scope.frame.ranges:
        return None
    if bracketed or (plain is None and node.sup.text != "2" and context.inference.is_raised(node)):
        return bracketed or node.sup
    return None


def resolve(context: Context, node: Node) -> tuple[Term, Node | None]:
    """The term for a name with its subscript, and the superscript that is still to be applied."""
    raised = raised_index(context, node)
    if raised:
        symbol = context.known(node.text + "_") or _infer(context, node, node.text, 1, raised=True)
        term = _term_of(context, symbol, raised)
        return entry(context, term, node.sub) if node.sub else term, None
    if node.sub is None:
        plain = context.known(node.text)
        return plain.at() if plain else _plain(context, node), node.sup
    return _subscripted(context, node, node.sub), node.sup


def entry(context: Context, array: Term, script: Node) -> Term:
    indices = marks.index_parts(script, len(array.sort.dimensions))
    return build.entry(array, *(_index(context, index) for index in indices))


def _index(context: Context, node: Node) -> Term:
    term = context.term(node)
    if not term.sort.scalar:
        raise Misread(f"{context.written(node)} is no index", "Write a whole number here.", node.start)
    return term


def _term_of(context: Context, symbol: Symbol, script: Node) -> Term:
    if script.kind == "span" and len(script.kids) == 2 and symbol.indices == 1:
        low, high = (_index(context, end) for end in script.kids)
        index = fresh(context.scope.bound_variable("s", INTEGER), low.free | high.free)
        return build.summation(index, symbol.at(index), low, high)
    parts = marks.index_parts(script, symbol.indices)
    if len(parts) < symbol.indices:
        raise Misread(f"{symbol.variable.name} takes {symbol.indices} indices", "Write them all.", script.start)
    if len(parts) == symbol.indices:
        return symbol.at(*(_index(context, part) for part in parts))
    indices = [_index(context, part) for part in parts[symbol.indices :]]
    return build.entry(_term_of(context, symbol, parts[0]), *indices)


def _subscripted(context: Context, node: Node, sub: Node) -> Term:
    name = node.text
    if symbol := context.known(full_name(node)):
        return symbol.at()
    if marks.is_named(sub, name) and sub.bare and name not in context.bound:
        raise _near_miss(context, node)
    labelled = sub.kind == "mark" or (sub.kind == "name" and marks.is_word(sub.text))
    sequence, whole = context.known(name + "_"), context.known(name)
    if sequence and not labelled and not (sequence.raised and whole):
        return _term_of(context, sequence, sub)
    if whole and whole.sort.dimensions and not labelled and not _is_iterate(context, node, whole):
        return entry(context, whole.at(), sub)
    if name in marks.ONES or name in marks.IDENTITIES:
        return build.make(Op.ONES if name in marks.ONES else Op.IDENTITY, context.size(sub))
    if name == "\\mathbf{e}" or (name == "e" and context.inference.shape("e_").is_a("vector")):
        return build.make(Op.BASIS, build.index(_index(context, sub)), context.open_size())
    if name == marks.SIMPLEX and spell(sub) not in ("t", "s", "t+1", "t-1"):
        return build.make(Op.SIMPLEX, context.size(sub))
    inference = context.inference
    if not inference.is_sequence(node):
        return _infer(context, node, full_name(node), 0).at()
    if spell(sub) in ("i", "j") and inference.shape(name).is_a("vector") and not inference.shape(name + "_").root.parts:
        return entry(context, _infer(context, node, name, 0).at(), sub)
    count = 2 if spell(sub) in ("i j", "i,j") else len(members(sub))
    count = 1 if count == 2 and inference.shape(name + "_").is_a("vector") else count
    return _term_of(context, _infer(context, node, name, count), sub)


def _is_iterate(context: Context, node: Node, whole: Symbol) -> bool:
    """Whether x_t, beside a vector x, is an undeclared sequence rather than a coordinate."""
    if not context.scope.doubts and not (node.sub and marks.is_time(node.sub)):
        return False
    if context.reading.survey().shape(node.text + "_").is_a("vector", "matrix"):
        return True
    return bool(whole.doubt) and node.sub is not None and marks.is_time(node.sub)


def _near_miss(context: Context, node: Node) -> Misread:
    seen = context.reading.survey().subscripts.get(node.text, Counter())
    usual = max((index for index in seen if index != node.text), key=lambda index: seen[index], default="t")
    meant = f"{node.text}_{usual}" if len(usual) == 1 else f"{node.text}_{{{usual}}}"
    message = f"{full_name(node)} is never declared, and is one edit from {meant}"
    context.reading.remark(node.start, node.end, "near miss", message)
    return Misread(message, f"Write {meant}, if that is what is meant.", node.start)


def _plain(context: Context, node: Node) -> Term:
    name, scope = node.text, context.scope
    if name in context.free:
        return context.free[name].variable
    given = scope.frame.ranges.get(name)
    if given and given.variable.sort is INTEGER:
        return _free_index(context, node, given)
    if given and not context.afresh and name not in marks.DIMENSION_LETTERS:
        return _one_of(context, node, given)
    if name in ("e", "\\pi"):
        return build.make(Op.EXP, build.ONE) if name == "e" else build.make(Op.PI)
    if name in marks.ONES or name in marks.IDENTITIES:
        return build.make(Op.ONES if name in marks.ONES else Op.IDENTITY, context.open_size())
    if name in (marks.NABLA, "\\mathbb{E}", "\\mathbb{P}") or name in marks.VALUES or name in marks.DIAGONALS:
        raise Misread(f"{name} is not understood here", "Give it an argument in brackets.", node.start)
    inference = context.inference
    if name in marks.DIMENSION_LETTERS and (name in inference.integers or not inference.shape(name).root.parts):
        subscripts = (index for seen in inference.subscripts.values() for index in seen)
        if not any(name in index for index in subscripts):
            return scope.dimension(name, context.place(node))
    if marks.is_index_like(name) and name in inference.integers:
        return _free_index(context, node, Range(scope.bound_variable(name, INTEGER)))
    return _infer(context, node, name, 0).at()


def _free_index(context: Context, node: Node, given: Range) -> Term:
    """An index that nothing binds. In η = 1/√t it cannot mean every t, so there it is one value."""
    name, place = node.text, context.place(node)
    if context.loose is None or name in context.loose:
        context.free[name] = given
        return given.variable
    index = context.scope.declare(name, INTEGER, place, fixed=True).variable
    within = given.condition
    if within is None or not within.free - {given.variable} <= context.scope.variables():
        within = build.at_most(build.ONE, given.variable)
    for part in build.conjuncts(substitute(within, {given.variable: index})):
        context.scope.emit(Hypothesis(part, place, f"{name} is in its range", "let"))
    return index


def _one_of(context: Context, node: Node, given: Range) -> Term:
    """A letter that an earlier "for all x in K" bound, and that is now used free."""
    name, sort, place = node.text, given.variable.sort, context.place(node)
    variable = context.scope.declare(name, sort, place, doubt=undeclared(name, sort, 0)).variable
    if given.condition and given.condition.free - {given.variable} <= context.scope.variables():
        for part in build.conjuncts(substitute(given.condition, {given.variable: variable})):
            context.scope.emit(Hypothesis(part, place, f"{name} is in its range", "let", True), informal=True)
    return variable


def first_terms(scope: Scope, name: str) -> dict[int, Symbol]:
    """The plain names, such as x_1, that a new sequence takes over."""
    found = {
        number: scope.get(name.replace("^", f"_{number}^") if "^" in name else f"{name}_{number}")
        for number in range(10)
    }
    return {number: symbol for number, symbol in found.items() if symbol}


def link_first_terms(context: Context, symbol: Symbol, node: Node) -> None:
    for number, old in first_terms(context.scope, symbol.variable.name).items() if symbol.indices == 1 else ():
        term = symbol.at(build.number(number))
        value = fitted(build.ZERO, term.sort) if old.literal_zero else old.at()
        if fits(value.sort, term.sort) and not symbol.random and not old.random:
            del context.scope.frame.symbols[old.key]
            text, informal = f"{old.key} is a term of its sequence", bool(symbol.doubt)
            context.scope.emit(
                Hypothesis(build.equal(term, value), context.place(node), text, "let", informal), informal=informal
            )


def _counts(context: Context, name: str) -> bool:
    if name in context.inference.integers:
        return True
    usual = name in marks.INDEX_LETTERS or name in ("T", "N", "K")
    return usual and not context.inference.shape(name).root.parts and name in context.reading.survey().integers


def inferred_sort(context: Context, shape: Shape, node: Node) -> Sort:
    place = context.place(node)
    return shape.sort(lambda letter: context.scope.dimension(letter, place), context.usual_size())


def may_be_random(sort: Sort) -> bool:
    return sort.kind in (Kind.REAL, Kind.VECTOR, Kind.MATRIX)


def _infer(context: Context, node: Node, name: str, indices: int, raised: bool = False) -> Symbol:
    whole = not indices and _counts(context, name)
    sort = INTEGER if whole else inferred_sort(context, context.inference.shape(name + "_" * bool(indices)), node)
    place, scope = context.place(node), context.scope
    random = name in context.inference.averaged and may_be_random(sort)
    old = context.set_aside(name + "_" * bool(indices))
    if old and old.sort is sort and old.indices == indices and (old.random or not random):
        return context.restore(old)
    doubt = undeclared(name, sort, indices, random)
    symbol = scope.declare(name, sort, place, indices, random=random, raised=raised, doubt=doubt)
    if whole:
        positive = build.at_least(symbol.variable, build.ONE)
        scope.emit(Hypothesis(positive, place, f"{name} \\ge 1", "let", True), informal=True)
    elif sort.kind is Kind.SET and not indices:
        scope.emit(Hypothesis(inhabited(symbol.variable), place, f"{name} is not empty", "let", True), informal=True)
    elif indices:
        link_first_terms(context, symbol, node)
    return symbol


def inhabited(whole: Term) -> Term:
    point = fresh(build.variable("x", whole.sort.parts[0]), whole.free)
    return build.exists(point, build.member(point, whole))
