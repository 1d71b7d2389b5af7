"""Removes the intervals from a chart, for `--no-intervals`."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

from ..figures.charts import Chart, Heatmap, Overview, Panel
from ..stats.estimate import Estimate


def remove_intervals(chart: Chart) -> Chart:
    """Return a copy of `chart` without error bars, and without the marks of withheld intervals."""
    return chart if isinstance(chart, Heatmap | Overview) else _copy_without_intervals(chart)


def _copy_without_intervals(value: Any) -> Any:
    """Return `value`, a chart or any part of one, with no interval in any `Estimate` or `Panel` in it."""
    if isinstance(value, Estimate):
        return replace(value, interval=None, withheld_reason=None)
    if isinstance(value, Panel):
        return replace(value, error_bars=())
    if isinstance(value, list):
        return [_copy_without_intervals(item) for item in value]
    if is_dataclass(value) and not isinstance(value, type):
        parts = {field.name: _copy_without_intervals(getattr(value, field.name)) for field in fields(value)}
        return replace(value, **parts)
    return value
