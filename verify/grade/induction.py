"""Tells the hypothesis of an induction from an assumption, and looks for its base and its step. Entry: `Inductions`."""

from collections.abc import Sequence
from typing import NamedTuple

from verify.grade import outline as o
from verify.grade import prose
from verify.grade.argument import Argument, Flaw, Node, best
from verify.grade.lines import Line, Working
from verify.grade.relations import Relation
from verify.grade.texts import Prose
from verify.terms import INTEGER, Term
from verify.terms import build as b
from verify.terms.binding import ordered
from verify.terms.statements import Hypothesis


class _Induction(NamedTuple):
    hypothesis: Line
    variable: Term
    step: Relation


def _indices(relation: Relation) -> list[Term]:
    free = relation.body.free
    return [
        name for name in ordered(free) if name.sort is INTEGER and not any(name in other.sort.free for other in free)
    ]


class Inductions:
    """`lines` are those given, after a line for the hypothesis where only the words state it."""

    def __init__(self, claim: Relation, lines: list[Line], words: Sequence[Prose], working: Working) -> None:
        self._claim, self._words, self.lines = claim, words, lines
        supposed = [
            line for line in lines if isinstance(line.source, Hypothesis) and line.formula is line.source.formula
        ]
        self._found = [found for line in supposed if (found := self._stepped(line, lines[lines.index(line) + 1 :]))]
        if not self._found and lines and prose.mentions(words, "induct"):
            names = [name for line in lines for name in _indices(line.relation)]
            for hypothesis in self._versions(list(dict.fromkeys(names)), (0, -1)):
                line = Line(hypothesis, hypothesis.body, working.end, lines[0].place, "the inductive hypothesis")
                if found := self._stepped(line, lines):
                    self._found, self.lines = [found], [line, *lines]
                    break
        self.hypotheses = [found.hypothesis for found in self._found]
        self.steps = [found.step for found in self._found]

    def _versions(self, names: Sequence[Term], offsets: Sequence[int]) -> list[Relation]:
        """The claim, with one of these for its index."""
        pairs = [(own, name) for own in _indices(self._claim) for name in names]
        return [self._claim.at(own, b.shifted(name, offset)) for offset in offsets for own, name in pairs]

    @staticmethod
    def _stepped(hypothesis: Line, later: Sequence[Line]) -> _Induction | None:
        """The induction, if later lines speak of what the hypothesis says at the next index."""
        relation = hypothesis.relation
        for index in _indices(relation):
            step = relation.at(index, b.shifted(index, 1))
            if any(line.relation.atoms & (step.atoms - relation.atoms) for line in later):
                return _Induction(hypothesis, index, step)
        return None

    def _has_base(self, induction: _Induction, argument: Argument) -> bool:
        """The base is a matter of putting in a number, so it is enough that the student turns to it."""
        bases = [induction.hypothesis.relation.at(induction.variable, b.number(value)) for value in (0, 1, 2)]
        sides = [o.expansion(side) for base in bases if base.sign != "other" for side in base.body.args]
        for node in argument.nodes:
            relation = node.relation
            fixed = all(name.name != induction.variable.name for name in _indices(relation))
            sound = not node.has("slip", "assumed") and relation.sign != "other"
            if fixed and sound and any(o.expansion(side) in sides for side in relation.body.args):
                return True
        return prose.gives_a_base(self._words)

    def completed(self, argument: Argument, ending: Node | None, unwritten: Line) -> Node | None:
        """The claim, with each hypothesis that it rests on discharged if the induction is complete."""
        for induction in self._found:
            hypothesis = induction.hypothesis
            step = argument.reach(induction.step, unwritten)
            is_claim = any(map(hypothesis.relation.restates, self._versions([induction.variable], (0, -1))))
            if not is_claim and not (ending and hypothesis in ending.has("granted")):
                continue
            rest = () if is_claim or not ending else (ending,)
            whole = Node(self._claim, step.line if step else hypothesis, 0, (*rest, *filter(None, [step])), joined=True)
            whole.flaws = tuple(flaw for flaw in whole.flaws if flaw != ("granted", hypothesis))
            if not step or not self._has_base(induction, argument):
                whole.flaws += (Flaw("granted", hypothesis),)
            ending = whole if not ending or ending.has("granted") else best([ending, whole])
        return ending
