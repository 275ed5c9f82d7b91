"""The picture of a function's accuracy: digits against the magnitude of each input."""

import html
import math
from collections.abc import Sequence
from typing import Any

from plotly.graph_objects import Scatter
from plotly.subplots import make_subplots

_COLOURS = {"positive": "#0b7285", "negative": "#c2410c"}
_USUAL_DECADES = 20


def figure(title: str, points: Sequence[tuple[str, float, float, float]]) -> Any:
    """`points` have an input's name and value, the digits that are right, and those that the input allows.

    It opens on the usual magnitudes, and zooms out to the ends of the floats.
    """
    names = list(dict.fromkeys(name for name, *_ in points))
    panels, in_legend = make_subplots(len(names), 1), set()
    for row, name in enumerate(names, 1):
        for sign, colour in _COLOURS.items():
            own = sorted(
                (abs(t), *digits)
                for label, t, *digits in points
                if label == name and t and (t > 0) == (sign == "positive")
            )
            if own:
                x, right, allowed = zip(*own, strict=True)
                for label, y, dash in (
                    (f"right, {sign} input", right, "solid"),
                    (f"allowed, {sign} input", allowed, "dot"),
                ):
                    style = {
                        "line": {"color": colour, "dash": dash},
                        "legendgroup": label,
                        "showlegend": label not in in_legend,
                    }
                    panels.add_trace(Scatter(x=x, y=y, name=label, mode="lines", **style), row, 1)
                    in_legend.add(label)
        magnitudes = [math.log10(abs(t)) for label, t, *_ in points if label == name and t] or [0]
        span = max(min(magnitudes), -_USUAL_DECADES), min(max(magnitudes), _USUAL_DECADES)
        panels.update_xaxes(
            title_text=f"magnitude of {html.escape(name)}", type="log", exponentformat="power", range=span, row=row
        )
    panels.update_yaxes(title_text="digits", rangemode="tozero")
    return panels.update_layout(
        title=html.escape(title, quote=False), height=120 + 240 * len(names), template="plotly_white"
    )
