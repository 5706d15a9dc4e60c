"""Shapes that are only partly known, and their unification. The first evidence wins; a conflict is ignored."""

from __future__ import annotations

from collections.abc import Callable

from verify.read.spellings import word_set
from verify.terms import INTEGER, REAL, Kind, Sort, Term
from verify.terms.sorts import function_sort, matrix_sort, set_sort, vector_sort

SCALAR_LETTERS = word_set(r"\eta \alpha \beta \gamma \lambda \mu \rho \sigma \epsilon \varepsilon \kappa \tau")


class Shape:
    """`kind` is empty while unknown. A `size` has a dimension, or the name of one, as its `value`."""

    __slots__ = ("kind", "parts", "value", "parent")

    def __init__(self, kind: str = "", *parts: Shape, value: Term | str = "") -> None:
        self.kind, self.parts, self.value = kind, parts, value
        self.parent: Shape | None = None

    @property
    def root(self) -> Shape:
        shape = self
        while shape.parent:
            shape.parent = shape.parent.parent or shape.parent
            shape = shape.parent
        return shape

    def is_a(self, *kinds: str) -> bool:
        return self.root.kind in kinds

    def unify(self, other: Shape, depth: int = 0) -> Shape:
        first, second = self.root, other.root
        if first is second or depth > 4:
            return first
        if not first.kind or not second.kind:
            unknown, known = (second, first) if first.kind else (first, second)
            unknown.parent = known
        elif first.kind == second.kind:
            for mine, theirs in zip(first.parts, second.parts, strict=False):
                mine.unify(theirs, depth + 1)
        return first.root

    def copy(self, depth: int = 0) -> Shape:
        root = self.root
        return (
            Shape(root.kind, *(part.copy(depth + 1) for part in root.parts), value=root.value) if depth < 4 else Shape()
        )

    def sort(self, dimension: Callable[[str], Term], usual: Term | str, depth: int = 0) -> Sort:
        """The sort, with a scalar for what is still unknown and the `usual` dimension for an unknown size."""
        root = self.root

        def size(part: Shape, default: Term | str) -> Term:
            value = part.unify(Shape("size", value=default)).value or default
            return dimension(value) if isinstance(value, str) else value

        if root.kind == "vector":
            return vector_sort(size(root.parts[0], usual))
        if root.kind == "matrix":
            return matrix_sort(size(root.parts[0], "m"), size(root.parts[1], "n"))
        if root.kind in ("set", "function") and depth < 2:
            parts = [part.sort(dimension, usual, depth + 1) for part in root.parts]
            return set_sort(parts[0]) if root.kind == "set" else function_sort(*parts)
        return REAL


SCALAR = Shape("scalar")


def vector(size: Shape | None = None) -> Shape:
    return Shape("vector", size or Shape())


def matrix() -> Shape:
    return Shape("matrix", Shape(), Shape())


def shape_of(sort: Sort) -> Shape:
    if sort is INTEGER or sort is REAL:
        return SCALAR
    if sort.kind in (Kind.VECTOR, Kind.MATRIX):
        return Shape(sort.kind.name.lower(), *(Shape("size", value=size) for size in sort.dimensions))
    return Shape(sort.kind.name.lower(), *map(shape_of, sort.parts))


def solve_product(result: Shape, factors: list[tuple[Shape, str]]) -> bool:
    """Draws what follows for factors side by side, and says whether nothing is left to draw."""
    rest = [(shape, letter) for shape, letter in factors if not shape.is_a("scalar")]
    if len(rest) > 1:
        rest = [(shape, letter) for shape, letter in rest if shape.root.kind or letter not in SCALAR_LETTERS] or rest
    if len(rest) < 2:
        result.unify(rest[0][0] if rest else SCALAR)
        return True
    matrices = [shape.root for shape, _ in rest if shape.is_a("matrix")]
    last = rest[-1][0]
    if matrices and not last.is_a("matrix"):
        last.unify(vector(matrices[-1].parts[1]))
        result.unify(vector(matrices[0].parts[0]) if last.is_a("vector") else matrices[0])
    elif matrices:
        result.unify(Shape("matrix", matrices[0].parts[0], matrices[-1].parts[1]))
    elif vectors := [shape for shape, _ in rest if shape.is_a("vector")]:
        if rest[-2][1] in ("A", "M", "Q", "X") and last.is_a("vector") and not rest[-2][0].root.kind:
            rest[-2][0].unify(matrix())
            return False
        result.unify(vectors[-1])
    elif result.is_a("vector"):
        last.unify(vector() if rest[-2][1] in ("A", "M", "Q", "X") else result)
        return False
    elif result.is_a("scalar"):
        for shape, _ in rest:
            shape.unify(SCALAR)
    else:
        return False
    return True


def solve_dot(result: Shape, left: Shape, right: Shape) -> bool:
    if left.is_a("scalar") or right.is_a("scalar"):
        result.unify(right if left.is_a("scalar") else left)
    elif left.is_a("vector") and right.is_a("vector") or result.is_a("scalar") and "vector" in _kinds(left, right):
        left.unify(right)
        result.unify(SCALAR)
    elif left.is_a("matrix") or right.is_a("matrix"):
        return solve_product(result, [(left, ""), (right, "")])
    else:
        return False
    return True


def _kinds(*shapes: Shape) -> set[str]:
    return {shape.root.kind for shape in shapes}
