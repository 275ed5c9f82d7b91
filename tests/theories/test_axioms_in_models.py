"""Every axiom about unknown functions, sets, sequences or laws is attacked by the search for models."""

from dataclasses import replace

import numpy as np
import pytest

from mfproofs.budgets import attempt, metered
from mfproofs.provers.settlement import Settlement
from mfproofs.refutation.models.search import Models
from mfproofs.terms.tree import negate
from mfproofs.theories import library

_MARKS = ("functions(", "convex_sets(", "(oo", "'any")
AXIOMS = [
    f"{subject}.{key}"
    for subject in library.subjects()
    for key, entry in library.entries(subject).items()
    if "source" in entry and any(mark in repr((entry.get("assume"), entry.get("random"))) for mark in _MARKS)
]


def counterexample(problem, units):
    with metered(), np.errstate(all="ignore"), attempt(units):
        return Models(problem, Settlement()).refutation()
    return None


@pytest.mark.parametrize("name", AXIOMS)
def test_an_axiom_has_no_counterexample_among_small_models(name):
    assert counterexample(library.statement(name).problem, 40_000) is None


def test_the_same_attack_refutes_the_opposites_of_most_axioms():
    """The others have assumptions that no small model meets, or terms that only a proof can give a value."""
    problems = [library.statement(name).problem for name in AXIOMS[::3]]
    refuted = [counterexample(replace(problem, claim=negate(problem.claim)), 40_000) for problem in problems]
    assert sum(map(bool, refuted)) > len(problems) / 2
