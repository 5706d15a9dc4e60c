"""What is known at a point of a document: its names, index ranges and misgivings, block by block. Entry: `Scope`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from verify.read.errors import Misread
from verify.read.notation import stem
from verify.terms import INTEGER, OUTCOME, Op, Sort, SortError, Term, build
from verify.terms.sorts import function_sort
from verify.terms.statements import Block, Declaration, Definition, Hypothesis, Place, Statement

OMEGA = build.variable("\\omega", OUTCOME)


@dataclass(frozen=True)
class Symbol:
    """A name. A sequence takes `indices`, and is `raised` if they are written x^t.

    `doubt` is set when no keyword sentence declared it, and says what would. A `fixed` index is one that an assumption
    left free.
    """

    variable: Term
    indices: int = 0
    random: bool = False
    raised: bool = False
    defined: bool = False
    fixed: bool = False
    doubt: str = ""
    first: Term | None = None
    last: Term | None = None
    domain: Term | None = None
    literal_zero: bool = False

    @property
    def key(self) -> str:
        return self.variable.name + "_" * bool(self.indices)

    @property
    def sort(self) -> Sort:
        """The sort of one term, at one outcome."""
        sort = self.variable.sort
        for _ in range(bool(self.indices) + self.random):
            sort = sort.parts[-1]
        return sort

    def at(self, *indices: Term) -> Term:
        term = build.apply(self.variable, *indices) if indices else self.variable
        return build.apply(term, OMEGA) if self.random else term


class Range(NamedTuple):
    """A bound variable with its condition, which is None where the author gave none."""

    variable: Term
    condition: Term | None = None


class Suspicion(NamedTuple):
    """Something said about these names, or about anything if there are none, that the checker was not told.

    It does not bear on a variable that a keyword sentence declares after its `time`. `by_letter`, x covers x* too.
    """

    names: frozenset[str]
    message: str
    time: int = 0
    by_letter: bool = False


@dataclass
class Frame:
    block: Block
    symbols: dict[str, Symbol] = field(default_factory=dict)
    ranges: dict[str, Range] = field(default_factory=dict)
    suspicions: tuple[Suspicion, ...] = ()
    stated: set[Term] = field(default_factory=set)
    declared: set[Term] = field(default_factory=set)
    # Under each variable, the variables of its definition and of each hypothesis of this block that bears on it.
    links: dict[Term, list[frozenset[Term]]] = field(default_factory=dict)
    # What prose stated here. Unlike a keyword sentence, it outlives its section.
    informal: list[Declaration | Definition | Hypothesis] = field(default_factory=list)


def whole_sort(sort: Sort, indices: int, random: bool) -> Sort:
    sort = function_sort(OUTCOME, sort) if random else sort
    return function_sort(*[INTEGER] * indices, sort) if indices else sort


def other_weight(key: str) -> str:
    """The same name in or out of bold."""
    if "\\mathbf{" in key:
        return key.replace("\\mathbf{", "", 1).replace("}", "", 1)
    stem = key.split("^")[0].rstrip("_'")
    return f"\\mathbf{{{stem}}}{key[len(stem) :]}"


class Scope:
    def __init__(self, root: Block) -> None:
        self.frames = [Frame(root)]
        self.serials: Counter[str] = Counter()
        self.dimensions: set[Term] = set()
        self.doubts: dict[Term, str] = {}
        # Names that prose defined outright. Only a step that gives one a value again is in doubt.
        self.trusted: dict[Term, str] = {}
        self.births: dict[Term, int] = {}
        self._sources: dict[Term, frozenset[Term]] = {}
        self.in_comment = False
        self.commented: set[Term] = set()

    @property
    def frame(self) -> Frame:
        return self.frames[-1]

    def get(self, key: str) -> Symbol | None:
        return self.frames[-1].symbols.get(key)

    def variables(self) -> set[Term]:
        return {symbol.variable for symbol in self.frame.symbols.values()}

    def enter(self, block: Block) -> None:
        outer = self.frame
        outer.block.items.append(block)
        self.frames.append(Frame(block, dict(outer.symbols), dict(outer.ranges), outer.suspicions))

    def leave(self, *, keep_informal: bool) -> Frame:
        inner = self.frames.pop()
        if keep_informal and inner.informal:
            self._carry(inner)
        return inner

    def _carry(self, inner: Frame) -> None:
        """Repeats after a section what its prose said about the names that are still in use."""
        current = {symbol.variable: symbol for symbol in inner.symbols.values()}
        for statement in inner.informal:
            new = introduced(statement)
            if all(self.holds(name) for name in _mentioned(statement) - set(new)):
                named = [current[name] for name in new if name in current and not self._is_formal(current[name].key)]
                self.frame.symbols.update({symbol.key: symbol for symbol in named})
                self.emit(replace(statement), informal=True)

    def holds(self, variable: Term) -> bool:
        """Whether a variable is in scope, even if a newer one has taken its name."""
        return any(variable in frame.declared for frame in self.frames)

    def is_outdated(self, symbol: Symbol) -> bool:
        """Whether a name was defined from a variable whose name a newer one has taken."""
        current = self.variables()
        shown = {(variable.name, variable.sort) for variable in current}
        return any((source.name, source.sort) in shown for source in self._with_sources([symbol.variable]) - current)

    def _is_formal(self, key: str) -> bool:
        symbol = self.get(key)
        return symbol is not None and not symbol.doubt

    def emit(self, statement: Statement, *, informal: bool = False) -> None:
        frame = self.frame
        frame.block.items.append(statement)
        if isinstance(statement, Declaration | Definition | Hypothesis):
            if informal:
                frame.informal.append(statement)
            frame.stated.update(map(unquantified, _formulas(statement)))
            frame.declared.update(introduced(statement))
            used = _mentioned(statement)
            if isinstance(statement, Definition):
                self._sources.update(dict.fromkeys(statement.variables, used))
                tied: Collection[Term] = statement.variables
            else:
                used = self._with_sources(used) if isinstance(statement, Hypothesis) else frozenset()
                tied = used - self.dimensions
            for name in tied:
                frame.links.setdefault(name, []).append(used)

    def _with_sources(self, names: Collection[Term]) -> frozenset[Term]:
        """What is said of a defined name is said of those that it is defined from."""
        found, pending = set(names), list(names)
        while pending:
            new = self._sources.get(pending.pop(), frozenset()) - found
            found |= new
            pending += new
        return frozenset(found)

    def suspect(self, names: frozenset[str], message: str, by_letter: bool = False) -> None:
        spelling = stem if by_letter else str
        spelt = set(map(spelling, names))
        meant = [name for name in self.variables() if name in self._sources and spelling(name.name) in spelt]
        names |= {name.name for name in self._with_sources(meant)}
        suspicion = Suspicion(names, message, len(self.births), by_letter)
        self.frame.suspicions = (*self.frame.suspicions[-200:], *self._overflow(), suspicion)

    def _overflow(self) -> tuple[Suspicion, ...]:
        """Old suspicions are dropped to keep the work linear, so one that covers every name takes their place."""
        held = self.frame.suspicions
        return (Suspicion(frozenset(), held[0].message),) if len(held) > 200 else ()

    def bound_variable(self, name: str, sort: Sort) -> Term:
        """A variable that differs from every one declared so far."""
        return build.variable(name, sort, self.serials[name])

    def name(self, name: str, sort: Sort, indices: int = 0, random: bool = False, **traits: Any) -> Symbol:
        """Puts a new variable in scope. The caller emits its Declaration or Definition."""
        symbol = Symbol(self.bound_variable(name, whole_sort(sort, indices, random)), indices, random, **traits)
        self.serials[name] += 1
        self.births[symbol.variable] = len(self.births)
        if self.in_comment and not symbol.doubt:
            self.commented.add(symbol.variable)
        self.frame.symbols[symbol.key] = symbol
        if symbol.doubt:
            self.doubts[symbol.variable] = symbol.doubt
        return symbol

    def declare(self, name: str, sort: Sort, place: Place, indices: int = 0, **traits: Any) -> Symbol:
        symbol = self.name(name, sort, indices, **traits)
        inferred = bool(symbol.doubt)
        self.emit(Declaration(symbol.variable, place, inferred, symbol.first, symbol.last), informal=inferred)
        return symbol

    def update(self, symbol: Symbol, **traits: Any) -> None:
        self.frame.symbols[symbol.key] = replace(symbol, **traits)

    def dimension(self, name: str, place: Place) -> Term:
        symbol = self.get(name)
        if symbol is None or (symbol.doubt and symbol.sort is not INTEGER):
            symbol = self.name(name, INTEGER)
            self.dimensions.add(symbol.variable)
            self.emit(Declaration(symbol.variable, place), informal=True)
            positive = build.at_least(symbol.variable, build.ONE)
            self.emit(Hypothesis(positive, place, f"{name} \\ge 1", "let"), informal=True)
        return symbol.variable

    @contextmanager
    def attempt(self, at: int) -> Iterator[None]:
        """Undoes what a reading declared if it fails, which it then does with a Misread."""
        frame = self.frame
        symbols, ranges = dict(frame.symbols), dict(frame.ranges)
        items, informal = len(frame.block.items), len(frame.informal)
        try:
            yield
        except (Misread, SortError, RecursionError) as error:
            frame.symbols, frame.ranges = symbols, ranges
            del frame.block.items[items:], frame.informal[informal:]
            if isinstance(error, Misread):
                raise
            if isinstance(error, SortError):
                raise Misread(str(error), "Check how each name here was declared.", at) from None
            raise Misread("nested too deeply", "Name a part of it with Define.", at) from None


def introduced(statement: Declaration | Definition | Hypothesis) -> tuple[Term, ...]:
    if isinstance(statement, Hypothesis):
        return ()
    return (statement.variable,) if isinstance(statement, Declaration) else statement.variables


def unquantified(formula: Term) -> Term:
    while formula.op is Op.FORALL:
        formula = formula.args[1].args[1] if formula.args[1].op is Op.IMPLIES else formula.args[1]
    return formula


def _formulas(statement: Declaration | Definition | Hypothesis) -> tuple[Term, ...]:
    if isinstance(statement, Declaration):
        return ()
    return (statement.formula,) if isinstance(statement, Hypothesis) else statement.equations


def _mentioned(statement: Declaration | Definition | Hypothesis) -> frozenset[Term]:
    if isinstance(statement, Declaration):
        terms = [term for term in (statement.variable, statement.first, statement.last) if term]
    else:
        terms = list(_formulas(statement))
    return frozenset().union(*(term.free for term in terms))
