"""What marking one answer gives, and the wording of its mistakes and doubts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from verify.check.results import StepResult
from verify.grade.lines import Line
from verify.grade.marks import Finding, Outcome
from verify.grade.submissions import digest
from verify.grade.texts import Prose
from verify.terms import printing
from verify.terms.statements import Unread

_LONGEST_QUOTE = 400


@dataclass
class Assessment:
    """`roles` marks each step that `counted`, was a `slip`, or `carried` one on.

    `share` of the points, where it is given, replaces the fraction that goes with the outcome.
    """

    outcome: Outcome
    summary: str
    mistakes: list[Finding] = field(default_factory=list)
    doubts: list[Finding] = field(default_factory=list)
    results: list[StepResult] = field(default_factory=list)
    roles: dict[StepResult, str] = field(default_factory=dict)
    share: Fraction | None = None


def _key(*parts: str) -> str:
    return digest(" ".join(parts).encode())


def finding(line: Line, message: str) -> Finding:
    shown = printing.latex(line.relation.body)
    return Finding(_key(message, line.relation.key), message, line.place.line, line.text[:_LONGEST_QUOTE], shown)


def doubt_about(line: Line) -> Finding:
    if line.verdict == "conditional":
        return finding(line, "this holds wherever it is defined, which the problem does not ensure")
    return finding(line, "this was neither proved nor refuted")


def unread_doubt(result: StepResult) -> Finding:
    cause = result.statement.cause if isinstance(result.statement, Unread) else ""
    key = _key("unread", *result.text.split())
    return Finding(key, f"this was not understood: {cause}", result.line, result.text[:_LONGEST_QUOTE])


def prose_doubt(words: Sequence[Prose], message: str = "the argument is in prose, which is not checked") -> Finding:
    text = " ".join("".join(piece.written for piece in words).split())
    return Finding(_key(message, text), message, words[0].line, text[:_LONGEST_QUOTE])
