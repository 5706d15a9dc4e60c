"""Runs every benchmark, or those named, each in a process of its own: `python -m benchmarks [NAME...]`."""

import argparse
import subprocess
import sys
from pathlib import Path

from benchmarks.games_peers import ONE_THREAD

NAMES = ("identities", "inequalities", "interfaces", "report", "grade", "games", "play", "soundness")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    names = parser.parse_args().names or NAMES
    if unknown := set(names) - set(NAMES):
        parser.error(f"unknown benchmarks: {', '.join(sorted(unknown))}")
    failed = []
    for name in names:
        print(f"\n## {name.capitalize()}\n", flush=True)
        command = [sys.executable, "-m", f"benchmarks.{name}"]
        if subprocess.run(command, cwd=Path(__file__).parents[1], env=ONE_THREAD).returncode:
            failed.append(name)
    if failed:
        raise SystemExit(f"did not finish: {', '.join(failed)}")


if __name__ == "__main__":
    main()
