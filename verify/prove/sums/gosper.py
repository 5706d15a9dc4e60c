"""Closed forms of hypergeometric sums, guessed by SymPy's Gosper algorithm. Entry: `antidifference`.

SymPy sees only expressions built here from our own tree, over symbols of our naming, and its answer is only a guess.
"""

from fractions import Fraction

import sympy
from sympy.concrete.gosper import gosper_term

from verify.kernel.normal import normal
from verify.kernel.polynomial import monomial_term
from verify.prove.algebra.rows import term_of
from verify.prove.context import Context
from verify.terms import INTEGER, Op, Term
from verify.terms import build as b
from verify.terms.binding import substitute, subterms

_RATIONAL = (Op.ADD, Op.NEGATE, Op.MULTIPLY, Op.DIVIDE)
_MOST_NODES, _MOST_DEGREE = 40, 6


class _NotRational(Exception):
    pass


def _to_sympy(term: Term, index: Term, symbols: dict[Term, sympy.Symbol]) -> sympy.Expr:
    if term.op is Op.NUMBER and abs(term.value) <= 100:
        return sympy.Rational(*term.data)
    if term is index or index not in term.free:
        return symbols.setdefault(term, sympy.Symbol(f"x{len(symbols)}"))
    if term.op is Op.POWER and term.args[1].op is Op.NUMBER and term.args[1].sort is INTEGER:
        if abs(term.args[1].value) <= _MOST_DEGREE:
            return _to_sympy(term.args[0], index, symbols) ** term.args[1].data[0]
    elif term.op in _RATIONAL:
        first, *rest = (_to_sympy(arg, index, symbols) for arg in term.args)
        if term.op is Op.ADD:
            return sympy.Add(first, *rest)
        return -first if term.op is Op.NEGATE else first * rest[0] if term.op is Op.MULTIPLY else first / rest[0]
    raise _NotRational


def _from_sympy(expression: sympy.Expr, terms: dict[sympy.Symbol, Term]) -> Term:
    if expression.is_Rational:
        return b.number(Fraction(int(expression.p), int(expression.q)))
    if expression in terms:
        return terms[expression]
    if not (expression.is_Add or expression.is_Mul or expression.is_Pow):
        raise _NotRational
    parts = [_from_sympy(arg, terms) for arg in expression.args]
    return b.add(*parts) if expression.is_Add else b.multiply(*parts) if expression.is_Mul else b.power(*parts)


def antidifference(context: Context, index: Term, body: Term) -> Term | None:
    """F with F(t) − F(t − 1) = body, for a rational function of t times rᵗ."""
    [monomial] = normal(body)
    growth = monomial_term(tuple(factor for factor in monomial if factor[0].op is Op.EXP))
    rational = monomial_term(tuple(factor for factor in monomial if factor[0].op is not Op.EXP))
    ratio = term_of(normal(b.divide(substitute(growth, {index: b.shifted(index, 1)}), growth)))
    if index in ratio.free or sum(1 for _ in subterms(rational)) > _MOST_NODES:
        return None
    symbols = {index: sympy.Symbol("t", integer=True)}
    t = symbols[index]
    try:
        rate, factor = (_to_sympy(term, index, symbols) for term in (ratio, rational))
        context.search.spend(2_000)
        if (multiplier := gosper_term(factor * rate**t, t)) is None:
            return None
        form = _from_sympy(sympy.factor((multiplier + 1) * factor), {symbol: term for term, symbol in symbols.items()})
    except _NotRational:
        return None
    return b.multiply(form, growth)
