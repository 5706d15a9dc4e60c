"""LaTeX as MathML that is safe in a page and wraps on a narrow one. Entry: `mathml`.

latex2mathml does the converting. Its tree is written out here, because its own writer does not escape text and
leaves some spacing and fonts to features that browsers have dropped.
"""

import unicodedata
from functools import lru_cache
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from verify.report.formulas import vetted
from verify.report.symbols import FUNCTIONS

_KEPT = frozenset(
    [
        "stretchy",
        "form",
        "fence",
        "minsize",
        "maxsize",
        "width",
        "linethickness",
        "displaystyle",
        "scriptlevel",
        "accent",
        "columnalign",
    ]
)
_BREAKS = frozenset("=<>≤≥≠⩽⩾∈⇒⟹⟺⇔∧∨+−")
_OPENERS, _CLOSERS, _BARS = frozenset("([{⟨⌊⌈"), frozenset(")]}⟩⌋⌉"), frozenset("|‖∥")
_ORDINARY = _BARS | frozenset("⊤⊥∇∂∞∀∃/.′!…□■◻")
_SIGNS = frozenset("+−±")
_NAMED = frozenset(name[1:] for name in FUNCTIONS)
_SCRIPTED = frozenset(("msub", "msup", "msubsup", "munder", "mover", "munderover"))
_TAKES_LIMITS = frozenset(("min", "max", "inf", "sup", "lim", "argmin", "argmax", "∑", "∏"))
_TIGHT = ' lspace="0" rspace="0"'
_THIN = '<mspace width="0.17em"></mspace>'
_FONTS = {"bold": "BOLD", "bold-italic": "BOLD ITALIC", "double-struck": "DOUBLE-STRUCK"}
_LONGEST_UNBROKEN = 9


@lru_cache(maxsize=4096)
def mathml(latex: str, large: bool = False, continues: bool = False) -> str:
    """`large` is display style. A formula that `continues` another opens with a binary sign, not a unary one."""
    safe = vetted(latex)
    if safe == "":
        return ""
    try:
        atoms = list(convert_to_element(safe.replace(r"\operatorname*", r"\operatorname"))[0]) if safe else None
    except Exception:  # The converter has a dozen exceptions with no common base.
        atoms = None
    if atoms is None:
        return f"<code>{escape(latex.strip())}</code>"
    opener = '<math displaystyle="true">' if large else "<math>"
    pieces = _row(atoms, continues)
    cuts = [0, *_breaks(atoms), len(atoms)] if len(atoms) > _LONGEST_UNBROKEN else [0, len(atoms)]
    return "<wbr>".join(f"{opener}{''.join(pieces[a:z])}</math>" for a, z in zip(cuts, cuts[1:], strict=False))


def _nucleus(atom: Element) -> str:
    while atom.tag in _SCRIPTED or (atom.tag == "mrow" and len(atom) == 1):
        atom = atom[0]
    return _text(atom.text) if atom.text and atom.tag != "mtext" else ""


@lru_cache(maxsize=4096)
def _text(text: str) -> str:
    return unescape(text).removeprefix("\\") or "\\"


def _breaks(atoms: list[Element]) -> list[int]:
    """Browsers never break a formula, so it is cut before each relation, sign or gap outside brackets."""
    found, depth, bars = [], 0, 0
    for position, atom in enumerate(atoms):
        symbol = _nucleus(atom)
        depth += (symbol in _OPENERS) - (symbol in _CLOSERS)
        bars += symbol in _BARS
        spaced = atom.tag == "mtext" or (position and _nucleus(atoms[position - 1]) == ",")
        if position and (spaced or symbol in _BREAKS) and depth <= 0 and not bars % 2:
            found.append(position)
    return found


def _row(atoms: list[Element], continues: bool = False) -> list[str]:
    pieces = []
    symbols = [_nucleus(atom) for atom in atoms]
    after_operand, open_bar = continues, False
    for position, (atom, symbol) in enumerate(zip(atoms, symbols, strict=True)):
        if atom.tag == "mo" and symbol in _BREAKS | _SIGNS:
            unary = symbol in _SIGNS and not after_operand
            pieces.append(f'<mo form="{"prefix" if unary else "infix"}">{escape(symbol)}</mo>')
        elif len(symbol) > 1 and symbol.isalpha() and symbol.isascii():
            # An operator's name stands a thin space from its neighbours, except from a bracket that follows it.
            following = symbols[position + 1] if position + 1 < len(atoms) else ")"
            hugs = following in _OPENERS | _CLOSERS and atom.tag not in _SCRIPTED
            pieces.append(_THIN * after_operand + _written(atom) + _THIN * (not hugs))
        else:
            pieces.append(_written(atom))
        open_bar ^= symbol in _BARS
        operator = atom.tag == "mo" and symbol not in _CLOSERS | _ORDINARY or symbol in _TAKES_LIMITS | _NAMED
        after_operand = not (operator or atom.tag == "mspace" or (symbol in _BARS and open_bar))
    return pieces


def _styled(character: str, variant: str) -> str:
    name = unicodedata.name(character, "").removeprefix("LATIN ").removeprefix("GREEK ").replace("LETTER ", "")
    try:
        return unicodedata.lookup(f"MATHEMATICAL {_FONTS[variant]} {name}")
    except KeyError:
        return character


def _written(element: Element) -> str:
    tag = element.tag
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in element.items() if name in _KEPT)
    if len(element):
        atoms = list(element)
        if tag in ("msub", "msubsup") and _nucleus(element) in _TAKES_LIMITS:
            tag = "munder" if tag == "msub" else "munderover"
        elif (
            tag == "mover" and atoms[1].tag == "mo" and len(_nucleus(atoms[1])) == 1 and _nucleus(atoms[1]) not in "?!*"
        ):
            attributes = ' accent="true"'
        inside = _row(atoms) if tag in ("mrow", "mtd", "mstyle", "msqrt") else [*map(_written, atoms)]
        if tag in _SCRIPTED:
            inside[1:] = (script.replace(' form="infix"', _TIGHT) for script in inside[1:])
        return f"<{tag}{attributes}>{''.join(inside)}</{tag}>"
    text, variant = _text(element.text) if element.text else "", element.get("mathvariant")
    if variant in _FONTS:
        text = "".join(_styled(character, variant) for character in text)
    elif tag == "mi" and len(text) == 1 and (variant == "normal" or "Α" <= text <= "Ω"):
        attributes = ' mathvariant="normal"'
    if text in _TAKES_LIMITS:
        tag, attributes = "mo", ' movablelimits="true"' + (_TIGHT if text.isalpha() else "")
    elif text == ":":
        tag, attributes = "mo", ' lspace="0.22em" rspace="0.22em"'
    elif text in _ORDINARY or element.get("minsize") or (tag == "mo" and len(text) > 1 and text.isalpha()):
        tag, attributes = "mo", (attributes or ' stretchy="false"') + _TIGHT
    return f"<{tag}{attributes}>{escape(text)}</{tag}>"
