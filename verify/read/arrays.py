"""Vectors and matrices that are written out. Entry: `column`, `matrix`."""

from __future__ import annotations

from verify.read import notation as marks
from verify.read.context import Context, Row, Value, fitted, is_open
from verify.read.ellipses import tabulated
from verify.read.errors import Misread
from verify.read.nodes import Node
from verify.terms import Kind, Op, Term, build
from verify.terms.sorts import matrix_sort


def column(context: Context, nodes: list[Node]) -> Term:
    """The vector with these entries, or these vectors one above the other."""
    if any(node.kind == "dots" for node in nodes):
        return tabulated(context, nodes)
    return _stacked([context.term(node) for node in nodes])


def _stacked(terms: list[Term]) -> Term:
    if all(term.sort.scalar for term in terms):
        return build.make(Op.VECTOR, *terms)
    *above, result = [build.make(Op.VECTOR, term) if term.sort.scalar else term for term in terms]
    for term in reversed(above):
        result = build.make(Op.STACK, term, result)
    return result


def matrix(context: Context, node: Node) -> Value:
    rows = [row.kids for row in node.kids]
    if any(len(row) != len(rows[0]) for row in rows):
        raise Misread("the rows of this matrix differ in length", "Give each row as many entries.", node.start)
    if len(rows[0]) == 1 and len(rows) > 1:
        return column(context, [row[0] for row in rows])
    if any(cell.kind == "dots" for row in rows for cell in row):
        return Row(column(context, rows[0])) if len(rows) == 1 else _dotted_diagonal(context, rows, node.start)
    cells = [[context.term(cell) for cell in row] for row in rows]
    if all(cell.sort.scalar for row in cells for cell in row):
        return build.make(Op.MATRIX, *(build.make(Op.VECTOR, *row) for row in cells))
    return _blocks(_sized(cells, node.start), node.start)


def _dotted_diagonal(context: Context, rows: list[list[Node]], at: int) -> Term:
    others = (cell for i, row in enumerate(rows) for j, cell in enumerate(row) if i != j)
    if len(rows) != len(rows[0]) or not all(cell.kind == "dots" or marks.is_zero(cell) for cell in others):
        raise Misread("only a diagonal matrix may be written with dots", "Declare it, and assume its entries.", at)
    return build.make(Op.DIAGONAL, column(context, [row[number] for number, row in enumerate(rows)]))


def _sized(cells: list[list[Term]], at: int) -> list[list[Term]]:
    """Gives each 0 and I the height of its row and the width of its column."""
    heights: dict[int, Term] = {}
    widths: dict[int, Term] = {}
    places = [(i, j, cell) for i, row in enumerate(cells) for j, cell in enumerate(row)]
    for i, j, cell in places:
        if cell.sort.kind is Kind.MATRIX and not any(map(is_open, cell.sort.dimensions)):
            heights[i], widths[j] = cell.sort.dimensions
        elif cell.sort.scalar and cell is not build.ZERO:
            heights[i] = widths[j] = build.ONE
    for i, j, cell in places * 2:
        if cell.sort.kind is Kind.MATRIX and (size := heights.get(i) or widths.get(j)):
            heights.setdefault(i, size)
            widths.setdefault(j, size)
    if len(heights) < len(cells) or len(widths) < len(cells[0]):
        raise Misread("the size of a block is not clear", "Declare a matrix for it.", at)

    def block(cell: Term, i: int, j: int) -> Term:
        if cell.sort.scalar and cell is not build.ZERO:
            return build.make(Op.MATRIX, build.make(Op.VECTOR, cell))
        return fitted(cell, matrix_sort(heights[i], widths[j]))

    return [[block(cell, i, j) for j, cell in enumerate(row)] for i, row in enumerate(cells)]


def _blocks(cells: list[list[Term]], at: int) -> Term:
    flat = [cell for row in cells for cell in row]
    if len(flat) == 1:
        return flat[0]
    if len(cells) == 1 or len(cells[0]) == 1:
        if any(cell.op is not Op.ZERO for cell in flat):
            raise Misread("these blocks do not nest two by two", "Write it as a 2 × 2 matrix of blocks.", at)
        height = build.add(*(row[0].sort.dimensions[0] for row in cells))
        return build.zero(matrix_sort(height, build.add(*(cell.sort.dimensions[1] for cell in cells[0]))))
    top, rest = cells[0], cells[1:]
    corners = ([top[:1]], [top[1:]], [row[:1] for row in rest], [row[1:] for row in rest])
    return build.make(Op.BLOCKS, *(_blocks(corner, at) for corner in corners))


def diagonal(context: Context, nodes: list[Node]) -> Term:
    """diag(v), diag(a, b) or diag(A, B)."""
    if any(node.kind == "dots" for node in nodes):
        return build.make(Op.DIAGONAL, tabulated(context, nodes))
    terms = [context.term(node) for node in nodes]
    if len(terms) > 1 and any(term.sort.kind is Kind.MATRIX for term in terms):
        cells = [[term if i == j else build.ZERO for j in range(len(terms))] for i, term in enumerate(terms)]
        return _blocks(_sized(cells, nodes[0].start), nodes[0].start)
    return build.make(Op.DIAGONAL, _stacked(terms))
