"""Times `verify grade` on a made-up class, and checks that marks depend on neither order nor workers.

    python -m benchmarks.grade [SIZE...]

Each student answers five problems of the example assignment. An answer is one of the model-written answers of the
tests, drawn with the weights below, and is then changed at random: other spellings, a name of the student's own, and
lines that lead nowhere, with fresh numbers. No two submissions are alike, but as in a real class many lines are.
"""

import os
import random
import re
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from verify.grade.run import Options, grade_class

ROOT = Path(__file__).parents[1]
PROBLEMS = 5
WEIGHTS = {"full": 60, "slip": 15, "partial": 10, "none": 10, "other": 5}
VECTORS = {1: ("u", "w", "g"), 2: ("x", "p", "g"), 3: ("u", "g_1", "g_2"), 4: ("g_1", "g_2", "g_3")}
SPELLINGS = [(r"\\le ", r"\\leq "), (r"\\frac", r"\\dfrac"), (r"\\\|", "||"), (r"\^2", "^{2}"), (r"\^\\top", "^T")]


def _bank() -> dict[int, dict[str, list[str]]]:
    bank: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    text = (ROOT / "tests/grade/answers/example.txt").read_text(encoding="utf-8")
    for block in re.split(r"^=== ", text, flags=re.MULTILINE)[1:]:
        heading, answer = block.split("\n", 1)
        number, mark, _ = heading.split(" ", 2)
        bank[int(number)][mark if mark in WEIGHTS else "other"].append(answer)
    return bank


def _aside(number: int, rng: random.Random) -> str:
    """A line that nobody else wrote. One in five is false."""
    (a, b), c = rng.sample(VECTORS[number], 2), rng.randrange(2, 1000)
    cross = c if rng.random() < 0.2 else 2 * c
    return rf"$$\|{a} + {c} {b}\|^2 = \|{a}\|^2 + {cross} \langle {a}, {b} \rangle + {c * c} \|{b}\|^2$$" + "\n"


def submission(bank: dict[int, dict[str, list[str]]], rng: random.Random) -> str:
    parts, marked = [], rng.choice(list(VECTORS))
    for number in range(1, PROBLEMS + 1):
        kinds = list(bank[number])
        answer = rng.choice(bank[number][rng.choices(kinds, [WEIGHTS[kind] for kind in kinds])[0]])
        answer = re.sub(r"\bD_", f"{rng.choice('DFHPQR')}_", answer)
        for old, new in SPELLINGS:
            answer = re.sub(old, new, answer) if rng.random() < 0.3 else answer
        parts.append(f"## Problem {number}\n\n{_aside(number, rng) if number == marked else ''}{answer}")
    return "\n".join(parts)


def write_class(folder: Path, size: int, rng: random.Random) -> list[Path]:
    """Writes the assignment, and returns the submissions."""
    source = (ROOT / "examples/homework/assignment.md").read_text(encoding="utf-8")
    (folder / "assignment.md").write_text(source.partition(f"## Problem {PROBLEMS + 1}")[0], encoding="utf-8")
    bank, texts = _bank(), set()
    while len(texts) < size:
        texts.add(submission(bank, rng))
    paths = [folder / f"s{number:04}.md" for number in range(size)]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text, encoding="utf-8")
    return paths


def _marks(folder: Path, paths: list[Path], out: str, workers: int) -> dict[str, object]:
    run = grade_class(folder / "assignment.md", paths, folder / out, Options(workers))
    return {s.origin.digest: [(mark.score, bool(mark.doubts)) for mark in s.problems] for s in run.standings}


def _cpu() -> float:
    return sum(os.times()[:4])


def main() -> None:
    rng = random.Random()
    print("| Submissions | Wall (s) | CPU (s) | CPU for each (ms) | A sample's marks, reordered on one worker |")
    print("| ---: | ---: | ---: | ---: | --- |")
    for size in map(int, sys.argv[1:] or (300, 3000)):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            paths = write_class(folder, size, rng)
            wall, cpu = time.perf_counter(), _cpu()
            marks = _marks(folder, paths, "out", workers=2)
            wall, cpu = time.perf_counter() - wall, _cpu() - cpu
            # Submissions are marked in the order of their names, so new names make a new order.
            sample = [path.rename(folder / f"t{k:04}.md") for k, path in enumerate(rng.sample(paths, min(size, 30)))]
            same = _marks(folder, sample, "again", workers=1).items() <= marks.items()
            print(
                f"| {size:,} | {wall:.1f} | {cpu:.1f} | {1000 * cpu / size:.0f} | {'same' if same else 'DIFFERENT'} |"
            )


if __name__ == "__main__":
    main()
