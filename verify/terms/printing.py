"""Terms as a mathematician writes them: `latex` for a page, `text` for a terminal."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from enum import IntEnum, auto
from fractions import Fraction
from itertools import count

from verify.terms import build
from verify.terms.binding import body_at
from verify.terms.notation import SPELLINGS, plain_name, raised
from verify.terms.tree import BINDERS, EXTREMA, INTEGER, ORDERINGS, OUTCOME, RELATIONS, Kind, Op, Sort, Term


def latex(term: Term) -> str:
    return _Printer(term, plain=False).show(term)


def text(term: Term) -> str:
    return _Printer(term, plain=True).show(term)


def declaration(variable: Term, plain: bool) -> str:
    """The variable with its sort, such as x ∈ ℝᵈ."""
    return _Printer(variable, plain).anywhere(variable)


class _Level(IntEnum):
    """How tightly a piece holds together. It gets brackets in a place that asks for a higher level."""

    QUANTIFIER = auto()
    IMPLICATION = auto()
    OR = auto()
    AND = auto()
    RELATION = auto()
    ADDITION = auto()
    OPEN = auto()  # ends in the body of a Σ or a max, which would swallow a further factor
    QUOTIENT = auto()
    PRODUCT = auto()
    POWER = auto()
    ATOM = auto()


_Piece = tuple[str, _Level]
_LETTERS = {Kind.INTEGER: "sijklrqnm", Kind.VECTOR: "xyzuvw", Kind.MATRIX: "MNBC", Kind.SET: "KSC"}
_CALLS = {Op.EXP, Op.LOG, Op.LARGER, Op.SMALLER, Op.GAME_VALUE}
_FILLED = {Op.ABS, Op.FLOOR, Op.STACK, Op.BLOCKS, Op.INNER, Op.NORM, Op.NORM_ONE, Op.NORM_INFINITY}
_PREDICATES = {Op.IS_INTEGER, Op.CLOSED, Op.CONVEX_SET, Op.HAS_GRADIENT}
_PROPERTIES = {Op.CONVEX, Op.STRONGLY_CONVEX, Op.SMOOTH, Op.LIPSCHITZ}


def _is_sequence(term: Term) -> bool:
    return term.sort.kind is Kind.FUNCTION and term.sort.parts[0] is INTEGER


def _digits(number: int) -> str:
    # Unlike str(), this has no limit on the number of digits.
    return format(Decimal(number), "f")


class _Printer:
    def __init__(self, whole: Term, plain: bool) -> None:
        self.plain = plain
        self.names: dict[Term, str] = {}
        # x and the sequence x_t are different names, so they do not clash.
        self.taken: set[tuple[str, bool]] = set()
        for variable in sorted(whole.free, key=lambda v: (v.name.startswith("#"), v.serial, v.key)):
            self.christen(variable, bound=False)

    def christen(self, variable: Term, bound: bool) -> None:
        invented = variable.name.startswith("#")
        own = [] if invented else [plain_name(variable.name) if self.plain else variable.name]
        letters = list(_LETTERS.get(variable.sort.kind, "xyzuvw")) if bound or invented else []
        stem = (own or letters)[0]
        stem = f"{{{stem}}}" if "^" in stem and not self.plain else stem
        sequence = _is_sequence(variable)
        choices = (name for names in (own, letters, (stem + "'" * n for n in count(1))) for name in names)
        self.names[variable] = next(name for name in choices if (name, sequence) not in self.taken)
        self.taken.add((self.names[variable], sequence))

    def fill(self, key: str, *parts: str) -> str:
        gaps = SPELLINGS[key][self.plain].split("@")
        return "".join(gap + part for gap, part in zip(gaps, (*parts, ""), strict=True))

    def bracket(self, inside: str) -> str:
        tall = not self.plain and re.search(r"\\(frac|sum|prod|begin)", inside)
        return self.fill("tall brackets" if tall else "brackets", inside)

    def show(self, term: Term, at_least: _Level = _Level.QUANTIFIER) -> str:
        shown, level = self.piece(term)
        return shown if level >= at_least else self.bracket(shown)

    def listed(self, terms: Iterable[Term]) -> str:
        return self.bracket(", ".join(map(self.show, terms)))

    def script(self, base: str, mark: str, script: str) -> str:
        if self.plain:
            script = script.replace(" + ", "+").replace(" − ", "−")
        if mark in re.sub(r"\{[^{}]*\}|\([^()]*\)", "", base) and not base.endswith(")"):
            base = self.bracket(base)
        return base + mark + (script if len(script) == 1 else f"{{{script}}}")

    def piece(self, term: Term) -> _Piece:
        op, args = term.op, term.args
        key = op.name.lower()
        if op in BINDERS:
            outer_names, outer_taken = dict(self.names), set(self.taken)
            # The limits of a sum lie outside its variable's reach.
            outside = [self.show(arg) for arg in args[BINDERS[op] :]]
            self.christen(args[0], bound=True)
            piece = self.binder(term, outside)
            self.names, self.taken = outer_names, outer_taken
            return piece
        if op in _CALLS:
            return self.fill(key) + self.listed(args), _Level.ATOM
        if op in _FILLED:
            return self.fill(key, *map(self.show, args)), _Level.ATOM
        if term.sort.kind is Kind.FORMULA:
            return self.formula(term)
        match op:
            case Op.NUMBER:
                return self.number(term.value)
            case Op.VARIABLE:
                return self.names[term], _Level.POWER if "^" in self.names[term] else _Level.ATOM
            case Op.PI | Op.ZERO | Op.ONES | Op.IDENTITY:
                return self.fill(key), _Level.ATOM
            case Op.INDEX:
                return self.piece(args[0])
            case Op.ADD:
                return self.addition(args), _Level.ADDITION
            case Op.NEGATE:
                return self.fill("minus") + self.show(args[0], _Level.OPEN), _Level.ADDITION
            case Op.MULTIPLY:
                return self.product(*args)
            case Op.DIVIDE if self.plain:
                return f"{self.show(args[0], _Level.PRODUCT)}/{self.show(args[1], _Level.POWER)}", _Level.QUOTIENT
            case Op.DIVIDE:
                return rf"\frac{{{self.show(args[0])}}}{{{self.show(args[1])}}}", _Level.PRODUCT
            case Op.POWER:
                return self.power(*args)
            case Op.TRANSPOSE:
                return self.fill(key, self.show(args[0], _Level.ATOM)), _Level.POWER
            case Op.OUTER:
                row = self.fill("transpose", self.show(args[1], _Level.ATOM))
                return f"{self.show(args[0], _Level.PRODUCT)} {row}", _Level.PRODUCT
        return self.atom(term)

    def atom(self, term: Term) -> _Piece:
        key, (first, *rest) = term.op.name.lower(), term.args
        match term.op:
            case Op.IF:
                shown = self.fill(key, self.show(rest[0]), self.show(first), self.show(rest[1]))
            case Op.CONDITIONAL:
                quantity, given = (part.args[1] if part.op is Op.LAMBDA else part for part in term.args[:2])
                names = map(self.show, given.args if given.op is Op.VECTOR else [given])
                shown = self.fill(key, self.show(quantity), ", ".join(names))
            case Op.BASIS:
                shown = self.script("e", "_", self.show(first))
            case Op.VECTOR:
                shown = self.listed(term.args)
            case Op.MATRIX:
                rows = (self.fill("next column").join(map(self.show, row.args)) for row in term.args)
                shown = self.fill(key, self.fill("next row").join(rows))
            case Op.DIAGONAL if first.op is Op.TABULATE:
                ends = [self.show(body_at(first, end)) for end in (build.ONE, first.args[2])]
                shown = self.fill(key) + self.bracket(f", {self.fill('dots')}, ".join(ends))
            case Op.DIAGONAL:
                shown = self.fill(key) + self.listed(first.args if first.op is Op.VECTOR else [first])
            case Op.PROJECTION:
                shown = self.script(self.fill(key), "_", self.show(first)) + self.listed(rest)
            case Op.SIMPLEX:
                shown = self.script(self.fill(key), "_", self.show(first))
            case Op.GRADIENT | Op.SUBDIFFERENTIAL:
                shown = self.fill(key, self.show(first, _Level.POWER)) + self.listed(rest[:1])
            case _:
                return self.application(first, [arg for arg in rest if arg.sort is not OUTCOME])
        return shown, _Level.ATOM

    def application(self, head: Term, arguments: Sequence[Term]) -> _Piece:
        """A call, a term of a sequence or an entry of an array."""
        if not arguments:
            return self.piece(head)
        shown = self.show(head, _Level.POWER if head.op in (Op.VARIABLE, Op.APPLY) else _Level.ATOM)
        if head.sort.kind is Kind.VECTOR:
            indices = int(head.op not in (Op.VARIABLE, Op.APPLY) or shown.endswith(")"))
        elif head.sort.kind is Kind.MATRIX:
            indices = 2
        else:
            places = [place for place in head.sort.parts[:-1] if place is not OUTCOME]
            indices = next((n for n, place in enumerate(places) if place is not INTEGER), len(places))
        level = _Level.POWER if "^" in shown and head.op is Op.VARIABLE else _Level.ATOM
        if indices:
            shown = self.script(shown, "_", ",".join(map(self.show, arguments[:indices])))
        return (shown + self.listed(arguments[indices:]), _Level.ATOM) if arguments[indices:] else (shown, level)

    def number(self, value: Fraction) -> _Piece:
        if value < 0:
            return self.fill("minus") + self.number(-value)[0], _Level.ADDITION
        top, bottom = _digits(value.numerator), _digits(value.denominator)
        if value.denominator == 1:
            return top, _Level.ATOM
        places = next((n for n in range(1, 40) if 10**n % value.denominator == 0), 0)
        if places and value.denominator >= 20 and places <= len(bottom):
            padded = _digits(int(value * 10**places)).rjust(places + 1, "0")
            return f"{padded[:-places]}.{padded[-places:]}", _Level.ATOM
        return (f"{top}/{bottom}", _Level.QUOTIENT) if self.plain else (rf"\frac{{{top}}}{{{bottom}}}", _Level.PRODUCT)

    def addition(self, terms: Sequence[Term]) -> str:
        shown = [self.show(terms[0], _Level.ADDITION)]
        for term in terms[1:]:
            part, level = self.piece(term)
            if term.op is not Op.ADD and level is _Level.ADDITION:
                shown += [part[0], part[1:]]  # the piece opens with its minus sign
            else:
                shown += ["+", part if level >= _Level.OPEN else self.bracket(part)]
        return " ".join(shown)

    def product(self, left: Term, right: Term) -> _Piece:
        negative = left.op is Op.NEGATE or (left.op is Op.NUMBER and left.value < 0)
        if negative:
            left = left.args[0] if left.args else build.number(-left.value)
        first, (second, level) = self.show(left, _Level.PRODUCT), self.piece(right)
        if level < _Level.OPEN or level is _Level.QUOTIENT:
            second, level = self.bracket(second), _Level.ATOM
        if second[0].isdigit() or (first[-1].isdigit() and second.startswith(r"\frac")):
            shown = self.fill("times", first, second)
        else:
            shown = first + ("" if self.plain and left.op is Op.NUMBER and second[:2] not in "ln ex" else " ") + second
        return (self.fill("minus") + shown, _Level.ADDITION) if negative else (shown, min(level, _Level.PRODUCT))

    def power(self, base: Term, exponent: Term) -> _Piece:
        if exponent is build.HALF:
            root = "√" + self.show(base, _Level.ATOM) if self.plain else rf"\sqrt{{{self.show(base)}}}"
            return root, _Level.POWER
        below, above = self.show(base, _Level.ATOM), self.show(exponent)
        if self.plain:
            return below + (raised(above) or "^" + self.show(exponent, _Level.ATOM)), _Level.POWER
        return f"{below}^{above}" if len(above) == 1 else f"{below}^{{{above}}}", _Level.POWER

    def formula(self, term: Term) -> _Piece:
        op, args, key = term.op, term.args, term.op.name.lower()
        if op in RELATIONS or op is Op.MEMBER:
            return f" {self.fill(key)} ".join(self.show(arg, _Level.ADDITION) for arg in args), _Level.RELATION
        if op in _PREDICATES:
            return self.fill(key, *(self.show(arg, _Level.ADDITION) for arg in args)), _Level.RELATION
        if op in _PROPERTIES:
            shown = self.fill(key, *(self.show(arg, _Level.POWER) for arg in (args[0], *args[2:])))
            everywhere = args[1].op is Op.SET and args[1].args[1] is build.TRUE
            return shown if everywhere else self.fill("on", shown, self.show(args[1])), _Level.RELATION
        if op is Op.IMPLIES:
            return self.fill(key, *(self.show(arg, _Level.OR) for arg in args)), _Level.IMPLICATION
        if len(args) < 2:
            return self.piece(args[0]) if args else (self.fill("true" if op is Op.AND else "false"), _Level.ATOM)
        if op is Op.AND and len(args) == 2:
            one, other = args
            if one.op is other.op is Op.IMPLIES and one.args == other.args[::-1]:
                return self.fill("iff", *(self.show(arg, _Level.OR) for arg in one.args)), _Level.IMPLICATION
            if {one.op, other.op} <= {Op.AT_MOST, Op.BELOW} and one.args[1] is other.args[0]:
                return (
                    f"{self.show(one)} {self.fill(other.op.name.lower())} {self.show(other.args[1])}",
                    _Level.RELATION,
                )
        shown = self.fill(key).join(self.show(arg, _Level.RELATION) for arg in args)
        return shown, _Level.AND if op is Op.AND else _Level.OR

    def space(self, sort: Sort) -> str:
        """The set of all values of a sort."""
        if sort.dimensions:
            size = self.fill("by").join(self.show(size, _Level.ADDITION) for size in sort.dimensions)
            return self.fill("reals") + ((self.plain and raised(size)) or self.script("", "^", size))
        if sort.kind is Kind.SET:
            return self.fill("subsets", self.space(sort.parts[0]))
        if sort.kind is Kind.FUNCTION:
            places = self.fill("by").join(map(self.space, sort.parts[:-1]))
            return self.bracket(self.fill("functions", places, self.space(sort.parts[-1])))
        return self.fill("integers" if sort is INTEGER else "outcomes" if sort is OUTCOME else "reals")

    def anywhere(self, variable: Term) -> str:
        return f"{self.names[variable]} {self.fill('member')} {self.space(variable.sort)}"

    def binder(self, term: Term, outside: list[str]) -> _Piece:
        op, key = term.op, term.op.name.lower()
        variable, body = term.args[:2]
        name = self.names[variable]
        if op in EXTREMA:
            within = term.args[2]
            simple = variable in within.free and (within.op in ORDERINGS or _is_range(within, variable))
            parts = [] if simple else [self.anywhere(variable)]
            under = " : ".join(parts + ([] if within is build.TRUE else [self.show(within)]))
            return f"{self.fill(key)}_{{{under}}} {self.show(body, _Level.OPEN)}", _Level.OPEN
        match op:
            case Op.SUM if variable.name.startswith("#") and body.op is Op.APPLY and body.args[1:] == (variable,):
                return self.script(self.show(body.args[0], _Level.POWER), "_", ":".join(outside)), _Level.ATOM
            case Op.SUM | Op.PRODUCT:
                sign = self.script(self.script(self.fill(key), "_", f"{name}={outside[0]}"), "^", outside[1])
                return f"{sign} {self.show(body, _Level.OPEN)}", _Level.OPEN
            case Op.TABULATE:
                return self.script(f"{self.listed([body])}_{{{name}=1}}", "^", outside[0]), _Level.POWER
            case Op.EXPECTATION:
                return self.fill(key, self.show(body)), _Level.ATOM
            case Op.LAMBDA | Op.SOME:
                return self.fill(key, name, self.show(body)), _Level.QUANTIFIER
            case Op.SET if body is build.TRUE:
                return self.space(variable.sort), _Level.ATOM
            case Op.SET:
                return self.fill(key, self.anywhere(variable), self.show(body)), _Level.ATOM
        if variable.sort is OUTCOME:
            return self.piece(body)
        ranged = body.op is (Op.IMPLIES if op is Op.FORALL else Op.AND) and len(body.args) == 2
        if ranged and _is_range(body.args[0], variable):
            return self.fill(key, *map(self.show, body.args)), _Level.QUANTIFIER
        return self.fill(key, self.anywhere(variable), self.show(body)), _Level.QUANTIFIER


def _is_range(formula: Term, variable: Term) -> bool:
    """Whether the formula can stand for its variable after a quantifier: u ∈ W, t ≥ 1, 1 ≤ t ≤ T."""
    if formula.op is Op.AND and len(formula.args) == 2:
        low, high = formula.args
        return {low.op, high.op} <= {Op.AT_MOST, Op.BELOW} and low.args[1] is variable is high.args[0]
    return (formula.op is Op.MEMBER or formula.op in ORDERINGS) and formula.args[0] is variable
