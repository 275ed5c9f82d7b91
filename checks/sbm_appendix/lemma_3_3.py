"""Lemma 3.3: with p and q estimated, an informative start finds the blocks."""

import mfproofs as mf

from . import draws
from .draws import in_probability
from .lemma_3_2 import logit, near
from .model import BLOCK_START, SUMMARISED, paper
from .proposition_3_7 import summaries
from .theorem_3_4 import union

recovery = paper.result(
    "Lemma 3.3",
    statement="Let the start have means μ₁ and μ₂ on the two blocks. If their gap is more than twice |μ₁ + μ₂ − 1|, "
    "with room for the noise, and above (ρ·log n/(n(p − q)²))^(1/3), then one step with p and q estimated finds the "
    "blocks up to exp(−Ω(log n)).",
    idea="A start that leans toward the blocks makes the estimate of p exceed that of q, by about the square of its "
    "lean. That sets t. The vote that separates the blocks is one more factor of the lean, so the logits are about n "
    "times its cube, which is where the cube root comes from.",
    remark="Several steps are false as printed, but the margin at the end of the proof needs none of them, and it "
    "gives the conclusion alone.",
    let={
        "lean": "mu1 - mu2",
        "bias": "mu1 + mu2 - 1",
        # T and L are the values of t and lambda at the estimates.
        "kappa1": "4*T*((mu1 + mu2)/2 - 1/2)*((p + q)/2 - L)",
        "kappa2": "4*T*((mu1 - mu2)/2)*(p - q)/2",
        "threshold": "(p*log(n)/(n*(p - q)**2))**(1/3)",
    },
)

recovery.claim(
    "A21-p",
    "(p + q)/2 + shift_p"
    " == p - (p - q)*((zeta1**2 + (1 - zeta1)**2)/2 - zeta2**2)/(zeta1**2 + (1 - zeta1)**2 - x/n**2)",
    rests_on=summaries,
    **SUMMARISED,
)
recovery.claim(
    "A21-q",
    "(p + q)/2 - shift_q == q + (p - q)*(zeta1*(1 - zeta1) - zeta2**2 - y/n**2)/(2*zeta1*(1 - zeta1) - y/n**2)",
    rests_on=summaries,
    **SUMMARISED,
)
recovery.claim("L33-eps-below-mean", "shift_p < (p + q)/2 and shift_q < (p + q)/2", rests_on=summaries, **SUMMARISED)
sign = recovery.erratum(
    "L33-eps-sign",
    printed="shift_p == -2*(p - q)*z**2 + O(1/n, (n, oo))",
    corrected="shift_p == 2*(p - q)*z**2 + O(1/n, (n, oo))",
    let=BLOCK_START,
    assume="0 < z < 1/2",
    kind="extraction",
    about="The leading term of ε has a minus sign in the text, and must be positive. Here the start is ½ ± z on the "
    "two blocks.",
)
size = recovery.erratum(
    "L33-eps-max",
    printed=mf.Claim(
        "max(abs(shift_p), abs(shift_q)) == (p - q)/2 + O(1/n, (n, oo))", let=BLOCK_START, assume="0 < z < 1/2"
    ),
    corrected=mf.Claim("-alpha_minus <= shift_p <= alpha_minus and 0 <= shift_q <= alpha_minus", **SUMMARISED),
    rests_on=summaries,
    harmless=True,
    about="The larger of |ε₁| and |ε₂| is said to equal (p − q)/2. That is only an upper bound, attained by a start "
    "that is already exact.",
)
t_order = recovery.claim(
    "L33-t-order",
    "(logit(a + 2*d*z**2) - logit(a - 2*d*z**2))/2 == Theta(d*z**2/a, (z, 0))",
    assume=["0 < a < 1", "d > 0", "z > 0"],
    rests_on=sign,
    about="With a = (p + q)/2, d = p − q and z = ζ₂.",
)
recovery.erratum(
    "L33-zeta2",
    printed="threshold**2 == Omega(1, (n, oo))",
    corrected="threshold**2 == Theta((log(n)/n)**(2/3), (n, oo))",
    kind="reconstructed",
    harmless=True,
    about="The hypothesis is said to keep ζ₂² and t away from 0, but at its threshold both vanish. That is harmless, "
    "since t multiplies the signal and the noise alike. The main text may assume more.",
)

