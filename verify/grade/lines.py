"""Checks an answer along the path of `verify check`, and decides what it may take for granted. Entry: `Working`.

A sentence of the student's is granted if it repeats the problem, names something that plainly exists, or opens a
case. Any other is an assumption, and becomes a line that nothing may rest on.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from verify.check.closing import variables_of
from verify.check.document import Walk
from verify.check.results import StepResult
from verify.check.scope import Entry, Scope
from verify.grade import effort
from verify.grade import outline as o
from verify.grade.effort import Ingredient
from verify.grade.judging import ClassJudge
from verify.grade.relations import Relation, is_range, is_side_condition, relation_of
from verify.kernel import Theorem, TooLarge
from verify.kernel.claims import obligations
from verify.kernel.normal import alpha
from verify.prove import QUICK, STEADY, Stage
from verify.terms import INTEGER, Op, SortError, Term
from verify.terms import build as b
from verify.terms.binding import body_at, ordered, substitute, subterms
from verify.terms.statements import Block, Declaration, Definition, Hypothesis, Place, Statement, Step

_NEAREST = 24
Proof = tuple[frozenset[Ingredient], list[object]]


@dataclass(eq=False)
class Line:
    """One relation of an answer. `source` is its verdict, or the sentence that assumed it.

    `relation` has the student's own names written out, and `case` holds the conditions under which it is stated.
    """

    relation: Relation
    formula: Term
    scope: Scope
    place: Place
    text: str
    source: StepResult | Hypothesis | Definition | None = None
    case: frozenset[Term] = frozenset()

    @property
    def verdict(self) -> str:
        if isinstance(self.source, StepResult):
            return self.source.verdict
        return "unwritten" if self.source is None else "assumed"


@dataclass
class Setting:
    """A problem's context, checked once for all its answers. It is `patient` if even the model's last step is hard."""

    judge: ClassJudge
    scope: Scope
    results: list[StepResult]
    sources: dict[object, object] = field(default_factory=dict)
    patient: bool = False

    @classmethod
    def of(cls, context: Sequence[Statement], judge: ClassJudge) -> Setting:
        results: list[StepResult] = []
        scope = Walk(judge, results.append)._items(context, Scope())
        setting = cls(judge, scope, results)
        for entry in scope.since(Scope()):
            setting.sources.update(dict.fromkeys(filter(None, (entry.theorem, entry.assumed)), entry.statement))
        return setting

    @cached_property
    def variables(self) -> frozenset[Term]:
        return frozenset(name for entry in self.scope.lasting for name in variables_of(entry))

    @cached_property
    def facts(self) -> list[Term]:
        """What the problem gives: its hypotheses, the equations of its definitions, and the steps of its statement."""
        context = self.scope.context
        return [
            *(item.formula for item in context if isinstance(item, Hypothesis)),
            *(equation for item in context if isinstance(item, Definition) for equation in item.equations),
            *(result.reading for result in self.results if result.reading and not result.within),
        ]

    @cached_property
    def _positive(self) -> frozenset[str]:
        """The names that the problem bounds below by a number, or defines."""
        relations = [relation_of(fact) for fact in self.facts]
        bounded = (r.atoms for r in relations if r.sign in (">=", ">") and len(r.atoms) <= 2)
        defined = (o.atoms(r.sides[0]) for r in relations if r.sign == "=")
        return frozenset().union(*bounded, *defined)

    def _is_positive(self, factor: o.Factor) -> bool:
        """Whether a reader would multiply an inequality by this without a second thought."""
        return factor[1] > 0 and all(
            exponent.numerator % 2 == 0
            or exponent.denominator > 1
            or atom in self._positive
            or o.ATOMS[atom].never_negative
            for atom, exponent in factor[0]
        )

    def combination(
        self, relation: Relation, facts: Sequence[Relation], deep: bool = False, exact: bool = False
    ) -> list[int] | None:
        """The positions of facts whose multiples add up to the relation.

        With `deep`, all are first multiplied out. With `exact`, they may only be added and subtracted.
        """

        def form(of: Relation) -> o.Outline:
            return of.expanded if deep else of.gap

        def allowed(position: int, factor: o.Factor) -> bool:
            if exact and (factor[0] or abs(factor[1]) != 1):
                return False
            return facts[usable[position]].sign == "=" or self._is_positive(factor)

        signs = (relation.sign,) if relation.sign in ("=", "other") else ("=", ">=", ">")
        usable = [position for position, fact in enumerate(facts) if fact.sign in signs and form(fact)]
        usable.sort(key=lambda position: -len(facts[position].atoms & relation.atoms))
        del usable[2 * _NEAREST :]
        found = (
            o.combination(form(relation), [form(facts[k]) for k in usable], allowed)
            if usable and form(relation)
            else None
        )
        chosen = [usable[position] for position in found or ()]
        return chosen if found and (relation.sign != ">" or any(facts[k].sign == ">" for k in chosen)) else None

    def repeats(self, relation: Relation) -> bool:
        factors = (o.ratio(relation.gap, relation_of(fact).gap) for fact in self.facts)
        return any(factor and not factor[0] for factor in factors)


class Working(Walk):
    """`lines` are in the order of the argument, and `unread` holds what was not understood."""

    def __init__(self, setting: Setting, claims: Sequence[Relation], items: Sequence[Statement]) -> None:
        judge = setting.judge.for_an_answer()
        judge.premises, judge.is_claim = self._premises, self._is_claim
        super().__init__(judge, self._note)
        self.setting, self.claims, self._known = setting, claims, setting.variables
        self.lines: list[Line] = []
        self.unread: list[StepResult] = []
        self.entry_of: dict[object, Entry] = {}
        self.announced = False
        self._sources = dict(setting.sources)
        self._names: dict[Term, Term] = {}
        self._own: dict[Term, list[Term]] = {}
        self._conditions: dict[Block, list[Term]] = {}
        self._smuggled: dict[Term, Definition | Hypothesis] = {}
        self._absurd: Hypothesis | None = None
        self.end = self._items(items, setting.scope)

    def _is_claim(self, formula: Term) -> bool:
        stated = (alpha(claim.closed(claim.body)) for claim in self.claims)
        return not self.setting.patient and alpha(formula) in stated

    def _premises(self, formula: Term) -> list[object]:
        relation = self.relation(formula)
        earlier = [line for line in self.lines[-_NEAREST:] if line.verdict == "proved" and line.case <= self._case()]
        for deep in (False, True):
            if found := self.setting.combination(relation, [line.relation for line in earlier], deep):
                return [earlier[position].source for position in found]
        return []

    def _source_of(self, theorem: Theorem) -> object:
        source = self._sources.get(theorem)
        if source is None and theorem.rule == "assume":
            fact = self.judge.library.stating(theorem.conclusion)
            return fact.name if fact else self._sources.get(theorem.conclusion)
        return source

    def read_proof(self, theorem: Theorem, citable: Callable[[object], bool]) -> Proof:
        """Using a sentence of one's own, to write out a name or within a case, is no work."""

        def source_of(part: Theorem) -> object:
            source = self._source_of(part)
            return None if isinstance(source, StepResult) and part.rule != "assume" and not citable(source) else source

        found, cited = effort.ingredients_of(theorem, source_of)
        own = {
            effort.name_of(item)
            for item in cited
            if isinstance(item, Definition | Hypothesis) and item in self.entry_of
        }
        return frozenset(item for item in found if item.name not in own), cited

    def prove(
        self,
        formula: Term,
        scope: Scope,
        using: Callable[[object], bool] | None = None,
        stages: Sequence[Stage] = QUICK,
    ) -> Proof | None:
        """A proof from the statements that `using` admits, false ones too if it says so. It gives no verdict."""
        try:
            attempt = self.judge.attempt(
                formula, scope, lambda entry: using(entry.statement) if using else entry.verdict == "proved"
            )
            theorem = None if attempt.provisos and formula.op is Op.EXISTS else attempt.run(stages)
        except (RecursionError, TooLarge, SortError):
            return None
        offered = {entry.statement for entry in attempt.entries}
        return self.read_proof(theorem, offered.__contains__) if theorem else None

    def is_plain(self, formula: Term, scope: Scope, most: float = 1) -> bool:
        """Whether the formula needs no argument: it follows in one move, and is not what was to be shown."""
        relation = self.relation(formula)
        if any(relation.restates(claim) for claim in self.claims):
            return False
        proof = self.prove(formula, scope, stages=QUICK + STEADY if formula.op in (Op.OR, Op.EXISTS) else QUICK)
        hard = proof is None or any(
            item.kind == "square" or (item.kind == "lemma" and not is_side_condition(formula)) for item in proof[0]
        )
        return (
            proof is not None and not hard and effort.size(item for item in proof[0] if item.kind != "method") <= most
        )

    def relation(self, formula: Term) -> Relation:
        return relation_of(
            _applied(substitute(formula, self._names)) if not formula.free.isdisjoint(self._names) else formula
        )

    def _case(self) -> frozenset[Term]:
        return frozenset(condition for block in self._blocks for condition in self._conditions.get(block, ()))

    def _note(self, result: StepResult) -> None:
        if not isinstance(result.statement, Step) or result.scope is None:
            self.unread.append(result)
            return
        formula = result.reading or result.statement.formula
        relation, given = self.relation(formula), relation_of(formula)
        open_premises = [
            p for p in given.premises if not is_range(p) and not self._is_given(p, result.scope, given.bound)
        ]
        line = Line(
            relation, formula, result.scope, result.place, result.text, result, self._case() | set(open_premises)
        )
        smuggled = [self._smuggled[name] for name in ordered(formula.free) if name in self._smuggled]
        if smuggled or (self._absurd and result.verdict != "proved"):
            line.source = smuggled[0] if smuggled else self._absurd
        self.lines.append(line)

    def _is_given(self, formula: Term, scope: Scope, bound: Sequence[Term] = ()) -> bool:
        """Whether a condition is the problem's own, or concerns only variables that the claim does not."""
        in_claim = {variable.name for claim in self.claims for variable in claim.bound}
        if (local := formula.free & set(bound)) and not any(variable.name in in_claim for variable in local):
            return True
        stated = [p for claim in self.claims for p in claim.premises]
        if relation_of(formula).key in {relation_of(premise).key for premise in stated}:
            return True
        facts = [p for p in stated if {v.name for v in p.free} & {v.name for v in formula.free}]
        return self.is_plain(b.implies(b.conjunction(*facts), formula), scope)

    def _entries(self, item: Statement, scope: Scope) -> list[Entry]:
        if isinstance(item, Declaration) and item.variable in self._known:
            return []
        if isinstance(item, Definition) and not self._known.isdisjoint(item.variables):
            stated = (Hypothesis(equation, item.place, item.text) for equation in item.equations)
            return [entry for hypothesis in stated for entry in self._entries(hypothesis, scope)]
        if isinstance(item, Hypothesis) and self._repeats(item, scope):
            return []
        entries = super()._entries(item, scope)
        for entry in () if isinstance(item, Block) else entries:
            self.entry_of[entry.statement] = entry
            for key in filter(None, (entry.theorem, entry.assumed)):
                self._sources.setdefault(key, entry.statement)
        if isinstance(item, Declaration):
            self._own[item.variable] = []
        elif isinstance(item, Definition):
            self._define(item, scope)
        elif isinstance(item, Hypothesis) and not self._grants(item, scope):
            self.lines.append(
                Line(self.relation(item.formula), item.formula, scope, item.place, item.text, item, self._case())
            )
            self._smuggled.update(
                {name: item for name in item.formula.free if name in self._own and name.sort is not INTEGER}
            )
            if self.judge.contradiction(scope.with_entry(entries[0])):
                self._absurd = item
                return []
        return entries

    def _repeats(self, hypothesis: Hypothesis, scope: Scope) -> bool:
        formula = hypothesis.formula
        if not formula.free <= self._known or self._opens_case():
            return False
        if formula in self.setting.sources or formula in self.setting.facts:
            return True
        return (
            self.is_plain(formula, self.setting.scope)
            and not effort.algebra(self.relation(formula).atoms) > 1
            or (self.setting.repeats(relation_of(formula)) and self.prove(formula, self.setting.scope) is not None)
        )

    def _opens_case(self) -> bool:
        block = self._blocks[-1] if self._blocks else None
        return bool(
            block
            and block.kind == "case"
            and not any(isinstance(line.source, StepResult) and block in line.source.within for line in self.lines)
        )

    def _grants(self, hypothesis: Hypothesis, scope: Scope) -> bool:
        formula = hypothesis.formula
        if any(self.relation(formula).restates(claim) for claim in self.claims):
            return False
        if self._opens_case() and self._blocks[-1].items[0].place.line == hypothesis.place.line:
            self._conditions.setdefault(self._blocks[-1], []).append(formula)
            return True
        own = [variable for variable in ordered(formula.free) if variable in self._own]
        if is_range(formula) and formula.op is not Op.EQUAL and own:
            return True
        in_claim = {variable.name for claim in self.claims for variable in claim.bound}
        free = [name for name in own if name.name not in in_claim and name.sort is not INTEGER]
        if not free:
            return self._is_given(formula, scope)
        lemma = next((block for block in self._blocks if block.kind == "theorem"), None)
        stated = [item.formula for item in lemma.items if isinstance(item, Step)] if lemma else []
        together = list(dict.fromkeys([*(earlier for name in free for earlier in self._own[name]), formula]))
        for name in free:
            self._own[name] = together
        return any(not claim.free.isdisjoint(free) for claim in stated) or self._exists(together, scope)

    def _exists(self, conditions: list[Term], scope: Scope) -> bool:
        """Whether the student's new variables can plainly be chosen to meet these conditions."""
        names = [
            name for name in ordered(b.conjunction(*conditions).free) if name in self._own and name.sort is not INTEGER
        ]
        body = relation_of(conditions[0]).body
        if len(conditions) == 1 and body.op is Op.MEMBER and body.args[0] in names and body.args[1].op is not Op.SET:
            return True
        others = b.conjunction(*conditions).free.difference(names, *(name.sort.free for name in names))
        if (
            not others
            or any(node.op in (Op.MINIMUM, Op.MAXIMUM) for node in subterms(conditions[-1]))
            and len(conditions) <= 2
            and body.op is Op.MEMBER
        ):
            return not self.prove(
                b.implies(b.conjunction(*conditions), b.FALSE), scope, lambda item: not isinstance(item, Hypothesis)
            )
        claim = b.conjunction(*conditions)
        for name in names:
            claim = b.exists(name, claim)
        outside = self.setting.scope
        return all(map(_is_brief, conditions)) and self.is_plain(claim, outside)

    def _define(self, definition: Definition, scope: Scope) -> None:
        """A name whose being defined at all is a fact, such as the root of the claim's gap, smuggles that fact in."""
        for condition in (need for equation in definition.equations for need in obligations(equation)):
            relation = self.relation(condition)
            weighty = relation.sign in (">=", ">") and len(relation.gap) > 1 and not is_range(relation.body)
            if weighty and not self.is_plain(condition, scope):
                self._smuggled.update(dict.fromkeys(definition.variables, definition))
        for name in ordered(frozenset().union(*(equation.free for equation in definition.equations))):
            if name in self._smuggled:
                self._smuggled.update(dict.fromkeys(definition.variables, self._smuggled[name]))
        [name, *_], (left, right) = definition.variables, relation_of(definition.equations[0]).body.args
        parameters = left.args[1:] if left.op is Op.APPLY else ()
        explicit = left is name or (
            left.op is Op.APPLY and left.args[0] is name and [p.op for p in parameters] == [Op.VARIABLE]
        )
        if explicit and len(definition.equations) == 1 and name not in right.free:
            value = substitute(right, self._names)
            try:
                value = b.make(Op.LAMBDA, parameters[0], value) if parameters else value
                substitute(name, {name: value})
                self._names[name] = value
            except SortError:
                return


def _is_brief(condition: Term) -> bool:
    return len(relation_of(condition).gap) <= 2


def _applied(term: Term) -> Term:
    """The term with each function that is written out applied to its argument."""
    if not term.height:
        return term
    args = [_applied(arg) for arg in term.args]
    return body_at(args[0], args[1]) if term.op is Op.APPLY and args[0].op is Op.LAMBDA else b.make(term.op, *args)
