"""Input far past what notes need gets an answer or a clear refusal, in a process with little memory and CPU time."""

import json
import subprocess
import sys
from random import Random

import pytest

# The limits are set from inside, so that a regression stops by itself however busy the machine is.
LIMITED = """
import runpy, sys
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_AS, (2_048_000_000,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (60,) * 2)
runpy.run_module("verify", run_name="__main__")
"""
SCALARS = "Let $a, b, c, d \\in \\mathbb{R}$. Let $x > 0$.\n"
ANSWERED = {
    "$$" + "2^{" * 8 + "2" + "}" * 8 + " < 0$$": "open refuted",
    "$$" + "x^{" * 12 + "x" + "}" * 12 + " \\ge 2$$": "refuted",
    "$$(a + b + c + d)^{5000} \\ge 0$$": "proved",
    "$$(a + b + c + d)^{5000} = a^{5000} + b^{5000}$$": "refuted",
    "$$\\sum_{t=1}^{10^{12}} t = \\frac{10^{12} (10^{12} + 1)}{2}$$": "proved open",
    "$$\\prod_{t=1}^{10^{12}} t \\le 30$$": "open refuted",
    "$$" + "(" * 5000 + "1" + ")" * 5000 + " = 1$$": "unread",
    "$$" + "{" * 5000 + "1" + "}" * 5000 + " = 1$$": "unread proved",
}
REFUSED = {
    "macro.tex": (b"\\newcommand{\\a}{\\a\\a}\n\\[\\a = 1\\]", "does it call itself?"),
    "macro.md": (b"$\\newcommand{\\a}[1]{\\a{#1#1}}$\n\n$$\\a{x} = 1$$", "does it call itself?"),
    "loop.tex": (b"\\input{loop}\\input{loop}\n\\[1 = 1\\]", "inputs itself"),
    "binary.md": (Random(0).randbytes(100_000), "UTF-8"),
}


def check(folder, *arguments):
    command = [sys.executable, "-c", LIMITED, "check", "--no-cache", "--jobs", "1", *arguments]
    run = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=600)
    assert "Traceback" not in run.stderr
    return run


def test_huge_formulas_are_answered(tmp_path):
    sections = (f"# Part\n{SCALARS}{display}\n" for display in ANSWERED)
    (tmp_path / "huge.md").write_text("".join(sections), encoding="utf-8")
    run = check(tmp_path, "huge.md", "--json")
    assert run.returncode == 1, run.stderr
    for step, (display, verdicts) in zip(json.loads(run.stdout)["steps"], ANSWERED.items(), strict=True):
        assert step["verdict"] in verdicts.split(), display[:60]


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_cannot_end_or_be_read_is_refused(tmp_path, name):
    content, cause = REFUSED[name]
    (tmp_path / name).write_bytes(content)
    run = check(tmp_path, name)
    assert run.returncode == 2
    assert name in run.stderr and cause in run.stderr
