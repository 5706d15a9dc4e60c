import re
from html.parser import HTMLParser

import pytest
from jinja2 import DictLoader
from markdown_it import MarkdownIt
from markupsafe import Markup

from verify.check import check_text
from verify.read import read_text
from verify.report import Excerpt, render_html, render_latex, render_markdown, templates

WRITERS = [render_html, render_markdown, render_latex]
MARKUP = r"""# <script>alert(1)</script>

<img src=x onerror=alert(1)> [one](javascript:alert(1)) <javascript:alert(1)> ![two](https://example.org/x.png)
\input{secret} \write18{touch x} ^^5cinput `\input{y}` [three](https://example.org/}\input{z})

Let $a \in \mathbb{R}$. $\text{<img src=x onerror=alert(1)>}$ $\href{javascript:alert(1)}{a}$ $\style{x}{a}$
$$a = a \quad \text{<script>alert(1)</script>} \tag{<b>\input{t}}$$
$$a \le \input{secret} \write18{touch x}$$
$$a = {<script>$$

```
</pre><script>\end{document}
```
"""


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html.partition("</style>")[2] or html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, name):
        return [attributes[name] for _, attributes in self.elements if name in attributes]


def test_a_page_has_the_prose_the_verdicts_and_working_links(notes):
    html = render_html([notes], pictures=False)
    page = Page(html)
    assert "<title>Online gradient descent</title>" in html
    assert "Projecting never moves a point away from the simplex" in page.text
    assert "✓ 6 proved" in page.text and "✗ 1 refuted" in page.text
    assert page.values("href") and {link[1:] for link in page.values("href")} <= set(page.values("id"))
    assert "<figure" not in html and not page.values("src")


def test_each_verdict_stands_beside_its_own_row():
    source = "Let $a > 0$.\n$$\\begin{aligned}\na &\\le 2a \\\\\n&\\le a \\\\\n&= a\n\\end{aligned}$$"
    rows = re.findall(r'class="row" data-line="(\d)".*?class="badge (\w+)"', render_html([check_text(source)]))
    assert rows == [("3", "proved"), ("4", "refuted"), ("5", "proved")]


def test_a_refuted_step_shows_its_witness_and_what_was_built_on_it():
    result = check_text("Let $a, b \\in \\mathbb{R}$.\n$$(a+b)^2 = a^2 + b^2$$\n$$(a+b)^2 - a^2 = b^2$$")
    text = render_markdown([result])
    assert all(f"*{label}:*" in text for label in ("At", "Left side", "Right side"))
    assert "*Built on by:* [line 3](#step-2)" in text


def test_the_three_pictures(notes):
    text = render_markdown([notes])
    assert "flowchart TD" in text and "xychart-beta" in text
    assert re.search(r"does not use .*\$`c \\le 1`\$", text)
    assert r"| $`\frac{2}{5}`$ | $`2`$ | $`- 1`$ |" in text


def test_no_hypothesis_is_called_unused_while_a_step_is_not_proved():
    source = "**Lemma.** Let $a \\in \\mathbb{R}$. Assume $a \\le 5$. Then\n$$a \\le a^2$$"
    assert "not use" not in render_html([check_text(source)])


def test_latex_prose_is_set_as_latex_would(latex_notes):
    page = Page(render_html([latex_notes]))
    text = " ".join(page.text.split())
    for expected in (
        "Squares and sums",
        "“Hölder” in small — see",
        "5% or $2",
        "Lemma 1.1 (Young).",
        "for t in range(T)",
    ):
        assert expected in text
    assert "Lemma 1.1 in Section 1 gave (1) by (3)." in text
    assert "https://example.org/a_b" in page.values("href")
    assert "private" not in text and "\\" not in text


@pytest.mark.parametrize(
    "formula", ["$$a = a$$", r"\[a = a\]", "```math\na = a\n```", "> $$\n> a = a\n> $$", "- $$a = a$$"]
)
def test_every_way_to_write_a_display(formula):
    html = render_html(
        [check_text(f"Let $`a > 0`$. It may cost \\$5, `$x$`. <!-- secret -->\r\n\r\n{formula}\r\n\r\nEnd.")]
    )
    assert html.count('class="row"') == 1
    assert "<code>$x$</code>" in html and "cost $5" in html and "<p>End.</p>" in html
    assert "secret" not in html and "`" not in html


def test_an_unread_sentence_and_a_contradiction_are_shown():
    result = check_text("Let $a > 0$. Assume $a < 0$.\n$$a = 1$$\n\n# Next\nLet $\\frobnicate$.")
    text = Page(render_html([result])).text
    assert text.count("cannot all hold") >= 2 and text.count("… unread") == 2


@pytest.mark.parametrize("format", ["markdown", "latex"])
def test_markup_stays_text(format):
    result = check_text(MARKUP, format=format)
    for html in render_html([result]), MarkdownIt("commonmark").render(render_markdown([result])):
        page = Page(html)
        assert not {"script", "img", "b"} & {tag for tag, _ in page.elements}
        assert all(link.startswith(("#", "https://")) for link in page.values("href"))
        assert "<script>alert(1)</script>" in page.text
    latex = render_latex([result])
    assert not re.search(r"\\(input|write)|\^\^", latex) and latex.count(r"\end{document}") == 1


def test_a_report_opens_no_file_that_the_checker_did_not(tmp_path):
    from verify.check import check_document

    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "part.tex").write_text("Welcome.")
    (tmp_path / "key.tex").write_text("Forbidden.")
    main = tmp_path / "own" / "main.tex"
    document = read_text(r"\input{part} \input{../key}", file=str(main), format="latex", root=main.parent)
    html = render_html([check_document(document)])
    assert "Welcome." in html and "Forbidden" not in html


def test_an_excerpt_in_a_template_of_ones_own(notes):
    [game] = [block for block in notes.steps[-1].within if block.title == "A game"]
    loader = DictLoader({"own.html": '{% extends "report.html" %}{% block footer %}{{ mark }}{% endblock %}'})
    page = templates(loader).get_template("own.html")
    html = render_html([Excerpt(notes, [game])], title="<T>", header="<i>", template=page, mark="3 < 4")
    assert "1 step checked" in html and "A game" in html and "Projecting" not in html
    assert all(escaped in html for escaped in ("<h1>&lt;T&gt;</h1>", "&lt;i&gt;", "3 &lt; 4"))
    assert "<i>mine</i>" in render_html([], header=Markup("<i>mine</i>"))


def test_the_latex_compiles(notes, latex_notes, pdflatex):
    hostile = [check_text(MARKUP, format=format) for format in ("markdown", "latex")]
    assert "Overfull" not in pdflatex(render_latex([notes, latex_notes]))
    pdflatex(render_latex(hostile))


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize(
    "source", ["", "{" * 3000, r"\emph{" * 3000, "\\begin{itemize}\\item a " * 300, "$" * 2001, r"\[" * 2000]
)
def test_odd_documents(writer, source):
    for format in "markdown", "latex":
        assert "Checked by verify" in writer([check_text(source, format=format)])


def test_a_repair_is_typeset_in_the_errata_and_under_its_step(notes):
    text = render_markdown([notes], pictures=False)
    assert len(re.findall(r"write \$`\\Vert +g \\Vert +\{\{\}\^\{2\}\}`\$ for", text)) == 2
