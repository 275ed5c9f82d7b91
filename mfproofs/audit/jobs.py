"""Running the functions of a check file in a worker: its experiments, its numeric code and its figures.

They travel by `cloudpickle`, so a lambda will do, and so will a function from a notebook.
"""

import math
import pickle
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import cloudpickle

from mfproofs import workers
from mfproofs.audit.loading import Package, fault_of
from mfproofs.audit.model import Code, Declarations
from mfproofs.errors import ClaimError
from mfproofs.evidence.report import Evidence
from mfproofs.records import SourceLine
from mfproofs.verdict import Verdict


def run(job: Callable[[], Any], package: Package | None, source: SourceLine, seconds: float) -> Any:
    """The value of `job()`, which was declared at `source`. Whatever it raises comes back as a `ClaimError`."""
    try:
        packed = cloudpickle.dumps(job)
    except (TypeError, pickle.PicklingError) as error:
        raise ClaimError(f"its function cannot be sent to a worker: {error}") from None
    # How much memory their own code takes is the users' affair.
    return workers.call("mfproofs.audit.jobs:unpack_and_run", packed, package, source, seconds=seconds, memory=math.inf)


def unpack_and_run(packed: bytes, package: Package | None, source: SourceLine) -> Any:
    if package:
        # The parent has reported a broken `__init__.py`, and the other files may do without it.
        with suppress(Exception, SystemExit):
            package.mount()
    try:
        return pickle.loads(packed)()
    except (Exception, SystemExit) as error:
        fault = fault_of(error, source)
        raise ClaimError(fault.message if fault.source == source else f"{fault.message} (at {fault.source})") from None


def experiment(function: Callable[[], object]) -> Evidence:
    evidence = function()
    if not isinstance(evidence, Evidence):
        raise ClaimError(f"an experiment must return Evidence, as measure_rate does, not {type(evidence).__name__}")
    if evidence.verdict not in (Verdict.SUPPORTED, Verdict.CONTRADICTED, Verdict.UNDECIDED):
        raise ClaimError(f"an experiment is supported, contradicted or undecided, never {evidence.verdict}")
    return evidence


def comparison(code: Code, scope: Declarations) -> Evidence:
    from mfproofs.evidence.code_checks.matching import assert_matches
    from mfproofs.evidence.code_checks.mismatch import Mismatch

    try:
        return assert_matches(
            code.function, code.statement, scope.let, scope.assume, random=scope.random, **code.options
        )
    except Mismatch as mismatch:
        return Evidence(Verdict.CONTRADICTED, "code against formula", code.statement, str(mismatch))


def figure_json(build: Callable[[], Any]) -> str:
    from plotly.io.json import to_json_plotly

    figure = build()
    figure = figure.to_plotly_json() if hasattr(figure, "to_plotly_json") else figure
    if not isinstance(figure, dict) or "data" not in figure:
        raise ClaimError("a figure must be a Plotly figure, or a dict with its `data`")
    # The report has a theme of its own.
    layout = {key: value for key, value in figure.get("layout", {}).items() if key != "template"}
    return str(to_json_plotly(figure | {"layout": layout}))
