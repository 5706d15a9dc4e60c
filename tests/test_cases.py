"""The labelled cases in `cases/`, each checked as a document of its own."""

import re
from pathlib import Path

import pytest

from verify.check import check_text

HEADING = re.compile(r"^## (\S+) \[(proved|refuted|conditional)\]$", re.MULTILINE)


def cases():
    for path in sorted(Path(__file__).with_name("cases").glob("*.md")):
        parts = HEADING.split(path.read_text(encoding="utf-8"))[1:]
        for name, label, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            yield pytest.param(label, body, id=f"{path.stem}/{name}")


@pytest.mark.parametrize(("label", "body"), list(cases()))
def test_last_step_has_its_label_and_the_others_are_proved(label, body):
    *earlier, last = (step.verdict for step in check_text(body).steps)
    assert (earlier, last) == (["proved"] * len(earlier), label)
