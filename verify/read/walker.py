"""Walks through a document's sentences and marks, opening and closing its blocks. Entry: `Walker.walk`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from verify.read.context import Reading
from verify.read.errors import MAX_NESTING, Misread
from verify.read.keywords import Keywords, names_among
from verify.read.pieces import OPENER, Mark, Math, Word
from verify.read.properties import NOUNS
from verify.read.prose import Prose
from verify.read.scope import Frame, introduced
from verify.read.sentences import KEYWORDS, Item, Sentence, conclusion, keyword
from verify.terms import Term
from verify.terms.statements import Block, Declaration, Definition, Document, Hypothesis, Import

_LABEL = re.compile(r"\d+(\.\d+)*|[ivx]{1,4}|[a-e]|one|two|three")
_PROBLEM = re.compile(r"(problem|exercise|question)\b", re.I)


@dataclass
class Opened:
    """`kind` is that of the mark that opened a block. An `environment` ends only at its own end mark."""

    kind: str
    start: int
    level: float = 0
    environment: bool = False


class Walker:
    """`borrow` reads the document that a `Use` sentence names."""

    def __init__(self, reading: Reading, borrow: Callable[[str, int], Document]) -> None:
        self.reading, self.scope, self.borrow = reading, reading.scope, borrow
        self.keywords, self.prose = Keywords(reading), Prose(reading, self._place)
        self.opened: list[Opened] = []
        self.defining = 0
        # The latest theorems, for a proof that does not follow its statement at once.
        self.stated: list[Frame] = []
        self.ended_theorem = self.awaits_case = False
        self.before_fixing: Frame | None = None
        self.fixed_from = 0

    def _place(self) -> str:
        kind = self.opened[-1].kind if self.opened else ""
        return "definition" if self.defining else {"axiom": "theorem", "case": "proof"}.get(kind, kind)

    def walk(self, events: Iterable[Sentence | Mark]) -> None:
        for event in events:
            if isinstance(event, Mark):
                self._mark(event)
            else:
                if self.ended_theorem and (event.maths or event.in_comment):
                    self._close_while(event.start, lambda top: top.kind in ("theorem", "axiom"))
                self._sentence(event)
        self._close_while(len(self.reading.text.text), lambda top: True)

    def _open(self, kind: str, mark: Mark, block_kind: str = "", level: float = 0) -> None:
        self.keywords.flush()
        if len(self.opened) >= MAX_NESTING:
            self._close(mark.start)
        place = self.reading.text.place(mark.start, mark.end)
        self.scope.enter(Block(block_kind or kind, mark.title, place, mark.name))  # type: ignore[arg-type]
        self.opened.append(Opened(kind, mark.start, level, mark.environment))
        self.prose.claims.last = None

    def _close(self, end: int) -> None:
        self.keywords.flush()
        top = self.opened.pop()
        frame = self.scope.leave(
            keep_informal=top.kind == "heading" and not _PROBLEM.match(self.scope.frame.block.title)
        )
        frame.block.place = self.reading.text.place(top.start, max(end, top.start + 1))
        if top.kind == "theorem" and not any(isinstance(item, Block) for item in frame.block.items):
            self.stated = [*self.stated[-20:], frame]
        elif top.kind == "heading":
            self.stated = [frame for frame in self.stated if self._reaches(frame)]
        self.prose.claims.last, self.ended_theorem, self.before_fixing = None, False, None

    def _reaches(self, frame: Frame) -> bool:
        """Whether all that a theorem took from its surroundings is still in scope."""
        return all(map(self.scope.holds, {symbol.variable for symbol in frame.symbols.values()} - _own(frame)))

    def _close_while(self, end: int, test: Callable[[Opened], bool]) -> None:
        self.keywords.flush()
        while self.opened and test(self.opened[-1]):
            self._close(end)

    def _mark(self, mark: Mark) -> None:
        kind = mark.kind
        if kind == "heading":
            self._heading(mark)
        elif kind == "definition":
            self.defining = max(self.defining + (-1 if mark.closes else 1), 0) if mark.environment else -1
        elif kind == "paragraph":
            self.defining = max(self.defining, 0)
            self.prose.informal.forget()
        elif kind == "qed" and any(top.kind == "proof" and not top.environment for top in self.opened):
            self._end("proof", mark.end)
        elif kind == "qed" and self._place() == "theorem" and not self.opened[-1].environment:
            self._close(mark.end)
        elif mark.closes and kind != "item":
            self._end(kind, mark.end)
        elif kind == "proof":
            self._proof(mark)
        elif kind in ("theorem", "axiom") or (kind == "example" and mark.environment):
            self._close_statements(mark.start)
            self._open(kind, mark, "section" if kind == "example" else kind)

    def _close_statements(self, end: int) -> None:
        self.defining = max(self.defining, 0)
        self._close_while(end, lambda top: top.kind != "heading" and (not top.environment or self.ended_theorem))

    def _end(self, kind: str, end: int) -> None:
        depth = max((n for n, top in enumerate(self.opened) if top.kind == kind), default=None)
        if depth is None:
            return
        self._close_while(end, lambda top: len(self.opened) > depth + (kind == "theorem"))
        self.ended_theorem = kind == "theorem"
        if kind == "proof" and self.opened and self.opened[-1].kind == "theorem":
            self._close(end)

    def _heading(self, mark: Mark) -> None:
        opener = OPENER.fullmatch(mark.title)
        word = (opener["word"] or "Proof") if opener else ""
        if word == "Proof" and self._place() == "theorem":
            self._proof(mark)
            return
        if mark.title.lower().startswith("case ") and self._place() == "proof":
            self._case(mark)
            return
        self._close_while(mark.start, lambda top: top.kind != "heading")
        self.defining, level = 0, mark.level
        if level is None:
            titles = [frame.block.title for frame in self.scope.frames[1:]]
            peers = [top.level for top, title in zip(self.opened, titles, strict=True) if _PROBLEM.match(title)]
            level = peers[-1] if peers else (self.opened[-1].level if self.opened else 1) + 0.5
        self._close_while(mark.start, lambda top: top.level >= level)
        self._open("heading", mark, "section", level)
        if opener and word in ("Theorem", "Lemma", "Proposition", "Corollary", "Claim"):
            self._open("theorem", replace(mark, title=opener["title"], name=opener["name"] or ""))

    def _proof(self, mark: Mark) -> None:
        self.defining = 0
        if self._place() != "theorem" or self.opened[-1].kind == "axiom":
            self._close_statements(mark.start)
            wanted = (mark.name or mark.title).lower().removeprefix("proof of ").rstrip(". ")
            named = [frame for frame in self.stated if frame.block.title.lower() == wanted]
            statement = next(reversed(named or self.stated), None)
            self._open("theorem", replace(mark, title=statement.block.title if statement else mark.title, name=""))
            if statement:
                self.stated.remove(statement)
                self._restate(statement)
        self.ended_theorem = False
        self._open("proof", mark)

    def _restate(self, statement: Frame) -> None:
        frame = self.scope.frame
        own = _own(statement)
        frame.symbols.update({key: symbol for key, symbol in statement.symbols.items() if symbol.variable in own})
        frame.ranges.update(statement.ranges)
        frame.suspicions = tuple(dict.fromkeys((*frame.suspicions, *statement.suspicions)))
        for item in statement.block.items:
            if isinstance(item, Declaration | Definition | Hypothesis):
                self.scope.emit(replace(item))

    def _case(self, mark: Mark) -> None:
        self._close_while(mark.start, lambda top: top.kind == "case")
        frame, before = self.scope.frame, self.before_fixing
        if before and self._place() == "proof":
            # An assumption about one index ends at the next case, so what followed it becomes a case of its own.
            local = frame.block.items[self.fixed_from :]
            frame.block.items[self.fixed_from :] = [Block("case", "", local[0].place, items=local)]
            frame.symbols, frame.ranges, self.before_fixing = before.symbols, before.ranges, None
        self._open("case", mark)
        self.awaits_case = True

    def _sentence(self, sentence: Sentence) -> None:
        items = sentence.items
        if sentence.in_comment != self.scope.in_comment:
            self.keywords.flush()
            self.scope.in_comment = sentence.in_comment
        if items[0].text == "case" and len(items) > 1 and (items[1].text == "$" or _LABEL.fullmatch(items[1].text)):
            count = 1 if items[1].text == "$" else 2
            self._case(
                Mark(
                    "case",
                    sentence.start,
                    items[count - 1].end,
                    self.reading.text.written(sentence.start, items[count - 1].end),
                )
            )
            items = items[count:]
            while items and items[0].text in ".:,":
                items = items[1:]
            if not items:
                return
        if self.awaits_case:
            self.awaits_case = False
            items = self._case_condition(items)
        while items:
            items = self._part(Sentence(items, sentence.in_comment))

    def _case_condition(self, items: list[Item]) -> list[Item]:
        first = items[0].text in ("if", "when")
        math = items[first] if len(items) > first else None
        if not isinstance(math, Math) or (math.display and not first):
            return items
        end = first + 1
        while end + 1 < len(items) and items[end].text in ("and", "or") and items[end + 1].text == "$":
            end += 2
        self.keywords.read("assume", items[first:end], math.start, True)
        rest = items[end:]
        return rest[1:] if rest and rest[0].text in ".:," else rest

    def _part(self, sentence: Sentence) -> list[Item]:
        """Reads as far as one keyword reaches, and returns the rest."""
        items, found = sentence.items, keyword(sentence)
        links = [item for item in items if item.text == "<link>"]
        if items[0].text == "use" and (links := [w for w in links if self._text(w).endswith((".md", ".tex"))]):
            self._use(sentence, links)
        elif not sentence.in_comment and self._fixes(items):
            pass
        elif found:
            end = conclusion(items, found.position)
            ranges = next((items[n : found.position] for n in range(found.position) if items[n].text == "for"), [])
            ranges = ranges if any(isinstance(item, Math) for item in ranges) else []
            self._keyword(found.role, [*ranges, *items[found.position + 1 : end]], sentence.start, found.strict)
            if end < len(items) and items[end].text not in KEYWORDS:
                self.keywords.flush()
                self.prose.read(items[end:], claiming=items[found.position].text == "find" and found.position == 0)
                return []
            return items[end:]
        elif sentence.in_comment and not any(math.display for math in sentence.maths) and items[0].text != "then":
            advice = "Start it with Let, Assume, Define, Choose or Use, or write skip or expect refuted."
            failure = Misread("this comment starts with no keyword", advice, sentence.start)
            self.keywords.flush()
            self.keywords.fail(failure, sentence.start, sentence.end, names_among(items, self.reading.text.text), True)
        else:
            self.keywords.flush()
            self.prose.read(
                items, claiming=items[0].text in ("show", "prove") and not any(m.display for m in sentence.maths)
            )
        return []

    def _fixes(self, items: list[Item]) -> bool:
        """Reads "Fix a comparator u.", which leaves the reader to know where u lies."""
        named = [item for item in items[1:] if item.text not in NOUNS | {"."}]
        if items[0].text != "fix" or len(named) != 1:
            return False
        self.keywords.flush()
        return self.prose.informal.fix(self._text(named[0]).strip("$ ."))

    def _keyword(self, role: str, items: list[Item], start: int, strict: bool) -> None:
        watching = role == "assume" and bool(self.opened) and self.opened[-1].kind == "proof" and not self.before_fixing
        if watching:
            self.keywords.flush()
        frame = self.scope.frame
        before = Frame(frame.block, dict(frame.symbols), dict(frame.ranges)) if watching else None
        count = len(frame.block.items)
        understood = self.keywords.read(role, items, start, strict)
        if not understood and role == "let" and self.scope.doubts and not self.scope.in_comment:
            self.prose.salvage(items)
        if before and any(symbol.fixed and key not in before.symbols for key, symbol in frame.symbols.items()):
            self.before_fixing, self.fixed_from = before, count

    def _text(self, item: Item) -> str:
        return self.reading.text.text[item.start : item.end]

    def _use(self, sentence: Sentence, links: list[Word | Math]) -> None:
        self.keywords.flush()
        for link in links:
            try:
                document = self.borrow(self._text(link), link.start)
                self.scope.emit(Import(document, self.reading.text.place(sentence.start, sentence.end)))
            except Misread as failure:
                self.keywords.fail(failure, sentence.start, sentence.end, frozenset({""}), True)


def _own(frame: Frame) -> set[Term]:
    return {
        name for item in frame.block.items if isinstance(item, Declaration | Definition) for name in introduced(item)
    }
