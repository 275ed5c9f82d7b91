"""Deciding the steps of a paper on all cores."""

import os
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from threading import Lock

from mfproofs import cache, workers
from mfproofs.errors import ClaimError
from mfproofs.papers import diagnostics
from mfproofs.papers.checker import DECIDE, TIMEOUT, StepChecker
from mfproofs.papers.results import CheckedStep, DecidedSteps
from mfproofs.papers.selection import PlacedStep, Selection

_THREADS = 3 * workers.CORES
"""A step may wait for the verdict on one that it rests on, and its core should not wait with it."""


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
    workers.warm_up(DECIDE, DECIDE)
    selection = Selection(names, [only] if isinstance(only, str) else list(only))
    checker, turn = StepChecker(timeout, use_cache, explained), Lock()

    def run(step: PlacedStep) -> CheckedStep:
        check = checker.check(step)
        if found:
            with turn:
                found(check)
        return check

    checks = workers.in_parallel((partial(run, step) for step in selection), progress, _THREADS)
    if use_cache:
        cache.sweep()
    return CheckedPaper(names, tuple(checks), selection.notices(), time.perf_counter() - start)
