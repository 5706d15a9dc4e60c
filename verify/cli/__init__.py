"""The `verify` command. Each subcommand is one module, which imports its machinery only when it runs."""

import gc
import io
import sys

import typer

from verify.cli import check, draft, grade, play, report, solve

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback()
def describe() -> None:
    """Check the mathematics of online learning and zero-sum games, exactly."""


app.command()(check.check)
app.command()(draft.draft)
app.command()(report.report)
app.command()(grade.grade)
app.command()(grade.override)
app.command()(grade.gradebook)
app.command()(grade.assignment)
app.command()(grade.readable)
app.command(hidden=True)(grade.autograde)
app.command()(play.play)
app.command()(play.minimax)
app.command()(solve.solve)
app.command()(solve.series)
app.command()(solve.parallel)
app.command()(solve.network)


def main() -> None:
    # A pipe on Windows, or under the C locale, has no ‖ or √ in its own encoding.
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Terms and theorems are many, long-lived and free of cycles, and frequent collection costs a sixth of a run.
    gc.set_threshold(100_000, 50, 100)
    app(prog_name="verify")
