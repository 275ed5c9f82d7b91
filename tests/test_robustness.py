"""Input past the limits, large input within them, and calls from several threads, through the public surface."""

from concurrent.futures import ThreadPoolExecutor

import flint
import mpmath
import numpy as np
import pytest
from click.testing import CliRunner

import mfproofs as mf
from mfproofs import sbm, workers
from mfproofs.cli import main

DOUBLING = {"a0": "x"} | {f"a{k}": f"a{k - 1} + a{k - 1}" for k in range(1, 41)}


@pytest.mark.parametrize(
    ("expression", "let", "cause"),
    [
        ("9**9**9**9", {}, "exponent is beyond"),
        ("t", {"t": "2**(10**30)"}, "exponent is beyond"),
        ("sum(i for i in range(10**12))", {}, "entries"),
        ("(1 if any(i*i == 50 for i in range(10**12)) else 0)", {}, "entries"),
        ("sum(ones(n)[:10**12])", {}, "entries"),
        ("sum(ones(n)[10**12:])", {}, "entries"),
        ("(" * 10_000 + "x" + ")" * 10_000, {}, "levels deep"),
        ("integral(" * 200 + "x" + ", x, 0, 1)" * 200, {}, "levels deep"),
        ("sum(1" + "".join(f" for k{k} in range(oo)" for k in range(200)) + ")", {}, "levels deep"),
        ("pdf(Beta(a, b), " * 20 + "x" + ")" * 20, {}, "expands to more than"),
        (
            "trace(K40)",
            {"K0": "eye(2)"} | {f"K{k + 1}": f"kron(K{k}, K{k})" for k in range(40)},
            "expands to more than",
        ),
        ("norm(block([[zeros(10**9, 1)]]))", {}, "entries"),
        ("a40", DOUBLING, "expands to more than"),
        ('__import__("os")', {}, "a name begins with a letter"),
        ("x.real", {}, "a full stop"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_input_past_a_limit_is_refused_before_any_work(monkeypatch, expression, let, cause):
    monkeypatch.delattr(workers, "call")
    options = [f"--let={name}={meaning}" for name, meaning in let.items()]
    for command, text in (("prove", f"{expression} > 0"), ("derive", expression)):
        with pytest.raises(mf.ClaimError, match=cause):
            getattr(mf, command)(text, let=let)
        run = CliRunner().invoke(main, [command, text, *options])
        assert run.exit_code == 2
        assert cause in run.stderr


def test_a_huge_number_within_the_limits_is_never_written_out():
    assert mf.prove("factorial(10**9) > 10**9")
    assert mf.prove("factorial(10**9) < 10**9").verdict == "refuted"
    assert str(mf.derive("factorial(10**9)")) == "factorial(1000000000)"


@pytest.mark.usefixtures("without_workers")
def test_a_long_chain_of_assumptions_is_still_met():
    chain = [f"x{k} < x{k + 1}" for k in range(100)]
    assert mf.prove("x0 < x100", chain)
    assert not mf.prove("x0 + 1 < x100", chain, timeout=0.5)


def test_a_derivative_with_many_denominators_stays_a_sum():
    terms = " + ".join(f"w{k}*log(1 + {k}*x**2)" for k in range(1, 41))
    slope = mf.derive(f"diff({terms}, x)")
    assert str(slope).count("/") == 40
    weights = {f"w{k}": 1 for k in range(1, 41)}
    assert slope.to_function()(x=1, **weights) == pytest.approx(sum(2 * k / (1 + k) for k in range(1, 41)))


def test_nested_ranges_within_the_limits_end_without_a_verdict():
    assert mf.prove("sum(sin(i*j) for i in range(10**7) for j in range(10**7)) > 0", timeout=0.5).verdict == "undecided"


@pytest.mark.parametrize(
    "run",
    [
        lambda: mf.to_function("exp(x)", digits=10**9),
        lambda: mf.assert_matches(lambda x: x, "x", examples=10**9),
        lambda: mf.order_in_probability(lambda n, rng: rng.normal(), "O_P(1)", draws=10**10),
        lambda: sbm.sample(10**9, 0.2, 0.1),
        lambda: sbm.iterate(sbm.population(4, 0.2, 0.1), 0.6, digits=10**9),
    ],
)
def test_a_huge_count_is_refused_with_its_limit(run):
    with pytest.raises(mf.ClaimError, match=r"0,000, not 1000000000"):
        run()


def precisions():
    return mpmath.mp.prec, flint.ctx.prec, flint.ctx.cap


def test_calls_of_every_kind_agree_across_threads_and_leave_the_precision_alone():
    graph = sbm.sample(20, 0.6, 0.2)
    calls = [
        lambda: mf.prove("exp(x) > 1 + x").counterexample,
        lambda: mf.measure_rate(lambda n: 1 - mpmath.tanh(n), "Theta(exp(-2*n))", [10, 100, 1000]),
        lambda: mf.assert_matches(lambda x: np.expm1(x), "exp(x) - 1", examples=30),
        lambda: list(sbm.iterate(graph, np.linspace(0.1, 0.9, 20), digits=200).psi[3]),
        lambda: mf.to_function("erf(x)", digits=300)("1/3"),
        lambda: str(mf.derive("diff(x*log(x), x)")),
    ]
    before, alone = precisions(), [call() for call in calls]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda call: call(), calls * 4)) == alone * 4
    assert precisions() == before
