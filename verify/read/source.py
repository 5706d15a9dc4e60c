"""Source files, and the way back from the expanded text to a place in them. Entry: `Source`, `Expanded.place`."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from verify.read.errors import MAX_CHARACTERS, ReadError
from verify.terms.statements import Place


class Source:
    def __init__(self, file: str, text: str) -> None:
        if len(text) > MAX_CHARACTERS:
            raise ReadError(f"{file}: longer than the limit of {MAX_CHARACTERS:,} characters; split it")
        if "\0" in text:
            raise ReadError(f"{file}: not a text file; save it as UTF-8 Markdown or LaTeX")
        self.file = file
        self.text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def place(self, start: int, end: int, at: int) -> Place:
        line = bisect_right(self._line_starts, at)
        return Place(self.file, line, at - self._line_starts[line - 1] + 1, start, end)

    def where(self, at: int) -> str:
        place = self.place(at, at, at)
        return f"{self.file}:{place.line}:{place.column}"


def load(path: Path) -> str:
    try:
        if path.exists() and not path.is_file():
            raise ReadError(f"{path}: not a file")
        if path.stat().st_size > 4 * MAX_CHARACTERS:
            raise ReadError(f"{path}: longer than the limit of {MAX_CHARACTERS:,} characters; split it")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ReadError(f"{path}:{line}: not UTF-8 text; save it as UTF-8") from None
    except (OSError, ValueError) as error:
        raise ReadError(f"{path}: cannot be opened: {getattr(error, 'strerror', None) or error}") from None


class Chunk(NamedTuple):
    """A run of text. One that a macro produced is not `verbatim`, and spans the whole use of that macro."""

    text: str
    source: Source
    start: int
    end: int
    verbatim: bool = True


class Expanded:
    """A document's text with its comments blanked, its inputs in place and its macros expanded."""

    def __init__(self, chunks: list[Chunk]) -> None:
        self._chunks = chunks
        self._starts: list[int] = []
        length = 0
        for chunk in chunks:
            self._starts.append(length)
            length += len(chunk.text)
        self.text = "".join(chunk.text for chunk in chunks)

    def _locate(self, at: int) -> tuple[Source, int, int]:
        number = max(bisect_right(self._starts, at) - 1, 0)
        chunk = self._chunks[number]
        if not chunk.verbatim:
            return chunk.source, chunk.start, chunk.end
        offset = min(chunk.start + at - self._starts[number], chunk.end)
        return chunk.source, offset, min(offset + 1, chunk.end)

    def _span(self, start: int, end: int) -> tuple[Source, int, int]:
        source, first, after = self._locate(start)
        other, _, last = self._locate(max(start, end - 1))
        return source, first, max(after, last) if other is source else after

    def place(self, start: int, end: int, at: int | None = None) -> Place:
        """The place of a span, with the line and column of `at`, or else of its start."""
        source, first, last = self._span(start, end)
        other, point, _ = self._locate(start if at is None else at)
        return source.place(first, last, point) if other is source else other.place(point, point, point)

    def written(self, start: int, end: int) -> str:
        """A span as its author typed it, on one line."""
        source, first, last = self._span(start, end)
        return " ".join(source.text[first:last].split())
