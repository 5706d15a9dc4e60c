"""Carries out keyword sentences. Entry: `Keywords.read`, then `Keywords.flush` before anything else is read."""

from __future__ import annotations

from verify.read.clauses import Clause, Phrasing, subjects
from verify.read.context import Context, Reading
from verify.read.declarations import declare
from verify.read.definitions import define, is_fresh
from verify.read.errors import Misread
from verify.read.heads import Equation, Head, head, is_equation, together
from verify.read.hypotheses import Manner, remember, roots, state
from verify.read.maths import parsed, tokens_of
from verify.read.nodes import FORMULAS, Node, full_name, members, names_in
from verify.read.notation import is_time
from verify.read.pieces import Math
from verify.read.sentences import Item
from verify.read.spellings import word_set
from verify.read.tokens import Token
from verify.terms.statements import Unread

# Words after which even the clauses that were understood may mean something else.
_HEDGES = word_set("""
    not no or either neither some exists exist unless if only except when whenever provided otherwise case cases until
    probability for
""")


def _token_names(tokens: list[Token]) -> set[str]:
    return {name for token in tokens for name in ({token.text} if token.kind == "name" else _token_names(token.kids))}


def names_among(items: list[Item], text: str) -> frozenset[str]:
    """The names that a sentence speaks of. None stands for all, where that cannot be told."""
    try:
        return frozenset().union(*(_token_names(tokens_of(item, text)) for item in items if isinstance(item, Math)))
    except Misread:
        return frozenset()


def _opening_names(items: list[Item], text: str) -> list[str]:
    """The x and y of "Let x, y ∈ …", even where the rest cannot be parsed."""
    try:
        tokens = tokens_of(items[0], text) if items and isinstance(items[0], Math) else []
    except Misread:
        return []
    names = []
    for token, following in zip(tokens[::2], [*tokens[1::2], None], strict=False):
        if token.kind == "name" and (following is None or following.kind in (",", ":", "relation")):
            names.append(token.text)
        if following is None or following.kind != ",":
            break
    return names


