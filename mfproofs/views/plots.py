"""The plot of an experiment, as data for Plotly. Its legend is drawn in HTML, where a label is only ever text."""

import html
from typing import Any

from mfproofs.evidence.report import Plot

_LINES = {
    "measured": {"color": "#1b2430", "width": 1.5},
    "claimed": {"color": "#0b7285", "width": 2.5},
    "rejected": {"color": "#c2410c", "width": 2, "dash": "dash"},
}
_WIDEST = 30
"""Values within this many powers of ten of 1 are drawn as they are, and others by their logarithms."""


def plot_data(plot: Plot) -> dict[str, Any]:
    tame = all(abs(y) < _WIDEST for series in plot.series for y in series.log10 if y is not None)
    traces = [
        {
            "x": plot.x,
            "y": [10**y if tame and y is not None else y for y in series.log10],
            "name": series.role,
            "mode": "markers" if series.role == "measured" else "lines",
            "line": _LINES[series.role],
            "marker": {"color": _LINES[series.role]["color"], "size": 7},
        }
        for series in sorted(plot.series, key=lambda series: series.role == "measured")
    ]
    layout = {
        "height": 260,
        "showlegend": False,
        "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
        "xaxis": {"type": plot.x_scale, "title": {"text": html.escape(plot.x_label, quote=False)}},
        "yaxis": {"type": "log"} if tame else {"title": {"text": "log₁₀"}},
    }
    return {"data": traces, "layout": layout}
