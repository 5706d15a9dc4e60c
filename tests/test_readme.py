"""The examples of the README and of docs/extending.md do what those pages say."""

import re
import subprocess
import sys
from pathlib import Path

from verify.check import check_text

ROOT = Path(__file__).parent.parent


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def test_the_first_document_gives_the_output_shown(tmp_path):
    (tmp_path / "notes.md").write_text(blocks("README.md", "markdown")[0], encoding="utf-8")
    command = [sys.executable, "-m", "verify", "check", "notes.md"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert (run.returncode, run.stdout) == (1, blocks("README.md", "text")[0])


def test_the_example_of_a_new_fact_is_proved():
    assert [step.verdict for step in check_text(blocks("docs/extending.md", "markdown")[0]).steps] == ["proved"] * 3


def test_every_link_between_pages_leads_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    prose = {page: re.sub(r"```.*?```|`.*?`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL) for page in pages}
    links = [(page, target) for page in pages for target in re.findall(r"\]\(([\w./-]+)[#)]", prose[page])]
    assert len(links) > 10
    assert [(page.name, target) for page, target in links if not (page.parent / target).exists()] == []
