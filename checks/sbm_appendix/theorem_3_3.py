"""Theorem 3.3: where the population iteration goes, with p and q known."""

from functools import partial
from typing import Any

import mfproofs as mf

from . import against_mpmath, orbits, pictures
from .model import BALANCED, ORDERED, RATES, paper
from .proposition_3_1 import lam_bounds
from .proposition_3_2 import alpha_sign
from .stationarity import by_psi

dynamics = paper.result(
    "Theorem 3.3",
    statement="If n·|a| grows for both blocks, one population step brings ψ exponentially close to a vector of zeros "
    "and ones, chosen by the signs of a. Later steps stay there, except that all zeros and all ones alternate "
    "when α₊ < 0.",
    idea="A node's new logit is n·a plus a bounded term, where a depends only on its block. So the sigmoid rounds "
    "each block to 0 or 1, and the n coordinates reduce to two signs. Opposite signs give the true blocks, which "
    "reproduce themselves. Equal signs put all nodes together, and the iteration never separates them again.",
    remark="The conclusion holds for opposite signs always, and for equal signs while |α₊|/α₋ stays away from 0, as it "
    "does for fixed p and q with p + q ≠ 1.",
    assume=["err in reals(n)", "abs(err) <= D"],
    let={
        "g(u)": "sigmoid(u)",
        "blocks(u, v)": "u*(1 + sigma)/2 + v*(1 - sigma)/2",
        "after": "blocks(u, v) + err",
    },
)

equation_5 = dynamics.claim(
    "T33-eq5",
    "4*t*(M @ (psi - 1/2)) == n*drift(zeta1, zeta2, sigma) - 4*t*(p - lam)*(psi - 1/2)",
    assume=BALANCED,
    rests_on=by_psi,
    about="The new logit is n·a + b, and b is bounded.",
)
identity = dynamics.claim("T33-sigmoid-identity", "g(u + b) - g(u) == g(u)*g(u + b)*(exp(b) - 1)*exp(-(u + b))")
delta = dynamics.claim(
    "T33-delta",
    "abs(g(u + b) - g(u)) <= (exp(abs(b)) - 1)*exp(-abs(u))",
    rests_on=[equation_5, identity],
    about="The error δ of (A.6), at u = n·a. Its constant needs t(p − λ) to be bounded.",
)
dynamics.claim("T33-delta-order", "g(n*a + b) - g(n*a) == O(exp(-n*abs(a)), (n, oo))", assume="a != 0")

for case in orbits.CASES:
    dynamics.experiment(
        f"T33-delta-{case.name}",
        f"From block values {case.first} and {case.second}, at p = {case.p} and q = {case.q}, the largest δ is of the "
        "order of exp(−n·min|a|), out to a million nodes.",
        partial(
            mf.measure_rate,
            case.delta,
            "O(exp(-n*m))",
            orbits.SIZES,
            let=case.definitions | {"m": "min(abs(a(1)), abs(a(-1)))"},
            wrong="exp(-1.1*n*m)",
        ),
    )
dynamics.experiment(
    "T33-mpmath",
    "In the iteration written plainly in mpmath, δ is O(exp(−n·min|a|)) from each of these starts, and sbm computes "
    "the same iterates.",
    against_mpmath.rate_and_reference,
)
dynamics.experiment(
    "T33-delta-by-subtraction",
    "For small n, the δ that these experiments compute without cancellation is the plain difference of sigmoids.",
    lambda: mf.compare_values(
        orbits.CASES[0].delta,
        "max(abs(plain(first, 1)), abs(plain(second, -1)))",
        at=[{"n": n} for n in (10, 100, 2000)],
        digits=50,
        let=orbits.CASES[0].definitions
        | {"plain(u, s)": "sigmoid(n*a(s) - 4*t*(p - lam)*(u - 1/2)) - sigmoid(n*a(s))"},
    ),
)
dynamics.erratum(
    "T33-delta0-index",
    printed="g(n*a0 + b) - g(n*a0) == O(exp(-n*a1), (n, oo))",
    corrected="g(n*a0 + b) - g(n*a0) == O(exp(-n*a0), (n, oo))",
    assume=["a0 > 0", "a1 > 0"],
    kind="extraction",
    about="The error of the first step is bounded through a at a later step s, here a1. It must be a at step 0, here "
    "a0.",
)

next_zeta = [
    dynamics.erratum(
        "T33-zeta1",
        printed=mf.Claim("abs(sum(after)/n - ((u if s == 1 else v) + v)/2) <= D", assume="s**2 == 1"),
        corrected="abs(sum(after)/n - (u + v)/2) <= D",
        assume=BALANCED,
        kind="extraction",
        about="In the formula for the next ζ₁, the first subscript reads ±1 and must be +1. Here u and v are the "
        "sigmoids of the two blocks.",
    ),
    dynamics.claim("T33-zeta2", "abs((sigma @ after)/n - (u - v)/2) <= D", assume=BALANCED),
]
indicator = dynamics.erratum(
    "T33-indicator",
    printed=mf.Claim("g(n*a) == 1 + O(g(n*a + 1/n) - g(n*a), (n, oo))", assume="a > 0"),
    corrected="abs(g(u) - (1 if u > 0 else 0)) <= exp(-abs(u))",
    about="The sigmoid is said to be within O(δ) of an indicator, but δ is far smaller when b is small. Here and in "
    "the four cases, δ must be read as its bound exp(−n·min|a|).",
)

