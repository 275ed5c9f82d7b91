"""Limits and orders from the text to the verdict. Each true claim stands beside a false one."""

from fractions import Fraction

import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from mfproofs.errors import Unsupported
from mfproofs.evaluation.numbers.balls import Balls
from mfproofs.evaluation.numbers.system import Gap
from mfproofs.evaluation.points import evaluate
from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.provers.decide import decide
from mfproofs.provers.derive import derive

WHOLE = "n in integers"

# A claim with a gap, what makes it true there, what makes it false, and the assumptions.
NEIGHBOURS = [
    ("limit((tan(x) - sin(x))/x**3, x, 0) == {}", "1/2", "1/3", ""),
    ("limit(exp(x)*(cos(1/x + exp(-x)) - cos(1/x))*x, x, oo) == {}", "-1", "0", ""),
    ("limit(exp(exp(x + exp(-x)))/exp(exp(x)), x, oo) == {}", "E", "1", ""),
    ("limit(sqrt(x**2 + a*x) + x, x, -oo) == {}", "-a/2", "a/2", ""),
    ("limit((x + 1)*gamma(x), x, -1) == {}", "-1", "1", ""),
    ("limit(n/factorial(n)**(1/n), n, oo) == {}", "E", "2718/1000", WHOLE),
    ('limit(tan(x), x, pi/2, "{}") == oo', "-", "+", ""),
    ("limit(log(exp(t*a) + exp(t*b))/t, t, oo) == {}", "max(a, b)", "a", ""),
    ("limit(((a**t + b**t)/2)**(1/t), t, 0) == {}", "sqrt(a*b)", "(a + b)/2", "a > 0, b > 0"),
    ("limit({}(t*x), t, oo) == sign(x)", "tanh", "atan", ""),
    ("limit((abs(x + h) - abs(x))/{}, h, 0) <= 1", "(1 + h)", "h", ""),
    ("limit((1 + n**-a)**n, n, oo) == {}", "oo", "E", "0 < a < 1"),
    ("limit(floor({}), x, 0) == 0", "cos(x)", "sin(x)", ""),
    ("limit({}*floor(1/x), x, 0) == 1", "x", "abs(x)", ""),
    ("limit({}*cos(1/x), x, 0) == 0", "x", "1", ""),
    ("limit(x*({} + sin(x)), x, oo) == oo", "2", "1", ""),
    ("limit(cos(2*x) + {}*sin(x)**2, x, oo) == 1", "2", "1", ""),
    ("limit(atan(x*sin(x))/{}, x, oo) == 0", "x", "2", ""),
    ("limit(sin(a*x)/x, x, 0) == a and 1/a > {}", "0", "1", "a > 0"),
    ("limit(logdet(eye(n) + t*A)/t, t, 0) == {}*trace(A)", "1", "2", "A in reals(n, n)"),
    ("limit(sin(pi*sqrt(n**2 + n)){}, n, oo) == 1", "**2", "", WHOLE),
    ("limit(cos({}*pi*n), n, oo) == 1", "2", "1", WHOLE),
    ("limit((-1)**n, n, oo) == {}", "1", "-1", f"{WHOLE}, n/2 in integers"),
    ("limit(diff(x**{}*sin(1/x), x), x, 0) == 0", "3", "2", ""),
    ("limit(limit({}/(x + y), y, 0), x, 0) == 1", "x", "y", ""),
    ("limit(x + {}, x, 0) <= x**2", "0", "1", ""),
    ("2 < limit((1 + 1/n)**n, n, oo) < {}", "3", "5/2", ""),
    ("limit(sum(log(1 + t*x[i]) for i in range(n))/t, t, 0) == sum({} for i in range(n))", "x[i]", "x[i]**2", ""),
    ("limit(sum(1/(n + k) for k in range(n)), n, oo) == {}", "log(2)", "1", ""),
    ("limit(sum(r**k for k in range(n)), n, oo) == {}/(1 - r)", "1", "r", "0 < r < 1"),
    ("sum(1/k for k in range(1, n + 1)) == log(n) + EulerGamma + {}(1/n, (n, oo))", "Theta", "o", ""),
    ("sum(1/sqrt(k) for k in range(1, n)) == {}*sqrt(n) + O(1, (n, oo))", "2", "1", ""),
    ("prod(1 - 1/(2*k) for k in range(1, n)) == Theta(n**{}, (n, oo))", "(-1/2)", "-1", ""),
    ("binomial(2*n, n) == 4**n/sqrt(pi*n)*(1 - 1/({}*n)) + O(4**n/n**(5/2), (n, oo))", "8", "9", ""),
    ("binomial(n, floor(n/2)) == Theta(2**n/{}, (n, oo))", "sqrt(n)", "n", WHOLE),
    ("floor(sqrt(n))**2 == n + O({}, (n, oo))", "sqrt(n)", "1", WHOLE),
    ("n*({} + (-1)**n) == Omega(n, (n, oo))", "2", "1", WHOLE),
    ("x**{} == o(x**(22/7), (x, oo))", "pi", "sqrt(10)", ""),
    ("softplus(n*x) == n*max(x, 0) + O(exp(-{}*abs(x)), (n, oo))", "n", "2*n", ""),
    ("log(1 - p + p*exp(t)) == p*t + {}(t**2, (t, 0))", "O", "Theta", "0 <= p <= 1"),
    ("(1 - p)**n == {}(exp(-p*n), (n, oo))", "o", "Omega", "0 < p < 1"),
    ("{}/x == O(a/x, (x, oo))", "a", "1", ""),
]


