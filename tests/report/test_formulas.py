import random
import re
from xml.etree import ElementTree

import pytest

from verify.report import symbols
from verify.report.formulas import rows_of, vetted
from verify.report.mathml import mathml

PIECES = [
    *"xy12+-=<()[]|^^__'{{}}&#%$~ \"`.*η²ℝ中√",
    *(
        [
            r"\frac",
            r"\sqrt",
            r"\left(",
            r"\right)",
            r"\\",
            r"\bar",
            r"\hat",
            r"\mathbb",
            r"\text",
            r"\not",
            r"\big",
            r"\operatorname",
            r"\input",
            r"\sum",
            r"\tag",
            r"\over",
        ]
    ),
    *(
        [
            r"\begin{pmatrix}",
            r"\end{pmatrix}",
            r"\begin{cases}",
            r"\end{cases}",
            r"\rm",
            r"\substack",
            r"\boldsymbol",
            r"\underbrace",
            r"\,",
            r"\le",
        ]
    ),
    *(r"{\hat{x}_1}", r"\text{a $b^2$ <c>}", "{x}"),
]


def jumbles():
    chance = random.Random(6)
    return [" ".join(chance.choices(PIECES, k=chance.randint(1, 7))) for _ in range(4000)]


def stock():
    return [
        *(f"x {symbol} y" for symbol in sorted(symbols.SYMBOLS | set(symbols.PHRASES))),
        *(command + "{x}" * count for command, count in symbols.ARGUMENTS.items()),
    ]


@pytest.mark.parametrize(
    "latex",
    [r"\frac{a}", "a}", "{a", r"\left( a", "x^", r"\begin{pmatrix} a", r"\end{document}", "{" * 500 + "}" * 500],
)
def test_a_malformed_formula_is_refused_and_shown_as_code(latex):
    assert vetted(latex) is None
    assert mathml(latex).startswith("<code>")


@pytest.mark.parametrize(
    "latex",
    [r"\input{x}", r"\text{\input{x}}", r"\write18{x}", r"\csname input\endcsname", "^^5cinput", r"\tag{\input}x"]
    + [r"\operatorname{\input}", r"\href{javascript:x}{y}", r"\text{$\input$}", r"\def\le{\input}"],
)
def test_only_drawing_commands_survive(latex):
    assert not re.search(r"\\(input|write|csname|href|def)|\^\^", vetted(latex) or "")


def test_rows_are_cut_only_at_the_top_level():
    first, second = rows_of(
        r"\begin{aligned} a &= \begin{pmatrix} 1 \\ 2 \end{pmatrix} \\ &< 10.5 \tag{b} \end{aligned}"
    )
    assert first.cells == ("a", r"= \begin{pmatrix} 1 \\ 2 \end{pmatrix}")
    assert second == (("", "< 10.5"), "b")


def test_every_known_command_is_typeset_in_a_page():
    for latex in stock():
        assert "\\" not in mathml(latex) or r"\backslash" in latex or r"\setminus" in latex, latex


def test_any_formula_gives_well_formed_mathml():
    for latex in jumbles():
        tags = {
            element.tag for element in ElementTree.fromstring(f"<p>{mathml(latex).replace('<wbr>', '')}</p>").iter()
        }
        assert all(tag in ("p", "code") or tag.startswith("m") for tag in tags), latex


def test_whatever_is_let_through_compiles(pdflatex):
    formulas = [f"${safe}$" for safe in dict.fromkeys(map(vetted, stock() + jumbles())) if safe]
    text = symbols.escaped("".join(map(chr, [*range(0x500), *range(0x2000, 0x2300)])) + " x̄ η̂")
    assert len(formulas) > 1000
    preamble = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{amsmath,amssymb}\pdfdraftmode=1"
    pdflatex("\n\n".join([preamble, r"\begin{document}", *formulas, text, r"\end{document}"]))
