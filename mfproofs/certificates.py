"""Certificates in files: naming them, opening them, and checking one in a worker, whichever release wrote it."""

import json
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from mfproofs import api, workers
from mfproofs.errors import ClaimError, InvalidCertificate
from mfproofs.kernel import checker
from mfproofs.kernel.goals import Dependency
from mfproofs.records import ReplayRecord
from mfproofs.terms.problem import Problem
from mfproofs.theories.library import Theorem, lemma_of
from mfproofs.verdict import Verdict

MAX_BYTES = 50_000_000
_LONGEST_STEM = 200


def file_names(ids: Iterable[str]) -> list[str]:
    """A name for each id that stays inside its folder, and differs from the others even where case is ignored.

    >>> file_names(["A4-psi", "a4-psi", "../x"])
    ['A4-psi.json', 'a4-psi.2.json', '%2E%2E%2Fx.json']
    """
    names, counts = [], dict[str, int]()
    for id in ids:
        stem = quote(id, safe="").replace(".", "%2E")[:_LONGEST_STEM]
        count = counts[stem.lower()] = counts.get(stem.lower(), 0) + 1
        names.append(f"{stem}.{count}.json" if count > 1 else f"{stem}.json")
    return names


def load(file: Path) -> Mapping[str, Any]:
    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise ClaimError(f"it cannot be read: {error.strerror}") from None
    if len(content) > MAX_BYTES:
        raise ClaimError(f"a certificate has at most {MAX_BYTES // 10**6} MB")
    try:
        certificate = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ClaimError(f"it is not JSON: {error}") from None
    if not (isinstance(certificate, dict) and {"claim", "version"} <= certificate.keys()):
        raise ClaimError("it has no `claim` and `version`, so it is no certificate. `prove --certificate` writes one")
    return certificate


def check(certificate: Mapping[str, Any], timeout: float, *, again: bool = False) -> ReplayRecord:
    """Replay the steps or, if they are of another version or `again` is set, prove the problem anew.

    >>> certificate = api.prove("x*x >= 0").certificate
    >>> check(certificate, 10).status, check(certificate | {"claim": "x*x > 0"}, 10).status
    ('valid', 'invalid')
    """
    problem = checker.problem_of(certificate)
    if again or certificate["version"] != checker.VERSION:
        return _proved_again(problem, certificate, timeout)
    try:
        record: ReplayRecord = workers.call(f"{__name__}:replayed", problem, certificate, seconds=timeout)
    except workers.NoAnswer as reason:
        return ReplayRecord(problem, "undecided", str(reason))
    except RecursionError:
        raise ClaimError("it is nested too deeply") from None
    return record


def replayed(problem: Problem, certificate: Mapping[str, Any]) -> ReplayRecord:
    try:
        replay = checker.replay(certificate)
    except ClaimError as fault:
        cause = fault.args[0] if isinstance(fault, InvalidCertificate) else f"a lemma cannot be read: {fault}"
        return ReplayRecord(problem, "invalid", f"{cause}. That says nothing of the claim: --again proves it anew")
    reason = f"the kernel replayed {replay.steps} steps{_on_trust(replay.relies_on)}"
    return ReplayRecord(replay.problem, "valid", reason, replay.relies_on)


def _on_trust(dependencies: Iterable[Dependency]) -> str:
    cites = any(each.kind == "citation" for each in dependencies)
    return ". The claim holds only if what it cites does, which nothing has checked" if cites else ""


def _proved_again(problem: Problem, certificate: Mapping[str, Any], timeout: float) -> ReplayRecord:
    """The lemmas share half of the time."""
    start = time.monotonic()
    lemmas = _lemmas(certificate, start + timeout / 2)
    result = api.decide(problem, lemmas, max(timeout - (time.monotonic() - start), timeout / 2))
    record = ReplayRecord(problem, "undecided", f"it was not proved again: {result.reason}")
    if result.outcome.proof:
        reason = "the stored steps were not read: a new proof was found, and the kernel replayed that"
        relies_on = result.outcome.proof.relies_on
        return ReplayRecord(problem, "proved again", reason + _on_trust(relies_on), relies_on)
    if result.verdict is Verdict.REFUTED:
        return replace(record, status="refuted", reason=f"it fails at {json.dumps(result.counterexample)}")
    return record


def _lemmas(certificate: Mapping[str, Any], deadline: float) -> list[Theorem]:
    """Those of a certificate's lemmas that are citations, or can be proved again in time."""
    stored, proved = certificate.get("lemmas"), []
    for lemma in stored if isinstance(stored, list) else ():
        with suppress(ClaimError, RecursionError):
            problem, inner = checker.problem_of(lemma), _lemmas(lemma, deadline)
            if "source" in lemma:
                proved.append(lemma_of(problem, {**problem.typed, "source": str(lemma["source"])}))
            elif (seconds := deadline - time.monotonic()) > 0 and (result := api.decide(problem, inner, seconds)):
                proved.append(result.as_lemma())
        if time.monotonic() > deadline:
            break
    return proved
