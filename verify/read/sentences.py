"""Gathers pieces into sentences, and finds the keyword that a sentence starts with. Entry: `sentences`, `keyword`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from verify.read.pieces import Mark, Math, Piece, Word
from verify.read.spellings import word_set

Item = Word | Math

KEYWORDS = {
    **dict.fromkeys(("let", "fix", "find"), "let"),
    **dict.fromkeys(("assume", "suppose"), "assume"),
    **dict.fromkeys(("define", "set"), "define"),
    "choose": "choose",
}
_LEAD_INS = word_set("""
    now first second next also again further furthermore moreover finally then so we and here similarly in addition
    additionally for convenience simplicity let's us will , : throughout instead base case inductive induction step
    hypothesis the otherwise
""")
_CONCLUSIONS = word_set("then hence thus therefore so we show prove note observe which since because")
_FULL_STOP = re.compile(
    r"(?<!\\right)(?<!\.\.)\.(?:\s|\}|\\[,;\\ ]|\\end\{\w+\*?\}|\\(?:label|tag)\{[^{}]*\}|\\[a-z]+)*$"
)


@dataclass
class Sentence:
    items: list[Item]
    in_comment: bool = False

    @property
    def start(self) -> int:
        return self.items[0].start

    @property
    def end(self) -> int:
        return self.items[-1].end

    @property
    def maths(self) -> list[Math]:
        return [item for item in self.items if isinstance(item, Math)]


class Keyword(NamedTuple):
    """`position` is that of the keyword among the items. Only a `strict` one must be understood."""

    role: str
    position: int
    strict: bool


def sentences(pieces: list[Piece], text: str, in_comment: bool = False) -> Iterator[Sentence | Mark]:
    items: list[Item] = []
    for number, piece in enumerate(pieces):
        last = items[-1] if items else None
        if isinstance(piece, Mark):
            after = next((other for other in pieces[number + 1 : number + 6] if not isinstance(other, Mark)), None)
            if last and piece.kind == "paragraph" and _runs_on(last, after):
                continue
            interrupts = piece.kind == "comment" and last and not keyword(Sentence(items))
            if items and not (interrupts and not any(isinstance(item, Math) and item.display for item in items)):
                yield Sentence(items, in_comment)
                items = []
            yield from sentences(piece.pieces, text, True) if piece.kind == "comment" else [piece]
            continue
        if last and isinstance(piece, Word) and piece.capital:
            new_line = "\n" in text[last.end : piece.start] and piece.text in KEYWORDS
            if new_line or (isinstance(last, Math) and (last.display or piece.text in (*KEYWORDS, "then"))):
                yield Sentence(items, in_comment)
                items = []
        items.append(piece)
        if (piece.text in ".?!" and not text[piece.end : piece.end + 1].islower()) or (
            isinstance(piece, Math) and _FULL_STOP.search(text, max(piece.first, piece.last - 120), piece.last)
        ):
            if len(items) > 1 or isinstance(piece, Math):
                yield Sentence(items, in_comment)
            items = []
    if items:
        yield Sentence(items, in_comment)


def _runs_on(last: Item, after: Item | None) -> bool:
    """Markdown sets a display off with blank lines, in the middle of a sentence too."""
    if isinstance(after, Math):
        return after.display
    return isinstance(last, Math) and last.display and after is not None and not after.capital


def keyword(sentence: Sentence) -> Keyword | None:
    items = sentence.items
    ranging = False
    for position, item in enumerate(items[:12]):
        word = item.text
        following = items[position + 1].text if position + 1 < len(items) else ""
        if word in KEYWORDS and following not in ("us", "me"):
            if (word in ("set", "find") and position and items[position - 1].text == "the") or (
                word == "find" and position
            ):
                return None
            if not sentence.maths and not sentence.in_comment and KEYWORDS[word] != "assume":
                return None
            return Keyword(KEYWORDS[word], position, (position == 0 and word != "find") or sentence.in_comment)
        ranging = ranging or word == "for"
        if word not in _LEAD_INS and word != "let" and not (ranging and word in ("$", "all", "each", "every", "any")):
            return None
    return None


def conclusion(items: list[Item], start: int) -> int:
    """Where a keyword sentence stops setting the context: at "then", say, or at a display that nothing leads into."""
    first = next((number for number in range(start, len(items)) if isinstance(items[number], Math)), len(items))
    finding = items[start].text == "find"
    for position in range(start + 1, len(items)):
        item, before = items[position], items[position - 1]
        following = items[position + 1].text if position + 1 < len(items) else ""
        if position <= first:
            continue
        if item.text == "we" and "for" in (items[start + 1].text, items[start + 2].text):
            continue
        if item.text in _CONCLUSIONS or (item.text == "to" and following in ("get", "obtain", "see", "find")):
            return position
        if item.text in KEYWORDS and before.text in ("and", ",", ";", "also") and item.text != "find":
            return position
        if finding and (
            item.text in ("such", "with", "satisfying", "s.t.") or (isinstance(item, Math) and item.display)
        ):
            return position
        if isinstance(item, Math) and item.display:
            leader = items[position - 2] if before.text in (",", ":", ";") else before
            if isinstance(leader, Math) and not leader.display:
                return position
    return len(items)
