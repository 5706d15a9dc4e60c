"""f(a) = f(b) when a = b follows from the equations in force, for any operator f. Entry: `congruences`."""

from collections.abc import Iterator
from itertools import combinations

from verify.kernel import Theorem
from verify.kernel import polynomial as p
from verify.kernel.normal import canonical, normal
from verify.prove.algebra.elimination import Elimination
from verify.prove.algebra.problem import Problem
from verify.prove.algebra.rows import atoms_of, conclude
from verify.prove.context import DIRECT
from verify.prove.derived import continued, reflexive
from verify.terms import Op, Term
from verify.terms import build as b
from verify.terms.binding import subterms

_OPAQUE = (Op.APPLY, Op.GRADIENT, Op.PROJECTION, Op.ENTRY, Op.GAME_VALUE, Op.FLOOR, Op.NORM_ONE, Op.NORM_INFINITY)
_MOST_PAIRS = 30


def _applications(problem: Problem) -> list[Term]:
    atoms = atoms_of(*problem.goals, *(row.polynomial for row in problem.rows))
    roots = [term for term in problem.pool.by_op[Op.POWER] if term.args[1].sort is not b.ONE.sort]
    written = [*roots, *(term for op in (Op.EXP, Op.LOG, Op.ABS, Op.NORM) for term in problem.pool.by_op[op])]
    inner = subterms(*(atom for atom in atoms if not atom.height))
    return list(
        {canonical(term)[0]: term for term in [*written, *(node for node in inner if node.op in _OPAQUE)]}.values()
    )


def congruences(problem: Problem) -> Iterator[Theorem | None]:
    context, tried = problem.context, problem.notes.setdefault("congruences", set())
    pairs = []
    for left, right in combinations(_applications(problem), 2):
        if left.op is right.op and len(left.args) == len(right.args) and (left, right) not in tried:
            differing = [(one, other) for one, other in zip(left.args, right.args, strict=True) if one is not other]
            if len(differing) == 1 and _subtractable(*differing[0]):
                pairs.append((left, right, *differing[0]))
    elimination = Elimination(context, problem.rows) if pairs else None
    for left, right, one, other in pairs[:_MOST_PAIRS] if elimination else ():
        assert elimination is not None
        remainder, parts = elimination.reduce(normal(b.subtract(one, other)))
        if p.vanishes(remainder):
            tried.add((left, right))
            equation = context.settle(conclude(context, b.equal(one, other), parts), DIRECT)
            yield equation and continued(reflexive(left), equation)


def _subtractable(one: Term, other: Term) -> bool:
    return (one.sort.scalar and other.sort.scalar) or (one.sort is other.sort and bool(one.sort.dimensions))
