"""Prove or refute the steps of a derivation, and check numeric code against its formulas.

These are the public names. Each is loaded on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mfproofs import kernel as kernel
    from mfproofs import sbm as sbm
    from mfproofs.api import Formula as Formula
    from mfproofs.api import Result as Result
    from mfproofs.api import derive as derive
    from mfproofs.api import prove as prove
    from mfproofs.audit.model import Claim as Claim
    from mfproofs.audit.model import Experiment as Experiment
    from mfproofs.audit.paper import Paper as Paper
    from mfproofs.audit.runner import check as check
    from mfproofs.errors import ClaimError as ClaimError
    from mfproofs.evidence.ascent import Descent as Descent
    from mfproofs.evidence.ascent import assert_ascends as assert_ascends
    from mfproofs.evidence.compiled import to_function as to_function
    from mfproofs.evidence.diagnosis import Mismatch as Mismatch
    from mfproofs.evidence.events import with_high_probability as with_high_probability
    from mfproofs.evidence.laws import binomial as binomial
    from mfproofs.evidence.matching import assert_matches as assert_matches
    from mfproofs.evidence.probability import order_in_probability as order_in_probability
    from mfproofs.evidence.rates import measure_rate as measure_rate
    from mfproofs.evidence.report import Evidence as Evidence
    from mfproofs.evidence.strategies import inputs as inputs
    from mfproofs.evidence.tails import tail_bound as tail_bound
    from mfproofs.evidence.values import compare_values as compare_values
    from mfproofs.verdict import Verdict as Verdict

_HOMES = {
    "Claim": "audit.model",
    "ClaimError": "errors",
    "Descent": "evidence.ascent",
    "Evidence": "evidence.report",
    "Experiment": "audit.model",
    "Formula": "api",
    "Mismatch": "evidence.diagnosis",
    "Paper": "audit.paper",
    "Result": "api",
    "Verdict": "verdict",
    "assert_ascends": "evidence.ascent",
    "assert_matches": "evidence.matching",
    "binomial": "evidence.laws",
    "check": "audit.runner",
    "compare_values": "evidence.values",
    "derive": "api",
    "inputs": "evidence.strategies",
    "measure_rate": "evidence.rates",
    "order_in_probability": "evidence.probability",
    "prove": "api",
    "tail_bound": "evidence.tails",
    "to_function": "evidence.compiled",
    "with_high_probability": "evidence.events",
}

__all__ = ["kernel", "sbm"]
__all__ += _HOMES


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # A type checker that saw this would accept any misspelt name.

    def __getattr__(name):
        if name in ("kernel", "sbm"):
            return import_module(f"mfproofs.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'mfproofs' has no attribute {name!r}")
        return getattr(import_module(f"mfproofs.{_HOMES[name]}"), name)
