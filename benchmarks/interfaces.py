"""Whole processes: start-up, the lectures, and growth. `python -m benchmarks.interfaces [start] [ways] [growth]`.

Needs a POSIX system. Nothing of `verify` is imported here, since a child's peak memory starts from its parent's.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from random import Random, SystemRandom
from typing import NamedTuple

from benchmarks.games_peers import ONE_THREAD

ROOT = Path(__file__).parents[1]
LECTURES = ("stat155", "cse599s")
REPEATS, STEPS_IN_A_PASSAGE = 3, 10
CHECK = ("-m", "verify", "check")
WAYS = {
    "`verify check`": CHECK,
    "`pytest`": ("-m", "pytest", "-q", "-p", "no:cacheprovider"),
    "`verify.check_file`": ("-c", "import sys, verify; sys.exit(not verify.check_file(sys.argv[1]).passed)"),
}
CONTEXT = r"""Let $\eta, G > 0$ and $T \in \mathbb{N}$. Let $x, y \in \mathbb{R}^d$. Assume $\|x\| \le G$.
Let $r_t, V_t \in \mathbb{R}$ for all $t$. Assume $r_t \le V_t - V_{t+1}$ for all $t$.
"""


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


class Machine:
    """Runs Python in a scratch folder. Bytecode is kept there, as an installed package's would be."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.cache = folder, folder / "cache"
        self.environment = {name: value for name, value in ONE_THREAD.items() if name != "PYTHONDONTWRITEBYTECODE"}
        self.environment |= {
            "PYTHONPATH": str(ROOT),
            "PYTHONPYCACHEPREFIX": str(folder / "bytecode"),
            "VERIFY_CACHE": str(self.cache),
        }

    def run(self, *arguments: str) -> Cost:
        """A run that fails stops the benchmark, so no figure comes from a wrong or missing verdict."""
        start = time.perf_counter()
        with subprocess.Popen(
            [sys.executable, *arguments],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as child:
            output = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise SystemExit(f"python {' '.join(arguments)} failed:\n{output.decode()[-2000:]}")
        unit = 1e6 if sys.platform == "darwin" else 1e6 / 1024
        return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / unit)

    def cold(self, *arguments: str) -> Cost:
        shutil.rmtree(self.cache, ignore_errors=True)
        return self.run(*arguments)

    def write(self, text: str) -> str:
        (self.folder / "notes.md").write_text(text, encoding="utf-8")
        return "notes.md"


def passage(number: int, chance: Random) -> str:
    """A new name and ten steps with fresh constants: four identities, five inequalities and a marked slip."""
    a, c, z = chance.randint(2, 9999), chance.randint(2, 9999), f"z_{{{number}}}"
    return rf"""
Define ${z} = x - {a} \eta y$. Expanding,
$$\|{z}\|^2 = \|x\|^2 - {2 * a} \eta x \cdot y + {a * a} \eta^2 \|y\|^2
  \le G^2 - {2 * a} \eta x \cdot y + {a * a} \eta^2 \|y\|^2,$$
$$({z} - x) \cdot y = -{a} \eta \|y\|^2 \le 0.$$
By Young's inequality and then the bound on $x$,
$$x \cdot y \le \frac{{\|x\|^2}}{{{4 * c} \eta}} + {c} \eta \|y\|^2
  \le \frac{{G^2}}{{{4 * c} \eta}} + {c} \eta \|y\|^2 = \frac{{G^2 + {4 * c * c} \eta^2 \|y\|^2}}{{{4 * c} \eta}}.$$
The sum telescopes, but a square does not distribute:
$$\sum_{{t=1}}^T (r_t + {c}) \le \sum_{{t=1}}^T (V_t - V_{{t+1}} + {c}) = V_1 - V_{{T+1}} + {c} T.$$
<!-- verify: expect refuted -->
$$(\eta + {a})^2 = \eta^2 + {a * a}.$$
"""


