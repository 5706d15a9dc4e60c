import json

import pytest
from typer.testing import CliRunner

from verify.cli import app

ASSIGNMENT = r"""# Homework 1

## Problem 1 (6 points)

Let $a, b \in \mathbb{R}$. Show that
$$2ab \le a^2 + b^2.$$

### Solution

The secret is a square. <!-- or a draft -->
$$0 \le (a - b)^2 = a^2 - 2ab + b^2$$
$$2ab \le a^2 + b^2$$

## Problem 2 (4 points)

<!-- a draft of the secret -->
Find $x \in \mathbb{R}$ such that
$$x^2 = 4.$$

### Solution

Define $x = 2$.
"""
PROOF = "$$2ab = a^2 + b^2 - (b - a)^2 \\le a^2 + b^2$$\n"


class Course:
    """An assignment in a scratch folder, and the command line."""

    proof = PROOF
    right = f"## Problem 1\n{PROOF}## Problem 2\nDefine $x = -2$.\n"
    half = "## Problem 2\nDefine $x = 2$.\n"

    def __init__(self, folder):
        self.folder, self.out = folder, folder / "out"
        self.assignment = self.write("homework.md", ASSIGNMENT)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run(self, *arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    def grade(self, *arguments):
        result = self.run("grade", self.assignment, *arguments, "--out", self.out, "--json")
        assert result.exit_code == 0, result.output
        self.printed = json.loads(result.stdout)
        return {item["student"]: item for item in self.printed["submissions"]}


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)
