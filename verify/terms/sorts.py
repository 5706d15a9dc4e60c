"""The sort of each operator's result, or a `SortError` that says why its arguments do not fit. Entry: `result_sort`."""

from verify.terms.tree import (
    BINDERS,
    EXTREMA,
    FORMULA,
    INTEGER,
    ORDERINGS,
    OUTCOME,
    REAL,
    Kind,
    Op,
    Sort,
    SortError,
    Term,
    intern,
)


def _dimension(*sizes: Term) -> Term:
    """The sum of the sizes in one fixed order, so that ℝ^(m+k) and ℝ^(k+m) are one sort."""
    pending, names, total = list(sizes), [], 0
    while pending:
        size = pending.pop()
        if size.sort is not INTEGER:
            raise SortError("a dimension must be a whole number")
        if size.op is Op.ADD:
            pending += size.args
        elif size.op is Op.NUMBER:
            total += size.data[0]
        else:
            names.append(size)
    names.sort(key=lambda name: name.key)
    if total or not names:
        names.append(intern(Op.NUMBER, (), (total, 1), INTEGER))
    return names[0] if len(names) == 1 else intern(Op.ADD, tuple(names), None, INTEGER)


def vector_sort(dimension: Term) -> Sort:
    return Sort(Kind.VECTOR, (_dimension(dimension),))


def matrix_sort(rows: Term, columns: Term) -> Sort:
    return Sort(Kind.MATRIX, (_dimension(rows), _dimension(columns)))


def set_sort(element: Sort) -> Sort:
    return Sort(Kind.SET, (), (element,))


def function_sort(*arguments_then_result: Sort) -> Sort:
    return Sort(Kind.FUNCTION, (), arguments_then_result)


def fits(sort: Sort, place: Sort) -> bool:
    """Whether every value of `sort` is also a value of `place`."""
    if sort.kind is Kind.FUNCTION and place.kind is Kind.FUNCTION:
        return sort.parts[:-1] == place.parts[:-1] and fits(sort.parts[-1], place.parts[-1])
    return sort is place or (sort is INTEGER and place is REAL)


def describe(sort: Sort) -> str:
    if sort.kind is Kind.VECTOR:
        return f"a vector of dimension {_size(sort.dimensions[0])}"
    if sort.kind is Kind.MATRIX:
        return f"a matrix of shape {' × '.join(map(_size, sort.dimensions))}"
    if sort.kind is Kind.FUNCTION and sort.parts[0] is INTEGER:
        return "a sequence"
    return "a scalar" if sort.scalar else "an outcome" if sort is OUTCOME else f"a {sort.kind.name.lower()}"


def _size(size: Term) -> str:
    return (
        " + ".join(map(_size, size.args)) if size.op is Op.ADD else size.name if size.op is Op.VARIABLE else repr(size)
    )


def _count(size: int) -> Term:
    return intern(Op.NUMBER, (), (size, 1), INTEGER)


def _common(action: str, sorts: list[Sort]) -> Sort:
    first = sorts[0]
    if all(sort.scalar for sort in sorts):
        return INTEGER if all(sort is INTEGER for sort in sorts) else REAL
    for other in sorts:
        if other is not first:
            raise SortError(f"cannot {action} {describe(first)} and {describe(other)}")
    return first


def _linear(action: str, sort: Sort) -> Sort:
    if not sort.scalar and sort.kind not in (Kind.VECTOR, Kind.MATRIX):
        raise SortError(f"cannot {action} {describe(sort)}")
    return sort


def _real(sort: Sort) -> Sort:
    return REAL if sort is INTEGER else sort


def _product(left: Sort, right: Sort) -> Sort | None:
    if left.scalar:
        return _common("multiply", [left, right]) if right.scalar else _linear("multiply", right)
    if left.kind is Kind.MATRIX and right.dimensions and left.dimensions[1] is right.dimensions[0]:
        return Sort(right.kind, (left.dimensions[0], *right.dimensions[1:]))
    raise SortError(f"cannot multiply {describe(left)} by {describe(right)}")


