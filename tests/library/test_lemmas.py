"""Every lemma of the library is proved by the kernel from what stands before it."""

import pytest

from verify.check.lemmas import axioms_behind, check_lemma
from verify.library import Library, all_facts

LEMMAS = [fact for fact in all_facts().values() if not fact.is_axiom]


@pytest.mark.parametrize("fact", LEMMAS, ids=lambda fact: fact.name)
def test_lemma_is_proved_from_earlier_facts(fact):
    result = check_lemma(fact)
    assert [(step.text, step.verdict) for step in result.failures()] == []
    assert result.steps and not result.errors
    assert axioms_behind(result) == fact.axioms, "run `python -m verify.check.lemmas` to record them"


@pytest.mark.parametrize("fact", all_facts().values(), ids=lambda fact: fact.name)
def test_statement_is_closed(fact):
    assert all(not formula.free for formula in fact.formulas)


def test_a_lemma_cannot_use_itself_or_a_later_one():
    library = Library(before="Cauchy–Schwarz")
    assert library.stating(all_facts()["Cauchy–Schwarz"].formula) is None
    assert "triangle inequality" not in library.facts
