"""Reading a game from a file or from text: `read_game`, `parse_game`. The content decides the format, not the name."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from verify.games.formats.delimited import parse_delimited
from verify.games.formats.latex import parse_latex
from verify.games.formats.nfg import parse_nfg
from verify.games.game import Game, GameError

MAX_FILE_BYTES = 100_000_000

Parsed = TypeVar("Parsed")


def read_game(path: str | os.PathLike[str]) -> Game:
    """The game in a file of delimited text, LaTeX or Gambit's .nfg. Raises `GameError` or `OSError`."""
    return parse_file(Path(path), parse_game)


def parse_game(text: str) -> Game:
    if re.match(r'\s*NFG\s+\d+\s+\w\s*"', text, re.IGNORECASE):
        return parse_nfg(text)
    if re.match(r"\s*EFG\s+\d", text):
        raise GameError("this is a game in extensive form; export its strategic form from Gambit as .nfg")
    return parse_latex(text) if "\\begin" in text else parse_delimited(text)


def parse_file(path: Path, parse: Callable[[str], Parsed]) -> Parsed:
    """Apply `parse` to the file's text, and name the file in any complaint."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise GameError(f"the file is past the limit of {MAX_FILE_BYTES:,} bytes")
        return parse(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise GameError(f"{path}: this is not UTF-8 text; save it as UTF-8 (in a spreadsheet, 'CSV UTF-8')") from None
    except GameError as cause:
        raise GameError(f"{path}: {cause}") from None