def outcome(claim, assumptions=()):
    return decide(read(claim, assumptions or ()), seconds=20)


@pytest.mark.parametrize(("claim", "right", "wrong", "assumptions"), NEIGHBOURS)
def test_a_claim_is_proved_and_its_neighbour_refuted(separates, claim, right, wrong, assumptions):
    separates(claim.format(right), claim.format(wrong), assumptions or ())


@pytest.mark.parametrize(
    ("claim", "strict", "loose", "point"),
    [
        ("limit((a*x + 1)/(a*x + 2), x, oo) == 1", ["a != 0"], [], {"a": 0}),
        ("limit(r**n, n, oo) == 0", [WHOLE, "-1 < r < 1"], [WHOLE, "-1 <= r < 1"], {"r": -1}),
        ("(4*p*(1 - p))**n == o(1, (n, oo))", ["0 < p < 1/2"], ["0 < p < 1"], {"p": Fraction(1, 2)}),
        ("sum(k**a for k in range(1, n)) == Theta(n**(a + 1), (n, oo))", ["a > -1"], ["a >= -1"], {"a": -1}),
        ("log(c/3)*n + 1 == Theta(n, (n, oo))", ["c > 3"], ["c > 0"], {"c": 3}),
    ],
)
def test_a_claim_that_fails_at_one_value_is_refuted_there(claim, strict, loose, point):
    assert outcome(claim, strict).verdict == "proved"
    assert {name: Fraction(value) for name, value in outcome(claim, loose).refutation.point.items()} == point


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("log(factorial(n)) == O(n, (n, oo))", "the remainder behaves like n*log(n), and the bound like n."),
        ("sin(x - 1) == O((x - 1)**2, (x, 1))", "the remainder behaves like x - 1, and the bound like (x - 1)**2."),
        ("limit(sin(2*x)/x, x, 0) == 1", "the limit is 2."),
        ("limit(1/x, x, 0) == oo", "There is no limit."),
        ("limit(x*log(x), x, 0) == 0", "from the left, the expression is undefined."),
        ("limit(cos(x), x, oo) == 0", "along 2*pi*k, for whole k, the limit is 1."),
    ],
)
def test_a_refutation_says_what_is_true(claim, words):
    assert words in outcome(claim).refutation.note


@pytest.mark.parametrize(
    ("claim", "assumptions", "reason"),
    [
        ("limit(1/n, n, 0) == oo", WHOLE, "n was not shown to approach its point"),
        ("limit(x + (x*sin(x))**2, x, oo) == oo", "", "may keep oscillating"),
        ("limit(x, x, 0) == 1 or limit(x, x, 0) == 0", "", "only by `and`"),
        ("diff(a + limit(sin(1/x), x, 0), a) == 1", "", "inside a derivative"),
    ],
)
def test_an_undecided_claim_says_what_is_in_the_way(claim, assumptions, reason):
    assert reason in outcome(claim, assumptions).reason


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        ("limit((1 + x/n)**n, n, oo)", "exp(x)"),
        ("limit(x - exp(x), x, oo)", "-oo"),
        ("limit(x**a, x, oo)", "oo if a > 0 else 0 if a < 0 else 1"),
    ],
)
def test_a_limit_is_derived(text, formula):
    assert to_text(derive(read(text, statement=False))) == formula


@pytest.mark.parametrize("text", ["limit(sign(x), x, 0)", "limit(sin(x), x, oo)", "2*limit(x, x, oo)"])
def test_a_limit_that_is_no_number_is_not_derived(text):
    with pytest.raises(Unsupported):
        derive(read(text, statement=False))


def larger(parts):
    names = st.sampled_from(["exp", "sqrt", "abs", "sin", "tanh", "floor", "sigmoid"])
    return st.builds("{}({})".format, names, parts) | st.builds(
        "({} {} {})".format, parts, st.sampled_from("+-*/"), parts
    )


HOLDS_FAR_OUT = {
    "O": lambda size: not size > 1e6,
    "o": lambda size: not size > 1e-3,
    "Omega": lambda size: not size < 1e-6,
}


@settings(max_examples=120)
@given(
    st.recursive(st.sampled_from(["x", "(1/x)", "a", "(a*x)", "x**a", "2"]), larger, max_leaves=4),
    st.sampled_from(sorted(HOLDS_FAR_OUT)),
    st.sampled_from(["1", "x", "1/x"]),
)
def test_an_invented_order_that_is_proved_holds_far_out_at_each_parameter(proof_of, text, kind, bound):
    if proof_of(read(f"{text} == {kind}({bound}, (x, oo))", ["-1 <= a <= 1"]), 100_000):
        ratio = read(f"abs({text})/({bound})", statement=False).claim
        for a in (-1, 0, Fraction(1, 2), 1):
            for x in (10**80, 10**80 + Fraction(5, 3)):
                size = evaluate(ratio, {"a": a, "x": x}, Balls(1024))
                assert size is not Gap.UNDEFINED
                assert size is Gap.UNKNOWN or HOLDS_FAR_OUT[kind](arb(size))
