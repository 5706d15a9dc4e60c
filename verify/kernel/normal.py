"""The normal form: a scalar, vector or matrix term as a polynomial over atoms. Entries: `normal`, `needs`, `canonical`.

Wherever a term is defined and its `needs` hold, its normal form is valid and has its value. The needs come from moving
a factor out of a sum: an empty sum is 0 even if that factor is undefined, so Σ(1/x) = (1/x)Σ1 asks for x ≠ 0.
"""

from collections.abc import Callable
from functools import cache

from flint import fmpq

from verify.kernel import arrays, scalars
from verify.kernel import polynomial as p
from verify.kernel.defined import conditions, reach, throughout
from verify.kernel.polynomial import Monomial, Polynomial
from verify.terms import BINDERS, EXTREMA, INTEGER, Kind, Op, Term
from verify.terms import build as b
from verify.terms.binding import body_at, fresh, substitute

_MOST_UNROLLED = 400
_LINEAR = (Kind.INTEGER, Kind.REAL, Kind.VECTOR, Kind.MATRIX)
_KNOWN: dict[Term, tuple[Polynomial, tuple[Term, ...]]] = {}


def normal(term: Term) -> Polynomial:
    return (_KNOWN.get(term) or _compute(term))[0]


def needs(term: Term) -> tuple[Term, ...]:
    return (_KNOWN.get(term) or _compute(term))[1]


def _compute(term: Term) -> tuple[Polynomial, tuple[Term, ...]]:
    normaliser = _Normaliser()
    polynomial = normaliser.expand(term)
    _KNOWN[term] = result = (polynomial, tuple(dict.fromkeys(normaliser.needs)))
    return result


@cache
def canonical(term: Term) -> tuple[Term, tuple[Term, ...]]:
    """A term of any sort (or an atomic formula) rewritten in normal form, and what that needs."""
    normaliser = _Normaliser()
    return normaliser.canonical(term), tuple(normaliser.needs)


def _standard(bound: Term, *scope: Term) -> Term:
    """The variable that a binder over `scope` has in a normal form, so that its name does not matter."""
    taken = frozenset().union(*(part.free for part in scope)) - {bound}
    return fresh(b.variable("#", bound.sort, max(part.height for part in scope)), taken)


@cache
def alpha(term: Term) -> Term:
    """The term with standard names for its bound variables."""
    if not term.height:
        return term
    if term.op not in BINDERS:
        return b.make(term.op, *map(alpha, term.args))
    bound, end = term.args[0], BINDERS[term.op]
    standard = _standard(bound, *term.args[1:end])
    inside = (alpha(substitute(arg, {bound: standard})) for arg in term.args[1:end])
    return b.make(term.op, standard, *inside, *map(alpha, term.args[end:]))


