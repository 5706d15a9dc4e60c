import subprocess
import sys
from fractions import Fraction
from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.games import solve
from verify.online import (
    OGD,
    AdaptiveOGD,
    BestResponse,
    ExactLimit,
    FollowTheLeader,
    Hedge,
    NoMove,
    Orthogonal,
    PlayError,
    ProjectedOGD,
    Random,
    Replay,
    Setting,
    one_dimensional_values,
    play,
    project_onto_ball,
    project_onto_simplex,
    standings,
)
from verify.online.adversaries import orthogonal_move
from verify.online.learners import LEARNERS
from verify.online.matrix_game import play_game
from verify.online.setting import gram_setting
from verify.online.strategies import games, gradient_sequences, gradients, orthogonal_sequences, simplex_points

QUICK = settings(max_examples=40, derandomize=True, database=None, deadline=None)


@QUICK
@given(gradients(st.integers(1, 6), bound=3))
def test_simplex_projection_is_optimal_and_the_same_in_floats(point):
    nearest = project_onto_simplex(point)
    assert nearest.sum() == 1 and nearest.min() >= 0
    # No vertex lies at an acute angle to the residual, which characterises the projection.
    assert (point - nearest).max() <= (point - nearest) @ nearest
    assert project_onto_simplex(point.astype(float)) == pytest.approx(nearest.astype(float))


@QUICK
@given(gradients(bound=3))
def test_ball_projection(point):
    nearest = project_onto_ball(point, 2)
    assert nearest @ nearest == min(4, point @ point)
    assert nearest @ point >= 0 and (nearest @ point) ** 2 == (nearest @ nearest) * (point @ point)


@pytest.mark.parametrize("point", [[1, 1, 1], np.array([1, 1, 1]), np.array([1, 1, 1], dtype=object)])
def test_integers_are_projected_exactly(point):
    assert list(project_onto_simplex(point)) == [Fraction(1, 3)] * 3


def test_huge_floats_still_project_onto_the_simplex():
    assert list(project_onto_simplex([1e30, 1e30, 0.0])) == [0.5, 0.5, 0]


@pytest.mark.parametrize("adversary", [BestResponse, Random])
@pytest.mark.parametrize(("kind", "domain"), [(kind, domain) for kind in LEARNERS.values() for domain in kind.domains])
def test_exact_and_float_runs_agree_and_keep_their_bound_in_every_round(kind, domain, adversary):
    regrets = []
    for exact in (True, False):
        setting = Setting(16, 4, 2, 4, domain, exact)
        learner = kind(setting)
        run = list(standings(learner, adversary(setting), setting, 16))
        assert isinstance(run[-1].regret, float) != exact
        assert not kind.guaranteed or all(now.regret <= learner.bound(now.rounds) for now in run)
        regrets.append(float(run[-1].regret))
    assert regrets[0] == pytest.approx(regrets[1])


def test_hedge_weights():
    learner = Hedge(Setting(1, 2, domain="simplex"), rate=np.log(3))
    learner.observe(np.array([1.0, 0.0]))
    assert learner.play() == pytest.approx([1 / 4, 3 / 4])


@QUICK
@given(st.data(), st.integers(3, 5), st.sampled_from([0, 1e-15, 1e-11, 1e-8, 1]))
def test_orthogonal_move_even_between_nearly_parallel_vectors(data, dimension, apart):
    total, other = data.draw(gradient_sequences(2, dimension))
    move = orthogonal_move(Setting(1, dimension, 1, 3, exact=True), other, total)
    assert (move @ move, move @ other, move @ total) == (9, 0, 0)
    total = total.astype(float)
    point = -0.3 * total + apart * other.astype(float)
    move = orthogonal_move(Setting(1, dimension, 1, 3), point, total)
    assert (move @ move, move @ point, move @ total) == pytest.approx((9, 0, 0), abs=1e-10)


@pytest.mark.parametrize("exact", [True, False])
def test_orthogonal_adversary_moves_only_where_it_can(exact):
    line, plane = Setting(2, 1, exact=exact), Setting(9, 2, exact=exact)
    with pytest.raises(NoMove, match="round 2.*dimension 1"):
        play(OGD(line), Orthogonal(line), line)
    assert float(play(OGD(plane), Orthogonal(plane), plane).regret) == pytest.approx(3)
    with pytest.raises(NoMove, match="round 3.*dimension 2"):
        play(ProjectedOGD(plane, rate=2), Orthogonal(plane), plane)


@pytest.mark.parametrize("make", [OGD, AdaptiveOGD, FollowTheLeader, lambda setting: ProjectedOGD(setting, rate=2)])
def test_an_axis_for_each_round_gives_the_same_run(make):
    asked = Setting(4, 3, exact=True)
    real, lifted = (play(make(s), Orthogonal(s), s) for s in (asked, gram_setting(asked)))
    assert len(lifted.total) == 4 and (real.loss, real.regret) == (lifted.loss, lifted.regret)


def test_replay_refuses_what_does_not_fit_the_setting():
    for rows, cause in (([[1]], "too few"), ([[1, 0], [0, 1]], "dimension 1"), ([[1], [-2]], "gradient 2 has norm 2")):
        with pytest.raises(PlayError, match=cause):
            Replay(Setting(2, 1), rows)
    with pytest.raises(PlayError, match="above"):
        Replay(Setting(1, 1, exact=True), [[1 + Fraction(1, 10**30)]])


def test_exact_limits():
    with pytest.raises(ExactLimit, match="2,000 rounds"):
        Setting(2001, 1, exact=True)
    setting = Setting(50, 3, domain="simplex", exact=True)
    with pytest.raises(ExactLimit, match=r"in round \d+.*floats"):
        play(Hedge(setting), Orthogonal(setting), setting)


def test_one_dimensional_game():
    values = one_dimensional_values(60)
    assert [values[t - 1] for t in (1, 2, 3, 4, 10)] == [1, 1, Fraction(3, 2), Fraction(3, 2), Fraction(315, 128)]
    for t, value in enumerate(values, 1):
        assert value == Fraction(sum(comb(t, k) * abs(2 * k - t) for k in range(t + 1)), 2**t)
    assert one_dimensional_values(3, 2, Fraction(1, 3))[-1] == 1


@QUICK
@given(games(), st.sampled_from(["gradient-ascent", "hedge", "follow-the-leader"]), st.booleans())
def test_float_play_gives_exact_bounds_on_the_value(payoffs, name, row_minimises):
    averages = play_game(payoffs, 30, LEARNERS[name], row_minimises=row_minimises)
    assert sum(averages.row) == sum(averages.column) == 1 and min(averages.row) >= 0
    assert type(averages.gap) is Fraction
    assert averages.lower <= solve(payoffs, row_minimises=row_minimises).value <= averages.upper


@QUICK
@given(simplex_points(), gradient_sequences(bound=Fraction(1, 2)), orthogonal_sequences(st.integers(1, 6), norm=2))
def test_strategies_keep_their_promises(point, bounded, orthogonal):
    assert point.sum() == 1 and point.min() >= 0
    assert all(row @ row <= Fraction(1, 4) for row in bounded)
    assert all(row @ row == 4 and row @ orthogonal[:t].sum(axis=0) == 0 for t, row in enumerate(orthogonal))


def test_importing_the_package_is_light():
    program = "import sys, verify.online; sys.exit(bool({'hypothesis', 'matplotlib', 'sympy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
