import pytest

from verify.evaluate import Evaluator, allowance
from verify.read import read_text


@pytest.mark.parametrize(
    ("formula", "truth"),
    [
        (r"0.1 + 0.2 = 0.3", True),
        (r"\sqrt{2} \sqrt{3} = \sqrt{6}", True),
        (r"\sqrt{2} = 1.41421356237309504880168872", False),
        (r"\exp(\ln(8) / 3) = 2", True),
        (r"0^0 = 1", True),
        (r"\sum_{t=5}^{2} t = 0", True),
        (r"1/0 = 0", None),
        (r"(-8)^{1/3} = -2", None),
        (r"\ln(0) < 0", None),
        (r"0^{-1} = 0", None),
        (r"\min_{x > 0} x = 0", None),
        (r"\inf_{x > 0} x = 0", True),
        (r"\sup_{x > 0} x > 1000", True),
        (r"\min_{x > 0} (x + 4/x) = 4", True),
        (r"\max_{p \in \Delta_3} \|p\| = 1", True),
        (r"\min_{p \in \Delta_3} \|p\|^2 = 1/3", True),
        (r"\forall x \in \mathbb{R}, \; (x - 1000)^2 > 0", False),
        (r"\forall t \in \mathbb{N}, \; \sqrt{t} \le 1000", False),
        (r"\forall t \in \mathbb{N}, \; 1/\sqrt{t} \le 1", True),
        (r"\sum_{t=1}^{10^{12}} t = 0", None),
        (r"2^{2^{2^{2^{2^{2^2}}}}} = 0", None),
    ],
)
def test_truth_of_a_closed_formula(formula, truth):
    [step] = read_text(f"$${formula}$$").items
    with allowance(200_000):
        assert Evaluator({}).truth(step.formula) is truth
