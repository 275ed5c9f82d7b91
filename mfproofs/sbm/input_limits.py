"""The limits on a computation's size, and the checks that refuse a bad number before any work is done."""

import operator
from fractions import Fraction
from typing import Any

from mpmath.libmp import to_rational

from mfproofs.errors import ClaimError

MAX_NODES = 10**7
MAX_POPULATION = 10**100
MAX_EDGES = 10**8
MAX_DENSE_NODES = 5_000
MAX_DIGITS = 100_000
MAX_EXPONENT = 300_000_000
"""Of ten. gmpy2 makes 0 or infinity of what lies beyond 2**±2**30, whatever range its context asks for."""
MAX_STEPS = 100_000
MAX_BYTES = 4 * 10**9


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    """`value` as an integer in the given range. `1e6` is a whole number too."""
    try:
        number = int(value) if isinstance(value, float) and value.is_integer() else operator.index(value)
    except TypeError:
        raise ClaimError(f"{name} must be a whole number, not {value!r}.") from None
    if not least <= number <= most:
        ceiling = f"{most:,}" if most < 10**12 else f"{most:.0e}"
        raise ClaimError(f"{name} must be between {least} and {ceiling}, not {value!r}.")
    return number


def exact(text: str) -> Fraction:
    """The number that a decimal or a fraction spells. Raises ValueError for anything else."""
    _, _, exponent = text.lower().partition("e")
    if abs(int(exponent or 0)) > MAX_DIGITS:
        raise ValueError(f"the exponent of {text} is too large")
    return Fraction(text)


def probability(name: str, value: Any) -> Fraction:
    """`value` as an exact probability. A float is read as it prints, so that 0.7 and 0.3 add up to 1."""
    try:
        number = exact(str(value))
    except (ValueError, ZeroDivisionError):
        raise ClaimError(f"{name} must be a number between 0 and 1, not {value!r}.") from None
    if not 0 <= number <= 1:
        raise ClaimError(f"{name} is a probability, so it must be between 0 and 1, not {value}.")
    # An mpmath number prints only as many digits as the global precision has.
    return Fraction(*map(int, to_rational(value._mpf_))) if hasattr(value, "man") else number


def check_memory(size: int, advice: str) -> None:
    """Refuse a computation that would hold more than `MAX_BYTES`."""
    if size > MAX_BYTES:
        raise ClaimError(f"This needs about {size / 1e9:,.0f} GB, and the limit is {MAX_BYTES // 10**9} GB. {advice}")
