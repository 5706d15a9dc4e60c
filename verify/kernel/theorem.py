"""Sequents. Only a function marked `@rule` can make one, and each remembers the call that made it."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, NoReturn, ParamSpec

from verify.kernel.normal import alpha
from verify.terms import FORMULA, Op, Term

Arguments = ParamSpec("Arguments")
Sequent = tuple[frozenset[Term], Term]


class Rejected(ValueError):
    """A rule was asked for something that does not follow."""


class Theorem:
    """Γ ⊢ φ: wherever all the hypotheses are true, so is the conclusion (and so it is defined)."""

    __slots__ = ("hypotheses", "conclusion", "rule", "arguments")
    hypotheses: frozenset[Term]
    conclusion: Term
    rule: str
    arguments: tuple[Any, ...]

    def __new__(cls, *_: object) -> "Theorem":
        raise Rejected("a theorem comes only from a rule")

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise Rejected("a theorem cannot be changed")

    def __repr__(self) -> str:
        return f"⊢ {self.conclusion!r}"


RULES: dict[str, Callable[..., Theorem]] = {}


def rule(derive: Callable[Arguments, Sequent]) -> Callable[Arguments, Theorem]:
    @wraps(derive)
    def make(*arguments: Arguments.args, **named: Arguments.kwargs) -> Theorem:
        require(not named, "a rule takes its arguments by position, so that they can be recorded")
        hypotheses, conclusion = derive(*arguments, **named)
        require(conclusion.sort is FORMULA, "a conclusion must be a formula")
        theorem = object.__new__(Theorem)
        for field, value in zip(Theorem.__slots__, (hypotheses, conclusion, derive.__name__, arguments), strict=True):
            object.__setattr__(theorem, field, value)
        return theorem

    RULES[derive.__name__] = make
    return make


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Rejected(otherwise)


def joint(premises: Iterable[Theorem], also: Iterable[Term] = ()) -> frozenset[Term]:
    """The hypotheses of all the premises, with some more."""
    hypotheses = frozenset(also)
    for premise in premises:
        require(type(premise) is Theorem, "a premise must be a theorem")
        hypotheses = hypotheses | premise.hypotheses if hypotheses else premise.hypotheses
    return hypotheses


def same(left: Term, right: Term) -> bool:
    return left is right or (left.height > 0 and alpha(left) is alpha(right))


def parts(formula: Term, op: Op) -> tuple[Term, ...]:
    require(formula.op is op, f"this rule needs a formula of the form '{op.name.lower()}'")
    return formula.args


def shows(theorem: Theorem, formula: Term) -> None:
    if not same(theorem.conclusion, formula):
        raise Rejected(f"the premise proves {theorem.conclusion!r}, but {formula!r} is needed")
