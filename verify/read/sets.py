"""Sets as they are written: what sort their members have, and what membership says. Entry: `element_sort`, `member`."""

from __future__ import annotations

from verify.read import notation as marks
from verify.read.context import Context, alike, fitted
from verify.read.ellipses import offset, pattern
from verify.read.errors import Misread
from verify.read.nodes import Node, spell
from verify.terms import INTEGER, REAL, Kind, Op, Sort, SortError, Term, build
from verify.terms.binding import fresh
from verify.terms.sorts import describe, matrix_sort, vector_sort

_NUMBERS = (marks.REALS, marks.NATURALS, marks.INTEGERS)
_INTERVALS = ("[]", "()", "[)", "(]")
_SIGNS = {"+": Op.AT_LEAST, "++": Op.ABOVE, "\\ge0": Op.AT_LEAST, ">0": Op.ABOVE, "0": Op.AT_LEAST, "-": Op.AT_MOST}


def _number_system(context: Context, node: Node) -> str:
    """ℝ, ℕ or ℤ, if the node is one of them, however it is marked."""
    stem = node.text.partition("^")[0].replace("\\mathbf", "\\mathbb") if node.kind == "name" else ""
    return stem if stem in _NUMBERS and (node.text.startswith("\\mathbb") or not context.known(node.text)) else ""


def is_set_notation(context: Context, node: Node) -> bool:
    if node.text == marks.SIMPLEX:
        return node.sup is not None and node.sub is None and context.known(node.text) is None
    return node.text.startswith("\\mathbb{") and bool(_number_system(context, node))


def _is_written_out(context: Context, node: Node) -> bool:
    if node.kind in _INTERVALS:
        return len(node.kids) == 2 or (node.kind == "[]" and len(node.kids) == 1) or marks.has_dots(node)
    return node.kind == "\\{\\}" or bool(_number_system(context, node))


def _operation(node: Node) -> tuple[Node, str, Node] | None:
    cuts = [n for n, kid in enumerate(node.kids) if kid.text in ("\\cap", "\\cup", "\\setminus")]
    if node.kind != "product" or not cuts:
        return None
    sides = (node.kids[: cuts[-1]], node.kids[cuts[-1] + 1 :])
    left, right = (s[0] if len(s) == 1 else Node("product", "", s, s[0].start, s[-1].end) for s in sides)
    return left, node.kids[cuts[-1]].text, right


def element_sort(context: Context, node: Node) -> Sort:
    if parts := _operation(node):
        return element_sort(context, parts[0])
    if not _is_written_out(context, node):
        return _named(context, node).sort.parts[0]
    if node.sup:
        crossed = node.sup.kind == "product" and len(node.sup.kids) == 3 and node.sup.kids[1].text == "\\times"
        return matrix_sort(*map(context.size, node.sup.kids[::2])) if crossed else vector_sort(context.size(node.sup))
    if node.kind == "name":
        return REAL if _number_system(context, node) == marks.REALS else INTEGER
    if node.kind == "\\{\\}" and not marks.has_dots(node):
        sorts = [term.sort for term in alike([context.term(kid) for kid in node.kids])]
        return REAL if REAL in sorts else sorts[0]
    return INTEGER if len(node.kids) == 1 or marks.has_dots(node) else REAL


def _named(context: Context, node: Node) -> Term:
    if node.kind == "()" and node.bare and len(node.kids) == 1:
        return set_term(context, node.kids[0])
    if marks.is_named(node, marks.SIMPLEX) and node.sub is None and context.known(node.text) is None:
        if node.sup and node.sup.kind == "add":
            raise Misread("the dimension of this simplex is not clear", "Write \\Delta_n.", node.start)
        return build.make(Op.SIMPLEX, context.size(node.sup) if node.sup else context.open_size())
    whole = context.term(node)
    if whole.sort.kind is not Kind.SET:
        advice = f"Declare it: Let ${context.written(node)} \\subseteq \\mathbb{{R}}^d$."
        raise Misread(f"{context.written(node)} is not a set", advice, node.start)
    return whole


def set_term(context: Context, node: Node) -> Term:
    if not _is_written_out(context, node) and not _operation(node):
        return _named(context, node)
    sort = element_sort(context, node)
    sort = REAL if sort is INTEGER else sort
    point = context.scope.bound_variable("x", sort)
    while any(point is symbol.variable for symbol in context.bound.values()):
        point = fresh(point, {point})
    condition = member(context, point, node)
    return build.everything(sort) if condition is build.TRUE else build.make(Op.SET, point, condition)


