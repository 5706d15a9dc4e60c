"""The syntax tree: operators, sorts and terms.

Terms and sorts are immutable and interned, so `is` (and `==`, and `hash`) is structural equality at no cost. Build them
with `verify.terms.build`, which checks sorts and never simplifies: `x / x` stays as written.
"""

from __future__ import annotations

import zlib
from enum import IntEnum, auto
from fractions import Fraction
from typing import Any, NoReturn


class Op(IntEnum):
    """What a node is. Each comment gives the node's `args`."""

    NUMBER = auto()  # (); `value` is a Fraction
    VARIABLE = auto()  # (); `name`, and a `serial` that tells apart variables of one name
    PI = auto()
    ADD = auto()  # two or more terms of one shape
    NEGATE = auto()  # (a)
    MULTIPLY = auto()  # (scalar, anything), (matrix, vector) or (matrix, matrix)
    DIVIDE = auto()  # (anything, scalar)
    POWER = auto()  # (scalar, scalar); a square root is the power 1/2
    ABS = auto()  # (scalar)
    EXP = auto()
    LOG = auto()
    FLOOR = auto()
    LARGER = auto()  # (a, b): max(a, b)
    SMALLER = auto()
    IF = auto()  # (formula, then, otherwise)
    INDEX = auto()  # (real): the same number used as an integer; undefined unless it is one

    ZERO = auto()  # (dimension) or (rows, columns)
    ONES = auto()  # (dimension)
    BASIS = auto()  # (i, dimension); coordinates count from 1
    IDENTITY = auto()  # (dimension)
    VECTOR = auto()  # its scalar entries
    STACK = auto()  # (vector, vector), one above the other
    MATRIX = auto()  # its rows, each a VECTOR
    BLOCKS = auto()  # (top left, top right, bottom left, bottom right)
    DIAGONAL = auto()  # (vector)
    TRANSPOSE = auto()  # (matrix)
    OUTER = auto()  # (x, y): x yᵀ
    INNER = auto()
    NORM = auto()  # (vector), Euclidean
    NORM_ONE = auto()
    NORM_INFINITY = auto()
    ENTRY = auto()  # (vector, i) or (matrix, i, j); undefined out of range
    GAME_VALUE = auto()  # (matrix); the row player maximises
    PROJECTION = auto()  # (set, point); defined for a closed, convex, non-empty set

    APPLY = auto()  # (function, arguments...); a sequence is a function of an integer
    GRADIENT = auto()  # (function, point)

    SIMPLEX = auto()  # (dimension)
    SUBDIFFERENTIAL = auto()  # (function, point, domain)

    # Binders. The first argument is the bound variable; BINDERS says how far it reaches.
    SUM = auto()  # (index, body, low, high); 0 over an empty or reversed range
    PRODUCT = auto()  # (index, body, low, high)
    TABULATE = auto()  # (i, body, dimension): the vector whose coordinate i is the body
    EXPECTATION = auto()  # (outcome, body); a random quantity is a function applied to the outcome
    LAMBDA = auto()  # (variable, body)
    MAXIMUM = auto()  # (variable, body, condition); undefined unless attained
    MINIMUM = auto()
    SUPREMUM = auto()  # (variable, body, condition); may be infinite
    INFIMUM = auto()
    SOME = auto()  # (variable, formula): a value that satisfies the formula, if any does; made only by proofs
    SET = auto()  # (variable, formula)
    FORALL = auto()  # (variable, formula); a range is the antecedent of an IMPLIES
    EXISTS = auto()  # (variable, formula); a range is part of an AND

    EQUAL = auto()  # (a, b) of one shape
    UNEQUAL = auto()
    AT_MOST = auto()  # (scalar, scalar)
    BELOW = auto()
    AT_LEAST = auto()
    ABOVE = auto()
    MEMBER = auto()  # (element, set)
    IS_INTEGER = auto()  # (scalar)
    CLOSED = auto()  # (set)
    CONVEX_SET = auto()  # (set)
    CONVEX = auto()  # (function, domain); says too that the domain is convex, as do the next two
    STRONGLY_CONVEX = auto()  # (function, domain, μ): f − (μ/2)‖·‖² is convex
    SMOOTH = auto()  # (function, domain, L): the gradient exists and is L-Lipschitz
    LIPSCHITZ = auto()  # (function, domain, G)
    HAS_GRADIENT = auto()  # (function, point)
    AND = auto()  # any number of formulas; none is TRUE
    OR = auto()  # none is FALSE
    IMPLIES = auto()

    CONDITIONAL = auto()  # (Y, X, outcome): 𝔼[Y | X] there; Y and the vector X are functions of the outcome


EXTREMA = frozenset({Op.MAXIMUM, Op.MINIMUM, Op.SUPREMUM, Op.INFIMUM})
ORDERINGS = frozenset({Op.AT_MOST, Op.BELOW, Op.AT_LEAST, Op.ABOVE})
RELATIONS = ORDERINGS | {Op.EQUAL, Op.UNEQUAL}
CONNECTIVES = frozenset({Op.AND, Op.OR, Op.IMPLIES, Op.FORALL, Op.EXISTS})

