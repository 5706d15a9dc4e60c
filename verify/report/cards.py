"""What a report says under one step: its verdict in a line, then the evidence. Entry: `Cards`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import PurePath

from verify.check.diagnostics import Detail, Diagnostic, diagnose
from verify.check.results import DocumentResult, Reason, StepResult
from verify.report.nodes import Node, math, node, words
from verify.report.symbols import as_mathematics
from verify.terms import Op
from verify.terms.notation import SPELLINGS, plain_name
from verify.terms.statements import Place

# Messages give their formulas as plain text: runs with no two letters together, other than the article "a".
_SYMBOLS = r"(?![Aa] (?!for |and )[a-z]{2})(?:(?![A-Za-z]{2}|\^\()[^\s\\$%#&~])+(?!\S)"
_FORMULA = re.compile(rf"(?<!\S)(?<![Ll]ine )({_SYMBOLS}(?: {_SYMBOLS})*)")
_WITH_A_SIGN = (Op.EQUAL, Op.UNEQUAL, Op.AT_MOST, Op.BELOW, Op.AT_LEAST, Op.ABOVE, Op.MEMBER)


def sentence(text: str) -> list[Node]:
    """A message, with its `code` and its formulas set as such."""
    parts: list[Node] = []
    for position, piece in enumerate(text.split("`") if text.count("`") % 2 == 0 else [text]):
        if position % 2:
            parts.append(Node("code", text=piece))
            continue
        for odd, written in enumerate(_FORMULA.split(piece)):
            formula = written.rstrip(",;:.") if odd % 2 else ""
            drawable = all(character.isascii() or as_mathematics(character) for character in formula)
            if drawable and re.search(r"[^\d\s,.()-]", formula):
                parts.append(math(formula))
                written = written[len(formula) :]
            parts.append(words(written))
    return parts


def capitalised(text: str) -> str:
    """With a capital, unless it opens with a formula."""
    return text[0].upper() + text[1:] if re.match("[a-z]{2}|a [a-z]{2}", text) else text


def relation_sign(step: StepResult) -> str:
    formula = step.reading
    while formula is not None and formula.op in (Op.FORALL, Op.IMPLIES, Op.EXISTS):
        formula = formula.args[1]
    known = formula is not None and formula.op in _WITH_A_SIGN
    return plain_name(SPELLINGS[formula.op.name.lower()][1]) if formula and known else ""


def _reasons(reasons: Iterable[Reason]) -> list[Node]:
    items = []
    for reason in reasons:
        said = sentence(capitalised(reason.words) + (": " if reason.latex else "."))
        line = node("paragraph", *said, *([math(reason.latex)] if reason.latex else []))
        items.append(node("item", line, *_reasons(reason.because)))
    return [Node("list", items)] if items else []


def _facts(details: Iterable[Detail]) -> list[Node]:
    facts = []
    for label, group in groupby(details, key=lambda detail: detail.label):
        values = [[math(detail.latex)] if detail.latex else sentence(detail.text) for detail in group]
        facts.append(Node("fact", [part for value in values for part in (words("; "), *value)][1:], capitalised(label)))
    return facts


class Cards:
    """Names and anchors for the steps of one document, and a card for each. `prefix` keeps documents apart."""

    def __init__(self, result: DocumentResult, steps: Sequence[StepResult], prefix: str) -> None:
        self._file, self.failing = result.document.file, set(result.failures())
        self.anchors = {step: f"{prefix}step-{number}" for number, step in enumerate(steps, 1)}
        self.messages: dict[StepResult, str] = {}
        self._dependants: dict[StepResult, list[StepResult]] = defaultdict(list)
        self._letters: dict[StepResult, str] = {}
        crowd = Counter((step.file, step.line) for step in result.steps)
        seen: Counter[tuple[str, int]] = Counter()
        for step in result.steps:
            if crowd[line := (step.file, step.line)] > 1:
                self._letters[step] = chr(ord("a") + seen[line]) if crowd[line] <= 26 else f".{seen[line] + 1}"
                seen[line] += 1
            for earlier in (*step.follows_from, *step.pending):
                self._dependants[earlier].append(step)

    def line_of(self, place: Place, letter: str = "") -> str:
        return f"line {place.line}{letter}" + ("" if place.file == self._file else f" of {PurePath(place.file).name}")

    def name(self, step: StepResult) -> str:
        """Such as "line 7", or "line 7b" for the second step on it."""
        return self.line_of(step.place, self._letters.get(step, ""))

    def reference(self, step: StepResult) -> Node:
        return (
            node("link", self.name(step), target=f"#{self.anchors[step]}")
            if step in self.anchors
            else words(self.name(step))
        )

    def card(self, step: StepResult) -> Node:
        said = diagnose(step, fails=step in self.failing, verbose=True)
        why = next((detail.text for detail in said.details if detail.label == "why"), "")
        why = f"from {why}" if why.startswith(("line ", "the definition ", "the hypothesis ")) else why
        plainly_proved = step.verdict == "proved" and step not in self.failing
        self.messages[step] = message = why if plainly_proved and why else said.message
        sign = relation_sign(step) if step in self._letters else ""
        label = node("strong", capitalised(self.name(step)) + (f" ({sign})" if sign else "") + ":")
        headline = node("paragraph", label, " ", *sentence(message))
        body = list(self._evidence(step, said))
        return node("step", headline, *body, text=step.verdict, target=self.anchors[step])

    def _evidence(self, step: StepResult, said: Diagnostic) -> Iterator[Node]:
        details = [detail for detail in said.details if detail.label not in ("why", "uses")]
        details.sort(key=lambda detail: detail.label in ("read as", "inferred", "axioms"))
        facts = _facts(details)
        if step.reading is None:
            facts.insert(0, node("fact", Node("code", text=step.text), text="Written"))
        if later := self._dependants.get(step):
            links = [part for other in later for part in (words(", "), self.reference(other))][1:]
            facts.append(Node("fact", links, "Built on by"))
        reasons = _reasons(step.explain()) if step.theorem else []
        table = [Node("facts", facts)] if facts else []
        yield from reasons + table if step.verdict == "proved" else table + reasons

    def remark(self, kind: str, place: Place, message: str, anchor: str) -> Node:
        """A card for what belongs to no one step. `kind` is `error` or `note`."""
        headline = node("paragraph", node("strong", f"{capitalised(self.line_of(place))}:"), " ", *sentence(message))
        return node("step", headline, text=kind, target=anchor)
