"""Theorem 3.4: the iteration on a sampled graph follows the population's."""

import mfproofs as mf

from . import draws
from .draws import in_probability
from .model import paper
from .theorem_3_3 import delta, equation_5, induction

sample = paper.result(
    "Theorem 3.4",
    statement="If the start is independent of the graph, nρ is at least of the order of log² n, and n·|a| outgrows "
    "both 1 and √(nρ)·Δ·log n, then with high probability the sample iteration behaves as in Theorem 3.3.",
    idea="A node's logit is the population's, of size n·a, plus a sum of n independent centred terms, of size √(nρ). "
    "Bernstein's inequality makes that noise small for all nodes at once, so every sign is the population's. Later "
    "iterates depend on the graph, but lie so close to a fixed vector that the argument can be run on that instead.",
    remark="Three rates inside the proof are false, but the signal outweighs the corrected ones too. The conclusion "
    "holds with a constant in its exponent, and with the caveat of Theorem 3.3.",
    assume=["L in reals(n)", "err in reals(n)", "abs(err) <= D"],
    let={"sample_logit": "4*t*((A - lam*K) @ (psi - 1/2))", "population_logit": "4*t*(M @ (psi - 1/2))"},
)

split = sample.claim(
    "T34-split",
    "sample_logit[i] == population_logit[i] + 4*t*sum((A[i, k] - P[i, k])*(psi[k] - 1/2) for k in range(n) if k != i)",
    rests_on=equation_5,
    about="The last term is the noise n·r of (A.8).",
)
moments = sample.claim(
    "T34-Y-moments",
    "E(Y) == 0 and E(Y**2) == c**2*r*(1 - r) <= c**2*p",
    random={"B": "Bernoulli(r)"},
    let={"Y": "(B - r)*c"},
    assume="0 < r <= p",
    about="One term of the noise, for an edge of probability r and c = ψ[j] − ½.",
)
bounded = sample.claim("T34-Y-moments-range", "abs((e - r)*c) <= abs(c)", assume=["0 <= e <= 1", "0 < r < 1"])
bernstein = sample.experiment(
    "A9",
    "The exact tail of one node's noise lies below the bound (A.9), with Cρ = p and Δ = ½.",
    lambda: mf.tail_bound(
        draws.row_noise,
        "exp(-(s**2/2)/(n*p/4 + s/6))",
        at=[{"n": 100, "p": 0.4, "q": 0.1}, {"n": 2000, "p": 0.02, "q": 0.015}, {"n": 10**5, "p": 0.1, "q": 0.05}],
        level="s",
        wrong="exp(-2*s**2/(n*p/4 + s/6))",
    ),
    rests_on=[moments, bounded],
)
sample.claim(
    "A9-last-line",
    "sum((psi[k] - 1/2)**2 for k in range(n)) <= n*D**2",
    without="abs(err) <= D",
    assume="abs(psi - 1/2) <= D",
    about="With D for Δ. A larger variance only weakens Bernstein's bound.",
)
union = sample.claim(
    "A9-union",
    "limit(n*exp(-(s**2/2)/(c*n + s/3)), n, oo) == 0",
    let={"s": "sqrt(n)*log(n)"},
    assume="c > 0",
    rests_on=bernstein,
    about="n times the bound (A.9) vanishes at the level √n·log n, for a fixed density.",
)
sample.experiment(
    "A9-union-sparse",
    "With ρ = log² n/n, the largest noise is O_P(√(nρ)·log n), by exact binomial tails.",
    lambda: mf.order_in_probability(draws.largest_sparse_noise, "O_P(log(n)**2)", wrong="log(n)"),
    about="The law of the maximum treats the rows, any two of which share one entry, as independent.",
)
dominates = sample.experiment(
    "T34-signal-dominates",
    "From ψ = ½ ± ¼, the largest gap between a sample logit and the population's is o_P(n·|a|).",
    in_probability(draws.noise_over_signal, "o_P(1)", wrong="o_P(1/n)"),
    rests_on=[split, union],
)
delta_hat = sample.erratum(
    "T34-delta-hat",
    printed=mf.Experiment(
        "From ψ = ½ ± ¼, the largest error after one step is O_P(exp(−n·|a|)).",
        in_probability(draws.error_over_population_rate, "O_P(1)"),
    ),
    corrected=mf.Claim(
        "abs(sigmoid(u + b) - sigmoid(u)) <= exp(-(1 - c)*abs(u))", assume=["abs(b) <= c*abs(u)", "0 < c < 1"]
    ),
    using=delta,
    rests_on=dominates,
    in_statement=True,
    about="The sample's error is given the population's rate, exp(−n·|a|). But the noise, here b, is unbounded, "
    "though small beside u = n·a, so it takes a share c of the exponent.",
)

second_split = sample.claim(
    "T34-step2-split",
    "sample_logit == population_logit + 4*t*((A - P) @ (psi - L)) + 4*t*((A - P) @ (L - 1/2))",
    about="At the second step, with L the population's limit. The last two terms are R₁ and R₂.",
)
r2 = sample.erratum(
    "T34-R2",
    printed=mf.Experiment(
        "The largest entry of R₂ is O_P(√(nρ)).",
        lambda: mf.order_in_probability(draws.largest_noise, "O_P(sqrt(n))"),
    ),
    corrected=mf.Experiment(
        "The largest entry of R₂ is O_P(√(nρ·log n)).",
        lambda: mf.order_in_probability(draws.largest_noise, "O_P(sqrt(n*log(n)))", wrong="sqrt(n)"),
    ),
    about="The bound on the largest entry of R₂ lacks a factor of √log n, the price of a maximum over n entries. "
    "Sampled graphs are too small to show it, so the check uses exact binomial tails. It treats the rows, any "
    "two of which share one entry, as independent.",
)
sample.experiment(
    "T34-opnorm",
    "With ρ = log² n/(4n), the operator norm of A − P is O_P(√(nρ)).",
    in_probability(draws.operator_norm, "O_P(log(n))", wrong="log(n)/n**(1/4)", draws=15),
    about="The bound on R₁ that uses it leaves out the bounded factor 4t.",
)
r1 = sample.erratum(
    "T34-R1",
    printed=mf.Experiment(
        "From a start with n·|a| = (log n)/4, which the theorem allows, the largest entry of R₁ is o_P(1).",
        in_probability(draws.first_remainder, "o_P(1)"),
    ),
    corrected=mf.Claim(
        "abs(sum((A[i, k] - R[k])*err[k] for k in range(n))) <= (sum(A[i, k] for k in range(n)) + n*p)*D",
        assume=["R in reals(n)", "0 <= R <= p"],
    ),
    kind="reconstructed",
    about="R₁ is said to be o_P(1), which needs n·|a| ≫ log n; the main text may assume that. Without it, R₁ is still "
    "at most (degree + np) times the largest error, which is o(nρ) and so below the signal. Here R is a row of "
    "P.",
)
below_signal = sample.experiment(
    "T34-R1-below-signal",
    "From that weak start, the largest entry of R₁ is o_P(nρ).",
    in_probability(draws.first_remainder, "o_P(n)", wrong="o_P(1)"),
    rests_on=r1,
)
sample.experiment(
    "T34-induction-runs",
    "From that weak start, three sample steps put every node in its own block.",
    lambda: mf.with_high_probability(draws.recovers, sizes=draws.DENSE_SIZES[1:], draws=30, **draws.DESIGN),
)
sample.argument(
    "T34-induction",
    "The same split bounds the noise at every later step, and the rest is as in Theorem 3.3.",
    rests_on=[induction, delta_hat, second_split, below_signal, r2],
)
