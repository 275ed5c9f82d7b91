"""Deciding the steps of a paper on all cores."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from threading import Lock

from mfproofs import workers
from mfproofs.documents.findings import StepDecision, StepVerdict
from mfproofs.documents.jobs import Job
from mfproofs.documents.steps import finding
from mfproofs.errors import ClaimError
from mfproofs.papers import cache, diagnostics
from mfproofs.papers.results import CheckedStep, DecidedSteps
from mfproofs.papers.selection import PlacedStep, select

TIMEOUT = 0.5
"""The seconds for one attempt to prove or refute something."""

_ATTEMPTS = 40
"""A step makes several attempts, each bounded by its work. The clock stops it only after the time of this many."""

_DECIDE, _RECHECK = "mfproofs.documents.deciding.decide:decide_step", "mfproofs.papers.rechecking:recheck"


@dataclass(frozen=True, repr=False)
class CheckedPaper(DecidedSteps):
    """A paper that has been checked. Print it for the messages. It is true unless a step is refuted."""

    def to_html(self) -> str:
        """The report: each display with its verdicts, as one page that needs no network."""
        from mfproofs.papers import page

        return page.report(self)

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return diagnostics.plain(self)

    def __repr__(self) -> str:
        return f"<Checked paper: {', '.join(f'{count} {verdict}' for verdict, count in self.counts.items())}>"

    def _repr_html_(self) -> str:
        from mfproofs.papers import page

        return page.fragment(self)


def check_paper(
    *paths: str | os.PathLike[str],
    only: str | Iterable[str] = (),
    timeout: float = TIMEOUT,
    use_cache: bool = True,
    explained: bool = False,
    progress: workers.Progress | None = None,
    found: Callable[[CheckedStep], None] | None = None,
) -> CheckedPaper:
    """Decide each step of some documents in LaTeX or Markdown, or `only` those at places such as "proofs.tex:12".

    A proof that was kept from an earlier run is replayed; if it is to be `explained` in words, it is found again.
    `found` is given each step as soon as it is decided.
    """
    if not paths:
        raise ClaimError("name the main file of the paper")
    workers.refuse_bad_timeout(timeout)
    start, names = time.perf_counter(), tuple(os.fspath(path) for path in paths)
    with workers.warming_up(_DECIDE), workers.warming_up(_RECHECK):
        steps, notices = select(names, [only] if isinstance(only, str) else list(only))
    checker, checks, turn = StepChecker(timeout, use_cache, explained), dict[str, CheckedStep](), Lock()

    def run(step: PlacedStep) -> None:
        checks[step.id] = checker.check(step)
        if found:
            with turn:
                found(checks[step.id])

    workers.in_parallel([partial(run, step) for step in steps], progress)
    if use_cache:
        cache.sweep()
    return CheckedPaper(names, tuple(checks[step.id] for step in steps), tuple(notices), time.perf_counter() - start)


@dataclass(frozen=True)
class StepChecker:
    timeout: float = TIMEOUT
    use_cache: bool = True
    explained: bool = False

    def check(self, placed: PlacedStep) -> CheckedStep:
        start = time.perf_counter()
        decision = (self.use_cache and self._recalled(placed.step.job)) or self._decided(placed.step.job)
        found = finding(placed.document, placed.step, decision)
        return CheckedStep(placed.id, placed.document, placed.step, found, time.perf_counter() - start)

    @property
    def _limit(self) -> float:
        return min(_ATTEMPTS * max(self.timeout, TIMEOUT), workers.MAX_TIMEOUT)

    def _recalled(self, job: Job) -> StepDecision | None:
        kept = cache.recall(_standing_alone(job).key, self.timeout)
        if kept is None or kept.decision.verdict is not StepVerdict.PROVED:
            kept = cache.recall(job.key, self.timeout)
        if kept is None or not kept.needs_rechecking:
            return kept.decision if kept else None
        decision: StepDecision | None = None
        with suppress(workers.NoAnswer):
            decision = workers.call(_RECHECK, kept, self.timeout, self.explained, seconds=self._limit)
        return decision

    def _decided(self, job: Job) -> StepDecision:
        start = time.perf_counter()
        try:
            decision: StepDecision = workers.call(_DECIDE, job, self.timeout, seconds=self._limit)
        except (workers.NoAnswer, ClaimError) as reason:
            decision = StepDecision(StepVerdict.UNDECIDED, str(reason))
            if time.perf_counter() - start < self._limit:
                return decision  # Ctrl-C ends workers too, and that must not be remembered.
        if self.use_cache:
            alone = _standing_alone(job)
            stands_alone = decision.verdict is StepVerdict.PROVED and all(
                n < len(alone.premises) for n in decision.uses
            )
            cache.keep(alone.key if stands_alone else job.key, self.timeout, decision)
        return decision


def _standing_alone(job: Job) -> Job:
    """The job with only the signs and ranges that every attempt assumes. A proof from those outlives edits nearby."""
    facts = tuple(takewhile(lambda premise: premise.fact, job.premises))
    return replace(job, premises=facts, support=job.support[: len(facts)])
