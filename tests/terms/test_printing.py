import pytest

from verify.read import read_text
from verify.terms import REAL, build
from verify.terms.printing import latex, text

CONTEXT = (
    r"Let $a, \eta > 0$ and $T \in \mathbb{N}$. Let $x, y \in \mathbb{R}^d$. Let $g_t \in \mathbb{R}^d$ for all $t$. "
)


def read(formula):
    return read_text(f"{CONTEXT}$${formula}$$").items[-1].formula


@pytest.mark.parametrize(
    ("formula", "plain"),
    [
        (r"\|x - \eta y\|^2 \ge \langle x, y \rangle", "‖x − η y‖² ≥ ⟨x, y⟩"),
        (r"a - (\eta - a) = \frac{a}{\eta + 1}", "a − (η − a) = a/(η + 1)"),
        (r"\sum_{t=1}^T \|g_{t+1}\| \le \sqrt{T}", "Σ_{t=1}^T ‖g_{t+1}‖ ≤ √T"),
    ],
)
def test_text_is_plain_and_latex_reads_back(formula, plain):
    assert text(read(formula)) == plain
    assert text(read(latex(read(formula)))) == plain


def test_two_variables_of_one_name_are_told_apart():
    assert text(build.add(build.variable("x", REAL), build.variable("x", REAL, 1))) == "x + x'"
