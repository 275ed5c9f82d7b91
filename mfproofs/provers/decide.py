"""Deciding a claim: searches for a counterexample and for a proof take turns, with growing effort."""

import math
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mfproofs.budgets import UNITS_A_SECOND, attempt, metered, spent, work_within
from mfproofs.errors import ClaimError, InvalidCertificate, OverruledProof, Unsupported
from mfproofs.kernel.algebra.definedness import bare
from mfproofs.kernel.goals import Goal
from mfproofs.kernel.two_points import at_two_points
from mfproofs.language.text import to_text
from mfproofs.provers import limits, rules
from mfproofs.provers.applications import applying
from mfproofs.provers.certification.certifying import certified
from mfproofs.provers.lemmas import using
from mfproofs.provers.methods import AT_A_GLANCE, ESTIMATING, IN_CONTEXT, METHODS
from mfproofs.provers.outcome import Outcome, Proof
from mfproofs.provers.refuters import GLANCE, refuter_of
from mfproofs.provers.search import Method, Search
from mfproofs.provers.stuck import smallest_open_goal
from mfproofs.refutation.admissible_points import RoughPoints
from mfproofs.refutation.closed_forms import as_typed
from mfproofs.refutation.constants import of_constant
from mfproofs.refutation.record import Refutation
from mfproofs.side_conditions.scopes import forget, lowered, lowered_facts, scope_of
from mfproofs.terms.problem import Problem
from mfproofs.terms.tree import FALSE
from mfproofs.terms.work import OutOfTime
from mfproofs.theories.library import Application, Lemma, Theorem


class Round(NamedTuple):
    """A search for a counterexample with some `effort`, or else for a proof, in which the claim
    itself may be given only to the methods that go `first`.

    It may take at most `most` units of work, and at most that `share` of the work that is left. Most models are
    found at once and a few take long, so `with_unknowns` there may be another limit.
    """

    most: float
    share: float
    effort: int | None = None
    first: tuple[Method, ...] = ()
    with_unknowns: float | None = None


SCHEDULE = (
    Round(75_000, 0.3, effort=0),
    Round(150_000, 0.5),
    Round(1_200_000, 0.7, first=ESTIMATING),
    Round(375_000, 0.3, effort=1, with_unknowns=120_000),
    Round(1_000_000, 0.4, first=IN_CONTEXT),
    Round(750_000, 0.5),
    Round(0, 0.3, effort=1, with_unknowns=1_000_000),
    Round(2_000_000, 0.4, first=IN_CONTEXT),
    Round(2_000_000, 0.4),
    Round(math.inf, 0.35, effort=2),
    Round(math.inf, 1),
)

_NO_LUCK = "no method found a proof, and no search found a counterexample"
_FOR_A_WRITTEN_PROOF = 0.5
_FOR_A_CONTRADICTION = 0.08


def decide(problem: Problem, lemmas: Sequence[Lemma] = (), seconds: float = 10, clock: float | None = None) -> Outcome:
    """Prove or refute a problem's claim. `lemmas` have their certificates.

    The search ends when its work is spent, and the clock is only a backstop. `seconds` is a timeout, which buys the
    work that fits well within it. With a `clock` of its own as the backstop, it is the seconds of work.
    """
    forget()
    trial = Trial(problem, lemmas)
    interruption = within_limits(trial.run, seconds, clock)
    return trial.outcome or trial.undecided(interruption)


def within_limits(run: Callable[[float], None], seconds: float, clock: float | None) -> str:
    """Give `run` the units of work that `seconds` stand for. If the clock ended it, returns the reason to tell."""
    # Floats only steer the search, so their overflows are no news to the user.
    with suppress(OutOfTime), metered(clock or seconds), np.errstate(all="ignore"):
        run(seconds * UNITS_A_SECOND if clock else work_within(seconds))
        return ""
    return f"the time limit of {clock or seconds:g} s was reached"


