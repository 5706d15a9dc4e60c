"""A quantified or conditional fact, taken apart into variables, premises and one conclusion. Entry: `clauses_of`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property

from verify import kernel as k
from verify.kernel import Theorem
from verify.terms import BINDERS, RELATIONS, Op, Term
from verify.terms import build as b
from verify.terms.binding import body_at, subterms

# Operators that the normal form multiplies out, so that a term's shape there says little.
ARITHMETIC = frozenset({Op.NUMBER, Op.ADD, Op.NEGATE, Op.MULTIPLY, Op.DIVIDE, Op.INDEX})

Binding = Mapping[Term, Term]


@dataclass(frozen=True, eq=False)
class Shape:
    """`path` leads to the conclusion: a variable to instantiate, None for a premise, or a conjunct's place.

    The variables have negative serials, so that none is mistaken for a variable of the step.
    """

    path: tuple[Term | int | None, ...]
    variables: tuple[Term, ...]
    premises: tuple[Term, ...]
    conclusion: Term

    @cached_property
    def patterns(self) -> list[Term]:
        """The subterms of the conclusion whose occurrence in a step suggests an instance."""
        nodes = list(subterms(self.conclusion))
        hidden = {node.args[0] for node in nodes if node.op in BINDERS}
        return [
            node
            for node in nodes[1:]
            if node.args
            and not node.free.isdisjoint(self.variables)
            and node.free.isdisjoint(hidden)
            and _telling(node)
        ]

    @cached_property
    def operators(self) -> frozenset[Op]:
        """Those of the premises."""
        return frozenset(node.op for node in subterms(*self.premises))

    @property
    def is_relation(self) -> bool:
        return self.conclusion.op in RELATIONS


def _telling(node: Term) -> bool:
    if node.op is Op.POWER:
        return node.args[1].op is not Op.NUMBER or node.args[1].value.denominator != 1
    if node.op is Op.MULTIPLY:
        return not node.args[0].sort.scalar
    return node.op not in ARITHMETIC and node.op not in RELATIONS and node.op not in (Op.AND, Op.OR, Op.IMPLIES, Op.SET)


@dataclass(frozen=True, eq=False)
class Clause:
    theorem: Theorem
    shape: Shape
    from_library: bool = False

    def instance(self, binding: Binding, show: Callable[[Term], Theorem | None]) -> Theorem | None:
        """The conclusion at these values, if `show` can prove each premise."""
        theorem = self.theorem
        for move in self.shape.path:
            if isinstance(move, Term):
                theorem = k.instantiate(theorem, binding[move])
            elif move is not None:
                theorem = k.conjunct(theorem, move)
            elif (premise := show(theorem.conclusion.args[0])) is None:
                return None
            else:
                theorem = k.modus_ponens(theorem, premise)
        return theorem


def _shapes(formula: Term, path: tuple[Term | int | None, ...], premises: tuple[Term, ...]) -> Iterator[Shape]:
    if formula.op is Op.FORALL:
        name = b.variable(formula.args[0].name, formula.args[0].sort, -1 - len(path))
        yield from _shapes(body_at(formula, name), (*path, name), premises)
    elif formula.op is Op.IMPLIES:
        yield from _shapes(formula.args[1], (*path, None), (*premises, *b.conjuncts(formula.args[0])))
    elif formula.op is Op.AND:
        for position, part in enumerate(formula.args):
            yield from _shapes(part, (*path, position), premises)
    else:
        yield Shape(path, tuple(move for move in path if isinstance(move, Term)), premises, formula)


@cache
def shapes_of(formula: Term) -> tuple[Shape, ...]:
    return tuple(_shapes(formula, (), ()))


def clauses_of(theorem: Theorem) -> list[Clause]:
    return [Clause(theorem, shape) for shape in shapes_of(theorem.conclusion)]


@cache
def library_clauses(formula: Term) -> list[Clause]:
    return [Clause(k.assume(formula), shape, from_library=True) for shape in shapes_of(formula)]
