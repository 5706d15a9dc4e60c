"""The cheap rung: the sign of a term, from its shape and from short facts. Entries: `sign`, `at_a_glance`, `support`.

Side conditions, index ranges and the multipliers of certificates all come here, so everything is remembered, and each
way of learning more about a term is tried once, and only when it could help.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel import polynomial as p
from verify.kernel import signs as s
from verify.kernel.normal import normal
from verify.kernel.polynomial import EXPANSIONS, Polynomial
from verify.prove.algebra.columns import Columns, Combination
from verify.prove.algebra.factoring import factors
from verify.prove.algebra.rows import (
    ONE,
    Row,
    atoms_of,
    conclude,
    fact_row,
    is_arithmetic,
    is_linear_in_integers,
    oriented,
    signed,
    term_of,
)
from verify.prove.algebra.short_facts import SHORT, leaf, linked, rows_about, stated_rows
from verify.prove.context import GLANCE, Context, OutOfBudget, operators
from verify.prove.derived import by_contradiction, denial
from verify.prove.entries.coordinates import expansions, over_rounds, speaks_of_coordinates
from verify.prove.instances import instances
from verify.prove.matching import Pool
from verify.terms import Op, Term
from verify.terms import build as b
from verify.terms.binding import body_at, fresh

_LONG, _DEEPEST = 8, 14
_DECISIVE = (s.NEGATIVE, s.NULL, s.POSITIVE, 0)
_TRANSPARENT = (Op.NUMBER, Op.NEGATE, Op.MULTIPLY, Op.DIVIDE, Op.POWER)


@dataclass
class Sign:
    """With `facts`, the kernel reads at most these `signs` off the term."""

    signs: int
    facts: tuple[Theorem, ...] = ()
    tried: set[object] = field(default_factory=set)

    def learn(self, theorem: Theorem | None) -> None:
        if theorem and not s.within(self.signs, signs := s.SIGN_OF_RELATION[theorem.conclusion.op]):
            self.facts = (theorem,) if s.within(signs, self.signs) else (*self.facts, theorem)
            self.signs &= signs


def _plain(term: Term) -> int:
    return s.sign_of(term, lambda _: s.ANY)


def atom_sign(context: Context, atom: Term) -> int:
    return sign(context, leaf(atom)).signs


def support(context: Context, term: Term, strict: bool) -> list[Theorem]:
    """The sign facts from which the kernel can read the sign of this weight."""
    plain = _plain(term)
    if plain in _DECISIVE or not term.sort.scalar or (not strict and plain in (s.NONNEGATIVE, s.NONPOSITIVE)):
        return []
    if term.op in _TRANSPARENT and term not in EXPANSIONS:
        parts = term.args[:1] if term.op is Op.POWER else term.args
        return [fact for part in parts for fact in support(context, part, strict)]
    return list(sign(context, term).facts)


def sign(context: Context, term: Term, wanted: int = 0) -> Sign:
    """What is known of the term's sign. The search stops once that is within `wanted`."""
    context, search = context.owner(term), context.search
    state = context.remember(("sign", term), lambda: Sign(_plain(term)))
    if len(state.tried) == len(_WAYS) or search.sign_depth > _DEEPEST:
        return state
    for way, excludes in _WAYS:
        if state.signs in _DECISIVE or not state.signs & ~wanted:
            break
        if way not in state.tried and excludes & state.signs & ~wanted:
            state.tried.add(way)
            search.sign_depth += 1
            try:
                way(context, term, state)
            except OutOfBudget:
                state.tried.remove(way)
                raise
            finally:
                search.sign_depth -= 1
    return state


def has_sign(context: Context, term: Term, wanted: int) -> bool:
    return s.within(sign(context, term, wanted).signs, wanted)


def at_a_glance(context: Context, goal: Term, briefly: bool = False) -> Theorem | None:
    gap, wanted = oriented(goal)
    polynomial = normal(gap)
    if (value := p.as_number(polynomial)) is not None or p.vanishes(polynomial):
        signs = s.NULL if not value else s.POSITIVE if value > 0 else s.NEGATIVE
        return (
            conclude(context, goal, [(p.number_term(value), ONE)] if value else []) if s.within(signs, wanted) else None
        )
    if not gap.sort.scalar:
        known = _restated(context, gap)
        return conclude(context, goal, [(b.ONE, fact_row(known[0]))]) if known else None
    if briefly and (len(polynomial) > 3 or any(atom.args and atom.op is not Op.APPLY for atom in atoms_of(polynomial))):
        _by_lookup(context, gap, state := Sign(_plain(gap)))
    else:
        state = sign(context, gap, wanted)
    if not s.within(state.signs, wanted):
        return None
    return k.arithmetic(goal, ((b.negate(gap) if goal.op in (Op.AT_MOST, Op.BELOW) else gap, ()),), state.facts)


