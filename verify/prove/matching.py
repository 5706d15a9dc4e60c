"""Guessing the values at which a quantified fact bears on a step. Entry: `bindings`.

Any instance of a fact is true, so matching may be loose: a poor guess costs only time.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from verify.kernel import polynomial as p
from verify.kernel.normal import canonical, normal
from verify.prove.clauses import ARITHMETIC, Clause, Shape
from verify.prove.context import Context
from verify.terms import BINDERS, CONNECTIVES, FORMULA, INTEGER, RELATIONS, Kind, Op, Sort, Term
from verify.terms import build as b
from verify.terms.binding import ordered, substitute

Binding = dict[Term, Term]
_MOST_VALUES = 8


class Pool:
    """The terms that a step mentions, by operator and by sort, in order of appearance."""

    def __init__(self, terms: Iterable[Term] = (), guessing: bool = True) -> None:
        # Whether a variable that a pattern has matched may take other values too.
        self.guessing = guessing
        self.seen: set[Term] = set()
        self.by_op: dict[Op, list[Term]] = defaultdict(list)
        self._by_sort: dict[Sort, dict[Term, None]] = defaultdict(dict)
        for term in terms:
            self.add(term)

    def add(self, term: Term, hidden: frozenset[Term] = frozenset()) -> None:
        if term in self.seen:
            return
        if term.free.isdisjoint(hidden):
            self.seen.add(term)
            self.by_op[term.op].append(term)
            if term.op not in ARITHMETIC and term.op not in (Op.INNER, Op.POWER, Op.NORM, Op.ONES):
                self.offer(term)
            # An index, or the argument of a function, is a point of interest even if it is a sum.
            for point in term.args[1:] if term.op in (Op.APPLY, Op.ENTRY, Op.GRADIENT) else term.args[3:4]:
                self.offer(point)
        if term.op is not Op.SOME:
            end = BINDERS.get(term.op, 0)
            for position, arg in enumerate(term.args):
                self.add(arg, hidden | {term.args[0]} if position < end else hidden)

    def offer(self, term: Term) -> None:
        if term.sort is not FORMULA:
            self._by_sort[term.sort].setdefault(canonical(term)[0])

    def values(self, like: Sort) -> list[Term]:
        """Terms of the same kind as the sort, whatever their dimensions."""
        kinds = (Kind.REAL, Kind.INTEGER) if like.kind is Kind.REAL else (like.kind,)
        return [term for kind in kinds for sort, terms in self._by_sort.items() if sort.kind is kind for term in terms]


def is_unknown(term: Term) -> bool:
    return term.op is Op.VARIABLE and term.data[1] < 0


def _unbound(pattern: Term, binding: Binding) -> list[Term]:
    return [name for name in pattern.free if name.data[1] < 0 and name not in binding]


def _bind_sort(pattern: Sort, sort: Sort, binding: Binding | None) -> Binding | None:
    if pattern.kind is not sort.kind or len(pattern.parts) != len(sort.parts):
        return binding if pattern.kind is Kind.REAL and sort is INTEGER else None
    for size, actual in zip(pattern.dimensions, sort.dimensions, strict=True):
        if binding is not None:
            binding = bind(size, actual, binding) if is_unknown(size) else _bind_size(size, actual, binding)
    for position, (part, actual_part) in enumerate(zip(pattern.parts, sort.parts, strict=True)):
        result = pattern.kind is Kind.FUNCTION and position == len(sort.parts) - 1
        binding = _bind_sort(part, actual_part, binding) if result or part.kind is actual_part.kind else None
    return binding


def _bind_size(size: Term, actual: Term, binding: Binding) -> Binding | None:
    return binding if _unbound(size, binding) or _agree(fill(size, binding), actual) else None


def bind(variable: Term, value: Term, binding: Binding) -> Binding | None:
    """The binding with this value for the variable, and with the dimensions that follow; None if they clash."""
    if variable in binding:
        return binding if _agree(binding[variable], value) else None
    extended = _bind_sort(variable.sort, value.sort, binding)
    return None if extended is None else {**extended, variable: value}


def _agree(left: Term, right: Term) -> bool:
    return left is right or canonical(left)[0] is canonical(right)[0]


def fill(pattern: Term, binding: Binding) -> Term:
    return substitute(pattern, {name: value for name, value in binding.items() if name in pattern.free})


def _solve(pattern: Term, unknown: Term, term: Term, binding: Binding) -> Binding | None:
    """Match `c·x + r` against the term by solving for x."""
    if not (unknown.sort.scalar and term.sort.scalar) and (
        unknown.sort.kind is not term.sort.kind or unknown.sort.free
    ):
        return None
    rest = dict(normal(fill(pattern, binding)))
    slope = rest.pop(((unknown, 1),), None)
    if slope is None or any(unknown in atom.free for monomial in rest for atom, _ in monomial):
        return None
    return bind(unknown, p.to_term(p.scale(p.subtract(normal(term), rest), 1 / slope), term.sort), binding)


def match(pattern: Term, term: Term, binding: Binding) -> Iterator[Binding]:
    unbound = _unbound(pattern, binding)
    if is_unknown(pattern):
        if (extended := bind(pattern, term, binding)) is not None:
            yield extended
    elif not unbound:
        if pattern is term or (pattern.args and _agree(fill(pattern, binding), term)):
            yield binding
    elif pattern.op in ARITHMETIC and len(unbound) == 1 and (solved := _solve(pattern, unbound[0], term, binding)):
        yield solved
    elif pattern.op is term.op is Op.ENTRY and len(pattern.args) > len(term.args):
        # The normal form of Aᵢⱼ is (A eⱼ)ᵢ.
        column = term.args[0]
        if column.op is Op.MULTIPLY and column.args[1].op is Op.BASIS:
            yield from _match_all(pattern.args, (column.args[0], term.args[1], column.args[1].args[0]), binding)
    elif pattern.op is term.op and len(pattern.args) == len(term.args):
        if pattern.op in BINDERS:
            yield from _match_binder(pattern, term, binding)
            return
        yield from _match_all(pattern.args, term.args, binding)
        if pattern.op is Op.INNER and term.args[0] is not term.args[1]:
            yield from _match_all(pattern.args, term.args[::-1], binding)


def _match_binder(pattern: Term, term: Term, binding: Binding) -> Iterator[Binding]:
    end = BINDERS[pattern.op]
    sized = _bind_sort(pattern.args[0].sort, term.args[0].sort, binding)
    for outer in _match_all(pattern.args[end:], term.args[end:], sized) if sized is not None else ():
        if pattern.args[1].free <= {pattern.args[0]}:
            if _agree(fill(pattern, outer), term):
                yield outer
            continue
        if not _unbound(pattern, outer):
            if not pattern.args[1].free.isdisjoint(term.args[1].free - {term.args[0]}) or is_unknown_free(
                pattern.args[1]
            ):
                yield outer
            continue
        # The bound variable is matched as one more unknown, which no other value may mention.
        stand_in = b.variable("#", pattern.args[0].sort, -1000 - pattern.height)
        inside = tuple(substitute(arg, {pattern.args[0]: stand_in}) for arg in pattern.args[1:end])
        for found in _match_all(inside, term.args[1:end], {**outer, stand_in: term.args[0]}):
            found = {name: value for name, value in found.items() if name is not stand_in}
            if all(term.args[0] not in value.free for name, value in found.items() if name not in outer):
                yield found


def is_unknown_free(term: Term) -> bool:
    return all(is_unknown(name) or name.sort is INTEGER for name in term.free)


def _match_all(patterns: tuple[Term, ...], terms: tuple[Term, ...], binding: Binding) -> Iterator[Binding]:
    if not patterns:
        yield binding
        return
    for extended in match(patterns[0], terms[0], binding):
        yield from _match_all(patterns[1:], terms[1:], extended)


def _from_premises(context: Context, shape: Shape, unknown: Term, binding: Binding) -> Iterator[Term]:
    """Values read off a known property: L from "f is L-smooth", u from "u ∈ K"."""
    for premise in shape.premises:
        if premise.op in RELATIONS or premise.op in CONNECTIVES or unknown not in premise.free:
            continue
        stated = [theorem.conclusion for theorem in context.predicates]
        for fact in reversed([*(clause.shape.conclusion for clause in context.clauses), *stated]):
            if fact.op is not premise.op:
                continue
            for pattern, actual in zip(premise.args, fact.args, strict=True):
                if unknown in pattern.free and not _unbound(actual, {}):
                    yield from (found[unknown] for found in match(pattern, actual, binding) if unknown in found)
    if unknown.sort.kind is Kind.SET and not _unbound(unknown, {**binding, unknown: unknown}):
        yield b.everything(fill(unknown, binding).sort.parts[0])


def _guesses(
    context: Context, clause: Clause, unknown: Term, pool: Pool, binding: Binding, matched: bool
) -> list[Term]:
    """Values for a variable besides those that a pattern gave it."""
    shape = clause.shape
    covered = any(unknown in pattern.free for pattern in shape.patterns)
    sharp = any(
        unknown in pattern.args and pattern.op not in (Op.INNER, Op.NORM, Op.MULTIPLY) for pattern in shape.patterns
    )
    values = [] if sharp else list(_from_premises(context, shape, unknown, binding))
    if not clause.from_library and not (sharp and matched):
        values += (name for name in ordered(context.variables) if name.name == unknown.name and name in pool.seen)
        if not values or unknown.sort.kind is Kind.VECTOR:
            values += (name for name in ordered(context.variables) if name.name == unknown.name)
    bare = unknown in shape.conclusion.free and not sharp and not (clause.from_library and matched and covered)
    if bare and not (unknown.sort.scalar and (values or clause.from_library)):
        values += reversed(context.points)
        values += pool.values(unknown.sort)
    return list(dict.fromkeys(values))


def _extend(context: Context, clause: Clause, pool: Pool, binding: Binding, anchored: bool) -> Iterator[Binding]:
    shape = clause.shape
    missing = [name for name in shape.variables if name not in binding]
    if not missing:
        if anchored or not clause.from_library:
            yield binding
        return
    context.search.spend(1)
    found: list[tuple[Term, Binding]] = []
    for pattern in shape.patterns:
        if not pattern.free.isdisjoint(missing) and (not found or found[0][0] in pattern.free):
            # One variable at a time, so that each combination of values is met once.
            unknown = found[0][0] if found else next(name for name in reversed(missing) if name in pattern.free)
            for term in pool.by_op.get(pattern.op, ()):
                found += ((unknown, extended) for extended in match(pattern, term, binding) if unknown in extended)
    distinct = {tuple(map(extended.get, missing)): extended for _, extended in found}
    for extended in distinct.values():
        yield from _extend(context, clause, pool, extended, True)
    if (not anchored and (clause.from_library or not pool.guessing)) or (found and not pool.guessing):
        return
    # Dimensions come last, since they follow from the values of the vectors.
    unknown = (
        found[0][0] if found else max(missing, key=lambda name: (name in shape.conclusion.free, bool(name.sort.free)))
    )
    guesses = (
        bind(unknown, value, binding) for value in _guesses(context, clause, unknown, pool, binding, bool(found))
    )
    for extended in islice((guess for guess in guesses if guess is not None), _MOST_VALUES):
        yield from _extend(context, clause, pool, extended, anchored)


def bindings(context: Context, clause: Clause, pool: Pool, start: Binding | None = None) -> Iterator[Binding]:
    """Values for all the clause's variables, the likeliest first. A library fact needs a pattern in the pool."""
    return _extend(context, clause, pool, start or {}, start is not None)
