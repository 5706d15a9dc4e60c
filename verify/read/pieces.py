"""Cuts Markdown or LaTeX into words, mathematics and marks of structure. Entry: `Scanner.scan`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from verify.read.errors import Misread
from verify.read.masks import CLOSE, FILLER, OPEN
from verify.read.spellings import word_set
from verify.read.tokens import Token

_THEOREMS = "Theorem|Lemma|Proposition|Corollary|Claim|Axiom|Fact"
_BOLD = r"(?:[*_]{1,3}|\\(?:textbf|textit|emph|textsc|paragraph)\*?\{|\{\\(?:bf|it|em|sc)\s+|<(?:b|strong|em|i)>)"
_UNBOLD = r"(?:[*_]{1,3}|\}|</(?:b|strong|em|i)>)"
_NUMBER = r"(?:[ ~]+(?:[A-Z]\.?)?[0-9]+(?:\.[0-9]+)*[a-z]?|[ ~]+[A-Z]\b)"
_NAME = r"\((?P<name>(?:[^()\n]|\([^()\n]{0,80}\)){1,200})\)"
OPENER = re.compile(
    rf"(?P<bold>{_BOLD})?(?P<title>(?P<word>{_THEOREMS}|Problem|Exercise|Question|Definition|Example|Remark){_NUMBER}?"
    rf"|Proof(?: sketch| of [^.:*\n}}]{{1,60}}?(?:\.[0-9]+)*)?)"
    rf"(?P<shut>[.:]?{_UNBOLD})?(?: *{_NAME})?(?P<stop> ?[.:](?![0-9]))?(?:{_UNBOLD}(?P<late>[.:])?)?"
)
_DISPLAYS = "equation|align|gather|multline|eqnarray|displaymath|flalign|alignat|dmath|aligned|split"
# A condition in single letters that lost its dollar signs, as in "such that x.y = 0".
_BARE_SIDE = r"[-|(]{0,3}[A-Za-z0-9](?:(?:[|)]{0,3}(?:[.^_]| ?[-+/] ?)[|(]{0,3}[A-Za-z0-9])|[0-9]){0,12}[|)]{0,3}"
_COMMON = (
    rf"(?P<comment>{OPEN})"
    rf"|(?P<math>\$\$|\$|\\\[|\\\(|\\begin\{{(?P<display>(?:{_DISPLAYS})\*?)\}}(?:\{{\d\}})?)"
    r"|(?P<environment>\\(?P<edge>begin|end)\{(?P<kind>[^{}\n]{1,40})\})"
    r"|(?P<section>\\(?P<depth>part|chapter|section|subsection|subsubsection)\*?\s*(?:\[[^\]\n]{0,200}\])?\{)"
    r"|(?P<qed>∎|□|■|◻|\\(?:Box|qed|blacksquare|square)(?![a-zA-Z])|\bQED\b|\bQ\.E\.D\.)"
    rf"|(?P<opener>{_BOLD}?\b(?=(?:{_THEOREMS}|Proof|Problem|Exercise|Question|Definition|Example|Remark)(?![a-z])))"
    r"|(?P<paragraph>\n[ \t]*(?=\n))"
    r"|(?P<item>\\(?:item|STATE|State)(?![a-zA-Z]))"
    r"|(?P<aside>\\(?:[a-zA-Z]*(?:label|ref)|cite[a-z]*|footnote|caption|includegraphics|[vh]space|title|author|date"
    r"|documentclass|todo|marginpar)\*?(?:\[[^\]\n]{0,200}\])?\{)"
    r"|(?P<link>(?<=Use )`[^`\n]+`|\]\([^()\s]{1,500}\))"
    rf"|(?P<bare>(?:(?<=such that )|(?<=[iI]f )|(?<=where )){_BARE_SIDE} [=<>≤≥≠] {_BARE_SIDE}(?=[,;]|\.\s| then| and))"
    r"|(?P<skipped>\\[a-zA-Z]+|\\.|</?[a-z]{1,10}(?: [^<>\n$]{0,200})?/?>|&[a-z]{2,6};)"
    r"|(?P<word>(?:i\.e|e\.g|s\.t|w\.r\.t|w\.l\.o\.g|cf|[eE]qs?|Fig|vs|resp)\.|[^\W\d_]+(?:['’][a-z]+)?|\d+(?:\.\d+)*"
    r"|[.?!,:;])"
)
_MARKDOWN = (
    r"(?P<heading>^ {0,3}(?P<hashes>#{1,6})[ \t]+(?P<headline>[^\n]*))"
    r"|(?P<underlined>^(?P<overline>[A-Z][^\n$]{0,200})\n(?P<rule>={3,}|-{3,})[ \t]*$)"
    r"|(?P<numbered>(?<=\n\n)(?P<numbers>\d+(?:\.\d+)+) [A-Z][^\n.$]{0,80}(?=\n\n))"
    r"|(?P<division>^:{3,}[^\n]*)"
    r"|(?P<bullet>^[ \t]*(?:[-*+]|\d{1,2}[.)])[ \t]+)|"
)
_PATTERNS = {"markdown": _MARKDOWN + _COMMON, "latex": _COMMON}
_CLOSERS = {"$$": "$$", "$": "$", "\\[": "\\]", "\\(": "\\)"}
_DEPTHS = {"part": -1, "chapter": 0, "section": 1, "subsection": 2, "subsubsection": 3}
_ENVIRONMENTS = {
    **dict.fromkeys(word_set("theorem thm lemma lem proposition prop prp corollary cor claim fact"), "theorem"),
    **dict.fromkeys(word_set("definition defn def dfn assumption algorithm algorithmic conjecture cnj"), "definition"),
    **dict.fromkeys(word_set("example exm exercise exr problem question"), "example"),
    **{word: word for word in ("proof", "axiom")},
}
_MARKER = re.compile(r"\s*(skip|expect\s+(refuted|conditional))\b", re.I)
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_QED = re.compile(r"(?:\\(?:Box|qed|blacksquare|square)(?![a-zA-Z])|[∎□])[\s}.]*$")
_LABEL = re.compile(r"\n\n((?:(?:[Rr]egret|[Ll]oss)[ =]*){1,2})\s*(?<!\n\n)\Z")
_BRACE = re.compile(r"\\.|[{}]", re.S)
_OPTION = re.compile(r"[ \t]*\[((?:[^\[\]\n]|\[[^\[\]\n]*\]){0,300})\]")
_KRAMDOWN = re.compile(r"\$\$[^$\n]+\$\$,? [a-z]|\b(?:Let|Fix) \$\$[^$\n]+\$\$")
_LONE_DOLLAR = re.compile(r"(?<![$\\])\$(?!\$)")


class Word(NamedTuple):
    """A word in lower case, or a punctuation mark."""

    text: str
    start: int
    end: int
    capital: bool = False


@dataclass(eq=False)
class Math:
    """`first` and `last` bound what is inside the delimiters. `marker` is `skip`, `refuted` or `conditional`."""

    start: int
    end: int
    first: int
    last: int
    display: bool
    marker: str = ""
    failure: Misread | None = None
    tokens: list[Token] | None = None
    text = "$"


@dataclass
class Mark:
    """`kind` is heading, paragraph, item, qed or comment, or what opens or (`closes`) an environment."""

    kind: str
    start: int
    end: int
    title: str = ""
    name: str = ""
    level: float | None = None
    environment: bool = False
    closes: bool = False
    pieces: list[Piece] = field(default_factory=list)


Piece = Word | Math | Mark


def _plain(title: str) -> str:
    return " ".join(re.sub(rf"\\label\{{[^}}]*\}}|\{{#[^}}]*\}}|\\bfseries|[*{FILLER}]|#+\s*$", "", title).split())


class Scanner:
    def __init__(self, text: str, format: str, theorems: Mapping[str, str]) -> None:
        self.text, self.latex, self.theorems = text, format == "latex", theorems
        self.pattern = re.compile(_PATTERNS[format], re.M)
        self.kramdown = not self.latex and not _LONE_DOLLAR.search(text) and bool(_KRAMDOWN.search(text))
        self.marker = ""
        self.divisions: list[str] = []
        self._absent: set[str] = set()

    def scan(self, at: int, end: int) -> list[Piece]:
        pieces: list[Piece] = []
        while match := self.pattern.search(self.text, at, end):
            kind, start, at = match.lastgroup, match.start(), match.end()
            if kind == "word":
                pieces.append(Word(match[0].lower().replace("’", "'"), start, at, match[0][0].isupper()))
            elif kind == "math":
                at = self._math(match, end, pieces)
            elif kind == "bare":
                pieces.append(Math(start, at, start, at, False))
            elif kind == "comment":
                at = self._comment(start, end, pieces)
            elif kind == "opener":
                at = self._opener(match, end, pieces)
            elif kind == "link":
                pieces.append(Word("<link>", start + 1 + (match[0][0] == "]"), at - 1))
            elif kind in ("paragraph", "item", "bullet", "qed"):
                pieces.append(Mark("item" if kind == "bullet" else kind, start, at))
            elif kind == "aside":
                at = self._closing_brace(at, end)
            elif kind != "skipped":
                at = self._structure(match, end, pieces)
        return pieces

    def _closing_brace(self, at: int, end: int) -> int:
        depth = 1
        for brace in _BRACE.finditer(self.text, at, min(end, at + 3000)):
            depth += (brace[0] == "{") - (brace[0] == "}")
            if depth == 0:
                return brace.end()
        return at

    def _comment(self, start: int, end: int, pieces: list[Piece]) -> int:
        stop = re.compile(f"[{CLOSE}\n]" if self.latex else CLOSE).search(self.text, start, end)
        last = stop.start() if stop else end
        marker = _MARKER.match(self.text, start + 1, last)
        if marker:
            self.marker = (marker[2] or marker[1]).lower()
        elif pieces and isinstance(pieces[-1], Mark) and pieces[-1].kind == "comment" and _continues(pieces[-1]):
            pieces[-1].pieces += self.scan(start + 1, last)
        else:
            pieces.append(Mark("comment", start, last, pieces=self.scan(start + 1, last)))
        return last

    def _find(self, closer: str, at: int, end: int) -> int:
        while closer not in self._absent and (found := self.text.find(closer, at, end)) >= 0:
            before = self.text[max(found - 9, at) : found]
            if (len(before) - len(before.rstrip("\\"))) % 2 == 0 or closer == "$$":
                return found
            at = found + 1
        if end == len(self.text):
            self._absent.add(closer)
        return -1

    def _math(self, match: re.Match[str], end: int, pieces: list[Piece]) -> int:
        text, (start, first) = self.text, match.span()
        closer = _CLOSERS.get(match[0]) or f"\\end{{{match['display']}}}"
        display = closer not in ("$", "\\)")
        last = self._find(closer, first, min(end, first + 200_000) if first + 200_000 < end else end)
        broken = last >= 0 and _BLANK_LINE.search(text, first, last)
        if broken and display and not re.search(r"(?m)^#|^[A-Z][a-z]+ [a-z$]|^\\section", text[first:last]):
            broken = None
        price = closer == "$" and not self.latex and text[first : first + 1].isdecimal()
        if price and (last < 0 or broken or text[last + 1 : last + 2].isdecimal() or text[last + 1 : last + 2] == "$"):
            return first
        if last < 0 or broken:
            line_end = text.find("\n", first + 1, end)
            last = end if line_end < 0 else line_end
            failure = Misread(f"this {match[0]} is never closed", f"Add the missing {closer}.", start)
            pieces += [Math(start, last, first, last, display, failure=failure), Word(".", last, last)]
            return last
        after = last + len(closer)
        if closer == "$$" and self.kramdown:
            line = text[text.rfind("\n", 0, start) + 1 : start] + text[after : after + 200].partition("\n")[0]
            display = "\n" in text[first:last] or not any(map(str.isalpha, line))
        for comment in re.finditer(OPEN, text[first:last]) if display else ():
            self._comment(first + comment.start(), last, pieces)
        if display and (label := _LABEL.search(text, max(start - 40, 0), start)):
            # Conversion from PDF leaves the words that start a formula outside it.
            start = first = label.start(1)
            while pieces and pieces[-1].start >= start:
                pieces.pop()
        ended = _QED.search(text, max(first, last - 40), last)
        if not ended or text[first : ended.start()].replace("\\hfill", "").strip():
            pieces.append(Math(start, after, first, last, display, self.marker if display else ""))
            self.marker = "" if display else self.marker
        if ended:
            pieces.append(Mark("qed", last, after))
        return after

    def _opener(self, found: re.Match[str], end: int, pieces: list[Piece]) -> int:
        """ "Lemma 2." opens a statement only where it is set off, and is otherwise a reference to one."""
        start = found.start()
        match = OPENER.match(self.text, start, end)
        line = self.text[max(start - 200, 0) : start].rstrip(" \t" + FILLER).removesuffix("\\noindent").rstrip(" ")
        fresh = not pieces or not isinstance(pieces[-1], Word) or pieces[-1].text in ".?!"
        if match and fresh and (match["bold"] or not line or line[-1] in "\n>-"):
            stopped = match["stop"] or match["late"] or (match["shut"] or "")[:1] in (".", ":")
            alone = not self.text[match.end() : match.end() + 100].partition("\n")[0].strip()
            lower = re.match(r",| +[a-z]", self.text[match.end() : match.end() + 5])
            if stopped or alone or (match["bold"] and not lower):
                pieces.append(self._statement(match, start, match.end()))
                return match.end()
        word = re.compile(r"[A-Za-z]+").match(self.text, found.end(), end)
        pieces += [Word(word[0].lower(), *word.span(), True)] if word else []
        return word.end() if word else found.end() + 1

    @staticmethod
    def _statement(match: re.Match[str], start: int, end: int) -> Mark:
        word, title, name = (match["word"] or "proof").lower(), match["title"].replace("~", " "), match["name"] or ""
        if word in ("problem", "exercise", "question"):
            return Mark("heading", start, end, f"{title} ({name})" if name else title)
        return Mark(_ENVIRONMENTS.get(word, "paragraph"), start, end, title, name)

    def _structure(self, match: re.Match[str], end: int, pieces: list[Piece]) -> int:
        kind, (start, at) = match.lastgroup, match.span()
        if kind == "environment":
            word = self.theorems.get(match["kind"], match["kind"]).strip().rstrip("*")
            option = _OPTION.match(self.text, at, end) if match["edge"] == "begin" else None
            at = option.end() if option else at
            role = _ENVIRONMENTS.get(word.lower()) or _ENVIRONMENTS.get(match["kind"].rstrip("*"), "item")
            name = _plain(option[1]) if option else ""
            pieces.append(Mark(role, start, at, word.title(), name, environment=True, closes=match["edge"] == "end"))
        elif kind == "division":
            named = re.search(r"[#.]([a-z]+)", match[0])
            closes = not match[0].strip(": \t")
            role = _ENVIRONMENTS.get(named[1], "item") if named else "item"
            role = (self.divisions.pop() if self.divisions else "item") if closes else role
            self.divisions += [] if closes else [role]
            pieces.append(Mark(role, start, at, role.title(), environment=True, closes=closes))
        elif kind == "section":
            first, at = at, self._closing_brace(at, end)
            pieces.append(Mark("heading", start, at, _plain(self.text[first : at - 1]), level=_DEPTHS[match["depth"]]))
        elif self.divisions and self.divisions[-1] == "theorem" and pieces and isinstance(pieces[-1], Mark):
            pieces[-1].name = _plain(match["headline"] or "")
        else:
            title = _plain(match["headline"] or match["overline"] or match[0].lstrip("#"))
            level = len(match["hashes"] or "") or (1 + (match["rule"][0] == "-") if match["rule"] else 0)
            pieces.append(Mark("heading", start, at, title, level=level or match["numbers"].count(".") + 1))
        return at


def _continues(comment: Mark) -> bool:
    """Whether a comment line stops in the middle of its sentence."""
    return bool(comment.pieces) and isinstance(comment.pieces[-1], Word) and comment.pieces[-1].text != "."
