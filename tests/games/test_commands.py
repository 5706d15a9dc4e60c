import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from verify.cli import app


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text(",Left,Right\nUp,3,-1\nDown,-2,1\n")
    Path("b.txt").write_text("2")


def run(*arguments, status=0):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == status
    return result.output


def value(*arguments):
    return json.loads(run(*arguments, "--json"))["value"]


def test_json():
    assert json.loads(run("solve", "a.csv", "--json")) == {
        "value": "1/7",
        "row": ["3/7", "4/7"],
        "column": ["2/7", "5/7"],
    }


def test_fractions_beside_decimals_with_labels():
    output = run("solve", "a.csv")
    assert "Value: 1/7 ~ 0.142857" in output and "Down  0.571429  4/7" in output


def test_row_minimises():
    Path("g").write_text("1 2\n3 4")
    assert (value("solve", "g"), value("solve", "g", "--row-minimises")) == ("3", "2")


def test_long_values_print():
    Path("g").write_text("1e5000 0\n0 1")
    fraction = f"1{'0' * 5000}/1{'0' * 4999}1"
    assert value("solve", "g") == fraction and f"{fraction} ~ 1.00000" in run("solve", "g")


def test_labels_cannot_drive_the_terminal():
    Path("g").write_text("\x1b]0;up\x07,1,2\ndown,3,0")
    assert r"\x1b]0;up\x07" in run("solve", "g")


def test_bad_files():
    Path("g").write_text("1,2\n3,NaN")
    assert "g: line 2: row 2, column 2" in run("solve", "g", status=2)
    assert "absent.csv" in run("solve", "absent.csv", status=2)


@pytest.mark.parametrize(("command", "expected"), [("series", "15/7"), ("parallel", "2/15")])
def test_composed_matrix_reads_back(command, expected):
    assert value(command, "a.csv", "b.txt", "-o", "whole.csv") == value("solve", "whole.csv") == expected
    assert f"Value in {command}: {expected}" in run(command, "a.csv", "b.txt")


def test_output_never_replaces_an_input():
    run("series", "a.csv", "b.txt", "-o", "b.txt", status=2)
    assert Path("b.txt").read_text() == "2"


def test_network():
    assert "They are equal." in run("network", "(1 + 2) || 3")
    Path("n").write_text("=X a b 1\nY a b 1")
    assert value("network", "n", "--between", "a", "b", "-o", "n.csv") == value("solve", "n.csv") == "1/2"
    assert Path("n.csv").read_text().startswith(",'=X,Y")


def test_bridge_is_refused_with_its_resistance():
    Path("n").write_text("s a 1\ns b 2\na b 3\na t 4\nb t 5")
    assert "61/21" in run("network", "n", "--between", "s", "t", status=2)
