"""What is worth a figure, and its data. Entries: `theorem_figure`, and `Illustrator` for those under a step."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from verify.check.explain_lines import is_respelling
from verify.check.results import StepResult
from verify.report.cards import Cards
from verify.report.nodes import Node, math, node, words
from verify.report.pictures import Dependencies, Entry, Plot
from verify.terms import INTEGER, ORDERINGS, Op, SortError, Term
from verify.terms import build as b
from verify.terms.binding import ordered, substitute, subterms
from verify.terms.printing import latex
from verify.terms.statements import Block, Definition, Hypothesis

_MOST_ENTRIES = 28
_LARGEST_GAME = 10
_ROUNDS = 10
_LONGEST_INSTANCE = 300
# Each plot costs a search.
_MOST_PLOTS = 12


def _bare(formula: Term) -> Term:
    """The formula without the range of its index, which is plain from the text."""
    while formula.op is Op.FORALL and formula.args[0].sort is INTEGER:
        formula = formula.args[1]
        formula = formula.args[1] if formula.op is Op.IMPLIES else formula
    return formula


def _stated(source: Hypothesis | Definition | StepResult) -> list[Node]:
    if isinstance(source, StepResult):
        return [math(latex(_bare(source.reading)))] if source.reading else []
    formulas = [*map(_bare, source.equations if isinstance(source, Definition) else [source.formula])]
    formulas = [formula for formula in formulas if formula.op is not Op.EQUAL or not is_respelling(formula)]
    return [math(r",\; ".join(map(latex, formulas)))]


def _is_implicit(hypothesis: Hypothesis) -> bool:
    """Whether this only says that a dimension or a count is at least 1."""
    formula = hypothesis.formula
    counts = formula.op is Op.AT_LEAST and formula.args[0].sort is INTEGER and formula.args[1] is b.ONE
    return hypothesis.inferred or (hypothesis.origin == "let" and counts)


def theorem_figure(theorem: Block, steps: Sequence[StepResult], cards: Cards) -> Node | None:
    """How the steps of a theorem and its proof depend on each other. A hypothesis is unused only if all is proved."""
    claims = [step for step in steps if step.within[-1] is theorem]
    steps = [*(step for step in steps if step.within[-1] is not theorem), *claims]
    own = [item for item in theorem.items if isinstance(item, Hypothesis) and not _is_implicit(item)]
    needed = {source for step in steps for source in (*step.rests_on, *step.uses)}
    settled = bool(claims) and all(step.verdict == "proved" for step in steps)
    unused = [hypothesis for hypothesis in own if settled and hypothesis not in needed]
    if len(steps) < 2 and not unused:
        return None
    inside = set(steps)
    cited = (source for step in steps for source in step.uses if source not in inside)
    given = [
        source
        for source in dict.fromkeys([*own, *cited])
        if not (isinstance(source, Hypothesis) and _is_implicit(source))
    ]
    sources = [*sorted(given, key=lambda source: (source.place.line, source.place.column)), *steps]
    rows = {source: row for row, source in enumerate(sources)}
    entries = []
    for source in sources:
        if isinstance(source, StepResult):
            earlier = (*source.uses, *source.follows_from) if source in inside else ()
            uses = tuple(rows[other] for other in earlier if other in rows)
            entries.append(Entry(cards.name(source), _stated(source), source.verdict, uses))
        else:
            entries.append(Entry(cards.line_of(source.place), _stated(source), "", (), source in unused))
    picture = Dependencies(entries) if len(steps) > 1 and len(entries) <= _MOST_ENTRIES else None
    caption = (
        [words("How the proof fits together: each line is joined to those above it that it uses. ")] if picture else []
    )
    if unused:
        listed = [part for hypothesis in unused for part in (words("; "), *_stated(hypothesis))][1:]
        caption += [words("The proof does not use "), *listed, words(".")]
    return Node("figure", [Node("paragraph", caption)], picture=picture) if caption else None


class Illustrator:
    """The figures under the steps of one document. A game is drawn only where it is first met."""

    def __init__(self) -> None:
        self._plots_left = _MOST_PLOTS
        self._games: set[tuple[tuple[Fraction, ...], ...]] = set()

    def figures(self, step: StepResult) -> Iterator[Node]:
        if step.reading is None or step.scope is None:
            return
        for value in subterms(step.reading):
            if value.op is Op.GAME_VALUE and (payoffs := _payoffs(value.args[0], step)) and payoffs not in self._games:
                self._games.add(payoffs)
                yield _game(value.args[0], payoffs)
        if self._plots_left and (horizon := _horizon(step)):
            self._plots_left -= 1
            yield from filter(None, [_bound(step, horizon)])


def _payoffs(matrix: Term, step: StepResult) -> tuple[tuple[Fraction, ...], ...] | None:
    """The entries of a small matrix that the definitions in force make rational."""
    from verify.evaluate import Evaluator, NoValue, allowance

    assert step.scope is not None
    equations = [equation for item in step.scope.context if isinstance(item, Definition) for equation in item.equations]
    try:
        for equation in reversed(equations):
            if equation.op is Op.EQUAL and equation.args[0].op is Op.VARIABLE:
                matrix = substitute(matrix, {equation.args[0]: equation.args[1]})
        if matrix.free or any(
            size.op is not Op.NUMBER or size.value > _LARGEST_GAME for size in matrix.sort.dimensions
        ):
            return None
        with allowance(10_000):
            rows = Evaluator({}).value(matrix, {})
        return tuple(tuple(Fraction(int(entry.p), int(entry.q)) for entry in row) for row in rows)
    except (NoValue, SortError, AttributeError):
        return None


def _game(matrix: Term, payoffs: tuple[tuple[Fraction, ...], ...]) -> Node:
    from verify.games import solve

    def cell(value: Fraction) -> Node:
        return node("cell", math(latex(b.number(value))))

    solution = solve(payoffs)
    heading = node("record", node("cell", "probability"), *map(cell, solution.column))
    records = (node("record", cell(chance), *map(cell, row)) for chance, row in zip(solution.row, payoffs, strict=True))
    name = [words(" "), math(latex(matrix))] if matrix.op is Op.VARIABLE else []
    caption = node(
        "paragraph",
        *(words("The game"), *name, words(" has value "), math(latex(b.number(solution.value)))),
        ". An optimal strategy of the row player, who maximises, stands at the left, and the column player's on top.",
    )
    return node("figure", caption, node("table", heading, *records, text="game"))


def _horizon(step: StepResult) -> Term | None:
    """The T of a bound worth plotting: a sum up to T against a closed form, or a theorem's claim about such a sum."""
    assert step.reading is not None
    relation = _bare(step.reading)
    if relation.op not in ORDERINGS or any(block.kind == "proof" for block in step.within):
        return None
    sums = [[part for part in subterms(side) if part.op is Op.SUM] for side in relation.args]
    if all(sums) and not (step.within and step.within[-1].kind == "theorem"):
        return None
    dimensions = frozenset().union(*(name.sort.free for name in relation.free))
    limits = (name for total in sums[0] + sums[1] for name in ordered(total.args[3].free & step.reading.free))
    return next((name for name in limits if name.sort is INTEGER and name not in dimensions), None)


