"""The round loop. Entry points: `play` for the result, and `standings` to watch it come."""

from collections.abc import Iterator
from dataclasses import dataclass

from verify.online.adversaries import Adversary
from verify.online.arithmetic import Number, Vector
from verify.online.errors import ExactLimit
from verify.online.learners import Learner
from verify.online.setting import Setting


@dataclass(frozen=True)
class Standing:
    """Where a run stands after `rounds` rounds: Σ gₜ·wₜ, the best fixed point's loss, and g₁:ₜ."""

    rounds: int
    loss: Number
    best_loss: Number
    total: Vector

    @property
    def regret(self) -> Number:
        return self.loss - self.best_loss


def play(learner: Learner, adversary: Adversary, setting: Setting) -> Standing:
    (final,) = standings(learner, adversary, setting, 1)
    return final


def standings(learner: Learner, adversary: Adversary, setting: Setting, count: int) -> Iterator[Standing]:
    """Play every round, and report at up to `count` evenly spaced ones, the last among them."""
    next_point, observe, respond = learner.play, learner.observe, adversary.respond
    loss, total = setting.arithmetic.number(0), setting.zeros()
    count = min(count, setting.rounds)
    played = 0
    try:
        for report in range(1, count + 1):
            for played in range(played + 1, setting.rounds * report // count + 1):  # noqa: B020, B007
                point = next_point()
                gradient = respond(point, total)
                loss += gradient.dot(point)
                total += gradient
                observe(gradient)
            yield Standing(played, loss, setting.best_loss(total), total.copy())
    except ExactLimit as limit:
        raise ExactLimit(f"in round {played}, {limit}. Play fewer rounds, or play in floats") from None
