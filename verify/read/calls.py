"""A name before brackets: a call, a coordinate, or one of the standard operators. Entry: `call`, `derivative`."""

from __future__ import annotations

from verify.read import notation as marks
from verify.read.arrays import diagonal
from verify.read.context import Context, fitted, inner
from verify.read.errors import Misread
from verify.read.names import may_be_random, raised_index, resolve
from verify.read.nodes import FORMULAS, Node, full_name, members, names_in, spell
from verify.read.scope import OMEGA, Symbol
from verify.read.sets import set_term
from verify.terms import INTEGER, REAL, Kind, Op, Term, build
from verify.terms.binding import abstraction, fresh
from verify.terms.sorts import describe


def symbol_of(context: Context, name: Node) -> Symbol | None:
    indexed = name.sub is not None or name.sup is not None
    return context.known(full_name(name)) or (context.known(name.text + "_") if indexed else None)


def domain_of(context: Context, name: Node, function: Term) -> Term:
    symbol = symbol_of(context, name) if name.kind == "name" else None
    return (symbol and symbol.domain) or build.everything(function.sort.parts[0])


def _arguments(group: Node) -> list[Node]:
    return [part for kid in group.kids for part in (kid.kids if kid.kind == "given" else [kid])]


def _function(context: Context, name: Node) -> Term:
    function = context.term(name)
    if function.sort.kind is not Kind.FUNCTION:
        advice = f"Declare it: Let ${context.written(name)} : \\mathbb{{R}}^d \\to \\mathbb{{R}}$."
        raise Misread(f"{context.written(name)} is not a function", advice, name.start)
    return function


def _point(context: Context, function: Term, group: Node) -> Term:
    if len(group.kids) != 1:
        raise Misread("this takes one point", "Remove the other arguments.", group.start)
    return fitted(context.term(group.kids[0]), function.sort.parts[0])


def derivative(context: Context, operator: Node, name: Node, group: Node) -> Term:
    """∇f(x) or ∂f(x)."""
    function = _function(context, name)
    if operator.sub is None and operator.kind != "name":
        point = _point(context, function, group)
        return build.make(Op.SUBDIFFERENTIAL, function, point, domain_of(context, name, function))
    if len(group.kids) == 1:
        return build.make(Op.GRADIENT, function, _point(context, function, group))
    position = marks.varied(operator, group)
    if position is None:
        raise Misread("which argument varies is not clear", "Name it, as in \\nabla_w f(x, w).", operator.start)
    points = [context.term(kid) for kid in group.kids]
    point, taken = points[position], function.free.union(*(point.free for point in points))
    points[position] = fresh(build.variable("z", REAL if point.sort is INTEGER else point.sort), taken)
    return build.make(Op.GRADIENT, build.make(Op.LAMBDA, points[position], build.apply(function, *points)), point)


def expectation(context: Context, operator: Node, body: Node) -> Term:
    """A name that was only inferred may be random, so it must not pass for a constant here."""
    context.averages.add(spell(operator.sub) if operator.sub else "")
    partial = operator.sub and (len(context.averages) > 1 or not context.scope.doubts)
    if partial or len(context.averages) > 1:
        advice = "Take the whole expectation, or name the condition: \\mathbb{E}[g_t \\mid x_t]."
        raise Misread("a conditional expectation is not supported in this form", advice, operator.start)
    if operator.sub:
        context.doubts.append("an expectation with a subscript was read as the whole expectation")
    given = next((kid for kid in body.kids if kid.kind == "given"), None)
    term = context.term(given.kids[0] if given else body)
    symbols = [s for s in context.scope.frame.symbols.values() if s.variable in term.free and not s.random]
    unsure = any(s.variable in context.scope.doubts and may_be_random(s.sort) for s in symbols)
    if unsure or (symbols and not any(symbol.random for symbol in context.scope.frame.symbols.values())):
        advice = "Say what is random: Let $X \\in \\mathbb{R}$ be random."
        raise Misread("it is not clear what is random in this expectation", advice, operator.start)
    if given:
        return build.make(Op.CONDITIONAL, abstraction(OMEGA, term), _condition(context, given.kids[1]), OMEGA)
    return build.make(Op.EXPECTATION, OMEGA, term)


