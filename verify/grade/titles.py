"""Problem headings: what they are worth, and when two of them name the same problem."""

import re

_POINTS = re.compile(r"[(\[]\s*(\d+(?:[.,]\d+)?)[\s~]*(?:points?|pts?\.?|marks?)\s*[)\]][\s.:*_]*\Z", re.IGNORECASE)
_NUMBERED = re.compile(
    r"(?:(?:solution|answer|proof)s?\s+(?:to|of|for)\s+)?"
    r"(?:(?:problem|prob|question|exercise|ex|task|solution|answer|p|q)\.?[\s~]*(?:no\.?|\\?#)?\s*|(?=\d))"
    r"(?P<number>\d+(?:\.\d+)*)(?:\s*\((?P<bracketed>[a-z])\)|(?P<part>[a-z]))?(?![a-z\d])"
)


def split_points(title: str) -> tuple[str, float | None]:
    """A heading without its `(N points)`, and N."""
    match = _POINTS.search(title)
    return (title[: match.start()].strip(" :.-–—"), float(match[1].replace(",", "."))) if match else (title, None)


def problem_key(title: str) -> str:
    """`Problem 1 (6 points)`, `problem 1: regret` and `Q1` all give `1`. A heading with no number gives its words."""
    name = split_points(title)[0].casefold().strip(" *_#")
    if match := _NUMBERED.match(name):
        return match["number"].lstrip("0") + (match["bracketed"] or match["part"] or "")
    return " ".join(re.findall(r"\w+", name))
