"""The sizes at which an experiment runs.

A quantity may behave in one way at round sizes and in another beside them, as `n*(1 - (-1)**n)` does. So the default
sizes take in every remainder of division by 2 to 6, wherever the user's function accepts them.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from mfproofs.errors import ClaimError
from mfproofs.evidence.precision import as_fraction

EXACT_SIZES = tuple(10**power for power in range(2, 8))

_EVEN_SIZES = tuple(2 * round(10 ** (quarter / 4) / 2) for quarter in range(8, 21))
_VARIED_SIZES = tuple(n + (10 + k - n) % 60 - 30 for k, n in enumerate(_EVEN_SIZES))
"""Near the even sizes, with consecutive remainders of division by 60."""

_RUN = 6
_SAME_LOGARITHM = 0.01


def checked_sizes(sizes: Iterable[float]) -> tuple[int, ...]:
    """The sizes in order, each rounded to a whole number."""
    whole = sorted({round(as_fraction(n)) for n in (sizes if isinstance(sizes, Iterable) else [sizes])})
    if len(whole) < 3 or whole[0] < 3 or whole[-1] > 1e150:
        raise ClaimError(f"sizes must be three or more different numbers from 3 to 1e150, not {whole}")
    return tuple(whole)


def sampled_sizes(run: Callable[[int], object]) -> tuple[int, ...]:
    """Four sizes a decade from 100 to about 100,000. Where `run` raises, an even one stands in.

    >>> sampled_sizes(lambda n: n)[:4], sampled_sizes(lambda n: 1 / (1 - n % 2))[:4]
    ((100, 161, 342, 583), (100, 178, 342, 562))
    """
    accepted = _values(run, _VARIED_SIZES)
    return tuple(n if n in accepted else even for n, even in zip(_VARIED_SIZES, _EVEN_SIZES, strict=True))


def hardest_sizes(score: Callable[[int], Any]) -> tuple[tuple[int, ...], str]:
    """From the six sizes that start at each power of ten, the one with the highest score, which is a logarithm.

    The powers themselves stand if the last six score alike. The text names the limit, if only even sizes have a score.

    >>> hardest_sizes(lambda n: n % 4)
    ((103, 1003, 10003, 100003, 1000003, 10000003), '')
    """

    def run_from(start: int) -> dict[int, Any]:
        return {start: score(start)} | _values(score, range(start + 1, start + _RUN))

    last = run_from(EXACT_SIZES[-1])
    limit = parity_limit(list(last))
    if max(last.values()) <= last[EXACT_SIZES[-1]] + _SAME_LOGARITHM:
        return EXACT_SIZES, limit
    runs = (*map(run_from, EXACT_SIZES[:-1]), last)
    return tuple(max(run, key=run.__getitem__) for run in runs), limit


def parity_limit(sizes: Sequence[int]) -> str:
    """What to add to an experiment's sensitivity if it met no odd size."""
    return "" if any(n % 2 for n in sizes) else ", at even sizes"


def _values(function: Callable[[int], Any], sizes: Iterable[int]) -> dict[int, Any]:
    """The values at the sizes that the function accepts: a model with two equal blocks has none at an odd size."""
    values = {}
    for n in sizes:
        with suppress(Exception):
            values[n] = function(n)
    return values
