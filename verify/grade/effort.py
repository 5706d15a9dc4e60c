"""How much work a proof does, read off its certificate. Entry: `ingredients_of`, `size`.

The unit is one move that a reader would expect to see named: a lemma, a hypothesis, a square that had to be found.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from verify.grade import outline as o
from verify.grade.relations import is_side_condition, relation_of
from verify.kernel import Theorem
from verify.kernel.certificate import premises
from verify.terms import INTEGER, Op, Term
from verify.terms import build as b
from verify.terms.binding import substitute, subterms
from verify.terms.statements import Definition, Hypothesis

# Less than this is no work to speak of.
NOTICEABLE = 0.75
_METHODS = {
    "induction": 2.0,
    "termwise": 1.0,
    "exchange": 1.0,
    "cases": 0.5,
    "exhibit": 1.0,
    "split_range": 0.25,
    "reindex": 0.5,
    "extremum": 0.5,
    "attained": 0.5,
}
_CONDITIONS = (Op.ABOVE, Op.AT_LEAST, Op.AT_MOST, Op.BELOW, Op.UNEQUAL, Op.MEMBER, Op.CLOSED, Op.CONVEX_SET, Op.EXISTS)
_ANY_INDEX = b.variable("i", INTEGER)


class Ingredient(NamedTuple):
    """`instance` tells apart uses of one lemma at different points, and different squares."""

    kind: Literal["lemma", "fact", "method", "square"]
    name: str
    instance: str = ""


def size(ingredients: Iterable[Ingredient]) -> float:
    """A lemma counts once however often it is used, and so does finding squares."""
    found = set(ingredients)
    named = {(kind, name) for kind, name, _ in found if kind != "square"}
    squares = any(kind == "square" for kind, _, _ in found)
    return squares + sum(_METHODS[name] if kind == "method" else 1 for kind, name in named)


def algebra(opened: Iterable[str]) -> float:
    """The work of opening these atoms. Doing one thing to many terms is little harder than doing it to two."""
    weight = sum(o.ATOMS[atom].weight for atom in opened)
    return min(weight, 1.5 + weight / 4)


def _unindexed(term: Term) -> o.Outline:
    indices = {
        variable: _ANY_INDEX for variable in term.free if variable.sort is INTEGER and not _is_size(variable, term)
    }
    return o.expansion(substitute(term, indices)) if term.sort.scalar or term.sort.dimensions else o.outline(term)


def _is_size(variable: Term, term: Term) -> bool:
    return any(variable in other.sort.free for other in term.free)


def squares_in(term: Term) -> Iterator[Ingredient]:
    """The squares of sums in a term."""
    for node in subterms(term):
        if (node.op is Op.POWER and node.args[1] is b.TWO) or (node.op is Op.INNER and node.args[0] is node.args[1]):
            base = node.args[0].args[0] if node.args[0].op in (Op.NORM, Op.ABS) else node.args[0]
            if len(form := _unindexed(base)) > 1:
                yield Ingredient("square", "", o.direction(form))


def name_of(fact: Hypothesis | Definition) -> str:
    return f"{fact.place.file}:{fact.place.start}:{fact.text}"


def _is_work(fact: Hypothesis | Definition) -> bool:
    if isinstance(fact, Definition):
        return True
    return relation_of(fact.formula).body.op not in _CONDITIONS or not is_side_condition(fact.formula)


def _points(theorem: Theorem) -> tuple[Theorem, list[Term]]:
    """The general fact that the theorem is an instance of, and the points at which it was taken."""
    points = []
    while theorem.rule in ("instantiate", "modus_ponens", "conjunct", "restate", "cut"):
        points += [theorem.arguments[1]] if theorem.rule == "instantiate" else []
        theorem = theorem.arguments[theorem.rule in ("restate", "cut")]
    return theorem, [point for point in points if point.sort is not INTEGER]


def ingredients_of(
    theorem: Theorem, source_of: Callable[[Theorem], object]
) -> tuple[frozenset[Ingredient], list[object]]:
    """What the proof uses, and each statement that it cites. The proofs of side conditions add no ingredients.

    `source_of` gives the statement that a theorem stands for, or the name of a library fact, or None.
    """
    found: set[Ingredient] = set()
    cited: dict[object, None] = {}
    goal = relation_of(theorem.conclusion).body
    pending, seen = [(theorem, True, "")], set()
    while pending:
        if (visit := pending.pop()) in seen:
            continue
        seen.add(visit)
        node, counts, instance = visit
        source = source_of(node)
        if isinstance(source, str):
            found.update([Ingredient("lemma", source, instance)] if counts else [])
        elif source is not None:
            cited[source] = None
            if counts and isinstance(source, Hypothesis | Definition) and _is_work(source):
                found.add(Ingredient("fact", name_of(source)))
        else:
            if counts and node.rule in _METHODS:
                found.add(Ingredient("method", node.rule))
            if counts and node.rule == "arithmetic" and relation_of(node.conclusion).sign != "=":
                summands = node.arguments[1] if len(node.arguments) > 1 else ()
                found.update(square for weight, facts in summands if not facts for square in squares_in(weight))
            general, points = _points(node)
            if not instance and isinstance(source_of(general), str):
                instance = " ; ".join(sorted(" ".join(sorted(o.atoms(_unindexed(point)))) for point in points))
            for premise in premises(node.arguments):
                body = relation_of(premise.conclusion).body
                aside = (
                    body.op in _CONDITIONS and body is not goal and is_side_condition(body) and premise.rule != "assume"
                )
                same = premise is general or _points(premise)[0] is general
                pending.append((premise, counts and (same or not aside), instance if same else ""))
    return frozenset(found), list(cited)
