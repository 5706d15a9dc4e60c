import pytest

from verify.terms import Op
from verify.terms.printing import text

SAME = [
    (r"\|x\| \le a", r"\|x\|_2 \leq a", r"||x|| <= a", r"\lVert x \rVert \leqslant a", r"\lVert x \lVert \le a",
     r"\Vert x \Vert \le a", r"\left\vert\left\vert x \right\vert\right\vert \le a", "‖x‖ ≤ a",
     r"\bigl\| x \bigr\| \,\le\; a.", r"\|\mathbf{x}\| \le a", r"\|𝑥\| &\le& a \tag{why} \label{l}"),
    (r"\langle x, y \rangle = a", r"x \cdot y = a", r"x^\top y = a", "x^T y = a", "x.y = a", "⟨x, y⟩ = a",
     r"\left< x, y \right> = a", r"x^{\mathsf{T}} y = a", r"{x}^{\intercal}y = a", "xᵀy = a"),
    (r"\|x\|^2 = a - b", "x^2 = a − b", "‖x‖² = a – b", r"\|x\|_2^2 = \underbrace{a - b}_{\text{gap}}"),
    (r"\frac{1}{2} = \ln(a)", r"\tfrac12 = \ln a", r"\dfrac{1}{2} = \log(a)", r"{1 \over 2} = \log{a}", "1/2 = log(a)"),
    (r"\exp(a) > b", "e^a > b", r"\mathrm{e}^{a} \gt b", r"\exp\{a\} \overset{(i)}{>} b"),
    (r"\Pi_K(x) \in \Delta_d", r"\mathcal{P}_{K}(x) ∈ \Delta(d)", r"\operatorname{proj}_K\left(x\right) \in \Delta^d"),
    (r"g_t(i) \ne 0", r"g_{t,i} \neq 0", r"(g_t)_i \not= 0"),
    (r"\sum_{i=1}^T r_i = a", r"\sum\limits_{1 \le i \le T} r_i = a", r"\sum_{i \in [T]} r_i = a",
     r"r_1 + \dots + r_T = a", r"r_1 + r_2 + \cdots + r_T = a", r"\sum^{T}_{i=1} r_{i} = a"),
    (r"g_{1:T} \cdot x = a", r"\left(\sum_{s=1}^T g_s\right) \cdot x = a"),
    (r"\forall u \in K, \; u \cdot x \le a", r"u \cdot x \le a \quad \forall u \in K",
     r"\forall u \in K: u \cdot x \le a",
     r"u \cdot x \le a \text{ for all } u \in K", r"\forall u \in K \; u \cdot x \le a"),
    (r"\sum_{t=1}^T r_t + c = a", r"(\sum_{t=1}^T r_t) + c = a"),
    (r"\sum_{t=1}^T r_t + c - t + b = a", r"\sum_{t=1}^T (r_t + c - t) + b = a"),
    (r"\max_{u \in K} \min_{v \in K} f(v) - f(u) = a", r"\max_{u \in K} ((\min_{v \in K} f(v)) - f(u)) = a"),
    (r"{a + b} c = 0", "a + b c = 0"),
    (r"a = b \le c", r"\begin{aligned} a =& b \le \\ \le & c && \text{(by convexity)} \end{aligned}",
     "a = b$$ and so $$\\le c", r"a = b, \quad b \le c", r"a = b \\ b \le c \qquad (1)"),
    (r"a = b + c", r"a &= b \\ &\quad + c", r"a = b + \\ + c", "a = b$$\n$$+ c"),
]  # fmt: skip


@pytest.mark.parametrize(("plain", "other"), [(group[0], other) for group in SAME for other in group[1:]])
def test_spellings_agree(declared, plain, other):
    assert declared(f"$${other}$$").formulas == declared(f"$${plain}$$").formulas != []