def _sign_of_a_part(context: Context, part: Term) -> Sign:
    """A product whose shape puts it on one side of zero is left at that: showing it non-zero is dear, and rare."""
    if part.op in (Op.NEGATE, Op.MULTIPLY, Op.DIVIDE):
        shaped = Sign(_plain(part))
        _by_lookup(context, part, shaped)
        _by_shape(context, part, shaped)
        if shaped.signs not in (s.ANY, s.NONZERO):
            return shaped
    return sign(context, part)


def _by_shape(context: Context, term: Term, state: Sign) -> None:
    if term.op not in (*_TRANSPARENT, Op.ADD, Op.ABS):
        return
    parts = term.args[:1] if term.op is Op.POWER else term.args
    found = {}
    if term.op is Op.ADD and any(_plain(part) == s.ANY and _has_a_signless_atom(context, part) for part in parts):
        return
    for part in parts:
        found[part] = _sign_of_a_part(context, part)
        if term.op is Op.ADD and found[part].signs in (s.ANY, s.NONZERO):
            return
    signs = s.sign_of(term, lambda part: found[part].signs if part in found else s.ANY)
    if not s.within(state.signs, signs):
        state.signs &= signs
        state.facts += tuple(fact for known in found.values() for fact in known.facts)


def _has_a_signless_atom(context: Context, term: Term) -> bool:
    """Whether some monomial is an inner product that no fact is about, which rules out any sign at a glance."""
    return any(exponent % 2 and _is_signless(context, atom) for part in normal(term) for atom, exponent in part)


def _is_signless(context: Context, atom: Term) -> bool:
    if atom.op is not Op.INNER or _plain(atom) != s.ANY:
        return False
    rows = (*stated_rows(context), *rows_about(context.owner(atom), atom))
    return not any(atom in atoms_of(row.polynomial) for row in rows)


def _primitive(polynomial: Polynomial) -> frozenset[object]:
    """A key that non-zero multiples of a polynomial share."""
    lead = polynomial[max(polynomial, key=p.monomial_key)]
    return frozenset((monomial, str(value / lead)) for monomial, value in polynomial.items())


@cache
def _gap_key(relation: Term) -> frozenset[object] | None:
    polynomial = normal(oriented(relation)[0]) if is_arithmetic(relation) else None
    return _primitive(polynomial) if polynomial else None


def _restated(context: Context, term: Term) -> list[Theorem]:
    """The facts whose gap is a multiple of the term, each as a comparison of the term with zero."""
    polynomial, found = normal(term), []
    key = _primitive(polynomial) if polynomial else frozenset()
    for theorem in context.relations:
        if _gap_key(theorem.conclusion) == key:
            monomial = next(iter(polynomial))
            ratio = polynomial[monomial] / normal(b.subtract(*theorem.conclusion.args))[monomial]
            signs = s.SIGN_OF_RELATION[theorem.conclusion.op]
            claim = signed(term, signs if ratio > 0 else s.negated(signs))
            found.append(
                theorem if theorem.conclusion is claim else k.arithmetic(claim, ((p.number_term(ratio), (theorem,)),))
            )
    return found


def _by_lookup(context: Context, term: Term, state: Sign) -> None:
    for theorem in _restated(context, term):
        state.learn(theorem)


def _logarithms(row: Row) -> set[Term]:
    return {atom for atom in atoms_of(row.polynomial) if atom.op is Op.LOG and atom.args[0].args}