class Keywords:
    """Equations of consecutive `Define` sentences are held back, since a later one may complete a recursion."""

    def __init__(self, reading: Reading) -> None:
        self.reading, self.scope = reading, reading.scope
        self._held: list[Equation] = []
        self._ranges: list[tuple[list[Node], list[Node]]] = []

    def fail(self, failure: Misread, start: int, end: int, names: frozenset[str], strict: bool) -> None:
        text = self.reading.text
        place = text.place(start, end, failure.at if start <= failure.at <= end else start)
        if strict:
            self.scope.emit(Unread(place, text.written(start, end), failure.cause, failure.advice))
        self.scope.suspect(names, f"line {place.line} was not understood ({failure.cause}), and may bear on this", True)

    def read(self, role: str, items: list[Item], start: int, strict: bool) -> bool:
        """`items` are the sentence without its keyword. Returns whether nothing is left to take from it."""
        text, end = self.reading.text.text, items[-1].end if items else start + 1
        if role != "define":
            self.flush()
        older = {name: self.scope.get(name) for name in _opening_names(items, text) if role == "let" and strict}
        try:
            with self.scope.attempt(start):
                phrasing = Phrasing(items, text, self.scope)
                if not phrasing.clauses:
                    raise Misread("this sentence has no formula", "State it as a formula between $ signs.", start)
                hedged = any(item.text in _HEDGES for item in items)
                if phrasing.stray and (role != "let" or hedged):
                    raise phrasing.stray
            if stray := phrasing.stray:
                phrasing.clauses = [clause for clause in phrasing.clauses if clause.node.start < stray.at]
                phrasing.clauses = [
                    clause for clause in phrasing.clauses if not is_equation(clause.node)
                ] or phrasing.clauses[:1]
            self._carry_out(role, phrasing, start, end, strict)
            if stray:
                raise stray
        except Misread as failure:
            self.flush()
            about = self._described(items) if role == "let" else []
            if about and all(map(self._is_restated, about)):
                self.reading.remark(
                    start, end, "restated", "this sentence was not understood; its comment stands for it"
                )
            else:
                names = frozenset(name.text for name in about) or names_among(items, text)
                self.fail(failure, start, end, names, strict)
                # The name now means something else, so what was known of it before must not prove anything.
                for name, symbol in older.items():
                    if symbol and self.scope.get(name) is symbol:
                        del self.scope.frame.symbols[name]
                return any(item.text in _HEDGES for item in items)
        return True

    def _described(self, items: list[Item]) -> list[Node]:
        """The R of "Let R be the radius of …", which restricts no other name."""
        if len(items) < 2 or not isinstance(items[0], Math) or items[1].text not in ("be", "denote"):
            return []
        if any(item.text in ("assume", "suppose", "such", "where") for item in items):
            return []
        try:
            node = subjects(parsed(items[0], self.reading.text.text, self.scope))
        except Misread:
            return []
        return [name for name in members(node) if name.kind == "name"]

    def _is_restated(self, name: Node) -> bool:
        """Whether a comment has defined the name, or declared it in this very block."""
        symbol = self.scope.get(full_name(name)) or (self.scope.get(name.text + "_") if name.sub else None)
        if symbol is None or symbol.variable not in self.scope.commented or self.scope.in_comment:
            return False
        return symbol.defined or (symbol.variable in self.scope.frame.declared and len(self.scope.frames) > 1)

    def _carry_out(self, role: str, phrasing: Phrasing, start: int, end: int, strict: bool) -> None:
        clauses = phrasing.clauses
        self._ranges.append((phrasing.ranges, roots(clauses)))
        done: set[str] = set()
        if role == "let" and any(clause.condition for clause in clauses):
            clauses = _announced(clauses)
        for clause in clauses:
            about = {name.text for name in members(subjects(clause.node))}
            later = next((other for other in clauses[clauses.index(clause) + 1 :] if self._defines(other, about)), None)
            if role == "define" and later and not is_equation(clause.node):
                continue
            if role in ("let", "define") and is_equation(clause.node) and not self._restricts(clause, done):
                hints = [
                    other
                    for other in clauses
                    if role == "define" and other.node.kind in FORMULAS and not is_equation(other.node)
                ]
                hints = [
                    other
                    for other in hints
                    if self._defines(clause, {n.text for n in members(subjects(other.node))})
                    and other.node.start < clause.node.start
                ]
                self._hold(Equation(clause, start, end, strict, hints), role, clauses)
                continue
            self.flush(keep_ranges=True)
            with self.scope.attempt(start):
                self._clause(role, clause, clauses, done, bool(phrasing.stray))
        if role != "define":
            self.flush()

    def _defines(self, clause: Clause, names: set[str]) -> bool:
        found = head(clause, self.scope) if is_equation(clause.node) else None
        return found is not None and found.name.text in names

    def _restricts(self, clause: Clause, done: set[str]) -> bool:
        found = head(clause, self.scope)
        return clause.condition and (found is None or found.key in done or self.scope.get(found.key) is not None)

    def _hold(self, equation: Equation, role: str, clauses: list[Clause]) -> None:
        clause = equation.clause
        found, kids = head(clause, self.scope), clause.node.kids
        old = self.scope.get(found.key) if found else None
        if role == "let" and found and old and not old.doubt and not found.indices:
            if (
                old.defined
                and not found.arguments
                and found.key not in {name.text for name in kids[2].kids or kids[2:3]}
            ):
                self.scope.update(old, doubt="redefined")
            else:
                self.flush(keep_ranges=True)
                with self.scope.attempt(equation.start):
                    state(Context(self.reading, roots(clauses)), clause, Manner("choose"))
                return
        if len(kids) > 3:
            raise Misread("a definition has one equals sign", "Define the name, then display the rest.", kids[3].start)
        self._held.append(equation)

    def _clause(self, role: str, clause: Clause, clauses: list[Clause], done: set[str], partly: bool) -> None:
        context = Context(self.reading, roots(clauses))
        if role == "choose" and is_equation(clause.node):
            found = head(clause, self.scope)
            if (
                found
                and self.scope.get(found.key) is None
                and is_fresh(context, equation := Equation(clause, 0, 0), found)
            ):
                define(self.reading, [(equation, found)], Manner("let"))
                return
            state(context, clause, Manner("choose"))
        elif role == "let" or (role == "choose" and not self._is_known(clause)):
            if partly and clause.node.kind not in FORMULAS:
                return
            declare(context, clause, done)
            state(Context(self.reading, roots(clauses)), clause, Manner("let"))
        else:
            self._assume(clause, clauses)

    def _assume(self, clause: Clause, clauses: list[Clause]) -> None:
        fixing = not self._is_about_all_rounds(clause)
        try:
            with self.scope.attempt(clause.node.start):
                state(Context(self.reading, roots(clauses)), clause, Manner("assume"), fixing)
        except Misread:
            if not self.scope.doubts:
                raise
            state(Context(self.reading, roots(clauses), afresh=True), clause, Manner("assume"), fixing)

    def _is_about_all_rounds(self, clause: Clause) -> bool:
        """A theorem in informal notes that assumes something of f_t means every f_t."""
        terms = [name for name in names_in(clause.node) if name.sub and is_time(name.sub)]
        symbols = [self.scope.get(name.text + "_") for name in terms]
        stating = self.scope.frame.block.kind == "theorem" and not self.scope.in_comment
        return stating and bool(symbols) and all(symbol and symbol.doubt for symbol in symbols)

    def _is_known(self, clause: Clause) -> bool:
        return all(name.kind != "name" or self.scope.get(name.text) for name in members(subjects(clause.node)))

    def flush(self, keep_ranges: bool = False) -> None:
        held, self._held = self._held, []
        for run in together(held, self.scope) if held else ():
            first, last = run[0][0], run[-1][0]
            try:
                with self.scope.attempt(first.start):
                    self._define(run)
            except Misread as failure:
                names = frozenset(name.text for equation, _ in run for name in names_in(equation.clause.node))
                self.fail(failure, first.start, last.end, names, first.strict)
        while self._ranges and not keep_ranges:
            binders, uses = self._ranges.pop(0)
            remember(self.reading, binders, uses)

    def _define(self, run: list[tuple[Equation, Head | None]]) -> None:
        context = Context(self.reading, roots([equation.clause for equation, _ in run]))
        context.sequences = {found.text for _, found in run if found and any(map(is_time, found.indices))}
        fresh = [(equation, found) for equation, found in run if found and is_fresh(context, equation, found)]
        if fresh:
            define(self.reading, fresh, Manner("let"))
        for equation, _ in run:
            if all(equation is not other for other, _ in fresh):
                state(Context(self.reading, roots([equation.clause])), equation.clause, Manner("assume"), fixing=False)


def _announced(clauses: list[Clause]) -> list[Clause]:
    """In "Let x = a + b, where b > 0", the condition may declare what the equation uses, so it goes first."""
    if is_equation(clauses[0].node) and not clauses[0].condition:
        name = clauses[0].node.kids[0].text
        early = [c for c in clauses if c.condition and all(n.text != name for n in members(subjects(c.node)))]
        return early + [clause for clause in clauses if clause not in early]
    return clauses
