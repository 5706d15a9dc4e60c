"""The axioms about exp and coordinates hold at exact test points, and a slightly stronger version of each does not."""

import pytest

from verify.check import Options, check_text
from verify.check.attempt import Attempt
from verify.library import Library, all_facts

# What to write in an axiom's place so that it just fails.
NEAR_MISSES = {
    "exponential above its tangent": (r"\le", "<"),
    "exponential above its cubic": ("{6}", "{5}"),
    "Hoeffding's lemma for a coin": ("{8}", "{9}"),
    "inner product in coordinates": ("i=1", "i=2"),
    "1-norm in coordinates": ("|x_i|", "x_i"),
    "the ∞-norm bounds each coordinate": (r"| \le", "| <"),
    "the ∞-norm is attained": ("|x_i|", "x_i"),
    "probabilities add up to one": ("i=1", "i=2"),
    "probabilities are not negative": (r"\ge", ">"),
    "the simplex holds every distribution": (r"\ge 0", r"\ge -1"),
    "a basis vector is a distribution": (r"\mathbf{e}_i", r"2 \mathbf{e}_i"),
}


@pytest.fixture(autouse=True)
def without_proofs(monkeypatch):
    """An axiom has no proof, so searching for one would only take time."""
    monkeypatch.setattr(Attempt, "run", lambda *_: None)


def checked(name, source):
    """The axiom as a claim, with only the facts that stand before it."""
    [step] = check_text(source.replace("**Axiom", "**Lemma"), options=Options(library=Library(before=name))).steps
    return step


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_axiom_passes_its_trials(name):
    step = checked(name, all_facts()[name].source)
    assert step.verdict == "open" and step.trials >= 20


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_near_miss_is_refuted(name):
    assert checked(name, all_facts()[name].source.replace(*NEAR_MISSES[name])).verdict == "refuted"
