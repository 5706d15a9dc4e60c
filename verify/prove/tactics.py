"""Ways to turn a relation into other goals. Each takes a context, a goal and an effort, and gives those one less."""

from collections.abc import Iterator

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel import polynomial as p
from verify.kernel import signs as s
from verify.kernel.defined import opposite
from verify.kernel.normal import normal
from verify.kernel.polynomial import EXPANSIONS, UNIT, Polynomial
from verify.prove.algebra.factoring import factors
from verify.prove.algebra.powers import from_powers
from verify.prove.algebra.rows import ONE, Part, atoms_of, conclude, fact_row, oriented, signed, term_of
from verify.prove.algebra.sign_search import has_sign, sign
from verify.prove.algebra.simplify import ALIGNED, UNFOLDED, UNROLLED, simplified, simplified_row, simplify
from verify.prove.algebra.squares import has_root
from verify.prove.context import DIRECT, GLANCE, Context
from verify.prove.derived import by_cases, by_contradiction, suffices, use, via
from verify.prove.entries.coordinates import coordinate_ranges
from verify.prove.instances import instances
from verify.prove.matching import Pool
from verify.prove.sums.summing import Summed, ranges_in
from verify.terms import INTEGER, ORDERINGS, Kind, Op, Term
from verify.terms import build as b
from verify.terms.binding import subterms


def from_parts(
    context: Context, goal: Term, depth: int, *theorems: Theorem | None, weight: Term = b.ONE
) -> Theorem | None:
    """The goal, from theorems whose gaps (times the weight) add up to its simplified gap."""
    parts: list[Part] = [(weight, simplified_row(context, fact_row(one), depth)) for one in theorems if one]
    if len(parts) < len(theorems):
        return None
    if equation := simplify(context, oriented(goal)[0], depth):
        parts.append((b.ONE, fact_row(equation)))
    return conclude(context, goal, parts)


def forms(context: Context, goal: Term, *depths: int) -> Iterator[tuple[int, Polynomial]]:
    """The goal's gap at each depth that changes it."""
    found: dict[Term, int] = {}
    for depth in depths:
        found.setdefault(simplified(context, oriented(goal)[0], depth), depth)
    return ((depth, normal(term)) for term, depth in found.items())


def factor_by_factor(context: Context, goal: Term, effort: int) -> Theorem | None:
    """θ(1 − θ)‖u − v‖² ≥ 0, from the sign of each factor."""
    gap, signs = oriented(goal)
    multiplier, polynomial = p.cleared(normal(simplified(context, gap, ALIGNED)))
    if signs == s.NULL or len(polynomial) < 3:
        return None
    size, common, found = factors(polynomial)
    if sum(count for _, count in found) < 2:
        return None
    pieces, known = [p.monomial_term(p.times(common, p.raised(multiplier, -1)), size)], []
    for factor, count in sorted(found, key=lambda pair: len(pair[0])):
        pieces.append(b.power(term_of(factor), b.number(count)))
        if count % 2 and not s.within(sign(context, term_of(factor)).signs, s.NONNEGATIVE):
            claims = (signed(term_of(factor), way) for way in (s.negated(signs), signs))
            if (theorem := next(filter(None, (context.prove(claim, DIRECT) for claim in claims)), None)) is None:
                return None
            known.append(theorem)
    inside, product = context.knowing(known), b.multiply(*pieces)
    if not has_sign(inside, product, signs):
        return None
    return from_parts(context, goal, ALIGNED, conclude(inside, signed(product, signs), [(product, ONE)]))


def term_by_term(context: Context, goal: Term, effort: int) -> Theorem | None:
    """Compare the summands over one range. What is not in a sum is shared out among them, or compared on its own."""
    signs = oriented(goal)[1]
    for depth, polynomial in forms(context, goal, UNFOLDED, ALIGNED):
        for limits in list(dict.fromkeys(ranges_in(polynomial) + coordinate_ranges(context, polynomial)))[:2]:
            summed = Summed.over(context, limits)
            summand, rest = summed.split(polynomial)
            size = simplified(context, summed.total(b.ONE), UNFOLDED)
            if rest and has_sign(context, size, s.POSITIVE):
                shared = p.add([summand, normal(b.divide(term_of(rest), size))])
                total = summed.lift(summed.inside.prove(signed(term_of(shared), signs), effort - 1))
                if total and (theorem := context.knowing([total]).prove(goal, DIRECT)):
                    return theorem
            weak = signs if signs == s.NULL or not rest else s.NONNEGATIVE
            others = context.prove(signed(term_of(rest), signs), effort - 1) if rest else None
            if summand and (others or not rest):
                total = summed.lift(summed.inside.prove(signed(term_of(summand), weak), effort - 1))
                if total and (theorem := from_parts(context, goal, depth, total, *([others] if rest else []))):
                    return theorem
    return None


