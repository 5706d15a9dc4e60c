"""Goals with a maximum, minimum, supremum or infimum. Entry: `open_extrema`.

Opening one adds two facts: it bounds its body everywhere, and it is the body's value at some point. Those points, with
a few good guesses, are then where each bound is instantiated.
"""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel import polynomial as p
from verify.kernel import signs as s
from verify.kernel.defined import beats, exists_extremum, reach
from verify.kernel.normal import canonical, normal
from verify.prove.algebra.rows import atoms_of, is_arithmetic, oriented, term_of
from verify.prove.algebra.sign_search import has_sign
from verify.prove.algebra.simplify import ALIGNED, UNFOLDED, simplified
from verify.prove.context import DIRECT, GLANCE, TACTICAL, Context, operators
from verify.prove.derived import use
from verify.prove.matching import Pool
from verify.prove.points.optima import UPWARDS, at_a_point, held_by, optimum
from verify.prove.points.stationary import candidates, described, quadratic_parts, radius
from verify.prove.tactics import from_parts
from verify.terms import EXTREMA, ORDERINGS, Kind, Op, Term
from verify.terms import build as b
from verify.terms.binding import body_at, fresh
from verify.terms.sorts import fits

_MOST_OPENED = 10
_EARLY_SHARE = 0.6


def good_points(
    context: Context, name: Term, body: Term, within: Term, upwards: bool
) -> tuple[list[Term], list[Theorem]]:
    """Points at which the body may be largest (or smallest), and what is known of them."""
    within = described(context, within)
    body = simplified(context.over(name, within), body, ALIGNED)
    points, facts = list(candidates(name, body, within)), []
    parts = quadratic_parts(normal(body), name) if name.sort.kind is Kind.VECTOR else None
    if parts and parts[1] and (size := radius(name, within)):
        direction = term_of(p.scale(parts[1], 1 if upwards else -1))
        if farthest := context.settle(use(context, "a ball reaches as far as its radius", c=direction, R=size), DIRECT):
            facts.append(farthest)
            points.append(b.make(Op.SOME, *farthest.conclusion.args))
    return points, facts


def _unopened(context: Context, goal: Term) -> list[Term]:
    """The extrema of the goal or, once those are open, of the facts about what it mentions."""
    formulas = [
        goal,
        *(fact.conclusion for fact in reversed(context.relations) if not fact.conclusion.free.isdisjoint(goal.free)),
    ]
    for formula in formulas:
        if is_arithmetic(formula) and (formula.height or formula is goal):
            pool = Pool([simplified(context, oriented(formula)[0], ALIGNED)])
            found = [term for op in sorted(EXTREMA) for term in pool.by_op[op] if term not in context.opened]
            if found:
                return found
    return []


def _bound_at(context: Context, term: Term, everywhere: Theorem, point: Term) -> Theorem | None:
    """A call f(x) in the body is matched only against calls in the step, so a guessed point is put in here."""
    if Op.APPLY not in operators(term.args[1]) or not fits(point.sort, term.args[0].sort):
        return None
    allowed = context.prove(body_at(term, point, 2), GLANCE)
    return allowed and context.settle(at_a_point(everywhere, point, allowed, term), GLANCE)


def _opened(context: Context, terms: list[Term]) -> Context:
    facts, points = [], []
    for term in terms:
        if (both := context.settle(k.extremum(term), TACTICAL)) is None:
            continue
        name = fresh(reach(term)[0], context.variables)
        upwards = term.op in UPWARDS
        guesses, known = good_points(context, name, body_at(term, name), body_at(term, name, 2), upwards)
        points += guesses
        facts += known
        facts += filter(None, (_bound_at(context, term, k.conjunct(both, 0), guess) for guess in guesses[:3]))
        if term.op in (Op.MAXIMUM, Op.MINIMUM):
            facts.append(both)
            points.append(b.make(Op.SOME, *both.conclusion.args[1].args))
        else:
            facts.append(k.conjunct(both, 0))
    inside = context.knowing(facts, points)
    inside.opened = context.opened.union(terms)
    return inside


