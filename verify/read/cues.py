"""What the words around a formula in ordinary prose say that it is. Entry: `Cues`."""

from __future__ import annotations

import re
from dataclasses import dataclass

from verify.read.clauses import Clause, lone_quantifier, read_range, say, takes_constant
from verify.read.context import Reading
from verify.read.errors import Misread
from verify.read.maths import parsed, tokens_of
from verify.read.nodes import FORMULAS, Node, relation
from verify.read.parse_terms import is_formula
from verify.read.pieces import Math, Word
from verify.read.properties import ADJECTIVES, NOUNS
from verify.read.scope import Scope
from verify.read.sentences import Item
from verify.read.spellings import word_set

_SUPPOSING = word_set("if when whenever provided assuming supposing assume suppose case")
_STIPULATING = word_set("""
    where with for given such satisfying choosing choose setting set taking take letting let denoting denote picking
    pick substituting plugging putting put defining define at consider
""")
_CONCLUDING = word_set("then have get obtain gives yields implies thus hence so therefore satisfies has follows")
_ASSERTING = _CONCLUDING | {"since", "identity", "note", "know", "fact", "because", "recall"}
_NAMING = word_set("""
    define defined defines defining definition denote denotes let set choose chooses where update updates rule
    iterate iterates iteration repeat algorithm call called
""")
_DEMANDING = word_set("""
    strategy assumption assumptions condition conditions constraint constraints satisfying require requires impose
    such subject
""")
_CITING = word_set("by from using use based via")
_RULES = word_set("update definition rule construction")
_CHOOSING = word_set("with for choosing setting taking picking substituting plugging putting")
_ASSUMING = word_set("assume assuming suppose supposing let")
_RESUMING = word_set("then hence thus therefore so we show prove")
_EXISTENTIAL = (("for", "some"), ("some", "constant"), ("universal", "constant"), ("absolute", "constant"))
_NEW_CLAUSE = word_set("the this we gives yields")
_BOUND = re.compile(
    r"(?:be|denote) (?:an?|the) (?P<side>upper |lower )?bound (?:on|for)(?: the (?:distance|quantity))?"
)
_LONGEST_LEAD = 80
_NEUTRAL = NOUNS | ADJECTIVES | word_set("that and , : is are we")
_HEDGING = word_set("unless except almost approximately roughly")
_MODIFIERS = ADJECTIVES | {"non", "set", "function", "functions"}


@dataclass
class Cued:
    """`role` is `claim`, `suppose`, `stipulate`, `recall`, `afterthought` or `aside`.

    A `naming` sentence speaks of defining. A formula is `demanded` if the words before it impose it,
    and `cited` if they recall it as a rule or a definition. It is `asserted` after a word such as "then".
    """

    math: Math
    role: str
    clauses: list[Clause]
    naming: bool = False
    failure: Misread | None = None
    demanded: bool = False
    cited: bool = False
    asserted: bool = False


def _clauses(node: Node, binders: list[Node]) -> list[Clause]:
    if node.kind == "and":
        return [clause for kid in node.kids for clause in _clauses(kid, binders)]
    return _clauses(node.kids[-1], binders + node.kids[:-1]) if node.kind == "forall" else [Clause(node, [], binders)]


def _cites(items: list[Item]) -> bool:
    """ "By the update rule" uses a definition, and makes none."""
    words = [item.text for item in items]
    cited = (words[at + 1 : at + 4] for at, word in enumerate(words) if word in ("by", "from", "using"))
    return any(not {"update", "definition", "rule"}.isdisjoint(after) for after in cited) and "defined" not in words


def bounding(items: list[Item], text: str, scope: Scope) -> Cued | None:
    """ "R be an upper bound on the distance ‖x‖" says that ‖x‖ ≤ R."""
    maths = [item for item in items if isinstance(item, Math)][:2]
    if len(maths) < 2 or maths[0] is not items[0]:
        return None
    words = " ".join(item.text for item in items[1 : items.index(maths[1])])
    if not (found := _BOUND.fullmatch(words)):
        return None
    try:
        name, bounded = (parsed(math, text, scope) for math in maths)
    except Misread:
        return None
    sign = "\\le" if found["side"] == "lower " else "\\ge"
    return None if bounded.kind in FORMULAS else Cued(maths[0], "stipulate", [Clause(relation(name, sign, bounded))])


