"""An edit of a step's tokens, as a change to the author's source."""

from collections.abc import Sequence

from mfproofs.documents.findings import FormulaEdit, StepRepair
from mfproofs.documents.formulas.nodes import Span
from mfproofs.documents.formulas.symbols import TIMES
from mfproofs.documents.model import Document, FileSpan, TexToken, span

_DEPTH = {"{": 1, "}": -1}


def repair(document: Document, tokens: Sequence[TexToken], sign: FileSpan, edit: FormulaEdit) -> StepRepair | None:
    """`None` if the edit falls within the body of a macro, or outside the display. `sign` is that of the relation."""

    def typed(piece: str | Span) -> str:
        return piece if isinstance(piece, str) else document.source(span(tokens[slice(*_balanced(tokens, piece))]))

    if edit.target == "relation":
        return StepRepair(edit.description, sign, "".join(map(typed, edit.pieces)))
    ranges = [piece for piece in (edit.target, *edit.pieces) if isinstance(piece, tuple)]
    if not isinstance(edit.target, tuple) or any(_cuts_macro(tokens, *_balanced(tokens, each)) for each in ranges):
        return None
    start, end = _balanced(tokens, edit.target)
    latex = "".join(map(typed, edit.pieces))
    before, after = (tokens[k].text if 0 <= k < len(tokens) else "" for k in (start - 1, end))
    if before == "+" and edit.pieces[0] in ("-", "0"):
        start, latex = start - 1, "- " + latex[1:] if edit.pieces[0] == "-" else ""
    elif edit.pieces == ("0",) and tokens[start].text == "-" and before not in ("{", "(", "="):
        latex = ""
    elif not latex and {before, after} & TIMES:
        latex = "1"
    elif before in ("^", "_") and len(latex) > 1 and edit.pieces[0] != "{":
        latex = f"{{{latex}}}"
    return StepRepair(edit.description, span(tokens[start:end]), latex)


def _balanced(tokens: Sequence[TexToken], stretch: Span) -> Span:
    """With the braces that it needs at either end."""
    start, end = stretch
    depth = lowest = 0
    for token in tokens[start:end]:
        depth += _DEPTH.get(token.text, 0)
        lowest = min(lowest, depth)
    return max(start + lowest, 0), end + depth - lowest


def _cuts_macro(tokens: Sequence[TexToken], start: int, end: int) -> bool:
    if start >= min(end, len(tokens)):
        return True
    place = span(tokens[start:end])
    neighbours = (*tokens[max(start - 1, 0) : start], *tokens[end : end + 1])
    return any(
        token.macro and place.start <= token.place.start and token.place.end <= place.end for token in neighbours
    )
