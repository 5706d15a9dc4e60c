"""Sets verdicts into the author's prose. Entry: `outline`, which gives the `Report` that every writer prints."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path, PurePath
from typing import get_args

from verify.check.diagnostics import counted
from verify.check.results import DocumentResult, StepResult, Verdict
from verify.report.cards import Cards, capitalised, relation_sign, sentence
from verify.report.figures import Illustrator, theorem_figure
from verify.report.nodes import Node, math, node, plain, walk, words
from verify.report.prose import read_prose
from verify.terms.printing import latex
from verify.terms.statements import Block, Definition, Hypothesis, Place, Statement

LEGEND = (
    "Checked by verify. A proved step holds for all values that its hypotheses allow. A conditional step is proved "
    "under the proviso shown. A refuted step is false at the point shown. An open step was neither proved nor refuted, "
    "and an unread one was not understood. Prose is not checked. Line numbers are those of the source."
)
# The first line of a report in Markdown or LaTeX, so that a later run over its folder does not take it for a source.
SIGNATURE = "Written by verify report. Edit the source, not this file."
_LEAVES = ("heading", "paragraph", "display", "verbatim", "table")
_ROW_MARKS = re.compile(
    r"\\begin\{(?:\w*matrix|d?cases|array)\*?\}|\\end\{(?:\w*matrix|d?cases|array)\*?\}|\\.|[{}]", re.S
)


@dataclass(frozen=True)
class Excerpt:
    """Some blocks of a checked document, such as the sections that answer one problem."""

    result: DocumentResult
    blocks: Sequence[Block]


@dataclass
class Report:
    """`errata` and `unsettled` are list items that link to steps. `parts` holds the blocks of each document."""

    title: list[Node] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    expected: int = 0
    errata: list[Node] = field(default_factory=list)
    unsettled: list[Node] = field(default_factory=list)
    contents: list[Node] = field(default_factory=list)
    parts: list[list[Node]] = field(default_factory=list)

    def summary(self) -> list[Node]:
        """The blocks with which a report opens."""
        total = self.counts.total()
        if not total:
            blocks = [node("paragraph", "There is no step to check. A step is a relation in displayed mathematics.")]
        else:
            tally: list[Node] = []
            for verdict in filter(self.counts.get, get_args(Verdict)):
                tally += [words(" "), Node("badge", text=verdict, number=self.counts[verdict])]
            marked = f" ({self.expected:,} marked as expected)" if self.expected else ""
            blocks = [node("paragraph", node("strong", f"{counted(total, 'step')} checked:"), *tally, marked)]
        for title, items in ("Errata", self.errata), ("Not settled", self.unsettled), ("Contents", self.contents):
            blocks += [Node("heading", [words(title)], number=2), Node("list", items)] if items else []
        return blocks


def outline(
    parts: Sequence[DocumentResult | Excerpt],
    *,
    title: str | None = None,
    pictures: bool = True,
    preamble: Sequence[Path] = (),
) -> Report:
    """Without a `title`, a lone document lends its own. `preamble` is that with which the documents were read."""
    report = Report([words(title or "Checked notes")])
    for number, part in enumerate(parts, 1):
        result = part.result if isinstance(part, Excerpt) else part
        name = PurePath(result.document.file).name
        several = len(parts) > 1
        chosen, prose = part.blocks if isinstance(part, Excerpt) else None, read_prose(result.document, preamble)
        setter = _Setter(result, prose, chosen, f"part-{number}-" if several else "")
        blocks = setter.annotated(report, pictures, f"{name}, " if several else "")
        own = _take_title(blocks) if not isinstance(part, Excerpt) and (several or not title) else None
        if several and not isinstance(part, Excerpt):
            heading = Node("heading", own or [words(name)], target=f"part-{number}", number=1)
            entry = node("link", *heading.children, target=f"#{heading.target}")
            report.contents.append(
                node("item", node("paragraph", entry, f" ({name}, {counted(len(result.steps), 'step')})"))
            )
            blocks.insert(0, heading)
        elif not title and not several:
            report.title = own or [words(name)]
        report.parts.append(blocks)
    return report


def _take_title(blocks: list[Node]) -> list[Node] | None:
    """Removes and returns an opening heading that is the only one of its rank."""
    headings = [block for block in blocks if block.kind == "heading"]
    if (
        headings
        and headings[0] is blocks[0]
        and [heading.number for heading in headings].count(1) == 1 == blocks[0].number
    ):
        return blocks.pop(0).children
    return None


def statements_in(items: Sequence[Statement]) -> Iterator[Statement]:
    for item in items:
        yield item
        if isinstance(item, Block):
            yield from statements_in(item.items)


def _covers(outer: Place, inner: Place) -> bool:
    return outer.file == inner.file and outer.start <= inner.start < outer.end


class _Setter:
    def __init__(self, result: DocumentResult, prose: list[Node], chosen: Sequence[Block] | None, prefix: str) -> None:
        self._result, self._chosen, self._prefix = result, chosen, prefix
        document = result.document
        self._texts = {**document.included, document.file: document.text}
        self._line_starts = {
            file: [0, *(end.end() for end in re.finditer("\n", text))] for file, text in self._texts.items()
        }
        self._statements = list(statements_in(document.items if chosen is None else chosen))
        within = set(chosen or ())
        self._steps = [step for step in result.steps if chosen is None or not within.isdisjoint(step.within)]
        self._cards = Cards(result, self._steps, prefix)
        self._blocks = list(self._selected(prose))
        self._loose: list[Node] = []
        self._leaves: dict[str, list[tuple[int, Node]]] = defaultdict(list)
        self._index(self._blocks)

    def _is_shown(self, place: Place) -> bool:
        return self._chosen is None or any(_covers(block.place, place) for block in self._chosen)

    def _selected(self, blocks: list[Node]) -> Iterator[Node]:
        """A block from a file that is input goes with the block before it."""
        files, shown = {block.place.file for block in self._chosen or ()}, self._chosen is None
        for block in blocks:
            if block.place and block.place.file in files:
                shown = self._is_shown(block.place)
            if shown:
                yield block

    def _index(self, blocks: list[Node]) -> None:
        for block in blocks:
            if block.kind not in _LEAVES:
                self._index(block.children)
            elif block.place:
                leaves = self._leaves[block.place.file]
                if not leaves or leaves[-1][0] <= block.place.start:
                    leaves.append((block.place.start, block))

    def _leaf_at(self, file: str, offset: int) -> Node | None:
        position = bisect_right(self._leaves[file], offset, key=lambda leaf: leaf[0])
        return self._leaves[file][position - 1][1] if position else None

    def _add(self, file: str, offset: int, *additions: Node) -> None:
        leaf = self._leaf_at(file, offset)
        (leaf.after if leaf else self._loose).extend(additions)

    def annotated(self, report: Report, pictures: bool, file_name: str) -> list[Node]:
        illustrator = Illustrator()
        figures: list[tuple[Place, Node]] = []
        for step in self._steps:
            place = step.display.place if step.display else step.place
            self._add(place.file, place.start, card := self._cards.card(step))
            self._mark_row(step, place, card)
            self._list(step, report, file_name)
            figures += ((place, figure) for figure in illustrator.figures(step)) if pictures else ()
        self._add_remarks(report, file_name)
        for place, figure in figures:
            self._add(place.file, place.start, figure)
        if pictures:
            self._add_theorem_figures()
        self._number_margins()
        return [*self._framed(_spread(self._blocks)), *self._loose]

    def _mark_row(self, step: StepResult, place: Place, card: Node) -> None:
        """Puts the verdict beside the row of the step's relation sign."""
        leaf = self._leaf_at(place.file, place.start)
        if not (leaf and leaf.place and leaf.kind == "display" and leaf.children and _covers(leaf.place, place)):
            return
        sign = self._line_starts[step.file][step.line - 1] + step.place.column - 1
        row = depth = 0
        for mark in _ROW_MARKS.findall(self._texts[place.file], leaf.place.start, sign) if leaf.children[1:] else ():
            depth += mark.startswith(("{", r"\begin")) - mark.startswith(("}", r"\end"))
            row += mark == "\\\\" and not depth
        beside = leaf.children[min(row, len(leaf.children) - 1)]
        beside.children.append(Node("badge", text=step.verdict, target=relation_sign(step)))
        beside.margin = beside.margin or str(step.line)
        card.margin = beside.margin

    def _list(self, step: StepResult, report: Report, file_name: str) -> None:
        report.counts[step.verdict] += 1
        report.expected += step.verdict == step.expected
        if step.verdict == "proved" and step not in self._cards.failing:
            return
        if step.verdict == "refuted" and step.reading:
            said = [math(latex(step.reading))]
            said += [words(". "), *sentence(f"Repair: {step.repairs[0].words}.")] if step.repairs else []
            said += (
                [words(" (it follows from "), self._cards.reference(step.follows_from[0]), words(")")]
                if step.follows_from
                else []
            )
        else:
            said = sentence(self._cards.messages[step])
        item = _item(step.verdict, file_name + self._cards.name(step), self._cards.anchors[step], said)
        (report.errata if step.verdict == "refuted" else report.unsettled).append(item)

    def _add_remarks(self, report: Report, file_name: str) -> None:
        remarks = [("error", error.place, error.message) for error in self._result.errors]
        remarks += (("note", remark.place, remark.message) for remark in self._result.document.remarks)
        for number, (kind, place, message) in enumerate(remarks, 1):
            if self._is_shown(place):
                anchor = f"{self._prefix}{kind}-{number}"
                self._add(place.file, place.start, self._cards.remark(kind, place, message, anchor))
                if kind == "error":
                    report.errata.append(_item(kind, file_name + self._cards.line_of(place), anchor, sentence(message)))

    def _add_theorem_figures(self) -> None:
        members: dict[Block, list[StepResult]] = defaultdict(list)
        for step in self._steps:
            if theorem := next((block for block in step.within if block.kind == "theorem"), None):
                members[theorem].append(step)
        for theorem, steps in members.items():
            if figure := theorem_figure(theorem, steps, self._cards):
                end = max(block.place.end for block in (theorem, *theorem.items) if isinstance(block, Block))
                text = self._texts.get(theorem.place.file, "")
                self._add(
                    theorem.place.file, theorem.place.start + len(text[theorem.place.start : end].rstrip()) - 1, figure
                )

    def _number_margins(self) -> None:
        """Reasons cite hypotheses and definitions by line, so their lines are shown."""
        lines: dict[Node, set[int]] = defaultdict(set)
        for item in self._statements:
            if isinstance(item, Hypothesis | Definition) and (leaf := self._leaf_at(item.place.file, item.place.start)):
                lines[leaf].add(item.place.line)
        for leaf, numbers in lines.items():
            block = leaf.children[0] if leaf.kind == "display" and leaf.children else leaf
            block.margin = block.margin or "–".join(map(str, dict.fromkeys((min(numbers), max(numbers)))))

    def _framed(self, blocks: list[Node]) -> Iterator[Node]:
        """The blocks, with the statement of each theorem gathered into one."""
        owners: dict[Node, Block] = {}
        for theorem in self._statements:
            if isinstance(theorem, Block) and theorem.kind in ("theorem", "axiom"):
                place, leaves = theorem.place, self._leaves[theorem.place.file]
                proofs = (
                    item.place.start for item in theorem.items if isinstance(item, Block) and item.kind == "proof"
                )
                claims = (item.place.end for item in theorem.items if not isinstance(item, Block))
                ends = (place.start - 1, min(next(proofs, place.end), max(claims, default=place.end)) - 1)
                first, last = (bisect_right(leaves, end, key=lambda leaf: leaf[0]) for end in ends)
                owners.update(
                    (part, theorem)
                    for _, leaf in leaves[first:last]
                    for part in (leaf, *leaf.after)
                    if part.kind != "figure"
                )
        for block in blocks:
            if block.kind == "list" and (
                inside := next((owners[part] for part in walk([block]) if part in owners), None)
            ):
                owners[block] = inside
        for owner, group in groupby(blocks, key=owners.get):
            members = list(group)
            yield from [Node("statement", members)] if owner else members


def _item(verdict: str, name: str, anchor: str, said: list[Node]) -> Node:
    name = capitalised(name) if name.startswith("line ") else name
    return node(
        "item",
        node("paragraph", Node("badge", text=verdict), " ", node("link", name, target=f"#{anchor}"), ": ", *said),
    )


def _spread(blocks: list[Node]) -> list[Node]:
    """The blocks, each followed by what was added to it."""
    for block in blocks:
        if block.kind not in _LEAVES:
            block.children = _spread(block.children)
    return [part for block in blocks for part in (block, *block.after)]


def title_text(report: Report) -> str:
    return " ".join(plain(report.title).split())


def is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return SIGNATURE.encode() in file.readline(100)
    except OSError:
        return False
