"""What comes of trying to decide a claim."""

from dataclasses import dataclass, field
from typing import Any

from mfproofs.kernel.goals import Dependency, Goal
from mfproofs.refutation.record import Refutation
from mfproofs.terms.tree import Expr
from mfproofs.verdict import Verdict


@dataclass(frozen=True)
class Explanation:
    """One step of a proof in words: what a reader calls its `rule`, and a `note` of one sentence on why it holds."""

    goal: Goal
    rule: str
    note: str
    premises: tuple["Explanation", ...] = ()


@dataclass(frozen=True)
class Proof:
    """A certificate that the kernel has replayed, with what it relies on, and the same proof for a reader."""

    explanation: Explanation
    certificate: dict[str, Any]
    relies_on: tuple[Dependency, ...]


@dataclass(frozen=True)
class Outcome:
    """A proof, a refutation, or neither, with the `reason` and one line in `tried` for each thing tried.

    A proof `has_example` if some point was shown to meet its assumptions. An undecided claim may be `stuck` at a
    smaller goal. A chain that is not proved has the outcome of each of its `links`.
    """

    proof: Proof | None = None
    refutation: Refutation | None = None
    reason: str = ""
    tried: tuple[str, ...] = ()
    has_example: bool = True
    stuck: Goal | None = None
    links: tuple["Outcome", ...] = ()

    @property
    def verdict(self) -> Verdict:
        return Verdict.PROVED if self.proof else Verdict.REFUTED if self.refutation else Verdict.UNDECIDED


@dataclass(frozen=True)
class Repair:
    """A claim near a refuted one that was proved. `claim` and `assume` are text that `prove` takes, with the same
    `let` and `random`; `tree` is that claim, read."""

    claim: str
    assume: tuple[str, ...]
    description: str
    tree: Expr = field(repr=False)
