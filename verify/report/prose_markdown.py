"""The prose of a Markdown source, as nodes. Entry: `read_markdown`.

Formulas and comments are found as the checker finds them, and stand as numbered marks while markdown-it reads the rest.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from verify.read.masks import FILLER, OPEN, mask_markdown
from verify.read.source import Source
from verify.report.nodes import Kind, Node, display, link, math, paragraphs, words
from verify.terms.statements import Place

DISPLAYED = "equation|displaymath|align|alignat|aligned|flalign|gather|multline|eqnarray"
_PARAGRAPH = r"(?:\\.|[^\\$\n]|\n(?![ \t]*\n))"
FORMULA = (
    r"\$\$(?P<dollars>(?:\\.|[^\\$]|\$(?!\$))*+)\$\$"
    r"|\\\[(?P<brackets>(?:[^\\]|\\[^\[\]])*+)\\\]"
    rf"|(?P<environment>\\begin\{{(?P<name>(?:{DISPLAYED})\*?)\}}"
    r"(?:[^\\]|\\(?!(?:begin|end)\{(?P=name)\}))*+\\end\{(?P=name)\})"
    r"|\\\((?P<round>(?:[^\\]|\\[^()])*+)\\\)"
    rf"|\$(?P<inline>{_PARAGRAPH}++)\$"
)
MARKER = re.compile(r"\s*(expect\s+\w+|skip)\W*$", re.I)
_FOUND = re.compile(rf"{FORMULA}(?!\d)|\\[\\$]|(?P<aside>{OPEN}[^\x02]*+\x02)|(?P<hidden>{FILLER}+)", re.S)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_FRONT_TITLE = re.compile(r"^title\s*[:=]\s*[\"']?(.*?)[\"']?\s*$", re.M)
_MARK = re.compile("\ue000(\\d+)\ue001")
_SAME: dict[str, Kind] = {
    "em": "emphasis",
    "strong": "strong",
    "blockquote": "quote",
    "list_item": "item",
    "hr": "rule",
    "table": "table",
    "tr": "record",
    "hardbreak": "break",
}


@cache
def _parser() -> MarkdownIt:
    # Indented text is prose to the checker, so it is not code here either.
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("code")


def formula_in(found: re.Match[str]) -> tuple[str | None, str | None]:
    """The formula that FORMULA matched, if it is displayed; and if it is inline."""
    return found["dollars"] or found["brackets"] or found["environment"], found["inline"] or found["round"]


def read_markdown(source: Source, expand: Callable[[str], str]) -> list[Node]:
    """`expand` puts the document's macros into a formula, and learns any that the formula defines."""
    return _Reader(source, expand).read()


class _Reader:
    def __init__(self, source: Source, expand: Callable[[str], str]) -> None:
        self._source, self._expand = source, expand
        self._text = source.text.replace("\ue000", "\ufffd")
        self._masked = mask_markdown(self._text)
        self._marks: list[tuple[list[Node], str]] = []
        self._line_starts = [0]

    def read(self) -> list[Node]:
        text, pieces, title = self._text, [], []
        done = 0
        if text.startswith(("---", "+++")) and self._masked.startswith("   "):
            closing = re.compile(r"^(---|\+\+\+|\.\.\.)[ \t]*$", re.M).search(text, 3)
            done = self._line_starts[0] = closing.end() if closing else 0
            if named := _FRONT_TITLE.search(text, 0, done):
                title = [Node("heading", [words(named[1])], number=1, place=self._place(0))]
        for start, end, nodes in [*self._spans(), (len(text), len(text), None)]:
            if start >= done:
                self._line_starts += (done + line.end() for line in re.finditer("\n", text[done:start]))
                pieces += [text[done:start], "" if nodes is None else f"\ue000{len(self._marks)}\ue001"]
                self._marks.append((nodes or [], text[start:end]))
                done = end
        return title + self._blocks(SyntaxTreeNode(_parser().parse("".join(pieces))))

    def _place(self, start: int, end: int | None = None) -> Place:
        return self._source.place(start, start if end is None else end, start)

    def _spans(self) -> Iterator[tuple[int, int, list[Node]]]:
        text, masked = self._text, self._masked
        for found in _FOUND.finditer(masked):
            start, end = found.span()
            if found["hidden"]:
                comments = _COMMENT.finditer(text, start, end) if text.startswith("<!--", start) else ()
                yield from ((*comment.span(), []) for comment in comments)
            elif found["aside"]:
                yield start, (_COMMENT.match(text, start) or found).end(), self._aside(start + 1, end - 1)
            elif any(formula_in(found)):
                # The mask blanks the rest of a longer delimiter, such as a `math` fence.
                while start and masked[start - 1] == " " and text[start - 1] not in " >":
                    start -= 1
                while end < len(text) and masked[end] == " " != text[end]:
                    end += 1
                yield start, end, self._formula(found, start, end)

    def _formula(self, found: re.Match[str], start: int, end: int) -> list[Node]:
        displayed, inline = formula_in(found)
        if not (latex := self._expand(displayed or inline or "")).strip():
            return []
        return [display(latex, self._place(start, end)) if displayed else math(latex)]

    def _aside(self, start: int, end: int) -> list[Node]:
        if MARKER.match(self._masked, start, end):
            return []
        parts = []
        for found in _FOUND.finditer(self._masked, start, end):
            parts += [words(self._masked[start : found.start()]), *self._formula(found, *found.span())]
            start = found.end()
        return [Node("aside", [*parts, words(self._masked[start:end])])]

    def _restored(self, text: str) -> str:
        return _MARK.sub(lambda mark: self._marks[int(mark[1])][1] if int(mark[1]) < len(self._marks) else "", text)

    def _blocks(self, parent: SyntaxTreeNode) -> list[Node]:
        return [block for child in parent.children for block in self._block(child)]

    def _block(self, token: SyntaxTreeNode) -> list[Node]:
        place = self._place(self._line_starts[min(token.map[0], len(self._line_starts) - 1)]) if token.map else None
        match token.type:
            case "paragraph" if place:
                return paragraphs(self._inlines(token), place)
            case "heading":
                return [Node("heading", self._inlines(token), number=int(token.tag[1]), place=place)]
            case "fence":
                return [Node("verbatim", text=self._restored(token.content), place=place)]
            case "bullet_list" | "ordered_list":
                first = max(int(token.attrs.get("start", 1)), 1) if token.type == "ordered_list" else 0
                return [Node("list", self._blocks(token), number=first, place=place)]
            case "th" | "td":
                return [Node("cell", self._inlines(token))]
            case kind if kind in _SAME:
                return [Node(_SAME[kind], self._blocks(token), place=place)]
        return self._blocks(token)

    def _inlines(self, parent: SyntaxTreeNode) -> list[Node]:
        return [part for child in parent.children for part in self._inline(child)]

    def _inline(self, token: SyntaxTreeNode) -> list[Node]:
        match token.type:
            case "text":
                pieces = _MARK.split(token.content)
                parts = [words(pieces[0])]
                for number, following in zip(pieces[1::2], pieces[2::2], strict=True):
                    parts += [
                        *(self._marks[int(number)][0] if int(number) < len(self._marks) else []),
                        words(following),
                    ]
                return parts
            case "softbreak":
                return [words(" ")]
            case "code_inline":
                return [Node("code", text=self._restored(token.content))]
            case "link":
                return link(str(token.attrs["href"]), self._inlines(token))
            case "image":
                return link(str(token.attrs["src"]), [words("[figure: "), *self._inlines(token), words("]")])
            case kind if kind in _SAME:
                return [Node(_SAME[kind], self._inlines(token))]
        return self._inlines(token)
