"""The teacher's own marks, in a TOML file that grading reads and never rewrites. Entry: `read_overrides`, `append`."""

import json
import math
import tomllib
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from verify.files import write_whole
from verify.grade.errors import GradeError

VERSION = 1
FILE_NAME = "overrides.toml"
_OPENING = f"""\
# Marks set by hand. Grading reads this file and never rewrites it; `verify override` adds to its end.
# Of two entries for one student and problem, the later one counts.
#
# [[override]]
# student = "s01"
# problem = "Problem 2"            # leave out to settle the whole submission
# score = 3.5                      # leave out to confirm the checker's mark
# comment = "Shown to the student."
# submission = "0123456789abcdef"  # from marks.csv; the entry is flagged if the student's file changes

version = {VERSION}
"""


@dataclass(frozen=True)
class Override:
    student: str
    problem: str = ""
    score: float | None = None
    comment: str = ""
    submission: str = ""


def start(path: Path) -> None:
    if not path.exists():
        write_whole(path, _OPENING)


def append(path: Path, override: Override) -> None:
    start(path)
    given = {key: value for key, value in vars(override).items() if value not in ("", None)}
    # JSON's strings and numbers are TOML's too, but for DEL.
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}".replace("\x7f", "") for key, value in given.items()]
    write_whole(path, path.read_bytes() + "\n".join(["", "[[override]]", *lines, ""]).encode())


def read_overrides(path: Path) -> list[Override]:
    if not path.exists():
        return []
    try:
        data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise GradeError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise GradeError(f"{path}: {error}") from None
    if "version" not in data:
        raise GradeError(f"{path}: the line `version = {VERSION}` must stand before the first override")
    if data["version"] != VERSION:
        raise GradeError(f"{path}: version {data['version']!r} is not known; this program reads version {VERSION}")
    entries = data.get("override", [])
    if set(data) - {"version", "override"} or not isinstance(entries, list):
        raise GradeError(f"{path}: each entry must start with the line [[override]]")
    return [_override(entry, f"{path}: override {number}") for number, entry in enumerate(entries, 1)]


def _override(entry: Any, place: str) -> Override:
    known = [field.name for field in fields(Override)]
    if not isinstance(entry, dict) or "student" not in entry:
        raise GradeError(f'{place}: it needs a line `student = "..."`')
    for key, value in entry.items():
        if key not in known:
            raise GradeError(f"{place}: `{key}` is not one of {', '.join(known)}")
        if key == "score" and (type(value) not in (int, float) or not 0 <= value < math.inf):
            raise GradeError(f"{place}: the score must be a number of at least 0 without quotes, not {value!r}")
        if key != "score" and type(value) not in (str, int):
            raise GradeError(f"{place}: `{key}` must be text in double quotes")
    texts = {key: str(value).strip() for key, value in entry.items() if key != "score"}
    return Override(score=entry.get("score"), **texts)
