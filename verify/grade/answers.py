"""The mark for a `Find … such that` task: the student's values are put into each condition. Entry: `Answers`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from verify.check.document import steps_in
from verify.check.results import StepResult
from verify.grade import outline as o
from verify.grade import prose
from verify.grade.assignment import Answer, Problem
from verify.grade.findings import Assessment, prose_doubt, unread_doubt
from verify.grade.lines import Setting
from verify.grade.marks import Finding
from verify.kernel.claims import obligations
from verify.kernel.defined import opposite
from verify.prove import QUICK
from verify.terms import EXTREMA, RELATIONS, Kind, Op, SortError, Term, printing
from verify.terms import build as b
from verify.terms.binding import ordered, substitute, subterms
from verify.terms.sorts import fits
from verify.terms.statements import Block, Definition, Hypothesis, Place, Statement, Step, Unread

# Each of these leaves to the checker the very search that the task is about.
_OPEN_FORMS = EXTREMA | {Op.GAME_VALUE, Op.SOME, Op.PROJECTION, Op.SET}
Given = tuple[Term, Place]


def _equations(items: Sequence[Statement]) -> Iterator[tuple[Term, Term, Place]]:
    """Each equation, and for a chain `V = … = 1/7` its first side with each later one."""
    first = last = None
    for item in items:
        if isinstance(item, Block):
            yield from _equations(item.items)
        stated = (
            item.equations
            if isinstance(item, Definition)
            else (item.formula,)
            if isinstance(item, Step | Hypothesis)
            else ()
        )
        for formula in (part for whole in stated for part in b.conjuncts(whole)):
            while formula.op is Op.IMPLIES:
                formula = formula.args[1]
            if formula.op is Op.EQUAL:
                left, right = formula.args
                if left is last and first:
                    yield first, right, item.place
                first, last = first if left is last and first else left, right
                yield left, right, item.place


class Answers:
    def __init__(self, problem: Problem, setting: Setting) -> None:
        self.problem, self.setting = problem, setting
        self.unknowns = [declaration.variable for declaration in problem.unknowns]
        self._given = setting.variables.difference(self.unknowns)
        self._unsolved: set[Term] = set()
        for item in setting.scope.context:
            if isinstance(item, Definition) and not all(map(self._is_closed, item.equations)):
                self._unsolved.update(item.variables)

    def _is_closed(self, term: Term) -> bool:
        return term.free.isdisjoint(self._unsolved) and not any(node.op in _OPEN_FORMS for node in subterms(term))

    def _values(self, answer: Answer) -> dict[Term, list[Given]]:
        """Each closed form given for a name or a coordinate, in order. A value may use names that are given later."""
        values: dict[Term, list[Given]] = {}
        known: dict[Term, Term] = {}
        for _ in range(3):
            values.clear()
            for left, right, place in _equations(answer.items):
                pairs = zip(left.args, right.args, strict=True) if left.op is right.op is Op.VECTOR else [(left, right)]
                for name, value in (pair for one, other in pairs for pair in ((one, other), (other, one))):
                    whole = name.args[0] if name.op is Op.ENTRY else name
                    if whole.op is not Op.VARIABLE or whole in self._given or whole in value.free:
                        continue
                    value = substitute(value, known)
                    if value.free <= self._given and self._is_closed(value) and fits(value.sort, name.sort):
                        values.setdefault(name, []).append((value, place))
                        known.update({name: value} if name is whole else {})
                        break
        for unknown in self.unknowns:
            size = unknown.sort.dimensions[0] if len(unknown.sort.dimensions) == 1 else b.ZERO
            count = min(int(size.value), 1000) if size.op is Op.NUMBER else 0
            entries = [values.get(b.entry(unknown, b.number(i + 1))) for i in range(count)]
            if unknown not in values and entries and all(entries):
                last = [entry[-1] for entry in entries if entry]
                values[unknown] = [(b.make(Op.VECTOR, *(value for value, _ in last)), last[0][1])]
        return values

    def _check(self, condition: Step | Hypothesis, chosen: dict[Term, Term]) -> StepResult:
        formula = substitute(condition.formula, chosen)
        step = Step(formula, condition.place, condition.text, self.problem.claims[0].display)
        return self.setting.judge.for_an_answer().check(step, self.setting.scope)

    def _is_undefined(self, result: StepResult) -> bool:
        scope, needs = self.setting.scope, obligations(result.reading) if result.reading else []
        denials = (opposite(need) for need in needs if need.op in RELATIONS)
        return any(self.setting.judge.attempt(denial, scope).run(QUICK) for denial in denials)

    def assess(self, answer: Answer) -> Assessment:
        values = self._values(answer)
        chosen = {name: values[name][-1][0] for name in self.unknowns if name in values}
        assessment = Assessment("none", "")
        met = sum(self._meets(condition, chosen, values, assessment) for condition in self.problem.claims)
        total, missing = len(self.problem.claims), [name for name in self.unknowns if name not in chosen]
        assessment.share = Fraction(met, total)
        assessment.outcome = "full" if met == total else "partial" if met else "none"
        assessment.summary = f"The answer meets {met} of {total} condition{'s' * (total > 1)}."
        if missing:
            assessment.summary += f" No value in closed form was given for {', '.join(map(printing.text, missing))}."
            inline = [piece for piece in answer.prose if piece.kind != "display" and any(map(str.isdigit, piece.text))]
            for sentence in prose.sentences(answer.prose):
                if any(piece in inline for piece in sentence) and not prose.is_keyword(sentence):
                    assessment.doubts.append(
                        prose_doubt(sentence, "an answer may be given in prose, which is not read")
                    )
                    break
        if answer.items and any(name.sort.kind is Kind.FUNCTION for name in missing):
            message = "a sequence or a function is asked for, and such answers are not marked automatically"
            assessment.doubts.append(Finding(message, message))
        unread = [StepResult(item, "unread") for item in steps_in(answer.items) if isinstance(item, Unread)]
        assessment.results += unread
        assessment.doubts += map(unread_doubt, unread if met < total else ())
        for name in chosen:
            if len({o.spelt(o.expansion(value)) for value, _ in values[name]}) > 1:
                message = f"{printing.text(name)} is given different values; the last was marked"
                assessment.doubts.append(Finding(message, message, values[name][-1][1].line))
        assessment.mistakes, assessment.doubts = (
            list(dict.fromkeys(assessment.mistakes)),
            list(dict.fromkeys(assessment.doubts)),
        )
        return assessment

    def _meets(
        self, condition: Step, chosen: dict[Term, Term], values: dict[Term, list[Given]], into: Assessment
    ) -> bool:
        """A value outside its domain meets no condition. An open condition counts, provisionally."""
        names = [name for name in ordered(condition.formula.free) if name in self.unknowns]
        if any(name not in chosen for name in names):
            return False
        parts: list[Step | Hypothesis] = [
            item
            for item in self.problem.domain
            if item.formula.free & set(names) and item.formula.free & set(self.unknowns) <= set(chosen)
        ]
        doubts = []
        for part in [*parts, condition]:
            involved = [name for name in names if name in part.formula.free]
            place = values[involved[0]][-1][1] if involved else part.place
            given = ", ".join(printing.text(b.equal(name, chosen[name])) for name in involved)
            try:
                result = self._check(part, chosen)
            except SortError:
                into.mistakes.append(Finding(given, f"this does not fit {part.text}", place.line, given))
                return False
            # A repair would hand over the answer.
            result.statement, result.find_repairs = replace(result.statement, place=place), tuple
            wanted = printing.text(part.formula)
            if part is condition or result.verdict != "proved":
                into.results.append(result)
            shown = ",\\quad ".join(printing.latex(b.equal(name, chosen[name])) for name in involved)
            key = " ".join([part.text, *(o.spelt(o.expansion(chosen[name])) for name in involved)])
            if result.verdict == "refuted":
                into.mistakes.append(Finding(key, f"this does not meet {wanted}", place.line, given, shown))
                into.roles[result] = "slip"
                return False
            if result.verdict != "proved":
                if self._is_undefined(result):
                    into.mistakes.append(Finding(key, "this is undefined", place.line, given, shown))
                    return False
                doubts.append(Finding(key, f"it was not settled whether this meets {wanted}", place.line, given, shown))
            into.roles[result] = "counted"
        into.doubts += doubts
        return True
