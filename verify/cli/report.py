"""The command `verify report`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from time import sleep
from typing import TYPE_CHECKING, Annotated

import typer

from verify.files import write_whole
from verify.terminal import printable

if TYPE_CHECKING:
    from verify.terms.statements import Document

_WRITERS = {".html": "render_html", ".htm": "render_html", ".md": "render_markdown", ".tex": "render_latex"}
_POLL_SECONDS = 0.3


class _Refusal(Exception):
    """The report cannot be written. The message is for users."""


def report(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Markdown or LaTeX files, or folders.")],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FILE", help="The report: an .html, .md or .tex file.")],
    title: Annotated[str | None, typer.Option(help="The title, in place of the document's own.")] = None,
    pictures: Annotated[bool, typer.Option(help="Draw dependencies, bounds and games.")] = True,
    watch: Annotated[bool, typer.Option("--watch", help="Write the report again whenever a source changes.")] = False,
    preamble: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Take macros from this file too. May be repeated.")
    ] = None,
) -> None:
    """Write the document back with its mathematics checked, as HTML, Markdown or LaTeX."""
    job = _Job(paths, out, preamble or [], title, pictures)
    try:
        job.check_destination()
    except _Refusal as refusal:
        raise typer.BadParameter(printable(str(refusal)), param_hint="--out") from None
    if not watch:
        raise typer.Exit(0 if job.run() else 2)
    typer.echo("Watching for changes. Press Ctrl+C to stop.")
    with suppress(KeyboardInterrupt):
        while True:
            # Taken before the run, so that an edit made during it is not missed.
            before = _stamps(job.watched())
            job.run()
            before = {**_stamps(job.watched()), **before}
            while all(before.get(path) == stamp for path, stamp in _stamps({*before, *job.watched()}).items()):
                sleep(_POLL_SECONDS)


def _stamps(paths: Iterable[Path]) -> dict[Path, tuple[int, int] | None]:
    stamps: dict[Path, tuple[int, int] | None] = dict.fromkeys(paths)
    for path in stamps:
        with suppress(OSError):
            status = path.stat()
            stamps[path] = status.st_mtime_ns, status.st_size
    return stamps


def _files_of(document: "Document") -> Iterator[Path]:
    from verify.report.outline import statements_in
    from verify.terms.statements import Import

    yield from map(Path, (document.file, *document.included))
    for statement in statements_in(document.items):
        if isinstance(statement, Import):
            yield from _files_of(statement.document)


class _Job:
    def __init__(
        self, paths: Sequence[Path], out: Path, preamble: list[Path], title: str | None, pictures: bool
    ) -> None:
        self._paths, self._out, self._preamble, self._title, self._pictures = paths, out, preamble, title, pictures
        self._read: set[Path] = set()

    def _is_out(self, path: Path) -> bool:
        return path.exists() and self._out.exists() and path.samefile(self._out)

    def _sources(self) -> list[Path]:
        """An earlier report in one of the folders is no source."""
        from verify.check.running import documents_in
        from verify.report.outline import is_report

        return [path for path in documents_in(self._paths) if path in self._paths or not is_report(path)]

    def watched(self) -> set[Path]:
        return {*self._sources(), *self._preamble, *self._read}

    def check_destination(self) -> None:
        if self._out.suffix.lower() not in _WRITERS:
            raise _Refusal(f"{self._out} must end in .html, .md or .tex, which picks the format")
        if self._out.is_dir() or not self._out.parent.is_dir():
            raise _Refusal(
                f"{self._out} is a folder" if self._out.is_dir() else f"there is no folder {self._out.parent}"
            )
        if any(map(self._is_out, self.watched())):
            raise _Refusal(f"{self._out} is one of the sources; choose another name")

    def run(self) -> bool:
        from verify import report as writers
        from verify.check import check_document
        from verify.check.findings import findings_of, summary
        from verify.read import ReadError, read_file

        try:
            documents = [read_file(path, preamble=self._preamble) for path in self._sources()]
            if not documents:
                raise _Refusal(f"no Markdown or LaTeX file in {', '.join(map(str, self._paths))}")
            self._read = {path for document in documents for path in _files_of(document)}
            self.check_destination()
            inputs = {Path(file).resolve() for document in documents for file in document.included}
            results = [
                check_document(document) for document in documents if Path(document.file).resolve() not in inputs
            ]
            render = getattr(writers, _WRITERS[self._out.suffix.lower()])
            write_whole(self._out, render(results, title=self._title, pictures=self._pictures, preamble=self._preamble))
        except (ReadError, _Refusal, OSError) as error:
            cause = f"{self._out}: {error.strerror}" if isinstance(error, OSError) else str(error)
            typer.echo(f"error: {printable(cause)}", err=True)
            return False
        typer.echo(printable(f"Wrote {self._out}. {summary([findings_of(result) for result in results])}"))
        return True
