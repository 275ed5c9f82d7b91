"""Proposition 3.6: with p and q estimated, the uninformative point is a local maximum."""

import mfproofs as mf

from . import orbits
from .model import INTERIOR, ORDERED, objective, paper
from .stationarity import by_p, by_p_q, by_psi_anywhere, by_psi_p, by_psi_q, by_q

AT_HALF = "psi == 1/2"

trap = paper.result(
    "Proposition 3.6",
    statement="The point ψ = ½, with p and q both equal to the graph's density, is a strict local maximum.",
    idea="If no node has an opinion, the best p and the best q are both the density. Then t = 0, so the graph drops "
    "out of the update and only the entropy is left, which is largest at ½. Estimating p and q has turned the saddle "
    "of Proposition 3.2 into a trap.",
    remark="It holds when the prior is fixed at ½ and the graph is neither empty nor complete. If the prior is a "
    "variable too, the objective is flat along one line, and the maximum cannot be strict.",
    without=[ORDERED, INTERIOR],
    let={"density": "sum(A)/(n*(n - 1))", **objective("A")},
    assume=["n >= 2", AT_HALF, "0 < p < 1", "p == density", "q == density"],
)

stationary = trap.claim(
    "P36-stationary",
    "diff(ell, psi[i]) == 0 and diff(ell, p) == 0 and diff(ell, q) == 0",
    rests_on=[by_psi_anywhere, by_p, by_q],
)
hessian = [
    trap.claim("P36-psi-block", "diff(ell, psi[i], psi[j]) == -4*delta(i, j)"),
    trap.claim(
        "P36-mixed-blocks",
        "diff(ell, psi[i], p) == 0 and diff(ell, psi[i], q) == 0",
        rests_on=[by_psi_p, by_psi_q, by_p_q],
    ),
    trap.claim("P36-pq-block", "diff(ell, p, p) == diff(ell, q, q) == -n*(n - 1)/(4*p*(1 - p)) < 0"),
]
trap.experiment(
    "P36-spectrum",
    "On a path, mpmath finds these eigenvalues in the Hessian that sbm computes, to 100 digits.",
    lambda: mf.compare_values(
        orbits.spectrum_on_path,
        "{-4: n, -n*(n - 1)/(4*density*(1 - density)): 2}",
        at=[{"n": 4}, {"n": 9}],
        let={"density": "2/n"},
    ),
    rests_on=[stationary, *hessian],
)

prior_row = trap.claim(
    "P36-free-prior-row",
    "diff(ell, prior) == 0 and diff(ell, psi[i], prior) == 4 and diff(ell, prior, prior) == -4*n",
    without="prior",
    assume="prior == 1/2",
    about="The stated point lists the prior, but the displayed Hessian has no row for it. This is that row.",
)
trap.erratum(
    "P36-free-prior",
    printed="curvature < 0",
    corrected="curvature <= 0",
    standalone=True,
    let={"curvature": "-4*(h @ h) + 2*4*c*sum(h) - 4*n*c**2"},
    assume=["h in reals(n)", "h @ h + c**2 > 0"],
    kind="gap",
    rests_on=prior_row,
    in_statement=True,
    about="The stated point lists the prior, but the displayed Hessian leaves it out. With it, the quadratic form, "
    "along h in ψ and c in the prior, is only semidefinite.",
)
trap.claim(
    "P36-free-prior-ridge",
    "ell == sum(loglik(A[k, l], p) for k in range(n) for l in range(n) if l != k)/2",
    without=["prior", AT_HALF, "p == density", "q == density"],
    assume=["0 < prior < 1", "psi == prior", "q == p"],
    about="The flat direction is real: where every ψ[i] equals the prior, the objective does not depend on it.",
)
