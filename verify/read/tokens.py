"""Cuts a formula into tokens, one spelling for each symbol. Entry: `tokenize`.

A token's `kind` is `number`, `name`, `relation`, `say` (a word of prose), `reason`, `unknown`, or the symbol itself.
"""

from __future__ import annotations

import re
import unicodedata

from verify.read import spellings as spelt
from verify.read.errors import MAX_DIGITS, MAX_FORMULA, MAX_NESTING, Misread
from verify.read.masks import CLOSE, FILLER, OPEN

_SUPER, _SUB = ("".join(map(chr, table)) for table in (spelt.SUPERSCRIPTS, spelt.SUBSCRIPTS))
_TOKEN = re.compile(
    rf"(?:[\s{FILLER}\u200b\u2061\u2062]|{OPEN}[^{CLOSE}\n]*{CLOSE}?)*+"
    r"(?:(?P<letters>[a-zA-Z]+)"
    r"|(?P<number>[0-9]+(?:\{,\}[0-9]{3})*(?:\.[0-9]+)?|(?<![\w})\]|.])\.[0-9]+)"
    rf"|(?P<script>[{_SUPER}]+|[{_SUB}]+)"
    r"|(?P<symbol>\\[a-zA-Z]+|\\.|\.\.\.|<=>|[<>:=]=|=:|=>|&[a-z]{2,3};|.))",
    re.S,
)
_ARGUMENT = re.compile(rf"[\s{FILLER}*]*(\\[a-zA-Z]+|\\.|.)", re.S)
_BRACES = re.compile(r"\\.|[{}]", re.S)
_ROW_SPACE = re.compile(r"\*?\[\s*-?[\d.]+\s*[a-z]{2}\s*\]")
_SWITCH = re.compile(r"\s*\\(rm|it|sf|bf|cal)\b")
_DECORATION = re.compile(r"\\[a-zA-Z]+|\\.|[{}~\s]")
_PHRASE = re.compile(
    r"\$(?P<math>[^$]*)\$|(?P<connective>"
    + "|".join(re.escape(words) for words in sorted(spelt.CONNECTING_WORDS, key=len, reverse=True))
    + r")(?![\w-])|(?P<word>\\?[^\W_]+)|(?P<mark>[(\[,])"
)
_REASON_WORDS = re.compile(r"(by|since|because|using|from|as|due|see|via|of|def|definition)\b", re.I)


class Token:
    """A group has its contents as `kids`. `side` is -1 for a bar known to open and 1 for one known to close."""

    __slots__ = ("kind", "text", "start", "end", "kids", "spaced", "side")

    def __init__(self, kind: str, text: str, start: int, end: int, kids: list[Token] | None = None) -> None:
        self.kind, self.text, self.start, self.end = kind, text, start, end
        self.kids = kids or []
        self.spaced = False
        self.side = 0


def word_name(word: str) -> str:
    return word if len(word) == 1 else f"\\text{{{word}}}" if " " in word else f"\\operatorname{{{word}}}"


def tokenize(text: str, start: int, end: int) -> list[Token]:
    lexer = _Lexer(text)
    lexer.scan(start, end, 0)
    return lexer.tokens


