import subprocess
import sys
from fractions import Fraction as F
from random import Random

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.games_families import FAMILIES, alternating_hilbert, blotto, integers
from verify.games import GameError, refinement, solve, solver
from verify.games.basis import Basis
from verify.games.certificate import IntegerGame, Odds, certify
from verify.games.tableau import Tableau

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
TINY, HUGE = F(1, 10**400), F(10**400)


def matrices(entries):
    return st.integers(1, 7).flatmap(
        lambda n: st.lists(st.lists(entries, min_size=n, max_size=n), min_size=1, max_size=7)
    )


degenerate = matrices(st.sampled_from([0, 0, 0, 1, 1, -1, F(1, 2)]))
extreme = matrices(st.sampled_from([0, 1, -1, 1 + TINY, TINY, -TINY, HUGE, -HUGE]))


def assert_optimal(game, solution, sign=1):
    for strategy in solution.row, solution.column:
        assert sum(strategy) == 1 and all(type(p) is F and p >= 0 for p in strategy)

    def against(lines, strategy):
        return [sign * sum(a * p for a, p in zip(line, strategy, strict=True) if p) for line in lines]

    assert type(solution.value) is F
    assert min(against(zip(*game, strict=True), solution.row)) == sign * solution.value
    assert max(against(game, solution.column)) == sign * solution.value


@pytest.fixture
def without_exact_pivots(monkeypatch):
    """Sends every game down the floating-point route, and takes away the last resort."""
    monkeypatch.setattr(solver, "_PIVOT_WORK", 0)
    monkeypatch.delattr(Tableau, "optimise")


@pytest.mark.parametrize(
    ("game", "value"),
    [
        ([[7]], 7),
        ([[3, -1], [-2, 1]], F(1, 7)),
        ([[0, -1, 1], [1, 0, -1], [-1, 1, 0]], 0),
        ([[4, 2, 9]], 2),
        ([[4], [2], [9]], 9),
        ([[1, 0], [0, -2]], 0),
        ([[-1, 0], [0, -2]], F(-2, 3)),
        ([[HUGE, 0], [0, TINY]], 1 / (HUGE + TINY)),
    ],
)
def test_known_values(game, value):
    assert solve(game).value == value


@seeded
@given(degenerate | extreme, st.booleans())
def test_guarantees_meet(game, row_minimises):
    assert_optimal(game, solve(game, row_minimises=row_minimises), -1 if row_minimises else 1)


@pytest.mark.filterwarnings("error")
def test_floating_route_on_small_hard_games(without_exact_pivots):
    @seeded
    @given(degenerate | extreme)
    def check(game):
        assert_optimal(game, solve(game))

    check()


@pytest.mark.parametrize("family", FAMILIES)
def test_families(family, without_exact_pivots):
    game = FAMILIES[family]({"blotto": 6, "wide": 600}.get(family, 30), Random(1))
    assert_optimal(game, solve(game))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("family", ["dense", "zero-one", "blotto", "ties-constant", "ties-copies"])
def test_games_large_enough_for_self_play(family, without_exact_pivots):
    game = FAMILIES[family](12 if family == "blotto" else 80, Random(5))
    assert_optimal(game, solve(game))


def test_ill_conditioned_and_degenerate_games(without_exact_pivots):
    rng = Random(2)
    for game in (
        [row[:-3] for row in alternating_hilbert(30, rng)],
        [[entry + (rng.random() < 0.02) * F(1, 10**30) for entry in row] for row in blotto(6, rng)],
        [[entry * F(10) ** rng.randint(-400, 400) for entry in row] for row in integers(10, 10, rng)],
        [[entry if rng.random() > 0.03 else -HUGE for entry in row] for row in integers(20, 20, rng)],
    ):
        assert_optimal(game, solve(game))


@pytest.mark.parametrize("guess", [Basis((), ()), Basis((0, 1, 2), (4,)), Basis((0, 1), (0, 1))])
def test_precise_pivots_recover_from_any_guess(guess, monkeypatch, without_exact_pivots):
    monkeypatch.setattr(refinement, "first_basis", lambda _: guess)
    monkeypatch.setattr(refinement, "better_basis", lambda _: guess)
    game = integers(20, 25, Random(3))
    game[1] = game[0]
    assert_optimal(game, solve(game))


def test_wrong_guesses_never_become_answers(monkeypatch):
    monkeypatch.setattr(refinement, "guided_candidates", lambda _: [Odds([1] * 20, [1] * 20)])
    game = integers(20, 20, Random(4))
    assert_optimal(game, solve(game))


@pytest.mark.parametrize(
    "odds", [([1, 1], [2, 5]), ([3, 4], [1, 1]), ([0, 0], [2, 5]), ([3, 4], [0, 0]), ([-3, -4], [-2, -5])]
)
def test_certificate_rejects(odds):
    game = IntegerGame.of([[3, -1], [-2, 1]])
    assert certify(game, Odds([3, 4], [2, 5])).value == F(1, 7)
    assert certify(game, Odds(*odds)) is None


@pytest.mark.parametrize(
    "game",
    [
        [[0.3, -0.1], [-0.2, 0.1]],
        (("0.3", "-1/10"), ("-2e-1", F(1, 10))),
        np.array([[0.3, -0.1], [-0.2, 0.1]]),
        np.array([[0.3, -0.1], [-0.2, 0.1]], dtype=np.float32),
        list(np.array([[0.3, -0.1], [-0.2, 0.1]])),
        sympy.Matrix([[3, -1], [-2, 1]]) / 10,
        sympy.Matrix([[0.3, -0.1], [-0.2, 0.1]]),
    ],
)
def test_kinds_of_input(game):
    assert solve(game).value == F(1, 70)


def test_machine_integers_do_not_overflow():
    big = np.int64(2**62)
    assert solve([[big, -big], [-big, big - 1]]).value == F(-(2**62), 2**64 - 1)


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ([], "no payoffs"),
        ([[]], "no payoffs"),
        ([1, 2], "row 1 is of type int"),
        (["12", "34"], "row 1 is of type str"),
        ([{1: 2}], "row 1 is of type dict"),
        ([[1, 2], [3]], "row 2, column 2"),
        ([[1, None]], "row 1, column 2"),
        (np.array([[1, 2], [np.nan, 4]]), "row 2, column 1"),
        ([[float("inf")]], "row 1, column 1"),
        ([[1j]], "row 1, column 1"),
        (sympy.Matrix([[1, sympy.sqrt(2)]]), "row 1, column 2"),
    ],
)
def test_bad_input(game, message):
    with pytest.raises(GameError, match=message):
        solve(game)


def test_small_games_load_no_heavy_library():
    program = (
        "import sys; from verify.games import solve;"
        "solve([[(7 * i + j * j + i * j) % 13 for j in range(12)] for i in range(12)]);"
        "print({'numpy', 'cvxpy', 'sympy', 'flint', 'highspy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
