"""The table of what translates each kind of node, and the closing of a formula over what is free in it."""

from __future__ import annotations

from collections.abc import Callable

from verify.read import arithmetic, arrays, binders, formulas, products, properties, sets
from verify.read.context import Context, Value
from verify.read.errors import Misread
from verify.read.nodes import Node
from verify.read.scope import OMEGA, Range
from verify.terms import INTEGER, Op, Term, build


def _matrix(context: Context, node: Node) -> Value:
    return arithmetic.scripted(context, arrays.matrix(context, node), node.sub, node.sup)


def _refusal(cause: str, advice: str) -> Callable[[Context, Node], Value]:
    def refuse(context: Context, node: Node) -> Value:
        raise Misread(cause, advice, node.start)

    return refuse


HANDLERS: dict[str, Callable[[Context, Node], Value]] = {
    "name": arithmetic.name,
    "number": arithmetic.number,
    "add": arithmetic.add,
    "negate": arithmetic.negate,
    "product": products.product,
    "frac": arithmetic.fraction,
    "sqrt": arithmetic.root,
    "()": arithmetic.brackets,
    "[]": arithmetic.brackets,
    "script": arithmetic.brackets,
    "\\{\\}": arithmetic.braces,
    "[)": sets.set_term,
    "(]": sets.set_term,
    "abs": arithmetic.absolute,
    "norm": arithmetic.norm,
    "\\langle\\rangle": arithmetic.inner_product,
    "\\lfloor\\rfloor": arithmetic.floor,
    "\\lceil\\rceil": arithmetic.ceiling,
    "extreme": arithmetic.extreme,
    "cases": arithmetic.cases,
    "matrix": _matrix,
    "big": binders.big,
    "set": binders.set_builder,
    "chain": formulas.chain,
    "and": formulas.conjunction,
    "or": formulas.disjunction,
    "not": formulas.denial,
    "implies": formulas.implication,
    "forall": formulas.universal,
    "exists": formulas.existential,
    "signature": formulas.signature,
    "is": properties.described,
    "function": _refusal("this has no argument", "Write \\log(x), \\exp(x) or \\partial f(x)."),
    "infinity": _refusal("infinity is not a number", "Write \\sup … = \\infty, or an interval."),
    "dots": _refusal("the pattern that the dots stand for is not clear", "Write it with \\sum or a range."),
    "list": _refusal("a comma is not expected here", "Put a vector in brackets, and write 1000 without a comma."),
}


def free_ranges(context: Context, formula: Term) -> list[Range]:
    """The free indices of a formula, outermost first, each with the range that it is to have."""
    ranges: list[Range] = []
    for given in context.free.values():
        index = given.variable
        if index not in formula.free:
            continue
        size = binders.coordinate_size(index, formula) if index.sort is INTEGER else None
        last = binders.limits(given)[1]
        if size and last and last is not size and last in context.scope.dimensions:
            given = Range(index)
        if (
            index.sort is INTEGER
            and not size
            and index.name not in context.scope.frame.ranges
            and (ends := binders.sequence_limits(context, index, formula))
        ):
            given = Range(index, build.between(ends[0], index, ends[1]))
        ranges.append(Range(index, binders.condition(given, formula)))
    for given in ranges:
        for other in context.scope.frame.ranges.values():
            needed = given.condition is not None and other.variable in given.condition.free
            if needed and all(other.variable is not known.variable for known in ranges):
                ranges.append(Range(other.variable, binders.condition(other, formula)))
    indices = {given.variable for given in ranges}
    bounds = {given.variable: (given.condition or build.TRUE).free for given in ranges}
    return sorted(ranges, key=lambda given: (len(bounds[given.variable] & indices), len(bounds[given.variable])))


def surely(context: Context, formula: Term, at: int) -> Term:
    """A finished formula, stated for every outcome if it speaks of random quantities."""
    formula = context.settled(formula, at)
    return build.make(Op.FORALL, OMEGA, formula) if OMEGA in formula.free else formula
