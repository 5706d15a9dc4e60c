"""The grammar of a keyword sentence: clauses, the words that describe them, and their ranges. Entry: `Phrasing`."""

from __future__ import annotations

from dataclasses import dataclass, field

from verify.read import notation as marks
from verify.read.errors import MAX_CLAUSES, Misread
from verify.read.maths import parsed, parser, rows
from verify.read.nodes import FORMULAS, Node, bound_by, free_names, full_name, members, names_in, relation, spanning
from verify.read.parse_formulas import trimmed
from verify.read.pieces import Math, Word
from verify.read.properties import ADJECTIVES, NOUNS, PREPOSITIONS, WITH_CONSTANT
from verify.read.scope import Scope
from verify.read.sentences import Item
from verify.read.spellings import word_set

_EVERY = frozenset({"all", "every", "each", "any"})
_RANGED_NOUNS = word_set(
    "round rounds integer integers index indices time times step steps point points vector vectors"
)
_CONDITIONS = frozenset({"such", "with", "satisfying", "satisfy", "satisfies", "where", "s.t."})
_COPULAS = frozenset({"be", "is", "are"})
_NAMING = frozenset({"as", "denote", "equal"})
_FILLERS = word_set("we have that also further now holds hold by to follows recursively inductively . : ; , and")
_MOMENTS = [[word, "$"] for word in ("time", "round", "step", "iteration")]
_ASIDES = word_set("contradiction simplicity convenience now induction")
_PREFIXES = frozenset({"non", "skew", "semi", "continuous"})
# Beside any "…ly", these weaken the properties of their clause wherever they stand.
_QUALIFIERS = word_set("almost near around outside away along respect w.r.t. wrt a.e. up argument coordinate")
_SHAPES = WITH_CONSTANT | word_set("convex concave differentiable closed bounded compact symmetric definite")


@dataclass
class Clause:
    """`words` describe the names in `node`. A `condition` restricts names, where another clause may declare them."""

    node: Node
    words: list[Node] = field(default_factory=list)
    binders: list[Node] = field(default_factory=list)
    condition: bool = False

    def quantified(self, node: Node) -> Node:
        return Node("forall", "", [*self.binders, node], node.start, node.end) if self.binders else node


def say(word: Word) -> Node:
    return Node("say", word.text, (), word.start, word.end)


def names_of(node: Node) -> set[str]:
    return free_names(node, lambda name: False)


def takes_constant(items: list[Item], position: int) -> bool:
    return position + 1 < len(items) and items[position + 1].text in WITH_CONSTANT


def read_range(items: list[Item], position: int, text: str, scope: Scope, used: set[str]) -> tuple[list[Node], int]:
    """The binders of the "for …" at `position`, and where the sentence goes on. `used` are the names before it."""
    binders: list[Node] = []
    at, sure = position + 1, True
    while True:
        while at < len(items) and items[at].text in _EVERY | _RANGED_NOUNS | {"for"}:
            sure, at = True, at + 1
        math = items[at] if at < len(items) else None
        if not isinstance(math, Math) or math.display:
            return binders, position
        try:
            tokens = [token for row in rows(math, text) for token in row]
            found = parser(scope).binders(trimmed(tokens), math.start)
        except Misread:
            if sure:
                raise
            return binders, position
        if not sure and not all(_is_range(binder, scope, used) for binder in found):
            return binders, position
        binders += found
        position = at = at + 1
        if at < len(items) and items[at].text in _CONDITIONS - {"where"} | {"in"}:
            at += 2 if items[at].text == "such" else 1
        if position < at < len(items) and isinstance(extra := items[at], Math) and not extra.display:
            node = parsed(extra, text, scope)
            binders[-1].kids.append(relation(binders[-1].kids[0], "\\in", node) if items[at - 1].text == "in" else node)
            position = at + 1
        at, sure = position, False
        while at < len(items) and items[at].text in ("and", ","):
            at += 1
        if at == position:
            return binders, position


def lone_quantifier(math: Math, text: str, scope: Scope) -> list[Node]:
    """The binders of a formula such as ∀x ∈ K, whose statement is elsewhere in the sentence."""
    try:
        tokens = trimmed([token for row in rows(math, text) for token in row])
        if len(tokens) < 2 or tokens[0].kind != "forall":
            return []
        binders = parser(scope).binders(tokens[1:], math.start)
    except Misread:
        return []
    try:
        parsed(math, text, scope)
    except Misread:
        return binders
    return []


