"""Equations up to a constant, and sets of indices."""

import pytest

from mfproofs.errors import ClaimError, InvalidCertificate
from mfproofs.kernel import replay
from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.printing.latex import to_latex
from mfproofs.provers.decide import decide
from mfproofs.provers.repairs import repairs

QUADRATIC = "sum(x[i]*x[k]*A[i, k] for i in range(n) for k in range(n))"
OTHERS = "x[j]*sum(A[j, k]*x[k] for k in range(n) if k != j)"
SUBSET = "S in subsets(range(n))"


def verdict(*problem):
    return decide(read(*problem), seconds=30).verdict


@pytest.mark.parametrize(
    ("true", "false", "assume"),
    [
        ("log(a*x) == log(x) + const(x)", "log(a*x) == log(x) + const(x, a)", "x > 0, a > 0"),
        ("log(p**(x**2)) == -const(x)*x**2", "log(p**(x**2)) == const(x)*x**2", "0 < p < 1"),
        ("exp(-(x - m)**2) == exp(2*m*x - x**2)/const(x)", "exp(-(x - m)**2) == exp(m*x - x**2)/const(x)", ()),
        ("exp(a)/sum(exp(a)) == const(t)*exp(a)", "exp(a)/sum(exp(a)) == const(t)*exp(2*a)", "a in reals(K)"),
        ("a + b == a + const(t)", "a + a == a + const(t)", "a in reals(K)"),
        (
            f"{QUADRATIC} == A[j, j]*x[j]**2 + 2*{OTHERS} + const(x[j])",
            f"{QUADRATIC} == A[j, j]*x[j]**2 + {OTHERS} + const(x[j])",
            "A in symmetric(n), j in range(n)",
        ),
        ("x[j] + x[0] == x[0] + const(x[0])", "x[k] + x[0] == x[0] + const(x[0])", "j in range(1, 3), k in range(3)"),
        ("len(S) <= n", "len(S) >= 1", SUBSET),
        ("len(S) >= 1", "len(S) >= 2", f"{SUBSET}, j in S"),
        ("sum(i for i in S) >= len(S)", "sum(i for i in S) > len(S)", "S in subsets(range(1, n + 1))"),
        (
            "sum(x[i] for i in S) + sum(x[i] for i in range(n) if i not in S) == sum(x)",
            "sum(x[i] for i in S) <= sum(x)",
            f"{SUBSET}, x in reals(n)",
        ),
    ],
)
def test_a_claim_is_proved_and_its_neighbour_refuted(true, false, assume):
    assert (verdict(true, assume), verdict(false, assume)) == ("proved", "refuted")


def test_a_constant_is_one_number_across_a_gap():
    claim = "atan(x) == -atan(1/x) + const(x)"
    assert verdict(claim, "x > 0") == "proved"
    refutation = decide(read(claim, "x != 0")).refutation
    assert {refutation.point["x"], refutation.point["x1"]} == {"1", "-1"}
    assert to_text(refutation.link) == claim
    assert "x1 in place of x" in refutation.note


def test_a_law_changes_with_the_names_that_vary():
    law = {"X": "Normal(m, var=v)"}
    assert verdict("E((X - c)**2) == (m - c)**2 + const(m, c)", "v > 0", None, law) == "proved"
    assert verdict("E(X) == const(m)", "v > 0", None, law) == "refuted"


def test_a_certificate_holds_for_the_names_that_it_lists_alone():
    certificate = decide(read("log(a*x) == log(x) + const(x)", "x > 0, a > 0")).proof.certificate
    assert to_text(replay(certificate).problem.claim).endswith("const(x)")
    with pytest.raises(InvalidCertificate):
        replay(certificate | {"claim": "log(a*x) == log(x) + const(x, a)"})


@pytest.mark.parametrize(
    ("claim", "latex"),
    [
        ("f == const(x)*g", r"f \propto g \quad (\text{in}\; x)"),
        ("f == g + const(x, y)", r"f = g + \mathrm{const} \quad (\text{in}\; x, y)"),
        ("sum(x[i] for i in S if i > 0) <= len(S)", r"\sum\limits_{i \in S,\; i > 0} x_{i} \le |S|"),
    ],
)
def test_it_prints_as_typed(claim, latex):
    tree = read(claim, SUBSET).claim
    assert (to_text(tree), to_latex(tree)) == (claim, latex)


@pytest.mark.parametrize(
    ("claim", "assume", "mend"),
    [
        ("f <= g + const(x)", (), "for C in reals"),
        ("f == exp(g + const(x))", (), "f == g + const(x)"),
        ("f == g + const()", (), "listing the names"),
        ("x > 0", "f == g + const(x)", "stands once"),
        ("x > 0 or f == const(x)", (), "stands once"),
        ("sum(x) == const(n)", "x in reals(n)", "a size"),
        ("len(x) > 0", "x in reals(n)", "write its size"),
        ("len(S) > 0", "S in subsets(n)", "subsets(range(n))"),
    ],
)
def test_a_slip_gets_its_mend(claim, assume, mend):
    with pytest.raises(ClaimError) as refusal:
        read(claim, assume)
    assert mend in str(refusal.value)


@pytest.mark.parametrize(
    ("claim", "assume", "mended"),
    [
        ("(x - m)**2 == x**2 - 2*m*x + C", (), "(x - m)**2 == x**2 - 2*m*x + const(x)"),
        ("(x - m)**2 == x**2 + 2*m*x + const(x)", (), "(x - m)**2 == x**2 - 2*m*x + const(x)"),
        ("log(a*x) == log(x) + const(x, a)", "a > 0, x > 0", "log(a*x) == log(x) + const(x)"),
        ("max(-exp(x) for x in reals) == 0", (), "sup(-exp(x) for x in reals) == 0"),
        ("sup(a*x - x**2 for x in reals) == a**2/2", (), "sup(a*x - x**2 for x in reals) == a**2/4"),
    ],
)
def test_a_slip_is_repaired(claim, assume, mended):
    problem = read(claim, assume)
    assert mended in [repair.claim for repair in repairs(problem, decide(problem).refutation, 30)]


def test_guarded_sums_are_compared_by_their_terms():
    gap = "max(m[a] for a in range(K)) - m[k]"
    claim = "R == sum(({0})*w[k] for k in range(K) if {0} {1} 0)"
    assume = f"R == sum(({gap})*w[k] for k in range(K))"
    assert verdict(claim.format(gap, ">"), assume) == "proved"
    assert verdict(claim.format(gap, "<"), assume) == "refuted"


def test_nested_sums_are_compared_over_the_shorter_range():
    claim = "sum(x[t, s]**2*w[t] for t in range(n, N) for s in range(t)) <= "
    claim += "sum(sum(x[t, s]**2 for s in range(t)) for t in range({}, N))"
    assume = "n in integers, n >= 1, all(0 <= w[t] <= 1 for t in range(N))"
    assert (verdict(claim.format(0), assume), verdict(claim.format("n + 1"), assume)) == ("proved", "refuted")