def open_extrema(context: Context, goal: Term, effort: int) -> Theorem | None:
    if context.vocabulary.isdisjoint(EXTREMA) or len(context.opened) >= _MOST_OPENED:
        return None
    if not (terms := _unopened(context, goal)):
        return None
    inside = context.remember(("opened", *terms), lambda: _opened(context, terms))
    return inside.prove(goal, effort)


def open_new_extrema(context: Context, goal: Term, effort: int) -> Theorem | None:
    """Where the goal has an extremum with no closed form that no inequality bounds, open it before all else."""
    if not goal.height or operators(goal).isdisjoint(EXTREMA):
        return None
    atoms = atoms_of(normal(simplified(context, oriented(goal)[0], ALIGNED)))
    known = _stated(context)
    new = (atom for atom in atoms if atom.op in EXTREMA and atom not in known and atom not in context.opened)
    if all(optimum(context, atom) for atom in new):
        return None
    return context.search.within(
        _EARLY_SHARE, lambda: bound_a_supremum(context, goal, DIRECT) or open_extrema(context, goal, DIRECT)
    )


def _stated(context: Context) -> dict[Term, None]:
    """The atoms of the inequalities that are known about extrema."""
    facts = (fact.conclusion for fact in context.relations if fact.conclusion.op in ORDERINGS)
    gaps = (oriented(fact)[0] for fact in facts if not operators(fact).isdisjoint(EXTREMA))
    return atoms_of(*(normal(simplified(context, gap, ALIGNED)) for gap in gaps))


def _least_bounds(context: Context, polynomial: p.Polynomial) -> Iterator[tuple[Term, Term, Term]]:
    """Each extremum that the goal bounds from outside, with its coefficient and the bound."""
    for monomial, value in polynomial.items():
        for atom, exponent in monomial:
            if atom.op in EXTREMA and exponent == 1:
                weight = p.monomial_term(p.times(monomial, ((atom, -1),)), value)
                if has_sign(context, weight, s.NEGATIVE if atom.op in UPWARDS else s.POSITIVE):
                    rest = term_of(p.subtract({monomial: value}, polynomial))
                    yield atom, weight, canonical(b.divide(rest, weight))[0]


def bound_a_maximum(context: Context, goal: Term, effort: int) -> Theorem | None:
    """Taking the maximum over x: max ≤ c from body ≤ c throughout the range."""
    gap, signs = oriented(goal)
    if signs != s.NONNEGATIVE or context.vocabulary.isdisjoint((Op.MAXIMUM, Op.MINIMUM)):
        return None
    polynomial = normal(simplified(context, gap, UNFOLDED))
    for atom, weight, limit in islice(_least_bounds(context, polynomial), 1):
        if atom.op in (Op.SUPREMUM, Op.INFIMUM) or atom in context.opened or optimum(context, atom):
            continue
        everywhere = context.search.within(_EARLY_SHARE, partial(context.prove, beats(atom, limit), effort))
        if everywhere:
            size = b.negate(weight) if atom.op in UPWARDS else weight
            return from_parts(context, goal, UNFOLDED, held_by(atom, limit, everywhere), weight=size)
    return None


def bound_a_supremum(context: Context, goal: Term, effort: int) -> Theorem | None:
    """sup ≤ c from body ≤ c everywhere, which also shows that the supremum is finite."""
    gap, signs = oriented(goal)
    if signs != s.NONNEGATIVE or context.vocabulary.isdisjoint((Op.SUPREMUM, Op.INFIMUM)):
        return None
    # As written first: a supremum can be simplified only once it is known to be finite.
    for term in (node for op in (Op.SUPREMUM, Op.INFIMUM) for node in Pool([gap]).by_op[op]):
        for atom, _, limit in _least_bounds(context, normal(gap)):
            if (
                normal(term) == p.atom(atom)
                and term not in context.opened
                and (everywhere := context.prove(beats(term, limit), effort))
            ):
                both = k.extremum(term)
                finite = k.exhibit(exists_extremum(term), limit, everywhere)
                inside = context.knowing([everywhere, *filter(None, [context.settle(finite, DIRECT)])])
                least = inside.settle(k.modus_ponens(k.instantiate(k.conjunct(both, 1), limit), everywhere), TACTICAL)
                if least:
                    inside = inside.knowing([least])
                    inside.opened = context.opened | {term}
                    return inside.prove(goal, DIRECT)
    return None
