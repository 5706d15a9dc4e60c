"""The properties of a function: those that are stated, and those that follow from its formula.

Entries: `stated`, `curvature`, and `by_properties` for a goal such as "F is convex".
"""

from collections.abc import Iterator

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel import polynomial as p
from verify.kernel.normal import canonical, normal
from verify.kernel.polynomial import UNIT, Polynomial
from verify.prove.algebra.rows import term_of
from verify.prove.analysis.formulas import Formula, Values
from verify.prove.analysis.gradients import by_differentiating
from verify.prove.context import DIRECT, GLANCE, Context, renamed
from verify.prove.derived import use
from verify.prove.instances import instance
from verify.prove.matching import match
from verify.terms import Op, Term
from verify.terms import build as b
from verify.terms.binding import substitute, subterms

PROPERTIES = frozenset({Op.CONVEX, Op.STRONGLY_CONVEX, Op.SMOOTH, Op.LIPSCHITZ})


def stated(context: Context, op: Op, function: Term) -> list[Theorem]:
    """The facts that give the function this property, on whatever set and with whatever constant."""

    def search() -> Iterator[Theorem]:
        wanted = canonical(function)[0]
        for fact in reversed(context.predicates):
            if fact.conclusion.op is op and canonical(fact.conclusion.args[0])[0] is wanted:
                yield fact
        for clause in reversed(context.clauses):
            shape = clause.shape
            for binding in match(shape.conclusion.args[0], function, {}) if shape.conclusion.op is op else ():
                if binding.keys() >= set(shape.variables) and (found := instance(context, clause, binding)):
                    yield found

    return context.remember(("stated", op, function), lambda: list(search())) if op in context.vocabulary else []


def cite(
    context: Context, name: str, *given: Theorem, effort: int = GLANCE, part: int = 0, **values: Term
) -> Theorem | None:
    """A library fact, settled. Its function, set and constant are those of the first fact given, unless named."""
    if given and (first := given[0].conclusion).op in PROPERTIES:
        constant = {Op.STRONGLY_CONVEX: "mu", Op.SMOOTH: "L", Op.LIPSCHITZ: "G"}.get(first.op, "")
        values = dict(zip(("f", "K", constant), first.args, strict=False)) | values
    return context.settle(use(context, name, given, effort, part, **values), effort)


def convexity(context: Context, function: Term) -> list[Theorem]:
    """That the function is convex, on each set where that is stated or follows from strong convexity."""

    def search() -> list[Theorem]:
        strong = stated(context, Op.STRONGLY_CONVEX, function)
        found = [
            *stated(context, Op.CONVEX, function),
            *(cite(context, "strongly convex, so convex", s) for s in strong),
        ]
        return list({fact.conclusion.args[1]: fact for fact in reversed(found) if fact}.values())

    return context.remember(("convexity", function), search)


def curvature(context: Context, function: Term, domain: Term) -> Theorem | None:
    """That the function is μ-strongly convex on the domain, for the best μ that is easily found. It may be 0."""
    owner = context.owner(b.make(Op.CONVEX, function, domain))
    return owner.once(("curvature", function, domain), lambda: _curvature(owner, function, domain))


def _curvature(context: Context, function: Term, domain: Term) -> Theorem | None:
    weak = (cite(context, "convex is 0-strongly convex", fact) for fact in stated(context, Op.CONVEX, function))
    for facts in (stated(context, Op.STRONGLY_CONVEX, function), weak):
        for fact in filter(None, facts):
            if theorem := _weakened(context, fact, domain, fact.conclusion.args[2]):
                return theorem
    formula = Formula.of(context, function, domain)
    if formula is None:
        return None
    return _from_parts(context, formula, domain) or _from_scratch(context, formula, domain, b.ZERO)


def _weakened(context: Context, fact: Theorem, domain: Term, modulus: Term, effort: int = GLANCE) -> Theorem | None:
    function, larger, own = fact.conclusion.args
    if larger is domain and normal(own) == normal(modulus):
        return renamed(fact, b.make(Op.STRONGLY_CONVEX, function, domain, modulus))
    return cite(context, "strong convexity on a part", fact, effort=effort, M=larger, K=domain, nu=modulus)


def _from_parts(context: Context, formula: Formula, domain: Term) -> Theorem | None:
    coefficients, rest = formula.quadratic()
    if not rest:
        return use(context, "curvature of a quadratic", h=formula.function, K=domain, **coefficients)
    if larger := _as_a_maximum(context, formula, domain, rest):
        return larger
    monomial = next(iter(rest))
    # The terms of a quadratic form are convex only together.
    is_form = {part: all(atom.op is Op.INNER for atom, _ in formula.moving(part)) for part in rest}
    first = {part: value for part, value in rest.items() if part is monomial or (is_form[part] and is_form[monomial])}
    if others := p.subtract(formula.body, first):
        left = curvature(context, formula.part(first), domain)
        right = left and curvature(context, formula.part(others), domain)
        if not left or not right:
            return None
        second, _, modulus = right.conclusion.args
        return cite(context, "curvature of a sum", left, right, h=formula.function, g=second, nu=modulus)
    weight = term_of(formula.fixed(monomial))
    if len(first) > 1 or weight is b.ONE or not context.prove(b.at_least(weight, b.ZERO), GLANCE):
        return None
    inner = curvature(context, formula.part({formula.moving(monomial): UNIT}), domain)
    return inner and cite(context, "curvature of a multiple", inner, h=formula.function, a=weight)