def _combine(context: Context, term: Term, state: Sign, direction: int, scaled: bool) -> None:
    from verify.prove.algebra.simplify import simplified_rows

    polynomial = p.scale(normal(term), direction)
    atoms = atoms_of(polynomial)
    nonlinear = any(len(monomial) > 1 or monomial[0][1] != 1 for monomial in polynomial if monomial)
    if len(polynomial) > _LONG or (scaled and (not nonlinear or len(polynomial) < 2)):
        return
    if _has_a_signless_atom(context, term) or (scaled and len(polynomial) > SHORT + 1):
        return
    rows = list(stated_rows(context))
    for atom in atoms:
        if atom.op is not Op.VARIABLE and atom.free and (atom not in EXPANSIONS or atom.op is Op.NORM):
            rows += rows_about(context.owner(atom), atom)
    # A fact about logarithms tells nothing at a glance of what they are taken of, and is dear to simplify.
    logarithms = {atom for atom in atoms if atom.op is Op.LOG}
    rows = [row for row in rows if _logarithms(row) <= logarithms]
    if not is_linear_in_integers(polynomial):
        rows += simplified_rows(context, rows, term.free)
    if not (rows := linked(rows, atoms)):
        return

    def sign_of_atom(atom: Term) -> int:
        # Asking after the atoms that the facts bring in would never end: η_t leads to η_{t+1}, and so on.
        asked = (
            nonlinear and (atom in atoms or atom.op is Op.VARIABLE) or (atom in atoms and atom.op is not Op.VARIABLE)
        )
        return atom_sign(context, atom) if asked else _plain(atom)

    for signs in (s.NONNEGATIVE, s.POSITIVE):
        claimed = signs if direction > 0 else s.negated(signs)
        if s.within(state.signs, claimed):
            continue
        columns = Columns(context.search, sign_of_atom, rows, scaled)
        combination = Combination(columns, polynomial, signs)
        if scaled:
            columns.allow_products(atoms)
        parts = combination.search(2 if scaled else 4, 16)
        if parts is None:
            return
        state.learn(context.settle(conclude(context, signed(term, claimed), parts), GLANCE))


def _by_combination(direction: int, scaled: bool) -> Callable[[Context, Term, Sign], None]:
    return lambda context, term, state: _combine(context, term, state, direction, scaled)


def _transfer(term: Term, other: Term, known: Sign, equation: Theorem | None = None) -> Theorem | None:
    """The sign of `term` from that of `other`, which equals it by the normal form or by the equation."""
    if known.signs in (0, s.ANY):
        return None
    summands = ((other, ()), *([(b.ONE, (equation,))] if equation else []))
    return k.arithmetic(signed(term, known.signs), summands, known.facts)


def _by_simplifying(context: Context, term: Term, state: Sign) -> None:
    from verify.prove.algebra.simplify import ALIGNED, UNFOLDED, UNROLLED, simplify

    # Unrolling a recursion under a logarithm is dear, and seldom shows a sign.
    depths = (UNFOLDED, ALIGNED) if Op.LOG in operators(term) else (UNFOLDED, ALIGNED, UNROLLED)
    for depth in depths if len(normal(term)) <= _LONG else ():
        if state.signs not in _DECISIVE and (equation := simplify(context, term, depth)):
            other = equation.conclusion.args[1]
            state.learn(context.settle(_transfer(term, other, sign(context, other), equation), GLANCE))


def _factor_terms(polynomial: Polynomial) -> tuple[Term, list[tuple[Term, int]]]:
    coefficient, common, found = factors(polynomial)
    return p.monomial_term(common, coefficient), [(term_of(factor), count) for factor, count in found]


def _by_factoring(context: Context, term: Term, state: Sign) -> None:
    if len(normal(term)) > _LONG or is_linear_in_integers(normal(term)):
        return
    if len(normal(term)) > 1 and _has_a_signless_atom(context, term):
        return
    multiplier, polynomial = p.cleared(normal(term))
    other = term_of(normal(term))
    if len(polynomial) > 1:
        front, rest = _factor_terms(polynomial)
        if multiplier or front.op is not Op.NUMBER or sum(count for _, count in rest) > 1:
            powers = (b.power(factor, b.number(count)) for factor, count in rest)
            other = b.multiply(p.monomial_term(p.raised(multiplier, -1)), front, *powers)
    if other is not term:
        known = (
            Sign(_plain(other))
            if other.args and (other.op in _TRANSPARENT or other.op is Op.ADD)
            else sign(context, other)
        )
        _by_shape(context, other, known)
        state.learn(context.settle(_transfer(term, other, known), GLANCE))


def _by_terms(context: Context, term: Term, state: Sign) -> None:
    """A sum or an expectation has the sign that all its terms have."""
    if term.op is Op.SUM:
        inside, index = context.over_range(*term.args[2:])
    elif term.op is Op.EXPECTATION:
        inside = context.over(index := fresh(term.args[0], context.variables | term.free), b.TRUE)
    else:
        return
    body = body_at(term, index)
    signs = sign(inside, body).signs
    for claimed in dict.fromkeys((signs, signs | s.NULL)):
        if claimed not in (0, s.ANY, s.NONZERO):
            each = inside.close(at_a_glance(inside, signed(body, claimed)), GLANCE)
            zeros = b.make(term.op, term.args[0], b.ZERO, *term.args[2:])
            total = each and k.termwise(b.make(signed(term, claimed).op, term, zeros), each)
            state.learn(context.settle(total and k.arithmetic(signed(term, claimed), ((b.ONE, (total,)),)), GLANCE))


