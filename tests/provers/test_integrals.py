"""Integrals: proved, refuted, repaired and derived. Each true claim has a false neighbour."""

import pytest

from mfproofs.errors import ClaimError, Unsupported
from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.provers.decide import decide
from mfproofs.provers.derive import derive
from mfproofs.provers.repairs import repairs

DENSITIES = ["p in functions(reals)", "q in functions(reals)", "density(p)", "density(q)"]
UNKNOWN = ["f in functions(reals)", "g in functions(reals)"]


def verdict(claim, *assumptions):
    return decide(read(claim, assumptions), seconds=30).verdict


@pytest.mark.parametrize(
    ("integral", "value", "assumptions"),
    [
        ("x**3*exp(-a*x**2 + x), x, -oo, oo", "sqrt(pi/a)*exp(1/(4*a))*(1 + 6*a)/(8*a**3)", "a > 0"),
        ("x**2*exp(-x**2), x, 0, t", "sqrt(pi)*erf(t)/4 - t*exp(-t**2)/2", ""),
        ("x**a*exp(-x**c)*log(x), x, 0, oo", "gamma((a + 1)/c)*digamma((a + 1)/c)/c**2", "a > 0, c > 0"),
        ("x**(a - 1)*(y - x)**(b - 1), x, 0, y", "y**(a + b - 1)*beta(a, b)", "a > 0, b > 0, y > 0"),
        ("x**2*exp(-x)/(1 + exp(-x))**2, x, -oo, oo", "pi**2/3", ""),
        ("exp(-a*x - 1/x)/sqrt(x), x, 0, oo", "sqrt(pi/a)*exp(-2*sqrt(a))", "a > 0"),
        ("cos(x)/((x**2 + 1)*(x**2 + 4)), x, 0, oo", "pi*(2*exp(-1) - exp(-2))/12", ""),
        ("sin(a*x)**2/x**2, x, -oo, oo", "pi*abs(a)", ""),
        ("(exp(-a*x) - cos(x))/x, x, 0, oo", "-log(a)", "a > 0"),
        ("1/(1 + x**3), x, 0, 1", "log(2)/3 + pi/sqrt(27)", ""),
        ("log(1 + x)/x, x, 0, 1", "pi**2/12", ""),
        ("sqrt(1 + x**2), x, 0, a", "(a*sqrt(1 + a**2) + asinh(a))/2", ""),
        ("1/(2 + sin(x)), x, 0, 2*pi", "2*pi/sqrt(3)", ""),
        ("abs(x - m)*exp(-x), x, 0, oo", "m - 1 + 2*exp(-m) if m > 0 else 1 - m", ""),
        ("x**(a - 1)*exp(-x), x, y, 0", "-gamma(a)*gammainc(a, y)", "a > 0, y > 0"),
        ("integral(exp(-x - y), y, 0, x), x, 0, oo", "1/2", ""),
        ("sum(w[i]*exp(-(x - w[i])**2) for i in range(n)), x, -oo, oo", "sqrt(pi)*sum(w[i] for i in range(n))", ""),
        ("x @ x*exp(-a*(x @ x)), x, reals(d)", "d/(2*a)*(pi/a)**(d/2)", "a > 0"),
        ("exp(-x @ A @ x), x, reals(d)", "sqrt(pi**d/det(A))", "A in positive_definite(d)"),
    ],
)
def test_a_closed_form_is_proved_and_one_that_is_out_in_the_twentieth_digit_is_refuted(integral, value, assumptions):
    assume = [assumptions] if assumptions else []
    assert verdict(f"integral({integral}) == ({value})", *assume) == "proved"
    assert verdict(f"integral({integral}) == ({value})*(1 + 1/10**20)", *assume) == "refuted"


def test_sympy_proposes_what_no_step_finds():
    integral = "integral(exp(x)*(1 + x*log(x))/x, x, 1, 2)"
    assert verdict(f"{integral} == exp(2)*log(2)") == "proved"
    assert verdict(f"{integral} == exp(2)*log(3)") == "refuted"


@pytest.mark.parametrize(
    ("claim", "assumptions"),
    [
        ("integral(1/x**3, x, -1, 2) == 3/8", ()),
        ("integral(x/(1 + x**2), x, -oo, oo) == 0", ()),
        ("integral(tan(x), x, 0, pi) == 0", ()),
        ("integral(sin(x), x, 0, oo) == 1", ()),
        ("integral(1/(x*log(x)), x, 2, oo) >= 0", ()),
        ("integral(sqrt(x)**2, x, -1, 1) == 0", ()),
        ("integral(exp(-a*(x @ x)), x, reals(d)) > 0", ["a != 0"]),
    ],
)
def test_an_integral_that_does_not_exist_refutes_and_is_never_proved(claim, assumptions, proof_of):
    problem = read(claim, assumptions)
    assert "undefined" in decide(problem, seconds=30).refutation.note
    assert proof_of(problem, 100_000) is None


