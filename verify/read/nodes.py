"""The untyped tree of a formula: what was written, before the sorts of its names settle what it means.

Kinds of `Node`, with their `kids`:
  number, dots, infinity    none
  name                      none; `text` has its accents and marks (`\\bar{x}^*`), `sub` and `sup` its scripts
  add                       terms; a subtracted one is a `negate`
  product                   factors, side by side or with `operator` nodes between them
  function                  none: `\\log`, `\\exp` or `\\partial`, whose argument is the next factor
  big                       binder, body; `text` is `\\sum`, `\\min`, `\\argmin`, …
  (), [], abs, norm, …      the contents of a group, cut at its commas
  script                    a base that has scripts already
  list, range               `a, b`, and `1, \\dots, T`
  chain                     operands, with a `relation` node between each two
  binder                    a `list` of the names that it binds, then its conditions
  forall, exists            binders, then the body
  and, or, not, implies     formulas; `implies` has an `arrow` node between each two
  is                        subject, then `say` nodes and terms
  error                     none; a part that could not be parsed, which `failure` explains
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from verify.read.errors import Misread

FORMULAS = frozenset({"chain", "forall", "exists", "and", "or", "not", "implies", "is", "signature"})


class Node:
    __slots__ = ("kind", "text", "kids", "start", "end", "sub", "sup", "failure")

    def __init__(self, kind: str, text: str, kids: Sequence[Node], start: int, end: int) -> None:
        self.kind, self.text, self.kids, self.start, self.end = kind, text, list(kids), start, end
        self.sub: Node | None = None
        self.sup: Node | None = None
        self.failure: Misread | None = None

    def but(self, *, sub: Node | None, sup: Node | None, text: str | None = None) -> Node:
        node = Node(self.kind, text or self.text, self.kids, self.start, self.end)
        node.sub, node.sup = sub, sup
        return node

    @property
    def bare(self) -> bool:
        return self.sub is None and self.sup is None


def spanning(kind: str, kids: Sequence[Node], text: str = "") -> Node:
    return Node(kind, text, kids, kids[0].start, kids[-1].end)


def relation(left: Node, sign: str, right: Node) -> Node:
    return spanning("chain", [left, Node("relation", sign, (), left.end, left.end), right])


def members(node: Node) -> list[Node]:
    return node.kids if node.kind == "list" else [node]


def walk(*nodes: Node) -> Iterator[Node]:
    pending = list(reversed(nodes))
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.kids)
        if node.sup:
            pending.append(node.sup)
        if node.sub:
            pending.append(node.sub)


def names_in(*nodes: Node) -> list[Node]:
    return [node for node in walk(*nodes) if node.kind == "name"]


def spell(node: Node) -> str:
    """A script as part of a name: the `1` of `x_1`."""
    if node.kind == "negate":
        return "-" + spell(node.kids[0])
    glue = {"add": "+", "list": ",", "span": ":"}.get(node.kind, " " if node.kind == "product" else "")
    inside = glue.join(map(spell, node.kids)).replace("+-", "-")
    text = node.kind[0] + inside + node.kind[1] if node.kind in ("()", "[]") else node.text + inside
    return text + (f"_{{{spell(node.sub)}}}" if node.sub else "") + (f"^{{{spell(node.sup)}}}" if node.sup else "")


def full_name(node: Node) -> str:
    """The name that a subscripted letter has when it is no term of a sequence."""
    if node.sub is None:
        return node.text
    sub = spell(node.sub)
    stem, mark, decoration = node.text.partition("^")
    return stem + (f"_{sub}" if len(sub) == 1 else f"_{{{sub}}}") + mark + decoration


def bound_by(binder: Node) -> list[Node]:
    return binder.kids[0].kids


def free_names(node: Node, is_sequence: Callable[[str], bool]) -> set[str]:
    """The names free in a node. `x_t` counts as a use of `x` unless it is a term of a sequence."""
    found: set[str] = set()
    if node.kind in ("big", "forall", "exists", "set"):
        *binders, body = node.kids
        found = free_names(body, is_sequence)
        for binder in reversed(binders):
            bound = {full_name(name) for name in bound_by(binder)}
            inside = set().union(*(free_names(condition, is_sequence) for condition in binder.kids[1:]))
            found = (found | inside) - bound
    else:
        if node.kind == "name":
            found = {full_name(node)} | (set() if node.sub and is_sequence(node.text) else {node.text})
        for kid in node.kids:
            found |= free_names(kid, is_sequence)
    for script in (node.sub, node.sup):
        if script:
            found |= free_names(script, is_sequence)
    return found
