"""Introduces the names of a `Let` clause. Entry: `declare`."""

from __future__ import annotations

from typing import Any

from verify.read import notation as marks
from verify.read.binders import binding, limits, optimum
from verify.read.clauses import Clause, subjects
from verify.read.context import Context
from verify.read.ellipses import moved, offset
from verify.read.errors import Misread
from verify.read.formulas import factors, is_argument_of_optimum
from verify.read.hypotheses import runs
from verify.read.names import inferred_sort, inhabited, link_first_terms
from verify.read.nodes import FORMULAS, Node, bound_by, full_name, members, names_in, spanning, walk
from verify.read.sets import element_sort, set_term
from verify.read.spellings import word_set
from verify.read.wording import undeclared
from verify.terms import INTEGER, REAL, Kind, Sort, Term, build
from verify.terms.sorts import function_sort, set_sort
from verify.terms.statements import Hypothesis

_ORDERS = frozenset({"\\le", "<", "\\ge", ">", "\\ne"})
_WHOLE = frozenset({"integer", "integers", "natural"})
_NUMBER_WORDS = word_set("real reals number numbers scalar scalars constant constants positive negative nonnegative")


def _after(words: list[Node], *prepositions: str) -> Node | None:
    pairs = zip(words, words[1:], strict=False)
    return next((node for word, node in pairs if word.text in prepositions and node.kind != "say"), None)


def _stated(context: Context, clause: Clause) -> tuple[Sort | None, Term | None]:
    """The sort that a clause gives its names, and a function's domain."""
    node, words = clause.node, {word.text for word in clause.words if word.kind == "say"}
    if node.kind == "signature" or (node.kind not in FORMULAS and _after(clause.words, "on", "over")):
        domains = factors(node.kids[1] if node.kind == "signature" else _after(clause.words, "on", "over") or node)
        places = [element_sort(context, domain) for domain in domains]
        result = element_sort(context, node.kids[2]) if node.kind == "signature" else REAL
        whole = (
            len(domains) > 1
            or places[0] is INTEGER
            or (domain := set_term(context, domains[0])) is build.everything(places[0])
        )
        return function_sort(*places, REAL if result is INTEGER else result), None if whole else domain
    sign = node.kids[1].text if node.kind == "chain" else ""
    within = node.kids[2] if sign in ("\\in", "\\subseteq") else _after(clause.words, "in")
    if within and is_argument_of_optimum(within):
        return optimum(context, within).args[0].sort, None
    if within:
        sort = element_sort(context, within)
        if sign == "\\subseteq" or (not sign and words & {"set", "subset"}):
            return set_sort(REAL if sort is INTEGER else sort), None
        return INTEGER if words & _WHOLE and sort is REAL else sort, None
    if words & _WHOLE:
        return INTEGER, None
    numeric = words & _NUMBER_WORDS and not words & {"function", "matrix", "vector", "functions", "vectors"}
    return REAL if sign in _ORDERS or (numeric and not sign) else None, None


def _indices(context: Context, name: Node, clause: Clause) -> list[Node]:
    """The scripts that make a name a whole sequence, rather than one name or one term."""
    script = name.sub or marks.bracketed_index(name) or name.sup
    if script is None or script.kind == "mark":
        return []
    bound = {other.text for binder in clause.binders for other in bound_by(binder)}
    letters = marks.index_letters(script)
    if not any(letter in bound or marks.is_index_like(letter) for letter in letters):
        return []
    if len(letters) > 2 and script.kind == "product":
        return []
    if not bound.intersection(letters) and any(
        (known := context.known(x)) and known.sort is not INTEGER for x in letters
    ):
        return []
    return marks.index_parts(script, len(letters))


def _ends(context: Context, run: Node, indices: list[Node], clause: Clause) -> tuple[Term | None, Term | None]:
    if run.kind == "list":
        scripts = [kid.sub or marks.bracketed_index(kid) or kid.sup for kid in (run.kids[0], run.kids[-1])]
        first, last = (build.index(context.term(script)) if script else None for script in scripts)
        return first, last
    if len(indices) == 1 and clause.binders:
        with binding(context, clause.binders) as ranges:
            index, shift = offset(context.term(indices[0]))
        low, high = next((limits(given) for given in ranges if given.variable is index), (None, None))
        if len(ranges) == 1:
            return low and moved(low, shift), high and moved(high, shift)
    return build.ONE, None


def _named(clause: Clause, context: Context) -> list[Node]:
    node = clause.node
    if node.kind == "chain" and node.kids[1].text in _ORDERS:
        sides = [run for side in node.kids[::2] for run in runs(side) if members(run)[0].kind == "name"]
        constant = [name for name in names_in(*node.kids) if name.text not in ("e", "\\pi")]
        first = [run for run in runs(subjects(node)) if run in sides or run.kind == "list"]
        alone = {name.text for name in constant} <= {name.text for name in names_in(*first)}
        bound = {name.text for binder in clause.binders for name in bound_by(binder)}
        new = [run for run in sides if not _exists(context, members(run)[0]) and run.text not in bound]
        return first if alone else [run for run in new if run.text not in marks.DIMENSION_LETTERS or run in first]
    return runs(subjects(node)) if node.kind in ("chain", "signature") or node.kind not in FORMULAS else []


def _exists(context: Context, name: Node) -> bool:
    return bool(context.known(full_name(name)) or (name.sub and context.known(name.text + "_")))


