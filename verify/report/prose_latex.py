"""The prose of a LaTeX source, as nodes. Entry: `read_latex`.

It knows the commands that lecture notes are set with, and numbers sections, theorems and equations as LaTeX would.
Any other command stays on the page as text.
"""

import re
import unicodedata
from collections import Counter
from dataclasses import replace

from verify.read.masks import CLOSE, FILLER, OPEN
from verify.read.source import Expanded
from verify.report.latex_commands import ACCENTS, LEVELS, SILENT, STYLES, SWITCHES, THEOREMS, TYPED, WORDS
from verify.report.nodes import MAX_DEPTH, Kind, Node, display, link, math, node, paragraphs, plain, walk, words
from verify.report.prose_markdown import FORMULA, MARKER, formula_in
from verify.terms.statements import Place

_TOKEN = re.compile(
    rf"{FORMULA}|\\(?P<edge>begin|end)\s*\{{(?P<block>[^{{}}]*)\}}|(?P<command>\\(?:[A-Za-z@]+\*?|.))"
    rf"|(?P<aside>{OPEN}[^\n{CLOSE}]*{CLOSE}?)|(?P<space>[\s{FILLER}]+)"
    rf"|[{{}}\[\]&$]|(?: ?[^\\${{}}\[\]&\s{OPEN}{FILLER}])+|.",
    re.S,
)
_HIDDEN = re.compile(
    r"\\begin\{(?P<name>verbatim|lstlisting|minted|comment|tikzpicture)\*?\}(?P<body>.*?)\\end\{(?P=name)\*?\}"
    r"|\\verb\*?(?P<edge>\S)(?P<code>.*?)(?P=edge)|\\(?P<kind>url|href)\{(?P<address>[^{}]*)\}|\\iffalse.*|%[^\n]*",
    re.S,
)
_NEW_THEOREM = re.compile(r"\\newtheorem(\*?)\s*\{([^{}]*)\}\s*(?:\[(\w+)\])?\s*\{([^{}]*)\}\s*(?:\[(\w+)\])?")
_INLINE = frozenset(("text", "math", "emphasis", "strong", "code", "link", "break", "aside", "display"))


def read_latex(expanded: Expanded, sources: dict[str, str]) -> list[Node]:
    """`sources` holds the text of each file, for what the checker's mask hides."""
    return _Reader(expanded, sources).read()


