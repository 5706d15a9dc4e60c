"""The standard bounds on exp, log and powers, at the arguments that a step has. Entry: `bounds`.

The normal form splits exp(a + b) and log(ab) apart, so an argument is read off a whole monomial, or off all the
logarithms that share a factor.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import permutations, product

from flint import fmpq

from verify.kernel import Theorem
from verify.kernel import polynomial as p
from verify.kernel import signs as s
from verify.kernel.normal import canonical, normal
from verify.kernel.polynomial import UNIT, Monomial, Polynomial
from verify.prove.algebra.problem import Problem
from verify.prove.algebra.rows import Row, atoms_of, conclude, fact_row, oriented, signed, term_of
from verify.prove.algebra.sign_search import has_sign, sign
from verify.prove.algebra.simplify import simplified
from verify.prove.context import DIRECT, GLANCE, Context, operators
from verify.prove.derived import use
from verify.prove.induction import mentions_a_recursion
from verify.prove.sums.series import sums_in, tabulated, weighted
from verify.prove.sums.summing import Summed
from verify.terms import Op, Term
from verify.terms import build as b

_MOST_ARGUMENTS = _SHORT = 4


def exponent_of(monomial: Monomial) -> Term:
    """The u for which the monomial's exponentials multiply to exp(u)."""
    parts = (b.multiply(b.number(count), atom.args[0]) for atom, count in monomial if atom.op is Op.EXP)
    return canonical(b.add(*parts))[0]


def logarithms_by_factor(polynomial: Polynomial) -> dict[Monomial, Polynomial]:
    """For each monomial that multiplies a logarithm, the combination of logarithms that it multiplies."""
    groups: dict[Monomial, Polynomial] = {}
    for monomial, value in polynomial.items():
        for atom, count in monomial:
            if atom.op is Op.LOG and count == 1:
                groups.setdefault(p.times(monomial, ((atom, -1),)), {})[((atom, 1),)] = value
    return groups


@dataclass
class _Arguments:
    """The arguments at which a function should be shown to be large, or small, each with the factor beside it.

    `merged` has the numerator and the denominator that several logarithms with one factor make together.
    """

    large: dict[Term, Monomial] = field(default_factory=dict)
    small: dict[Term, Monomial] = field(default_factory=dict)
    merged: list[tuple[Term, Term]] = field(default_factory=list)

    def note(self, context: Context, argument: Term, factor: Monomial, value: fmpq) -> None:
        """The function at this argument, times the factor and the value, is part of something that should be large."""
        signs = sign(context, p.monomial_term(factor, value), s.NONNEGATIVE if value > 0 else s.NONPOSITIVE).signs
        for side, wanted in ((self.large, s.POSITIVE), (self.small, s.NEGATIVE)):
            if signs & wanted and len(side) < _MOST_ARGUMENTS and all(normal(argument) != normal(old) for old in side):
                side[argument] = factor


def _exponents(context: Context, polynomials: list[Polynomial]) -> _Arguments:
    found = _Arguments()
    for monomial, value in (item for polynomial in polynomials for item in polynomial.items()):
        if (exponent := exponent_of(monomial)) is not b.ZERO:
            found.note(context, exponent, tuple(factor for factor in monomial if factor[0].op is not Op.EXP), value)
    return found


def _logged(problem: Problem, polynomials: list[Polynomial]) -> _Arguments:
    """What the logarithms are taken of: as written, one by one, and merged."""
    context, found = problem.context, _Arguments()
    written = [
        (logarithms_by_factor(normal(simplified(context, term, problem.depth))).get((), {}), term.args[0])
        for term in problem.pool.by_op[Op.LOG]
    ]
    for factor, group in (item for polynomial in polynomials for item in logarithms_by_factor(polynomial).items()):
        parts = [(part, argument) for part, argument in written if part and part.keys() <= group.keys()]
        if 1 < len(group) <= _SHORT and not any(part.keys() == group.keys() for part, _ in parts):
            merged = p.scale(group, 1 / p.content(group))
            top = {monomial: value for monomial, value in merged.items() if value > 0}
            x, y = (canonical(b.make(Op.EXP, term_of(part)))[0] for part in (top, p.subtract(top, merged)))
            found.merged.append((x, y))
        parts += (({monomial: UNIT}, monomial[0][0].args[0]) for monomial in group)
        for part, argument in parts:
            first = next(iter(part))
            found.note(context, argument, factor, group[first] / part[first])
    return found