class Cues:
    def __init__(self, items: list[Item], text: str, scope: Scope, stating: bool) -> None:
        self.maths: list[Cued] = []
        self.binders: list[Node] = []
        self._items, self._text, self._scope, self._stating = items, text, scope, stating
        self._concludes = max((n for n, item in enumerate(items) if item.text == "then"), default=-1)
        self._naming = any(item.text in _NAMING for item in items) and not _cites(items)
        self._last_display = max((n for n, m in enumerate(items) if isinstance(m, Math) and m.display), default=-1)
        self._displays = self._last_display >= 0
        self._hedge: Word | None = None
        cue, position = "", 0
        while position < len(items):
            item = items[position]
            if item.text == "for" and (after := self._range(position)) > position:
                cue, position = "", after
                continue
            if isinstance(item, Math) and not item.display and (lone := lone_quantifier(item, text, scope)):
                self.binders += lone
            elif isinstance(item, Math):
                self._math(item, position, cue)
            elif item.text in _SUPPOSING | _STIPULATING | _ASSERTING and not (item.text == "set" and cue):
                cue = item.text
            elif item.text not in _NEUTRAL and cue not in _SUPPOSING:
                cue = ""
            if isinstance(item, Word) and self._hedges(position):
                self._hedge = item
            position += 1

    def doubts(self, reading: Reading) -> list[str]:
        if self._hedge is None:
            return []
        line = reading.text.place(self._hedge.start, self._hedge.end).line
        return [f"line {line} says '{self._hedge.text}', which may limit the claim; state the limit with Assume"]

    def _hedges(self, position: int) -> bool:
        """In annotated notes, "this lemma" may bring back hypotheses whose scope has ended."""
        words = (self._items[position - 1].text, self._items[position].text)
        recalls = words in (("this", "lemma"), ("this", "theorem")) and bool(self._scope.commented)
        return words[1] in _HEDGING or words in _EXISTENTIAL or recalls

    def _range(self, position: int) -> int:
        try:
            binders, after = read_range(self._items, position, self._text, self._scope, set())
        except Misread:
            return position
        every = self._items[position + 1].text != "$" if binders else False
        counted = all(binder.kids[1:] and binder.kids[1].kids[-1].kind == "list" for binder in binders)
        undeclared = all(not self._scope.get(name.text) for binder in binders for name in binder.kids[0].kids)
        ranging = all(binder.kids[1:] and binder.kids[0].kids[0].text in "ijkst" for binder in binders)
        if not binders or not (every or counted or (undeclared and ranging)):
            return position
        self.binders += binders
        return after

    def _role(self, math: Math, position: int, cue: str) -> str:
        leader = next(
            (
                item.text
                for item in self._items[max(position - 3, 0) : position][::-1]
                if item.text not in (":", "that")
            ),
            "",
        )
        if math.display:
            supposed = leader in ("if", "when", "whenever", "provided", "assuming") and not math.marker
            equivalent = any(item.text == "only" for item in self._items[max(position - 3, 0) : position])
            return "suppose" if supposed and not equivalent else "claim"
        if cue in _SUPPOSING or (self._stating and (position < self._concludes or self._is_assumed(position))):
            return "suppose"
        if cue in _CHOOSING and self._is_afterthought(position):
            return "afterthought"
        recalled = cue in ("since", "know", "fact", "because", "recall") and self._displays and self._scope.doubts
        if cue in _STIPULATING or recalled:
            return "recall" if recalled else "stipulate"
        if self._stating:
            return "claim" if cue in _ASSERTING or not self._displays else "stipulate"
        return "claim" if cue in _ASSERTING else "aside"

    def _is_assumed(self, position: int) -> bool:
        """An "assume" in the middle of a theorem's sentence reaches to its conclusion, whatever words come between."""
        for word in reversed(self._lead(position)):
            if word in _ASSUMING or word in _RESUMING:
                return word in _ASSUMING
        return False

    def _is_afterthought(self, position: int) -> bool:
        """After a display, "with η = 1 the bound is 2" is about that bound and not about the display."""
        following = [item.text for item in self._items[position + 1 : position + 3] if item.text != ","]
        return 0 <= self._last_display < position and not _NEW_CLAUSE.isdisjoint(following[:1])

    def _lead(self, position: int) -> list[str]:
        """The words between a formula and the display before it."""
        before = self._items[max(position - _LONGEST_LEAD, 0) : position]
        first = max((n + 1 for n, item in enumerate(before) if isinstance(item, Math) and item.display), default=0)
        return [item.text for item in before[first:]]

    def _math(self, math: Math, position: int, cue: str) -> None:
        cued = Cued(math, self._role(math, position, cue), [], self._naming)
        lead = self._lead(position)
        cued.cited = not _CITING.isdisjoint(lead[-12:]) and not _RULES.isdisjoint(lead[-10:])
        cued.asserted = not (_ASSERTING | _RESUMING).isdisjoint(lead)
        cued.demanded = not _DEMANDING.isdisjoint(lead[-3:]) and (_CITING | _ASSERTING - {"follows"}).isdisjoint(lead)
        if math.display and cued.role == "claim":
            self.maths.append(cued)
            return
        words = self._words(position)
        try:
            tokens = tokens_of(math, self._text)
            if not is_formula(tokens) and not words and all(token.kind != "\\to" for token in tokens):
                return
            cued.clauses = _clauses(parsed(math, self._text, self._scope), [])
        except Misread as failure:
            cued.failure = failure
        said = [item.text for item in self._items[position + 1 : position + 2]] in (["is"], ["are"])
        for clause in cued.clauses:
            clause.words = words if clause.node.kind != "chain" or clause.node.kids[1].text != "=" else []
            if clause.node.kind not in FORMULAS and cued.role == "claim" and not (self._stating and said):
                cued.role = "aside"
        if cued.role == "aside" and words and self._displays and self._scope.commented:
            cued.role = "recall"
        self.maths.append(cued)

    def _words(self, position: int) -> list[Node]:
        """The properties just before a formula, and those after its "is"."""
        items = self._items
        if takes_constant(items, position):
            return []
        first = position
        while first and self._is_property(first - 1, _MODIFIERS | {"and"}):
            first -= 1
        last = position + 1
        if last < len(items) and items[last].text in ("is", "are"):
            last += 1
            while last < len(items) and self._is_property(last, _MODIFIERS | {"and", ",", "a", "an"}):
                last += 1
        words: list[Node] = []
        for number in (*range(first, position), *range(position + 2, last)):
            item = items[number]
            try:
                words += [parsed(item, self._text, self._scope) if isinstance(item, Math) else say(item)]
            except Misread:
                return []
        words = [word for word in words if word.text not in ("and", ",")]
        return words if any(word.text in ADJECTIVES - {"random", "unit"} for word in words) else []

    def _is_property(self, position: int, words: frozenset[str]) -> bool:
        item = self._items[position]
        return item.text in words or (
            (item.text == "$" or item.text.isdecimal()) and takes_constant(self._items, position)
        )
