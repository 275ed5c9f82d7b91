"""Settles with the kernel what no evaluation can: a typed problem is proved, or its claim is proved to fail."""

from contextlib import suppress
from dataclasses import replace

from mfproofs.budgets import attempt
from mfproofs.errors import InvalidCertificate, Unsupported
from mfproofs.kernel.goals import Inapplicable
from mfproofs.language.source import TreeError
from mfproofs.provers import rules
from mfproofs.provers.certification.certifying import certified
from mfproofs.provers.methods import AT_A_GLANCE, METHODS
from mfproofs.provers.search import Search
from mfproofs.refutation.admissible_points import plausible
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import FALSE, negate


def is_shown(problem: Problem, units: float) -> bool:
    """Whether a proof is found within so much work, and the kernel replays it."""
    search = Search((*AT_A_GLANCE, *METHODS), plausible)
    with attempt(units), suppress(Unsupported, Inapplicable, InvalidCertificate, TreeError, RecursionError):
        derivation = search.close(rules.opening(problem))
        return bool(derivation and certified(replace(problem), derivation, search.solve))
    return False


def fails(problem: Problem, units: float, must_be_defined: bool = False) -> bool:
    """Whether the claim is proved false wherever the assumptions hold or, unless it `must_be_defined`, undefined.

    >>> from mfproofs.language.reader import read
    >>> problem = read("1/x > 0", "x == 0")
    >>> fails(problem, 50_000), fails(problem, 50_000, must_be_defined=True)
    (True, False)
    """
    if must_be_defined:
        return is_shown(replace(problem, claim=negate(problem.claim)), units)
    return is_shown(replace(problem, claim=FALSE, assumptions=(*problem.assumptions, problem.claim)), units)
