"""Expands a document's own macros and inputs, as text, remembering where each piece came from. Entry: `Expander`."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from verify.read.errors import MAX_CHARACTERS, MAX_EXPANSION, MAX_FILES, ReadError
from verify.read.masks import FILLER, mask_latex
from verify.read.source import Chunk, Expanded, Source, load
from verify.read.spellings import word_set

_PIECE = re.compile(r"\\[a-zA-Z@]+|\\.|[{}\[\]*]|#\d|[^\\{}\[\]*#]+|.", re.S)
_COMMANDS = {"\\newcommand", "\\renewcommand", "\\providecommand", "\\DeclareRobustCommand"}
_DEFS = {"\\def", "\\gdef", "\\edef"}
_INPUTS = {"\\input", "\\include", "\\subfile"}
_PACKAGES = {"\\usepackage", "\\RequirePackage"}
_ENVIRONMENTS = {"\\newenvironment", "\\renewenvironment"}
_OTHERS = {"\\let", "\\DeclareMathOperator", "\\DeclarePairedDelimiter", "\\DeclarePairedDelimiterX", "\\newtheorem"}
_ACTIONS = _COMMANDS | _DEFS | _INPUTS | _PACKAGES | _ENVIRONMENTS | _OTHERS
_ANY_ACTION = re.compile("|".join(re.escape(action) for action in sorted(_ACTIONS)))
# Styles redefine these for their looks alone.
_PROTECTED = {
    f"\\{name}"
    for name in word_set(
        "begin end left right section subsection subsubsection chapter paragraph item label qed [ ] ( )"
    )
}
_PHYSICS = r"\newcommand\norm[1]{\left\|#1\right\|}\newcommand\abs[1]{\left|#1\right|}"
# Follows a command that `\let` copied before it had a definition, so that a later definition leaves it alone.
_PRIMITIVE = FILLER


@dataclass(frozen=True)
class Macro:
    body: tuple[str, ...]
    count: int = 0
    default: str | None = None
    paired: bool = False


def _text(chunks: list[Chunk]) -> str:
    return "".join(chunk.text for chunk in chunks)


def _pieces(text: str) -> tuple[str, ...]:
    return tuple(_PIECE.findall(text))


class Expander:
    """Opens no file unless it has a `root`, and then none outside it."""

    def __init__(self, root: Path | None) -> None:
        self.root = root.resolve() if root else None
        self.macros: dict[str, Macro] = {}
        self.theorems: dict[str, str] = {}
        self.included: dict[str, str] = {}
        self.missing: list[tuple[Chunk, str]] = []
        self._open: list[Path] = []
        self._folders: list[Path] = []
        self._pending: list[Chunk] = []
        self._files = self._length = 0

    def definitions(self) -> dict[str, str]:
        return {name: "".join(macro.body) for name, macro in self.macros.items() if name.startswith("\\")}

    def preamble(self, path: Path) -> None:
        """Learns the macros of a file, up to its `\\begin{document}`."""
        source = Source(str(path), load(path))
        self._file(path, source, mask_latex(source.text).partition("\\begin{document}")[0])

    def expand(self, source: Source, masked: str, path: Path | None) -> Expanded:
        if not self.macros and not _ANY_ACTION.search(masked):
            return Expanded([Chunk(masked, source, 0, len(masked))])
        return Expanded(self._file(path, source, masked) or [Chunk("", source, 0, 0)])

    def find(self, name: str, suffixes: tuple[str, ...], beside: Path | None = None) -> Path | None:
        if self.root is None:
            return None
        for folder in [beside] if beside else [*self._folders, self.root]:
            for candidate in (name, name + suffixes[0]):
                try:
                    path = folder / candidate
                    if path.suffix.lower() in suffixes and path.is_file() and path.resolve().is_relative_to(self.root):
                        return path
                except (OSError, ValueError):
                    continue
        return None

    def _file(self, path: Path | None, source: Source, masked: str) -> list[Chunk]:
        outer, depth = self._pending, len(self._open)
        if path:
            self._open.append(path.resolve())
            self._folders += [] if path.parent in self._folders else [path.parent]
        self._pending = [Chunk(match[0], source, *match.span()) for match in _PIECE.finditer(masked)][::-1]
        chunks = self._run()
        self._pending = outer
        del self._open[depth:]
        return chunks

    def _run(self) -> list[Chunk]:
        done: list[Chunk] = []
        pending, produced, furthest = self._pending, 0, -1
        while pending:
            chunk = pending.pop()
            name = chunk.text
            if name in ("\\begin", "\\end") and len(pending) > 2 and f"{name[1:]} {pending[-2].text}" in self.macros:
                name = f"{name[1:]} {_text(self._argument())}"
            elif name[0] != "\\":
                name = ""
            if name in self.macros:
                if chunk.verbatim and chunk.start > furthest:
                    produced, furthest = 0, chunk.start
                pieces = self._use(self.macros[name], chunk)
                produced += len(pieces) + 1
                self._length += sum(len(piece.text) + 1 for piece in pieces)
                if produced > MAX_EXPANSION or self._length > MAX_CHARACTERS:
                    raise ReadError(
                        f"{chunk.source.where(chunk.start)}: the macro {chunk.text} expands past the limit; "
                        "does it call itself?"
                    )
                pending += reversed(pieces)
            elif name in _ACTIONS:
                done += self._act(chunk)
            else:
                if done and done[-1].text[0] == "\\" and chunk.text[0].isalpha() and done[-1].text[-1].isalpha():
                    done.append(chunk._replace(text=" ", verbatim=False))
                done.append(chunk)
        return done

    def _skip_space(self) -> None:
        pending = self._pending
        while pending:
            chunk = pending[-1]
            rest = chunk.text.lstrip(" \t\n" + FILLER)
            if rest:
                if len(rest) < len(chunk.text):
                    pending[-1] = self._tail(chunk, len(chunk.text) - len(rest))
                return
            pending.pop()

    @staticmethod
    def _tail(chunk: Chunk, length: int) -> Chunk:
        return chunk._replace(text=chunk.text[length:], start=chunk.start + length * chunk.verbatim)

    def _next_is(self, text: str) -> bool:
        pending = self._pending
        blank = bool(pending) and not pending[-1].text.strip(" \t" + FILLER)
        found = len(pending) > blank and pending[-1 - blank].text == text
        if found:
            del pending[-1 - blank :]
        return found

    def _until(self, closer: str) -> list[Chunk]:
        inside: list[Chunk] = []
        depth = 0
        while self._pending:
            self._last = chunk = self._pending.pop()
            if chunk.text == closer and depth <= 0:
                return inside
            depth += (chunk.text == "{") - (chunk.text == "}")
            inside.append(chunk)
        where = inside[0] if inside else self._last
        raise ReadError(f"{where.source.where(where.start)}: a macro's argument or body has no closing {closer}")

    def _optional(self) -> list[Chunk] | None:
        return self._until("]") if self._next_is("[") else None

    def _argument(self) -> list[Chunk]:
        self._skip_space()
        if not self._pending or self._pending[-1].text == "}":
            return []
        self._last = chunk = self._pending.pop()
        if chunk.text == "{":
            return self._until("}")
        if chunk.text[0] not in "\\#" and len(chunk.text) > 1:
            self._pending.append(self._tail(chunk, 1))
            self._last = chunk._replace(text=chunk.text[0], end=chunk.start + 1 if chunk.verbatim else chunk.end)
        return [self._last]

    def _use(self, macro: Macro, call: Chunk) -> list[Chunk]:
        self._last = call
        arguments: list[list[Chunk]] = []
        if macro.paired and not self._next_is("*"):
            self._optional()
        if macro.default is not None:
            given = self._optional()
            default = [call._replace(text=text, verbatim=False) for text in _pieces(macro.default)]
            arguments.append(default if given is None else given)
        arguments += [self._argument() for _ in range(macro.count - len(arguments))]
        source, start, end = call.source, call.start, max(call.end, self._last.end)
        pieces: list[Chunk] = []
        for text in macro.body:
            if text[0] == "#" and text[1:].isdecimal() and 0 < int(text[1:]) <= len(arguments):
                pieces += arguments[int(text[1:]) - 1]
            else:
                pieces.append(Chunk(text, source, start, end, False))
        return pieces

    def _act(self, chunk: Chunk) -> list[Chunk]:
        action, self._last = chunk.text, chunk
        self._next_is("*")
        if action in _INPUTS:
            return self._input(chunk, _text(self._argument()).strip(), (".tex", ".sty", ".cls", ".def"))
        if action in _PACKAGES:
            self._optional()
            for package in _text(self._argument()).replace(FILLER, "").split(","):
                if package.strip() == "physics":
                    self._file(None, Source("physics", _PHYSICS), _PHYSICS)
                self._input(chunk, package.strip(), (".sty",))
            return []
        name = _text(self._argument()).strip()
        if action == "\\newtheorem":
            self._optional()
            self.theorems[name] = _text(self._argument())
            self._optional()
        elif action in _ENVIRONMENTS:
            begin, end = self._command(), Macro(_pieces(_text(self._argument())))
            if re.search(r"\\begin\{(align|equation|gather|eqnarray|[pb]matrix)|\\\[", "".join(begin.body)):
                self.macros[f"begin {name}"], self.macros[f"end {name}"] = begin, end
        else:
            macro = self._definition(action)
            known = action == "\\providecommand" and name in self.macros
            if macro and not known and name.startswith("\\") and name not in _PROTECTED | _ACTIONS:
                self.macros[name] = macro
        return []

    def _command(self) -> Macro:
        count = _text(self._optional() or []).strip()
        default = self._optional()
        body = _pieces(_text(self._argument()))
        return Macro(
            body, int(count) if re.fullmatch("[0-9]", count) else 0, None if default is None else _text(default)
        )

    def _definition(self, action: str) -> Macro | None:
        if action in _COMMANDS:
            return self._command()
        if action == "\\DeclareMathOperator":
            return Macro(_pieces(f"\\operatorname{{{_text(self._argument())}}}"))
        if action.startswith("\\DeclarePairedDelimiter"):
            count = _text(self._optional() or []).strip()
            left, right = _text(self._argument()), _text(self._argument())
            inside = _text(self._argument()) if action.endswith("X") else "#1"
            body = _pieces(f"\\left{left} {inside}\\right{right} ")
            return Macro(body, int(count) if re.fullmatch("[0-9]", count) else 1, paired=True)
        if action == "\\let":
            target = _text(self._argument())
            target = _text(self._argument()) if target == "=" else target
            return self.macros.get(target) or Macro((target + _PRIMITIVE,))
        parameters = _text(self._until("{")).strip()
        body = _pieces(_text(self._until("}")))
        return Macro(body, len(parameters) // 2) if re.fullmatch(r"(#\d)*", parameters) else None

    def _input(self, call: Chunk, name: str, suffixes: tuple[str, ...]) -> list[Chunk]:
        path = self.find(name, suffixes)
        if path is None:
            self.missing += [(call, name)] if call.text in _INPUTS else []
            return []
        if call.text in _PACKAGES and str(path) in self.included:
            return []
        where = call.source.where(call.start)
        if path.resolve() in self._open:
            raise ReadError(f"{where}: {name} inputs itself")
        source = Source(str(path), load(path))
        self._files += 1
        self._length += len(source.text)
        if self._files > MAX_FILES or len(self._open) > 20 or self._length > MAX_CHARACTERS:
            raise ReadError(f"{where}: inputs past the limit of {MAX_FILES} files, 20 deep, or of the total length")
        self.included[source.file] = source.text
        masked = mask_latex(source.text)
        head, begins, body = masked.partition("\\begin{document}")
        if begins and call.text == "\\subfile":
            masked = " " * len(head + begins) + body.partition("\\end{document}")[0]
        return self._file(path, source, masked)
