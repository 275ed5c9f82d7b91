"""What a named law says of a variable must not be lost, or overstated, where means are taken over the outcomes."""

import pytest

from mfproofs.errors import ClaimError
from mfproofs.language.existence import taken_to_exist
from mfproofs.language.reader import read
from mfproofs.language.text import to_text

BESIDE_ANY_LAW = {"Z": "Normal(m, var=1)", "X": "Normal(Z, var=1)", "Y": "any"}
UNITS = 100_000


@pytest.mark.parametrize(
    "claim",
    [
        "diff(E(Z*Y), {0}) == 0",
        "diff(P(X > Y), {0}) == 0",
        "limit(E(X + Y), {0}, 0) == E(X + Y)",
    ],
)
def test_a_mean_over_the_outcomes_varies_with_the_parameters_of_its_laws(proves_only, claim):
    proves_only(claim.format("t"), claim.format("m"), random=BESIDE_ANY_LAW)


def test_a_score_is_still_taken_at_one_outcome(proves_only):
    score = "E(Y*diff(-(Z - m)**2/2, m)) == E(Y*({}))"
    proves_only(score.format("Z - m"), score.format("m - Z"), random=BESIDE_ANY_LAW)


@pytest.mark.parametrize("claim", ["E(X**2) >= 0", "E(X) == E(X)"])
@pytest.mark.parametrize(("centre", "declared"), [("c[0]", "c in reals(oo)"), ("f(0)", "f in functions(reals)")])
def test_a_moment_with_no_formula_is_not_taken_to_exist(proof_of, claim, centre, declared):
    assert proof_of(read(claim, declared, random={"X": f"Laplace({centre}, scale=1)", "Y": "any"}), UNITS)
    assert not proof_of(read(claim, declared, random={"X": f"Cauchy({centre}, scale=1)", "Y": "any"}), UNITS)


@pytest.mark.parametrize("variable", ["Z", "X"])
def test_a_loop_over_the_reals_cannot_seem_to_vary_a_law(variable):
    read(f"argmin(E(({variable} - 1)**2) + t**2 for t in reals) == 0", random=BESIDE_ANY_LAW)
    with pytest.raises(ClaimError, match="cannot change `m` in the law of `Z`"):
        read(f"argmin(E(({variable} - 1)**2) + m**2 for m in reals) == 0", random=BESIDE_ANY_LAW)


def test_a_probability_whose_event_may_be_undefined_is_listed_as_assumed():
    problem = read("P(1/Y > 0) == P(Y**3/2 > 0)", random={"Y": "any"})
    assert [to_text(term) for term in taken_to_exist(problem)] == ["P(1/Y > 0)"]
