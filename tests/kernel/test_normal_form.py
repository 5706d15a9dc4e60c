"""The kernel's normal form, conditions and signs against the evaluator, which shares no code with them."""

from contextlib import suppress
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchmarks.soundness_terms import Terms
from verify import kernel as k
from verify.evaluate import Undefined, Unsettled, allowance
from verify.evaluate.numbers import has_sign
from verify.kernel.defined import conditions
from verify.kernel.normal import normal
from verify.kernel.signs import ANY, sign_of
from verify.terms import REAL, Op
from verify.terms import build as b

FEATURES = [(), ("exp",), ("vectors", "matrices"), ("sums",), ("exp", "vectors", "matrices", "sums")]


def holds(point, formula):
    """As the kernel reads a formula, it is false where it is undefined."""
    try:
        return bool(point.value(formula, {}))
    except Undefined:
        return False


def compare(random, features):
    terms = Terms(random, *features)
    term = terms.scalar(random.randint(2, 4))
    equation = k.normalise(term)
    for _ in range(6):
        point = terms.point()
        with suppress(Unsettled), allowance(30_000):
            defined = holds(point, b.equal(term, term))
            assert all(holds(point, condition) for condition in conditions(term)) == defined, (term, point.values)
            if defined:
                assert has_sign(point.value(term, {}), sign_of(term, lambda _: ANY)), (term, point.values)
            if all(holds(point, hypothesis) for hypothesis in equation.hypotheses):
                assert holds(point, equation.conclusion), (equation, point.values)


@pytest.mark.parametrize("features", FEATURES, ids=lambda features: "-".join(features) or "algebra")
@settings(max_examples=150, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(seed=st.integers(0, 2**32))
def test_normal_form_conditions_and_sign_agree_with_evaluation(features, seed):
    compare(Random(seed), features)


def test_a_logarithm_whose_argument_collapses_to_one_exponential():
    x, y = (b.variable(name, REAL) for name in "xy")
    half = b.make(Op.EXP, b.multiply(b.HALF, y))
    bracket = b.shifted(half, -1)
    # x(1 + 1/(h − 1)) is xh/(h − 1).
    term = b.make(Op.LOG, b.multiply(x, b.add(b.ONE, b.divide(b.ONE, bracket))))
    assert normal(term) == normal(b.make(Op.LOG, b.divide(b.multiply(x, half), bracket)))
