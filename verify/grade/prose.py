"""What the words around a student's formulas suggest. They never earn a mark: they say how to read, or whom to ask."""

import re
from collections.abc import Sequence

from verify.grade.texts import Prose

_ANNOUNCING = frozenset(["show", "prove", "goal", "want", "need", "wish", "aim", "wts", "claim", "verify", "asked"])
_CONCLUDING = frozenset(
    [
        "shown",
        "proved",
        "proves",
        "hence",
        "thus",
        "therefore",
        "so",
        "which",
        "gives",
        "this",
        "since",
        "because",
        "by",
        "know",
    ]
)
_FINISHING = frozenset(
    [
        "claim",
        "result",
        "desired",
        "required",
        "identity",
        "inequality",
        "statement",
        "done",
        "bound",
        "lemma",
        "theorem",
    ]
)
_GIVING_UP = frozenset(
    [
        "not",
        "couldn't",
        "can't",
        "don't",
        "didn't",
        "cannot",
        "unable",
        "stuck",
        "unsure",
        "ran",
        "no",
        "todo",
        "need",
        "needs",
        "remains",
    ]
)
_REVERSIBLE = re.compile(r"suffic|enough|equivalen|reversib|^iff$|backward")
_MATHEMATICAL = re.compile(
    r"expan|substitut|squar|cauchy|schwar[tz]|triangle|conve[x]|concav|telescop|induct|rearrang|divi[ds]|multipl|subtract"
    r"|cancel|project|norm|inner|dot$|product|linear|orthog|pythag|jensen|young|summ?(?:ing|ed|s)?$|minim|maxim|deriv[ai]t[i]v"
    r"|gradient|distance|geometr|cosine|bound|negative|positive|averag|mean$|indifferen|equali[sz]|plug|factor|symmetr"
    r"|contradict|monoton|increas|decreas|simplif|discriminant|term|probabilit|strateg|payoff|vector|closer|complet"
)
_RELATION = re.compile(r"[=<>≤≥]|\\(?:leq?|geq?)(?![a-z])")
_KEYWORDS = frozenset(["let", "fix", "define", "set", "assume", "suppose", "choose", "find", "show"])


def sentences(prose: Sequence[Prose]) -> list[list[Prose]]:
    found: list[list[Prose]] = [[]]
    for piece in prose:
        found[-1].append(piece)
        if piece.text in (".", "?", "!") or piece.kind == "display":
            found.append([])
    return [sentence for sentence in found if sentence]


def _words(pieces: Sequence[Prose]) -> set[str]:
    return {piece.text for piece in pieces if piece.kind == "word"}


def is_keyword(sentence: Sequence[Prose]) -> bool:
    return sentence[0].text in _KEYWORDS


def announces(prose: Sequence[Prose], at: int) -> bool:
    """Whether the formula at this offset is introduced as what is still to be shown."""
    sentence = next((found for found in reversed(sentences(prose)) if found[0].start <= at), [])
    words = _words([piece for piece in sentence if piece.start < at])
    return bool(words & _ANNOUNCING) and not words & _CONCLUDING


def concludes(prose: Sequence[Prose], after: int) -> bool:
    """Whether the words after this offset say that the claim is now proved."""
    words = _words([piece for piece in prose if piece.start >= after])
    return bool(words & (_FINISHING | {"qed", "follows"})) and not words & _GIVING_UP


def works_backwards(prose: Sequence[Prose]) -> bool:
    return any(map(_REVERSIBLE.search, _words(prose)))


def mentions(prose: Sequence[Prose], stem: str) -> bool:
    return any(word.startswith(stem) for word in _words(prose))


def gives_a_base(prose: Sequence[Prose]) -> bool:
    inline = (piece.text for piece in prose if piece.kind == "inline")
    return any(re.fullmatch(r"\s*[a-zA-Z]\s*=\s*[01]\s*", text) for text in inline) or mentions(prose, "bas")


def argument_in(prose: Sequence[Prose], explained: Sequence[int]) -> list[Prose]:
    """Sentences that reason mathematically. One that leads to a formula at an `explained` offset only presents it."""
    found: list[Prose] = []
    starts = [piece.start for piece in prose if piece.kind == "display"]
    taken = {max((start for start in starts if start <= at), default=-1) for at in explained}
    stretch: list[Prose] = []
    for sentence in sentences(prose):
        if not is_keyword(sentence) and not _words(sentence) & {"couldn't", "can't", "don't", "stuck"}:
            stretch += [piece for piece in sentence if piece.kind != "display"]
        if sentence[-1].kind == "display" or sentence[-1] is prose[-1]:
            cues = {piece.text for piece in stretch if piece.kind == "word" and _MATHEMATICAL.match(piece.text)}
            formulas = [piece for piece in stretch if piece.kind == "inline"]
            relations = [piece for piece in formulas if len(piece.text) > 12 and _RELATION.search(piece.text)]
            long = len(stretch) >= (40 if sentence[-1].start in taken else 12)
            if (long and len(cues) + min(len(formulas) // 2, 2) >= 2) or (
                relations and sentence[-1].start not in taken
            ):
                found += stretch
            stretch = []
    return found
