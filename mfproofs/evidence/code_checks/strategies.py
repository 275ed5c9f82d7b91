"""A Hypothesis strategy for inputs that meet some assumptions.

Hypothesis chooses the sizes, the style of the numbers and their seed, and the sampler solves the assumptions.
"""

from typing import Any

import numpy as np
from hypothesis import strategies as st

from mfproofs.evidence.code_checks.input_space import Inputs, InputSpace, draw, edge_mixes, float_type, typed
from mfproofs.evidence.code_checks.random_stream import StableGenerator
from mfproofs.language.reader import read
from mfproofs.refutation.sampling.draws import GENERIC

# Hypothesis mixes larger integers from the loaded source files into its choices, which would tie a run to them.
_GENERATORS = st.builds(StableGenerator, *[st.integers(0, 63)] * 3)


def inputs(assume: object, let: object = None, *, dtype: Any = np.float64) -> st.SearchStrategy[Inputs]:
    """A strategy for dicts that give each name in the assumptions a value that meets them.

    It has unequal sizes, size 1, ties, large and tiny numbers, and the edges of the domain. It shrinks to the
    smallest sizes and to round numbers.

    >>> import hypothesis
    >>> point = hypothesis.find(inputs("0 < q < p < 1, w in simplex(K)"), lambda point: point["K"] > 1)
    >>> point["K"], point["w"].shape, bool(point["q"] < point["p"])
    (2, (2,), True)
    """
    precision = float_type(dtype)
    regions = st.sampled_from(InputSpace(read("0", assume, let, statement=False), ()).regions)
    mixes = st.sampled_from((*edge_mixes(precision), GENERIC))
    found = st.builds(draw, regions, mixes, st.just(1), _GENERATORS, st.just(precision)).filter(bool)
    return found.map(lambda samples: {name: typed(value, precision) for name, value in samples[0].inputs.items()})
