"""Variables of any law, conditioning and independence: how they are read, written back and refused."""

import pytest

from mfproofs.errors import ClaimError
from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.printing.latex import to_latex

ANY = {"X": "any", "Y": "any", "Z[i]": "any", "g[t]": "any(d)", "N": "Normal(0, var=1)"}


@pytest.mark.parametrize(
    "claim",
    [
        "P(X > 0 and Y > 0) <= E(indicator(X > 0)*Y)",
        "E(X, given=Y) == E(X, given=(Y, Z[0], g[1]))",
        "Var(X, given=[Z[j] for j in range(n)]) >= Cov(X, Y, given=N)",
        "P(X > 1, given=X > 0 and 0 < Y <= 1) <= E(X, given=not Y > 0)",
        "independent(X, (Y, N), [Z[j] for j in range(n)])",
        "iid(Z[j] for j in range(oo)) and same_law(X, Y + 1)",
        "measurable(X, given=(Y, g[0]))",
        "0 <= Z[X] <= 1",
    ],
)
def test_a_claim_is_written_back_as_it_was_typed(claim):
    problem = read(claim, random=ANY)
    assert to_text(problem.claim) == claim


def test_a_condition_is_set_after_a_bar():
    problem = read("P(X > 0, given=(Y, N)) <= E(indicator(X > 0))", random=ANY)
    assert to_latex(problem.claim) == r"\mathbb{P}(X > 0 \mid Y, N) \le \mathbb{P}(X > 0)"


def test_the_size_of_a_variable_of_any_law_is_a_size():
    assert "d >= 1" in map(to_text, read("E(g[0] @ g[0]) >= 0", random=ANY).inferred)


@pytest.mark.parametrize(
    ("claim", "context", "words"),
    [
        ("E(X | Y) == 0", {}, "`E(X, given=Y)`"),
        ("P(X > 0|Y) == 0", {}, "`E(X, given=Y)`"),
        ("E(|X|) >= 0", {}, "`abs(x)`"),
        ("E[X] == 0", {}, "`E(...)`"),
        ("P[X > 0] == 0", {}, "`P(...)`"),
        ("E(X, Y) == 0", {}, "`E(X, given=Y)`"),
        ("P(X > 0, Y > 0) == 0", {}, "`P(X > 0 and Y > 0)`"),
        ("E(X + Y) == 0", {"random": {}}, 'random={"X": "any", "Y": "any"}'),
        ("E(X, given=W) == 0", {}, "nothing in this argument of `given` is random"),
        ("Var(W) == 0", {}, "would be a constant"),
        ("independent(X, W)", {}, "would be a constant"),
        ("independent([Z[j] for j in range(n)])", {}, "`independent(X[i] for i in range(n))`"),
        ("same_law(X, g[0])", {}, "one shape"),
        ("measurable(X, Y)", {}, "`measurable(A, given=Y)`"),
        ("entropy(X) > 0", {}, "a named law"),
        ("any(X <= C for C in reals)", {}, "could be chosen for each outcome"),
        ("x[0] > 0", {"assume": "all(x[t + 1] == x[t] - Z[t] for t in range(oo))"}, '"x[t]": "any"'),
    ],
)
def test_a_slip_is_refused_with_its_mend(claim, context, words):
    with pytest.raises(ClaimError) as caught:
        read(claim, **{"random": ANY, **context})
    assert words in str(caught.value)


def test_an_expression_to_derive_may_not_be_random():
    with pytest.raises(ClaimError, match="itself random"):
        read("E(X, given=Y)", random=ANY, statement=False)
