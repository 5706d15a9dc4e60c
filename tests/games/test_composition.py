from fractions import Fraction as F
from math import prod

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify import games
from verify.games import GameError, effective_resistance, network_game, parse_network, solve

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)
rows = st.integers(1, 3).map(lambda n: st.lists(st.integers(-3, 3), min_size=n, max_size=n))
several = st.lists(rows.flatmap(lambda row: st.lists(row, min_size=1, max_size=3)), min_size=1, max_size=3)
formulas = st.recursive(
    st.sampled_from(["0", "1", "2", "1/3", "4.7k"]),
    lambda inner: st.builds("({} {} {})".format, inner, st.sampled_from(["+", "||"]), inner),
    max_leaves=10,
)
BRIDGE = "s a 1\ns b 2\na b 3\na t 4\nb t 5"


def assert_guarantees(game, value, row, column, row_minimises):
    wins = [sum(map(prod, zip(line, row, strict=True))) for line in zip(*game.payoffs, strict=True)]
    losses = [sum(map(prod, zip(line, column, strict=True))) for line in game.payoffs]
    assert sum(row) == sum(column) == 1 and min(row + column) >= 0
    assert (max(wins) == value == min(losses)) if row_minimises else (min(wins) == value == max(losses))
    assert solve(game, row_minimises=row_minimises).value == value


@seeded
@given(several, st.booleans())
def test_series_against_the_full_matrix(parts, row_minimises):
    whole = games.solve_series(*parts, row_minimises=row_minimises)
    row = column = [1]
    for part in whole.parts:
        row, column = [p * q for p in row for q in part.row], [p * q for p in column for q in part.column]
    assert_guarantees(games.series(*parts), whole.value, row, column, row_minimises)


@seeded
@given(several, st.booleans())
def test_parallel_against_the_full_matrix(parts, row_minimises):
    whole = games.solve_parallel(*parts, row_minimises=row_minimises)
    row = [share * p for share, part in zip(whole.row, whole.parts, strict=True) for p in part.row]
    column = [share * p for share, part in zip(whole.column, whole.parts, strict=True) for p in part.column]
    assert_guarantees(games.parallel(*parts), whole.value, row, column, row_minimises)


@pytest.mark.parametrize(("a", "b", "value"), [(1, 2, F(2, 3)), (-1, -2, F(-2, 3)), (1, -2, 0), (1, -1, 0), (0, 5, 0)])
def test_parallel_signs(a, b, value):
    assert games.solve_parallel([[a]], [[b]]).value == value


def test_limits_of_composition():
    with pytest.raises(GameError, match="no games"):
        games.solve_parallel()
    with pytest.raises(GameError, match="limit"):
        games.series(*[[[1, 0], [0, 1]]] * 20)
    assert games.solve_series(*[[[1, 0], [0, 1]]] * 20).value == 10


@seeded
@given(formulas)
def test_value_is_resistance(formula):
    network = parse_network(formula)
    assert solve(network_game(network)).value == effective_resistance(network)


@pytest.mark.parametrize(
    ("text", "between", "resistance"),
    [
        ("(1 + 2) || 3", None, F(3, 2)),
        ("1 + 2 || 2", None, 2),
        ("1e+3 // 1 kΩ", None, 500),
        ("5 || 0", None, 0),
        ("A triangle\nfrom,to,ohms\na,b,1\nb,c,2\na,c,3", ("a", "c"), F(3, 2)),
        ("R1 1 2 4\nR2 2 1 4\nloop 2 2 7\nstub 2 3 9\napart 8 9 1", ("1", "2"), 2),
        (BRIDGE, ("a", "b"), F(9, 7)),
    ],
)
def test_known_resistances(text, between, resistance):
    network = parse_network(text, between)
    assert solve(network_game(network)).value == effective_resistance(network) == resistance


def test_a_bridge_has_a_resistance_but_no_game():
    network = parse_network(BRIDGE, ("s", "t"))
    assert effective_resistance(network) == F(61, 21)
    with pytest.raises(GameError, match="not series-parallel"):
        network_game(network)


@pytest.mark.parametrize(
    ("text", "between", "message"),
    [
        ("1 +", None, "the end of the formula"),
        ("(1 + 2", None, "not closed"),
        ("1 + 2)", None, "before"),
        ("1 + -2", None, "not negative"),
        ("(" * 500 + "1" + ")" * 500, None, "limit"),
        (" + ".join(["1 || 2"] * 10), None, "512 paths"),
        ("a b 1", None, "--between"),
        ("a b 1", ("a", "z"), "'z'"),
        ("a b 1", ("a", "a"), "same node"),
        ("a b 1\nc d 1", ("a", "d"), "no path"),
        ("a b\nb c 1\na c 1", ("a", "c"), "line 1"),
        ("a b 1\nb c x", ("a", "c"), "line 2"),
    ],
)
def test_bad_networks(text, between, message):
    with pytest.raises(GameError, match=message):
        network_game(parse_network(text, between))
