"""Steps about variables of any law, each with a false neighbour that the provers must not prove."""

import pytest

RANDOM = {"X": "any", "Y": "any", "Z": "any", "V[i]": "any", "g": "any(d)"}
INDEPENDENT = "independent(V[i] for i in range(n))"


@pytest.mark.parametrize(
    ("true", "false", "assume"),
    [
        ("E(a*X + Y) == a*E(X) + E(Y)", "E(X*Y) == E(X)*E(Y)", ()),
        ("E(norm(g - E(g))**2) == E(norm(g)**2) - norm(E(g))**2", "E(norm(g)**2) <= norm(E(g))**2", ()),
        ("P(X >= a) <= E(abs(X))/a", "P(X >= a) <= E(X)/a", "a > 0"),
        ("exp(E(X)) <= E(exp(X))", "exp(E(X)) >= E(exp(X))", ()),
        ("Var(X + Y) == Var(X) + Var(Y)", "Var(X + Z) == Var(X) + Var(Z)", "independent(X, Y)"),
        ("E(X**3) == E(Y**3)", "E(X*Z) == E(Y*Z)", "same_law(X, Y)"),
        ("E(Y*E(X, given=Y)) == E(X*Y)", "E(Z*E(X, given=Y)) == E(X*Z)", ()),
        ("E(X*Y, given=Y) == Y*E(X)", "E(X*Y, given=Z) == Y*E(X)", "independent(X, Y)"),
        (
            "E(prod(exp(V[i]) for i in range(n))) == prod(E(exp(V[i])) for i in range(n))",
            "E(prod(exp(V[i]) for i in range(n + 1))) == prod(E(exp(V[i])) for i in range(n + 1))",
            INDEPENDENT,
        ),
    ],
)
def test_a_step_is_proved_and_its_neighbour_is_not(proves_only, true, false, assume):
    proves_only(true, false, assume, None, RANDOM)
