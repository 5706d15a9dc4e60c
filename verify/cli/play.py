"""The options of `verify play` and `verify minimax`. The work is in `play_runs`, which is loaded only when they run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

Radius = Annotated[
    str | None, typer.Option("--radius", "-B", metavar="B", help="Radius of the ball of comparators.  [default: 1]")
]
GradientBound = Annotated[
    str | None, typer.Option("--gradient-bound", "-G", metavar="G", help="Largest norm of a gradient.  [default: 1]")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def play(
    learner: Annotated[
        str | None,
        typer.Argument(
            metavar="LEARNER",
            help="ogd, projected-ogd, adaptive-ogd, gradient-ascent, hedge or follow-the-leader. "
            "With --game it may be left out, and is then gradient-ascent.",
        ),
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(
            metavar="ADVERSARY",
            help="orthogonal, best-response, random, or a file with one gradient on each line.  "
            "[default: orthogonal on the ball, best-response on the simplex]",
        ),
    ] = None,
    rounds: Annotated[
        int | None, typer.Option("--rounds", "-T", metavar="T", help="[default: 100, or the whole file]")
    ] = None,
    dimension: Annotated[
        int | None, typer.Option("--dimension", "-d", metavar="D", help="[default: 3, or the file's]")
    ] = None,
    radius: Radius = None,
    gradient_bound: GradientBound = None,
    rate: Annotated[
        str | None, typer.Option(metavar="ETA", help="A fixed rate, in place of the one that minimises the bound.")
    ] = None,
    domain: Annotated[
        str | None, typer.Option(metavar="ball|simplex", help="Where follow-the-leader plays.  [default: ball]")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Seed of the random adversary.")] = 0,
    game: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Play the rows of this matrix game against best responses.")
    ] = None,
    row_minimises: Annotated[
        bool, typer.Option("--row-minimises", help="With --game: the row player pays the entries.")
    ] = False,
    exact: Annotated[
        bool, typer.Option("--exact", help="Use rationals and square roots, not floats. At most 2,000 rounds.")
    ] = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the run against its bound, as .png, .svg or .pdf.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run an online learner against an adversary, and set its regret beside its bound."""
    from verify.cli import play_runs

    request = play_runs.Request(
        learner=learner,
        against=against,
        rounds=rounds,
        dimension=dimension,
        radius=radius,
        gradient_bound=gradient_bound,
        rate=rate,
        domain=domain,
        seed=seed,
        row_minimises=row_minimises,
        exact=exact,
        plot=plot,
    )
    with _refusals():
        report = play_runs.on_game(request, game) if game else play_runs.against_adversary(request)
        report.show(as_json)
        if plot:
            report.save_plot(plot)


def minimax(
    rounds: Annotated[int, typer.Option("--rounds", "-T", metavar="T", help="At most 5,000.")] = 10,
    radius: Radius = None,
    gradient_bound: GradientBound = None,
    as_json: AsJson = False,
) -> None:
    """Solve the one-dimensional regret game exactly, and set its value beside BG sqrt(T)."""
    from verify.cli import play_runs

    with _refusals():
        play_runs.in_one_dimension(rounds, radius, gradient_bound).show(as_json)


@contextmanager
def _refusals() -> Iterator[None]:
    from verify.games import GameError
    from verify.online import PlayError
    from verify.terminal import printable

    try:
        yield
    except (PlayError, GameError, OSError) as error:
        message = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) else str(error)
        typer.echo(f"error: {printable(message)}", err=True)
        raise typer.Exit(2) from None
