"""Takes declarations, definitions and conditions from prose, where that cannot mislead. Entry: `Informal`."""

from __future__ import annotations

from verify.read import notation as marks
from verify.read.claims import Setting
from verify.read.clauses import Clause, names_of, subjects
from verify.read.context import Context, Reading
from verify.read.cues import Cued, Cues
from verify.read.declarations import declare
from verify.read.definitions import define, is_fresh
from verify.read.errors import Misread
from verify.read.heads import Equation, Head, head, is_equation, mentions, together
from verify.read.hypotheses import Manner, description, remember, roots, state
from verify.read.keywords import names_among
from verify.read.nodes import FORMULAS, Node, bound_by, free_names, full_name, members, names_in, spanning, walk
from verify.read.scope import Suspicion, Symbol, unquantified
from verify.read.wording import only_in_prose
from verify.terms import build
from verify.terms.statements import Hypothesis

_STANDARD = marks.PROJECTIONS - {"P"} | marks.VALUES | marks.ONES | {"e", "\\pi", marks.SIMPLEX, marks.DIVERGENCE}
_EXTREMA = ("\\min", "\\max", "\\inf", "\\sup")


class Informal:
    def __init__(self, reading: Reading) -> None:
        self.reading, self.scope = reading, reading.scope
        self._lingering: list[Node] = []
        self._fleeting: set[Suspicion] = set()
        # What the latest minimum or maximum over each letter asked of it.
        self._extrema: dict[str, Node] = {}

    def _symbol(self, name: Node) -> Symbol | None:
        indexed = name.sub is not None or marks.bracketed_index(name) is not None
        plain = self.scope.get(full_name(name)) or (self.scope.get(name.text + "_") if indexed else None)
        whole = self.scope.get(name.text)
        return plain or (
            whole
            if whole and not whole.doubt and whole.sort.dimensions and name.sub and name.sub.text in ("i", "j")
            else None
        )

    def _is_loose(self, symbol: Symbol) -> bool:
        """Whether only prose or use gave the name, outside the statement that is being read."""
        informal = bool(symbol.doubt) or symbol.variable in self.scope.trusted
        return informal and not symbol.indices and symbol.variable not in self.scope.frame.declared

    def is_informal(self, node: Node) -> bool:
        """Whether a formula uses a name that no keyword sentence declared, in notes that have such names."""
        symbols = [self._symbol(name) for name in names_in(node) if name.text not in marks.INDEX_LETTERS]
        return bool(self.scope.doubts) and any(symbol is None or symbol.doubt for symbol in symbols)

    def _doubt(self, node: Node, keyword: str, clause: Clause) -> str:
        text = self.reading.text
        if node.kind == "is":
            node, clause = node.kids[0], Clause(node.kids[0], node.kids[1:])
        letters = {
            x for name in members(subjects(node)) if name.sub for x in marks.index_letters(name.sub) if x in "tsk"
        }
        every = "".join(f" for all ${letter}$" for letter in sorted(letters)[:1] if not marks.has_dots(subjects(node)))
        words = (" be " if keyword == "Let" else " is ") + " ".join(
            w.text if w.kind == "say" else f"${text.written(w.start, w.end)}$" for w in clause.words
        )
        sentence = f"{keyword} ${text.written(node.start, node.end)}${words if clause.words else ''}{every}."
        return only_in_prose(text.place(node.start, node.end).line, sentence)

    def ranges(self, cues: Cues, setting: Setting, place: str, claiming: bool) -> None:
        """A "for all" covers its sentence's claims. In a theorem, it declares a point for the proof too."""
        for binder in cues.binders:
            names = bound_by(binder)
            indices = all(name.text in marks.INDEX_LETTERS and name.bare for name in names)
            known = [symbol for name in names if (symbol := self._symbol(name))]
            if not indices and binder.kids[1:] and all(map(self._is_loose, known)):
                # "For every y" speaks of a new y, whatever earlier prose called by that name.
                for symbol in known:
                    self.scope.frame.symbols.pop(symbol.key, None) if place == "theorem" else None
                known = []
            if place == "theorem" and not indices and not known and binder.kids[1:]:
                for condition in binder.kids[1:]:
                    self.absorb(
                        Cued(cues.maths[0].math, "suppose", [Clause(condition)]), setting, place, claiming
                    ) if cues.maths else None
            elif known and not all(symbol.fixed for symbol in known):
                setting.premises += binder.kids[1:]
            else:
                setting.binders.append(binder)
                single = (
                    binder.kids[1:] and binder.kids[1].kids[1].text == "=" and binder.kids[1].kids[2].kind != "list"
                )
                if not single and (indices or binder.kids[1:]) and (self.scope.doubts or not indices):
                    remember(self.reading, [binder], [])

    def absorb(self, cued: Cued, setting: Setting, place: str, claiming: bool) -> None:
        """Takes in a formula that is no claim."""
        if cued.math.display:
            self.reading.remark(cued.math.start, cued.math.end, "not checked", "this display is a condition")
        if cued.failure and cued.role != "aside":
            line = self.reading.text.place(cued.math.start, cued.math.end).line
            message = f"line {line} has a condition that was not understood ({cued.failure.cause})"
            self.scope.suspect(names_among([cued.math], self.reading.text.text), message, True)
        if cued.role == "afterthought":
            self._lingering += [clause.node for clause in cued.clauses if clause.node.kind in FORMULAS]
            return
        for clause in cued.clauses:
            if place == "definition" and not is_equation(clause.node):
                clause.words = []
            lasting = cued.role != "suppose" or place == "theorem"
            if lasting and self.absorb_new(clause, cued.role != "aside"):
                continue
            if place == "definition" and self._is_update(clause) and self.recall_rule(clause):
                continue
            nodes = [clause.quantified(n) for n in (clause.node, *description(clause)) if n.kind in FORMULAS]
            if cued.role == "aside" or not nodes or clause.node.kind == "signature":
                continue
            if all(map(self._is_stated, nodes)):
                continue
            if place == "theorem":
                self._hypothesis(clause)
            elif claiming:
                for node in nodes:
                    self._premise(node, setting)
                    self._lingering += [node] if cued.role != "recall" else []
            elif self.scope.doubts:
                self._suspect(nodes[0])

    def _is_update(self, clause: Clause) -> bool:
        found = head(clause, self.scope) if is_equation(clause.node) else None
        return found is not None and self._is_stepped(found.name)

    def _is_stated(self, node: Node) -> bool:
        """Whether prose only repeats what the context has."""
        try:
            with self.scope.attempt(node.start):
                parts = build.conjuncts(unquantified(Context(self.reading, [node]).formula(node)))
                if not all(any(unquantified(part) in frame.stated for frame in self.scope.frames) for part in parts):
                    raise Misread("it is new", "", node.start)
            return True
        except Misread:
            return False

    def _suspect(self, node: Node) -> None:
        """An equation that gives one name a value says nothing of the others."""
        about = node.kids[0] if is_equation(node) and node.kids[0].kind == "name" else node
        left = node.kids[0].kids if is_equation(node) and node.kids[0].kind == "product" else []
        if left and left[-1].kind == "()" and left[-2].kind == "name" and self._is_passing(left[-2]):
            about = left[-2]
        self.scope.suspect(frozenset(names_of(about)), self._doubt(node, "Assume", Clause(node)))

    def _is_passing(self, function: Node) -> bool:
        """Whether a name is new, and so stands for whatever the sentence says it does."""
        return self._symbol(function) is None and function.text not in _STANDARD | marks.EXPECTATIONS

    def _premise(self, node: Node, setting: Setting) -> None:
        """A new value for a name that has one would make any claim true, so it is only a doubt."""
        old = self._symbol(node.kids[0]) if is_equation(node) and node.kids[0].kind == "name" else None
        try:
            with self.scope.attempt(node.start):
                Context(self.reading, [node]).formula(node)
            if not (old and old.defined):
                setting.premises.append(node)
                return
        except Misread:
            pass
        setting.doubts.append(self._doubt(node, "Assume", Clause(node)))

    def _hypothesis(self, clause: Clause) -> None:
        try:
            with self.scope.attempt(clause.node.start):
                state(Context(self.reading, roots([clause])), clause, Manner("assume", True))
        except Misread:
            self._suspect(clause.node)

    def impose(self, nodes: list[Node], cued: Cued) -> bool:
        """Takes a display that the prose lays down as hypotheses, which end with their section."""
        parts = [part for node in nodes for part in (node.kids if node.kind == "and" else [node])]
        if not parts or any(part.kind not in FORMULAS for part in parts):
            return False
        annotated = self.scope.commented and not all(map(self._is_stated, parts))
        if not annotated and not all(map(self.is_informal, parts)):
            return False
        lasting = self.scope.frame.informal
        count = len(lasting)
        for part in parts:
            self._hypothesis(Clause(part))
        lasting[count:] = [statement for statement in lasting[count:] if not isinstance(statement, Hypothesis)]
        self.reading.remark(cued.math.start, cued.math.end, "not checked", "this display is a condition")
        return True

    def recall_rule(self, clause: Clause) -> bool:
        """ "By the update rule, w_t = …" supplies that rule, if the notes have given none."""
        found = head(clause, self.scope) if is_equation(clause.node) and len(clause.node.kids) == 3 else None
        old = self._symbol(found.name) if found and found.indices else None
        return old is not None and bool(old.doubt) and self._complete([clause])

    def note_extrema(self, nodes: list[Node]) -> None:
        for node in walk(*nodes):
            if node.kind == "big" and node.text in _EXTREMA and len(node.kids[0].kids) == 2:
                self._extrema.update({full_name(name): node.kids[0].kids[1] for name in bound_by(node.kids[0])})

    def fix(self, letter: str) -> bool:
        """After a maximum over x in K, "fix a point x" takes it from K."""
        within = self._extrema.get(letter)
        return within is not None and bool(self.scope.doubts) and self.absorb_new(Clause(within))

    def linger(self) -> None:
        """The next claims may still lean on this sentence's conditions, though nothing says so."""
        while self._lingering:
            self._suspect(self._lingering.pop())
            self._fleeting.add(self.scope.frame.suspicions[-1])

    def forget(self) -> None:
        """In a document that declares all its names, they do so only to the end of the paragraph."""
        if self._fleeting and not self.scope.doubts:
            frame = self.scope.frame
            frame.suspicions = tuple(held for held in frame.suspicions if held not in self._fleeting)
        self._fleeting.clear()

    def absorb_new(self, clause: Clause, trusted: bool = False) -> bool:
        """Declares or defines a name that has no declaration, if the clause does that."""
        node = clause.node
        if is_equation(node):
            first = Clause(spanning("chain", node.kids[:3]), [], clause.binders)
            found = head(first, self.scope)
            old = self._symbol(found.name) if found else None
            numeric = node.kids[2].kind in ("number", "list", "name") and not node.kids[2].sub
            if found is None or old or (numeric and not found.name.sub) or found.key in marks.INDEX_LETTERS:
                return False
            return self._define([first], trusted)
        about = [name for name in members(subjects(node)) if name.kind != "dots"]
        symbols = [self._symbol(name) for name in about if name.kind == "name" and not name.sup]
        if len(symbols) < len(about) or any(symbol and (not symbol.doubt or symbol.defined) for symbol in symbols):
            return False
        sign = node.kids[1].text if node.kind == "chain" else ""
        if any(name.text in marks.INDEX_LETTERS and name.bare for name in about) or (
            node.kind in FORMULAS and not sign and node.kind != "signature"
        ):
            return False
        if sign not in ("", "\\in", "\\subseteq"):
            constant = all(
                side.kind in ("number", "frac") and not names_in(side)
                for side in node.kids[::2]
                if side is not subjects(node)
            )
            if (
                not constant
                or sign == "="
                or any(symbol and symbol.variable in self.scope.frame.links for symbol in symbols)
            ):
                return False
        if any(self._is_stepped(name) for name in about):
            return False
        try:
            with self.scope.attempt(node.start):
                declare(Context(self.reading, roots([clause])), clause, set(), self._doubt(node, "Let", clause))
                state(Context(self.reading, roots([clause])), clause, Manner("let", True))
            return True
        except Misread:
            return False

    @staticmethod
    def _is_stepped(name: Node) -> bool:
        return name.sub is not None and name.sub.kind in ("add", "span")

    def _define(self, clauses: list[Clause], trusted: bool) -> bool:
        """What prose calls a definition, of a name with no other use, leaves nothing to doubt."""
        equations = [Equation(clause, clause.node.start, clause.node.end) for clause in clauses]
        for afresh in (False, True):
            try:
                with self.scope.attempt(clauses[0].node.start):
                    for run in together(equations, self.scope):
                        context = Context(self.reading, roots([equation.clause for equation, _ in run]))
                        fresh = [(e, found) for e, found in run if found and is_fresh(context, e, found)]
                        if len(fresh) < len(run) or any(self._is_taken(e, found) for e, found in fresh):
                            raise Misread("not a definition", "", run[0][0].start)
                        doubt = self._doubt(run[0][0].clause.node, "Define", run[0][0].clause)
                        for symbol in define(self.reading, fresh, Manner("let", True), doubt, afresh):
                            if trusted and not any(
                                symbol.key in mentions(e.right, {symbol.variable.name}) for e, _ in run
                            ):
                                self.scope.trusted[symbol.variable] = self.scope.doubts.pop(symbol.variable)
                return True
            except Misread:
                continue
        return False

    def _complete(self, clauses: list[Clause]) -> bool:
        """Gives names that are already in use their first rule, so that what was said of them still holds."""
        heads = [head(clause, self.scope) for clause in clauses]
        olds = [old for found in heads if found and (old := self.scope.get(found.key)) and not old.defined]
        if len(olds) < len(clauses) or any(found and found.arguments for found in heads):
            return False
        try:
            with self.scope.attempt(clauses[0].node.start):
                for clause, old, found in zip(clauses, olds, heads, strict=True):
                    if found and self._is_taken(Equation(clause, 0, 0), found):
                        raise Misread("not a definition", "", clause.node.start)
                    state(Context(self.reading, roots([clause])), clause, Manner("let", True))
                    self.scope.update(old, defined=True)
            return True
        except Misread:
            return False

    def _is_taken(self, equation: Equation, found: Head) -> bool:
        if found.name.text in _STANDARD or found.key in self.scope.frame.ranges or found.key in marks.DIMENSION_LETTERS:
            return True
        if found.name.text.endswith(("^*", "'")) and found.arguments:
            return True
        generator = found.name.sub and self.scope.get(full_name(found.name.sub))
        if found.name.text in marks.BREGMAN and generator and generator.sort.parts and len(found.arguments) == 2:
            return not generator.doubt
        return not found.indices and found.key in mentions(equation.right, {found.text})

    def _is_definition(self, clause: Clause, cued: Cued, place: str) -> bool:
        found = head(clause, self.scope) if is_equation(clause.node) and not cued.math.marker else None
        if found is None or clause.node.kids[0].start < cued.math.start:
            return False
        old = self._symbol(found.name)
        if old is None:
            return place != "theorem" or len(clause.node.kids) > 3 or clause.node.kids[1].text == ":="
        if old.doubt and old.defined and place not in ("theorem", "proof") and self._generalises(clause, found):
            return True
        if (
            not old.doubt
            or place == "theorem"
            or (old.defined and (place == "proof" or not cued.naming and place != "definition"))
        ):
            return False
        recursive = bool(found.indices) and found.key in mentions(clause.node.kids[2], {found.text})
        return (
            recursive
            or place == "definition"
            or (cued.naming and not old.defined)
            or (marks.is_word(found.text) and not old.defined)
        )

    def _generalises(self, clause: Clause, found: Head) -> bool:
        """A second formula for a name, in letters that the first did not have, is about a new situation."""
        if found.indices or found.arguments or clause.binders or len(clause.node.kids) > 3:
            return False
        letters = {name for name in free_names(clause.node.kids[2], lambda _: True) if len(name) == 1} - _STANDARD
        return any(not self.scope.get(letter) and letter not in self.scope.frame.ranges for letter in letters)

    def definitions(self, nodes: list[Node], cued: Cued, place: str) -> list[Node]:
        """Takes from a display the equations that introduce a name, and returns what is left to check."""
        parts = [part for node in nodes for part in (node.kids if node.kind == "and" else [node])]
        clauses = [Clause(p.kids[-1], [], p.kids[:-1]) if p.kind == "forall" else Clause(p) for p in parts]
        chosen = [clause for clause in clauses if self._is_definition(clause, cued, place)]
        if chosen and len(chosen) < len(clauses) and place != "proof":
            heads = [(c, head(c, self.scope) if is_equation(c.node) else None) for c in clauses]
            chosen = [
                c for c, found in heads if c in chosen or (found and found.indices and self.is_informal(found.name))
            ]
        firsts = [Clause(spanning("chain", clause.node.kids[:3]), [], clause.binders) for clause in chosen]
        if not chosen or not (self._complete(firsts) or self._define(firsts, cued.naming)):
            return nodes
        rest = []
        for clause in clauses:
            if not any(clause is other for other in chosen):
                rest.append(clause.quantified(clause.node))
            elif len(clause.node.kids) > 3:
                rest.append(clause.quantified(spanning("chain", clause.node.kids[2:])))
        if not rest:
            names = ", ".join(self.reading.text.written(c.node.kids[0].start, c.node.kids[0].end) for c in chosen)
            self.reading.remark(cued.math.start, cued.math.end, "not checked", f"this display defines {names}")
        return rest

    def wary(self, node: Node, cued: Cued) -> None:
        """An equation for a declared name may be the rule that defines it, where the prose or the sign says so."""
        body = node.kids[-1] if node.kind == "forall" else node
        found = head(Clause(body), self.scope) if is_equation(body) and not cued.math.marker else None
        old = self._symbol(found.name) if found else None
        if old and ((cued.naming and not old.defined) or body.kids[1].text == ":="):
            first = spanning("chain", body.kids[:3])
            if not self._is_stated(first):
                self.scope.suspect(frozenset({old.variable.name}), self._doubt(first, "Assume", Clause(first)))
