import pytest

IDENTITIES = [
    ("(x + y)**3 == x**3 + 3*x*y*(x + y) + y**3", "(x + y)**3 == x**3 + 2*x*y*(x + y) + y**3", ""),
    ("1/(x*(x + 1)) == 1/x - 1/(x + 1)", "1/(x*(x + 1)) == 1/x + 1/(x + 1)", "x > 0"),
    ("log(x**2) == 2*log(abs(x))", "log(x**2) == 2*log(x)", "x != 0"),
    ("log(x/y) == log(-x) - log(-y)", "log(x/y) == log(x) - log(y)", "x < 0, y < 0"),
    ("log(x + sqrt(1 + x**2)) == -log(sqrt(1 + x**2) - x)", "log(x + sqrt(1 + x**2)) == log(sqrt(1 + x**2) - x)", ""),
    ("sqrt(x**2*y) == abs(x)*sqrt(y)", "sqrt(x**2*y) == x*sqrt(y)", "y >= 0"),
    ("sqrt(3 + 2*sqrt(2)) == 1 + sqrt(2)", "sqrt(3 - 2*sqrt(2)) == 1 - sqrt(2)", ""),
    ("(x*y)**a == x**a*y**a", "(x + y)**a == x**a + y**a", "x >= 0, y >= 0, a > 0"),
    ("(-1)**(2*n) == 1", "(-1)**(3*n) == 1", "n in integers"),
    ("exp(x/u)*exp(x/v) == exp(x*(u + v)/(u*v))", "exp(x/u)*exp(x/v) == exp(x/(u + v))", "u > 0, v > 0"),
    ("log(sigmoid(x)) == -softplus(-x)", "log(sigmoid(x)) == -softplus(x)", ""),
    ("cos(3*x) == 4*cos(x)**3 - 3*cos(x)", "cos(3*x) == 4*cos(x)**3 - 3*sin(x)", ""),
    ("cos(x + 2*pi) == cos(-x)", "cos(x + pi) == cos(-x)", ""),
    ("4*atan(1/5) - atan(1/239) == pi/4", "4*atan(1/5) - atan(1/238) == pi/4", ""),
    ("atan(x) + atan(1/x) == -pi/2", "atan(x) + atan(1/x) == pi/2", "x < 0"),
    ("gamma(x + 1) == x*gamma(x)", "gamma(x + 1) == (x + 1)*gamma(x)", "-1 < x < 0"),
    ("gamma(x)*gamma(1 - x) == pi/sin(pi*x)", "gamma(x)*gamma(1 - x) == pi/cos(pi*x)", "0 < x < 1/2"),
    (
        "gamma(v/2)*gamma((v + 1)/2) == 2**(1 - v)*sqrt(pi)*gamma(v)",
        "gamma(v/2)*gamma((v + 1)/2) == 2**(-v)*sqrt(pi)*gamma(v)",
        "v > 0",
    ),
    ("digamma(1/2) == -EulerGamma - log(4)", "digamma(1/2) == -EulerGamma - log(2)", ""),
    (
        "binomial(n, k) == binomial(n - 1, k - 1) + binomial(n - 1, k)",
        "binomial(n, k) == binomial(n - 1, k - 1) + binomial(n, k - 1)",
        "n in integers, k in integers, 1 <= k <= n",
    ),
    ("max(x, y) + min(x, y) == x + y", "max(x, y) - min(x, y) == x - y", ""),
    ("sigmoid(s*z) == (1 + s*tanh(z/2))/2", "sigmoid(s*z) == (1 + tanh(z/2))/2", "s**2 == 1"),
    ("floor(x + 1) == floor(x) + 1", "floor(2*x) == 2*floor(x)", ""),
]

DERIVATIVES = [
    ("diff(x**x, x) == x**x*(log(x) + 1)", "diff(x**x, x) == x*x**(x - 1)", "x > 0"),
    ("diff(x*abs(x), x) == 2*abs(x)", "diff(abs(x), x) == sign(x)", ""),
    ("diff(max(0, 1 - x)**2, x) == -2*max(0, 1 - x)", "diff(max(0, 1 - x), x) <= 0", ""),
    ("diff(x**n, x) == n*x**(n - 1)", "diff(x**(1/2), x) > 0", "n in integers, n >= 1, x >= 0"),
    ("diff(exp(x**2), x, x) == (2 + 4*x**2)*exp(x**2)", "diff(x*abs(x), x, x) == 2*sign(x)", ""),
    ("diff(x - x, x) == 0", "diff(sqrt(x) - sqrt(x), x) == 0", "x >= 0"),
    ("diff(x*y, x) == y", "diff(x*y, x) == 2*x", "x == y"),
]


@pytest.mark.parametrize(("true", "false", "assume"), IDENTITIES + DERIVATIVES)
def test_an_identity_is_told_from_its_neighbour(separates, true, false, assume):
    separates(true, false, assume or ())


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("x == 0 or x/x == 1", "x/x == 1 or x == 0"),
        ("(x*log(abs(x)) if x != 0 else 0)*0 == 0", "x*log(abs(x))*0 == 0"),
        ("xlogy(0, x) == 0", "0*log(x) == 0"),
        ("x**0 == 1", "x**(-1)*x == 1"),
        ("gamma(1 + x**2) > 0", "1/gamma(x)*0 == 0"),
    ],
)
def test_definedness_is_settled_before_cancelling(separates, true, false):
    separates(true, false)
