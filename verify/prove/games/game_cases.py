"""Small games whose optimal strategies depend on signs that the context leaves open."""

from functools import partial

from verify import kernel as k
from verify.kernel import Theorem
from verify.prove.algebra.rows import oriented
from verify.prove.algebra.simplify import UNFOLDED, simplified
from verify.prove.context import DIRECT, GLANCE, Context
from verify.prove.derived import by_cases
from verify.prove.games.supports import open_conditions
from verify.prove.matching import Pool
from verify.terms import Op, Term
from verify.terms import build as b
from verify.terms.binding import subterms

_MOST_SPLITS = 6


def _unsolved(context: Context, goal: Term) -> list[Term]:
    if context.vocabulary.isdisjoint((Op.GAME_VALUE, Op.SIMPLEX)):
        return []
    return [game.args[0] for game in Pool([simplified(context, oriented(goal)[0], UNFOLDED)]).by_op[Op.GAME_VALUE]]


def _question(context: Context, goal: Term) -> Term | None:
    """A condition on which it depends how some game in the goal is played."""
    return next((doubt for matrix in _unsolved(context, goal) for doubt in open_conditions(context, matrix)), None)


def split_on_one_game(context: Context, goal: Term, effort: int) -> Theorem | None:
    """Worth an early try. Two games are better compared by playing them, as their cases multiply."""
    if len(_unsolved(context, goal)) != 1 or any(node.op is Op.SOME for node in subterms(goal)):
        return None
    return context.search.within(0.5, partial(split_on_supports, context, goal, effort))


def split_on_supports(context: Context, goal: Term, effort: int) -> Theorem | None:
    """Split until every small game in the goal has a known value."""
    if context.splits >= _MOST_SPLITS or (question := _question(context, goal)) is None:
        return None

    def branch(inside: Context) -> Theorem | None:
        if theorem := inside.prove(goal, GLANCE):
            return theorem
        if absurdity := inside.prove(b.FALSE, DIRECT):
            return k.cases(goal, absurdity)
        return split_on_supports(inside, goal, effort) if _question(inside, goal) else inside.prove(goal, effort)

    return by_cases(context, goal, k.excluded_middle(question), branch)
