"""Resistor networks as physics: `Network`, and `effective_resistance` from Kirchhoff's laws, with no game in sight."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from verify.games.game import GameError
from verify.games.numerals import quoted

MAX_RESISTORS = 500


class Resistor(NamedTuple):
    name: str
    start: str
    end: str
    resistance: Fraction


@dataclass(frozen=True)
class Network:
    """Resistors between named nodes, measured from `source` to `sink`. A resistance of 0 is a wire."""

    resistors: tuple[Resistor, ...]
    source: str
    sink: str

    def __post_init__(self) -> None:
        if len(self.resistors) > MAX_RESISTORS:
            raise GameError(f"the network is past the limit of {MAX_RESISTORS} resistors")
        for resistor in self.resistors:
            if not isinstance(resistor.resistance, int | Fraction) or resistor.resistance < 0:
                raise GameError(f"the resistance of {quoted(resistor.name)} must be exact and not negative")
        pieces = _pieces(self.resistors)
        for terminal in (self.source, self.sink):
            if terminal not in pieces:
                raise GameError(f"no resistor ends at node {quoted(terminal)}")
        if self.source == self.sink:
            raise GameError("the two terminals are the same node")
        if pieces[self.source] != pieces[self.sink]:
            raise GameError(f"no path joins {quoted(self.source)} to {quoted(self.sink)}")

    def connected(self) -> list[Resistor]:
        """The resistors that the terminals reach."""
        pieces = _pieces(self.resistors)
        return [resistor for resistor in self.resistors if pieces[resistor.start] == pieces[self.source]]


def _pieces(resistors: Iterable[Resistor]) -> dict[str, str]:
    """For each node, one node that stands for everything joined to it."""
    pieces: dict[str, str] = {}
    for _, start, end, _ in resistors:
        kept, merged = pieces.setdefault(start, start), pieces.setdefault(end, end)
        pieces = {node: kept if piece == merged else piece for node, piece in pieces.items()}
    return pieces


def effective_resistance(network: Network) -> Fraction:
    """The voltage of the source when one ampere enters there, the sink is grounded, and current balances elsewhere."""
    from flint import fmpq, fmpq_mat

    resistors = network.connected()
    wired = _pieces(resistor for resistor in resistors if resistor.resistance == 0)
    # Nodes on one wire share a voltage, and so a number. The ground is number 0.
    numbers: dict[str, int] = defaultdict(lambda: len(numbers))
    ground, source = (numbers[wired.get(node, node)] for node in (network.sink, network.source))
    if source == ground:
        return Fraction(0)
    ends = [[numbers[wired.get(node, node)] for node in (resistor.start, resistor.end)] for resistor in resistors]
    conductances, currents = fmpq_mat(len(numbers), len(numbers)), fmpq_mat(len(numbers), 1)
    conductances[ground, ground], currents[source, 0] = 1, 1
    for (a, b), resistor in zip(ends, resistors, strict=True):
        for node, neighbour in (a, b), (b, a):
            if node not in (ground, neighbour):
                conductance = 1 / fmpq(*resistor.resistance.as_integer_ratio())
                conductances[node, node] += conductance
                conductances[node, neighbour] -= conductance
    voltage = conductances.solve(currents)[source, 0]
    return Fraction(int(voltage.p), int(voltage.q))
