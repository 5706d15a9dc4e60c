"""Checked documents as reports. Entries: `render_html`, `render_markdown`, `render_latex`.

source → prose → nodes ─┬→ outline → as_html | as_markdown | as_latex
results → cards, figures ┘
"""

from verify.report.as_html import render_html, templates
from verify.report.as_latex import render_latex
from verify.report.as_markdown import render_markdown
from verify.report.outline import Excerpt

__all__ = ["Excerpt", "render_html", "render_latex", "render_markdown", "templates"]
