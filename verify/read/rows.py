"""Turns the rows of a display into statements, without alignment marks or reasons. Entry: `statements`."""

import re

from verify.read.groups import OPERAND_ENDS, split
from verify.read.parse_formulas import trimmed
from verify.read.parse_terms import is_formula
from verify.read.spellings import word_set
from verify.read.tokens import Token

_JOINS = frozenset({"relation", "implies", "iff", "+", "-", "\\cdot", "\\times", "/", "and", "or"})
_CONDITIONAL = re.compile(r"\b(if|when|whenever|for|provided|assum\w+|choos\w+|setting|taking|where|with)\b", re.I)
_LEADS = word_set("so thus hence then therefore")


def _is_prose(token: Token) -> bool:
    return token.kind == "say" or token.text in ("\\because", "\\eqref") or token.text.startswith("\\text{")


def _starts_reason(row: list[Token], number: int) -> bool:
    token, before = row[number], row[number - 1]
    apart = token.spaced or before.kind in ("&", "gap", ",", ".")
    earlier = next((other for other in reversed(row[:number]) if other.kind not in ("&", "gap", ",", ".")), None)
    if earlier is None or earlier.kind not in OPERAND_ENDS:
        return False
    if token.kind in ("()", "[]"):
        words = any(_is_prose(kid) or kid.text.startswith("\\operatorname") for kid in token.kids[:1])
        label = len(token.kids) == 1 and token.kids[0].kind in ("number", "*") and before.kind == "gap"
        last = not trimmed(row[number + 1 :])
        return last and (
            any(kid.kind == "say" for kid in token.kids) or label or (words and before.kind in ("&", "gap"))
        )
    word = token.text.startswith("\\operatorname") and before.kind in ("&", "gap") and not trimmed(row[number + 1 :])
    return token.kind == "say" or word or (apart and _is_prose(token))


def _without_reason(row: list[Token], text: str, conditions: list[Token]) -> list[Token]:
    reasons = [token for token in row if token.kind == "reason"]
    row = [token for token in row if token.kind != "reason"]
    while row and (row[0].text in _LEADS or row[0].text == "\\therefore"):
        row = row[1:]
    lead = next((number for number, token in enumerate(row) if token.kind in ("relation", "&")), 0)
    if lead and (row[0].kind == "say" or (row[0].kind == "()" and any(map(_is_prose, row[0].kids)))):
        row = row[lead:]
    kinds = [token.kind for token in row if token.kind not in ("&", "gap")]
    if kinds == ["dots"] or kinds == ["relation", "dots"]:
        return []
    if kinds[:2] == ["dots", "relation"]:
        row = row[[token.kind for token in row].index("dots") + 1 :]
    for number in range(1, len(row)):
        if row[number].kind == "is":
            break
        if (
            row[number].kind in ("say", "name", "()", "[]", "unknown")
            and len(row[number].text + row[number].kind) > 2
            and (row[number].kind != "name" or len(row[number].text) > 6)
            and _starts_reason(row, number)
        ):
            reasons.append(Token("reason", text[row[number].start : row[-1].end], row[number].start, row[-1].end))
            row = row[:number]
            break
    conditions += [reason for reason in reasons if _CONDITIONAL.search(reason.text)]
    return row


def statements(tokens: list[Token], text: str) -> tuple[list[list[Token]], list[Token]]:
    """The statements of a display, and those of its reasons that may state a condition."""
    found: list[list[Token]] = []
    conditions: list[Token] = []
    paused = False
    for whole in split(tokens, ("\\\\",)):
        whole = _without_reason(whole, text, conditions)
        row = [token for token in trimmed(whole) if token.kind != "&"]
        if row and row[0].text == "(" and len(row) == 1 and row[0].kids and row[0].kids[0].kind == "forall":
            row = row[0].kids
        row = _without_brackets(row)
        if not row:
            continue
        first, last = row[0], found[-1][-1] if found else None
        if last is None:
            joins = False
        elif first.kind in ("+", "-"):
            joins = last.kind in _JOINS or whole[0] is not first or not is_formula(row) or not is_formula(found[-1])
        elif first.kind == "forall":
            joins = last.kind in _JOINS or not paused or sum(token.kind == "relation" for token in row) < 2
        else:
            joins = first.kind in _JOINS or last.kind in _JOINS or not is_formula(row)
        if joins and last:
            found[-1] += row[1:] if last.kind in _JOINS and (last.kind, last.text) == (first.kind, first.text) else row
        else:
            found.append(row)
        paused = whole[-1].kind in (".", ",")
    return found, conditions


def _without_brackets(row: list[Token]) -> list[Token]:
    """`a \\le b \\quad (t \\ge 1)` states a range or a condition, not a factor."""
    if len(row) > 2 and row[-1].kind == "()" and is_formula(row[-1].kids) and row[-2].kind in ("gap", ","):
        inside = row[-1].kids
        if inside[0].kind in ("forall", "if") or any(token.kind == "dots" for token in inside):
            return row[:-1] + inside
        return [*row[:-1], Token("if", "if", row[-1].start, row[-1].start), *inside]
    return row
