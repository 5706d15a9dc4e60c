"""What the normal form leaves undone for matrices and blocks. Entries: `matrix_equations`, `stacked_entry`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel.arrays import sides
from verify.prove.context import Context
from verify.prove.derived import continued, reflexive, use
from verify.terms import Kind, Op, Term
from verify.terms import build as b
from verify.terms.binding import subterms

if TYPE_CHECKING:
    from verify.prove.algebra.problem import Problem

_MOST_FORMS = 6


def _is_about_transposes(formula: Term) -> bool:
    """Unfolding uses the others. These it cannot, since the normal form of xᵀAᵀy has no transpose."""
    matrices = formula.op is Op.EQUAL and formula.args[0].sort.kind is Kind.MATRIX
    return matrices and any(node.op is Op.TRANSPOSE for node in subterms(formula))


def matrix_equations(problem: Problem) -> Iterator[Theorem]:
    """Each equation between matrices, as what it says of the bilinear forms in the step."""
    for equation in problem.context.relations:
        if not _is_about_transposes(equation.conclusion):
            continue
        matrix = equation.conclusion.args[0]
        forms = [sides(atom) for atom in problem.atoms if atom.op in (Op.INNER, Op.ENTRY)]
        pairs = [
            (left, right) for left, word, right in forms if word and b.multiply(*word).free <= equation.conclusion.free
        ]
        for left, right in [*pairs[:_MOST_FORMS], *(pair[::-1] for pair in pairs[:_MOST_FORMS])]:
            if (*left.sort.dimensions, *right.sort.dimensions) == matrix.sort.dimensions:
                yield continued(reflexive(b.inner(left, b.multiply(matrix, right))), equation)


def stacked_entry(context: Context, entry: Term) -> Theorem | None:
    """A coordinate of one vector above another, by the cases of where it lies."""
    if entry.args[0].op is not Op.STACK:
        return None
    (top, bottom), index = entry.args[0].args, entry.args[1]
    equation = use(context, "stacked coordinates", u=top, v=bottom, i=index)
    return equation and k.restate(b.equal(entry, equation.conclusion.args[1]), equation)
