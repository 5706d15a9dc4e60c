"""Operators that need nothing but the values of their arguments: the table `OPERATIONS`.

A vector is a tuple of scalars, a matrix a tuple of rows.
"""

from collections.abc import Callable
from typing import Any

from flint import fmpq

from verify.evaluate import numbers
from verify.evaluate.analysis import as_vector
from verify.evaluate.extrema import game_value
from verify.evaluate.limits import Undefined, Unsettled, spend
from verify.evaluate.numbers import ZERO, Extended, Scalar, Vector, dot, tamed
from verify.evaluate.sets import Region, same
from verify.terms import Op


def added(left: Any, right: Any) -> Any:
    if type(left) is tuple:
        spend(len(left))
        return tuple([added(a, b) for a, b in zip(left, right, strict=True)])
    return left + right


def scaled(factor: Scalar, value: Any) -> Any:
    if type(value) is tuple:
        spend(len(value))
        return tuple([scaled(factor, part) for part in value])
    return tamed(factor * value)


def _transposed(matrix: Any) -> Any:
    return tuple(zip(*matrix, strict=True))


def _multiplied(left: Any, right: Any) -> Any:
    if type(left) is not tuple:
        return scaled(left, right)
    if type(right[0]) is not tuple:
        return tuple([tamed(dot(row, right)) for row in left])
    return tuple([_multiplied(_transposed(right), row) for row in left])


def _sum(first: Any, *rest: Any) -> Any:
    for other in rest:
        first = added(first, other)
    return first


def _is_integer(number: Scalar) -> bool:
    return same(number, numbers.floor(number))


def _index(number: Scalar) -> Scalar:
    if not _is_integer(number):
        raise Undefined("an index that is not an integer")
    return numbers.floor(number)


def position(index: Scalar, size: int) -> int:
    if not 1 <= index <= size:
        raise Undefined("a coordinate out of range")
    return int(index.p) - 1 if type(index) is fmpq else next(n for n in range(size) if index <= n + 1)


def _entry(array: Any, *indices: Scalar) -> Any:
    for index in indices:
        array = array[position(index, len(array))]
    return array


def _diagonal(vector: Vector) -> Any:
    spend(len(vector) ** 2)
    return tuple(tuple(part if i == j else ZERO for j in range(len(vector))) for i, part in enumerate(vector))


def _blocks(*blocks: Any) -> Any:
    return tuple(a + b for left, right in (blocks[:2], blocks[2:]) for a, b in zip(left, right, strict=True))


def _equal(left: Any, right: Any) -> bool:
    if type(left) in (fmpq, tuple) or isinstance(left, Extended):
        return same(left, right)
    if left is right or (isinstance(left, Region) and left == right):
        return True
    raise Unsettled("whether two sets or functions are equal")


def _projection(region: Region, point: Any) -> Any:
    nearest = region.nearest(as_vector(point))
    return nearest if type(point) is tuple else nearest[0]


OPERATIONS: dict[Op, Callable[..., Any]] = {
    Op.PI: lambda: numbers.Irrational("pi"),
    Op.ADD: _sum,
    Op.NEGATE: lambda value: scaled(-numbers.ONE, value) if type(value) is tuple else -value,
    Op.MULTIPLY: _multiplied,
    Op.DIVIDE: lambda top, bottom: scaled(numbers.inverse(bottom), top),
    Op.ABS: abs,
    Op.EXP: numbers.exp,
    Op.LOG: numbers.log,
    Op.FLOOR: numbers.floor,
    Op.LARGER: max,
    Op.SMALLER: min,
    Op.INDEX: _index,
    Op.VECTOR: lambda *entries: entries,
    Op.STACK: lambda top, bottom: top + bottom,
    Op.MATRIX: lambda *rows: rows,
    Op.BLOCKS: _blocks,
    Op.DIAGONAL: _diagonal,
    Op.TRANSPOSE: _transposed,
    Op.OUTER: lambda left, right: tuple(scaled(part, right) for part in left),
    Op.INNER: lambda left, right: tamed(dot(left, right)),
    Op.NORM: numbers.length,
    Op.NORM_ONE: lambda vector: numbers.total(map(abs, vector)),
    Op.NORM_INFINITY: lambda vector: max(map(abs, vector)),
    Op.ENTRY: _entry,
    Op.GAME_VALUE: game_value,
    Op.PROJECTION: _projection,
    Op.EQUAL: _equal,
    Op.UNEQUAL: lambda left, right: not _equal(left, right),
    Op.AT_MOST: lambda left, right: left <= right,
    Op.BELOW: lambda left, right: left < right,
    Op.AT_LEAST: lambda left, right: left >= right,
    Op.ABOVE: lambda left, right: left > right,
    Op.MEMBER: lambda element, region: region.contains(as_vector(element)),
    Op.IS_INTEGER: _is_integer,
    Op.CLOSED: lambda region: region.is_closed(),
    Op.CONVEX_SET: lambda region: region.is_convex(),
}
