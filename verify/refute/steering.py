"""The last stage of a full search: Hypothesis edits the closest point so far, steered by `target`. Entry: `steer`."""

import math
from contextlib import suppress
from random import Random

import hypothesis
from hypothesis import Phase
from hypothesis import strategies as st

from verify.refute.building import Point
from verify.refute.genes import SMALL
from verify.refute.search import Search

_EXAMPLES, _EDITS, _BITS = 25, 3, 9


class _Stop(BaseException):
    """Leaves Hypothesis at once: the search has its own budget, and shrinks a witness with the hypotheses in view."""


def steer(search: Search) -> Point | None:
    start = max(search.closest.values(), key=lambda entry: entry[0], default=None)
    places = [(slot, n) for slot, gene in start[1].genes.items() for n in range(len(gene))] if start else []
    if start is None or not places:
        return None
    found: list[Point] = []

    def try_edits(bits: tuple[bool, ...]) -> bool:
        genome = start[1]
        for first in range(0, len(bits), _BITS):
            code = sum(bit << n for n, bit in enumerate(bits[first : first + _BITS]))
            slot, n = places[(code >> 3) % len(places)]
            gene = genome.genes[slot]
            genome = genome.with_gene(slot, (*gene[:n], SMALL[code & 7], *gene[n + 1 :]))
        point, score = search.attempt(genome)
        if point is not None and score == math.inf:
            found.append(point)
        if found or not search.may_go_on:
            raise _Stop
        hypothesis.target(max(score, -2.0))
        return False

    # Only booleans are drawn. For numbers, Hypothesis mixes in constants from whichever modules happen to be loaded,
    # and keeps them in a folder, so a verdict could depend on what ran before.
    edits = st.tuples(*[st.booleans()] * (_EDITS * _BITS))
    options = hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=_EXAMPLES,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.target],
    )
    with suppress(_Stop, hypothesis.errors.NoSuchExample):
        hypothesis.find(edits, try_edits, settings=options, random=Random(0))
    return found[0] if found else None
