from fractions import Fraction

import pytest

from mfproofs.kernel.goals import Goal
from mfproofs.language.reader import read
from mfproofs.refutation.admissible_points import admissible, plausible
from mfproofs.refutation.confirmation import meets

EVERY = "for i in range(n)"

SATISFIABLE = {
    "a long order": ["0 < a < b < c < d < e < f < g < 1"],
    "a far interval": ["10**40 < a < 2*10**40"],
    "an interval narrower than a float": ["1 < a < 1 + 1/10**30"],
    "a narrow band around a curve": ["a > 3", "exp(a) < b < exp(a) + 1/10**6"],
    "a small disc far away": ["(a - 50)**2 + (b + 70)**2 < 1/10**4"],
    "a small transcendental set": ["(log(a) - 4)**2 + (sinh(b) - 30)**2 < 1/10**3"],
    "a constant": ["log(a) == 1"],
    "an irrational root": ["a**2 == 2", "a < 0"],
    "a circle": ["a**2 + b**2 == 1", "a > b > 0"],
    "two linear equations": ["a + b + c == 7", "a - b == c/3", "c > 0"],
    "a cubic with a rational root": ["a**3 - 2*a**2 + a == 100/27 + 4/9"],
    "integers": ["a in integers", "b in integers", "3*a + 5*b == 101", "a > b > 0"],
    "alternatives": ["a < -1000 or a > 10**5", "b == 7 or b == 11"],
    "a large size": ["n >= 40", f"all(x[i] > i {EVERY})"],
    "related sizes": ["m in integers", "n > 2*m", "m >= 3", f"all(x[i] > 0 {EVERY})"],
    "an increasing array": ["n >= 9", "all(x[i] < x[i + 1] for i in range(n - 1))"],
    "balanced signs": ["n >= 3", f"all(x[i]**2 == 1 {EVERY})", f"sum(x[i] {EVERY}) == 0"],
    "orthogonal vectors": ["x in reals(n)", "y in reals(n)", "x @ y == 0", "sum(y) == 0", "n >= 3", "y @ y > 0"],
    "a unit vector": ["x in reals(n)", "norm(x) == 1", "n >= 2"],
    "doubly stochastic": ["P in simplex(n, n)", "P.T @ ones(n) == ones(n)", "n >= 3"],
    "an orthogonal matrix": ["Q in reals(n, n)", "Q.T @ Q == eye(n)", "n >= 2"],
    "an eigenvector": ["A in symmetric(n)", "x in reals(n)", "A @ x == a*x", "x @ x > 0", "n >= 2"],
    "a definite matrix of trace 1": ["S in positive_definite(n)", "trace(S) == 1", "n >= 2"],
    "a graph with no lone node": ["A in graphs(n)", "A @ ones(n) > 0"],
    "labels as indices": [f"all(g[i] in range(K) {EVERY})", f"all(w[g[i]] > 2 {EVERY})", "K >= 2"],
    "a fixed point of a softmax": [f"all(x[i] == exp(y[i])/sum(exp(y[j]) for j in range(n)) {EVERY})", "n >= 2"],
}


@pytest.mark.parametrize("assume", SATISFIABLE.values(), ids=SATISFIABLE)
def test_a_point_is_found_that_meets_the_assumptions(assume):
    problem = read("z <= z", assume)
    points = admissible(problem, 2)
    assert points
    assert all(meets(problem, point) for point in points)


@pytest.mark.parametrize("assume", [["a > 1", "a < 1"], ["exp(a) < 0"], ["a in integers", "2*a == 7"], ["1/a == 0"]])
def test_no_point_is_found_where_there_is_none(assume):
    assert admissible(read("a <= a", assume), 1) == []


def test_points_cover_every_entry_that_is_read():
    (point,) = admissible(read(f"sum(x[2*i + 1] {EVERY}) <= y[n]", "n == 3"), 1)
    assert (point["n"], len(point["x"]), len(point["y"])) == (3, 6, 4)


def test_a_point_is_found_where_the_claim_reads_too_many_entries():
    problem = read(f"sum(x[i]**2 {EVERY}) >= 0", "n >= 10**6")
    (point,) = admissible(problem, 1)
    assert point == {"n": point["n"]}
    assert meets(problem, point)


def test_equations_hold_exactly():
    for point in admissible(read("z <= z", ["w in simplex(n)", "n >= 3"]), 3):
        assert sum(point["w"]) == Fraction(1)


def is_plausible(claim, assume=()):
    problem = read(claim, assume)
    return plausible(Goal(problem.claim, problem.hypotheses))


@pytest.mark.parametrize(
    ("true", "false", "assume"),
    [
        ("log(a) <= a - 1", "log(a) <= a - 2", ["a > 0"]),
        ("(a + b)**2 - a**2 - 2*a*b - b**2 == 0", "(a + b)**2 - a**2 - b**2 == 0", []),
        (f"sum(x[i]*a {EVERY}) - a == 0", f"sum(x[i]*a {EVERY}) - 1 == 0", [f"sum(x[i] {EVERY}) == 1"]),
        ("exp(3*a)/exp(3*a)**2*exp(3*a) == 1", "exp(3*a)/exp(3*a)**2 == 1", []),
        ("x[j] > 0", "x[j] > 1", ["j in range(n)", f"all(x[i] > 0 {EVERY})"]),
    ],
)
def test_only_a_clear_violation_is_implausible(true, false, assume):
    assert is_plausible(true, assume)
    assert not is_plausible(false, assume)


def test_a_goal_need_not_be_defined_to_be_plausible():
    assert is_plausible("sqrt(a) >= 0")
