import ast
import json
from pathlib import Path

from IPython.core.formatters import DisplayFormatter

TUTORIAL = Path(__file__).parent.parent / "docs" / "tutorial.ipynb"


def run_cell(source, names):
    """What a notebook would show for the cell, by type of media."""
    cell = ast.parse(source)
    last = cell.body.pop().value if isinstance(cell.body[-1], ast.Expr) else ast.Constant(None)
    exec(ast.unparse(cell), names)
    return DisplayFormatter().format(eval(ast.unparse(last), names))[0]


def test_the_tutorial_finds_the_erratum_mends_it_and_shows_it_typeset():
    cells, names = json.loads(TUTORIAL.read_text(encoding="utf-8"))["cells"], {}
    shown = [run_cell("".join(cell["source"]), names) for cell in cells if cell["cell_type"] == "code"]
    assert (names["result"].verdict, names["result"].counterexample["n"]) == ("refuted", 2)
    assert "-4" in names["repair"].description
    assert names["mended"].verdict == "proved"
    assert names["audit"].ok
    assert sum("\\sum" in media.get("text/latex", "") for media in shown) == 2
    assert sum("<math>" in media.get("text/html", "") for media in shown) == 3
