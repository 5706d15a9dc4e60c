"""Bound variables: their sorts and ranges, and the sums, extrema and sets that bind them. Entry: `binding`, `big`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from verify.read import notation as marks
from verify.read.context import Context, Row, Value, fitted
from verify.read.ellipses import moved
from verify.read.errors import Misread
from verify.read.names import inferred_sort
from verify.read.nodes import Node, bound_by, full_name, members, names_in
from verify.read.scope import Range, Symbol, whole_sort
from verify.read.sets import element_sort, every
from verify.terms import INTEGER, REAL, Op, Sort, Term, build
from verify.terms.binding import body_at, fresh, substitute, subterms

_EXTREMA = {"\\min": Op.MINIMUM, "\\max": Op.MAXIMUM, "\\inf": Op.INFIMUM, "\\sup": Op.SUPREMUM}
_TURNED = {Op.AT_LEAST: Op.AT_MOST, Op.ABOVE: Op.BELOW}


def _stated_sort(context: Context, name: Node, binder: Node) -> Sort | None:
    for condition in binder.kids[1:]:
        if condition.kind == "chain" and any(side is name for side in members(condition.kids[0])):
            if condition.kids[1].text == "\\in":
                return element_sort(context, condition.kids[2])
            if condition.kids[1].text == "=" and marks.has_dots(condition.kids[2]):
                return INTEGER
    return None


def _counts(context: Context, name: str, binder: Node, role: str) -> bool:
    """Whether a letter that indexes nothing here is still a whole number."""
    if name not in marks.INDEX_LETTERS and name not in ("T", "N"):
        return False
    if not binder.kids[1:]:
        return role != "extremum" or name not in ("s", "t", "\\tau")
    signs = [kid.text for kid in binder.kids[1].kids[1::2]]
    ends = [kid for kid in binder.kids[1].kids[::2] if not marks.is_named(kid, name)]
    sorts = [symbol.sort for end in names_in(*ends) if (symbol := context.known(end.text))]
    if any(sort is not INTEGER for sort in sorts) or any(
        end.kind in ("frac", "product") or "." in end.text for end in ends
    ):
        return False
    if len(signs) == 2 and [end.text for end in ends] == ["0", "1"]:
        return False
    return name not in ("s", "t", "\\tau") or bool(sorts) or (role == "forall" and signs != [">"])


def _sort(context: Context, name: Node, binder: Node, role: str) -> Sort:
    if role == "sum":
        return INTEGER
    if stated := _stated_sort(context, name, binder):
        return stated
    dotted = marks.has_dots(binder.kids[0])
    outer = context.known(name.text + "_" if dotted else full_name(name))
    if (
        name.text == "t"
        and role == "forall"
        and not binder.kids[1:]
        and name.bare
        and not outer
        and any(marks.is_named(other.sub, "t") for other in names_in(*context.roots))
    ):
        return INTEGER
    shape = context.inference.binders.get(name.start)
    if (
        not dotted
        and name.bare
        and not (shape and shape.root.parts)
        and (name.text in context.inference.integers or _counts(context, name.text, binder, role))
    ):
        return INTEGER
    if outer and not (shape and shape.root.kind):
        return outer.sort
    shape = context.inference.binder_shape(name)
    if not shape.root.kind and not binder.kids[1:] and context.scope.doubts:
        shape = context.reading.survey().shape(full_name(name)).copy()
    return inferred_sort(context, shape, name)


def _normal(formula: Term, variable: Term) -> Term:
    """A lower bound on an index, written low ≤ t."""
    if variable.sort is INTEGER and formula.op in _TURNED and formula.args[0] is variable:
        return build.make(_TURNED[formula.op], *formula.args[::-1])
    return formula


@contextmanager
def binding(context: Context, binders: Sequence[Node], role: str = "forall") -> Iterator[list[Range]]:
    """Binds the variables of `binders`, outermost first. `role` is `forall`, `sum` or `extremum`."""
    outer = dict(context.bound)
    ranges: list[Range] = []
    try:
        for binder in binders:
            ranges += _bind(context, binder, role)
        yield ranges
    finally:
        context.bound = outer


def _bind(context: Context, binder: Node, role: str) -> list[Range]:
    dotted = marks.has_dots(binder.kids[0])
    names = bound_by(binder)[:1] if dotted else bound_by(binder)
    if names[0].kind != "name":
        raise Misread("this names no variable", "Name the variable and its range: x \\in K.", binder.start)
    variables = []
    for name, sort in [(name, _sort(context, name, binder, role)) for name in names]:
        variable = context.scope.bound_variable(
            name.text if dotted else full_name(name), whole_sort(sort, dotted, False)
        )
        variables.append(variable)
        symbol = Symbol(variable, int(dotted))
        context.bound[symbol.key] = symbol
    if (
        dotted
        and context.scope.get(names[0].text + "_")
        and any(s.defined for s in context.scope.frame.symbols.values())
    ):
        context.doubts.append(f"names defined from {names[0].text} do not vary with this quantifier; drop it")
    if not binder.kids[1:]:
        return [Range(variable) for variable in variables]
    conditions: list[list[Term]] = [[] for _ in variables]
    for part in build.conjuncts(every(*map(context.formula, binder.kids[1:]))):
        last = max((n for n, variable in enumerate(variables) if variable in part.free), default=len(variables) - 1)
        conditions[last].append(_normal(part, variables[last]))
    in_set = any(kid.text == "\\in" for condition in binder.kids[1:] for kid in condition.kids)
    for variable, parts in zip(variables, conditions, strict=True):
        if variable.sort is INTEGER and not in_set and role != "sum" and _limits(variable, parts)[0] is None:
            parts.insert(0, build.at_most(build.ONE, variable))
    return [Range(variable, every(*parts)) for variable, parts in zip(variables, conditions, strict=True)]


def _limits(index: Term, conditions: list[Term]) -> tuple[Term | None, Term | None, list[Term]]:
    """The first and last value that conditions allow an index, and the conditions left over."""
    low = high = None
    rest = []
    for part in conditions:
        op, sides = (_TURNED[part.op], part.args[::-1]) if part.op in _TURNED else (part.op, part.args)
        strict = op is Op.BELOW and all(side.sort is INTEGER for side in sides)
        if (op in (Op.AT_MOST, Op.EQUAL) or strict) and not low and (end := _other(index, sides, op is Op.EQUAL)):
            low = moved(end, 1) if strict else end
        elif (op is Op.AT_MOST or strict) and not high and sides[0] is index and index not in sides[1].free:
            high = moved(sides[1], -1) if strict else sides[1]
        else:
            rest.append(part)
    return low, high, rest


def _other(index: Term, sides: Sequence[Term], either: bool) -> Term | None:
    end, last = sides[::-1] if either and sides[0] is index else sides
    return end if last is index and index not in end.free else None


def limits(given: Range) -> tuple[Term | None, Term | None]:
    if given.condition is None:
        return build.ONE, None
    return _limits(given.variable, build.conjuncts(given.condition))[:2]


def coordinate_size(index: Term, body: Term) -> Term | None:
    """The dimension over which an index runs, if it picks a coordinate."""
    for term in subterms(body):
        if term.op is Op.ENTRY and index in term.args[1:] and index in body.free:
            return term.args[0].sort.dimensions[term.args[1:].index(index)]
        if term.op is Op.BASIS and term.args[0] is index:
            return term.args[1]
    return None


def sequence_limits(context: Context, index: Term, body: Term) -> tuple[Term, Term] | None:
    """The indices that the author gave a sequence, such as g_1, …, g_T, that `index` runs through."""
    for term in subterms(body):
        if term.op is Op.APPLY and term.args[1] is index and term.args[0].op is Op.VARIABLE:
            symbol = context.known(term.args[0].name + "_")
            if symbol and symbol.first and symbol.last:
                return symbol.first, symbol.last
    return None


def condition(given: Range, body: Term) -> Term:
    """The range of a variable. An index that was given none counts from 1, as far as its dimension if it has one."""
    if given.condition is not None or given.variable.sort is not INTEGER:
        return given.condition or build.TRUE
    size = coordinate_size(given.variable, body)
    return build.between(build.ONE, given.variable, size) if size else build.at_most(build.ONE, given.variable)


def for_all(ranges: Sequence[Range], body: Term) -> Term:
    for given in reversed(ranges):
        body = build.forall(given.variable, body, condition(given, body))
    return body


def _implied_limits(context: Context, index: Term, body: Term) -> tuple[Term | None, Term | None]:
    if size := coordinate_size(index, body):
        return build.ONE, size
    latest = context.scope.frame.ranges.get(index.name)
    return sequence_limits(context, index, body) or (limits(latest) if latest else (None, None))


def _extent(context: Context, given: Range, body: Term) -> Term:
    """The range of an extremum."""
    if given.condition is None and given.variable.sort is INTEGER:
        low, high = _implied_limits(context, given.variable, body)
        if low and high:
            return build.between(low, given.variable, high)
    return condition(given, body)


def big(context: Context, node: Node) -> Value:
    if node.text in ("\\sum", "\\prod"):
        return _series(context, node)
    if node.text not in _EXTREMA or node.sup:
        raise Misread(f"{node.text} is not a value", "Write x = \\arg\\min …, which names one of them.", node.start)
    with binding(context, node.kids[:1], "extremum") as ranges:
        body = context.term(node.kids[1])
    for given in reversed(ranges):
        body = build.make(_EXTREMA[node.text], given.variable, body, _extent(context, given, body))
    return body


def _series(context: Context, node: Node) -> Value:
    binder = node.kids[0]
    if node.sup and node.sup.kind == "infinity":
        raise Misread("an infinite series is not supported", "Bound its partial sums instead.", node.start)
    top = context.term(node.sup) if node.sup else None
    first = binder.kids[1] if len(binder.kids) == 2 else None
    start = None
    if first and first.kind == "chain" and len(first.kids) == 3 and first.kids[1].text == "=" and top:
        start, binder = context.term(first.kids[2]), Node("binder", "", binder.kids[:1], binder.start, binder.end)
    with binding(context, [binder], "sum") as ranges:
        value = context.value(node.kids[1])
    body = value.vector if isinstance(value, Row) else value
    for given in reversed(ranges):
        index = given.variable
        low, high, rest = _limits(index, build.conjuncts(given.condition or build.TRUE))
        low, high = start or low, high or top
        if high is None:
            usual, high = _implied_limits(context, index, body)
            low = low or usual
        if (
            high is None
            and (usual_sum := context.reading.sums.get(index.name))
            and context.scope.doubts
            and usual_sum[0].free | usual_sum[1].free <= context.scope.variables()
        ):
            low, high = usual_sum
            context.doubts.append(f"a sum over {index.name} has no limits, so it was given those of the last one")
        if low and high:
            context.reading.sums[index.name] = low, high
        if high is None or (top and high is not top):
            raise Misread("the range of this sum is not clear", "Write \\sum_{t=1}^T.", node.start)
        if index not in body.free and (
            loose := [name for name in context.free if context.free[name].variable in body.free]
        ):
            message = f"this runs over {index.name}, but its body has only the unbound index {loose[0]}"
            context.reading.remark(node.start, node.end, "unbound index", message)
        neutral = fitted(build.ZERO, body.sort) if node.text == "\\sum" else build.ONE
        body = build.make(Op.IF, every(*rest), body, neutral) if rest else body
        op = Op.SUM if node.text == "\\sum" else Op.PRODUCT
        body = build.make(op, index, body, build.index(low or build.ONE), build.index(high))
    return Row(body) if isinstance(value, Row) else body


def set_builder(context: Context, node: Node) -> Term:
    with binding(context, node.kids[:1], "extremum") as ranges:
        if len(ranges) != 1:
            raise Misread("a set has one variable", "Write \\{x \\in \\mathbb{R}^d : …\\}.", node.start)
        variable = ranges[0].variable
        formula = every(ranges[0].condition or build.TRUE, context.formula(node.kids[1]))
    if variable.sort is INTEGER:
        real = fresh(build.variable(variable.name, REAL), formula.free)
        whole = build.make(Op.IS_INTEGER, real)
        return build.make(Op.SET, real, every(whole, substitute(formula, {variable: build.index(real)})))
    return build.make(Op.SET, variable, formula)


def optimum(context: Context, node: Node) -> Term:
    """The extremum that an argmin or argmax attains."""
    value = node.but(sub=None, sup=None, text="\\" + node.text[4:])
    if len(bound_by(node.kids[0])) != 1:
        raise Misread(f"{node.text} takes one variable", "Name each minimiser apart.", node.start)
    return context.term(value)


def attains(point: Term, extremum: Term) -> Term:
    """That `point` is one of the minimisers, or maximisers."""
    point = fitted(point, extremum.args[0].sort)
    whole = build.TRUE
    if extremum.args[0].sort is INTEGER and point.sort is REAL:
        whole, point = build.make(Op.IS_INTEGER, point), build.index(point)
    other = fresh(extremum.args[0], point.free | extremum.free)
    op = Op.AT_MOST if extremum.op is Op.MINIMUM else Op.AT_LEAST
    best = build.make(op, body_at(extremum, point), body_at(extremum, other))
    return every(whole, body_at(extremum, point, 2), build.forall(other, best, body_at(extremum, other, 2)))
