"""Many candidate models of one structure at once, in floats: drawing them, adjusting them, and judging them."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mfproofs.evaluation.evaluator import Evaluator
from mfproofs.evaluation.numbers.floats import Floats as FloatSystem
from mfproofs.evaluation.numbers.system import FAILS, HOLDS, Numbers, Truths, Values
from mfproofs.evaluation.points import evaluator_at
from mfproofs.evaluation.tensors import Tensor
from mfproofs.refutation.models.adjustments import Adjustment, Batch, adjustments
from mfproofs.refutation.models.draws import Draws, Floats, Sizes
from mfproofs.refutation.models.integers import Choices
from mfproofs.refutation.models.interpretation import Interpretation
from mfproofs.refutation.models.probing import Probing
from mfproofs.refutation.sampling.float_error import plain_slack
from mfproofs.terms.problem import Shape
from mfproofs.terms.tree import Expr, Relation
from mfproofs.terms.work import spend

_TIE = 1e-11
_PASSES = 2
_PROBES, _CLOSE_PROBES = 40, 400


class _Snapped(FloatSystem):
    """Floats in which a tiny difference is a tie."""

    def compare(self, op: Relation, x: Values) -> Truths:
        return super().compare(op, np.where(np.abs(x) < _TIE, 0, x))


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


def judged(here: Evaluator, statement: Expr) -> tuple[Truths, Floats]:
    """The truth and the slack of a statement for each candidate. One that fails only by rounding holds."""
    truths, slacks = (
        np.broadcast_to(each, here.cells) for each in (here.truth(statement), plain_slack(here, statement))
    )
    is_rounding = (truths == FAILS) & (slacks != 0) & (np.abs(slacks) < _TIE)
    return np.where(is_rounding, HOLDS, truths), slacks


def rows_of(batch: Batch, rows: Any) -> Batch:
    return {name: values[rows] for name, values in batch.items()}


def count_of(batch: Batch) -> int:
    return max(map(len, batch.values()), default=1)


def either(test: NDArray[np.bool_], then: Floats, otherwise: Floats) -> Floats:
    """For each candidate, its values from one array or from the other."""
    return np.where(test.reshape(-1, *(1,) * (then.ndim - 1)), then, otherwise)


class Candidates:
    """A quantifier over the reals is tried at so many `probes`."""

    def __init__(self, model: Interpretation, choices: Choices, probes: int = _PROBES) -> None:
        self.model, self.choices = model, choices
        self.parameters = {
            name: each for name, each in model.forms.parameters.items() if name not in choices.dimensions
        }
        self._sizes = {name: self.sizes(each.shape) for name, each in self.parameters.items()}
        tables = {name: model.forms.families[name].length for name in model.forms.rules}
        self.probing = Probing(probes, tables, model.forms.horizon, self.sizes)
        self.hypotheses = [self.finite(hypothesis) for hypothesis in model.hypotheses]
        self.claim = self.finite(model.claim)
        movable = [name for name, each in self.parameters.items() if each.kind != "law"]
        about_integers = {*choices.dimensions, *choices.columns}
        open_ones = (each for each in self.hypotheses if not each.free <= about_integers)
        self.adjustments = adjustments(open_ones, movable, model.forms.rules, choices.columns)
        self.equations = [each for each in self.adjustments if each.is_equation]
        self._passes = max((_PASSES, *tables.values()))

    @cached_property
    def closely(self) -> Self:
        """The same candidates under many more probes."""
        return type(self)(self.model, self.choices, _CLOSE_PROBES) if self.probing.values else self

    def finite(self, tree: Expr) -> Expr:
        return self.probing.of(self.model.pointwise(tree))

    def sizes(self, shape: Shape) -> Sizes:
        here = evaluator_at(self.choices.dimensions, SNAPPED)
        return tuple(map(here.length, shape))

    def drawn(self, draws: Draws) -> Batch:
        spend(120 * len(self.parameters))
        rows = draws.rng.integers(0, count_of(self.choices.columns), draws.count)
        others = (name for name in self.parameters if name not in self.choices.columns)
        return rows_of(self.choices.columns, rows) | {
            name: draws.of(self.parameters[name], self._sizes[name]) for name in others
        }

    def changed(self, batch: Batch, draws: Draws) -> Batch:
        """The candidates, each with a parameter or two changed."""
        spend(200 * len(batch))
        rng, columns, changed = draws.rng, self.choices.columns, {}
        chance = 1.6 / (len(batch) - len(columns) + 1)
        redrawn, rows = rng.random(draws.count) < chance, rng.integers(0, count_of(columns), draws.count)
        for name, values in batch.items():
            if name in columns:
                changed[name] = np.where(redrawn, columns[name][rows], values)
            else:
                changed[name] = either(
                    rng.random(draws.count) < chance, draws.changed(self.parameters[name], values), values
                )
        return changed

    def adjusted(
        self, batch: Batch, rng: np.random.Generator, moves: Iterable[Adjustment], numbers: Numbers = SNAPPED
    ) -> Batch:
        """A move is made again only once something that it reads has changed."""
        batch, moves = dict(batch), list(moves)
        waiting = set(moves)
        for number in range(self._passes):
            for move in moves:
                if move in waiting and (number < _PASSES or move.is_equation):
                    waiting.discard(move)
                    spend(150)
                    if name := move.apply(self.evaluator(batch, numbers), batch, rng):
                        waiting.update(
                            other
                            for other in moves
                            if name in other.relation.free and (other is not move or name in self.model.forms.rules)
                        )
                        if name in self.choices.columns and numbers is SNAPPED:
                            # An integer may end a loop.
                            batch[name] = np.where(np.abs(batch[name]) > self.model.forms.horizon, np.nan, batch[name])
        return batch

    def evaluator(self, batch: Batch, numbers: Numbers = SNAPPED) -> Evaluator:
        shared: Mapping[str, Any] = self.probing.values | self.choices.dimensions
        tensors = {name: Tensor(numbers.convert(values), np.shape(values)) for name, values in shared.items()}
        tensors |= {name: Tensor(values, values.shape[1:]) for name, values in batch.items()}
        return Evaluator(numbers, tensors, frozenset(self.model.at_a_point.shapes), 1, count_of(batch))

    def marks(self, batch: Batch) -> Marks:
        here, count = self.evaluator(batch), count_of(batch)
        misses = sum((here.truth(hypothesis) != HOLDS for hypothesis in self.hypotheses), np.zeros(count, int))
        for values in batch.values():
            misses = misses + 2 * ~np.isfinite(values).reshape(count, -1).all(1)
        return Marks(misses, *judged(here, self.claim))
