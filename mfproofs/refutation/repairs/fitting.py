"""Missing factors and terms, found by solving for them at sample points and recognising the result."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from mfproofs.errors import Unsupported
from mfproofs.evaluation.evaluator import Evaluator
from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.evaluation.tensors import Tensor
from mfproofs.heuristics.rounding import just_beyond
from mfproofs.refutation.record import Refutation
from mfproofs.refutation.repairs.sample_filter import SampleFilter
from mfproofs.refutation.repairs.sites import Edit, Site, quote
from mfproofs.refutation.repairs.wording import scaled, times
from mfproofs.terms.functions import log, sqrt
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import (
    ONE,
    PI,
    ZERO,
    Add,
    Div,
    Expr,
    Index,
    Mul,
    Named,
    Neg,
    Num,
    Rel,
    Sym,
    conjuncts,
)

_UNKNOWN = Sym("_unknown")
_SECANT_STEPS = 12
_TOLERANCE = 1e-8
_LARGEST_RATIO = 1e4
_CONSTANTS = (PI, 1 / PI, sqrt(2), sqrt(PI), 1 / sqrt(PI), sqrt(2 * PI), 1 / sqrt(2 * PI), log(2), log(2 * PI))


class Fitter:
    """Knows the values of the simple forms that a missing factor or term may take. None is one of the `sides`."""

    def __init__(self, problem: Problem, samples: SampleFilter, sides: set[Expr]) -> None:
        self._evaluators = [floats.plain for floats in samples.generic]
        self._closed, sizes = samples.closed, samples.layouts.sizes
        counts = [form for n in map(Sym, sizes) for form in (n, n - 1, n + 1, n**2, n * (n - 1), (n - 1) / n)]
        named = (node for node in problem.claim.walk() if isinstance(node, (Sym, Index, Named)) and node.free)
        parts = [node for node in named if node.free <= problem.claim.free and node not in sides]
        forms = [(0, ONE), *((0.8, form) for form in (*counts, *parts)), *((1.4, form) for form in _CONSTANTS)]
        # A form with a constant that is a whole side, such as `1/pi`, would only copy that side.
        constant_sides = {side for side in sides if not (side.free or isinstance(side, Num))}
        forms = [(cost, form) for cost, form in forms if constant_sides.isdisjoint(form.walk())]
        forms += [(0.9, 1 / form) for form in (*counts, *parts)]
        self._forms: list[tuple[float, Expr, Any]] = []
        for cost, form in dict.fromkeys(forms):
            with suppress(Unsupported), FLOATS.active():
                if not self._evaluators[0].value(form).shape:
                    self._forms.append(
                        (cost, form, np.concatenate([floats.values(form) for floats in samples.generic]))
                    )

    def edits(self, site: Site) -> Iterator[Edit]:
        """What the site must be multiplied by, or have added, for the relation that it is in to be tight."""
        node, cost = site.node, 1 + min(site.depth, 1) / 2 + site.depth / 100
        if isinstance(node, Num) or not isinstance(site.parent, (Mul, Div, Neg)):
            for extra, ratio, form in self._fit(site.put(Mul((_UNKNOWN, node))), 1):
                factor, new = scaled(form, ratio), scaled(times(form, node), ratio)
                is_literal = isinstance(new, Num)
                words = f"should be {quote(new)}" if is_literal else f"needs a factor of {quote(factor)[1:-1]}"
                yield Edit(cost + extra + _oddness(ratio), f"{site.name} {words}", site.put(new))
        if not isinstance(site.parent, (Add, Neg)) and (isinstance(node, (Add, Sym)) or not site.parent):
            for extra, ratio, form in self._fit(site.put(Add((node, _UNKNOWN))), 0):
                if node.free or not form.free:
                    term = scaled(form, ratio)
                    change = (
                        f"should be {quote(term)}" if node is ZERO else f"needs a further term of {quote(term)[1:-1]}"
                    )
                    words = f"{site.name} {change}"
                    yield Edit(cost + 0.6 + extra + _oddness(ratio), words, site.put(node + term))

    def constant_factor(self, side: Site) -> Iterator[Edit]:
        """Like `edits`, for a whole side of an equation and a rational factor alone, which is quick to rule out."""
        equation = side.put(side.node)
        with suppress(Unsupported), FLOATS.active():
            (left, right), _ = self._evaluators[0].aligned(self._closed(equation).children)
            ratios = np.ravel(left / right)
            for _, ratio in _recognised(ratios, ONE, is_bound=False) if np.isfinite(ratios).all() else ():
                if ratio not in (0, 1):
                    yield Edit(1, f"{side.name} needs a factor of {ratio}", side.put(scaled(side.node, ratio)))

    def _fit(self, template: Expr, start: float) -> Iterator[tuple[float, Fraction, Expr]]:
        """The forms that the unknown may be a rational multiple of, each with its cost and that multiple."""
        for link in conjuncts(template):
            if isinstance(link, Rel) and _UNKNOWN.name in link.free and link.op != "!=":
                with suppress(Unsupported):
                    yield from self._fit_link(link, start)

    def _fit_link(self, link: Rel, start: float) -> Iterator[tuple[float, Fraction, Expr]]:
        gap, is_bound = self._closed(link.left - link.right), link.op != "=="
        with FLOATS.active():
            needed = np.concatenate([_solve(here, gap, start) for here in self._evaluators])
            quotients = [(cost, form, needed / values) for cost, form, values in self._forms]
        for cost, form, ratios in quotients:
            ratios = ratios[np.isfinite(ratios)]
            if len(ratios) > len(needed) / 3:
                for extra, ratio in _recognised(ratios, form, is_bound=is_bound):
                    if ratio and (form is not ONE or ratio != start):
                        yield cost + extra + (is_bound and not start), ratio, form


def from_values(site: Site, refutation: Refutation) -> Iterator[Edit]:
    """The factor that repairs a right side at the counterexample, for a limit, which has no sample points."""
    with suppress(ValueError, ZeroDivisionError):
        left, right = map(Fraction, refutation.values)
        if left and site.node is refutation.link.children[-1]:
            yield Edit(1, f"{site.name} needs a factor of {left / right}", site.put(scaled(site.node, left / right)))


def _solve(here: Evaluator, gap: Expr, start: float) -> Any:
    """At each point, the value of the unknown that closes the gap, by the secant method. It may be `nan`."""

    def gaps(guess: Any) -> Any:
        values, shape = here.binding(_UNKNOWN.name, Tensor(guess)).value(gap)
        return np.broadcast_to(values, (here.cells, *shape)).reshape(here.cells, -1)

    old, new = np.full(here.cells, float(start)), np.full(here.cells, start + 0.25)
    old_gaps, is_done = gaps(old), np.zeros(here.cells, bool)
    for _ in range(_SECANT_STEPS):
        new_gaps = gaps(new)
        rise = new_gaps - old_gaps
        step = np.where(is_done, 0, (new - old) * (new_gaps * rise).sum(1) / (rise * rise).sum(1))
        old, old_gaps, new = new, new_gaps, new - step
        is_done = ~(np.abs(step) > _TOLERANCE / 10 * (1 + np.abs(new)))
        if is_done.all():
            break
    return np.where(is_done, new, np.nan)


def _recognised(ratios: Any, form: Expr, *, is_bound: bool) -> Iterator[tuple[float, Fraction]]:
    """The rational that nearly all the ratios are, or for an inequality round numbers just beyond all of them."""
    middle = float(np.median(ratios))
    if np.mean(np.abs(ratios - middle) <= _TOLERANCE * abs(middle)) > 0.8:
        ratio = Fraction(middle).limit_denominator(10_000 if form is ONE else 24)
        if abs(ratio - middle) <= _TOLERANCE * abs(middle) and abs(middle) < _LARGEST_RATIO:
            yield 0, ratio
    elif is_bound and form is ONE:
        for end, outward in ((ratios.max(), 1), (ratios.min(), -1)):
            bounds = just_beyond(float(end), outward, _TOLERANCE)
            yield from ((0.5 + rank / 10, ratio) for rank, ratio in enumerate(bounds))


def _oddness(ratio: Fraction) -> float:
    return min((abs(ratio.numerator) * ratio.denominator).bit_length(), 20) / 50
