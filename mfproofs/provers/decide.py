"""Deciding a claim: rounds of growing effort, each a search for a counterexample and then for a proof."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from mfproofs.errors import ClaimError, Unsupported
from mfproofs.kernel import facts
from mfproofs.kernel.counterexample import refute
from mfproofs.kernel.evaluable import as_typed, evaluable
from mfproofs.kernel.logic import is_pointwise
from mfproofs.kernel.proof import Goal, Proof, Refutation
from mfproofs.kernel.statement import facts_of, opening
from mfproofs.language.problem import Problem
from mfproofs.language.tree import FALSE
from mfproofs.provers import counterexamples, limits
from mfproofs.provers.lemmas import using
from mfproofs.provers.methods import METHODS
from mfproofs.provers.outcome import Outcome
from mfproofs.provers.points import admissible, plausible
from mfproofs.provers.search import Search
from mfproofs.work import UNITS_A_SECOND, OutOfTime, attempt, metered

_FIRST_ROUND = 150_000
_GROWTH = 5
_CROSS_EXAMINED = 3


def decide(problem: Problem, lemmas: Sequence[Problem] = (), seconds: float = 10) -> Outcome:
    """Prove or refute a problem's claim. `lemmas` are problems that have been proved.

    The work allowed is in proportion to `seconds`, and the clock is only a backstop.
    """
    facts.forget()
    trial = _Trial(problem, lemmas)
    # Floats only steer the search, so their overflows are no news to the user.
    with suppress(OutOfTime), metered(seconds), np.errstate(all="ignore"):
        return trial.run(seconds * UNITS_A_SECOND)
    return trial.undecided(f"the time limit of {seconds:g} s was reached")


class _Trial:
    def __init__(self, problem: Problem, lemmas: Sequence[Problem]) -> None:
        self.problem = problem
        self.search = Search((using(lemmas), *METHODS) if lemmas else METHODS, plausible)
        self.effort = 0
        self.obstacle = ""

    @cached_property
    def evaluable(self) -> Problem:
        return evaluable(self.problem)

    def run(self, units: float) -> Outcome:
        for self.effort, allowance in enumerate(_rounds(units)):
            if refutation := self._refutation(allowance / 2):
                return self._refuted(refutation)
            if proof := self._proof(allowance):
                return self._cross_examined(proof)
        self._refuse_contradiction()
        obstacle = self.obstacle or limits.obstacle(self.problem)
        return self.undecided(obstacle or "no method found a proof, and no search found a counterexample")

    def undecided(self, reason: str) -> Outcome:
        searched = "expansions at exact values of the parameters"
        if is_pointwise(self.problem.claim):
            searched = counterexamples.describe(self.problem, min(self.effort, 2))
        return Outcome(reason=reason, tried=(*self.search.tried, searched))

    def _refuted(self, refutation: Refutation) -> Outcome:
        return Outcome(refutation=replace(refutation, link=as_typed(refutation.link, self.problem)))

    def _refutation(self, units: float) -> Refutation | None:
        with attempt(units), suppress(Unsupported):
            find = counterexamples.find if is_pointwise(self.problem.claim) else limits.find
            return find(self.evaluable, min(self.effort, 2))
        return None

    def _proof(self, units: float) -> Proof | None:
        with attempt(units):
            try:
                return self.search.close(opening(self.problem))
            except Unsupported as obstacle:
                self.obstacle = str(obstacle)
            except RecursionError:
                self.obstacle = "the claim is nested too deeply for the algebra"
        return None

    def _cross_examined(self, proof: Proof) -> Outcome:
        """A proof stands only if some point meets the assumptions, and the claim as typed fails at none of a few."""
        points = admissible(self.evaluable, _CROSS_EXAMINED)
        if not points:
            self._refuse_contradiction()
            return self.undecided("it follows from the assumptions, but no point that meets them was found")
        for point in points if is_pointwise(self.problem.claim) else ():
            with suppress(Unsupported):
                if refutation := refute(self.evaluable, point, bits=256):
                    return self._refuted(refutation)
        return Outcome(proof=proof)

    def _refuse_contradiction(self) -> None:
        with attempt(UNITS_A_SECOND), suppress(Unsupported):
            if not admissible(self.evaluable, 1) and self.search.solve(Goal(FALSE, facts_of(self.problem))):
                raise ClaimError("No point meets the assumptions: they contradict each other. Check each of them.")


def _rounds(units: float) -> Iterator[float]:
    """The work for each round's proof search. With half as much for counterexamples, they add up to `units`."""
    allowance, left = _FIRST_ROUND, units / 1.5
    while left > 3 * allowance:
        yield allowance
        left, allowance = left - allowance, allowance * _GROWTH
    yield left
