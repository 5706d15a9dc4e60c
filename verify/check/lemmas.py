"""Checking the library's own lemmas, each from the facts that stand before it.

`python -m verify.check.lemmas [SUBJECT or NAME]...` checks them and records which axioms each rests on.
"""

import json
import sys

from verify.check import Options, check_text
from verify.check.results import DocumentResult
from verify.files import write_whole
from verify.library import FOLDER, Fact, Library, all_facts, recorded_axioms


def check_lemma(fact: Fact) -> DocumentResult:
    return check_text(fact.source, options=Options(library=Library(before=fact.name)))


def axioms_behind(result: DocumentResult) -> list[str]:
    return sorted({axiom for step in result.steps if len(step.within) == 1 for axiom in step.axioms})


def main(wanted: list[str]) -> int:
    failed = 0
    for fact in all_facts().values():
        if not fact.is_axiom and (not wanted or fact.subject in wanted or fact.name in wanted):
            result = check_lemma(fact)
            recorded_axioms()[fact.name] = axioms_behind(result)
            failed += not result.passed
            for step in result.failures():
                print(f"{fact.subject}.md: {fact.name}: {step.verdict}: {step.text}")
    known = {name: recorded_axioms()[name] for name in all_facts() if name in recorded_axioms()}
    lines = ",\n".join(json.dumps({name: axioms}, ensure_ascii=False)[1:-1] for name, axioms in known.items())
    write_whole(FOLDER / "axioms.json", f"{{\n{lines}\n}}\n")
    return min(failed, 1)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
