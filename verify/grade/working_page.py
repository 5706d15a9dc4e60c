"""One checked answer as a piece of a page, with the report's own card for each wrong or doubtful step."""

from functools import cache

from jinja2 import Environment, PackageLoader

from verify.check.results import DocumentResult
from verify.grade.findings import Assessment
from verify.grade.texts import Text
from verify.report import templates
from verify.report.cards import Cards
from verify.report.nodes import SIGNS
from verify.terms import printing

_MOST_ROWS, _MOST_CARDS = 200, 5
_ROLES = {"counted": "counts", "carried": "follows from the slip"}


@cache
def environment() -> Environment:
    return templates(PackageLoader("verify.grade"))


def working_html(assessment: Assessment, text: Text, prefix: str) -> str:
    results = sorted(assessment.results, key=lambda result: result.place.start)[:_MOST_ROWS]
    doubted = {doubt.line for doubt in assessment.doubts}
    wrong = [result for result in results if assessment.roles.get(result) == "slip"]
    unsettled = [result for result in results if result.line in doubted and result.verdict not in ("proved", "refuted")]
    cards = Cards(DocumentResult(text.document([]), results), results, prefix)
    shown = {result: cards.card(result) for result in (*wrong, *unsettled)[:_MOST_CARDS]}
    rows = [
        {
            "result": result,
            "latex": printing.latex(result.reading) if result.reading else "",
            "sign": SIGNS[result.verdict],
            "role": _ROLES.get(assessment.roles.get(result, ""), ""),
            "card": [shown[result]] if result in shown else [],
        }
        for result in results
    ]
    return environment().get_template("working.html").render(rows=rows)