def every(*formulas: Term) -> Term:
    """The conjunction, without the parts that say nothing."""
    return build.conjunction(*(part for formula in formulas for part in build.conjuncts(formula)))


def member(context: Context, element: Term, node: Node) -> Term:
    if parts := _operation(node):
        left, right = member(context, element, parts[0]), member(context, element, parts[2])
        if parts[1] == "\\cup":
            return build.disjunction(left, right)
        return every(left, right if parts[1] == "\\cap" else negation(right))
    if not _is_written_out(context, node):
        whole = _named(context, node)
        if whole.op is Op.SIMPLEX and element.sort.kind is Kind.VECTOR and (whole.args[0].data or ())[:1] == ("?",):
            whole = build.make(Op.SIMPLEX, *element.sort.dimensions)
        return build.member(fitted(element, whole.sort.parts[0]), whole)
    if node.sup is None and node.kind == "\\{\\}" and not marks.has_dots(node):
        return _holds(context, element, node)
    sort = element_sort(context, node)
    element = fitted(element, sort)
    if element.sort is not sort and not (element.sort.scalar and sort.scalar):
        raise SortError(f"this is {describe(element.sort)}, but each member of the set is {describe(sort)}")
    indices: list[Term] = []
    for letter in "ij"[: len(sort.dimensions)]:
        taken = element.free | {symbol.variable for symbol in context.bound.values()}
        indices.append(fresh(context.scope.bound_variable(letter, INTEGER), taken))
    formula = _holds(context, build.entry(element, *indices) if indices else element, node)
    for index, size in reversed(list(zip(indices, sort.dimensions, strict=True))):
        formula = (
            formula if formula is build.TRUE else build.forall(index, formula, build.between(build.ONE, index, size))
        )
    return formula


def negation(formula: Term) -> Term:
    return build.unequal(*formula.args) if formula.op is Op.EQUAL else build.make(Op.IMPLIES, formula, build.FALSE)


def _whole(element: Term) -> Term:
    return build.TRUE if element.sort is INTEGER else build.make(Op.IS_INTEGER, element)


def _holds(context: Context, element: Term, node: Node) -> Term:
    """Membership of one entry."""
    if system := _number_system(context, node):
        mark = spell(node.sub) if node.sub else node.text.partition("^")[2].strip("{}")
        if mark and mark not in _SIGNS:
            raise Misread(f"{context.written(node)} is not understood", "State the sign as x > 0.", node.start)
        if system == marks.REALS:
            return build.make(_SIGNS[mark], element, build.ZERO) if mark else build.TRUE
        if mark == "+" or (system == marks.NATURALS and not mark):
            return every(_whole(element), build.at_least(element, build.ONE))
        return every(_whole(element), build.make(_SIGNS[mark], element, build.ZERO) if mark else build.TRUE)
    if marks.has_dots(node):
        return every(_whole(element), counted(context, element, node.kids))
    if node.kind == "\\{\\}":
        return build.disjunction(*(build.equal(*alike([element, context.term(kid)])) for kid in node.kids))
    if len(node.kids) == 1:
        size = context.size if marks.is_named(node.kids[0], *marks.DIMENSION_LETTERS) else context.term
        return every(_whole(element), build.between(build.ONE, element, size(node.kids[0])))
    low, high = node.kids
    bounds = []
    if not (low.kind == "negate" and low.kids[0].kind == "infinity"):
        bounds.append(build.make(Op.AT_MOST if node.kind[0] == "[" else Op.BELOW, context.term(low), element))
    if high.kind != "infinity":
        bounds.append(build.make(Op.AT_MOST if node.kind[1] == "]" else Op.BELOW, element, context.term(high)))
    return every(*bounds)


def counted(context: Context, element: Term, nodes: list[Node]) -> Term:
    """That a whole number is one of 1, 2, …, T or of 0, 1, …."""
    if nodes[-1].kind == "dots" and len(nodes) > 1:
        given = [context.term(node) for node in nodes[:-1]]
        base, start = offset(given[0])
        if all(offset(term) == (base, start + step) for step, term in enumerate(given)):
            return build.at_most(given[0], element)
    elif len(nodes) == 3 and nodes[1].kind == "dots":
        return build.between(context.term(nodes[0]), element, context.term(nodes[2]))
    elif (run := pattern(context, nodes)).body is run.index and not run.before and not run.after:
        return build.between(run.low, element, run.high)
    raise Misread("this range does not count in ones", "Write 1, \\dots, T.", nodes[0].start)