def _degree(*polynomials: Polynomial) -> p.Exponent:
    return max((count for polynomial in polynomials for monomial in polynomial for _, count in monomial), default=0)


def _order(context: Context, name: str, x: Term, y: Term, effort: int = GLANCE) -> Theorem | None:
    """The function at x is at most that at y, if x ≤ y is plain."""
    gap = normal(b.subtract(y, x))
    if effort and any(atom.op in (Op.ABS, Op.NORM_INFINITY) for atom in atoms_of(gap)):
        return use(context, f"{name} increases", effort=effort, x=x, y=y)
    plain = len(gap) == 1 or (len(gap) <= _SHORT and not mentions_a_recursion(context, term_of(gap)))
    signs = sign(context, term_of(gap), s.POSITIVE).signs if plain else s.ANY
    if not s.within(signs, s.NONNEGATIVE):
        return None
    return use(context, f"{name} increases" + " strictly" * (signs == s.POSITIVE), x=x, y=y)


def _weighed(context: Context, bound: Theorem | None, weight: Term) -> Theorem | None:
    """The bound times a factor that it has in the step, where nothing else would call for that multiple."""
    if bound is None or not weight.sort.scalar or not has_sign(context, weight, s.NONNEGATIVE):
        return None
    claim = signed(b.multiply(weight, oriented(bound.conclusion)[0]), s.NONNEGATIVE)
    return conclude(context, claim, [(weight, fact_row(bound))])


def _exp_bounds(problem: Problem, polynomials: list[Polynomial]) -> Iterator[Theorem | None]:
    context, found = problem.context, _exponents(problem.context, polynomials)
    around = _exponents(problem.outer.context, problem.outer.goals) if problem.outer else _Arguments()
    outer = around.small
    for x, y in product(found.small, around.large):
        if problem.is_new("exp order", x, y, problem.premise_effort):
            yield _order(context, "exponential", x, y, problem.premise_effort)

    def in_sight(term: Term) -> bool:
        """Whether a polynomial in the term could meet anything else in the step."""
        seen = [atom in problem.atoms or not atom.free for atom in atoms_of(normal(term))]
        return all(seen) or (problem.round > 1 and any(seen))

    for x, y in product([*found.small, *outer, b.ZERO], [*found.large, b.ZERO]):
        if x is not y and (x.free or y.free):
            convexity = y is not b.ZERO and (x in outer or (x is not b.ZERO and len(found.large) > 1))
            if (convexity or in_sight(b.subtract(y, x))) and problem.is_new("exp tangent", x, y):
                tangent = use(context, "exponential above its tangent", x=x, y=y)
                weight = p.monomial_term(found.large.get(y, ()))
                yield _weighed(context, tangent, weight) if x in outer else tangent
            if problem.is_new("exp order", x, y, problem.premise_effort):
                yield _order(context, "exponential", x, y, problem.premise_effort)
    curved = problem.round > 1 or _degree(*problem.goals) > 1
    for x in found.large:
        if x.free and curved and in_sight(x) and problem.is_new("exp from below", x):
            yield use(context, "exponential of a positive number", x=x)
            if problem.round > 1 or _degree(*problem.goals) > 2:
                yield use(context, "exponential above its cubic", x=x)
    for x in (x for x in found.small if x.free):
        if curved and in_sight(x) and problem.is_new("exp from above", x, problem.premise_effort):
            yield use(context, "exponential of a negative number", x=x) or use(
                context, "exponential below a parabola", effort=problem.premise_effort, x=x
            )
        if problem.is_new("chords", x):
            yield from _chords(problem, x)
        if any(_degree(normal(y)) >= 2 * _degree(normal(x)) for y in found.large) and problem.is_new("Gaussian", x):
            yield use(context, "hyperbolic cosine", x=x)
            for weight in [atom for atom in atoms_of(*problem.goals) if atom.op is not Op.EXP][:3]:
                yield use(context, "Hoeffding's lemma for a coin", p=weight, s=x)


