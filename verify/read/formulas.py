"""Relations, connectives and quantifiers."""

from __future__ import annotations

from verify.read import notation as marks
from verify.read.binders import attains, binding, condition, for_all, optimum
from verify.read.context import Context, Row, alike
from verify.read.ellipses import pattern
from verify.read.errors import Misread
from verify.read.nodes import Node, members
from verify.read.properties import semidefinite
from verify.read.sets import counted, element_sort, every, member, negation, set_term
from verify.terms import REAL, Kind, Op, Term, build
from verify.terms.binding import fresh

_RELATIONS = {
    **dict.fromkeys(("=", ":=", "=:"), Op.EQUAL),
    "\\ne": Op.UNEQUAL,
    "\\le": Op.AT_MOST,
    "<": Op.BELOW,
    "\\ge": Op.AT_LEAST,
    ">": Op.ABOVE,
}


def is_argument_of_optimum(node: Node) -> bool:
    return node.kind == "big" and node.text.startswith("\\arg")


def chain(context: Context, node: Node) -> Term:
    kids = node.kids
    return every(*(_link(context, *kids[number : number + 3]) for number in range(0, len(kids) - 1, 2)))


def _link(context: Context, left: Node, sign: Node, right: Node) -> Term:
    if left.kind == "list" and marks.has_dots(left):
        run = pattern(context, left.kids)
        each = _relate(context, run.body, sign, right)
        each = (
            each if each is build.TRUE else build.forall(run.index, each, build.between(run.low, run.index, run.high))
        )
        return every(each, *(_relate(context, term, sign, right) for term in run.before + run.after))
    if is_argument_of_optimum(left) and sign.text == "=":
        if is_argument_of_optimum(right):
            first, second = optimum(context, left), optimum(context, right)
            point = fresh(first.args[0], first.free | second.free)
            return build.forall(point, build.iff(attains(point, first), attains(point, second)))
        left, right = right, left
    formulas = []
    for node in members(left):
        value = context.value(node)
        if isinstance(value, Row) and isinstance(other := context.value(right), Row) and sign.text == "=":
            formulas.append(build.equal(*alike([value.vector, other.vector])))
        else:
            formulas.append(_relate(context, _term(context, node, value), sign, right))
    return every(*formulas)


def _term(context: Context, node: Node, value: Term | Row) -> Term:
    """(1, 2)ᵀ is how a column is written in a line."""
    if isinstance(value, Row) and value.vector.op in (Op.VECTOR, Op.TABULATE, Op.STACK):
        return value.vector
    return value if isinstance(value, Term) else context.term(node)


def side(context: Context, node: Node) -> Term:
    return _term(context, node, context.value(node))


def _relate(context: Context, left: Term, sign: Node, right: Node) -> Term:
    text = sign.text
    if is_argument_of_optimum(right) and text in ("=", ":=", "\\in"):
        return attains(left, optimum(context, right))
    if text in ("\\in", "\\notin"):
        formula = member(context, left, right)
        return formula if text == "\\in" else negation(formula)
    if text == "\\subseteq" and left.sort.kind is Kind.SET:
        point = fresh(build.variable("x", left.sort.parts[0]), left.free | set_term(context, right).free)
        inside = member(context, point, right)
        return inside if inside is build.TRUE else build.forall(point, inside, build.member(point, left))
    if text in ("\\succeq", "\\preceq") and left.sort.kind is Kind.MATRIX:
        larger, smaller = alike([left, context.term(right)])[:: 1 if text == "\\succeq" else -1]
        return semidefinite(larger if smaller.op is Op.ZERO else build.subtract(larger, smaller))
    if text not in _RELATIONS:
        raise Misread(f"{context.written(sign)} is not a relation that can be checked", "Use =, \\le or <.", sign.start)
    if right.kind == "list" and text == "=" and marks.has_dots(right):
        return counted(context, left, right.kids)
    if right.kind == "infinity" or (right.kind == "negate" and right.kids[0].kind == "infinity"):
        return _infinite(left, sign, right.kind == "infinity")
    if right.kind == "list" and text == "=":
        return build.disjunction(*(build.equal(left, context.term(kid)) for kid in right.kids))
    if left.sort.kind is Kind.SET:
        return build.make(_RELATIONS[text], left, set_term(context, right))
    return every(*(_compare(_RELATIONS[text], left, side(context, node), sign) for node in members(right)))


