"""Stochastic gradient descent: each step takes a random vector, whose mean at the current point is the gradient."""

from .course import paper

RANDOM = {"X[k]": "any(d)", "g[k]": "any(d)"}
NAMES = {"distance[k]": "E(norm(X[k] - z)**2)", "gap[k]": "E(f(X[k])) - f(z)"}
METHOD = [
    "eta > 0",
    "all(X[k + 1] == X[k] - eta*g[k] for k in range(oo))",
    "all(E(g[k], given=X[k]) == grad(f, X[k]) for k in range(oo))",
    "all(E(norm(g[k])**2) <= G**2 for k in range(oo))",
    # This says only that the means exist: what a problem writes is taken to, and nothing else is.
    "all(distance[k] >= 0 for k in range(oo))",
]

averaged = paper.result(
    "The convex rate in the mean",
    statement="With steps of length eta, the gaps average to order 1/(eta T) + eta, and so to 1/sqrt(T) at best.",
    claim="sum(gap[k] for k in range(T))/T <= distance[0]/(2*eta*T) + eta*G**2/2",
    idea="In the mean the noise drops out of the cross term, and the step is the one of gradient descent.",
    assume=[*METHOD, "convex(f)"],
    random=RANDOM,
    let=NAMES,
)
averaged.claim(
    "mean-exchange",
    "all(2*eta*gap[k] <= distance[k] - distance[k + 1] + eta**2*G**2 for k in range(T))",
    about="Expand the square, condition on the current point, and bound the inner product by the tangent.",
)

average = paper.result(
    "The average of the points",
    statement="So the average of the first T points is as good in the mean, though the last one need not be.",
    claim="E(f(sum(X[k] for k in range(T))/T)) - f(z) <= sum(gap[k] for k in range(T))/T",
    idea="Jensen's inequality, at each outcome.",
    assume="convex(f)",
    random=RANDOM,
    let=NAMES,
)

ball = paper.result(
    "The strongly convex rate in the mean",
    statement="The points approach the minimiser at a linear rate, until they are within the reach of the noise.",
    claim="distance[T] <= (1 - eta*mu)**T*distance[0] + eta*G**2/mu",
    idea="Each step contracts, and adds a little noise. The noise sums to a geometric series.",
    assume=[*METHOD, "mu > 0", "eta*mu < 1", "strongly_convex(f, mu)", "z in argmin(f(u) for u in reals(d))"],
    random=RANDOM,
    let=NAMES,
)
ball.claim("mean-contraction", "all(distance[k + 1] <= (1 - eta*mu)*distance[k] + eta**2*G**2 for k in range(oo))")