def _condition(context: Context, node: Node) -> Term:
    """One random vector, or some random numbers, as a function of the outcome."""
    known = [symbol_of(context, name) if name.kind == "name" else None for name in members(node)]
    parts = [context.term(name) for name in members(node)] if all(s and s.random for s in known) else []
    if len(parts) == 1 and parts[0].sort.kind is Kind.VECTOR:
        return abstraction(OMEGA, parts[0])
    if parts and all(part.sort.scalar for part in parts):
        return abstraction(OMEGA, build.make(Op.VECTOR, *parts))
    advice = "Condition on one vector, or on numbers, that are declared random: \\mathbb{E}[g_t \\mid x_t]."
    raise Misread("a conditional expectation is not supported in this form", advice, node.start)


def call(context: Context, name: Node, group: Node) -> tuple[Term, Node | None] | None:
    """The value of `name(group)` with any power written on the name, or None if the two are factors of a product."""
    symbol = symbol_of(context, name)
    if symbol is None and (term := _standard(context, name, group)):
        return term, None if name.text == marks.SIMPLEX else name.sup
    if symbol and symbol.sort.scalar:
        if marks.is_word(name.text) and _names_an_algorithm(context, group):
            return resolve(context, name)
        if (
            symbol.doubt
            and group.kind == "()"
            and len(group.kids) == 1
            and group.kids[0].kind == "name"
            and group.kids[0].bare
        ):
            raise Misread(f"{name.text} may be a function here", "Declare it with Let.", name.start)
        return None
    if (
        symbol is None
        and name.bare
        and (sequence := context.known(name.text + "_"))
        and len(group.kids) == 1
        and not sequence.doubt
        and group.kind == "()"
    ):
        return sequence.at(context.term(group.kids[0])), None
    if group.kind == "\\{\\}" or (name.text == "e" and symbol is None):
        return None
    head, sup = resolve(context, name)
    if head.sort.kind is Kind.FUNCTION:
        if sup and sup.text != "2":
            raise Misread("this power of a function is not clear", "Put the power after the call.", sup.start)
        given = _arguments(group)
        if len(given) != len(head.sort.parts) - 1:
            raise Misread(f"{name.text} takes {len(head.sort.parts) - 1} arguments", "Write them all.", group.start)
        points = [fitted(context.term(node), place) for node, place in zip(given, head.sort.parts, strict=False)]
        for point, place in zip(points, head.sort.parts, strict=False):
            if point.sort is not place and not (point.sort.scalar and place.scalar):
                cause = f"{name.text} takes {describe(place)}, but is given {describe(point.sort)}"
                raise Misread(cause, "Check how each name here was declared.", group.start)
        return build.apply(head, *points), sup
    if head.sort.dimensions and len(group.kids) == len(head.sort.dimensions) and not (sup and sup.text != "2"):
        indices = [context.term(kid) for kid in group.kids]
        if all(index.sort is INTEGER for index in indices):
            return build.entry(head, *indices), sup
    return None


def _names_an_algorithm(context: Context, group: Node) -> bool:
    """The OGD of Regret(OGD), which is a label and no factor."""
    inside = group.kids[0].kids if group.kids[0].kind == "product" else group.kids
    if group.kind != "()" or len(group.kids) > 1 or not all(kid.kind == "name" and kid.bare for kid in inside):
        return False
    capitals = all(marks.stem(kid.text).isupper() or marks.is_word(kid.text) for kid in inside)
    return capitals and any(symbol_of(context, kid) is None for kid in inside)


