"""Why a step holds, worded from its certificate. Entries: `reasons` for a page, `summary` for one line.

A certificate is mostly plumbing. What a reader needs from it is which facts were added up with which multipliers,
which substitutions were made, and the frame around that: an induction, a split into cases, a sum over the rounds.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from verify.check.results import Reason
from verify.kernel import Theorem, TooLarge
from verify.kernel import polynomial as p
from verify.kernel.certificate import premises
from verify.kernel.normal import normal
from verify.terms import CONNECTIVES, RELATIONS, Op, SortError, Term
from verify.terms import build as b
from verify.terms.binding import subterms
from verify.terms.printing import latex, text

Labels = Callable[[Theorem], str | None]

_MOST_IN_A_SUMMARY = 5
_LONGEST_SUMMARY_FORMULA = 24
_MOST_EXPANDED_TERMS = 12
_ALGEBRA = "algebra"
_SUPPOSED = "as supposed"
# Rules that only specialise or respell one premise, with the position of that premise.
_PASSING = {"cut": 1, "restate": 1, "instantiate": 0, "modus_ponens": 0, "conjunct": 0, "obtain": 0}
# Rules that need no premise: the words on the page, and those in the summary.
_PRIMITIVE = {
    "empty_range": ("the range is empty", "an empty range"),
    "split_range": ("split the range", "splitting the range"),
    "reindex": ("shift the index", "shifting the index"),
    "exchange": ("exchange the order of summation", "exchanging the sums"),
    "compute": ("by computing with exact bounds", "computation"),
    "meaning": ("by definition", "by definition"),
    "normalise": ("multiply out", _ALGEBRA),
    "excluded_middle": ("one of these holds", ""),
    "definedness": ("this is defined", ""),
    "attained": ("a continuous function on a compact set has a largest and a least value", "the extreme value theorem"),
}


def reasons(theorem: Theorem, labels: Labels) -> tuple[Reason, ...]:
    """`labels` names a theorem that is cited from elsewhere, and gives None for a part of this proof."""
    try:
        whole = _Explainer(labels).line(theorem)
        shown: set[int] = set()
        return tuple(_reason(line, shown) for line in (whole,) if line.words) or tuple(
            _reason(line, shown) for line in whole.because
        )
    except RecursionError:
        return (Reason("the certificate is too deep to set out"),)


def summary(theorem: Theorem, labels: Labels) -> str:
    """Such as "projection onto a convex set; line 12, times 1/(2η)"."""
    try:
        gist = _Explainer(labels).line(theorem).gist
    except RecursionError:
        return "a long certificate"
    phrases = [phrase for phrase in gist if phrase != _ALGEBRA] or [_ALGEBRA]
    more = len(phrases) - _MOST_IN_A_SUMMARY
    return "; ".join(phrases[:_MOST_IN_A_SUMMARY] + [f"and {more} more"] if more > 1 else phrases)


@dataclass(frozen=True)
class _Line:
    """A `Reason` that is not yet printed. One with no words is just the lines under it. `gist` is for the summary."""

    words: str
    formula: Term | None = None
    because: tuple[_Line, ...] = ()
    gist: tuple[str, ...] = ()
    multiplier: Term = b.ONE


def _reason(line: _Line, shown: set[int]) -> Reason:
    """A certificate shares its parts, so each is set out only once."""
    formula = "" if line.formula is None else latex(line.formula)
    if line.multiplier is not b.ONE:
        factor = latex(line.multiplier)
        factor = rf"\left({factor}\right)" if line.multiplier.op is Op.ADD else f"{{{factor}}}"
        formula += rf", \quad \text{{times }} {factor}"
    if line.because and id(line.because) in shown:
        return Reason("as above", formula)
    shown.add(id(line.because))
    return Reason(line.words or "we have", formula, tuple(_reason(inner, shown) for inner in line.because))


def _gist(lines: Iterable[_Line], *first: str) -> tuple[str, ...]:
    return tuple(
        phrase for phrase in dict.fromkeys((*first, *(part for line in lines for part in line.gist))) if phrase
    )


def _opened(line: _Line) -> tuple[_Line, ...]:
    """The lines that argue for something whose statement has just been made."""
    return (line,) if line.words else line.because


def _brief(term: Term) -> str:
    shown = text(term)
    return shown if len(shown) <= _LONGEST_SUMMARY_FORMULA else ""


def _direction(relation: Term) -> int:
    """The kernel takes left minus right, where a reader takes the larger side minus the smaller."""
    return -1 if relation.op in (Op.AT_MOST, Op.BELOW) else 1


def _tidied(term: Term) -> Term:
    """A multiplier in lowest terms, unless multiplying it out would hide a square."""
    try:
        expanded = normal(term)
        if len(expanded) <= 1 or not any(_is_square(node) for node in subterms(term)):
            return p.to_term(expanded, term.sort)
    except (TooLarge, SortError):
        return term
    factors = list(_factors(term))
    kept = [factor for factor in factors if len(normal(factor)) > 1 or not factor.sort.scalar]
    front = _tidied(b.multiply(*(factor for factor in factors if factor not in kept)))
    return b.multiply(*([] if front is b.ONE else [front]), *kept)


def _factors(term: Term) -> Iterator[Term]:
    if term.op is Op.NEGATE:
        yield b.number(-1)
        yield from _factors(term.args[0])
    elif term.op is Op.MULTIPLY and term.args[0].sort.scalar:
        yield from _factors(term.args[0])
        yield from _factors(term.args[1])
    else:
        yield term


def _is_square(term: Term) -> bool:
    return term.op is Op.POWER and term.args[1] is b.TWO


def _times(left: Term, right: Term) -> Term:
    if left is b.ONE or right is b.ONE:
        return right if left is b.ONE else left
    return b.multiply(left, right) if left.sort.scalar else b.multiply(right, left)


def _span(total: Term, index: Term) -> str:
    low, high = map(text, total.args[2:])
    return f"{text(index)} = {low}, …, {high}"


class _Explainer:
    def __init__(self, labels: Labels) -> None:
        self._labels = labels
        self._lines: dict[Theorem, _Line] = {}
        self._lemmas: dict[Term, Theorem] = {}
        self._supposed: dict[Term, str] = {}

    def line(self, theorem: Theorem) -> _Line:
        if theorem not in self._lines:
            # A lemma may assume the very formula that it replaces, and must not then be explained by itself.
            self._lines[theorem] = _Line(_SUPPOSED, theorem.conclusion)
            self._lines[theorem] = self._explain(theorem)
        return self._lines[theorem]

    def _core(self, theorem: Theorem, rules: Sequence[str] = ("cut", "restate")) -> Theorem:
        """The theorem without the passing rules around it. A citation is never opened."""
        while theorem.rule in rules and self._labels(theorem) is None:
            if theorem.rule == "cut":
                self._lemmas.setdefault(theorem.arguments[0].conclusion, theorem.arguments[0])
            theorem = theorem.arguments[_PASSING[theorem.rule]]
        return theorem

    def _own(self, theorem: Theorem, rule: str) -> bool:
        return theorem.rule == rule and self._labels(theorem) is None

    def _explain(self, theorem: Theorem) -> _Line:
        formula, theorem = theorem.conclusion, self._core(theorem)
        if label := self._labels(theorem):
            return _Line(label, formula, gist=(label,))
        if theorem.rule in _PRIMITIVE:
            words, gist = _PRIMITIVE[theorem.rule]
            return _Line(words, formula, gist=_gist((), gist))
        method = self._instance if theorem.rule in _PASSING else getattr(self, f"_{theorem.rule}", self._conjoin)
        line: _Line = method(theorem)
        return replace(line, formula=formula)

    def _assume(self, theorem: Theorem) -> _Line:
        formula = theorem.conclusion
        if words := self._supposed.get(formula):
            return _Line(words)
        return self.line(self._lemmas[formula]) if formula in self._lemmas else _Line(_SUPPOSED)

    def _extremum(self, theorem: Theorem) -> _Line:
        words = f"what a {theorem.arguments[0].op.name.lower()} is"
        return _Line(words, gist=(words,))

    def _instance(self, theorem: Theorem) -> _Line:
        """A general fact at particular values. Its premises are shown only where they took an argument."""
        shown: list[_Line] = []
        while theorem.rule in _PASSING and self._labels(theorem) is None:
            if theorem.rule == "modus_ponens":
                shown += self._worth_showing(theorem.arguments[1])
            theorem = self._core(theorem.arguments[_PASSING[theorem.rule]])
        source = self.line(theorem)
        if self._own(theorem, "rewrite") and theorem.conclusion.op is Op.IMPLIES:
            return _Line("", None, (*source.because, *shown), _gist((source, *shown)))
        return _Line(source.words, None, source.because + tuple(shown), _gist((source, *shown)))

    def _worth_showing(self, premise: Theorem) -> Iterator[_Line]:
        premise = self._core(premise)
        if self._own(premise, "conjoin"):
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
        if formula.op in RELATIONS and all(side.sort is b.ONE.sort or not side.args for side in formula.args):
            return True
        if formula.op in RELATIONS or formula.op in CONNECTIVES:
            return not self.line(premise).because or b.ZERO in formula.args
        return self._core(premise, tuple(_PASSING)).rule != "induction"

    def _conjoin(self, theorem: Theorem) -> _Line:
        lines = tuple(map(self.line, premises(theorem.arguments)))
        return lines[0] if len(lines) == 1 else _Line("", None, lines, _gist(lines))

    def _generalise(self, theorem: Theorem) -> _Line:
        name, inner = theorem.arguments
        inner = self._core(inner)
        if self._own(inner, "discharge") and name in inner.arguments[0].free:
            inner = inner.arguments[1]
        line = self.line(inner)
        return _Line("", None, _opened(line), line.gist)

    def _discharge(self, theorem: Theorem) -> _Line:
        line = self.line(theorem.arguments[1])
        return _Line("", None, (_Line("suppose", theorem.arguments[0]), *_opened(line)), line.gist)

    def _exhibit(self, theorem: Theorem) -> _Line:
        formula, value, premise = theorem.arguments
        line, choice = self.line(premise), b.equal(formula.args[0], value)
        taken = _Line("take", choice) if not value.height else _Line("take a value that is known to exist")
        gist = f"taking {_brief(choice)}" if _brief(choice) else "an example"
        return _Line("", None, (taken, *_opened(line)), _gist([line], gist))

    def _induction(self, theorem: Theorem) -> _Line:
        goal, base, step = theorem.arguments
        counter, (lower, claim) = goal.args[0], goal.args[1].args
        self._supposed[claim] = "the induction hypothesis"
        first, then = (self.line(self._without_premises(part)) for part in (base, step))
        # The prover inducts on "n ≤ T ⇒ φ(n)", of which a reader wants only φ(n).
        bounded = claim.op is Op.IMPLIES and claim.args[0].op is Op.AT_MOST and claim.args[0].args[0] is counter
        name = text(counter)
        lines = (
            _Line(f"by induction on {name}, we show", claim.args[1] if bounded else claim),
            _Line(f"base, {name} = {text(lower.args[0])}", first.formula, _opened(first)),
            _Line(f"step, from {name} to {name} + 1", then.formula, _opened(then)),
        )
        gist = f"induction on {text(claim.args[0].args[1]) if bounded else name}"
        return _Line("", None, lines, _gist((first, then), gist))

    def _without_premises(self, theorem: Theorem) -> Theorem:
        while self._own(theorem, "generalise") or self._own(theorem, "discharge"):
            theorem = theorem.arguments[1]
        return theorem

    def _cases(self, theorem: Theorem) -> _Line:
        goal, alternatives, *branches = theorem.arguments
        if not branches:
            line = self.line(alternatives)
            return _Line("", None, _opened(line), line.gist)
        options = alternatives.conclusion.args
        if alternatives.rule == "excluded_middle" and options[0] is goal and branches[0].rule == "assume":
            return self._by_contradiction(options[1], branches[1])
        source = [] if self._core(alternatives).rule == "excluded_middle" else [self.line(alternatives)]
        self._supposed.update(dict.fromkeys(options, "this case"))
        proofs = [self.line(branch) for branch in branches]
        lines = [_Line("case", option, _opened(proof)) for option, proof in zip(options, proofs, strict=True)]
        named = [_brief(option) for option in options]
        gist = f"the cases {' and '.join(named)}" if all(named) and len(named) == 2 else "cases"
        return _Line("", None, (*source, *lines), _gist((*source, *proofs), gist))

    def _by_contradiction(self, denial: Term, branch: Theorem) -> _Line:
        branch = self._core(branch)
        absurdity = self._core(branch.arguments[1]) if self._own(branch, "cases") else branch
        summands = absurdity.arguments[1] if absurdity.rule == "arithmetic" and absurdity.arguments[1:] else ()
        cited = [[fact.conclusion for fact in facts] for _, facts in summands]
        if len(cited) > 2 and all(facts == [denial] for facts in cited[:-1]) and len(cited[-1]) == 1:
            # (a − c)(aⁿ⁻¹ + … + cⁿ⁻¹) = aⁿ − cⁿ: this is how a certificate compares powers.
            powers = "squares" if len(cited) == 3 else "powers"
            compared = self.line(summands[-1][1][0])
            words = f"the larger side is not negative, so compare the {powers}"
            return _Line(
                "", None, (_Line(words, compared.formula, _opened(compared)),), _gist([compared], f"comparing {powers}")
            )
        line = self.line(branch)
        return _Line("", None, (_Line("suppose instead", denial), *_opened(line)), _gist([line], "by contradiction"))

    def _termwise(self, theorem: Theorem) -> _Line:
        goal, premise = theorem.arguments
        total, each = goal.args[0], self.line(self._without_premises(self._core(premise)))
        if total.op in (Op.SUM, Op.PRODUCT):
            index = premise.conclusion.args[0]
            verb = "summed" if total.op is Op.SUM else "multiplied"
            words, gist = f"for each {_span(total, index)}", f"{verb} over {text(index)}"
        elif total.op is Op.EXPECTATION:
            words, gist = "for every outcome", "in expectation"
        else:
            words, gist = "in each coordinate", "coordinate by coordinate"
        inner = [phrase for phrase in each.gist if phrase != _ALGEBRA]
        phrases = (*inner[:-1], f"{inner[-1]}, {gist}") if inner else ("term by term",)
        return _Line(gist, None, (_Line(words, each.formula, _opened(each)),), phrases)

    def _rewrite(self, theorem: Theorem) -> _Line:
        equations, start = self._substitutions(theorem)
        trivial = start.rule in ("normalise", "discharge") or (
            start.rule == "arithmetic" and not any(start.arguments[1:])
        )
        lines = (*([] if trivial and not self._labels(start) else [self.line(start)]), *self._substituted(equations))
        return _Line("", None, lines, _gist(lines))

    def _substitutions(self, theorem: Theorem) -> tuple[list[Theorem], Theorem]:
        """The equations of a chain of rewrites, in the order of their use, and the theorem that they were used on."""
        equations: list[Theorem] = []
        while self._own(theorem := self._core(theorem), "rewrite"):
            equation = self._core(theorem.arguments[0])
            if self._own(equation, "termwise") and self._is_simplification(
                body := self._without_premises(equation.arguments[1])
            ):
                equations += self._substitutions(body)[0][::-1]
            elif not self._own(equation, "normalise"):
                equations.append(theorem.arguments[0])
            theorem = theorem.arguments[3]
        return equations[::-1], theorem

    def _is_simplification(self, theorem: Theorem) -> bool:
        while self._own(theorem := self._core(theorem), "rewrite"):
            theorem = theorem.arguments[3]
        return self._own(theorem, "normalise")

    def _substituted(self, equations: Iterable[Theorem]) -> Iterator[_Line]:
        for equation in {equation.conclusion: equation for equation in equations}.values():
            line = self.line(equation)
            if line.words:
                yield line
            elif len(line.because) == 2 and line.because[0].words in (words for words, _ in _PRIMITIVE.values()):
                yield replace(line.because[0], formula=line.formula)
            elif any(phrase.startswith("comparing") for phrase in line.gist):
                yield _Line("by the signs", line.formula, gist=("the signs",))
            else:
                yield replace(line, words="substitute", because=line.because if set(line.gist) - {_ALGEBRA} else ())

    def _gather(
        self, theorem: Theorem, scale: Term, parts: list[tuple[Term, tuple[Theorem, ...]]], equations: list[Theorem]
    ) -> None:
        """The summands of an arithmetic certificate, with those of the facts that it only derived on the way."""
        for weight, facts in theorem.arguments[1] if theorem.arguments[1:] else ():
            weight = _times(scale, weight)
            inner = self._core(facts[0]) if len(facts) == 1 else None
            if inner and self._is_simplification(inner):
                equations += self._substitutions(inner)[0]
            elif inner and self._is_scaffolding(inner) and inner.conclusion is facts[0].conclusion:
                self._gather(inner, weight, parts, equations)
            else:
                parts.append((weight, facts))

    def _is_scaffolding(self, theorem: Theorem) -> bool:
        if not self._own(theorem, "arithmetic") or theorem.conclusion is b.FALSE or self._is_squeeze(theorem):
            return False
        return theorem.conclusion.args[1].op in (Op.NUMBER, Op.ZERO)

    @staticmethod
    def _is_squeeze(theorem: Theorem) -> bool:
        """Whether this is an equation from two inequalities, which the certificate holds as facts about a sign."""
        goal, summands, signs = (*theorem.arguments, (), ())[:3]
        return goal.op is Op.EQUAL and bool(signs) and len(summands) == 1 and not summands[0][1]

    def _arithmetic(self, theorem: Theorem) -> _Line:
        goal = theorem.conclusion
        if self._is_squeeze(theorem):
            bounds = tuple(self.line(self._reworded(bound)) for bound in theorem.arguments[2])
            return _Line("", None, (*bounds, _Line("so the two sides are equal")), _gist(bounds))
        parts: list[tuple[Term, tuple[Theorem, ...]]] = []
        equations: list[Theorem] = []
        self._gather(theorem, b.number(_direction(goal)), parts, equations)
        lines = list(self._substituted(equations))
        weights: dict[tuple[Term, ...], tuple[list[Term], tuple[Theorem, ...]]] = {}
        for weight, facts in parts:
            if facts:
                weights.setdefault(tuple(fact.conclusion for fact in facts), ([], facts))[0].append(weight)
        added = [line for amounts, facts in weights.values() if (line := self._multiple(b.add(*amounts), facts))]
        spare = [term for weight, facts in parts if not facts and (term := _tidied(weight)) is not b.ZERO]
        signs = self._signs(theorem) if spare and not added else []
        if len(added) == 1 and not lines and not spare and added[0].multiplier is b.ONE and not added[0].words:
            return added[0]
        lines += [*added, *signs, self._total(goal, spare, len(added), bool(lines))]
        return _Line("", None, tuple(lines), _gist(lines))

    def _reworded(self, theorem: Theorem) -> Theorem:
        """The one fact that an arithmetic certificate merely rearranges, or else the theorem itself."""
        summands = theorem.arguments[1] if self._own(theorem, "arithmetic") and theorem.arguments[1:] else ()
        return summands[0][1][0] if len(summands) == 1 and len(summands[0][1]) == 1 else theorem  # type: ignore[no-any-return]

    def _signs(self, theorem: Theorem) -> list[_Line]:
        lines = (self.line(self._reworded(self._core(fact))) for facts in theorem.arguments[2:] for fact in facts)
        return list({line.formula: line for line in lines if set(line.gist) - {_ALGEBRA}}.values())

    def _multiple(self, weight: Term, facts: tuple[Theorem, ...]) -> _Line | None:
        for fact in facts:
            weight = _times(b.number(_direction(fact.conclusion)), weight)
        if (multiplier := _tidied(weight)) is b.ZERO:
            return None
        lines = tuple(map(self.line, facts))
        if len(lines) > 1:
            gaps = (fact.conclusion.args[:: _direction(fact.conclusion)] for fact in facts)
            product = b.multiply(*(large if small is b.ZERO else b.subtract(large, small) for large, small in gaps))
            relation = b.equal if any(fact.conclusion.op is Op.EQUAL for fact in facts) else b.at_least
            lines = tuple({line.formula: line for line in lines}.values())
            return _Line("a product of facts", relation(product, b.zero(product.sort)), lines, _gist(lines), multiplier)
        line = replace(lines[0], multiplier=multiplier)
        telling = multiplier is not b.ONE and facts[0].conclusion.op is not Op.EQUAL and _brief(multiplier)
        return (
            replace(line, gist=(f"{line.gist[0]}, times {telling}",))
            if telling and len(line.gist) == 1 and line.words
            else line
        )

    def _total(self, goal: Term, spare: list[Term], facts: int, substituted: bool) -> _Line:
        """The closing line: what is left of the goal once the facts are taken from it."""
        adding = "adding these up" if facts > 1 else "this"
        if goal is b.FALSE:
            return _Line(f"{adding} gives a contradiction", b.at_least(b.add(*spare), b.ZERO) if spare else None)
        if spare:
            squares = [node for node in subterms(*spare) if _is_square(node)]
            completed = any(part.op is Op.ADD for square in squares for part in subterms(square))
            gist = "completing the square" if completed else "a square is never negative" if squares else ""
            rest, sides = b.add(*spare), goal.args[:: _direction(goal)]
            if facts:
                return _Line(f"{adding} gives it, with this to spare", b.at_least(rest, b.ZERO), gist=_gist((), gist))
            gap = sides[0] if sides[1] is b.ZERO else b.subtract(*sides)
            if gap is rest or not rest.sort.scalar:
                return _Line("the sign is plain", goal, gist=(gist or "the signs",))
            words = "complete the square" if completed else "the difference has the right sign"
            return _Line(words, b.equal(gap, rest), gist=(gist or "the signs",))
        if facts:
            return _Line(f"{adding} gives it" if facts > 1 else "rearranging gives it")
        if substituted:
            return _Line("the two sides then multiply out to the same")
        expanded = normal(goal.args[0])
        if len(expanded) > _MOST_EXPANDED_TERMS or expanded != normal(goal.args[1]):
            return _Line("the two sides multiply out to the same", gist=(_ALGEBRA,))
        return _Line("both sides multiply out to", p.to_term(expanded, goal.args[0].sort), gist=(_ALGEBRA,))
