import json
from fractions import Fraction

import pytest
from typer.testing import CliRunner

from verify.cli import app


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "game.csv").write_text(",Left,Right\nUp,3,-1\nDown,-2,1\n")
    return tmp_path


def run(command):
    return CliRunner().invoke(app, command.split())


def fields(command):
    result = run(command + " --json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.mark.parametrize("learner", ["ogd", "projected-ogd", "adaptive-ogd"])
def test_the_orthogonal_adversary_reaches_the_bound(learner):
    command = f"play {learner} --against orthogonal --rounds 50 --dimension 3 --radius 2 --gradient-bound 3/2"
    floats, exact = fields(command), fields(command + " --exact")["exact"]
    assert floats["regret"] == pytest.approx(3 * 50**0.5) == floats["bound"] and floats["within_bound"]
    assert exact["regret"] == exact["bound"] == "15*sqrt(2)" and exact["loss"] == "0"


def test_follow_the_leader_is_shown_to_have_no_guarantee():
    result = fields("play ftl --against best-response")
    assert (result["regret"], result["bound"], result["guaranteed"], result["within_bound"]) == (50, 10, False, False)
    assert "does not promise" in run("play ftl").stdout


@pytest.mark.parametrize(
    "text",
    [
        "0.5,0\n-1,0\n0.6,0.8\n",
        "\ufeffMy run\r\n\r\nRound;g1;g2\r\n1;0,5;0\r\n2;-1;0\r\n3;0,6;0,8\r\n",
        "1/2 0\n-1 0\n3/5 4/5",
        "g1,t,g2\n0.5,1,0\n-1,2,0\n0.6,3,0.8\n",
    ],
)
def test_a_sequence_from_a_file(folder, text):
    (folder / "run.csv").write_bytes(text.encode())
    result = fields("play ogd --against run.csv --rate 1 --exact")
    assert (result["rounds"], result["dimension"], result["gradient_bound"]) == (3, 2, 1)
    assert result["exact"]["regret"] == "4/5 + sqrt(65)/10"


def test_unlabelled_round_numbers_are_not_read_as_a_coordinate(folder):
    (folder / "run.csv").write_text("1,0.5\n2,-1\n3,1\n")
    result = run("play ogd --against run.csv")
    assert result.exit_code == 2 and "round numbers" in result.stderr


@pytest.mark.parametrize("options", ["", "--row-minimises", "hedge"])
def test_a_game(options):
    result = fields(f"play --game game.csv --rounds 2000 {options}")
    exact = result["exact"]
    assert Fraction(exact["lower"]) <= Fraction(exact["value"]) == Fraction(1, 7) <= Fraction(exact["upper"])
    assert result["gap"] <= result["regret"] / 2000 <= result["gap_bound"] <= (2 * 13 / 2000) ** 0.5 + 1e-12
    assert result["row"] == pytest.approx([3 / 7, 4 / 7], abs=0.02)


def test_the_zero_game_and_labels_that_stay_text(folder):
    (folder / "zero.csv").write_text(",a\x1b[31m,b\nc,0,0\nd,0,0\n")
    assert fields("play --game zero.csv")["gap_bound"] == 0
    assert "a\\x1b[31m" in run("play --game zero.csv").stdout


@pytest.mark.parametrize(
    ("command", "name", "mark"), [("play ogd -T 5", "a.PNG", b"PNG"), ("play --game game.csv", "a.svg", b"duality gap")]
)
def test_plots(folder, command, name, mark):
    assert fields(f"{command} --plot {name}")["regret"] > 0
    assert mark in (folder / name).read_bytes()


def test_minimax():
    assert fields("minimax --rounds 10")["exact"] == {"value": "315/128", "bound": "sqrt(10)"}
    assert "315/128" in run("minimax").stdout


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("play", "name a learner"),
        ("play sgd", "no learner 'sgd'"),
        ("play ogd --against nobody", "neither a file nor"),
        ("play ogd --dimension 1", "has no move"),
        ("play ogd --rounds 0", "rounds must be"),
        ("play ogd --radius -1", "radius must be positive"),
        ("play ogd --gradient-bound nan", "not a number"),
        ("play ogd --domain simplex", "must be ball"),
        ("play adaptive --rate 1", "no fixed rate"),
        ("play ogd --exact --rounds 1000", "limited to 316 rounds"),
        ("play ogd --exact --rounds 1000000", "limited to 2,000 rounds"),
        ("play ogd --plot a.doc", ".png"),
        ("play ogd --plot missing/a.png", "no folder"),
        ("play ogd --against game.csv --gradient-bound 1", "gradient 1 has norm 3.16"),
        ("play ogd --game game.csv", "on the simplex"),
        ("play --game missing.csv", "missing.csv"),
        ("minimax --rounds 5001", "limited to 5,000"),
    ],
)
def test_refusals(command, cause):
    result = run(command)
    assert result.exit_code == 2 and cause in result.stderr and not result.stdout
