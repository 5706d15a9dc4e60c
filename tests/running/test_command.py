import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import verify
from verify.check import running

HERE = Path(__file__).parent
LET = r"Let $a, b \in \mathbb{R}$." + "\n"
TRUE, FALSE = LET + r"$$a^2 + b^2 \ge 2ab$$", LET + "$$(a + b)^2 = a^2 + b^2$$"


def steps(result):
    return json.loads(result.stdout)["steps"]


@pytest.mark.parametrize(("snapshot", "options"), [("faults.txt", []), ("faults.github.txt", ["--github"])])
def test_the_wording_is_as_recorded(check, snapshot, options):
    """Set UPDATE_SNAPSHOTS to record a change of wording, and read the difference."""
    result = check("faults.md", *options, files={"faults.md": (HERE / "faults.md").read_text("utf-8")})
    if os.environ.get("UPDATE_SNAPSHOTS"):
        (HERE / snapshot).write_text(result.stdout, "utf-8")
    assert result.stdout == (HERE / snapshot).read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (TRUE, 0),
        (FALSE, 1),
        ("Only prose.", 1),
        ("", 1),
        (FALSE.replace("$$(", "<!-- verify: expect refuted -->\n$$("), 0),
        (TRUE.replace("$$a", "<!-- verify: expect refuted -->\n$$a"), 1),
        (LET + "Assume $a > 1$ and $a < 0$.\n$$a = a$$", 1),
        ("\0", 2),
    ],
)
def test_exit_codes(check, text, code):
    assert check("notes.md", files={"notes.md": text}).exit_code == code
    assert check("notes.md", "--json").exit_code == code


def test_json_has_the_fields_of_the_contract(check):
    [step] = steps(check("notes.md", "--json", files={"notes.md": FALSE}))
    wanted = {"file": "notes.md", "line": 2, "text": "(a + b)^2 = a^2 + b^2", "verdict": "refuted", "expected": None}
    assert wanted.items() <= step.items()
    assert set(step["witness"]["values"]) == {"a", "b"}


def test_a_missing_file_does_not_cost_the_others(check):
    result = check("gone.md", "notes.md", "--json", files={"notes.md": TRUE})
    assert result.exit_code == 2
    assert result.stderr.startswith("error: gone.md")
    assert [step["verdict"] for step in steps(result)] == ["proved"]


def test_a_crash_on_one_file_fails_the_run_and_spares_the_others(check, monkeypatch):
    real = running.check_document
    monkeypatch.setattr(running, "check_document", lambda d, **k: 1 / 0 if d.file == "a.md" else real(d, **k))
    result = check("a.md", "b.md", files={"a.md": TRUE, "b.md": TRUE})
    assert result.exit_code == 1
    assert "internal error: a.md: ZeroDivisionError" in result.stderr
    assert "1 proved" in result.stdout


@pytest.mark.parametrize(
    "options",
    [
        ["--json", "--github"],
        ["--preamble", "gone.tex"],
        ["--export", "notes.md"],
        ["--export", "nowhere/out.json"],
        ["--replay", "notes.md"],
        ["--replay", "gone.json"],
    ],
)
def test_wrong_calls(check, options):
    result = check("notes.md", *options, files={"notes.md": TRUE})
    assert (result.exit_code, result.stdout) == (2, "")
    assert Path("notes.md").read_text() == TRUE


def test_a_folder_gives_each_document_once_in_natural_order(check):
    files = dict.fromkeys(["n/10.md", "n/2.MD", "n/sub/a.md", "n/.draft.md", "n/.git/a.md", "n/a.txt"], TRUE)
    found = [Path(step["file"]).as_posix() for step in steps(check("n", "n/10.md", "--json", files=files))]
    assert found == ["n/2.MD", "n/10.md", "n/sub/a.md"]


