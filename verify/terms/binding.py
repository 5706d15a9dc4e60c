"""Variables: substitution that never captures, fresh names, and walks over a term."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache

from verify.terms.build import make, variable
from verify.terms.sorts import fits, matrix_sort, vector_sort
from verify.terms.tree import BINDERS, Kind, Op, Sort, SortError, Term


def ordered(terms: Iterable[Term]) -> list[Term]:
    """The terms in an order that is the same on every run."""
    return sorted(terms, key=lambda term: term.key)


def fresh(like: Term, avoid: Collection[Term]) -> Term:
    """A variable with the name and sort of `like` that is not in `avoid`."""
    while like in avoid:
        like = variable(like.name, like.sort, like.serial + 1)
    return like


def substitute_sort(sort: Sort, values: Mapping[Term, Term]) -> Sort:
    if sort.free.isdisjoint(values):
        return sort
    sizes = [substitute(size, values) for size in sort.dimensions]
    if sort.kind is Kind.VECTOR:
        return vector_sort(*sizes)
    if sort.kind is Kind.MATRIX:
        return matrix_sort(*sizes)
    return Sort(sort.kind, (), tuple(substitute_sort(part, values) for part in sort.parts))


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """`term` with each free variable in `values` replaced, all at once."""
    for name, value in values.items():
        if name.op is not Op.VARIABLE or not fits(value.sort, substitute_sort(name.sort, _others(values, name))):
            raise SortError(f"{value!r} cannot stand for {name!r}")
    return _substitute(term, values, {})


def _others(values: Mapping[Term, Term], name: Term) -> Mapping[Term, Term]:
    return {size: values[size] for size in name.sort.free if size in values}


def _substitute(term: Term, values: Mapping[Term, Term], done: dict[Term, Term]) -> Term:
    if term.free.isdisjoint(values):
        return term
    if term in done:
        return done[term]
    if term.op is Op.VARIABLE:
        result = values.get(term) or _resized(term, values)
    elif term.op in BINDERS:
        bound, reach = term.args[0], BINDERS[term.op]
        inside = {name: value for name, value in values.items() if name in term.free and name is not bound}
        taken = (term.free - {bound}).union(*(value.free for value in inside.values()))
        renamed = fresh(_resized(bound, inside), taken | {_resized(name, inside) for name in taken})
        if renamed is not bound:
            inside[bound] = renamed
        within: dict[Term, Term] = {}
        result = make(
            term.op,
            renamed,
            *(_substitute(arg, inside, within) for arg in term.args[1:reach]),
            *(_substitute(arg, values, done) for arg in term.args[reach:]),
        )
    else:
        result = make(term.op, *[_substitute(arg, values, done) for arg in term.args])
    done[term] = result
    return result


def _resized(name: Term, values: Mapping[Term, Term]) -> Term:
    if name.sort.free.isdisjoint(values):
        return name
    return variable(name.name, substitute_sort(name.sort, _others(values, name)), name.serial)


@lru_cache(maxsize=1 << 16)
def body_at(binder: Term, value: Term, position: int = 1) -> Term:
    """A binder's body (or, at position 2, an extremum's condition) with `value` for its variable."""
    return substitute(binder.args[position], {binder.args[0]: value})


def abstraction(point: Term, body: Term) -> Term:
    """The function that takes the point to the body: plain f, if that is f(point)."""
    if body.op is Op.APPLY and body.args[1:] == (point,) and point not in body.args[0].free:
        return body.args[0]
    return make(Op.LAMBDA, point, body)


def subterms(*terms: Term) -> Iterator[Term]:
    """Each distinct subterm once, parents first. Those under a binder may mention its variable."""
    seen: set[Term] = set()
    pending = list(reversed(terms))
    while pending:
        term = pending.pop()
        if term not in seen:
            seen.add(term)
            yield term
            pending += reversed(term.args)


def replace(term: Term, old: Term, new: Term) -> Term:
    """`term` with `new` for each occurrence of `old`, except under a binder that would capture part of either."""
    done = {old: new}
    guarded = old.free | new.free

    def visit(node: Term) -> Term:
        if node not in done:
            start = 0 if node.op not in BINDERS else BINDERS[node.op] if node.args[0] in guarded else 1
            args = (*node.args[:start], *map(visit, node.args[start:]))
            done[node] = node if args == node.args else make(node.op, *args)
        return done[node]

    return visit(term)
