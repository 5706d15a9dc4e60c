"""A vector of a given length that is orthogonal to others, if the space has room. Entry: `orthogonal_directions`."""

from collections.abc import Iterator

from verify.kernel import Theorem
from verify.kernel import signs as s
from verify.kernel.normal import normal
from verify.prove.algebra.rows import is_arithmetic, oriented, term_of
from verify.prove.context import GLANCE, Context
from verify.prove.derived import use
from verify.prove.points.stationary import quadratic_parts, radius
from verify.terms import Kind, Op, Term
from verify.terms import build as b


def orthogonal_directions(context: Context, name: Term, claim: Term) -> Iterator[tuple[Term, Theorem]]:
    """A value for `name` that meets the claim's demands ⟨name, x⟩ = 0 and ⟨name, y⟩ ≥ 0, and the fact behind it."""
    if name.sort.kind is not Kind.VECTOR:
        return
    level: list[Term] = []
    rising: list[Term] = []
    size = None
    for part in filter(is_arithmetic, b.conjuncts(claim)):
        gap, signs = oriented(part)
        if gap.sort.scalar and (parts := quadratic_parts(normal(gap), name)) and parts[1] and not parts[0]:
            (level if signs == s.NULL else rising).append(term_of(parts[1]))
        elif gap.sort.scalar:
            size = size or radius(name, b.at_most(*part.args)) or radius(name, b.at_least(*part.args))
    if not level or len(vectors := level + rising) > 2:
        return
    lemma = "a direction orthogonal to two vectors" if level[1:] else "a direction orthogonal to one vector"
    if fact := context.settle(use(context, lemma, x=vectors[0], y=vectors[-1]), GLANCE):
        direction = b.make(Op.SOME, *fact.conclusion.args)
        yield b.multiply(b.divide(size, b.norm(direction)), direction) if size else direction, fact
