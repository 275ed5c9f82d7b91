"""Counterexamples with unknowns: false claims get one, true neighbours and traps do not, and it is what it says."""

from fractions import Fraction

import numpy as np
import pytest

import mfproofs as mf
from mfproofs.budgets import attempt, metered
from mfproofs.evaluation.numbers.floats import FLOATS
from mfproofs.evaluation.points import evaluate
from mfproofs.kernel.algebra.definedness import bare
from mfproofs.kernel.goals import Goal
from mfproofs.language.reader import read
from mfproofs.provers.decide import decide
from mfproofs.provers.integrals.existence import by_powers_first
from mfproofs.provers.repairs import repairs
from mfproofs.provers.settlement import Settlement
from mfproofs.refutation.models.plausibility import Plausibility
from mfproofs.refutation.models.profiles import PROFILES
from mfproofs.refutation.models.search import Models
from mfproofs.side_conditions.scopes import lowered, lowered_facts
from mfproofs.terms.analysis import Exists
from mfproofs.terms.tree import Sym, lift, negate

F, LINE = "f in functions(reals(d))", "f in functions(reals)"
XY = {"X": "any", "Y": "any"}
FAMILY = {"X[i]": "any"}
DESCENT = [F, "x in reals(oo, d)", "all(x[t + 1] == x[t] - eta*grad(f, x[t]) for t in range(oo))"]


def counterexample(claim, assume=(), random=None, turns=8):
    models = Models(read(claim, assume, random=random), Settlement())
    with metered(), np.errstate(all="ignore"), attempt(1_500_000):
        return models.refutation(turns)
    return None


