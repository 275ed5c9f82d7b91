"""The one way from a problem to its regions: choose some layouts, and get a region for each that can be sampled."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np

from mfproofs.errors import Unsupported
from mfproofs.refutation.sampling.regions import Region
from mfproofs.refutation.sampling.sizes_and_indices import Layout, Layouts
from mfproofs.terms.problem import Problem


class Sampler:
    """The regions of one problem, each of which is built once. No array is shorter than `shortest`.

    >>> from mfproofs.language.reader import read
    >>> sampler = Sampler(read("x[0] < 1", "x in simplex(n)"))
    >>> [region.variables for region in sampler.of_sizes((1, 2, 2), np.random.default_rng(0))]
    [['x[0]'], ['x[0]', 'x[1]']]
    """

    def __init__(self, problem: Problem, shortest: int = 1) -> None:
        self.problem, self._layouts = problem, Layouts(problem, shortest)
        self._regions: dict[Layout, Region] = {}

    def layouts(self) -> Layouts:
        """A source of layouts that has handed out none yet."""
        return self._layouts.afresh()

    def region(self, layout: Layout) -> Region:
        if layout not in self._regions:
            self._regions[layout] = Region(self.problem, layout)
        return self._regions[layout]

    def regions(self, layouts: Iterable[Layout | None]) -> Iterator[Region]:
        for layout in filter(None, layouts):
            with suppress(Unsupported):
                yield self.region(layout)

    def of_sizes(self, sizes: Iterable[int], rng: np.random.Generator, same_indices_at: int = 0) -> Iterator[Region]:
        """The regions with all sizes near each of these. The indices differ, but at one size they may coincide."""
        layouts = self.layouts()
        return self.regions(layouts.of_size(size, rng, same_indices=size == same_indices_at) for size in sizes)


_latest: list[Sampler] = []


def sampler_of(problem: Problem) -> Sampler:
    """The sampler that the successive searches on one problem share.

    It goes by identity, so that the work which a claim is charged does not depend on the claims before it.
    """
    sampler = next((kept for kept in _latest if kept.problem is problem), None) or Sampler(problem)
    _latest[:] = [sampler]
    return sampler
