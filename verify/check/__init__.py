"""Scope, budgets and verdicts: the one path by which every interface checks a document."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from verify.check.results import DocumentResult, StepResult
    from verify.library import Library
    from verify.terms.statements import Document


@dataclass(frozen=True)
class Options:
    """`library` is the whole library unless given. `progress` hears of each verdict as it is reached."""

    library: Library | None = None
    progress: Callable[[StepResult], None] = lambda _: None


def check_document(document: Document, *, options: Options | None = None) -> DocumentResult:
    from verify.check.document import Walk
    from verify.check.step import Judge
    from verify.library import Library

    options = options or Options()
    return Walk(Judge(options.library or Library()), options.progress).document(document)


def check_file(path: str | Path, *, preamble: Sequence[Path] = (), options: Options | None = None) -> DocumentResult:
    from verify.read import read_file

    return check_document(read_file(Path(path), preamble=preamble), options=options)


def check_text(
    text: str, *, format: Literal["markdown", "latex"] = "markdown", options: Options | None = None
) -> DocumentResult:
    from verify.read import read_text

    return check_document(read_text(text, format=format), options=options)
