import pytest

from mfproofs.audit.relevance import relevant
from mfproofs.language.reader import read
from mfproofs.language.text import to_text


def kept(claim, assume, **scope):
    return [to_text(assumption) for assumption in relevant(read(claim, assume, **scope)).assumptions]


def test_assumptions_are_followed_from_name_to_name():
    assert kept("a > 0", ["c > 0", "b > c", "a > b", "z > 0"]) == ["c > 0", "b > c", "a > b"]


def test_a_size_does_not_bring_in_the_arrays_of_that_size():
    shared = ["A in graphs(n)", "x in reals(n)", "0 < x < 1", "i in range(n)", "all(y[k] > 0 for k in range(n))"]
    assert kept("n > 0", shared) == []
    assert kept("sum(x) > 0", shared) == ["x in reals(n)", "0 < x < 1"]


def test_a_name_that_stands_for_a_size_stays_an_integer():
    problem = relevant(read("n >= 1", ["A in graphs(n)"]))
    assert problem.inferred
    assert not problem.shapes


@pytest.mark.parametrize(
    "assume",
    [
        ["i in range(n)", "j in range(n)", "i != j"],
        ["i in range(1, n)"],
        ["x in reals(n)", "0 < x < 1", "sum(x) > 1"],
        ["m in integers", "n == 2*m", "m > 0"],
        ["x in simplex(n)", "x < 1"],
        ["x in reals(n)", "x[1] > 0"],
        ["A in graphs(n)", "A[0, 1] == 1"],
    ],
)
def test_whatever_constrains_a_size_is_kept(assume):
    assert kept("n >= 2", assume) == assume


def test_a_definition_goes_with_the_shapes_that_it_needs():
    problem = relevant(read("p > 0", ["u in reals(n)"], {"U": "outer(u, u)", "g(z)": "p*z"}))
    assert [let.name for let in problem.lets] == ["g"]


def test_the_parameters_of_a_law_keep_their_assumptions():
    random = {"X": "Poisson(r)", "Y": "Poisson(s)"}
    assert kept("E(X) > 0", ["r > 0", "s > 0"], random=random) == ["r > 0"]
