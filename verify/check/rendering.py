"""A diagnostic as lines for a terminal (`as_text`) or as a GitHub annotation (`as_annotation`)."""

from collections.abc import Callable
from itertools import groupby

from verify.check.diagnostics import Diagnostic
from verify.terminal import printable

_WIDTH = 100
Style = Callable[[str, str], str]


def _plain(text: str, role: str) -> str:
    return text


def as_text(diagnostic: Diagnostic, source: str | None = None, style: Style = _plain) -> str:
    """`source` is the line pointed at. `style` may colour a piece by its role: a severity, `place` or `frame`."""
    place = diagnostic.place
    where = style(printable(f"{place.file}:{place.line}:{place.column}:"), "place")
    code = style(printable(diagnostic.code) + ":", diagnostic.severity)
    lines = [f"{where} {code} {_one_line(diagnostic.message)}"]
    if source is not None:
        excerpt, column = _excerpt(source, place.column - 1)
        margin = f"{place.line:>5} |"
        lines.append(f"{style(margin, 'frame')} {excerpt}")
        lines.append(f"{style('|'.rjust(len(margin)), 'frame')} {' ' * column}{style('^', diagnostic.severity)}")
    rows = _rows(diagnostic)
    width = max((len(label) for label, _ in rows), default=0) + 1
    lines += (f"    {style((label + ':').ljust(width), 'frame')} {text}" for label, text in rows)
    return "\n".join(lines)


def as_annotation(diagnostic: Diagnostic) -> str:
    place = diagnostic.place
    fields = {"file": place.file.replace("\\", "/"), "line": place.line, "col": place.column, "title": diagnostic.code}
    escaped = (printable(str(value)).translate({37: "%25", 44: "%2C", 58: "%3A"}) for value in fields.values())
    lines = [_one_line(diagnostic.message), *(f"{label}: {text}" for label, text in _rows(diagnostic))]
    level = "notice" if diagnostic.severity == "note" else diagnostic.severity
    properties = ",".join(f"{name}={value}" for name, value in zip(fields, escaped, strict=True))
    return f"::{level} {properties}::" + "%0A".join(line.replace("%", "%25") for line in lines)


def _rows(diagnostic: Diagnostic) -> list[tuple[str, str]]:
    """The step, then the details. The values of a point share a line if they fit on one."""
    rows = [("step", diagnostic.step)] if diagnostic.step else []
    for label, details in groupby(diagnostic.details, key=lambda detail: detail.label):
        texts = [detail.text for detail in details]
        together = ",  ".join(texts)
        fits = label in ("at", "inferred") and len(together) <= _WIDTH
        rows += ((label, text) for text in ([together] if fits else texts))
    return [(label, _one_line(text)) for label, text in rows]


def _one_line(text: str) -> str:
    return printable(" ".join(line.strip() for line in text.replace("\t", " ").split("\n")))


def _excerpt(line: str, column: int) -> tuple[str, int]:
    """As much of the line as fits around the column, and where the column then is."""
    line = line.replace("\t", " ")
    start = max(0, min(column - _WIDTH // 2, len(line) - _WIDTH))
    before = ("…" if start else "") + printable(line[start:column])
    after = printable(line[column : start + _WIDTH]) + ("…" if start + _WIDTH < len(line) else "")
    return before + after, len(before)