def exchange_sums(context: Context, goal: Term, effort: int) -> Theorem | None:
    """Swap a double sum whose ranges do not depend on each other."""
    gap, signs = oriented(goal)
    doubles = []
    for monomial in normal(simplified(context, gap, UNFOLDED)):
        for outer in (Summed.over(context, limits) for limits in ranges_in({monomial: UNIT})):
            body = outer.split({monomial: UNIT})[0]
            for inner in (Summed.over(outer.inside, limits) for limits in ranges_in(body)):
                summand, rest = inner.split(body)
                if not rest and all(outer.index not in limit.free for limit in inner.limits):
                    doubles.append(k.exchange(outer.total(inner.total(term_of(summand)))))
    known = [theorem for double in doubles[:6] if (theorem := context.settle(double, DIRECT))]
    return context.knowing(known).prove(goal, effort - 1) if known else None


def square_both_sides(context: Context, goal: Term, effort: int) -> Theorem | None:
    """Compare the squares of the two sides; or of the roots and the rest."""
    gap, signs = oriented(goal)
    if not gap.sort.scalar:
        return None
    for depth, polynomial in forms(context, goal, ALIGNED, UNROLLED):
        if not _worth_squaring(polynomial):
            continue
        positive = {part: value for part, value in polynomial.items() if value > 0}
        roots = {part: value for part, value in polynomial.items() if has_root(part) and _is_variable_root(part)}
        sides = [positive, roots, p.subtract(polynomial, roots)]
        if gap.op is Op.ADD:
            sides.insert(0, normal(simplified(context, gap.args[0], depth)))
        for larger in dict.fromkeys(term_of(side) for side in sides if side and len(side) < len(polynomial) + 2):
            smaller = term_of(p.subtract(normal(larger), polynomial))
            if signs == s.NULL and has_sign(context, larger, s.NONPOSITIVE):
                theorem = _by_squares(context, b.equal(b.negate(larger), b.negate(smaller)), effort)
                theorem = from_parts(context, goal, depth, theorem, weight=b.number(-1))
            else:
                relation = b.make({s.NULL: Op.EQUAL, s.POSITIVE: Op.BELOW}.get(signs, Op.AT_MOST), smaller, larger)
                weight = b.number(-1 if signs == s.NULL else 1)
                theorem = from_parts(context, goal, depth, _by_squares(context, relation, effort), weight=weight)
            if theorem:
                return theorem
    return None


def square_two_terms(context: Context, goal: Term, effort: int) -> Theorem | None:
    """One root against another, as in ‖w‖ ≤ R√T or 1/√T ≤ 1/√t, is cheap enough to try at once."""
    short = len(normal(simplified(context, oriented(goal)[0], ALIGNED))) == 2
    return square_both_sides(context, goal, DIRECT) if short else None


def _worth_squaring(polynomial: Polynomial) -> bool:
    """A root of a mere parameter, such as √T in a step size, is no reason to square a long goal."""
    rooted = [factor[0] for monomial in polynomial for factor in monomial if has_root((factor,))]
    return bool(rooted) and len(polynomial) <= (12 if any(atom.args for atom in rooted) else 3)


def _is_variable_root(monomial: p.Monomial) -> bool:
    return any(has_root((factor,)) and (factor[0].free or factor[0].op is not Op.NUMBER) for factor in monomial)


def _by_squares(context: Context, relation: Term, effort: int) -> Theorem | None:
    smaller, larger = relation.args
    squares = b.make(relation.op, b.squared(smaller), b.squared(larger))
    before, after = (sum(map(has_root, normal(b.subtract(*formula.args)))) for formula in (relation, squares))
    if after > before or not normal(smaller) and relation.op is not Op.EQUAL:
        return None
    unsigned = []
    for side in (larger, smaller) if relation.op is Op.EQUAL else (larger,):
        if (
            theorem := context.prove(signed(side, s.NONNEGATIVE), GLANCE)
            or context.prove(signed(side, s.NONNEGATIVE), DIRECT)
        ) is None:
            return None
        unsigned.append(theorem)
    compared = context.prove(squares, effort if after < before else effort - 1)
    return compared and from_powers(relation, compared, 2, tuple(unsigned))


def from_both_sides(context: Context, goal: Term, effort: int) -> Theorem | None:
    """a = b from a ≥ b and a ≤ b; for vectors, from ‖a − b‖² = 0."""
    if goal.op is not Op.EQUAL:
        return None
    left, right = goal.args
    gap = b.subtract(left, right)
    if gap.sort.kind is Kind.VECTOR:
        square = b.squared(gap)
        if (small := context.prove(signed(square, s.NONPOSITIVE), effort - 1)) is None:
            return None
        vanishing = k.arithmetic(signed(square, s.NULL), ((square, ()),), (small,))
        return use(context, "only zero has no length", [vanishing], x=left, y=right)
    bounds = []
    for relation in (b.at_most, b.at_least) if gap.sort.scalar else ():
        if (bound := context.prove(relation(left, right), effort - 1)) is None:
            return None
        bounds.append(k.arithmetic(relation(gap, b.ZERO), ((b.ONE, (bound,)),)))
    return k.arithmetic(goal, ((gap, ()),), tuple(bounds)) if bounds else None


