"""The LaTeX commands that a report may typeset, and text as pdflatex can print it. Entry: `escaped`.

Every command here only draws something, and needs no package beyond amsmath and amssymb.
"""

import re
import unicodedata
from functools import cache

from latex2mathml.symbols_parser import convert_symbol


def _commands(names: str) -> list[str]:
    return [f"\\{name}" for name in names.split()]


RELATIONS = frozenset(
    _commands(
        "le ge ne leq geq neq leqslant geqslant ll gg in notin ni subset subseteq subsetneq supset supseteq approx sim "
        "simeq cong equiv propto prec preceq succ succeq lesssim gtrsim triangleq doteq asymp nleq ngeq to gets mapsto "
        "rightarrow leftarrow leftrightarrow longrightarrow longmapsto Rightarrow Leftarrow Leftrightarrow implies iff "
        "impliedby Longrightarrow Longleftarrow Longleftrightarrow perp mid parallel models vdash"
    )
)
DELIMITERS = frozenset(
    [
        *"()[]|./",
        *_commands("{ } | langle rangle lfloor rfloor lceil rceil lvert rvert lVert rVert vert Vert backslash"),
    ]
)
FUNCTIONS = frozenset(
    _commands("arg log ln lg exp sin cos tan cot sec csc sinh cosh tanh arcsin arccos arctan det dim ker deg gcd Pr")
)
_LETTERS = _commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi rho varrho "
    "sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_OTHERS = _commands(
    "ell infty partial nabla forall exists nexists neg lnot emptyset varnothing top bot prime dagger star ast circ "
    "bullet cdot times div pm mp oplus otimes odot cup cap setminus land lor wedge vee dots ldots cdots vdots ddots "
    "sum prod int iint oint bigcup bigcap bigoplus bigotimes bigvee bigwedge min max inf sup lim liminf limsup Box "
    "square blacksquare triangle angle checkmark uparrow downarrow nearrow searrow aleph hbar Re Im therefore because "
    "bmod quad qquad , ; : ! # % & _ $"
)
SYMBOLS = frozenset([*RELATIONS, *DELIMITERS, *FUNCTIONS, *_LETTERS, *_OTHERS, "\\ "])
SIZES = frozenset(f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m"))
ARGUMENTS = {
    **dict.fromkeys(_commands("frac dfrac tfrac binom overset underset"), 2),
    **dict.fromkeys(_commands("mathbb mathbf mathcal mathrm mathit mathsf mathtt mathfrak boldsymbol sqrt boxed"), 1),
    **dict.fromkeys(_commands("bar hat tilde vec dot ddot check breve overline underline widehat widetilde pmod"), 1),
    **dict.fromkeys(_commands("underbrace overbrace xrightarrow xleftarrow phantom"), 1),
}
TEXTS = frozenset(_commands("text textrm textnormal textup textit textbf textsf texttt textsc emph mbox hbox"))
# Other spellings, most of them from packages that the report does not load.
SPELLINGS = {
    **dict.fromkeys(_commands("bm pmb"), r"\boldsymbol"),
    **dict.fromkeys(_commands("mathbbm mathds Bbb"), r"\mathbb"),
    **dict.fromkeys(_commands("dotsc dotso"), r"\dots"),
    **dict.fromkeys(_commands("dotsb dotsm"), r"\cdots"),
    **dict.fromkeys(_commands("nicefrac sfrac"), r"\tfrac"),
    **dict.fromkeys(_commands("cr newline"), "\\\\"),
    **dict.fromkeys(("~", "\\\n", "\\\t", r"\enspace", r"\space"), "\\ "),
    r"\mathscr": r"\mathcal",
    r"\cfrac": r"\dfrac",
    r"\stackrel": r"\overset",
    r"\intercal": r"\top",
    r"\lbrace": r"\{",
    r"\rbrace": r"\}",
    r"\lbrack": "[",
    r"\rbrack": "]",
    r"\lt": "<",
    r"\gt": ">",
    r"\colon": ":",
    r"\thinspace": r"\,",
    r"\mleft": r"\left",
    r"\mright": r"\right",
    r"\qed": r"\square",
    r"\dbinom": r"\binom",
    r"\tbinom": r"\binom",
    r"\>": r"\:",
    "′": "'",
    "−": "-",
    "’": "'",
}
PHRASES = {
    r"\coloneqq": ":=",
    r"\eqqcolon": "=:",
    r"\argmin": r"\operatorname*{arg\,min}",
    r"\argmax": r"\operatorname*{arg\,max}",
    r"\mod": r"\bmod",
}
FONT_SWITCHES = {r"\rm": r"\mathrm", r"\bf": r"\mathbf", r"\cal": r"\mathcal", r"\it": r"\mathit", r"\sf": r"\mathsf"}
IGNORED = frozenset(
    _commands(
        "nonumber notag qedhere displaystyle textstyle scriptstyle limits nolimits allowbreak displaybreak hline hfill "
        "mathop mathrel mathbin mathord mathopen mathclose mathclap mathllap mathrlap smash ensuremath relax protect "
        "small footnotesize middle xspace MoveEqLeft lefteqn"
    )
)
IGNORED_WITH_ARGUMENT = frozenset(_commands("label hspace vspace color textcolor vphantom hphantom"))

_ACCENTS = {"\u0304": "bar", "\u0302": "hat", "\u0303": "tilde", "\u0307": "dot", "\u0308": "ddot", "\u20d7": "vec"}
_FONTS = {"DOUBLE-STRUCK": "mathbb", "BOLD": "mathbf", "SCRIPT": "mathcal"}
_IN_TEXT = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    "[": "{[}",
    "]": "{]}",
    "\u00a0": "~",
    "–": "--",
    "—": "---",
    "‘": "`",
    "’": "'",
    "“": "``",
    "”": "''",
    "…": r"\dots{}",
    "-": "-{}",
    "\n": " ",
    "\t": " ",
    "§": r"\S{}",
    "†": r"\dag{}",
    "€": r"\texteuro{}",
}
# The Latin letters that the T1 encoding lacks are left out.
_PRINTABLE = re.compile("[ -~¡£©«»¿À-ÖØ-öø-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-ž]")


