"""Names that mean something until a document declares them, and small questions about how a node is written."""

import re

from verify.read.nodes import Node, members, names_in

REALS, NATURALS, INTEGERS = "\\mathbb{R}", "\\mathbb{N}", "\\mathbb{Z}"
ONES = frozenset({"\\mathbf{1}", "\\mathbb{1}", "\\vec{1}"})
INDICATORS = ONES | {"\\mathbb{I}", "\\mathbf{I}"}
IDENTITIES = frozenset({"I", "\\mathbf{I}", "\\operatorname{Id}"})
BASES = frozenset({"\\mathbf{e}", "e"})
EXPECTATIONS = frozenset({"\\mathbb{E}", "\\mathbf{E}", "E"})
PROBABILITIES = frozenset({"P", "\\mathbb{P}", "\\operatorname{Pr}"})
PROJECTIONS = frozenset({"\\Pi", "\\mathcal{P}", "P", "\\operatorname{proj}", "\\operatorname{Proj}"})
SIMPLEX, NABLA = "\\Delta", "\\nabla"
VALUES = frozenset({"\\operatorname{val}", "\\operatorname{Val}", "\\operatorname{value}"})
DIAGONALS = frozenset({"\\operatorname{diag}", "\\operatorname{Diag}"})
SIGNS = frozenset({"\\operatorname{sign}", "\\operatorname{sgn}"})
DIVERGENCE = "\\operatorname{KL}"
BREGMAN = frozenset({"D", "B"})
ORDERS_OF_GROWTH = frozenset({"O", "\\mathcal{O}", "\\tilde{O}", "\\tilde{\\mathcal{O}}", "o", "\\Omega", "\\Theta"})
DIMENSION_LETTERS = frozenset("dmn")
INDEX_LETTERS = frozenset([*"ijkmnst", "\\tau"])
BRACKETS = ("()", "[]")


def stem(name: str) -> str:
    """A name's letter, without its accents, font and marks."""
    return re.sub(r"\\(?:math[a-z]+|bar|hat|tilde|vec|check|dot)\{|\}|'|[_^].*", "", name)


def is_word(name: str) -> bool:
    return name.startswith(("\\operatorname", "\\text"))


def is_index_like(name: str) -> bool:
    """A capital, such as the T of a horizon, names a quantity rather than an index."""
    return name.lstrip("\\")[0].islower() and stem(name) == name


def is_zero(node: Node) -> bool:
    return node.kind == "number" and node.text == "0" and node.bare


def is_named(node: Node | None, *names: str) -> bool:
    return node is not None and node.kind == "name" and node.text in names


def has_dots(node: Node) -> bool:
    return any(kid.kind == "dots" for kid in node.kids)


def index_letters(script: Node) -> list[str]:
    return [name.text for name in names_in(script) if not is_word(name.text)]


def index_parts(script: Node, wanted: int) -> list[Node]:
    """The indices in a subscript. The `ij` of A_{ij} and the `12` of A_{12} are two where two are wanted."""
    if wanted > 1 and script.kind == "product" and len(script.kids) == wanted:
        return script.kids
    if wanted > 1 and script.kind == "number" and len(script.text) == wanted and script.text.isdecimal():
        return [Node("number", digit, (), script.start, script.end) for digit in script.text]
    return members(script)


def bracketed_index(node: Node) -> Node | None:
    """The t of x^{(t)}."""
    return (
        node.sup.kids[0] if node.sup and node.sup.kind == "()" and len(node.sup.kids) == 1 and node.sup.bare else None
    )


def is_transposed(node: Node) -> bool:
    return node.sup is not None and node.sup.text == "\\top"


def is_time(script: Node) -> bool:
    return not {"t", "s", "T", "\\tau"}.isdisjoint(index_letters(script))


def varied(operator: Node, arguments: Node) -> int | None:
    """Which argument the w of ∇_w f(x, w_t) names."""
    letter = stem(operator.sub.text) if operator.sub else ""
    found = [number for number, argument in enumerate(arguments.kids) if stem(argument.text) == letter]
    return 0 if len(arguments.kids) == 1 else found[0] if len(found) == 1 and letter else None
