import pytest

from verify.read import read_text
from verify.terms.printing import text
from verify.terms.statements import Block, Step, Unread

CONTEXT = r"""
Let $a, b, c \in \mathbb{R}$ and $T \in \mathbb{N}$ and $\eta > 0$. Let $x, y \in \mathbb{R}^d$.
Let $A \in \mathbb{R}^{d \times d}$. Let $g_t \in \mathbb{R}^d$ and $r_t \in \mathbb{R}$ for all $t$.
Let $f : \mathbb{R}^d \to \mathbb{R}$ be differentiable. Let $K \subseteq \mathbb{R}^d$ be closed and convex.
"""


class Read:
    """A document's statements in one flat list."""

    def __init__(self, document):
        self.document = document
        self.items = list(self._flat(document.items))
        self.steps, self.unread = self.all(Step), self.all(Unread)

    def _flat(self, items):
        for item in items:
            yield item
            if isinstance(item, Block):
                yield from self._flat(item.items)

    def all(self, kind):
        return [item for item in self.items if isinstance(item, kind)]

    @property
    def formulas(self):
        assert not self.unread, [item.cause for item in self.unread]
        return [step.formula for step in self.steps]

    @property
    def shown(self):
        return [text(formula) for formula in self.formulas]


@pytest.fixture
def flatten():
    return Read


@pytest.fixture
def read():
    return lambda source, **options: Read(read_text(source, **options))


@pytest.fixture
def declared(read):
    """Reads text after sentences that declare the usual names."""
    return lambda source, **options: read(CONTEXT + source, **options)
