import json
import random

import pytest

from verify.read import ReadError, read_file, read_text
from verify.terms.statements import Block, Declaration, Definition, Hypothesis, Import, Step

PLAIN = "Let $a > 0$.\n\n$$a + 1 > 1$$\n"


@pytest.mark.parametrize(
    "source",
    [
        "\ufeffLet $a > 0$.\r\n\r\n$$a + 1 > 1$$\r\n",
        "Let \\(a > 0\\).\n\\[ a + 1 > 1 \\]",
        "Let \\\\(a > 0\\\\).\n\n\\\\[ a + 1 > 1 \\\\]",
        "Let $$a > 0$$. Since $$a$$ is positive,\n\n$$a + 1 > 1$$",
        "Let $`a > 0`$.\n```math\na + 1 > 1\n```\n",
        "> Let $a > 0$.\n> $$\n> a + 1\n> > 1\n> $$",
        "- Let $a > 0$\n- So\n  $$\\begin{align} a + 1\n> 1 \\end{align}$$ {#eq-one}",
        "---\ntitle: $$1 = 2$$\n---\nLet $a > 0$. It costs $5 or $6. `$$1 = 2$$`\n```\n$$1 = 2$$\n```\n$$a + 1 > 1$$",
        "<!-- $$1 = 2$$ -->\n<!-- verify: Let\n$a > 0$. -->\n\\begin{equation} a + 1 > 1 \\end{equation}",
        "$$\\newcommand{\\next}[1]{#1 + 1}$$\nLet $a > 0.$ $$\\next a > 1$$",
    ],
)
def test_markdown_dialects(read, source):
    found = read(source)
    assert (found.formulas, len(found.all(Hypothesis))) == (read(PLAIN).formulas, 1)


@pytest.mark.parametrize(
    ("macros", "formula"),
    [
        (r"\newcommand{\norm}[1]{\left\|#1\right\|}", r"\norm{x} \le a"),
        (r"\newcommand\nm[2][2]{\|#2\|_{#1}}", r"\nm x \le a"),
        (r"\def\norm#1{\lVert#1\rVert}\let\below=\le", r"\norm{x} \below a"),
        (r"\DeclarePairedDelimiter{\norm}{\lVert}{\rVert}", r"\norm*{x} \le a"),
        (r"\let\old\le \renewcommand{\le}{\old}", r"\|x\| \le a"),
        (r"\newcommand{\abs}{y}\renewcommand{\abs}{x}\providecommand{\abs}{y}", r"\|\abs\| \le a"),
    ],
)
def test_macros(declared, macros, formula):
    assert declared(f"{macros} \\[{formula}\\]", format="latex").formulas == declared(r"$$\|x\| \le a$$").formulas


def test_places_point_into_the_source(declared):
    found = declared("\\newcommand{\\al}[1]{\\begin{align}#1\\end{align}} % $$1 = 2$$\n\\al{a\n &= b}", format="latex")
    assert [(step.place.line, step.place.column) for step in found.steps] == [(7, 3)]


def test_inputs_styles_and_preambles(tmp_path, flatten):
    (tmp_path / "mine.sty").write_text(r"\DeclareMathOperator*{\best}{max}")
    (tmp_path / "part.tex").write_text("% verify: Let $a > 0$.\n\\[\\best(a, 0) = a\\]")
    (tmp_path / "main.tex").write_text(r"\usepackage{mine}\begin{document}\input{part}\end{document}")
    step = flatten(read_file(tmp_path / "main.tex")).steps[0]
    assert (step.place.file, step.place.line) == (str(tmp_path / "part.tex"), 2)
    assert flatten(read_file(tmp_path / "part.tex", preamble=[tmp_path / "main.tex"])).formulas == [step.formula]
    assert flatten(read_file(tmp_path / "part.tex")).unread


def test_no_file_is_opened_without_a_root_or_outside_it(tmp_path, read):
    (tmp_path / "inner").mkdir()
    for name in ("other.tex", "other.md"):
        (tmp_path / name).write_text(PLAIN)
    source = f"\\input{{{(tmp_path / 'other').as_posix()}}} \\input{{../other}} Use `../other.md`."
    for root in (None, tmp_path / "inner"):
        found = read(source, root=root)
        assert (found.steps, found.all(Import), len(found.unread)) == ([], [], 1)


def test_using_another_document(tmp_path, flatten):
    (tmp_path / "a.md").write_text("Use the lemmas of [the other](b.md).")
    (tmp_path / "b.md").write_text("Use `a.md`.\n\n**Axiom (one).** $$1 = 1$$")
    borrowed = flatten(flatten(read_file(tmp_path / "a.md")).all(Import)[0].document)
    assert ([block.kind for block in borrowed.all(Block)], "in turn" in borrowed.unread[0].cause) == (["axiom"], True)


