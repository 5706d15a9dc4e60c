"""Facts as polynomials with a known sign, and the `arithmetic` certificates that are made of them."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel import polynomial as p
from verify.kernel.normal import normal
from verify.kernel.polynomial import Polynomial
from verify.kernel.signs import NONNEGATIVE, NONZERO, NULL, POSITIVE, SIGN_OF_RELATION, negated, product
from verify.prove.context import Context
from verify.terms import INTEGER, REAL, Op, Sort, Term
from verify.terms import build as b

RELATION_OF_SIGN = {signs: op for op, signs in SIGN_OF_RELATION.items()}


@dataclass(frozen=True, eq=False)
class Row:
    """`polynomial` is zero, non-negative or positive, and equals `weight` times the gaps of the theorems in `cite()`.

    Most rows are never used, so their theorems are made only on demand. `source` is the polynomial as it was written.
    """

    polynomial: Polynomial
    signs: int
    weight: Term = b.ONE
    cite: Callable[[], tuple[Theorem, ...]] = tuple
    source: Term | None = None


Part = tuple[Term, Row]
ONE = Row(p.constant(1), POSITIVE)


def oriented(relation: Term) -> tuple[Term, int]:
    """The larger side minus the smaller, and its signs. FALSE is 0 > 0."""
    if relation is b.FALSE:
        return b.ZERO, POSITIVE
    (left, right), signs = relation.args, SIGN_OF_RELATION[relation.op]
    if relation.op in (Op.AT_MOST, Op.BELOW):
        left, right, signs = right, left, negated(signs)
    return left if right is b.ZERO else b.subtract(left, right), signs


def signed(term: Term, signs: int) -> Term:
    """The formula that the term has one of these signs."""
    return b.make(RELATION_OF_SIGN[signs], term, b.zero(term.sort))


def is_arithmetic(formula: Term) -> bool:
    """Whether this is a relation whose sides can be subtracted."""
    if formula.op not in SIGN_OF_RELATION:
        return False
    return formula.args[0].sort.scalar or (formula.op is Op.EQUAL and bool(formula.args[0].sort.dimensions))


def is_linear_in_integers(polynomial: Polynomial) -> bool:
    """Whether this is about indices and ranges, for which the linear rung is all there is."""
    factors = [monomial for monomial in polynomial if monomial]
    return all(
        len(part) == 1 and part[0][1] == 1 and not part[0][0].args and part[0][0].sort is INTEGER for part in factors
    )


def fact_row(theorem: Theorem) -> Row:
    """A fact a ≠ b becomes (a − b)² > 0."""
    gap, signs = oriented(theorem.conclusion)
    if signs == NONZERO:
        return Row(normal(b.squared(gap)), POSITIVE, b.squared(gap), tuple, b.squared(gap))
    weight = b.number(-1) if theorem.conclusion.op in (Op.AT_MOST, Op.BELOW) else b.ONE
    return Row(normal(gap), signs, weight, lambda: (theorem,), gap)


def square_row(base: Term) -> Row:
    return Row(normal(b.squared(base)), NONNEGATIVE, b.squared(base), tuple, b.squared(base))


def times(left: Term, right: Term) -> Term:
    if left.op is Op.NUMBER and right.op is Op.NUMBER:
        return b.number(left.value * right.value)
    if not left.sort.scalar or right.op is Op.NUMBER:
        left, right = right, left
    if left.op is Op.NUMBER and abs(left.value) == 1:
        return right if left is b.ONE else right.args[0] if right.op is Op.NEGATE else b.negate(right)
    return b.multiply(left, right)


def product_row(left: Row, right: Row) -> Row:
    polynomial = p.multiply(left.polynomial, right.polynomial)
    weight = times(left.weight, right.weight)
    return Row(polynomial, product(left.signs, right.signs), weight, lambda: left.cite() + right.cite())


def sort_of(polynomial: Polynomial) -> Sort:
    return next((atom.sort for atom, _ in next(iter(polynomial), ()) if not atom.sort.scalar), REAL)


def term_of(polynomial: Polynomial) -> Term:
    return p.to_term(polynomial, sort_of(polynomial))


def atoms_of(*polynomials: Polynomial) -> dict[Term, None]:
    return {atom: None for polynomial in polynomials for monomial in polynomial for atom, _ in monomial}


def derived_row(context: Context, polynomial: Polynomial, signs: int, parts: Sequence[Part]) -> Row:
    """The row that the parts add up to."""
    return Row(polynomial, signs, b.ONE, cache(lambda: (conclude(context, signed(term_of(polynomial), signs), parts),)))


def conclude(context: Context, goal: Term, parts: Iterable[Part]) -> Theorem:
    """The goal, whose `oriented` gap the parts add up to. The result is not yet settled."""
    from verify.prove.algebra.sign_search import support

    flip = b.number(-1 if goal.op in (Op.AT_MOST, Op.BELOW) else 1)
    weighted = [(times(flip, times(multiplier, row.weight)), row) for multiplier, row in parts]
    summands = tuple((weight, row.cite()) for weight, row in weighted)

    def with_signs(exact: bool) -> Theorem:
        facts = (fact for weight, row in weighted if row.signs != NULL for fact in support(context, weight, exact))
        return context.vouch(k.arithmetic(goal, summands, tuple(dict.fromkeys(facts))))

    # A weak inequality seldom needs to know whether a square is zero, and is better for not citing that.
    if oriented(goal)[1] == NONNEGATIVE:
        with suppress(k.Rejected):
            return with_signs(exact=False)
    return with_signs(exact=True)
