import json

import numpy as np
import pytest

import mfproofs as mf


def of_log1p(function, **options):
    return mf.measure_accuracy(function, "log(1 + x)", assume="x > 0", **options)


@pytest.fixture(scope="module")
def careful():
    return of_log1p(lambda x: np.log1p(x))


@pytest.fixture(scope="module")
def naive():
    return of_log1p(lambda x: np.log(1 + x))


def test_a_digit_goes_with_each_power_of_ten(naive, careful):
    digits = {cell.low: cell.digits for cell in naive.cells}
    assert [digits[10.0**-power] for power in (3, 6, 9)] == pytest.approx([13.5, 10.5, 7.5], abs=1)
    assert min(cell.allowed for cell in naive.cells if cell.low > 1e-300) > 15
    assert len(str(careful).splitlines()) == 3 < len(str(naive).splitlines()) < 15


def test_an_ill_conditioned_input_allows_few_digits():
    cells = mf.measure_accuracy(lambda x: np.sin(x), "sin(x)", assume="1e10 < x < 1e11").cells
    assert all(cell.digits > 15 and cell.allowed < 8 for cell in cells)


def test_the_figure_has_a_panel_for_each_input_and_shows_the_cells(naive):
    right = naive.figure().data[0]
    assert list(zip(right.x, right.y, strict=True)) == [(cell.at, cell.digits) for cell in naive.cells]
    both = mf.measure_accuracy(lambda a, b: a - b, "a - b", examples=20).figure()
    assert [axis.title.text for axis in both.select_xaxes()][:2] == ["magnitude of a", "magnitude of b"]


def test_a_record_is_written_once_and_then_catches_a_change_for_the_worse(careful, naive, tmp_path):
    record = tmp_path / "log1p.json"
    with pytest.raises(mf.LessAccurate, match="one was written"):
        careful.assert_no_worse(record)
    text = record.read_text()
    careful.assert_no_worse(record)
    with pytest.raises(mf.LessAccurate, match=r"has 0\.0 digits, and that range had 1[56]"):
        naive.assert_no_worse(record)
    assert record.read_text() == text
    assert len(json.loads(text)["cells"]) == len(careful.cells)


def test_a_loss_that_assert_matches_tolerates_is_caught(careful):
    def slightly_worse(x):
        return np.log1p(x) * (1 + 1e-13 * (3 < x < 5))

    assert mf.assert_matches(slightly_worse, "log(1 + x)", assume="x > 0").verdict == "supported"
    with pytest.raises(mf.LessAccurate, match="in 1 of"):
        of_log1p(slightly_worse).assert_no_worse(careful)
    of_log1p(slightly_worse).assert_no_worse(careful, slack=4)


def test_a_function_that_raises_has_no_digits(careful):
    assert {cell.digits for cell in of_log1p(lambda x: x.missing).cells} == {0}


@pytest.mark.parametrize("options", [{"seed": 1}, {"examples": 50}, {"dtype": np.float32}])
def test_a_record_of_other_inputs_is_refused(careful, options):
    with pytest.raises(mf.ClaimError, match="another formula, type or inputs"):
        of_log1p(lambda x: np.log1p(x), **options).assert_no_worse(careful)


@pytest.mark.parametrize("text", ["", "[]", '{"cells": [{}]}'])
def test_a_damaged_record_is_named_and_kept(careful, tmp_path, text):
    (record := tmp_path / "record.json").write_text(text)
    with pytest.raises(mf.ClaimError, match="no record of accuracy"):
        careful.assert_no_worse(record)
    assert record.read_text() == text
