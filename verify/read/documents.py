"""Reads one document from start to end. Entry: `read_text`, `read_file`."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from verify.read.context import Reading
from verify.read.errors import Misread, ReadError
from verify.read.inference import Inference
from verify.read.macros import Expander
from verify.read.masks import mask_latex, mask_markdown
from verify.read.maths import parser, rows
from verify.read.nodes import Node
from verify.read.pieces import Mark, Math, Piece, Scanner
from verify.read.scope import Scope
from verify.read.sentences import sentences
from verify.read.source import Source, load
from verify.read.tokens import Token
from verify.read.translation import HANDLERS
from verify.read.walker import Walker
from verify.terms.statements import Block, Document, Remark

Format = Literal["markdown", "latex"]

_FORMATS: dict[str, Format] = {
    **dict.fromkeys((".md", ".markdown", ".qmd", ".rmd", ".ipynb"), "markdown"),
    **dict.fromkeys((".tex", ".ltx"), "latex"),
}
SUFFIXES = tuple(_FORMATS)
_MAX_IMPORT_DEPTH = 16
_MAIN_FILE = re.compile(r"^%\s*!\s*TEX root\s*=\s*(\S+)|^\\documentclass\[([^\]]+)\]\{subfiles\}", re.I | re.M)
_SPACE = re.compile(r"(?:\\mathbb\s*\{?R\}?\s*\^|\\Delta\s*_|\\Delta(?=\())\s*(\{[^{}]*\}|\([^()]*\)|[a-zA-Z])")


def read_text(
    text: str,
    *,
    file: str = "<text>",
    format: Format = "markdown",
    preamble: Sequence[Path] = (),
    root: Path | None = None,
) -> Document:
    """Reads a document. It may input and use files under `root`; with none, only the preambles are opened."""
    return _Library(preamble, root).read(Source(file, text), format, Path(file) if root else None)


def read_file(path: Path | str, *, preamble: Sequence[Path] = ()) -> Document:
    """Reads a file of one's own, with the files that it inputs or uses, wherever they are."""
    path = Path(path)
    return _Library(preamble, Path(path.absolute().anchor)).open(path)


def _notebook(path: Path, text: str) -> str:
    """The Markdown cells, one after another. Lines count from the first of them."""
    try:
        cells = json.loads(text)["cells"]
        return "\n\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown") + "\n"
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ReadError(f"{path}: not a Jupyter notebook") from None


class _Library:
    """The documents of one reading, so that each is read once however many use it."""

    def __init__(self, preamble: Sequence[Path], root: Path | None) -> None:
        self.preamble, self.root = preamble, root
        self.done: dict[Path, Document] = {}
        self.under_way: list[Path] = []

    def open(self, path: Path) -> Document:
        text = load(path)
        source = Source(str(path), _notebook(path, text) if path.suffix.lower() == ".ipynb" else text)
        return self.read(source, _FORMATS.get(path.suffix.lower(), "markdown"), path)

    def _borrow(self, expander: Expander, beside: Path | None, name: str, at: int) -> Document:
        path = expander.find(name, SUFFIXES, beside if beside and beside.is_dir() else self.root)
        path = path or expander.find(name, SUFFIXES, self.root)
        if path is None:
            raise Misread(f"{name} cannot be opened from here", "Name a file beside this one.", at)
        whole = path.resolve()
        if whole in self.under_way or len(self.under_way) > _MAX_IMPORT_DEPTH:
            raise Misread(f"{name} uses this file in turn", "Move what both need to a third file.", at)
        if whole not in self.done:
            try:
                self.done[whole] = self.open(path)
            except ReadError as error:
                raise Misread(str(error), "Mend that file.", at) from None
        return self.done[whole]

    def read(self, source: Source, format: Format, path: Path | None) -> Document:
        self.under_way += [path.resolve()] if path else []
        try:
            return self._read(source, format, path)
        finally:
            del self.under_way[len(self.under_way) - bool(path) :]

    def _read(self, source: Source, format: Format, path: Path | None) -> Document:
        expander, folder = Expander(self.root), path.parent if path else None
        main = _MAIN_FILE.search(source.text, 0, 2000) if format == "latex" else None
        named = expander.find(main[1] or main[2], (".tex",), folder) if main and not self.preamble else None
        for preamble in [named] if named else self.preamble:
            expander.preamble(Path(preamble))
        everything, reading = scan(source, format, expander, path)
        text, root = reading.text, reading.scope.frame.block
        walker = Walker(reading, lambda name, at: self._borrow(expander, folder, name, at))
        walker.walk(sentences(everything, text.text))
        remarks = [
            Remark(call.source.place(call.start, call.end, call.start), "missing input", f"{name} was not opened")
            for call, name in expander.missing
        ]
        remarks += sorted(reading.remarks.values(), key=lambda remark: (remark.place.file, remark.place.start))
        return Document(
            source.file, source.text, format, root.items, remarks, expander.included, expander.definitions()
        )


def scan(source: Source, format: Format, expander: Expander, path: Path | None) -> tuple[list[Piece], Reading]:
    """The pieces of a text, and a reading of it that has not yet begun."""
    text = expander.expand(source, (mask_latex if format == "latex" else mask_markdown)(source.text), path)
    begin = text.text.find("\\begin{document}") if format == "latex" else -1
    end = text.text.rfind("\\end{document}") if format == "latex" else -1
    scanner = Scanner(text.text, format, expander.theorems)
    pieces = [piece for piece in scanner.scan(0, begin) if isinstance(piece, Mark) and piece.kind == "comment"]
    everything: list[Piece] = [*pieces, *scanner.scan(max(begin, 0), end if end > begin else len(text.text))]
    root = Block("section", "", source.place(0, len(source.text), 0))
    survey = cache(lambda: Inference(_formulas(everything, text.text), lambda key: None, None))
    letters = (re.sub(r"\\[a-z]+", "", size) for size in _SPACE.findall(text.text))
    spaces = Counter(re.findall(r"\\(?:mathbb\W*R\W*|R|reals)\s*\^\s*\{?([a-zA-Z])(?!\s*\\times)", text.text))
    usual = max(spaces, key=spaces.__getitem__, default="")
    reading = Reading(text, Scope(root), HANDLERS, survey, frozenset(filter(str.isalpha, "".join(letters))), usual, {})
    return everything, reading


def _formulas(pieces: list[Piece], text: str) -> Iterator[Node]:
    for piece in pieces:
        if isinstance(piece, Mark):
            yield from _formulas(piece.pieces, text)
        elif isinstance(piece, Math):
            try:
                for row in rows(piece, text):
                    lead = [Token("number", "0", piece.start, piece.start)] if row[0].kind == "relation" else []
                    yield parser(None).formula(lead + row, piece.start)
            except (Misread, RecursionError):
                continue
