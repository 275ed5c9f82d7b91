"""Deciding a claim: searches for a counterexample and for a proof take turns, with growing effort."""

import math
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from mfproofs.errors import ClaimError, InvalidCertificate, OverruledProof, Unsupported
from mfproofs.evaluation.points import Point
from mfproofs.kernel.goals import Goal, is_pointwise
from mfproofs.language.text import to_text
from mfproofs.provers import limits, rules
from mfproofs.provers.certification.certifying import certified
from mfproofs.provers.lemmas import using
from mfproofs.provers.methods import METHODS
from mfproofs.provers.outcome import Outcome, Proof
from mfproofs.provers.search import Search
from mfproofs.refutation import counterexamples
from mfproofs.refutation.admissible_points import admissible, plausible
from mfproofs.refutation.closed_forms import as_typed, evaluable
from mfproofs.refutation.confirmation import refute
from mfproofs.refutation.quantifiers import without_quantifiers
from mfproofs.refutation.record import Refutation
from mfproofs.refutation.second_opinion.objections import objection, place
from mfproofs.side_conditions.scopes import forget, lowered_facts
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import FALSE
from mfproofs.terms.work import UNITS_A_SECOND, OutOfTime, attempt, metered, spent
from mfproofs.theories.library import Theorem

_SCHEDULE = (
    (0, 75_000, 0.3),
    (None, 150_000, 0.5),
    (1, 375_000, 0.3),
    (None, 750_000, 0.5),
    (None, 2_000_000, 0.4),
    (2, math.inf, 0.35),
    (None, math.inf, 1),
)
"""For each round: the effort of its search for a counterexample, or None if it seeks a proof; the most work that it
may take; and its greatest share of the work that is left."""

_CROSS_EXAMINED = 3
_GLANCE_AT_UNKNOWNS = 50_000


def decide(problem: Problem, lemmas: Sequence[Theorem] = (), seconds: float = 10) -> Outcome:
    """Prove or refute a problem's claim. `lemmas` have their certificates.

    The work allowed is in proportion to `seconds`, and the clock is only a backstop.
    """
    forget()
    trial = _Trial(problem, lemmas)
    # Floats only steer the search, so their overflows are no news to the user.
    with suppress(OutOfTime), metered(seconds), np.errstate(all="ignore"):
        return trial.run(seconds * UNITS_A_SECOND)
    return trial.undecided(f"the time limit of {seconds:g} s was reached")


class _Trial:
    def __init__(self, problem: Problem, lemmas: Sequence[Theorem]) -> None:
        self.problem, self.sampled = problem, without_quantifiers(problem)
        self.search = Search((using(lemmas), *METHODS) if lemmas else METHODS, plausible)
        self.effort = 0
        self.obstacle = ""

    @cached_property
    def evaluable(self) -> Problem:
        return evaluable(self.sampled)

    def run(self, units: float) -> Outcome:
        for effort, most, share in _SCHEDULE:
            allowance = min(most, share * (units - spent()))
            if effort is None:
                if proof := self._proof(allowance):
                    return self._cross_examined(proof)
            elif not self.sampled.has_unknowns and (refutation := self._refutation(effort, allowance)):
                return self._refuted(refutation)
        self._refuse_contradiction()
        obstacle = self.obstacle or limits.obstacle(self.problem)
        return self.undecided(obstacle or "no method found a proof, and no search found a counterexample")

    def undecided(self, reason: str) -> Outcome:
        searched = "expansions at exact values of the parameters"
        if self.sampled.has_unknowns:
            searched = "no counterexample is sought with an unknown function or an unbounded quantifier"
        elif is_pointwise(self.problem.claim):
            searched = counterexamples.describe(self.sampled, self.effort)
        return Outcome(reason=reason, tried=(*self.search.tried, searched))

    def _refuted(self, refutation: Refutation) -> Outcome:
        return Outcome(refutation=replace(refutation, link=as_typed(refutation.link, self.sampled)))

    def _refutation(self, effort: int, units: float) -> Refutation | None:
        self.effort = effort
        with attempt(units), suppress(Unsupported):
            find = counterexamples.find if is_pointwise(self.problem.claim) else limits.find
            return find(self.evaluable, self.effort)
        return None

    def _proof(self, units: float) -> Proof | None:
        with attempt(units):
            try:
                derivation = self.search.close(rules.opening(self.problem))
                return certified(self.problem, derivation, self.search.solve) if derivation else None
            except (Unsupported, InvalidCertificate) as obstacle:
                self.obstacle = str(obstacle)
            except RecursionError:
                self.obstacle = "the claim is nested too deeply for the algebra"
        return None

    def _cross_examined(self, proof: Proof) -> Outcome:
        """A proof stands only if some point meets the assumptions, and a second opinion at a few has no objection."""
        if self.sampled.has_unknowns:
            self._refuse_contradiction(_GLANCE_AT_UNKNOWNS)
            return Outcome(proof=proof, has_example=False)
        points = admissible(self.evaluable, _CROSS_EXAMINED)
        if not points:
            self._refuse_contradiction()
            return self.undecided("it follows from the assumptions, but no point that meets them was found")
        if reason := self._failure_at(points) or objection(self.sampled, points):
            message = f"a proof of `{to_text(self.problem.claim)}` was overruled: {reason}. Please report this bug"
            warnings.warn(message, OverruledProof, stacklevel=1)
            return Outcome(reason=f"internal error: {message}")
        return Outcome(proof=proof)

    def _failure_at(self, points: list[Point]) -> str:
        for point in points if is_pointwise(self.problem.claim) else ():
            with suppress(Unsupported):
                if refutation := refute(self.evaluable, point, bits=256):
                    return f"{place(refutation.point)}it is false or undefined"
        return ""

    def _refuse_contradiction(self, units: float = UNITS_A_SECOND) -> None:
        with attempt(units), suppress(Unsupported):
            has_example = not self.sampled.has_unknowns and admissible(self.evaluable, 1)
            if not has_example and self.search.solve(Goal(FALSE, lowered_facts(self.problem))):
                raise ClaimError("No point meets the assumptions: they contradict each other. Check each of them.")
