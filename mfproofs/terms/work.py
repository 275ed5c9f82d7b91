"""Budgets in units of work, so that a verdict does not depend on how busy the machine is.

Every loop that may run long calls `spend`. A unit is meant to take about a microsecond.

>>> with attempt(100):
...     spend(1000)
...     print("not reached")
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

UNITS_A_SECOND = 1_000_000
_BETWEEN_LOOKS = 200
"""The work between two looks at the clock."""


class OutOfWork(Exception):
    """The budget of an enclosing `attempt` is spent."""


class OutOfTime(Exception):
    """The deadline of the enclosing `metered` block has passed."""


@dataclass
class _Meter:
    deadline: float = math.inf
    limit: float = math.inf
    spent: float = 0
    next_look: float = 0


_METER: ContextVar[_Meter | None] = ContextVar("meter", default=None)


def spend(units: float) -> None:
    """Charge for work that is about to be done. Outside any budget, work is free."""
    meter = _METER.get()
    if meter is not None:
        if meter.spent + units > meter.limit:
            raise OutOfWork
        meter.spent += units
        if meter.spent >= meter.next_look:
            if time.monotonic() > meter.deadline:
                raise OutOfTime
            meter.next_look = meter.spent + _BETWEEN_LOOKS


def remaining() -> float:
    """The units left in the tightest enclosing budget."""
    meter = _METER.get()
    return math.inf if meter is None else meter.limit - meter.spent


def spent() -> float:
    """The units charged since the outermost budget began."""
    meter = _METER.get()
    return 0 if meter is None else meter.spent


@contextmanager
def metered(seconds: float = math.inf) -> Iterator[None]:
    """Count work afresh, and raise `OutOfTime` from `spend` once `seconds` have passed."""
    token = _METER.set(_Meter(deadline=time.monotonic() + seconds))
    try:
        yield
    finally:
        _METER.reset(token)


@contextmanager
def unmetered() -> Iterator[None]:
    """Count work afresh and outside every budget, but keep the deadline."""
    meter = _METER.get() or _Meter()
    with metered(meter.deadline - time.monotonic()):
        yield


@contextmanager
def attempt(units: float) -> Iterator[None]:
    """Leave the block quietly once it has spent `units`.

    If an enclosing budget runs out first, `OutOfWork` passes on to its owner. So a block that ends early was
    always given its whole allowance.
    """
    meter = _METER.get() or _Meter()
    token, outer = _METER.set(meter), meter.limit
    meter.limit = min(outer, meter.spent + units)
    try:
        yield
    except OutOfWork:
        if meter.limit == outer:
            raise
    finally:
        meter.limit = outer
        _METER.reset(token)
