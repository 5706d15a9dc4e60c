"""Why a step holds, worded from its certificate. Entries: `reasons` for a page, `summary` for one line.

A certificate is mostly plumbing. What a reader needs from it is which facts were added up with which multipliers,
which substitutions were made, and the frame around that: an induction, a split into cases, a sum over the rounds.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from verify.check.explain_arithmetic import added_up, balanced, summands_of
from verify.check.explain_lines import ALGEBRA, COUNTER, Line, argument, brief, gist_of, is_respelling, printed
from verify.check.results import Reason
from verify.kernel import Theorem, TooLarge
from verify.kernel.certificate import premises
from verify.kernel.claims import core
from verify.terms import INTEGER, RELATIONS, Op, Term
from verify.terms import build as b
from verify.terms.printing import text

Labels = Callable[[Theorem], str | None]

_MOST_IN_A_SUMMARY = 4
_SUPPOSED = "as supposed"
_BOOKKEEPING = "rearranging sums"
# Rules that only specialise or respell one premise, with the position of that premise.
_PASSING = {"cut": 1, "restate": 1, "instantiate": 0, "modus_ponens": 0, "conjunct": 0, "obtain": 0}
# Rules that need no premise: the words on the page, and those in the summary.
_PRIMITIVE = {
    "empty_range": ("the range is empty", _BOOKKEEPING),
    "split_range": ("split the range", _BOOKKEEPING),
    "reindex": ("shift the index", _BOOKKEEPING),
    "exchange": ("exchange the order of summation", "exchanging the sums"),
    "compute": ("by computing with exact bounds", "computation"),
    "meaning": ("by definition", "by definition"),
    "normalise": ("multiply out", ALGEBRA),
    "excluded_middle": ("one of these holds", ""),
    "definedness": ("this is defined", ""),
    "attained": ("a continuous function on a compact set has a largest and a least value", "the extreme value theorem"),
}


def reasons(theorem: Theorem, labels: Labels) -> tuple[Reason, ...]:
    """`labels` names a theorem that is cited from elsewhere, and gives None for a part of this proof."""
    try:
        return printed(Explainer(labels).line(theorem).opened(), theorem.conclusion)
    except (RecursionError, TooLarge):
        return (Reason("the certificate is too large to set out"),)


def summary(theorem: Theorem, labels: Labels) -> str:
    """Such as "projection onto a convex set; line 12, times 1/(2η)"."""
    try:
        gist = Explainer(labels).line(theorem).gist
    except (RecursionError, TooLarge):
        return "a long certificate"
    # Routine moves are named only when there is nothing else to say.
    routine = (ALGEBRA, "the signs", _BOOKKEEPING, "number of terms")
    phrases = [phrase for phrase in gist if phrase not in routine] or [max((ALGEBRA, *gist), key=routine.index)]
    more = len(phrases) - _MOST_IN_A_SUMMARY
    line = "; ".join([*phrases[:_MOST_IN_A_SUMMARY], f"and {more} more"] if more > 1 else phrases)
    return line.replace(COUNTER, "n")


class Explainer:
    """Turns each theorem of one certificate into a `Line`, by the method that is named after its rule."""

    def __init__(self, labels: Labels) -> None:
        self._labels = labels
        self._lines: dict[Theorem, Line] = {}
        self._lemmas: dict[Term, Theorem] = {}
        self._supposed: dict[Term, str] = {}

    def line(self, theorem: Theorem) -> Line:
        if theorem not in self._lines:
            # A lemma may assume the very formula that it replaces, and must not then be explained by itself.
            self._lines[theorem] = Line(_SUPPOSED, theorem.conclusion)
            self._lines[theorem] = self._explain(theorem)
        return self._lines[theorem]

    def core(self, theorem: Theorem, rules: Sequence[str] = ("cut", "restate")) -> Theorem:
        """The theorem without the passing rules around it. A citation is never opened."""
        while theorem.rule in rules and self._labels(theorem) is None:
            if theorem.rule == "cut":
                self._lemmas.setdefault(theorem.arguments[0].conclusion, theorem.arguments[0])
            theorem = theorem.arguments[_PASSING[theorem.rule]]
        return theorem

    def owns(self, theorem: Theorem, rule: str) -> bool:
        return theorem.rule == rule and self._labels(theorem) is None

    def _explain(self, theorem: Theorem) -> Line:
        formula, theorem = theorem.conclusion, self.core(theorem)
        if label := self._labels(theorem):
            return Line(label, formula, gist=(label,))
        if theorem.rule in _PRIMITIVE:
            words, gist = _PRIMITIVE[theorem.rule]
            return Line(words, formula, gist=gist_of((), gist))
        if theorem.rule == "arithmetic":
            added = added_up(self, theorem)
            return replace(added, formula=added.formula or formula)
        method = self._instance if theorem.rule in _PASSING else getattr(self, f"_{theorem.rule}", self._conjoin)
        line: Line = method(theorem)
        return replace(line, formula=formula)

    def _assume(self, theorem: Theorem) -> Line:
        formula = theorem.conclusion
        if words := self._supposed.get(formula):
            return Line(words)
        return self.line(self._lemmas[formula]) if formula in self._lemmas else Line(_SUPPOSED)

    def _extremum(self, theorem: Theorem) -> Line:
        words = f"the meaning of {theorem.arguments[0].op.name.lower()}"
        return Line(words, gist=(words,))

    def _instance(self, theorem: Theorem) -> Line:
        """A general fact at particular values. Its premises are shown only where they took an argument."""
        shown: list[Line] = []
        premise = None
        while theorem.rule in _PASSING and self._labels(theorem) is None:
            if theorem.rule == "modus_ponens":
                shown += self._worth_showing(premise := theorem.arguments[1])
            theorem = self.core(theorem.arguments[_PASSING[theorem.rule]])
        source = self.line(theorem)
        if self.owns(theorem, "rewrite") and theorem.conclusion.op is Op.IMPLIES:
            # The goal was rewritten, and what it became is the premise.
            shown = [*self.line(premise).opened()] if premise else shown
            return Line("", None, (*source.because, *shown), gist_of((source, *shown)))
        cited = [line for line in shown if not any("cases" in phrase for phrase in line.gist)]
        return Line(source.words, None, source.because + tuple(shown), gist_of((source, *cited)))

    def _worth_showing(self, premise: Theorem) -> Iterator[Line]:
        premise = self.core(premise)
        if self.owns(premise, "conjoin"):
            for part in premise.arguments:
                yield from self._worth_showing(part)
        elif not self._is_routine(premise):
            line = self.line(premise)
            yield replace(
                line, words=f"needed for that, and given by {line.words}" if line.words else "needed for that"
            )

    def _is_routine(self, premise: Theorem) -> bool:
        """Whether this is a sign, a range, or something that the context states outright."""
        formula = premise.conclusion
        if formula.op in RELATIONS and all(side.sort is INTEGER or not side.args for side in formula.args):
            return True
        if formula.op in RELATIONS or (formula.op is Op.FORALL and core(formula).op in RELATIONS):
            return not self.line(premise).because or b.ZERO in formula.args
        return not any(phrase.startswith("induction") for phrase in self.line(premise).gist)

    def _conjoin(self, theorem: Theorem) -> Line:
        lines = tuple(map(self.line, premises(theorem.arguments)))
        return lines[0] if len(lines) == 1 else argument(*lines)

    def _generalise(self, theorem: Theorem) -> Line:
        name, inner = theorem.arguments
        inner = self.core(inner)
        if self.owns(inner, "discharge") and name in inner.arguments[0].free:
            inner = inner.arguments[1]
        line = self.line(inner)
        return Line("", None, line.opened(), line.gist)

    def _discharge(self, theorem: Theorem) -> Line:
        line = self.line(theorem.arguments[1])
        return Line("", None, (Line("suppose", theorem.arguments[0]), *line.opened()), line.gist)

    def _exhibit(self, theorem: Theorem) -> Line:
        formula, value, premise = theorem.arguments
        line, choice = self.line(premise), b.equal(formula.args[0], value)
        taken = Line("take", choice) if not value.height else Line("take a value that is known to exist")
        gist = f"taking {brief(choice)}" if brief(choice) else "an example"
        return Line("", None, (taken, *line.opened()), gist_of([line], gist))

    def _induction(self, theorem: Theorem) -> Line:
        goal, base, step = theorem.arguments
        counter, (lower, claim) = goal.args[0], goal.args[1].args
        self._supposed[claim] = "the induction hypothesis"
        first, then = (self.line(self._without_premises(part)) for part in (base, step))
        # The prover inducts on "n ≤ T ⇒ φ(n)", of which a reader wants only φ(n).
        bounded = claim.op is Op.IMPLIES and claim.args[0].op is Op.AT_MOST and claim.args[0].args[0] is counter
        name = text(counter)
        lines = (
            Line(f"by induction on {name}, we show", claim.args[1] if bounded else claim),
            Line(f"base, {name} = {text(lower.args[0])}", first.formula, first.opened()),
            Line(f"step, from {name} to {name} + 1", then.formula, then.opened()),
        )
        gist = f"induction on {text(claim.args[0].args[1]) if bounded else name}"
        return Line("", None, lines, gist_of((first, then), gist))

    def _without_premises(self, theorem: Theorem) -> Theorem:
        while self.owns(theorem, "generalise") or self.owns(theorem, "discharge"):
            theorem = theorem.arguments[1]
        return theorem

    def _cases(self, theorem: Theorem) -> Line:
        goal, alternatives, *branches = theorem.arguments
        if not branches:
            line = self.line(alternatives)
            return Line("", None, line.opened(), line.gist)
        options = alternatives.conclusion.args
        if alternatives.rule == "excluded_middle" and options[0] is goal and branches[0].rule == "assume":
            return self._by_contradiction(options[1], branches[1])
        listed = all(
            option.op is Op.EQUAL and option.args[0].sort is option.args[1].sort is INTEGER for option in options
        )
        source = [] if listed or self.core(alternatives).rule == "excluded_middle" else [self.line(alternatives)]
        self._supposed.update(dict.fromkeys(options, "this case"))
        proofs = [self.line(branch) for branch in branches]
        lines = [Line("case", option, proof.opened()) for option, proof in zip(options, proofs, strict=True)]
        named = [brief(option) for option in options]
        gist = f"the cases {' and '.join(named)}" if all(named) and len(named) == 2 else "cases"
        return Line("", None, (*source, *lines), gist_of((*source, *proofs), gist))

    def _by_contradiction(self, denial: Term, branch: Theorem) -> Line:
        branch = self.core(branch)
        absurdity = self.core(branch.arguments[1]) if self.owns(branch, "cases") else branch
        summands = summands_of(absurdity)
        cited = [[fact.conclusion for fact in facts] for _, facts in summands]
        if len(cited) > 2 and all(facts == [denial] for facts in cited[:-1]) and len(cited[-1]) == 1:
            # (a − c)(aⁿ⁻¹ + … + cⁿ⁻¹) = aⁿ − cⁿ: this is how a certificate compares powers.
            powers = "squares" if len(cited) == 3 else "powers"
            compared = self.line(summands[-1][1][0])
            words = f"the larger side is not negative, so compare the {powers}"
            return Line(
                "",
                None,
                (Line(words, compared.formula, compared.opened()),),
                gist_of([compared], f"comparing {powers}"),
            )
        line = self.line(branch)
        return Line("", None, (Line("suppose instead", denial), *line.opened()), gist_of([line], "by contradiction"))

    def _termwise(self, theorem: Theorem) -> Line:
        goal, premise = theorem.arguments
        total, each = goal.args[0], self.line(self._without_premises(self.core(premise)))
        if total.op in (Op.SUM, Op.PRODUCT):
            index, (low, high) = text(premise.conclusion.args[0]), map(text, total.args[2:])
            verb = "summed" if total.op is Op.SUM else "multiplied"
            words, gist = f"for each {index} = {low}, …, {high}", f"{verb} over {index}"
        elif total.op is Op.EXPECTATION:
            words, gist = "for every outcome", "in expectation"
        else:
            words, gist = "in each coordinate", "coordinate by coordinate"
        inner = [phrase for phrase in each.gist if phrase not in (ALGEBRA, "the signs")]
        phrases = (*inner[:-1], f"{inner[-1]}, {gist}") if inner else ("term by term",)
        if fact := each.rearranged():
            return Line(gist, None, (replace(fact, words=f"{words}, {fact.words or 'we have'}"),), phrases)
        return Line(gist, None, (Line(words, each.formula and balanced(each.formula), each.opened()),), phrases)

    def _rewrite(self, theorem: Theorem) -> Line:
        equations, start = self.substitutions(theorem)
        trivial = start.rule in ("normalise", "discharge") or (
            start.rule == "arithmetic" and not any(start.arguments[1:])
        )
        lines = (*([] if trivial and not self._labels(start) else [self.line(start)]), *self.substituted(equations))
        return argument(*lines)

    def substitutions(self, theorem: Theorem) -> tuple[list[Theorem], Theorem]:
        """The equations of a chain of rewrites, in the order of their use, and the theorem that they were used on."""
        equations: list[Theorem] = []
        while self.owns(theorem := self.core(theorem), "rewrite"):
            equation = self.core(theorem.arguments[0])
            if self.owns(equation, "termwise") and self.is_simplification(
                body := self._without_premises(equation.arguments[1])
            ):
                equations += self.substitutions(body)[0][::-1]
            elif not self.owns(equation, "normalise"):
                equations.append(theorem.arguments[0])
            theorem = theorem.arguments[3]
        return equations[::-1], theorem

    def is_simplification(self, theorem: Theorem) -> bool:
        while self.owns(theorem := self.core(theorem), "rewrite"):
            theorem = theorem.arguments[3]
        return self.owns(theorem, "normalise")

    def substituted(self, equations: Iterable[Theorem]) -> Iterator[Line]:
        """A line for each equation, except that much moving of sums' limits is told in one."""
        telling = {each.conclusion: each for each in equations if not is_respelling(each.conclusion)}
        lines = [self._substitution(equation) for equation in telling.values()]
        moves = [line for line in lines if line.gist == (_BOOKKEEPING,)]
        yield from (line for line in lines if len(moves) <= 2 or line.gist != (_BOOKKEEPING,))
        if len(moves) > 2:
            shifted = "shift the indices, and " * any(line.words == _PRIMITIVE["reindex"][0] for line in moves)
            yield Line(f"{shifted}split off end terms, so that the sums run over one range", gist=(_BOOKKEEPING,))

    def _substitution(self, equation: Theorem) -> Line:
        line = self.line(equation)
        if line.words:
            return line
        if line.gist == (_BOOKKEEPING,):
            return Line(_PRIMITIVE["split_range"][0], line.formula, gist=line.gist)
        if any(phrase.startswith("comparing") for phrase in line.gist):
            return Line("by the signs", line.formula, gist=("the signs",))
        if (fact := line.rearranged()) and fact.words:
            return replace(fact, multiplier=b.ONE)
        if len(line.because) == 1 and line.because[0].formula is line.formula:
            return line.because[0]
        return replace(line, words="substitute", because=line.because if set(line.gist) - {ALGEBRA} else ())
