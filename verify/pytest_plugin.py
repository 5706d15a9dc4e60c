"""Documents as tests, one for each step. Every pytest run loads this module, so it imports nothing until one is met."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from verify.check.findings import Findings
    from verify.check.running import Request
    from verify.terms.statements import Step, Unread

_LONGEST_NAME = 70
_CROSS_CHECK = "cross-check"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("verify_documents", "Patterns of documents to check, relative to the root folder.", type="args")
    parser.addini("verify_preamble", "Files whose macros every document may use.", type="paths")
    parser.getgroup("verify").addoption(
        "--verify-cross-check", "--cross-check", action="store_true", help="Also attack each proved step."
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> DocumentFile | None:
    if file_path.suffix == ".py" or not (parent.session.isinitpath(file_path) or _is_listed(file_path, parent.config)):
        return None
    from verify.read import SUFFIXES

    return DocumentFile.from_parent(parent, path=file_path) if file_path.suffix.lower() in SUFFIXES else None


def _is_listed(path: Path, config: pytest.Config) -> bool:
    from fnmatch import fnmatch

    patterns = config.getini("verify_documents")
    if not patterns or not path.is_relative_to(config.rootpath):
        return False
    name = path.relative_to(config.rootpath).as_posix()
    # A star matches across folders already, and `a/**/b` should match `a/b` too.
    globs = (pattern.replace("**/", "*").removeprefix("./").rstrip("/") for pattern in patterns)
    return any(fnmatch(name, glob) or fnmatch(name, f"{glob}/*") for glob in globs)


class DocumentFile(pytest.File):
    """Collecting only reads the document. It is checked, whole, when the first of its steps runs."""

    def collect(self) -> Iterator[StepItem]:
        from verify.check.document import steps_in
        from verify.read import ReadError, read_file

        try:
            self.document = read_file(self.path, preamble=self._request.preamble)
        except ReadError as error:
            raise self.CollectError(str(error)) from None
        seen: Counter[str] = Counter()
        for number, step in enumerate(steps_in(self.document.items)):
            name = _name(step)
            seen[name] += 1
            name += f" #{seen[name]}" * (seen[name] > 1)
            yield StepItem.from_parent(self, name=name, number=number, line=step.place.line)

    @cached_property
    def _request(self) -> Request:
        from verify.check.running import Request

        cache = getattr(self.config, "cache", None)
        return Request(
            preamble=tuple(self.config.getini("verify_preamble")),
            cross_check=self.config.getoption("verify_cross_check"),
            cache=cache.mkdir("verify") if cache else None,
        )

    @cached_property
    def findings(self) -> Findings:
        from verify.check.running import examine_document

        return examine_document(self.document, self._request)


def _name(step: Step | Unread) -> str:
    from verify.check.edits import conclusion_of
    from verify.terminal import printable
    from verify.terms import printing
    from verify.terms.statements import Step

    text = printable(printing.text(conclusion_of(step.formula)[1]) if isinstance(step, Step) else step.text)
    # pytest gives brackets and double colons a meaning of their own in an id.
    text = text.translate(str.maketrans("[]:", "()∶"))
    return f"line {step.place.line}: " + (text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…")


class StepItem(pytest.Item):
    def __init__(self, *, number: int, line: int, **others: Any) -> None:
        super().__init__(**others)
        self.number, self.line = number, line

    def runtest(self) -> None:
        from verify.check.rendering import as_text

        assert isinstance(self.parent, DocumentFile)
        findings = self.parent.findings
        step = findings.steps[self.number]
        self.user_properties.append(("verdict", step["verdict"]))
        if attack := step.get("cross_check"):
            self.user_properties.append((_CROSS_CHECK, attack["summary"]))
        if not step["passed"]:
            place = step["file"], step["line"], step["column"]
            said = [
                as_text(item, findings.source_of(item))
                for item in findings.diagnostics
                if item.code == "error"
                or (item.step and (item.place.file, item.place.line, item.place.column) == place)
            ]
            pytest.fail("\n\n".join(said), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.line - 1, f"{self.path.name}, line {self.line}"


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    if config.getoption("verify_cross_check"):
        terminalreporter.section(_CROSS_CHECK)
        for report in terminalreporter.getreports("passed"):
            for name, value in report.user_properties:
                if name == _CROSS_CHECK:
                    terminalreporter.line(f"{report.nodeid}  ({value})")
