"""Steps about means, probabilities, densities, sets and extremes, each beside a false neighbour."""

import re
from dataclasses import replace

import pytest
from verdicts import patiently, verdict

from mfproofs.documents.deciding.decide import decide_step
from mfproofs.documents.loading import parse
from mfproofs.documents.steps import steps


def paper(text):
    """What follows the last full stop is the second link of a chain. `E` and `Pr` are in the usual font."""
    prose, _, step = re.sub(r"\bE(?=[_[])", r"\\mathbb{E}", text).replace("Pr(", r"\mathbb{P}(").rpartition(". ")
    return rf"{prose}. Then \[ u = {step} \]"


def is_proved(text):
    """A hedged step is searched for no slip, which keeps the false neighbours quick."""
    job = steps(parse(paper(text)))[-1].job
    return decide_step(replace(job, is_hedged=True), ask=patiently).verdict == "proved"


def separates(text, true, false):
    return is_proved(text.replace("@", true)) and not is_proved(text.replace("@", false))


@pytest.mark.parametrize(
    ("text", "true", "false"),
    [
        (r"Assume $E_t[g_t] = x_t$. E[g_t @] = E[x_t @]", "x_t", "x_{t+1}"),
        (r"Assume $E[v_{k+1} | \mathcal{F}_k] \le r v_k + c$. E[v_{k+1}] \le r E[v_k] @ c", "+", "-"),
        (r"Assume $E[\epsilon | @] = 0$. E[Y + \epsilon] = E[Y]", "X", "A"),
        (r"E[\sum_{t=1}^T r_t] = E[\sum_{t=1}^T E[r_@ | \mathcal{F}_{t-1}]]", "t", "1"),
        (r"E[g(X) Y] = E[g(X) E[Y | @]]", "X", "Z"),
        (r"\mathrm{Var}(f) = E[\mathrm{Var}(f | W)] @ \mathrm{Var}(E[f | W])", "+", "-"),
    ],
)
def test_the_tower_rule(text, true, false):
    assert separates(text, true, false)


@pytest.mark.parametrize(
    "text",
    [
        r"Let $\xi_t = g_t - E_t[g_t]$. E[\xi_t^2] = 0",
        r"Assume $E[x^+ | x] = x$. E[(x^+)^2] = E[x^2]",
        r"Assume $E_t[g_t] = x_t$. E[x_t g_t] = E[x_t] E[g_t]",
    ],
)
def test_a_condition_reveals_no_more_than_it_says(text):
    assert not is_proved(text)


def test_a_slip_under_the_tower_rule_is_refuted():
    assert verdict(paper(r"Assume $E_t[g_t] = x_t$. E[(g_t - x_t)^2] = E[g_t^2] + E[x_t^2]")) == "refuted"
