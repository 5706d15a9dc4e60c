"""A text cut at its headings, so that each part can be read in a scope of our choosing. Entry: `Text`.

The teacher's and the student's files are expanded apart, so neither's macros reach the other, and neither opens a file.
"""

from __future__ import annotations

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

from verify.read.documents import Format, scan
from verify.read.errors import Misread
from verify.read.macros import Expander
from verify.read.pieces import Mark, Math, Piece, Scanner, Word
from verify.read.scope import Frame, Scope, Symbol, whole_sort
from verify.read.sentences import sentences
from verify.read.source import Source
from verify.read.walker import Walker
from verify.terms import Sort
from verify.terms.statements import Block, Document, Statement


@dataclass
class Section:
    """A heading, and what stands between it and the next one."""

    heading: Mark
    pieces: list[Piece]

    @property
    def level(self) -> float:
        """A heading in bold type ranks as a section."""
        return 1.5 if self.heading.level is None else self.heading.level


@dataclass(frozen=True)
class Prose:
    """A word or a formula of the running text, at its offset in the source. A formula's `text` is its LaTeX.

    `written` is its source, with whatever lies between it and the next.
    """

    text: str
    start: int
    line: int
    kind: str
    written: str


class _Inheriting(Scope):
    """A student who declares one of the problem's names again is repeating it, and does not get a new variable."""

    inherited: dict[str, Symbol]

    def name(self, name: str, sort: Sort, indices: int = 0, random: bool = False, **traits: Any) -> Symbol:
        old = self.inherited.get(name + "_" * bool(indices))
        if old and old.variable.sort is whole_sort(sort, indices, random):
            self.frame.symbols[old.key] = old
            return old
        return super().name(name, sort, indices, random, **traits)


def format_of(name: str, text: str) -> Format:
    suffix = PurePath(name).suffix.lower()
    unmarked = suffix in ("", ".txt") and ("\\begin{document}" in text or "\\section" in text)
    return "latex" if suffix in (".tex", ".latex", ".ltx") or unmarked else "markdown"


def _no_imports(name: str, at: int) -> Document:
    raise Misread(f"{name} cannot be used here", "Write out what you need from it.", at)


class Text:
    def __init__(self, file: str, text: str) -> None:
        self.source, self.format, self._expander = Source(file, text), format_of(file, text), Expander(None)
        self.pieces, self._reading = scan(self.source, self.format, self._expander, None)
        self.expanded = self._reading.text

    def document(self, items: list[Statement]) -> Document:
        source = self.source
        return Document(source.file, source.text, self.format, items, macros=self._expander.definitions())

    @property
    def unopened(self) -> list[str]:
        """The files that the text asked to input."""
        return [name for _, name in self._expander.missing]

    def sections(self, pieces: Sequence[Piece] | None = None) -> list[Section]:
        """The first has no title, and holds what stands before every heading."""
        found = [Section(Mark("heading", 0, 0, level=-9), [])]
        for piece in self.pieces if pieces is None else pieces:
            if isinstance(piece, Mark) and piece.kind == "heading":
                found.append(Section(piece, []))
            else:
                found[-1].pieces.append(piece)
        return found

    def flat(self, sections: Sequence[Section]) -> list[Piece]:
        return [piece for section in sections for piece in (*self._as_sentence(section.heading), *section.pieces)]

    def _as_sentence(self, heading: Mark) -> list[Piece]:
        """A heading's words and formulas as running text, as `### Case 1: $x > 0$` needs."""
        start = self.expanded.text.lower().find("case", heading.start, heading.end)
        inside = Scanner(self.expanded.text, self.format, {}).scan(start, heading.end) if start >= 0 else []
        return [Mark("item", heading.start, heading.start), *inside, Mark("item", heading.end, heading.end)]

    def offset(self, at: int) -> int:
        return self.expanded.place(at, at + 1).start

    def read(self, pieces: Sequence[Piece], outer: Scope | None = None) -> tuple[list[Statement], Scope]:
        """The statements of these pieces, given the names of `outer`, and the scope after them. Markers are ignored."""
        root = Block("section", "", self.source.place(0, len(self.source.text), 0))
        scope = Scope(root) if outer is None else _inheriting(outer, root)
        plain = [replace(piece, marker="") if isinstance(piece, Math) else piece for piece in pieces]
        Walker(replace(self._reading, scope=scope), _no_imports).walk(sentences(plain, self.expanded.text))
        return root.items, scope

    def prose(self, pieces: Sequence[Piece]) -> Iterator[Prose]:
        for piece, following in zip(pieces, [*pieces[1:], *pieces[-1:]], strict=True):
            place = self.expanded.place(piece.start, piece.end)
            written = self.expanded.text[piece.start : max(piece.end, min(following.start, piece.end + 5))]
            if isinstance(piece, Word):
                yield Prose(piece.text, place.start, place.line, "word", written)
            elif isinstance(piece, Math):
                latex = self.expanded.text[piece.first : piece.last]
                yield Prose(latex, place.start, place.line, "display" if piece.display else "inline", written)


def _inheriting(outer: Scope, root: Block) -> Scope:
    scope, frame = _Inheriting(root), outer.frames[0]
    vars(scope).update({name: copy.copy(value) for name, value in vars(outer).items() if name != "frames"})
    own = {name: copy.copy(value) for name, value in vars(frame).items()}
    links = {name: list(linked) for name, linked in frame.links.items()}
    scope.frames = [Frame(**{**own, "block": root, "links": links, "informal": []})]
    scope.inherited = frame.symbols
    return scope
