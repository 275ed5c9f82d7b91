"""An audit of coordinate ascent for a Bayesian mixture of Gaussians, from the joint law to each update."""

import mfproofs as mf

paper = mf.Paper(
    "Mean field for a Bayesian mixture of Gaussians",
    about="Each of K means has the prior N(0, v). Each x[i] picks one of them uniformly, and is N(that mean, 1).",
    assume=["x in reals(n)", "v > 0", "m in reals(K)", "s2 in reals(K)", "s2 > 0", "phi in simplex(n, K)"],
    random={"mu[k]": "Normal(m[k], var=s2[k])", "c[i]": "Categorical(phi[i])"},
    let={
        "log_normal(y, centre, var)": "-log(2*pi*var)/2 - (y - centre)**2/(2*var)",
        "log_joint": "sum(log_normal(mu[k], 0, v) for k in range(K))"
        " + sum(log(1/K) + log_normal(x[i], mu[c[i]], 1) for i in range(n))",
        "entropies": "sum(entropy(mu[k]) for k in range(K)) + sum(entropy(c[i]) for i in range(n))",
        "score[i, k]": "x[i]*m[k] - (m[k]**2 + s2[k])/2",
        "elbo": "sum(phi[i, k]*(score[i, k] - log(phi[i, k])) for i in range(n) for k in range(K))"
        " + sum(1 + log(s2/v) - (m**2 + s2)/v)/2 - x @ x/2 - n*log(K*sqrt(2*pi))",
    },
)

bound = paper.result(
    "The bound",
    claim="E(log_joint) + entropies == elbo",
    idea="The log-joint is quadratic in the means, so two moments of each are enough.",
)
derived = bound.claim("elbo", "E(log_joint) + entropies == elbo")

means = paper.result(
    "The update of a mean",
    claim="m[k] != total/precision or s2[k] != 1/precision or diff(elbo, m[k]) == diff(elbo, s2[k]) == 0",
    idea="The bound is concave in each mean and variance, so setting the slopes to 0 gives the best pair.",
    assume="k in range(K)",
    let={"precision": "1/v + sum(phi[i, k] for i in range(n))", "total": "sum(phi[i, k]*x[i] for i in range(n))"},
)
means.claim("mean", "diff(elbo, m[k]) == 0", assume="m[k] == total/precision", rests_on=derived)
means.claim("variance", "diff(elbo, s2[k]) == 0", assume="s2[k] == 1/precision", rests_on=derived)
means.claim("concave", "diff(elbo, m[k], m[k]) < 0 and diff(elbo, s2[k], s2[k]) < 0 == diff(elbo, m[k], s2[k])")
means.claim("no-prior", "diff(elbo, m[k]) == 0", assume="m[k] == total/(precision - 1/v)", expect="refuted")

labels = paper.result(
    "The update of a label",
    claim="phi[i, k] != exp(score[i, k])/weights or diff(elbo, phi[i, k]) == log(weights) - 1",
    idea="A row of probabilities must add up to 1, so it is stationary where all its slopes are equal.",
    assume=["i in range(n)", "k in range(K)"],
    let={"weights": "sum(exp(score[i, l]) for l in range(K))"},
)
labels.claim(
    "label",
    "diff(elbo, phi[i, k]) == log(weights) - 1",
    assume="phi[i, k] == exp(score[i, k])/weights",
    rests_on=derived,
    about="The slope is the same for every k: it is the multiplier of the constraint.",
)
labels.claim("label-concave", "diff(elbo, phi[i, k], phi[i, k]) < 0")
