"""From the options of `verify play` to a report: `against_adversary`, `on_game` and `in_one_dimension`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from verify.cli.play_report import History, Report, decimal, each, image_format, shown, watch
from verify.games import read_game, solve
from verify.games.numerals import parse_number
from verify.online import (
    Adversary,
    BestResponse,
    Domain,
    Hedge,
    Orthogonal,
    PlayError,
    Random,
    Replay,
    Setting,
    Standing,
    one_dimensional_values,
    square_root,
    standings,
)
from verify.online.adversaries import squared_norms
from verify.online.arithmetic import Number, arithmetic_for, at_most
from verify.online.learners import LEARNERS, FixedRate, StockLearner
from verify.online.matrix_game import ColumnPlayer
from verify.online.sequence_file import read_gradients
from verify.online.setting import gram_setting
from verify.online.surds import exact_text

DEFAULT_ROUNDS = 100
DEFAULT_DIMENSION = 3
REPORTS = 1000
MOST_HORIZONS_SHOWN = 20
ADVERSARIES = ("orthogonal", "best-response", "random")
SHORT_NAMES = {"adaptive": "adaptive-ogd", "pga": "gradient-ascent", "ftl": "follow-the-leader"}
NO_GUARANTEE = "gradient descent's bound, which this learner does not promise"
ROUNDED_HEDGE = "Hedge's weights and ln d were rounded to rationals; the figures are exact for the points so played."


@dataclass(frozen=True)
class Request:
    """The options as they were typed. None means that one was left out."""

    learner: str | None
    against: str | None
    rounds: int | None
    dimension: int | None
    radius: str | None
    gradient_bound: str | None
    rate: str | None
    domain: str | None
    seed: int
    row_minimises: bool
    exact: bool
    plot: Path | None


def against_adversary(request: Request) -> Report:
    if request.row_minimises:
        raise PlayError("--row-minimises applies only with --game")
    name = _learner_name(request.learner)
    domain = _domain(request, LEARNERS[name])
    against = request.against or ("orthogonal" if domain is Domain.BALL else "best-response")
    against = _spelled(against) if _spelled(against) in ADVERSARIES else against
    asked, setting, adversary = _opponent(request, against, domain)
    learner = _learner(request, name, setting)
    history = History("regret", f"bound ({learner.formula} at t = T)")
    final = _run(request, learner, adversary, history, lambda now: (now.regret, learner.bound(now.rounds)))

    bound = learner.bound(setting.rounds)
    numbers = {"loss": final.loss, "best_loss": final.best_loss, "regret": final.regret, "bound": bound}
    parameters = {"radius": setting.radius} if domain is Domain.BALL else {}
    parameters["gradient_bound"] = setting.gradient_bound
    if isinstance(learner, FixedRate):
        parameters["rate"] = learner.rate
    ratio = float(final.regret) / float(bound) if bound else None
    fields: dict[str, object] = {
        "learner": name,
        "adversary": against,
        "rounds": asked.rounds,
        "dimension": asked.dimension,
    }
    fields |= {"domain": domain} | each(float, parameters | numbers)
    fields |= {"ratio": ratio, "guaranteed": learner.guaranteed}
    fields["within_bound"] = at_most(final.regret, bound, setting.largest_loss)
    fields["exact"] = each(exact_text, parameters | numbers) if request.exact else None

    letters = {"radius": "B", "gradient_bound": "G", "rate": "η"}
    sizes = "".join(f", {letters[key]} = {decimal(value)}" for key, value in parameters.items())
    table = [
        ("loss", shown(final.loss)),
        ("best fixed loss", shown(final.best_loss)),
        ("regret", shown(final.regret)),
        ("bound", shown(bound), _bound_note(learner, learner.formula)),
        ("regret / bound", _ratio_text(final.regret, bound)),
    ]
    title = f"{name} against {against}: T = {asked.rounds:,}, d = {asked.dimension:,}{sizes}"
    return Report(title, fields, [table, _notes(request, learner)], history)


def on_game(request: Request, path: Path) -> Report:
    for option in ("dimension", "radius", "gradient_bound"):
        if getattr(request, option) is not None:
            raise PlayError(f"--{option.replace('_', '-')} does not apply with --game, whose payoffs settle it")
    if _spelled(request.against or "best-response") != "best-response":
        raise PlayError("with --game the adversary is best-response")
    name = _learner_name(request.learner or "gradient-ascent")
    if Domain.SIMPLEX not in LEARNERS[name].domains or _spelled(request.domain or "simplex") != "simplex":
        raise PlayError("a game is played on the simplex, by gradient-ascent, hedge or follow-the-leader")
    game = read_game(path)
    rounds = DEFAULT_ROUNDS if request.rounds is None else request.rounds
    opponent = ColumnPlayer(game, rounds, row_minimises=request.row_minimises, exact=request.exact)
    learner = _learner(request, name, opponent.setting)
    formula = "√(2G²/T)" if learner.formula == "√(2G²T)" else f"({learner.formula})/T"

    def bound_after(played: int) -> Number:
        return learner.bound(played) / played if opponent.gradient_bound else 0

    history = History("duality gap", f"bound ({formula} at t = T)")
    final = _run(request, learner, opponent, history, lambda now: (opponent.gap(now), bound_after(now.rounds)))
    averages, bound = opponent.averages(), bound_after(rounds)
    solution = solve(game, row_minimises=request.row_minimises)

    exact = {"lower": averages.lower, "upper": averages.upper, "gap": averages.gap, "value": solution.value}
    exact |= {"row": averages.row, "column": averages.column}
    exact |= {"optimal_row": solution.row, "optimal_column": solution.column}
    fields: dict[str, object] = {"learner": name, "rounds": rounds, "guaranteed": learner.guaranteed}
    fields |= each(float, exact | {"gradient_bound": opponent.gradient_bound, "gap_bound": bound})
    fields |= each(float, {"regret": final.regret, "bound": bound * rounds})
    fields["exact"] = each(exact_text, exact)

    table = [
        ("value at least", shown(averages.lower)),
        ("value at most", shown(averages.upper)),
        ("exact value", shown(solution.value)),
        ("gap", shown(averages.gap)),
        ("bound", shown(bound), _bound_note(learner, formula)),
        ("gap / bound", _ratio_text(averages.gap, bound)),
    ]
    blocks: list[Sequence[Sequence[str]]] = [
        table,
        _strategy_table("row", game.row_labels, averages.row, solution.row),
        _strategy_table("column", game.column_labels, averages.column, solution.column),
        _notes(request, learner),
    ]
    title = f"{name} on {path.name}: T = {rounds:,}, G = {decimal(opponent.gradient_bound)}"
    return Report(title, fields, blocks, history)


def in_one_dimension(rounds: int, radius: str | None, gradient_bound: str | None) -> Report:
    setting = Setting(1, 1, _number("radius", radius), _number("gradient-bound", gradient_bound), exact=True)
    values = one_dimensional_values(rounds, setting.radius, setting.gradient_bound)
    table = [("T", "value", "BG√T", "ratio")]
    for horizon in [*range(1, min(rounds, MOST_HORIZONS_SHOWN)), rounds]:
        value, bound = values[horizon - 1], setting.largest_loss * square_root(horizon)
        table.append((f"{horizon:,}", shown(value), decimal(bound), _ratio_text(value, bound)))
    fields: dict[str, object] = {
        "rounds": rounds,
        "value": float(value),
        "bound": float(bound),
        "ratio": float(value / bound),
    }
    fields["exact"] = each(exact_text, {"value": value, "bound": bound})
    title = f"The regret game in one dimension: B = {setting.radius}, G = {setting.gradient_bound}"
    return Report(title, fields, [table])


def _run(
    request: Request,
    learner: StockLearner,
    adversary: Adversary,
    history: History,
    measure: Callable[[Standing], tuple[Number, Number]],
) -> Standing:
    if request.plot:
        image_format(request.plot)
    setting = learner.setting
    for standing in watch(standings(learner, adversary, setting, REPORTS), setting.rounds):
        if request.plot:
            measured, bound = measure(standing)
            history.points.append((standing.rounds, float(measured), float(bound)))
    return standing


def _opponent(request: Request, against: str, domain: Domain) -> tuple[Setting, Setting, Adversary]:
    """The setting that was asked for, the one to play in, and the adversary."""
    rounds, dimension, gradient_bound = DEFAULT_ROUNDS, DEFAULT_DIMENSION, 1
    if against not in ADVERSARIES:
        if not Path(against).exists():
            raise PlayError(f"{against!r} is neither a file nor one of {', '.join(ADVERSARIES)}")
        gradients = read_gradients(Path(against), exact=request.exact)
        rounds, dimension = gradients.shape
        gradient_bound = arithmetic_for(request.exact).sqrt(squared_norms(gradients).max()) or 1
    asked = Setting(
        rounds if request.rounds is None else request.rounds,
        dimension if request.dimension is None else request.dimension,
        _number("radius", request.radius),
        gradient_bound if request.gradient_bound is None else _number("gradient-bound", request.gradient_bound),
        domain,
        request.exact,
    )
    if against == "orthogonal":
        setting = gram_setting(asked)
        return asked, setting, Orthogonal(setting)
    if against == "best-response":
        return asked, asked, BestResponse(asked)
    return asked, asked, Random(asked, request.seed) if against == "random" else Replay(asked, gradients)


def _spelled(name: str) -> str:
    return name.lower().replace("_", "-")


def _learner_name(typed: str | None) -> str:
    name = _spelled(typed or "")
    name = SHORT_NAMES.get(name, name)
    if name not in LEARNERS:
        fault = f"there is no learner {typed!r}" if typed else "name a learner"
        raise PlayError(f"{fault}; choose from {', '.join(LEARNERS)}")
    return name


def _domain(request: Request, learner: type[StockLearner]) -> Domain:
    domain = _spelled(request.domain or learner.domains[0])
    if domain not in learner.domains:
        raise PlayError(f"for this learner --domain must be {' or '.join(learner.domains)}")
    return Domain(domain)


def _learner(request: Request, name: str, setting: Setting) -> StockLearner:
    kind = LEARNERS[name]
    if request.rate is None:
        return kind(setting)
    if not issubclass(kind, FixedRate):
        raise PlayError(f"{name} has no fixed rate for --rate to set")
    return kind(setting, _number("rate", request.rate))


def _number(option: str, text: str | None) -> Fraction:
    try:
        return Fraction(1) if text is None else parse_number(text)
    except ValueError as cause:
        raise PlayError(f"--{option}: {cause}") from None


def _bound_note(learner: StockLearner, formula: str) -> str:
    return formula if learner.guaranteed else f"{formula}: {NO_GUARANTEE}"


def _notes(request: Request, learner: StockLearner) -> list[tuple[str]]:
    notes = [(ROUNDED_HEDGE,)] if request.exact and isinstance(learner, Hedge) else []
    if request.radius is not None and learner.setting.domain is Domain.SIMPLEX:
        notes.append(("This learner plays on the simplex, so --radius had no effect.",))
    return notes


def _ratio_text(measured: Number, bound: Number) -> str:
    if not bound:
        return "undefined"
    equal = not isinstance(bound, float) and measured == bound
    return "exactly 1" if equal else decimal(float(measured) / float(bound))


def _strategy_table(
    player: str, labels: Sequence[str], averaged: Sequence[Number], optimal: Sequence[Fraction]
) -> list[tuple[str, str, str]]:
    rows = zip(labels, averaged, optimal, strict=True)
    return [(player, "averaged", "optimal"), *((label, decimal(a), shown(b)) for label, a, b in rows if a or b)]