class _Normaliser:
    """Expands one node, and gathers the needs of everything that it normalises on the way."""

    def __init__(self) -> None:
        self.needs: list[Term] = []
        self.arrays = arrays.Arrays(self.normal)

    def normal(self, term: Term) -> Polynomial:
        polynomial, wanted = _KNOWN.get(term) or _compute(term)
        self.needs += wanted
        return polynomial

    def canonical(self, term: Term) -> Term:
        if term.sort.kind in _LINEAR:
            result = p.to_term(self.normal(term), term.sort)
            return b.index(result) if term.sort is INTEGER else result
        if term.op in BINDERS or not term.args:
            return alpha(term)
        if term.op is Op.APPLY and (function := self.canonical(term.args[0])).op is Op.LAMBDA:
            return self.canonical(body_at(function, term.args[1]))
        return b.make(term.op, *map(self.canonical, term.args))

    def _opaque(self, term: Term) -> Polynomial:
        return p.atom(b.make(term.op, *map(self.canonical, term.args)))

    def _under(self, binder: Term, work: "Callable[[_Normaliser, Term], Polynomial]", bound: Term) -> Polynomial:
        """Run `work` on the body with `bound` for the variable; what it needs is needed throughout the range."""
        inside = _Normaliser()
        result = work(inside, body_at(binder, bound))
        if inside.needs:
            name, within = reach(binder)
            self.needs += throughout(name, within, (substitute(need, {bound: name}) for need in inside.needs))
        return result

    def expand(self, term: Term) -> Polynomial:
        args, normal = term.args, self.normal
        match term.op:
            case Op.NUMBER:
                return p.constant(fmpq(*term.data))
            case Op.VARIABLE | Op.PI:
                return p.atom(term)
            case Op.SOME | Op.IF:
                return p.atom(alpha(term))
            case Op.ADD:
                return p.add(map(normal, args))
            case Op.NEGATE:
                return p.scale(normal(args[0]), -1)
            case Op.INDEX:
                return normal(args[0])
            case Op.MULTIPLY:
                return (p.multiply if args[0].sort.scalar else self.arrays.product)(*map(normal, args))
            case Op.DIVIDE:
                return p.multiply(normal(args[0]), self._reciprocal(args[1]))
            case Op.POWER:
                if args[1].op is Op.NUMBER and args[1].sort is INTEGER and args[1].value < 0:
                    return scalars.power(self._reciprocal(args[0]), -args[1].data[0])
                result = scalars.general_power(*map(normal, args))
                return self._opaque(term) if result is None else result
            case Op.ABS if args[0].op is Op.MULTIPLY:
                return p.multiply(*(normal(b.norm(factor)) for factor in args[0].args))
            case Op.LOG if args[0].op is Op.ABS and args[0].args[0].op is Op.MULTIPLY:
                return p.add(normal(b.make(Op.LOG, b.norm(factor))) for factor in args[0].args[0].args)
            case Op.ABS:
                return scalars.absolute(normal(args[0]))
            case Op.EXP:
                return scalars.exponential(normal(args[0]))
            case Op.LOG:
                return scalars.logarithm(normal(args[0]))
            case Op.LARGER | Op.SMALLER:
                gap = b.make(Op.ABS, b.subtract(*args))
                return p.scale(normal(b.add(*args, gap if term.op is Op.LARGER else b.negate(gap))), fmpq(1, 2))
            case Op.FLOOR if (value := p.as_number(normal(args[0]))) is not None:
                return p.constant(value.floor())
            case Op.APPLY if (function := self.canonical(args[0])).op is Op.LAMBDA:
                return normal(body_at(function, args[1]))
            case Op.SUM | Op.PRODUCT | Op.EXPECTATION:
                return self._aggregate(term)
            case op if op in EXTREMA:
                return self._rebind(term)
        return self._array(term)

    def _reciprocal(self, term: Term) -> Polynomial:
        """Factor by factor, so that 1/(t(t+1)) and 1/(t+1) share a bracket."""
        if term.op is Op.MULTIPLY:
            return p.multiply(*map(self._reciprocal, term.args))
        if (
            term.op is Op.POWER
            and term.args[1].op is Op.NUMBER
            and term.args[1].sort is INTEGER
            and term.args[1].value > 0
        ):
            return scalars.power(self._reciprocal(term.args[0]), term.args[1].data[0])
        return scalars.power(self.normal(term), -1)

    def _array(self, term: Term) -> Polynomial:
        args, normal = term.args, self.normal
        size = term.sort.dimensions[0] if term.sort.dimensions else b.ZERO
        count = size.data[0] if size.op is Op.NUMBER and size.data[0] <= _MOST_UNROLLED else 0
        places = [b.make(Op.BASIS, b.number(place + 1), size) for place in range(count)]
        match term.op:
            case Op.ZERO:
                return {}
            case Op.BASIS:
                return p.atom(b.make(Op.BASIS, self.canonical(args[0]), size))
            case Op.VECTOR if places:
                return p.add(
                    p.multiply(normal(entry), p.atom(place)) for entry, place in zip(args, places, strict=True)
                )
            case Op.MATRIX if places:
                return p.add(arrays.outer(p.atom(place), normal(row)) for row, place in zip(args, places, strict=True))
            case Op.ONES if places:
                return p.add(map(p.atom, places))
            case Op.TABULATE if places:
                return normal(b.make(Op.VECTOR, *(body_at(term, place.args[0]) for place in places)))
            case Op.TABULATE:
                return self._rebind(term)
            case Op.DIAGONAL | Op.IDENTITY if places:
                entries = [b.inner(place, args[0]) if term.op is Op.DIAGONAL else b.ONE for place in places]
                squares = [b.make(Op.OUTER, place, place) for place in places]
                return p.add(map(p.multiply, map(normal, entries), map(p.atom, squares)))
            case Op.DIAGONAL:
                return arrays.linear(normal(args[0]), lambda vector: p.atom(b.make(Op.DIAGONAL, vector)))
            case Op.STACK:
                return arrays.stack(normal(args[0]), normal(args[1]), (args[0].sort, args[1].sort))
            case Op.TRANSPOSE:
                return arrays.transpose(normal(args[0]))
            case Op.OUTER:
                return arrays.outer(*map(normal, args))
            case Op.INNER:
                return self.arrays.inner(*map(normal, args))
            case Op.NORM:
                return self.arrays.norm(normal(args[0]), args[0].sort)
            case Op.ENTRY:
                row, *column = (b.make(Op.BASIS, *pair) for pair in zip(args[1:], args[0].sort.dimensions, strict=True))
                return normal(b.inner(row, b.multiply(args[0], *column)))
            case Op.VECTOR | Op.MATRIX:
                raise p.TooLarge
        return self._opaque(term)

    def _rebind(self, binder: Term) -> Polynomial:
        """A binder as one atom: the body in normal form over the standard variable. A condition is only renamed."""
        end = BINDERS[binder.op]
        name = reach(binder)[0]
        draft = p.to_term(self._under(binder, _Normaliser.normal, name), binder.args[1].sort)
        bound = fresh(_standard(name, draft, *binder.args[2:end]), binder.free)
        body = p.to_term(self._under(binder, _Normaliser.normal, bound), binder.args[1].sort)
        condition = [alpha(body_at(binder, bound, 2))] if end == 3 else []
        return p.atom(b.make(binder.op, bound, body, *condition, *map(self.canonical, binder.args[end:])))

    def _aggregate(self, term: Term) -> Polynomial:
        if term.op is not Op.EXPECTATION:
            low, high = term.args[2:]
            span = p.as_number(self.normal(b.subtract(high, low)))
            if span is not None and (span < 0 or (span + 1) ** term.height <= _MOST_UNROLLED):
                parts = [body_at(term, b.shifted(low, offset)) for offset in range(int(span.floor()) + 1)]
                return p.add(map(self.normal, parts)) if term.op is Op.SUM else self.normal(b.multiply(*parts))
            if term.op is Op.PRODUCT:
                return self._rebind(term)
        bound = reach(term)[0]
        total: Polynomial = {}
        for monomial, coefficient in self._under(term, _Normaliser.normal, bound).items():
            p.accumulate(total, self._summed(term, bound, monomial), coefficient)
        return total

    def _outside(self, term: Term) -> Polynomial:
        self.needs += conditions(term)
        return self.normal(term)

    def _summed(self, total: Term, bound: Term, monomial: Monomial) -> Polynomial:
        """The sum (or expectation) of one monomial, with everything that does not vary moved outside."""
        fixed = tuple(factor for factor in monomial if bound not in factor[0].free)
        varying = tuple(factor for factor in monomial if bound in factor[0].free)
        if fixed:
            return p.multiply(self._outside(p.monomial_term(fixed)), self._summed(total, bound, varying))
        if not varying and total.op is Op.EXPECTATION:
            return p.constant(1)

        def with_vector(old: Term, new: Term) -> Polynomial:
            return self._summed(total, bound, p.times(varying, ((old, -1), (new, 1))))

        arrays_in = [term for term, _ in varying if not term.sort.scalar]
        if arrays_in and arrays_in[0].op is Op.MULTIPLY and bound not in arrays_in[0].args[0].free:
            matrix, rest = arrays_in[0].args
            return self.arrays.product(self._outside(matrix), with_vector(arrays_in[0], rest))
        chains = [
            (term, chain)
            for term, exponent in varying
            if exponent == 1 and term.op in (Op.INNER, Op.ENTRY) and not arrays_in
            for chain in (arrays.sides(term), arrays.reverse(*arrays.sides(term)))
            if bound not in chain[0].free and (chain[2].op is not Op.BASIS or bound not in chain[2].free)
        ]
        if chains and all(term is chains[0][0] for term, _ in chains):
            term, (left, matrices, right) = chains[0]
            return self.arrays.inner(self._outside(left), with_vector(term, b.multiply(*matrices, right)))
        body = p.monomial_term(varying)
        standard = _standard(bound, body)
        piece = b.make(total.op, bound, body, *map(self.canonical, total.args[2:]))
        renamed = self._under(piece, _Normaliser.normal, standard)
        return p.add(
            p.scale(p.atom(b.make(total.op, standard, p.monomial_term(part), *piece.args[2:])), size)
            for part, size in renamed.items()
        )
