"""Series and products are proved, and their false neighbours refuted."""

import pytest

from mfproofs.errors import Unsupported
from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.provers.decide import decide
from mfproofs.provers.derive import derive
from mfproofs.provers.repairs import repairs
from mfproofs.teaching.lines import numbered
from mfproofs.teaching.narration import calculation

REWARDS = ["r in reals(oo)", "0 < g < 1", "all(0 <= r[t] <= 1 for t in range(oo))"]

# Each claim has `{}` where it differs from its false neighbour.
CLOSED_FORMS = [
    ("sum(k**2*x**k for k in range(1, oo)) == x*(1 {} x)/(1 - x)**3", "+-", ["abs(x) < 1"]),
    (
        "sum(p*(1 - p)**(k - 1) for k in range(1, oo) if k > n) == (1 - p)**({})",
        ("n", "n + 1"),
        ["0 < p < 1", "n in range(9)"],
    ),
    ("sum((k + 3)*x**k/factorial(k + 2) for k in range(oo))*x**2 == (x + 1)*exp(x) - {}*x - 1", "21", []),
    ("sum((-4)**k*x**(2*k)/factorial(2*k) for k in range(oo)) == cos({}*x)", "24", []),
    ("sum(binomial(2*k, k)/5**k for k in range(oo)) == sqrt({})", "54", []),
    ("sum(gamma(k)/gamma(k + s + 1) for k in range(1, oo)) == 1/(s*gamma(s + {}))", "12", ["s > 0"]),
    ("sum(k*binomial(n, k)*x**k for k in range(oo)) == n*x*(1 + x)**(n - {})", "10", ["n in range(1, 9)", "x > 0"]),
    ("sum(1/(k*(k + 2)) for k in range(1, oo)) == {}/4", "32", []),
    ("sum((-1)**k/(k**2 + 4) for k in range(oo)) == 1/{} + pi/(4*sinh(2*pi))", "84", []),
    ("sum((2*k - 1)**(-s) for k in range(1, oo)) == (1 {} 2**(-s))*zeta(s)", "-+", ["s > 1"]),
    ("sum(k**(-p) - (k + 2)**(-p) for k in range(1, oo)) == 1 + {}**(-p)", "23", ["p > 0"]),
    ("sum(floor(k/2)/3**k for k in range(oo)) == {}/16", "34", []),
    ("sum(sin(k*t)/2**k for k in range(oo)) == 2*sin(t)/(5 - {}*cos(t))", "43", []),
    ("prod(1 - 1/k**2 for k in range(3, oo)) == {}/3", "21", []),
    ("prod(1 + x**2/k**2 for k in range(1, oo))*pi*x == {}(pi*x)", ("sinh", "cosh"), ["x > 0"]),
]
BOUNDS = [
    ("sum(1/k**2 for k in range(n + {}, oo)) < 1/n", "10", ["n in range(1, 99)"]),
    ("sum(1/(3**k + k) for k in range(oo)) < {}/2", "32", []),
    ("sum(t*g**t for t in range(T)) <= g/(1 - g)**{}", "21", ["0 < g < 1"]),
    ("sum((-1)**k/sqrt(k) for k in range(1, oo))**2 >= {}", "01", []),
]
OF_SEQUENCES = [
    ("sum(g**k*r[k] for k in range(oo)) == r[0] + {}*sum(g**k*r[k + 1] for k in range(oo))", "g1"),
    ("sum(g**k*r[k] for k in range(oo)) - sum(g**k*r[k] for k in range(H)) <= g**({})/(1 - g)", ("H", "H + 1")),
    ("sum(g**k*(r[k] - g*r[k + 1]) for k in range(oo)) == r[{}]", "01"),
]


def verdict(claim, assume=(), seconds=10):
    return decide(read(claim, assume), seconds=seconds).verdict


@pytest.mark.parametrize(("claim", "choices", "assume"), CLOSED_FORMS + BOUNDS)
def test_a_claim_is_proved_and_its_neighbour_refuted(claim, choices, assume):
    assert [verdict(claim.format(choice), assume) for choice in choices] == ["proved", "refuted"]


@pytest.mark.parametrize(("claim", "choices", "assume"), CLOSED_FORMS[:4] + BOUNDS[:1])
def test_the_provers_alone_tell_a_claim_from_its_neighbour(proves_only, claim, choices, assume):
    proves_only(*map(claim.format, choices), assume)


@pytest.mark.parametrize(("claim", "choices"), OF_SEQUENCES)
def test_discounted_sums_of_a_bounded_sequence(proves_only, claim, choices):
    proves_only(*map(claim.format, choices), REWARDS)


@pytest.mark.parametrize(
    ("claim", "enough", "too_little"),
    [
        ("sum(x**k/k for k in range(1, oo)) == -log(1 - x)", "-1 <= x < 1", "x < 1"),
        ("sum(k**(-s) for k in range(1, oo)) == zeta(s)", "s > 1", "0 < s < 1"),
        ("sum(binomial(a, k) for k in range(oo)) == 2**a", "a > -1", "a >= -1"),
    ],
)
def test_convergence_is_part_of_the_claim(claim, enough, too_little):
    assert [verdict(claim, enough), verdict(claim, too_little)] == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("prod(a[k] for k in range(oo)) > 0", ["a in reals(oo)", "all(a[k] > 0 for k in range(oo))"]),
        ("sum(a[k] - a[k + 1] for k in range(oo)) == a[0]", ["a in reals(oo)"]),
        (
            "sum(sum(f(i, j) for j in range(oo)) for i in range(oo))"
            " == sum(sum(f(i, j) for i in range(oo)) for j in range(oo))",
            ["f in functions(reals, reals)"],
        ),
    ],
)
def test_nothing_is_taken_to_exist_but_what_is_written(proof_of, claim, assume):
    assert proof_of(read(claim, assume), 150_000) is None


def test_a_missing_condition_of_convergence_is_the_repair():
    problem = read("sum((2*x)**k for k in range(oo)) == 1/(1 - 2*x)", "x > 0")
    assert repairs(problem, decide(problem).refutation, 20)[0].assume == ("x > 0", "2*x < 1")


def test_a_closed_form_is_derived_only_where_the_series_converges():
    text = "sum(k*x**k for k in range(oo))"
    assert to_text(derive(read(text, ["x in reals(n)", "0 < x < 1"], statement=False))) == "x/(1 - x)**2"
    with pytest.raises(Unsupported, match="unless `x < 1`"):
        derive(read(text, "x > 0", statement=False), 2)


@pytest.mark.parametrize(
    ("claim", "assume"),
    [
        ("sum(sin(k*t)/k for k in range(1, oo)) == pi/2 - t", "0 < t < 2*pi"),
        (
            "limit(sum(q**k*(1 - q) for k in range(oo)), q, 1) == sum(limit(q**k*(1 - q), q, 1) for k in range(oo))",
            "0 < q < 1",
        ),
    ],
)
def test_a_closed_form_refutes_where_the_terms_cannot(claim, assume):
    assert verdict(claim, assume) == "refuted"


def test_a_proof_is_told_with_the_standard_series_that_it_uses():
    problem = read("sum(2*x**k/k for k in range(1, oo)) == -2*log(1 - x)", "0 < x < 1")
    lines = numbered(calculation(problem, decide(problem).proof.certificate))
    assert any("Mercator's series" in link.reason for line in lines for link in line.links)
