"""The search for certificates. It is not trusted: what it returns has been through the kernel. Entry: `Prover`."""

from collections.abc import Iterable
from dataclasses import dataclass

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel.normal import normal
from verify.library import Library
from verify.prove.algebra.simplify import ALIGNED, UNFOLDED, UNROLLED, simplified
from verify.prove.context import DIRECT, GLANCE, TACTICAL, Context, OutOfBudget, Search
from verify.prove.ladder import find
from verify.terms import Op, SortError, Term
from verify.terms import build as b


@dataclass(frozen=True)
class Stage:
    """How deep to search, with how much work, and whether with wider programs and the semidefinite solver."""

    effort: int
    work: int
    thorough: bool = False
    # The most for any one linear program. Most that succeed need little, so a first pass allows only that.
    direct_work: int = 6_000


AT_A_GLANCE = Stage(GLANCE, 4_000)
QUICK = (Stage(DIRECT, 6_000, direct_work=1_200), Stage(DIRECT, 20_000))
LIGHT = (Stage(TACTICAL, 10_000, direct_work=1_200),)
STEADY = (Stage(TACTICAL, 45_000),)
THOROUGH = (Stage(DIRECT, 30_000, thorough=True), Stage(TACTICAL + 1, 40_000), Stage(TACTICAL, 30_000, thorough=True))


class Prover:
    """Proves goals from a fixed list of facts, keeping what it learns from one goal and stage to the next."""

    def __init__(self, facts: Iterable[Theorem], library: Library, points: Iterable[Term] = ()) -> None:
        self._search = Search(library, find)
        self._context = Context(self._search).knowing(facts, points)

    def learn(self, *facts: Theorem) -> None:
        """Add what makes a claim defined. That an extremum exists is only noted, until it is opened."""
        for fact in facts:
            attained = fact.conclusion.op is Op.EXISTS and fact.conclusion.height > 1
            self._context = self._context.noting(fact) if attained else self._context.knowing([fact])

    def mention(self, formula: Term) -> None:
        """Note a goal that is still to come, so that what it needs from the library is on offer from the start."""
        self._context.mention(formula)

    def difference(self, formula: Term) -> Term | None:
        """Left side minus right side of an equation, perhaps a quantified one, at its shortest. For showing only."""
        context = self._context
        context.mention(formula)
        self._search.work_left = AT_A_GLANCE.work
        while formula.op in (Op.FORALL, Op.IMPLIES):
            context = context.assuming(formula.args[0]) if formula.op is Op.IMPLIES else context
            formula = formula.args[1]
        if formula.op is not Op.EQUAL:
            return None
        try:
            forms = [simplified(context, b.subtract(*formula.args), depth) for depth in (UNFOLDED, ALIGNED, UNROLLED)]
            return min(forms, key=lambda form: len(normal(form)))
        except (OutOfBudget, RecursionError, k.TooLarge, k.Rejected, SortError):
            return None

    def finds_a_contradiction(self, stages: Iterable[Stage]) -> Theorem | None:
        return self.prove(b.FALSE, stages)

    def prove(self, goal: Term, stages: Iterable[Stage]) -> Theorem | None:
        """A theorem with this conclusion, whose hypotheses are those of the facts, and library facts."""
        self._context.mention(goal)
        for stage in stages:
            self._search.work_left, self._search.thorough = stage.work, stage.thorough
            self._search.direct_work = stage.direct_work
            try:
                if theorem := self._context.prove(goal, stage.effort):
                    return theorem
            except (OutOfBudget, RecursionError, ArithmeticError, LookupError, ValueError):
                # Whatever goes wrong in a search may cost this step its proof, but not the other steps theirs.
                continue
        return None
