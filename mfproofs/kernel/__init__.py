"""Trusted: goals, the rules that reduce them, and the replay of certificates. Nothing here searches."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mfproofs.kernel.checker import Replay


def replay(certificate: Mapping[str, Any]) -> Replay:
    """Check that a certificate proves the problem that it holds, and say what that rests on.

    Raises `InvalidCertificate` if it does not.

    >>> import mfproofs
    >>> certificate = mfproofs.prove("x*x + 1 >= 2*x").certificate
    >>> replay(certificate).problem.typed["claim"]
    'x*x + 1 >= 2*x'
    >>> replay(certificate | {"claim": "x*x + 1 > 2*x"})
    Traceback (most recent call last):
    mfproofs.errors.InvalidCertificate: The certificate is not valid: its steps prove another problem.
    """
    from mfproofs.kernel import checker

    return checker.replay(certificate)
