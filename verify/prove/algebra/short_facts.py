"""The facts that are short enough to be tried on every question about a sign."""

from functools import cache

from verify.kernel import Theorem
from verify.kernel.normal import normal
from verify.prove.algebra.rows import (
    Row,
    atoms_of,
    conclude,
    fact_row,
    is_arithmetic,
    oriented,
)
from verify.prove.clauses import Shape
from verify.prove.context import Context
from verify.prove.derived import use
from verify.prove.instances import instances
from verify.prove.matching import Pool
from verify.terms import INTEGER, Op, Term
from verify.terms import build as b

SHORT = 4


def leaf(atom: Term) -> Term:
    """The term that stands for an atom in a certificate's weights."""
    return b.norm(atom.args[0]) if atom.op is Op.INNER and atom.args[0] is atom.args[1] else atom


def rows_of(context: Context, theorem: Theorem) -> list[Row]:
    """A relation as a row: sharpened if it is a strict one between integers, and through its norm if it is x ≠ y."""

    def rows() -> list[Row]:
        formula, sharper = theorem.conclusion, None
        if formula.op is Op.UNEQUAL and formula.args[0].sort.dimensions[:1] == formula.args[0].sort.dimensions != ():
            sharper = use(context, "distinct points are apart", [theorem], x=formula.args[0], y=formula.args[1])
        elif formula.op in (Op.BELOW, Op.ABOVE) and all(side.sort is INTEGER for side in formula.args):
            low, high = formula.args if formula.op is Op.BELOW else formula.args[::-1]
            ordered = conclude(context, b.below(low, high), [(b.ONE, fact_row(theorem))])
            sharper = use(context, "no integer lies between neighbours", [ordered], m=low, n=high)
        return [fact_row(sharper)] if sharper else [fact_row(theorem)] if is_arithmetic(formula) else []

    return context.owner(theorem.conclusion).remember(("rows", theorem), rows)


@cache
def _is_short(relation: Term) -> bool:
    if not is_arithmetic(relation):
        return relation.op is Op.UNEQUAL
    return relation.args[0].sort.scalar and len(normal(oriented(relation)[0])) <= SHORT


@cache
def _is_short_shape(shape: Shape) -> bool:
    """Whether one term of a step can settle all the variables of a short conclusion."""
    names = shape.conclusion.free.intersection(shape.variables)
    return _is_short(shape.conclusion) and (not names or any(names <= pattern.free for pattern in shape.patterns))


def stated_rows(context: Context) -> list[Row]:
    short = (theorem for theorem in context.relations if _is_short(theorem.conclusion))
    return context.remember("short rows", lambda: [row for theorem in short for row in rows_of(context, theorem)])


def rows_about(context: Context, atom: Term) -> list[Row]:
    """Short instances of quantified facts. The library's must be about the atom itself, and not a part of it."""

    def rows() -> list[Row]:
        clauses = [
            clause for clause in context.all_clauses() if clause.shape.variables and _is_short_shape(clause.shape)
        ]
        outermost = Pool(guessing=False)
        outermost.by_op[leaf(atom).op].append(leaf(atom))
        outermost.by_op[atom.op].append(atom)
        own = (clause for clause in clauses if not clause.from_library and _shares_a_name(clause.shape, atom))
        theorems = [*instances(context, own, Pool([leaf(atom)], guessing=False), 3)]
        theorems += instances(context, (clause for clause in clauses if clause.from_library), outermost, 2)
        return [row for theorem in theorems for row in rows_of(context, theorem)]

    return context.remember(("rows about", atom), rows)


def _shares_a_name(shape: Shape, atom: Term) -> bool:
    return any(name.sort is not INTEGER for name in shape.conclusion.free & atom.free) or not atom.free - {*atom.args}


def linked(rows: list[Row], atoms: dict[Term, None]) -> list[Row]:
    """The rows that a chain of shared atoms links to these."""
    reached, pending = set(atoms), [(row, atoms_of(row.polynomial)) for row in rows]
    found: list[Row] = []
    while near := [pair for pair in pending if not reached.isdisjoint(pair[1])]:
        found += (row for row, _ in near)
        pending = [pair for pair in pending if reached.isdisjoint(pair[1])]
        reached.update(*(own for _, own in near))
    return found
