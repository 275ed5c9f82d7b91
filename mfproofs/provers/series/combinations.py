"""One term as a combination of others, whose coefficients are free of the index.

>>> from mfproofs.language.text import to_text
>>> k, a = Poly.atom(Sym("k")), Poly.atom(Sym("a"))
>>> [to_text(c.tree) for c in combination(k * k * a, [k, k * k - k], Sym("k"))]
['a', 'a']
"""

from collections.abc import Sequence

from mfproofs.kernel.algebra.factoring import cancel, together
from mfproofs.kernel.algebra.polynomial import UNIT, Poly
from mfproofs.provers.series.families import quotient
from mfproofs.terms.tree import Sym

_ZERO = Poly({})


def combination(target: Poly, terms: Sequence[Poly], k: Sym) -> list[Poly] | None:
    """The coefficients, by Gauss's elimination. Where there is a choice, the later terms are left out."""
    rows = _equations(target, terms, k)
    solved: dict[int, list[Poly]] = {}
    for column in range(len(terms)):
        if usable := [row for row in rows if row[column]]:
            pivot = min(usable, key=lambda row: (row[column].number is None, len(row[column])))
            rows = [row for row in rows if row is not pivot]
            pivot = [entry and quotient(entry, pivot[column]) for entry in pivot]
            rows = [_eliminated(row, pivot, column) for row in rows]
            solved = {other: _eliminated(row, pivot, column) for other, row in solved.items()} | {column: pivot}
    if any(row[-1] for row in rows):
        return None
    return [solved[column][-1] if column in solved else _ZERO for column in range(len(terms))]


def _equations(target: Poly, terms: Sequence[Poly], k: Sym) -> list[list[Poly]]:
    """One row for each power of the index and kernel, over a common denominator. Its last entry is the target's."""
    marks = [Sym(f"_column{column}") for column in range(len(terms) + 1)]
    numerator, _ = together(
        Poly.sum(Poly.atom(mark) * term for mark, term in zip(marks, (*terms, target), strict=True))
    )
    rows = (part.collect(marks.__contains__) for part in numerator.collect(lambda atom: k.name in atom.free).values())
    return [[row.get(frozenset({(mark, 1)}), _ZERO) for mark in marks] for row in rows if UNIT not in row]


def _eliminated(row: list[Poly], pivot: list[Poly], column: int) -> list[Poly]:
    if not (multiple := row[column]):
        return row
    return [cancel(entry - multiple * other) if other else entry for entry, other in zip(row, pivot, strict=True)]
