"""Settings of the collector and the allocator, for a process that is ours alone."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_COLLECTION_THRESHOLDS = 300_000, 3, 3
"""The provers keep most of what they build, so a collection is seldom worth its time. These cost about 30 MB."""

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_SPARE_BYTES = 32 << 20
"""z3's contexts and NumPy's batches are soon freed. If their pages go back to the system, each costs a fault anew."""


def tune_for_provers() -> None:
    gc.set_threshold(*_COLLECTION_THRESHOLDS)
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):  # Not every C library has `mallopt`.
            libc = ctypes.CDLL(None)
            libc.mallopt(_M_TRIM_THRESHOLD, 2 * _SPARE_BYTES)
            libc.mallopt(_M_MMAP_THRESHOLD, _SPARE_BYTES)


@contextmanager
def uncollected() -> Iterator[None]:
    """For building what lasts as long as the process. The collector does not go through it, even at the exit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
