from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mfproofs.evaluation.numbers.system import Truth
from mfproofs.evaluation.points import certain_truth
from mfproofs.language.reader import read
from mfproofs.provers.decide import decide
from mfproofs.provers.inequalities.numeric_hints import NumericHints

PAIRS = {
    "a touch at an end": ("atan(x) > x - x**3/3", "atan(x) > x - x**3/4", "x > 0"),
    "a touch inside": ("x*log(x) >= x - 1", "x*log(x) > x - 1", "x > 0"),
    "a touch at both ends": ("sin(x) >= x*(pi - x)/pi", "sin(x) >= x*(pi - x)/3", "0 <= x <= pi"),
    "a hole in the domain": ("sinh(x)/x > 1 + x**2/6", "sinh(x)/x > 1 + x**2/5", "x != 0"),
    "a limit at infinity": ("atan(x) > pi/2 - 1/x", "atan(x) > pi/2 - 0.99/x", "x > 0"),
    "a touch along a diagonal": ("a*log(a/b) >= a - b", "a*log(a/b) >= 1.01*(a - b)", "a > 0, b > 0"),
    "a stationary point in closed form": ("x*y <= exp(y - 1) + x*log(x)", "x*y <= exp(y - 2) + x*log(x)", "x > 0"),
    "a chord": ("log(1 + t*y) >= t*log(1 + y)", "log(1 + t*y) > t*log(1 + y)", "0 <= t <= 1, y > 0"),
    "a tower": ("(1 + 2/x)**x < exp(2)", "(1 + 2/x)**x < 7.389", "x > 0"),
    "a homogeneous mean": (
        "(a - b)/log(a/b) < ((sqrt(a) + sqrt(b))/2)**2",
        "(a - b)/log(a/b) < ((a**(1/4) + b**(1/4))/2)**4",
        "a > b > 0",
    ),
    "a Gaussian tail": ("erfc(x) < exp(-x**2)/(x*sqrt(pi))", "erfc(x) < exp(-x**2)/(2*x)", "x > 0"),
    "a polygamma function": ("polygamma(2, x) < -1/x**2 - 1/x**3", "polygamma(2, x) < -1/x**2 - 2/x**3", "x > 0"),
    "a ratio of gammas": ("gamma(x + 1/2)**2 > (x - 1/2)*gamma(x)**2", "gamma(x + 1/2)**2 > x*gamma(x)**2", "x > 1"),
    "a tight fit on a box": (
        "abs(cos(x) - (1 - 0.4967*x**2 + 0.03705*x**4)) < 0.0012",
        "abs(cos(x) - (1 - 0.4967*x**2 + 0.03705*x**4)) < 0.0009",
        "0 <= x <= pi/2",
    ),
    "a fit closer than floats can see": (
        "abs(cos(x) - (1 - x**2/2 + x**4/24 - x**6/720)) < 9/10**20",
        "abs(cos(x) - (1 - x**2/2 + x**4/24 - x**6/720)) < 8/10**20",
        "abs(x) <= 1/64",
    ),
    "a close fit of a quotient 0/0": (
        "sinh(x)/x - (1 + x**2/6 + x**4/120 + x**6/5040) < 3/10**18",
        "sinh(x)/x - (1 + x**2/6 + x**4/120 + x**6/5040) < 2/10**18",
        "0 < x <= 1/32",
    ),
    "poles that cancel at both ends": (
        "1/sin(x)**2 < 1/x**2 + 1/(pi - x)**2 + 0.233",
        "1/sin(x)**2 < 1/x**2 + 1/(pi - x)**2 + 0.232",
        "0 < x < pi",
    ),
    "a zero of high order": ("atan(sin(x)) > x - x**3/2 + x**5/4", "atan(sin(x)) > x - x**3/2 + x**5/2", "0 < x < 1/2"),
    "a zero at a branch point": (
        "cosh(sqrt(x)) >= 1 + x/2 + x**2/24",
        "cosh(sqrt(x)) >= 1 + x/2 + x**2/23",
        "0 <= x <= 4",
    ),
    "a zero at infinity": (
        "atan(1/sqrt(x)) + atan(1/sqrt(x + 2)) > 2*atan(1/sqrt(x + 1))",
        "atan(1/sqrt(x)) + atan(1/sqrt(x + 2.001)) > 2*atan(1/sqrt(x + 1))",
        "x >= 2",
    ),
    "roots given by equations": (
        "atan(a) + atan(b) < 1.87",
        "atan(a) + atan(b) < 1.86",
        "0 < x < 3, a > 0, a**2 == x, b**3 == 4 - x",
    ),
    "bounds that meet": ("sin(x) >= 2*x/p", "sin(x) >= 2.01*x/p", "pi <= p <= pi, 0 <= x <= p/2"),
    "a damped wave": ("exp(-t)*cos(4*t) > -1/2", "exp(-t)*cos(4*t) > -0.45", "t >= 0"),
    "a multiple angle": ("cos(2*x) + 4*cos(x) >= -3", "cos(2*x) + 4*cos(x) >= -2.99", "x > 0"),
    "integers alone": ("3**n >= 2*n + 1", "3**n > 2*n + 1", "n in integers, n >= 0"),
    "an identity": ("atan(x) + atan((1 - x)/(1 + x)) == pi/4", "atan(x) + atan((1 - x)/(1 + x)) == pi/3", "x > -1"),
}


