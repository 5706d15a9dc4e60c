"""A report as a LaTeX file for pdflatex. Entry: `render_latex`.

Paper does not fold, so the reasons of proved steps go to an appendix. All text is escaped and all formulas are vetted:
no command of the author's that does more than draw reaches the file.
"""

import re
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path
from urllib.parse import quote

from verify.check.results import DocumentResult
from verify.report.formulas import vetted
from verify.report.nodes import Node, ends_a_proof, plain, worded
from verify.report.outline import LEGEND, SIGNATURE, Excerpt, outline
from verify.report.pictures import Drawing, Point
from verify.report.symbols import escaped

_STYLES = {"emphasis": r"\emph", "strong": r"\textbf", "aside": r"\textcolor{note}"}
_SIGNS = {"proved": r"\checkmark", "conditional": r"\triangle", "refuted": r"\times", "open": "?", "unread": r"\dots"}
_HEADINGS = {1: r"\section*", 2: r"\subsection*"}
_CORNERS = {"start": "[l]", "middle": "", "end": "[r]"}
_DEEPEST_INDENT = 8
# Roughly how many symbols fit on a line beside a verdict.
_LINE = 78


def render_latex(
    parts: Sequence[DocumentResult | Excerpt],
    *,
    title: str | None = None,
    pictures: bool = True,
    preamble: Sequence[Path] = (),
) -> str:
    report, writer = outline(parts, title=title, pictures=pictures, preamble=preamble), _Writer()
    body = [
        rf"\reporttitle{{{_inline(report.title)}}}",
        writer.blocks(report.summary()),
        r"\par\smallskip\hrule\medskip",
    ]
    body += map(writer.blocks, report.parts)
    body.append(rf"\par\bigskip\hrule\smallskip{{\footnotesize\color{{note}}{LEGEND}\par}}")
    if writer.appendix:
        body += [r"\clearpage\section*{Why each proved step holds}\small\raggedright", *writer.appendix]
    opening = files("verify.report").joinpath("templates", "preamble.tex").read_text(encoding="utf-8")
    return "\n\n".join([f"% {SIGNATURE}\n{opening}", r"\begin{document}", *body, "\\end{document}\n"])


def _inline(nodes: Iterable[Node]) -> str:
    return "".join(map(_piece, nodes))


def _badge(badge: Node, with_relation: bool = False) -> str:
    relation = f"{escaped(badge.target)}\\enspace" if with_relation and badge.target else ""
    return rf"\verdict{{{badge.text}}}{{{relation}${_SIGNS.get(badge.text, '!')}$\,{worded(badge)}}}"


def _piece(node: Node) -> str:
    match node.kind:
        case "text":
            return escaped(node.text)
        case "math" | "display" if (safe := vetted(node.text)) is not None:
            return f"${safe}$" if safe.strip() else ""
        case "math" | "display" | "code":
            return rf"\texttt{{{escaped(node.text)}}}"
        case "badge":
            return _badge(node) + r"\enspace{}" * bool(node.number)
        case "break":
            return r"\leavevmode\newline "
        case "link" if re.fullmatch(r"#[\w-]+", node.target):
            return rf"\hyperlink{{{node.target[1:]}}}{{{_inline(node.children)}}}"
        case "link":
            address = re.sub(r"[%#&_]", r"\\\g<0>", quote(node.target, safe="%/:#?=&@+,;").replace("~", "%7E"))
            return rf"\href{{{address}}}{{{_inline(node.children)}}}"
    return f"{_STYLES.get(node.kind, '')}{{{_inline(node.children)}}}"


def _length(latex: str) -> int:
    """About how wide a formula is, in symbols. Scripts and denominators take little room."""
    latex = re.sub(r"\\(left|right|math[a-z]+|[Bb]igg?)\b", "", re.sub(r"[_^]\{[^{}]*\}", "s", latex))
    return len(re.sub(r"[{}\s]", "", re.sub(r"\\[A-Za-z]+|\\.", "c", re.sub(r"[-+=<>]|\\[lg]eq?\b", "ooo", latex))))


def _display(rows: list[Node]) -> str:
    lines = [" ".join(row.cells) for row in rows]
    verdicts = [" ".join(_badge(badge, len(row.children) > 1) for badge in row.children) for row in rows]
    verdicts = [f"({escaped(row.text)}) " * bool(row.text) + said for row, said in zip(rows, verdicts, strict=True)]
    margins = [rf"\sourceline{{{escaped(row.margin)}}}" if row.margin else "" for row in rows]
    left = max((_length(row.cells[0]) for row in rows if row.cells[1:]), default=0)
    right = max(_length(" ".join(row.cells[bool(row.cells[1:]) :])) for row in rows)
    if len(rows) == 1 or left + right > _LINE or not any(row.cells[1:] for row in rows):
        # Each row is a paragraph of its own, so that a long one breaks.
        return "\n".join(
            rf"\displayrow{{{margin}}}{{{line}}}{{{verdict}}}"
            for margin, line, verdict in zip(margins, lines, verdicts, strict=True)
        )
    aligned = (
        rf"& {margin} & {row.cells[0]} & {' '.join(row.cells[1:])} & & \text{{{verdict}}}"
        for row, margin, verdict in zip(rows, margins, verdicts, strict=True)
    )
    return "\\begin{flalign*}\n" + " \\\\\n".join(aligned) + "\n\\end{flalign*}"


