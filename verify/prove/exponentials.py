"""The standard bounds on exp, log and powers, at the arguments that a step has. Entry: `bounds`.

The normal form splits exp(a + b) and log(ab) apart, so an argument is read off a whole monomial, or off all the
logarithms that share a factor.
"""

from collections.abc import Iterator
from itertools import permutations

from verify.kernel import Theorem
from verify.kernel import polynomial as p
from verify.kernel import signs as s
from verify.kernel.normal import canonical, normal
from verify.kernel.polynomial import UNIT, Monomial, Polynomial
from verify.prove.context import GLANCE, Context
from verify.prove.derived import use
from verify.prove.problem import Problem
from verify.prove.rows import Row, atoms_of, conclude, signed, term_of
from verify.prove.series import as_a_mean, sums_in, tabulated
from verify.prove.sign_search import has_sign
from verify.prove.summing import Summed
from verify.terms import Op, Term
from verify.terms import build as b

_MOST_ARGUMENTS = 4
_CURVED_EXP = ("exponential below a parabola", "exponential of a negative number", "exponential of a positive number")
_CURVED_LOG = ("logarithm above a parabola", "logarithm past one", "logarithm short of one")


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


def _exponents(polynomials: list[Polynomial]) -> list[Term]:
    found = dict.fromkeys(exponent_of(monomial) for polynomial in polynomials for monomial in polynomial)
    return [exponent for exponent in found if exponent is not b.ZERO][:_MOST_ARGUMENTS]


def _arguments(problem: Problem, polynomials: list[Polynomial]) -> list[Term]:
    """What the logarithms are taken of: as written, one by one, and merged."""
    atoms = [atom for atom in atoms_of(*polynomials) if atom.op is Op.LOG]
    nested = [atom for atom in atoms_of(*map(normal, _exponents(polynomials))) if atom.op is Op.LOG]
    written = [term for term in problem.pool.by_op[Op.LOG] if atoms_of(normal(term)).keys() & {*atoms, *nested}]
    groups = [group for polynomial in polynomials for group in logarithms_by_factor(polynomial).values()]
    merged = [b.make(Op.EXP, term_of(p.scale(group, 1 / p.content(group)))) for group in groups if 1 < len(group) < 5]
    terms = [*merged, *(term.args[0] for term in (*written, *atoms, *nested))]
    return list(dict.fromkeys(canonical(term)[0] for term in terms))[: _MOST_ARGUMENTS + 1]


def _is_curved(problem: Problem) -> bool:
    """Whether a tangent is unlikely to be enough."""
    return problem.round > 1 or any(count > 1 for goal in problem.goals for part in goal for _, count in part)


def _exp_bounds(problem: Problem, polynomials: list[Polynomial]) -> Iterator[Theorem | None]:
    context, exponents = problem.context, _exponents(polynomials)
    outer = _exponents(problem.outer.goals) if problem.outer and exponents else []
    for x, y in [*permutations([b.ZERO, *exponents], 2), *((x, y) for x in outer for y in exponents)]:
        if (x.free or y.free) and problem.is_new("exp", x, y):
            yield use(context, "exponential above its tangent", x=x, y=y)
            yield use(context, "exponential increases strictly", x=x, y=y) or use(
                context, "exponential increases", x=x, y=y
            )
    for x in (x for x in exponents if x.free):
        if _is_curved(problem) and problem.is_new("curved exp", x, problem.premise_effort):
            yield from (use(context, name, effort=GLANCE, x=x) for name in _CURVED_EXP)
            if problem.round > 1 and not has_sign(context, x, s.NONPOSITIVE):
                yield use(context, _CURVED_EXP[0], effort=problem.premise_effort, x=x)
            if any(count > 2 for goal in problem.goals for part in goal for _, count in part):
                yield use(context, "exponential above its cubic", x=x)
        if problem.is_new("chord", x):
            yield from _chords(problem, x)


def _chords(problem: Problem, exponent: Term) -> Iterator[Theorem | None]:
    """exp(λx) ≤ 1 − λ + λ exp(x), for each factor λ of the exponent that lies in [0, 1]; and the like at two points."""
    context, polynomial = problem.context, normal(exponent)
    for atom, count in p.factor_out(polynomial)[1]:
        if count == 1 and atom.op is not Op.LOG and has_sign(context, atom, s.NONNEGATIVE):
            rest = term_of(p.multiply(polynomial, {((atom, -1),): UNIT}))
            yield use(context, "exponential below its chord", x=rest, **{"lambda": atom})
    for x in (x for x in _exponents(problem.goals) if problem.round == 1 and x is not exponent):
        if _degree(normal(exponent)) >= 2 * _degree(normal(x)):
            yield use(context, "hyperbolic cosine", x=x)
            for weight in _fractions(problem):
                yield use(context, "Hoeffding's lemma for a coin", p=weight, s=x)


