"""What the benchmarks of single steps share: their options, our own time, and the row of a table."""

import argparse
import time
from collections.abc import Callable, Sequence
from math import inf
from random import Random, SystemRandom
from statistics import median
from typing import TypeVar

import verify

Value = TypeVar("Value")


def options(description: str, count: int) -> tuple[Random, int]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--count", type=int, default=count, help="steps of each family")
    parser.add_argument("--seed", type=int, default=SystemRandom().randrange(10**6))
    arguments = parser.parse_args()
    if arguments.count < 1:
        parser.error("--count must be at least 1")
    print(f"Seed {arguments.seed}. Median CPU time in ms, of {arguments.count} steps in each family.\n")
    return Random(arguments.seed), arguments.count


def timed(work: Callable[..., Value], *arguments: object) -> tuple[float, Value]:
    start = time.process_time()
    value = work(*arguments)
    return time.process_time() - start, value


def our_time(text: str) -> float:
    """Seconds from the text of true steps to their verdicts, or infinity unless each is proved."""
    seconds, result = timed(verify.check_text, text)
    if any(step.verdict in ("refuted", "unread") for step in result.steps) or not result.steps:
        raise SystemExit(f"a true step was refuted or not read:\n{text}")
    return seconds if result.passed else inf


def print_heading(*peers: str) -> None:
    print("| " + " | ".join(["Steps", "verify", *peers, "Speed-up"]) + " |\n| --- |" + " ---: |" * (len(peers) + 2))


def print_row(name: str, trials: Sequence[Sequence[float]]) -> None:
    """Each trial is our time and then the peers'. The speed-up is over the quickest peer on each step that one did."""
    cells = []
    for column in zip(*trials, strict=True):
        done = [seconds for seconds in column if seconds < inf]
        share = f" ({len(done)} of {len(column)})" * (len(done) < len(column))
        cells.append(f"{1000 * median(done):,.1f}{share}" if done else "—")
    shared = [(ours, min(theirs)) for ours, *theirs in trials if min(theirs) < inf]
    ratio = f"{median(best for _, best in shared) / median(ours for ours, _ in shared):.2f}" if shared else "—"
    print("| " + " | ".join([name, *cells, ratio]) + " |", flush=True)


def print_families(families: Sequence[Callable], trial: Callable[..., list[float]], chance: Random, count: int) -> None:
    everything = []
    for family in families:
        trial(family, chance)  # Imports are no part of any time.
        trials = [trial(family, chance) for _ in range(count)]
        print_row(family.__name__.replace("_", " ").capitalize(), trials)
        everything += trials
    print_row("All", everything)
