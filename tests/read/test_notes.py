import pytest
from typer.testing import CliRunner

from verify.cli import app
from verify.read.drafting import draft
from verify.terms import Kind
from verify.terms.printing import text
from verify.terms.statements import Declaration, Definition, Hypothesis


def test_sorts_are_inferred_from_use(read):
    found = read(r"$$\|x - \eta A y_t\|^2 \le f(x) + x^\top A y_t$$")
    sorts = {item.variable.name: item.variable.sort for item in found.all(Declaration) if item.inferred}
    assert [sorts[name].kind for name in ("x", "\\eta", "A")] == [Kind.VECTOR, Kind.REAL, Kind.MATRIX]
    assert (sorts["y"].parts[-1].kind, sorts["f"].parts[0]) == (Kind.VECTOR, sorts["x"])
    assert any(r"Let $\eta > 0$." in doubt for doubt in found.steps[0].doubts)


def test_an_update_rule_is_a_definition(read):
    found = read(r"We update $$w_{t+1} = w_t - \eta g_t,$$ where $g_t \in \mathbb{R}^d$. So $$\|w_2\| \ge 0.$$")
    assert (len(found.all(Definition)), len(found.steps)) == (1, 1)
    assert "defines" in found.document.remarks[0].message


def test_a_display_about_declared_names_stays_a_claim(declared):
    found = declared(r"$$g_{t+1} = g_t - x$$")
    assert (len(found.steps), found.steps[0].doubts, found.all(Definition)) == (1, (), [])


@pytest.mark.parametrize("source", [r"If $a > 0$, then $$|a| = a.$$", r"$$|a| = a,$$ where $a > 0$."])
def test_a_condition_in_prose_covers_its_sentence(declared, source):
    assert declared(source).shown == ["a > 0 ⇒ |a| = a"]


def test_an_unread_hypothesis_casts_doubt_on_what_it_could_touch(declared):
    found = declared(r"Assume $a$ is prime. Assume $b \ge a$. $$b > 1$$ $$c > 1$$")
    assert (len(found.unread), [bool(step.doubts) for step in found.steps]) == (1, [True, False])


def test_a_new_declaration_clears_the_doubt(declared):
    assert not declared(r"Assume $a$ is prime. Let $a > 0$. $$a > 1$$").steps[0].doubts


def test_an_assumption_in_words_casts_doubt_on_everything(declared):
    assert declared(r"Assume the losses are bounded. $$a > 1$$").steps[0].doubts


@pytest.mark.parametrize("sentence", [r"Assume $a > 0$ does not hold.", r"Assume $r_t > 0$ for some $t$."])
def test_a_hedged_assumption_is_not_taken(declared, sentence):
    found = declared(sentence)
    assert found.items[len(declared("").items) :] == found.unread != []


def test_a_likely_misprint_is_pointed_at(read):
    found = read(r"$$\sum_{t=1}^T x \cdot y_t = \sum_{t=1}^T x \cdot y_y$$")
    assert [remark.kind for remark in found.document.remarks] == ["near miss"]
    assert "y_t" in found.unread[0].help


def test_an_unbound_index_is_pointed_at(declared):
    assert [remark.kind for remark in declared(r"$$\sum_{s=1}^T r_t = a$$").document.remarks] == ["unbound index"]


def test_an_inferred_name_is_not_constant_under_an_expectation(read):
    left, right = read(r"$$E[X Y] = E[X] E[Y]$$").formulas[0].args
    assert left.args[0] in left.args[1].free
    assert not any(name.sort.scalar for name in left.free | right.free)


@pytest.mark.parametrize("format", ["markdown", "latex"])
def test_drafted_comments_remove_the_doubts(read, format):
    source = "We have\n$$\\sum_{t=1}^T \\|g_t - \\eta u\\|^2 \\ge f(u).$$\n"
    patch = draft(read(source, format=format).document)
    patched = "".join(line[1:] for line in patch.splitlines(keepends=True)[3:])
    found = read(patched, format=format)
    assert (patched.endswith(source), found.steps[0].doubts, draft(found.document)) == (True, (), "")


def test_the_draft_command(tmp_path):
    (tmp_path / "notes.md").write_text("$$a^2 \\ge 0$$\n")
    result = CliRunner().invoke(app, ["draft", str(tmp_path / "notes.md")])
    assert "+<!-- verify: Let $a \\in \\mathbb{R}$. -->" in result.stdout
    assert CliRunner().invoke(app, ["draft", str(tmp_path / "absent.md")]).exit_code == 2


