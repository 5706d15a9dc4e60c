import pytest

from verify.terms import INTEGER, Op
from verify.terms.printing import text
from verify.terms.statements import Block, Declaration, Definition, Hypothesis


def hypotheses(found):
    assert not found.unread
    return [text(item.formula) for item in found.all(Hypothesis)]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (r"Let $T \in \mathbb{N}$.", ["T ≥ 1"]),
        (r"Let $0 < \mu \le L$.", ["0 < μ", "μ ≤ L"]),
        (r"Let $\lambda \in (0, 1]$.", ["0 < λ", "λ ≤ 1"]),
        (r"Let $p_1, \dots, p_m \in \mathbb{R}_+$.", ["m ≥ 1", "∀1 ≤ i ≤ m, p_i ≥ 0"]),
        (r"Let $c > 0$ and $a_k > c$ for all $k \ge 0$.", ["c > 0", "∀k ∈ ℤ, 0 ≤ k ⇒ a_k > c"]),
        (r"Let $K \subseteq \mathbb{R}$ be closed and convex.", ["∃x ∈ ℝ, x ∈ K", "K is closed", "K is convex"]),
        (r"Let $L > 0$. Let $f : \mathbb{R} \to \mathbb{R}$ be $L$-smooth.", ["L > 0", "f is L-smooth"]),
        (r"Let $x \in \mathbb{R}$. Assume $x$ is an integer.", ["x ∈ ℤ"]),
        (r"Let $a > 0$. Assume $a > 1$ for $t = 5, \dots, 4$.", ["a > 0", "∀5 ≤ t ≤ 4, a > 1"]),
        (r"Let $y$ be such that $y^3 = 2$.", ["y³ = 2"]),
    ],
)
def test_hypotheses(read, sentence, expected):
    found = read(sentence)
    assert hypotheses(found) == expected
    assert not any(item.inferred for item in found.all(Declaration))


@pytest.mark.parametrize(
    "sentences",
    [
        r"Define $w_1 = 0$ and $w_{t+1} = w_t - \eta g_t$ for all $t$.",
        r"Define $w_1 = 0$. Define $w_{t+1} = w_t - \eta g_t$ for all $t$.",
        r"Fix $w_0 \in \mathbb{R}^d$. Define $w_t = w_{t-1} - \nabla f(w_{t-1})$ for all $t$.",
        r"Define $x_1 = x$ and $h_t = \nabla f(x_t)$ and $x_{t+1} = x_t - h_t$ for all $t$.",
        r"Define $v_1 = 1$ and $v_{t+1} = \sum_{s=1}^t v_s$ for all $t$.",
        r"Define $F_1 = 1$, $F_2 = 1$ and $F_{t+2} = F_{t+1} + F_t$ for all $t$.",
        r"Define $w_1 = \mathbf{1}$ and $w_{t+1,i} = w_{t,i} e^{g_{t,i}}$ for all $t$ and $i \in [d]$.",
        r"Define $\psi(z) = \|z\|^2$ for all $z \in \mathbb{R}^d$.",
        r"Let $z = x + y$.",
    ],
)
def test_a_definition_adds_no_hypothesis(declared, sentences):
    found = declared(sentences)
    assert len(found.all(Definition)) == 1
    assert hypotheses(found) == hypotheses(declared(""))


@pytest.mark.parametrize(
    "sentences",
    [
        r"Define $a = 1$.",
        r"Define $r_{t+1} = r_t$ for all $t$.",
        r"Define $v_t = v_{t+1} + 1$ for all $t$.",
        r"Define $v_t = v_t + 1$ for all $t$.",
        r"Define $v_1 = 0$ and $v_t = a$ for all $t$.",
        r"Define $v_t = u_t + 1$ and $u_t = v_t$ for all $t$.",
        r"Define $v_t = \sum_{s=1}^T v_s$ for all $t$.",
        r"Define $v_{t+1} = v_5 + 1$ for all $t$.",
        r"Define $z = r_t$ for all $t$.",
        r"Define $v_t = a + s$ for all $t$ and $s \ge 1$.",
        r"Define $v_{t - t} = r_t$ for all $t$.",
        r"Define $h(z, z) = z$ for all $z \in \mathbb{R}$.",
        r"Define $a + b = 1$.",
    ],
)
def test_what_could_state_a_fact_is_no_definition(declared, sentences):
    found = declared(sentences)
    assert not found.all(Definition)
    assert found.all(Hypothesis)[-1].origin == "assume"


def test_a_name_is_never_defined_by_itself(declared):
    assert not declared(r"Define $z = z + 1$.").all(Definition)


def test_a_second_value_is_an_assumption(declared):
    found = declared(r"Define $z = 1$. Define $z = 2$.")
    assert (len(found.all(Definition)), hypotheses(found)[-1]) == (1, "z = 2")


