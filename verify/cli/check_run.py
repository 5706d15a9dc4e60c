"""One run of `verify check`: each file's findings as they come, then the summary. Entry: `check_all`."""

import json
import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Literal

import typer

from verify.check import cache
from verify.check.diagnostics import INTERNAL_ERROR
from verify.check.findings import Findings, as_json, closing_lines, passed
from verify.check.rendering import as_annotation, as_text
from verify.check.running import Request, documents_in, exported, run, size_of
from verify.cli.progress import ProgressBar
from verify.read import SUFFIXES
from verify.terminal import printable

Format = Literal["text", "json", "github"]
_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan", "frame": "blue", "place": None, "passed": "green"}


def check_all(paths: Sequence[Path], request: Request, form: Format, export: Path | None, jobs: int | None) -> int:
    """The exit code."""
    documents = documents_in(paths)
    if refusal := _refusal(request, export):
        _complain(f"error: {refusal}")
        return 2
    files = []
    bar = ProgressBar("Checking", sum(map(size_of, documents)))
    with bar, closing(run(documents, request, jobs=jobs, progress=bar.advance)) as results:
        for file in results:
            files.append(file)
            if file.refusal or file.fault or (file.diagnostics and form != "json"):
                bar.erase()
                _show(file, form)
    if form == "json":
        typer.echo(json.dumps(as_json(files)))
    elif not files or not all(file.refusal or file.fault for file in files):
        *others, last = closing_lines(files)
        typer.echo("\n".join([*others, _styled(last, "passed" if passed(files) else "place")]))
    if export and not _export(files, export):
        return 2
    return 2 if any(file.refusal for file in files) else 0 if passed(files) else 1


def _refusal(request: Request, export: Path | None) -> str:
    """Asked first, so that a long run is not made in vain."""
    if export and export.suffix.lower() in (*SUFFIXES, ".sty"):
        return f"{export} would be a document; give --export a name that ends in .json"
    if export and not os.path.isdir(export.parent):
        return f"cannot write {export}: there is no folder {export.parent}"
    try:
        if request.replay:
            exported(request.replay)
    except cache.CertificateError as error:
        return str(error)
    return ""


def _show(file: Findings, form: Format) -> None:
    if file.refusal:
        _complain(f"error: {file.refusal}")
    if file.fault:
        _complain(f"{INTERNAL_ERROR}: {file.fault}")
    for said in file.diagnostics if form != "json" else ():
        typer.echo(as_annotation(said) if form == "github" else as_text(said, file.source_of(said), _styled) + "\n")


def _export(files: Sequence[Findings], path: Path) -> bool:
    try:
        cache.write_entries(path, {key: entry for file in files for key, entry in file.certificates.items()})
    except OSError as error:
        _complain(f"error: cannot write {path}: {error.strerror}")
        return False
    return True


def _styled(text: str, role: str) -> str:
    """`typer.echo` drops the colour unless it writes to a terminal."""
    return text if os.environ.get("NO_COLOR") else typer.style(text, fg=_COLOURS[role], bold=role != "frame")


def _complain(message: str) -> None:
    typer.echo(printable(message), err=True)