class Trial:
    """One claim on its way to an `outcome`. The links of a chain share one search."""

    def __init__(self, problem: Problem, lemmas: Sequence[Lemma], search: Search | None = None) -> None:
        self._stated, self._problem = problem, at_two_points(problem)
        self._refuter = refuter_of(self._problem)
        self.search = search or Search(METHODS, self._refuter.is_plausible)
        self.outcome: Outcome | None = None
        self._effort = 0
        self._obstacle = ""
        theorems = [lemma for lemma in lemmas if isinstance(lemma, Theorem)]
        applications = [lemma for lemma in lemmas if isinstance(lemma, Application)]
        self._with_lemmas = (using(theorems),) if theorems else ()
        self._as_written = (applying(applications, self._problem),) if applications else ()

    @cached_property
    def _points(self) -> RoughPoints:
        return RoughPoints(Goal(bare(lowered(self._problem.claim, self._problem)), lowered_facts(self._problem)))

    def run(self, units: float) -> None:
        end = spent() + units
        self.follow_lemmas(units)
        for turn in SCHEDULE:
            self.play(turn, end - spent())
        if not self.outcome:
            self.refuse_contradiction(min(max(units * _FOR_A_CONTRADICTION, GLANCE), UNITS_A_SECOND))
            self._obstacle = self._obstacle or limits.obstacle(self._problem)

    def follow_lemmas(self, units: float) -> None:
        """A proof that the user has laid out is followed to its end before any search."""
        if self._as_written:
            self.search.methods = (*self._as_written, *AT_A_GLANCE, *METHODS)
            if proof := self._proof(units * _FOR_A_WRITTEN_PROOF):
                self.outcome = self._cross_examined(proof)

    def play(self, turn: Round, units: float) -> None:
        """One round, out of so much work, unless there is an outcome already."""
        most = (self._problem.unknowns and turn.with_unknowns) or turn.most
        if self.outcome or not most:
            return
        allowance = min(math.inf if self._refuter.has_guess else most, turn.share * units)
        if turn.effort is None:
            first = turn.first or AT_A_GLANCE
            self.search.methods = (*self._with_lemmas, *first, *METHODS)
            decisive = (method for method in METHODS if method.decisive)
            self.search.at_the_top = (*self._with_lemmas, *first, *decisive) if turn.first else ()
            if proof := self._proof(allowance):
                self.outcome = self._cross_examined(proof)
        elif refutation := self._refutation(turn.effort, allowance):
            refutation = replace(refutation, link=as_typed(refutation.link, self._refuter.sampled))
            self.outcome = Outcome(refutation=of_constant(refutation, self._stated))

    def undecided(self, reason: str = "") -> Outcome:
        searched, stuck = self._refuter.describe(self._effort), None
        with metered(), attempt(GLANCE), suppress(Unsupported):
            stuck = smallest_open_goal(self._problem, self.search)
        return Outcome(reason=reason or self._obstacle or _NO_LUCK, tried=(*self.search.tried, searched), stuck=stuck)

    def refuse_contradiction(self, units: float = UNITS_A_SECOND) -> None:
        with attempt(units), suppress(Unsupported):
            self.search.at_the_top = ()
            if not self._refuter.has_point() and self.search.solve(Goal(FALSE, lowered_facts(self._problem))):
                raise ClaimError("No point meets the assumptions: they contradict each other. Check each of them.")

    def _refutation(self, effort: int, units: float) -> Refutation | None:
        self._effort = effort
        with attempt(units), suppress(Unsupported):
            return self._refuter.refutation(effort, units)
        return None

    def _proof(self, units: float) -> Proof | None:
        with attempt(units):
            try:
                scope_of(()).has_counterexample = self._points.contradict
                derivation = self.search.close(rules.opening(self._problem))
                return certified(self._problem, derivation, self.search.solve) if derivation else None
            except (Unsupported, InvalidCertificate) as obstacle:
                self._obstacle = str(obstacle)
            except RecursionError:
                self._obstacle = "the claim is nested too deeply for the algebra"
        return None

    def _cross_examined(self, proof: Proof) -> Outcome:
        """A proof stands only if a second opinion has no objection, and the assumptions are not seen to be empty."""
        objection, has_example = self._refuter.examination()
        if objection:
            message = f"a proof of `{to_text(self._problem.claim)}` was overruled: {objection}. Please report this bug"
            warnings.warn(message, OverruledProof, stacklevel=1)
            return Outcome(reason=f"internal error: {message}")
        if not has_example and self._refuter.needs_example:
            self.refuse_contradiction()
            return self.undecided("it follows from the assumptions, but no point that meets them was found")
        if not has_example:
            self.refuse_contradiction(GLANCE)
        return Outcome(proof=proof, has_example=has_example)