def endless(clause: Clause) -> None:
    """Rewrites x_1, x_2, … as x_t for all t from 1."""
    about = subjects(clause.node)
    if about.kind == "list" and about.kids[-1].kind == "dots" and (first := about.kids[0]).sub:
        index = Node("name", "t", (), about.start, about.end)
        low = spanning("chain", [index, Node("relation", "\\ge", (), index.start, index.end), first.sub])
        clause.binders.append(Node("binder", "", [spanning("list", [index]), low], about.start, about.end))
        about.kids[:] = [first.but(sub=index, sup=first.sup)]


def declare(context: Context, clause: Clause, done: set[str], doubt: str = "") -> None:
    """`done` holds the names that this sentence has declared. With a `doubt`, the sentence is prose."""
    scope = context.scope
    endless(clause)
    wanted = [run for run in _named(clause, context) if members(run)[0].kind == "name"]
    if not wanted:
        return
    dimensions = set(scope.frame.symbols)
    for last in (run.kids[-1].sub for run in wanted if run.kind == "list" and not doubt):
        for size in (name for name in names_in(last) if not context.known(name.text)) if last else ():
            scope.dimension(size.text, context.place(size))
    with binding(context, clause.binders):
        sort, domain = _stated(context, clause)
    done |= set(scope.frame.symbols) - dimensions
    for run in wanted:
        name = members(run)[0]
        indices = [name] if run.kind == "list" else _indices(context, name, clause)
        key = name.text + "_" if indices else full_name(name)
        old, whole = scope.get(key), scope.get(name.text)
        if name.sup and not (indices and not name.sub):
            continue
        sequence = scope.get(name.text + "_")
        if not indices and name.sub and not old and sequence and (doubt or not sequence.doubt):
            continue
        scalar = sort is None or sort.scalar
        if (
            name.sub
            and whole
            and whole.sort.dimensions
            and scalar
            and not scope.get(name.text + "_")
            and not whole.doubt
            and clause.node.kind == "chain"
            and not marks.is_named(clause.node.kids[2], marks.REALS)
        ):
            continue
        if old and (
            key in done or clause.condition or sort is None or (sort is REAL and old.variable in scope.dimensions)
        ):
            continue
        if old and doubt and (not old.doubt or old.sort is sort or (scalar and old.sort.scalar)):
            continue
        if old and old.doubt and old.sort is sort and not old.defined and not scope.in_comment:
            continue
        _introduce(context, run, indices, clause, sort, {"domain": domain, "doubt": doubt})
        done.add(key)


def _is_ordered(clause: Clause) -> bool:
    return clause.node.kind == "chain" and clause.node.kids[1].text in _ORDERS


def _plain_from_use(context: Context, text: str, name: Node) -> Sort | None:
    """The sort of the x in "Let x be such that …", where the condition leaves no choice."""
    shape = context.inference.firm_shape(text)
    if shape.is_a("scalar") or (shape.is_a("vector") and shape.root.parts[0].root.kind):
        return inferred_sort(context, shape, name)
    nodes = list(walk(*context.roots))
    stated = any(node.kind == "chain" for node in nodes) and all(node.kind != "norm" for node in nodes)
    return REAL if stated and not shape.root.kind else None


def _introduce(
    context: Context, run: Node, indices: list[Node], clause: Clause, sort: Sort | None, traits: dict[str, Any]
) -> None:
    scope, name, place = context.scope, members(run)[0], context.place(run)
    text = name.text if indices else full_name(name)
    index = not indices and text in marks.INDEX_LETTERS and clause.node.kind in ("name", "list", "chain")
    bare = index and sort is None and not clause.words and clause.node.kind != "chain"
    if index and (bare or (sort is REAL and _is_ordered(clause))) and text in context.reading.survey().integers:
        sort = INTEGER
    elif sort is None and not traits["doubt"] and not clause.words and (plain := _plain_from_use(context, text, name)):
        sort = plain
    elif sort is None:
        sort = inferred_sort(context, context.inference.shape(text + "_" * bool(indices)), name)
        sort = INTEGER if not indices and text in context.reading.survey().integers and sort is REAL else sort
        traits["doubt"] = undeclared(text, sort, len(indices))
    elif sort is REAL and not indices and _is_ordered(clause):
        counting = traits["doubt"] and (text in marks.INDEX_LETTERS or text in ("T", "N"))
        sort = INTEGER if text in context.reading.dimension_letters or counting else REAL
    if indices:
        traits["first"], traits["last"] = _ends(context, run, indices, clause)
        traits["raised"] = name.sub is None
    traits["random"] = any(word.text == "random" for word in clause.words)
    if traits["random"] and sort.kind is Kind.SET:
        raise Misread("a random set is not supported", "Declare a fixed set.", name.start)
    symbol = scope.declare(text, sort, place, len(indices), **traits)
    informal = bool(symbol.doubt)
    if sort is INTEGER and not indices:
        counts = bare or (_is_ordered(clause) and text in context.reading.dimension_letters)
        if counts or informal or any(word.text == "natural" for word in clause.words):
            positive = build.at_least(symbol.at(), build.ONE)
            scope.emit(Hypothesis(positive, place, f"{text} \\ge 1", "let", informal), informal=informal)
    if sort.kind is Kind.SET:
        each = scope.bound_variable("t", INTEGER)
        formula = build.forall(each, inhabited(symbol.at(each))) if len(indices) == 1 else inhabited(symbol.at())
        scope.emit(Hypothesis(formula, place, f"{text} is not empty", "let", informal), informal=informal)
    if indices:
        link_first_terms(context, symbol, name)
