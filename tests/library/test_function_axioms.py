"""The axioms about functions and expectations hold at exact test points, and slightly wrong versions do not."""

import re
from math import inf

import pytest

from verify.check import check_text
from verify.check.step import Judge
from verify.library import all_facts

# What to write in an axiom's place so that it just fails.
NEAR_MISSES = {
    "gradient of a quadratic": ("2 a x", "a x"),
    "gradient of a quadratic form": (r"A^\top x", "A x"),
    "gradient of a sum": (r"+ \nabla g", r"- \nabla g"),
    "gradient of a long sum": (r"\sum_{t=m}^n \nabla", r"2 \sum_{t=m}^n \nabla"),
    "gradient of a product": (r"+ f(x) \nabla", r"- f(x) \nabla"),
    "gradient of an exponential": (r"\exp(f(x)) \nabla", r"\nabla"),
    "gradient of a logarithm": (r"\frac{1}{f(x)}", "f(x)"),
    "gradient of a power": ("r f(x)^{r - 1}", "r f(x)^r"),
    "gradient through a function of one variable": ("g'(f(x))", "g(f(x))"),
    "gradient after scaling and shifting": (r"a \nabla", r"\nabla"),
    "gradient after an affine map": (r"A^\top \nabla", r"2 A^\top \nabla"),
    "derivative along a line": (r", u \rangle", r", v \rangle"),
    "convexity": ("[0, 1]", "[0, 2]"),
    "a convex function has a convex domain": (r"\mathbb{R}$ be convex", r"\mathbb{R}$"),
    "chords of a strongly convex function": (r"\frac{\mu}{2}", r"\mu"),
    "a strongly convex function has a convex domain": (r" be $\mu$-strongly convex", ""),
    "Jensen's inequality": ("w_t = 1", r"w_t \le 1"),
    "convex sets hold their averages": ("w_t = 1", r"w_t \le 1"),
    "there are subgradients only in the domain": (r"$$x \in K", r"$$s \in K"),
    "a convex function has subgradients": (r"$$\exists s", r"$$\forall s"),
    "subgradient inequality": (r"f(y) \ge", "f(y) >"),
    "what a subgradient is": (r"$$s \in", r"$$2 s \in"),
    "the gradient of a convex function is a subgradient": (" be convex", ""),
    "first-order optimality": (r"\ge 0", "> 0"),
    "Lipschitz continuity": (r"\le G", r"\le \frac{G}{2}"),
    "a Lipschitz function has short gradients": (r"\le G", "< G"),
    "Lipschitz gradient": (r"\le L", r"\le \frac{L}{2}"),
    "smoothness": (r"\frac{L}{2}", r"\frac{L}{3}"),
    "Jensen's inequality for an expectation": (r"\le", r"\ge"),
    "convex sets hold their expectations": (r"\mathbb{E}[X] \in", r"2 \mathbb{E}[X] \in"),
    "tower rule": (r"\mathbb{E}[\mathbb{E}[W \mid X]]", r"\mathbb{E}[W \mid X]"),
    "what is known is its own expectation": (r"\mathbb{E}[W \mid X]", r"\mathbb{E}[W]"),
    "conditional expectation is linear": (r"\mathbb{E}[Y \mid X]", r"\mathbb{E}[Y]"),
    "a known vector leaves the expectation": (r"\mathbb{E}[Y \mid X]", r"\mathbb{E}[Y]"),
    "conditional expectation is monotone": (r"X] \ge 0", "X] > 0"),
}


AXIOMS = [
    name
    for name, fact in all_facts().items()
    if fact.is_axiom and fact.subject in ("gradients", "functions", "expectations")
]


def tried(monkeypatch, text, enough):
    """The steps of an axiom's text. It would prove itself, so they go straight to the refuter."""

    def decide(judge, result, scope, argument):
        for effort in ("quick", "full"):
            if result.verdict == "open" and result.trials < enough:
                witness, trials = judge.counterexample(result.reading, scope, effort)
                result.verdict, result.trials = "refuted" if witness else "open", result.trials + trials

    monkeypatch.setattr(Judge, "_decide", decide)
    text = text.split("**", 2)[2]
    if "Assume $W =" in text:
        # Random draws seldom meet an equation, so it is made a definition.
        text = re.sub(r"Let \$W \\in \S+\$ be random\.|W, ", "", text).replace("Assume $W =", "Define $W =")
    return check_text(text).steps


@pytest.mark.parametrize("name", AXIOMS)
def test_axiom_passes_its_trials(monkeypatch, name):
    steps = tried(monkeypatch, all_facts()[name].source, enough=3)
    assert steps and all(step.verdict == "open" and step.trials for step in steps)


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_near_miss_is_refuted(monkeypatch, name):
    steps = tried(monkeypatch, all_facts()[name].source.replace(*NEAR_MISSES[name]), enough=inf)
    assert steps[0].verdict == "refuted"
