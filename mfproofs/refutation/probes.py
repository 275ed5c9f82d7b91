"""Chooses, among many rows of floats, the few that are worth the kernel's time."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from mfproofs.errors import Unsupported
from mfproofs.evaluation.numbers.system import Truth
from mfproofs.evaluation.points import certain_truth
from mfproofs.heuristics.rounding import heights
from mfproofs.language.relations import is_statement
from mfproofs.refutation.confirmation import refute
from mfproofs.refutation.record import Refutation
from mfproofs.refutation.sampling.draws import Rows
from mfproofs.refutation.sampling.float_error import NOISE
from mfproofs.refutation.sampling.regions import Region
from mfproofs.terms.tree import Expr, Not, Rel

_RANKED = 64
_MOST_TIES = 4


@dataclass(frozen=True)
class Failure:
    """A refutation, with the row that it came from. It is `defined` if the sides have values there."""

    region: Region
    row: Rows
    refutation: Refutation
    is_defined: bool


def fails_at_ties(claim: Expr) -> bool:
    if isinstance(claim, Rel):
        return claim.op in ("<", ">", "!=")
    return isinstance(claim, Not) or any(fails_at_ties(part) for part in claim.children if is_statement(part))


def probe(region: Region, rows: Iterable[Rows], bits: int | None, *, only_defined: bool = False) -> Failure | None:
    """The failure at the first row that has one. `bits` is as in `refute`."""
    for row in rows:
        with suppress(Unsupported):
            point = region.exact(row)
            if refutation := refute(region.problem, point, bits=bits):
                is_defined = bool(refutation.values) or certain_truth(refutation.link, point) is Truth.FAILS
                if is_defined or not only_defined:
                    return Failure(region, row, refutation, is_defined)
    return None


def examine(region: Region, rows: Rows, count: int, bits: int, *, only_defined: bool = False) -> Failure | None:
    """Probe the rows at which floats show the claim to fail, and `count` of each kind that floats cannot judge.

    Only exact numbers can show a tie or a pole, so the roundest rows that may be one are probed without `bits`.
    """
    if not len(rows):
        return None
    claim, is_thorough = region.problem.claim, count > 1
    slacks = region.floats(rows).slack(claim, is_cautious=is_thorough)
    failing, close = rows[slacks < -NOISE], rows[np.abs(slacks) <= NOISE]
    undefined = rows[np.isnan(slacks) & (is_thorough or not only_defined)]
    ties = min(count, _MOST_TIES) if is_thorough or fails_at_ties(claim) else 0
    at = partial(probe, region, only_defined=only_defined)
    return (
        at(_roundest(failing, 2 + count), bits)
        or at(_roundest(close, ties), None if fails_at_ties(claim) else bits)
        or at(_far_apart(close, count), bits)
        or at(_roundest(undefined, 1 + count // 2), None if is_thorough else bits)
        or at(_far_apart(undefined, count // 2), bits)
    )


def _roundest(rows: Rows, count: int) -> Rows:
    if len(rows) < 2 or not count:
        return rows[:count]
    rows = np.unique(np.vstack([rows[:_RANKED], rows[:: 1 + 2 * len(rows) // _RANKED]]), axis=0)
    return rows[np.argsort(heights(rows), kind="stable")[:count]]


def _far_apart(rows: Rows, count: int) -> Rows:
    """A generic row, and others spread from the smallest scale to the largest."""
    if not len(rows) or not count:
        return rows[:0]
    exponents = np.log10(np.abs(rows) + (rows == 0))
    scales = exponents.max(1, initial=0) + exponents.min(1, initial=0)
    is_generic = (rows != np.round(rows, 2)).mean(1) if rows.size else np.zeros(len(rows))
    first = (is_generic - np.abs(scales) / 4).argmax()
    others = np.argsort(scales, kind="stable")[np.linspace(0, len(rows) - 1, count - 1).astype(int)]
    return rows[list(dict.fromkeys([first, *others]))]
