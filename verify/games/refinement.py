"""The search for a large game's strategies: `guided_candidates` lets floats choose each basis and solves it exactly."""

from collections.abc import Iterator
from contextlib import suppress

from verify.games.basis import Basis, equalise, invertible_part
from verify.games.certificate import IntegerGame, Odds
from verify.games.floating import as_floats, better_basis, first_basis
from verify.games.rounded import RoundedTableau
from verify.games.tableau import Tableau

_MAGNIFICATIONS = 20
_PRECISION_DOUBLINGS = 5


def guided_candidates(game: IntegerGame) -> Iterator[Odds]:
    for basis in _guesses(game):
        if odds := equalise(game, basis):
            yield odds


def _guesses(game: IntegerGame) -> Iterator[Basis]:
    m, n = game.shape
    basis = first_basis(as_floats(game))
    yield basis
    start, precision = Tableau.start(game), 128 + 3 * game.bit_length()
    # An invertible basis can still be singular at the working precision, in which case more is needed.
    with suppress(ZeroDivisionError):
        tried: set[Basis] = set()
        while basis not in tried and len(tried) < _MAGNIFICATIONS:
            tried.add(basis)
            basis = better_basis(RoundedTableau(start, invertible_part(start, basis), precision))
            yield basis
            if len(tried) == 1:
                # In an ill-conditioned game floats see only part of the support, which is often everything.
                yield Basis(tuple(range(m)), tuple(range(n)))
    for doublings in range(_PRECISION_DOUBLINGS):
        with suppress(ZeroDivisionError):
            tableau = RoundedTableau(start, invertible_part(start, basis), precision << doublings)
            tableau.optimise()
            basis = tableau.basis()
            yield basis
