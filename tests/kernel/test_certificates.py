"""Neither a damaged certificate nor a search that lies gets a false claim past the kernel."""

import copy
import json
from random import Random

import pytest

from benchmarks.soundness_terms import Terms
from verify import kernel as k
from verify import prove
from verify.check import check_text
from verify.evaluate import allowance
from verify.kernel.certificate import export, replay
from verify.kernel.theorem import RULES
from verify.terms import Op
from verify.terms import build as b

CONTEXT = r"Let $x, y \in \mathbb{R}$. Let $u, v \in \mathbb{R}^d$. Let $T \in \mathbb{N}$."
CLAIMS = [
    r"2 x y \le x^2 + y^2",
    r"x > 1 \Rightarrow 1/x < 1",
    r"|x + y| \le |x| + |y|",
    r"\|u + v\|^2 \le 2 \|u\|^2 + 2 \|v\|^2",
    r"\sum_{t=1}^T t = T (T + 1) / 2",
]
OPERATORS = [op.name for op in Op if op <= Op.SMALLER or Op.FORALL <= op <= Op.ABOVE or Op.AND <= op <= Op.IMPLIES]


@pytest.fixture(scope="module", params=CLAIMS)
def theorem(request):
    [step] = check_text(f"{CONTEXT}\n$${request.param}$$").steps
    assert step.verdict == "proved"
    return step.theorem


def test_a_certificate_replays_from_json(theorem):
    again = replay(json.loads(json.dumps(export(theorem))))
    assert (again.conclusion, again.hypotheses) == (theorem.conclusion, theorem.hypotheses)


def damaged(certificate, random):
    lines = copy.deepcopy(certificate)
    for _ in range(random.choice([1, 1, 2])):
        place = random.randrange(len(lines))
        line = lines[place]
        if line[0] == "number":
            line[1][0] = hex(int(line[1][0], 16) + random.choice([-2, -1, 1]))
        elif random.random() < 0.4 and line[0] in ("term", "rule"):
            line[1] = random.choice(OPERATORS if line[0] == "term" else list(RULES))
        elif line[2:]:
            alike = [n for n in range(place) if lines[n][0] == lines[line[-1]][0]]
            line[random.randrange(2, len(line))] = random.choice(alike or [0])
        else:
            line[1] = random.choice([None, -1, "x", [], 0.5])
    return lines


def test_a_damaged_certificate_is_rejected_or_proves_something_true(theorem):
    certificate, random, rejected = export(theorem), Random(0), 0
    for _ in range(120):
        try:
            other = replay(damaged(certificate, random))
        except k.Rejected:
            rejected += 1
            continue
        names = other.conclusion.free.union(*(hypothesis.free for hypothesis in other.hypotheses))
        for point in (Terms(random).point() for _ in range(5)):
            by_name = {name.name: value for name, value in point.values.items()}
            point.values = {name: by_name.get(name.name) for name in names}
            with allowance(5_000):
                if all(point.truth(hypothesis) for hypothesis in other.hypotheses):
                    assert point.truth(other.conclusion) is not False, other
    assert rejected > 60


@pytest.mark.parametrize(
    "certificate",
    [[], [[]], 7, [["rule", "sorry"]], [["integer", 1]], [["tuple", None, 0]], [["number", ["0x1", "0x0"]]]],
    ids=str,
)
def test_nonsense_is_rejected(certificate):
    with pytest.raises(k.Rejected):
        replay(certificate)


class Forged:
    def __init__(self, goal):
        self.conclusion, self.hypotheses, self.rule, self.arguments = goal, frozenset(), "arithmetic", ()


LIES = {
    "something else": lambda goal: k.arithmetic(b.equal(b.ONE, b.ONE)),
    "the goal assumed": k.assume,
    "an extra hypothesis": lambda goal: k.cases(goal, k.assume(b.FALSE)),
    "a forgery": Forged,
}


@pytest.mark.parametrize("lie", LIES)
@pytest.mark.parametrize(("claim", "verdict"), [("x^2 > x", "refuted"), ("1/x > 0", "refuted"), ("2 = 2", "open")])
def test_a_search_that_lies_proves_nothing(monkeypatch, lie, claim, verdict):
    monkeypatch.setattr(prove.Prover, "prove", lambda self, goal, stages: LIES[lie](goal))
    [step] = check_text(f"{CONTEXT}\n$${claim}$$").steps
    assert step.verdict == verdict
