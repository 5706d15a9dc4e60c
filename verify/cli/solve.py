"""The commands on games: `verify solve`, `verify series`, `verify parallel` and `verify network`."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from verify.files import write_whole
from verify.terminal import printable

if TYPE_CHECKING:
    from verify.games import Game

Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help="One game in each file, as for `verify solve`.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object, with exact fractions as strings.")]
RowMinimises = Annotated[
    bool, typer.Option("--row-minimises", "--row-minimizes", help="Read the entries as the row player's losses.")
]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="Also write the game's whole matrix, as CSV.")]

_LARGEST_MATRIX_SHOWN = 10


def solve(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Rows of payoffs, a LaTeX matrix, or a Gambit .nfg.")],
    as_json: AsJson = False,
    row_minimises: RowMinimises = False,
) -> None:
    """Find the exact value and optimal strategies of a zero-sum game."""
    from verify import games
    from verify.games import display

    with _refusing_bad_input():
        game = games.read_game(file)
    solution = games.solve(game, row_minimises=row_minimises)
    if as_json:
        _print([json.dumps(display.as_json(solution))])
    else:
        _print(display.describe(game, solution, row_minimises=row_minimises))


def series(files: Files, as_json: AsJson = False, row_minimises: RowMinimises = False, output: Output = None) -> None:
    """Solve games in series: all are played, and the payoffs add."""
    _compose(files, as_json, row_minimises, output, in_series=True)


def parallel(files: Files, as_json: AsJson = False, row_minimises: RowMinimises = False, output: Output = None) -> None:
    """Solve games in parallel: each player picks one of them."""
    _compose(files, as_json, row_minimises, output, in_series=False)


def network(
    source: Annotated[
        str,
        typer.Argument(metavar="NETWORK", help='A formula such as "(1 + 2) || 3", or a file of NODE NODE RESISTANCE.'),
    ],
    between: Annotated[
        tuple[str, str] | None, typer.Option(metavar="NODE NODE", help="The terminals of a list of resistors.")
    ] = None,
    as_json: AsJson = False,
    output: Output = None,
) -> None:
    """Solve a resistor network's game, and compare with Kirchhoff's laws."""
    from verify import games
    from verify.games import display
    from verify.games.formats.netlist import is_formula
    from verify.games.numerals import fraction_text

    with _refusing_bad_input():
        typed = is_formula(source) and not os.path.exists(source)
        circuit = games.parse_network(source, between) if typed else games.read_network(source, between)
        resistance = games.effective_resistance(circuit)
        try:
            game = games.network_game(circuit)
        except games.GameError as cause:
            raise games.GameError(
                f"{cause}; by Kirchhoff's laws, its resistance is {display.number_text(resistance)}"
            ) from None
        if output:
            _save(game, output, [] if typed else [Path(source)])
    solution = games.solve(game)
    agree = solution.value == resistance
    if as_json:
        _print(
            [
                json.dumps(
                    {**display.as_json(solution), "paths": game.row_labels, "resistance": fraction_text(resistance)}
                )
            ]
        )
    else:
        lines = [
            f"Value of the game:              {display.number_text(solution.value)}",
            f"Resistance by Kirchhoff's laws: {display.number_text(resistance)}",
            "They are equal." if agree else "They differ.",
        ]
        if len(game.payoffs) <= _LARGEST_MATRIX_SHOWN:
            rows = zip(map(printable, game.row_labels), game.payoffs, strict=True)
            lines += ["", "The game, in which each player picks a path"]
            lines += display.aligned([[path, *map(fraction_text, row)] for path, row in rows])
        _print([*lines, "", "Row player's strategy", *display.strategy_lines(game.row_labels, solution.row)])
    raise typer.Exit(0 if agree else 1)


def _compose(files: list[Path], as_json: bool, row_minimises: bool, output: Path | None, *, in_series: bool) -> None:
    from verify import games
    from verify.games import display

    build, solve_all = (games.series, games.solve_series) if in_series else (games.parallel, games.solve_parallel)
    with _refusing_bad_input():
        parts = [games.read_game(file) for file in files]
        if output:
            _save(build(*parts), output, files)
    whole = solve_all(*parts, row_minimises=row_minimises)
    if as_json:
        _print([json.dumps(display.as_json(whole))])
        return
    names = [f"G{k} ({printable(file.name)})" for k, file in enumerate(files, 1)]
    lines = [f"Value in {'series' if in_series else 'parallel'}: {display.number_text(whole.value)}"]
    if not in_series:
        for player, shares in ("Row", whole.row), ("Column", whole.column):
            lines += ["", f"{player} player's choice of game", *display.strategy_lines(names, shares)]
    for name, game, solution in zip(names, parts, whole.parts, strict=True):
        within = display.describe(game, solution, row_minimises=row_minimises)
        lines += ["", f"Within {name}", *(f"  {line}" for line in within if line)]
    _print(lines)


def _save(game: "Game", output: Path, inputs: list[Path]) -> None:
    from verify.games import GameError, display

    if output.is_dir() or (output.exists() and any(map(output.samefile, inputs))):
        raise GameError(f"{output} is a folder or one of the inputs; choose another name for --output")
    try:
        write_whole(output, display.as_csv(game))
    except OSError as cause:
        raise GameError(f"{output}: {cause.strerror}") from None


def _print(lines: list[str]) -> None:
    typer.echo("\n".join(lines))


@contextmanager
def _refusing_bad_input() -> Iterator[None]:
    from verify.games import GameError

    try:
        yield
    except (GameError, OSError) as cause:
        message = f"{cause.filename}: {cause.strerror}" if isinstance(cause, OSError) else str(cause)
        typer.echo(f"error: {printable(message)}", err=True)
        raise typer.Exit(2) from None
