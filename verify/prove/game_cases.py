"""Small games whose optimal strategies depend on signs that the context leaves open. Entry: `split_on_supports`."""

from verify import kernel as k
from verify.kernel import Theorem
from verify.prove.context import DIRECT, Context
from verify.prove.derived import by_cases
from verify.prove.matching import Pool
from verify.prove.rows import oriented
from verify.prove.simplify import UNFOLDED, simplified
from verify.prove.supports import open_conditions
from verify.terms import Op, Term
from verify.terms import build as b

_MOST_SPLITS = 6


def _question(context: Context, goal: Term) -> Term | None:
    """A condition on which it depends how some game in the goal is played."""
    games = Pool([simplified(context, oriented(goal)[0], UNFOLDED)]).by_op[Op.GAME_VALUE]
    return next((condition for game in games for condition in open_conditions(context, game.args[0])), None)


def split_on_supports(context: Context, goal: Term, effort: int) -> Theorem | None:
    """Split until every small game in the goal has a known value."""
    if context.vocabulary.isdisjoint((Op.GAME_VALUE, Op.SIMPLEX)) or context.splits >= _MOST_SPLITS:
        return None
    if (question := _question(context, goal)) is None:
        return None

    def branch(inside: Context) -> Theorem | None:
        solved = _question(inside, goal) is None
        theorem = inside.prove(goal, effort) if solved else split_on_supports(inside, goal, effort)
        absurdity = None if theorem else inside.prove(b.FALSE, DIRECT)
        return k.cases(goal, absurdity) if absurdity else theorem

    return by_cases(context, goal, k.excluded_middle(question), branch)
