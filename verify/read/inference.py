"""Guesses from use whether an undeclared name is a scalar, vector, matrix, set or function. Entry: `Inference`.

It only guesses: the translation checks every sort, and a step that uses a guess is never refuted.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable

from verify.read import notation as marks
from verify.read.nodes import FORMULAS, Node, bound_by, full_name, members, names_in, spell
from verify.read.scope import Symbol
from verify.read.shapes import SCALAR, SCALAR_LETTERS, Shape, matrix, shape_of, solve_dot, solve_product, vector
from verify.read.spellings import word_set

_FUNCTION_LETTERS = frozenset([*"fghFH", *word_set(r"\ell \phi \varphi \psi \Phi \Psi")])
_SET_WORDS = frozenset({"set", "subset", "domain", "closed", "compact", "bounded", "nonempty"})
_FUNCTION_WORDS = frozenset({"function", "functions", "smooth", "lipschitz", "differentiable", "strongly", "concave"})


def _adopt(shape: Shape, other: Shape, key: str) -> None:
    """Takes a name's shape from elsewhere. A set or a function always shows itself, and a step size is a number."""
    if shape.root.kind or not (other.is_a("set", "function") or marks.stem(key) == "\\eta"):
        shape.unify(other)


class Inference:
    """The shapes of the names in `nodes`.

    `known` gives those in scope, `earlier` those set aside, and `wider` what the whole document suggests. `sequences`
    are names whose subscripts are known to be no coordinates.
    """

    def __init__(
        self,
        nodes: Iterable[Node],
        known: Callable[[str], Symbol | None],
        wider: Callable[[], Inference] | None,
        earlier: Callable[[str], Symbol | None] = lambda key: None,
        sequences: Collection[str] = (),
    ) -> None:
        self._known, self._wider, self._earlier, self._sequences = known, wider, earlier, sequences
        self.averaged: set[str] = set()
        self._shapes: dict[str, Shape] = {}
        self._bound: dict[str, Shape] = {}
        self._products: list[tuple[Shape, list[tuple[Shape, str]]]] = []
        self._dots: list[tuple[Shape, Shape, Shape]] = []
        self._likely: list[tuple[Shape, Shape]] = []
        self.binders: dict[int, Shape] = {}
        self.integers: set[str] = set()
        self.coordinates: dict[str, Shape] = {}
        self.subscripts: dict[str, Counter[str]] = {}
        self.raised: set[str] = set()
        self.called: set[str] = set()
        nodes = list(nodes)
        for name in names_in(*nodes):
            self._survey(name)
        for node in nodes:
            self._shape(node)
        self._solved = False
        self._propagate()

    def _survey(self, name: Node) -> None:
        index = name.sub or marks.bracketed_index(name)
        if index and index.kind != "mark" and any(map(marks.is_index_like, marks.index_letters(index))):
            self.subscripts.setdefault(name.text, Counter())[spell(index)] += 1
        if (
            name.sup
            and name.sup.kind == "add"
            and name.text in ("x", "w", "y", "z", "\\theta", "p")
            and set(marks.index_letters(name.sup)) <= {"t", "k"}
        ):
            self.raised.add(name.text)
        if name.text in ("w", "\\theta") and not name.sub and marks.is_named(name.sup, "t"):
            self.raised.add(name.text)

    def is_sequence(self, name: Node) -> bool:
        if name.sub is None:
            return marks.bracketed_index(name) is not None or self.is_raised(name)
        if name.sub.kind == "mark" or any(marks.is_word(inner.text) for inner in names_in(name.sub)):
            return False
        if name.sub.kind in ("span", "add") or any(map(marks.is_index_like, marks.index_letters(name.sub))):
            return True
        if any(letter not in ("T", "N", "K", "M") for letter in marks.index_letters(name.sub)):
            return False
        return name.text in self.subscripts or bool(self._wider and name.text in self._wider().subscripts)

    def is_raised(self, name: Node) -> bool:
        if name.sup is None or name.sup.kind == "mark" or (name.sup.kind == "number" and name.sup.text == "2"):
            return False
        wider = self._wider() if self._wider and name.text in ("x", "w", "y", "z", "\\theta", "p") else self
        return name.text in wider.raised and not marks.is_named(name.sup, "T")

    def key(self, name: Node) -> str:
        return name.text + "_" if self.is_sequence(name) else full_name(name)

    def shape(self, key: str) -> Shape:
        self.settle()
        return self._shapes.setdefault(key, Shape())

    def firm_shape(self, key: str) -> Shape:
        return self._shapes.get(key, Shape())

    def shape_of(self, node: Node) -> Shape:
        return self._shape(node)

    def binder_shape(self, name: Node) -> Shape:
        shape = self.binders.get(name.start, Shape())
        if not shape.root.kind:
            self.settle(consult=False)
        return shape

    def settle(self, consult: bool = True) -> None:
        """Adds weaker evidence to the firm: first the rest of the document, then what is merely usual."""
        if self._solved:
            return
        self._solved = True
        for key, shape in self._shapes.items():
            if earlier := self._earlier(key):
                _adopt(shape, shape_of(earlier.sort), key)
        if self._wider and consult:
            for key, shape in self._shapes.items():
                if (shape.root.kind not in ("scalar", "size")) and key in self._wider()._shapes:
                    _adopt(shape, self._wider().shape(key).copy(), key)
                    self._propagate() if len(self._shapes) < 50 else None
        for shape, likely in self._likely:
            shape.unify(likely)
        self._propagate()

    def _propagate(self) -> None:
        for _ in range(3):
            products, dots = self._products, self._dots
            self._products = [product for product in products if not solve_product(*product)]
            self._dots = [dot for dot in dots if not solve_dot(*dot)]

    def _usually(self, shape: Shape, likely: Shape) -> Shape:
        self._likely.append((shape, likely))
        return shape

    def _index(self, script: Node, size: Shape | None = None) -> None:
        for name in names_in(script):
            self.integers.add(name.text)
            self._name(name.but(sub=None, sup=None)).unify(SCALAR) if name.text in marks.INDEX_LETTERS else None
        if size and script.kind == "name":
            self.coordinates.setdefault(script.text, size).unify(size)

    def _declared(self, key: str) -> Shape | None:
        symbol = None if key in self._bound else self._known(key)
        return shape_of(symbol.sort) if symbol else self._bound.get(key)

    def _name(self, node: Node) -> Shape:
        if shape := self._declared(full_name(node)) if node.sub or not self.is_sequence(node) else None:
            return shape
        name, index = node.text, node.sub or (node.sup if self.is_sequence(node) else None)
        if index is None:
            if name in marks.ONES or name in marks.IDENTITIES:
                return vector() if name in marks.ONES else matrix()
            if name in ("e", "\\pi"):
                return SCALAR
            return self._unknown(name, name)
        sequence, whole = self._declared(name + "_"), self._declared(name)
        parts = members(index)
        plain = self._known(name)
        iterate = name in self._sequences or (plain and marks.is_time(index) and (plain.doubt or self._runs_on(name)))
        if sequence is None and whole and whole.is_a("vector", "matrix") and not iterate:
            for part, size in zip(marks.index_parts(index, len(whole.root.parts)), whole.root.parts, strict=False):
                self._index(part, size)
            return SCALAR
        if sequence is None and not self.is_sequence(node):
            return vector() if name == "\\mathbf{e}" else self._unknown(full_name(node), name)
        shape = sequence or self._unknown(name + "_", name)
        self._index(index)
        symbol = self._known(name + "_")
        if len(parts) == 2 and (symbol.indices == 1 if symbol else shape.is_a("vector")):
            self._index(parts[1], shape.root.parts[0] if shape.is_a("vector") else None)
            return SCALAR
        return shape if symbol or len(parts) == 1 else SCALAR

    def _runs_on(self, name: str) -> bool:
        return self._wider is not None and self._wider().shape(name + "_").is_a("vector")

    def _unknown(self, key: str, name: str) -> Shape:
        if key not in self._shapes:
            self._shapes[key] = Shape()
            self._by_typeface(self._shapes[key], name)
        return self._shapes[key]

    def _by_typeface(self, shape: Shape, name: str) -> None:
        if "\\mathbf" in name or "\\vec" in name:
            if marks.stem(name).isupper():
                self._usually(shape, matrix())
            else:
                shape.unify(vector())

    def _element(self, node: Node) -> Shape:
        """The shape of the members of a set."""
        sizes = node.sup if node.kind != "name" or node.text.startswith("\\mathbb{") else None
        if sizes and sizes.kind != "mark":
            parts = [self._size(part) for part in (sizes.kids[::2] if sizes.kind == "product" else [sizes])]
            return Shape("matrix", *parts) if len(parts) == 2 else vector(parts[0])
        if node.kind == "name" and (node.text.startswith("\\mathbb{") or node.text == marks.SIMPLEX):
            script = node.sub or node.sup
            return vector(self._size(script) if script else None) if node.text == marks.SIMPLEX else SCALAR
        if node.kind == "product" and marks.is_named(node.kids[0], marks.SIMPLEX) and node.kids[1].kids:
            return vector(self._size(node.kids[1].kids[0]))
        if node.kind in ("()", "[]", "[)", "(]", "\\{\\}"):
            return SCALAR
        shape = self._shape(node)
        if node.kind == "big":
            return shape
        whole = shape.unify(Shape("set", Shape()))
        return self._usually(whole.parts[0], vector()) if whole.kind == "set" else Shape()

    def _size(self, node: Node) -> Shape:
        if node.kind != "name":
            return Shape()
        self.integers.add(node.text)
        symbol = self._known(node.text)
        return Shape("size", value=symbol.variable if symbol and symbol.sort.kind.name == "INTEGER" else node.text)

    def _shape(self, node: Node) -> Shape:
        return self._scripted(node, self._bare(node))

    def _scripted(self, node: Node, shape: Shape) -> Shape:
        sup = node.sup
        if node.sub and node.sub.kind != "mark" and node.kind in ("()", "[]", "script"):
            self._index(node.sub, shape.root.parts[0] if shape.is_a("vector") else None)
            shape = SCALAR
        if sup is None or node.kind == "big" or (node.kind == "name" and not node.sub and self.is_sequence(node)):
            return shape
        if sup.text == "\\top" or (marks.is_named(sup, "T") and shape.is_a("vector", "matrix")):
            return Shape("matrix", *shape.root.parts[::-1]) if shape.is_a("matrix") else shape
        self._shape(sup)
        if shape.is_a("matrix"):
            return shape
        if sup.text != "2" and not marks.is_named(sup, "T"):
            shape.unify(SCALAR)
        return SCALAR

    def _bare(self, node: Node) -> Shape:
        kind = node.kind
        if kind == "name":
            is_set = node.text.startswith("\\mathbb{") and node.text not in marks.ONES
            return Shape("set", self._element(node)) if is_set else self._name(node)
        if kind == "number":
            return Shape() if marks.is_zero(node) else SCALAR
        if kind == "product":
            return self._product(node.kids)
        if kind in ("big", "forall", "exists", "set", "binder"):
            return self._binding(node)
        if kind in FORMULAS:
            return self._formula(node)
        shapes = [self._shape(kid) for kid in node.kids if kid.kind != "dots"]
        if kind == "negate" and node.kids[0].text.startswith("\\arg"):
            # A common slip for min, which must not make the points numbers.
            return Shape()
        if kind in ("add", "negate", "list", "script") or (kind in ("()", "[]", "\\{\\}") and len(shapes) == 1):
            for shape in shapes[1:]:
                shapes[0].unify(shape)
            return shapes[0] if shapes else Shape()
        if kind == "given":
            return shapes[0]
        if kind == "frac":
            shapes[1].unify(SCALAR)
            return shapes[0]
        if kind in ("norm", "\\langle\\rangle") and shapes:
            self._usually(shapes[0].unify(shapes[-1]), vector())
        elif kind == "sqrt":
            shapes[0].unify(SCALAR)
        return SCALAR if kind in ("norm", "\\langle\\rangle", "sqrt", "abs", "extreme") else Shape()

    def _binding(self, node: Node) -> Shape:
        *binders, body = node.kids if node.kind != "binder" else [node, node.kids[0]]
        outer, last = dict(self._bound), Shape()
        for binder in binders:
            for name in (name for name in bound_by(binder) if name.kind == "name"):
                dotted = any(other.kind == "dots" for other in bound_by(binder))
                last = self.binders.setdefault(name.start, Shape())
                self._bound[name.text + "_" if dotted else full_name(name)] = last
                self._by_typeface(last, name.text)
                if node.text in ("\\sum", "\\prod"):
                    last.unify(SCALAR)
                    self.integers.update(inner.text for inner in names_in(binder, *([node.sup] if node.sup else [])))
                elif not self._wider:
                    self._usually(last, self._unknown(full_name(name), name.text))
            for condition in binder.kids[1:]:
                self._shape(condition)
        shape = self._shape(body)
        self._bound = outer
        if node.kind == "set":
            return Shape("set", last)
        if node.text not in ("\\sum", ""):
            shape.unify(SCALAR)
        return last if node.text.startswith("\\arg") else shape

    def _formula(self, node: Node) -> Shape:
        if node.kind == "signature":
            domain = node.kids[1]
            crossed = domain.kind == "product" and domain.kids[1].text == "\\times"
            parts = [self._element(part) for part in [*(domain.kids[::2] if crossed else [domain]), node.kids[2]]]
            for name in members(node.kids[0]):
                self._shape(name).unify(Shape("function", *parts))
        elif node.kind == "is":
            self._described(node)
        elif node.kind != "chain":
            for kid in node.kids:
                self._shape(kid)
        else:
            left = self._shape(node.kids[0])
            for sign, side in zip(node.kids[1::2], node.kids[2::2], strict=True):
                left = self._related(left, sign.text, side)
        return Shape()

    def _related(self, left: Shape, sign: str, side: Node) -> Shape:
        if sign in ("\\in", "\\notin", "\\subseteq"):
            element = self._element(side)
            left.unify(Shape("set", element) if sign == "\\subseteq" else element)
            return Shape("set", element)
        right = self._shape(side)
        if sign in ("\\le", "<", "\\ge", ">"):
            left.unify(SCALAR)
        return right.unify(matrix() if sign in ("\\succeq", "\\preceq") else left)

    def _described(self, node: Node) -> None:
        words = {kid.text for kid in node.kids[1:] if kid.kind == "say"}
        for subject in members(node.kids[0]):
            shape = self._shape(subject)
            lettered = marks.stem(subject.text) in _FUNCTION_LETTERS
            if not words.isdisjoint(_FUNCTION_WORDS) or ("convex" in words and lettered and "set" not in words):
                function = shape.unify(Shape("function", Shape(), SCALAR))
                for before, domain in zip(node.kids[1:], node.kids[2:], strict=False):
                    if before.text in ("on", "over") and function.kind == "function":
                        function.parts[0].unify(self._element(domain))
                self._usually(function.parts[0], vector()) if function.kind == "function" else None
            elif not words.isdisjoint(_SET_WORDS) or "convex" in words:
                self._usually(shape, Shape("set", vector()))
            elif not words.isdisjoint(("vector", "vectors", "point", "points", "matrix", "symmetric")):
                self._usually(shape, matrix() if words & {"matrix", "symmetric"} else vector())

    def _is_call(self, name: Node, group: Node, shape: Shape) -> bool:
        if shape.root.kind:
            return shape.is_a("function")
        if len(group.kids) > 1 or marks.is_word(name.text):
            return True
        if name.sup and not self.is_sequence(name):
            return False
        simple = group.kids[0].kind == "name" and group.kids[0].sup is None
        known = self._wider and self.key(name) in self._wider().called
        return bool(known) or simple or marks.stem(name.text) in _FUNCTION_LETTERS

    def _call(self, name: Node, group: Node) -> Shape | None:
        """The shape of `name(group)`, or None if that is a product."""
        if self._declared(name.text) is None and self._declared(name.text + "_") is None:
            if name.text in marks.PROJECTIONS and name.sub:
                return self._shape(group).unify(self._element(name.sub))
            if name.text in marks.VALUES:
                self._usually(self._shape(group), matrix())
                return SCALAR
            if name.text in marks.EXPECTATIONS or name.text in marks.ORDERS_OF_GROWTH:
                return self._shape(group)
            if name.text.endswith("^*") and marks.stem(name.text) in _FUNCTION_LETTERS:
                name = name.but(sub=name.sub, sup=None, text=name.text.removesuffix("^*"))
        shape, only = self._name(name), group.kids[0]
        lettered = len(group.kids) == 1 and only.kind == "name" and only.bare
        if lettered and (shape.is_a("vector") or (only.text in ("i", "j") and not shape.root.kind)):
            self._index(only, shape.unify(vector()).parts[0])
            return SCALAR
        if (group.kind != "()" and not shape.is_a("function")) or not self._is_call(name, group, shape):
            return None
        self.called.add(self.key(name))
        given = [part for kid in group.kids for part in (kid.kids if kid.kind == "given" else [kid])]
        function = shape.unify(Shape("function", *map(self._shape, given), Shape()))
        return self._usually(function.parts[-1], SCALAR)

    def _factors(self, nodes: list[Node]) -> list[tuple[Shape, Node]]:
        factors: list[tuple[Shape, Node]] = []
        rest = nodes[::-1]
        while rest:
            node = rest.pop()
            if node.text in marks.EXPECTATIONS and rest and self._declared(node.text) is None:
                body = rest[-1:] if rest[-1].kind in marks.BRACKETS else rest
                self.averaged.update(inner.text for inner in names_in(*body))
            derivative = node.text == "\\partial" or (node.text == marks.NABLA and not node.sup)
            if derivative and len(rest) > 1 and rest[-1].kind == "name" and rest[-2].kind == "()":
                name, group = rest.pop(), rest.pop()
                points = [self._shape(kid) for kid in group.kids]
                point = self._usually(points[marks.varied(node, group) or 0], vector())
                self._name(name).unify(Shape("function", *points, SCALAR))
                factors.append((point if node.kind == "name" or node.sub else Shape("set", point), group))
                continue
            applied = node.kind == "name" and rest and rest[-1].kind in marks.BRACKETS
            shape = self._call(node, rest[-1]) if applied else None
            if shape:
                node = rest.pop()
            elif factors and factors[-1][1].kind == "function":
                shape = self._bare(node).unify(SCALAR)
            factors.append((shape or (SCALAR if node.kind == "function" else self._bare(node)), node))
        return factors

    def _product(self, nodes: list[Node]) -> Shape:
        runs: list[list[tuple[Shape, Node]]] = [[]]
        firm = dividing = False
        for shape, node in self._factors(nodes):
            if node.kind == "operator":
                dividing, firm = node.text == "/", firm or node.text == "."
                runs += [] if dividing else [[]]
            elif dividing:
                self._scripted(node, shape).unify(SCALAR)
            else:
                runs[-1].append((shape, node))
        result, *others = [self._run(run) for run in runs]
        for other in others:
            left, result = result, Shape()
            if firm:
                self._usually(left.unify(other), vector())
                result.unify(SCALAR)
            self._dots.append((result, left, other))
        return result

    def _run(self, run: list[tuple[Shape, Node]]) -> Shape:
        """Factors side by side."""
        factors: list[tuple[Shape, str]] = []
        for number, (shape, node) in enumerate(run):
            turned = marks.is_transposed(node) or (marks.is_named(node.sup, "T") and not shape.is_a("scalar"))
            letter = marks.stem(node.text) if node.kind == "name" else ""
            if turned and number + 1 < len(run) and letter not in SCALAR_LETTERS:
                if not shape.root.kind and letter.isupper():
                    shape.unify(matrix())
                if not shape.is_a("matrix"):
                    for inner, name in run[number + 1 : -1]:
                        inner.unify(matrix()) if name.kind == "name" and marks.stem(name.text).isupper() else None
                    self._usually(shape.unify(self._run(run[number + 1 :])), vector())
                    factors.append((SCALAR, ""))
                    break
            factors.append((self._scripted(node, shape), letter))
        if len(factors) == 1:
            return factors[0][0]
        result = Shape()
        if not solve_product(result, factors):
            self._products.append((result, factors))
        return result
