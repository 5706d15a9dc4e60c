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
from hypothesis import Phase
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

# A move is a fixed gradient of norm at most 1, or the name of an answer to the learner: onward is along the sum so
# far, and a feint is half a best response.
Move: TypeAlias = Vector | str
ANSWERS = ("best response", "orthogonal", "onward", "feint")
ANSWER_GRID = 10**6
LARGEST_COORDINATE = 1e100
_NOT_REPEATABLE = "the learner played differently on the same gradients; seed it, and keep no state between learners"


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
    its `domains`, if it has that attribute, and otherwise the ball. Smallest means fewest rounds, then dimensions.
    """
    domain = Domain(domain or getattr(make_learner, "domains", [Domain.BALL])[0])
    largest = Setting(max_rounds, max_dimension, radius, gradient_bound, domain, exact)
    claim = _Claim(make_learner, bound, largest, exact_number(gradient_bound))

    def search(rounds: strategies.Size, dimension: strategies.Size, *, shrink: bool = False) -> Plan | None:
        phases = [Phase.generate, Phase.target] + [Phase.shrink] * shrink
        options = hypothesis.settings(max_examples=examples, database=None, deadline=None, phases=phases)
        try:
            plan = hypothesis.find(_plans(rounds, dimension), claim.steer, settings=options, random=Random(seed))
        except NoSuchExample:
            return None
        except Flaky:
            raise PlayError(_NOT_REPEATABLE) from None
        return claim.shortened(plan)

    def search_up_to(rounds: int, dimension: int) -> Plan | None:
        if rounds < 1 or dimension < 1:
            return None
        # The longest and the shortest runs are where most bounds fail.
        horizons = st.just(rounds) | st.integers(1, rounds) | st.integers(1, min(4, rounds))
        return search(horizons, st.integers(1, dimension))

    plan = search_up_to(max_rounds, max_dimension)
    if plan is None:
        return None
    # Shortening keeps to one plan, and another may break the bound sooner.
    while smaller := search_up_to(plan.rounds - 1, max_dimension) or search_up_to(plan.rounds, plan.dimension - 1):
        plan = smaller
    return claim.confirmed(search(plan.rounds, plan.dimension, shrink=True) or plan)


@dataclass(frozen=True)
class _Claim:
    make_learner: Callable[[Setting], Learner]
    bound: Callable[[Trial], Number]
    largest: Setting
    exact_gradient_bound: Number

    def attempt(self, plan: Plan) -> tuple[Setting, list[Vector], Number, Number]:
        """Play a plan. Gives the setting, the exact gradients in units of G, the regret and the claimed bound."""
        setting = replace(self.largest, rounds=plan.rounds, dimension=plan.dimension)
        adversary = _Planned(plan, setting)
        regret = play(self.make_learner(setting), adversary, setting).regret
        played = setting.arithmetic.array(adversary.chosen) * setting.gradient_bound
        claimed = self.bound(Trial(plan.rounds, plan.dimension, setting.radius, setting.gradient_bound, played))
        if math.isnan(claimed):
            raise PlayError(f"the claimed bound is NaN with T = {plan.rounds} and d = {plan.dimension}")
        return setting, adversary.chosen, regret, claimed

    def exceeds(self, regret: Number, claimed: Number) -> bool:
        return not at_most(regret, claimed, self.largest.largest_loss)

    def steer(self, plan: Plan) -> bool:
        """Whether the plan breaks the bound. Tells Hypothesis how near it came."""
        _, _, regret, claimed = self.attempt(plan)
        if math.isfinite(claimed):
            size = abs(float(claimed)) + float(self.largest.largest_loss)
            hypothesis.target((float(regret) - float(claimed)) / size)
        return self.exceeds(regret, claimed)

    def shortened(self, plan: Plan) -> Plan:
        """The same plan over the fewest rounds that break the bound. Learners know T, so each T is its own run."""
        shorter = (plan._replace(rounds=rounds) for rounds in range(1, plan.rounds))
        return next((short for short in shorter if self.exceeds(*self.attempt(short)[2:])), plan)

    def confirmed(self, plan: Plan) -> Violation:
        setting, chosen, _, claimed = self.attempt(plan)
        gradients = np.array(chosen) * self.exact_gradient_bound
        regret = play(self.make_learner(setting), Replay(setting, gradients), setting).regret
        if not self.exceeds(regret, claimed):
            raise PlayError(_NOT_REPEATABLE)
        return Violation(setting, gradients, regret, claimed)


@st.composite
def _plans(draw: st.DrawFn, horizons: strategies.Size, dimensions: strategies.Size) -> Plan:
    rounds, dimension = strategies.draw_size(draw, horizons), strategies.draw_size(draw, dimensions)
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
        best = BestResponse(self.in_floats).respond(point / (np.abs(point).max() or 1), total)
        return best / 2 if name == "feint" else best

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
