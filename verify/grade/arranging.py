"""Puts a student's statements in the order of their argument, one relation to a step. Entry: `arranged`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from verify.grade import outline as o
from verify.grade.relations import Relation, is_range, relation_of
from verify.terms import INTEGER, Op, Term
from verify.terms import build as b
from verify.terms.statements import Block, Declaration, Hypothesis, Import, Statement, Step


def arranged(items: Sequence[Statement], claims: Sequence[Relation], known: frozenset[Term]) -> list[Statement]:
    """`known` are the problem's own variables."""
    flat = list(_flattened(items, known))
    if not any(not is_range(premise) for claim in claims for premise in claim.premises):
        flat = _without_arrows(flat, claims)
    return _with_cases(flat)


def _flattened(items: Sequence[Statement], known: frozenset[Term]) -> Iterator[Statement]:
    """A claim comes after its proof. Only a true case, and a lemma with variables of its own, stay as blocks."""
    for item in items:
        if not isinstance(item, Block):
            yield from () if isinstance(item, Import) else (item,)
        elif item.kind == "axiom":
            for part in item.items:
                yield Hypothesis(part.formula, part.place, part.text) if isinstance(part, Step) else part
        elif item.kind == "theorem" and any(_is_general(part, known) for part in item.items):
            yield item
        elif item.kind == "theorem":
            yield from _flattened(sorted(item.items, key=lambda part: isinstance(part, Step)), known)
        elif item.kind == "case" and _opens_with_condition(item):
            yield replace(item, items=list(_flattened(item.items, known)))
        else:
            yield from _flattened(item.items, known)


def _is_general(item: Statement, known: frozenset[Term]) -> bool:
    if not isinstance(item, Declaration):
        return False
    return item.variable.sort is not INTEGER and item.variable not in known


def _opens_with_condition(block: Block) -> bool:
    """The base and the step of an induction may be called cases too, but divide nothing."""
    first = block.items[0] if block.items else None
    return isinstance(first, Hypothesis) and not is_range(first.formula) and block.title != ""


def _is_simple(formula: Term) -> bool:
    """Whether this reads as a condition, such as x ≥ 0 or a < b, rather than as a line of working."""
    relation = relation_of(formula)
    plain = len(relation.gap) <= 2 and not any(o.ATOMS[atom].weight for atom in relation.atoms)
    return plain or relation.sign == "other" or is_range(formula)


def _equivalence(step: Step) -> tuple[Relation, Term, Term] | None:
    relation = relation_of(step.formula)
    parts = relation.body.args
    if (
        relation.body.op is Op.AND
        and len(parts) == 2
        and parts[0].op is Op.IMPLIES
        and parts[0].args == parts[1].args[::-1]
    ):
        return relation, parts[0].args[0], parts[0].args[1]
    return None


def _without_arrows(items: Sequence[Statement], claims: Sequence[Relation]) -> list[Statement]:
    """In working, `A ⇒ B` states A and then B. A run of `⇔` that starts at the claim is read backwards."""
    result: list[Statement] = []
    run: list[tuple[Step, Term]] = []
    stated: set[Term] = set()

    def state(step: Step, relation: Relation, part: Term) -> Iterator[Step]:
        for conjunct in b.conjuncts(part):
            if conjunct not in stated:
                stated.add(conjunct)
                yield replace(step, formula=relation.closed(conjunct), readings=())

    def close_run() -> None:
        backwards = run and any(relation_of(run[0][1]).restates(claim) for claim in claims)
        if backwards:
            stated.discard(run[0][1])
        for step, part in run[::-1] if backwards else run:
            result.extend(state(step, relation_of(step.formula), part))
        run.clear()

    for item in items:
        if isinstance(item, Step) and (both := _equivalence(item)):
            run += [(item, both[1]), (item, both[2])]
            continue
        close_run()
        if isinstance(item, Step):
            relation = relation_of(item.formula)
            working = [premise for premise in relation.premises if not _is_simple(premise) or premise in stated]
            if working or relation.body.op is Op.AND:
                plain = replace(relation, premises=tuple(p for p in relation.premises if p not in working))
                result += (step for premise in working for step in state(item, plain, premise))
                stated.difference_update(b.conjuncts(relation.body))
                result += state(item, plain, relation.body)
                continue
            stated.add(relation.body)
        result.append(replace(item, items=_without_arrows(item.items, claims)) if isinstance(item, Block) else item)
    close_run()
    return result


def _with_cases(items: list[Statement]) -> list[Statement]:
    """`Suppose x ≥ 0. … Suppose x < 0. …` is a case split, though it does not say so."""
    supposed = [
        (position, _compared(item.formula))
        for position, item in enumerate(items)
        if isinstance(item, Hypothesis) and item.origin == "assume" and not is_range(item.formula)
    ]
    for _, subject in supposed:
        starts = [position for position, other in supposed if other == subject]
        blocks = [items[start:end] for start, end in zip(starts, [*starts[1:], len(items)], strict=True)]
        if subject and len(starts) > 1 and all(any(isinstance(item, Step) for item in block) for block in blocks):
            return [*items[: starts[0]], *(Block("case", "Case", block[0].place, items=block) for block in blocks)]
    return items


def _compared(formula: Term) -> list[str]:
    """The two sides of a comparison, in no order."""
    return (
        sorted(o.spelt(o.outline(side)) for side in formula.args)
        if len(formula.args) == 2 and not formula.height
        else []
    )
