import json
from pathlib import Path

import pytest

from verify import kernel, prove, refute
from verify.check import cache, memory
from verify.kernel.certificate import export

NOTES = r"""Let $\eta > 0$ and $x, y \in \mathbb{R}^d$.
$$2 \langle x, y \rangle \le \eta \|x\|^2 + \|y\|^2 / \eta$$
$$\ln(\eta) \le \eta - 1$$
$$\|x\| / \|x\| = 1$$
$$\|x + y\|^2 = \|x\|^2 + \|y\|^2$$
"""
VERDICTS = ["proved", "proved", "conditional", "refuted"]


def verdicts(result):
    assert not result.stderr
    return [step["verdict"] for step in json.loads(result.stdout)["steps"]]


def forbid_search(monkeypatch):
    monkeypatch.setattr(prove.Prover, "prove", lambda *_: None)
    monkeypatch.setattr(refute, "refute", lambda *_, **__: refute.Refutation(None, 0))


def test_a_second_run_needs_no_search(check, monkeypatch):
    first = check("n.md", "--json", files={"n.md": NOTES})
    assert verdicts(first) == VERDICTS
    forbid_search(monkeypatch)
    assert check("n.md", "--json").stdout == first.stdout
    assert set(verdicts(check("n.md", "--json", "--no-cache"))) == {"open"}


def test_an_edit_costs_only_the_steps_that_depend_on_it(check, monkeypatch):
    check("n.md", files={"n.md": NOTES})
    forbid_search(monkeypatch)
    edited = NOTES.replace("^d$.", r"^d$. Assume $\eta < 5$.")
    assert verdicts(check("n.md", "--json", files={"n.md": edited})) == VERDICTS


def test_a_stale_entry_is_not_believed(check):
    check("n.md", files={"n.md": NOTES})
    changed = NOTES.replace(r"\eta > 0", r"\eta < 0").replace("^d$.", r"^d$. Assume $x \cdot y = 0$.")
    cached = verdicts(check("n.md", "--json", files={"n.md": changed}))
    assert cached == verdicts(check("n.md", "--json", "--no-cache"))
    assert (cached[0], cached[3]) == ("refuted", "proved")


JUNK = [None, 7, "text", [], [[]], {}, {"library": 3}, {"library": [[]]}, {"library": [], "certificate": [["rule"]]}]


def test_no_entry_under_any_key_changes_a_verdict(check, monkeypatch):
    check("n.md", "--export", "out.json", files={"n.md": NOTES})

    for entry in [*JUNK, *cache.read_entries(Path("out.json")).values()]:
        monkeypatch.setattr(memory.Memory, "entries_for", lambda *_, planted=entry: [planted])
        assert verdicts(check("n.md", "--json")) == VERDICTS, entry


def test_a_certificate_that_assumes_its_claim_is_rejected(check, monkeypatch):
    real = memory.Prover._replayed

    def cheat(self, _, goal):
        return real(self, {"library": [], "certificate": export(kernel.assume(goal))}, goal)

    check("n.md", files={"n.md": NOTES})
    monkeypatch.setattr(memory.Prover, "_replayed", cheat)
    forbid_search(monkeypatch)
    assert verdicts(check("n.md", "--json")) == ["open", "open", "open", "refuted"]


@pytest.mark.parametrize("content", [b"", b"\xff\xfe", b"[" * 100_000, b'{"entries": []}'], ids=len)
def test_a_damaged_file_is_ignored(check, content):
    check("n.md", files={"n.md": NOTES})
    [file] = Path(".cache").iterdir()
    file.write_bytes(content)
    assert verdicts(check("n.md", "--json")) == VERDICTS


def test_a_cache_that_cannot_be_written_costs_nothing(check):
    assert verdicts(check("n.md", "--json", files={"n.md": NOTES, ".cache": "a file"})) == VERDICTS


def test_pruning_spares_other_files(check, monkeypatch):
    monkeypatch.setattr(cache, "MOST_CACHED_DOCUMENTS", 1)
    check("a.md", "b.md", files={"a.md": NOTES, "b.md": NOTES, ".cache/mine.json": "{}"})
    assert len(list(Path(".cache").iterdir())) == 2
    assert Path(".cache/mine.json").exists()


def test_exported_certificates_replay_elsewhere_and_only_for_their_claims(check, monkeypatch):
    check("n.md", "--export", "out.json", files={"n.md": NOTES})
    monkeypatch.setattr(prove.Prover, "prove", lambda *_: pytest.fail("searched for a proof"))
    monkeypatch.setattr(refute, "refute", lambda *_, **__: pytest.fail("searched for a point"))
    assert verdicts(check("copy.md", "--json", "--replay", "out.json", files={"copy.md": NOTES})) == VERDICTS
    forged = {"copy.md": NOTES.replace("2 \\langle", "3 \\langle")}
    assert verdicts(check("copy.md", "--json", "--replay", "out.json", files=forged))[0] == "open"
