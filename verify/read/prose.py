"""Sentences without a keyword: their displays, and what their words declare, define or suppose. Entry: `Prose.read`.

Prose never changes what a keyword sentence declared. It may add a condition to the claims of its own sentence, and it
may introduce a name that has no declaration; steps that use such a name carry a doubt.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from verify.read.claims import Claims, Setting
from verify.read.clauses import Clause, names_of
from verify.read.context import Reading
from verify.read.cues import Cued, Cues, bounding
from verify.read.errors import Misread
from verify.read.heads import is_equation
from verify.read.informal import Informal
from verify.read.keywords import names_among
from verify.read.maths import parser, tokens_of
from verify.read.nodes import FORMULAS, Node, full_name, names_in, spanning
from verify.read.parse_terms import is_formula
from verify.read.pieces import Math
from verify.read.rows import statements
from verify.read.sentences import Item
from verify.read.tokens import Token
from verify.terms.statements import Display

_EXPECTED: dict[str, Literal["refuted", "conditional"]] = {"refuted": "refuted", "conditional": "conditional"}
_SIGNS = ("+", "-", "\\cdot", "\\times")
_EQUIVALENCES = ("if and only if", "iff", "exactly when", "is equivalent to", "holds if and only if")
_NOT_IMPOSING = ("theorem", "definition")


def _defines_a_set(cued: Cued) -> bool:
    """A "where" may use a set before it says what the set is."""
    return any(is_equation(clause.node) and clause.node.kids[2].kind == "set" for clause in cued.clauses)


class Prose:
    """`place` says where the reader is: in a `theorem` statement, a `proof`, a `definition`, or none of them."""

    def __init__(self, reading: Reading, place: Callable[[], str]) -> None:
        self.reading, self.scope, self.place = reading, reading.scope, place
        self.claims, self.informal = Claims(reading), Informal(reading)

    def read(self, items: list[Item], claiming: bool = False) -> None:
        """With `claiming`, inline relations are claims, as they are in a theorem."""
        if not any(isinstance(item, Math) for item in items):
            return
        place = self.place()
        cues = Cues(items, self.reading.text.text, self.scope, claiming or place == "theorem")
        setting = Setting(doubts=cues.doubts(self.reading))
        claims = [cued for cued in cues.maths if cued.role == "claim"]
        self.informal.ranges(cues, setting, place, bool(claims))
        for cued in sorted(cues.maths, key=lambda cued: not _defines_a_set(cued)):
            if cued.role != "claim" and cued.math.marker != "skip":
                self.informal.absorb(cued, setting, place, bool(claims))
        joined = self._joined(claims)
        while joined:
            cued = joined.pop(0)
            if joined and self._equivalence(cued.math, joined[0].math, items, setting, place):
                joined.pop(0)
            elif cued.math.display:
                self._display(cued, setting, place)
            else:
                self._inline(cued, setting, claiming or place == "theorem")
        self.informal.linger()

    def salvage(self, items: list[Item]) -> None:
        """Takes what it can from a "Let" in informal notes that was not understood as a whole."""
        if self.place() != "theorem":
            return
        cues = Cues(items, self.reading.text.text, self.scope, False)
        if not cues.binders:
            for cued in cues.maths:
                self.informal.absorb(replace(cued, role="stipulate"), Setting(), "theorem", False)
        if bound := bounding(items, self.reading.text.text, self.scope):
            self.informal.absorb(bound, Setting(), "theorem", False)

    def _equivalence(self, left: Math, right: Math, items: list[Item], setting: Setting, place: str) -> bool:
        """Two displays with "if and only if" between them are one step, and neither is claimed alone."""
        between = " ".join(item.text for item in items if left.end <= item.start < right.start and item.text != ",")
        if not (left.display and right.display and between in _EQUIVALENCES) or place == "definition":
            return False
        if "skip" in (left.marker, right.marker):
            return False
        text, display, sides = self.reading.text.text, self._record(left if left.marker else right), []
        try:
            with self.scope.attempt(left.start):
                for math in (left, right):
                    rows = statements(tokens_of(math, text), text)[0] or [[]]
                    sides.append(spanning("and", [parser(self.scope).formula(row, math.start) for row in rows]))
        except Misread as failure:
            written = self.reading.text.written(left.first, right.last)
            self.claims.unread(failure, written, display, left.start, right.end, right.start)
            return True
        arrow = Node("arrow", "iff", (), right.first, right.first)
        self.claims.last = None
        self.claims.claim(spanning("implies", [sides[0], arrow, sides[1]]), display, setting)
        return True

    def _joined(self, claims: list[Cued]) -> list[Cued]:
        """A display that starts with + goes on with the last side of the one before."""
        joined: list[Cued] = []
        text = self.reading.text.text
        for cued in claims:
            before = joined[-1].math if joined else None
            try:
                tokens = tokens_of(cued.math, text)
                rows = statements(tokens, text)[0]
                if (
                    before
                    and before.display
                    and cued.math.display
                    and rows
                    and (earlier := statements(tokens_of(before, text), text)[0])
                ):
                    runs_on = earlier[-1][-1].kind in (*_SIGNS, "relation") or rows[0][0].kind == "+"
                    if runs_on or (rows[0][0].kind in _SIGNS and not is_formula(rows[0])):
                        before.tokens = [*tokens_of(before, text), Token("\\\\", "", before.end, before.end), *tokens]
                        before.end, before.last = cued.math.end, cued.math.last
                        continue
            except Misread:
                pass
            joined.append(cued)
        return joined

    def _record(self, math: Math) -> Display:
        expanded = self.reading.text
        latex = expanded.text[math.first : math.last].replace("\x03", "").replace("$$", " ").strip()
        if "&" in latex and "\\begin{align" not in latex and expanded.text.startswith("\\begin", math.start):
            latex = f"\\begin{{aligned}}{latex}\\end{{aligned}}"
        return Display(expanded.place(math.start, math.end), latex, _EXPECTED.get(math.marker), not math.display)

    def _unchecked(self, math: Math, why: str) -> None:
        self.reading.remark(math.start, math.end, "not checked", why)

    def _display(self, cued: Cued, setting: Setting, place: str) -> None:
        math, expanded, display = cued.math, self.reading.text, self._record(cued.math)
        skipped = math.marker == "skip"
        if skipped:
            self._unchecked(math, "this display is marked to be skipped")
        try:
            rows, reasons = statements(tokens_of(math, expanded.text), expanded.text)
        except Misread as failure:
            self.claims.last = Node("error", "", (), math.start, math.end)
            self.claims.last.failure = failure
            if not skipped:
                self.claims.unread(
                    failure, expanded.written(math.first, math.last), display, math.start, math.end, failure.at
                )
            return
        if rows and self.claims.continues(rows[0]):
            last = self.claims.last_setting
            setting = Setting(
                last.binders + setting.binders, last.premises + setting.premises, last.doubts + setting.doubts
            )
        for reason in reasons:
            line = expanded.place(reason.start, reason.end).line
            setting = Setting(
                setting.binders,
                setting.premises,
                [*setting.doubts, f"the reason on line {line} may state a condition; state it with Assume"],
            )
        self.claims.last_setting = setting
        nodes = [node for row in rows if (node := self._statement(row, math, display, skipped))]
        if skipped:
            return
        self.informal.note_extrema(nodes)
        nodes = self.informal.definitions(nodes, cued, place)
        if not (cued.demanded and not math.marker and place not in _NOT_IMPOSING and self.informal.impose(nodes, cued)):
            for node in nodes:
                self._claim(node, cued, display, setting, place)

    def _statement(self, row: list[Token], math: Math, display: Display, skipped: bool) -> Node | None:
        try:
            with self.scope.attempt(math.start):
                return self.claims.parse(row, math.start)
        except Misread as failure:
            start, end = row[0].start, row[-1].end
            self.claims.last = Node("error", "", (), start, end)
            self.claims.last.failure = failure
            if is_formula(row) and not skipped:
                sign = next((token.start for token in row if token.kind == "relation"), start)
                self.claims.unread(failure, self.reading.text.written(start, end), display, start, end, sign)
            elif not skipped:
                self._unchecked(math, "this display states no relation")
            return None

    def _claim(self, node: Node, cued: Cued, display: Display, setting: Setting, place: str) -> None:
        if node.kind not in FORMULAS or node.kind == "signature":
            self._unchecked(cued.math, "this display states no relation")
        elif (
            node.kind == "chain"
            and node.kids[1].text == ":="
            and node.kids[0].kind == "name"
            and full_name(node.kids[0]) in names_of(node.kids[2])
        ):
            self._unchecked(cued.math, "this display updates a name in place")
        elif place == "definition" and not cued.math.marker and (self.scope.doubts or self._undeclared(node)):
            self._unchecked(cued.math, "this display is part of a definition")
        else:
            self.informal.wary(node, cued)
            self.claims.claim(node, display, setting)

    def _undeclared(self, node: Node) -> bool:
        get = self.scope.get
        return any(not get(name.text) and not get(name.text + "_") and len(name.text) == 1 for name in names_in(node))

    def _is_among_notes(self, node: Node) -> bool:
        """Comments that declare some names of informal notes must not take their inline steps away."""
        return self.informal.is_informal(node) or bool(self.scope.commented and self.scope.doubts)

    def _inline(self, cued: Cued, setting: Setting, stated: bool) -> None:
        """A theorem's claim, or in informal notes a relation that the prose asserts."""
        for clause in cued.clauses:
            node = Clause(clause.node, [], clause.binders).quantified(clause.node)
            if clause.words and node.kind not in FORMULAS:
                node = spanning("is", [node, *clause.words])
            if (not stated or not is_equation(clause.node)) and self.informal.absorb_new(clause):
                continue
            if cued.cited and not stated and self.informal.recall_rule(clause):
                continue
            if node.kind in FORMULAS and stated and (cued.asserted or not self.scope.commented):
                self.claims.claim(node, self._record(cued.math), setting)
            elif (stated and node.kind in FORMULAS) or (node.kind == "chain" and self._is_among_notes(node)):
                line = self.reading.text.place(node.start, node.end).line
                doubt = f"line {line} is prose, where a relation may be a condition; display it to claim it"
                quiet = Setting(setting.binders, setting.premises, [doubt, *setting.doubts])
                self.claims.claim(node, self._record(cued.math), quiet, quiet=not stated)
        if not cued.clauses and stated and cued.failure:
            math, text = cued.math, self.reading.text
            self.claims.unread(
                cued.failure, text.written(math.first, math.last), self._record(math), math.start, math.end, math.start
            )
            self.scope.suspect(names_among([math], text.text), "a formula of this theorem was not understood", True)
