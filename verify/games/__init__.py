"""Exact zero-sum matrix games: `solve`, `read_game`, composition in series and in parallel, and resistor networks.

Importing this package and solving a small game load nothing outside the standard library.
"""

from verify.games.circuit import Network, Resistor, effective_resistance
from verify.games.compose import Composite, parallel, series, solve_parallel, solve_series
from verify.games.formats import parse_game, read_game
from verify.games.formats.netlist import parse_network, read_network
from verify.games.game import Game, GameError, Solution
from verify.games.network import network_game
from verify.games.solver import solve

__all__ = [
    "Composite",
    "Game",
    "GameError",
    "Network",
    "Resistor",
    "Solution",
    "effective_resistance",
    "network_game",
    "parallel",
    "parse_game",
    "parse_network",
    "read_game",
    "read_network",
    "series",
    "solve",
    "solve_parallel",
    "solve_series",
]