def test_a_chapter_is_checked_once_with_its_macros(check):
    macros = r"\newcommand{\sq}[1]{#1^2}"
    files = {"main.tex": macros + r"\input{chapter}", "chapter.tex": LET + r"\[\sq{a} \ge 0\]", "macros.sty": macros}
    assert [step["verdict"] for step in steps(check(".", "--json", files=files))] == ["proved"]
    assert check("chapter.tex").exit_code == 1
    assert check("chapter.tex", "--preamble", "macros.sty").exit_code == 0


def test_verbose_shows_the_reading_and_the_facts(check):
    shown = check("n.md", "-v", files={"n.md": LET + "Assume $a > b$.\n$$2a > 2b$$\n\n$$\\|z\\| \\ge 0$$"}).stdout
    shown = " ".join(shown.split())
    assert "read as: 2a > 2b" in shown
    assert "uses: line 2:" in shown
    assert "inferred: z ∈ ℝ" in shown


@pytest.mark.parametrize("options", [[], ["--github"], ["--json"]])
def test_text_stays_text(check, options):
    text = LET + "Assume $a \\le \\oops \x1b[2J\u202e \\%0A::error::x\n::stop-commands::x$."
    shown = check("a,b.md", *options, files={"a,b.md": text}).stdout
    assert "\x1b" not in shown and "\u202e" not in shown and "\n::stop" not in shown
    if options == ["--github"]:
        assert shown.startswith("::error file=a%2Cb.md,line=")
        assert "%0A::error::x" not in shown


def test_workers_and_order_change_nothing(check):
    files = {"a.md": (HERE / "faults.md").read_text("utf-8"), "b.md": TRUE, "c.md": FALSE}
    alone = steps(check("a.md", "b.md", "c.md", "--json", "--no-cache", "-j1", files=files))
    together = steps(check("c.md", "b.md", "a.md", "--json", "--no-cache", "-j2"))
    assert sorted(together, key=lambda step: step["file"]) == alone
    assert not Path(".cache").exists()


def test_a_real_process_writes_utf8_to_any_pipe_and_leaves_nothing(tmp_path):
    (tmp_path / "n.md").write_text(r"Let $x \in \mathbb{R}^d$. $$\|x\|^2 \ge 0$$ $$\|x\| \ge \|x\|^2$$")
    command = [sys.executable, "-m", "verify", "check", "n.md", "-v", "--cross-check"]
    run = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True)
    assert (run.returncode, run.stderr) == (1, b"")
    assert "‖x‖²" in run.stdout.decode()
    assert os.listdir(tmp_path) == ["n.md"]


def test_help_and_the_plugin_import_nothing_heavy():
    code = "import sys, verify.cli, verify.pytest_plugin; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"sympy", "cvxpy", "numpy", "flint", "hypothesis", "verify.read", "verify.check"}


def test_the_python_interface(tmp_path):
    (tmp_path / "n.md").write_text(TRUE)
    assert verify.check_file(tmp_path / "n.md").passed
    [step] = verify.check_text(FALSE).failures()
    assert (step.line, verify.diagnose(step).code) == (2, "refuted")
    with pytest.raises(verify.ReadError):
        verify.check_file(tmp_path / "gone.md")
    assert all(getattr(verify, name) for name in verify.__all__)


def test_cross_check_reports_the_tightest_ratio(check):
    result = check("n.md", "--cross-check", "--json", files={"n.md": LET + r"$$a^2 + 1 \le 2 a^2 + 2$$"})
    assert result.exit_code == 0
    assert steps(result)[0]["cross_check"]["ratio"] == pytest.approx(0.5)


def test_a_counterexample_to_a_proved_step_is_loud(check, monkeypatch):
    real = running.check_document

    def unsound(document, **options):
        result = real(document, **options)
        result.steps[0].verdict, result.steps[0].witness = "proved", None
        return result

    monkeypatch.setattr(running, "check_document", unsound)
    assert check("n.md", files={"n.md": FALSE}).exit_code == 0
    result = check("n.md", "--cross-check")
    assert result.exit_code == 1
    assert "n.md:2:13: internal error" in result.stdout
