"""A calculation in the terminal: numbered lines, aligned at their relation signs, with the reasons in a column."""

from collections.abc import Iterator, Mapping

from mfproofs.language.text import to_text
from mfproofs.teaching.lines import Line, Reason, numbered
from mfproofs.terms.tree import Expr
from mfproofs.views.rows import Row, row

_WIDTH = 118
_MOST_LINES = 14
_LONGEST_FIRST = 40
_REASONS_FROM = 64


def calculation_rows(last: Line, full: bool = True) -> list[Row]:
    """Unless it is `full`, a long calculation shows its end, and says how many lines come before."""
    numbers = numbered(last)
    margin = len(f"({len(numbers) - 1}) ") if len(numbers) > 1 else 0
    folded = 0 if full or len(numbers) <= _MOST_LINES + 2 else len(numbers) - _MOST_LINES
    rows = [
        Row((((f"({number})" if line is not last and not k else "").ljust(margin), "dim"),), body)
        for line, number in list(numbers.items())[folded:]
        for k, body in enumerate(_laid_out(line, numbers, _WIDTH - margin))
    ]
    return (
        [row(f"(1) to ({folded}) are folded: --full shows them, and so does --latex", "dim"), *rows] if folded else rows
    )


def reason_text(reason: Reason, numbers: Mapping[Line, int]) -> str:
    return "".join(
        f"({numbers[part]})" if isinstance(part, Line) else to_text(part) if isinstance(part, Expr) else part
        for part in reason
    )


def _laid_out(line: Line, numbers: Mapping[Line, int], width: int) -> Iterator[tuple[tuple[str, str], ...]]:
    given = f"for {', '.join(map(to_text, line.given))}" if line.given else ""
    for k, (formula, reason) in enumerate(_formulas(line, width)):
        aside = ": ".join(filter(None, (given if not k else "", reason_text(reason, numbers))))
        column = max(len(formula) + 3, min(_REASONS_FROM, width - len(aside)))
        if not aside or column + len(aside) <= width:
            yield (formula.ljust(column if aside else 0), ""), (aside, "dim")
        else:
            yield ((formula, ""),)
            yield ((aside.rjust(max(len(aside) + 4, min(_REASONS_FROM + len(aside), width))), "dim"),)


def _formulas(line: Line, width: int) -> list[tuple[str, Reason]]:
    """One row for each link. A long first term has a row of its own."""
    first = to_text(line.first)
    if not line.links:
        return [(first, line.reason)]
    links = [(f"{link.op} {to_text(link.term)}", link.reason) for link in line.links]
    longest = max(len(text) for text, _ in links)
    if (len(first) > _LONGEST_FIRST and links[1:]) or len(first) + longest >= width:
        return [(first, ()), *((f"  {text}", reason) for text, reason in links)]
    return [(f"{' ' * len(first) if k else first} {text}", reason) for k, (text, reason) in enumerate(links)]
