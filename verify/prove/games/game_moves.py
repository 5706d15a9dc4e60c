"""The moves of `game_play`: each trades a value, maximum or minimum for its body at some point."""

from collections.abc import Iterator
from dataclasses import dataclass

from verify import kernel as k
from verify.kernel import Theorem
from verify.kernel import polynomial as p
from verify.kernel import signs as s
from verify.kernel.normal import canonical, normal
from verify.kernel.polynomial import Polynomial
from verify.prove.algebra.rows import Part, atoms_of, fact_row, term_of
from verify.prove.algebra.sign_search import has_sign
from verify.prove.context import DIRECT, GLANCE, TACTICAL, Context, operators, renamed
from verify.prove.derived import use
from verify.prove.games.strategies import (
    over_a_simplex,
    pure,
)
from verify.terms import INTEGER, Op, Term
from verify.terms import build as b
from verify.terms.binding import body_at, subterms


@dataclass(frozen=True)
class Position:
    """`points` are the strategies and `indices` the integers that have been named, the latest first."""

    context: Context
    points: tuple[Term, ...] = ()
    indices: tuple[Term, ...] = ()

    def naming(self, point: Term, within: Theorem) -> "Position":
        point, context = canonical(point)[0], self.context
        inside = context.remember(("named", within.conclusion), lambda: context.knowing([within], [point]))
        if point.sort is INTEGER:
            return Position(inside, self.points, (point, *self.indices))
        return Position(inside, (point, *(other for other in self.points if other is not point)), self.indices)


Move = tuple[Position, list[Part]]


def _is_played(atom: Term) -> bool:
    finite = atom.op in (Op.MAXIMUM, Op.MINIMUM) and atom.args[0].sort is INTEGER
    return finite or atom.op is Op.GAME_VALUE or over_a_simplex(atom)


def is_about_games(term: Term) -> bool:
    used = operators(term)
    choices = filter(over_a_simplex, subterms(term)) if Op.SIMPLEX in used else ()
    return Op.GAME_VALUE in used or any(Op.NORM not in operators(choice) for choice in choices)


def _extremum(context: Context, term: Term) -> Theorem | None:
    return context.once(("extremum", term), lambda: context.settle(k.extremum(term), TACTICAL))


def value_as(context: Context, matrix: Term, outer: Op) -> tuple[Theorem, Term] | None:
    """The equation between val(A) and its max–min, or its min–max, and that term."""
    name = "value of a game" if outer is Op.MAXIMUM else "minimax theorem"
    equation = context.once((name, matrix), lambda: context.settle(use(context, name, A=matrix), DIRECT))
    return (context.vouch(equation), equation.conclusion.args[outer is Op.MAXIMUM]) if equation else None


def attained(position: Position, term: Term) -> tuple[Position, Theorem] | None:
    """The position with a best point named, and the equation between the body there and the extremum."""
    if (both := _extremum(position.context, term)) is None:
        return None
    best = k.obtain(k.conjunct(both, 1))
    position = position.naming(b.make(Op.SOME, *both.conclusion.args[1].args), k.conjunct(best, 0))
    return position, position.context.vouch(k.conjunct(best, 1))


def bound_at(context: Context, term: Term, point: Term) -> Theorem | None:
    """That the extremum is at least as good as its body at the point."""
    both = _extremum(context, term)
    within = body_at(term, point, 2)
    stated = (fact for fact in context.predicates if fact.conclusion.op is within.op is Op.MEMBER)
    inside = next(
        (renamed(fact, within) for fact in stated if canonical(fact.conclusion)[0] is canonical(within)[0]), None
    )
    inside = inside or (pure(context, *point.args) if point.op is Op.BASIS else context.prove(within, GLANCE))
    bound = (
        both and inside and context.settle(k.modus_ponens(k.instantiate(k.conjunct(both, 0), point), inside), GLANCE)
    )
    return bound and context.vouch(bound)


def cancelling(atom: Term, weight: Term, theorem: Theorem) -> Part:
    """The multiple of the theorem in which the atom has this weight."""
    row = fact_row(theorem)
    [monomial] = normal(atom)
    return weight if row.polynomial.get(monomial, 0) > 0 else b.negate(weight), row


def less(polynomial: Polynomial, parts: list[Part]) -> Polynomial:
    return p.subtract(polynomial, p.add(p.multiply(normal(weight), row.polynomial) for weight, row in parts))


def nesting(term: Term) -> int:
    """How many extrema are nested here."""
    return 1 + max(
        (nesting(atom) for atom in atoms_of(normal(term.args[1])) if _is_played(atom) and atom.op is not Op.GAME_VALUE),
        default=0,
    )


def monotone_extrema(context: Context, polynomial: Polynomial) -> Iterator[tuple[Term, Term, bool]]:
    """Each value or extremum in which the polynomial is monotone, its weight, and whether it must be shown large."""
    for atom in filter(_is_played, atoms_of(polynomial)):
        powers = {monomial: dict(monomial)[atom] for monomial in polynomial if atom in dict(monomial)}
        # A value that is weighted by a probability is a payoff of some other game, and is left as it is.
        weighted = any(other.op is Op.ENTRY for monomial in powers for other, _ in monomial)
        if set(powers.values()) == {1} and not weighted:
            weight = term_of({p.times(monomial, ((atom, -1),)): polynomial[monomial] for monomial in powers})
            if (large := has_sign(context, weight, s.NONNEGATIVE)) or has_sign(context, weight, s.NONPOSITIVE):
                yield atom, weight, large