def _chords(problem: Problem, exponent: Term) -> Iterator[Theorem | None]:
    """exp(qx) ≤ 1 − q + q exp(x), for each factor q of the exponent that lies in [0, 1] and also stands outside it."""
    for atom, count in p.factor_out(normal(exponent))[1]:
        if count == 1 and atom in problem.atoms:
            rest = term_of(p.multiply(normal(exponent), {((atom, -1),): UNIT}))
            yield use(problem.context, "exponential below its chord", x=rest, q=atom)


def _log_bounds(problem: Problem, polynomials: list[Polynomial]) -> Iterator[Theorem | None]:
    context, found = problem.context, _logged(problem, polynomials)
    pairs = [*product([*found.large, b.ONE], [*found.small, b.ONE])]
    pairs += [pair for x, y in found.merged for pair in ((x, y), (y, x))]
    # x log x and exp(u) are conjugate: the tangent at x, taken at exp(u), is the Fenchel–Young inequality.
    exponents = _exponents(context, problem.goals).large if problem.round > 1 and found.large else {}
    pairs += [(x, b.make(Op.EXP, u)) for x, u in product(found.large, exponents)]
    if problem.outer:
        outer = _logged(problem.outer, problem.outer.goals)
        pairs += [*product(outer.large, found.small), *product(found.large, outer.small)]
        pairs += [(x, b.divide(b.ONE, y)) for x, y in product(found.large, outer.large)]
    for x, y in pairs:
        # A pair counts by its ratio, since the same tangent comes of any two arguments in that ratio.
        ratio = canonical(b.divide(y, x))[0]
        if ratio.free and problem.is_new("log tangent", ratio):
            yield use(context, "logarithm below its tangent", x=x, y=y)
            yield _order(context, "logarithm", y, x)
    curved = problem.round > 1 or _degree(*problem.goals) > 1
    ratios = (b.divide(*pair) for pair in found.merged)
    for x in (canonical(b.subtract(y, b.ONE))[0] for y in (*found.large, *ratios) if y.free and curved):
        if problem.is_new("log from below", x):
            yield use(context, "logarithm past one", x=x) or use(context, "logarithm above a parabola", x=x)
    for y in (y for y in found.small if y.free and curved):
        if problem.is_new("log from above", y):
            yield use(context, "logarithm short of one", x=b.subtract(y, b.ONE))
        # log y ≤ c yᵃ touches where the tangent to log(yᵃ), or to log(c yᵃ), does.
        for monomial, value in (item for goal in problem.goals for item in goal.items() if problem.round > 1):
            if value > 0 and _varying(monomial) == atoms_of(normal(y)).keys():
                for point in dict.fromkeys(p.monomial_term(monomial, size) for size in (UNIT, value)):
                    if problem.is_new("log tangent", point):
                        yield use(context, "logarithm below its tangent", x=b.ONE, y=point)


def sign_by_monotony(context: Context, term: Term) -> Theorem | None:
    """The term against zero, if it is a multiple of log x, of log x − log y, or of exp x − exp y."""
    polynomial = normal(term)
    if not 0 < len(polynomial) <= 2 or (len(polynomial) == 2 and sum(polynomial.values())):
        return None
    first, second = [*polynomial, ()][:2]
    if all(atom.op is Op.EXP for atom in atoms_of(polynomial)) and len(polynomial) == 2:
        name, ends = "exponential", (exponent_of(first), exponent_of(second))
    elif logarithms_by_factor(polynomial).get(()) == polynomial:
        name, ends = "logarithm", (first[0][0].args[0], second[0][0].args[0] if second else b.ONE)
    else:
        return None
    for (x, y), direction in ((ends[::-1], 1), (ends, -1)):
        if order := _order(context, name, x, y):
            weight, row = polynomial[first] * direction, fact_row(order)
            claim = signed(term, row.signs if weight > 0 else s.negated(row.signs))
            return conclude(context, claim, [(p.number_term(abs(weight)), row)])
    return None


