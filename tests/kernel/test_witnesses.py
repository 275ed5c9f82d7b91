"""What a proof says that it relies on."""

import pytest

from mfproofs.errors import InvalidCertificate
from mfproofs.kernel import replay
from mfproofs.language.reader import read
from mfproofs.provers.decide import decide
from mfproofs.theories.library import lemma_of


def oracles(claim, assume):
    return [each.name for each in decide(read(claim, assume)).proof.relies_on if each.kind == "oracle"]


@pytest.mark.parametrize(
    ("true", "false", "assume"),
    [
        ("a < c", "a < c - 1", "a < b, b <= c"),
        ("2*x + y <= 5", "2*x + y < 5", "x + y <= 3, x <= 2"),
        ("x*y > 1", "x*y > 2", "x*y == z + 1, z > 0"),
        ("i + k < 2*n", "i + k < n", "i in range(n), k in range(n)"),
    ],
)
def test_linear_reasoning_has_a_witness_and_needs_no_oracle(separates, true, false, assume):
    separates(true, false, assume)
    assert oracles(true, assume) == []


def test_an_oracle_is_named_where_it_is_used():
    assert oracles("k >= 1", "k in integers, k > 0") == ["z3"]
    assert oracles("limit(sin(x)/x, x, 0) == 1", ()) == ["asymptotic expansion"]


def test_a_cited_theorem_is_taken_on_trust_and_listed():
    cited = read("x**n + y**n != z**n", "x in integers, y in integers, z in integers, n in integers, x*y*z != 0, n > 2")
    problem = read("a**5 + b**5 != c**5", "a in integers, b in integers, c in integers, a > 0, b > 0, c > 0")
    certificate = decide(problem, [lemma_of(cited, cited.typed | {"source": "Wiles 1995"})]).proof.certificate
    assert ("citation", "x**n + y**n != z**n [Wiles 1995]") in replay(certificate).relies_on
    del certificate["lemmas"][0]["source"]
    with pytest.raises(InvalidCertificate):
        replay(certificate)
