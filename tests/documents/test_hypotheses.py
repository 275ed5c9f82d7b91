"""Steps that are posed again for the provers' sake, and the signs that a step may lack."""

import pytest
from verdicts import assert_separates, last

from mfproofs.documents.deciding.attempts import Attempt
from mfproofs.documents.deciding.posing import Posed
from mfproofs.documents.deciding.restating import restatements
from mfproofs.documents.loading import parse
from mfproofs.documents.steps import steps


@pytest.mark.parametrize(("index", "is_shifted"), [("k", True), ("k - 1", False)])
def test_sums_from_one_are_counted_from_zero_unless_an_index_has_an_offset(index, is_shifted):
    total = rf"\sum_{{k=1}}^K b_{{{index}}}"
    job = steps(parse(rf"So \[ z = {total} \le 1 + ({total})^2 \]"))[-1].job
    assert any(each.from_zero for each in restatements(Attempt(job, Posed(job.goal)))) is is_shifted


def test_a_size_that_is_also_a_number_is_at_least_one():
    mean = r"\frac{\mathbf{1}_n \mathbf{1}_n^\top}{n}"
    assert_separates(rf"So \[ Z = {mean} {mean} = @ {mean} \]", "", "n")


@pytest.mark.parametrize(
    ("text", "needs"),
    [
        (r"So \[ z = (m - 2d) \log(1 + u^2) \le (m - 2d) u^2 \]", ("m - 2 d > 0",)),
        (r"Let $\lambda \ge 0$. So \[ z = -\lambda (s + \lambda)^{-3} < 0 \]", (r"\lambda > 0", "s > 0")),
    ],
)
def test_an_inequality_is_conditional_on_the_signs_that_it_lacks(text, needs):
    decision = last(text).decision
    assert (str(decision.verdict), decision.needs) == ("conditional", needs)


def test_a_factor_on_one_side_alone_is_not_taken_to_be_positive():
    assert "m - 2 d > 0" not in last(r"So \[ z = u^2 \le u^2 + (m - 2d) v^2 \]").decision.needs
