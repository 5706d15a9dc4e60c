"""An `arithmetic` certificate as a reader adds it up: facts, multipliers, and a square to spare. Entry: `added_up`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from verify.check.explain_lines import ALGEBRA, REARRANGING, Line, argument, brief, gist_of
from verify.kernel import Theorem, TooLarge
from verify.kernel import polynomial as p
from verify.kernel.algebra import Summand
from verify.kernel.normal import normal
from verify.terms import INTEGER, Op, SortError, Term
from verify.terms import build as b
from verify.terms.binding import subterms

if TYPE_CHECKING:
    from verify.check.explain import Explainer

_MOST_EXPANDED_TERMS = 12


def summands_of(theorem: Theorem) -> tuple[Summand, ...]:
    return theorem.arguments[1] if theorem.rule == "arithmetic" and theorem.arguments[1:] else ()


def _sign_facts(theorem: Theorem) -> tuple[Theorem, ...]:
    return theorem.arguments[2] if theorem.arguments[2:] else ()


def _direction(relation: Term) -> int:
    """The kernel takes left minus right, where a reader takes the larger side minus the smaller."""
    return -1 if relation.op in (Op.AT_MOST, Op.BELOW) else 1


def _gap(relation: Term) -> Term:
    large, small = relation.args[:: _direction(relation)]
    return large if small is b.ZERO else b.negate(small) if large is b.ZERO else b.subtract(large, small)


def _is_square(term: Term) -> bool:
    return term.op is Op.POWER and term.args[1] is b.TWO


def _times(left: Term, right: Term) -> Term:
    if left is b.ONE or right is b.ONE:
        return right if left is b.ONE else left
    return b.multiply(left, right) if left.sort.scalar else b.multiply(right, left)


def _factors(term: Term, whole: frozenset[Term] = frozenset()) -> Iterator[Term]:
    """Those in `whole` are not taken apart."""
    if term in whole:
        yield term
    elif term.op is Op.NEGATE:
        yield b.number(-1)
        yield from _factors(term.args[0], whole)
    elif term.op is Op.MULTIPLY and term.args[0].sort.scalar:
        yield from _factors(term.args[0], whole)
        yield from _factors(term.args[1], whole)
    elif term.op is Op.POWER and term.args[1] is b.ONE:
        yield from _factors(term.args[0], whole)
    else:
        yield term


def _tidied(term: Term) -> Term:
    """A multiplier in lowest terms, unless multiplying it out would hide a square."""
    try:
        expanded = normal(term)
        if len(expanded) <= 1 or not any(map(_is_square, subterms(term))) or term.op is Op.ADD:
            return p.to_term(expanded, term.sort)
        factors = list(_factors(term))
        kept = [factor for factor in factors if len(normal(factor)) > 1 or not factor.sort.scalar]
        front = _tidied(b.multiply(*(factor for factor in factors if factor not in kept)))
    except (TooLarge, SortError):
        return term
    return b.multiply(*([] if front is b.ONE else [front]), *kept)


def balanced(relation: Term) -> Term:
    """a − b ≥ 0 as a ≥ b, multiplied out."""
    if relation.op not in (Op.AT_LEAST, Op.ABOVE, Op.EQUAL) or relation.args[1].op not in (Op.NUMBER, Op.ZERO):
        return relation
    gap = normal(b.subtract(*relation.args))
    sides = ({part: sign * value for part, value in gap.items() if sign * value > 0} for sign in (1, -1))
    return b.make(relation.op, *(p.to_term(side, relation.args[0].sort) for side in sides))


def added_up(explainer: Explainer, theorem: Theorem) -> Line:
    """The line has a formula only where one reads better than the theorem's conclusion."""
    goal = theorem.conclusion
    if bounds := _squeeze(theorem):
        return argument(
            *(explainer.line(_reworded(explainer, bound)) for bound in bounds), Line("so the sides are equal")
        )
    if fact := _squared(theorem):
        source = explainer.line(fact)
        return Line("square both sides", balanced(goal), (source,), source.gist)
    if total := _summed(explainer, theorem):
        summed, (tidying, _) = explainer.line(total[0]), explainer.substitutions(total[1])
        lines = (*summed.because, *explainer.substituted(tidying))
        return Line(summed.words, balanced(goal), lines, gist_of([summed, *lines[1:]]))
    addition = _Addition(explainer)
    addition.gather(theorem, b.number(_direction(goal)))
    return addition.line(goal)


