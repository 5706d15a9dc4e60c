"""Numbers, sums of terms, fractions, roots, brackets, norms and scripts."""

from __future__ import annotations

from fractions import Fraction

from verify.read import notation as marks
from verify.read.arrays import column
from verify.read.context import Context, Row, Value, alike, fitted, inner, times
from verify.read.ellipses import pattern
from verify.read.errors import Misread
from verify.read.names import entry, resolve
from verify.read.nodes import Node, spanning
from verify.read.sets import is_set_notation, set_term
from verify.terms import INTEGER, Kind, Op, Term, build
from verify.terms.binding import fresh

_MAX_MATRIX_POWER = 8


def scripted(context: Context, value: Value, sub: Node | None, sup: Node | None) -> Value:
    if sub is not None:
        if isinstance(value, Term) and value.sort.dimensions:
            value = entry(context, value, sub)
        elif isinstance(value, Term) and sub.text == "+":
            value = build.make(Op.LARGER, value, build.ZERO)
        else:
            raise Misread("this subscript is not understood", "Only a vector or matrix has entries.", sub.start)
    return value if sup is None else _raised(context, value, sup)


def _raised(context: Context, base: Value, sup: Node) -> Value:
    scalar = isinstance(base, Term) and base.sort.scalar
    if sup.text == "\\top" or (not scalar and ((marks.is_named(sup, "T") and sup.bare) or sup.text == "'")):
        if isinstance(base, Row) or scalar:
            return base.vector if isinstance(base, Row) else base
        return Row(base) if base.sort.kind is Kind.VECTOR else build.make(Op.TRANSPOSE, base)
    if isinstance(base, Row) or (sup.kind == "mark" and sup.text != "+"):
        raise Misread("this superscript is not understood", "Name the quantity with Define.", sup.start)
    if sup.kind == "mark":
        return build.make(Op.LARGER, base, build.ZERO)
    exponent = context.term(sup)
    if base.sort.kind is Kind.VECTOR and exponent is build.TWO:
        return build.squared(base)
    if (
        base.sort.kind is Kind.MATRIX
        and exponent.op is Op.NUMBER
        and exponent.sort is INTEGER
        and 0 < exponent.value <= _MAX_MATRIX_POWER
    ):
        return build.multiply(*[base] * int(exponent.value))
    return build.power(base, exponent)


def name(context: Context, node: Node) -> Value:
    if is_set_notation(context, node):
        return set_term(context, node)
    if node.text == "e" and node.sup and not node.sub and context.known("e") is None:
        return build.make(Op.EXP, context.term(node.sup))
    term, sup = resolve(context, node)
    return term if sup is None else _raised(context, term, sup)


def number(context: Context, node: Node) -> Value:
    term = build.number(int(node.text) if node.text.isdecimal() else Fraction(node.text))
    if node.sub and term is build.ZERO:
        return scripted(context, build.make(Op.ZERO, context.size(node.sub)), None, node.sup)
    return scripted(context, term, node.sub, node.sup)


def negate(context: Context, node: Node) -> Value:
    value = context.value(node.kids[0])
    return Row(build.negate(value.vector)) if isinstance(value, Row) else build.negate(value)


def _callee(node: Node) -> str:
    return node.kids[0].text if node.kind == "product" and len(node.kids) == 2 and node.kids[1].kind == "()" else ""


def _widened(term: Node, extra: Node) -> Node | None:
    """`term` with `extra` inside its closing sum, if that sums f(x_t) and `extra` is − f(u)."""
    if term.kind == "big" and term.text == "\\sum":
        if not _callee(term.kids[1]) or _callee(term.kids[1]) != _callee(extra.kids[0]):
            return None
        last: Node | None = spanning("add", [term.kids[1], extra])
    else:
        last = _widened(term.kids[-1], extra) if term.kind == "product" else None
    if last is None:
        return None
    wider = term.but(sub=term.sub, sup=term.sup)
    wider.kids[-1] = last
    return wider


def add(context: Context, node: Node) -> Value:
    if marks.has_dots(node):
        run = pattern(context, node.kids)
        return build.add(*alike([*run.before, build.summation(run.index, run.body, run.low, run.high), *run.after]))
    nodes: list[Node] = []
    for kid in node.kids:
        wider = _widened(nodes[-1], kid) if nodes and kid.kind == "negate" else None
        if wider and context.chooses_other(kid.start, f"with {context.written(kid.kids[0])} inside the sum"):
            nodes[-1] = wider
        else:
            nodes.append(kid)
    values = [context.value(kid) for kid in nodes]
    if all(isinstance(value, Row) for value in values):
        return Row(build.add(*alike([value.vector for value in values if isinstance(value, Row)])))
    terms = [value if isinstance(value, Term) else context.term(kid) for value, kid in zip(values, nodes, strict=True)]
    shaped = next((term.sort for term in terms if term.sort.dimensions), None)
    if shaped:
        minus_zero = build.negate(build.ZERO)
        terms = [build.negate(build.zero(shaped)) if term is minus_zero else term for term in terms]
    return build.add(*alike(terms))


