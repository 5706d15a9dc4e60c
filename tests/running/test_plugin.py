import os
import subprocess
import sys

import pytest

NOTES = r"""Let $a, b \in \mathbb{R}$.
$$(a + b)^2 = a^2 + 2ab + b^2 \ge 0$$
$$a^2 = a$$
<!-- verify: expect refuted -->
$$a = b$$
"""


@pytest.fixture
def run_pytest(tmp_path):
    (tmp_path / "notes" / "deep").mkdir(parents=True)
    (tmp_path / "notes" / "deep" / "a.md").write_text(NOTES)
    (tmp_path / "README.md").write_text(NOTES)
    (tmp_path / "pytest.ini").write_text("[pytest]\n")

    def run(*arguments):
        command = [sys.executable, "-m", "pytest", "-p", "verify.pytest_plugin", *arguments]
        settings = {"PYTHONUTF8": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        return subprocess.run(command, cwd=tmp_path, env=os.environ | settings, capture_output=True, encoding="utf-8")

    return run


def test_a_named_document_is_a_test_for_each_step(run_pytest):
    shown = run_pytest("README.md", "--cross-check").stdout
    assert "1 failed, 3 passed" in shown
    assert "README.md:3:7: refuted" in shown
    assert "tightest ratio" in shown


def test_an_id_selects_its_step(run_pytest):
    assert "1 failed in" in run_pytest("README.md::line 3: a² = a", "-p", "no:cacheprovider").stdout


def test_the_setting_collects_documents_under_xdist(run_pytest):
    shown = run_pytest("-o", "verify_documents=notes/**/*.md", "-p", "xdist.plugin", "-n", "1").stdout
    assert "1 failed, 3 passed" in shown


def test_other_projects_are_left_alone(run_pytest, tmp_path):
    (tmp_path / "test_own.py").write_text("import sys\ndef test(): assert 'verify.read' not in sys.modules")
    assert " 1 passed in" in run_pytest().stdout


def test_a_file_that_cannot_be_read_is_an_error_without_a_traceback(run_pytest, tmp_path):
    (tmp_path / "README.md").write_bytes(b"\xff\xfe")
    run = run_pytest("README.md")
    assert run.returncode == 2
    assert "not UTF-8" in run.stdout and "ReadError" not in run.stdout