def _squeeze(theorem: Theorem) -> tuple[Theorem, ...]:
    """The two inequalities that give an equation, which the certificate holds as facts about one sign."""
    facts = _sign_facts(theorem)
    opposed = {fact.conclusion.op for fact in facts} == {Op.AT_MOST, Op.AT_LEAST}
    return facts if opposed and theorem.conclusion.op is Op.EQUAL and len(summands_of(theorem)) == 1 else ()


def _squared(theorem: Theorem) -> Theorem | None:
    """The fact P ≥ Q, if the certificate is P² − Q² = (P − Q)² + 2Q(P − Q)."""
    cited = [facts for _, facts in summands_of(theorem)]
    return cited[1][0] if len(cited) == 2 and len(cited[1]) == 1 and cited[0] == cited[1] * 2 else None


def _summed(explainer: Explainer, theorem: Theorem) -> tuple[Theorem, Theorem] | None:
    """A sum of facts and the equation that simplifies it, if that is all there is to the certificate."""
    cited = [facts[0] for _, facts in summands_of(theorem) if len(facts) == 1]
    if len(cited) == 2 == len(summands_of(theorem)) and theorem.conclusion is not b.FALSE:
        summed = explainer.owns(explainer.core(cited[0]), "termwise") and explainer.is_simplification(cited[1])
        if summed and theorem.conclusion.args[0] is cited[1].conclusion.args[1]:
            return cited[0], cited[1]
    return None


def _reworded(explainer: Explainer, theorem: Theorem) -> Theorem:
    """The one fact that a certificate merely rearranges, or else the theorem itself."""
    summands = summands_of(theorem) if explainer.owns(theorem := explainer.core(theorem), "arithmetic") else ()
    return summands[0][1][0] if len(summands) == 1 and len(summands[0][1]) == 1 else theorem


