"""Small values for a problem's integers, which meet the assumptions that speak of integers alone."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mfproofs.errors import Unsupported
from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.evaluation.numbers.system import HOLDS
from mfproofs.evaluation.points import evaluator_at
from mfproofs.refutation.models.draws import Floats
from mfproofs.refutation.models.structures import Structure
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import Array, Binder, Expr, Index, Limit, MatrixOp, Member, Num, Order, Sym, all_of, conjuncts
from mfproofs.terms.work import spend

_DRAWS = 1500
_FURTHER = (0, 1, 2, 4, 8, 30, 120)


class Choices(NamedTuple):
    """The `dimensions`, which all candidates share, and for the other integers columns whose rows go together."""

    dimensions: dict[str, int]
    columns: dict[str, Floats]

    @property
    def largest(self) -> int:
        return int(max([1, *self.dimensions.values(), *(np.abs(column).max() for column in self.columns.values())]))


class Integers:
    def __init__(self, problem: Problem) -> None:
        facts = conjuncts(all_of(problem.hypotheses))
        members = (fact.element for fact in facts if isinstance(fact, Member) and fact.space in ("integers", "range"))
        declared = {each.name for each in members if isinstance(each, Sym)} - {*problem.ranks, *problem.random}
        self.names = sorted(declared)
        self.dimensions = sorted(declared & {name for size in _sizes(problem) for name in size.free})
        self._facts = all_of(fact for fact in facts if fact.free <= declared and _is_plain(fact))

    def near(self, structure: Structure, rng: np.random.Generator) -> Choices:
        for further in _FURTHER:
            rows = self._admitted(structure.reach + further, structure.dimension, rng)
            if len(rows) >= min(len(self.names), 3) or (len(rows) and further):
                break
        else:
            raise Unsupported("no small integers meet the assumptions")
        is_dimension = np.isin(self.names, self.dimensions)
        if len(rows):
            distances = (
                np.abs(rows[:, is_dimension] - structure.dimension).sum(1)
                + rng.random(len(rows)) * (structure.dimension - 1) * 0.9
            )
            rows = rows[(rows[:, is_dimension] == rows[distances.argmin(), is_dimension]).all(1)]
        columns = dict(zip(self.names, rows.T, strict=True))
        return Choices({name: int(columns.pop(name)[0]) for name in self.dimensions}, columns)

    def _admitted(self, reach: int, dimension: int, rng: np.random.Generator) -> Floats:
        if not self.names:
            return np.zeros((0, 0))
        spend(300)
        tops = [max(reach, dimension) if name in self.dimensions else reach for name in self.names]
        rows = np.floor(rng.random((_DRAWS, len(tops))) * (np.array(tops) + 1.2) - 0.2) + 0.0
        with FLOATS.active():
            truths = evaluator_at(dict(zip(self.names, rows.T, strict=True)), FLOATS, batch=True).truth(self._facts)
        return np.asarray(rows[np.broadcast_to(truths, len(rows)) == HOLDS])


def _is_plain(fact: Expr) -> bool:
    return not any(isinstance(node, (Binder, Index, Limit, Order)) for node in fact.walk())


def _sizes(problem: Problem) -> Iterator[Expr]:
    """The trees that give the length of some axis."""
    for shape in (*problem.shapes.values(), *(variable.shape for variable in problem.random.values())):
        yield from shape
    for kind in problem.functions.values():
        yield from (size for shape in (*kind.domains, kind.value) for size in shape)
    yield from problem.sets.values()
    laws = (parameter for variable in problem.random.values() for parameter in variable.parameters)
    for node in all_of((problem.claim, *problem.assumptions, *laws)).walk():
        match node:
            case Array(loops):
                yield from (end for loop in loops for end in (loop.start, loop.stop))
            case Member(_, space, sizes) if space not in ("integers", "range"):
                yield from sizes
            case MatrixOp("eye" | "ones", sizes) | MatrixOp("subarray", (_, *sizes)):
                yield from (size for size in sizes if not isinstance(size, Num))
