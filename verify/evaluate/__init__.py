"""The exact value of a term at a point. This package is trusted: a refutation is whatever it says is false.

Start at `Evaluator`. A value is exact, or else the evaluation raises `Undefined` or `Unsettled`; neither is evidence.
"""

from verify.evaluate.definitions import Equation
from verify.evaluate.evaluator import Evaluator
from verify.evaluate.limits import NoValue, Undefined, Unsettled, allowance

__all__ = ["Equation", "Evaluator", "NoValue", "Undefined", "Unsettled", "allowance"]
