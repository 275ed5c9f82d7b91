"""What floats say of a batch of candidate models, in which ties are common and must survive rounding."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mfproofs.evaluation.evaluator import Evaluator
from mfproofs.evaluation.numbers.floats import Floats as FloatSystem
from mfproofs.evaluation.numbers.system import FAILS, HOLDS, Truths, Values
from mfproofs.refutation.models.draws import Floats
from mfproofs.refutation.sampling.float_error import plain_slack
from mfproofs.terms.tree import Expr, Relation

_CANCELLED, _TIE = 1e-12, 1e-11


class _Snapped(FloatSystem):
    """Floats in which what cancels up to rounding is 0, and a weak relation holds up to rounding."""

    def add(self, x: Values, y: Values) -> Values:
        total = x + y
        return np.where(np.abs(total) < _CANCELLED * np.abs(x), 0.0, total)

    def subtract(self, x: Values, y: Values) -> Values:
        return self.add(x, -y)

    def compare(self, op: Relation, x: Values) -> Truths:
        return super().compare(op, np.where(np.abs(x) < _CANCELLED, 0, x) if op in ("==", "<=", ">=") else x)


SNAPPED = _Snapped()


class Marks(NamedTuple):
    """For each candidate: how many hypotheses it misses, the truth of the claim, and its slack, from -1 to 1."""

    misses: NDArray[np.int64]
    claim: Truths
    slack: Floats

    @property
    def refute(self) -> NDArray[np.bool_]:
        return np.asarray((self.misses == 0) & (self.claim == FAILS))

    @property
    def distance(self) -> Floats:
        """How far each is from a counterexample. A tie is mostly trivial, and leads nowhere."""
        room = np.where(np.abs(self.slack) < _TIE, 0.5, np.nan_to_num(self.slack, nan=1))
        return np.asarray(self.misses + np.where(self.claim == FAILS, 0, 0.8 + 0.4 * room))


def judged(here: Evaluator, statement: Expr, rough: float) -> tuple[Truths, Floats]:
    """The truth and the slack of a statement for each candidate. A failure within rounding, or `rough`, is none."""
    truths, slacks = (
        np.broadcast_to(each, here.cells) for each in (here.truth(statement), plain_slack(here, statement))
    )
    is_rounding = (truths == FAILS) & (slacks != 0) & (np.abs(slacks) < _TIE + rough)
    return np.where(is_rounding, HOLDS, truths), slacks