class _Addition:
    """The summands of a certificate, with those of the facts that it only derived on the way."""

    def __init__(self, explainer: Explainer) -> None:
        self._explainer = explainer
        self._equations: list[Theorem] = []
        self._signs: list[Theorem] = []
        self._spare: list[Term] = []
        self._weights: dict[tuple[Term, ...], tuple[list[Term], tuple[Theorem, ...]]] = {}
        self._opened = 0

    def gather(self, theorem: Theorem, scale: Term) -> None:
        self._opened += 1
        self._signs += _sign_facts(theorem)
        # The sign of a lone name is taken as read. That of anything else is a fact like any other.
        signs = {fact.conclusion.args[0]: fact for fact in _sign_facts(theorem) if fact.conclusion.op is not Op.UNEQUAL}
        signs = {subject: fact for subject, fact in signs.items() if subject.args}
        for weight, facts in summands_of(theorem):
            if facts:
                self._add(_times(scale, weight), facts)
            else:
                self._add_signed(scale, weight, signs)

    def _add_signed(self, scale: Term, weight: Term, signs: dict[Term, Theorem]) -> None:
        factors = list(_factors(weight, frozenset(signs)))
        sums = [factor for factor in factors if len(normal(factor)) > 1]
        known = [factor for factor in sums or factors if factor in signs]
        if known:
            rest = b.multiply(*(factor for factor in factors if factor not in known))
            self._add(_times(scale, rest), tuple(signs[factor] for factor in known))
        elif len(sums) == 1 and sums[0].op is Op.ADD and sums[0].sort.scalar:
            rest = b.multiply(*(factor for factor in factors if factor is not sums[0]))
            for part in sums[0].args:
                self._add_signed(_times(scale, rest), part, signs)
        else:
            self._spare.append(_times(scale, weight))

    def _add(self, weight: Term, facts: tuple[Theorem, ...]) -> None:
        explainer = self._explainer
        inner = explainer.core(facts[0]) if len(facts) == 1 else None
        if inner and explainer.is_simplification(inner):
            self._equations += explainer.substitutions(inner)[0]
        elif inner and inner.conclusion is facts[0].conclusion and self._is_scaffolding(inner):
            self.gather(inner, weight)
        else:
            self._weights.setdefault(tuple(fact.conclusion for fact in facts), ([], facts))[0].append(weight)

    def _is_scaffolding(self, theorem: Theorem) -> bool:
        # The count stops a certificate that shares its parts from being unfolded into a tree.
        if self._opened > 200 or not self._explainer.owns(theorem, "arithmetic") or theorem.conclusion is b.FALSE:
            return False
        named = _squeeze(theorem) or _squared(theorem) or _summed(self._explainer, theorem)
        return not named and theorem.conclusion.args[1].op in (Op.NUMBER, Op.ZERO)

    def line(self, goal: Term) -> Line:
        substituted = list(self._explainer.substituted(self._equations))
        added = [line for weights, facts in self._weights.values() if (line := self._multiple(b.add(*weights), facts))]
        squares = [term for term in self._spare if any(map(_is_square, _factors(term)))]
        plain = [term for term in self._spare if term not in squares]
        spare = [term for term in map(_tidied, [*squares, *([b.add(*plain)] if plain else [])]) if term is not b.ZERO]
        if len(added) == 1 and not substituted and not spare and goal is not b.FALSE:
            [only] = added
            if not only.words and (only.multiplier is b.ONE or goal.op is Op.EQUAL):
                return replace(only, formula=None, multiplier=b.ONE)
        signs = self._signs_of(spare) if not added else []
        return argument(*substituted, *added, *signs, _closing(goal, spare, len(added), bool(substituted)))

    def _signs_of(self, spare: list[Term]) -> list[Line]:
        explainer, parts = self._explainer, set(subterms(*spare))
        facts = {fact.conclusion: fact for fact in self._signs if fact.conclusion.args[0] in parts}
        lines = (explainer.line(_reworded(explainer, fact)) for fact in facts.values())
        cited = {line.formula: line for line in lines if line.words or set(line.gist) - {ALGEBRA, "the signs"}}
        return [line if line.because else replace(line, gist=()) for line in cited.values()]

    def _multiple(self, weight: Term, facts: tuple[Theorem, ...]) -> Line | None:
        for fact in facts:
            weight = _times(b.number(_direction(fact.conclusion)), weight)
        if (multiplier := _tidied(weight)) is b.ZERO:
            return None
        lines = tuple(map(self._explainer.line, facts))
        if len(lines) > 1:
            product = b.multiply(*(_gap(fact.conclusion) for fact in facts))
            relation = b.equal if any(fact.conclusion.op is Op.EQUAL for fact in facts) else b.at_least
            lines = tuple({line.formula: line for line in lines}.values())
            return Line(
                "a product of facts", relation(product, b.zero(product.sort)), lines, gist_of(lines), multiplier
            )
        line = replace(lines[0], multiplier=multiplier)
        telling = multiplier is not b.ONE and facts[0].conclusion.op is not Op.EQUAL and brief(multiplier)
        cited = line.gist == (line.words,)
        return replace(line, gist=(f"{line.words}, times {telling}",)) if telling and cited else line


def _closing(goal: Term, spare: list[Term], facts: int, substituted: bool) -> Line:
    """The last line: what is left of the goal once the facts are taken from it."""
    adding = "adding these up" if facts > 1 else "this"
    rest = b.add(*spare)
    if goal is b.FALSE:
        negative = rest.op is not Op.NUMBER
        return Line(f"{adding} contradicts", b.at_least(rest, b.ZERO)) if negative else Line(f"{adding} is absurd")
    if spare and rest.sort.scalar:
        squares = [factor for term in spare for factor in _factors(term) if _is_square(factor)]
        completed = any(part.op is Op.ADD and part.sort is not INTEGER for part in subterms(*squares))
        gist = "completing the square" if completed else "a square is never negative" if squares else ""
        if facts:
            return Line(f"{adding} gives it, with this to spare", b.at_least(rest, b.ZERO), gist=gist_of((), gist))
        if _gap(goal) is rest:
            plain = "a square is never negative" if squares else "the signs"
            return Line(plain if squares else "the sign is plain", goal, gist=(plain,))
        words = "complete the square" if completed else "the difference has the right sign"
        return Line(words, b.equal(_gap(goal), rest), gist=(gist or "the signs",))
    if facts:
        return Line("adding these up gives it" if facts > 1 else REARRANGING)
    if substituted:
        return Line("the two sides then multiply out to the same")
    expanded = normal(goal.args[0])
    if len(expanded) > _MOST_EXPANDED_TERMS or expanded != normal(goal.args[1]):
        return Line("the two sides multiply out to the same", gist=(ALGEBRA,))
    return Line("both sides multiply out to", p.to_term(expanded, goal.args[0].sort), gist=(ALGEBRA,))
