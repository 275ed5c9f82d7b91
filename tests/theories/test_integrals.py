"""Each entry of the table of integrals, against a quadrature that knows nothing of the table."""

from fractions import Fraction

import numpy as np
import pytest
from flint import arb

from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.evaluation.numbers.system import Gap
from mfproofs.evaluation.points import evaluate
from mfproofs.refutation.confirmation import meets
from mfproofs.refutation.unknowns import has_unknowns
from mfproofs.terms.analysis import Integral, Interval
from mfproofs.terms.functions import exp
from mfproofs.terms.tree import PI, is_call, lift
from mfproofs.theories import library

PROBLEMS = {key: library.statement(f"integrals.{key}").problem for key in library.entries("integrals")}
EXPLICIT = {key: problem for key, problem in PROBLEMS.items() if not has_unknowns(problem)}
ON_INTERVALS = [key for key, problem in EXPLICIT.items() if isinstance(problem.claim.left.measure, Interval)]
VALUES = [Fraction(k, 4) for k in (-9, -5, -4, -3, -2, 0, 3, 4, 5, 6, 7, 8, 10, 12)]
TOLERANCE = 1e-4


def points(problem, count, seed=0):
    """Some that meet the hypotheses. Where those ask for a whole turn, it runs from `a` to `b`."""
    rng, names, found = np.random.default_rng(seed), sorted(problem.claim.free), 0
    for _ in range(3000):
        point = {name: VALUES[rng.integers(len(VALUES))] for name in names}
        if any(PI in hypothesis.walk() for hypothesis in problem.assumptions) and point["c"]:
            point["b"] = point["a"] + 2 * PI / lift(point["c"])
        if meets(problem, point):
            yield point
            if (found := found + 1) == count:
                return


def by_quadrature(integral, point):
    """A wave that dies out slowly is damped far out, which changes its integral by much less than the tolerance."""
    waves = [node for node in integral.walk() if is_call(node, "sin", "cos") and not integral.measure.is_bounded]
    body = integral.body * exp(-((waves[0].args[0] / 80) ** 6)) if waves else integral.body
    ball = evaluate(Integral(integral.measures, body), point, Balls())
    is_sharp = not isinstance(ball, Gap) and arb(ball).rad() < TOLERANCE / 100
    return float(arb(ball).mid()) if is_sharp else evaluate(integral, point, FLOATS)


def agrees(problem, point, factor=1):
    integral, formula = problem.claim.children
    value = factor * float(arb(evaluate(formula, point, Balls())).mid())
    return by_quadrature(integral, point) == pytest.approx(value, rel=TOLERANCE, abs=1e-9)


@pytest.mark.parametrize("key", ON_INTERVALS)
def test_an_entry_agrees_with_quadrature(key):
    assert library.entries("integrals")[key]["source"]
    assert [agrees(PROBLEMS[key], point) for point in points(PROBLEMS[key], 2)] == [True, True]


@pytest.mark.parametrize("key", ["gamma_with_log", "dirichlet", "beta_of_angle", "laplace_of_bessel"])
def test_the_same_comparison_sees_an_error_of_a_thousandth(key):
    assert not all(agrees(PROBLEMS[key], point, 1.001) for point in points(PROBLEMS[key], 2))


@pytest.mark.parametrize("key", [key for key in EXPLICIT if key not in ON_INTERVALS])
def test_an_entry_over_a_space_agrees_with_a_grid_on_the_plane(key):
    problem, axis = PROBLEMS[key], np.arange(-12, 12, 0.25)
    point = {"d": 2, "a": 1.5, "b": [0.5, -1], "p": [2, 3], "Q": [[1, -2], [4, 3]], "A": [[2, 0.5], [0.5, 1]]}
    grid = np.stack(np.meshgrid(axis, axis), -1).reshape(-1, 2)
    integral, formula = problem.claim.children
    batch = {name: np.array([value]) for name, value in point.items()} | {"x": grid}
    total = evaluate(integral.body, batch, FLOATS, problem, batch=True).sum() * 0.25**2
    assert total == pytest.approx(evaluate(formula, point, FLOATS, problem), rel=1e-10)
