"""What words such as "convex" and "closed" say of a function, a set, a matrix or a number. Entry: `described`."""

from __future__ import annotations

from verify.read.calls import domain_of
from verify.read.context import Context, fitted, inner, times
from verify.read.ellipses import pattern
from verify.read.errors import Misread
from verify.read.names import inhabited
from verify.read.nodes import Node, members
from verify.read.notation import has_dots
from verify.read.sets import every, member, set_term
from verify.read.spellings import word_set
from verify.terms import INTEGER, REAL, Kind, Op, Term, build
from verify.terms.binding import fresh
from verify.terms.sorts import describe, vector_sort

PREPOSITIONS = frozenset({"on", "over", "at", "in"})
WITH_CONSTANT = frozenset({"smooth", "strongly", "lipschitz"})
ADJECTIVES = WITH_CONSTANT | word_set("""
    convex concave differentiable closed bounded compact nonempty positive negative nonnegative nonpositive nonzero
    integer integers symmetric skewsymmetric antisymmetric semidefinite definite unit random
""")
# Words that name a thing without restricting it.
NOUNS = word_set("""
    a an the any some arbitrary given fixed real valued number numbers reals scalar scalars constant constants
    vector vectors point points matrix matrices function functions set sets subset domain sequence parameter
    parameters step size sizes stepsize learning rate rates horizon variable variables loss losses payoff objective
    regularizer regulariser comparator initial strategy strategies mixed both two each also strictly continuously
    whole
""")
_SIGNS = {"positive": Op.ABOVE, "negative": Op.BELOW, "nonnegative": Op.AT_LEAST, "nonpositive": Op.AT_MOST}


def joined(words: list[Node]) -> list[Node]:
    """Words with "non-negative" and its like as one."""
    result: list[Node] = []
    for word in words:
        if result and word.kind == "say" and result[-1].kind == "say" and result[-1].text in ("non", "skew", "semi"):
            word = Node("say", result.pop().text + word.text, (), word.start, word.end)
        result.append(word)
    return result


def described(context: Context, node: Node) -> Term:
    words = joined(node.kids[1:])
    places: dict[str, Node] = {}
    adjectives: list[tuple[Node, Node | None]] = []
    constant = None
    for before, word in zip([node, *words], words, strict=False):
        if word.kind != "say" and before.kind == "say" and before.text in PREPOSITIONS:
            places["on" if before.text == "over" else before.text] = word
        elif word.kind != "say" or word.text.isdecimal():
            constant = word if word.kind != "say" else Node("number", word.text, (), word.start, word.end)
        elif word.text in ADJECTIVES:
            if adjectives and (adjectives[-1][0].text, word.text) in _PAIRS and before is adjectives[-1][0]:
                first, constant = adjectives.pop()
                word = Node("say", f"{first.text} {word.text}", (), first.start, word.end)
            if before.text == "strictly" and word.text not in _SIGNS:
                raise Misread(f"'strictly {word.text}' is not supported", "State it as a formula.", word.start)
            adjectives.append((word, constant))
            constant = None
        elif word.text not in NOUNS | PREPOSITIONS | {"continuous"}:
            raise Misread(f"the word '{word.text}' is not understood", "State it as a formula.", word.start)
    if constant:
        raise Misread("this belongs to no property", "Write $L$-smooth, say.", constant.start)
    formulas = []
    run = pattern(context, node.kids[0].kids) if has_dots(node.kids[0]) else None
    for subject in members(node.kids[0])[: 1 if run else None]:
        term = run.body if run else context.term(subject)
        formulas += (
            [member(context, term, places["in"])] if "in" in places and term.sort.kind is not Kind.FUNCTION else []
        )
        for word, constant in adjectives:
            formula = _property(context, subject, term, word.text, constant, places)
            if formula is None:
                advice = (
                    "Give its constant, as in $L$-smooth." if word.text[:5] in "smoot stron lipsc" else "Rephrase it."
                )
                raise Misread(f"'{word.text}' is not understood of {describe(term.sort)}", advice, word.start)
            formulas += [formula, *_sign_of_constant(context, constant)]
    if run:
        return build.forall(run.index, every(*formulas), build.between(run.low, run.index, run.high))
    return every(*formulas)


