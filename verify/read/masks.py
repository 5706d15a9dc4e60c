"""Blanks what is not prose or mathematics, keeping every offset. Entry: `mask_markdown`, `mask_latex`.

A `verify:` comment keeps its text, after OPEN. It ends at CLOSE or, in LaTeX, with its line.
"""

import re

OPEN, CLOSE, FILLER = "\x01", "\x02", "\x03"
_CONTROLS = dict.fromkeys((1, 2, 3), " ")
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\n(?=[ \t]*[\w\"'#-]+.*[:=]).*?\n(?:\1|\.\.\.)[ \t]*$", re.S | re.M)
# Some site generators want every backslash before punctuation doubled.
_DOUBLED = re.compile(r"(?<!\\)\\\\\([^\n]{1,300}?\\\\\)|^[ \t]*\\\\\[(?![-\d.]+[a-z]{2}\])", re.M)
_ESCAPED = re.compile(r"\\{4}|\\\\(?=[()\[\]{}|,;!])")
_QUOTES = re.compile(r"^(?: {0,3}> ?)+", re.M)
_MARKDOWN = re.compile(
    r"^[ \t]*(?P<fence>`{3,}(?=[^`\n]*$)|~{3,})(?P<info>[^\n]*)\n"
    r"(?P<code>.*?)(?:^[ \t]*(?P=fence)[`~]*[ \t]*$|\Z)"
    r"|<!--(?P<comment>.*?)(?:-->|\Z)"
    r"|\$`(?P<quoted>[^`\n]+)`\$"
    r"|(?P<role>\{math\}|:math:)`(?P<inline>[^`\n]+)`"
    r"|(?P<kept>\bUse `[^`\n]{1,200}`)"
    r"|(?::\w{1,12}:)?(?<!`)(?P<ticks>`{1,3})(?!`)[^\n]{1,500}?(?<!`)(?P=ticks)(?!`)"
    r"|<(?P<tag>script|style|pre|code)\b.*?(?:</(?P=tag)>|\Z)",
    re.S | re.M,
)
_LATEX = re.compile(
    r"\\begin\{(?P<environment>verbatim|lstlisting|minted|comment|tikzpicture)\*?\}"
    r".*?(?:\\end\{(?P=environment)\*?\}|\Z)"
    r"|\\verb\*?(?P<edge>[^a-zA-Z\s])[^\n]{0,500}?(?P=edge)"
    r"|\\iffalse\b.*?(?:\\fi\b|\\else\b|\Z)"
    r"|\\(?:url|href)\{[^{}\n]*\}"
    r"|(?P<kept>\\[\\%])"
    r"|%(?P<comment>[^\n]*)",
    re.S,
)
_DIRECTIVE = re.compile(r"[\s%-]*verify\s*:", re.I)


def _blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


def _comment(match: re.Match[str]) -> str:
    """A comment is filled rather than blanked, since a line that holds only a comment does not end a paragraph."""
    directive = _DIRECTIVE.match(match["comment"])
    if directive is None:
        return FILLER * len(match[0])
    body = match["comment"][directive.end() :]
    before = match.start("comment") - match.start() + directive.end()
    return (OPEN.ljust(before) + body + CLOSE).ljust(len(match[0]))[: len(match[0])]


def _markdown_part(match: re.Match[str]) -> str:
    whole = match[0]
    if match["kept"]:
        return whole
    if match["comment"] is not None:
        return _comment(match)
    if match["quoted"]:
        return f" ${match['quoted']}$ "
    if match["role"]:
        return f"${match['inline']}$".rjust(len(whole))
    if match["fence"] and match["info"].strip(" {}.").lower() == "math":
        before = match.start("code") - match.start()
        return ("$$".ljust(before) + match["code"] + "$$").ljust(len(whole))[: len(whole)]
    return _blank(whole) if match["fence"] or match["tag"] else FILLER * len(whole)


def _unquote(text: str) -> str:
    """Drops quotation marks, except a `>` that starts a line inside a display that is not itself quoted."""
    lines, depth, in_dollars, environments = text.split("\n"), 0, False, 0
    for number, line in enumerate(lines):
        marks = _QUOTES.match(line)
        if not line.strip():
            in_dollars, environments = False, 0
        if not in_dollars and environments <= 0:
            depth = marks[0].count(">") if marks else 0
        lines[number] = line.replace(">", " ", min(depth, marks[0].count(">"))) if marks else line
        in_dollars = in_dollars != (line.count("$$") % 2 == 1)
        environments += line.count("\\begin{") + line.count("\\[") - line.count("\\end{") - line.count("\\]")
    return "\n".join(lines)


def mask_markdown(text: str) -> str:
    text = _FRONT_MATTER.sub(lambda match: _blank(match[0]), text.translate(_CONTROLS))
    if _QUOTES.search(text):
        text = _unquote(text)
    if _DOUBLED.search(text):
        text = _ESCAPED.sub(lambda match: match[0][len(match[0]) // 2 :].rjust(len(match[0])), text)
    return _MARKDOWN.sub(_markdown_part, text)


def _latex_part(match: re.Match[str]) -> str:
    if match["kept"]:
        return match[0]
    return _comment(match) if match["comment"] is not None else _blank(match[0])


def mask_latex(text: str) -> str:
    return _LATEX.sub(_latex_part, text.translate(_CONTROLS))
