"""The gradient of a function that is given by a formula. Entry: `differentiate`.

Each call applies one rule of differentiation. The gradients that it leaves on the right are simplified in their turn.
"""

from verify import kernel as k
from verify.kernel import Theorem, arrays
from verify.kernel import polynomial as p
from verify.kernel.normal import normal
from verify.kernel.polynomial import UNIT, Exponent, Polynomial
from verify.prove.algebra.rows import term_of
from verify.prove.analysis.formulas import Formula, Values, everywhere_defined, is_function_of_a_point, whole_space
from verify.prove.context import GLANCE, Context
from verify.prove.derived import use
from verify.terms import Op, Term
from verify.terms import build as b
from verify.terms.binding import abstraction, body_at, fresh

# The name of a rule in the library, and values for its variables.
Rule = tuple[str, Values]


def differentiate(context: Context, gradient: Term) -> Theorem | None:
    """An equation whose left side is the gradient."""

    def equation() -> Theorem | None:
        function, point = gradient.args
        formula = Formula.of(context, function, whole_space(function))
        if not formula or not (rule := _rule(formula)):
            return None
        return context.settle(use(context, rule[0], (), GLANCE, 0, h=function, x=point, **rule[1]), GLANCE)

    return context.once(("gradient", gradient), equation)


def by_differentiating(context: Context, goal: Term) -> Theorem | None:
    """That a gradient exists, since it has a value."""
    equation = differentiate(context, b.make(Op.GRADIENT, *goal.args))
    return equation and k.definedness(goal, equation)


def _rule(formula: Formula) -> Rule | None:
    coefficients, rest = formula.quadratic()
    if not rest:
        return "gradient of a quadratic", coefficients
    monomial, value = next(iter(rest.items()))
    if others := p.subtract(formula.body, {monomial: value}):
        return "gradient of a sum", {"f": formula.part({monomial: value}), "g": formula.part(others)}
    atom, exponent = formula.moving(monomial)[0]
    if exponent.denominator == 1 and exponent > 1:
        exponent = 1
    first: Polynomial = {((atom, exponent),): UNIT}
    if first != formula.body:
        second = {p.times(monomial, ((atom, -exponent),)): value}
        return "gradient of a product", {"f": formula.part(first), "g": formula.part(second)}
    return _rule_for_a_power(formula, atom, exponent)


def _rule_for_a_power(formula: Formula, atom: Term, exponent: Exponent) -> Rule | None:
    point, power = formula.point, b.number(exponent)
    if atom.op in (Op.NORM, Op.ABS):
        atom, power = b.squared(atom.args[0]), b.number(power.value / 2)
    if power is not b.ONE:
        return "gradient of a power", {"f": abstraction(point, atom), "r": power}
    match atom.op:
        case Op.EXP:
            return "gradient of an exponential", {"f": abstraction(point, atom.args[0])}
        case Op.LOG:
            return "gradient of a logarithm", {"f": abstraction(point, atom.args[0])}
        case Op.SUM if all(point not in limit.free for limit in atom.args[2:]):
            index, (low, high) = fresh(atom.args[0], atom.free), atom.args[2:]
            each = abstraction(point, everywhere_defined(body_at(atom, index), index, low, high))
            return "gradient of a long sum", {"f": abstraction(index, each), "m": low, "n": high}
        case Op.INNER if (chain := arrays.sides(atom))[0] is chain[2] is point:
            matrix = b.multiply(*chain[1])
            return None if point in matrix.free else ("gradient of a quadratic form", {"A": matrix})
        case Op.APPLY if is_function_of_a_point(atom.args[0]) and point not in atom.args[0].free:
            return _chain_rule(point, *atom.args)
    return None


def _chain_rule(point: Term, outer: Term, argument: Term) -> Rule | None:
    if argument is point:
        return "gradient of a sum", {"f": outer, "g": abstraction(point, b.ZERO)}
    if argument.sort.scalar:
        return "gradient through a function of one variable", {"f": abstraction(point, argument), "g": outer}
    moving = {part: value for part, value in normal(argument).items() if any(point in atom.free for atom, _ in part)}
    values = {"f": outer, "v": p.to_term(p.subtract(normal(argument), moving), argument.sort)}
    slope = term_of({p.times(part, ((point, -1),)): value for part, value in moving.items()})
    if point not in slope.free:
        if point.sort.scalar:
            return "derivative along a line", values | {"u": slope}
        return "gradient after scaling and shifting", values | {"a": slope}
    matrices = []
    for scalar, value, vector in arrays.pieces(moving):
        word = []
        while vector.op is Op.MULTIPLY:
            word.append(vector.args[0])
            vector = vector.args[1]
        if vector is not point or not word:
            return None
        matrices.append(b.multiply(p.monomial_term(scalar, value), b.multiply(*word)))
    matrix = b.add(*matrices)
    return None if point in matrix.free else ("gradient after an affine map", values | {"A": matrix})
