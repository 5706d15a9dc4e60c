"""The ways in which a run is refused. Each message is written for the user."""


class PlayError(ValueError):
    """The run that was asked for cannot be played."""


class NoMove(PlayError):
    """The dimension leaves the orthogonal adversary no direction."""


class ExactLimit(PlayError):
    """An exact run would need more rounds, or larger numbers, than the stated limits allow."""
