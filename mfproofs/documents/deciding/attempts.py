"""One attempt at a step: some premises, the problem that they make, and what samples and the provers say of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

from mfproofs.documents.deciding import reductions
from mfproofs.documents.deciding.cruxes import crux, layers
from mfproofs.documents.deciding.posing import Posed
from mfproofs.documents.deciding.sampling.samples import NO_POINTS, StepSample
from mfproofs.documents.deciding.unsaid import extremes, remainders
from mfproofs.documents.findings import ProblemText, StepDecision, StepVerdict
from mfproofs.documents.formulas.latex import latex
from mfproofs.documents.formulas.nodes import ZERO, Node, factors, make
from mfproofs.documents.jobs import Job, Premise
from mfproofs.documents.lowering.analysis import is_probability
from mfproofs.documents.lowering.problems import ProblemBuilder, Written
from mfproofs.documents.lowering.values import Misfit
from mfproofs.documents.meaning.patterns import relation
from mfproofs.documents.meaning.ranks import stem
from mfproofs.errors import ClaimError, Unsupported
from mfproofs.language.reader import read
from mfproofs.provers.decide import decide
from mfproofs.provers.outcome import Outcome

LARGE = 40
"""Of a step with more nodes than this, the crux is tried first."""

NEARLY_ALL = 0.9
"""Rounding may make an equation fail at a few points, while a false one fails at nearly all."""


Ask: TypeAlias = Callable[[ProblemText, float], Outcome]
Diagnose: TypeAlias = Callable[["Attempt", Callable[[], StepDecision | None]], StepDecision | None]
"""Runs a search for what is wrong with an attempt, unless it is known to find nothing."""


def ask_provers(problem: ProblemText, seconds: float) -> Outcome:
    return decide(read(problem.claim, problem.assume, problem.let, problem.random), (), seconds, clock=10 * seconds)


@dataclass(frozen=True)
class Provers:
    """The one way to the provers, with the budget of a call. A problem that they refuse is undecided."""

    ask: Ask
    seconds: float
    diagnose: Diagnose = lambda _, search: search()

    def __call__(self, problem: ProblemText) -> Outcome:
        try:
            return self.ask(problem, self.seconds)
        except (ClaimError, Unsupported) as error:
            return Outcome(reason=str(error).splitlines()[0])


@dataclass
class Attempt:
    """Raises `Misfit` on first use if the step cannot be written. `extra` are assumptions in claim text.

    `claims` stand in for the step if there are any. It is written `exactly`, or with finite models. What is
    `unneeded` is not assumed. `from_zero`, its indices are one less than the author's.
    """

    job: Job
    posed: Posed
    facts: tuple[int, ...] = ()
    claims: Sequence[Node] = ()
    extra: tuple[str, ...] = ()
    exactly: bool = False
    unneeded: frozenset[str] = frozenset()
    from_zero: bool = False

    @cached_property
    def with_facts(self) -> Posed:
        posed = self.posed
        for number in self.facts:
            wider = posed.using(number, self.job.premises[number])
            # A fact with conditions of its own is left out, so that they need not be shown.
            posed = wider if wider and wider.debts == posed.debts else posed
        return posed

    @property
    def key(self) -> object:
        """All that a search for a slip looks at. Of the premises that are not used, that is what they define."""
        job, posed = self.job, self.posed
        defined = sorted({stem(each.relation.parts[0]) for each in job.premises if each.relation.text == "="})
        used = replace(job, premises=tuple(self.premises))
        return used.key, defined, replace(posed, used=()), self.problem, self.exactly

    @property
    def premises(self) -> list[Premise]:
        """Those of the job that it takes, but for the facts."""
        return [self.job.premises[number] for number in self.posed.used]

    @property
    def head(self) -> Node:
        return self.job.head or self.job.goal.parts[0]

    @cached_property
    def debts(self) -> list[Node]:
        return [debt for debt in self.posed.debts if debt not in self.with_facts.assumptions]

    @property
    def repayment(self) -> Attempt | None:
        """The debts without the premises that have conditions, if one is assumed: it may imply its own conditions."""
        if not self.debts or not self.posed.assumptions:
            return None
        posed = Posed(make("list", *self.debts))
        for number in self.posed.used:
            if not ((premise := self.job.premises[number]).conditions or premise.hypotheses):
                posed = posed.using(number, premise) or posed
        owed = posed.goal.parts
        return replace(self, posed=replace(posed, goal=self.posed.goal, debts=owed), claims=owed[:1])

    def _claims_for(self, goal: Node) -> list[Node]:
        return [*reductions.claims(goal, self.head), *self.debts]

    @cached_property
    def lowering(self) -> ProblemBuilder:
        extremes.refuse_strict_extremes(self.posed.goal)
        claims = [*self.claims, *self.debts] if self.claims else self._claims_for(self.posed.goal)
        assumptions = self.with_facts.assumptions
        return ProblemBuilder(claims, assumptions, self.job.lexicon, exactly=self.exactly, from_zero=self.from_zero)

    @property
    def written(self) -> Written:
        return self.lowering.first

    @cached_property
    def problem(self) -> ProblemText:
        assume = (each for each in self.written.problem.assume if each not in self.unneeded)
        return replace(self.written.problem, assume=(*assume, *self.extra))

    @cached_property
    def sample(self) -> StepSample:
        return StepSample(self.problem) or self.edge

    @cached_property
    def edge(self) -> StepSample:
        """Points at which the assumed bounds are attained. One that does not follow from them mostly fails there."""
        bounds = self.written.bounds
        return StepSample(self.problem, bounds) if bounds else NO_POINTS

    @cached_property
    def share_true(self) -> float | None:
        return self.sample.share_true(self.problem.claim)

    def bears_out(self, claim: str, is_equation: bool) -> bool:
        share = self.share_true if claim == self.problem.claim else self.sample.share_true(claim, hurry=True)
        if share is None or share < (NEARLY_ALL if is_equation else 1):
            return False
        at_edge = None if is_equation else self.edge.share_true(claim)
        return at_edge is None or at_edge >= NEARLY_ALL

    def bears_out_step(self, step: Node) -> bool:
        """Whether another step looks true under the same premises."""
        with suppress(Misfit):
            return self.bears_out(self.claim_for(step), step.text in ("=", "∝"))
        return False

    @cached_property
    def looks_true(self) -> bool:
        return self.bears_out(self.problem.claim, self.posed.goal.text in ("=", "∝")) and not self._is_degenerate()

    @property
    def lacks_only_conditions(self) -> bool:
        """Whether the step looks true of premises whose own conditions do not."""
        with suppress(Misfit):
            claim = self.lowering.claim(reductions.claims(self.posed.goal, self.head)) if self.debts else ""
            return bool(claim) and self.bears_out(claim, self.posed.goal.text in ("=", "∝"))
        return False

    def _is_degenerate(self) -> bool:
        """Premises that make both sides 0, where neither is written so, were not meant to be taken together."""
        sides = self.job.goal.parts
        is_written_so = any(not side.names or ZERO in factors(side) for side in sides)
        has_equations = any(each.kind == "forall" or each.text == "=" for each in self.posed.assumptions)
        if is_written_so or not has_equations or self.job.goal.text != "=":
            return False
        with suppress(Misfit):
            return all(self.sample.share_true(self.claim_for(relation(side, "=", ZERO))) == 1 for side in sides)
        return False

    def assuming(self, extra: Sequence[str]) -> Attempt:
        """The same reading, with more assumptions."""
        other = replace(self, extra=(*self.extra, *extra))
        other.with_facts, other.lowering = self.with_facts, self.lowering
        return other

    def claim_for(self, step: Node) -> str:
        """The text of another step under the same premises."""
        return self.lowering.claim(self._claims_for(self.posed.rewritten(step)))

    def simplified(self, step: Node) -> Iterator[Attempt]:
        """Smaller claims that imply a step: without order terms, with norms as unknowns, its crux or its events."""
        if bare := remainders.without_shared_remainder(step):
            yield Attempt(self.job, self.posed, self.facts, [bare])
        if step.text == "∝" or "remainder" in step.kinds or self.exactly:
            return
        has_products = self.posed.assumptions and step.kinds & {"inner", "transpose"}
        kinds = step.kinds.union(*(each.kinds for each in self.posed.assumptions))
        if "norm" in step.kinds and kinds & {"fold", "moment"} and not has_products:
            named, *assumptions = map(reductions.with_norms_named, (step, *self.posed.assumptions))
            yield Attempt(self.job, replace(self.posed, assumptions=tuple(assumptions)), self.facts, [named])
        if step.size > LARGE and (inner := crux(step)).step.size < step.size - LARGE / 4:
            yield Attempt(self.job, self.posed, self.facts, inner.claims)
        if any(map(is_probability, step.walk())) and not self.posed.assumptions:
            # A premise about a mean, or one that holds only with some probability, says nothing of each outcome.
            *_, events = layers(step, self.job.lexicon.random)
            yield from [Attempt(self.job, self.posed, self.facts, events.claims)] * (events.step.kind != "relation")

    def problem_for(self, step: Node) -> ProblemText:
        for simpler in self.simplified(self.posed.rewritten(step)):
            with suppress(Misfit):
                if simpler.looks_true:
                    return simpler.problem
        problem = self.lowering.written(self._claims_for(self.posed.rewritten(step))).problem
        return replace(problem, assume=(*problem.assume, *self.extra))

    def decision(self, verdict: StepVerdict, outcome: Outcome | None, reason: str = "") -> StepDecision:
        unsaid = [rule.premise.relation for rule in self.posed.rules if rule.premise not in self.job.premises]
        notes = " ".join(
            [reason, *(f"It is read with {latex(each)}." for each in (*unsaid, *self.posed.unsaid))]
        ).strip()
        uses = tuple(sorted(set(self.with_facts.used)))
        return StepDecision(verdict, notes, self.problem, outcome, self.written.legend, uses)
