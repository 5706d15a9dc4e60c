"""A report as Markdown that GitHub renders, with Mermaid for its pictures. Entry: `render_markdown`."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from urllib.parse import quote

from verify.check.results import DocumentResult
from verify.report.formulas import tag_of, vetted
from verify.report.nodes import SIGNS, Node, worded
from verify.report.outline import LEGEND, SIGNATURE, Excerpt, outline
from verify.report.pictures import Picture, Plot

_SPECIAL = re.compile(r"[\\`*_\[\]#|~]")
# GitHub bars \operatorname, and reads the others as HTML or as the edge of a table's cell.
_RESPELT = {"<": r"\lt ", ">": r"\gt ", "|": r"\vert ", r"\|": r"\Vert ", "\\\\": "\\\\"}


def render_markdown(
    parts: Sequence[DocumentResult | Excerpt],
    *,
    title: str | None = None,
    pictures: bool = True,
    preamble: Sequence[Path] = (),
) -> str:
    report = outline(parts, title=title, pictures=pictures, preamble=preamble)
    opening = [Node("heading", report.title, number=1), *report.summary()]
    return f"<!-- {SIGNATURE} -->\n" + "\n\n---\n\n".join(
        [_blocks(opening), *map(_blocks, report.parts), f"*{LEGEND}*\n"]
    )


def _formula(latex: str) -> str:
    latex = re.sub(r"\\operatorname\*?\{([^{}]*)\}", r"\\mathop{\\mathrm{\1}}", latex)
    return re.sub(r"\\[\\|]|[<>|]", lambda found: _RESPELT[found[0]], latex).strip()


def _code(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _inline(nodes: Iterable[Node]) -> str:
    return "".join(map(_piece, nodes))


def _piece(node: Node) -> str:
    match node.kind:
        case "text":
            text = _SPECIAL.sub(r"\\\g<0>", escape(re.sub(r"[\n\t ]+", " ", node.text), quote=False))
            return text.replace("$", "<span>$</span>")
        case "math" | "display" if (safe := vetted(node.text)) is not None:
            return f"$`{_formula(safe)}`$" if safe else ""
        case "math" | "display" | "code":
            text = " ".join(node.text.split())
            return f"{_code(text, 1)} {text} {_code(text, 1)}" if text else ""
        case "badge":
            return f"**{SIGNS[node.text]} {worded(node)}**"
        case "link":
            return f"[{_inline(node.children)}]({quote(node.target, safe='%/:#?=&@+,;~')})"
        case "break":
            return "<br>"
    inside, mark = _inline(node.children), "**" if node.kind == "strong" else "*"
    if not inside.strip() or node.kind not in ("strong", "emphasis", "aside"):
        return inside
    return f"{' ' * inside[0].isspace()}{mark}{inside.strip()}{mark}{' ' * inside[-1].isspace()}"


def _line(nodes: Iterable[Node]) -> str:
    """A line that cannot be taken for a list or a rule."""
    return re.sub(r"^(\d+(?=[.)])|(?=[-+=]))", r"\1\\", _inline(nodes).strip())


def _blocks(nodes: Iterable[Node]) -> str:
    return "\n\n".join(filter(None, map(_block, nodes)))


def _under(first: str, text: str, later: str | None = None) -> str:
    return first + text.replace("\n", "\n" + (later or " " * len(first)))


def _block(node: Node) -> str:
    children = node.children
    match node.kind:
        case "paragraph":
            return _line(children) + (f" <sub>line {node.margin}</sub>" if node.margin else "")
        case "heading":
            anchor = f'<a id="{node.target}"></a>' if node.target else ""
            return f"{'#' * node.number} {anchor}{_inline(children).strip()}"
        case "display" if children:
            return f"```math\n{_formula(_rows(children))}\n```"
        case "display" | "verbatim":
            return f"{_code(node.text, 3)}\n{node.text.strip(chr(10))}\n{_code(node.text, 3)}"
        case "list":
            marks = (f"{node.number + count}. " if node.number else "- " for count in range(len(children)))
            return "\n".join(_under(mark, _blocks(item.children)) for mark, item in zip(marks, children, strict=True))
        case "facts":
            return "\n".join(f"* *{fact.text}:* {_inline(fact.children)}" for fact in children)
        case "quote":
            return _under("> ", _blocks(children), "> ")
        case "rule":
            return "---"
        case "table" if children:
            width = max(len(record.children) for record in children)
            rows = [[_inline(cell.children).strip() for cell in record.children] for record in children]
            rows = [[re.sub(r"(?<!\\)\|", r"\\|", cell) for cell in row] + [""] * (width - len(row)) for row in rows]
            return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], [":-:"] * width, *rows[1:]))
        case "step":
            return _step(node)
        case "figure":
            return "\n\n".join(
                filter(None, (_mermaid(node.picture) if node.picture else "", _blocks([*children[1:], children[0]])))
            )
    return _blocks(children)


def _rows(rows: list[Node]) -> str:
    tags = [tag_of(row.text) for row in rows]
    if len(rows) == 1:
        return " ".join(rows[0].cells) + tags[0]
    name = "aligned" if any(row.cells[1:] for row in rows) else "gathered"
    lines = " \\\\\n".join(
        "{}" * row.cells[0].startswith("[") + " & ".join(row.cells) + tag for row, tag in zip(rows, tags, strict=True)
    )
    return f"\\begin{{{name}}}\n{lines}\n\\end{{{name}}}"


def _step(node: Node) -> str:
    headline, *body = node.children
    verdict = f'<a id="{node.target}"></a>{_piece(Node("badge", text=node.text))} {_inline(headline.children)}'
    if node.text == "proved" and body:
        return f"{verdict}\n\n<details><summary>Why</summary>\n\n{_blocks(body)}\n\n</details>"
    return _under("> ", "\n\n".join([verdict, *map(_block, body)]), "> ")


def _mermaid(picture: Picture) -> str:
    """Only numbers and fixed words go into a diagram, whose language has escapes of its own."""
    if isinstance(picture, Plot):
        lines = [
            "xychart-beta",
            '  title "Left side (bars) and right side (line)"',
            f"  x-axis {picture.rounds}",
            *(
                f"  {kind} [{', '.join(f'{y:.4f}' for y in ys)}]"
                for kind, ys in (("bar", picture.left), ("line", picture.right))
            ),
        ]
    else:
        lines = ["flowchart TD"]
        for row, entry in enumerate(picture.entries):
            name = re.sub(r"[^A-Za-z0-9 .]", " ", entry.name)
            if entry.verdict:
                lines.append(f'  n{row}["{name}: {SIGNS[entry.verdict]} {entry.verdict}"]')
            else:
                lines.append(f'  n{row}(["{name}: {"not used" if entry.unused else "given"}"])')
            lines += (f"  n{used} --> n{row}" for used in entry.uses)
    return "\n".join(["```mermaid", *lines, "```"])