@pytest.mark.parametrize("kind", PAIRS)
def test_a_true_inequality_is_told_from_its_false_neighbour(separates, kind):
    separates(*PAIRS[kind])


def test_an_identity_by_its_derivative_does_not_cross_a_pole(proof_of):
    claim = "atan(x) + atan((1 - x)/(1 + x)) == pi/4"
    assert proof_of(read(claim, "x != -1"), 200_000) is None


def test_sides_that_cancel_on_an_edge_leave_a_strict_claim_unproved(proof_of):
    assert proof_of(read("(1 - x)**a > 1 - a*x", "0 <= x <= 1, a >= 1"), 200_000) is None


def test_a_proof_by_descent_is_short_and_names_its_anchor():
    steps = [decide(read("atan(x) > x - x**3/3", "x > 0")).proof.explanation]
    for step in steps:
        steps.extend(step.premises)
    assert len(steps) <= 6
    assert any(step.rule == "monotonicity" and "at x = 0" in step.note for step in steps)


TERMS = ["x", "x**2", "1/(1 + x)", "log(1 + x)", "exp(-x)", "atan(x)", "sin(x)", "sqrt(x)", "erf(x)", "x*log(1 + y)"]
DOMAINS = ["x > 0", "0 <= x <= 1", "x >= 1", "0 < x < 3"]


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.sampled_from([-2, -1, 1, 2, 3]), st.sampled_from(TERMS)), min_size=2, max_size=3),
    st.sampled_from([-1, 0, 0, 1]),
    st.sampled_from([">", ">="]),
    st.sampled_from(DOMAINS),
)
def test_an_invented_inequality_proved_without_warnings_holds_at_exact_points(proof_of, terms, constant, op, domain):
    claim = " + ".join(f"({weight})*{term}" for weight, term in terms) + f" {op} {constant}"
    problem = read(claim, [domain, "0 < y <= 1"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(NumericHints, "contradicts", lambda self, statement: False)
        proof = proof_of(problem, 60_000)
    values = [Fraction(k, 8) for k in range(25)] + [Fraction(1, 10**9), 10, 1000]
    points = [{"x": x, "y": y} for x in values for y in (Fraction(1, 1000), 1)]
    for point in points if proof else ():
        if all(certain_truth(fact, point) is Truth.HOLDS for fact in problem.hypotheses):
            assert certain_truth(problem.claim, point) in (Truth.HOLDS, Truth.UNKNOWN), (claim, point)
