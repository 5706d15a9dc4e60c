from verify.check import check_text

REALS = r"Let $a, b \in \mathbb{R}$ and $c > 0$. "
SEQUENCES = r"Let $T \in \mathbb{N}$. Let $r_t, V_t \in \mathbb{R}$ for all $t$. "


def explained(source):
    step = check_text(source).steps[-1]
    assert step.verdict == "proved"

    def lines(reasons):
        return [line for reason in reasons for line in (f"{reason.words}: {reason.latex}", *lines(reason.because))]

    return step.summarise(), "\n".join(lines(step.explain()))


def test_a_fact_is_shown_with_its_multiplier():
    summary, reasons = explained(REALS + "\nAssume $a \\le b$.\n$$a/(2c) \\le b/(2c)$$")
    assert summary == "the hypothesis on line 2, times 1/(2c)"
    assert r"the hypothesis on line 2: a \le b, \quad \text{times } {\frac{1}{2 c}}" in reasons


def test_an_identity_shows_what_both_sides_come_to():
    summary, reasons = explained(REALS + "$$(a + b)(a - b) = a^2 - b^2$$")
    assert (summary, reasons) == ("algebra", "both sides multiply out to: a^2 - b^2")


def test_a_completed_square_is_not_multiplied_out():
    summary, reasons = explained(REALS + r"$$2ab \le a^2 + b^2$$")
    assert summary == "completing the square"
    assert "= (a - b)^2" in reasons or "= (b - a)^2" in reasons


def test_an_induction_has_its_base_and_step():
    summary, reasons = explained(SEQUENCES + r"$$\sum_{t=1}^T \frac{1}{t^3} \le 2 - \frac{1}{T}$$")
    assert summary.startswith("induction on T")
    for words in "base, n = 1", "step, from n to n + 1", "the induction hypothesis":
        assert words in reasons
    assert "′" not in reasons


def test_a_fact_about_each_round_is_summed():
    source = SEQUENCES + "\nAssume $r_t \\le V_t - V_{t+1}$ for all $t$.\n$$\\sum_{t=1}^T r_t \\le V_1 - V_{T+1}$$"
    summary, reasons = explained(source)
    assert summary == "the hypothesis on line 2, summed over t"
    assert r"for each t = 1, …, T, the hypothesis on line 2: r_t \le V_t - V_{t + 1}" in reasons
    assert "(-1)" not in reasons


def test_a_point_that_is_only_known_to_exist_gets_a_name():
    _, reasons = explained(r"Let $v \in \mathbb{R}^n$. $$\max_{p \in \Delta_n} p \cdot v \le \|v\|$$")
    assert "choose a point with" in reasons
    assert "some" not in reasons
