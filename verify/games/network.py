"""`network_game`: the game of a series-parallel resistor network, whose value is its effective resistance.

A resistor is the 1 x 1 game that pays its resistance, and games compose as the resistors do. So each player picks a
path between the terminals.
"""

from collections import defaultdict
from fractions import Fraction
from math import lcm

from verify.games.circuit import Network
from verify.games.compose import Table, join_in_parallel, join_in_series
from verify.games.game import Game, GameError
from verify.games.numerals import quoted

MAX_PATHS = 512


def network_game(network: Network) -> Game:
    resistors = network.connected()
    scale = lcm(*(resistor.resistance.denominator for resistor in resistors))
    links: dict[str, dict[str, Table]] = defaultdict(dict)
    for name, start, end, resistance in resistors:
        if start != end:
            _link(links, start, end, Table([[int(resistance * scale)]], [name], [name]))
    terminals = (network.source, network.sink)
    while simple := [node for node in links if node not in terminals and len(links[node]) <= 2]:
        neighbours = links.pop(simple[0])
        for neighbour in neighbours:
            del links[neighbour][simple[0]]
        # A node with one neighbour is a dead end, and carries no current.
        if len(neighbours) == 2:
            (start, first), (end, second) = neighbours.items()
            _limit(len(first.payoffs) * len(second.payoffs))
            _link(links, start, end, join_in_series(first, second))
    if stuck := [node for node in links if node not in terminals]:
        raise GameError(f"the network is not series-parallel: it has a bridge at node {quoted(stuck[0])}")
    payoffs, paths, _ = links[network.source][network.sink]
    exact = {entry: Fraction(entry, scale) for entry in set().union(*payoffs)}
    order = {resistor.name: k for k, resistor in enumerate(resistors)}
    labels = tuple(", ".join(sorted(path.split(", "), key=lambda name: order.get(name, 0))) for path in paths)
    return Game(tuple(tuple(map(exact.__getitem__, row)) for row in payoffs), labels, labels)


def _link(links: dict[str, dict[str, Table]], start: str, end: str, table: Table) -> None:
    if existing := links[start].get(end):
        _limit(len(existing.payoffs) + len(table.payoffs))
        table = join_in_parallel(existing, table)
    links[start][end] = links[end][start] = table


def _limit(paths: int) -> None:
    if paths > MAX_PATHS:
        raise GameError(f"the network's game is past the limit of {MAX_PATHS} paths")
