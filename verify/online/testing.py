"""Testing a learner against a claimed regret bound: `find_violation`.

Random gradients almost never hurt a learner, so Hypothesis draws a plan: a short opening, then a short cycle of moves,
each a fixed gradient or an answer to the learner's point. What comes back is the plain sequence that the plan played.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, cycle, groupby
from random import Random
from typing import NamedTuple, TypeAlias

import hypothesis
import numpy as np
from hypothesis import strategies as st
from hypothesis.errors import Flaky, NoSuchExample

from verify.online import strategies
from verify.online.adversaries import BestResponse, Replay, orthogonal_move
from verify.online.arithmetic import FLOATS, Number, Vector, at_most, exact_number
from verify.online.errors import PlayError
from verify.online.learners import Learner
from verify.online.run import play
from verify.online.setting import Domain, Setting
from verify.online.surds import is_exact

# A move is a fixed gradient of norm at most 1, or the name of an answer to the learner.
Move: TypeAlias = Vector | str
ANSWERS = ("best response", "orthogonal", "onward")
ANSWER_GRID = 10**6
LARGEST_COORDINATE = 1e100


@dataclass(frozen=True)
class Trial:
    """One run, as a claimed bound sees it. `gradients` has a row for each round, in the run's arithmetic."""

    rounds: int
    dimension: int
    radius: Number
    gradient_bound: Number
    gradients: Vector


@dataclass(frozen=True)
class Violation:
    """Exact gradients, a row for each round, on which the learner's regret is above the claimed bound."""

    setting: Setting
    gradients: Vector
    regret: Number
    bound: Number

    def __str__(self) -> str:
        rows = ("(" + ", ".join(map(_short, row)) + ")" for row in self.gradients)
        runs = ((row, len(list(repeats))) for row, repeats in groupby(rows))
        return (
            f"regret {float(self.regret):.6g} > bound {float(self.bound):.6g} with T = {self.setting.rounds}, "
            f"d = {self.setting.dimension} and the gradients "
            + ", ".join(row if count == 1 else f"{row} × {count}" for row, count in runs)
        )

    __repr__ = __str__  # So that a failed `assert find_violation(...) is None` reads well.


class Plan(NamedTuple):
    rounds: int
    dimension: int
    opening: list[Move]
    repeated: list[Move]


def find_violation(
    make_learner: Callable[[Setting], Learner],
    bound: Callable[[Trial], Number],
    *,
    domain: Domain | str | None = None,
    radius: Number = 1,
    gradient_bound: Number = 1,
    max_rounds: int = 256,
    max_dimension: int = 4,
    exact: bool = False,
    examples: int = 300,
    seed: int = 0,
) -> Violation | None:
    """The smallest sequence found on which regret exceeds `bound(trial)`, or None, which is evidence and no proof.

    `make_learner(setting)` makes a fresh learner for each trial; a class will do. The domain is by default the first of
    its `domains`, if it has that attribute, and otherwise the ball. Smallest means fewest rounds, then fewest dimensions.
    """
    domain = Domain(domain or getattr(make_learner, "domains", [Domain.BALL])[0])
    largest = Setting(max_rounds, max_dimension, radius, gradient_bound, domain, exact)
    options = hypothesis.settings(
        max_examples=examples,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.target, hypothesis.Phase.shrink],
    )

    def attempt(plan: Plan) -> Violation:
        """The outcome of a plan, which is a true violation only if `broken` says so."""
        setting = replace(largest, rounds=plan.rounds, dimension=plan.dimension)
        adversary = _Planned(plan, setting)
        regret = play(make_learner(setting), adversary, setting).regret
        chosen = np.array(adversary.chosen)
        played = setting.arithmetic.array(chosen) * setting.gradient_bound
        claimed = bound(Trial(plan.rounds, plan.dimension, setting.radius, setting.gradient_bound, played))
        if math.isnan(claimed):
            raise PlayError(f"the claimed bound is NaN with T = {plan.rounds} and d = {plan.dimension}")
        return Violation(setting, chosen * exact_number(gradient_bound), regret, claimed)

    def broken(plan: Plan) -> bool:
        outcome = attempt(plan)
        if math.isfinite(outcome.bound):
            size = abs(float(outcome.bound)) + float(largest.largest_loss)
            hypothesis.target((float(outcome.regret) - float(outcome.bound)) / size)
        return not at_most(outcome.regret, outcome.bound, largest.largest_loss)

    def search(rounds: int, dimension: int) -> Plan | None:
        if rounds < 1 or dimension < 1:
            return None
        try:
            return hypothesis.find(_plans(rounds, dimension), broken, settings=options, random=Random(seed))
        except NoSuchExample:
            return None
        except Flaky:
            raise PlayError(_NOT_REPEATABLE) from None

    plan = search(max_rounds, max_dimension)
    if plan is None:
        return None
    # Shrinking keeps to one kind of plan, and another kind may break the bound sooner.
    while smaller := search(plan.rounds - 1, max_dimension) or search(plan.rounds, plan.dimension - 1):
        plan = smaller
    found = attempt(plan)
    replayed = play(make_learner(found.setting), Replay(found.setting, found.gradients), found.setting).regret
    if at_most(replayed, found.bound):
        raise PlayError(_NOT_REPEATABLE)
    return found


