"""Models of a refuted problem's assumptions, in which edits are tested before any time goes into a proof."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mfproofs.budgets import attempt
from mfproofs.errors import Unsupported
from mfproofs.evaluation.evaluator import Evaluator
from mfproofs.evaluation.numbers.system import FAILS, HOLDS, Truths
from mfproofs.kernel.two_points import at_two_points
from mfproofs.refutation.models.candidates import Candidates
from mfproofs.refutation.models.draws import Floats
from mfproofs.refutation.models.judging import SNAPPED, judged
from mfproofs.refutation.models.search import Models
from mfproofs.refutation.models.settling import Prover
from mfproofs.refutation.quantifiers import without_quantifiers
from mfproofs.refutation.repairs.sites import Edit
from mfproofs.refutation.repairs.wording import is_contrived
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import Expr, Rel, all_of, conjuncts

_WORK_TO_SAMPLE = 400_000
_TURNS = 9
_TIE = 1e-9
_LOOSE = 0.1
"""An edited inequality must somewhere have less slack than this, or it is true for some crude reason."""


class _Sample(NamedTuple):
    candidates: Candidates
    here: Evaluator

    def truths(self, typed: Expr) -> Truths:
        return self._judged(typed)[0]

    def slacks(self, typed: Expr) -> Floats:
        return self._judged(typed)[1]

    def _judged(self, typed: Expr) -> tuple[Truths, Floats]:
        tree = self.candidates.finite(self.candidates.model.statement(typed))
        return judged(self.candidates.with_probes(self.here), tree, self.candidates.roughness)


class ModelFilter:
    def __init__(self, problem: Problem, prover: Prover) -> None:
        self._problem = problem
        models = Models(at_two_points(problem), prover)
        self._claim = models.problem.claim
        with attempt(_WORK_TO_SAMPLE):
            models.gather(_TURNS)
        samples = (_Sample(candidates, candidates.evaluator(batch)) for candidates, batch in models.pooled())
        with SNAPPED.active():
            self._samples = sorted(samples, key=lambda sample: -np.mean(sample.truths(self._claim) == FAILS))

    @property
    def has_samples(self) -> bool:
        return bool(self._samples)

    def passes(self, edit: Edit) -> bool:
        """Whether the edited claim holds in all the models that it speaks of, and says something there."""
        changed = set(conjuncts(edit.claim)) - set(conjuncts(self._problem.claim))
        if is_contrived(edit.claim, self._problem.claim) or any(
            isinstance(link, Rel) and link.left is link.right for link in changed
        ):
            return False
        with suppress(Unsupported), SNAPPED.active():
            claim = without_quantifiers(at_two_points(replace(self._problem, claim=edit.claim))).claim
            assumed = all_of(edit.assumptions)
            if any(np.any(self._breaks(sample, claim, assumed)) for sample in self._samples):
                return False
            if edit.assumptions:
                return not self._samples or any(np.any(sample.truths(assumed) == HOLDS) for sample in self._samples)
            is_inequality = any(isinstance(link, Rel) and link.op != "==" for link in changed)
            return not (is_inequality and self._samples) or edit.keeps_sides or self._is_sharp(claim, edit.is_blind)
        return False

    def _breaks(self, sample: _Sample, claim: Expr, assumed: Expr) -> Truths:
        """Where the edit is false, or undefined though the claim was not."""
        truths = sample.truths(claim)
        is_wrong = (truths == FAILS) | ((truths != HOLDS) & (sample.truths(self._claim) <= FAILS))
        return is_wrong & (sample.truths(assumed) == HOLDS)

    def _is_sharp(self, claim: Expr, is_blind: bool) -> bool:
        """Whether it is nearly tight somewhere, leaving out the trivial ties that the refuted claim has too.

        Many typos happen to make an inequality true, so one of those must be tight where the claim fails.
        """
        for sample in self._samples:
            before = sample.slacks(self._claim)
            if np.any(sample.slacks(claim)[(before if is_blind else -np.abs(before)) < -_TIE] < _LOOSE):
                return True
        return False
