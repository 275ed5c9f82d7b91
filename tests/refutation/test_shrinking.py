import numpy as np
import pytest

from mfproofs.language.reader import read
from mfproofs.refutation.sampling.sampler import Sampler
from mfproofs.refutation.shrinking import rounder

ROW = np.array([0.2183, 0.3301, 0.4516, -731.618])


@pytest.fixture
def region():
    problem = read("w[0] > y", ["w in simplex(3)", "y < 0"])
    return next(Sampler(problem).of_sizes([1], np.random.default_rng(0)))


def test_a_rounder_row_still_fails_and_meets_the_assumptions(region):
    row = rounder(region, ROW, lambda row: row[3] < -710 and row[:3].min() > 0)
    assert row.tolist() == pytest.approx([1 / 3, 1 / 3, 1 / 3, -1000])


def test_a_row_that_alone_fails_is_kept_after_no_more_calls_than_were_allowed(region):
    calls = []
    assert rounder(region, ROW, calls.append, most=7).tolist() == ROW.tolist()
    assert len(calls) == 7
    assert region.admits(np.array(calls)).all()
