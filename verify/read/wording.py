"""The keyword sentences that the reader suggests, and the doubts that carry them."""

from verify.terms import INTEGER, Kind, Op, Sort, Term


def _size(size: Term) -> str:
    return (
        " + ".join(map(_size, size.args))
        if size.op is Op.ADD
        else size.name
        if not size.args and size.free
        else repr(size)
    )


def _space(sort: Sort) -> str:
    if sort.dimensions:
        sizes = " \\times ".join(map(_size, sort.dimensions))
        return f"\\mathbb{{R}}^{sizes}" if len(sizes) == 1 else f"\\mathbb{{R}}^{{{sizes}}}"
    return "\\mathbb{N}" if sort is INTEGER else "\\mathbb{R}"


def declaration(name: str, sort: Sort, indices: int, random: bool) -> str:
    """The sentence that declares a name. A step size is taken to be positive."""
    stem, mark, decoration = name.partition("^")
    letters = "tsr"[:indices]
    subject = stem + ("" if not indices else "_t" if indices == 1 else f"_{{{','.join(letters)}}}") + mark + decoration
    if sort.kind is Kind.FUNCTION:
        claim = ": " + " \\times ".join(map(_space, sort.parts[:-1])) + f" \\to {_space(sort.parts[-1])}"
    elif sort.kind is Kind.SET:
        claim = f"\\subseteq {_space(sort.parts[0])}"
    else:
        claim = "> 0" if name == "\\eta" and sort.scalar else f"\\in {_space(sort)}"
    every = " for all " + " and ".join(f"${letter}$" for letter in letters) if indices else ""
    return f"Let ${subject} {claim}${' be random' * random}{every}."


def undeclared(name: str, sort: Sort, indices: int, random: bool = False) -> str:
    return (
        f"no keyword sentence declares {name}; add a comment such as verify: {declaration(name, sort, indices, random)}"
    )


def only_in_prose(line: int, sentence: str) -> str:
    sentence = sentence.replace("&", "")
    return f"line {line} is prose, so it may not say all that is meant; add a comment such as verify: {sentence}"
