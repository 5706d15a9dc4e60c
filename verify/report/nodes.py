"""The outline of a report, which no format owns. Readers of prose build it, and each writer prints it.

Nothing in a node is markup: `text` is plain text or unvetted LaTeX, and every writer escapes or vets it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from verify.report.formulas import rows_of

if TYPE_CHECKING:
    from verify.report.pictures import Picture
    from verify.terms.statements import Place

Kind = Literal[
    # Within a line.
    "text",
    "math",
    "emphasis",
    "strong",
    "code",
    "link",  # to `target`
    "break",
    "aside",  # a sentence from a `verify:` comment
    "badge",  # `text` is a key of SIGNS; beside a row, `target` is the sign of its relation; `number` counts
    # Blocks.
    "heading",  # `number` is its level
    "paragraph",
    "display",  # of rows; with none, `text` could not be typeset
    "row",  # of a display: `cells`, `text` for the author's tag, and badges
    "list",  # of items; `number` is the first one's, or 0 for bullets
    "item",
    "quote",
    "statement",  # of a theorem
    "verbatim",
    "rule",
    "table",  # of records, the first of which is the heading
    "record",
    "cell",
    "step",  # a headline, then blocks; `text` is the verdict
    "facts",  # of fact nodes, each a line under the label `text`
    "fact",
    "figure",  # a caption, then blocks, with or without a `picture`
]

SIGNS = {"proved": "✓", "conditional": "△", "refuted": "✗", "open": "?", "unread": "…", "error": "!", "note": "i"}
MAX_DEPTH = 40
_TOMBSTONES = ("∎", "□", r"\Box", r"\square", r"\blacksquare")


@dataclass(eq=False, slots=True)
class Node:
    """A block of the author's knows the `place` where it starts; `after` is what the report adds below it.

    `target` is a block's anchor, and `margin` the line numbers by which reasons cite it.
    """

    kind: Kind
    children: list[Node] = field(default_factory=list)
    text: str = ""
    target: str = ""
    number: int = 0
    cells: tuple[str, ...] = ()
    margin: str = ""
    place: Place | None = None
    picture: Picture | None = None
    after: list[Node] = field(default_factory=list)


def words(text: str) -> Node:
    return Node("text", text=text)


def math(latex: str) -> Node:
    return Node("math", text=latex)


def node(kind: Kind, *parts: Node | str, text: str = "", target: str = "") -> Node:
    return Node(kind, [words(part) if isinstance(part, str) else part for part in parts], text, target)


def worded(badge: Node) -> str:
    return f"{badge.number:,} {badge.text}" if badge.number else badge.text


def link(target: str, children: list[Node]) -> list[Node]:
    """A link if it leads to a page or an address. Any other, such as a script, is shown as text."""
    if re.fullmatch(r"(?:(?:https?://|mailto:|#)[!-~]*|\w[\w./%#-]*|\.\.?/[\w./%#-]*)", target, re.I | re.ASCII):
        return [Node("link", children, target=target)]
    return [*children, words(f" ({target})")]


def display(latex: str, place: Place) -> Node:
    rows = [Node("row", cells=row.cells, text=row.tag) for row in rows_of(latex)]
    return Node("display", rows, latex, place=place)


def plain(nodes: Iterable[Node]) -> str:
    return "".join(part.text if part.kind in ("text", "math", "code") else plain(part.children) for part in nodes)


def ends_a_proof(paragraph: Node) -> bool:
    return len(paragraph.children) < 6 and plain(paragraph.children).strip() in _TOMBSTONES


def walk(nodes: Iterable[Node]) -> Iterator[Node]:
    for part in nodes:
        yield part
        yield from walk(part.children)


def _lifted(inline: list[Node]) -> Iterator[Node]:
    """The nodes, with each display brought out of the emphasis that it stands in."""
    for part in inline:
        if part.kind == "display" or not any(inner.kind == "display" for inner in walk(part.children)):
            yield part
        else:
            for inner in _lifted(part.children):
                yield inner if inner.kind == "display" else replace(part, children=[inner])


def paragraphs(inline: list[Node], place: Place) -> list[Node]:
    """A run of text, cut at its displays."""
    blocks = [Node("paragraph", place=place)]
    for part in _lifted(inline):
        if part.kind == "display" and part.place:
            blocks += [part, Node("paragraph", place=replace(part.place, start=part.place.end))]
        else:
            blocks[-1].children.append(part)
    return [block for block in blocks if block.kind == "display" or plain(block.children).strip()]
