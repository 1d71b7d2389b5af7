"""Drawing of dot plots, scatter plots and waffle charts. Sizes are in points unless stated otherwise."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.typing import ColorType
from numpy.typing import NDArray

from .charts import DotPlot, Scatter, Strip, Waffles
from .labels import count_lines, fit_labels, measure_widest_line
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

# Includes the row labels. A narrow figure keeps its text legible on a phone and in one column of a paper.
_DOT_PLOT_WIDTH = 360
_STRIP_GAP = 24
_MIN_STRIP_STRIDE = 104
# The numbers of equal steps into which the axis from each minimum to 1 divides at round values.
_STEP_COUNTS_BY_AXIS_MINIMUM = {0.9: (5, 2), 0.8: (4, 2), 0.6: (8, 4, 2), 0.4: (6, 3, 2), 0: (10, 5, 4, 2)}
# The corners of the background of one row, relative to the left end of its centre line.
_ROW_BAND_CORNERS = np.array([(0, -0.5), (1, -0.5), (1, 0.5), (0, 0.5)])
# In rows.
_BOX_HALF_HEIGHT = 0.3

_SCATTER_SIZE = (280, 160)
# Points in the same cell of a grid with this many cells on each side would overlap.
_SCATTER_RESOLUTION = 150

_WAFFLE_WIDTH = 190
_WAFFLE_HEIGHT = 47.5
_WAFFLE_ROW_COUNT = 5
_WAFFLE_COLUMN_COUNT = 20
_WAFFLE_MARKER_SIZE = 6.4


@dataclass(frozen=True)
class _StripScale:
    """Maps the values from `minimum` to 1 to the x coordinates from `left` to `left + width`."""

    left: int
    width: float
    minimum: float

    def to_x(self, values: float | Sequence[float | tuple[float, float] | None]) -> NDArray[np.float64]:
        """Return the x coordinates of `values`, with NaN for None."""
        distances: NDArray[np.float64] = np.array(values, dtype=float) - self.minimum
        return self.left + self.width * distances / (1 - self.minimum)


def draw_dot_plot(ax: Axes, chart: DotPlot, style: ChartStyle) -> Size:
    """Draw the strips of `chart` side by side on `ax`, and return the size that `ax` should have.

    The strip with index i starts at x = i.
    """
    labels = fit_labels(chart.row_names, MAX_LABEL_WIDTH, FONT_SIZE, style.fonts)
    strip_count = len(chart.strips)
    label_width = measure_widest_line(labels, FONT_SIZE, style.fonts)
    axes_width = max(_DOT_PLOT_WIDTH - label_width, _MIN_STRIP_STRIDE * strip_count - _STRIP_GAP)
    # In data coordinates, where a strip and one gap have the width 1.
    strip_width = 1 - _STRIP_GAP * strip_count / (axes_width + _STRIP_GAP)
    axis_length = strip_width * (axes_width + _STRIP_GAP) / strip_count
    max_title_width = axis_length + 10
    minimum = _choose_axis_minimum(chart.strips)
    scales = [_StripScale(index, strip_width, minimum) for index in range(strip_count)]

    for strip, scale in zip(chart.strips, scales, strict=True):
        _draw_strip_title(ax, style.wrap_title(strip.title, max_title_width), scale, style)
        _draw_strip(ax, strip, scale, chart.hollow_rows, style)

    remove_decorations(ax)
    candidates = [
        np.linspace(minimum, 1, step_count + 1).round(2).tolist()
        for step_count in _STEP_COUNTS_BY_AXIS_MINIMUM[minimum]
    ]
    tick_values = list(style.select_ticks(candidates, axis_length, chart.is_percent))
    tick_positions = np.concatenate([scale.to_x(tick_values) for scale in scales])
    style.draw_grid(ax, "x", tick_values * strip_count, positions=tick_positions, is_percent=chart.is_percent)
    ax.set_yticks(np.arange(len(labels)), labels, va="center", **style.build_text_properties())
    ax.tick_params(axis="y", pad=10)
    ax.set(xlim=(0, strip_count - 1 + strip_width), ylim=(len(labels) - 0.5, -0.5))
    return axes_width, _compute_row_height(labels) * len(labels)


def _compute_row_height(labels: Sequence[str]) -> int:
    min_height = 19 if len(labels) <= 6 else 14
    extra_line_count = max(map(count_lines, labels)) - 1
    return max(min_height, 14 + 15 * extra_line_count)


def _choose_axis_minimum(strips: Sequence[Strip]) -> float:
    """Return the highest axis minimum that no drawn value is below, or else 0."""
    values = [strip.reference for strip in strips]
    for strip in strips:
        values += [box[0] for box in strip.boxes]
        for estimate in strip.estimates:
            values.append(estimate.interval[0] if estimate.interval else estimate.number)
    lowest_value = min((value for value in values if value is not None), default=1)
    return next((minimum for minimum in _STEP_COUNTS_BY_AXIS_MINIMUM if lowest_value >= minimum), 0)


def _draw_strip_title(ax: Axes, title: str, scale: _StripScale, style: ChartStyle) -> None:
    ax.annotate(
        title,
        (scale.left + scale.width / 2, -0.5),
        xytext=(0, 5),
        textcoords="offset points",
        ha="center",
        va="bottom",
        **style.build_text_properties(is_bold=True),
    )


def _draw_strip(
    ax: Axes, strip: Strip, scale: _StripScale, hollow_rows: Sequence[int], style: ChartStyle
) -> None:
    """Draw the alternating row backgrounds, the reference line, the intervals and the markers of `strip`."""
    colours = style.colours
    rows = np.arange(len(strip.estimates))
    band_corners = _ROW_BAND_CORNERS * (scale.width, 1)
    bands = [[(scale.left + x, row + y) for x, y in band_corners] for row in rows[::2]]
    ax.add_collection(PolyCollection(bands, color=colours["wash"], linewidth=0, zorder=0))
    if strip.reference is not None:
        ax.axvline(float(scale.to_x(strip.reference)), color=colours["warm"], linewidth=0.9, dashes=(3, 2))
    _draw_boxes(ax, strip, scale, style)

    interval_x = scale.to_x([estimate.interval or (np.nan, np.nan) for estimate in strip.estimates])
    interval_y = np.column_stack([rows, rows])
    segments = list(np.dstack([interval_x, interval_y]))
    ax.add_collection(LineCollection(segments, color=colours["accent"], lw=1.1))

    marker_x = scale.to_x([estimate.number for estimate in strip.estimates])
    is_hollow = np.isin(rows, hollow_rows) | [estimate.is_interval_withheld for estimate in strip.estimates]
    for mask, fill_colour in ((~is_hollow, colours["accent"]), (is_hollow, colours["paper"])):
        _draw_markers(ax, marker_x[mask], rows[mask], colours["accent"], fill_colour, MARKER_SIZE)


def _draw_boxes(ax: Axes, strip: Strip, scale: _StripScale, style: ChartStyle) -> None:
    """Draw the box plot of each row of `strip` that has one."""
    if not strip.boxes:
        return
    lines: list[list[tuple[float, float]]] = []
    boxes = []
    for row, quantiles in enumerate(strip.boxes):
        minimum, lower, median, upper, maximum = scale.to_x(quantiles)
        top, bottom = row - _BOX_HALF_HEIGHT, row + _BOX_HALF_HEIGHT
        lines += [
            [(minimum, row), (lower, row)],
            [(upper, row), (maximum, row)],
            [(median, top), (median, bottom)],
        ]
        boxes.append([(lower, top), (upper, top), (upper, bottom), (lower, bottom)])
    colours = style.colours
    ax.add_collection(
        PolyCollection(boxes, facecolor=colours["rule"], edgecolor=colours["muted"], lw=0.6, clip_on=False)
    )
    ax.add_collection(LineCollection(lines, color=colours["muted"], lw=0.9, clip_on=False))


def draw_scatter(ax: Axes, chart: Scatter, style: ChartStyle) -> Size:
    """Draw `chart` on `ax` with a logarithmic x axis, and return the size that `ax` should have.

    Of several points that would overlap, only one is drawn.
    """
    sizes, proportions = np.array(chart.points, dtype=float).T
    ticks = _compute_log_ticks(sizes.min(), sizes.max())
    ax.set(xscale="log", xlim=(ticks[0], ticks[-1]), ylim=(0, 1))
    ax.minorticks_off()
    remove_decorations(ax)
    widest_label_width = style.fonts.measure_width(style.format_tick(ticks[-1]), SMALL_FONT_SIZE)
    min_spacing = _SCATTER_SIZE[0] * np.diff(np.log(ticks)).min() / np.log(ticks[-1] / ticks[0])
    tick_stride = math.ceil((widest_label_width + 4) / min_spacing)
    style.draw_grid(ax, "x", ticks[::tick_stride].tolist())
    ax.tick_params(axis="x", pad=8)
    style.draw_grid(ax, "y", [0, 0.2, 0.4, 0.6, 0.8, 1])

    relative_x = np.log(sizes) / np.log(ticks[-1] / ticks[0])
    grid_cells = (np.column_stack([relative_x, proportions]) * _SCATTER_RESOLUTION).round()
    _, indices = np.unique(grid_cells, axis=0, return_index=True)
    _draw_markers(ax, sizes[indices], proportions[indices], "none", (style.colours["accent"], 0.5), 4.4)
    style.label_axes(ax, chart.axis_labels, _SCATTER_SIZE)
    return _SCATTER_SIZE


def _compute_log_ticks(minimum: float, maximum: float) -> NDArray[np.float64]:
    """Return round tick values, from the last that is at most `minimum` to the first above `maximum`."""
    if maximum / minimum < 5:
        mantissas = [1, 2, 3, 4, 6]
    elif maximum / minimum < 300:
        mantissas = [1, 2, 5]
    else:
        mantissas = [1]
    candidates = np.outer(10.0 ** np.arange(17), mantissas).ravel()
    start = (candidates <= minimum).sum() - 1
    stop = (candidates <= maximum).sum() + 1
    return candidates[start:stop]


def draw_waffles(ax: Axes, chart: Waffles, style: ChartStyle) -> Size:
    """Draw the grids of `chart` side by side on `ax`, and return the size that `ax` should have."""
    remove_decorations(ax)
    panel_count = len(chart.panels)
    panel_size = (_WAFFLE_WIDTH, _WAFFLE_HEIGHT)
    panel_axes, grid_size = create_panel_grid(ax, panel_count, panel_count, panel_size, gaps=(30, 0))
    for panel_ax, (title, correct_count) in zip(panel_axes, chart.panels, strict=True):
        _draw_waffle(panel_ax, title, correct_count, style)
    legend = ax.legend(
        panel_axes[0].lines,
        chart.legend_labels,
        ncols=2,
        loc=(0, -0.4),
        frameon=False,
        handlelength=0.8,
        handletextpad=0.5,
        borderaxespad=0,
        borderpad=0.2,
    )
    for text in legend.get_texts():
        text.set(**style.build_text_properties(SMALL_FONT_SIZE, "muted"))
    return grid_size


def _draw_waffle(ax: Axes, title: str, correct_count: int, style: ChartStyle) -> None:
    """Draw 100 markers. Those after the first `correct_count` are hollow, so they differ in greyscale too."""
    remove_decorations(ax)
    ax.set(xlim=(-0.5, _WAFFLE_COLUMN_COUNT - 0.5), ylim=(_WAFFLE_ROW_COUNT - 0.5, -0.5))
    title_properties = style.build_text_properties(is_bold=True)
    ax.set_title(style.wrap_title(title, _WAFFLE_WIDTH), loc="left", pad=7, **title_properties)
    colours = style.colours
    x, y = np.divmod(np.arange(_WAFFLE_ROW_COUNT * _WAFFLE_COLUMN_COUNT), _WAFFLE_ROW_COUNT)
    correct = slice(correct_count)
    incorrect = slice(correct_count, None)
    _draw_markers(ax, x[correct], y[correct], colours["tp"], colours["tp"], _WAFFLE_MARKER_SIZE)
    _draw_markers(ax, x[incorrect], y[incorrect], colours["warm"], colours["paper"], _WAFFLE_MARKER_SIZE)


def _draw_markers(
    ax: Axes,
    x: NDArray[np.number],
    y: NDArray[np.number],
    edge_colour: ColorType,
    fill_colour: ColorType,
    size: float,
) -> None:
    ax.plot(x, y, "o", mec=edge_colour, mfc=fill_colour, markersize=size, clip_on=False, in_layout=len(x) > 0)
