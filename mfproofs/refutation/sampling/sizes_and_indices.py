"""The discrete part of a point: its sizes and indices, and the extents of its arrays that follow from them."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from mfproofs.errors import Unsupported
from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.evaluation.numbers.system import HOLDS, LARGEST_INDEX, everywhere
from mfproofs.evaluation.points import evaluate, evaluator_at
from mfproofs.heuristics.trees import index_names, only_where, unconditioned
from mfproofs.language.array_shapes import is_slice
from mfproofs.terms.problem import Problem
from mfproofs.terms.substitution import substitute
from mfproofs.terms.tree import (
    ONE,
    TRUE,
    ZERO,
    Array,
    Assignment,
    At,
    Diff,
    Expr,
    Fold,
    If,
    Index,
    Loop,
    MatrixOp,
    Member,
    Mul,
    Named,
    Num,
    Pow,
    Sym,
    all_of,
    conjuncts,
    negate,
)

_NEARBY = np.arange(-12, 13)
_LONGEST_AXIS = 100_000


@dataclass(frozen=True, eq=False)
class Layout:
    """`values` has the sizes, the indices and the arrays of indices, and `shapes` every other name.

    A layout is irregular if the claim reads a negative index or takes an empty maximum there.
    """

    values: Mapping[str, Any]
    shapes: Mapping[str, tuple[int, ...]]
    largest: int
    is_regular: bool


@dataclass(frozen=True)
class _Read:
    """An integer that some loops compute: an index into an axis of an array, or with no array a bound or a size."""

    loops: tuple[Loop, ...]
    integer: Expr
    array: str | None = None
    axis: int = 0


class Layouts:
    """Makes the layouts of one problem, each at most once. No array is shorter than `shortest`."""

    def __init__(self, problem: Problem, shortest: int = 1) -> None:
        self._problem, self._shortest = problem, shortest
        everything = all_of((problem.claim, *problem.hypotheses))
        in_order = (node.name for node in everything.walk() if isinstance(node, Sym))
        self.names = [name for name in in_order if name in everything.free and name not in problem.random]
        reads = list(dict.fromkeys(_reads(everything, (), set())))
        discrete = {name for read in reads for name in Array(unconditioned(read.loops), read.integer).free}
        facts = [fact for hypothesis in problem.hypotheses for fact in conjuncts(hypothesis)]
        ranged = {fact.element for fact in facts if isinstance(fact, Member) and fact.space == "range"}
        lengths = {name for read in reads if read.array is None for name in read.integer.free}
        scalars = [name for name in self.names if name not in problem.ranks]
        self.sizes = [name for name in scalars if name in discrete & lengths and Sym(name) not in ranged]
        self.indices = [
            name for name in scalars if name not in self.sizes and (name in discrete or Sym(name) in ranged)
        ]
        self._tables = [name for name in self.names if name in discrete and name in problem.ranks]
        self._fixed = {*self.sizes, *self.indices, *self._tables}
        self._facts = [fact for fact in facts if fact.free and fact.free <= self._fixed]
        self._marks = _large_constants(self._facts)
        self._reads: dict[tuple[Loop, ...], list[_Read]] = {}
        for read in reads:
            self._reads.setdefault(self._decidable(read.loops), []).append(read)
        self.depth = _depth(everything, problem.ranks)
        self._known: dict[str, Layout] = {}
        self._made: set[str] = set()

    def afresh(self) -> Self:
        """A copy that will hand out every layout once more, as the same object, without working it out again."""
        other = copy.copy(self)
        other._made = set()
        return other

    def near(self, sizes: Sequence[int], indices: Sequence[int], rng: np.random.Generator) -> Layout | None:
        """A new layout, as close to the wanted sizes and indices as the hypotheses allow."""
        values: dict[str, Any] = {}
        try:
            for name, wanted in zip(self.sizes + self.indices, [*sizes, *indices], strict=True):
                values[name] = self._nearest(name, wanted, values)
            if self._tables:
                values |= self._draw_tables(values, rng)
            if (key := repr(values)) in self._made:
                return None
            self._made.add(key)
            if key not in self._known:
                self._known[key] = self._layout(values)
        except Unsupported:
            return None
        return self._known[key]

    def of_size(self, size: int, rng: np.random.Generator, *, same_indices: bool = False) -> Layout | None:
        """A layout with all sizes near one, whose indices differ as far as they can or are all the last."""
        indices = [size - 1 if same_indices else place % max(size, 1) for place in range(len(self.indices))]
        return self.near([size] * len(self.sizes), indices, rng)

    def at_random(self, largest: int, rng: np.random.Generator) -> Layout | None:
        sizes, indices = rng.integers(1, largest + 1, len(self.sizes)), rng.integers(0, largest, len(self.indices))
        return self.near(sizes.tolist(), indices.tolist(), rng)

    def _layout(self, values: dict[str, Any]) -> Layout:
        shapes, is_regular = self._extents(values)
        largest = max((abs(values[name]) for name in self.sizes), default=1)
        return Layout(values, {name: shapes[name] for name in self.names if name not in values}, largest, is_regular)

    def _nearest(self, name: str, wanted: int, values: Mapping[str, Any]) -> int:
        centres = np.array([wanted, *values.values(), *self._marks, 0, 100, 1000])
        candidates = (centres[:, None] + _NEARBY).ravel()
        facts = [fact for fact in self._facts if name in fact.free and fact.free <= {name, *values}]
        candidates = candidates[np.abs(candidates - wanted - 0.25).argsort()]
        # A nested sum is dear at a large size, which is seldom needed.
        has_folds = any(Fold in fact.kinds for fact in facts)
        for batch in np.split(candidates, [len(_NEARBY)] if has_folds else []):
            with FLOATS.active():
                truths = evaluator_at({**values, name: batch}, FLOATS, batch=True).truth(all_of(facts))
            if len(allowed := batch[np.broadcast_to(truths, batch.shape) == HOLDS]):
                return int(allowed[0])
        raise Unsupported(f"no value of {name} is near")

    def _draw_tables(self, values: Mapping[str, Any], rng: np.random.Generator) -> dict[str, Any]:
        """Values for the arrays whose entries are used as indices."""
        shapes, _ = self._extents(values)
        largest = max((2, *values.values()))
        for top in rng.permutation(np.repeat(np.arange(1, min(largest, 8) + 1), 3)):
            tables = {name: rng.integers(0, top, shapes[name]).tolist() for name in self._tables}
            with FLOATS.active():
                if evaluator_at({**values, **tables}, FLOATS, self._problem).truth(all_of(self._facts)) == HOLDS:
                    return tables
        raise Unsupported("no array of indices was found")

    def _extents(self, values: Mapping[str, Any]) -> tuple[dict[str, tuple[int, ...]], bool]:
        problem, is_regular = self._problem, True
        lengths = {name: [self._shortest] * problem.ranks.get(name, 0) for name in self.names}
        with FLOATS.active():
            here = evaluator_at(values, FLOATS)
            for loops, reads in self._reads.items():
                if not Array(loops, ZERO).free <= values.keys():
                    continue
                inner, _, taken = here.entering(loops)
                known = {*values, *index_names(loops)}
                for read in (read for read in reads if read.integer.free <= known):
                    integers, defined = inner.integers(read.integer)
                    is_regular &= everywhere(np.where(taken == HOLDS, defined, HOLDS))
                    if read.array in lengths:
                        reached = np.where((taken == HOLDS) & (defined == HOLDS), integers, 0)
                        is_regular &= bool(reached.min() >= 0)
                        lengths[read.array][read.axis] = max(lengths[read.array][read.axis], int(reached.max()) + 1)
            for name, shape in problem.shapes.items():
                declared = [here.length(size) for size in shape]
                is_regular &= all(np.less_equal(lengths.get(name, 0), np.maximum(declared, self._shortest)))
                lengths[name] = declared
        if sum(np.prod(shape, dtype=float) for shape in lengths.values()) > _LONGEST_AXIS:
            raise Unsupported("the arrays are too large")
        return {name: tuple(shape) for name, shape in lengths.items()}, is_regular

    def _decidable(self, loops: tuple[Loop, ...]) -> tuple[Loop, ...]:
        """The loops, without the conditions that a layout does not settle."""
        known = self._fixed | index_names(loops)
        return tuple(loop if loop.where.free <= known else only_where(loop, TRUE) for loop in loops)


def _large_constants(facts: Sequence[Expr]) -> list[int]:
    constants = (node for node in all_of(facts).walk() if not node.free and isinstance(node, (Num, Pow, Mul)))
    values = (evaluate(constant, {}, FLOATS) for constant in constants)
    return [int(value) for value in values if _NEARBY[-1] < value < LARGEST_INDEX]


def _guard(test: Expr) -> Loop:
    return Loop(Sym("_guard"), ZERO, ONE, test)


def _reads(node: Expr, loops: tuple[Loop, ...], seen: set[tuple[Expr, tuple[Loop, ...]]]) -> Iterator[_Read]:
    if (node, loops) in seen or node.kinds.isdisjoint((Index, Loop, Member, MatrixOp)):
        return
    seen.add((node, loops))
    parts = [(child, loops) for child in node.children]
    match node:
        case Index(base, indices):
            array = base.name if isinstance(base, Sym) else ""
            yield from (_Read(loops, index, array, axis) for axis, index in enumerate(indices))
        case MatrixOp("subarray", (array, *indices)):
            yield from (
                _Read(loops, end) for index in indices for end in (index.children if is_slice(index) else [index])
            )
        case Member(args=sizes) | MatrixOp("eye" | "ones", sizes):
            yield from (_Read(loops, size) for size in sizes)
        case Fold(_, own, body) | Array(own, body):
            parts = [(body, loops + own)]
            for place, loop in enumerate(own):
                outside = loops + own[:place]
                yield from (_Read(outside, bound) for bound in (loop.start, loop.stop) if bound.free)
                parts += [(loop.start, outside), (loop.stop, outside), (loop.where, outside + unconditioned((loop,)))]
            if isinstance(node, Fold) and node.kind in ("max", "min"):
                yield _Read(loops, Fold("max", own if _is_plain(own) else unconditioned(own), ZERO), "")
        case If(test, then, otherwise):
            parts = [(test, loops), (then, (*loops, _guard(test))), (otherwise, (*loops, _guard(negate(test))))]
        case At((Assignment(variable, value),), body):
            parts = [(substitute(body, {variable.name: value}), loops), (value, loops)]
        case Named(body=body):
            parts = [(body, loops)]
    for part, around in parts:
        yield from _reads(part, around, seen)


def _is_plain(loops: tuple[Loop, ...]) -> bool:
    """Whether the loops' conditions read no array."""
    return all(Index not in loop.where.kinds for loop in loops)


def _depth(everything: Expr, ranks: Mapping[str, int]) -> int:
    """Roughly, the power of the size with which the work of evaluating grows."""
    depths: dict[Expr, int] = {}
    for node in sorted(everything.walk(), key=lambda node: node.size):
        below = max((depths[child] for child in node.children), default=0)
        match node:
            case Fold(_, loops) | Array(loops):
                below += len(loops)
            case Diff(_, Sym(name)):
                below += ranks.get(name, 0)
            case MatrixOp():
                below = max(below, 2)
        depths[node] = below
    return max(depths[everything], *ranks.values(), 0)
