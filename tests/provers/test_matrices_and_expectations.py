"""Each true claim is proved. Its false neighbour is refuted, and has no proof even when nothing prunes the search."""

import pytest

from mfproofs.errors import Unsupported
from mfproofs.language.reader import read
from mfproofs.language.text import to_text
from mfproofs.provers import rules
from mfproofs.provers.decide import decide
from mfproofs.provers.derive import derive

SQUARE = "A in reals(n, n), B in reals(n, n), det(A) != 0, det(B) != 0"
DEFINITE = "S in positive_definite(n), T in positive_definite(n), u in reals(n), v in reals(n)"
SEMIDEFINITE = "G in positive_semidefinite(n), u in reals(n), v in reals(n)"
TRIANGULAR = "M in reals(n, n), all(M[i, j] == 0 for i in range(n) for j in range(i))"
COLUMNS = "P in reals(n, n), ones(n) @ P == 1"
ROTATION = "Q in reals(n, n), Q.T @ Q == eye(n), u in reals(n)"
WIDE = "X in reals(n, d), a > 0"
LAWS = {"G": "Gamma(a, rate=b)", "z[r]": "Bernoulli(p)", "A": "Graph(p*ones(n, n))"}
RANGES = "a > 2, b > 0, 0 < p < 1"
SOFTMAX = {"c": "Categorical(exp(h)/sum(exp(h)))"}
VECTOR = {"x": "Normal(m, cov=s*eye(d))"}

# A claim with a gap, what fills it truly and falsely, the assumptions, and the laws.
PAIRS = [
    ("inv(A @ B.T) == {}", "inv(B).T @ inv(A)", "inv(A) @ inv(B).T", SQUARE, None),
    ("det(2*A @ inv(B)) == {}*det(A)/det(B)", "2**n", "2", SQUARE, None),
    ("inv(S + T) @ S == eye(n) - {}", "inv(S + T) @ T", "T @ inv(S + T)", DEFINITE, None),
    ("X.T @ inv(a*eye(n) + X @ X.T) == inv({}*eye(d) + X.T @ X) @ X.T", "a", "2*a", WIDE, None),
    ("det(a*eye(n) + X @ X.T) == a**({})*det(a*eye(d) + X.T @ X)", "n - d", "d - n", WIDE, None),
    ("det(S - outer(u, v)) == det(S)*(1 {} u @ inv(S) @ v)", "-", "+", DEFINITE, None),
    ("det(b*eye(n) + ones(n, n)) == b**(n - 1)*(b + {})", "n", "1", "", None),
    ("inv(M)[0, 1]*det(M) == -M[{}]", "0, 1", "1, 0", "M in reals(2, 2), det(M) != 0", None),
    ("inv(Q) == {}", "Q.T", "Q", ROTATION, None),
    ("diff(exp(h)/sum(exp(h)), h) @ {} == 0", "ones(n)", "h", "h in reals(n)", None),
    ("logdet(S) >= {} - trace(inv(S))", "n", "n + 1", DEFINITE, None),
    ("u @ S @ u + v @ inv(S) @ v >= {}*(u @ v)", "2", "3", DEFINITE, None),
    ("logdet(S + T) {} logdet(T)", ">=", "<=", DEFINITE, None),
    ("u @ inv(S + T) @ u <= u @ inv({}*S) @ u", "1", "2", DEFINITE, None),
    ("{}*S[0, n - 1]**2 <= S[0, 0]*S[n - 1, n - 1]", "1", "2", DEFINITE, None),
    ("diff(det(C @ A), A) == det(C @ A)*inv(A){}", ".T", "", f"{SQUARE}, C in reals(n, n)", None),
    ("det(B @ A - b*eye(n)) == det(A @ B {} b*eye(n))", "-", "+", "A in reals(n, n), B in reals(n, n)", None),
    ("det(M) == prod(M[i, {}] for i in range(n))", "i", "0", TRIANGULAR, None),
    ("det(M - diag(M @ {})) == 0", "ones(n)", "u", "M in reals(n, n), u in reals(n)", None),
    ("Q @ Q.T == {}*eye(n)", "1", "2", ROTATION, None),
    ("S - {}*S @ inv(S + T) @ S in positive_definite(n)", "1", "2", DEFINITE, None),
    ("eye(n) - ones(n, n)/(n + {}) in positive_definite(n)", "1", "0", "", None),
    ("(X @ inv(X.T @ X + a*eye(d)) @ X.T)[i, i] <= {}", "1", "1/2", f"{WIDE}, i in range(n)", None),
    ("det(X.T @ diag({}) @ X) > 0", "exp(u)", "u**2", f"{WIDE}, u in reals(n), det(X.T @ X) != 0", None),
    ("det(eye(n) + diag(G @ ones(n)) - {}*G) > 0", "1", "2", "G in graphs(n)", None),
    ("{}*(u @ S @ u) <= trace(S)*(u @ u)", "1", "2", DEFINITE, None),
    ("trace(X.T @ S @ X + inv(S)) >= {}*trace(X)", "2", "3", f"{DEFINITE}, X in reals(n, n)", None),
    ("sum(inv(eye(n) + P) @ u) == sum(u)/{}", "2", "3", f"{DEFINITE}, {COLUMNS}, det(eye(n) + P) != 0", None),
    ("diff(det(M), M[0, 1]) == -M[{}]", "1, 0", "0, 1", "M in reals(2, 2)", None),
    ("det(Q @ diag(exp(u)) @ Q.T + eye(n)) == prod({} + exp(u[i]) for i in range(n))", "1", "2", ROTATION, None),
    ("logdet(S) {} -n*log(trace(inv(S))/n)", ">=", "<=", DEFINITE, None),
    ("trace(Q @ diag(u) @ Q.T) == {}", "sum(u)", "u[0]", ROTATION, None),
    ("{}*trace(M @ M) <= norm(M)**2", "1", "2", "M in reals(n, n)", None),
    ("inv(S)[0, 0] >= {}/S[0, 0]", "1", "2", DEFINITE, None),
    ("eigenvalues(eye(n) + outer(u, u)) == {{1 + u @ u: 1, 1: {}}}", "n - 1", "n", "u in reals(n)", None),
    ("eigenvalues(ones(n, n) + eye(n)/log(b)) == {{n + 1/log(b): 1, {}/log(b): n - 1}}", "1", "2", "b > 1", None),
    ("eigenvalues(a*eye(n)) == {{a: n + {0}, 1*a: -{0}}}", "0", "1", "", None),
    ("det(G + {}*eye(n)) > 0", "1", "0", SEMIDEFINITE, None),
    ("X.T @ G @ X {} X.T @ X in positive_semidefinite(d)", "+", "-", f"{SEMIDEFINITE}, {WIDE}", None),
    ("{}*(u @ G @ v)**2 <= (u @ G @ u)*(v @ G @ v)", "1", "2", SEMIDEFINITE, None),
    ("det(G) {} 0 or G in positive_definite(n)", "==", "<", SEMIDEFINITE, None),
    ("(1 - r)*eye(3) + {}*r*ones(3, 3) in positive_definite(3)", "1", "2", "-1/2 < r < 1", None),
    ("Cov(1/G, G) == {}/(a - 1)", "-1", "1", RANGES, LAWS),
    ("E(G**(-{})) > 0", "2", "3", RANGES, LAWS),
    ("E(sum(z[r] for r in range(n))**2) == n*p + {}*p**2", "n*(n - 1)", "n**2", RANGES, LAWS),
    ("Var(trace(A @ A)) == {}*n*(n - 1)*p*(1 - p)", "2", "1", RANGES, LAWS),
    ("E(prod(1 - A[0, r] for r in range(n))) == (1 - p)**({})", "n - 1", "n", RANGES, LAWS),
    ("E(prod(1 + z[r] for r in range(n))**2) == (1 + {}*p)**n", "3", "2", RANGES, LAWS),
    ("E(delta(sum(A[0]), 0)) == (1 - p)**({})", "n - 1", "n", RANGES, LAWS),
    ("sum(diff(E(h[c]), h)) == {}", "1", "0", "h in reals(K)", SOFTMAX),
    ("E(exp(-(x - m) @ (x - m)/2))**2 == (1 + {}*s)**(-d)", "1", "2", "m in reals(d), s > 0", VECTOR),
    ("diff(E(x @ x) - entropy(x), s) == d - d/({}*s)", "2", "1", "m in reals(d), s > 0", VECTOR),
]