@pytest.mark.parametrize(
    "source",
    [
        r"We get for every $u$ that $$a = b$$",
        r"By the update rule, $$r_{t+1} = r_t$$",
        r"Since $a^2 \ge 0$, $$a = b$$",
        r"Define $S_t = g_{1:t}$ for all $t \ge 0$, so $$S_0 = 0$$",
        r"Fix $t$. $$r_t = 0$$",
    ],
)
def test_ordinary_prose_neither_hides_a_claim_nor_casts_doubt(declared, source):
    assert [step.doubts for step in declared(source).steps] == [()]


def test_doubt_passes_through_a_definition_only_from_a_hypothesis(declared):
    assert not declared(r"Define $z = a + q$. $$a > 1$$").steps[0].doubts
    assert declared(r"Define $z = a + q$. Assume $z > 0$. $$a > 1$$").steps[0].doubts
    assert declared(r"Define $z = a + 1$. Assume $z$ is prime. $$a > 0$$").steps[0].doubts


def test_in_annotated_notes_a_property_in_the_same_sentence_is_a_condition(read):
    comment = r"<!-- verify: Let $f : \mathbb{R} \to \mathbb{R}$. -->"
    assert read(comment + "Our $f$ is $1$-Lipschitz, that is $$f(1) - f(0) \\le 1$$").shown == [
        "f is 1-Lipschitz ⇒ f(1) − f(0) ≤ 1"
    ]


def test_fixing_a_point_takes_it_from_the_set_just_maximised_over(read):
    notes = r"So $$\max_{u \in \Delta_m} g^\top u \le c.$$ Fix a comparator %s. Then $$g^\top u \le c.$$"
    for letter in ("u", "$u$"):
        assert "u ∈ Δ_m" in _hypotheses(read(notes % letter))
    assert "u ∈ Δ_m" not in _hypotheses(read(notes % "v"))


def test_a_display_that_the_prose_imposes_is_a_hypothesis_of_its_section(read):
    notes = read("# A\n\nHere $G > 0$. We play this strategy: $$\\|g_t\\| = G.$$\n\n# B\n\nSo $$G > 1.$$")
    assert notes.shown == ["G > 1"]
    assert _hypotheses(notes).count("∀t ∈ ℤ, 1 ≤ t ⇒ ‖g_t‖ = G") == 1


def test_a_condition_that_is_cited_or_about_declared_names_stays_a_claim(read, declared):
    assert len(read(r"By the optimality condition, $$a \le b.$$").steps) == 1
    assert len(declared(r"This is the condition $$a \le b.$$").steps) == 1


def test_a_rule_is_taken_from_the_sentence_that_cites_it(read):
    notes = read(r"So $$w_t \cdot g_t \le c.$$ By the update rule we have $w_t = -\eta g_t$.")
    assert len(notes.steps) == 1
    assert any("w_t = −η g_t" in stated for stated in _hypotheses(notes))


def test_an_algorithm_box_gives_the_update_of_a_name_already_in_use(read):
    box = r"Pick $x_t \in \mathbb{R}^d$. \begin{algorithm} \STATE $x_{t+1} = x_t - g_t$ \end{algorithm}"
    assert any("x_{t+1} = x_t − g_t" in stated for stated in _hypotheses(read(box, format="latex")))


def test_a_value_tried_after_a_display_is_no_part_of_it(read):
    notes = read(r"Now $$r \le 1/\eta + \eta c,$$ and with $\eta = 1/\sqrt{c}$ the bound is small.")
    assert not notes.all(Definition)
    assert notes.shown == ["r ≤ 1/η + η c"]


def test_two_displays_joined_by_if_and_only_if_are_one_step(declared):
    assert declared(r"We see $$a \le b$$ if and only if $$a + c \le b + c.$$").shown == ["a ≤ b ⇔ a + c ≤ b + c"]


def test_an_index_that_only_a_condition_has_stands_for_all_its_values(declared):
    (shown,) = declared(r"If $r_t \le 1$, then $$\sum_{s=1}^T r_s \le T.$$").shown
    assert shown.startswith("(∀t")


