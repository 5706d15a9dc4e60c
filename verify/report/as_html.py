"""A report as one HTML page with no script and no outside resource. Entries: `render_html`, `templates`."""

from collections.abc import Iterable, Sequence
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

from jinja2 import BaseLoader, ChoiceLoader, Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from verify.check.results import DocumentResult
from verify.report.mathml import mathml
from verify.report.nodes import SIGNS, Node, ends_a_proof, worded
from verify.report.outline import LEGEND, Excerpt, outline, title_text
from verify.report.pictures import Curve, Drawing

_TAGS = {"emphasis": "em", "strong": "strong", "item": "li", "quote": "blockquote", "record": "tr", "cell": "td"}
_CLASSES = {"aside": "span", "statement": "div"}
_SHIFTS = {"start": "0", "middle": "-50%", "end": "-100%"}


@cache
def templates(loader: BaseLoader | None = None) -> Environment:
    """An escaping environment. A template from `loader` can extend "report.html", and use its `nodes` filter."""
    loaders = [*([loader] if loader else []), PackageLoader("verify.report")]
    environment = Environment(
        loader=ChoiceLoader(loaders),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["nodes"] = lambda nodes: Markup(_all(nodes))
    environment.filters["math"] = lambda latex: Markup(mathml(latex))
    environment.globals["legend"] = LEGEND
    return environment


def render_html(
    parts: Sequence[DocumentResult | Excerpt],
    *,
    title: str | None = None,
    header: str = "",
    pictures: bool = True,
    preamble: Sequence[Path] = (),
    template: Template | None = None,
    **context: Any,
) -> str:
    """`header` stands under the title, and is escaped unless it is `Markup`. `context` goes to the `template`."""
    report = outline(parts, title=title, pictures=pictures, preamble=preamble)
    page = template or templates().get_template("report.html")
    return page.render(report=report, title=title_text(report), header=header, **context)


def _all(nodes: Iterable[Node]) -> str:
    return "".join(map(_one, nodes))


def _margin(node: Node) -> str:
    return f' data-line="{escape(node.margin)}"' if node.margin else ""


def _badge(badge: Node, with_relation: bool = False) -> str:
    relation = f'<span class="relation">{escape(badge.target)}</span>' if with_relation and badge.target else ""
    sign = f'<span aria-hidden="true">{SIGNS[badge.text]}</span>'
    return f'<span class="badge {badge.text}">{relation}{sign} {worded(badge)}</span>'


def _one(node: Node) -> str:
    match kind := node.kind:
        case "text":
            return escape(node.text, quote=False)
        case "math":
            return mathml(node.text)
        case "paragraph" if ends_a_proof(node):
            return '<p class="end"><math><mo>■</mo></math></p>\n'
        case "paragraph":
            return f"<p{_margin(node)}>{_all(node.children)}</p>\n"
        case "fact":
            return f"<dt>{escape(node.text)}</dt><dd>{_all(node.children)}</dd>\n"
        case "facts":
            return f"<dl>{_all(node.children)}</dl>\n"
        case "step":
            return _step(node)
        case "display":
            return _display(node)
        case "list":
            return (
                f'<ol start="{node.number}">{_all(node.children)}</ol>\n'
                if node.number
                else f"<ul>{_all(node.children)}</ul>\n"
            )
        case "badge":
            return _badge(node)
        case "link":
            return f'<a href="{escape(node.target)}">{_all(node.children)}</a>'
        case "code":
            return f"<code>{escape(node.text)}</code>"
        case "verbatim":
            return f"<pre>{escape(node.text)}</pre>\n"
        case "heading":
            anchor = f' id="{node.target}"' if node.target else ""
            return f"<h{node.number}{anchor}>{_all(node.children)}</h{node.number}>\n"
        case "table":
            return f'<div class="table {node.text}"><table>{_all(node.children)}</table></div>\n'
        case "figure":
            picture = _drawing(node.picture.drawing()) if node.picture else ""
            caption, *blocks = node.children
            return f"<figure>{picture}{_all(blocks)}<figcaption>{_all(caption.children)}</figcaption></figure>\n"
        case "break" | "rule":
            return "<br>" if kind == "break" else "<hr>\n"
    if kind in _CLASSES:
        return f'<{_CLASSES[kind]} class="{kind}">{_all(node.children)}</{_CLASSES[kind]}>'
    return f"<{_TAGS[kind]}>{_all(node.children)}</{_TAGS[kind]}>"


def _step(node: Node) -> str:
    """Only a proof starts folded. Its verdict is not repeated if it stands beside the formula."""
    headline, *body = node.children
    proved = node.text == "proved"
    summary = ("" if proved and node.margin else _badge(Node("badge", text=node.text)) + " ") + _all(headline.children)
    attributes = f'class="step {node.text}" id="{node.target}"'
    if not body:
        return f"<div {attributes}><p>{summary}</p></div>\n"
    folded = "" if proved else " open"
    return f"<details {attributes}{folded}><summary>{summary}</summary>{_all(body)}</details>\n"


def _display(node: Node) -> str:
    if not node.children:
        return f"<pre>{escape(node.text.strip())}</pre>\n"
    aligned = len(node.children) > 1 and any(len(row.cells) > 1 for row in node.children)
    rows = []
    for row in node.children:
        first, rest = (row.cells[0], " ".join(row.cells[1:])) if aligned else ("", " ".join(row.cells))
        if aligned and len(row.cells) > 3:
            rest = r" \quad ".join(row.cells[1:])
        left = f'<span class="left">{mathml(first, True)}</span>' if aligned else ""
        tag = f'<span class="tag">({escape(row.text)})</span>' if row.text else ""
        badges = "".join(_badge(badge, len(row.children) > 1) for badge in row.children)
        beside = f'{tag}<span class="verdicts">{badges}</span>'
        formula = f'<span class="formula">{left}<span class="right">{mathml(rest, True, aligned)}</span></span>'
        rows.append(f'<div class="row"{_margin(row)}>{formula}<span class="beside">{beside}</span></div>\n')
    return f'<div class="display{" aligned" * aligned}">{"".join(rows)}</div>\n'


def _path(curve: Curve) -> str:
    first, *rest = (f"{x:.1f} {y:.1f}" for x, y in curve.points)
    return f'<path class="{curve.ink}" d="M{first}{"Q" if curve.bent else "L"}{" ".join(rest)}"/>'


def _drawing(drawing: Drawing) -> str:
    shapes = [*map(_path, drawing.curves)]
    for (x, y), ink, hollow in drawing.dots:
        shapes.append(
            f'<circle class="{ink}{" hollow" * hollow}" cx="{x:.1f}" cy="{y:.1f}" r="{4.5 if hollow else 2.8}"/>'
        )
    labels = (
        f'<span style="left:{x:.0f}px;top:{y:.0f}px;translate:{_SHIFTS[anchor]} -50%">{_all(content)}</span>'
        for (x, y), content, anchor in drawing.labels
    )
    size = f'width="{drawing.width}" height="{drawing.height}"'
    return f'<div class="drawing"><svg {size} aria-hidden="true">{"".join(shapes)}</svg>{"".join(labels)}</div>'