def _sign_of_constant(context: Context, constant: Node | None) -> list[Term]:
    """The L of "L-Lipschitz" is not negative, if that phrase is all that declares it."""
    term = context.term(constant) if constant else None
    return [build.at_least(term, build.ZERO)] if term and term in context.scope.doubts else []


_PAIRS = {("strongly", "convex"), ("positive", "semidefinite"), ("positive", "definite")}


def _property(
    context: Context, subject: Node, term: Term, word: str, constant: Node | None, places: dict[str, Node]
) -> Term | None:
    if word == "random":
        return build.TRUE
    if term.sort.kind is Kind.FUNCTION:
        domain = set_term(context, places["on"]) if "on" in places else domain_of(context, subject, term)
        if word == "differentiable" and "at" in places:
            return build.make(Op.HAS_GRADIENT, term, fitted(context.term(places["at"]), term.sort.parts[0]))
        return (
            None if "at" in places else _of_function(term, word, domain, context.term(constant) if constant else None)
        )
    if constant or "on" in places or "at" in places:
        return None
    if term.sort.kind is Kind.SET:
        return _of_set(term, word)
    if word == "nonzero":
        return build.unequal(term, build.zero(term.sort))
    if term.sort.kind is Kind.MATRIX:
        return _of_matrix(term, word)
    if term.sort.kind is Kind.VECTOR:
        return build.equal(build.norm(term), build.ONE) if word == "unit" else None
    if word in ("integer", "integers"):
        return build.TRUE if term.sort is INTEGER and term.op is Op.VARIABLE else build.make(Op.IS_INTEGER, term)
    return build.make(_SIGNS[word], term, build.ZERO) if word in _SIGNS else None


def _of_function(function: Term, word: str, domain: Term, constant: Term | None) -> Term | None:
    if constant:
        op = {"smooth": Op.SMOOTH, "strongly convex": Op.STRONGLY_CONVEX, "lipschitz": Op.LIPSCHITZ}.get(word)
        return build.make(op, function, domain, constant) if op else None
    if word == "convex":
        return build.make(Op.CONVEX, function, domain)
    point = fresh(build.variable("x", function.sort.parts[0]), function.free | domain.free)
    within = build.TRUE if domain is build.everything(point.sort) else build.member(point, domain)
    if word == "concave":
        return build.make(Op.CONVEX, build.make(Op.LAMBDA, point, build.negate(build.apply(function, point))), domain)
    if word == "differentiable":
        return build.forall(point, build.make(Op.HAS_GRADIENT, function, point), within)
    if word in _SIGNS:
        return build.forall(point, build.make(_SIGNS[word], build.apply(function, point), build.ZERO), within)
    return None


def _of_set(whole: Term, word: str) -> Term | None:
    if word in ("closed", "convex"):
        return build.make(Op.CLOSED if word == "closed" else Op.CONVEX_SET, whole)
    if word not in ("bounded", "compact"):
        return inhabited(whole) if word == "nonempty" else None
    point = fresh(build.variable("x", whole.sort.parts[0]), whole.free)
    radius = fresh(build.variable("R", REAL), whole.free)
    within = build.forall(point, build.at_most(build.norm(point), radius), build.member(point, whole))
    return every(build.make(Op.CLOSED, whole) if word == "compact" else build.TRUE, build.exists(radius, within))


def semidefinite(matrix: Term, strictly: bool = False) -> Term:
    point = fresh(build.variable("x", vector_sort(matrix.sort.dimensions[0])), matrix.free)
    form = build.make(Op.ABOVE if strictly else Op.AT_LEAST, inner(point, times(matrix, point)), build.ZERO)
    return build.forall(point, form, build.unequal(point, build.zero(point.sort)) if strictly else build.TRUE)


def _of_matrix(matrix: Term, word: str) -> Term | None:
    turned = build.make(Op.TRANSPOSE, matrix)
    if word in ("symmetric", "skewsymmetric", "antisymmetric"):
        return build.equal(turned, matrix if word == "symmetric" else build.negate(matrix))
    if word.endswith("definite") and word.startswith("positive"):
        return every(build.equal(turned, matrix), semidefinite(matrix, word == "positive definite"))
    return None
