"""Reads Markdown and LaTeX into statements with their places. Entry: `read_text`, `read_file`.

    text → masks → macros → pieces → sentences → walker ─┬→ keywords → declarations, definitions, hypotheses
                                                         └→ prose → claims
    formula → tokens → groups → rows → parse_formulas → nodes → translation → term

A formula is read whole or becomes `Unread`; only a file that cannot be read at all raises `ReadError`.
"""

from verify.read.documents import SUFFIXES, read_file, read_text
from verify.read.errors import ReadError

__all__ = ["SUFFIXES", "ReadError", "read_file", "read_text"]
