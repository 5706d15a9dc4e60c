"""A document as the reader hands it on: nested blocks of statements, each with its place in the source.

Names are already resolved. A name that is declared twice is two variables, told apart by their serials, and every free
variable of a formula (dimensions too) has a `Declaration` or `Definition` earlier in scope.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from verify.terms.tree import Term


@dataclass(frozen=True)
class Place:
    """`line` and `column` count from 1; `start` and `end` are offsets into the text of `file`, with Unix line ends."""

    file: str
    line: int
    column: int
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Declaration:
    """A variable that may take any value of its sort. Its restrictions (η > 0, d ≥ 1) follow as hypotheses.

    A sequence is a function on all integers; `first` and `last` are the indices that the author gave it.
    """

    variable: Term
    place: Place
    inferred: bool = False
    first: Term | None = None
    last: Term | None = None


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """Something taken to be true, and so also defined.

    `origin` is `let` for a restriction that comes with a declaration, `assume` for an assumption (and for a `Define`
    that is no definition), and `choose` for the equation `variable = value` of a `Choose`.
    """

    formula: Term
    place: Place
    text: str
    origin: Literal["let", "assume", "choose"] = "assume"
    inferred: bool = False


@dataclass(frozen=True, eq=False)
class Definition:
    """A fresh name, or a well-founded recursion: the reader vouches that it adds no fact about earlier names.

    Each equation is `∀ parameters. range ⇒ left = right`, without the parts it does not need. `left` is the variable,
    the variable applied to parameters (`ψ(g)`, `w_1`, `w_{t+1}`, `f_t(x)`), or an entry of one of those. Several
    variables are one simultaneous recursion. A recursion may continue a sequence whose first term was declared.
    """

    variables: tuple[Term, ...]
    equations: tuple[Term, ...]
    place: Place
    text: str


@dataclass(frozen=True, eq=False)
class Display:
    """One piece of mathematics that makes claims. `place` covers its delimiters; `latex` has macros expanded."""

    place: Place
    latex: str
    expected: Literal["refuted", "conditional"] | None = None
    inline: bool = False


@dataclass(frozen=True, eq=False)
class Step:
    """One relation to check. `place.line` and `place.column` are those of its relation sign.

    A free index is closed in `formula` by its range: `∀t. t ≥ 1 ⇒ …`. `readings` are other formulas that the notation
    could mean, each with the words that name it. `doubts` say why a counterexample would not settle the matter, such
    as an undeclared name or a hypothesis that was not understood; a step with doubts is never refuted.
    """

    formula: Term
    place: Place
    text: str
    display: Display
    readings: tuple[tuple[str, Term], ...] = ()
    doubts: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Unread:
    """A step (with its `display`) or a keyword sentence (with none) that was not understood."""

    place: Place
    text: str
    cause: str
    help: str
    display: Display | None = None


@dataclass(frozen=True, eq=False)
class Import:
    """A sentence that brings the theorems of another document into scope."""

    document: Document
    place: Place


@dataclass(eq=False)
class Block:
    """A scope: nothing declared or assumed in it outlives it.

    A `theorem` holds its hypotheses and claims, then at most one `proof`, which holds any `case` blocks. An `axiom`
    is a theorem that is assumed. `title` is as written ("Lemma 2", "Problem 1 (6 points)") and `name` is the bracketed
    name of a theorem, if any. `place` runs from the block's heading to its end.
    """

    kind: Literal["section", "theorem", "axiom", "proof", "case"]
    title: str
    place: Place
    name: str = ""
    items: list[Statement] = field(default_factory=list)


Statement = Declaration | Hypothesis | Definition | Step | Unread | Import | Block


@dataclass(frozen=True)
class Remark:
    """Something worth pointing at that is not a verdict: a likely misprint, or a display that claims nothing."""

    place: Place
    kind: str
    message: str


@dataclass(eq=False)
class Document:
    """`text` is the source with Unix line ends and no byte-order mark; `included` holds that of each file it inputs."""

    file: str
    text: str
    format: Literal["markdown", "latex"]
    items: list[Statement]
    remarks: list[Remark] = field(default_factory=list)
    included: dict[str, str] = field(default_factory=dict)
    macros: dict[str, str] = field(default_factory=dict)