def _binder(op: Op, args: tuple[Term, ...], sorts: list[Sort]) -> Sort | None:
    if len(args) < 2 or args[0].op is not Op.VARIABLE or sorts[0] is FORMULA:
        return None
    bound, body, *rest = sorts
    if args[0] in body.free:
        raise SortError(f"{args[0].name} is a dimension here, so it cannot also be bound")
    match op, rest:
        case Op.SUM, [low, high] if bound is low is high is INTEGER:
            return _real(_linear("sum", body))
        case Op.PRODUCT, [low, high] if bound is low is high is INTEGER and body.scalar:
            return REAL
        case Op.TABULATE, [_] if bound is INTEGER and body.scalar:
            return vector_sort(args[2])
        case Op.EXPECTATION, [] if bound is OUTCOME:
            return _real(_linear("average", body))
        case Op.LAMBDA, [] if body is not FORMULA:
            return function_sort(bound, _real(body))
        case _, [condition] if op in EXTREMA and body.scalar and condition is FORMULA:
            return REAL
        case Op.SOME, [] if body is FORMULA:
            return bound
        case Op.SET, [] if body is FORMULA:
            return set_sort(bound)
        case Op.FORALL | Op.EXISTS, [] if body is FORMULA:
            return FORMULA
    return None


def _array(op: Op, args: tuple[Term, ...], sorts: list[Sort]) -> Sort | None:
    sizes = [sort.dimensions for sort in sorts]
    match op, [sort.kind for sort in sorts]:
        case (Op.ZERO | Op.ONES, [Kind.INTEGER]) | (Op.BASIS, [Kind.INTEGER, Kind.INTEGER]):
            return vector_sort(args[-1])
        case (Op.ZERO, [Kind.INTEGER, Kind.INTEGER]) | (Op.IDENTITY, [Kind.INTEGER]):
            return matrix_sort(args[0], args[-1])
        case Op.SIMPLEX, [Kind.INTEGER]:
            return set_sort(vector_sort(args[0]))
        case Op.VECTOR, [_, *_] if all(sort.scalar for sort in sorts):
            return vector_sort(_count(len(args)))
        case Op.STACK, [Kind.VECTOR, Kind.VECTOR]:
            return vector_sort(_dimension(sizes[0][0], sizes[1][0]))
        case Op.MATRIX, [_, *_] if all(row.op is Op.VECTOR for row in args):
            return matrix_sort(_count(len(args)), _common("make rows of", sorts).dimensions[0])
        case Op.BLOCKS, [Kind.MATRIX, Kind.MATRIX, Kind.MATRIX, Kind.MATRIX]:
            (top, left), (bottom, right) = sizes[0], sizes[3]
            if sizes[1] != (top, right) or sizes[2] != (bottom, left):
                raise SortError("the blocks of this matrix do not line up")
            return matrix_sort(_dimension(top, bottom), _dimension(left, right))
        case Op.DIAGONAL, [Kind.VECTOR]:
            return matrix_sort(sizes[0][0], sizes[0][0])
        case Op.TRANSPOSE, [Kind.MATRIX]:
            return matrix_sort(sizes[0][1], sizes[0][0])
        case Op.OUTER, [Kind.VECTOR, Kind.VECTOR]:
            return matrix_sort(sizes[0][0], sizes[1][0])
        case Op.INNER, [Kind.VECTOR, _] | [_, Kind.VECTOR]:
            _common("take the inner product of", sorts)
            return REAL
        case Op.NORM | Op.NORM_ONE | Op.NORM_INFINITY, [Kind.VECTOR]:
            return REAL
        case Op.ENTRY, [Kind.VECTOR, Kind.INTEGER] | [Kind.MATRIX, Kind.INTEGER, Kind.INTEGER]:
            return REAL
        case Op.GAME_VALUE, [Kind.MATRIX]:
            return REAL
    return None