@pytest.mark.parametrize(("claim", "true", "false", "assume", "random"), PAIRS, ids=[pair[0] for pair in PAIRS])
def test_a_claim_is_proved_and_its_neighbour_is_not(separates, claim, true, false, assume, random):
    separates(claim.format(true), claim.format(false), assume or (), random=random)


def test_a_refutation_shows_the_moment_as_it_was_typed():
    problem = read("all(E(y[k]**2) == 1 for k in range(n))", random={"y[r]": "Normal(r, var=1)"})
    refutation = decide(problem).refutation
    assert (to_text(refutation.link), refutation.values) == ("E(y[1]**2) == 1", ("2", "1"))


def test_a_derivative_by_one_probability_of_a_categorical_law_is_left_open():
    problem = read("diff(E(f[c]), p[0]) == f[0]", "p in simplex(K), f in reals(K)", random={"c": "Categorical(p)"})
    assert decide(problem, seconds=0.3).verdict == "undecided"


def test_a_spectrum_under_a_negation_is_not_proved_where_it_is_not_real():
    claim = "eigenvalues(M) == {0: 2} or not eigenvalues(M) == {0: 2}"
    with pytest.raises(Unsupported, match="can be proved"):
        rules.opening(read(claim, "M in reals(2, 2)"))


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("eigenvalues(n*eye(n) - ones(n, n))", "{0: 1, n: n - 1}"),
        ("eigenvalues(ones(3, 3))", "{0: 2, 3: 1}"),
        ("det(eye(n) + ones(n, n))", "n + 1"),
    ],
)
def test_derive_finds_spectra_and_determinants(expression, expected):
    assert to_text(derive(read(expression, statement=False), 60)) == expected


def test_derive_gives_no_spectrum_that_may_not_be_real():
    with pytest.raises(Unsupported):
        derive(read("eigenvalues(M)", "M in reals(2, 2)", statement=False), 1)
