"""The linear oracle: non-negative multipliers with Σ λⱼ·columnⱼ = target, in exact rationals. It sees only numbers."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from flint import fmpq

Column = Mapping[Any, fmpq]
Spend = Callable[[int], None]

# Up to this many columns, exact pivoting is quicker than importing and calling a floating-point solver.
_EXACT_COLUMNS = 140


def _usable(columns: Sequence[Column], target: Column) -> list[int] | None:
    """Drop each column that has an entry which nothing can cancel. None if the target is plainly out of reach."""
    sides: dict[Hashable, tuple[set[int], set[int]]] = defaultdict(lambda: (set(), set()))
    for position, column in enumerate(columns):
        for row, value in column.items():
            sides[row][value > 0].add(position)
    alive = set(range(len(columns)))
    pending = list(sides)
    while pending:
        row = pending.pop()
        negative, positive = sides[row]
        if row not in target and bool(negative) != bool(positive):
            for position in sorted(negative | positive):
                alive.remove(position)
                for other, value in columns[position].items():
                    sides[other][value > 0].remove(position)
                    pending.append(other)
    return sorted(alive) if all(sides[row][value > 0] for row, value in target.items()) else None


def _subtract(row: dict[int, fmpq], pivot: dict[int, fmpq], factor: fmpq) -> None:
    for position, value in pivot.items():
        if new := row.get(position, 0) - factor * value:
            row[position] = new
        else:
            del row[position]


def _simplex(columns: Sequence[Column], chosen: list[int], target: Column, spend: Spend) -> dict[int, fmpq] | None:
    """Phase one on a sparse tableau, by Bland's rule, which prefers the earlier columns. Key −1 is the right side."""
    table: dict[Hashable, dict[int, fmpq]] = {row: {-1: abs(value)} for row, value in target.items()}
    for position in chosen:
        for row, value in columns[position].items():
            table.setdefault(row, {})[position] = -value if target.get(row, 0) < 0 else value
    rows = list(table.values())
    basis = [-1 - number for number in range(len(rows))]
    cost: dict[int, fmpq] = {}
    for entries in rows:
        _subtract(cost, entries, fmpq(-1))
    while cost.get(-1):
        entering = min((position for position, value in cost.items() if position >= 0 and value > 0), default=None)
        if entering is None:
            return None
        touched = [number for number, entries in enumerate(rows) if entering in entries]
        leaving = min(
            (number for number in touched if rows[number][entering] > 0),
            key=lambda number: (rows[number].get(-1, 0) / rows[number][entering], basis[number]),
        )
        size = rows[leaving][entering]
        pivot = rows[leaving] = {position: value / size for position, value in rows[leaving].items()}
        spend(1 + len(touched) * len(pivot) // 40)
        for entries in (*(rows[number] for number in touched if number != leaving), cost):
            _subtract(entries, pivot, entries[entering])
        basis[leaving] = entering
    return {position: entries[-1] for position, entries in zip(basis, rows, strict=True) if -1 in entries}


def _support(columns: Sequence[Column], chosen: list[int], target: Column) -> list[int] | None:
    """The columns that HiGHS uses, in floating point."""
    import highspy

    numbers = {row: number for number, row in enumerate(target)}
    starts = [0]
    rows: list[int] = []
    values: list[float] = []
    for position in chosen:
        rows += [numbers.setdefault(row, len(numbers)) for row in columns[position]]
        values += map(float, columns[position].values())
        starts.append(len(rows))
    program = highspy.HighsLp()
    program.num_col_, program.num_row_ = len(chosen), len(numbers)
    program.col_cost_ = [1 + rank / len(chosen) for rank in range(len(chosen))]
    program.col_lower_, program.col_upper_ = [0.0] * len(chosen), [highspy.kHighsInf] * len(chosen)
    program.row_lower_ = program.row_upper_ = [float(target.get(row, 0)) for row in numbers]
    program.a_matrix_.start_, program.a_matrix_.index_, program.a_matrix_.value_ = starts, rows, values
    solver = highspy.Highs()
    solver.silent()
    solver.setOptionValue("threads", 1)
    solver.passModel(program)
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    return [position for position, value in zip(chosen, solver.getSolution().col_value, strict=True) if value > 1e-11]


def multipliers(columns: Sequence[Column], target: Column, spend: Spend) -> dict[int, fmpq] | None:
    """The non-zero multipliers, by the position of their column."""
    spend(1 + len(columns) // 4)
    chosen = _usable(columns, target)
    if chosen and len(chosen) > _EXACT_COLUMNS:
        spend(len(chosen))
        try:
            chosen = _support(columns, chosen, target)
        except OverflowError:
            return None
    return None if chosen is None else _simplex(columns, chosen, target, spend)