def one_section(steps: int, chance: Random) -> str:
    return CONTEXT + "".join(passage(number, chance) for number in range(steps // STEPS_IN_A_PASSAGE))


def many_sections(steps: int, chance: Random) -> str:
    numbers = range(steps // STEPS_IN_A_PASSAGE)
    return "".join(f"\n## Part {number}\n\n{CONTEXT}{passage(number, chance)}" for number in numbers)


def start(machine: Machine, chance: Random) -> None:
    for lecture in LECTURES:
        shutil.copytree(ROOT / "proofs" / lecture, machine.folder / lecture)
    files = sorted(file for lecture in LECTURES for file in (machine.folder / lecture).glob("*.md"))

    def after_an_edit() -> Cost:
        """Adds a true step at the top of one file, which moves every line below it."""
        file, a = chance.choice(files), chance.randint(2, 9999)
        step = rf"## Aside {a}\n\nLet $s > 0$. $$(s + {a})^2 \\ge {4 * a} s$$\n\n## "
        file.write_text(re.sub("^## ", step, file.read_text("utf-8"), count=1, flags=re.MULTILINE), "utf-8")
        return machine.run(*CHECK, *LECTURES)

    runs: dict[str, Callable[[], Cost]] = {
        '`python -c "import sympy, cvxpy"`': lambda: machine.run("-c", "import sympy, cvxpy"),
        "`verify --help`": lambda: machine.run("-m", "verify", "--help"),
        "Both lectures, empty cache": lambda: machine.cold(*CHECK, *LECTURES),
        "Again, after a small edit": after_an_edit,
    }
    # The runs alternate, so that a busy spell falls on all alike. The first round writes the bytecode.
    rounds = [[run() for run in runs.values()] for _ in range(REPEATS)]
    best = [Cost(*map(min, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]
    print("| Run | CPU, s | Wall, s | CPU over the import's | Wall over the import's |\n| --- |" + " ---: |" * 4)
    for name, cost in zip(runs, best, strict=True):
        ratios = f"{cost.cpu / best[0].cpu:.2f} | {cost.wall / best[0].wall:.2f}"
        print(f"| {name} | {cost.cpu:.2f} | {cost.wall:.2f} | {ratios} |")


def ways(machine: Machine, chance: Random) -> None:
    sizes = (10, 500)
    print("| Interface | " + " | ".join(f"{size} steps, CPU s" for size in sizes) + " |\n| --- | ---: | ---: |")
    texts = [many_sections(size, chance) for size in sizes]
    for name, way in WAYS.items():
        machine.cold(*way, machine.write(texts[0]))  # Writes the bytecode.
        cells = (f"{machine.cold(*way, machine.write(text)).cpu:.2f}" for text in texts)
        print(f"| {name} | {' | '.join(cells)} |")


def growth(machine: Machine, chance: Random) -> None:
    print("| Layout | Steps | CPU, s | ms a step | Peak memory, MB |\n| --- |" + " ---: |" * 4)
    machine.cold(*CHECK, machine.write(one_section(STEPS_IN_A_PASSAGE, chance)))  # Writes the bytecode.
    for name, layout in ("One long section", one_section), ("Sections of ten steps", many_sections):
        for steps in 200, 2000:
            cost = machine.cold(*CHECK, machine.write(layout(steps, chance)))
            print(f"| {name} | {steps:,} | {cost.cpu:.2f} | {1000 * cost.cpu / steps:.1f} | {cost.megabytes:.0f} |")


PARTS = {part.__name__: part for part in (start, ways, growth)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--seed", type=int, default=SystemRandom().randrange(10**6))
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"unknown parts: {', '.join(unknown)}")
    print(f"Seed {arguments.seed}")
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder))
        for name in dict.fromkeys(arguments.parts or PARTS):
            print(flush=True)
            PARTS[name](machine, Random(f"{arguments.seed} {name}"))


if __name__ == "__main__":
    main()