def test_notebooks_and_quarto(tmp_path, flatten, read):
    cells = [{"cell_type": "code", "source": ["$$1 = 2$$"]}, {"cell_type": "markdown", "source": [PLAIN]}]
    (tmp_path / "n.ipynb").write_text(json.dumps({"cells": cells}))
    (tmp_path / "n.qmd").write_text(f"::: {{#lem-one}}\n{PLAIN}:::\n")
    for name in ("n.ipynb", "n.qmd"):
        assert flatten(read_file(tmp_path / name)).formulas == read(PLAIN).formulas


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.md", b"\x00\x01", "not a text file"),
        ("a.md", b"caf\xe9", "UTF-8"),
        ("a.ipynb", b"[]", "notebook"),
        ("a.tex", rb"\input{a}", "inputs itself"),
        ("a.tex", rb"\def\a{\a\a}\a", "call itself"),
        ("a.tex", rb"\def\a#1{\a{#1#1}}\a x", "call itself"),
    ],
)
def test_refusals_name_the_file(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ReadError, match=f"{name}.*{cause}"):
        read_file(tmp_path / name)


@pytest.mark.parametrize(
    "formula",
    ["(" * 5000 + "1" + ")" * 5000, "2^{" * 500 + "2" + "}" * 500, "9" * 5000, "-" * 5000 + "1", "a+" * 50000 + "a"],
    ids=["brackets", "tower", "digits", "signs", "length"],
)
def test_a_formula_past_a_limit_is_unread(read, formula):
    assert len(read(f"$${formula} = 1$$").unread) == 1


PIECES = r"""
Let Assume Define Choose Find for all and be convex random such that where If then . , $ $ $ $$ $$ \[ \] x y t i T a g_t
x_{t+1} x_1 f A \eta 0 1 2 + - / = = \le \in < : ( ) ( ) [ ] { } \{ \} | \| ^ _ ^2 ^\top ^* ' \cdot \dots \sum_{t=1}^T
\min_{u} \arg\min_{u\in K} \forall \exists \Rightarrow \iff \frac \sqrt \log \nabla \mathbb{R} \mathbb{R}^d \mathbb{E}
\Delta_m \mathbf{1} I \to \\ & \text{and} \text{is} \quad \begin{pmatrix} \end{pmatrix} \begin{cases} \end{cases}
**Lemma.** *Proof.* Case ∎ \begin{theorem} \end{theorem} \begin{proof} \end{proof} <!--verify: --> \def\m \m \infty
""".split()  # noqa: SIM905
SEEDS = [
    r"Define $ w_1 = 0 $ and $ w_{t+1} = w_t - \eta g_t $ for $ t = 1 , \dots , T $ .",
    r"Let $ h : K \to \mathbb{R} $ be convex . Let $ p_1 , \dots , p_T \in \Delta_m $ .",
    r"If $ a > 0 $ then $$ \sum_{t=1}^T \langle g_t , x \rangle / 2 a \le \max_{u \in K} \| u \| ^2 $$",
    r"$$ \forall u \in [ 0 , 1 ] ^d , u ( i ) \ge 0 \Rightarrow z = \arg\min_{v} f ( v ) , \quad x ^\top A y = 0 $$",
    "\n\n**Lemma.** Suppose $ r_t = 0 $ . \n*Proof.* Case 1 : $ a < 0 $ . \n## Next \n",
]


def garbled(generator):
    words = " ".join(generator.sample(SEEDS, 2)).split(" ")
    for _ in range(generator.randint(1, 4)):
        at = generator.randrange(len(words))
        words[at : at + generator.randint(0, 2)] = generator.sample(PIECES, generator.randint(0, 2))
    return " ".join(words)


def assert_in_scope(items, known):
    for item in items:
        if isinstance(item, Block):
            assert_in_scope(item.items, set(known))
        elif isinstance(item, Declaration):
            known.add(item.variable)
        elif isinstance(item, Definition):
            known.update(item.variables)
            assert all(equation.free <= known for equation in item.equations)
        elif isinstance(item, Hypothesis | Step):
            assert item.formula.free <= known


@pytest.mark.parametrize("seed", range(4))
def test_garbled_text_never_crashes_or_leaks_a_name(declared, seed):
    generator = random.Random(seed)
    for _ in range(150):
        source, format = garbled(generator), generator.choice(["markdown", "latex"])
        try:
            document = declared(source, format=format).document if seed % 2 else read_text(source, format=format)
        except ReadError:
            continue
        assert_in_scope(document.items, set())
