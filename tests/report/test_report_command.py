import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from verify.cli import app
from verify.cli import report as command

TRUE, FALSE = "Let $a > 0$.\n$$a \\le 2a$$\n", "Let $a > 0$.\n$$2a \\le a$$\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.md").write_text(TRUE)
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(app, ["report", *arguments])


@pytest.mark.parametrize(("name", "mark"), [("r.HTML", "<!DOCTYPE"), ("r.md", "```math"), ("r.tex", r"\documentclass")])
def test_the_extension_picks_the_format_and_a_report_is_no_source(folder, name, mark):
    (folder / "slip.md").write_text(FALSE)
    for _ in range(2):
        result = run(".", "--out", name)
        assert (result.exit_code, result.output) == (0, f"Wrote {name}. 2 steps in 2 files: 1 proved, 1 refuted.\n")
    assert mark in (folder / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("out", ["r.pdf", "notes.md", "missing/r.html"])
@pytest.mark.parametrize("source", ["notes.md", "."])
def test_a_bad_destination_is_refused(folder, source, out):
    assert run(source, "--out", out).exit_code == 2
    assert os.listdir(folder) == ["notes.md"] and (folder / "notes.md").read_text() == TRUE


def test_an_input_file_is_shown_once_and_never_overwritten(folder):
    (folder / "main.tex").write_text("\\input{part}\n")
    (folder / "part.tex").write_text(TRUE)
    assert run("main.tex", "--out", "part.tex").exit_code == 2
    assert (folder / "part.tex").read_text() == TRUE
    assert "2 steps in 2 files" in run(".", "--out", "r.html").output


def test_a_failed_run_leaves_the_old_report(folder):
    (folder / "r.html").write_text("old")
    result = run("notes.md", "absent.md", "--out", "r.html")
    assert result.exit_code == 2 and "absent.md" in result.output
    assert (folder / "r.html").read_text() == "old"


def test_macros_from_a_preamble_are_typeset(folder):
    (folder / "macros.tex").write_text(r"\newcommand{\twice}[2][2]{#1 #2}")
    (folder / "notes.md").write_text("Let $a > 0$.\n$$a \\le \\twice{a}$$\n")
    assert "1 proved" in run("notes.md", "--out", "r.md", "--preamble", "macros.tex").output
    assert "```math\na \\le 2 a\n```" in (folder / "r.md").read_text(encoding="utf-8")


def test_watching_survives_a_broken_source_and_follows_an_edit(folder, monkeypatch):
    edits = [b"\xff", FALSE.encode() + b"\n"]

    def sleep(_):
        if not edits:
            raise KeyboardInterrupt
        (folder / "notes.md").write_bytes(edits.pop(0))

    monkeypatch.setattr(command, "sleep", sleep)
    result = run(".", "--out", "r.md", "--watch")
    assert result.exit_code == 0 and result.output.count("Wrote") == 2 and "not UTF-8" in result.output
    assert "1 refuted" in (folder / "r.md").read_text(encoding="utf-8")


def test_output_is_the_same_from_run_to_run(folder):
    (folder / "notes.md").write_text("Let $a, b, c > 0$.\n$$2ab \\le a^2 + b^2 + c$$\n$$(a+b)^2 = a^2 + b^2$$\n")
    for seed in "12":
        arguments = [sys.executable, "-m", "verify", "report", "notes.md", "--out", f"{seed}.html"]
        subprocess.run(arguments, env={**os.environ, "PYTHONHASHSEED": seed}, check=True, timeout=120)
    assert (folder / "1.html").read_bytes() == (folder / "2.html").read_bytes()