def _compare(op: Op, left: Term, right: Term, sign: Node) -> Term:
    if op is Op.EQUAL and left.sort.kind is Kind.VECTOR and right.op is Op.MATRIX and len(right.args) == 1:
        right = right.args[0]
    left, right = alike([left, right])
    if op not in (Op.EQUAL, Op.UNEQUAL) and left.sort is right.sort and left.sort.kind is Kind.VECTOR:
        raise Misread("vectors are not ordered", "Compare their norms, or each coordinate.", sign.start)
    return build.make(op, left, right)


def _infinite(left: Term, sign: Node, upward: bool) -> Term:
    bound = fresh(build.variable("M", REAL), left.free)
    if sign.text == "=":
        return build.forall(bound, build.make(Op.ABOVE if upward else Op.BELOW, left, bound))
    if sign.text == ("<" if upward else ">"):
        return build.exists(bound, build.make(Op.AT_MOST if upward else Op.AT_LEAST, left, bound))
    raise Misread("this comparison with infinity is not understood", "Write = \\infty or < \\infty.", sign.start)


def conjunction(context: Context, node: Node) -> Term:
    return every(*map(context.formula, node.kids))


def disjunction(context: Context, node: Node) -> Term:
    return build.disjunction(*map(context.formula, node.kids))


def denial(context: Context, node: Node) -> Term:
    return negation(context.formula(node.kids[0]))


def implication(context: Context, node: Node) -> Term:
    """A ⇒ B ⇒ C says B given A, and C given both. The two sides of an ⇔ are each other's only premise."""
    sides = [context.formula(kid) for kid in node.kids[::2]]
    arrows = node.kids[1::2]
    links = []
    for number, arrow in enumerate(arrows):
        given = [
            sides[n] for n in range(number + (arrow.text != "iff")) if arrows[n].text != "iff" or arrow.text != "iff"
        ]
        link = build.iff(sides[number], sides[number + 1]) if arrow.text == "iff" else sides[number + 1]
        links.append(build.implies(every(*given), link))
    return links[-1] if node.text == "last" or len(links) == 1 else build.conjunction(*links)


def universal(context: Context, node: Node) -> Term:
    with binding(context, node.kids[:-1]) as ranges:
        body = context.formula(node.kids[-1])
    return for_all(ranges, body)


def existential(context: Context, node: Node) -> Term:
    with binding(context, node.kids[:-1]) as ranges:
        body = context.formula(node.kids[-1])
    for given in reversed(ranges):
        body = build.exists(given.variable, body, condition(given, body))
    return body


def factors(node: Node) -> list[Node]:
    """The sets of a product X × Y."""
    crossed = node.kind == "product" and all(kid.text == "\\times" for kid in node.kids[1::2])
    return node.kids[::2] if crossed else [node]


def signature(context: Context, node: Node) -> Term:
    """What f : X → Y says beyond the sort of f: that its values lie in Y."""
    formulas = []
    for name in members(node.kids[0]):
        if name.kind == "dots" or marks.is_named(node.kids[2], marks.REALS) and node.kids[2].sub is None:
            continue
        function, domains = context.term(name), factors(node.kids[1])
        points: list[Term] = []
        for domain in domains:
            points.append(
                fresh(context.scope.bound_variable("x", element_sort(context, domain)), {*points, *function.free})
            )
        formula = member(context, build.apply(function, *points), node.kids[2])
        for point, domain in reversed(list(zip(points, domains, strict=True))):
            formula = formula if formula is build.TRUE else build.forall(point, formula, member(context, point, domain))
        formulas.append(formula)
    return every(*formulas)
