"""The meter of work. Every loop that may run long calls `spend`, and a unit is meant to take about a microsecond."""

import math
import time
from contextvars import ContextVar
from dataclasses import dataclass

_BETWEEN_LOOKS = 200
"""The work between two looks at the clock."""


class OutOfWork(Exception):
    """The budget of an enclosing `attempt` is spent."""


class OutOfTime(Exception):
    """The deadline of the enclosing `metered` block has passed."""


@dataclass
class Meter:
    deadline: float = math.inf
    limit: float = math.inf
    spent: float = 0
    next_look: float = 0


METER: ContextVar[Meter | None] = ContextVar("meter", default=None)


def spend(units: float) -> None:
    """Charge for work that is about to be done. Outside any budget, work is free."""
    meter = METER.get()
    if meter is not None:
        if meter.spent + units > meter.limit:
            raise OutOfWork
        meter.spent += units
        if meter.spent >= meter.next_look:
            if time.monotonic() > meter.deadline:
                raise OutOfTime
            meter.next_look = meter.spent + _BETWEEN_LOOKS
