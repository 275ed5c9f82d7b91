import numpy as np
import pytest

import mfproofs as mf

FIT = "-sum((x - m)**2)/v - n*log(v)", {}, "x in reals(n), v > 0, n > 1"


def test_a_short_gradient_step_ascends_and_a_long_one_does_not():
    assert mf.assert_ascends(lambda x, c: x - 1.9 * (x - c), "-(x - c)**2").verdict == "supported"
    with pytest.raises(mf.Descent, match="lowers it"):
        mf.assert_ascends(lambda x, c: x - 2.001 * (x - c), "-(x - c)**2")


def test_several_inputs_are_updated_together():
    assert mf.assert_ascends(lambda x, m, v: (x.mean(), (x.var() + v) / 2), *FIT, updates=["m", "v"]).rejected
    with pytest.raises(mf.Descent, match="lowers it"):
        mf.assert_ascends(lambda x: (x.mean(), x.var(ddof=1)), *FIT, updates=["m", "v"])


@pytest.mark.parametrize(
    ("update", "message"),
    [
        (lambda v: -v, "undefined"),
        (lambda v: v * np.nan, "nan"),
        (lambda v: [v, v], "no new value"),
        (lambda v: v.missing, "AttributeError"),
    ],
)
def test_a_step_that_gives_no_next_point_fails(update, message):
    with pytest.raises(mf.Descent, match=message):
        mf.assert_ascends(update, "log(v) - v", assume="v > 0")


@pytest.mark.parametrize(
    ("update", "objective", "message"),
    [
        (lambda x: x, "sum(x)", "nothing was tested"),
        (lambda x: x, "2*x", "one number"),
        (lambda: 1, "sum(x)", "updates="),
    ],
)
def test_bad_input_names_its_cause(update, objective, message):
    with pytest.raises(mf.ClaimError, match=message):
        mf.assert_ascends(update, objective, assume="x in reals(n)", examples=10)
