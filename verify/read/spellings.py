"""Every spelling of a mathematical symbol, and the one that the parser sees."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _table(rows: str) -> dict[str, str]:
    return {spelling: row.split()[0] for row in rows.strip().splitlines() for spelling in row.split()}


RELATIONS = _table(r"""
= \equiv ＝ ==
:= \coloneqq \triangleq \doteq \coloneq ≔ ≜ \leftarrow \gets ←
=: \eqqcolon
\le \leq \leqslant \leqq <= ≤ ⩽ ≦
\ge \geq \geqslant \geqq >= ≥ ⩾ ≧
< \lt &lt;
> \gt &gt;
\ne \neq ≠
\in ∈
\notin ∉
\subseteq \subset ⊆ ⊂
\succeq ⪰
\preceq ⪯
\approx ≈ \simeq \sim \propto \lesssim \gtrsim \ll \gg \asymp \cong \succ \prec \perp ∼ ∝
""")

SYMBOLS = _table(r"""
+ ＋
- − – — ‐ ‑
* \ast \star ∗ ⋆
\cdot \cdotp \bullet · ⋅ ∙ •
\times ×
/ \div ÷ ∕ ⁄
' ′ ’ \prime
^
_
,
;
: \colon
.
!
& &amp;
\\ \cr \newline
gap \quad \qquad \hfill
dots \dots \ldots \cdots \dotsc \dotsb \dotsm \vdots \ddots ... … ⋯ ⋮ ⋱
( \lparen
) \rparen
[ \lbrack
] \rbrack
{
}
\{ \lbrace
\} \rbrace
\langle ⟨ 〈 〈 \lang
\rangle ⟩ 〉 〉 \rang
\lfloor ⌊
\rfloor ⌋
\lceil ⌈
\rceil ⌉
| \vert \lvert \rvert ∣
\| \Vert \lVert \rVert ‖ ∥ \parallel
\mid
\frac \dfrac \tfrac \cfrac \nicefrac \sfrac
\over
\sqrt √
\sum ∑
\prod ∏
\min
\max
\inf
\sup
\arg
\argmin
\argmax
\log \ln
\exp
\partial ∂
\top \intercal ⊤
\infty ∞
\to \rightarrow \longrightarrow \mapsto → ↦
implies \Rightarrow \implies \Longrightarrow ⇒ ⟹ =>
iff \iff \Leftrightarrow \Longleftrightarrow ⇔ ⟺ <=>
and \land \wedge ∧
or \lor \vee ∨
not \neg \lnot ¬
forall \forall ∀
exists \exists ∃
\cap ∩
\cup ∪
\setminus \backslash
\odot \circ ⊙
""")

_GREEK = _table(r"""
\alpha α
\beta β
\gamma γ
\delta δ
\varepsilon ε
\epsilon ϵ
\zeta ζ
\eta η
\theta θ
\kappa κ
\lambda λ
\mu μ µ
\nu ν
\xi ξ
\pi π
\rho ρ
\sigma σ
\tau τ
\varphi φ
\phi ϕ
\chi χ
\psi ψ
\omega ω
\Gamma Γ
\Delta Δ ∆ \triangle \varDelta
\Theta Θ
\Lambda Λ
\Pi Π
\Sigma Σ
\Phi Φ
\Psi Ψ
\Omega Ω
\ell ℓ
\nabla ∇
""")
NAMES = {
    **_GREEK,
    **{name: name for name in word_set(r"\vartheta \iota \upsilon \varrho \varsigma \varpi \Upsilon \Xi")},
    # Beside Unicode, the abbreviations that KaTeX itself defines.
    **_table("\\mathbb{R} ℝ \\R \\reals \\Reals\n\\mathbb{N} ℕ \\N \\natnums\n\\mathbb{Z} ℤ \\Z\n\\mathbb{E} 𝔼"),
}

IGNORED = word_set(r"""
    \displaystyle \textstyle \scriptstyle \limits \nolimits \nonumber \notag \qedhere \qed \Box \square \blacksquare
    \mathop \mathrel \mathbin \mathord \mathopen \mathclose \mathinner \boxed \ensuremath \xspace \allowbreak \relax
    \displaybreak \middle \big \Big \bigg \Bigg \bigm \Bigm \small \footnotesize \normalsize \smash \mathclap \hline
    \mathllap \mathrlap \lefteqn \shoveleft \shoveright \MoveEqLeft \protect \nobreak \rm \it \! ∎ □ $
""")
SPACES = frozenset(
    ["\\,", "\\;", "\\:", "\\ ", "\\\n", "\\\t", "\\>", "~", "\\enspace", "\\thinspace", "\\space", "\\"],
)
DROPPED_WITH_ARGUMENT = word_set(
    r"\label \phantom \hphantom \vphantom \color \textcolor \vspace \eqref \ref \footnote \mspace"
)
OPENING = word_set(r"\left \bigl \Bigl \biggl \Biggl \mleft")
CLOSING = word_set(r"\right \bigr \Bigr \biggr \Biggr \mright")
FONTS = _table(r"""
\mathbf \boldsymbol \bm \pmb \bf \bold
\mathcal \cal
\mathscr
\mathfrak
\mathbb \Bbb \mathbbm \mathds
""")
ACCENTS = _table("\\bar \\overline\n\\hat \\widehat\n\\tilde \\widetilde\n\\vec\n\\check\n\\underline\n\\dot\n\\breve")
UPRIGHT = word_set(r"\operatorname \mathrm \mathsf \mathit \mathtt")
TEXT = word_set(r"\text \textrm \textit \textbf \textsf \texttt \textup \textmd \textnormal \textsc \mbox \hbox \emph")

# Words with a meaning of their own, however they are set.
OPERATORS = {
    **{word: f"\\{word}" for word in ("min", "max", "inf", "sup", "log", "exp", "arg", "argmin", "argmax")},
    "ln": "\\log",
}
CONNECTING_WORDS = {
    **dict.fromkeys(("for all", "for every", "for each", "for any", "for"), "forall"),
    **dict.fromkeys(("there exists", "there exist", "there is", "for some"), "exists"),
    **dict.fromkeys(("such that", "s.t.", "with", "subject to"), ":"),
    **dict.fromkeys(("if and only if", "iff"), "iff"),
    **dict.fromkeys(("if", "when", "whenever", "provided"), "if"),
    **dict.fromkeys(("otherwise", "else", "o.w."), "otherwise"),
    **dict.fromkeys(("is", "are"), "is"),
    **dict.fromkeys(("and", "so", "hence", "thus", "therefore", "i.e."), "and"),
    **{word: word for word in ("or", "implies", "where")},
}
# Runs of italic letters that no one means as a product.
BARE_WORDS = word_set("regret Regret Reg loss Loss cost risk gap KL OPT val diag sign sgn log exp min max")

SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱᵈᵗᵏᵐ⁽⁾ᵀ", "0123456789+-nidtkm()⊤")
SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉₊₋₌ₜₛᵢⱼₖₙₘ", "0123456789+-=tsijknm")