_NOT_REPEATABLE = "the learner played differently on the same gradients; seed it, and keep no state between learners"


@st.composite
def _plans(draw: st.DrawFn, max_rounds: int, max_dimension: int) -> Plan:
    # The shortest and the longest runs are where most bounds fail.
    rounds = draw(st.integers(1, max_rounds) | st.integers(1, min(4, max_rounds)) | st.just(max_rounds))
    dimension = draw(st.integers(1, max_dimension))
    moves: st.SearchStrategy[Move] = st.sampled_from(ANSWERS) | strategies.gradients(dimension)
    return Plan(rounds, dimension, draw(st.lists(moves, max_size=4)), draw(st.lists(moves, min_size=1, max_size=3)))


class _Planned:
    """Plays a plan and checks the learner's points. `chosen` keeps the exact gradients, in units of G."""

    def __init__(self, plan: Plan, setting: Setting) -> None:
        self.setting = setting
        self.in_floats = Setting(plan.rounds, plan.dimension, setting.radius, 1, setting.domain)
        self.moves = chain(plan.opening, cycle(plan.repeated))
        self.chosen: list[Vector] = []

    def respond(self, point: Vector, total: Vector) -> Vector:
        self._check(np.asarray(point))
        move = next(self.moves)
        if isinstance(move, str):
            # An answer is cut to six decimals, so that the sequence can be written down and played again. The
            # nudge keeps 0.9999999999999999 from becoming 0.999999, and is too small to lift the norm above 1.
            answer = self._answer(move, FLOATS.array(point), FLOATS.array(total)) * (1 + 1e-15)
            move = np.array([Fraction(int(entry * ANSWER_GRID), ANSWER_GRID) for entry in answer.tolist()])
        self.chosen.append(move)
        gradient: Vector = self.setting.arithmetic.array(move) * self.setting.gradient_bound
        return gradient

    def _answer(self, name: str, point: Vector, total: Vector) -> Vector:
        if name == "onward" and total.any():
            onward: Vector = total / FLOATS.norm(total)
            return onward
        if name == "orthogonal" and (move := orthogonal_move(self.in_floats, point, total)) is not None:
            return move
        return BestResponse(self.in_floats).respond(point / (np.abs(point).max() or 1), total)

    def _check(self, point: Vector) -> None:
        setting = self.setting
        if point.shape != (setting.dimension,):
            fault = f"is not a vector of dimension {setting.dimension}"
        elif setting.exact and not all(map(is_exact, point.tolist())):
            fault = "has a float in it, and this run is exact"
        elif not setting.exact and not np.abs(point).max() < LARGEST_COORDINATE:
            fault = "is NaN, or too large to play"
        elif setting.domain is Domain.SIMPLEX and not (
            at_most(-point.min(), 0, 1) and at_most(abs(point.sum() - 1), 0, 1)
        ):
            fault = "is not on the simplex"
        else:
            return
        raise PlayError(f"in round {len(self.chosen) + 1} the learner played {point}, which {fault}")


def _short(entry: Fraction) -> str:
    return str(float(entry)) if entry.denominator > 100 and ANSWER_GRID % entry.denominator == 0 else str(entry)
