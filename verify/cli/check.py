"""The options of `verify check`. The work is in `check_run`, which is loaded only when it runs."""

from pathlib import Path
from typing import Annotated

import typer

Preamble = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", exists=True, dir_okay=False, help="Take macros from this file too. May be repeated."),
]


def check(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Markdown or LaTeX files, or folders.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object that lists every step.")] = False,
    github: Annotated[bool, typer.Option("--github", help="Print annotations for GitHub Actions.")] = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="Show every step, how it was read and what its proof used.")
    ] = False,
    preamble: Preamble = None,
    cross_check: Annotated[
        bool, typer.Option("--cross-check", help="Also attack each proved step, and show how tight it is.")
    ] = False,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Write the certificates and counterexamples.")
    ] = None,
    replay: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Check from what --export wrote, with no search.")
    ] = None,
    no_cache: Annotated[bool, typer.Option("--no-cache", help="Neither read nor write the cache.")] = False,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", metavar="N", min=1, max=60, help="Processes.  [default: as many as pay]"),
    ] = None,
) -> None:
    """Prove or refute each step of a derivation.

    Exits 0 if every step is proved or is as its marker expects, 1 if some step is not or there is none, and 2 if a
    file cannot be opened.
    """
    if as_json and github:
        raise typer.BadParameter("--json and --github both write to standard output; choose one")
    from verify.check.cache import user_folder
    from verify.check.running import Request
    from verify.cli.check_run import check_all

    cache = None if no_cache or replay else user_folder()
    request = Request(
        tuple(preamble or ()), verbose, cross_check, cache, replay, export is not None, verbose or not as_json
    )
    raise typer.Exit(check_all(paths, request, "json" if as_json else "github" if github else "text", export, jobs))