PAIRS = {
    "smoothness": (
        "f(y) <= f(x) + grad(f, x) @ (y - x) + L/{}*norm(y - x)**2",
        (2, 4),
        [F, "x in reals(d)", "y in reals(d)", "smooth(f, L)"],
    ),
    "a recurrence": ("f(x[2]) {} f(x[0])", ("<=", ">="), [*DESCENT, "smooth(f, L)", "0 < eta <= 1/L"]),
    "a minimiser": ("f(z) {} f(0)", ("<=", "=="), [LINE, "all(f(z) <= f(u) for u in reals)"]),
    "a projection": (
        "norm(project(x, C) - y) <= norm(x - y)/{}",
        (1, 2),
        ["C in convex_sets(d)", "x in reals(d)", "y in reals(d)", "y in C"],
    ),
    "a family of functions": ("f[0](1) <= f[{}](2)", (0, 1), ["f[i] in functions(reals)", "increasing(f[0])"]),
    "a claimed property": ("lipschitz(f, {})", (2, "1/2"), [LINE, "lipschitz(f, 1)"]),
    "a bound for ever": (
        "a[3] <= a[0]/{}",
        (8, 9),
        ["a in reals(oo)", "all(0 <= 2*a[t + 1] <= a[t] for t in range(oo))"],
    ),
    "a series": (
        "sum(a[t] for t in range(oo)) {} a[0]",
        (">=", "=="),
        ["a in reals(oo)", "all(a[t] >= 0 for t in range(oo))"],
    ),
    "a limit": (
        "limit(a[n], n, oo) <= {}",
        (1, 0),
        ["a in reals(oo)", "n in integers", "all(0 <= a[t + 1] <= a[t] <= 1 for t in range(oo))"],
    ),
    "an integral": ("integral(f(x), x, 0, 2) {} 2*f(1)", (">=", "<="), [LINE, "convex(f)"]),
    "independence": ("E(X*Y) == E(X)*E({})", ("Y", "X"), ["independent(X, Y)"], XY),
    "one law": ("E(X**2) == E(Y*{})", ("Y", "X"), ["same_law(X, Y)"], XY),
    "conditioning": ("E(X*Y, given=Y) == Y*E(X{})", (", given=Y", ""), [], XY),
    "measurability": ("E(X, given=Y) == {}", ("X", "Y"), ["measurable(X, given=Y)"], XY),
    "a martingale": (
        "E(X[2]**2) {} E(X[0]**2)",
        (">=", "=="),
        ["all(E(X[t + 1], given=[X[s] for s in range(t + 1)]) == X[t] for t in range(oo))"],
        FAMILY,
    ),
    "independent noise": (
        "E(x[2]) == {}*E(x[0]) + 2*E(e[0])",
        (1, 2),
        ["iid(e[t] for t in range(oo))", "all(x[t + 1] == x[t] + e[t] for t in range(oo))"],
        {"x[t]": "any", "e[t]": "any"},
    ),
    "a minimiser on a set": (
        "argmin(f(u) for u in C) {}",
        ("in C", "== 0"),
        [F, "C in convex_sets(d)", "strongly_convex(f, 1)"],
    ),
    "a sure statement on a named law": ("Z**{} + X**2 >= 0", (2, 1), [], {"Z": "Normal(0, var=1)", "X": "any"}),
    "a bound on a whole recurrence": (
        "a[0]**2 + a[1]**2 <= {}*b**2",
        (2, 1),
        ["a in reals(oo)", "all(a[t + 1] == a[t]/2 and abs(a[t]) <= b for t in range(oo))"],
    ),
    "an event": ("E(X, given=X > 0) {} E(X)", (">=", "<="), [], XY),
    "a bound on all moments": (
        "Var(X) <= s**2/{}",
        (1, 2),
        ["all(E(exp(u*X)) <= exp(s**2*u**2/2) for u in reals)"],
        XY,
    ),
    "infinitely many copies": ("Var(X[0] + X[1]) == {}*Var(X[7])", (2, 4), ["iid(X[i] for i in range(oo))"], FAMILY),
    "a named law on two values": (
        "E(s*X) == E(s)*E({})",
        ("X", "X) + E(s*X**2"),
        ["independent(s, X)"],
        {"s": "Bernoulli(p)", "X": "any"},
    ),
    "a continuous law": (
        "E((X + Z)**2) == E(X**2) + {}",
        ("v", "v**2"),
        ["v > 0", "independent(X, Z)"],
        {"Z": "Normal(0, var=v)", "X": "any"},
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_a_false_claim_has_a_counterexample_and_its_true_neighbour_has_none(name):
    claim, (true, false), *setting = PAIRS[name]
    assert counterexample(claim.format(false), *setting, turns=14)
    assert counterexample(claim.format(true), *setting, turns=4) is None


TRAPS = {
    "an assumption that fails only far out": ("a <= 0", [LINE, "all(f(x) == 1 - a*x/10**6 > 0 for x in reals)"]),
    "an assumption that fails only late": ("a[0] <= 0", ["a in reals(oo)", "all(a[0]*t <= 1000 for t in range(oo))"]),
    "a recurrence that stops": (
        "a[0] != 0",
        ["a in reals(oo)", "all(a[t + 1] == 1/(t - 50 + a[0]**2) for t in range(oo))"],
    ),
    "a recurrence that leaves its bounds": (
        "a[0] == 0",
        ["a in reals(oo)", "all(a[t + 1] == 2*a[t] and abs(a[t]) <= 10**6 for t in range(oo))"],
    ),
    "members that define each other": (
        "c == 0",
        ["a in reals(oo)", "b in reals(oo)", "all(a[t] == b[t] and b[t] == a[t] + c*floor(t/50) for t in range(oo))"],
    ),
    "copies beyond the table": ("Cov(X[8], X[9]) == 0", ["iid(X[i] for i in range(oo))"], FAMILY),
    "a copy and the last member": ("Cov(X[1], X[2]) == 0", ["independent(X[i] for i in range(oo))"], FAMILY),
    "a recurrence with more outcomes than the table": (
        "Var(e[0]) == 0 or P(e[0] == 1) != 1/2 or E(e[0]**2) != 1/2 or E(e[0]**4) != 1/2",
        [
            "iid(e[t] for t in range(oo))",
            "all(x[t + 1] == x[t]*e[t] and x[t]**2 <= 4*E(x[t]**2) for t in range(oo))",
            "x[0] == 1",
        ],
        {"x[t]": "any", "e[t]": "any"},
    ),
    "a mean that is not given what it reads": (
        "Var(X[0]) == 0",
        ["all(E(X[t + 1], given=X[t]*indicator(t < 9)) == X[t] for t in range(oo))"],
        FAMILY,
    ),
    "a kink that is not used": (
        "smooth(f, 0, on=C)",
        [F, "C in convex_sets(d)", "all(norm(u) == 0 for u in C)", "differentiable(f)"],
    ),
    "a mean that is taken to exist": ("E(1/X) > 0", ["X >= 0"], XY),
    "a mean that exists for every value": ("all(X != 1 or E(1/(X - u)) == 7 for u in reals)", [], XY),
    "a gradient that is taken to exist": ("grad(f, 0)**2 >= 0", [LINE]),
    "a derivative by a late member": ("diff(a[8]*a[9], a[9]) == a[8]", ["a in reals(oo)"]),
    "an event that must be possible": ("P(X > 0, given=Y > 0) <= 1", [], XY),
}


@pytest.mark.parametrize("name", TRAPS)
def test_a_true_claim_that_fails_in_a_careless_model_is_not_refuted(name):
    assert counterexample(*TRAPS[name], turns=6) is None


def test_a_claim_may_be_undefined_outside_what_is_taken_to_exist():
    assert "undefined" in counterexample("E(X)/E(X) == 1", [], XY).note


@pytest.mark.parametrize("name", PROFILES)
def test_a_profile_has_the_derivatives_and_the_ranges_that_it_states(name):
    profile, z, step = PROFILES[name], np.arange(-40 * 2**11, 40 * 2**11) / 2**11, 1e-6

    def at(formula, points):
        return evaluate(formula(Sym("z")), {"z": points}, FLOATS, batch=True)

    values, between = at(profile.value, z), z + 2**-12
    quotients = np.diff(values) / (z[1] - z[0]), np.diff(values, 2) / (z[1] - z[0]) ** 2
    pairs = (profile.value, profile.first), (profile.first, profile.second)
    for (function, derivative), ends, quotient in zip(
        pairs, (profile.slopes, profile.curvatures), quotients, strict=True
    ):
        assert np.allclose(
            (at(function, between + step) - at(function, between - step)) / (2 * step),
            at(derivative, between),
            1e-5,
            1e-5,
        )
        for end, reached in zip(ends, (quotient.min(), quotient.max()), strict=True):
            assert abs(reached) > 30 if end is None else abs(reached - evaluate(lift(end), {}, FLOATS)) < 1e-2


def test_a_table_of_outcomes_is_a_counterexample_in_plain_arithmetic():
    found = counterexample("Var(X*Y) == Var(X)*Var(Y)", ["E(X) == 0", "E(Y) == 0", "Cov(X, Y) == 0"], XY)
    p, x, y = (np.array([Fraction(value) for value in found.point[key]]) for key in ("P(outcome)", "X", "Y"))
    assert (p.sum(), p @ x, p @ y, p @ (x * y)) == (1, 0, 0, 0)
    assert p.min() > 0
    assert tuple(map(Fraction, found.values)) == (p @ (x * y) ** 2, (p @ x**2) * (p @ y**2))
    assert len(set(found.values)) == 2


def test_a_function_is_a_counterexample_once_its_formula_is_put_in():
    found = counterexample("f((a + b)/2) <= (f(a) + f(b))/2", [LINE, "smooth(f, 1)"])
    values = [f"{name} == {found.point[name]}" for name in "ab"]
    assert mf.prove("f((a + b)/2) > (f(a) + f(b))/2", values, let=found.point["f"]).verdict == "proved"


def test_every_view_shows_the_model_and_what_is_taken_to_exist():
    result = mf.prove("f(E(X)) <= E(f(X))", LINE, random={"X": "any"})
    [formula], data = result.counterexample["f"].values(), result.to_dict()
    assert data["taken_to_exist"] == ["E(X)", "E(f(X))"]
    assert len(data["counterexample"]["X"]) == len(data["counterexample"]["P(outcome)"]) == 2
    assert f"f(x) = {formula}" in str(result)
    for text in (str(result), result._repr_html_()):
        assert "probability  1/2  1/2" in text
        assert "these exist" in text


def test_an_assumption_on_one_value_is_pointed_out():
    assert "all(f(x) >= 0 for x in reals)" in str(mf.prove("f(0) >= 0", [LINE, "f(x) >= 0"]))
    assert "is about one" not in str(mf.prove("f(x) >= 1", [LINE, "f(x) >= 0"]))


@pytest.mark.parametrize(
    ("claim", "assume", "random", "expected"),
    [
        ("E(X*Y) == E(X)*E(Y)", [], XY, "it needs `X` and `Y` to be independent"),
        ("P(X >= a) <= E(X)/a", ["a > 0"], XY, "it needs the assumption `X >= 0`"),
        ("f(x - eta*grad(f, x)) <= f(x)", [F, "x in reals(d)", "smooth(f, L)", "L > 0", "eta > 0"], None, "eta <= 2/L"),
        ("f(y) >= f(x) + grad(f, x) @ (y - x)", [F, "x in reals(d)", "y in reals(d)"], None, "`f` to be convex"),
        ("E(2*X + Y) == E(X) + E(Y)", [], XY, "`E(X)` on the right side needs a factor of 2"),
        ("f(0) + f(1) >= 0", [LINE, "f(x) >= 0"], None, "it needs `all(f(x) >= 0 for x in reals)`"),
    ],
)
def test_the_first_repair_is_the_likely_one_and_its_text_is_proved(claim, assume, random, expected):
    problem = read(claim, assume, random=random)
    first, *_ = repairs(problem, counterexample(claim, assume, random), 20)
    assert expected in first.description
    assert decide(read(first.claim, first.assume, random=random)).verdict == "proved"


def test_only_the_goals_that_fail_in_a_model_are_implausible():
    problem = read("E(f(X)) >= f(E(X))", [LINE, "convex(f)"], random=XY)
    models = Models(problem, Settlement())
    models.refutation(1)

    def is_plausible(claim, *facts):
        changed = read(claim, [LINE, "convex(f)", *facts], random=XY)
        return Plausibility(models).of(Goal(bare(lowered(changed.claim, changed)), lowered_facts(changed)))

    assert is_plausible("f(X) + f(-X) >= 2*f(0)")
    assert not is_plausible("E(f(X)) <= f(E(X))")
    assert is_plausible("f(u) >= f(0)", "grad(f, 0) == 0")
    assert not is_plausible("f(u) >= f(0)")
    assert is_plausible("g(u) >= 0", "g in functions(reals)")


def test_a_goal_may_have_the_declaration_of_a_set_among_its_own_facts():
    problem = read("project(x, C) in C", ["C in convex_sets(d)", "x in reals(d)"])
    models = Models(problem, Settlement())
    models.refutation(1)
    for fact in lowered_facts(problem):
        assert Plausibility(models).of(Goal(fact))
    assert not Plausibility(models).of(Goal(negate(bare(lowered(problem.claim, problem)))))


def test_the_existence_of_a_number_is_no_integral():
    assert list(by_powers_first(Goal(Exists(lift(1))), None)) == []
