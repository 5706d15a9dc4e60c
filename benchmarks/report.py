"""What writing a report adds to the time of the check, and how that grows: `python -m benchmarks.report [PATH...]`."""

import random
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from verify.check import check_file, check_text
from verify.check.results import DocumentResult
from verify.check.running import documents_in
from verify.report import render_html, render_latex, render_markdown

Value = TypeVar("Value")
SIZES = (125, 500, 2000)
WRITERS = (render_html, render_markdown, render_latex)


def section(number: int, chance: random.Random) -> str:
    """Five steps of different kinds, with constants that no other section has."""
    a, c = chance.randint(2, 999), chance.randint(2, 999)
    return rf"""
## Part {number}

Let $\eta > 0$ and $T \in \mathbb{{N}}$. Let $x, y \in \mathbb{{R}}^d$. Let $r_t, V_t \in \mathbb{{R}}$ for all $t$.
Assume $r_t \le V_t - V_{{t+1}} + {c}$ for all $t$. Assume $\|x\| \le {a}$. Expanding,
$$\|x - {a} \eta y\|^2 = \|x\|^2 - {2 * a} \eta x \cdot y + {a * a} \eta^2 \|y\|^2.$$
By Young's inequality and then the bound on $x$,
$$x \cdot y \le \frac{{\|x\|^2}}{{{4 * c} \eta}} + {c} \eta \|y\|^2
  \le \frac{{{a * a}}}{{{4 * c} \eta}} + {c} \eta \|y\|^2.$$
The sum telescopes, but a square does not distribute:
$$\sum_{{t=1}}^T r_t \le V_1 - V_{{T+1}} + {c} T.$$
$$(\eta + {a})^2 = \eta^2 + {a * a}.$$
"""


def timed(work: Callable[[], Value]) -> tuple[Value, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def measure(name: str, check: Callable[[], list[DocumentResult]]) -> None:
    results, checking = timed(check)
    # `verify check` searches for repairs too, but only once it is asked for them.
    checking += timed(lambda: [step.repairs for result in results for step in result.steps])[1]
    steps = sum(len(result.steps) for result in results)
    times = [timed(lambda write=write: write(results, pictures=False))[1] for write in WRITERS]
    cells = " | ".join(f"{seconds:.2f} s ({seconds / checking:.0%})" for seconds in times)
    print(f"| {name} | {steps:,} | {checking:.2f} s | {cells} | {1000 * times[0] / steps:.1f} ms |", flush=True)


def main() -> None:
    chance = random.Random()
    render_html([check_text(section(0, chance))], pictures=False)  # Imports are no part of either time.
    print("| Notes | Steps | Check | HTML | Markdown | LaTeX | HTML a step |\n| --- |" + " ---: |" * 6)
    for path in map(Path, sys.argv[1:]):
        measure(str(path), lambda path=path: [check_file(file) for file in documents_in([path])])
    for size in SIZES:
        text = "".join(section(number, chance) for number in range(size // 5))
        measure("generated", lambda text=text: [check_text(text)])


if __name__ == "__main__":
    main()
