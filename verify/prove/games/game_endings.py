"""Whether what the context says of some named strategies settles a comparison of payoffs. Entry: `from_known`.

A search over strategies asks this dozens of times and the answer is nearly always no, so a payoff about which no fact
speaks ends the attempt at once.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, product

from verify.kernel import Theorem
from verify.kernel import signs as s
from verify.kernel.normal import normal
from verify.prove.algebra.columns import Columns, Combination
from verify.prove.algebra.direct import directly
from verify.prove.algebra.rows import atoms_of, conclude, fact_row, is_arithmetic, oriented
from verify.prove.algebra.sign_search import atom_sign
from verify.prove.algebra.simplify import UNFOLDED, simplified_row
from verify.prove.algebra.unfolding import unfoldings
from verify.prove.context import GLANCE, Context, operators
from verify.prove.derived import continued, reflexive
from verify.prove.games.strategies import indices_in
from verify.prove.instances import instance
from verify.prove.matching import fill
from verify.terms import INTEGER, Kind, Op, Term
from verify.terms import build as b

_PAYOFFS = (Op.INNER, Op.ENTRY, Op.IF, Op.SUM, Op.MAXIMUM, Op.MINIMUM, Op.GAME_VALUE)
_MOST_INSTANCES = 40
_SHARE = 0.15


def _payoffs(term: Term) -> set[Term]:
    """The atoms of the term that the play can have brought in, also from inside an absolute value."""
    atoms = atoms_of(normal(term))
    inside = (found for atom in atoms if atom.op is Op.ABS for found in _payoffs(atom.args[0]))
    payoffs = (atom for atom in atoms if atom.op in _PAYOFFS and any(arg.op is not Op.BASIS for arg in atom.args))
    return {*payoffs, *inside}


def _instances(context: Context, names: Sequence[Term], wanted: set[Term]) -> Iterator[Theorem | None]:
    """The document's general facts at these strategies and indices, where they may speak of a wanted payoff."""
    defined = unfoldings(context).by_head.keys()
    for clause in reversed(context.clauses):
        variables, conclusion = clause.shape.variables, clause.shape.conclusion
        if not is_arithmetic(conclusion) or not conclusion.args[0].sort.scalar:
            continue
        choices = ([name for name in names if name.sort is variable.sort] for variable in variables)
        plain = Op.STACK not in operators(conclusion) and (
            conclusion.free.isdisjoint(defined) or conclusion.op is Op.EQUAL
        )
        fixed = frozenset().union(*(node.sort.free for node in conclusion.free))
        for values in islice(product(*choices), _MOST_INSTANCES) if fixed.isdisjoint(variables) else ():
            binding = dict(zip(variables, values, strict=True))
            if not plain or _payoffs(oriented(fill(conclusion, binding))[0]) & wanted:
                yield instance(context, clause, binding)


def _projections(context: Context, names: Sequence[Term], wanted: set[Term]) -> Iterator[Theorem | None]:
    """Each equation between vectors, such as Aq = v·1, against these strategies."""
    for fact in context.relations:
        side = fact.conclusion.args[0]
        for name in names if fact.conclusion.op is Op.EQUAL and side.sort.kind is Kind.VECTOR else ():
            point = b.make(Op.BASIS, name, *side.sort.dimensions) if name.sort is INTEGER else name
            if point.sort is side.sort and _payoffs(b.inner(point, side)) & wanted:
                yield context.settle(continued(reflexive(b.inner(point, side)), fact), GLANCE)


def from_known(context: Context, goal: Term, names: Sequence[Term], known: Sequence[Theorem]) -> Theorem | None:
    """The goal, whose gap is simplified, from `known` and from the context's facts at the `names`."""
    gap, signs = oriented(goal)
    if not (wanted := _payoffs(gap)):
        return context.search.within(_SHARE, partial(context.prove, goal, GLANCE))
    names = list(dict.fromkeys((*names, *indices_in(context))))
    stated = [
        fact for fact in context.relations if is_arithmetic(fact.conclusion) and fact.conclusion.args[0].sort.scalar
    ]
    found = [*known, *filter(None, (*_instances(context, names, wanted), *_projections(context, names, wanted)))]
    rows = [simplified_row(context, fact_row(fact), UNFOLDED) for fact in (*stated, *found)]
    if wanted.difference(*(_payoffs(row.source) for row in rows if row.source)):
        return None
    columns = Columns(context.search, lambda atom: s.ANY if atom in wanted else atom_sign(context, atom), rows, False)
    if (parts := Combination(columns, normal(gap), signs).search(4, 24)) is not None:
        return context.settle(conclude(context, goal, parts), GLANCE)
    linear = all(len(monomial) < 2 for monomial in normal(gap)) and all(
        atom.op is not Op.ABS for atom in atoms_of(*(row.polynomial for row in rows))
    )
    return None if linear else context.search.within(_SHARE, partial(directly, context.knowing(found), goal))
