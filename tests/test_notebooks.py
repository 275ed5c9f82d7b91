"""The notebooks of the manual, run in a real Jupyter kernel."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

DOCS = Path(__file__).parent.parent / "docs"


def shown_by(name, *assertions):
    """What each cell displays, by type of media. The assertions run in the same kernel, after the last cell."""
    notebook = nbformat.read(DOCS / name, as_version=4)
    notebook.cells += [nbformat.v4.new_code_cell(f"assert {assertion}") for assertion in assertions]
    NotebookClient(notebook, kernel_name="python3").execute()
    return [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())]


def test_the_tutorial_finds_the_erratum_mends_it_and_shows_it_typeset():
    shown = shown_by(
        "tutorial.ipynb",
        "(result.verdict, result.counterexample['n']) == ('refuted', 2)",
        "'-4' in repair.description and mended and audit.ok",
    )
    assert sum("\\sum" in media.get("text/latex", "") for media in shown) == 2
    assert sum("<math>" in media.get("text/html", "") for media in shown) == 3


def test_the_course_derives_the_update_finds_the_slip_and_proves_the_saddle_and_the_rate():
    shown = shown_by(
        "course.ipynb",
        "update and saddle and bound and rate and too_fast.verdict == 'refuted'",
        "mine.links.index(first_wrong) == 1 and first_wrong.counterexample",
        "heights[25, 25] < heights[20, 20] < heights[15, 25]",
        "not mf.prove('at(diff(along, s, s), s, 0) > 0', [*rates, 'n*t*(p - q) > 1'], parting, timeout=2)",
    )
    assert sum('class="calculation"' in media.get("text/html", "") for media in shown) == 3
    assert any("application/vnd.plotly.v1+json" in media for media in shown)
