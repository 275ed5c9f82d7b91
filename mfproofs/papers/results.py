"""A paper whose steps have been decided."""

from __future__ import annotations

import shlex
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mfproofs import records
from mfproofs.documents.findings import Finding, StepDecision, StepVerdict
from mfproofs.documents.model import Document, FileSpan, Notice
from mfproofs.documents.steps import PaperStep
from mfproofs.language.reader import read


@dataclass(frozen=True, eq=False)
class CheckedStep:
    """One link of a chain, with its verdict. Its `id` is the place of its relation sign."""

    id: str
    document: Document
    step: PaperStep
    finding: Finding
    seconds: float

    @property
    def decision(self) -> StepDecision:
        return self.finding.decision

    @property
    def verdict(self) -> StepVerdict:
        return self.decision.verdict

    @property
    def place(self) -> FileSpan:
        return self.step.place

    @property
    def is_provisional(self) -> bool:
        """Whether it is proved from a statement that is itself neither proved nor given."""
        return self.verdict is StepVerdict.PROVED and not all(use.settled for use in self.finding.uses)

    @cached_property
    def record(self) -> records.Decision | None:
        """The ordinary problem that the step became, with the provers' answer."""
        text, outcome = self.decision.problem, self.decision.outcome
        if text is None or outcome is None:
            return None
        return records.Decision(read(text.claim, text.assume, text.let, text.random), outcome, self.seconds)

    @property
    def certificate(self) -> dict[str, Any] | None:
        """The proof of a proved step's problem, which `mfproofs.kernel.replay` checks."""
        outcome = self.decision.outcome
        return outcome.proof.certificate if outcome and outcome.proof and self.verdict is StepVerdict.PROVED else None

    @property
    def command(self) -> str:
        """The command that decides that problem again."""
        if (text := self.decision.problem) is None:
            return ""
        options = [("--assume", assumption) for assumption in text.assume]
        options += [("--let", f"{name}={body}") for name, body in text.let.items()]
        options += [("--random", f"{name}={law}") for name, law in text.random.items()]
        return shlex.join(["mfproofs", "prove", text.claim, *(word for option in options for word in option)])

    def to_dict(self) -> dict[str, Any]:
        decision, repair, text = self.decision, self.finding.repair, self.decision.problem
        refutation = decision.outcome.refutation if decision.outcome and self.verdict is StepVerdict.REFUTED else None
        return {
            "id": self.id,
            **_place_data(self.place),
            "verdict": str(self.verdict),
            "claim": text.claim if text else None,
            "assume": list(text.assume) if text else [],
            "let": dict(text.let) if text else {},
            "random": dict(text.random) if text else {},
            "legend": dict(decision.legend),
            "reason": decision.reason,
            "uses": [
                _place_data(use.place) | {"latex": use.latex, "settled": use.settled} for use in self.finding.uses
            ],
            "needs": list(decision.needs),
            "counterexample": refutation and refutation.point,
            "values": refutation and list(refutation.values),
            "repair": repair
            and _place_data(repair.place)
            | {"description": repair.description, "old": self.document.source(repair.place), "new": repair.latex},
            "hint": self.finding.hint,
            "warnings": list(decision.warnings),
            "seconds": round(self.seconds, 4),
        }

    def __repr__(self) -> str:
        return f"<{self.id}: {self.verdict}>"


@dataclass(frozen=True)
class DecidedSteps:
    """The steps of one or more documents, in the order of reading."""

    paths: tuple[str, ...]
    checks: tuple[CheckedStep, ...]
    notices: tuple[Notice, ...]
    seconds: float

    @property
    def counts(self) -> Counter[StepVerdict]:
        return Counter(check.verdict for check in self.checks)

    @property
    def ok(self) -> bool:
        return not self.counts[StepVerdict.REFUTED]

    def having(self, verdict: StepVerdict) -> list[CheckedStep]:
        return [check for check in self.checks if check.verdict is verdict]

    def to_dict(self) -> dict[str, Any]:
        """What `mfproofs check paper.tex --json` prints."""
        return {
            "ok": self.ok,
            "checks": [check.to_dict() for check in self.checks],
            "counts": {str(verdict): self.counts[verdict] for verdict in StepVerdict},
            "notices": [_place_data(notice.place) | {"message": notice.message} for notice in self.notices],
            "seconds": round(self.seconds, 2),
        }


def _place_data(place: FileSpan) -> dict[str, Any]:
    return {"file": place.file, "line": place.line, "column": place.column}
