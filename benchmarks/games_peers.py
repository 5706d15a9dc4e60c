"""The exact solvers that the games benchmark runs: `PEERS[name]` writes a game as a linear program and solves it.

Each peer is given several formulations in turn, and is credited with its quickest.
"""

import os
import re
import resource
import subprocess
from collections.abc import Callable, Iterator
from fractions import Fraction
from math import floor, lcm
from pathlib import Path
from typing import NamedTuple

from benchmarks.games_families import Matrix

# One thread each, so that CPU time is a fair measure on a busy machine.
ONE_THREAD = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


class Program(NamedTuple):
    """Maximise `objective @ z` subject to `row[:-1] @ z <= row[-1]`, all in integers.

    With `mixed`, the last variable is free and the others add up to 1; they are never negative.
    """

    name: str
    objective: list[int]
    rows: list[list[int]]
    mixed: bool
    game_value: Callable[[Fraction], Fraction]


def formulations(game: Matrix) -> Iterator[Program]:
    """Either player's problem, with the value as a free variable or with the payoffs shifted to be positive."""
    for sign, matrix in (1, game), (-1, [[-entry for entry in column] for column in zip(*game, strict=True)]):
        player, n = "column" if sign == 1 else "row", len(matrix[0])
        shift = 1 - floor(min(map(min, matrix)))
        free = [_in_integers([*row, 1, 0]) for row in matrix]
        yield Program(f"{player}, free", [0] * n + [1], free, True, lambda z, sign=sign: -sign * z)
        shifted = [_in_integers([*(entry + shift for entry in row), 1]) for row in matrix]
        yield Program(f"{player}, shifted", [1] * n, shifted, False, lambda z, sign=sign, by=shift: sign * (1 / z - by))


def _in_integers(row: list[int | Fraction]) -> list[int]:
    scale = lcm(*(entry.denominator for entry in row))
    return [int(entry * scale) for entry in row]


def run_timed(command: list[str], folder: Path, limit: float) -> tuple[float, str]:
    """CPU seconds and output of a program, which is stopped after `limit` seconds of CPU time."""
    seconds = int(limit) + 1
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        command,
        cwd=folder,
        env=ONE_THREAD,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds)),
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.stdout + done.stderr


def _write_lp(program: Program, folder: Path) -> None:
    def linear(coefficients: list[int]) -> str:
        terms = [f"{a:+d} z{j}" for j, a in enumerate(coefficients) if a]
        return "\n  ".join(" ".join(terms[k : k + 8]) for k in range(0, len(terms), 8))

    last = len(program.objective) - 1
    lines = ["Maximize", f" obj: {linear(program.objective)}", "Subject To"]
    lines += [f" c{i}: {linear(row[:-1])} <= {row[-1]}" for i, row in enumerate(program.rows)]
    if program.mixed:
        lines += [f" total: {linear([1] * last)} = 1", "Bounds", f" z{last} free"]
    (folder / "g.lp").write_text("\n".join([*lines, "End", ""]))
    (folder / "g.sol").write_text("")


def qsopt_ex(program: Program, folder: Path, limit: float) -> tuple[float, Fraction | None]:
    _write_lp(program, folder)
    seconds, _ = run_timed(["esolver", "-L", "-O", "g.sol", "g.lp"], folder, limit)
    found = re.search(r"status OPTIMAL\s+Value = (\S+)", (folder / "g.sol").read_text())
    return seconds, Fraction(found[1]) if found else None


def soplex(program: Program, folder: Path, limit: float) -> tuple[float, Fraction | None]:
    _write_lp(program, folder)
    exact = ["--readmode=1", "--solvemode=2", "--int:syncmode=1", "--int:checkmode=2", "-f0", "-o0"]
    seconds, output = run_timed(["soplex", *exact, "-X", "g.lp"], folder, limit)
    if "[optimal]" not in output or "Primal solution (name" not in output:
        return seconds, None
    point = {int(j): Fraction(value) for j, value in re.findall(r"^z(\d+)\s+(\S+)$", output, re.MULTILINE)}
    return seconds, sum((program.objective[j] * value for j, value in point.items()), Fraction(0))


def lrs(program: Program, folder: Path, limit: float) -> tuple[float, Fraction | None]:
    n = len(program.objective)
    rows = [[row[-1], *(-a for a in row[:-1])] for row in program.rows]
    if program.mixed:
        rows = [[-1, *[1] * (n - 1), 0], *rows, *([0, *(int(k == j) for k in range(n))] for j in range(n - 1))]
    header = ["g", "H-representation", "linearity 1 1" if program.mixed else "nonnegative", "begin"]
    body = [f"{len(rows)} {n + 1} integer", *(" ".join(map(str, row)) for row in rows), "end"]
    options = ["maximize 0 " + " ".join(map(str, program.objective)), "lponly", ""]
    (folder / "g.ine").write_text("\n".join(header + body + options))
    seconds, output = run_timed(["lrs", "g.ine"], folder, limit)
    found = re.findall(r"\*Obj(?:ective function has value|=)\s*(\S+)", output)
    return seconds, Fraction(found[-1]) if found else None


# Keyed by the name of the executable.
PEERS = {"soplex": soplex, "esolver": qsopt_ex, "lrs": lrs}
