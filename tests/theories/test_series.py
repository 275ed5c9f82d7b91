"""The standard series, against the rigorous values that the evaluator finds from their terms alone."""

import random
from fractions import Fraction
from itertools import islice, product

import numpy as np
import pytest
from flint import arb

from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.evaluation.numbers.system import Gap, Truth
from mfproofs.evaluation.points import evaluate
from mfproofs.terms.balls import precision
from mfproofs.terms.tree import all_of
from mfproofs.theories import library

STANDARD = [name for name, entry in library.entries("series").items() if "functions" not in str(entry)]
VALUES = [Fraction(text) for text in ["-3", "-3/2", "-1", "-1/2", "-1/5", "0", "1/3", "1/2", "1", "2", "5/2", "3", "6"]]
"""They lie on and around the ends of every range, so that a hypothesis which allows too much is found out."""


def points(problem, count=6):
    names = sorted(problem.claim.free)
    grid = list(product(VALUES, repeat=len(names)))
    random.Random(0).shuffle(grid)
    candidates = (dict(zip(names, values, strict=True)) for values in grid)
    meets = (each for each in candidates if evaluate(all_of(problem.hypotheses), each, Balls()) is Truth.HOLDS)
    return list(islice(meets, count))


def oscillating_sum(series, point):
    """The mean of many partial sums, for the Fourier series, whose tails have no narrow enclosure."""
    terms = evaluate(series.body, {**{name: [x] for name, x in point.items()}, "k": range(40_000)}, FLOATS, batch=True)
    return arb(np.cumsum(terms)[20_000:].mean(), 2e-4)


@pytest.mark.parametrize("name", STANDARD)
def test_a_standard_series_converges_to_its_value_and_not_to_a_neighbour(name):
    problem = library.statement(f"series.{name}").problem
    series, formula = problem.claim.children
    assert len(points(problem)) >= (3 if problem.claim.free else 1)
    for point in points(problem):
        total, value = (evaluate(side, point, Balls(256)) for side in (series, formula))
        assert total is not Gap.UNDEFINED, point
        with precision(64):
            if total is Gap.UNKNOWN or arb(total).rad() > 1e-4:
                total = oscillating_sum(series, point)
            assert arb(total).overlaps(arb(value)), point
            assert not arb(total).overlaps(value + arb(1) / 1000), point
