"""Entry points for a worker process, so that only the process that draws imports matplotlib."""

from importlib import import_module

from .charts import Chart
from .style import ChartStyle
lazy from .render import render_svg


def load_matplotlib() -> None:
    """Import matplotlib in this process, ahead of the first chart."""
    import_module(".render", __package__)


def render_svg_job(
    chart: Chart, style: ChartStyle, id_prefix: str, outline_text: bool
) -> tuple[str, float, float]:
    """Return the result of `render_svg`. Submitting this function to an executor imports no matplotlib."""
    return render_svg(chart, style, id_prefix, outline_text)
