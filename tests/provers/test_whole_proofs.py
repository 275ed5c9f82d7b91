"""Steps inside large terms, chains, and what an undecided claim says."""

import pytest

import mfproofs as mf
from mfproofs.budgets import UNITS_A_SECOND, metered, spent
from mfproofs.language.reader import read
from mfproofs.provers.decide import Trial, decide

BULK = "log(1 + sum((x[i] - w[i])**4*exp(w[i]) for i in range(n))**3)"
RANGE = "m in integers, N in integers, 1 <= m <= N"


@pytest.mark.parametrize(
    ("true", "false", "assume"),
    [
        (f"exp({BULK} + 2*a*b) <= exp({BULK} + a**2 + b**2)", f"exp({BULK} + 3*a*b) <= exp({BULK} + a**2 + b**2)", ()),
        (
            "sum(y[k] for k in range(N)) - sum(y[k] for k in range(m, N)) == sum(y[k] for k in range(m))",
            "sum(y[k] for k in range(N)) - sum(y[k] for k in range(m, N)) == sum(y[k] for k in range(m + 1))",
            RANGE,
        ),
        (
            "prod(y[k + 2] for k in range(N)) == prod(y[k] for k in range(2, N + 2))",
            "prod(y[k + 2] for k in range(N)) == prod(y[k] for k in range(2, N + 1))",
            (),
        ),
        (
            "prod(y[k] for k in range(N)) <= prod(y[k]**2 + 1 for k in range(N))",
            "prod(y[k] for k in range(N)) <= prod(y[k]**2 for k in range(N))",
            "all(y[k] >= 0 for k in range(N))",
        ),
        (
            "sum(X[T, j]**2 for j in range(d)) <= r**T*sum(X[0, j]**2 for j in range(d))",
            "sum(X[T, j]**2 for j in range(d)) <= r**(T + 1)*sum(X[0, j]**2 for j in range(d))",
            "r > 0, all(sum(X[t + 1, j]**2 for j in range(d)) <= r*sum(X[t, j]**2 for j in range(d))"
            " for t in range(T))",
        ),
        ("sum(1/t**2 for t in range(1, T + 1)) <= 2", "sum(1/t**2 for t in range(1, T + 1)) <= 8/5", ()),
        ("exp(y) == exp(sqrt(a + 1))", "exp(y) == exp(-sqrt(a + 1))", "y**2 == a + 1, y >= 0"),
    ],
)
def test_a_step_is_proved_in_its_context(true, false, assume):
    assert decide(read(true, assume), clock=120).verdict == "proved"
    assert decide(read(false, assume), clock=120).verdict == "refuted"


def test_proved_links_yield_their_ends():
    sides = [f"{BULK}**2 + {k}*sum(exp(x[i]) for i in range(n))" for k in range(7)]
    links = [mf.prove(f"{sides[k]} < {sides[k + 1]}") for k in range(6)]
    assert mf.prove(f"{sides[0]} < {sides[6]}", using=links)
    assert mf.prove(f"{sides[6]} < {sides[0]}", using=links).verdict == "refuted"


def test_each_link_of_a_chain_has_its_own_verdict_and_a_wrong_one_its_repair():
    result = mf.prove("(a + b)**2 == a**2 + a*b + b**2 <= a**2 + b**2 + abs(a*b) <= 3*(a**2 + b**2)/2")
    assert [link["verdict"] for link in result.to_dict()["links"]] == ["refuted", "proved", "proved"]
    assert set(result.counterexample) == {"a", "b"}
    assert result.links[0].repairs()[0].claim == "(a + b)**2 == a**2 + 2*a*b + b**2"
    assert "link 1" in str(result)


@pytest.mark.parametrize(
    ("chain", "ends"),
    [("2*x <= x**2 + 1 == 1 + x*x < x**2 + 2", "2*x < x**2 + 2"), ("2*x <= x**2 + 1 >= 1 == 1", None)],
)
def test_a_proved_chain_relates_its_ends_if_its_links_point_one_way(chain, ends):
    data = mf.prove(chain).to_dict()
    assert ([link["verdict"] for link in data["links"]], data["ends"]) == (["proved"] * 3, ends)


def test_an_invariant_is_proved_and_then_used():
    claim, assume = "x[n] <= 2", "x[0] == 0, all(x[k + 1] == x[k] + 1/2**k for k in range(n))"
    assert mf.prove(claim, assume, invariant="x[n] == 2 - 2/2**n").relies_on["lemmas"] == ["x[n] == 2 - 2/2**n"]
    assert mf.prove("x[n] <= 1", assume, invariant="x[n] == 1 - 1/2**n").verdict == "refuted"


@pytest.mark.usefixtures("without_workers")
def test_an_undecided_claim_names_the_smallest_goal_that_is_open():
    hard = "2**k + 1 != m**2 + 100"
    result = mf.prove(
        f"t**2 >= 0 and {hard}", "k in integers, m in integers, k > 10**6, m > 0", {"t": "log(k)"}, timeout=2
    )
    assert result.stuck == hard
    assert "stuck at" in str(result)


def test_forty_assumptions_that_do_not_matter_cost_a_hundredth_of_the_budget():
    idle = [f"exp(a{k}) + a{k}**3 > {k}*b{k}" for k in range(40)]
    trial = Trial(read("log(1 + x) <= x - x**2/2 + x**3/3", ["x > 0", *idle]), ())
    with metered():
        trial.run(10 * UNITS_A_SECOND)
        assert trial.outcome.verdict == "proved"
        assert spent() < UNITS_A_SECOND / 10