def test_the_condition_for_convergence_is_a_repair():
    problem = read("integral(exp((a - 3*b)*x), x, 0, oo) == 1/(3*b - a)", ["a > 0", "b > 0", "a != 3*b"])
    found = repairs(problem, decide(problem).refutation, 30)
    assert found[0].assume[-1] in ("3*b > a", "a < 3*b")


@pytest.mark.parametrize(
    ("true", "false", "assumptions"),
    [
        ("integral(exp(-x)/x, x, t, oo) <= exp(-t)/t", "integral(exp(-x)/x, x, t, oo) <= exp(-t)/(t + 1)", ["t > 0"]),
        (
            "integral(exp(-a*x)/(1 + x**2), x, 0, oo) <= 1/a",
            "integral(exp(-a*x)/(1 + x**2), x, 0, oo) >= 1/a",
            ["a > 0"],
        ),
        ("integral(exp(sin(x)), x, 0, 1) < 1.6319", "integral(exp(sin(x)), x, 0, 1) < 1.6318", []),
        ("integral(exp(-x**2)/(1 + x**4), x, 0, oo) > 0.7", "integral(exp(-x**2)/(1 + x**4), x, 0, oo) > 0.72", []),
    ],
)
def test_an_integral_with_no_closed_form_is_bounded(true, false, assumptions):
    assert (verdict(true, *assumptions), verdict(false, *assumptions)) == ("proved", "refuted")


@pytest.mark.parametrize(
    ("true", "false", "assumptions"),
    [
        (
            "integral(f(x)*g(x), x, 0, 1)**2 <= integral(f(x)**2, x, 0, 1)*integral(g(x)**2, x, 0, 1)",
            "integral(f(x)*g(x), x, 0, 1)**2 <= integral(f(x)**2, x, 0, 1)*integral(g(x)**2, x, 0, 1)/2",
            UNKNOWN,
        ),
        (
            "integral(x*diff(f(x), x), x, 0, b) == b*f(b) - integral(f(x), x, 0, b)",
            "integral(x*diff(f(x), x), x, 0, b) == b*f(b) + integral(f(x), x, 0, b)",
            [*UNKNOWN, "differentiable(f)"],
        ),
        (
            "integral(f(a*x), x, 0, oo) == integral(f(x), x, 0, oo)/a",
            "integral(f(a*x), x, 0, oo) == integral(f(x), x, 0, oo)*a",
            [*UNKNOWN, "a > 0"],
        ),
        (
            "integral(f(x), x, 0, 1) + integral(f(x), x, 1, 3) == integral(f(x), x, 0, 3)",
            "integral(f(x), x, 0, 1) + integral(g(x), x, 1, 3) == integral(f(x), x, 0, 3)",
            UNKNOWN,
        ),
        (
            "diff(integral(exp(t*x**2), x, 0, t), t) >= exp(t**3)",
            "diff(integral(exp(t*x**2), x, 0, t), t) == exp(t**3)",
            ["t > 0"],
        ),
    ],
)
def test_integrals_are_related_without_their_values(true, false, assumptions, proves_only):
    proves_only(true, false, assumptions)


def test_a_divergence_between_unknown_densities_is_not_negative():
    divergence = "integral(p(x)*log(p(x)/q(x)), x, -oo, oo)"
    assert verdict(f"{divergence} >= 0", *DENSITIES) == "proved"
    assert verdict(f"{divergence} <= 0", *DENSITIES) == "refuted"


@pytest.mark.parametrize(
    "claim",
    [
        "diff(integral(t**3*exp(-t**2*x), x, 0, oo), t) == integral(diff(t**3*exp(-t**2*x), t), x, 0, oo)",
        "diff(integral(1 if x < t else 0, x, 0, 1), t) == 0",
    ],
)
def test_a_derivative_does_not_pass_into_an_integral_without_its_hypotheses(claim, proof_of):
    assert verdict(claim) == "refuted"
    assert proof_of(read(claim, ["x > t"]), 100_000) is None


@pytest.mark.parametrize(
    ("expression", "assumptions", "formula"),
    [
        ("integral(x**2*exp(-b*x), x, 0, oo)", [], "2/b**3"),
        ("integral(exp(-abs(x - m)), x, 0, oo)", ["m > 0"], "2 - exp(-m)"),
        ("diff(log(integral(exp(t*x - x**2/2), x, -oo, oo)), t)", [], "t"),
    ],
)
def test_a_closed_form_is_derived(expression, assumptions, formula):
    assert to_text(derive(read(expression, assumptions, statement=False), 30)) == formula


def test_derive_says_why_an_integral_has_no_formula():
    with pytest.raises(ClaimError, match="does not exist"):
        derive(read("integral(1/x, x, 0, 1)", statement=False), 30)
    with pytest.raises(Unsupported, match="no closed form"):
        derive(read("integral(floor(x**x), x, 1, 2)", statement=False), 30)