def _is_range(binder: Node, scope: Scope, used: set[str]) -> bool:
    """Whether what follows "for all t and" is another range, rather than another clause."""
    names = [full_name(name) for name in bound_by(binder)]
    if not binder.kids[1:] or marks.has_dots(binder.kids[1].kids[-1]):
        return not used or any(name in used for name in names)
    return all((name in used or not used) and scope.get(name) is None for name in names)


class Phrasing:
    """`stray` is the first fault of wording, if any. The clauses are then only those that came out whole."""

    def __init__(self, items: list[Item], text: str, scope: Scope) -> None:
        self.clauses: list[Clause] = []
        self.ranges: list[Node] = []
        self.stray: Misread | None = None
        self._items, self._text, self._scope = items, text, scope
        self._subjects: list[Clause] = []
        self._ahead: list[Node] = []
        self._condition = False
        self._unknown_words: list[Word] = []
        self._covers: list[tuple[int, list[Node]]] = []
        if sum(isinstance(item, Math) for item in items) > MAX_CLAUSES:
            raise Misread(f"more than {MAX_CLAUSES} formulas in one sentence", "Split it.", items[0].start)
        position = 0
        while position < len(items):
            position = self._read(position)
        self._drop_qualified()
        self._distribute()

    def _drop_qualified(self) -> None:
        """An unknown word may weaken a property, as in "quasi-convex" or "Lipschitz near 0", so none is kept then."""
        weakened = any(word.text in _QUALIFIERS or word.text.endswith("ly") for word in self._unknown_words)
        first = min((word.start for word in self._unknown_words), default=len(self._text))
        for clause in self.clauses:
            if weakened or any(word.text in _SHAPES and word.start > first for word in clause.words):
                clause.words = []

    def _read(self, position: int) -> int:
        item = self._items[position]
        if isinstance(item, Math) and (lone := lone_quantifier(item, self._text, self._scope)):
            self._covers.append((len(self.clauses), lone))
            self.ranges += lone
        elif item.text == "at" and [other.text for other in self._items[position + 1 : position + 3]] in _MOMENTS:
            return position + 3
        elif isinstance(item, Math):
            self._math(item, position)
        elif item.text == "for" and any(other.text in _ASIDES for other in self._items[position + 1 : position + 2]):
            return position + 2
        elif item.text == "for":
            used = set().union(*(names_of(clause.node) for clause in self.clauses))
            binders, after = read_range(self._items, position, self._text, self._scope, used)
            if binders:
                self._covers.append((len(self.clauses), binders))
                self.ranges += binders
                self._subjects = []
                return after
            self._unknown(item)
        else:
            self._word(item, position)
        return position + 1

    def _unknown(self, word: Word) -> None:
        advice = "State each clause as a formula, and join clauses with 'and'."
        self._unknown_words.append(word)
        self.stray = self.stray or Misread(f"the word '{word.text}' is not understood", advice, word.start)

    def _describe(self, node: Node) -> None:
        for clause in self._subjects:
            clause.words.append(node)
        self._ahead += [] if self._subjects else [node]

    def _predicate(self) -> None:
        """Takes the last clause, with the bare names just before it, as what the next words describe."""
        self._subjects = self.clauses[-1:]
        for clause in reversed(self.clauses[:-1]):
            if clause.words or clause.node.kind in FORMULAS or self._subjects[0].node.kind in FORMULAS:
                break
            self._subjects.append(clause)

    def _word(self, word: Word, position: int) -> None:
        text, before = word.text, self._items[position - 1].text if position else ""
        if text in _COPULAS and self.clauses:
            self._predicate()
        elif text in _CONDITIONS:
            self._condition, self._subjects = True, []
        elif (
            text in ADJECTIVES | NOUNS | _PREFIXES
            or text == "natural"
            or (text.isdecimal() and takes_constant(self._items, position))
        ):
            if before == "$" and not self._subjects and not self._ahead:
                self._predicate()
            self._describe(say(word))
        elif text in PREPOSITIONS and self.clauses:
            self._subjects = self._subjects or self.clauses[-1:]
            self._describe(say(word))
        elif text == "or" and before == "$" and self._items[position + 1 : position + 2]:
            self._subjects = []
            self._unknown(word) if self._items[position + 1].text != "$" else None
        elif text not in _FILLERS | _NAMING:
            self._unknown(word)

    def _math(self, math: Math, position: int) -> None:
        node = parsed(math, self._text, self._scope)
        before = self._items[position - 1].text if position else ""
        words = self._subjects[0].words if self._subjects else []
        placed = next(
            (n for n in reversed(range(len(words))) if words[n].kind != "say" or words[n].text in PREPOSITIONS), -1
        )
        last = self.clauses[-1] if self.clauses else None
        if takes_constant(self._items, position) and node.kind not in FORMULAS:
            self._describe(node)
        elif placed >= 0 and words[placed].kind == "say" and before not in ("and", ","):
            self._place(node, placed)
        elif last and before in _NAMING | {"be", "to"} and node.kind not in FORMULAS and last.node.kind not in FORMULAS:
            last.node, self._subjects = relation(last.node, "=", node), []
        elif last and before == "or":
            last.node = spanning("or", [last.node, node])
        else:
            self._subjects, first = [], len(self.clauses)
            self._add(node, [])
            for clause in self.clauses[first:]:
                clause.words += self._ahead
            self._ahead = []

    def _place(self, node: Node, placed: int) -> None:
        """The K of "convex on the convex set K", whose own adjectives make a clause of their own."""
        between = self._subjects[0].words[placed + 1 :]
        for clause in self._subjects:
            clause.words[placed + 1 :] = [node]
        if any(word.text in ADJECTIVES for word in between):
            self.clauses.append(Clause(node, [*between, Node("say", "set", (), node.start, node.end)], [], True))

    def _add(self, node: Node, binders: list[Node]) -> None:
        if node.kind == "and":
            for kid in node.kids:
                self._add(kid, binders)
        elif node.kind == "forall":
            self.ranges += node.kids[:-1]
            self._add(node.kids[-1], binders + node.kids[:-1])
        elif len(self.clauses) >= MAX_CLAUSES:
            raise Misread(f"more than {MAX_CLAUSES} formulas in one sentence", "Split it.", node.start)
        else:
            self.clauses.append(Clause(node, [], list(binders), self._condition))

    def _distribute(self) -> None:
        """Gives each clause the ranges of its free names: the next ones after it, or else the last before it."""
        self._bind_bounds()
        for number, clause in enumerate(self.clauses):
            later = [binder for count, binders in self._covers if count > number for binder in binders]
            earlier = [binder for count, binders in self._covers if count <= number for binder in binders]
            free = set().union(*(names_of(node) for node in (clause.quantified(clause.node), *clause.words)))
            chosen: list[Node] = []
            for binder in [*later, *earlier] * 2:
                names = {name.text if marks.has_dots(binder.kids[0]) else full_name(name) for name in bound_by(binder)}
                if names & free and not any(names & {full_name(n) for n in bound_by(other)} for other in chosen):
                    chosen += [] if binder in chosen else [binder]
                    free |= set().union(*map(names_of, binder.kids[1:])) - names
            clause.binders = [binder for binder in self.ranges if binder in chosen] + clause.binders
        # A range that no clause mentions may still be empty, so dropping it would assume too much.
        for binder in self.ranges:
            if binder.kids[1:] and not any(binder in clause.binders for clause in self.clauses):
                for clause in self.clauses:
                    clause.binders.insert(0, binder)

    def _bind_bounds(self) -> None:
        """The t of "for all s ≤ t" is bound too, unless something else gives it a value."""
        bound = {name.text for binder in self.ranges for name in bound_by(binder)}
        for _, binders in self._covers:
            for name in names_in(*(condition for binder in binders for condition in binder.kids[1:])):
                if name.text in ("i", "j", "s", "t") and name.text not in bound and not self._scope.get(name.text):
                    bound.add(name.text)
                    binders.insert(0, spanning("binder", [spanning("list", [name])]))
                    self.ranges.insert(0, binders[0])


def subjects(node: Node) -> Node:
    """The names that a clause is about."""
    if node.kind == "chain":
        sides = node.kids[::2]
        named = [side for side in sides if all(kid.kind in ("name", "dots") for kid in members(side))]
        return sides[1] if len(sides) == 3 and sides[1] in named and sides[0].kind != "name" else (named or sides)[0]
    return node.kids[0] if node.kind == "signature" else node
