"""No axiom of the library is broken at any exact point that meets its hypotheses."""

from itertools import islice

import pytest

from verify import refute
from verify.library import Fact, all_facts

AXIOMS = [fact for fact in all_facts().values() if fact.is_axiom]


def attacked(formula, monkeypatch):
    """The random stages of an attack; all of it only if they find few points that meet the hypotheses."""
    stages = refute._full
    with monkeypatch.context() as patch:
        patch.setattr(refute, "_full", lambda search: islice(stages(search), 0, 3, 2))
        outcome = refute.attack(formula, [])
    return outcome if outcome.witness or outcome.trials >= 2 else refute.attack(formula, [])


@pytest.mark.parametrize("fact", AXIOMS, ids=lambda fact: fact.name)
def test_axiom_survives_an_attack(fact, monkeypatch):
    for formula in fact.formulas:
        outcome = attacked(formula, monkeypatch)
        assert outcome.witness is None
        assert outcome.trials > 0


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("floor", r"\le x", "< x"),
        ("projection makes an obtuse angle", r"\le 0", r"\ge 0"),
        ("convexity", " be convex", ""),
        ("smoothness", r"\ge -\frac{L}{2} \|y - x\|^2", r"\ge 0"),
        ("gradient of a quadratic", "2 a x", "a x"),
    ],
)
def test_a_damaged_axiom_is_broken(name, old, new, monkeypatch):
    fact = all_facts()[name]
    assert old in fact.source
    damaged = Fact(f"damaged {name}", fact.subject, True, True, fact.source.replace(old, new))
    assert attacked(damaged.formula, monkeypatch).witness is not None
