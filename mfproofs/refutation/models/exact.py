"""From a candidate in floats to exact values of a model's parameters."""

from fractions import Fraction
from typing import Any

import numpy as np

from mfproofs.errors import Unsupported
from mfproofs.evaluation.numbers.system import Gap
from mfproofs.evaluation.numbers.traced import Traced, tree_of
from mfproofs.evaluation.points import Point
from mfproofs.refutation.models.adjustments import Batch
from mfproofs.refutation.models.candidates import Candidates
from mfproofs.terms.tree import Num

_LARGEST_DENOMINATOR = 10**6


def exact(one: Batch, candidates: Candidates, rng: np.random.Generator) -> Point:
    """The short fractions that the floats stand for, with the equations solved again exactly."""
    numbers = Traced(64, lambda _: False)
    fraction = np.frompyfunc(lambda value: Fraction(value).limit_denominator(_LARGEST_DENOMINATOR), 1, 1)
    with numbers.active():
        batch = {name: numbers.convert(fraction(values)) for name, values in one.items()}
        batch = candidates.adjusted(batch, rng, candidates.equations, numbers)
    integers, export = candidates.choices.columns, np.frompyfunc(_exported, 2, 1)
    values = {name: export(entries, name in integers).tolist()[0] for name, entries in batch.items()}
    return {**candidates.choices.dimensions, **values}


def _exported(entry: Any, is_integer: bool) -> Any:
    if isinstance(entry, Gap):
        raise Unsupported("an equation has no solution here")
    tree = tree_of(entry)
    if not isinstance(tree, Num):
        return tree
    return int(tree.value) if is_integer and tree.value.denominator == 1 else tree.value