def _varying(monomial: Monomial) -> set[Term]:
    return {atom for atom, _ in monomial if atom.free}


def _power_bounds(problem: Problem) -> Iterator[Theorem | None]:
    context = problem.context
    powers = [term.args for term in problem.pool.by_op[Op.POWER] if term.args[1].op is not Op.NUMBER]
    powers = list(dict.fromkeys(pair for pair in powers if pair[0].op is not Op.EXP))[:_MOST_ARGUMENTS]
    for a, n in powers:
        if problem.is_new("power", a, n):
            if atoms_of(normal(b.multiply(n, b.subtract(a, b.ONE)))).keys() <= problem.atoms.keys():
                x = b.subtract(a, b.ONE)
                yield use(context, "Bernoulli's inequality", x=x, n=n) or use(
                    context, "Bernoulli's inequality for real exponents", a=a, r=n
                )
            if Op.EXP in context.vocabulary:
                yield (bound := use(context, "a power below an exponential", a=a, n=n))
                products = (term.args for term in problem.pool.by_op[Op.MULTIPLY] if b.power(a, n) in term.args)
                beside = (factor for factors in products for factor in factors if len(normal(factor)) > 1)
                yield from (_weighed(context, bound, factor) for factor in beside)
            if not has_sign(context, a, s.POSITIVE):
                yield use(context, "powers of a fraction decrease", a=a, m=b.ZERO, n=n)
    for (a, m), (other, n) in permutations(powers, 2):
        if problem.is_new("powers", a, m, other, n) and not has_sign(context, a, s.POSITIVE):
            if m is n:
                yield use(context, "powers keep their order", a=a, b=other, n=n)
            elif a is other:
                yield use(context, "powers of a fraction decrease", a=a, m=m, n=n)


def _ends(context: Context) -> list[tuple[Term, Term]]:
    """The intervals in which the context's facts about every index put something."""
    ends: dict[Term, list[Term | None]] = {}
    found = []
    for shape in (
        clause.shape for clause in context.clauses if clause.shape.conclusion.op in (Op.AT_MOST, Op.AT_LEAST)
    ):
        low, high = shape.conclusion.args[:: 1 if shape.conclusion.op is Op.AT_MOST else -1]
        if low.free.isdisjoint(shape.variables):
            ends.setdefault(high, [None, None])[0] = low
        elif high.free.isdisjoint(shape.variables):
            ends.setdefault(low, [None, None])[1] = high
            found += [(b.negate(high), high)] if low.op is Op.ABS else []
    return [(low, high) for low, high in ends.values() if low and high] + found


def _hoeffding(problem: Problem) -> Iterator[Theorem | None]:
    context = problem.context
    sums = [*problem.pool.by_op[Op.SUM], *(atom for atom in problem.atoms if atom.op is Op.SUM)]
    for summed, body in sums_in(context, [total for total in sums if {Op.EXP, Op.ENTRY} <= operators(total)]):
        for weights, value in weighted(summed, body):
            if len(normal(value)) == 1 and (exponent := _varying_exponent(summed, *normal(value))):
                size, common, rest = p.factor_out(exponent)
                fixed = tuple(factor for factor in common if summed.index not in factor[0].free)
                x = term_of(p.multiply(rest, {p.times(common, p.raised(fixed, -1)): UNIT}))
                rate = p.monomial_term(fixed, size)
                for low, high in dict.fromkeys([(b.ZERO, b.ONE), *_ends(context)[:3]]):
                    if problem.is_new("Hoeffding", weights, x, rate, low, high):
                        yield _hoeffding_between(summed, weights, x, rate, low, high)


