"""The plot of an experiment, as data for Plotly. Its legend is drawn in HTML, where a label is only ever text."""

import html
import math
from typing import Any

from mfproofs.evidence.report import Plot

_LINES = {
    "measured": {"color": "#7a8594", "width": 1.5},
    "ratio": {"color": "#1c93a8", "width": 1},
    "ceiling": {"color": "#7a8594", "width": 1.5, "dash": "dot"},
    "claimed": {"color": "#1c93a8", "width": 2.5},
    "rejected": {"color": "#dc5a1e", "width": 2, "dash": "dash"},
}
_WIDEST = 100
"""Values within this many powers of ten of 1 are drawn as they are, and others by their logarithms."""


def plot_data(plot: Plot) -> dict[str, Any]:
    heights = [y for series in plot.series for y in series.log10 if y is not None]
    tame = all(abs(y) < _WIDEST for y in heights)
    traces = [
        {
            "x": plot.x,
            "y": [10**y if tame and y is not None else y for y in series.log10],
            "name": html.escape(series.label) if series.role == "ratio" else series.role,
            "mode": {"measured": "markers", "ratio": "lines+markers"}.get(series.role, "lines"),
            "line": _LINES[series.role],
            "marker": {"color": _LINES[series.role]["color"], "size": 7},
        }
        for series in sorted(plot.series, key=lambda series: series.role == "measured")
    ]
    across: dict[str, Any] = {"title": {"text": html.escape(plot.x_label, quote=False)}}
    if plot.x_scale == "log":
        across |= _decades([math.log10(x) for x in plot.x if x > 0]) or {"type": "log", "tickvals": plot.x}
    up = _decades(heights) if tame else {"title": {"text": "log₁₀"}}
    return {"data": traces, "layout": {"height": 240, "showlegend": False, "xaxis": across, "yaxis": up}}


def _decades(logarithms: list[float]) -> dict[str, Any]:
    """A logarithmic axis with a few round ticks, if the values are spread widely enough for one."""
    spread = max(logarithms, default=0) - min(logarithms, default=0)
    return {"type": "log", "dtick": math.ceil(spread / 6), "tick0": 0} if spread >= 2 else {}
