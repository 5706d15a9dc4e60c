"""Exact game solving beside QSopt_ex, SoPlex and lrs: `python -m benchmarks.games [FAMILY...] [--limit SECONDS]`.

Needs `esolver`, `soplex` and `lrs` on the PATH, and a POSIX system. All times are CPU time on one thread. A peer's time
is that of its whole process, on the formulation that suits it best; its value must equal ours.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
import time
from fractions import Fraction
from math import inf
from pathlib import Path
from random import Random, SystemRandom

from benchmarks.games_families import FAMILIES, Matrix
from benchmarks.games_peers import ONE_THREAD, PEERS, formulations, run_timed
from verify.games import solve

SIZES = {
    "dense": (10, 25, 50, 100, 200, 400, 1000),
    "rationals": (25, 50, 100),
    "zero-one": (50, 100, 200),
    "blotto": (10, 20),
    "wide": (2000,),
    "blocks": (100, 400),
    "hilbert": (15, 30, 60),
    "ties-constant": (30, 60),
    "ties-copies": (30, 100),
    "ties-low-rank": (30, 60),
}
# Once a family takes the best peer this long, only the leading entrants go on to its next size.
SLOW_SECONDS, LEADERS = 1.0, 2

Entrant = tuple[str, str]


def in_process(game: Matrix) -> tuple[float, Fraction]:
    times: list[float] = []
    while len(times) < 3 and sum(times) < 1:
        start = time.process_time()
        value = solve(game).value
        times.append(time.process_time() - start)
    return min(times), value


def whole_process(game: Matrix, value: Fraction, folder: Path) -> float:
    (folder / "g.csv").write_text("\n".join(",".join(map(str, row)) for row in game))
    seconds, output = run_timed([sys.executable, "-m", "verify", "solve", "--json", "g.csv"], folder, 600)
    if Fraction(json.loads(output)["value"]) != value:
        raise SystemExit("the command and the function disagree")
    return seconds


def race(game: Matrix, value: Fraction, entrants: list[Entrant], folder: Path, limit: float) -> dict[Entrant, float]:
    """Each entrant's time, or infinity if it fails or is stopped for being slower than the best so far."""
    programs = {program.name: program for program in formulations(game)}
    times = {}
    for peer, name in entrants:
        seconds, optimum = PEERS[peer](programs[name], folder, min([limit, *times.values()]))
        if optimum is not None and programs[name].game_value(optimum) != value:
            raise SystemExit(f"{peer} ({name}) gives another value")
        times[peer, name] = inf if optimum is None else seconds
    return times


def table_row(family: str, game: Matrix, ours: list[float], best: Entrant, theirs: float, limit: float) -> str:
    bound = "> " if theirs == inf else ""
    theirs = limit if bound else theirs
    cells = [family, f"{len(game)} x {len(game[0])}", "none finished" if bound else f"{best[0]} ({best[1]})"]
    cells += [f"{bound}{theirs * 1000:,.0f}", *(f"{seconds * 1000:,.1f}" for seconds in ours)]
    return "| " + " | ".join([*cells, *(f"{bound}{theirs / seconds:.2f}" for seconds in ours)]) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=", ".join(SIZES))
    parser.add_argument("--limit", type=float, default=40, help="CPU seconds for one run of a peer")
    parser.add_argument("--seed", type=int, default=SystemRandom().randrange(10**6))
    arguments = parser.parse_args()
    if unknown := set(arguments.families) - set(SIZES):
        parser.error(f"unknown families: {', '.join(unknown)}")
    if missing := [peer for peer in PEERS if not shutil.which(peer)]:
        parser.error(f"not on the PATH: {', '.join(missing)}")
    os.environ.update(ONE_THREAD)
    sys.set_int_max_str_digits(0)
    solve(FAMILIES["dense"](30, Random(0)))  # Loads NumPy, HiGHS and FLINT, which only the whole process pays for.
    print(f"Seed {arguments.seed}\n")
    print("| Family | Size | Best peer | Peer, ms | In process, ms | Whole process, ms | Speed-up | As a process |")
    print("| --- | --- | --- | ---: | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        for family in arguments.families or SIZES:
            entrants = [(peer, program.name) for peer in PEERS for program in formulations([[1]])]
            for size in SIZES[family]:
                game = FAMILIES[family](size, Random(f"{arguments.seed} {family} {size}"))
                seconds, value = in_process(game)
                ours = [seconds, whole_process(game, value, Path(folder))]
                times = race(game, value, entrants, Path(folder), arguments.limit)
                entrants.sort(key=times.__getitem__)
                best = entrants[0]
                print(table_row(family, game, ours, best, times[best], arguments.limit), flush=True)
                if times[best] > SLOW_SECONDS:
                    entrants = leaders(entrants)


def leaders(ranked: list[Entrant]) -> list[Entrant]:
    """The best formulation of each of the leading peers."""
    peers = list(dict.fromkeys(peer for peer, _ in ranked))[:LEADERS]
    return [next(entrant for entrant in ranked if entrant[0] == peer) for peer in peers]


if __name__ == "__main__":
    main()
