"""The look that all figures share, and how text and samples get into them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ballpass.report.thinning import thin
from ballpass.validation import FloatArray

TIMES = "\N{MULTIPLICATION SIGN}"

INK = "#1b2430"
MUTED = "#5b6675"
RAW = "#7d8896"
GRID = "#e8ebef"
ACCENT = "#0b62a4"
FONT = '-apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, Arial, sans-serif'
# Darkens steadily, so that it reads the same in grey.
COLOUR_SCALE = ["#e9f0f7", "#b7d4ea", "#5ba3d0", "#1764ab", "#08254f"]


@dataclass(frozen=True)
class Pen:
    """How one series is drawn. The dash and the marker tell it apart where colour cannot."""

    colour: str
    dash: str
    """Lengths of dash and gap, as both Plotly and SVG take them."""
    marker: str


# Okabe and Ito's hues for colour-blind readers, darkened until they can be read as text.
PENS: Mapping[str, Pen] = {
    "outer": Pen("#c44a00", "7px,3px", "circle"),
    "inner": Pen("#0069b4", "12px,3px", "square"),
    "ball": Pen("#007a5a", "8px,3px,2px,3px", "diamond"),
    "cage": Pen("#a6417f", "3px,3px", "triangle-up"),
    "shaft": Pen(MUTED, "1px,3px", "x"),
    "other": Pen("#8a6500", "8px,2px,2px,2px,2px,2px", "star"),
}

_AXIS = {
    "automargin": True,
    "exponentformat": "power",
    "gridcolor": GRID,
    "linecolor": RAW,
    "showline": True,
    "ticks": "outside",
    "ticklen": 4,
    "tickcolor": RAW,
    "title": {"standoff": 8, "font": {"size": 12, "color": MUTED}},
    "zeroline": False,
}
_TEMPLATE = go.layout.Template(
    layout={
        "font": {"family": FONT, "size": 12, "color": INK},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "colorway": [pen.colour for pen in PENS.values()],
        "margin": {"l": 56, "r": 12, "t": 28, "b": 44},
        "hoverlabel": {"bgcolor": "white", "font": {"color": INK}},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        # Plotly's toolbar would otherwise offer to upload the chart's data.
        "modebar": {"remove": ["sendChartToCloud", "select2d", "lasso2d"]},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
)


def new_figure(*, height: int = 300, **layout: Any) -> go.Figure:
    """An empty figure in the house style. ``layout`` is Plotly's."""
    return go.Figure(layout={"template": _TEMPLATE, "height": height, **layout})


def chart_text(text: str) -> str:
    """Make a user's text literal in a figure, where Plotly reads tags, ``%{...}`` and ``$...$``.

    Examples
    --------
    >>> chart_text("<b>5%")
    '&#60;b&#62;5&#37;'
    """
    encodable = text.encode(errors="backslashreplace").decode()
    return re.sub("[&<>%$]", lambda match: f"&#{ord(match[0])};", encodable)


def with_unit(quantity: str, unit: str | None) -> str:
    """An axis title. The unit comes from the user's file."""
    return f"{quantity} ({chart_text(unit) if unit else 'unit not stated'})"


def band_text(band: tuple[float, float]) -> str:
    """A band's edges, to the nearest Hz."""
    return f"{band[0]:.0f}\N{EN DASH}{band[1]:.0f} Hz"


def curve(
    values: FloatArray,
    *,
    step: float,
    points: int,
    start: float = 0,
    colour: str = INK,
    **trace: Any,
) -> go.Scatter:
    """A line through evenly spaced ``values``, thinned to ``points``. ``trace`` is Plotly's."""
    kept = thin(values, points)
    # Positions stay in double precision: single could not tell samples apart late in an hour.
    x = {"x0": start, "dx": step} if kept.size == values.size else {"x": start + kept * step}
    line = {"color": colour, "width": 1}
    return go.Scatter(y=values[kept].astype(np.float32), mode="lines", line=line, **x, **trace)