def _drawing(drawing: Drawing) -> str:
    def at(point: Point) -> str:
        return f"({point[0]:.1f},{drawing.height - point[1]:.1f})"

    shapes = []
    for points, ink, bent in drawing.curves:
        if bent:
            triples = zip(points[::2], points[1::2], points[2::2], strict=False)
        else:
            triples = zip(points, points, points[1:], strict=False)
        path = "".join(rf"\qbezier{''.join(map(at, triple))}" for triple in triples)
        shapes.append(rf"\color{{{ink}}}{path}")
    for point, ink, hollow in drawing.dots:
        shapes.append(rf"\put{at(point)}{{\color{{{ink}}}\circle{'' if hollow else '*'}{{7}}}}")
    shapes.append(r"\normalcolor")
    for point, content, anchor in drawing.labels:
        shapes.append(rf"\put{at(point)}{{\makebox(0,0){_CORNERS[anchor]}{{\fitted{{{_inline(content)}}}}}}}")
    return "\n".join([rf"\begin{{picture}}({drawing.width},{drawing.height})", *shapes, r"\end{picture}"])


class _Writer:
    def __init__(self) -> None:
        self.appendix: list[str] = []
        self._depth = 0
        self._section = ""

    def blocks(self, nodes: Iterable[Node]) -> str:
        pieces: list[str] = []
        for written in map(self._block, nodes):
            # A blank line before an alignment would leave a gap.
            pieces += ["\n" if written.startswith(r"\begin{flalign") else "\n\n", written]
        return "".join(pieces[1:])

    def _indented(self, items: Iterable[tuple[str, list[Node]]]) -> str:
        """LaTeX's own lists stop at a depth of four, which reasons pass."""
        self._depth += 1
        indent = "1.4em" if self._depth <= _DEEPEST_INDENT else "0pt"
        written = [
            rf"\begin{{entry}}{{{indent}}}{{{mark}}}{self.blocks(blocks)}\end{{entry}}" for mark, blocks in items
        ]
        self._depth -= 1
        return "\n".join(written)

    def _block(self, node: Node) -> str:
        children = node.children
        match node.kind:
            case "paragraph" if ends_a_proof(node):
                return r"\nopagebreak\hspace*{\fill}$\blacksquare$"
            case "paragraph":
                return (rf"\sourceline{{{escaped(node.margin)}}}" if node.margin else "") + _inline(children).strip()
            case "heading":
                anchor = rf"\hypertarget{{{node.target}}}{{}}" if node.target else ""
                self._section = _inline(children) if node.target else self._section
                command = _HEADINGS.get(node.number, r"\subsubsection*")
                return f"{command}{{{anchor}{_inline(children)}}}"
            case "display" if children:
                return _display(children)
            case "display" | "verbatim":
                lines = (escaped(line).replace(" ", r"\ ") for line in node.text.strip("\n").split("\n"))
                return (
                    r"{\ttfamily\small\raggedright\parskip=0pt "
                    + "\n".join(rf"\mbox{{}}{line}\par" for line in lines)
                    + "}"
                )
            case "list":
                marks = (f"{node.number + count}." if node.number else r"\textbullet" for count in range(len(children)))
                return self._indented((mark, item.children) for mark, item in zip(marks, children, strict=True))
            case "quote":
                return self._indented([("", children)])
            case "facts":
                return "\n".join(rf"\fact{{{escaped(fact.text)}}}{{{_inline(fact.children)}}}" for fact in children)
            case "rule":
                return r"\par\medskip\hrule\medskip"
            case "table" if children:
                width = max(len(record.children) for record in children)
                first, *rest = (
                    " & ".join(_inline(cell.children) for cell in record.children) + r" \\" for record in children
                )
                columns = "c" + "|" * (node.text == "game") + "c" * (width - 1)
                return "\n".join(
                    [rf"\begin{{reporttable}}{{{columns}}}", rf"{first} \hline", *rest, r"\end{reporttable}"]
                )
            case "figure":
                picture = _drawing(node.picture.drawing()) if node.picture else self.blocks(children[1:])
                return rf"\reportfigure{{{picture}}}{{{_inline(children[0].children)}}}"
            case "step":
                return self._step(node)
        return self.blocks(children)

    def _step(self, node: Node) -> str:
        headline, *body = node.children
        said, anchor = _inline(headline.children), rf"\hypertarget{{{node.target}}}{{}}"
        verdict = _badge(Node("badge", text=node.text))
        if node.text != "proved" or not body:
            return rf"\begin{{finding}}{anchor}{verdict} {said}\par {self.blocks(body)}\end{{finding}}"
        if self._section:
            self.appendix.append(rf"\subsection*{{{self._section}}}")
            self._section = ""
        name, gist = _inline(headline.children[:1]), _inline(headline.children[1:])
        depth, self._depth = self._depth, 0
        self.appendix.append(rf"\proofof{{{node.target}}}{{{name}}}{{{gist}}}" + "\n" + self.blocks(body))
        self._depth = depth
        badge = "" if node.margin else f"{verdict} "
        return (
            rf"\gist{{{anchor}{badge}\hyperlink{{why-{node.target}}}{{{escaped(plain(headline.children[:1]))}}}{gist}}}"
        )