def test_a_condition_that_lost_its_dollar_signs_is_read(declared):
    assert declared(r"Take these such that a.b = 0, so $$a = 0.$$").shown[0].endswith("= 0 ⇒ a = 0")


def test_for_every_in_a_lemma_forgets_a_value_that_prose_gave(read):
    notes = read("Choosing $y = 2z$ helps.\n\n**Lemma.** For every $y \\in \\mathbb{R}$, $$y \\le 1.$$")
    assert notes.all(Definition)[0].variables[0] not in notes.formulas[0].free


def test_a_theorem_keeps_the_formulas_of_a_sentence_that_was_not_understood(read):
    notes = read("So $$a \\le b.$$\n\n**Theorem.** Let $R$ be an upper bound on $|a|$ at the start. Then $$a \\le R.$$")
    assert "R ≥ |a|" in _hypotheses(notes)
    assert notes.steps[-1].doubts


def test_a_definition_may_be_repeated_once_its_inputs_are_declared_again(declared):
    assert len(declared(r"Define $z = a + 1$. Let $a > 0$. Define $z = a + 1$.").all(Definition)) == 2
    assert len(declared(r"Define $z = a + 1$. Define $z = a + 2$.").all(Definition)) == 1


def test_a_new_function_in_a_remark_casts_no_doubt_on_declared_names(declared):
    notes = declared(r"So $$q > 0.$$ Note that if $F(x) = x^\top A y$, $\nabla F(x) = A y$. Hence $$x \cdot y > 0.$$")
    assert not notes.steps[-1].doubts


def test_the_name_of_an_algorithm_is_no_factor(declared):
    assert declared(r"Define $Regret = a$. $$Regret(OGD) \le b$$").shown == ["Regret ≤ b"]


def test_a_bound_up_to_a_constant_is_listed_as_not_checked(read):
    notes = read(r"So $$a \le b.$$ Hence $$a \le O(\sqrt{T}).$$")
    assert notes.shown == ["a ≤ b"]
    assert [remark.kind for remark in notes.document.remarks] == ["not checked"]


def test_comments_do_not_take_inline_steps_away(read):
    notes = read(r"<!-- verify: Let $a \in \mathbb{R}$. --> Here $c > 0$. Thus we have $a^2 \ge 0$.")
    assert notes.shown == ["a² ≥ 0"]
    assert notes.steps[0].doubts


def test_a_doubt_about_a_property_suggests_a_whole_sentence(declared):
    notes = declared(r"So $$q > 0.$$ This is easy if $f$ is convex. Hence $$f(x) \ge f(y).$$")
    assert notes.steps[-1].doubts[0].endswith("Assume $f$ is convex.")


def test_a_second_formula_in_new_letters_defines_a_name_again(read):
    assert len(read("We find $$V = a + b.$$ With more, we get $$V = a + b + c.$$").all(Definition)) == 2
    assert read("We find $$V = a + b.$$ Thus $$V = b + a.$$").shown == ["V = b + a"]


def test_an_assumption_in_the_middle_of_a_theorems_sentence_is_no_claim(declared):
    statement = r"**Lemma.** Stability: assume that $a > 0$ with respect to $b$ and that $f$ is convex. Then $$a > c.$$"
    assert declared("\n\n" + statement).shown == ["a > c"]


def test_in_annotated_notes_a_theorems_bare_formula_may_be_a_condition(read):
    comment = "<!-- verify: Let $a \\in \\mathbb{R}$. -->\n\n**Lemma.** "
    assert read(comment + "Our domain is $a > 0$.").steps[0].doubts
    assert not read(comment + "We have $a > 0$.").steps[0].doubts


def test_a_comment_that_only_declares_leaves_an_imposed_display_a_hypothesis(read):
    notes = read(r"<!-- verify: Let $a \in \mathbb{R}$. --> We impose $$a > 0.$$")
    assert (notes.steps, _hypotheses(notes)) == ([], ["a > 0"])


def test_a_draft_does_not_declare_a_quantity_that_needs_a_definition(read):
    patch = draft(read(r"The regret is $$R_T \le G \sqrt{T}.$$").document)
    assert "Let $G" in patch
    assert "Let $R" not in patch


def test_a_bound_with_some_constant_is_in_doubt(declared):
    assert declared(r"We get $$a \le c b,$$ where $c$ is some constant.").steps[0].doubts


def _hypotheses(notes):
    return [text(item.formula) for item in notes.all(Hypothesis)]
