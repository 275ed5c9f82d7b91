import pytest

import mfproofs as mf
from mfproofs.audit.relevance import extends, relevant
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


def outcome(claim, assume):
    paper = mf.Paper("On sizes", assume=assume)
    paper.result("Lemma 1").claim("only", claim)
    return mf.check(paper).checks[0]


@pytest.mark.parametrize(
    ("true", "false", "assume"),
    [
        ("i >= 1", "i >= 2", ["i in range(n)", "j in range(i)"]),
        ("m >= 1", "m >= 2", ["m in integers", "j in range(m)"]),
        ("n >= 3", "n >= 4", ["j in range(n - 2)"]),
        ("n >= 2", "n >= 3", ["i in range(n)", "j in range(i)"]),
        ("n >= 2", "n >= 3", ["i in range(n)", "j in range(n)", "i < j"]),
    ],
)
def test_an_assumption_on_another_name_can_bound_this_one(true, false, assume):
    assert [outcome(claim, assume).verdict for claim in (true, false)] == ["proved", "refuted"]


@pytest.mark.parametrize("assume", [["z > 0", "z < 0"], ["j in range(0)"]])
def test_nothing_is_refuted_under_assumptions_that_contradict_each_other(assume):
    assert "contradict each other" in outcome("y >= 2", assume).reason


@pytest.mark.parametrize(
    ("assume", "sizes"),
    [(["S in positive_definite(n)", "S == 1"], [1]), (["A in graphs(n)", "A > 0"], []), (["A in graphs(n)"], [1, 2])],
)
def test_a_point_extends_only_at_a_size_where_the_omitted_assumptions_can_be_met(assume, sizes):
    whole = read("n > 5", assume)
    assert [n for n in (1, 2) if extends({"n": n}, relevant(whole), whole)] == sizes


def test_a_counterexample_that_does_not_extend_gives_way_to_one_that_meets_all():
    check = outcome("n == 1 and y != 7", ["S in positive_definite(n)", "S == 1"])
    assert check.decision.outcome.refutation.point == {"n": 1, "y": "7", "S": [["1"]]}


def test_a_counterexample_leaves_out_the_names_that_have_no_bearing():
    check = outcome("n >= 2", ["A in graphs(n)", "x in reals(n)", "x > 0", "z > 0"])
    assert check.decision.outcome.refutation.point == {"n": 1}


@pytest.mark.parametrize(("factor", "verdict"), [(1, "supported"), (2, "contradicted")])
def test_code_is_contradicted_only_where_all_assumptions_can_be_met(factor, verdict):
    paper = mf.Paper("On sizes", assume=["x in reals(n)", "S in positive_definite(n)", "S == 1"])
    paper.result("Lemma 1").code("only", lambda x: factor * x[0], "sum(x)")
    assert mf.check(paper).checks[0].verdict == verdict
