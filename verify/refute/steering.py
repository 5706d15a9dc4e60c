"""The last stage of a full search, in which Hypothesis generates points and `target` steers them: `steer`."""

from verify.refute.building import Point
from verify.refute.search import Search


def steer(search: Search) -> Point | None:
    return None
