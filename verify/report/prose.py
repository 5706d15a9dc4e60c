"""A document's own text as nodes, with its macros expanded. Entry: `read_prose`."""

import re
from collections.abc import Sequence
from pathlib import Path

from verify.read import ReadError
from verify.read.macros import Expander
from verify.read.masks import mask_latex
from verify.read.source import Source
from verify.report.nodes import Node
from verify.report.prose_latex import read_latex
from verify.report.prose_markdown import read_markdown
from verify.terms.statements import Document

_DEFINED = re.compile(r"\\(?:\w+command|[ge]?def|let|Declare\w+)\*?\s*\{?\s*(\\[a-zA-Z@]+)")


class _Replay(Expander):
    """Expands a document again. It opens only the files that the checker opened, so a report can show no other."""

    def __init__(self, document: Document, sources: dict[str, str], preamble: Sequence[Path]) -> None:
        super().__init__(Path(Path(document.file).absolute().anchor) if document.included else None)
        self._opened = document.included
        for path in preamble:
            self.preamble(path)
        own = {*self.macros, *_DEFINED.findall("\n".join(sources.values()))}
        # The rest came from a preamble that is not at hand, such as a main file or an answer key.
        borrowed = {name: body for name, body in document.macros.items() if name not in own}
        for name, body in borrowed.items():
            count = max(map(int, re.findall(r"#(\d)", body)), default=0)
            self.formula(rf"\newcommand{{{name}}}[{count}]{{{body}}}")

    def find(self, name: str, suffixes: tuple[str, ...], beside: Path | None = None) -> Path | None:
        path = super().find(name, suffixes, beside)
        return path if str(path) in self._opened else None

    def formula(self, latex: str) -> str:
        try:
            return self.expand(Source("", latex), latex, None).text
        except ReadError:
            return latex


def read_prose(document: Document, preamble: Sequence[Path]) -> list[Node]:
    sources = {**document.included, document.file: document.text}
    source, expander = Source(document.file, document.text), _Replay(document, sources, preamble)
    if document.format == "markdown":
        return read_markdown(source, expander.formula)
    return read_latex(expander.expand(source, mask_latex(source.text), Path(document.file)), sources)
