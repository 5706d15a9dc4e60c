"""Factors side by side, where sorts decide between a product, a call and an inner product. Entry: `product`."""

from __future__ import annotations

from verify.read import notation as marks
from verify.read.arithmetic import quotient, scripted
from verify.read.calls import call, derivative, expectation, symbol_of
from verify.read.context import Context, Row, Value, inner, times
from verify.read.ellipses import pattern
from verify.read.errors import Misread
from verify.read.nodes import Node, spanning
from verify.read.sets import set_term
from verify.terms import Kind, Op, SortError, Term, build
from verify.terms.sorts import describe

_CALL_BRACKETS = ("()", "[]", "\\{\\}")


def _is_scalar(value: Value) -> bool:
    return isinstance(value, Term) and value.sort.scalar


def product(context: Context, node: Node) -> Value:
    if any(kid.text in ("\\cap", "\\cup", "\\setminus") for kid in node.kids):
        return set_term(context, node)
    if marks.has_dots(node):
        run = pattern(context, [kid for kid in node.kids if kid.text not in ("\\cdot", "\\times")])
        return build.multiply(*run.before, build.make(Op.PRODUCT, run.index, run.body, run.low, run.high), *run.after)
    rest = node.kids[::-1]
    runs: list[list[Value]] = [[]]
    while rest:
        if rest[-1].kind != "operator":
            runs[-1].append(_factor(context, rest))
        elif (sign := rest.pop()).text == "/":
            runs[-1] = [quotient(_fold(runs[-1]), _denominator(context, sign, rest))]
        elif sign.text == "\\odot":
            raise Misread("an entrywise product is not supported", "State it for each coordinate.", sign.start)
        else:
            runs.append([])
    values: list[Value] = []
    for run_values in runs:
        value = _fold(run_values)
        held = next((n for n in reversed(range(len(values))) if not _is_scalar(values[n])), None)
        if held is not None and isinstance(value, Term) and value.sort.kind is Kind.VECTOR:
            left = values[held]
            if isinstance(left, Term) and left.sort.kind is Kind.VECTOR:
                values[held] = inner(left, value)
                continue
        values.append(value)
    return _fold(values)


def _denominator(context: Context, sign: Node, rest: list[Node]) -> Term:
    """In a/bc, whether c is below the line. It is where it is written close, except in 1/2 x."""
    first = rest[-1]
    factors = [_factor(context, rest)]
    if rest and rest[-1].kind not in ("operator", "big"):
        ahead = list(rest)
        while ahead and ahead[-1].kind != "operator":
            factors.append(_factor(context, ahead))
        if all(map(_is_scalar, factors)):
            tail = context.reading.text.written(rest[-1].start, rest[len(ahead)].end)
            close = first.kind != "number" or (first.end == rest[-1].start and rest[-1].kind in ("name", "sqrt"))
            other = f"with {tail} {'above' if close else 'below'} the line"
            if close != context.chooses_other(sign.start, other):
                del rest[len(ahead) :]
                return _scalar(_fold(factors), first)
    return _scalar(factors[0], first)


def _scalar(value: Value, node: Node) -> Term:
    if isinstance(value, Row) or not value.sort.scalar:
        raise Misread("a scalar is needed here", "Check how each name here was declared.", node.start)
    return value


