import shutil
import subprocess
from pathlib import Path

import pytest

from verify.check import check_file

FOLDER = Path(__file__).parent


@pytest.fixture(scope="session")
def notes():
    return check_file(FOLDER / "notes.md")


@pytest.fixture(scope="session")
def latex_notes():
    return check_file(FOLDER / "notes.tex")


@pytest.fixture
def pdflatex(tmp_path):
    """Compiles a document, and fails on any error."""
    program = shutil.which("pdflatex") or pytest.skip("pdflatex is not installed")

    def compiled(source):
        (tmp_path / "report.tex").write_text(source, encoding="utf-8")
        command = [program, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "report.tex"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
        log = run.stdout.decode("utf-8", "replace")
        assert run.returncode == 0, log[-1500:]
        return log

    return compiled
