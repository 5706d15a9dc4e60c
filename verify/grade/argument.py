"""Finds, for each line, the earlier lines that make it the smallest step. Entry: `Argument`.

The prover may prove a line without the student's help, so what it cites is not the student's argument. A line follows
from earlier ones here if it is a sum of their multiples, or else its size is that of its certificate less whatever
earlier lines have already shown. Each line inherits the flaws of those it leans on.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from verify.check.results import StepResult
from verify.grade import effort, likeness
from verify.grade import outline as o
from verify.grade.effort import NOTICEABLE, Ingredient
from verify.grade.lines import Line, Proof, Working
from verify.grade.relations import Relation, relation_of
from verify.prove import QUICK, STEADY
from verify.terms import Op
from verify.terms import build as b
from verify.terms.statements import Hypothesis

FlawKind = Literal["granted", "doubt", "jump", "slip", "restated", "assumed"]
# `granted` is the hypothesis of an induction, which stays a flaw until its base and its step are found.
_GRAVITY: dict[FlawKind, int] = {"granted": 0, "doubt": 1, "jump": 20, "slip": 10, "restated": 1000, "assumed": 1000}
_NEAREST = 24
_COMBINING = 0.1


class Flaw(NamedTuple):
    kind: FlawKind
    line: Line


@dataclass(frozen=True)
class Yardstick:
    """Sizes from the model solution: its largest step, its step to the claim, and the claim's size with no help.

    A model is `direct` if it only writes one side of the claim out at length, and then tidies up.
    """

    largest: float = math.inf
    closing: float = math.inf
    whole: float = math.inf
    direct: bool = False

    @property
    def limit(self) -> float:
        return max(1.5 * self.largest + 0.5, 4)

    @property
    def closing_limit(self) -> float:
        return min(self.limit, max(self.closing + 1, 0.6 * self.whole))


@dataclass(eq=False)
class Node:
    """A line with its place in the argument. One that is `joined` stands for several lines, such as a whole chain."""

    relation: Relation
    line: Line
    size: float = 0
    leans: tuple[Node, ...] = ()
    shows: frozenset[Ingredient] = frozenset()
    own: tuple[Flaw, ...] = ()
    joined: bool = False
    flaws: tuple[Flaw, ...] = field(init=False)

    def __post_init__(self) -> None:
        self.flaws = tuple(dict.fromkeys([*(flaw for node in self.leans for flaw in node.flaws), *self.own]))

    @cached_property
    def gravity(self) -> int:
        return sum(_GRAVITY[flaw.kind] for flaw in self.flaws)

    @cached_property
    def needed(self) -> list[Node]:
        """This line and all that it rests on."""
        return list(dict.fromkeys([*(node for lean in self.leans for node in lean.needed), self]))

    @cached_property
    def work(self) -> float:
        return sum(node.size for node in self.needed)

    def has(self, *kinds: FlawKind) -> list[Line]:
        return [flaw.line for flaw in self.flaws if flaw.kind in kinds]

    def flawed(self, kind: FlawKind) -> Node:
        own = (*self.own, Flaw(kind, self.line))
        return Node(self.relation, self.line, self.size, self.leans, self.shows, own, self.joined)


def best(nodes: Iterable[Node | None]) -> Node | None:
    return min(filter(None, nodes), key=lambda node: (node.gravity, node.size), default=None)


class Argument:
    """`targets` are what it is no argument merely to state. `granted` lines are hypotheses of induction."""

    def __init__(
        self,
        working: Working,
        lines: Sequence[Line],
        targets: Sequence[Relation],
        yardstick: Yardstick,
        granted: Sequence[Line] = (),
    ) -> None:
        self.working, self.targets, self.yardstick = working, targets, yardstick
        self.nodes: list[Node] = []
        self._chains: list[Node] = []
        self._begged = False
        self._written = {line.source for line in working.lines if line.source}
        for line in lines:
            if line in granted or line.verdict == "assumed":
                node = Node(
                    line.relation, line, shows=frozenset([Ingredient("method", "induction")] * (line in granted))
                )
                node = node.flawed("granted" if line in granted else "assumed")
            else:
                node = self._wrong(line) if line.verdict == "refuted" else self.explain(line)
            self._begged |= bool(node.has("assumed", "restated")) and self._target(line.relation) is not None
            self._extend_chains(node)
            self.nodes.append(node)

    def _target(self, relation: Relation) -> Relation | None:
        return next((target for target in self.targets if relation.restates(target)), None)

    def _extend_chains(self, node: Node) -> None:
        """Each stretch of a chain that ends in this line is a fact too."""
        open_ended = self._chains[:2] + self._chains[2:][-4:]
        joins = [(chain, likeness.joined(chain.relation, node.relation)) for chain in open_ended]
        self._chains = [Node(both, node.line, 0, (chain, node), joined=True) for chain, both in joins if both] + [node]
        self.nodes += self._chains[:-1]

    def _pools(self) -> list[list[Node]]:
        """The facts to lean on: first the sound ones, and then more and more of the flawed."""
        recent = self.nodes[-8 * _NEAREST :]
        pools = [[node for node in recent if node.gravity < most] for most in (1, 10, 1000, math.inf)]
        return [pool for pool, smaller in zip(pools, [None, *pools], strict=False) if pool != smaller]

    def explain(self, line: Line) -> Node:
        """The line's smallest explanation from the soundest lines that make it small enough."""
        found: list[Node] = []
        for pool in (pools := self._pools()):
            if not (node := self._combined(line, pool) or self._certified(line, pool, last=pool is pools[-1])):
                continue
            found.append(self._judged(node))
            if found[-1].own and (mended := self._after_slip(line, pool)):
                found.append(mended)
            if not found[-1].own:
                break
        # A line that is small given an assumption was drawn from it, even if it is true without.
        drawn = [node for node in found if not node.own and node.has("assumed")]
        return min(drawn or found, key=lambda node: (node.gravity, node.size))

    def _judged(self, node: Node) -> Node:
        if target := self._target(node.relation):
            if node.work - node.size < NOTICEABLE and not self._is_a_step(node, target):
                return node.flawed("restated")
            if node.leans and node.size > self.yardstick.closing_limit and not self._is_a_step(node, target):
                return node.flawed("jump")
        return node.flawed("jump") if node.size > self.yardstick.limit else node

    def _is_a_step(self, node: Node, target: Relation) -> bool:
        """An expansion may happen to be the claim rearranged. It is one only if the claim did not come first."""
        if (self.yardstick.direct or node.line.case) and likeness.spells_out(node.relation, target):
            return True
        return not self._begged and likeness.simplifies(node.relation, target)

    def combination(
        self, relation: Relation, pool: Sequence[Node], deep: bool = False, exact: bool = False
    ) -> list[Node]:
        pool = sorted(pool, key=lambda node: node.gravity)
        found = self.working.setting.combination(relation, [node.relation for node in pool], deep, exact)
        return [pool[position] for position in found or ()]

    def _combined(self, line: Line, pool: Sequence[Node]) -> Node | None:
        relation = line.relation
        if not relation.gap or self.working.setting.repeats(relation):
            node = Node(relation, line)
        elif leans := self.combination(relation, pool):
            node = Node(relation, line, _COMBINING * len(leans), tuple(leans))
        elif leans := self.combination(relation, pool, deep=True):
            node = Node(relation, line, _COMBINING * len(leans) + _algebra(relation, leans), tuple(leans))
        else:
            return None
        return node.flawed("doubt") if _is_doubtful(line) and not node.has("slip", "granted", "doubt") else node

    def _only(self, pool: Sequence[Node]) -> Callable[[object], bool]:
        """Admits the problem's own facts, and of the student's lines just these."""
        allowed = {node.line.source for node in pool if not node.joined}
        return lambda statement: statement in allowed or statement not in self._written

    def _proof(self, line: Line, pool: Sequence[Node]) -> Proof | None:
        using = self._only([node for node in pool if line.verdict == "open" or node.line.verdict != "refuted"])
        if isinstance(line.source, StepResult) and line.source.theorem:
            proof = self.working.read_proof(line.source.theorem, lambda source: source is not line.source)
            if all(map(using, proof[1])):
                return proof
            if any(isinstance(source, Hypothesis) and not using(source) for source in proof[1]):
                return self.working.prove(line.formula, line.scope, using)
        elif line.verdict == "open" and not any(node.line.verdict == "refuted" for node in pool):
            return None
        return self.working.prove(line.formula, line.scope, using, QUICK + STEADY)

    def _certified(self, line: Line, pool: Sequence[Node], last: bool) -> Node | None:
        relation, proof = line.relation, self._proof(line, pool)
        if proof is None and line.verdict != "open" and not last:
            return None
        if proof is None:
            worked = [node for node in pool if node.work >= NOTICEABLE and node.relation.parts & relation.parts]
            near = tuple(likeness.nearest(relation, worked))
            node = Node(relation, line, NOTICEABLE, near)
            return node.flawed("doubt" if _is_doubtful(line) else "jump")
        ingredients, cited = proof
        if likeness.is_evident(relation):
            ingredients = frozenset(effort.squares_in(relation.body))
        leans = [
            node
            for node in pool
            if not node.joined and (node.line.source in cited or _helps(node, relation, ingredients))
        ]
        shown = {item for node in leans for earlier in node.needed for item in earlier.shows}
        size = effort.size(ingredients - shown)
        substituted = len(relation.gap) == 2 and len(ingredients) == 1 and min(ingredients).kind == "fact"
        if not substituted and not likeness.is_evident(relation):
            size += _algebra(relation, leans)
        node = Node(relation, line, size, tuple(leans), ingredients)
        return node.flawed("doubt") if _is_doubtful(line) and not node.has("slip", "doubt") else node

    def _after_slip(self, line: Line, pool: Sequence[Node]) -> Node | None:
        """A true line that would follow from a wrong one, had that been written correctly."""
        for wrong in reversed([node for node in pool if node.has("slip") and not node.has("restated", "assumed")]):
            if likeness.covers(wrong.relation, line.relation):
                return Node(line.relation, line, _COMBINING, (wrong,))
        return None

    def _wrong(self, line: Line) -> Node:
        """A false line either carries an earlier slip forward, or is a slip."""
        relation, pool = line.relation, self._pools()[-1]
        tainted = [node for node in pool if node.has("slip", "assumed")]
        if tainted:
            for deep in (False, True):
                if (leans := self.combination(relation, pool, deep)) and any(node in tainted for node in leans):
                    return Node(relation, line, _COMBINING * len(leans), tuple(leans))
            if carried := self._undoes(line) or self._carried(line, pool, tainted):
                return carried
        leans = likeness.nearest(relation, [node for node in pool if not node.has("assumed", "restated")])
        node = Node(
            relation, line, max(min(_algebra(relation, leans), self.yardstick.largest), _COMBINING), tuple(leans)
        )
        target = next((target for target in self.targets if likeness.resembles(relation, target)), None)
        lone = target and node.work - node.size < NOTICEABLE and not self._is_a_step(node, target)
        return node.flawed("slip").flawed("restated") if lone else node.flawed("slip")

    def _undoes(self, line: Line) -> Node | None:
        """One miscopied term makes two links of a chain false, although the stretch across them is true."""
        last = self._chains[-1]
        both = likeness.joined(last.relation, line.relation) if last.line.verdict == "refuted" else None
        if both and self.working.prove(relation_of(line.formula).closed(both.body), line.scope, stages=QUICK + STEADY):
            return Node(line.relation, line, _COMBINING, (last,))
        return None

    def _carried(self, line: Line, pool: Sequence[Node], tainted: Sequence[Node]) -> Node | None:
        """Whether the prover gets the line from a false one like it. Anything at all follows from an absurdity."""
        for wrong in [node for node in tainted if not node.joined and node.line.verdict != "proved"][::-1][:2]:
            stretches = [node for node in pool if node is wrong or (node.joined and wrong in node.needed)]
            same_terms = (
                any(line.relation.atoms <= node.relation.atoms for node in stretches) and line.relation.sign == "="
            )
            if same_terms or not any(likeness.shares_a_part(node.relation, line.relation) for node in stretches):
                continue
            using = self._only([wrong, *(node for node in pool if node.line.verdict == "proved")])
            if proof := self.working.prove(line.formula, line.scope, using, QUICK + STEADY):
                leans = [node for node in pool if not node.joined and node.line.source in proof[1]]
                if wrong in leans:
                    return Node(
                        line.relation, line, min(effort.size(proof[0]), self.yardstick.largest), tuple(leans), proof[0]
                    )
        return None

    def reach(self, target: Relation, line: Line) -> Node | None:
        """The soundest way in which the lines, as written, say the target: outright, as a chain, or side by side."""
        found: list[Node] = []
        for pool in self._pools():
            if leans := self.combination(target, pool, exact=True):
                found.append(Node(target, leans[-1].line, 0, tuple(leans), joined=True))
            elif target.sign == "=" and target.body.args[0].sort.scalar:
                halves = [relation_of(b.make(op, *target.body.args)) for op in (Op.AT_MOST, Op.AT_LEAST)]
                parts = [self.combination(half, pool, exact=True) for half in halves]
                found += [Node(target, line, 0, (*parts[0], *parts[1]), joined=True)] if parts[0] and parts[1] else []
            if found:
                break
        slipped = (node for node in self.nodes if node.has("slip") and _ends_like(node, target))
        return best([*found, *list(slipped)[-1:]])


