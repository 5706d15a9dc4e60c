"""No document gets a verdict that states a falsehood. Most of the documents are in soundness.md."""

import re
from pathlib import Path
from random import Random

import pytest

from benchmarks.soundness import FAMILIES, Claim, audit, is_wrong, z3_agrees
from benchmarks.soundness_terms import X
from verify.check import check_text, step
from verify.terms import build as b

_PARTS = re.split(r"(?m)^## (.*) \[(.*)\]$", Path(__file__).with_name("soundness.md").read_text(encoding="utf-8"))
CASES = {name: (labels.split(", "), body) for name, labels, body in zip(*[iter(_PARTS[1:])] * 3, strict=True)}


def assert_verdicts(text, labels):
    found = [result.verdict for result in check_text(text).steps]
    assert len(found) == len(labels), found
    assert all(verdict in label.split("|") for verdict, label in zip(found, labels, strict=True)), found


@pytest.mark.parametrize("name", CASES)
def test_verdicts(name):
    labels, text = CASES[name]
    assert_verdicts(text, labels)


@pytest.fixture
def no_refuter(monkeypatch):
    monkeypatch.setattr(step, "counterexample", lambda *_: (None, 0))
    # The dear stages meet the same kernel and the same scope rules as the cheap ones.
    monkeypatch.setattr(step, "THOROUGH", ())
    monkeypatch.setattr(step, "STEADY", ())


@pytest.mark.parametrize("name", [name for name, (labels, _) in CASES.items() if "refuted" in " ".join(labels)])
def test_a_false_step_is_not_proved_even_if_no_counterexample_is_found(no_refuter, name):
    labels, text = CASES[name]
    for result, label in zip(check_text(text).steps, labels, strict=True):
        assert "refuted" not in label or result.verdict != "proved"


def test_what_follows_from_an_open_step_is_conditional_on_it(no_refuter):
    first, second, third = check_text("Let $x \\in \\mathbb{R}$.\n$$x \\ge 2$$\n$$x \\ge 1$$\n$$x \\ge 0$$").steps
    assert [result.verdict for result in (first, second, third)] == ["open", "conditional", "conditional"]
    assert second.pending == third.pending == (first,)


def test_an_open_step_that_is_absurd_gives_nothing(no_refuter):
    result = check_text("Let $x > 0$. Let $y \\in \\mathbb{R}$.\n$$x + y^2 < 0$$\n$$y > x$$")
    assert [found.verdict for found in result.steps] == ["open", "open"]


def test_an_open_lemma_stays_open_outside_its_section(no_refuter):
    lemma, use = check_text(
        "# One\n**Lemma.** Let $x > 0$. Then $$x^2 \\ge x + 1.$$\n# Two\nLet $y > 0$.\n$$y^2 \\ge y + 1$$"
    ).steps
    assert (lemma.verdict, use.verdict, use.pending) == ("open", "conditional", (lemma,))


@pytest.mark.parametrize(
    "context", [r"Let $x > 0$. Assume $x < 0$.", r"Let $x \in \mathbb{R}$. Assume $x^2 < 0$.", "Assume $1 = 2$."]
)
def test_contradictory_hypotheses_are_an_error_and_prove_nothing(context):
    result = check_text(f"{context}\n$$1 = 0$$\n$$1 = 1$$")
    assert [found.verdict for found in result.steps] == ["open", "open"]
    assert len(result.errors) == 1 and not result.passed


@pytest.mark.parametrize("family", FAMILIES)
def test_generated_claims_get_no_wrong_verdict(family):
    counts = [audit(seed, family, with_z3=False) for seed in range(12, 26)]
    assert not any(count["wrong"] for count in counts)
    assert any(count["proved"] for count in counts) and any(count["refuted"] for count in counts)


def test_the_audit_notices_a_wrong_verdict():
    false, partial = Claim(b.above(X, b.ZERO), (), False), Claim(b.equal(b.divide(X, X), b.ONE), (), True)
    wrong = [(false, "proved"), (false, "conditional"), (partial, "proved"), (partial, "refuted")]
    assert all(is_wrong(claim, verdict, Random(0)) for claim, verdict in wrong)
    pytest.importorskip("z3")
    assert all(z3_agrees(claim, verdict) is False for claim, verdict in wrong)
    assert z3_agrees(false, "refuted") and z3_agrees(partial, "conditional")
