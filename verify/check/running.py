"""Checking many files. Entry: `documents_in` to find them, and `run` to check them."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from verify.check import check_document
from verify.check.findings import Findings, findings_of
from verify.read import SUFFIXES, ReadError, read_file


@dataclass(frozen=True)
class Request:
    """How to check each file."""

    preamble: tuple[Path, ...] = ()
    verbose: bool = False


def documents_in(paths: Iterable[Path]) -> list[Path]:
    """Each file once: those that are named, and the documents in each folder, less hidden ones."""
    found: dict[str, Path] = {}
    for path in paths:
        for file in _within(path) if path.is_dir() else [path]:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def _within(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted((name for name in folders if not name.startswith(".")), key=_natural)
        names = (name for name in files if not name.startswith(".") and Path(name).suffix.lower() in SUFFIXES)
        yield from (Path(parent, name) for name in sorted(names, key=_natural))


def _natural(name: str) -> str:
    """Puts lecture 2 before lecture 10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), name) + name


def examine(path: Path, request: Request) -> Findings:
    try:
        document = read_file(path, preamble=request.preamble)
    except ReadError as error:
        return Findings(str(path), refusal=str(error))
    except OSError as error:
        return Findings(str(path), refusal=f"{error.filename}: {error.strerror}")
    return findings_of(check_document(document), verbose=request.verbose)


def run(paths: Sequence[Path], request: Request) -> Iterator[Findings]:
    return (examine(path, request) for path in paths)
