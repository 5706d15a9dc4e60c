import pytest
from typer.testing import CliRunner

from verify.cli import app


@pytest.fixture
def check(tmp_path, monkeypatch):
    """Runs `verify check` in an empty folder, after writing the given files there."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("VERIFY_CACHE", str(tmp_path / ".cache"))

    def run(*arguments, files=None):
        for name, text in (files or {}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text.encode())
        return CliRunner().invoke(app, ["check", *arguments], catch_exceptions=False)

    return run