def _hoeffding_between(summed: Summed, weights: Term, x: Term, rate: Term, low: Term, high: Term) -> Theorem | None:
    """The lemma for (x − low)/(high − low), which lies in the unit interval."""
    context, width = summed.outside, canonical(b.subtract(high, low))[0]
    if not has_sign(context, width, s.POSITIVE):
        return None
    scaled = tabulated(summed, b.divide(b.subtract(x, low), width))
    return use(context, "Hoeffding's lemma", effort=DIRECT, p=weights, x=scaled, s=b.multiply(rate, width))


def _varying_exponent(summed: Summed, monomial: Monomial) -> Polynomial:
    return normal(exponent_of(tuple(factor for factor in monomial if summed.index in factor[0].free)))


def sides(polynomial: Polynomial, written: Term | None) -> Iterator[tuple[Term, Term]]:
    """Ways to write the polynomial as a larger side less a smaller one."""
    larger = [{monomial: value for monomial, value in polynomial.items() if value > 0}]
    for monomial, value in polynomial.items() if 2 < len(polynomial) < 8 else ():
        larger.append({monomial: value} if value > 0 else p.subtract(polynomial, {monomial: value}))
    if written and written.op is Op.ADD:
        larger.insert(0, normal(written.args[0]))
    for side in dict.fromkeys(map(term_of, filter(None, larger))):
        if smaller := p.subtract(normal(side), polynomial):
            yield side, term_of(smaller)


def _logarithms_of_facts(problem: Problem, rows: list[Row]) -> Iterator[Theorem | None]:
    """From a ≥ b > 0, log a ≥ log b, where the step has the logarithm of a part of either."""
    context = problem.context
    logged = {part for atom in problem.atoms if atom.op is Op.LOG for part in atoms_of(normal(atom.args[0]))}
    for row in rows:
        atoms = atoms_of(row.polynomial)
        foreign = any(atom.op is Op.EXP and atom.free and atom not in problem.atoms for atom in atoms)
        if not (foreign or not logged.isdisjoint(atoms)) or not all(atom.sort.scalar for atom in atoms):
            continue
        for larger, smaller in sides(row.polynomial, row.source) if problem.is_new("logarithm of", row) else ():
            ends = [atoms_of(normal(b.make(Op.LOG, side))) for side in (larger, smaller)]
            logs = [atom for end in ends for atom in end if atom.op is Op.LOG and atom.free]
            helps = sum(atom in problem.atoms for atom in logs) * 2 >= len(logs) + (not foreign)
            if helps and has_sign(context, smaller, s.POSITIVE):
                turns = [(smaller, larger, b.ONE), *([(larger, smaller, b.number(-1))] * (row.signs == s.NULL))]
                for x, y, weight in turns:
                    strict = row.signs == s.POSITIVE
                    order = conclude(context, (b.below if strict else b.at_most)(x, y), [(weight, row)])
                    yield use(context, "logarithm increases" + " strictly" * strict, [order], x=x, y=y)


def bounds(problem: Problem) -> Iterator[Theorem | None]:
    if Op.POWER in problem.context.vocabulary:
        yield from _power_bounds(problem)
    atoms = atoms_of(*problem.goals, *(row.polynomial for row in problem.rows))
    if not any(atom.op in (Op.EXP, Op.LOG) for atom in atoms):
        return
    yield from _hoeffding(problem)
    for total in atoms:
        if total.op is Op.SUM and total.args[1:3] == (b.divide(b.ONE, total.args[0]), b.ONE):
            yield from (use(problem.context, "harmonic sum", part=part, n=total.args[3]) for part in (0, 1))
    # What is added here would only lead to more of its kind.
    own = problem.notes.setdefault("exponentials", set())
    rows, before = [row for row in problem.rows if row not in own], len(problem.rows)
    near = [
        p.scale(row.polynomial, -1)
        for row in rows
        if problem.round > 1 and atoms_of(row.polynomial).keys() <= problem.atoms.keys()
    ]
    yield from _logarithms_of_facts(problem, rows)
    yield from _exp_bounds(problem, problem.goals + near[:_SHORT])
    yield from _log_bounds(problem, problem.goals + near[:_SHORT])
    own.update(problem.rows[before:])
