"""Sample points of a refuted problem, at which edits are fitted and tested before any time goes into a proof."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from mfproofs.errors import Unsupported
from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.evaluation.numbers.system import FAILS, HOLDS
from mfproofs.refutation.closed_forms import evaluable, has_closed_forms
from mfproofs.refutation.record import Refutation
from mfproofs.refutation.repairs.sites import Edit
from mfproofs.refutation.repairs.wording import is_contrived
from mfproofs.refutation.sampling import draws
from mfproofs.refutation.sampling.float_error import NOISE, FloatBatch
from mfproofs.refutation.sampling.regions import Region
from mfproofs.refutation.sampling.sampler import Sampler
from mfproofs.terms.analysis import Integral, Tail
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import TRUE, At, Expr, Limit, Moment, Order, Rel, all_of, conjuncts

_SIZES = ((2, 2, 2), (3, 2, 4), (4, 3, 2))
_LOOSE = 0.75
"""An inequality whose slack is never below this has sides of different signs or orders, and says little."""
_LOOSE_FOR_A_TYPO = 0.05
"""Many typos happen to make an inequality true. Without arrays, the samples show whether one also makes it sharp."""


class SampleFilter:
    """`generic` has points that are in no way special. A limit or an order has none, and passes every test."""

    def __init__(self, problem: Problem, refutation: Refutation) -> None:
        self._typed, self._problem = problem, evaluable(problem)
        self._closed: dict[Expr, Expr] = {}
        sampler = Sampler(self._problem, shortest=6)
        self.layouts = sampler.layouts()
        self.generic: list[FloatBatch] = []
        self._special: list[FloatBatch] = []
        self._at_fault: list[FloatBatch] = []
        if problem.claim.kinds.isdisjoint((Limit, Order)):
            self._sample(sampler, np.random.default_rng(0))
        with suppress(ValueError):
            self._at_fault = [FloatBatch({name: _as_batch(value) for name, value in refutation.point.items()}, problem)]

    @property
    def has_samples(self) -> bool:
        return bool(self.generic)

    def _sample(self, sampler: Sampler, rng: np.random.Generator) -> None:
        layouts = self.layouts
        wanted = (np.resize(sizes, len(layouts.sizes)).tolist() for sizes in _SIZES)
        chosen = (layouts.near(sizes, rng.permutation(len(layouts.indices)).tolist(), rng) for sizes in wanted)
        for region in sampler.regions(chosen):
            count = 12 if region.layout.values else 200
            with suppress(Unsupported):
                for mix, batches in ((draws.GENERIC, self.generic), (draws.ROUND, self._special)):
                    if len(rows := region.draw(rng, 8 * count, mix)[:count]):
                        batches.append(region.floats(rows))

    def closed(self, expr: Expr) -> Expr:
        """`expr` with a closed form in place of each moment and integral."""
        if has_closed_forms(expr) and expr not in self._closed:
            is_whole = isinstance(expr, (Moment, At, Integral))
            self._closed[expr] = (
                evaluable(replace(self._typed, claim=expr)).claim if is_whole else expr.map(self.closed)
            )
        return self._closed.get(expr, expr)

    def passes(self, edit: Edit) -> bool:
        """Whether the edited claim holds at all the points that it speaks of, and says something there."""
        if any(isinstance(link, Rel) and link.left is link.right for link in self._changed(edit.claim)):
            return False
        if is_contrived(edit.claim, self._typed.claim):
            return False
        try:
            claim, assumed = self.closed(edit.claim), all_of(edit.assumptions)
            if edit.assumptions and not self._excludes_fault(assumed):
                return False
            if any(_fails(floats, claim, assumed) for floats in (*self.generic, *self._special)):
                return False
        except Unsupported:
            return False
        if edit.assumptions:
            return not self.generic or not self._is_trivial(edit)
        return not self.generic or edit.keeps_sides or not self._says_little(edit)

    def _changed(self, claim: Expr) -> set[Expr]:
        return set(conjuncts(claim)) - set(conjuncts(self._typed.claim))

    def _excludes_fault(self, assumed: Expr) -> bool:
        with suppress(Unsupported):
            return all(np.all(floats.truths(assumed) == FAILS) for floats in self._at_fault)
        return True

    def _says_little(self, edit: Edit) -> bool:
        """Whether a changed inequality is nowhere near tight, or has the same value on both sides."""
        loose = _LOOSE_FOR_A_TYPO if edit.is_blind and not self._problem.ranks else _LOOSE
        for link in map(self.closed, self._changed(edit.claim)):
            if isinstance(link, Rel) and link.op != "==":
                slacks = np.concatenate([floats.slack(link) for floats in self.generic])
                if slacks.min() > loose or slacks.max() <= NOISE:
                    return True
        return False

    def _is_trivial(self, edit: Edit) -> bool:
        """Whether the assumptions leave no point, pin down what was free, or make every side 0."""
        repaired = replace(self._problem, assumptions=(*self._problem.assumptions, *edit.assumptions))
        rng, assumed = np.random.default_rng(0), all_of(edit.assumptions)
        for region in Sampler(repaired).of_sizes((4, 3), rng):
            with suppress(Unsupported), FLOATS.active():
                if len(rows := region.draw(rng, 64, draws.GENERIC, draws.SPREAD)):
                    return _pins_down(region, rows, assumed) or _is_all_zeros(region.floats(rows), repaired.claim)
        return True


def _fails(floats: FloatBatch, claim: Expr, assumed: Expr) -> bool:
    """An assumption that is undefined at some points fails too, since it would hide a second one."""
    truths, slacks = floats.truths(assumed), floats.slack(claim)
    # Floats cannot tell a series that diverges from one that converges slowly, so that is left to the proof.
    is_wrong = slacks < -NOISE if Tail in claim.kinds and assumed is not TRUE else ~(slacks >= -NOISE)
    return bool(np.any((truths > FAILS) | ((truths == HOLDS) & is_wrong)))


def _pins_down(region: Region, rows: draws.Rows, assumed: Expr) -> bool:
    """Whether an assumption leaves one of its names a single value, or is an inequality that holds only as a tie."""
    batch, names = region.batch(rows), assumed.free & region.layout.shapes.keys()
    if any(np.all(batch[name] == batch[name][0]) for name in names):
        return True
    is_inequality = isinstance(assumed, Rel) and assumed.op != "=="
    return bool(names and is_inequality and region.floats(rows).slack(assumed).max() <= NOISE)


def _is_all_zeros(floats: FloatBatch, claim: Expr) -> bool:
    sides = [side for link in conjuncts(claim) if isinstance(link, Rel) for side in link.children if side.free]
    return len(sides) > 1 and all(np.all(np.abs(floats.plain.value(side).values) < NOISE) for side in sides)


def _as_batch(value: object) -> Any:
    """A value of a counterexample, as floats in a batch of one point."""
    return FLOATS.convert(np.frompyfunc(Fraction, 1, 1)(np.array([value], object)))
