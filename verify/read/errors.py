"""The two ways in which reading fails, and the limits that bound its work."""

MAX_CHARACTERS = 5_000_000  # of one document, with its inputs, before and after its macros are expanded
MAX_EXPANSION = 200_000  # pieces of text that one use of a macro may produce
MAX_FILES = 500
MAX_FORMULA = 20_000  # symbols in one formula
MAX_NESTING = 40
MAX_FACTORS = 100  # of one product
MAX_CLAUSES = 100  # of one sentence
MAX_DIGITS = 1_000


class ReadError(Exception):
    """A file cannot be read at all. The message is for users, and starts with the place."""


class Misread(Exception):
    """One formula or sentence is not understood. `at` is an offset into the expanded text."""

    def __init__(self, cause: str, advice: str, at: int) -> None:
        super().__init__(cause)
        self.cause, self.advice, self.at = cause, advice, at
