"""The trusted kernel. It derives sequents Γ ⊢ φ, and this is its whole interface.

Logic        assume, cut, discharge, modus_ponens, conjoin, conjunct, disjoin, cases, excluded_middle
Quantifiers  generalise, instantiate, exhibit, obtain, induction
Equality     rewrite, restate, normalise, meaning, definedness
Arithmetic   arithmetic, compute
Sums         empty_range, split_range, reindex, exchange, termwise
Extrema      extremum, attained, closed_set

It knows no axiom and imports no solver: a library fact enters by `assume`, and stays among the hypotheses.
"""

from verify.kernel.algebra import arithmetic, compute
from verify.kernel.extrema import attained, closed_set, extremum
from verify.kernel.logic import (
    assume,
    cases,
    conjoin,
    conjunct,
    cut,
    definedness,
    discharge,
    disjoin,
    excluded_middle,
    exhibit,
    generalise,
    induction,
    instantiate,
    meaning,
    modus_ponens,
    normalise,
    obtain,
    restate,
    rewrite,
)
from verify.kernel.polynomial import TooLarge
from verify.kernel.sums import empty_range, exchange, reindex, split_range, termwise
from verify.kernel.theorem import Rejected, Theorem

__all__ = [
    "Rejected",
    "Theorem",
    "TooLarge",
    "arithmetic",
    "assume",
    "attained",
    "cases",
    "closed_set",
    "compute",
    "conjoin",
    "conjunct",
    "cut",
    "definedness",
    "discharge",
    "disjoin",
    "empty_range",
    "exchange",
    "excluded_middle",
    "exhibit",
    "extremum",
    "generalise",
    "induction",
    "instantiate",
    "meaning",
    "modus_ponens",
    "normalise",
    "obtain",
    "reindex",
    "restate",
    "rewrite",
    "split_range",
    "termwise",
]
