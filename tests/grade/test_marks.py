"""Model-written answers, each labelled by a model with the mark that it deserves.

In `answers/*.txt`, a line `=== PROBLEM MARK NAME` opens an answer. MARK is an outcome, a fraction or `any`. It ends
in `?` if the answer must go to review, and otherwise the answer must not.
"""

import re
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest

from verify.grade.assignment import load_assignment
from verify.grade.marker import Marker

ANSWERS = Path(__file__).parent / "answers"
EXAMPLE = Path(__file__).parents[2] / "examples" / "homework" / "assignment.md"
SHARES = {"full": 1, "slip": Fraction(2, 3), "partial": Fraction(1, 3), "none": 0}


@cache
def marker(name):
    return Marker(load_assignment(EXAMPLE if name == "example" else ANSWERS / f"{name}.md"))


def answers():
    for path in sorted(ANSWERS.glob("*.txt")):
        for block in re.split(r"^=== ", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
            heading, text = block.split("\n", 1)
            number, expected, _ = heading.split(" ", 2)
            yield pytest.param(path.stem, int(number), expected, text, id=f"{path.stem} {heading}")


@pytest.mark.parametrize(("assignment", "number", "expected", "text"), list(answers()))
def test_an_answer_gets_the_mark_it_deserves(assignment, number, expected, text):
    [mark] = marker(assignment)(("student.md", f"## Problem {number}\n\n{text}"), [number - 1])
    label = expected.rstrip("?")
    if label != "any":
        assert mark.score == pytest.approx(mark.max_score * Fraction(SHARES.get(label, label))), mark.summary
    assert bool(mark.doubts) == expected.endswith("?"), mark.doubts
