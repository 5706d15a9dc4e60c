import pytest
from typer.testing import CliRunner

from verify.cli import app
from verify.read.drafting import draft
from verify.terms import Kind
from verify.terms.statements import Declaration, Definition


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
