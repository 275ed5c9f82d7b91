"""No certificate of a false claim is accepted, however near it is to a true one.

Each starts as the proof of a true claim, from which one assumption that it needs is struck out everywhere.
"""

import json
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mfproofs.errors import InvalidCertificate
from mfproofs.kernel import replay
from mfproofs.kernel.reading import NODES, Reader
from mfproofs.kernel.rules.registry import RULES
from mfproofs.language.reader import read
from mfproofs.provers.decide import decide

CLAIMS = [
    ("x/x == 1", [], "x != 0"),
    ("x**3 + x >= 2*x**2", [], "x >= 0"),
    ("log(1 + x) > x - x**2/2", ["x > -1"], "x > 0"),
    ("sum(c*v[k]**2 for k in range(n)) >= 0", [], "c >= 0"),
    ("diff(abs(x), x) == 1", ["x != 0"], "x > 0"),
    ("limit(exp(a*x), x, oo) == 0", [], "a < 0"),
    ("max(a, b) == a", [], "a >= b"),
]
WORDS = [*RULES, *NODES, "<", "<=", "==", "!=", ">=", ">", "0", "1", "-1", "x", "_j1", "_1", "oo", "sum", "all", ""]
JUNK = st.integers(-2, 40) | st.sampled_from([*WORDS, None, True, 0.5, [], {}, [0], [[0, "x"]]])


@cache
def _proof(claim, *assume):
    return json.dumps(decide(read(claim, list(assume)), seconds=30).proof.certificate)


def proof(claim, assume, needed):
    return json.loads(_proof(claim, *assume, needed))


def without_the_assumption(claim, assume, needed):
    certificate, fact = proof(claim, assume, needed), read(needed).claim
    reader = Reader(certificate["terms"], read(claim), [])

    def is_kept(row):
        return reader.goal({"claim": row, "facts": []}).claim is not fact

    for step in certificate["steps"]:
        step["facts"] = list(filter(is_kept, step["facts"]))
        step.update({"context": [entry for entry in step["context"] if is_kept(entry[0])]} if "context" in step else {})
    return certificate | {"assume": assume}


def places(data):
    """Each container in some JSON, with each of its keys."""
    for key in data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ():
        yield data, key
        yield from places(data[key])


@pytest.mark.parametrize("case", CLAIMS)
def test_the_proof_fails_at_a_rule_once_its_assumption_is_gone(case):
    assert replay(proof(*case))
    assert decide(read(*case[:2])).verdict == "refuted"
    with pytest.raises(InvalidCertificate, match=r"step \d"):
        replay(without_the_assumption(*case))


@settings(max_examples=200)
@given(st.sampled_from(CLAIMS), st.randoms(use_true_random=False), st.lists(JUNK, min_size=1, max_size=3))
def test_no_mutant_of_it_is_accepted_or_ends_in_a_traceback(case, random, junk):
    certificate = without_the_assumption(*case)
    for value in junk:
        spots = [*places(certificate["steps"]), *places(certificate["terms"])]
        (container, key), (other, other_key) = random.choice(spots), random.choice(spots)
        if random.random() < 0.2:
            del container[key]
        else:
            container[key] = json.loads(json.dumps(random.choice([value, other[other_key]])))
    with pytest.raises(InvalidCertificate):
        replay(certificate)


@pytest.mark.parametrize("case", CLAIMS)
def test_no_other_rule_closes_the_step_that_fails(case):
    certificate = without_the_assumption(*case)
    for step in certificate["steps"]:
        before = dict(step)
        for name in RULES:
            step.update(rule=name, arguments={})
            with pytest.raises(InvalidCertificate):
                replay(certificate)
        step.update(before)


@pytest.mark.parametrize("cited", [0, 1, -1])
def test_a_step_cannot_rest_on_itself(cited):
    certificate = without_the_assumption("max(a, b) == a", [], "a >= b")
    opening = certificate["steps"][-1]
    rest = certificate["steps"][opening["premises"][-1]]
    circle = rest | {"rule": "weakening", "arguments": {"kept": []}, "conditions": [], "premises": [cited]}
    with pytest.raises(InvalidCertificate, match="not before it"):
        replay(certificate | {"steps": [circle, opening | {"conditions": [], "premises": [0]}]})


def test_a_lemma_is_replayed_too():
    case = CLAIMS[0]
    assert replay(proof(*case) | {"lemmas": [proof(*case)]})
    with pytest.raises(InvalidCertificate):
        replay(proof(*case) | {"lemmas": [without_the_assumption(*case)]})