@cache
def _by_character() -> dict[str, str]:
    found = {
        chr(int(code, 16)): name
        for name in sorted(SYMBOLS, key=lambda n: (-len(n), n))
        if (code := convert_symbol(name))
    }
    extra = {"−": "-", "′": "'", "·": r"\cdot", "√": r"\surd", "∎": r"\blacksquare", "✓": r"\checkmark", "‖": r"\|"}
    return found | extra | {"□": r"\square", "✗": r"\times", "½": r"\tfrac12", "∆": r"\Delta", "µ": r"\mu"}


def as_mathematics(character: str) -> str | None:
    """The LaTeX for a character such as η, ≤, ² or ℝ."""
    if character in _by_character():
        return _by_character()[character]
    style, _, code = unicodedata.decomposition(character).partition(" ")
    if style not in ("<super>", "<sub>", "<font>") or " " in code:
        return None
    base = chr(int(code, 16))
    inner = base if base.isascii() else as_mathematics(base)
    if inner is None or style != "<font>":
        return inner and f"{{}}{'^' if style == '<super>' else '_'}{{{inner}}}"
    font = next((font for word, font in _FONTS.items() if word in unicodedata.name(character)), None)
    return f"\\{font}{{{inner}}}" if font else inner


def _in_text(found: re.Match[str]) -> str:
    character, accent = found[0][0], _ACCENTS.get(found[0][1:])
    if accent and (base := character if character.isascii() and character.isalnum() else as_mathematics(character)):
        return f"\\ensuremath{{\\{accent}{{{base}}}}}"
    if character in _IN_TEXT or _PRINTABLE.match(character):
        return _IN_TEXT.get(character, character)
    if character.isspace():
        return " "
    symbol = as_mathematics(character)
    return f"\\ensuremath{{{symbol}}}" if symbol else f"{{[}}U+{ord(character):04X}{{]}}"


_SPECIAL = re.compile(f".[{''.join(_ACCENTS)}]|[^A-Za-z0-9 .,;:()=+/'!?-]|-(?=-)", re.S)


def escaped(text: str) -> str:
    """Plain text for a LaTeX file. A character that pdflatex has no glyph for is given by its code point."""
    return _SPECIAL.sub(_in_text, unicodedata.normalize("NFC", text))
