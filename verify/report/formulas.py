"""Vets an author's formula before any typesetter sees it. Entries: `vetted`, and `rows_of` for a display.

What comes out is well formed and has only the commands of `symbols`, so it compiles and can do nothing but draw. Any
other command is shown by its name.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from verify.report import symbols as s

_TOKEN = re.compile(
    r"\\(?:begin|end)\s*\{[A-Za-z]+\*?\}|\\\\\*?(?:\[[-\d.\s]+[a-z]{2}\])?|\\[A-Za-z]+|\\.|[^\0-\10]", re.S
)
_ALIGNMENTS = frozenset(
    [
        "equation",
        "displaymath",
        "align",
        "aligned",
        "alignat",
        "alignedat",
        "flalign",
        "split",
        "gather",
        "gathered",
        "multline",
        "multlined",
        "eqnarray",
    ]
)
_GRIDS = {name: name for name in ("matrix", "pmatrix", "bmatrix", "Bmatrix", "vmatrix", "Vmatrix", "cases")}
_GRIDS |= {"dcases": "cases", "smallmatrix": "matrix", "psmallmatrix": "pmatrix", "bsmallmatrix": "bmatrix"}
_GRIDS |= dict.fromkeys(("array", *_ALIGNMENTS), "matrix")
_PLAIN = re.compile(r"[A-Za-z0-9+\-=<>()\[\]|/.,;:!?*@]")
_TEXT_PIECE = re.compile(
    r"\$([^$]*)\$|\\\((.*?)\\\)|([A-Za-z0-9 .,;:!?()'/+=*-]+|[À-ÖØ-öø-ÿ]+)|(\\[A-Za-z]+|\\.|.)", re.S
)
_NEXT_ROW, _NEXT_CELL = "\\\\", "&"
_MAX_DEPTH = 50
MAX_COLUMNS = 100


class Row(NamedTuple):
    cells: tuple[str, ...]
    tag: str


class _Malformed(Exception):
    pass


class _Tag(str):
    """An author's name for a row, among the atoms of that row."""


@lru_cache(maxsize=4096)
def vetted(latex: str) -> str | None:
    """A formula for one line, or None if it is malformed."""
    rows = rows_of(latex)
    return r" \quad ".join(" ".join(row.cells) for row in rows) if rows or not latex.strip() else None


def tag_of(name: str) -> str:
    """An equation's number or name, to follow its row."""
    return (vetted(rf"\qquad \text{{({name})}}") or "") if name else ""


def rows_of(latex: str, depth: int = 0) -> list[Row]:
    """The rows of a display, each cut at its alignment marks. A malformed display has none."""
    try:
        rows = _grid(_Parser(latex, depth).atoms(None, outermost=True))
    except _Malformed:
        return []
    # The full stop after an inner environment can be left on a row of its own.
    if len(rows) > 1 and rows[-1].cells in ((".",), (",",)):
        rows[-2:] = [Row((*rows[-2].cells[:-1], rows[-2].cells[-1] + rows[-1].cells[0]), rows[-2].tag)]
    return rows


def _grid(atoms: list[str]) -> list[Row]:
    rows: list[Row] = []
    cells: list[list[str]] = [[]]
    tag = ""
    for atom in [*atoms, _NEXT_ROW]:
        if isinstance(atom, _Tag):
            tag = str(atom)
        elif atom == _NEXT_CELL:
            cells.append([])
        elif atom == _NEXT_ROW:
            rows.append(Row(tuple(map(_joined, cells)), tag))
            cells, tag = [[]], ""
        else:
            cells[-1].append(atom)
    return rows if any(rows[-1].cells) else rows[:-1]


def _joined(atoms: list[str]) -> str:
    """Spaces go between atoms, but not within a number."""
    joined = " ".join(atoms)
    return re.sub(r"(?<=\d) (?=\d|\. \d)|(?<=\d \.) (?=\d)", "", joined)


def _group(inside: str) -> str:
    # TeX drops the braces round a lone accent, whose scripts would then clash with the group's.
    accented = inside.startswith(tuple(s.ARGUMENTS)) and re.search("[_^']", inside)
    return f"{{{'{}' if accented else ''}{inside}}}"


