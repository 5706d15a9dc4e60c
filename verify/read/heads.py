"""What the left side of a defining equation names, and which equations belong together. Entry: `head`, `together`."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from verify.read import notation as marks
from verify.read.clauses import Clause
from verify.read.nodes import Node, bound_by, full_name, names_in
from verify.read.scope import Scope


@dataclass
class Head:
    """`indices` are the scripts of a sequence's term, and `arguments` the names in brackets after it."""

    name: Node
    indices: list[Node]
    arguments: list[Node]

    @property
    def text(self) -> str:
        return self.name.text if self.indices else full_name(self.name)

    @property
    def key(self) -> str:
        return self.text + "_" * bool(self.indices)


@dataclass
class Equation:
    """A clause `left = right`, with the span of its sentence. `hints` are clauses that give its name a sort."""

    clause: Clause
    start: int
    end: int
    strict: bool = True
    hints: list[Clause] = field(default_factory=list)

    @property
    def left(self) -> Node:
        return self.clause.node.kids[0]

    @property
    def right(self) -> Node:
        return self.clause.node.kids[2]


def is_equation(node: Node) -> bool:
    if node.kind != "chain" or len(node.kids) < 3:
        return False
    optimal = node.kids[2].kind == "big" and node.kids[2].text.startswith("\\arg")
    return node.kids[1].text in ("=", ":=") or (node.kids[1].text == "\\in" and optimal)


def head(clause: Clause, scope: Scope, sequences: Collection[str] = ()) -> Head | None:
    """`sequences` are names whose numbered terms, such as w_1, belong to a sequence."""
    name, arguments = clause.node.kids[0], []
    if name.kind == "product" and len(name.kids) == 2 and name.kids[1].kind == "()" and name.kids[1].bare:
        name, arguments = name.kids[0], name.kids[1].kids
    if name.kind != "name" or any(argument.kind != "name" or argument.sup for argument in arguments):
        return None
    script = name.sub or marks.bracketed_index(name)
    bound = {other.text for binder in clause.binders for other in bound_by(binder)}
    if name.sup and not name.sub and not script:
        stepped = name.sup.kind == "add" or name.text in sequences or bound.intersection(marks.index_letters(name.sup))
        script = name.sup if stepped and not scope.get(name.text) else None
    if name.sup and (name.sub or script is None):
        return None
    if script is None or script.kind == "mark" or scope.get(full_name(name)) and name.sub:
        return Head(name, [], arguments)
    if script.kind == "span":
        return None
    letters = marks.index_letters(script)
    if len(letters) > 2 and script.kind == "product":
        return Head(name, [], arguments)
    counted = any(letter in bound or _may_index(letter, scope) for letter in letters)
    if counted or name.text in sequences or scope.get(name.text + "_"):
        return Head(name, marks.index_parts(script, len(letters)), arguments)
    return Head(name, [], arguments) if name.sub else None


def _may_index(letter: str, scope: Scope) -> bool:
    symbol = scope.get(letter)
    return marks.is_index_like(letter) and (symbol is None or symbol.sort.kind.name == "INTEGER")


def mentions(node: Node, sequences: Collection[str]) -> set[str]:
    """The keys of the names in a node."""
    keys = set()
    for name in names_in(node):
        keys |= {full_name(name), name.text + "_"} if name.sub or name.sup else {name.text}
        keys |= {name.text} if name.sub and name.text not in sequences else set()
    return keys


def together(equations: list[Equation], scope: Scope) -> Iterator[list[tuple[Equation, Head | None]]]:
    """The equations in order, in the shortest runs that hold each recursion whole."""
    first = [head(equation.clause, scope) for equation in equations]
    sequences = {found.text for found in first if found and found.indices}
    heads = [head(equation.clause, scope, sequences) for equation in equations]
    last = {found.key: number for number, found in enumerate(heads) if found and found.indices}
    start = reach = 0
    for number, (equation, found) in enumerate(zip(equations, heads, strict=True)):
        keys = mentions(equation.right, sequences) | ({found.key} if found else set())
        new = (key for key in keys if (old := scope.get(key)) is None or old.doubt)
        reach = max(reach, number, *(last.get(key, 0) for key in new))
        if number == reach:
            yield list(zip(equations[start : number + 1], heads[start : number + 1], strict=True))
            start = number + 1