def _by_coordinates(context: Context, term: Term, state: Sign) -> None:
    """An inner product has the sign of its sum over coordinates, and a mean that of the numbers that it weighs."""
    if term.op in (Op.INNER, Op.ENTRY, Op.SUM) and speaks_of_coordinates(context):
        from verify.prove.sums.series import positive_mean

        for equation in [*expansions(context, term), *over_rounds(term)]:
            total = equation.conclusion.args[1]
            _by_terms(context, total, known := Sign(s.ANY))
            state.learn(context.settle(_transfer(term, total, known, equation), GLANCE))
        if state.signs == s.NONNEGATIVE:
            state.learn(context.settle(positive_mean(context, term), GLANCE))


def _by_factors(context: Context, term: Term, state: Sign) -> None:
    if term.op is Op.PRODUCT:
        from verify.prove.sums.series import unsigned_product

        state.learn(context.settle(unsigned_product(context, term), GLANCE))


def _by_monotony(context: Context, term: Term, state: Sign) -> None:
    if not operators(term).isdisjoint((Op.EXP, Op.LOG)):
        from verify.prove.analysis.exponentials import sign_by_monotony

        state.learn(context.settle(sign_by_monotony(context, term), GLANCE))


def _quotient(multiple: Polynomial, divisor: Polynomial) -> Term | None:
    """A term whose product with `divisor` is `multiple`, and which is defined where the divisor is zero."""
    size, common, found = factors(multiple)
    own_size, own_common, own = factors(divisor)
    if not own_size:
        return None
    counts = [(factor, count - sum(times for other, times in own if other == factor)) for factor, count in found]
    rest = p.times(common, p.raised(own_common, -1))
    if any(count < 0 for _, count in counts) or any(all(other != factor for factor, _ in found) for other, _ in own):
        return None
    if any(exponent < 0 and atom in dict(own_common) for atom, exponent in rest):
        return None
    powers = (b.power(term_of(factor), b.number(count)) for factor, count in counts if count)
    return b.multiply(p.monomial_term(rest, size / own_size), *powers)


def _by_a_multiple(context: Context, term: Term, state: Sign) -> None:
    """A factor of something that is not zero is not zero."""
    polynomial = normal(term)
    atoms = atoms_of(polynomial).keys()
    candidates = [theorem for theorem in context.relations if theorem.conclusion.op in (Op.UNEQUAL, Op.BELOW, Op.ABOVE)]
    if any(atom.op is not Op.VARIABLE for atom in atoms):
        unequal = [clause for clause in context.clauses if clause.shape.conclusion.op is Op.UNEQUAL]
        candidates += instances(context, unequal, Pool([term]), 3)
    for theorem in candidates:
        if not theorem.conclusion.args[0].sort.scalar:
            continue
        gap = b.subtract(*theorem.conclusion.args)
        if (
            not atoms
            or not atoms <= atoms_of(normal(gap)).keys()
            or not (quotient := _quotient(normal(gap), polynomial))
        ):
            continue
        goal, nonzero = signed(term, s.NONZERO), k.arithmetic(signed(gap, s.NONZERO), ((b.ONE, (theorem,)),))
        summands = ((b.squared(gap), ()), (b.negate(b.multiply(quotient, gap)), (denial(goal),)))
        state.learn(context.settle(by_contradiction(goal, k.arithmetic(b.FALSE, summands, (nonzero,))), GLANCE))
        if not state.signs & s.NULL:
            return


def _by_computing(context: Context, term: Term, state: Sign) -> None:
    if not term.free and not term.height:
        for signs in (s.POSITIVE, s.NEGATIVE):
            try:
                state.learn(context.settle(k.compute(signed(term, signs)), GLANCE))
            except k.Rejected:
                continue


# Each way, with the signs that it can rule out.
_WAYS: list[tuple[Callable[[Context, Term, Sign], None], int]] = [
    (_by_lookup, s.ANY),
    (_by_computing, s.ANY),
    (_by_shape, s.ANY),
    (_by_combination(1, scaled=False), s.NONPOSITIVE),
    (_by_combination(-1, scaled=False), s.NONNEGATIVE),
    (_by_terms, s.ANY),
    (_by_coordinates, s.ANY),
    (_by_monotony, s.ANY),
    (_by_factors, s.NEGATIVE),
    (_by_simplifying, s.ANY),
    (_by_factoring, s.ANY),
    (_by_a_multiple, s.NULL),
    (_by_combination(1, scaled=True), s.NONPOSITIVE),
    (_by_combination(-1, scaled=True), s.NONNEGATIVE),
]
