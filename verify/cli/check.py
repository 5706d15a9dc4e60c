"""The command `verify check`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from verify.terminal import printable


def check(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Markdown or LaTeX files, or folders.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object that lists every step.")] = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="Show every step, how it was read and what its proof used.")
    ] = False,
    preamble: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Take macros from this file too. May be repeated.")
    ] = None,
) -> None:
    """Prove or refute each step of a derivation."""
    from verify.check.findings import summary
    from verify.check.rendering import as_text
    from verify.check.running import Request, documents_in, run

    files = list(run(documents_in(paths), Request(tuple(preamble or ()), verbose)))
    for file in files:
        if file.refusal:
            typer.echo(f"error: {printable(file.refusal)}", err=True)
        for said in () if as_json else file.diagnostics:
            typer.echo(as_text(said, file.source.get((said.place.file, said.place.line))) + "\n")
    steps = [step for file in files for step in file.steps]
    typer.echo(json.dumps({"steps": steps}) if as_json else summary(files))
    raise typer.Exit(2 if any(file.refusal for file in files) else 0 if steps and all(f.passed for f in files) else 1)