def quotient(top: Value, bottom: Term) -> Value:
    return Row(build.divide(top.vector, bottom)) if isinstance(top, Row) else build.divide(top, bottom)


def fraction(context: Context, node: Node) -> Value:
    top, bottom = node.kids
    if (
        all(marks.is_named((part.kids or [part])[0], "d") for part in node.kids)
        and bottom.kind == "product"
        and len(bottom.kids) == 2
        and context.known("d") is None
    ):
        raise Misread("a derivative written as a fraction is not supported", "Write f'(x).", node.start)
    return scripted(context, quotient(context.value(top), context.term(bottom)), node.sub, node.sup)


def root(context: Context, node: Node) -> Value:
    exponent = build.divide(build.ONE, context.term(node.kids[1])) if node.kids[1:] else build.HALF
    return scripted(context, build.power(context.term(node.kids[0]), exponent), node.sub, node.sup)


def brackets(context: Context, node: Node) -> Value:
    if len(node.kids) > 1:
        return scripted(context, column(context, node.kids), node.sub, node.sup)
    return scripted(context, context.value(node.kids[0]), node.sub, node.sup)


def braces(context: Context, node: Node) -> Value:
    """Around one expression, braces are brackets."""
    return brackets(context, node) if len(node.kids) == 1 else set_term(context, node)


def _only(context: Context, node: Node) -> Term:
    if len(node.kids) != 1:
        raise Misread("this takes one expression", "Remove the comma.", node.start)
    return context.term(node.kids[0])


def absolute(context: Context, node: Node) -> Value:
    return norm(context, node) if node.sub else scripted(context, build.norm(_only(context, node)), None, node.sup)


def norm(context: Context, node: Node) -> Value:
    inside, sub = _only(context, node), node.sub
    if inside.sort.kind is Kind.MATRIX:
        raise Misread("the norm of a matrix is not supported", "Bound \\|A x\\| instead.", node.start)
    if sub is None or sub.text == "2" or (inside.sort.scalar and sub.text in ("1", "\\infty", "*")):
        term = build.norm(inside)
    elif sub.text in ("1", "\\infty"):
        term = build.make(Op.NORM_ONE if sub.text == "1" else Op.NORM_INFINITY, inside)
    elif sub.text == "*":
        context.doubts.append("the dual norm was read as Euclidean; write \\|\\cdot\\|_2 if that is meant")
        term = build.norm(inside)
    elif (order := context.term(sub)).sort.kind is Kind.MATRIX:
        square = inner(inside, times(order, inside))
        if node.sup and node.sup.text == "2":
            return square
        term = build.power(square, build.HALF)
    else:
        index = fresh(context.scope.bound_variable("i", INTEGER), inside.free | order.free)
        summand = build.power(build.norm(build.entry(inside, index)), order)
        total = build.summation(index, summand, build.ONE, inside.sort.dimensions[0])
        term = build.power(total, build.divide(build.ONE, order))
    return scripted(context, term, None, node.sup)


def inner_product(context: Context, node: Node) -> Value:
    if len(node.kids) != 2 or node.sub:
        raise Misread("an inner product has two arguments", "Write \\langle a, b \\rangle.", node.start)
    return scripted(context, inner(*map(context.term, node.kids)), None, node.sup)


def floor(context: Context, node: Node) -> Value:
    return scripted(context, build.make(Op.FLOOR, _only(context, node)), node.sub, node.sup)


def ceiling(context: Context, node: Node) -> Value:
    term = build.negate(build.make(Op.FLOOR, build.negate(_only(context, node))))
    return scripted(context, term, node.sub, node.sup)


def extreme(context: Context, node: Node) -> Value:
    """The largest or smallest of a list."""
    options, largest = node.kids[0], node.text in ("\\max", "\\sup")
    if marks.has_dots(options):
        run = pattern(context, options.kids)
        within = build.between(run.low, run.index, run.high)
        terms = [
            *run.before,
            build.make(Op.MAXIMUM if largest else Op.MINIMUM, run.index, run.body, within),
            *run.after,
        ]
    elif len(options.kids) > 1:
        terms = [context.term(kid) for kid in options.kids]
    else:
        raise Misread(f"{node.text} of one thing is not clear", f"Write {node.text}_{{x \\in K}} f(x).", node.start)
    result = terms.pop()
    for term in reversed(terms):
        result = build.make(Op.LARGER if largest else Op.SMALLER, term, result)
    return scripted(context, result, node.sub, node.sup)


def cases(context: Context, node: Node) -> Value:
    """Without an "otherwise", a value outside every case is undefined."""
    values = alike([context.term(row.kids[0]) for row in node.kids])
    result = build.divide(fitted(build.ZERO, values[0].sort), build.ZERO)
    for row, value in reversed(list(zip(node.kids, values, strict=True))):
        if len(row.kids) == 1 and row is not node.kids[-1]:
            raise Misread("a case follows 'otherwise'", "Put 'otherwise' last.", row.start)
        result = build.make(Op.IF, context.formula(row.kids[1]), value, result) if row.kids[1:] else value
    return result
