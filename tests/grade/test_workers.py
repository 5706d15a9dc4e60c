import sys

import pytest

from verify.grade.workers import Failure, Limits, run_jobs

PREPARE = """
import os, time

def prepare():
    acts = {"hang": lambda: time.sleep(600), "die": lambda: os._exit(1), "grow": lambda: len(bytearray(1 << 30))}
    acts["spin"] = lambda: all(iter(lambda: True, None))
    return lambda job, parts: (acts.get(job[part], lambda: job[part])() for part in parts)
"""


@pytest.mark.parametrize(
    ("act", "reason"), [("hang", "time limit"), ("spin", "time limit"), ("die", "died"), ("grow", "memory")]
)
def test_a_part_that_fails_costs_only_itself(tmp_path, monkeypatch, act, reason):
    if act == "grow" and sys.platform != "linux":
        pytest.skip("only Linux enforces the limit")
    (tmp_path / "acting.py").write_text(PREPARE)
    monkeypatch.syspath_prepend(tmp_path)
    from acting import prepare

    answers = dict(
        run_jobs(prepare, [["a", act, "b"], ["c", "d", "e"]], 3, 2, Limits(0.3 if reason == "time limit" else 60, 300))
    )
    first, failure, last = answers[0]
    assert (first, last, answers[1]) == ("a", "b", ["c", "d", "e"])
    assert isinstance(failure, Failure) and reason in failure.reason
