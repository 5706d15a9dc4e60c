"""Checking files as the command and the pytest plugin do. Entry: `documents_in` to find them, and `run`."""

import os
import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from verify.check import Options, cache, check_document
from verify.check.cross_check import cross_check
from verify.check.document import steps_in
from verify.check.findings import Findings, findings_of
from verify.check.memory import Entries, Memory, remembering
from verify.read import SUFFIXES, ReadError, read_file
from verify.terms.statements import Document

if TYPE_CHECKING:
    from verify.check.workers import Progress

# Workers pay once the documents beside the largest hold about this much text.
_BYTES_PER_WORKER = 2_000
_INPUT = re.compile(rb"\\(input|include|subfile|import)\b")


@dataclass(frozen=True)
class Request:
    """How to check each file.

    `cache` is a folder, and `replay` a file of certificates to use in place of any search. With `export`, the findings
    carry their certificates.
    """

    preamble: tuple[Path, ...] = ()
    verbose: bool = False
    cross_check: bool = False
    cache: Path | None = None
    replay: Path | None = None
    export: bool = False
    repairs: bool = True


def documents_in(paths: Iterable[Path]) -> list[Path]:
    """Each file once: those that are named, and those in each folder that are not hidden or part of another."""
    found: dict[str, Path] = {}
    for path in paths:
        for file in _whole_documents(list(_within(path))) if os.path.isdir(path) else [path]:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def _within(folder: Path) -> Iterator[Path]:
    unlisted: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=unlisted.append):
        folders[:] = sorted((name for name in folders if not _is_foreign(Path(parent, name))), key=_natural)
        names = (name for name in files if not name.startswith(".") and Path(name).suffix.lower() in SUFFIXES)
        yield from (Path(parent, name) for name in sorted(names, key=_natural))
    # Reading these will fail and say so, where passing over them would let the run succeed.
    yield from (Path(error.filename) for error in unlisted)


def _is_foreign(folder: Path) -> bool:
    return folder.name.startswith(".") or folder.name == "node_modules" or os.path.exists(folder / "pyvenv.cfg")


def _natural(name: str) -> tuple[str, str]:
    """Puts lecture 2 before lecture 10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), name), name


def _whole_documents(files: list[Path]) -> list[Path]:
    """A chapter that another file inputs is checked there, with that file's macros."""
    parts: set[str] = set()
    for file in files:
        with suppress(OSError, ReadError):
            if file.suffix.lower() == ".tex" and file.is_file() and _INPUT.search(file.read_bytes()):
                own = os.path.realpath(file)
                if own not in parts:
                    parts |= set(map(os.path.realpath, read_file(file).included)) - {own}
    return [file for file in files if os.path.realpath(file) not in parts]


def size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def run(
    paths: Sequence[Path], request: Request, *, jobs: int | None = None, progress: "Progress" = lambda _: None
) -> Generator[Findings, None, None]:
    """The findings in the order of the paths. `progress` hears of each advance, in bytes of the files."""
    sizes = list(map(size_of, paths))
    worthwhile = 1 + (sum(sizes) - max(sizes, default=0)) // _BYTES_PER_WORKER
    workers = min(len(paths), jobs or min(worthwhile, _cores()))
    if workers > 1:
        from verify.check.workers import spread

        yield from spread(partial(examine, request), paths, sizes, workers, progress)
    else:
        yield from (examine(request, path, progress) for path in paths)
    if request.cache:
        cache.prune(request.cache)


def _cores() -> int:
    # Windows allows a pool 61 workers, and each of ours may load a solver.
    return min(16, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


def examine(request: Request, path: Path, progress: "Progress") -> Findings:
    try:
        return examine_document(read_file(path, preamble=request.preamble), request, progress)
    except ReadError as error:
        return Findings(str(path), refusal=str(error))
    except Exception as error:
        # A fault of ours on one file must not cost the verdicts on the others.
        return Findings(str(path), fault=f"{path}: {type(error).__name__}: {error}")


def examine_document(document: Document, request: Request, progress: "Progress" = lambda _: None) -> Findings:
    share = size_of(Path(document.file)) / max(1, sum(1 for _ in steps_in(document.items)))
    options = Options(progress=lambda _: progress(share / (1 + request.cross_check)))
    memory = _memory(document, request)
    with remembering(memory):
        result = check_document(document, options=options)
        attacks = cross_check(result, lambda: progress(share / 2)) if request.cross_check else {}
        findings = findings_of(result, attacks=attacks, verbose=request.verbose, repairs=request.repairs)
    if memory and request.cache and not request.replay and memory.kept != memory.known:
        cache.store(request.cache, document.file, memory.kept)
    return replace(findings, certificates=memory.kept) if memory and request.export else findings


def _memory(document: Document, request: Request) -> Memory | None:
    if request.replay:
        return Memory(exported(request.replay), searching=False)
    if request.cache:
        return Memory(cache.load(request.cache, document.file))
    return Memory() if request.export else None


@lru_cache(maxsize=1)
def exported(path: Path) -> Entries:
    """Read once in each process, however many documents it serves."""
    return cache.read_entries(path)