def _degree(polynomial: Polynomial) -> p.Exponent:
    return max(sum(count for _, count in monomial) for monomial in polynomial)


def _fractions(problem: Problem) -> list[Term]:
    return [atom for atom in atoms_of(*problem.goals) if atom.op in (Op.VARIABLE, Op.APPLY, Op.ENTRY, Op.INNER)][:3]


def _log_bounds(problem: Problem, polynomials: list[Polynomial]) -> Iterator[Theorem | None]:
    context, arguments = problem.context, _arguments(problem, polynomials)
    outer = _arguments(problem.outer, problem.outer.goals)[:3] if problem.outer and arguments else []
    outer += [b.divide(b.ONE, x) for x in outer]
    pairs = [
        *permutations([b.ONE, *arguments], 2),
        *(pair for x in outer for y in arguments for pair in ((x, y), (y, x))),
    ]
    for x, y in pairs:
        if (x.free or y.free) and problem.is_new("log", x, y):
            yield use(context, "logarithm below its tangent", x=x, y=y)
            yield use(context, "logarithm increases strictly", x=x, y=y) or use(
                context, "logarithm increases", x=x, y=y
            )
    for y in (y for y in arguments if y.free):
        if _is_curved(problem) and problem.is_new("curved log", y):
            yield from (use(context, name, x=b.subtract(y, b.ONE)) for name in _CURVED_LOG)
        # log y ≤ c yᵃ touches where the tangent to log(yᵃ), or to log(c yᵃ), does.
        for monomial, value in problem.goals[0].items() if problem.round > 1 else ():
            if all(atom.op is not Op.LOG for atom, _ in monomial) and _varying(monomial) == atoms_of(normal(y)).keys():
                for size in dict.fromkeys((UNIT, abs(value))):
                    if problem.is_new("log", b.ONE, point := p.monomial_term(monomial, size)):
                        yield use(context, "logarithm below its tangent", x=b.ONE, y=point)


def _varying(monomial: Monomial) -> set[Term]:
    return {atom for atom, _ in monomial if atom.free}


def _power_bounds(problem: Problem) -> Iterator[Theorem | None]:
    context = problem.context
    powers = [term.args for term in problem.pool.by_op[Op.POWER] if term.args[1].op is not Op.NUMBER]
    powers = list(dict.fromkeys(pair for pair in powers if pair[0].op is not Op.EXP))[:_MOST_ARGUMENTS]
    for a, n in powers:
        if problem.is_new("power", a, n):
            yield use(context, "Bernoulli's inequality", x=b.subtract(a, b.ONE), n=n)
            yield use(context, "a power below an exponential", a=a, n=n)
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
    for summed, body in sums_in(context, sums if Op.SIMPLEX in context.vocabulary else []):
        for weights, value in as_a_mean(summed, body):
            if len(normal(value)) == 1 and (exponent := _varying_exponent(summed, *normal(value))):
                size, common, rest = p.factor_out(exponent)
                fixed = tuple(factor for factor in common if summed.index not in factor[0].free)
                x = term_of(p.multiply(rest, {p.times(common, p.raised(fixed, -1)): UNIT}))
                values = {"p": weights, "x": tabulated(summed, x), "s": p.monomial_term(fixed, size)}
                for low, high in _ends(context)[:3]:
                    if problem.is_new("Hoeffding", *values.values(), low, high):
                        yield use(context, "Hoeffding's lemma", a=low, b=high, **values)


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
    # What is added here would only lead to more of its kind.
    own = problem.notes.setdefault("exponentials", set())
    rows, before = [row for row in problem.rows if row not in own], len(problem.rows)
    near = [
        row.polynomial for row in rows if problem.round > 1 and atoms_of(row.polynomial).keys() <= problem.atoms.keys()
    ]
    yield from _logarithms_of_facts(problem, rows)
    yield from _exp_bounds(problem, problem.goals + near)
    yield from _log_bounds(problem, problem.goals + near)
    own.update(problem.rows[before:])
