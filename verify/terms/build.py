"""Constructors. `make` builds any node and checks its sorts; the rest are shorthands for it. None simplifies."""

from fractions import Fraction

from verify.terms.sorts import result_sort
from verify.terms.tree import FORMULA, INTEGER, REAL, TERMS, Kind, Op, Sort, SortError, Term, intern


def make(op: Op, *args: Term) -> Term:
    return TERMS.get((op, args, None)) or intern(op, args, None, result_sort(op, args))


def number(value: int | Fraction) -> Term:
    if not isinstance(value, int | Fraction):
        raise TypeError(f"numbers are exact: {value!r} is not an int or a Fraction")
    return intern(Op.NUMBER, (), (int(value.numerator), value.denominator), INTEGER if value.denominator == 1 else REAL)


def variable(name: str, sort: Sort, serial: int = 0) -> Term:
    if sort is FORMULA:
        raise SortError("a variable cannot stand for a formula")
    return intern(Op.VARIABLE, (), (name, serial, sort), sort)


ZERO, ONE, TWO, HALF = number(0), number(1), number(2), number(Fraction(1, 2))
TRUE, FALSE = make(Op.AND), make(Op.OR)


def zero(sort: Sort) -> Term:
    return ZERO if sort.scalar else make(Op.ZERO, *sort.dimensions)


def add(*terms: Term) -> Term:
    return make(Op.ADD, *terms) if len(terms) > 1 else terms[0] if terms else ZERO


def negate(term: Term) -> Term:
    return make(Op.NEGATE, term)


def subtract(left: Term, right: Term) -> Term:
    return make(Op.ADD, left, negate(right))


def shifted(index: Term, offset: int) -> Term:
    return add(index, number(offset)) if offset > 0 else subtract(index, number(-offset)) if offset else index


def multiply(*factors: Term) -> Term:
    """The product, grouped from the right so that only the last factor need not be a scalar."""
    product = factors[-1] if factors else ONE
    for factor in reversed(factors[:-1]):
        product = make(Op.MULTIPLY, factor, product)
    return product


def divide(top: Term, bottom: Term) -> Term:
    return make(Op.DIVIDE, top, bottom)


def power(base: Term, exponent: Term) -> Term:
    return make(Op.POWER, base, exponent)


def inner(left: Term, right: Term) -> Term:
    """The inner product, which on the real line is the product."""
    return make(Op.MULTIPLY if left.sort.scalar and right.sort.scalar else Op.INNER, left, right)


def norm(term: Term) -> Term:
    return make(Op.ABS if term.sort.scalar else Op.NORM, term)


def squared(term: Term) -> Term:
    return power(term if term.sort.scalar else norm(term), TWO)


def index(term: Term) -> Term:
    """`term` where an integer is needed."""
    return make(Op.INDEX, term) if term.sort is REAL else term


def apply(function: Term, *arguments: Term) -> Term:
    if function.sort.kind is Kind.FUNCTION and len(arguments) == len(function.sort.parts) - 1:
        places = zip(arguments, function.sort.parts, strict=False)
        arguments = tuple(index(argument) if place is INTEGER else argument for argument, place in places)
    return make(Op.APPLY, function, *arguments)


def entry(array: Term, *indices: Term) -> Term:
    return make(Op.ENTRY, array, *map(index, indices))


def summation(bound: Term, body: Term, low: Term, high: Term) -> Term:
    return make(Op.SUM, bound, body, index(low), index(high))


def equal(left: Term, right: Term) -> Term:
    return make(Op.EQUAL, left, right)


def unequal(left: Term, right: Term) -> Term:
    return make(Op.UNEQUAL, left, right)


def at_most(left: Term, right: Term) -> Term:
    return make(Op.AT_MOST, left, right)


def below(left: Term, right: Term) -> Term:
    return make(Op.BELOW, left, right)


def at_least(left: Term, right: Term) -> Term:
    return make(Op.AT_LEAST, left, right)


def above(left: Term, right: Term) -> Term:
    return make(Op.ABOVE, left, right)


def member(element: Term, whole: Term) -> Term:
    return make(Op.MEMBER, element, whole)


def everything(sort: Sort) -> Term:
    """The set of all values of a sort: the domain of a function on ℝᵈ."""
    return make(Op.SET, variable("x", sort), TRUE)


def conjunction(*formulas: Term) -> Term:
    return formulas[0] if len(formulas) == 1 else make(Op.AND, *formulas)


def disjunction(*formulas: Term) -> Term:
    return formulas[0] if len(formulas) == 1 else make(Op.OR, *formulas)


def implies(given: Term, then: Term) -> Term:
    return then if given is TRUE else make(Op.IMPLIES, given, then)


def iff(left: Term, right: Term) -> Term:
    return make(Op.AND, make(Op.IMPLIES, left, right), make(Op.IMPLIES, right, left))


def between(low: Term, term: Term, high: Term) -> Term:
    return make(Op.AND, at_most(low, term), at_most(term, high))


def forall(bound: Term, body: Term, within: Term = TRUE) -> Term:
    return make(Op.FORALL, bound, implies(within, body))


def exists(bound: Term, body: Term, within: Term = TRUE) -> Term:
    return make(Op.EXISTS, bound, body if within is TRUE else conjunction(within, body))


def conjuncts(formula: Term) -> list[Term]:
    return [part for arg in formula.args for part in conjuncts(arg)] if formula.op is Op.AND else [formula]
