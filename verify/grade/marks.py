"""Marks as plain data: what a worker sends back, and what the output folder keeps."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

Outcome = Literal["full", "slip", "partial", "none"]


@dataclass(frozen=True)
class Finding:
    """A mistake or a doubt. Findings with one `key` are the same finding, however each student spelt it."""

    key: str
    message: str
    line: int = 0
    text: str = ""
    latex: str = ""


@dataclass
class ProblemMark:
    """`score` is the checker's, and provisional while there are `doubts`. `working` is the answer as HTML."""

    name: str
    score: float
    max_score: float
    outcome: Outcome
    summary: str
    mistakes: list[Finding] = field(default_factory=list)
    doubts: list[Finding] = field(default_factory=list)
    working: str = ""

    @classmethod
    def unmarked(cls, name: str, max_score: float, reason: str) -> ProblemMark:
        return cls(name, 0, max_score, "none", f"Not marked: {reason}.", doubts=[Finding(reason, reason)])

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> ProblemMark:
        findings = {kind: [Finding(**item) for item in data[kind]] for kind in ("mistakes", "doubts")}
        return cls(**{**data, **findings})


@dataclass(frozen=True)
class Origin:
    """Whose file it is. `system` and `id` are set for a course system's download; `digest` names the file's content."""

    student: str
    file: str
    digest: str
    name: str = ""
    system: Literal["", "canvas", "moodle"] = ""
    id: str = ""
    late: bool = False


@dataclass
class Graded:
    """One file, marked against the assignment whose digest is `assignment`. `doubts` concern the file as a whole."""

    origin: Origin
    assignment: str
    problems: list[ProblemMark]
    doubts: list[Finding] = field(default_factory=list)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Graded:
        problems = [ProblemMark.from_json(problem) for problem in data["problems"]]
        return cls(Origin(**data["origin"]), data["assignment"], problems, [Finding(**item) for item in data["doubts"]])


def rounded(score: float) -> float:
    """Two decimals, and a whole number as an int so that it prints without a point."""
    score = round(float(score), 2)
    return int(score) if score == int(score) else score
