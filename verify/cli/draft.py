"""The command `verify draft`."""

from pathlib import Path
from typing import Annotated

import typer

from verify.terminal import printable


def draft(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A Markdown or LaTeX file.")],
    preamble: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Take macros from this file too. May be repeated.")
    ] = None,
) -> None:
    """Print a patch that adds the verify: comments that a file lacks."""
    from verify.read import ReadError, read_file
    from verify.read.drafting import draft as patch_for

    try:
        if file.suffix.lower() == ".ipynb":
            raise ReadError(f"{file}: a notebook cannot be patched; verify check names the comments to add")
        patch = patch_for(read_file(file, preamble=preamble or ()))
    except ReadError as error:
        typer.echo(f"error: {printable(str(error))}", err=True)
        raise typer.Exit(2) from None
    if not patch:
        typer.echo("Every name that a step uses is declared.", err=True)
    for line in patch.split("\n")[:-1]:
        typer.echo("\t".join(map(printable, line.split("\t"))) if "\x1b" in line or "\x9b" in line else line)
