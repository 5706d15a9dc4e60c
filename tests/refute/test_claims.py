import json
import re
from pathlib import Path

import pytest

from verify.read import read_text
from verify.refute import attack, holds_at, recheck, refute, satisfy, sides_along
from verify.terms.statements import Step

_PARTS = re.split(r"^## (\S+) \[(\w+)\]$", Path(__file__).with_name("claims.md").read_text("utf-8"), flags=re.M)[1:]
CLAIMS = {name: (label, body) for name, label, body in zip(*[iter(_PARTS)] * 3, strict=True)}
NOT_FOUND = {
    "assumed-recursion",
    "perceptron-bound-unsquared",
    "subgradients-of-the-iterates",
}


def last_step(source):
    items = read_text(source).items
    return items[-1].formula, [item for item in items if not isinstance(item, Step)]


@pytest.mark.parametrize("name", [name for name, (label, _) in CLAIMS.items() if label == "refuted"])
def test_a_false_claim_gets_a_witness_that_rechecks(name):
    if name in NOT_FOUND:
        pytest.xfail("the search does not find this witness")
    claim, context = last_step(CLAIMS[name][1])
    witness = refute(claim, context, effort="full").witness
    assert witness is not None
    assert recheck(claim, context, json.loads(json.dumps(witness.point))) is not None


@pytest.mark.parametrize("name", [name for name, (label, _) in CLAIMS.items() if label == "proved"])
def test_a_true_claim_is_never_refuted(name):
    assert refute(*last_step(CLAIMS[name][1]), effort="full").witness is None


def test_a_witness_is_small_and_a_damaged_point_is_refused():
    claim, context = last_step(r"Let $x \in \mathbb{R}$. $$\sqrt{x^2} = x$$")
    witness = refute(claim, context, effort="quick").witness
    assert [(name.text, value.text) for name, value in witness.values] == [("x", "−1")]
    assert holds_at(claim, context, witness.point) is False
    assert recheck(*last_step(r"Let $x > 0$. $$\sqrt{x^2} = x$$"), witness.point) is None
    for damaged in (None, [], {"integers": 1}, {**witness.point, "values": [[1]]}, {**witness.point, "outcomes": 0}):
        assert recheck(claim, context, damaged) is None


def test_hypotheses_are_satisfied_only_if_they_can_be():
    assert satisfy(last_step(r"Let $a, b > 0$. Assume $a + b = 1$. $$a = a$$")[1]) is not None
    assert satisfy(last_step(r"Let $a, b > 0$. Assume $a + b = 0$. $$a = a$$")[1]) is None


def test_an_attack_reports_tightness_and_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = attack(*last_step(r"Let $a, b > 0$. $$a b \le a^2 + b^2$$"))
    assert found.witness is None
    assert found.ratio == pytest.approx(0.5)
    assert not list(tmp_path.iterdir())


def test_both_sides_along_the_horizon():
    claim, context = last_step(r"Let $T \in \mathbb{N}$. $$\sum_{t=1}^T t \le 2 T$$")
    point = refute(claim, context, effort="full").witness.point
    assert sides_along(claim, context, context[0].variable, point, 3) == [(1, 1, 2), (2, 3, 4), (3, 6, 6)]