class _Lexer:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens: list[Token] = []
        self.spaced = False
        self.side = 0

    def add(self, kind: str, text: str, start: int, end: int) -> None:
        token = Token(kind, text, start, end)
        token.spaced, token.side, self.spaced, self.side = self.spaced, self.side, False, 0
        self.tokens.append(token)

    def scan(self, at: int, end: int, depth: int) -> None:
        if depth > MAX_NESTING:
            raise Misread(f"nested more than {MAX_NESTING} deep", "Name a part of it with Define.", at)
        while match := _TOKEN.match(self.text, at, end):
            group = match.lastgroup or "symbol"
            text, (start, at) = match[group], match.span(group)
            if len(self.tokens) > MAX_FORMULA:
                raise Misread(f"longer than {MAX_FORMULA:,} symbols", "Split it into several displays.", start)
            if group == "letters":
                self.letters(text, start)
            elif group == "number":
                self.number(text, start, at)
            elif group == "script":
                self.script(text, start, at)
            else:
                at = self.symbol(text, start, at, end, depth)

    def letters(self, text: str, start: int) -> None:
        if text in spelt.BARE_WORDS or (len(text) > 4 and text[1:].islower() and re.search("[aeiou].*[aeiou]", text)):
            self.word(text, start, start + len(text))
        else:
            for offset, letter in enumerate(text[: MAX_FORMULA + 1], start):
                self.add("name", letter, offset, offset + 1)

    def number(self, text: str, start: int, end: int) -> None:
        if len(text) > MAX_DIGITS:
            raise Misread(f"a number of more than {MAX_DIGITS:,} digits", "Write it as a power.", start)
        if re.match(r"[eE]-?[0-9]", self.text[end : end + 3]):
            raise Misread("this may be a power of ten or the number e", "Write 10^{-3}, or put a space before e.", end)
        self.add("number", text.replace("{,}", ""), start, end)

    def script(self, text: str, start: int, end: int) -> None:
        raised = text[0] in _SUPER
        plain = text.translate(spelt.SUPERSCRIPTS if raised else spelt.SUBSCRIPTS)
        self.add("^" if raised else "_", text, start, end)
        self.add("{", "{", start, end)
        for token in tokenize(plain, 0, len(plain)):
            self.add(token.kind, token.text, start, end)
        self.add("}", "}", start, end)

    def word(self, word: str, start: int, end: int) -> None:
        if word.replace(" ", "") in spelt.OPERATORS:
            self.add(spelt.OPERATORS[word.replace(" ", "")], word, start, end)
        else:
            self.add("name", word_name(word), start, end)

    def argument(self, at: int, end: int) -> tuple[int, int, int]:
        """Where a command's argument starts and ends, and where the formula goes on."""
        match = _ARGUMENT.match(self.text, at, end)
        if match is None:
            raise Misread("a command lacks its argument", "Give it one in braces.", at - 1)
        if match[1] == "{":
            return match.end(), *self.closing(match.end(), end)
        if match[1] in spelt.FONTS or match[1] in spelt.UPRIGHT:
            inner = _ARGUMENT.match(self.text, match.end(), end)
            after = match.end() if not inner else self.closing(inner.end(), end)[1] if inner[1] == "{" else inner.end()
            return match.start(1), after, after
        return match.start(1), match.end(), match.end()

    def closing(self, at: int, end: int) -> tuple[int, int]:
        depth = 1
        for brace in _BRACES.finditer(self.text, at, end):
            depth += (brace[0] == "{") - (brace[0] == "}")
            if depth == 0:
                return brace.span()
        raise Misread("this { is never closed", "Add the missing }.", at - 1)

    def symbol(self, text: str, start: int, at: int, end: int, depth: int) -> int:
        side = self.side
        if side and text in (".", "<", ">"):
            self.side = 0
            if text != ".":
                self.add("\\langle" if text == "<" else "\\rangle", text, start, at)
        elif text == "{" and (switch := _SWITCH.match(self.text, at, end)):
            last, after = self.closing(at, end)
            command = f"\\{switch[1]}" if switch[1] in ("bf", "cal") else "\\mathrm"
            self.styled(command, start, switch.end(), last, after, depth)
            return after
        elif text in spelt.SYMBOLS:
            self.side = side or (text in ("\\lvert", "\\rvert")) * (1 if text[1:2] == "r" else -1)
            self.add(spelt.SYMBOLS[text], text, start, at)
            if text == "\\\\" and (space := _ROW_SPACE.match(self.text, at, end)):
                return space.end()
        elif text in spelt.NAMES:
            self.add("name", spelt.NAMES[text], start, at)
        elif text in spelt.RELATIONS:
            self.relation(spelt.RELATIONS[text], start, at)
        elif text in spelt.SPACES:
            self.spaced = True
        elif text in spelt.OPENING or text in spelt.CLOSING:
            self.side = -1 if text in spelt.OPENING else 1
        elif text not in spelt.IGNORED:
            return self.command(text, start, at, end, depth)
        return at

    def relation(self, text: str, start: int, end: int) -> None:
        before = self.tokens[-1] if self.tokens else None
        if before and (before.text, text) in (("\\not", "="), ("\\not", "\\in"), (":", "=")):
            self.tokens.pop()
            text, start = ":=" if before.text == ":" else "\\ne" if text == "=" else "\\notin", before.start
        self.add("relation", text, start, end)

    def command(self, text: str, start: int, at: int, end: int, depth: int) -> int:
        if text in spelt.FONTS or text in spelt.ACCENTS or text in spelt.UPRIGHT or text in spelt.TEXT:
            first, last, at = self.argument(at, end)
            self.styled(text, start, first, last, at, depth)
        elif text in spelt.DROPPED_WITH_ARGUMENT:
            at = self.argument(at, end)[2]
        elif text in ("\\tag", "\\hspace", "\\intertext", "\\shortintertext", "\\begin", "\\end"):
            first, last, at = self.argument(at, end)
            inside = self.text[first:last].strip().rstrip("*")
            self.add({"\\hspace": "gap", "\\begin": "begin", "\\end": "end"}.get(text, "reason"), inside, start, at)
            if text == "\\begin" and inside in ("array", "alignat", "alignedat", "subarray"):
                at = self.argument(at, end)[2]
            if text.endswith("intertext"):
                self.add("\\\\", text, start, at)
        elif text in ("\\underbrace", "\\overbrace"):
            first, last, at = self.argument(at, end)
            self.braced(first, last, depth)
            label = _ARGUMENT.match(self.text, at, end)
            at = self.argument(label.end(), end)[2] if label and label[1] in "_^" else at
        elif text in ("\\overset", "\\stackrel", "\\underset"):
            at = self.stacked(text, at, end, depth)
        elif text == "\\substack":
            first, last, at = self.argument(at, end)
            count = len(self.tokens)
            self.braced(first, last, depth)
            for token in self.tokens[count:]:
                token.kind = "," if token.kind == "\\\\" else token.kind
        elif text in ("\\_", "\\*"):
            self.add(text[1], text, start, at)
        else:
            self.other(text, start, at)
        return at

    def other(self, text: str, start: int, end: int) -> None:
        """Letters pasted from a PDF or a word processor come in mathematical italic or bold."""
        plain = unicodedata.normalize("NFKC", text)
        title = unicodedata.name(text, "") if len(text) == 1 else ""
        if ("ITALIC" in title or "BOLD" in title or text == "ℎ") and (plain in spelt.NAMES or plain.isascii()):
            name = spelt.NAMES.get(plain, plain)
            self.add("name", f"\\mathbf{{{name}}}" if "BOLD" in title else name, start, end)
        else:
            self.add("unknown", text, start, end)

    def braced(self, first: int, last: int, depth: int) -> None:
        self.add("{", "{", first, first)
        self.scan(first, last, depth + 1)
        self.add("}", "}", last, last + 1)

    def stacked(self, command: str, at: int, end: int, depth: int) -> int:
        label_start, label_end, at = self.argument(at, end)
        first, last, at = self.argument(at, end)
        self.scan(first, last, depth + 1)
        top, label = self.tokens[-1] if self.tokens else None, self.text[label_start:label_end]
        if top and top.kind in ("relation", "implies", "iff"):
            top.text = ":=" if top.text == "=" and re.search(r"def\W*$|Delta|triangle", label) else top.text
        else:
            self.add("_" if command == "\\underset" else "^", command, label_start, label_start)
            self.braced(label_start, label_end, depth)
        return at

    def styled(self, command: str, start: int, first: int, last: int, after: int, depth: int) -> None:
        inside = self.text[first:last]
        word = _DECORATION.sub("", inside)
        if command in spelt.UPRIGHT and word.isascii() and word.isalpha() and word not in spelt.CONNECTING_WORDS:
            self.word(word, start, after)
        elif command in spelt.TEXT or (command in spelt.UPRIGHT and word in spelt.CONNECTING_WORDS):
            self.prose(start, first, last, after, depth)
        elif command in spelt.FONTS and len(word) > 2 and word == inside and word.isalpha():
            self.word(word, start, after)
        else:
            count = len(self.tokens)
            self.scan(first, last, depth + 1)
            if command not in spelt.UPRIGHT:
                self.decorate(command, self.tokens[count:], start, after)

    @staticmethod
    def decorate(command: str, tokens: list[Token], start: int, end: int) -> None:
        """`\\bar{x_t}` is `\\bar{x}_t`: what follows a script mark keeps its own type."""
        style = spelt.FONTS.get(command) or spelt.ACCENTS[command]
        marks = [number for number, token in enumerate(tokens) if token.kind in ("_", "^", "'")]
        head = [token for token in tokens[: marks[0] if marks else None] if token.kind not in ("{", "}")]
        if not head or (style != "\\mathbf" and (len(head) > 1 or head[0].kind not in ("name", "number"))):
            raise Misread(f"{command} goes over one letter", f"Write {command}{{x}}.", start)
        for token in head:
            if token.kind == "name" or (token.kind == "number" and token.text == "1" and len(head) == 1):
                token.kind, token.text = "name", f"{style}{{{token.text}}}"
        tokens[0].start, tokens[-1].end = start, end

    def prose(self, start: int, first: int, last: int, after: int, depth: int) -> None:
        inside = " ".join(self.text[first:last].replace("~", " ").replace("\\ ", " ").split())
        parts = list(_PHRASE.finditer(self.text[first:last].lower()))
        after_is = any(token.kind == "is" for token in self.tokens[-8:])
        if (
            re.fullmatch(r"[a-zA-Z]+(?:[ -][a-zA-Z]+){0,2}", inside)
            and not after_is
            and not _REASON_WORDS.match(inside)
            and not parts[0]["connective"]
        ):
            self.word(inside, start, after)
            return
        if inside in (".", ",", ";"):
            self.add(inside, inside, start, after)
            return
        for part in parts:
            if part["math"] is not None:
                self.scan(first + part.start("math"), first + part.end("math"), depth + 1)
            elif part[0] == ",":
                self.add(",", ",", start, after)
            else:
                self.add(spelt.CONNECTING_WORDS.get(part[0], "say"), part[0], start, after)
