"""Each numerical claim of the two lectures, on the running algorithms and in exact arithmetic.

A claim is a function of a drawn case and a factor on its constant. It must hold at 1, and Hypothesis must break its
twin, in which the factor is too small.
"""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, assume, find, given, settings
from hypothesis import strategies as st

from verify.games import solve
from verify.online import (
    OGD,
    AdaptiveOGD,
    Domain,
    ExactLimit,
    GradientAscent,
    Hedge,
    Orthogonal,
    ProjectedOGD,
    Replay,
    Setting,
    play,
    square_root,
    standings,
)
from verify.online.matrix_game import play_game
from verify.online.strategies import games, gradient_sequences, gradients, orthogonal_sequences

QUICK = settings(max_examples=40, derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
SLIGHTLY = Fraction(99, 100)
CLAIMS = []

positive = st.builds(Fraction, st.integers(1, 5), st.integers(1, 3))


def claim(cases, too_small=SLIGHTLY):
    def register(holds):
        CLAIMS.append(pytest.param(holds, cases, too_small, id=holds.__name__))
        return holds

    return register


@st.composite
def sequences(draw, domain=Domain.BALL):
    bound = draw(positive)
    rows = draw(gradient_sequences(st.integers(1, 8), bound=bound))
    return Setting(*rows.shape, draw(positive), bound, domain, exact=True), rows


@st.composite
def sequences_with_rate_and_two_points(draw):
    setting, rows = draw(sequences())
    points = gradients(setting.dimension, 5)
    return setting, rows, draw(positive), draw(points), draw(points)


roomy_settings = st.builds(Setting, st.integers(1, 7), st.integers(3, 5), positive, positive, exact=st.just(True))
ball_learners = st.sampled_from([OGD, ProjectedOGD, AdaptiveOGD])


def replay(learner, setting, rows):
    return play(learner, Replay(setting, rows), setting)


def squares(rows):
    return (rows * rows).sum()


@claim(sequences(Domain.SIMPLEX), too_small=Fraction(2, 5))
def gradient_ascent_regret(case, factor):
    setting, rows = case
    bound = square_root(2 * setting.gradient_bound**2 * setting.rounds)
    return replay(GradientAscent(setting), setting, rows).regret <= factor * bound


@claim(sequences(Domain.SIMPLEX), too_small=Fraction(2, 5))
def hedge_regret(case, factor):
    setting, rows = case
    learner = Hedge(setting)
    return replay(learner, setting, rows).regret <= factor * learner.bound(setting.rounds)


def regret_within_bg_root_t(learner, setting, rows, factor):
    bound = setting.radius * setting.gradient_bound * square_root(setting.rounds)
    return replay(learner(setting), setting, rows).regret <= factor * bound


@claim(sequences())
def ogd_regret(case, factor):
    return regret_within_bg_root_t(OGD, *case, factor)


@claim(sequences())
def adaptive_regret(case, factor):
    return regret_within_bg_root_t(AdaptiveOGD, *case, factor)


@claim(sequences())
def projected_regret(case, factor):
    try:
        return regret_within_bg_root_t(ProjectedOGD, *case, factor)
    except ExactLimit:
        assume(False)


@claim(sequences_with_rate_and_two_points(), too_small=Fraction(3, 4))
def ogd_regret_for_every_comparator_and_rate(case, factor):
    setting, rows, rate, u, _ = case
    final = replay(OGD(setting, rate), setting, rows)
    comparators = (u, -rate * final.total)
    return all(
        final.loss - final.total @ v <= factor * (v @ v / (2 * rate) + rate / 2 * squares(rows)) for v in comparators
    )


@claim(sequences())
def ogd_exact_loss(case, factor):
    setting, rows = case
    learner = OGD(setting)
    final = replay(learner, setting, rows)
    return final.loss == -factor * learner.rate / 2 * (final.total @ final.total - squares(rows))


@claim(st.tuples(roomy_settings, ball_learners))
def orthogonal_adversary_total_has_norm_g_root_t(case, factor):
    setting, learner = case
    return all(
        square_root(now.total @ now.total) == factor * setting.gradient_bound * square_root(now.rounds)
        for now in standings(learner(setting), Orthogonal(setting), setting, setting.rounds)
    )


@claim(orthogonal_sequences(st.integers(1, 7), norm=3))
def any_orthogonal_sequence_has_norm_g_root_t(rows, factor):
    return all(total @ total == (factor * 3) ** 2 * t for t, total in enumerate(np.cumsum(rows, axis=0), 1))


@claim(st.tuples(roomy_settings, ball_learners))
def orthogonal_adversary_forces_bg_root_t(case, factor):
    setting, learner = case
    final = play(learner(setting), Orthogonal(setting), setting)
    value = setting.radius * setting.gradient_bound * square_root(setting.rounds)
    return final.loss == 0 and final.regret == factor * value


@claim(roomy_settings)
def adaptive_rate_is_the_fixed_one_against_the_orthogonal_adversary(setting, factor):
    learner = AdaptiveOGD(setting)
    fixed = setting.radius / (setting.gradient_bound * square_root(setting.rounds))
    return all(learner.rate == factor * fixed for _ in standings(learner, Orthogonal(setting), setting, setting.rounds))


@claim(sequences(), too_small=Fraction(4, 5))
def adaptive_rate_stays_in_the_ball(case, factor):
    setting, rows = case
    learner = AdaptiveOGD(setting)
    for gradient in rows:
        point = learner.play()
        if point @ point > (factor * setting.radius) ** 2:
            return False
        learner.observe(gradient)
    return True


@claim(st.tuples(games(), st.integers(1, 12), st.booleans()), too_small=Fraction(1, 3))
def duality_gap(case, factor):
    payoffs, rounds, row_minimises = case
    averages = play_game(payoffs, rounds, row_minimises=row_minimises, exact=True)
    assert averages.lower <= solve(payoffs, row_minimises=row_minimises).value <= averages.upper
    squared_bound = max(column @ column for column in payoffs.T)
    return averages.gap <= factor * square_root(2 * squared_bound / rounds)


def shifted_ogd(case, factor):
    """OGD from w₁ ≠ 0, whose ψ is not even, so that the sign in ψ(−g₁:T) matters. Gives the run, ψ and ψ*."""
    setting, rows, rate, _, start = case
    learner = OGD(setting, rate)
    learner.point = start
    constant = factor * rate * setting.rounds * setting.gradient_bound**2 / 2
    return (
        replay(learner, setting, rows),
        lambda theta: start @ theta + rate / 2 * (theta @ theta) - constant,
        lambda u: (u - start) @ (u - start) / (2 * rate) + constant,
    )


@claim(sequences_with_rate_and_two_points())
def duality_loss_side(case, factor):
    final, psi, _ = shifted_ogd(case, factor)
    return final.loss <= -psi(-final.total)


@claim(sequences_with_rate_and_two_points())
def duality_regret_side(case, factor):
    _, _, rate, u, start = case
    final, psi, conjugate = shifted_ogd(case, factor)

    def slack(comparator):
        return conjugate(comparator) - (final.loss - final.total @ comparator)

    # The worst comparator has exactly the slack of the loss bound, so the two bounds hold or fail together.
    worst = start - rate * final.total
    assert slack(u) >= slack(worst) == -psi(-final.total) - final.loss
    return slack(worst) >= 0


@pytest.mark.parametrize(("holds", "cases", "too_small"), CLAIMS)
@QUICK
@given(data=st.data())
def test_claim_holds(holds, cases, too_small, data):
    assert holds(data.draw(cases), 1)


@pytest.mark.parametrize(("holds", "cases", "too_small"), CLAIMS)
def test_twin_with_too_small_a_constant_is_broken(holds, cases, too_small):
    search = settings(QUICK, max_examples=2000, phases=[Phase.generate])
    witness = find(cases, lambda case: not holds(case, too_small), settings=search)
    assert holds(witness, 1)


def test_duality_with_the_lectures_sign_is_broken():
    def fails(case):
        final, psi, _ = shifted_ogd(case, 1)
        return final.loss > -psi(final.total)

    witness = find(sequences_with_rate_and_two_points(), fails, settings=settings(QUICK, phases=[Phase.generate]))
    assert duality_regret_side(witness, 1)
