"""Taking the logarithm, or the exponential, of both sides of a goal."""

from verify.kernel import Theorem
from verify.kernel import polynomial as p
from verify.kernel import signs as s
from verify.kernel.normal import normal
from verify.kernel.polynomial import UNIT
from verify.prove.algebra.rows import atoms_of, oriented, term_of
from verify.prove.algebra.sign_search import has_sign
from verify.prove.algebra.simplify import ALIGNED, UNROLLED, simplified
from verify.prove.analysis.exponentials import logarithms_by_factor, sides
from verify.prove.context import DIRECT, Context
from verify.prove.derived import use
from verify.prove.tactics import forms, from_parts
from verify.terms import Op, Term
from verify.terms import build as b

_MARKS = frozenset({Op.EXP, Op.LOG, Op.POWER, Op.PRODUCT})
_SUFFIXES = {s.NONNEGATIVE: "", s.POSITIVE: ", strictly", s.NULL: ", equal"}


def take_logarithms(context: Context, goal: Term, effort: int) -> Theorem | None:
    """Compare the logarithms of two positive sides, if one is an exponential or the facts speak of logarithms."""
    gap, signs = oriented(goal)
    if _MARKS.isdisjoint(context.vocabulary) or not gap.sort.scalar:
        return None
    for depth, polynomial in forms(context, goal, ALIGNED, UNROLLED):
        atoms = atoms_of(polynomial)
        plain = Op.LOG in context.vocabulary and not any(atom.op is Op.LOG for atom in atoms)
        if not plain and not any(atom.op is Op.EXP for atom in atoms):
            continue
        written = b.add(simplified(context, gap.args[0], depth), gap.args[1]) if gap.op is Op.ADD else None
        for larger, smaller in list(sides(polynomial, written))[:2]:
            single = any(len(normal(side)) == 1 for side in (larger, smaller))
            if single and all(has_sign(context, side, s.POSITIVE) for side in (smaller, larger)):
                name = "comparing logarithms" + _SUFFIXES[signs]
                theorem = use(context, name, effort=effort - 1, x=larger, y=smaller)
                if theorem := from_parts(context, goal, depth, theorem):
                    return theorem
    return None


def exponentiate(context: Context, goal: Term, effort: int) -> Theorem | None:
    """Compare the exponentials of the two sides, if that removes the logarithms or the facts speak of exponentials."""
    gap, signs = oriented(goal)
    if context.vocabulary.isdisjoint((Op.EXP, Op.LOG)) or not gap.sort.scalar:
        return None
    for depth, polynomial in forms(context, goal, ALIGNED, UNROLLED):
        if any(
            atom.op is Op.EXP or (atom.op is Op.SUM and Op.EXP not in context.vocabulary)
            for atom in atoms_of(polynomial)
        ):
            continue
        groups = logarithms_by_factor(polynomial)
        for factor in list(groups)[:2] or [()] * (Op.EXP in context.vocabulary):
            weight = p.monomial_term(factor, p.content(groups[factor]) if groups else UNIT)
            if has_sign(context, weight, s.POSITIVE):
                scaled = normal(b.divide(term_of(polynomial), weight))
                logs = logarithms_by_factor(scaled).get((), {})
                # All that is not a logarithm goes to one side, where it makes a single exponential.
                smaller = {part: -value for part, value in (logs or scaled).items() if value < 0}
                x, y = term_of(p.add([scaled, smaller])), term_of(smaller)
                theorem = use(
                    context, "comparing exponentials" + _SUFFIXES[signs], effort=max(effort - 1, DIRECT), x=x, y=y
                )
                if theorem := from_parts(context, goal, depth, theorem, weight=weight):
                    return theorem
    return None
