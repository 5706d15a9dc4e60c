"""The two ways to have no value, `Undefined` and `Unsettled`, and the meter that bounds all work: `spend`."""

from collections.abc import Iterator
from contextlib import contextmanager


class NoValue(Exception):
    """An evaluation that gave nothing. It is never evidence."""


class Undefined(NoValue):
    """The term has no value at this point: it divides by zero, say."""


class Unsettled(NoValue):
    """The value may exist, but no exact method here finds it within the work allowed."""


class _Meter:
    """Work is counted in steps of about a microsecond, never in time, so that a busy machine gives the same answers."""

    __slots__ = ("left",)

    def __init__(self) -> None:
        self.left = 1 << 62


METER = _Meter()


def spend(work: int) -> None:
    if work > METER.left:
        METER.left = min(METER.left, 0)
        raise Unsettled("too much work")
    METER.left -= work


@contextmanager
def allowance(work: int, *, separate: bool = False) -> Iterator[None]:
    """Allow at most this much work inside. Unless `separate`, it comes out of the allowance outside."""
    outside = METER.left
    METER.left = granted = work if separate else min(work, outside)
    try:
        yield
    finally:
        METER.left = outside if separate else outside - (granted - METER.left)
