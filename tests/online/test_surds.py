import operator
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.online import ExactLimit, square_root
from verify.online.surds import exact_text

root = square_root
small = st.integers(-4, 4)
numbers = st.builds(
    lambda a, b, c, r, s: a + b * root(r) + c * root(s + root(r)), small, small, small, *[st.integers(0, 8)] * 2
)


@settings(max_examples=80, derandomize=True, database=None, deadline=None)
@given(numbers, numbers)
def test_arithmetic_agrees_with_floats_and_is_exact(x, y):
    for operation in (operator.add, operator.sub, operator.mul):
        assert float(operation(x, y)) == pytest.approx(operation(float(x), float(y)), abs=1e-9)
    assert (x < y) + (x == y) + (x > y) == 1
    assert x >= y or float(x) <= float(y)
    assert root(x * x) == abs(x)
    assert not y or x / y * y == x


def test_roots_that_depend_on_each_other():
    nested, plain = root(5 + 2 * root(6)), root(2) + root(3)
    assert nested == plain and not nested - plain and float(nested - plain) == 0
    assert 1 / (nested + plain) == (root(3) - root(2)) / 2
    with pytest.raises(ZeroDivisionError):
        1 / (nested - plain)


def test_a_square_factor_too_large_to_find():
    p, q = 2**127 - 1, 2**89 - 1
    assert root(p * p * q) == p * root(q)


def test_differences_far_below_any_fixed_precision():
    assert root(10**800 + 1) > 10**400
    assert root(10**800 + 1) < 10**400 + Fraction(1, 2 * 10**400)
    assert float((root(10**80 + 1) - 10**40) * 10**40) == pytest.approx(0.5)


def test_roots_that_cancel_give_a_fraction():
    assert type(root(2) * root(8)) is Fraction and root(Fraction(9, 4)) == Fraction(3, 2)


@pytest.mark.parametrize(
    "operation", [operator.add, operator.sub, operator.mul, operator.truediv, operator.lt, operator.eq]
)
def test_floats_do_not_mix(operation):
    for pair in ((root(2), 0.5), (0.5, root(2))):
        with pytest.raises(TypeError):
            operation(*pair)


def test_refusals():
    with pytest.raises(ValueError, match="negative"):
        root(1 - root(2))
    with pytest.raises(ExactLimit, match="nested"):
        root(1 + root(1 + root(1 + root(1 + root(2)))))


def test_text():
    assert exact_text(1 - root(Fraction(3, 2))) == "1 - sqrt(6)/2"
    assert exact_text(3 * root(1 + root(2))) == "3*sqrt(1 + sqrt(2))"
    assert len(exact_text(Fraction(10**5000))) == 5001