class _Reader:
    def __init__(self, expanded: Expanded, sources: dict[str, str]) -> None:
        self._expanded, self._sources, self._text = expanded, sources, expanded.text
        self._at, self._end, self._depth = 0, len(self._text), 0
        self._counts: Counter[str] = Counter()
        self._latest = ""
        self._labels: dict[str, str] = {}
        self._references: list[Node] = []
        self._open: list[str] = []
        # For each theorem-like environment: its title, the counter that it shares, and what that counts within.
        self._theorems = {name: (name.title(), name) for name in THEOREMS.split()}
        self._sectioned: set[str] = set()
        for star, name, shared, title, within in _NEW_THEOREM.findall("\n".join(sources.values())):
            self._theorems[name] = (title, "" if star else shared or name)
            self._sectioned.update([name] if within else [])

    def read(self) -> list[Node]:
        body = self._text.find(r"\begin{document}")
        front: list[Node] = []
        for command in ("title", "author", "date") if body >= 0 else ():
            if found := re.compile(rf"\\{command}\b").search(self._text, 0, body):
                self._at = found.end()
                front += (replace(part, place=self._place(found.start())) for part in self._command(command))
        self._at = max(body, 0)
        self._end = closing if (closing := self._text.find(r"\end{document}", self._at)) >= 0 else self._end
        blocks = self._blocks(front + self._run(""))
        for reference in self._references:
            reference.text = ", ".join(self._labels.get(key.strip(), key) for key in reference.text.split(","))
        return blocks

    def _place(self, start: int, end: int | None = None) -> Place:
        return self._expanded.place(start, start + 1 if end is None else end)

    def _blocks(self, parts: list[Node]) -> list[Node]:
        """Runs of text gathered into paragraphs. An empty paragraph among the parts marks the end of one."""
        blocks: list[Node] = []
        run: list[Node] = []
        for part in [*parts, Node("paragraph")]:
            if part.kind in _INLINE:
                run.append(part)
                continue
            place = next((inner.place for inner in run if inner.place and inner.text != " "), None)
            blocks += paragraphs(run, place) if place else []
            blocks += [part] if part.children or part.kind != "paragraph" else []
            run = []
        return blocks

    def _run(self, closer: str) -> list[Node]:
        """Everything up to the closer, which is a brace, a bracket or the name of an environment."""
        parts: list[Node] = []
        self._depth += 1
        while found := _TOKEN.match(self._text, self._at, self._end):
            self._at = found.end()
            if found[0] == closer or (found["edge"] == "end" and found["block"] == closer):
                break
            if found["edge"] == "end" and found["block"] in self._open:
                self._at = found.start()
                break
            if found["command"] and (style := SWITCHES.get(found[0][1:])) and closer == "}" and self._depth < MAX_DEPTH:
                self._at += self._text.startswith(" ", self._at)
                parts += self._styled(style, self._run(closer))
                break
            place = self._place(found.start())
            for part in [words(found[0])] if self._depth > MAX_DEPTH else self._token(found):
                part.place = part.place or place
                parts.append(part)
        self._depth -= 1
        return parts

    @staticmethod
    def _styled(style: Kind, parts: list[Node]) -> list[Node]:
        whole = all(part.kind in _INLINE for part in parts)
        return [Node(style, parts, place=parts[0].place)] if whole and parts else parts

    def _token(self, found: re.Match[str]) -> list[Node]:
        token = found[0]
        displayed, inline = formula_in(found)
        if displayed:
            return [self._display(displayed, found)]
        if inline:
            return [math(inline)]
        if found["space"]:
            return self._space(found)
        if found["aside"]:
            if MARKER.match(token[1:].rstrip(CLOSE)):
                return []
            self._at, outer, self._end = found.start() + 1, self._end, found.end() - token.endswith(CLOSE)
            inside = self._run("")
            self._at, self._end = found.end(), outer
            return self._styled("aside", inside)
        if found["edge"]:
            return self._environment(found["block"]) if found["edge"] == "begin" else []
        if found["command"]:
            return self._command(token[1:])
        if token in ("{", "}"):
            return self._run("}") if token == "{" else []
        if token == "&" and self._open[-1:] == ["tabular"]:
            return [Node("cell")]
        return [words(re.sub("---?|``?|''?|~", lambda typed: TYPED[typed[0]], token))]

    def _space(self, found: re.Match[str]) -> list[Node]:
        """White space, or something that the mask turned into white space."""
        parts = [Node("paragraph") if re.search(r"\n[ \t]*\n", found[0]) else words(" ")]
        if " " * 7 not in found[0]:
            return parts
        place = self._place(*found.span())
        written = self._sources.get(place.file, "")[place.start : place.end]
        for hidden in _HIDDEN.finditer(written):
            if hidden["name"] == "tikzpicture":
                parts.append(words("[figure]"))
            elif hidden["name"] not in (None, "comment"):
                parts.append(Node("verbatim", text=hidden["body"].strip("\n")))
            elif hidden["edge"]:
                parts.append(Node("code", text=hidden["code"]))
            elif hidden["kind"]:
                parts += link(
                    hidden["address"], self._argument() if hidden["kind"] == "href" else [words(hidden["address"])]
                )
        if len(parts) == 1:
            return parts
        spaced = [words(" ") if edge.isspace() else words("") for edge in (written[0], written[-1])]
        return [spaced[0], *parts[1:], parts[0] if parts[0].kind == "paragraph" else spaced[1]]

    def _opens(self, bracket: str) -> bool:
        if found := re.compile(rf"[ \t{FILLER}]*\n?[ \t]*\{bracket}").match(self._text, self._at, self._end):
            self._at = found.end()
        return found is not None

    def _option(self) -> list[Node]:
        return self._run("]") if self._opens("[") else []

    def _argument(self) -> list[Node]:
        return [part for part in self._run("}") if part.kind in _INLINE] if self._opens("{") else []

    def _key(self) -> str:
        """An argument that is a name and not prose."""
        found = re.compile(r"\s*\{([^{}]*)\}").match(self._text, self._at, self._end)
        self._at = found.end() if found else self._at
        return found[1] if found else plain(self._argument())

    def _display(self, latex: str, found: re.Match[str]) -> Node:
        block = display(latex, self._place(*found.span()))
        name = found["name"] or "*"
        several = name in ("align", "alignat", "flalign", "gather", "eqnarray")
        written = latex.split("\\\\") if several else [latex]
        for row, source in zip(block.children if several else block.children[-1:], written, strict=False):
            if (
                not row.text
                and (several or name in ("equation", "multline"))
                and not re.search(r"\\no(tag|number)", source)
            ):
                self._counts["equation"] += 1
                row.text = str(self._counts["equation"])
            self._labels.update(dict.fromkeys(re.findall(r"\\label\{([^{}]*)\}", source), row.text))
        return block

    def _heading(self, name: str) -> Node:
        self._option()
        level, title = LEVELS[name.rstrip("*")], self._argument()
        if not name.endswith("*"):
            self._counts[f"level {level}"] += 1
            for counter in [f"level {deeper}" for deeper in range(level + 1, 5)] + [*self._sectioned] * (level == 2):
                self._counts[counter] = 0
            self._latest = ".".join(str(self._counts[f"level {outer}"]) for outer in range(2, level + 1))
            title.insert(0, words(f"{self._latest}\u2002"))
        return Node("heading", title, number=level)

    def _command(self, name: str) -> list[Node]:
        bare = name.rstrip("*") or name
        if bare in LEVELS:
            return [self._heading(name)]
        if bare in STYLES:
            return [Node(STYLES[bare], self._argument())]
        if bare in WORDS:
            return [words(WORDS[bare])]
        if bare in SILENT:
            self._option()
            for _ in range(SILENT[bare]):
                self._key()
            return []
        if bare in ACCENTS and (
            letter := re.compile(r"\s*(?:\{\\?(\w)\}|(\w))").match(self._text, self._at, self._end)
        ):
            self._at = letter.end()
            return [words(unicodedata.normalize("NFC", (letter[1] or letter[2]) + ACCENTS[bare]))]
        match bare:
            case "title":
                self._option()
                return [Node("heading", self._argument(), number=1)]
            case "author" | "date" | "caption":
                return [Node("paragraph", [Node("emphasis", inside)])] if plain(inside := self._argument()) else []
            case "paragraph" | "subparagraph":
                return [Node("paragraph"), node("strong", *self._argument()), words(" ")]
            case "par":
                return [Node("paragraph")]
            case "\\" | "newline":
                self._option()
                return [Node("record" if self._open[-1:] == ["tabular"] else "break")]
            case "item" | "bibitem":
                label = self._option() + ([words(f"[{self._key()}]")] if bare == "bibitem" else [])
                return [Node("item"), *([Node("strong", label), words(" ")] if label else [])]
            case "texttt":
                return [Node("code", text=plain(self._argument()))]
            case "footnote":
                return [words(" ("), *self._argument(), words(")")]
            case "label":
                self._labels[self._key()] = self._latest
                return []
            case "ref" | "eqref" | "cref" | "Cref" | "autoref":
                self._references.append(reference := words(self._key()))
                return [words("("), reference, words(")")] if bare == "eqref" else [reference]
            case "cite" | "citep" | "citet" | "includegraphics":
                self._option()
                return [words(f"[{'figure: ' * (bare == 'includegraphics')}{self._key()}]")]
            case "ensuremath":
                return [math(self._key())]
        shown = re.compile(r"\d*(?:\{[^{}$]*\})*").match(self._text, self._at, self._end)
        assert shown is not None
        self._at = shown.end()
        return [Node("code", text=f"\\{name}{shown[0]}")]

    def _environment(self, name: str) -> list[Node]:
        bare, option, lead = name.rstrip("*"), self._option(), []
        if bare in ("tabular", "minipage", "thebibliography", "multicols"):
            self._key()
        elif bare in ("proof", "solution"):
            lead = [node("emphasis", *(option or [words(bare.title())]), "."), words(" ")]
        elif name in self._theorems or bare in self._theorems:
            title, counter = self._theorems.get(name) or (self._theorems[bare][0], "")
            if counter:
                self._counts[counter] += 1
                self._latest = f"{self._counts['level 2']}." * (counter in self._sectioned) + str(self._counts[counter])
                title += f" {self._latest}"
            lead = [node("strong", title, *([words(" ("), *option, words(")")] if option else []), "."), words(" ")]
        self._open.append(name)
        parts = self._run(name)
        self._open.pop()
        if bare == "tabular":
            records = [
                [Node("cell", cell) for cell in _cut(row, "cell")] for row in _cut(parts, "record", _INLINE | {"cell"})
            ]
            return [Node("table", [Node("record", cells) for cells in records if plain(cells).strip()])]
        if any(part.kind == "item" for part in parts):
            items = [
                Node("item", blocks, place=blocks[0].place)
                for run in _cut(parts, "item")
                if (blocks := self._blocks(run))
            ]
            return [Node("list", items, number=int(bare == "enumerate"))]
        if bare in ("quote", "quotation", "abstract"):
            return [Node("quote", self._blocks(parts))]
        if bare == "proof" and not any("∎" in part.text for part in walk(parts)):
            parts.append(Node("text", text=" ∎", place=self._place(self._at - 1)))
        while lead and parts and (parts[0].text == " " or (parts[0].kind == "paragraph" and not parts[0].children)):
            del parts[0]
        return [Node("paragraph"), *lead, *parts, Node("paragraph")]


def _cut(parts: list[Node], mark: Kind, kept: frozenset[str] | None = None) -> list[list[Node]]:
    runs: list[list[Node]] = [[]]
    for part in parts:
        if part.kind == mark:
            runs.append([])
        elif kept is None or part.kind in kept:
            runs[-1].append(part)
    return runs
