import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from verify.grade.marker import Marker

LATEX = r"""\documentclass{article}
\newcommand{\R}{\mathbb{R}}
\begin{document}
Let $a \in \R$.
% marks: partial = 1/2
\section*{Problem 1 (2 points)}
Let $b \in \R$. Show that \[ 2ab \le a^2 + b^2. \]
\subsection*{Solution}
The secret: \[ 0 \le (a - b)^2 \] \[ 2ab \le a^2 + b^2 \]
\section*{Problem 2 (1 point)}
Find $x > 0$ such that \[ x > a. \]
\textbf{Solution.} It is secret. Define $x = 1 + a^2$.
\end{document}
"""


def scores(file, source, name, text):
    return [(mark.score, bool(mark.doubts)) for mark in Marker.of(file, source)((name, text), range(2))]


@pytest.mark.parametrize(
    ("name", "heading"),
    [
        ("s.md", "## Problem N"),
        ("s.md", "# problem N:"),
        ("s.md", "**Problem N.**"),
        ("s.md", "**problem N**"),
        ("s.md", "### PROBLEM N (6 points)\n#### Solution"),
        ("s.md", "## Question N: my answer"),
        ("s.md", "## N."),
        ("s.txt", "Problem N"),
        ("s.tex", r"\section*{Problem N}"),
        ("s.tex", r"\noindent\textbf{Problem N.}"),
        ("s.tex", r"\paragraph{Problem N}"),
        ("s.tex", r"\begin{problem}{N}\end{problem}"),
    ],
)
def test_headings_as_students_write_them(course, name, heading):
    text = f"{heading.replace('N', '2')}\n\nDefine $x = 2$.\n\n{heading.replace('N', '1')}\n\n{course.proof}"
    assert scores("a.md", course.assignment.read_text(), name, text) == [(6, False), (4, False)]


def test_work_under_an_unknown_heading_is_no_silent_loss(course):
    text = f"## Problem 1\n{course.proof}\n## The second one\nDefine $x = 2$."
    assert scores("a.md", course.assignment.read_text(), "s.md", text) == [(6, False), (0, True)]


def test_a_latex_assignment_with_shared_context_and_its_own_fractions(course):
    text = "## Problem 1\n$$(b - a)^2 \\ge 0$$\n## Problem 2\nDefine $x = |a| + 1$."
    assert scores("a.tex", LATEX, "s.md", text) == [(1, False), (1, False)]
    handout = course.folder / "handout.tex"
    assert course.run("assignment", course.write("a.tex", LATEX), "--handout", handout).exit_code == 0
    assert "secret" not in handout.read_text() and handout.read_text().endswith("\\end{document}\n")


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("Show that", "Assume $a > b$ and $b > a$. Show that", "cannot all hold"),
        ("a^2 + b^2.", "a^2.", "is false"),
        ("$$0 \\le (a - b)^2 = a^2 - 2ab + b^2$$", "", "earns 0 of 6"),
        ("$x = 2$", "$x = 3$", "earns 0 of 4"),
    ],
)
def test_a_faulty_assignment_fails_its_check(course, old, new, complaint):
    result = course.run("assignment", course.write("faulty.md", course.assignment.read_text().replace(old, new)))
    assert result.exit_code == 1 and complaint in result.stdout


def test_a_student_checks_readability_against_the_handout(course):
    handout = course.folder / "handout.md"
    assert course.run("assignment", course.assignment, "--handout", handout).exit_code == 0
    assert "secret" not in handout.read_text() and "Solution" not in handout.read_text()
    assert course.run("readable", handout, course.write("s.md", course.right.replace("-2", "7"))).exit_code == 0
    result = course.run("readable", handout, course.write("s.md", "## Problem 1\n$$\\odd{a} = b$$"))
    assert result.exit_code == 1 and "line 2" in result.stdout and "Problem 2" in result.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="the autograder is a Bash script")
def test_the_gradescope_zip_runs_in_a_scratch_folder(course):
    assert course.run("assignment", course.assignment, "--gradescope", course.folder / "upload.zip").exit_code == 0
    source = course.folder / "autograder" / "source"
    with zipfile.ZipFile(course.folder / "upload.zip") as archive:
        assert all(archive.getinfo(name).external_attr >> 16 & 0o111 for name in ("setup.sh", "run_autograder"))
        archive.extractall(source)
    with zipfile.ZipFile(next(source.glob("*.whl"))) as wheel:
        assert {"verify/grade/templates/working.html", "verify/library/vectors.md"} <= set(wheel.namelist())
    course.write("autograder/submission/answers.md", course.half)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["bash", source / "run_autograder"], env={**os.environ, "PATH": path}, check=True, timeout=300)
    results = json.loads((source.parent / "results" / "results.json").read_text())
    assert (results["score"], results["output_format"]) == (4, "text")
    tests = [(test["name"], test["score"], test["max_score"], test["status"]) for test in results["tests"]]
    assert tests == [("Problem 1", 0, 6, "failed"), ("Problem 2", 4, 4, "passed")]