def refute_the_opposite(context: Context, goal: Term, effort: int) -> Theorem | None:
    """Assume the opposite. It can then multiply other facts, be squared, or be rounded if it is about integers."""
    if goal.op not in ORDERINGS and goal.op is not Op.UNEQUAL:
        return None
    inside = context.assuming(opposite(goal))
    absurdity = inside.prove(b.FALSE, max(effort - 2, DIRECT))
    return absurdity and by_contradiction(goal, absurdity)


def _questions(context: Context, goal: Term) -> Iterator[Term]:
    """Formulas whose truth, either way, would simplify the goal."""
    gap = simplified(context, oriented(goal)[0], ALIGNED) if goal.op in s.SIGN_OF_RELATION else goal
    pool = Pool(
        [gap, *(simplified(context, oriented(fact.conclusion)[0], UNFOLDED) for fact in _with_cases(context, goal))]
    )
    yield from (term.args[0] for term in pool.by_op[Op.IF])
    yield from (signed(term.args[0], s.NONNEGATIVE) for term in pool.by_op[Op.ABS])
    for clause in reversed(context.clauses):
        if not clause.shape.variables and not clause.shape.conclusion.free.isdisjoint(goal.free):
            yield from (premise for premise in clause.shape.premises if premise.op in s.SIGN_OF_RELATION)
    for term in pool.by_op[Op.POWER]:
        if term.args[1].op is not Op.NUMBER:
            yield signed(term.args[0], s.POSITIVE)
            yield signed(term.args[0], s.NULL)
    for term in pool.by_op[Op.SUM] + pool.by_op[Op.PRODUCT]:
        yield b.at_most(*term.args[2:])
    atoms = atoms_of(normal(gap)) if gap.sort.scalar else {}
    for atom in atoms:
        if atom in EXPANSIONS and sign(context, atom).signs == s.NONZERO:
            yield signed(atom, s.POSITIVE)
    # An integer is at its least value, or past it.
    for atom in atoms:
        if (
            atom.sort is INTEGER
            and atom.op is Op.VARIABLE
            and (len(atoms) == 1 or any(node.op is Op.APPLY for node in subterms(gap)))
        ):
            least = next(
                (
                    b.number(value)
                    for value in (4, 3, 2, 1, 0)
                    if context.prove(b.at_least(atom, b.number(value)), GLANCE)
                ),
                None,
            )
            if least and least.value < 4:
                yield b.equal(atom, least)


def _with_cases(context: Context, goal: Term) -> list[Theorem]:
    near = [fact for fact in context.relations if fact.conclusion.args[0].sort.scalar]
    near = [fact for fact in near if goal is b.FALSE or not fact.conclusion.free.isdisjoint(goal.free)]
    return [
        fact
        for fact in near
        if any(node.op in (Op.ABS, Op.LARGER, Op.SMALLER, Op.IF) for node in subterms(fact.conclusion))
    ]


def split_cases(context: Context, goal: Term, effort: int) -> Theorem | None:
    """Split on a known disjunction, or on a sign that the context leaves open."""
    stated = [clause for clause in context.clauses if clause.shape.conclusion.op is Op.OR]
    known = [*reversed(context.alternatives), *instances(context, stated, Pool([goal]), 2)]
    splits = [
        theorem for theorem in known if not any(context.prove(option, GLANCE) for option in theorem.conclusion.args)
    ]
    for question in dict.fromkeys(_questions(context, goal)):
        if len(splits) < 3 and not context.prove(question, GLANCE) and not context.prove(opposite(question), GLANCE):
            splits.append(k.excluded_middle(question))

    def branch(inside: Context) -> Theorem | None:
        # One split settles one question, so the next may follow at no cost in effort.
        theorem = inside.prove(goal, effort - 1) or (inside.splits < 4 and split_cases(inside, goal, effort) or None)
        if theorem is None and goal is not b.FALSE and (absurdity := inside.prove(b.FALSE, DIRECT)):
            return k.cases(goal, absurdity)
        return theorem

    for split in splits[: 1 if context.splits else 3]:
        if theorem := by_cases(context, goal, split, branch):
            return theorem
    return None


def by_rewriting(context: Context, goal: Term, effort: int) -> Theorem | None:
    """A goal that is not arithmetic, with its terms simplified."""
    for depth in (UNFOLDED, UNROLLED):
        equations = [equation for arg in goal.args if (equation := simplify(context, arg, depth))]
        if equations and (theorem := via(context, suffices(goal, *equations), effort)):
            return theorem
    return None