def _shown(token: str) -> str:
    """A token that means nothing here, as itself."""
    if token.startswith("\\"):
        return rf"{{\backslash \text{{{re.sub('[^A-Za-z]', '', token)} }}}}"
    if token in "#%&_${}":
        return f"\\{token}"
    spelt = {
        "^": r"\wedge",
        "'": "{}'",
        "`": "{}'",
        '"': "{}''",
        "“": "{}''",
        "”": "{}''",
        "–": r"\text{-}",
        "—": r"\text{-}",
    }
    shown = spelt.get(token) or s.as_mathematics(token) or rf"\text{{[U+{ord(token):04X}]}}"
    return _group(shown) if shown.startswith(("{}", "'")) else shown


class _Parser:
    def __init__(self, latex: str, depth: int) -> None:
        self._tokens: list[str] = _TOKEN.findall(latex)[::-1]
        self._depth = depth

    def _peek(self) -> str:
        while self._tokens and self._tokens[-1].isspace():
            self._tokens.pop()
        token = self._tokens[-1] if self._tokens else ""
        if token.startswith(_NEXT_ROW):
            return _NEXT_ROW
        return re.sub(r"[\s*]", "", token) if token.endswith("}") and len(token) > 2 else s.SPELLINGS.get(token, token)

    def _take(self) -> str:
        if not (token := self._peek()):
            raise _Malformed
        self._tokens.pop()
        return token

    def _skip(self, token: str) -> bool:
        return self._peek() == token and bool(self._take())

    def atoms(self, closer: str | None, outermost: bool = False) -> list[str]:
        """Each atom with its scripts, up to the closer. Marks for the next cell and row are among them."""
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise _Malformed
        atoms: list[str] = []
        scripts = ""
        while (token := self._take() if closer or self._peek() else None) != closer:
            assert token is not None
            if token in ("^", "_", "'"):
                # TeX refuses a second script of one kind, unless primes lead straight into it.
                clash = "_" in scripts if token == "_" else "^" in scripts or "'_" in scripts
                if clash or not atoms or atoms[-1] in (_NEXT_CELL, _NEXT_ROW) or isinstance(atoms[-1], _Tag):
                    atoms.append("{}")
                    scripts = ""
                atoms[-1] += token if token == "'" else f"{token}{{{self._argument()}}}"
                scripts += token
                continue
            scripts = ""
            if outermost and token.startswith(r"\begin{") and token[7:-1] in _ALIGNMENTS:
                self._options(token[7:-1])
                atoms += self.atoms(rf"\end{token[6:]}", outermost=True)
            elif token == r"\tag":
                self._skip("*")
                atoms.append(_Tag(self._raw()))
            elif token in s.FONT_SWITCHES and closer == "}":
                atoms.append(f"{s.FONT_SWITCHES[token]}{{{self._line('}')}}}")
                break
            elif token in (r"\over", r"\choose") and closer == "}":
                command = r"\frac" if token == r"\over" else r"\binom"
                atoms = [f"{command}{{{self._flat(atoms)}}}{{{self._line('}')}}}"]
                break
            elif atom := token if token in (_NEXT_CELL, _NEXT_ROW) else self._atom(token):
                atoms.append(atom)
        self._depth -= 1
        return atoms

    @staticmethod
    def _flat(atoms: list[str]) -> str:
        return r" \quad ".join(" ".join(row.cells) for row in _grid(atoms))

    def _line(self, closer: str) -> str:
        return self._flat(self.atoms(closer))

    def _argument(self) -> str:
        if (token := self._take()) == "{":
            return self._line("}")
        self._depth += 1
        if token in ("^", "_", _NEXT_CELL, _NEXT_ROW) or self._depth > _MAX_DEPTH:
            raise _Malformed
        atom = self._atom(token)
        self._depth -= 1
        return atom

    def _raw(self) -> str:
        """An argument that is not mathematics."""
        if (token := self._take()) != "{":
            return token
        taken, depth = [], 1
        while self._tokens:
            taken.append(token := self._tokens.pop())
            depth += (token == "{") - (token == "}")
            if not depth:
                return "".join(taken[:-1])
        raise _Malformed

    def _delimiter(self) -> str:
        token = self._take()
        token = {"<": r"\langle", ">": r"\rangle"}.get(
            token, token if token.isascii() else s.as_mathematics(token) or ""
        )
        if token not in s.DELIMITERS:
            raise _Malformed
        return token

    def _options(self, environment: str) -> None:
        if self._tokens[-3:] in (["]", position, "["] for position in "tbc"):
            del self._tokens[-3:]
        if environment in ("array", "alignat", "alignedat"):
            self._raw()

    def _atom(self, token: str) -> str:
        if token in s.SYMBOLS or _PLAIN.fullmatch(token):
            return token
        if token == "{":
            return _group(self._line("}"))
        if token in s.ARGUMENTS:
            degree = f"[{{{self._line(']')}}}]" if token == r"\sqrt" and self._skip("[") else ""
            atom = token + degree + "".join(f"{{{self._argument()}}}" for _ in range(s.ARGUMENTS[token]))
            return r"\mathbf{1}" if atom == r"\mathbb{1}" else atom
        if token == r"\left":
            opener, inside = self._delimiter(), self._line(r"\right")
            return rf"\left{opener} {inside} \right{self._delimiter()}"
        if token in s.SIZES:
            return token.rstrip("lrm") + self._delimiter()
        if token in s.TEXTS:
            return self._text(self._raw())
        if token == r"\operatorname":
            star, name = "*" * self._skip("*"), self._argument()
            letters = re.sub(r"\\(?:[,;! ]|text|mathrm)|[ {}]", "", name)
            return rf"\operatorname{star}{{{letters}}}" if re.fullmatch("[A-Za-z0-9-]+", letters) else _group(name)
        if token == r"\not":
            return {"=": r"\ne", r"\in": r"\notin"}.get(
                relation := self._argument(), rf"\not {relation if relation in s.RELATIONS else _group(relation)}"
            )
        if token.startswith(r"\begin{") and token[7:-1] in _GRIDS:
            self._options(token[7:-1])
            return self._environment(_GRIDS[token[7:-1]], self.atoms(rf"\end{token[6:]}"))
        if token == r"\substack" and self._skip("{"):
            return rf"\substack{{{' '.join(self._cells(_grid(self.atoms('}')), 1))}}}"
        if token in ("}", r"\right") or token.startswith((r"\begin{", r"\end{")):
            raise _Malformed
        if token in s.IGNORED_WITH_ARGUMENT:
            self._skip("*")
            self._raw()
            return ""
        return "" if token in s.IGNORED else s.PHRASES.get(token) or _shown(token)

    def _environment(self, name: str, atoms: list[str]) -> str:
        cells = self._cells(_grid(atoms), 2 if name == "cases" else MAX_COLUMNS)
        return rf"\begin{{{name}}} {' '.join(cells)} \end{{{name}}}"

    @staticmethod
    def _cells(rows: list[Row], most: int) -> list[str]:
        # The empty group keeps a bracket or a star at the start of a row from being taken for an option.
        lines = [
            " & ".join([*row.cells[: most - 1], *([" ".join(row.cells[most - 1 :])] if row.cells[most - 1 :] else [])])
            for row in rows
        ]
        lines = ["{}" + line if line.startswith(("[", "*")) else line for line in lines]
        return [*(f"{line} {_NEXT_ROW}" for line in lines[:-1]), *lines[-1:]]

    def _text(self, text: str) -> str:
        """Only ordinary words stay in a `\\text`, whose escapes differ from one typesetter to the next."""
        pieces = []
        for dollars, brackets, letters, other in _TEXT_PIECE.findall(re.sub(r"\s+|~", " ", text)):
            if letters:
                pieces.append(rf"\text{{{letters}}}")
            elif not other:
                pieces += (cell for row in rows_of(dollars or brackets, self._depth + 10) for cell in row.cells)
            elif other not in ("{", "}") and other not in s.TEXTS and other not in s.IGNORED:
                pieces.append(other if other in s.SYMBOLS or _PLAIN.fullmatch(other) else _shown(other))
        return pieces[0] if len(pieces) == 1 and pieces[0].startswith(r"\text{") else _group(" ".join(pieces))
