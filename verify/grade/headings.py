"""Which part of a submission answers which problem. Entry: `answers_in`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from verify.grade.texts import Section, Text
from verify.grade.titles import problem_key
from verify.read.pieces import Mark, Math, Piece, Word
from verify.read.sentences import Sentence, keyword, sentences

_LONE_TITLE = re.compile(
    r"^(?:\\noindent|\\item|[ \t]|#+|[*_]{1,3}|\\(?:textbf|paragraph|subparagraph)\*?\{|\{\\bf )*"
    r"(?P<title>(?:(?:solution|answer)s? (?:to|of|for) )?(?:problem|question|exercise|task|q)[ ~]*\d+(?:\.\d+)*[a-z]?)"
    r"(?:[ ~]*\(\d+ points?\))?(?:[.:)]|[*_}]|[ \t]*$)+",
    re.IGNORECASE | re.MULTILINE,
)
_OWN_HEADING = re.compile(r"solution|answer|proof|case|step|base|induct|conclu|lemma|claim|part|check", re.IGNORECASE)


@dataclass
class Division:
    """`answers` has None for a problem with no heading. `strays` are headings that may have been meant for one."""

    answers: list[list[Piece] | None]
    strays: list[str]


def _with_problem_headings(text: Text) -> list[Piece]:
    """The pieces, with a heading for each line that is plainly one, however it is marked up."""
    headed = {piece.start for piece in text.pieces if isinstance(piece, Mark) and piece.kind == "heading"}
    pieces, environments = [], 0
    titles = list(_LONE_TITLE.finditer(text.expanded.text))[::-1]
    for piece in text.pieces:
        while titles and titles[-1].end() <= piece.start:
            titles.pop()
        if isinstance(piece, Mark) and piece.environment and piece.title in ("Problem", "Question", "Exercise"):
            environments += not piece.closes
            numbered = re.match(r"\s*\{(\d+)\}", text.expanded.text[piece.end : piece.end + 8])
            title = numbered[1] if numbered else piece.name if re.search(r"\d", piece.name) else str(environments)
            piece = Mark("item" if piece.closes else "heading", piece.start, piece.end, title)
        elif titles and titles[-1].start() <= piece.start and isinstance(piece, Word):
            if titles[-1].start() in headed:
                continue
            headed.add(titles[-1].start())
            piece = Mark("heading", *titles[-1].span(), titles[-1]["title"])
        pieces.append(piece)
    return pieces


def _shared(text: Text, sections: Sequence[Section]) -> list[Piece]:
    """The keyword sentences of what stands before the first problem."""
    found = (item for section in sections for item in sentences(section.pieces, text.expanded.text))
    kept = (item for item in found if isinstance(item, Sentence) and item.maths and keyword(item))
    return [piece for sentence in kept for piece in (*sentence.items, Mark("item", sentence.end, sentence.end))]


def answers_in(text: Text, names: Sequence[str]) -> Division:
    positions = {problem_key(name): position for position, name in enumerate(names)}
    division = Division([None] * len(names), [])
    opening: list[Section] = []
    current: int | None = None
    parent, level = "", 0.0
    for section in text.sections(_with_problem_headings(text)):
        title, own = section.heading.title, problem_key(section.heading.title)
        key = next((key for key in (own, problem_key(f"{parent} {title}")) if key in positions), "")
        # Below a problem's heading, `### 1. Base case` or `### Solution 2` numbers a part of that answer.
        inner = current is not None and (section.heading.level or 0) > level and not _LONE_TITLE.match(title)
        if own[:1].isdigit() and not inner:
            parent = title if own.isdigit() else parent
            current, level = positions.get(own, positions.get(own.rstrip("abcdefgh"))), section.level
            division.strays += [title] if current is None and f"{own}a" not in positions else []
        elif key and not key.replace(".", "").isdigit():
            current, level = positions[key], section.level
        elif current is not None and not inner and not _OWN_HEADING.match(title):
            division.strays.append(title)
        if current is not None:
            division.answers[current] = [*(division.answers[current] or _shared(text, opening)), *text.flat([section])]
        elif not any(division.answers):
            opening.append(section)
    if any(isinstance(piece, Math) and piece.display for section in opening for piece in section.pieces):
        division.strays.append("the text before the first problem")
    return division
