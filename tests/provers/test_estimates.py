"""Chains of estimates, each beside a false neighbour for which floats reject no estimate."""

import re

import pytest

from mfproofs.budgets import metered
from mfproofs.language.reader import read
from mfproofs.provers.decide import Round, Trial
from mfproofs.provers.methods import ESTIMATING

WORK = 150_000
SQUARE = "A in reals(d, d), B in reals(d, d), C in reals(d, d), D in reals(d, d), x in reals(d), y in reals(d)"
ROWS = "n in integers, n >= 1, X in reals(n + 2, d), Y in reals(n + 2, d), y in reals(d)"
POSITIVE = "n in integers, n >= 1, all(u[i] > 0 @i), all(v[i] > 0 @i)"

# Each claim has `{true|false}` where it differs from its neighbour. `@i` is short for `for i in range(1, n + 1)`.
CLAIMS = {
    "a path of three": ("norm(A - D) <= norm(A - B) + norm(B - C) + norm(C {-|+} D)", SQUARE),
    "a product added and taken away": (
        "norm(A @ B - C @ D) <= norm(A, 2)*norm(B - D) + norm(A - C)*norm({D|D - B}, 2)",
        SQUARE,
    ),
    "an image": ("norm(A @ x - B @ y) <= norm(A, 2)*norm(x - y) + {1|1/4}*norm(A - B, 2)*norm(y)", SQUARE),
    "the norm of a mean": ("norm(sum(X[i] - Y[i] @i)/n) <= sum(norm(X[i] - Y[i]) @i)/{n|(n + 1)}", ROWS),
    "assumed bounds under a sum": (
        "sum(abs(y @ X[i]) @i) <= {n|1}*b*r",
        f"{ROWS}, norm(y) <= b, all(norm(X[i]) <= r @i)",
    ),
    "a telescope": (
        "sum(Y[i] @ y @i) <= norm(X[{1|2}] - y)**2/h + n",
        f"{ROWS}, h > 0, all(Y[i] @ y <= (norm(X[i] - y)**2 - norm(X[i + 1] - y)**2)/h + 1 @i)",
    ),
    "a sum of roots": ("sum(sqrt(u[i]) @i) <= sqrt({n|1}*sum(u[i] @i))", POSITIVE),
    "the log-sum inequality": (
        "sum(u[i]*log(u[i]/v[i]) @i) >= sum(u[i] @i)*log({1|2}*sum(u[i] @i)/sum(v[i] @i))",
        POSITIVE,
    ),
    "a power mean": ("sum(u[i]**(1/q) @i)/n {<=|>=} (sum(u[i] @i)/n)**(1/q)", f"{POSITIVE}, q >= 1"),
    "a maximum in a mean": (
        "sum(u[i]*max(exp(X[i, k]) for k in range(d)) @i) <= sum(sum(u[i]*exp(X[i, k]) @i) for k in range(d))/{1|d}",
        f"{ROWS}, all(u[i] > 0 @i)",
    ),
    "the geometric mean": ("prod(u[i] @i) <= (sum(u[i] @i)/{n|(n + 1)})**n", POSITIVE),
    "a contraction": (
        "abs(sum(u[i]*(a[i] - b[i]) @i)) <= {max|min}(abs(a[i] - b[i]) @i)",
        f"{POSITIVE}, sum(u[i] @i) == 1",
    ),
    "a sample size that is rounded": (
        "2*exp(-{ceil|floor}(log(2/r)/h**2)*h**2) <= r",
        "h > 0, 0 < r < 1",
    ),
    "a logarithm under a sum": ("sum(u[i]*log(u[i]/v[i]) @i) >= sum(u[i]*({1|2} - v[i]/u[i]) @i)", POSITIVE),
    "a contraction for long enough": ("(1 - h)**t <= r", "0 < h < 1, r > 0, t >= 0, t >= log(1/r)/h/{1|2}"),
    "a bound on a norm, and its square": (
        "x @ y + norm(y)**2 <= norm(x)*b + b**2/{1|2}",
        "x in reals(d), y in reals(d), norm(y) <= b",
    ),
    "a bound on a sum of squares": (
        "R <= sqrt({n|1}*log(c))",
        "n in integers, n >= 1, R <= sum(u[i] @i), sum(u[i]**2 @i) <= log(c), c > 1",
    ),
    "a factor inside an inner product": (
        "sum(u[i]*y @ X[i] @i)**2 <= sum(u[i]**2 @i)*sum((y @ X[i])**2 @i)/{1|2}",
        ROWS,
    ),
    "a geometric sum inside another": (
        "sum(u[i]*sum(r**(i - k) for k in range(1, i + 1)) @i) <= sum(u[i] @i)/({1|2} - r)",
        f"{POSITIVE}, 0 < r < 1",
    ),
    "an equation with its matrix on both sides": (
        "norm(A - B, 2) <= norm(C, 2) + norm(D, 2)*norm({B|C}, 2)",
        f"{SQUARE}, A - B == C + D @ B",
    ),
}


def is_proved(claim, assume, is_warned=True):
    claim, assume = (text.replace("@i", "for i in range(1, n + 1)") for text in (claim, assume))
    trial = Trial(read(claim, assume), ())
    if not is_warned:
        points = trial.search.plausible
        trial.search.plausible = lambda goal: "<=" in goal.claim.fields or points(goal)
    with metered():
        trial.play(Round(WORK, 1, first=ESTIMATING), WORK)
    return trial.outcome is not None


@pytest.mark.parametrize("name", CLAIMS)
def test_a_chain_proves_a_claim_and_not_its_neighbour(name):
    true, false = ([re.sub(r"\{(.*?)\|(.*?)\}", side, text) for text in CLAIMS[name]] for side in (r"\1", r"\2"))
    assert is_proved(*true)
    assert not is_proved(*false, is_warned=False)