# For each binder, the variable is bound in args[1:n]; later arguments (the limits of a sum) lie outside its reach.
BINDERS: dict[Op, int] = {
    **dict.fromkeys((Op.SUM, Op.PRODUCT, Op.TABULATE, Op.EXPECTATION, Op.LAMBDA), 2),
    **dict.fromkeys((Op.SOME, Op.SET, Op.FORALL, Op.EXISTS), 2),
    **dict.fromkeys(EXTREMA, 3),
}


class Kind(IntEnum):
    FORMULA = auto()
    INTEGER = auto()
    REAL = auto()
    VECTOR = auto()
    MATRIX = auto()
    SET = auto()
    FUNCTION = auto()
    OUTCOME = auto()


class SortError(ValueError):
    """The parts of a term do not fit together. The message is for users."""


class _Frozen:
    __slots__ = ()

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is immutable")

    def _fill(self, **fields: object) -> None:
        for name, value in fields.items():
            object.__setattr__(self, name, value)


class Sort(_Frozen):
    """A vector or matrix has `dimensions`; `parts` are the element of a set, or a function's arguments and result."""

    __slots__ = ("kind", "dimensions", "parts", "free", "key", "scalar")
    kind: Kind
    dimensions: tuple[Term, ...]
    parts: tuple[Sort, ...]
    free: frozenset[Term]
    key: int
    scalar: bool

    def __new__(cls, kind: Kind, dimensions: tuple[Term, ...] = (), parts: tuple[Sort, ...] = ()) -> Sort:
        sort = _SORTS.get((kind, dimensions, parts))
        if sort is None:
            sort = _SORTS[kind, dimensions, parts] = object.__new__(cls)
            inside: tuple[Term | Sort, ...] = (*dimensions, *parts)
            sort._fill(
                kind=kind,
                dimensions=dimensions,
                parts=parts,
                free=frozenset().union(*(part.free for part in inside)),
                key=hash((int(kind), *(part.key for part in inside))),
                scalar=kind in (Kind.INTEGER, Kind.REAL),
            )
        return sort

    def __reduce__(self) -> tuple[Any, ...]:
        return Sort, (self.kind, self.dimensions, self.parts)

    def __repr__(self) -> str:
        inside = (*self.dimensions, *self.parts)
        return self.kind.name.lower() + (f"[{', '.join(map(repr, inside))}]" if inside else "")


class Term(_Frozen):
    """A term or a formula.

    `free` holds the free variables, with those of their sorts (x ∈ ℝᵈ brings d). Sets of terms iterate in an order that
    differs from run to run, so sort them by `key`, which does not. `height` is the deepest nesting of binders.
    """

    __slots__ = ("op", "args", "data", "sort", "free", "key", "height")
    op: Op
    args: tuple[Term, ...]
    data: Any
    sort: Sort
    free: frozenset[Term]
    key: int
    height: int

    @property
    def value(self) -> Fraction:
        return Fraction(*self.data)

    @property
    def name(self) -> str:
        """A variable's name, as LaTeX: `x`, `\\eta`, `\\bar{x}`, `x^*`."""
        return str(self.data[0])

    @property
    def serial(self) -> int:
        return int(self.data[1])

    def __reduce__(self) -> tuple[Any, ...]:
        return intern, (self.op, self.args, self.data, self.sort)

    def __repr__(self) -> str:
        if self.op is Op.NUMBER:
            return str(self.value)
        if self.op is Op.VARIABLE:
            return self.name + (f"#{self.serial}" if self.serial else "")
        return f"{self.op.name.lower()}({', '.join(map(repr, self.args))})"


_SORTS: dict[tuple[Kind, tuple[Term, ...], tuple[Sort, ...]], Sort] = {}
TERMS: dict[tuple[Op, tuple[Term, ...], Any], Term] = {}


def intern(op: Op, args: tuple[Term, ...], data: Any, sort: Sort) -> Term:
    """The one term with these parts. It does not check `sort`: only `verify.terms.build` may call it."""
    term = TERMS.get((op, args, data))
    if term is not None:
        return term
    term = object.__new__(Term)
    height = max((arg.height for arg in args), default=0)
    if op is Op.VARIABLE:
        free = sort.free | {term}
        key = hash((zlib.crc32(data[0].encode("utf-8", "replace")), data[1], sort.key))
    else:
        # hash(-1) == hash(-2), so a number's sign goes in separately.
        key = hash((int(op), *((abs(data[0]), data[0] < 0, data[1]) if data else ()), *(arg.key for arg in args)))
        if op in BINDERS:
            bound, reach = args[0], BINDERS[op]
            inside = frozenset().union(*(arg.free for arg in args[1:reach])) - {bound}
            if any(bound in other.sort.free for other in inside):
                raise SortError(f"{bound.name} is the dimension of something else here, so it cannot also be bound")
            free = inside.union(bound.sort.free, *(arg.free for arg in args[reach:]))
            height += 1
        else:
            free = args[0].free if args else frozenset()
            for arg in args[1:]:
                if not arg.free <= free:
                    free |= arg.free
    term._fill(op=op, args=args, data=data, sort=sort, free=free, key=key, height=height)
    TERMS[op, args, data] = term
    return term


FORMULA = Sort(Kind.FORMULA)
INTEGER = Sort(Kind.INTEGER)
REAL = Sort(Kind.REAL)
OUTCOME = Sort(Kind.OUTCOME)
