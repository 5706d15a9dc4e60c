"""A second opinion on every proof: the refuter attacks the step, steering towards equality. Entry: `cross_check`."""

from collections.abc import Callable

from verify.check.results import DocumentResult, StepResult
from verify.refute import Attack, attack


def cross_check(result: DocumentResult, advance: Callable[[], None] = lambda: None) -> dict[StepResult, Attack]:
    """An `Attack` with a witness means that the kernel, an axiom or the evaluator is wrong."""
    attacks = {}
    for step in result.steps:
        if step.verdict == "proved" and step.reading and step.scope:
            attacks[step] = attack(step.reading, step.scope.context)
        advance()
    return attacks
