"""Many candidate models of one structure at once, in floats: drawing them, adjusting them, and judging them."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mfproofs.errors import Unsupported
from mfproofs.evaluation.evaluator import Evaluator
from mfproofs.evaluation.numbers.system import HOLDS, Numbers
from mfproofs.evaluation.points import evaluator_at
from mfproofs.evaluation.tensors import Tensor
from mfproofs.refutation.models.adjustments import Adjustment, Batch, adjustments
from mfproofs.refutation.models.draws import Draws, Floats, Sizes
from mfproofs.refutation.models.integers import Choices
from mfproofs.refutation.models.interpretation import Interpretation
from mfproofs.refutation.models.judging import SNAPPED, Marks, judged
from mfproofs.refutation.models.probing import Probing, roughness
from mfproofs.terms.functionals import Derivative, Reference
from mfproofs.terms.problem import Shape
from mfproofs.terms.tree import ONE, Expr, ForAll, FunctionSymbol, Index, Rel, eq
from mfproofs.terms.work import spend

_PASSES = 2
_PROBES, _CLOSE_PROBES = 44, 400


def rows_of(batch: Batch, rows: Any) -> Batch:
    return {name: values[rows] for name, values in batch.items()}


def count_of(batch: Batch) -> int:
    return max(map(len, batch.values()), default=1)


def either(test: NDArray[np.bool_], then: Floats, otherwise: Floats) -> Floats:
    """For each candidate, its values from one array or from the other."""
    return np.where(test.reshape(-1, *(1,) * (then.ndim - 1)), then, otherwise)


def _stationary(model: Interpretation) -> Iterator[Expr]:
    """That the gradient is 0 where a function is assumed to be least or greatest, which is one way for it to be so."""
    for assumption in model.forms.assumptions:
        match assumption:
            case ForAll((variable,), Rel(_, Index(FunctionSymbol() as f, (x,)), Index(other, (y,)))) if other is f:
                point = y if x is variable.index else x
                if variable.index in (x, y) and variable.index.name not in point.free:
                    with suppress(Unsupported):
                        yield model.statement(eq(Derivative(ONE, Reference(f, ()), point), 0))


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
        self.claim, self.roughness = self.finite(model.claim), roughness(model.claim)
        self._rough = {self.finite(each): rough for each in model.hypotheses if (rough := roughness(each))}
        movable = [name for name, each in self.parameters.items() if each.kind != "law"]
        about_integers = {*choices.dimensions, *choices.columns}
        open_ones = (each for each in self.hypotheses if not each.free <= about_integers)
        self.adjustments = adjustments(open_ones, movable, model.forms.rules, choices.columns)
        self.hints = adjustments(_stationary(model), movable, (), ())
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
        spend(sum(150 + draws.count * math.prod(sizes) / 8 for sizes in self._sizes.values()))
        rows = draws.rng.integers(0, count_of(self.choices.columns), draws.count)
        others = (name for name in self.parameters if name not in self.choices.columns)
        return rows_of(self.choices.columns, rows) | {
            name: draws.of(self.parameters[name], self._sizes[name]) for name in others
        }

    def changed(self, batch: Batch, fresh: Batch, draws: Draws) -> Batch:
        """The candidates, each with a parameter or two changed."""
        spend(sum(100 + values.size / 12 for values in batch.values()))
        rng, columns, changed = draws.rng, self.choices.columns, {}
        chance = 1.6 / (len(batch) - len(columns) + 1)
        redrawn = rng.random(draws.count) < chance
        for name, values in batch.items():
            if name in columns:
                changed[name] = np.where(redrawn, fresh[name], values)
            else:
                changed[name] = either(
                    rng.random(draws.count) < chance, draws.changed(self.parameters[name], values, fresh[name]), values
                )
        return changed

    def adjusted(
        self,
        batch: Batch,
        rng: np.random.Generator,
        moves: Iterable[Adjustment],
        numbers: Numbers = SNAPPED,
        tight: float = 0,
    ) -> Batch:
        """A move is made again only once something that it reads has changed."""
        batch, moves = dict(batch), list(moves)
        waiting = set(moves)
        for number in range(self._passes):
            for move in moves:
                if move in waiting and (number < _PASSES or move.is_equation):
                    waiting.discard(move)
                    spend(150)
                    if name := move.apply(self.evaluator(batch, numbers), batch, rng, 0 if number else tight):
                        readers = {other for other in moves if name in other.relation.free}
                        waiting |= readers if name in self.model.forms.rules else readers - {move}
                        if name in self.choices.columns and numbers is SNAPPED:
                            # An integer may end a loop.
                            batch[name] = np.where(np.abs(batch[name]) > self.model.forms.horizon, np.nan, batch[name])
        return batch

    def evaluator(self, batch: Batch, numbers: Numbers = SNAPPED) -> Evaluator:
        shared: Mapping[str, Any] = self.probing.values | self.choices.dimensions
        tensors = {name: Tensor(numbers.convert(values), np.shape(values)) for name, values in shared.items()}
        tensors |= {name: Tensor(values, values.shape[1:]) for name, values in batch.items()}
        return Evaluator(numbers, tensors, frozenset(self.model.at_a_point.shapes), 1, count_of(batch))

    def with_probes(self, here: Evaluator) -> Evaluator:
        """An evaluator in floats, which has been given the probes of the trees that were made finite since."""
        here.bound |= {name: Tensor(values, values.shape) for name, values in self.probing.values.items()}
        return here

    def marks(self, batch: Batch) -> Marks:
        here, count = self.evaluator(batch), count_of(batch)
        truths = (
            judged(here, each, self._rough[each])[0] if each in self._rough else here.truth(each)
            for each in self.hypotheses
        )
        misses = sum((truth != HOLDS for truth in truths), np.zeros(count, int))
        for values in batch.values():
            misses = misses + 2 * ~np.isfinite(values).reshape(count, -1).all(1)
        return Marks(misses, *judged(here, self.claim, self.roughness))