def test_a_minimiser_is_declared(declared):
    found = declared(r"Let $z = \arg\min_{u \in K} f(u)$.")
    assert hypotheses(found)[-2:] == ["z ∈ K", "∀u ∈ K, f(z) ≤ f(u)"]


def test_a_free_index_in_an_assumption_is_one_value(declared):
    found = declared(r"Suppose $r_t = 0$. $$r_{t+1} = 0$$")
    assert (found.all(Declaration)[-1].variable.sort, hypotheses(found)[-1]) == (INTEGER, "r_t = 0")
    assert found.shown == ["r_{t+1} = 0"]


def test_both_indices_of_a_comparison_are_bound(declared):
    formula = declared(r"Assume $r_s \le r_t$ for all $s \le t$.").all(Hypothesis)[-1].formula
    assert [name.name for name in formula.free] == ["r"]


def test_a_free_index_has_the_latest_range(declared):
    assert declared(r"Assume $r_t > 0$ for $t = 2, \dots, T$. $$r_t \ne 0$$").shown == ["∀2 ≤ t ≤ T, r_t ≠ 0"]


def test_only_what_follows_then_is_a_claim(declared):
    found = declared(r"Assume $$a > 1.$$ Let $z > 0$, then $$a z > 0.$$ Some say that $1 = 2$.")
    assert (found.shown, found.steps[0].doubts) == (["a z > 0"], ())


def test_a_name_declared_twice_is_two_variables(read):
    first, second = read(r"Let $a > 0$. $$a > 0$$ Let $a < 0$. $$a > 0$$").formulas
    assert first is not second


def test_random_quantities(read):
    found = read(r"Let $X \in \mathbb{R}$ be random. Define $Y = 2X$. $$\mathbb{E}[Y] \le Y$$")
    assert (found.formulas[0].op, found.formulas[0].args[1].args[0].op) == (Op.FORALL, Op.EXPECTATION)


def test_markers_apply_to_the_next_display(declared):
    found = declared("<!-- verify: expect refuted -->\n$$a = b$$\n<!-- verify: skip -->\n$$a = c$$\n$$b = c$$")
    assert [step.display.expected for step in found.steps] == ["refuted", None]


def outline(items):
    return [(item.kind, outline(item.items)) for item in items if isinstance(item, Block)]


@pytest.mark.parametrize(
    ("source", "format"),
    [
        ("**Lemma 1 (sign).** $|a| \\ge a$.\n\n*Proof.* Case 1: $a \\ge 0$. Case 2: $a < 0$. ∎\n\n$$a = a$$",
         "markdown"),
        ("Lemma 1 (sign). Then $|a| \\ge a$.\n\nProof. **Case 1.** Suppose $a \\ge 0$.\n\n**Case 2.** $a < 0$. "
         "$\\Box$ $$a = a$$", "markdown"),
        (r"\begin{lemma}[sign] \[|a| \ge a\] \end{lemma} \begin{proof} Case 1: $a \ge 0$. Case 2: $a < 0$. \end{proof}"
         r"\[a = a\]", "latex"),
    ],
)  # fmt: skip
def test_theorems_proofs_and_cases(declared, source, format):
    found = declared("\n" + source, format=format)
    assert outline(found.document.items) == [("theorem", [("proof", [("case", []), ("case", [])])])]
    assert (found.all(Block)[0].name, hypotheses(found)[-2:]) == ("sign", ["a ≥ 0", "a < 0"])
    assert found.document.items[-1] is found.steps[1]


def test_a_case_ends_an_assumption_about_one_index(declared):
    found = declared("\n**Lemma.** $$a = a$$\n*Proof.* Suppose $r_t = 0$. Case 1: $a > 0$. $$r_t = 0$$")
    assert found.formulas[-1].op is Op.FORALL
    assert outline(found.all(Block)[1].items) == [("case", []), ("case", [])]


def test_a_theorem_environment_does_not_cover_what_follows(declared):
    found = declared(r"\begin{lemma} Assume $a > 0$. \[a \ne 0\] \end{lemma} \[a > 0\]", format="latex")
    assert found.document.items[-1] is found.steps[1]


def test_a_reference_opens_no_theorem(declared):
    assert not declared("This follows from\nLemma 2. Lemma 3 says more.").all(Block)


def test_problems_are_sections(read):
    found = read("# Work\n**Problem 1.** Find $V \\in \\mathbb{R}$ such that $$V > 1$$ $$V < 2.$$\n\n**Problem 2.**")
    assert (outline(found.document.items), found.shown) == ([("section", [("section", [])] * 2)], ["V > 1", "V < 2"])
