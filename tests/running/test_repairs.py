import pytest

from verify import check_text
from verify.check import step as judging
from verify.terms import printing

REALS = r"Let $a, b \in \mathbb{R}$."
VECTORS = r"Let $\eta > 0$ and $x, y \in \mathbb{R}^d$."
SEQUENCE = r"Let $T \in \mathbb{N}$. Let $a_t \in \mathbb{R}$ for all $t$."
TUNED = r"Let $G > 0$ and $T \in \mathbb{N}$. Define $\eta = \sqrt{2/(G^2 T)}$."


def last_step(context, claim):
    return check_text(f"{context}\n$${claim}$$").steps[-1]


@pytest.mark.parametrize(
    ("context", "slip", "meant"),
    [
        (
            VECTORS,
            r"\|x - \eta y\| = \|x\|^2 - 2\eta x^\top y + \eta^2 \|y\|",
            r"\|x - \eta y\|^2 = \|x\|^2 - 2\eta x^\top y + \eta^2 \|y\|^2",
        ),
        (TUNED, r"2/\eta + \eta T G^2/2 \le \sqrt{2 G^2 T}", r"1/\eta + \eta T G^2/2 \le \sqrt{2 G^2 T}"),
        (VECTORS, r"\|x + y\| \le \|x\|^2 + \|y\|", r"\|x + y\| \le \|x\| + \|y\|"),
        (VECTORS, r"\|x + y\| \ge \|x\| + \|y\|", r"\|x + y\| \le \|x\| + \|y\|"),
        (REALS, "(a + b)^2 = a^2 - 2ab + b^2", "(a + b)^2 = a^2 + 2ab + b^2"),
        (REALS, "(a + b)^2 = a^2 + 3ab + b^2", "(a + b)^2 = a^2 + 2ab + b^2"),
        (REALS, "a^2 > 0", r"a^2 \ge 0"),
        (SEQUENCE, r"\sum_{t=1}^T (a_t - a_{t+1}) = a_1 - a_T", r"\sum_{t=1}^T (a_t - a_{t+1}) = a_1 - a_{T+1}"),
    ],
)
def test_the_first_repair_is_what_was_meant(context, slip, meant):
    assert printing.text(last_step(context, slip).repairs[0].formula) == printing.text(
        last_step(context, meant).reading
    )


@pytest.mark.parametrize(
    ("context", "claim", "assumed"),
    [
        (REALS, r"\sqrt{a^2} + b = a + b", ["a ≥ 0"]),
        (SEQUENCE, r"\sum_{t=1}^T |a_t| = \sum_{t=1}^T a_t", ["∀t ≥ 1, a_t ≥ 0"]),
        (
            REALS + r" Assume $a \ne 0$ and $b \ne 0$.",
            r"\operatorname{val}(\operatorname{diag}(a, b)) = \frac{1}{1/a + 1/b}",
            ["a b > 0"],
        ),
    ],
)
def test_a_missing_sign_is_assumed_and_no_more(context, claim, assumed):
    assert [printing.text(sign) for repair in last_step(context, claim).repairs for sign in repair.assumed] == assumed


def test_nothing_is_assumed_that_the_context_rules_out():
    step = last_step(r"Let $a \le 0$.", "a^3 = a")
    assert step.verdict == "refuted"
    assert not any(repair.assumed for repair in step.repairs)


def test_no_repair_without_a_proof(monkeypatch):
    step = last_step(REALS, "(a + b)^2 = a^2 + 3ab + b^2")
    monkeypatch.setattr(judging.Attempt, "run", lambda *_: None)
    assert step.repairs == ()


def test_repairs_that_nobody_sees_are_not_sought(check, monkeypatch):
    monkeypatch.setattr(judging, "repairs", lambda *_: pytest.fail("searched for a repair"))
    marked = f"{REALS}\n<!-- verify: expect refuted -->\n$$a = b$$"
    assert check("n.md", files={"n.md": marked}).exit_code == 0
