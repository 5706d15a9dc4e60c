"""Turns the clauses of a sentence into hypotheses, one for each relation. Entry: `state`, `remember`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from verify.read import notation as marks
from verify.read.binders import binding, for_all
from verify.read.clauses import Clause, names_of, subjects
from verify.read.context import Context, Reading
from verify.read.errors import Misread
from verify.read.nodes import FORMULAS, Node, members, names_in, spanning
from verify.read.properties import ADJECTIVES, PREPOSITIONS
from verify.read.scope import Range
from verify.read.translation import free_ranges, surely
from verify.terms import Op, Term, build
from verify.terms.binding import substitute
from verify.terms.statements import Hypothesis

Origin = Literal["let", "assume", "choose"]


@dataclass
class Manner:
    """How a sentence states what it does. What prose states is `informal`."""

    origin: Origin
    informal: bool = False


def runs(node: Node) -> list[Node]:
    """The members of a list, with x_1, …, x_T as one."""
    found: list[list[Node]] = []
    dotted = {kid.text for kid, after in zip(node.kids, node.kids[1:], strict=False) if after.kind == "dots"}
    for kid in members(node):
        if found and (kid.kind == "dots" or (kid.text in dotted and kid.text == found[-1][0].text)):
            found[-1].append(kid)
        else:
            found.append([kid])
    return [run[0] if len(run) == 1 else spanning("list", run) for run in found]


def description(clause: Clause) -> list[Node]:
    """What the words of a clause say, as nodes of the kind `is`."""
    if not any(word.text in ADJECTIVES | PREPOSITIONS or word.kind != "say" for word in clause.words):
        return []
    words = [word for word in clause.words if word.text != "natural"]
    about = runs(subjects(clause.node))
    return [Node("is", "", [run, *words], run.start, max(run.end, words[-1].end)) for run in about]


def _atoms(context: Context, clause: Clause) -> Iterator[tuple[Node, str]]:
    node, written = clause.node, context.written
    if node.kind == "chain":
        for number in range(0, len(node.kids) - 1, 2):
            left, sign, right = node.kids[number : number + 3]
            for run in runs(left):
                yield (
                    spanning("chain", [run, sign, right]),
                    f"{written(run)} {written(sign) or sign.text} {written(right)}",
                )
    elif node.kind in FORMULAS:
        yield node, written(node)
    for said in description(clause):
        words = (word.text if word.kind == "say" else written(word) for word in said.kids[1:])
        yield said, f"{written(said.kids[0])} is {' '.join(words)}"


def roots(clauses: Sequence[Clause]) -> list[Node]:
    return [clause.quantified(node) for clause in clauses for node in (clause.node, *description(clause))]


def _parts(formula: Term) -> list[Term]:
    """The conjuncts of a formula, each under its own copy of the quantifiers around it."""
    if formula.op is Op.AND:
        return [part for arg in formula.args for part in _parts(arg)]
    if formula.op is Op.FORALL:
        variable, body = formula.args
        within, body = body.args if body.op is Op.IMPLIES else (build.TRUE, body)
        return [build.forall(variable, part, within) for part in _parts(body)]
    return [formula]


def _fix(context: Context, ranges: list[Range], node: Node, manner: Manner) -> dict[Term, Term]:
    """Makes each free index of an assumption one value, in its range."""
    values: dict[Term, Term] = {}
    place, scope = context.place(node), context.scope
    for index, condition in ranges:
        values[index] = scope.declare(index.name, index.sort, place, fixed=True).variable
        context.free.pop(index.name, None)
        for part in build.conjuncts(substitute(condition or build.TRUE, values)):
            scope.emit(Hypothesis(part, place, f"{index.name} is in its range", "let", manner.informal))
    return values


def state(context: Context, clause: Clause, manner: Manner, fixing: bool = True) -> None:
    if clause.node.kind not in FORMULAS and not description(clause) and manner.origin != "let":
        raise Misread(f"{context.written(clause.node)} states nothing", "Write a relation.", clause.node.start)
    reach = "".join(f" for all {context.written(binder)}" for binder in clause.binders)
    for node, text in _atoms(context, clause):
        if manner.origin != "assume" or manner.informal or not fixing:
            scripts = (name.sub or name.sup for name in names_in(node))
            context.loose = {letter for script in scripts if script for letter in marks.index_letters(script)}
            context.loose |= set(context.inference.coordinates) if context.loose != {"t"} else set()
        formula = context.formula(clause.quantified(node))
        ranges = free_ranges(context, formula)
        if ranges and fixing and manner.origin == "assume" and not manner.informal:
            formula = substitute(formula, _fix(context, ranges, node, manner))
        elif ranges:
            formula = for_all(ranges, formula)
        for part in _parts(formula):
            hypothesis = Hypothesis(
                surely(context, part, node.start), context.place(node), text + reach, manner.origin, manner.informal
            )
            context.scope.emit(hypothesis, informal=manner.informal)
    misgivings(context, clause.node)


def misgivings(context: Context, node: Node) -> None:
    """A hypothesis is taken one way only, so where it has two readings it must not help to refute."""
    line = context.place(node).line
    for other in context.choices.values():
        context.doubts.append(f"line {line} could also be read {other}; add brackets")
    for doubt in context.doubts:
        context.scope.suspect(frozenset(names_of(node)), doubt)
    context.choices, context.doubts = {}, []


def remember(reading: Reading, binders: list[Node], uses: list[Node]) -> None:
    """Keeps the range that a sentence gave each letter, for the claims that leave it free."""
    named = [binder for binder in binders if not marks.has_dots(binder.kids[0])]
    for count in range(len(named), 0, -1):
        try:
            with (
                reading.scope.attempt(named[0].start),
                binding(Context(reading, [*uses, *named]), named[:count]) as ranges,
            ):
                reading.scope.frame.ranges.update({given.variable.name: given for given in ranges})
            return
        except Misread:
            continue
