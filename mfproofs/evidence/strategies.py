"""Hypothesis strategies for inputs that meet some assumptions.

Hypothesis chooses the sizes, the style of the numbers and their seed, and the provers' sampler solves the
assumptions. Every number is exact in the chosen float type. Inequalities hold exactly, and equations to rounding.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import hypothesis
import numpy as np
from hypothesis import strategies as st

from mfproofs.errors import ClaimError, Unsupported
from mfproofs.evidence.precision import MAX_DRAWS, MAX_SEED, checked_count
from mfproofs.evidence.reference import Inputs, is_integer, typed
from mfproofs.language.reader import read
from mfproofs.refutation.sampling.draws import GENERIC, ROUND, VARIED, WILD, Mix, Rows
from mfproofs.refutation.sampling.regions import Region
from mfproofs.refutation.sampling.sizes_and_indices import Layout, Layouts
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import And, Expr, Sym

_LARGEST_INTEGER = 1000
_TRIES = (8, 512)
_SETTINGS = hypothesis.settings(
    phases=[hypothesis.Phase.generate],
    database=None,
    deadline=None,
    suppress_health_check=list(hypothesis.HealthCheck),
    verbosity=hypothesis.Verbosity.quiet,
)
# Hypothesis mixes larger integers from the loaded source files into its choices, which would tie a run to them.
_SEEDS = st.tuples(*[st.integers(0, 63)] * 3)


def inputs(assume: object, let: object = None, *, dtype: Any = np.float64) -> st.SearchStrategy[Inputs]:
    """A strategy for dicts that give each name in the assumptions a value that meets them.

    It has unequal sizes, size 1, ties, large and tiny numbers, and the edges of the domain. It shrinks to the
    smallest sizes and to round numbers.

    >>> point = hypothesis.find(inputs("0 < q < p < 1, w in simplex(K)"), lambda point: point["K"] > 1)
    >>> point["K"], point["w"].shape, bool(point["q"] < point["p"])
    (2, (2,), True)
    """
    precision = float_type(dtype)
    space = InputSpace(read("0", assume, let, statement=False), ())
    points = space.strategy((*_edge_mixes(precision), GENERIC), precision)
    return points.map(lambda point: {name: typed(value, precision) for name, value in point.items()})


def float_type(dtype: Any) -> np.dtype[Any]:
    with suppress(TypeError):
        if np.dtype(dtype) in (np.float16, np.float32, np.float64):
            return np.dtype(dtype)  # type: ignore[no-any-return]
    raise ClaimError(f"dtype is NumPy's float64, float32 or float16, not {dtype!r}.")


class InputSpace:
    """The inputs of some trees, and all that a problem assumes something of."""

    def __init__(self, problem: Problem, trees: Sequence[Expr]) -> None:
        problem = replace(problem, claim=And(tuple(trees)))
        self._regions = []
        for layout in _layouts(Layouts(problem)):
            with suppress(Unsupported):
                region = Region(problem, layout)
                if any(_drawn(region, mix, (0,), np.dtype(float)) is not None for mix in (GENERIC, VARIED, WILD)):
                    self._regions.append(region)
        if not self._regions:
            raise ClaimError(
                "No input was found that meets the assumptions: they may contradict each other, or ask for arrays too "
                "large to draw. Leave a size open, as in `reals(n)`."
            )
        self._regions.sort(key=lambda region: (len(region.variables), region.layout.largest))

    def strategy(self, mixes: Sequence[Mix], dtype: np.dtype[Any]) -> st.SearchStrategy[Inputs]:
        choices = st.sampled_from(self._regions), st.sampled_from(mixes), _SEEDS, st.just(dtype)
        return st.builds(_drawn, *choices).filter(lambda point: point is not None)  # type: ignore[return-value]

    def examples(self, count: int, seed: int, dtype: np.dtype[Any], mixes: Sequence[Mix] = (GENERIC,)) -> list[Inputs]:
        points: list[Inputs] = []

        @hypothesis.seed(seed)
        @hypothesis.settings(_SETTINGS, max_examples=count)
        @hypothesis.given(self.strategy(mixes, dtype))
        def collect(point: Inputs) -> None:
            points.append(point)

        with suppress(hypothesis.errors.Unsatisfiable):
            collect()
        return points

    def rounds(self, count: int, seed: int, dtype: np.dtype[Any]) -> Iterator[tuple[list[Inputs], bool]]:
        """Ordinary inputs and then edge cases, `count` in all, each with whether they are the edge cases."""
        checked_count("examples", count, 10, MAX_DRAWS)
        checked_count("seed", seed, 0, MAX_SEED)
        yield self.examples(count // 5, seed, dtype), False
        yield self.examples(count - count // 5, seed, dtype, _edge_mixes(dtype)), True

    def admits(self, point: Inputs) -> bool:
        """Whether a point that differs from a drawn one only in its real numbers meets the assumptions."""
        for region in self._regions:
            if all(np.array_equal(point[name], value) for name, value in region.layout.values.items()):
                row = np.concatenate([[], *(np.ravel(point[name]) for name in region.layout.shapes)])
                return bool(region.admits(row[None])[0])
        return False


def _edge_mixes(dtype: np.dtype[Any]) -> tuple[Mix, ...]:
    """Round numbers, those at which an exponential saturates or overflows, those near the limit of the digits, and
    those that nearly equal each other."""
    digits = np.finfo(dtype).precision
    saturating, far = Mix((1, 0, 1, 2, 8, 0), min(3.5, digits - 1), 0.1), Mix((1, 0, 1, 4, 4, 2), digits - 1, 0.2)
    clustered = Mix((0, 0, 1, 0, 3, 0), digits / 2, 0.5)
    return ROUND, saturating, saturating, far, far, far, clustered


def _layouts(layouts: Layouts) -> Iterator[Layout]:
    """Equal sizes and unequal ones, up to a size at which the reference is still quick."""
    largest, count, generator = min(5, max(3, 7 - layouts.depth)), len(layouts.sizes), np.random.default_rng(0)
    wanted = [[size] * count for size in range(1, largest + 1)]
    wanted += [
        [1 + (first + way * place) % largest for place in range(count)] for first in range(largest) for way in (1, -1)
    ]
    for sizes in wanted:
        indices = generator.integers(0, max(sizes, default=largest), len(layouts.indices)).tolist()
        if (layout := layouts.near(sizes, indices, generator)) and layout.is_regular:
            yield layout


def _drawn(region: Region, mix: Mix, seed: tuple[int, ...], dtype: np.dtype[Any]) -> Inputs | None:
    generator = np.random.default_rng(seed)
    for tries in _TRIES:
        with np.errstate(all="ignore"):
            rows = _representable(region, region.draw(generator, tries, mix), dtype)
        for row in rows:
            if _is_fair(region, point := _as_inputs(region, row), dtype):
                return point
    return None


def _representable(region: Region, rows: Rows, dtype: np.dtype[Any]) -> Rows:
    if dtype != rows.dtype:
        rows = region.complete(rows.astype(dtype).astype(float))
        rows = rows[region.admits(rows)].astype(dtype).astype(float)
    return rows[region.box.holds(rows).all(1)]  # type: ignore[no-any-return]


def _as_inputs(region: Region, row: Rows) -> Inputs:
    whole = {tree.name.partition("[")[0] for tree in region.constraints.integers if isinstance(tree, Sym)}
    point = {}
    for name, batch in region.batch(row[None]).items():
        value = batch[0] if np.ndim(batch) else batch
        if name in whole or name in region.layout.values:
            value = np.array(value, int) if np.ndim(value) else int(value)
        point[name] = value
    return point


def _is_fair(region: Region, point: Inputs, dtype: np.dtype[Any]) -> bool:
    """Code may loop up to an integer, and may factor a definite matrix."""
    spectra = (np.linalg.eigvalsh(point[name]) for name in region.constraints.definite)
    integers = (point[name] for name in region.layout.shapes if is_integer(point[name]))
    return all(np.all(abs(value) <= _LARGEST_INTEGER) for value in integers) and all(
        spectrum[0] > spectrum[-1] * np.finfo(dtype).eps ** 0.5 for spectrum in spectra
    )
