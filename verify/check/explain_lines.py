"""The lines of an explanation before they are printed, and their printing. Entries: `Line`, `printed`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import count

from verify.check.results import Reason
from verify.kernel.normal import canonical
from verify.terms import INTEGER, Op, SortError, Term
from verify.terms import build as b
from verify.terms.binding import body_at, replace, subterms
from verify.terms.printing import latex, text

ALGEBRA = "algebra"
REARRANGING = "rearranging gives it"
# The prover's name for the variable of an induction.
COUNTER = "n′"
_LONGEST_IN_A_SUMMARY = 20
_LARGEST_WRITTEN_OUT = 8


@dataclass(frozen=True)
class Line:
    """A line with no words is only the lines under it. `gist` holds its phrases for the summary."""

    words: str
    formula: Term | None = None
    because: tuple[Line, ...] = ()
    gist: tuple[str, ...] = ()
    multiplier: Term = b.ONE

    def opened(self) -> tuple[Line, ...]:
        """The lines that argue for something whose statement has just been made."""
        return (self,) if self.words else self.because

    def rearranged(self) -> Line | None:
        """The one fact of which this line is only a multiple."""
        return (
            self.because[0] if not self.words and [line.words for line in self.because[1:]] == [REARRANGING] else None
        )


def gist_of(lines: Iterable[Line], *first: str) -> tuple[str, ...]:
    """Each phrase once, and a fact that enters twice without its multipliers."""
    phrases: dict[str, str] = {}
    for phrase in filter(None, (*first, *(part for line in lines for part in line.gist))):
        source, _, rest = phrase.partition(", times ")
        plain = source + (rest[rest.rfind(", summed") :] if ", summed" in rest else "")
        phrases[plain] = phrase if phrases.get(plain, phrase) == phrase else plain
    return tuple(phrases.values())


def argument(*lines: Line, gist: str = "") -> Line:
    return Line("", None, lines, gist_of(lines, gist))


def brief(term: Term) -> str:
    """The term as text for a summary, or nothing if that is long."""
    shown = "" if term.height else text(_neat(term))
    return shown if len(shown) <= _LONGEST_IN_A_SUMMARY and COUNTER not in shown else ""


def is_respelling(equation: Term) -> bool:
    """Whether the sides look alike, as do a declared x_1 and the first term of the recursion that starts from it."""
    left, right = equation.args
    return right.op is Op.VARIABLE and text(left) == text(right)


@lru_cache(maxsize=4096)
def _neat(term: Term) -> Term:
    """The same value without the litter of substitution: t − 1 + 1, a sum of one term, a factor of 1."""
    if not term.args or term.op is Op.SOME:
        return term
    try:
        term = b.make(term.op, *map(_neat, term.args))
        first, last = term.args[0], term.args[-1]
        if term.op is Op.ADD and term.sort is INTEGER and not term.height:
            parts = list(subterms(term))
            linear = all(part.op in (Op.ADD, Op.NEGATE, Op.NUMBER, Op.VARIABLE) for part in parts)
            nested = any(part.op is Op.ADD or (part.op is Op.NUMBER and part.value < 1) for part in parts[1:])
            return canonical(term)[0] if linear and (nested or len(term.args) > 2 or not term.free) else term
        if term.op is Op.ADD and term.sort.dimensions and not term.free and not term.height:
            return _written_out(term)
        if term.op is Op.SUM and (term.args[2] is last or term.args[1] is b.ZERO):
            return _neat(body_at(term, last))
    except SortError:
        return term
    if term.op is Op.NEGATE and first.op is Op.NEGATE:
        return first.args[0]
    if term.op is Op.DIVIDE and last is b.ONE:
        return first
    if term.op in (Op.MULTIPLY, Op.POWER) and (last is b.ONE or first is b.ONE):
        return last if first is b.ONE and term.op is Op.MULTIPLY else first
    return term


def _written_out(array: Term) -> Term:
    """A small array of numbers by its entries, where the normal form has a sum over a basis."""
    if any(size.op is not Op.NUMBER or size.value > _LARGEST_WRITTEN_OUT for size in array.sort.dimensions):
        return array
    *outer, across = ([*map(b.number, range(1, int(size.value) + 1))] for size in array.sort.dimensions)

    def row(*place: Term) -> Term:
        return b.make(Op.VECTOR, *(canonical(b.entry(array, *place, column))[0] for column in across))

    return b.make(Op.MATRIX, *map(row, outer[0])) if outer else row()


def printed(lines: Iterable[Line], claim: Term) -> tuple[Reason, ...]:
    return _Printer(claim).reasons(lines)


class _Printer:
    def __init__(self, claim: Term) -> None:
        self._taken = {part.name for part in subterms(claim) if part.op is Op.VARIABLE}
        self._counter = next((letter for letter in "nkmj" if letter not in self._taken), "n'")
        self._names: dict[Term, Term] = {}
        self._shown: set[int] = set()

    def reasons(self, lines: Iterable[Line]) -> tuple[Reason, ...]:
        return tuple(reason for line in lines for reason in self._reasons(line))

    def _latex(self, term: Term, introductions: list[Reason]) -> str:
        """A value that is only known to exist is given a name, where it is first met."""
        while some := next((part for part in subterms(term) if part.op is Op.SOME and part.free <= term.free), None):
            # The kernel knows one point under any spelling of its description, so that point has one name.
            point = canonical(some)[0]
            if point not in self._names:
                stem = some.args[0].name if some.args[0].name.isalpha() else "x"
                names = (rf"\hat{{{stem}}}" + (f"^{{({number})}}" if number > 1 else "") for number in count(1))
                name = next(name for name in names if name not in self._taken)
                self._taken.add(name)
                self._names[point] = b.variable(name, some.sort)
                described = self._latex(body_at(some, self._names[point]), introductions)
                introductions.append(Reason("choose a point with", described))
            if (named := replace(term, some, self._names[point])) is term:
                break
            term = named
        return latex(_neat(term)).replace(COUNTER, self._counter)

    def _reasons(self, line: Line) -> Iterator[Reason]:
        introductions: list[Reason] = []
        formula = "" if line.formula is None else self._latex(line.formula, introductions)
        if line.multiplier is not b.ONE:
            factor = self._latex(line.multiplier, introductions)
            factor = rf"\left({factor}\right)" if line.multiplier.op is Op.ADD else f"{{{factor}}}"
            formula += rf", \quad \text{{times }} {factor}"
        yield from introductions
        # A certificate shares its parts, so each is set out only once.
        if line.because and id(line.because) in self._shown:
            yield Reason("as above", formula)
            return
        self._shown.add(id(line.because))
        yield Reason((line.words or "we have").replace(COUNTER, self._counter), formula, self.reasons(line.because))
