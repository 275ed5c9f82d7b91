"""Moves that make an assumption hold, by changing a parameter that enters it as a term of its own.

That one idea sets `L` from a curvature, clips a variable to its range, centres a table so that its mean is 0, and runs
a recurrence. Nothing here is believed: the assumptions are evaluated afterwards.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mfproofs.evaluation.evaluator import Evaluator
from mfproofs.evaluation.numbers.system import FAILS, HOLDS
from mfproofs.evaluation.tensors import Tensor, widen
from mfproofs.refutation.models.outcomes import MEAN
from mfproofs.terms.tree import (
    Add,
    And,
    Array,
    Chain,
    Expr,
    Fold,
    Given,
    Index,
    Loop,
    Member,
    Named,
    Neg,
    Rel,
    Sym,
    call,
    eq,
)

Batch: TypeAlias = dict[str, NDArray[Any]]
"""For each name, an array whose first axis runs over the candidates."""

_POSITIONS = "#"
_MOST_TARGETS = 3
_FURTHEST = 250
"""A bound beyond this is not followed, as it likely comes from a far probe of what has no bound."""
_ROUND = 720
"""A bound that is no multiple of one over this gives way to a round number just beyond it."""


class _Target(NamedTuple):
    """An entry of a parameter, which is added to the left side or, with a negative `sign`, taken from it.

    One that stands in a mean is moved at every outcome, which `loops` run over.
    """

    name: str
    indices: tuple[Expr, ...]
    sign: int
    loops: tuple[Loop, ...] = ()

    def read(self, name: str) -> Expr:
        return Index(Sym(name), self.indices) if self.indices else Sym(name)


@dataclass(frozen=True)
class Adjustment:
    loops: tuple[Loop, ...]
    relation: Rel
    targets: tuple[_Target, ...]

    @property
    def is_equation(self) -> bool:
        return self.relation.op == "=="

    def apply(self, here: Evaluator, batch: Batch, rng: np.random.Generator, tight: float = 0) -> str | None:
        """Changes one parameter in the batch, which `here` evaluates, and gives its name if anything was amiss.

        In a share `tight` of the candidates, a parameter that is a bound is made as sharp as it can be.
        """
        target = self.targets[rng.integers(len(self.targets))]
        numbers, old = here.numbers, batch[target.name]
        numbering = Tensor(numbers.convert(np.arange(old.size).reshape(old.shape)), old.shape[1:])
        loops = (*self.loops, *(loop for loop in target.loops if loop not in self.loops))
        inner, _, taken = here.binding(_POSITIONS, numbering).entering(loops)
        trees = self.relation.left - self.relation.right, self._solution(target), target.read(_POSITIONS)
        (gap, new, places), shape = inner.aligned(trees)
        places, is_entry = numbers.integers(places)
        is_tight = widen(rng.random(len(old)) < tight * self._is_bound(target), len(shape))
        is_amiss = ((numbers.compare(self.relation.op, gap) == FAILS) | is_tight) & (is_entry == HOLDS)
        is_amiss, new, places = np.broadcast_arrays(is_amiss & (widen(taken, len(shape)) == HOLDS), new, places)
        if not is_amiss.any():
            return None
        is_amiss = is_amiss if self.is_equation else is_amiss & (np.abs(new) < _FURTHEST)
        changed, new, places = old.flatten(), new[is_amiss], places[is_amiss]
        if self.is_equation:
            changed[places] = new
        else:
            upward = (self.relation.op in (">", ">=")) == (target.sign > 0)
            beyond = self._beyond(new if upward else -new, rng)
            changed[places] = beyond if upward else -beyond
            (np.maximum if upward else np.minimum).at(changed, places, beyond if upward else -beyond)
        batch[target.name] = changed.reshape(old.shape)
        return target.name

    def _is_bound(self, target: _Target) -> bool:
        sides = self.relation.children
        return (
            self.relation.op in ("<=", ">=") and target.read(target.name) in sides and all(each.free for each in sides)
        )

    def _solution(self, target: _Target) -> Expr:
        entry, (left, right) = target.read(target.name), self.relation.children
        if entry in (left, right):
            return right if entry is left else left
        return entry - (left - right if target.sign > 0 else right - left)

    def _beyond(self, bounds: NDArray[np.float64], rng: np.random.Generator) -> NDArray[np.float64]:
        """Round numbers that are at least these, and greater if the relation is strict."""
        is_round = np.abs(bounds * _ROUND - np.rint(bounds * _ROUND)) < 1e-9
        bounds = np.where(is_round, bounds, np.ceil(bounds * 16) / 16)
        if self.relation.op in ("<=", ">="):
            return bounds
        shares = rng.choice([1, 1, 1 / 2, 1 / 2, 1 / 4], len(bounds))
        return np.asarray(bounds + shares * np.where(bounds < 0, -bounds / 2, 1))


def adjustments(
    statements: Iterable[Expr], names: Collection[str], derived: Collection[str], integers: Collection[str]
) -> list[Adjustment]:
    """Those that change only `names`. An equation changes one parameter, and if it can one that no other does.

    The parameters that are `derived` by a recurrence are changed first of all, and `integers` only by equations.
    """
    found, solved = list[Adjustment](), set[str]()
    for loops, relation in (pair for statement in statements for pair in _relations(statement, ())):
        targets = [*_targets(relation.left, 1), *_targets(relation.right, -1)]
        targets = [
            target
            for target in targets
            if target.name in names and (relation.op == "==" or target.name not in integers)
        ]
        if relation.op == "==":
            sides = relation.children
            targets.sort(
                key=lambda each: (each.read(each.name) not in sides, each.name not in derived, each.name in solved)
            )
            targets = targets[:1]
            solved.update(target.name for target in targets)
        if targets:
            found.append(Adjustment(loops, relation, tuple(targets[-_MOST_TARGETS:])))
    return found


def _relations(statement: Expr, loops: tuple[Loop, ...]) -> Iterator[tuple[tuple[Loop, ...], Rel]]:
    match statement:
        case And(parts) | Chain(parts):
            for part in parts:
                yield from _relations(part, loops)
        case Fold("all", own, body):
            yield from _relations(body, loops + own)
        case Rel(op) if op != "!=":
            yield loops, statement
        case Member(element, "integers" | "range", ends):
            yield loops, eq(element, call("floor", element))
            if ends:
                yield from ((loops, element >= ends[0]), (loops, element <= ends[1] - 1))


def _targets(side: Expr, sign: int) -> Iterator[_Target]:
    match side:
        case Sym(name):
            yield _Target(name, (), sign)
        case Index(base, indices):
            if isinstance(base, (Sym, Index)):
                yield from (each._replace(indices=each.indices + indices) for each in _targets(base, sign))
        case Add(terms):
            for term in terms:
                yield from _targets(term, sign)
        case Neg(operand):
            yield from _targets(operand, -sign)
        case Named(name, _, (Array(loops, integrand),)) if name == MEAN:
            yield from (each._replace(loops=loops) for each in _targets(integrand, sign))
        case Named(body=body) | Given(_, body):
            yield from _targets(body, sign)
