import pytest

from mfproofs.language.reader import read
from mfproofs.provers.decide import decide
from mfproofs.provers.repairs import repairs

EVERY = "for i in range(n)"
PAIRS = "for i in range(n) for j in range(n)"


def repairs_of(claim, assume=(), let=None, random=None):
    problem = read(claim, assume, let, random)
    return repairs(problem, decide(problem).refutation, 60)


@pytest.mark.parametrize(
    ("claim", "assume", "description"),
    [
        ("diff(log(1 + a**2), a) == -a/(2*(1 + a**2))", [], "the right side needs a factor of -4"),
        ("(a + 1)**2 == a**2 + 2*a", [], "the right side needs a further term of 1"),
        ("diff(a**5, a) == 5*a**3", [], "`3` on the right side should be `4`"),
        ("(a - b)**2 == a**2 + 2*a*b + b**2", [], "has the wrong sign"),
        ("a**2 + b**2 > 2*a*b", [], "`>` should be `>=`"),
        ("log(1 + a) >= a", ["a > -1"], "`>=` should be `<=`"),
        ("a*(1 - a) <= 1/5", [], "the right side should be `1/4`"),
        ("limit(sin(3*a)/a, a, 0) == 1", [], "needs a factor of 3"),
        ("log(a*b) == log(a) + log(b)", [], "`a > 0 and b > 0`"),
        ("(a**2 - b**2)/(a - b) == a + b", [], "it needs the assumption `a != b`"),
        ("log(a**2) == 2*log(a)", [], "it needs the assumption `a > 0`"),
        (f"sum(x[i] - a {EVERY}) == sum(x[i] {EVERY}) - a", [], "needs a factor of n"),
        (f"sum(M[i, j]*x[j] {PAIRS}) == sum(M[j, i]*x[j] {PAIRS})", [], "M[i, j] == M[j, i]"),
        (f"sum(M[i, j] {PAIRS}) == sum(M[i, j] {PAIRS} if i != j)", [], "M[i, i] == 0"),
        (
            f"diff(sum(x[i]*y[i] {EVERY}), x[k]) == x[k]",
            ["k in range(n)"],
            "`x` in `x[k]` on the right side should be `y`",
        ),
        ("diff(trace(A @ B), A) == B", ["A in reals(n, n)", "B in reals(n, n)"], "B.T"),
    ],
)
def test_a_slip_is_mended_by_text_that_is_proved(claim, assume, description):
    found = repairs_of(claim, assume)
    assert any(description in repair.description for repair in found)
    assert all(decide(read(repair.claim, repair.assume)).proof for repair in found)


def test_a_repair_keeps_the_names_that_were_defined():
    let = {"f(t)": "t*log(t)"}
    first, *_ = repairs_of("diff(f(a), a) == 1 + f(b)/a", ["a > 0", "b > 0"], let)
    assert first.claim == "diff(f(a), a) == 1 + f(a)/a"


def test_two_slips_are_mended_together():
    first, *_ = repairs_of(f"diff(sum(x[i]*x[j] {PAIRS}), x[k]) == sum(x[k] {EVERY})/3", ["k in range(n)"])
    assert first.claim.endswith(f"== 2*sum(x[i] {EVERY})")


def test_a_moment_is_mended():
    first, *_ = repairs_of("Var(X) == (b - a)**2/6", ["a < b"], random={"X": "Uniform(a, b)"})
    assert first.description == "the right side needs a factor of 1/2"


@pytest.mark.parametrize(
    ("claim", "assume"), [("sin(a) == b*exp(c)", []), ("a == b", []), ("a > b", []), ("exp(a) == exp(b)", ["a < b"])]
)
def test_neither_copying_a_side_nor_assuming_the_claim_is_a_repair(claim, assume):
    assert [repair.claim for repair in repairs_of(claim, assume) if "`==` should" not in repair.description] == []


def test_an_inequality_is_not_mended_by_making_it_say_nothing():
    assert all("sign" not in repair.description for repair in repairs_of("a**2 + 1 >= 3*abs(a)"))


@pytest.mark.parametrize(
    ("claim", "assume", "claims"),
    [
        ("pi == 22/7", [], ["pi <= 22/7"]),
        ("max(a, b) == a", [], ["max(a, b) == a", "max(a, b) >= a"]),
        ("A.T == A", ["A in reals(n, n)"], []),
        ("a/b == a", ["a > 0", "b > 0"], []),
        ("sin(pi*a)/(a*(1 - a)) < 4", ["0 < a < 1"], ["sin(pi*a)/(a*(1 - a)) <= 4"]),
    ],
)
def test_no_repair_is_contrived(claim, assume, claims):
    assert [repair.claim for repair in repairs_of(claim, assume)] == claims


@pytest.mark.parametrize(
    ("claim", "repaired"),
    [
        ("diff(a**2*b, a) == -2*a*b", "diff(a**2*b, a) == 2*a*b"),
        ("diff(a/exp(b), a) == 1/(2*exp(b))", "diff(a/exp(b), a) == 1/exp(b)"),
        ("n**(1/n) == 1 + O(1/n, (n, oo))", "n**(1/n) == 1 + O(log(n)/n, (n, oo))"),
        ("sin(a) == a + O(a**5, (a, 0))", "sin(a) == a + O(a**3, (a, 0))"),
    ],
)
def test_a_repair_is_written_as_a_person_would(claim, repaired):
    assert repairs_of(claim)[0].claim == repaired