def _ends_like(node: Node, target: Relation) -> bool:
    """A slip may also leave behind a term that should have cancelled."""
    relation, carried = node.relation, node.line.verdict == "refuted" and not node.own and not node.joined
    with_more = relation.sign == target.sign and relation.atoms > target.atoms
    keeps_a_side = any(side and side in target.sides for side in relation.sides)
    return likeness.resembles(relation, target) or (carried and with_more and keeps_a_side)


def _is_doubtful(line: Line) -> bool:
    return line.verdict == "open" or (isinstance(line.source, StepResult) and bool(line.source.provisos))


def _helps(node: Node, relation: Relation, ingredients: frozenset[Ingredient]) -> bool:
    """Whether an earlier line has done some of this one's work."""
    for item in node.shows & ingredients:
        if item.kind in ("lemma", "square") or likeness.shares_a_part(node.relation, relation):
            return True
    opened = [atom for atom in node.relation.atoms & relation.atoms if o.ATOMS[atom].weight >= 0.5]
    return bool(opened) and node.relation.sign == "=" and node.size >= 0.5 and not node.own


def _algebra(relation: Relation, leans: Sequence[Node]) -> float:
    """The work of opening each atom that is in only one of the lines."""
    given = o.nested(atom for node in leans for atom in node.relation.atoms)
    opened = set(relation.atoms - given)
    for node in leans:
        if node.relation.atoms & relation.atoms and not likeness.is_evident(node.relation):
            others = o.nested(a for other in leans if other is not node for a in other.relation.atoms)
            opened |= node.relation.atoms - others - o.nested(relation.atoms)
    return effort.algebra(opened)