def _factor(context: Context, rest: list[Node]) -> Value:
    """Takes one factor, with its argument if it has one."""
    node = rest.pop()
    follows = bool(rest) and rest[-1].kind != "operator"
    nabla = node.kind == "name" and node.text == marks.NABLA and symbol_of(context, node) is None
    if (node.text == "\\partial" or nabla) and len(rest) > 1 and rest[-1].kind == "name" and rest[-2].kind == "()":
        if node.sup:
            raise Misread("a second derivative is not supported", "Use smoothness or strong convexity.", node.start)
        name, group = rest.pop(), rest.pop()
        return scripted(context, derivative(context, node, name, group), group.sub, group.sup)
    if node.kind == "function" and node.text != "\\partial" and follows:
        return _applied(context, node, rest)
    if node.kind == "name" and node.text in marks.EXPECTATIONS and node.text != "E" and follows:
        if rest[-1].kind in _CALL_BRACKETS:
            group = rest.pop()
            return scripted(context, expectation(context, node, group.but(sub=None, sup=None)), group.sub, group.sup)
        body = rest[0] if len(rest) == 1 else spanning("product", rest[::-1])
        rest.clear()
        return expectation(context, node, body)
    if node.kind == "name" and node.text in marks.VALUES and follows and rest[-1].kind not in _CALL_BRACKETS:
        return build.make(Op.GAME_VALUE, context.term(rest.pop()))
    if node.kind == "name" and follows and rest[-1].kind in _CALL_BRACKETS and (found := call(context, node, rest[-1])):
        group = rest.pop()
        return scripted(context, scripted(context, found[0], group.sub, group.sup), None, found[1])
    return context.value(node)


def _applied(context: Context, function: Node, rest: list[Node]) -> Value:
    """A logarithm or exponential. Without brackets, it takes the plain factors that follow."""
    outer: Node | None = None
    if rest[-1].kind in _CALL_BRACKETS and len(rest[-1].kids) == 1:
        outer = rest.pop()
        argument = context.term(outer.kids[0])
    else:
        first = rest[-1]
        factors = [_factor(context, rest)]
        while rest and rest[-1].kind == "name" and first.kind in ("name", "number"):
            ahead = list(rest)
            if not _is_scalar(value := _factor(context, ahead)):
                break
            if context.chooses_other(rest[-1].start, f"with {context.written(rest[-1])} outside {function.text}"):
                break
            factors.append(value)
            del rest[len(ahead) :]
        argument = _scalar(_fold(factors), first)
    term = build.make(Op.LOG if function.text == "\\log" else Op.EXP, argument)
    if function.sub:
        term = build.divide(term, build.make(Op.LOG, context.term(function.sub)))
    if function.sup and function.sup.kind != "number":
        raise Misread("this power of a function is not clear", "Put the power after the call.", function.start)
    value = scripted(context, term, None, function.sup)
    return scripted(context, value, outer.sub, outer.sup) if outer else value


def _fold(values: list[Value]) -> Value:
    """The product of factors: scalars first, with each xᵀ … y an inner product."""
    if len(values) == 1:
        return values[0]
    scalars: list[Term] = []
    held: list[Value] = []
    for value in values:
        if isinstance(value, Term) and value.sort.scalar:
            scalars.append(value)
        elif isinstance(value, Term) and value.sort.kind is Kind.VECTOR:
            while held and isinstance(left := held[-1], Term) and left.sort.kind is Kind.MATRIX:
                value = times(left, value)
                held.pop()
            if held and isinstance(row := held[-1], Row):
                held.pop()
                scalars.append(inner(row.vector, value))
            else:
                held.append(value)
        else:
            held.append(value)
    if not held:
        return build.multiply(*scalars)
    result = held.pop()
    for left_value in reversed(held):
        result = _joined(left_value, result)
    return Row(build.multiply(*scalars, result.vector)) if isinstance(result, Row) else build.multiply(*scalars, result)


def _joined(left: Value, right: Value) -> Value:
    if isinstance(right, Row):
        if isinstance(left, Term) and left.sort.kind is Kind.VECTOR:
            return build.make(Op.OUTER, left, right.vector)
        if isinstance(left, Term) and left.op is Op.MATRIX and len(left.args) == 1:
            return build.make(Op.OUTER, left.args[0], right.vector)
    elif isinstance(left, Row) and right.sort.kind is Kind.MATRIX:
        return Row(times(build.make(Op.TRANSPOSE, right), left.vector))
    elif isinstance(left, Term) and left.sort.kind is Kind.MATRIX:
        return times(left, right)
    first, second = ("a transposed vector" if isinstance(v, Row) else describe(v.sort) for v in (left, right))
    raise SortError(f"cannot multiply {first} by {second}; an inner product needs \\cdot or ^\\top")