recovery.claim(
    "L33-kappa-sum",
    "kappa1 + s*kappa2 == 4*T*(bias/2*((p + q)/2 - L) + s*lean*(p - q)/4)",
    about="For s = ±1, with ζ₁ and ζ₂ at their means.",
)
noise = recovery.experiment(
    "L33-r",
    "At a fixed density, the largest |r| is O_P(t·log n/√n), by exact binomial tails.",
    lambda: mf.order_in_probability(draws.largest_noise, "O_P(n*log(n)/sqrt(n))", wrong="n/sqrt(n)"),
    rests_on=union,
    about="The table shows n·r/(4t). The text drops the factor t, which the margin needs when t is small. "
    "The law of the maximum treats the rows, any two of which share one entry, as independent.",
)

PRODUCT = "(k1 + k2 + r1)*(k1 - k2 + r2)"
recovery.erratum(
    "L33-product",
    printed=mf.Claim(f"{PRODUCT} <= k1**2 - k2**2 + C*cross", assume="C >= 4"),
    corrected=f"{PRODUCT} <= k1**2 - k2**2 + 4*cross + r1*r2",
    let={"cross": "max(abs(r1), abs(r2))*max(abs(k1), abs(k2))"},
    harmless=True,
    about="The expansion of the product of two logits omits the product of their noises, and no constant C covers "
    "that term. It is small under the hypothesis.",
)
recovery.erratum(
    "L33-kappa-squares",
    printed="kappa1**2 - kappa2**2 == T**2*(p - q)**2*(bias**2 - lean**2)",
    corrected="kappa1**2 - kappa2**2 <= T**2*(p - q)**2*(bias**2 - lean**2)",
    assume="q <= L <= p",
    rests_on=[near, size],
    harmless=True,
    about="κ₁² − κ₂² is given by an equality, but |(p + q)/2 − λ| is only bounded by (p − q)/2. The inequality goes "
    "the way that the proof needs.",
)
signs = recovery.erratum(
    "L33-opposite-signs",
    printed=mf.Claim("bias**2 - lean**2 + eta <= 0", assume=["0 < eta", "2*abs(bias) + 2*eta < lean < 1"]),
    corrected=mf.Claim(f"{PRODUCT} < 0", assume="abs(k2) - abs(k1) > max(abs(r1), abs(r2))"),
    kind="gap",
    about="The hypothesis makes the lean μ₁ − μ₂ larger than the noise η, but the bracket that gives opposite signs "
    "needs its square to be. The margin between κ₂ and κ₁ gives the signs directly.",
)
margin = recovery.claim(
    "L33-margin",
    "abs(kappa2) - abs(kappa1) >= abs(T)*(p - q)*(abs(lean) - abs(bias))",
    assume="q <= L <= p",
    rests_on=[near, size],
)
cube = recovery.claim(
    "L33-cube-root",
    "u**3*n*(p - q)**2/p >= log(n)",
    assume=["n > 1", "u >= threshold"],
    rests_on=t_order,
    about="For a lean u, the margin is of the order of the left side.",
)
diverges = recovery.erratum(
    "L33-missing-n",
    printed="limit(k1 + k2 + log(n)/sqrt(n), n, oo) == oo",
    corrected="limit(abs(n*(k1 + k2 + log(n)/sqrt(n))), n, oo) == oo",
    assume="abs(k2) > abs(k1)",
    harmless=True,
    about="κ₁ + σκ₂ + r is said to grow without bound, but it is bounded. What grows is n times it, in absolute value.",
)
recovery.experiment(
    "L33-conclusion",
    "With a lean of 1.5 times the threshold, the least logit toward the true block is Ω_P(log n) after one step.",
    in_probability(
        draws.margin_at_threshold, "Omega_P(log(n))", wrong="sqrt(n)*log(n)", sizes=(200, 400, 800, 1600), draws=15
    ),
    rests_on=[logit, noise, signs, margin, cube, diverges],
)