mean_square = [
    dynamics.claim(
        "A7-inequality",
        "(after @ after)/n <= u**2 + v**2 + 2*D**2",
        assume=BALANCED,
        about="With u and v the distances of the two sigmoids from their limits.",
    ),
    dynamics.erratum(
        "A7-index",
        printed="limit((g(n*b) - L)**2, n, oo) == ((1 if a > 0 else 0) - L)**2",
        corrected="limit((g(n*b) - L)**2, n, oo) == ((1 if b > 0 else 0) - L)**2",
        assume=["a > 0 > b", "L*(1 - L) == 0"],
        kind="extraction",
        about="In the last line of (A.7), the second block's term has the first block's drift, here a, in place of "
        "its own, here b.",
    ),
    dynamics.erratum(
        "A7-remainder",
        printed="g(n*a)**2 == 1 + O(exp(-n*a)**2, (n, oo))",
        corrected="g(n*a)**2 == 1 + O(exp(-n*a), (n, oo))",
        assume="a > 0",
        about="The last line of (A.7) has a remainder of O(δ²). Once a block's sign has flipped, it is only O(δ).",
    ),
]

cases = [
    dynamics.claim("T33-case1", "drift_at(1, 1, 1) == drift_at(1, 1, -1) == 2*t*alpha_plus"),
    dynamics.claim("T33-case2", "drift_at(0, 0, 1) == drift_at(0, 0, -1) == -2*t*alpha_plus"),
    dynamics.claim("T33-case3", "drift_at(1, 0, 1) == -drift_at(1, 0, -1) == 2*t*alpha_minus > 0"),
    dynamics.claim("T33-case4", "drift_at(0, 1, -1) == -drift_at(0, 1, 1) == 2*t*alpha_minus > 0"),
    dynamics.claim("T33-alpha-zero", "drift(u, v, 1) == -drift(u, v, -1)", assume="p + q == 1"),
    dynamics.claim("T33-cycle", "drift_at(1, 1, 1) < 0 < drift_at(0, 0, 1)", assume="p + q > 1", using=alpha_sign),
]
dynamics.erratum(
    "T33-case1-aside",
    printed="drift_at(1, 1, 1) == -2*t*alpha_plus",
    corrected="drift_at(1, 1, 1) == 2*t*alpha_plus",
    kind="extraction",
    about="The aside in Case 1 has the opposite sign to the line above it. Its exponent needs |α₊|, too.",
)
sign_kept = dynamics.erratum(
    "T33-sign-kept",
    printed=mf.Experiment(
        "With p − q = n^(−1/8) and logits of (2, 1)·log log n after one step, the iteration stays near all ones.",
        lambda: mf.measure_rate(orbits.distance_with_shrinking_gap, "o(1)", [1e8, 1e16, 1e32, 1e64]),
    ),
    corrected=mf.Claim(
        "drift_at(u, v, 1) > 0 and drift_at(u, v, -1) > 0",
        without=[ORDERED, "t", "alpha_plus", "alpha_minus"],
        assume=[
            "t > 0",
            "alpha_plus > 0",
            "alpha_minus > 0",
            "1 - e <= u <= 1",
            "1 - e <= v <= 1",
            "e*(2*alpha_plus + alpha_minus) < alpha_plus",
        ],
    ),
    kind="reconstructed",
    in_statement=True,
    about="An error e = o(1) is said to keep the next signs. It must be small beside α₊/α₋, which tends to 0 when "
    "p and q approach each other. The main text may exclude that.",
)

SPARSE: dict[str, Any] = {"standalone": True, "let": {"p": "rho*a", "q": "rho*b"} | RATES, "assume": "a > b > 0"}
dynamics.claim("T33-sparse-t", "limit(t, rho, 0, '+') == log(a/b)/2", **SPARSE)
sparse_limit = dynamics.claim(
    "T33-sparse-alpha-limit", "limit(alpha_plus/rho, rho, 0, '+') == (a + b)/2 - (a - b)/log(a/b)", **SPARSE
)
dynamics.claim("T33-sparse-upper", "alpha_plus <= p - q", using=lam_bounds)
dynamics.erratum(
    "T33-sparse-alpha",
    printed="limit(n*t*abs(alpha_plus), n, oo) == oo",
    corrected=mf.Claim("limit(alpha_plus/rho, rho, 0, '+') > 0", **SPARSE),
    kind="gap",
    rests_on=sparse_limit,
    about="That nt|α₊| grows is concluded from an upper bound on α₊, which may be 0. For sparse graphs there is a "
    "lower bound too, since the arithmetic mean exceeds the logarithmic mean.",
)

for case in orbits.CASES:
    dynamics.experiment(
        f"T33-orbit-{case.name}",
        f"From block values {case.first} and {case.second}, at p = {case.p} and q = {case.q}, the fourth iterate is "
        f"within Θ(exp(−2nt|α|)) of the block values {case.limit}.",
        partial(
            mf.measure_rate,
            case.distance,
            "Theta(exp(-2*n*t*alpha))",
            orbits.SIZES[1:],
            let=case.definitions | {"alpha": "abs(alpha_plus)" if len(set(case.limit)) == 1 else "alpha_minus"},
            wrong="exp(-2.2*n*t*alpha)",
        ),
    )
induction = dynamics.argument(
    "T33-induction",
    "By induction, each step lands in one of the four cases with an error small enough to keep the signs, so the "
    "bound (A.7) holds at every step.",
    rests_on=[delta, *next_zeta, indicator, *mean_square, *cases, sign_kept],
)

dynamics.figure(
    "Basins of attraction",
    pictures.basins,
    caption="Where the population iteration ends from each start that is constant on blocks, for n = 200 and "
    "p − q = 0.3, with a few orbits. As α₊ passes through zero, the basins of all ones and all zeros close, and then "
    "reopen as a cycle between the two.",
)
dynamics.figure(
    "The error δ against n·|a|",
    pictures.errors,
    caption="Ten starts, in every pattern of signs, fall on one line of slope −1. Below −745, a float is 0.",
)
