"""Proofs as plain data: `export` writes the rule calls behind a theorem, and `replay` makes them again.

Replay trusts nothing in the data. Terms go through the checked constructors and theorems through the rules.
"""

from collections.abc import Callable, Container, Iterator
from fractions import Fraction
from typing import Any

from verify.kernel.theorem import RULES, Rejected, Theorem
from verify.terms import FORMULA, INTEGER, OUTCOME, REAL, Kind, Op, Sort, Term
from verify.terms import build as b
from verify.terms.sorts import function_sort, matrix_sort, set_sort, vector_sort

Certificate = list[list[Any]]
_SORTS: dict[str, Callable[..., Sort]] = {
    "FORMULA": lambda: FORMULA,
    "INTEGER": lambda: INTEGER,
    "REAL": lambda: REAL,
    "OUTCOME": lambda: OUTCOME,
    "VECTOR": vector_sort,
    "MATRIX": matrix_sort,
    "SET": set_sort,
    "FUNCTION": function_sort,
}


def premises(value: object) -> Iterator[Theorem]:
    """The theorems among the arguments of a rule."""
    if isinstance(value, Theorem):
        yield value
    elif isinstance(value, tuple):
        for part in value:
            yield from premises(part)


def _entry(value: object, cited: Container[Theorem]) -> tuple[list[Any], tuple[object, ...]]:
    """How a value is written: a head, and the values that follow it as references to earlier lines."""
    match value:
        case Theorem():
            return (["cite", None], (value.conclusion,)) if value in cited else (["rule", value.rule], value.arguments)
        case Term(op=Op.NUMBER):
            return ["number", [hex(part) for part in value.data]], ()
        case Term(op=Op.VARIABLE):
            return ["variable", [value.name, value.serial]], (value.sort,)
        case Term():
            return ["term", value.op.name], value.args
        case Sort():
            return ["sort", Kind(value.kind).name], (*value.dimensions, *value.parts)
        case tuple():
            return ["tuple", None], value
    return ["integer", value], ()


def export(theorem: Theorem, cited: Container[Theorem] = ()) -> Certificate:
    """One line a value, the theorem last. A theorem in `cited` is named by its conclusion and not proved again."""
    lines: Certificate = []
    written: dict[object, int] = {}
    pending: list[object] = [theorem]
    while pending:
        head, children = _entry(pending[-1], cited)
        missing = [child for child in children if child not in written]
        if missing:
            pending += missing
        elif written.setdefault(pending.pop(), len(lines)) == len(lines):
            lines.append([*head, *(written[child] for child in children)])
    return lines


def _value(kind: str, head: Any, children: list[Any], cite: Callable[[Term], Theorem]) -> object:
    match kind:
        case "rule":
            return RULES[head](*children)
        case "cite":
            return cite(*children)
        case "number":
            return b.number(Fraction(*(int(part, 16) for part in head)))
        case "variable" if isinstance(children[0], Sort):
            return b.variable(str(head[0]), children[0], int(head[1]))
        case "term" if all(isinstance(child, Term) for child in children):
            return b.make(Op[head], *children)
        case "sort" if all(isinstance(child, Term if head in ("VECTOR", "MATRIX") else Sort) for child in children):
            return _SORTS[head](*children)
        case "tuple":
            return tuple(children)
        case "integer":
            return int(head)
    raise Rejected(f"a line of the certificate is malformed: {kind!r}")


def replay(certificate: Certificate, cite: Callable[[Term], Theorem] = RULES["assume"]) -> Theorem:
    """The theorem that the certificate proves. The caller must compare it with the claim, hypotheses included."""
    values: list[object] = []
    try:
        for kind, head, *references in certificate:
            values.append(_value(kind, head, [values[reference] for reference in references], cite))
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise Rejected(f"the certificate is damaged: {error}") from error
    if not values or not isinstance(values[-1], Theorem):
        raise Rejected("the certificate does not end in a theorem")
    return values[-1]
