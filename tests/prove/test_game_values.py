"""Values of games in documents: against the exact solver, and what the minimax theorem rests on."""

import random
from fractions import Fraction
from pathlib import Path

import pytest

from verify.check import Options, check_text
from verify.games import solve
from verify.library import Library, all_facts

PROOFS = Path(__file__).parents[2] / "proofs" / "stat155"


def verdict(rows, value):
    matrix = r" \\ ".join(" & ".join(map(str, row)) for row in rows)
    claim = rf"\operatorname{{val}}(A) = \frac{{{value.numerator}}}{{{value.denominator}}}"
    [step] = check_text(rf"Define $A = \begin{{pmatrix}} {matrix} \end{{pmatrix}}$. Then $${claim}.$$").steps
    return step.verdict


@pytest.mark.parametrize("seed", range(8))
def test_a_degenerate_game_has_the_solvers_value_and_no_other(seed):
    draw = random.Random(seed)
    height, width = draw.randint(1, 6), draw.randint(2, 6)
    rows = [[draw.randint(-2, 2) for _ in range(width)] for _ in range(height)]
    value = solve(rows).value
    assert verdict(rows, value) == "proved"
    assert verdict(rows, value + Fraction(1, 10**9)) == "refuted"


def test_the_only_axiom_about_the_value_is_its_definition():
    axioms = [fact.name for fact in all_facts().values() if fact.is_axiom and r"\operatorname{val}" in fact.source]
    assert axioms == ["value of a game"]


def test_the_notes_prove_minimax_without_the_librarys_proof():
    options = Options(library=Library(before="regret of gradient ascent"))
    result = check_text((PROOFS / "minimax.md").read_text(encoding="utf-8"), options=options)
    assert result.passed
