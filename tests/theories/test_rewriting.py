"""Functional equations and identities: each is chosen outside the kernel, which checks its use."""

import pytest

from mfproofs.kernel.goals import Goal, Inapplicable
from mfproofs.kernel.rules.theorems import rewriting
from mfproofs.language.reader import read
from mfproofs.side_conditions.citing import about, instance
from mfproofs.side_conditions.scopes import scope_of
from mfproofs.terms.tree import ONE, PI, TRUE, Lambda, Simplifies, Sym, Variable, call, whole

k, n, x, y = map(Sym, "knxy")
TRIPLES = "for i in range(n) for j in range(i + 1, n) for k in range(j + 1, n)"


@pytest.mark.parametrize(
    ("claim", "right", "wrong", "assume"),
    [
        ("sin(3*x) == 3*sin(x) - {}*sin(x)**3", "4", "3", ()),
        ("cos(x + y)*cos(x - y) == cos(x)**2 - {}(y)**2", "sin", "cos", ()),
        ("sin(x + 7*pi/2) == {}cos(x)", "-", "", ()),
        ("cos({}*pi) == (-1)**n", "n", "2*n", "n in integers"),
        ("4*atan(1/5) - atan(1/239) == {}*pi/4", "1", "5", ()),
        ("gamma(x/2)*gamma((x + 1)/2) == 2**({} - x)*sqrt(pi)*gamma(x)", "1", "2", "x > 0"),
        ("gamma(x)*gamma(1 - x) == pi/{}(pi*x)", "sin", "tan", "0 < x < 1/2"),
        ("gamma(-3/2) == {}*sqrt(pi)/3", "4", "-4", ()),
        ("polygamma(2, x + 1) == polygamma(2, x) {} 2/x**3", "+", "-", "x > 0"),
        ("digamma(1/2) == -EulerGamma - {}*log(2)", "2", "1", ()),
        ("factorial(300)/factorial(299) == {}", "300", "299", ()),
        ("floor(x + 3) == floor(x) + {}", "3", "2", ()),
        ("sum(k**2*binomial(n, k)/2**n for k in range(n + 1)) == n*(n + {})/4", "1", "2", ()),
        (
            "{}*sum(x[i]*x[j]*x[k] " + TRIPLES + ") == sum(x)**3 - 3*sum(x)*sum(x**2) + 2*sum(x**3)",
            "6",
            "3",
            "x in reals(n)",
        ),
    ],
)
def test_an_identity_is_told_from_its_neighbour(separates, claim, right, wrong, assume):
    separates(claim.format(right), claim.format(wrong), assume)


def rewrites(term, equation, *facts, form=None):
    form = form or equation.parts(scope_of(facts))[1].right
    try:
        return rewriting(Goal(Simplifies(term, form), facts), scope_of(facts), equation) == ()
    except Inapplicable:
        return False


def test_an_equation_rewrites_only_where_its_hypotheses_hold():
    equation = about("gamma", "of_positive", x=x)
    assert rewrites(call("gamma", x), equation, x > 0)
    assert not rewrites(call("gamma", x), equation, x > -1)


def test_an_equation_rewrites_only_its_left_side_to_its_right_side():
    equation = about("sin", "quarter_turn", x=x)
    assert rewrites(call("sin", PI / 2 + x), equation)
    assert not rewrites(call("sin", x - PI / 2), equation)
    assert not rewrites(call("cos", PI / 2 + x), equation)
    assert not rewrites(call("sin", PI / 2 + x), equation, form=call("sin", x))
    assert not rewrites(call("exp", x), about("exp", "bounds", x=x), form=1 + x)


def test_a_form_is_defined_wherever_the_term_is():
    equation = about("sin", "quarter_turn", x=x * y / y)
    assert rewrites(call("sin", PI / 2 + x), equation, y > 0)
    assert not rewrites(call("sin", PI / 2 + x), equation, y >= 0)


@pytest.mark.parametrize(
    ("total", "is_alike"),
    [
        ("sum(binomial(n, j)*x**j for j in range(n + 1))", True),
        ("sum(binomial(n, j)*x**j for j in range(n))", False),
        ("sum(binomial(n, j)*x**j for j in range(1, n + 1))", False),
        ("sum(binomial(n, j)*x**j for j in range(n + 1) if j > 0)", False),
        ("sum(binomial(n, j)*x**n for j in range(n + 1))", False),
        ("prod(binomial(n, j)*x**j for j in range(n + 1))", False),
    ],
)
def test_a_sum_is_rewritten_only_if_it_has_the_same_range_and_terms(total, is_alike):
    theorem = instance("sums.binomial_theorem", n=n, x=x, y=1, d=1, c=Lambda((Variable(k, TRUE),), ONE))
    assert rewrites(read(total, statement=False).claim, theorem, whole(n), n >= 1, x > 0) == is_alike