def _bound(step: StepResult, horizon: Term) -> Node | None:
    from verify.refute import attack, sides_along

    assert step.reading is not None and step.scope is not None
    context = step.scope.context
    # Most bounds are tight at T = 1, where there is nothing to see.
    late = Hypothesis(b.equal(horizon, b.number(_ROUNDS)), step.place, "")
    if (instance := step.witness or attack(step.reading, [*context, late]).tightest) is None:
        return None
    rows = sides_along(step.reading, context, horizon, instance.point, _ROUNDS)
    rounds, left, right = ([row[column] for row in rows] for column in range(3))
    if len(rows) < 3 or not 1e-6 < max(map(abs, left + right)) < 1e12:
        return None
    found = "the counterexample" if step.witness else "the tightest instance found"
    caption = [words("Both sides as "), math(horizon.name), words(f" grows, on {found}")]
    values = [math(f"{name.latex} = {value.latex}") for name, value in instance.values if name.latex != horizon.name]
    if 0 < sum(len(value.text) for value in values) <= _LONGEST_INSTANCE:
        caption += [words(": "), *[part for value in values for part in (words("; "), value)][1:]]
    return Node(
        "figure", [node("paragraph", *caption, ".")], picture=Plot(horizon.name, [*map(int, rounds)], left, right)
    )
