"""The mark for a `Show that` task. Entry: `Derivations`, which measures the model solution and then marks answers."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from verify.check.results import StepResult
from verify.grade import effort, likeness, prose
from verify.grade import outline as o
from verify.grade.argument import Argument, Node, Yardstick, best
from verify.grade.arranging import arranged
from verify.grade.assignment import Answer, Problem
from verify.grade.effort import NOTICEABLE, Ingredient
from verify.grade.findings import Assessment, doubt_about, finding, prose_doubt, unread_doubt
from verify.grade.induction import Inductions
from verify.grade.lines import Line, Setting, Working
from verify.grade.marks import Finding, Outcome
from verify.grade.relations import Relation, relation_of
from verify.grade.texts import Prose
from verify.kernel.defined import opposite
from verify.prove import QUICK, STEADY
from verify.terms import RELATIONS, Term
from verify.terms import build as b
from verify.terms.binding import ordered
from verify.terms.statements import Statement, Step

_MOST_WAYS = 64
_RANK: dict[Outcome, int] = {"none": 0, "partial": 1, "slip": 2, "full": 3}


@dataclass
class Measure:
    """What is known of a claim before any answer is read. `landmarks` and `ingredients` tell progress from padding."""

    claim: Step
    yardstick: Yardstick = Yardstick()
    landmarks: list[Relation] = field(default_factory=list)
    ingredients: frozenset[Ingredient] = frozenset()

    @property
    def relation(self) -> Relation:
        return relation_of(self.claim.formula)


@dataclass
class Verdict:
    """On one claim, in one case. `counted` are the lines that earn the mark."""

    outcome: Outcome
    summary: str
    counted: list[Node] = field(default_factory=list)
    doubts: list[Finding] = field(default_factory=list)

    @property
    def merit(self) -> tuple[int, bool]:
        return _RANK[self.outcome], not self.doubts


class Derivations:
    def __init__(self, problem: Problem, setting: Setting) -> None:
        self.problem, self.setting = problem, setting
        self.measures = [Measure(claim) for claim in problem.claims]
        model = self._working(problem.model or Answer([], []))
        if problem.model and any(line.verdict == "open" for line in model.lines):
            setting.patient = True
            model = self._working(problem.model)
        for measure in self.measures:
            self._measure(measure, model)

    def _working(self, answer: Answer) -> Working:
        claims = [measure.relation for measure in self.measures]

        def is_announced(item: Statement) -> bool:
            stated = isinstance(item, Step) and any(relation_of(item.formula).key == claim.key for claim in claims)
            return stated and item is not answer.items[-1] and prose.announces(answer.prose, item.place.start)

        items = [item for item in answer.items if not is_announced(item)]
        working = Working(self.setting, claims, arranged(items, claims, self.setting.variables))
        working.announced = len(items) < len(answer.items)
        return working

    def _measure(self, measure: Measure, model: Working) -> None:
        """With no model solution, a step may do all but one move of the prover's own proof."""
        alone = model.prove(measure.claim.formula, self.setting.scope, stages=QUICK + STEADY)
        words = self.problem.model.prose if self.problem.model else []
        verdict, direct = self._claim(measure, model, words), False
        if verdict.outcome != "full":
            measure.yardstick = Yardstick(direct=True)
            direct = (again := self._claim(measure, model, words)).outcome == "full"
            verdict = again if direct else verdict
        nodes = list(dict.fromkeys(node for end in verdict.counted for node in end.needed))
        total = sum(node.size for node in nodes)
        whole = effort.size(alone[0]) + effort.algebra(measure.relation.atoms) if alone else max(total, 6)
        closing = [node.size for node in nodes if node.relation.restates(measure.relation) and node.leans]
        largest = max((node.size for node in nodes), default=whole / 2)
        measure.yardstick = Yardstick(largest, max(closing, default=0), whole, direct)
        measure.landmarks = [node.relation for node in nodes if node.work >= NOTICEABLE]
        measure.ingredients = frozenset(item for node in nodes for item in node.shows).union(alone[0] if alone else ())

    def assess(self, answer: Answer) -> Assessment:
        working = self._working(answer)
        verdicts = [self._claim(measure, working, answer.prose) for measure in self.measures]
        worst = min(verdicts, key=lambda verdict: verdict.merit)
        counted = list(dict.fromkeys(node for found in verdicts for end in found.counted for node in end.needed))
        doubts = [doubt for verdict in verdicts for doubt in verdict.doubts]
        slips = list(dict.fromkeys(line for node in counted for line in node.has("slip")))
        outcome, summary = worst.outcome, worst.summary
        if outcome == "none" and any(verdict.outcome != "none" for verdict in verdicts):
            outcome, summary = "partial", "Only a part of the claim is shown."
        elif outcome == "slip" and len(slips) > 1:
            outcome, summary = "partial", _several(slips)
        if outcome != "full":
            doubts += self._what_was_missed(working, answer, counted, outcome)
        wrong = slips or [line for line in working.lines if line.verdict == "refuted" and outcome != "full"][:1]
        roles = {node.line.source: "counted" for node in counted if node.line.verdict != "refuted"}
        roles |= {
            node.line.source: "carried" for node in counted if node.has("slip") and node.line.verdict == "refuted"
        }
        roles |= {line.source: "slip" for line in wrong}
        steps = {source: role for source, role in roles.items() if isinstance(source, StepResult)}
        mistakes = [finding(line, "this is false") for line in wrong]
        return Assessment(
            outcome, summary, mistakes, list(dict.fromkeys(doubts)), list(working.results.values()), steps
        )

    def _what_was_missed(
        self, working: Working, answer: Answer, counted: list[Node], outcome: Outcome
    ) -> Iterator[Finding]:
        """Points are being withheld, so a person must see whatever the checker could not follow."""
        yield from map(unread_doubt, working.unread)
        claims = [measure.relation for measure in self.measures]
        unsettled = [line for line in working.lines if line.verdict == "open"] if outcome != "slip" else []
        yield from (doubt_about(line) for line in unsettled if not any(map(line.relation.restates, claims)))
        lines = [line for line in working.lines if not any(line.relation.key == claim.key for claim in claims)]
        explained = [line.place.start for line in lines] + [node.line.place.start for node in counted]
        if outcome != "slip" and (words := prose.argument_in(answer.prose, explained)):
            yield prose_doubt(words)

    def _claim(self, measure: Measure, working: Working, words: Sequence[Prose]) -> Verdict:
        """The better of the lines outside all cases, and the worst of the cases."""
        outside = [line for line in working.lines if not line.case]
        verdict = self._lines(measure, working, outside, words)
        paths = list(dict.fromkeys(line.case for line in working.lines if line.case))
        cases = [path for path in paths if not any(path < other for other in paths)]
        if verdict.merit == (3, True) or not cases:
            return verdict
        closes = any(line.relation.key == measure.relation.key for line in working.lines[-1:])
        each = [
            self._lines(measure, working, [line for line in working.lines if line.case <= case], words, closes)
            for case in cases
        ]
        worst = min(each, key=lambda verdict: verdict.merit)
        split = replace(worst, counted=[node for case in each for node in case.counted])
        split.doubts = [doubt for case in each for doubt in case.doubts]
        if any(case.counted for case in each):
            if not self._cover(cases, measure, working):
                split.outcome, split.summary = "partial" if cases[1:] else "none", "The cases do not cover everything."
            elif worst.outcome == "none":
                split.outcome, split.summary = "partial", "One of the cases is not argued."
                case = cases[each.index(worst)]
                lines = [line for line in working.lines if line.case == case]
                split.doubts.append(finding(lines[-1], "this case is stated without an argument; it may need none"))
        return max((verdict, split), key=lambda verdict: verdict.merit)

    def _cover(self, cases: Sequence[frozenset[Term]], measure: Measure, working: Working) -> bool:
        """Whether the cases leave nothing out: each way to fail all of them is absurd."""
        if len(cases) == 1:
            return working.is_plain(b.conjunction(*ordered(cases[0])), self.setting.scope)
        either = b.disjunction(*(b.conjunction(*ordered(case)) for case in cases))
        if working.prove(measure.relation.closed(either), self.setting.scope):
            return True
        if (
            not all(condition.op in RELATIONS for case in cases for condition in case)
            or math.prod(map(len, cases)) > _MOST_WAYS
        ):
            return False
        ways = (b.implies(b.conjunction(*map(opposite, way)), b.FALSE) for way in product(*map(ordered, cases)))
        return all(
            working.prove(measure.relation.closed(way), self.setting.scope, stages=QUICK + STEADY) for way in ways
        )

    def _lines(
        self, measure: Measure, working: Working, lines: list[Line], words: Sequence[Prose], closes: bool = False
    ) -> Verdict:
        """`closes` says that the claim is drawn after these lines, though not among them."""
        verdict = self._in_order(measure, working, lines, words, closes)
        from_the_claim = working.announced or (len(lines) > 1 and lines[0].relation.restates(measure.relation))
        if verdict.outcome != "full" and from_the_claim and prose.works_backwards(words):
            backwards = self._in_order(measure, working, lines[::-1], words, closes=True)
            return max((verdict, backwards), key=lambda verdict: verdict.merit)
        return verdict

    def _in_order(
        self, measure: Measure, working: Working, lines: list[Line], words: Sequence[Prose], closes: bool
    ) -> Verdict:
        claim, yardstick = measure.relation, measure.yardstick
        inductions = Inductions(claim, lines, words, working)
        argument = Argument(working, inductions.lines, [claim, *inductions.steps], yardstick, inductions.hypotheses)
        last = lines[-1] if lines else None
        scope = (
            last.scope.with_entry(working.entry_of[last.source])
            if last and last.source in working.entry_of
            else working.end
        )
        unwritten = Line(claim, measure.claim.formula, scope, (last or measure.claim).place, measure.claim.text)
        progress = [node for node in argument.nodes if self._is_progress(node, measure)]
        ending = inductions.completed(argument, argument.reach(claim, unwritten), unwritten)
        unsound = not ending or ending.has("restated", "assumed")
        if unsound and last and progress and (closes or (not ending and prose.concludes(words, last.place.end))):
            ending = best([ending, inductions.completed(argument, argument.explain(unwritten), unwritten)])
        if not ending and not progress:
            wrong = (n for n in argument.nodes if n.line.verdict == "refuted" and not n.has("restated", "assumed"))
            progress = [node for node in wrong if self._is_a_near_miss(node.line, measure)]
        return self._verdict(measure, ending, progress, bool(inductions.hypotheses))

    def _is_progress(self, node: Node, measure: Measure) -> bool:
        """Whether a sound line does work that the model solution, or the prover's own proof, also has to do."""
        relation = node.relation
        if node.has("assumed", "restated", "slip") or node.work < NOTICEABLE or not relation.gap:
            return False
        if any(relation.restates(mark) or o.ratio(relation.expanded, mark.expanded) for mark in measure.landmarks):
            return True
        if o.ratio(relation.expanded, measure.relation.expanded):
            return True
        known = [measure.relation, *measure.landmarks]
        near = any(relation.parts & mark.parts for mark in known)
        if any(item.instance.strip(" ;") or near for item in node.shows & measure.ingredients):
            return node.size >= NOTICEABLE
        sides = [side for side in measure.relation.sides if o.atoms(side)]
        opened = [atom for atom in relation.atoms if any(atom in mark.atoms for mark in known)]
        works_on_a_side = any(side in sides for side in relation.sides)
        if relation.sign == "=":
            return works_on_a_side or effort.algebra(opened) > 1
        return self._is_a_fair_bound(node, measure.relation)

    def _is_a_fair_bound(self, node: Node, claim: Relation) -> bool:
        """Whether the line bounds one side of the claim, and not so crudely that the rest has become false."""
        if claim.sign in ("=", "other") or node.relation.sign == "other":
            return False
        (larger, smaller), (above, below) = (
            r.body.args if r.descends else r.body.args[::-1] for r in (claim, node.relation)
        )
        rests = [b.at_most(above, larger)] if o.outline(below) == o.outline(smaller) else []
        rests += [b.at_most(smaller, below)] if o.outline(above) == o.outline(larger) else []
        closed = (
            claim.closed(rest)
            for rest in rests
            if o.atoms(o.outline(rest.args[0])) and o.atoms(o.outline(rest.args[1]))
        )
        return any(not self.setting.judge.counterexample(rest, node.line.scope, "quick")[0] for rest in closed)

    def _is_a_near_miss(self, line: Line, measure: Measure) -> bool:
        """Whether a false line is a real step gone wrong, rather than something convenient."""
        relation = line.relation
        if any(
            likeness.resembles(relation, mark) and all(relation.sides) >= all(mark.sides) for mark in measure.landmarks
        ):
            return True
        return likeness.shares_a_part(relation, measure.relation) and likeness.simplifies(relation, measure.relation)

    def _verdict(self, measure: Measure, ending: Node | None, progress: list[Node], inducts: bool) -> Verdict:
        doubts = [doubt_about(line) for node in progress for line in node.has("doubt")]
        if ending is None or ending.has("granted"):
            summary = "The induction is not completed." if ending else "The work stops short of the claim."
            if progress:
                return Verdict("partial", summary, progress, doubts)
            return Verdict("none", "No step leads towards the claim.")
        if assumed := ending.has("assumed"):
            source = assumed[0].source
            line = source.place.line if source else assumed[0].place.line
            return Verdict("none", f"The claim rests on line {line}, which is assumed and not shown.")
        if restated := ending.has("restated"):
            if progress:
                return Verdict(
                    "partial",
                    "The claim is stated, but the work does not reach it.",
                    progress,
                    [*doubts, _jump(restated[0])],
                )
            return Verdict("none", f"Line {restated[0].place.line} only states the claim; no step leads to it.")
        needed, slips, jumps = ending.needed, ending.has("slip"), ending.has("jump")
        doubts = [doubt_about(line) for line in ending.has("doubt")]
        if slips:
            missed = [line for line in slips if self._is_a_near_miss(line, measure)]
            wild = [line for line in slips if line not in missed and _is_wild(line.relation, measure.relation)]
            if wild or not (progress or missed):
                summary = f"The claim rests on line {(wild or slips)[0].place.line}, which is false."
                sound = [node for node in progress if not likeness.is_evident(node.relation)]
                return Verdict("partial" if sound else "none", summary, sound)
            if len(slips) > 1:
                return Verdict("partial", _several(slips), needed, doubts)
            summary = f"One slip, on line {slips[0].place.line}; the rest follows from it."
            return Verdict("slip", summary, needed, [*doubts, *map(_jump, jumps)])
        if jumps := jumps or ([] if inducts else self._lone_step(measure, ending)):
            sound = [node for node in progress if not any(line in jumps for line in (node.line, *node.has("jump")))]
            summary = f"Line {jumps[0].place.line} is correct, but does too much at once."
            return Verdict("partial" if sound else "none", summary, sound, [*doubts, *map(_jump, jumps)])
        if doubts and not any(not node.has("doubt") for node in progress):
            return Verdict("partial", "The derivation rests on a step that was not settled.", needed, doubts)
        return Verdict("full", "A complete derivation.", needed, doubts)

    def _lone_step(self, measure: Measure, ending: Node) -> list[Line]:
        """The line that does all the work, if that is more than any step of the model's and it shows none of it."""
        heaviest = max(ending.needed, key=lambda node: node.size)
        if ending.work - heaviest.size >= NOTICEABLE or heaviest.size <= measure.yardstick.largest + 0.5:
            return []
        shown = heaviest.line.case or likeness.simplifies(heaviest.relation, measure.relation)
        return [] if shown else [heaviest.line]


def _is_wild(relation: Relation, claim: Relation) -> bool:
    """Whether a false line, such as 1 = 0 or ab = 0, sets something equal to a number where there are variables."""
    constant = [not o.atoms(side) for side in relation.sides]
    return bool(claim.atoms) and (
        all(constant) or (any(constant) and not any(o.ATOMS[a].weight for a in relation.atoms))
    )


def _jump(line: Line) -> Finding:
    return finding(line, "this is a much larger jump than any in the model solution")


def _several(slips: Sequence[Line]) -> str:
    lines = list(dict.fromkeys(str(line.place.line) for line in slips))
    return f"There are {len(slips)} separate slips, on line{'s' * (len(lines) > 1)} {', '.join(lines)}."
