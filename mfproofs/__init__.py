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
    from mfproofs.evidence.code_checks.accuracy import Accuracy as Accuracy
    from mfproofs.evidence.code_checks.accuracy import LessAccurate as LessAccurate
    from mfproofs.evidence.code_checks.accuracy import measure_accuracy as measure_accuracy
    from mfproofs.evidence.code_checks.ascent_check import Descent as Descent
    from mfproofs.evidence.code_checks.ascent_check import assert_ascends as assert_ascends
    from mfproofs.evidence.code_checks.matching import assert_matches as assert_matches
    from mfproofs.evidence.code_checks.mismatch import Mismatch as Mismatch
    from mfproofs.evidence.code_checks.strategies import inputs as inputs
    from mfproofs.evidence.compiled import to_function as to_function
    from mfproofs.evidence.experiments.events import with_high_probability as with_high_probability
    from mfproofs.evidence.experiments.exact_laws import binomial as binomial
    from mfproofs.evidence.experiments.probability import order_in_probability as order_in_probability
    from mfproofs.evidence.experiments.rates import measure_rate as measure_rate
    from mfproofs.evidence.experiments.tails import tail_bound as tail_bound
    from mfproofs.evidence.experiments.values import compare_values as compare_values
    from mfproofs.evidence.report import Evidence as Evidence
    from mfproofs.papers.runner import check_paper as check_paper
    from mfproofs.verdict import Verdict as Verdict

_HOMES = {
    "Accuracy": "evidence.code_checks.accuracy",
    "Claim": "audit.model",
    "ClaimError": "errors",
    "Descent": "evidence.code_checks.ascent_check",
    "Evidence": "evidence.report",
    "Experiment": "audit.model",
    "Formula": "api",
    "LessAccurate": "evidence.code_checks.accuracy",
    "Mismatch": "evidence.code_checks.mismatch",
    "Paper": "audit.paper",
    "Result": "api",
    "Verdict": "verdict",
    "assert_ascends": "evidence.code_checks.ascent_check",
    "assert_matches": "evidence.code_checks.matching",
    "binomial": "evidence.experiments.exact_laws",
    "check": "audit.runner",
    "check_paper": "papers.runner",
    "compare_values": "evidence.experiments.values",
    "derive": "api",
    "inputs": "evidence.code_checks.strategies",
    "measure_accuracy": "evidence.code_checks.accuracy",
    "measure_rate": "evidence.experiments.rates",
    "order_in_probability": "evidence.experiments.probability",
    "prove": "api",
    "tail_bound": "evidence.experiments.tails",
    "to_function": "evidence.compiled",
    "with_high_probability": "evidence.experiments.events",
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
