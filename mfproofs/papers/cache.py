"""Decisions kept from earlier runs, so that after an edit only the steps that it touches are tried again.

Each is a file of JSON in the user's cache folder, named by a digest of the step's job, the timeout and this program.
What is kept is a guide to the work, not a verdict: `rechecking` replays each proof and finds each counterexample anew.
"""

import hashlib
import json
import os
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from mfproofs.documents.findings import FormulaEdit, ProblemText, StepDecision, StepVerdict
from mfproofs.errors import ClaimError
from mfproofs.files import write_atomically

DAY = 86_400
LIFETIME = 30 * DAY
"""A decision that has not been used for so many seconds is deleted."""

_RESTS_ON_PROVERS = (StepVerdict.PROVED, StepVerdict.CONDITIONAL, StepVerdict.REFUTED)


@dataclass(frozen=True)
class CacheEntry:
    """A decision without the provers' answer, and the certificate of that answer if it was a proof."""

    decision: StepDecision
    certificate: dict[str, Any] | None

    @property
    def needs_rechecking(self) -> bool:
        return self.decision.verdict in _RESTS_ON_PROVERS


def folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "mfproofs")


def recall(key: str, timeout: float) -> CacheEntry | None:
    """None also if the file is damaged."""
    file = _file(key, timeout)
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        data = json.loads(file.read_bytes())
        kept = CacheEntry(_decision(data["decision"]), data["certificate"])
        file.touch()
        return kept
    return None


def keep(key: str, timeout: float, decision: StepDecision) -> None:
    """A cache that cannot be written only makes the next run slower."""
    proof = decision.outcome and decision.outcome.proof
    data = {"decision": asdict(replace(decision, outcome=None)), "certificate": proof and proof.certificate}
    with suppress(OSError, ClaimError):
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(_file(key, timeout), json.dumps(data))


def sweep() -> None:
    """Delete what has long been unused. It looks once a day at most."""
    now, mark = time.time(), folder() / "swept"
    with suppress(OSError):
        if not mark.exists() or mark.stat().st_mtime < now - DAY:
            mark.touch()
            for file in folder().glob("*.json"):
                if file.stat().st_mtime < now - LIFETIME:
                    file.unlink()


def _file(key: str, timeout: float) -> Path:
    return folder() / f"{hashlib.sha256(f'{key} {float(timeout)} {_program()}'.encode()).hexdigest()}.json"


@cache
def _program() -> str:
    """It changes with any file of the package, since another version may read a step otherwise."""
    stamps = (file.stat() for file in sorted(Path(__file__).parents[1].rglob("*.py")))
    return hashlib.sha256(repr([(stamp.st_size, stamp.st_mtime_ns) for stamp in stamps]).encode()).hexdigest()


def _decision(data: dict[str, Any]) -> StepDecision:
    records = {"problem": ProblemText, "repaired": ProblemText, "edit": FormulaEdit}
    fields = _with_tuples(data)
    fields |= {name: record(**fields[name]) for name, record in records.items() if fields[name]}
    return StepDecision(**fields | {"verdict": StepVerdict(data["verdict"]), "outcome": None})


def _with_tuples(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _with_tuples(value) for key, value in data.items()}
    return tuple(map(_with_tuples, data)) if isinstance(data, list) else data
