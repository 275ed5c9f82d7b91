"""What comes of an experiment. The record holds only text and floats, so it pickles and loads no numeric library."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from mfproofs.verdict import Verdict


@dataclass(frozen=True)
class Curve:
    """One curve, as base-10 logarithms so that exp(-1e5) has a place on it. `None` stands for a value of 0.

    A `ceiling` is the rate of a claim with a little o, which the measurements should leave ever further above them.
    """

    role: Literal["measured", "claimed", "rejected", "ceiling", "ratio"]
    label: str
    log10: tuple[float | None, ...]


@dataclass(frozen=True)
class Plot:
    """Curves over the same values `x` of the variable `x_label`, which is best drawn on the axis `x_scale`."""

    x_label: str
    x: tuple[float, ...]
    series: tuple[Curve, ...]
    x_scale: Literal["log", "linear"] = "log"


@dataclass(frozen=True)
class Evidence:
    """A verdict that is `supported`, `contradicted` or `undecided`, with what it rests on.

    `sensitivity` says how small a discrepancy the experiment could have seen. `rejected` is the wrong neighbour of
    the claim that the same data contradict: nothing is supported without one.
    """

    verdict: Verdict
    method: str
    claim: str
    summary: str
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    plot: Plot | None = None
    sensitivity: str = ""
    rejected: str = ""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        notes = {"rejected": self.rejected, "could see": self.sensitivity}
        return "\n".join(
            (
                f"{self.verdict}: {self.claim} ({self.method})",
                self.summary,
                *aligned((self.columns, *self.rows) if self.rows else ()),
                *(f"{name}: {note}" for name, note in notes.items() if note),
            )
        )


def aligned(table: Sequence[Sequence[str]]) -> list[str]:
    """The rows of a table as lines, with each column flush right."""
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join(map(str.rjust, row, widths)) for row in table]
