"""Exact zero-sum matrix games: `solve`, `read_game`, composition in series and in parallel, and resistor networks.

Importing this package and solving a small game load nothing outside the standard library.
"""

from verify.games.formats import parse_game, read_game
from verify.games.game import Game, GameError, Solution
from verify.games.solver import solve

__all__ = ["Game", "GameError", "Solution", "parse_game", "read_game", "solve"]