def _standard(context: Context, name: Node, group: Node) -> Term | None:
    text, given = name.text, _arguments(group)
    if text.endswith(("^*", "'")) and not raised_index(context, name):
        return _derived(context, name, group)
    if text in marks.PROJECTIONS and name.sub and len(given) == 1:
        whole = set_term(context, name.sub)
        return build.make(Op.PROJECTION, whole, fitted(context.term(given[0]), whole.sort.parts[0]))
    if text in marks.INDICATORS and given[0].kind in FORMULAS:
        return build.make(Op.IF, context.formula(given[0]), build.ONE, build.ZERO)
    if text == "E":
        return expectation(context, name, group.but(sub=None, sup=None))
    if text == marks.DIVERGENCE or (text == "D" and name.sub and name.sub.text == marks.DIVERGENCE):
        return _divergence(context, given) if len(given) == 2 else None
    if text in marks.BREGMAN and name.sub and len(given) == 2:
        function = _function(context, name.sub)
        x, y = map(context.term, given)
        slope = inner(build.make(Op.GRADIENT, function, y), build.subtract(x, y))
        return build.add(build.apply(function, x), build.negate(build.apply(function, y)), build.negate(slope))
    worded = any(marks.is_word(inner.text) for inner in names_in(group))
    if text in marks.PROBABILITIES and (worded or given[0].kind in FORMULAS):
        raise Misread("a probability is not supported", "Write the expectation of an indicator.", name.start)
    if text in marks.DIAGONALS:
        return diagonal(context, given)
    if len(given) != 1 or name.sub:
        return None
    if text in marks.ORDERS_OF_GROWTH:
        raise Misread("an order of growth is not a value", "State the bound with its constant.", name.start)
    if text == marks.SIMPLEX and given[0].kind in ("name", "number", "add"):
        return build.make(Op.SIMPLEX, context.size(given[0]))
    if text in marks.VALUES:
        return build.make(Op.GAME_VALUE, context.term(given[0]))
    if text in marks.SIGNS:
        x = context.term(given[0])
        rest = build.make(Op.IF, build.below(x, build.ZERO), build.negate(build.ONE), build.ZERO)
        return build.make(Op.IF, build.above(x, build.ZERO), build.ONE, rest)
    if text == "H" and spell(given[0])[:1] in ("p", "q") and (p := context.term(given[0])).sort.kind is Kind.VECTOR:
        context.doubts.append("H was read as the entropy; define it if another function is meant")
        return build.negate(_weighted_logs(context, p, None))
    return None


def _derived(context: Context, name: Node, group: Node) -> Term | None:
    """The conjugate ψ*(u), or the derivative f'(x)."""
    conjugate = name.text.endswith("^*")
    plain = name.but(sub=name.sub, sup=None, text=name.text[: -2 if conjugate else -1])
    symbol = symbol_of(context, plain)
    if symbol is None:
        key = context.inference.key(plain)
        if not context.inference.shape(key).is_a("function"):
            return None
    elif symbol.sort.kind is not Kind.FUNCTION:
        return None
    function = _function(context, plain)
    point = _point(context, function, group)
    if not conjugate:
        return build.make(Op.GRADIENT, function, point)
    domain = symbol.domain if symbol else None
    avoid = point.free | function.free | (domain.free if domain else frozenset())
    other = fresh(context.scope.bound_variable("g", function.sort.parts[0]), avoid)
    gain = build.subtract(inner(other, point), build.apply(function, other))
    return build.make(Op.SUPREMUM, other, gain, build.member(other, domain) if domain else build.TRUE)


def _divergence(context: Context, given: list[Node]) -> Term | None:
    p, q = map(context.term, given)
    return _weighted_logs(context, p, q) if p.sort.kind is Kind.VECTOR and q.sort is p.sort else None


def _weighted_logs(context: Context, p: Term, q: Term | None) -> Term:
    index = fresh(context.scope.bound_variable("i", INTEGER), p.free | (q.free if q else frozenset()))
    weight = build.entry(p, index)
    ratio = build.divide(weight, build.entry(q, index)) if q else weight
    return build.summation(index, build.multiply(weight, build.make(Op.LOG, ratio)), build.ONE, p.sort.dimensions[0])
