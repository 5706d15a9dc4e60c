"""From a claim and its context to search problems: `problems_of`.

Only the hypotheses that are tied to the claim are searched with it. Integers such as d and T tie nothing together; the
other hypotheses fall into groups, each of which is satisfied apart once those integers have values.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from verify.evaluate import Equation
from verify.evaluate.definitions import dependencies, spine
from verify.terms import INTEGER, Op, Term, build
from verify.terms.binding import body_at, fresh, ordered, subterms
from verify.terms.statements import Declaration, Definition, Hypothesis

Context = Sequence[Declaration | Hypothesis | Definition]


@dataclass
class Index:
    """A context, arranged for looking things up."""

    statements: list[Declaration | Hypothesis | Definition] = field(default_factory=list)
    order: dict[Term, int] = field(default_factory=dict)
    declared: set[Term] = field(default_factory=set)
    rules: dict[Term, list[Equation]] = field(default_factory=dict)
    hypotheses: dict[Term, int] = field(default_factory=dict)
    reach: dict[Term, set[Term]] = field(default_factory=dict)
    mentions: dict[Term | None, list[Term]] = field(default_factory=dict)

    def add(self, statement: Declaration | Hypothesis | Definition) -> None:
        self.statements.append(statement)
        if isinstance(statement, Declaration):
            self.declared.add(statement.variable)
            self.order.setdefault(statement.variable, len(self.order))
        elif isinstance(statement, Hypothesis):
            for formula in build.conjuncts(statement.formula):
                self._assume(formula)
        else:
            earlier = [name for name in statement.variables if name in self.mentions]
            for name in statement.variables:
                self.order.setdefault(name, len(self.order))
                self.rules[name] = list(self.rules.get(name, ()))
            for formula in statement.equations:
                equation = Equation.of(formula)
                if equation is not None and equation.name in statement.variables:
                    self.rules[equation.name].append(equation)
                else:  # what cannot be run has to be shown to hold
                    self.declared.update(statement.variables)
                    self._assume(formula)
            for formula in [formula for name in earlier for formula in self.mentions[name]]:
                self._assume(formula)

    def _assume(self, formula: Term) -> None:
        self.hypotheses.setdefault(formula, len(self.hypotheses))
        before = self.reach.get(formula, set())
        self.reach[formula] = names = dependencies(self.rules, formula.free)
        # A hypothesis on integers alone goes with each of them; any other goes with its other names.
        ties = [name for name in names if name.sort is not INTEGER] or list(names)
        for name in [name for name in ties if name not in before or name.sort is INTEGER] if names else [None]:
            self.mentions.setdefault(name, []).append(formula)

    def tied_to(self, names: Iterable[Term], fixed: frozenset[Term] = frozenset()) -> tuple[set[Term], list[Term]]:
        """These names and all that hypotheses tie to them, with those hypotheses."""
        found = dependencies(self.rules, frozenset(names))
        pending, formulas = list(found - fixed), set()
        while pending:
            for formula in self.mentions.get(pending.pop(), ()):
                if formula not in formulas:
                    formulas.add(formula)
                    pending += self.reach[formula] - found - fixed
                    found |= self.reach[formula]
        return found, sorted(formulas, key=self.hypotheses.__getitem__)


_latest = Index()


def index_of(context: Context) -> Index:
    """Successive steps mostly extend one context, so the last index is extended rather than built again."""
    global _latest
    if list(context[: len(_latest.statements)]) != _latest.statements:
        _latest = Index()
    for statement in context[len(_latest.statements) :]:
        _latest.add(statement)
    return _latest


@dataclass(eq=False)
class Problem:
    """Find values of `variables` that make the hypotheses true and the claim, if there is one, false.

    `rules` run the definitions, and those hypotheses that give a name's value outright.
    """

    index: Index
    variables: list[Term]
    rules: dict[Term, list[Equation]]
    hypotheses: list[Term]
    claim: Term | None

    @cached_property
    def integers(self) -> list[Term]:
        return [name for name in self.variables if name.sort is INTEGER]

    @cached_property
    def dimensions(self) -> set[Term]:
        terms = subterms(*self.formulas)
        return {name for term in (*terms, *self.variables) for name in term.sort.free if name in self.integers}

    @cached_property
    def formulas(self) -> list[Term]:
        rights = [equation.right for name in ordered(self.rules) for equation in self.rules[name]]
        return [*([self.claim] if self.claim else []), *self.hypotheses, *rights]

    @cached_property
    def is_random(self) -> bool:
        return any(term.op is Op.EXPECTATION for term in subterms(*self.formulas))

    def other_groups(self) -> Iterator[tuple[tuple[Term, ...], set[Term]]]:
        """The context's other hypotheses, in groups that share no name except this problem's integers."""
        left = self.index.hypotheses.keys() - set(self.hypotheses)
        groups: dict[Term, tuple[list[Term], set[Term]]] = {}
        fixed, loose = set(self.integers), []
        for formula in sorted(left, key=self.index.hypotheses.__getitem__):
            group = ([formula], set(self.index.reach[formula]))
            for name in ordered(group[1] - fixed):
                other = groups.setdefault(name, group)
                if other is not group:
                    group, other = sorted((group, other), key=lambda one: -len(one[0]))
                    group[0].extend(other[0])
                    group[1].update(other[1])
                    groups.update(dict.fromkeys(other[1] - fixed, group))
                    other[0].clear()
            loose.append(group)
        for formulas, names in {id(group): group for group in loose if group[0]}.values():
            yield tuple(sorted(formulas, key=self.index.hypotheses.__getitem__)), names


def problems_of(claim: Term, context: Context) -> list[Problem]:
    """One problem for each way in which the claim can fail."""
    index = index_of(context)
    problems = []
    for bound, given, goal in _goals(claim, [], [], index):
        names, hypotheses = index.tied_to(goal.free.union(*(formula.free for formula in given)))
        problems.append(problem_from(index, names, hypotheses + given, goal, bound))
    return problems


def problem_from(
    index: Index, names: set[Term], hypotheses: Sequence[Term], claim: Term | None, bound: Sequence[Term] = ()
) -> Problem:
    order = {name: len(index.order) + n for n, name in enumerate(bound)}
    listed = sorted(names, key=lambda name: (index.order.get(name, order.get(name, -1)), name.key))
    rules = {name: index.rules[name] for name in listed if index.rules.get(name)}
    variables = [name for name in listed if name not in rules or name in index.declared]
    for formula in hypotheses:
        for equation in _readings(formula):
            if equation.name in variables and _can_run(equation, rules):
                rules[equation.name] = [*rules.get(equation.name, ()), equation]
                break
    return Problem(index, variables, rules, list(hypotheses), claim)


def _goals(
    claim: Term, bound: list[Term], given: list[Term], index: Index
) -> Iterator[tuple[list[Term], list[Term], Term]]:
    if claim.op is Op.FORALL:
        name = claim.args[0]
        while name in index.order or name in bound or name in claim.free:
            name = fresh(name, {name})
        yield from _goals(body_at(claim, name), [*bound, name], given, index)
    elif claim.op is Op.IMPLIES:
        yield from _goals(claim.args[1], bound, given + build.conjuncts(claim.args[0]), index)
    elif claim.op is Op.AND:
        for part in claim.args:
            yield from _goals(part, bound, given, index)
    else:
        yield bound, given, claim


def with_body(formula: Term, body: Term) -> Term:
    """The formula with another statement under its quantifiers and guards."""
    if formula.op in (Op.FORALL, Op.IMPLIES):
        return build.make(formula.op, formula.args[0], with_body(formula.args[1], body))
    return body


def body_of(formula: Term) -> Term:
    return body_of(formula.args[1]) if formula.op in (Op.FORALL, Op.IMPLIES) else formula


def _readings(formula: Term) -> Iterator[Equation]:
    body = body_of(formula)
    if body.op is Op.EQUAL:
        for left, right in (body.args, body.args[::-1]):
            equation = Equation.of(with_body(formula, build.equal(left, right)))
            # One value of a sequence or a function, such as f(0) = 0, is a constraint on it and no rule for it.
            if equation and all(parameter for _, parameter in equation.patterns):
                yield equation


def _can_run(equation: Equation, rules: dict[Term, list[Equation]]) -> bool:
    name = equation.name
    if name.sort is INTEGER or name in rules:
        return False
    if name not in dependencies(rules, equation.free):
        return True
    # A recursion must look back: w_{t+1} = … w_t …, or g_t = … w_t … with w defined from earlier g.
    if not equation.patterns or equation.patterns[0][0].sort is not INTEGER:
        return False
    own = [spine(term)[1][0] for term in subterms(equation.right) if term.op is Op.APPLY and term.args[0] is name]
    return all(_offset(index) < _offset(equation.patterns[0][0]) for index in own)


def _offset(index: Term) -> float:
    if index.op in (Op.ADD, Op.NEGATE):
        return sum(map(_offset, index.args)) * (1 if index.op is Op.ADD else -1)
    return float(index.value) if index.op is Op.NUMBER else 0
