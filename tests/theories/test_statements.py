"""Every statement of the theories: a theorem is proved from those before it, and an axiom is attacked."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np
import pytest

from mfproofs.kernel.goals import is_pointwise
from mfproofs.kernel.rules.theorems import Instance
from mfproofs.provers import limits
from mfproofs.provers.decide import decide
from mfproofs.refutation import counterexamples
from mfproofs.refutation.closed_forms import evaluable
from mfproofs.side_conditions.means import axioms
from mfproofs.terms.tree import TRUE, And, Chain, Fold, ForAll, Or, Rel, conjuncts, negate
from mfproofs.theories import library

FIRST = ("arithmetic", "elementary", "trigonometric", "special", "sums")
"""The subjects that come first, in order. The others follow by name."""

SUBJECTS = sorted(library.subjects(), key=lambda subject: (*FIRST, subject).index(subject))
ENTRIES = {f"{subject}.{key}": entry for subject in SUBJECTS for key, entry in library.entries(subject).items()}
NAMES = list(ENTRIES)
APART = ("matrices.", "integrals.", "convexity.", "series.", "blocks.", "linear_algebra.")
ABOUT_NORMS = ("convexity.cauchy_schwarz", "convexity.triangle", "convexity.zero_length")
ATTACKED_APART = [
    name for name in NAMES if "random" in ENTRIES[name] or (name.startswith(APART) and name not in ABOUT_NORMS)
]
"""This search would take means and integrals from the axioms themselves, and seldom meet a matrix's hypotheses."""

AXIOMS = [name for name in NAMES if "source" in ENTRIES[name] and name not in ATTACKED_APART]
THEOREMS = [name for name in NAMES if "source" not in ENTRIES[name]]


def counterexample(problem, efforts=(0, 1)):
    find = counterexamples.find if is_pointwise(problem.claim) else limits.find
    with np.errstate(all="ignore"):
        return next(filter(None, map(partial(find, evaluable(problem)), efforts)), None)


def neighbour(statement):
    """An equation that is out by a thousandth, or else the opposite. Guards and quantifiers stay as they are."""
    match statement:
        case Rel("==", left, right):
            return Rel("==", left, right + Fraction(1, 1000))
        case Or((*guards, last)):
            return Or((*guards, neighbour(last)))
        case And((*others, last)) | Chain((*others, last)):
            return And((*others, neighbour(last)))
        case Fold("all") | ForAll():
            return statement.rebuilt(statement.bindings, neighbour(statement.body))
    return negate(statement)


@pytest.mark.parametrize("name", THEOREMS)
def test_a_theorem_is_proved_from_the_statements_before_it(name, monkeypatch):
    later, parts, axioms_of = NAMES[NAMES.index(name) :], Instance.parts, axioms.axioms_of

    def unless_later(instance, context):
        return (TRUE, TRUE) if instance.theorem.name in later else parts(instance, context)

    def earlier_axioms_of(law, kind):
        return (axiom for axiom in axioms_of(law, kind) if f"probability.{axiom.name}" not in later)

    monkeypatch.setattr(Instance, "parts", unless_later)
    monkeypatch.setattr(axioms, "axioms_of", earlier_axioms_of)
    problem = library.statement(name).problem
    if valid := [variable.valid for variable in problem.random.values()]:
        problem = replace(problem, assumptions=(*problem.assumptions, *valid))
    outcome = decide(problem, seconds=30)
    assert outcome.verdict == "proved", outcome.reason
    assert {used.name for used in outcome.proof.relies_on}.isdisjoint(later)


@pytest.mark.parametrize("name", AXIOMS)
def test_an_axiom_has_a_source_and_no_counterexample(name):
    assert ENTRIES[name]["source"].strip()
    assert counterexample(library.statement(name).problem) is None


@pytest.mark.parametrize("name", AXIOMS)
def test_the_same_attack_refutes_a_neighbour_of_each_part_of_an_axiom(name):
    problem = library.statement(name).problem
    unrefuted = [
        part for part in conjuncts(problem.claim) if not counterexample(replace(problem, claim=neighbour(part)))
    ]
    assert unrefuted == []
