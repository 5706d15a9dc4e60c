"""One or two small edits after which the kernel proves a false step. Entry: `repairs`.

Most edits fall at a point where the step, or an earlier candidate, is already known to fail. The rest meet a quick
search for a new such point, and only the survivors go to the prover. Each of the three has a fixed allowance.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice
from typing import TYPE_CHECKING

from verify import kernel as k
from verify.check.definitions import all_obligations
from verify.check.edits import Edit, conclusion_of, edited, edits_of, positive
from verify.check.memory import Effort
from verify.check.relevance import context_for
from verify.check.results import Repair
from verify.check.scope import Scope
from verify.prove import QUICK, STEADY, THOROUGH
from verify.refute import Witness, holds_at
from verify.terms import ORDERINGS, REAL, Op, SortError, Term, printing
from verify.terms import build as b
from verify.terms.binding import ordered

if TYPE_CHECKING:
    from verify.check.step import Judge

_MOST_EDITS, _MOST_PAIRS, _MOST_SEARCHES, _MOST_PROOFS, _MOST_NAMES = 200, 150, 25, 3, 6
_LONGEST_QUOTE = 50


def repairs(judge: Judge, claim: Term, witness: Witness, scope: Scope) -> tuple[Repair, ...]:
    """The best change to the formula and the least that could be assumed, as far as there are any."""
    found = []
    for search in _by_editing, _by_assuming:
        with suppress(RecursionError, k.TooLarge):
            found.append(search(_Trial(judge, claim, witness, scope)))
    return tuple(filter(None, found))


class _Trial:
    """Puts candidates to the test, and keeps the points at which they failed."""

    def __init__(self, judge: Judge, claim: Term, witness: Witness, scope: Scope) -> None:
        self.judge, self.claim, self.scope, self.context = judge, claim, scope, scope.context
        self.witness, self.points = witness, [witness.point]
        self.searches, self.proofs = _MOST_SEARCHES, _MOST_PROOFS

    @property
    def spent(self) -> bool:
        return self.searches <= 0 or self.proofs <= 0

    def at_witness(self, formula: Term) -> bool | None:
        return holds_at(formula, self.context, self.witness.point)

    def survives(self, formula: Term) -> bool:
        if self.spent or any(holds_at(formula, self.context, point) is False for point in reversed(self.points)):
            return False
        return not self._is_refuted(formula, "quick", cost=1)

    def _is_refuted(self, formula: Term, effort: Effort, cost: int) -> bool:
        self.searches -= cost
        witness = self.judge.counterexample(formula, self.scope, effort)[0]
        self.points += [witness.point] if witness else []
        return witness is not None

    def proves(self, formula: Term) -> bool:
        """From firm facts, and with no condition of definedness that the step itself did not need."""
        if not self.survives(formula):
            return False
        attempt = self.judge.attempt(formula, self.scope)
        if not set(attempt.provisos) <= set(all_obligations(self.claim, self.scope)):
            return False
        theorem = attempt.run(QUICK)
        # The dear searches may fail only once, so they are not wasted on what can be refuted.
        if theorem is None and self.proofs == _MOST_PROOFS:
            if self._is_refuted(formula, "full", cost=_MOST_SEARCHES // 5):
                return False
            theorem = attempt.run(STEADY + THOROUGH[:1])
        self.proofs -= theorem is None
        return theorem is not None and not attempt.is_vacuous()


def _by_editing(trial: _Trial) -> Repair | None:
    for edits, formula in _candidates(trial):
        if trial.spent:
            break
        if trial.proves(formula):
            return Repair(", and ".join(map(_worded, edits)), formula)
    return None


def _candidates(trial: _Trial) -> Iterator[tuple[Sequence[Edit], Term]]:
    """An inequality can be loosened in many ways, so edits that make its sides meet at the witness come first."""
    edits = edits_of(trial.claim)
    turns = [[edit] for edit in edits if edit.kind == "relation"]
    others = [edit for edit in edits if edit.kind != "relation"][:_MOST_EDITS]
    pairable = [edit for edit in others if edit.kind != "power"]
    pairs = (
        pair for pair in combinations(pairable, 2) if pair[0].kind == pair[1].kind and not pair[0].overlaps(pair[1])
    )
    is_ordering = conclusion_of(trial.claim)[1].op in ORDERINGS
    singles, doubles = [[edit] for edit in others], list(islice(pairs, _MOST_PAIRS))
    rounds: list[tuple[Sequence[Sequence[Edit]], bool]] = [(singles, False), (doubles, False), (turns, False)]
    if is_ordering:
        unsigned = [choice for choice in singles if choice[0].kind != "sign"]
        # Negating a whole side makes most inequalities true, and none interesting.
        loose = [[edit] for edit in others if edit.kind != "sign" or edit.within.op not in ORDERINGS]
        rounds = [(unsigned, True), (turns, False), (singles, True), (doubles, True), (loose, False)]
    seen = {trial.claim}
    for choices, tight in rounds:
        for choice in choices:
            try:
                formula = edited(trial.claim, choice)
            except SortError:
                continue
            path, relation = conclusion_of(formula)
            if formula in seen or len(set(relation.args)) < len(relation.args):
                continue
            if not tight or trial.at_witness(
                edited(formula, [Edit("", path, relation, b.equal(*relation.args), formula)])
            ):
                seen.add(formula)
                yield choice, formula


def _worded(edit: Edit) -> str:
    if edit.kind == "relation":
        new, old = (printing.text(b.make(term.op, b.ZERO, b.ZERO)).strip("0 ") for term in (edit.new, edit.old))
        return f"write {new} for {old}"
    new, old = map(printing.text, (edit.new, edit.old))
    if edit.kind == "sign" and edit.new.op is not edit.old.op:
        return f"change the sign of {_short(min(new, old, key=len))}"
    if edit.kind in ("index", "constant") or edit.old.op is Op.NUMBER:
        before = printing.text(edit.within)
        if len(before) > _LONGEST_QUOTE // 2:
            return f"write {new} for {old} in {_short(before)}"
        new, old = printing.text(edited(edit.within, [replace(edit, path=edit.path[-1:])])), before
    return f"write {_short(new)} for {_short(old)}"


def _short(text: str) -> str:
    half = _LONGEST_QUOTE // 2
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:half]} … {text[-half:]}"


def _by_assuming(trial: _Trial) -> Repair | None:
    """Assume every number positive, and if that is enough, give up as much of it as can be spared."""
    claim = trial.claim
    reached = context_for(claim.free, trial.scope)[1]
    names = [*ordered(claim.free), *ordered(reached - claim.free)]
    signs = {name: sign for name in names if (sign := positive(name, strictly=True))}
    if all(trial.at_witness(sign) for sign in signs.values()):
        return None
    signs = dict(islice(((name, sign) for name, sign in signs.items() if _is_possible(trial, [sign])), _MOST_NAMES))

    def suffices(assumed: Sequence[Term]) -> bool:
        return bool(assumed) and trial.proves(b.implies(b.conjunction(*assumed), claim))

    if not _is_possible(trial, list(signs.values())) or not suffices(list(signs.values())):
        return None
    for name in reversed(list(signs)):
        if suffices([sign for other, sign in signs.items() if other is not name]):
            del signs[name]
    if len(signs) > 2:
        return None
    if len(signs) == 2 and all(name.sort is REAL for name in signs):
        alike = b.above(b.multiply(*sorted(signs, key=printing.text)), b.ZERO)
        if suffices([alike]):
            return Repair(f"assume that the signs agree: {printing.text(alike)}", b.implies(alike, claim), (alike,))
    for name in signs:
        if (weaker := positive(name, strictly=False)) and suffices(list({**signs, name: weaker}.values())):
            signs[name] = weaker
    assumed = tuple(sorted(signs.values(), key=printing.text))
    words = f"assume {' and '.join(map(printing.text, assumed))}"
    return Repair(words, b.implies(b.conjunction(*assumed), claim), assumed)


def _is_possible(trial: _Trial, assumed: Sequence[Term]) -> bool:
    """A hypothesis that the context rules out would prove anything."""
    never = b.implies(b.conjunction(*assumed), b.FALSE)
    return trial.judge.counterexample(never, trial.scope, "quick")[0] is not None