def _analysis(op: Op, sorts: list[Sort]) -> Sort | None:
    """Operators whose first argument is a set or a function."""
    first, *rest = sorts
    if first.kind is Kind.SET and first.parts[0].kind in (Kind.REAL, Kind.VECTOR):
        if op in (Op.CLOSED, Op.CONVEX_SET) and not rest:
            return FORMULA
        if op is Op.PROJECTION and len(rest) == 1 and fits(rest[0], first.parts[0]):
            return first.parts[0]
    if first.kind is not Kind.FUNCTION:
        return None
    *places, result = first.parts
    if op is Op.APPLY:
        return result if len(rest) == len(places) and all(map(fits, rest, places)) else None
    if len(places) != 1 or places[0].kind not in (Kind.REAL, Kind.VECTOR) or not result.scalar:
        return None
    domain = set_sort(places[0])
    match op, rest:
        case Op.GRADIENT | Op.HAS_GRADIENT, [point] if fits(point, places[0]):
            return places[0] if op is Op.GRADIENT else FORMULA
        case Op.SUBDIFFERENTIAL, [point, within] if fits(point, places[0]) and within is domain:
            return domain
        case Op.CONVEX, [within] if within is domain:
            return FORMULA
        case Op.STRONGLY_CONVEX | Op.SMOOTH | Op.LIPSCHITZ, [within, constant] if within is domain and constant.scalar:
            return FORMULA
    return None


def _result(op: Op, args: tuple[Term, ...], sorts: list[Sort]) -> Sort | None:
    if op in BINDERS:
        return _binder(op, args, sorts)
    scalars = all(sort.scalar for sort in sorts)
    match op, sorts:
        case Op.ADD, [_, _, *_]:
            return _linear("add", _common("add", sorts))
        case Op.MULTIPLY, [left, right]:
            return _product(left, right)
        case Op.CONDITIONAL, [quantity, given, at] if quantity.parts[:-1] == given.parts[:-1] == (at,) == (OUTCOME,):
            return _real(_linear("average", quantity.parts[1])) if given.parts[1].kind is Kind.VECTOR else None
        case Op.NEGATE, [sort]:
            return _linear("negate", sort)
        case Op.DIVIDE, [top, bottom] if bottom.scalar:
            return _real(_linear("divide", top))
        case Op.POWER, [base, exponent] if scalars:
            natural = exponent is INTEGER and args[1].op is Op.NUMBER and args[1].data[0] >= 0
            return base if natural else REAL
        case (Op.ABS, [_]) | (Op.LARGER | Op.SMALLER, [_, _]) if scalars:
            return _common("compare", sorts)
        case (Op.EXP | Op.LOG, [_]) | (Op.PI, []) if scalars:
            return REAL
        case Op.FLOOR | Op.INDEX, [_] if scalars:
            return INTEGER
        case Op.IF, [condition, then, otherwise] if condition is FORMULA:
            return _linear("choose", _common("choose between", [then, otherwise]))
        case Op.EQUAL | Op.UNEQUAL, [_, _]:
            return None if _common("compare", sorts) is FORMULA else FORMULA
        case _, [_, _] if op in ORDERINGS:
            return FORMULA if scalars else None
        case Op.IS_INTEGER, [_] if scalars:
            return FORMULA
        case Op.MEMBER, [element, whole]:
            return FORMULA if whole.kind is Kind.SET and fits(element, whole.parts[0]) else None
        case (Op.AND | Op.OR, _) | (Op.IMPLIES, [_, _]):
            return FORMULA if all(sort is FORMULA for sort in sorts) else None
    return _array(op, args, sorts) or (_analysis(op, sorts) if sorts else None)


def result_sort(op: Op, args: tuple[Term, ...]) -> Sort:
    sorts = [arg.sort for arg in args]
    sort = _result(op, args, sorts)
    if sort is None:
        given = " and ".join(map(describe, sorts[1:] if op in BINDERS else sorts))
        raise SortError(f"'{op.name.lower().replace('_', ' ')}' does not apply to {given or 'nothing'}")
    return sort
