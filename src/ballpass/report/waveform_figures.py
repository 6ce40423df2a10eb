"""Curves in time, and stacks of curves that zoom together."""

from collections.abc import Sequence
from dataclasses import dataclass

import plotly.graph_objects as go

from ballpass.extraction.result import Extraction
from ballpass.report.style import ACCENT, RAW, curve, new_figure, with_unit
from ballpass.validation import FloatArray

# Few enough to tell apart on a phone, and enough to see them swell and fade.
IMPACTS_IN_VIEW = 20
# Thinning would show in a view of fewer points than the chart has pixels.
_LEAST_POINTS_IN_VIEW = 600
_PANEL_PIXELS = 115
# Beyond this, panels shrink.
_MOST_PIXELS = 1300
_MOST_ATOMS = 4


@dataclass(frozen=True, eq=False)
class Panel:
    """One curve of a stack."""

    name: str
    values: FloatArray
    colour: str = ACCENT


def stacked_figure(
    panels: Sequence[Panel],
    *,
    step: float,
    x_title: str,
    y_title: str,
    points: int,
    start: float = 0,
    view: float | None = None,
) -> go.Figure:
    """Curves one above the other on one x axis, which opens ``view`` wide."""
    count = len(panels)
    height = _height(count)
    extent = step * max(max(panel.values.size for panel in panels) - 1, 1)
    width = min(max(view or extent, extent * _LEAST_POINTS_IN_VIEW / points), extent)
    figure = new_figure(
        height=height,
        showlegend=False,
        margin={"l": 68},
        xaxis={
            "title": x_title,
            "range": [start, start + width],
            "anchor": f"y{count}" if count > 1 else "y",
            "exponentformat": "none",
        },
    )
    note = {"xref": "paper", "yref": "paper", "showarrow": False, "x": 0}
    heading = 22 / (height - 72) if count > 1 else 0
    for number, panel in enumerate(panels, 1):
        top = 1 - (number - 1) * (1 + heading) / count
        bottom = max(top - (1 + heading) / count + heading, 0)
        suffix = str(number) if number > 1 else ""
        figure.layout[f"yaxis{suffix}"] = {
            "domain": [bottom, top],
            "nticks": 4 if count > 1 else 6,
            "anchor": "x",
        }
        figure.add_trace(
            curve(
                panel.values,
                start=start,
                step=step,
                points=points,
                colour=panel.colour,
                name=panel.name,
                yaxis=f"y{suffix}",
                hoverinfo="x+y",
            )
        )
        if count > 1:
            figure.add_annotation(text=panel.name, y=top, xanchor="left", yanchor="bottom", **note)
    font = figure.layout.template.layout.yaxis.title.font.to_plotly_json()
    return figure.add_annotation(
        text=y_title, textangle=-90, y=0.5, xanchor="left", xshift=-68, font=font, **note
    )


def waveform_figure(
    panels: Sequence[Panel],
    fs: float | None,
    *,
    unit: str | None,
    points: int,
    start: float = 0,
    view: float | None = None,
) -> go.Figure:
    """Signals against seconds or, with no sample rate, against the sample number."""
    return stacked_figure(
        panels,
        step=1 / fs if fs else 1,
        x_title="Time (s)" if fs else "Sample number",
        y_title=with_unit("Amplitude", unit),
        points=points,
        start=start,
        view=view,
    )


def extraction_figure(
    extraction: Extraction,
    *,
    unit: str | None,
    points: int,
    start: float = 0,
    rate: float | None = None,
    part: slice = slice(None),
) -> go.Figure:
    """The input over the impacts, one panel per train. ``start`` is the time of ``part``."""
    panels = [Panel("Raw signal", extraction.source[part], RAW)]
    panels += [
        Panel(f"Extracted impacts, {train.rate:.1f} Hz", train.signal[part])
        for train in extraction.trains
    ] or [Panel(f"Extracted by {extraction.method}", extraction.signal[part])]
    rate = min((train.rate for train in extraction.trains), default=rate)
    view = IMPACTS_IN_VIEW / rate if rate else None
    return waveform_figure(panels, extraction.fs, unit=unit, points=points, start=start, view=view)


def shape_figure(extraction: Extraction, *, unit: str | None, points: int) -> go.Figure | None:
    """The shape of one impact of each train, or else the first atoms. None if there are neither."""
    if extraction.trains:
        panels = [Panel(f"At {train.rate:.1f} Hz", train.shape) for train in extraction.trains]
        y_title = with_unit("Amplitude", unit)
    elif extraction.atoms is not None and len(extraction.atoms):
        atoms = extraction.atoms[:_MOST_ATOMS]
        panels = [Panel(f"Atom {number}", atom) for number, atom in enumerate(atoms, 1)]
        y_title = "Amplitude (normalised)"
    else:
        return None
    figure = stacked_figure(
        panels, step=1000 / extraction.fs, x_title="Time (ms)", y_title=y_title, points=points
    )
    # A ring has only a few samples to a cycle, which straight lines would draw as teeth.
    figure.update_traces(line_shape="spline")
    # As tall as the waveforms beside it, which have the raw signal too.
    return figure.update_layout(height=_height(max(len(extraction.trains), 1) + 1))


def _height(panels: int) -> int:
    return min(_PANEL_PIXELS * panels + 90, _MOST_PIXELS)
