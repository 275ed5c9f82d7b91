"""Suprema, optimisers and claims that there is a value: proved, refuted and derived."""

import pytest

from mfproofs.errors import ClaimError, Unsupported
from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.provers.decide import decide
from mfproofs.provers.derive import derive
from mfproofs.provers.disproof import is_shown

UNKNOWN = "f in functions(reals), g in functions(reals), h in functions(reals, reals)"


def outcome(*problem):
    return decide(read(*problem), seconds=20)


@pytest.mark.parametrize(
    ("claim", "true", "false", "assume"),
    [
        ("sup(x*y - exp(x) for x in reals) == {}", "y*log(y) - y", "y*log(y)", "y > 0"),
        ("{}(x/(1 + x) for x in reals if x >= 0) == 1", "sup", "max", ()),
        ("argmin((x**2 - a**2)**2 for x in reals{}) == a", " if x > 0", "", "a > 0"),
        ("argmin((x - y)**2/2 + c*abs(x) for x in reals) == {}", "sign(y)*max(abs(y) - c, 0)", "y - c", "c > 0"),
        ("{}sup(a*x - b*x**2 for x in reals) == a**2/(4*b)", "b < 0 or ", "", "b != 0"),
        ("max(p @ x - sum(p*log(p)) for p in simplex(K)) == {}", "log(sum(exp(x)))", "max(x)", "x in reals(K)"),
        (
            "sup(x @ y - x @ A @ x/2 for x in reals(d)) == y @ {} @ y/2",
            "inv(A)",
            "A",
            "A in positive_definite(d), y in reals(d)",
        ),
        ("{}(p @ x for p in simplex(K)) == max(x)", "sup", "max", "x in reals(K)"),
        ("any(all(a*n + {} <= C*n for n in range(1, oo)) for C in reals)", "log(n)", "n*log(n)", ()),
        ("any(all(x/(n + x) <= C/{} for n in range(1, oo) for x in reals if x > 0) for C in reals)", "1", "n", ()),
        ("any(x**2 == {} for x in reals)", "abs(a)", "a", ()),
    ],
)
def test_an_explicit_claim_is_proved_and_its_neighbour_refuted(claim, true, false, assume):
    assert outcome(claim.format(true), assume).verdict == "proved"
    assert outcome(claim.format(false), assume).verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "true", "false", "assume"),
    [
        ("sup(f(x) + g(x) for x in reals) {} sup(f(x) for x in reals) + sup(g(x) for x in reals)", "<=", ">=", ""),
        (
            "inf(sup(h(x, y) for y in reals) for x in reals) {} sup(inf(h(x, y) for x in reals) for y in reals)",
            ">=",
            "<=",
            "",
        ),
        ("argmax(f(x) for x in reals) == {}(log(f(x)) for x in reals)", "argmax", "argmin", ""),
        ("sup(f(x) for x in reals) {} 1", "<=", "<", "all(f(x) < 1 for x in reals)"),
        ("any(f(x) {} for x in reals)", "> sup(f(z) for z in reals) - 1", ">= sup(f(z) for z in reals)", ""),
        ("argmin(f(x)**2 for x in reals) == argmin({} for x in reals)", "abs(f(x))", "f(x)", ""),
        ("p <= exp(-t**2/{})", "2", "1", "t > 0, all(p <= exp(-s*t + s**2/2) for s in reals if s > 0)"),
        ("f(y) {} f(0)", "<=", "<", "y in argmin(f(x) for x in reals)"),
        (
            "any(all({}f(x) <= C for x in reals) for C in reals)",
            "2*",
            "-",
            "any(all(f(x) <= C for x in reals) for C in reals)",
        ),
    ],
)
def test_a_claim_about_unknowns_is_proved_and_its_neighbour_is_not(claim, true, false, assume):
    assumptions = [UNKNOWN, assume] if assume else UNKNOWN
    assert is_shown(read(claim.format(true), assumptions), 200_000)
    assert not is_shown(read(claim.format(false), assumptions), 200_000)


@pytest.mark.parametrize(
    ("claim", "assume", "reason"),
    [
        ("max(-exp(x) for x in reals) <= 0", (), "never attained"),
        ("argmin((x**2 - 1)**2 for x in reals) <= 1", (), "more than one point"),
        ("inf(a*x for x in reals) <= 0", (), "no bound"),
        ("argmin(norm(A @ w)**2 for w in reals(d)) == 0", "A in reals(n, d)", "more than one point"),
    ],
)
def test_a_refutation_says_why_an_extreme_is_undefined(claim, assume, reason):
    assert reason in outcome(claim, assume).refutation.note


def test_an_index_is_the_optimiser_only_if_no_other_ties():
    assert outcome("argmax(x[i] for i in range(n)) >= 0", "x in reals(n)").refutation.point["x"] == ["0", "0"]


@pytest.mark.parametrize(
    ("expression", "assume", "formula"),
    [
        ("argmax(-n/2*log(v) - S/(2*v) for v in reals if v > 0)", "n > 0, S > 0", "S/n"),
        ("argmax(p @ x - sum(p*log(p)) for p in simplex(K))", "x in reals(K)", "exp(x)/sum(exp(x))"),
        ("argmin(x @ A @ x/2 - b @ x for x in reals(d))", "A in positive_definite(d), b in reals(d)", "inv(A) @ b"),
        ("diff(sup(x*y - x**2/2 for x in reals), y)", (), "y"),
    ],
)
def test_derive_solves_for_an_optimiser(expression, assume, formula):
    assert to_text(derive(read(expression, assume, statement=False), 30)) == formula


def test_derive_differentiates_no_formula_that_holds_only_on_one_side():
    formula = derive(read("diff(max(x*y for x in reals if 0 <= x <= 1), y)", "y > 0", statement=False), 30)
    assert to_text(formula) == "1"
    with pytest.raises((Unsupported, ClaimError)):
        derive(read("diff(max(x*y for x in reals if 0 <= x <= 1), y)", "y >= 0, y <= 0", statement=False), 30)


def test_derive_says_why_there_is_no_optimiser():
    with pytest.raises(Unsupported, match="never attained"):
        derive(read("argmin(exp(x) for x in reals)", statement=False))


@pytest.mark.parametrize(
    ("claim", "mend"),
    [
        ("sup(f) > 0", "sup(f(x) for x in reals)"),
        ("argmin((t - 1)**2, t) == 1", "argmin((t - 1)**2 for t in reals)"),
        ("argmax(v) == 0", "argmax(v[i] for i in range(n))"),
        ("inf(x*y, x > 0) == 0", "inf(x*y for x in reals if x > 0)"),
        ("max(f(x), x in reals) > 0", "max(f(x) for x in reals)"),
        ("minimize(f(x)) > 0", "min(f for x in reals)"),
        ("a propto b", "f == const(x)*g"),
        ("a ∝ b", "f == const(x)*g"),
        ("sup(x for x in reals) == oo", "for C in reals"),
    ],
)
def test_a_slip_gets_its_mend(claim, mend):
    with pytest.raises(ClaimError) as refusal:
        read(claim, [UNKNOWN, "v in reals(n)"])
    assert mend in str(refusal.value)


def test_inf_is_infinity_unless_it_is_called():
    assert to_text(read("limit(inf(y**2 for y in reals) + 1/x, x, inf) == 0").claim).endswith("x, oo) == 0")
