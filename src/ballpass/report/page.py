"""Filling a template into one HTML file that needs nothing else."""

from functools import cache
from importlib.metadata import version
from os import PathLike

import jinja2
import plotly.graph_objects as go
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from ballpass.io.atomic import replacing

# A thinned point takes 18 bytes. With Plotly's own 4.8 MB, this many keep a page under 8 MB.
_POINTS_PER_PAGE = 140_000
# A browser zooms a curve of this many points smoothly.
_MOST_POINTS = 30_000
# With fewer, a line spectrum would turn into its outline.
_LEAST_POINTS = 600


def points_per_curve(curves: int) -> int:
    """How many points each of a page's curves may have."""
    return max(min(_POINTS_PER_PAGE // curves, _MOST_POINTS), _LEAST_POINTS)


def write_page(path: str | PathLike[str], template: str, *, title: str, **context: object) -> None:
    """Write ``templates/<template>``, which extends ``base.html``, whole or not at all.

    Text in ``context`` is escaped. Text inside a figure must have passed ``style.chart_text``.
    """
    with replacing(path) as temporary:
        page = _environment().get_template(template)
        html = page.render(title=title, plotly=Markup(get_plotlyjs()), **context)
        # A file name need not be valid Unicode.
        temporary.write_bytes(html.encode(errors="backslashreplace"))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("ballpass.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["version"] = version("ballpass")
    environment.filters["figure_json"] = _figure_json
    return environment


def _figure_json(figure: go.Figure) -> Markup:
    """With no ``<`` in it, nothing can end the script element that holds it."""
    return Markup(figure.to_json().replace("<", "\\u003c"))
