"""The stock of facts: axioms, and lemmas that the tests prove from them. Entry: `Library`.

Each fact is one self-contained paragraph of a Markdown file here, in the document language. A fact under a heading
that ends in "(on request)" is used only by a method that names it; the others are matched against every step that
mentions their subject. A statement is read only when first needed, so a large library costs other steps nothing.
"""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from verify.read import read_text
from verify.terms import Op, Term
from verify.terms import build as b
from verify.terms.statements import Block, Declaration, Hypothesis, Step

FOLDER = Path(__file__).parent

# The files in the order in which they may use each other, each with the operators that make it relevant to a step.
SUBJECTS: dict[str, frozenset[Op]] = {
    "numbers": frozenset({Op.FLOOR, Op.INDEX, Op.IS_INTEGER}),
    "vectors": frozenset(),
    "sums": frozenset({Op.SUM}),
    "exponentials": frozenset({Op.EXP, Op.LOG}),
    "coordinates": frozenset({Op.SIMPLEX, Op.NORM_ONE, Op.NORM_INFINITY, Op.ENTRY, Op.ONES}),
    "sets": frozenset({Op.PROJECTION, Op.CLOSED, Op.CONVEX_SET}),
    "gradients": frozenset(),
    "functions": frozenset({Op.CONVEX, Op.STRONGLY_CONVEX, Op.SMOOTH, Op.LIPSCHITZ, Op.GRADIENT, Op.SUBDIFFERENTIAL}),
    "expectations": frozenset(),
    "games": frozenset({Op.GAME_VALUE}),
}
# What these files say of ℝᵈ is also offered for ℝ, which is the case d = 1.
_ALSO_ON_THE_LINE = ("sets", "gradients", "functions", "expectations")
_OPENING = re.compile(r"^(?:#+ (?P<heading>.*)|\*\*(?P<kind>Axiom|Lemma) \((?P<name>.*?)\)\.\*\*)", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Fact:
    """`source` is the paragraph, with its proof."""

    name: str
    subject: str
    is_axiom: bool
    on_request: bool
    source: str

    @cached_property
    def formula(self) -> Term:
        formula = _closure(self.source, self.name)
        _BY_FORMULA[formula] = self
        return formula

    @cached_property
    def formulas(self) -> tuple[Term, ...]:
        """The statement and, where there is one, its twin on the real line."""
        twin = self.source.replace(r"\mathbb{R}^d", r"\mathbb{R}")
        if self.subject not in _ALSO_ON_THE_LINE or twin == self.source or re.search(r"\bd\b", twin.split("*Proof")[0]):
            return (self.formula,)
        on_the_line = _closure(twin, self.name)
        _BY_FORMULA[on_the_line] = self
        return self.formula, on_the_line

    @property
    def axioms(self) -> list[str]:
        """The axioms that the fact rests on."""
        return [self.name] if self.is_axiom else recorded_axioms().get(self.name, [])


_BY_FORMULA: dict[Term, Fact] = {}


@cache
def recorded_axioms() -> dict[str, list[str]]:
    return dict(json.loads((FOLDER / "axioms.json").read_text(encoding="utf-8")))


def _closure(source: str, name: str) -> Term:
    """A paragraph's claims, for all values of its variables that meet its hypotheses."""
    [block] = read_text(source.split("*Proof")[0], file=name).items
    assert isinstance(block, Block), name
    formula = b.conjunction(*(item.formula for item in block.items if isinstance(item, Step)))
    for item in reversed(block.items):
        if isinstance(item, Hypothesis):
            formula = b.implies(item.formula, formula)
        elif isinstance(item, Declaration):
            formula = b.forall(item.variable, formula)
        elif not isinstance(item, Step):
            raise ValueError(f"the library's statement of '{name}' is not plain: {item}")
    if formula.free:
        raise ValueError(f"the library's statement of '{name}' leaves {sorted(map(repr, formula.free))} free")
    return formula


def _paragraphs(subject: str) -> Iterator[Fact]:
    text = (FOLDER / f"{subject}.md").read_text(encoding="utf-8")
    openings = list(_OPENING.finditer(text))
    on_request = False
    for opening, end in zip(openings, [*(later.start() for later in openings[1:]), len(text)], strict=False):
        if opening["heading"]:
            on_request = opening["heading"].endswith("(on request)")
        else:
            yield Fact(opening["name"], subject, opening["kind"] == "Axiom", on_request, text[opening.start() : end])


@cache
def all_facts() -> dict[str, Fact]:
    return {fact.name: fact for subject in SUBJECTS for fact in _paragraphs(subject)}


class Library:
    """The facts that a proof may use: all of them or, for proving a lemma itself, those that stand before it."""

    def __init__(self, before: str | None = None) -> None:
        names = list(all_facts())
        self.facts = {name: all_facts()[name] for name in names[: names.index(before) if before else None]}
        # What the lemma's proof names in “quotes” is at hand for it, even if that is only on request.
        self.cited = [name for name in self.facts if before and f"“{name}”" in all_facts()[before].source]

    def about(self, operators: Collection[Op]) -> list[Fact]:
        subjects = {subject for subject, marks in SUBJECTS.items() if not marks.isdisjoint(operators)}
        return [fact for fact in self.facts.values() if fact.subject in subjects and not fact.on_request]

    def stating(self, formula: Term) -> Fact | None:
        """The fact with this statement, among those whose statement has been read."""
        fact = _BY_FORMULA.get(formula)
        return fact if fact and fact.name in self.facts else None
