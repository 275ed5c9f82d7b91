import hypothesis
import numpy as np
import pytest
from hypothesis import find, given

import mfproofs as mf

MODEL = "0 < q < p < 1, A in graphs(n), tau in simplex(n, K), S in positive_definite(K), k in range(K)"


@given(mf.inputs(MODEL) | mf.inputs(MODEL, dtype=np.float32))
def test_every_input_meets_the_assumptions(point):
    A, tau, S = point["A"], point["tau"], point["S"]
    assert 0 < point["q"] < point["p"] < 1
    assert np.array_equal(A, A.T)
    assert set(A.flat) <= {0, 1}
    assert not A.trace()
    assert tau.shape == (point["n"], point["K"])
    assert tau.min() > 0
    assert np.allclose(tau.sum(1), 1)
    assert np.linalg.eigvalsh(S).min() > 0
    assert point["k"] in range(point["K"])


@pytest.mark.parametrize(
    "wanted",
    [
        lambda point: point["n"] > point["d"] == 1,
        lambda point: point["X"].max() > 750,
        lambda point: point["r"] == 0,
        lambda point: 1 - 1e-6 < point["r"] < 1,
    ],
)
def test_unequal_sizes_saturation_and_edges_are_all_drawn(wanted):
    settings = hypothesis.settings(max_examples=500, phases=[hypothesis.Phase.generate])
    assert wanted(find(mf.inputs("X in reals(n, d), 0 <= r < 1"), wanted, settings=settings))


def test_a_failure_shrinks_to_the_smallest_size():
    assert find(mf.inputs("x in reals(n)"), lambda point: np.ptp(point["x"]) > 0)["n"] == 2


def test_numbers_have_the_type_asked_for():
    assert find(mf.inputs("x in reals(n)", dtype=np.float32), lambda _: True)["x"].dtype == np.float32


def test_assumptions_that_nothing_meets_are_an_error():
    with pytest.raises(mf.ClaimError, match="contradict"):
        mf.inputs("x > y, y > x")
