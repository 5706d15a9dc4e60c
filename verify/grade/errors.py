"""The one way in which grading refuses its input."""


class GradeError(Exception):
    """The teacher's input cannot be used. The message is for users, and starts with the place."""
