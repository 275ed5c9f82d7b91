"""Computed values against a formula, to a stated number of digits."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import mpmath
import numpy as np

from mfproofs.errors import ClaimError
from mfproofs.evidence.expressions import Definitions, Expression, Setting, settings, shown_setting
from mfproofs.evidence.precision import arguments_for, as_mpf, call_at, checked_digits
from mfproofs.evidence.report import Evidence
from mfproofs.terms.tree import FLIPPED, NEGATED, SIGNS, Multiset, Relation
from mfproofs.verdict import Verdict

_GUARD_DIGITS = 20
_FLOAT_DIGITS = 14


@dataclass(frozen=True)
class _Comparison:
    """The values at one setting. Those that differ by less than `tolerance` count as equal."""

    computed: Sequence[Any]
    expected: Sequence[Any]
    tolerance: Any

    def failures(self, relation: Relation) -> list[tuple[Any, Any]]:
        pairs = zip(self.computed, self.expected, strict=True)
        return [(a, b) for a, b in pairs if (a - b > self.tolerance) - (b - a > self.tolerance) not in SIGNS[relation]]

    def shown(self, relation: Relation) -> tuple[Any, Any]:
        """The pair that tells most: the farthest for an equation, and for an inequality the one nearest to failing."""
        pairs = self.failures(relation) or zip(self.computed, self.expected, strict=True)
        return (max if relation == "==" else min)(pairs, key=lambda pair: abs(pair[0] - pair[1]))


def compare_values(
    computed: Callable[..., Any],
    formula: str,
    at: Setting | Iterable[Setting] = (),
    *,
    relation: Relation = "==",
    digits: int = 100,
    let: Definitions | None = None,
    wrong: str | None = None,
) -> Evidence:
    """Test that `computed(**setting)` stands in `relation` to `formula` at each setting of `at`.

    The function returns a number or several, and runs with mpmath at more than `digits` digits. A float in a setting
    stands for its decimal, and beyond 14 digits is passed as an mpmath number. Digits are counted
    from the largest value, or from 1 if the formula is 0. A formula `{value: count, ...}` is compared as a multiset.
    `wrong` is a formula that must fail. By default an equation must fail once the formula is changed in its last
    digits, and an inequality once it is reversed.

    >>> print(compare_values(lambda x: mpmath.quad(mpmath.exp, [0, x]), "exp(x) - 1", at={"x": 2}, digits=50).verdict)
    supported
    """
    if relation not in FLIPPED:
        raise ClaimError(f"relation must be one of {', '.join(FLIPPED)}, not {relation!r}")
    context = mpmath.MPContext()
    context.dps = checked_digits(digits) + _GUARD_DIGITS
    points, expression = settings(at), Expression.read(formula, let)
    values = [_computed(computed, point, digits, context) for point in points]

    def against(expression: Expression) -> list[_Comparison]:
        return [
            _compare(found, expression, point, digits, context) for found, point in zip(values, points, strict=True)
        ]

    comparisons = against(expression)
    failed = [point for point, each in zip(points, comparisons, strict=True) if each.failures(relation)]
    rejected = ""
    if failed:
        verdict, summary = Verdict.CONTRADICTED, f"it fails at {shown_setting(failed[0]) or 'the one setting'}"
    else:
        verdict, summary = Verdict.SUPPORTED, f"all {sum(map(len, values))} values meet it, to {digits} digits"
        rejected, rejects = _neighbour(comparisons, relation, formula, digits)
        if wrong is not None:
            rejected = f"{relation} {wrong}"
            rejects = any(each.failures(relation) for each in against(Expression.read(wrong, let)))
        if not rejects:
            verdict, summary, rejected = Verdict.UNDECIDED, f"{summary}, but so they do {rejected}", ""
    pairs = [each.shown(relation) for each in comparisons]
    return Evidence(
        verdict,
        f"values at {digits} digits",
        f"computed {relation} {formula}",
        summary,
        (*points[0], "computed", "formula", "difference"),
        tuple(
            (*map(str, point.values()), context.nstr(a, 12), context.nstr(b, 12), context.nstr(a - b, 3))
            for point, (a, b) in zip(points, pairs, strict=True)
        ),
        sensitivity=f"a difference of 1e-{digits} of the largest value",
        rejected=rejected,
    )


def _computed(function: Callable[..., Any], point: Setting, digits: int, context: Any) -> list[Any]:
    arguments = arguments_for(function, point)
    for name, value in arguments.items():
        if isinstance(value, float) and digits > _FLOAT_DIGITS:
            arguments[name] = mpmath.mpf(str(value), prec=context.prec)
    result = call_at(context.dps, function, **arguments)
    entries = np.ravel(np.array(result.tolist() if hasattr(result, "tolist") else result, dtype=object))
    if digits > _FLOAT_DIGITS and any(isinstance(entry, float) for entry in entries):
        raise ClaimError(f"the function returns floats, which cannot have {digits} digits: use mpmath, or digits=12")
    if not len(entries):
        raise ClaimError("the function returns no values")
    return [as_mpf(entry, context) for entry in entries]


def _compare(found: list[Any], expression: Expression, point: Setting, digits: int, context: Any) -> _Comparison:
    expected = expression.entries(point, context)
    if isinstance(expression.problem.claim, Multiset):
        found, expected = sorted(found), sorted(expected)
    elif len(expected) == 1:
        expected *= len(found)
    if len(found) != len(expected):
        raise ClaimError(f"the function returns {len(found)} values, but the formula has {len(expected)}")
    return _Comparison(found, expected, (max(map(abs, expected)) or 1) * context.mpf(10) ** -digits)


def _neighbour(comparisons: list[_Comparison], relation: Relation, formula: str, digits: int) -> tuple[str, bool]:
    """The default wrong claim, and whether the values reject it."""
    if relation != "==":
        reverse = NEGATED[relation] if relation == "!=" else FLIPPED[relation]
        return f"{reverse} {formula}", any(each.failures(reverse) for each in comparisons)
    moved = (_Comparison(c.computed, [b + 10 * c.tolerance for b in c.expected], c.tolerance) for c in comparisons)
    return f"the formula plus 1e-{digits - 1} of its largest value", any(each.failures(relation) for each in moved)
