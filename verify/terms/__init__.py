"""The immutable, typed syntax tree that every other package shares."""

from verify.terms.tree import (
    BINDERS,
    CONNECTIVES,
    EXTREMA,
    FORMULA,
    INTEGER,
    ORDERINGS,
    OUTCOME,
    REAL,
    RELATIONS,
    Kind,
    Op,
    Sort,
    SortError,
    Term,
)

__all__ = [
    "BINDERS",
    "CONNECTIVES",
    "EXTREMA",
    "FORMULA",
    "INTEGER",
    "ORDERINGS",
    "OUTCOME",
    "REAL",
    "RELATIONS",
    "Kind",
    "Op",
    "Sort",
    "SortError",
    "Term",
]
