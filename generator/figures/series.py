"""Drawing of the models' estimates over test sets or periods. Sizes are in points."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ..stats.estimate import Estimate
from .charts import GroupedDots, SeriesPanel, Trend
from .labels import count_lines, fit_labels, measure_widest_line
from .legends import draw_legend, get_series_style
from .style import (
    FONT_SIZE,
    MARKER_SIZE,
    MAX_LABEL_WIDTH,
    SMALL_FONT_SIZE,
    ChartStyle,
    Size,
    create_panel_grid,
    remove_decorations,
)

_CHART_WIDTH = 340
_MIN_PANEL_WIDTH = 70
_COLUMN_GAP = 26
_DOT_SPACING = 8
_TREND_PANEL_HEIGHT = 84
_SINGLE_TREND_HEIGHT = 130
_TREND_ROW_GAP = 28
_TITLE_HEIGHT = 20
# Above this period count, intervals are a band, and only isolated values and the last one have markers.
_MAX_PERIODS_WITH_ERROR_BARS = 24


def draw_grouped_dots(ax: Axes, chart: GroupedDots, style: ChartStyle) -> Size:
    """Draw a row for each test set with a dot for each series, and return the size that `ax` should have."""
    labels = fit_labels(chart.row_names, MAX_LABEL_WIDTH, FONT_SIZE, style.fonts)
    panel_count, series_count = len(chart.panels), len(chart.panels[0].series)
    available_width = _CHART_WIDTH - measure_widest_line(labels, FONT_SIZE, style.fonts)
    panel_width = max((available_width + _COLUMN_GAP) / panel_count - _COLUMN_GAP, _MIN_PANEL_WIDTH)
    row_height = max(_DOT_SPACING * (series_count + 1), 7 + 12 * max(map(count_lines, labels)))
    rows = np.arange(len(labels))
    titles = [style.wrap_title(panel.title, panel_width + 16) for panel in chart.panels]

    remove_decorations(ax)
    panel_size = (panel_width, row_height * len(labels))
    panel_axes, grid_size = create_panel_grid(ax, panel_count, panel_count, panel_size, (_COLUMN_GAP, 0))
    handles: list[Line2D] = []
    for panel_ax, panel, title in zip(panel_axes, chart.panels, titles, strict=True):
        remove_decorations(panel_ax)
        ticks = _compute_value_ticks(panel, 2 if panel_count > 1 else 5)
        style.draw_grid(panel_ax, "x", ticks, is_percent=panel.is_percent)
        panel_ax.set(xlim=(ticks[0], ticks[-1]), ylim=(len(labels) - 0.5, -0.5))
        panel_ax.set_title(title, y=1, pad=6, **style.build_text_properties(is_bold=True))
        for row in rows[::2].tolist():
            panel_ax.axhspan(row - 0.5, row + 0.5, color=style.colours["wash"], linewidth=0, zorder=0)
        for level in panel.levels:
            panel_ax.axvline(level, color=style.colours["ink"], linewidth=0.9, dashes=(3, 2), clip_on=False)
        handles = []
        for index, estimates in enumerate(panel.series):
            positions = rows + (index - (series_count - 1) / 2) * _DOT_SPACING / row_height
            values, lower_bounds, upper_bounds = _unpack_estimates(estimates)
            colour_name, _, marker = get_series_style(index)
            colour = style.colours[colour_name]
            panel_ax.hlines(positions, lower_bounds, upper_bounds, color=colour, linewidth=1.1)
            handles += panel_ax.plot(
                values, positions, marker, color=colour, markersize=MARKER_SIZE, clip_on=False
            )
    panel_axes[0].set_yticks(rows, labels, va="center", **style.build_text_properties())
    panel_axes[0].tick_params(axis="y", pad=10)
    title_height = _TITLE_HEIGHT + 12 * (max(map(count_lines, titles)) - 1)
    draw_legend(ax, handles, chart.series_names, style, offset=title_height)
    return grid_size


def draw_trend(ax: Axes, chart: Trend, style: ChartStyle) -> Size:
    """Draw a panel for each measure, with a line for each series. Return the size that `ax` should have."""
    panel_count, period_count = len(chart.panels), len(chart.period_names)
    panel_size = (_CHART_WIDTH, _SINGLE_TREND_HEIGHT if panel_count == 1 else _TREND_PANEL_HEIGHT)
    remove_decorations(ax)
    panel_axes, grid_size = create_panel_grid(ax, panel_count, 1, panel_size, (0, _TREND_ROW_GAP))
    handles = []
    for panel_ax, panel in zip(panel_axes, chart.panels, strict=True):
        remove_decorations(panel_ax)
        ticks = _compute_value_ticks(panel, 4)
        style.draw_grid(panel_ax, "y", ticks, is_percent=panel.is_percent)
        panel_ax.set(xlim=(-0.5, period_count - 0.5), ylim=(ticks[0], ticks[-1]))
        panel_ax.set_title(panel.title, loc="left", y=1, pad=7, **style.build_text_properties(is_bold=True))
        for level in panel.levels:
            panel_ax.axhline(level, color=style.colours["ink"], linewidth=0.9, dashes=(3, 2), clip_on=False)
        handles = [_draw_trend_line(panel_ax, panel, index, style) for index in range(len(panel.series))]

    labels = fit_labels(chart.period_names, MAX_LABEL_WIDTH / 2, SMALL_FONT_SIZE, style.fonts)
    label_width = measure_widest_line(labels, SMALL_FONT_SIZE, style.fonts) + 10
    stride = math.ceil(label_width * period_count / _CHART_WIDTH)
    # The latest period always has a label.
    positions = range(period_count - 1, -1, -stride)
    text_properties = style.build_text_properties(SMALL_FONT_SIZE, "muted")
    panel_axes[-1].set_xticks(positions, [labels[index] for index in positions], va="top", **text_properties)
    draw_legend(ax, handles, chart.series_names, style, offset=_TITLE_HEIGHT)
    return grid_size


def _draw_trend_line(ax: Axes, panel: SeriesPanel, series_index: int, style: ChartStyle) -> Line2D:
    """Draw one series of `panel` with its intervals, and return its line."""
    values, lower_bounds, upper_bounds = _unpack_estimates(panel.series[series_index])
    colour_name, dashes, marker = get_series_style(series_index)
    colour = style.colours[colour_name]
    positions = np.arange(len(values), dtype=float)
    is_marked = np.isfinite(values)
    if len(values) <= _MAX_PERIODS_WITH_ERROR_BARS:
        series_count = len(panel.series)
        positions += (series_index - (series_count - 1) / 2) * 0.3 / series_count
        ax.vlines(positions, lower_bounds, upper_bounds, color=colour, linewidth=0.9)
    else:
        ax.fill_between(positions, lower_bounds, upper_bounds, color=colour, alpha=0.16, linewidth=0)
        # A value without a defined neighbour is not part of any line segment.
        is_defined = np.pad(is_marked, 1)
        is_marked &= ~(is_defined[:-2] | is_defined[2:])
        is_marked[-1] = True
    [line] = ax.plot(
        positions,
        values,
        color=colour,
        linewidth=1.3,
        dashes=dashes,
        marker=marker,
        markersize=MARKER_SIZE - 0.6,
        markevery=is_marked.tolist(),
        clip_on=False,
    )
    return line


def _unpack_estimates(estimates: Sequence[Estimate | None]) -> NDArray[np.float64]:
    """Return the rows of values, lower bounds and upper bounds, with NaN where one is absent or infinite."""
    triples = [
        (None, None, None) if estimate is None else (estimate.number, *(estimate.interval or (None, None)))
        for estimate in estimates
    ]
    array = np.array(triples, dtype=float).T
    return np.where(np.isfinite(array), array, np.nan)


def _compute_value_ticks(panel: SeriesPanel, max_step_count: int) -> list[float]:
    """Return round tick values that cover all values, intervals and reference values of `panel`."""
    values = np.concatenate([panel.levels, *(_unpack_estimates(series).ravel() for series in panel.series)])
    values = values[np.isfinite(values)]
    minimum, maximum = (values.min(), values.max()) if values.size else (0, 1)
    if minimum == maximum:
        minimum, maximum = min(minimum, 0), max(maximum, 1)
    locator = MaxNLocator(max_step_count, steps=[1, 2, 2.5, 5, 10])
    return [round(float(tick), 9) for tick in locator.tick_values(minimum, maximum)]
