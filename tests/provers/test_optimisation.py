"""Steps and rates of optimisation methods. Each true claim has a false neighbour, which the provers must not prove."""

import pytest

from mfproofs.language.reader import read
from mfproofs.provers.decide import decide

F = ["f in functions(reals(d))", "x in reals(d)", "y in reals(d)", "z in reals(d)"]
SMOOTH = [*F, "L > 0", "smooth(f, L)"]
SET = ["C in convex_sets(d)", "x in reals(d)", "y in reals(d)", "z in reals(d)"]
STEPS = ["f in functions(reals(d))", "x in reals(oo, d)", "z in reals(d)", "T in integers", "T >= 1"]
DESCENT = [*STEPS, "L > 0", "smooth(f, L)", "all(x[k + 1] == x[k] - grad(f, x[k])/L for k in range(oo))"]
SEQUENCE = ["a in reals(oo)", "T in integers", "T >= 1"]

# A claim has `{}` where its true and its false form differ.
PAIRS = {
    "descent": ("f(x - eta*grad(f, x)) <= f(x) - {}*norm(grad(f, x))**2", "eta/2", "eta", [*SMOOTH, "0 < eta <= 1/L"]),
    "strict descent": ("f(x - {}*grad(f, x)/L) < f(x)", "1", "2", [*SMOOTH, "norm(grad(f, x)) > 0"]),
    "cocoercivity": (
        "norm(grad(f, x) - grad(f, y))**2 <= {}*(grad(f, x) - grad(f, y)) @ (x - y)",
        "L",
        "L/2",
        [*SMOOTH, "convex(f)"],
    ),
    "on a set": (
        "f({0}) >= f(x) + grad(f, x) @ ({0} - x)",
        "y",
        "z",
        [*F, SET[0], "x in C", "y in C", "convex(f, on=C)"],
    ),
    "projection": ("norm(project(x, C) - {0})**2 <= norm(x - {0})**2", "y", "z", [*SET, "y in C"]),
    "triangle": ("norm(x - z) <= norm(x - y) + {}*norm(y - z)", "1", "1/2", F[1:]),
    "Cauchy and Schwarz": (
        "f(x) - f(z) <= {}",
        "G*D",
        "G*D/2",
        [*F, "convex(f)", "norm(grad(f, x)) <= G", "norm(x - z) <= D"],
    ),
    "proximal step": (
        "f(y) + {}*norm(y - x)**2 <= f(x)",
        "2",
        "3",
        [*F, "convex(f)", "y in argmin(f(u) + norm(u - x)**2 for u in reals(d))"],
    ),
    "one minimiser": ("x == {}", "y", "z", [*F, "strongly_convex(f, 1)", "grad(f, x) == 0", "grad(f, y) == 0"]),
    "chords": (
        "(f(b) - f(a))/(b - a) {} (f(c) - f(a))/(c - a)",
        "<=",
        ">=",
        ["f in functions(reals)", "convex(f)", "a < b < c"],
    ),
    "definition": ("smooth(f, {})", "L + 1", "L/2", SMOOTH),
    "Jensen": (
        "f(sum(x[k] for k in range(T))/{0}) <= sum(f(x[k]) for k in range(T))/{0}",
        "T",
        "(T + 1)",
        [*STEPS, "convex(f)"],
    ),
    "telescoping": (
        "sum(k*a[k] - (k + 1)*a[k + 1] for k in range(T)) == -{}*a[T]",
        "T",
        "(T + 1)",
        SEQUENCE,
    ),
    "unrolling": (
        "a[T] <= q**{}*a[0]",
        "T",
        "(T + 1)",
        [*SEQUENCE, "0 < q < 1", "all(a[k + 1] <= q*a[k] for k in range(oo))"],
    ),
    "a fitted potential": (
        "sum(norm(grad(f, x[k]))**2 for k in range(T)) <= {}*(f(x[0]) - f(x[T]))",
        "2*L",
        "L",
        DESCENT,
    ),
    "a stronger rate": ("f(x[T]) - f(z) <= L*norm(x[0] - z)**2/{}", "(2*T)", "(8*T)", [*DESCENT, "convex(f)"]),
    "an implicit step": (
        "f(x[T + 1]) <= f(x[T]) - {}*norm(x[T + 1] - x[T])**2",
        "1",
        "2",
        [*STEPS, "convex(f)", "all(x[k + 1] == x[k] - grad(f, x[k + 1]) for k in range(oo))"],
    ),
    "an instance at an array": ("f({}) >= 0", "project(x, C)", "x", [*F, SET[0], "all(f(u) >= 0 for u in C)"]),
    "a family": (
        "f[i](y) >= f[{0}](x) + grad(f[{0}], x) @ (y - x)",
        "i",
        "0",
        ["f[i] in functions(reals(d))", *F[1:], "i in range(n)", "all(convex(f[j]) for j in range(n))"],
    ),
    "the chain rule": ("diff(f(x + t*y), t) == grad(f, x + t*y) @ {}", "y", "x", F),
}


@pytest.mark.parametrize("name", PAIRS)
def test_a_step_is_proved_and_its_neighbour_is_not(name, proves_only):
    claim, true, false, assume = PAIRS[name]
    proves_only(claim.format(true), claim.format(false), assume)


@pytest.mark.parametrize("name", ["descent", "proximal step", "a fitted potential", "the chain rule"])
def test_the_kernel_replays_the_proof(name):
    claim, true, _, assume = PAIRS[name]
    assert decide(read(claim.format(true), assume), seconds=30).verdict == "proved"


def test_the_noise_drops_out_of_a_stochastic_step_only_against_what_is_known(proves_only):
    assume = [*SMOOTH, "E(g) == grad(f, x)", "E(norm(g - grad(f, x))**2) <= s**2"]
    claim = "E(f(x - g/L)) <= f(x) - norm(grad(f, x))**2/(2*L) + {}"
    proves_only(claim.format("s**2/(2*L)"), claim.format("0"), assume, random={"g": "any(d)"})


def test_a_derivative_that_the_chain_rule_brings_in_is_not_taken_to_exist(proof_of):
    """With f the cube root, f(x**3) has the slope 1 at 0."""
    assume = ["f in functions(reals)", "x == 0"]
    assert proof_of(read("diff(f(x**3), x) == 0", [*assume, "differentiable(f)"]), 100_000)
    assert not proof_of(read("diff(f(x**3), x) == 0", assume), 100_000)


def test_a_derivative_under_a_guard_is_not_taken_to_exist_outside_it(proof_of):
    claim = "diff(f(x**3), x) == 0 and ({} or grad(f, x**3) == grad(f, 0))"
    assert not proof_of(read(claim.format("x == 0"), ["f in functions(reals)", "x == 0"]), 100_000)
