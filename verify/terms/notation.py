"""How each piece of notation is spelt, in LaTeX and in plain Unicode. `verify.terms.printing` lays the pieces out."""

import re
import unicodedata

# Each entry is (LaTeX, text), with `@` where a part goes.
SPELLINGS: dict[str, tuple[str, str]] = {
    "brackets": ("(@)", "(@)"),
    "tall brackets": (r"\left(@\right)", "(@)"),
    "minus": ("-", "−"),
    "times": (r"@ \cdot @", "@·@"),
    "dots": (r"\dots", "…"),
    "pi": (r"\pi", "π"),
    "abs": (r"\lvert @ \rvert", "|@|"),
    "exp": (r"\exp", "exp"),
    "log": (r"\ln", "ln"),
    "floor": (r"\lfloor @ \rfloor", "⌊@⌋"),
    "larger": (r"\max", "max"),
    "smaller": (r"\min", "min"),
    "if": (r"\begin{cases} @ & \text{if } @ \\ @ & \text{otherwise} \end{cases}", "(@ if @, else @)"),
    "zero": ("0", "0"),
    "ones": (r"\mathbf{1}", "𝟏"),
    "identity": ("I", "I"),
    "stack": (r"\begin{pmatrix} @ \\ @ \end{pmatrix}", "(@; @)"),
    "blocks": (r"\begin{pmatrix} @ & @ \\ @ & @ \end{pmatrix}", "[[@, @], [@, @]]"),
    "matrix": (r"\begin{pmatrix} @ \end{pmatrix}", "[[@]]"),
    "next column": (" & ", ", "),
    "next row": (r" \\ ", "], ["),
    "diagonal": (r"\operatorname{diag}", "diag"),
    "transpose": (r"@^\top", "@ᵀ"),
    "inner": (r"\langle @, @ \rangle", "⟨@, @⟩"),
    "norm": (r"\|@\|", "‖@‖"),
    "norm_one": (r"\|@\|_1", "‖@‖₁"),
    "norm_infinity": (r"\|@\|_\infty", "‖@‖_∞"),
    "game_value": (r"\operatorname{val}", "val"),
    "projection": (r"\Pi", "Π"),
    "gradient": (r"\nabla @", "∇@"),
    "subdifferential": (r"\partial @", "∂@"),
    "simplex": (r"\Delta", "Δ"),
    "sum": (r"\sum", "Σ"),
    "product": (r"\prod", "∏"),
    "expectation": (r"\mathbb{E}\left[@\right]", "𝔼[@]"),
    "conditional": (r"\mathbb{E}\left[@ \mid @\right]", "𝔼[@ | @]"),
    "lambda": (r"@ \mapsto @", "@ ↦ @"),
    "maximum": (r"\max", "max"),
    "minimum": (r"\min", "min"),
    "supremum": (r"\sup", "sup"),
    "infimum": (r"\inf", "inf"),
    "some": (r"\text{some } @ \text{ with } @", "some @ with @"),
    "set": (r"\{@ : @\}", "{@ : @}"),
    "forall": (r"\forall @,\; @", "∀@, @"),
    "exists": (r"\exists @,\; @", "∃@, @"),
    "equal": ("=", "="),
    "unequal": (r"\ne", "≠"),
    "at_most": (r"\le", "≤"),
    "below": ("<", "<"),
    "at_least": (r"\ge", "≥"),
    "above": (">", ">"),
    "member": (r"\in", "∈"),
    "and": (r" \land ", " and "),
    "or": (r" \lor ", " or "),
    "implies": (r"@ \Rightarrow @", "@ ⇒ @"),
    "iff": (r"@ \iff @", "@ ⇔ @"),
    "true": (r"\text{true}", "true"),
    "false": (r"\text{false}", "false"),
    "reals": (r"\mathbb{R}", "ℝ"),
    "integers": (r"\mathbb{Z}", "ℤ"),
    "outcomes": (r"\Omega", "Ω"),
    "by": (r" \times ", "×"),
    "functions": (r"@ \to @", "@ → @"),
    "subsets": (r"2^{@}", "the subsets of @"),
    "is_integer": (r"@ \in \mathbb{Z}", "@ ∈ ℤ"),
    "closed": (r"@ \text{ is closed}", "@ is closed"),
    "convex_set": (r"@ \text{ is convex}", "@ is convex"),
    "convex": (r"@ \text{ is convex}", "@ is convex"),
    "strongly_convex": (r"@ \text{ is } @\text{-strongly convex}", "@ is @-strongly convex"),
    "smooth": (r"@ \text{ is } @\text{-smooth}", "@ is @-smooth"),
    "lipschitz": (r"@ \text{ is } @\text{-Lipschitz}", "@ is @-Lipschitz"),
    "has_gradient": (r"@ \text{ is differentiable at } @", "@ is differentiable at @"),
    "on": (r"@ \text{ on } @", "@ on @"),
}

_ACCENTS = {"bar": "\u0304", "overline": "\u0304", "hat": "\u0302", "widehat": "\u0302", "tilde": "\u0303"}
_ACCENTS |= {"widetilde": "\u0303", "dot": "\u0307", "ddot": "\u0308", "check": "\u030c", "vec": "\u20d7"}
_ACCENTS |= {"underline": "\u0332"}
_SYMBOLS = {"ell": "ℓ", "star": "*", "ast": "*", "prime": "'", "dagger": "†", "infty": "∞", "circ": "∘"}
_RAISED = str.maketrans("0123456789−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


def _symbol(command: re.Match[str]) -> str:
    word = command[1]
    if word in _SYMBOLS:
        return _SYMBOLS[word]
    letter = word.removeprefix("var").upper().replace("LAMBDA", "LAMDA")
    try:
        return unicodedata.lookup(f"GREEK {'CAPITAL' if word[0].isupper() else 'SMALL'} LETTER {letter}")
    except KeyError:
        return word


def plain_name(name: str) -> str:
    r"""A name written in LaTeX, as Unicode: `\bar{\eta}^*` is η̄*."""
    count = 1
    while count:
        name, count = re.subn(
            r"\\([A-Za-z]+)\{([^{}]*)\}",
            lambda found: re.sub(r"\\([A-Za-z]+) ?", _symbol, found[2]) + _ACCENTS.get(found[1], ""),
            name,
        )
    name = re.sub(r"\\([A-Za-z]+) ?", _symbol, name)
    name = re.sub(r"([_^])\{(\w+|.)\}", r"\1\2", name).replace("^*", "*").replace("^'", "'")
    return "".join(character for character in name if character.isprintable())


def raised(digits: str) -> str | None:
    """A whole number in superscript characters, or None if this is no whole number."""
    return digits.translate(_RAISED) if re.fullmatch(r"−?[0-9]+", digits) else None
