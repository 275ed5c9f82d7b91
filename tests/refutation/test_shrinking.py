import numpy as np
import pytest

from mfproofs.heuristics.rounding import heights
from mfproofs.language.reader import read
from mfproofs.refutation.sampling.sampler import Sampler
from mfproofs.refutation.shrinking import rounder_rows


def test_rounder_rows_meet_the_assumptions_and_come_roundest_first():
    rng, row = np.random.default_rng(0), np.array([0.2183, 0.3301, 0.4516, -731.618])
    [region] = Sampler(read("w[0] > y", ["w in simplex(3)", "y < 0"])).of_sizes([1], rng)
    rows = rounder_rows(region, row, rng)
    assert rows[:, :3].sum(1) == pytest.approx(1)
    assert (rows[:, :3] > 0).all()
    assert -1000 in rows[:, 3]
    assert rows[:, 3].max() < 0
    assert list(heights(rows)) == sorted(heights(rows))
    assert heights(rows).max() < heights(row)