@pytest.mark.parametrize(
    ("formula", "shown"),
    [
        (r"T(T+1) = f(x) + x(1)", "T (T + 1) = f(x) + x(1)"),
        (r"a^T = x^T A^T y", "a^T = ⟨x, Aᵀ y⟩"),
        (r"x/a - x/a = 0", "x/a − x/a = 0"),
        (r"0.1 = \sqrt[3]{a}", "1/10 = a^(1/3)"),
        (r"||a| - |b|| \le |a||b|", "||a| − |b|| ≤ |a| |b|"),
        (r"(I - aA) \mathbf{1} = 0", "(I − a A)·𝟏 = 0"),
        (r"\max_i x_i \ge 0", "max_{1 ≤ i ≤ d} x(i) ≥ 0"),
        (r"r_t \le \sum_{t=1}^T r_t", "∀t ∈ ℤ, 1 ≤ t ⇒ r_t ≤ Σ_{s=1}^T r_s"),
        (r"a < b \Rightarrow a < c < b", "a < b ⇒ a < c < b"),
        (r"f^*(x) \ge 0", "sup_{g ∈ ℝ^d} (⟨g, x⟩ − f(g)) ≥ 0"),
    ],
)
def test_meaning(declared, formula, shown):
    assert declared(f"$${formula}$$").shown == [shown]


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        (r"x + a = y", "cannot add"),
        (r"x y = a", "inner product needs"),
        (r"x \le y", "not ordered"),
        (r"\frac{a}{b = c", "never closed"),
        (r"(a + b = c", "no partner"),
        (r"\norm{x} = a", "unknown command"),
        (r"a^23 = b", "first digit"),
        (r"1e-3 = a", "power of ten"),
        (r"1 000 = a", "side by side"),
        (r"1 + 3 + \dots + T = a", "pattern"),
        (r"1 + 2 + 4 + \dots + 2^T = a", "pattern"),
        (r"a + = b", "no term follows"),
        (r"\mathbb{E}[a b] = a b", "random"),
        (r"f(x, y) = a", "takes 1"),
    ],
)
def test_a_fault_is_unread_and_the_rest_is_read(declared, formula, cause):
    found = declared(f"$${formula}$$\n\n$$a = a$$")
    assert [cause in item.cause and bool(item.help) and item.place.line for item in found.unread] == [5]
    assert [text(step.formula) for step in found.steps] == ["a = a"]


def test_a_fault_spoils_only_its_own_links(declared):
    found = declared(r"$$a = b \le c) \le b = a$$")
    assert (len(found.steps), len(found.unread)) == (2, 2)


def test_each_step_has_the_line_of_its_sign(declared):
    found = declared("$$\\begin{aligned}\na\n&= b \\\\\n&\\le c\n\\end{aligned}$$")
    assert [(step.place.line, step.place.column, step.text) for step in found.steps] == [
        (7, 2, "a = b"),
        (8, 2, r"b \le c"),
    ]


def test_implications_gather_their_premises(declared):
    assert declared(r"$$a > 1 \implies a > 0 \implies a \ne 0$$").shown[1] == "a > 1 and a > 0 ⇒ a ≠ 0"


def test_a_claim_under_exists_is_one_step(declared):
    assert [formula.op for formula in declared(r"$$\exists z \in \mathbb{R}, a < z < b$$").formulas] == [Op.EXISTS]


@pytest.mark.parametrize(
    ("formula", "one", "other"),
    [
        (r"a/b\sqrt{T} = c", r"\frac{a}{b\sqrt{T}} = c", r"\frac{a}{b}\sqrt{T} = c"),
        (r"\sum_{t=1}^T f(g_t) - f(x) = c", r"(\sum_{t=1}^T f(g_t)) - f(x) = c", r"\sum_{t=1}^T (f(g_t) - f(x)) = c"),
    ],
)
def test_ambiguous_notation_has_both_readings(declared, formula, one, other):
    step, first, second = declared(f"$${formula}$$ $${one}$$ $${other}$$").steps
    assert (step.formula, [reading for _, reading in step.readings]) == (first.formula, [second.formula])
    assert not first.readings


def test_zero_blocks_take_their_shape(read):
    found = read(
        r"Let $A \in \mathbb{R}^{m \times n}$ and $B \in \mathbb{R}^{n \times d}$."
        r"$$\operatorname{val}\begin{pmatrix} A & 0 \\ 0 & B \end{pmatrix} = 0$$"
    )
    blocks = found.formulas[0].args[0].args[0]
    assert [[size.name for size in block.sort.dimensions] for block in blocks.args[1:3]] == [["m", "d"], ["n", "n"]]