def _as_a_maximum(context: Context, formula: Formula, domain: Term, rest: Polynomial) -> Theorem | None:
    """r + |u| is the larger of r + u and r − u, which is how the normal form writes a maximum."""
    for monomial in rest:
        [(atom, power), *others] = formula.moving(monomial)
        if atom.op is Op.ABS and power == 1 and not others and rest[monomial] > 0:
            swing = p.multiply(formula.fixed(monomial), normal(atom.args[0]))
            middle = p.subtract(formula.body, {monomial: rest[monomial]})
            f, g = (formula.part(p.add([middle, p.scale(swing, sign)])) for sign in (1, -1))
            return cite(
                context, "the larger of two convex functions", effort=DIRECT, h=formula.function, K=domain, f=f, g=g
            )
    return None


def _from_scratch(context: Context, formula: Formula, domain: Term, modulus: Term) -> Theorem | None:
    """By its terms of second degree, by tangents or by chords: whichever applies and leaves the least to prove."""
    point, body = formula.point, term_of(formula.body)
    kinds = {node.op for node in subterms(body) if point in node.free}
    values: Values = {"f": formula.function, "K": domain, "mu": modulus}
    if all(
        atom.op is Op.INNER and power == 1 for part in formula.quadratic()[1] for atom, power in formula.moving(part)
    ):
        mirrored, centre = (substitute(body, {point: other}) for other in (b.negate(point), b.zero(point.sort)))
        values["q"] = formula.part(normal(b.subtract(b.add(body, mirrored), b.multiply(b.TWO, centre))))
        return cite(context, "curvature of a quadratic form", effort=DIRECT, **values)
    if kinds.isdisjoint((Op.APPLY, Op.ABS, Op.NORM, Op.NORM_ONE, Op.NORM_INFINITY)):
        return cite(context, "above its tangents, so strongly convex", effort=DIRECT, **values)
    return cite(context, "well below its chords, so strongly convex", effort=DIRECT, **values)


def _has_gradient(context: Context, goal: Term, effort: int) -> Theorem | None:
    function, point = goal.args
    for smooth in stated(context, Op.SMOOTH, function):
        if theorem := cite(context, "Lipschitz gradient", smooth, effort=effort, f=function, x=point, y=point):
            return k.definedness(goal, theorem)
    return by_differentiating(context, goal)


def _convex_domain(context: Context, goal: Term, effort: int) -> Theorem | None:
    if goal.args[0].op is Op.SET:
        return cite(context, "a set that holds its segments is convex", effort=effort, K=goal.args[0])
    names = {Op.CONVEX: "a convex function", Op.STRONGLY_CONVEX: "a strongly convex function"}
    facts = [fact.conclusion for fact in context.predicates] + [clause.shape.conclusion for clause in context.clauses]
    for fact in facts:
        if fact.op in names and fact.args[1] is goal.args[0] and fact.free <= context.variables:
            for theorem in stated(context, fact.op, fact.args[0]):
                return cite(context, f"{names[fact.op]} has a convex domain", theorem, K=goal.args[0])
    return None


def _strongly_convex(context: Context, goal: Term, effort: int) -> Theorem | None:
    function, domain, modulus = goal.args
    if not effort:
        return None
    if (best := curvature(context, function, domain)) and (found := _weakened(context, best, domain, modulus, DIRECT)):
        return found
    if formula := Formula.of(context, function, domain):
        return _from_scratch(context, formula, domain, modulus)
    for name in ("well below its chords, so strongly convex", "above its tangents, so strongly convex"):
        if theorem := cite(context, name, effort=effort, f=function, K=domain, mu=modulus):
            return theorem
    return None


def _convex(context: Context, goal: Term, effort: int) -> Theorem | None:
    function, domain = goal.args
    if not effort:
        return next((fact for fact in convexity(context, function) if fact.conclusion is goal), None)
    strong = curvature(context, function, domain) or context.prove(
        b.make(Op.STRONGLY_CONVEX, *goal.args, b.ZERO), effort
    )
    found = strong and cite(context, "strongly convex, so convex", strong, effort=DIRECT, f=function)
    return found or cite(context, "below its chords, so convex", effort=effort, f=function, K=domain)


def _by_definition(context: Context, goal: Term, effort: int) -> Theorem | None:
    function, domain, constant = goal.args
    name = "what a smooth function is" if goal.op is Op.SMOOTH else "what a Lipschitz function is"
    return cite(context, name, effort=effort, f=function, K=domain, L=constant, G=constant) if effort else None


def _subgradient(context: Context, goal: Term, effort: int) -> Theorem | None:
    slope, whole = goal.args
    if whole.op is not Op.SUBDIFFERENTIAL or not effort:
        return None
    function, point, domain = whole.args
    return cite(context, "what a subgradient is", effort=effort, f=function, K=domain, x=point, s=slope)


_METHODS = {
    Op.HAS_GRADIENT: _has_gradient,
    Op.CONVEX_SET: _convex_domain,
    Op.CONVEX: _convex,
    Op.STRONGLY_CONVEX: _strongly_convex,
    Op.SMOOTH: _by_definition,
    Op.LIPSCHITZ: _by_definition,
    Op.MEMBER: _subgradient,
}


def by_properties(context: Context, goal: Term, effort: int) -> Theorem | None:
    theorem = _METHODS[goal.op](context, goal, effort) if goal.op in _METHODS else None
    return theorem and renamed(theorem, goal)
