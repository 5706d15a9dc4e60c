from fractions import Fraction
from itertools import count

import numpy as np
import pytest

from verify.online import OGD, FollowTheLeader, GradientAscent, PlayError, Replay, play, square_root
from verify.online.testing import find_violation


class Fixed:
    def __init__(self, point):
        self.point = point

    def play(self):
        return self.point

    def observe(self, gradient):
        pass


def root_t(factor):
    return lambda trial: factor * trial.radius * trial.gradient_bound * trial.rounds**0.5


@pytest.mark.parametrize(("domain", "most_rounds"), [("ball", 10), ("simplex", 17)])
def test_follow_the_leaders_linear_regret_is_found_unaided(domain, most_rounds):
    found = find_violation(FollowTheLeader, root_t(3), domain=domain)
    setting = found.setting
    assert play(FollowTheLeader(setting), Replay(setting, found.gradients), setting).regret > 3 * setting.rounds**0.5
    assert found.regret >= setting.rounds / 2
    assert setting.rounds <= most_rounds


def test_the_smallest_sequence_comes_back():
    found = find_violation(OGD, root_t(0.99), radius=2, gradient_bound=3)
    assert str(found) == "regret 6 > bound 5.94 with T = 1, d = 1 and the gradients (3)"


def test_a_bound_that_fails_only_late():
    found = find_violation(lambda setting: Fixed([0] * setting.dimension), root_t(5), examples=60)
    assert (found.setting.rounds, found.setting.dimension) == (26, 1)


@pytest.mark.parametrize(("learner", "factor"), [(OGD, 1), (GradientAscent, 2**0.5)])
def test_true_bounds_survive_even_where_they_are_tight(learner, factor):
    assert find_violation(learner, root_t(factor), max_rounds=40, examples=80) is None


def test_an_exact_run_sees_any_excess():
    options = {"exact": True, "max_rounds": 6, "examples": 40}
    assert find_violation(OGD, lambda trial: square_root(trial.rounds), **options) is None
    assert find_violation(OGD, lambda trial: square_root(trial.rounds) - Fraction(1, 10**40), **options)


def test_a_bound_may_depend_on_the_gradients():
    def bound(factor):
        return lambda trial: 1 + factor * (trial.gradients**2).sum()

    options = {"max_rounds": 20, "examples": 60}
    assert find_violation(lambda setting: OGD(setting, rate=0.5), bound(1 / 4), **options) is None
    assert find_violation(lambda setting: OGD(setting, rate=0.5), bound(1 / 5), **options)


@pytest.mark.parametrize(
    ("coordinate", "extra", "options", "cause"),
    [
        (np.nan, 0, {}, "NaN"),
        (0.0, 1, {}, "not a vector of dimension"),
        (-1.0, 0, {"domain": "simplex"}, "not on the simplex"),
        (0.5, 0, {"exact": True}, "has a float"),
    ],
)
def test_a_faulty_learner_is_an_error_and_not_a_pass(coordinate, extra, options, cause):
    with pytest.raises(PlayError, match=cause):
        find_violation(lambda setting: Fixed(np.full(setting.dimension + extra, coordinate)), root_t(100), **options)


def test_a_bound_of_nan_is_an_error():
    with pytest.raises(PlayError, match="NaN"):
        find_violation(OGD, lambda trial: np.nan)


def test_a_learner_that_does_not_repeat_itself_is_an_error():
    made = count()
    with pytest.raises(PlayError, match="played differently"):
        find_violation(lambda setting: Fixed(np.full(setting.dimension, 1e6 * (next(made) == 0))), root_t(1000))
