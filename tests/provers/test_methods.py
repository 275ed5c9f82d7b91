"""Claims that only one of the rarely used methods proves, so that none is kept without a reason."""

import pytest

ROWS = "all(sum(A[i, j] for j in range(n)) <= c for i in range(n))"

# Each claim has `{}` where it differs from its false neighbour.
CLAIMS = {
    "an impossible case": (
        "diff(sum(abs(x)), x[i]) == {}sign(x[i])",
        "+-",
        ["x in reals(n)", "i in range(n)", "x[i] != 0"],
    ),
    "case split on a few values": ("exp(s*x) == cosh(x) {} s*sinh(x)", "+-", ["s**2 == 1"]),
    "case split on an assumption": ("sin(x)*log(y) == {}", "01", ["x == pi or y == 1", "y > 0"]),
    "entry by entry": ("A @ A == trace(A)*A {} det(A)*eye(2)", "-+", ["A in reals(2, 2)"]),
    "the sums in parts": ("x @ A @ x <= c*(x @ x)/{}", "12", ["A in symmetric(n)", "x in reals(n)", "A >= 0", ROWS]),
}


@pytest.mark.parametrize(("claim", "choices", "assume"), CLAIMS.values(), ids=CLAIMS)
def test_a_claim_is_proved_and_its_false_neighbour_is_not(proves_only, claim, choices, assume):
    proves_only(*map(claim.format, choices), assume)
