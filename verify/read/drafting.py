"""Drafts the `verify:` comments that would declare what a document leaves undeclared. Entry: `draft`."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator

from verify.read.wording import declaration
from verify.terms import OUTCOME, Kind, Op, Term
from verify.terms.statements import Block, Declaration, Document, Hypothesis, Statement, Step

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\n.*?\n\1[ \t]*\n", re.S)


def _flat(items: list[Statement]) -> Iterator[Statement]:
    for item in items:
        yield from _flat(item.items) if isinstance(item, Block) else [item]


def _sentence(variable: Term, positive: bool) -> str:
    sort, indices = variable.sort, 0
    if sort.kind is Kind.FUNCTION and all(part.kind is Kind.INTEGER for part in sort.parts[:-1]):
        sort, indices = sort.parts[-1], len(sort.parts) - 1
    random = sort.parts[:1] == (OUTCOME,)
    sentence = declaration(variable.name, sort.parts[-1] if random else sort, indices, random)
    return sentence.replace("\\in \\mathbb{R}$", "> 0$") if positive and sort.scalar else sentence


def _subject(formula: Term) -> Term | None:
    """The R of a step such as R_T ≤ √T, which says something only once R is defined."""
    while formula.op in (Op.FORALL, Op.IMPLIES):
        formula = formula.args[1]
    if formula.op not in (Op.EQUAL, Op.AT_MOST, Op.BELOW, Op.AT_LEAST, Op.ABOVE):
        return None
    left, right = formula.args
    name = left.args[0] if left.op is Op.APPLY else left
    return name if name.op is Op.VARIABLE and left.sort.scalar and name not in right.free else None


def sentences(document: Document) -> list[str]:
    """A declaration for each inferred name that a step uses. A name with several sorts gets its first.

    A quantity that a step bounds gets none, nor does a set: declared with nothing more, either would let true steps
    be refuted.
    """
    statements = list(_flat(document.items))
    used = frozenset().union(*(item.formula.free for item in statements if isinstance(item, Step)))
    facts = [item.formula for item in statements if isinstance(item, Hypothesis)]
    positive = {fact.args[0] for fact in facts if fact.op is Op.ABOVE and fact.args[1].data == (0, 1)}
    bounded = {name.name for item in statements if isinstance(item, Step) and (name := _subject(item.formula))}
    used = frozenset(name for name in used if name.name not in bounded and name.sort.kind is not Kind.SET)
    found: dict[tuple[str, bool], str] = {}
    for item in statements:
        if isinstance(item, Declaration) and item.inferred and item.variable in used:
            sentence = _sentence(item.variable, item.variable in positive)
            found.setdefault((item.variable.name, " for all " in sentence), sentence)
    return list(found.values())


def draft(document: Document) -> str:
    """A unified diff that puts the comments at the top of the document, or nothing if none is missing."""
    text, latex = document.text, document.format == "latex"
    opening = re.search(r"\\begin\{document\}.*\n" if latex else _FRONT_MATTER, text)
    at = opening.end() if opening else 0
    comments = "".join(f"% verify: {line}\n" if latex else f"<!-- verify: {line} -->\n" for line in sentences(document))
    before, after = (re.findall(r".*\n|.+", version) for version in (text, text[:at] + comments + text[at:]))
    lines = difflib.unified_diff(before, after, document.file, document.file)
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
