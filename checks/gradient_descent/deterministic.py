"""Gradient descent on a smooth function: with no more, with convexity, and with strong convexity."""

from .course import paper

METHOD = [
    "L > 0",
    "smooth(f, L)",
    "x in reals(oo, d)",
    "all(x[k + 1] == x[k] - grad(f, x[k])/L for k in range(oo))",
]
NAMES = {"slope[k]": "norm(grad(f, x[k]))**2", "gap[k]": "f(x[k]) - f(z)", "distance[k]": "norm(x[k] - z)**2"}
MINIMISER = "z in argmin(f(u) for u in reals(d))"

descent = paper.result(
    "Each step descends",
    statement="If the gradient is L-Lipschitz, a step of length 1/L gains at least the squared gradient over 2L.",
    claim="f(x[t + 1]) <= f(x[t]) - slope[t]/(2*L)",
    idea="A smooth function lies below a parabola that touches it, and the step goes to the bottom of that parabola.",
    assume=METHOD,
    let=NAMES,
)
descent.claim(
    "parabola",
    "f(x[t + 1]) <= f(x[t]) + grad(f, x[t]) @ (x[t + 1] - x[t]) + L/2*norm(x[t + 1] - x[t])**2",
    about="The descent lemma.",
)
descent.claim(
    "no-more-gain",
    "f(x[t + 1]) <= f(x[t]) - slope[t]/L",
    expect="refuted",
    about="The factor 1/2 cannot be dropped: on the parabola itself, the bound is an equation.",
)

stationary = paper.result(
    "Some gradient is small",
    statement="Without convexity, the least of the first T squared gradients is of order 1/T.",
    claim="min(slope[k] for k in range(T)) <= 2*L*gap[0]/T",
    idea="The gains of all steps add up to no more than there is to gain.",
    assume=[*METHOD, MINIMISER],
    let=NAMES,
)
stationary.claim("gains", "sum(slope[k] for k in range(T)) <= 2*L*(f(x[0]) - f(x[T]))", rests_on=descent)

convex = paper.result(
    "The convex rate",
    statement="For a convex function, the value after T steps is within order 1/T of that at any point z.",
    claim="gap[T] <= L*distance[0]/(2*T)",
    idea="What a step leaves of the gap, it takes off the squared distance. So a weighted sum of the two never grows.",
    assume=[*METHOD, "convex(f)"],
    let={**NAMES, "potential[k]": "k*gap[k] + L/2*distance[k]"},
)
convex.claim("tangent", "gap[t] <= grad(f, x[t]) @ (x[t] - z)", about="A convex function lies above its tangents.")
exchange = convex.claim("exchange", "gap[t + 1] <= L/2*(distance[t] - distance[t + 1])", rests_on=["tangent", descent])
falling = convex.claim("potential", "potential[t + 1] <= potential[t]", rests_on=[exchange, descent])
convex.claim("telescoped", "potential[T] <= potential[0]", rests_on=falling)

linear = paper.result(
    "The strongly convex rate",
    statement="For a strongly convex function, each step shrinks the squared distance by the factor 1 - mu/L.",
    claim="distance[T] <= (1 - mu/L)**T*distance[0]",
    idea="Strong convexity puts a parabola under the function too, so the gradient points towards the minimiser.",
    assume=[*METHOD, "mu > 0", "strongly_convex(f, mu)", MINIMISER],
    let=NAMES,
)
linear.claim("condition", "mu <= L", about="The parabola below cannot be steeper than the one above.")
linear.claim("fermat", "grad(f, z) == 0")
linear.claim("contraction", "distance[t + 1] <= (1 - mu/L)*distance[t]", rests_on=["fermat", descent])
linear.claim("no-faster", "distance[1] <= (1 - mu/L)**3*distance[0]", expect="refuted")
