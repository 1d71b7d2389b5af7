"""Drawing of ROC, precision-recall, calibration and decision curves. Sizes are in points."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from .charts import BenefitCurves, Curves, DecisionCurve, Panel
from .labels import count_lines, fit_labels
from .legends import SeriesStyle, draw_legend, get_series_style
from .style import (
    FONT_SIZE,
    MARKER_SIZE,
    ChartStyle,
    Size,
    create_panel_grid,
    remove_decorations,
)

# For the model, treating all and treating none.
_DECISION_LINE_STYLES = (get_series_style(0), get_series_style(1), SeriesStyle("muted", (1, 1.2)))
_CURVE_LINE_WIDTH = 1.4
_UNIT_TICK_CANDIDATES = ((0, 0.2, 0.4, 0.6, 0.8, 1), (0, 0.5, 1))
# With its labels, a single panel fits one column of a paper.
_MAX_PANEL_SIDE = 160
_COLUMN_GAP = 16
_DECISION_CURVE_SIZE = (260, 160)
_BENEFIT_CURVES_SIZE = (175, _MAX_PANEL_SIDE)


def draw_curves(ax: Axes, chart: Curves, style: ChartStyle) -> Size:
    """Draw the panels of `chart` as small multiples on `ax`, and return the size that `ax` should have."""
    panel_count = len(chart.panels)
    column_count = _choose_column_count(panel_count)
    available_width = 312 if panel_count <= 3 else 372
    side = min(_MAX_PANEL_SIDE, available_width / column_count - _COLUMN_GAP)
    titles = fit_labels([panel.title for panel in chart.panels], side + 8, FONT_SIZE, style.fonts)
    row_gap = 23 + 12 * (max(map(count_lines, titles)) - 1)

    remove_decorations(ax)
    gaps = (_COLUMN_GAP, row_gap)
    panel_axes, grid_size = create_panel_grid(ax, panel_count, column_count, (side, side), gaps)
    ticks = style.select_ticks(_UNIT_TICK_CANDIDATES, side)
    for index, (panel_ax, panel, title) in enumerate(zip(panel_axes, chart.panels, titles, strict=True)):
        is_lowest_in_column = index + column_count >= panel_count
        remove_decorations(panel_ax)
        style.draw_grid(panel_ax, "x", ticks, show_labels=is_lowest_in_column)
        style.draw_grid(panel_ax, "y", ticks, show_labels=index % column_count == 0)
        panel_ax.set(xlim=(0, 1), ylim=(0, 1))
        panel_ax.set_title(title, y=1, pad=6, **style.build_text_properties())
        lines = _draw_panel_lines(panel_ax, panel, style)
        _draw_panel_annotations(panel_ax, panel, style)

    # The axis labels of a grid must not overlap the tick labels of its inset panels.
    paddings = (5, 5) if panel_count == 1 else (23, 25)
    style.label_axes(ax, chart.axis_labels, grid_size, paddings)
    # Inset panels have titles, which the legend must not overlap.
    offset = 2 if panel_count == 1 else 16 + 12 * (max(map(count_lines, titles)) - 1)
    legend_column_count = 1 if panel_count == 1 else 2
    names, values = chart.curve_names, chart.curve_values
    draw_legend(ax, lines, names, style, offset=offset, values=values, column_count=legend_column_count)
    return grid_size


def draw_decision_curve(ax: Axes, chart: DecisionCurve, style: ChartStyle) -> Size:
    """Draw `chart` on `ax`, and return the size that `ax` should have."""
    thresholds, model_benefits, treat_all_benefits = np.transpose(chart.points)
    _draw_benefit_grid(ax, np.array(chart.points), style)

    curves = (model_benefits, treat_all_benefits, np.zeros_like(model_benefits))
    for benefits, (colour_name, dashes, _) in zip(curves, _DECISION_LINE_STYLES, strict=True):
        colour = style.colours[colour_name]
        ax.plot(thresholds, benefits, color=colour, linewidth=_CURVE_LINE_WIDTH, dashes=dashes)
    draw_legend(ax, ax.lines, chart.curve_names, style)
    ax.plot(*chart.marked_point, "o", color=style.colours["ink"], markersize=MARKER_SIZE)
    style.label_axes(ax, chart.axis_labels, _DECISION_CURVE_SIZE)
    return _DECISION_CURVE_SIZE


def draw_benefit_curves(ax: Axes, chart: BenefitCurves, style: ChartStyle) -> Size:
    """Draw `chart` on `ax`, and return the size that `ax` should have."""
    _draw_benefit_grid(ax, np.concatenate(chart.curves), style)
    treat_all_curves = []
    for index, points in enumerate(chart.curves):
        thresholds, benefits, treat_all_benefits = np.transpose(points)
        colour_name, dashes, _ = get_series_style(index)
        colour = style.colours[colour_name]
        ax.plot(thresholds, benefits, color=colour, linewidth=_CURVE_LINE_WIDTH, dashes=dashes)
        treat_all_curves.append((thresholds, treat_all_benefits, dashes))
    result_lines = list(ax.lines)
    muted_colour = style.colours["muted"]
    treat_all_lines = [
        *ax.plot(thresholds, benefits, color=muted_colour, linewidth=0.6, dashes=dashes)
        for thresholds, benefits, dashes in treat_all_curves
    ]
    treat_none_line = ax.axhline(0, color=style.colours["ink"], linewidth=0.9, dashes=(1, 2))
    lines = [*result_lines, treat_all_lines[0], treat_none_line]
    draw_legend(ax, lines, chart.curve_names, style, column_count=1 if len(lines) > 6 else 2)
    style.label_axes(ax, chart.axis_labels, _BENEFIT_CURVES_SIZE)
    return _BENEFIT_CURVES_SIZE


def _draw_benefit_grid(ax: Axes, points: NDArray[np.float64], style: ChartStyle) -> None:
    """Draw the grid and set the limits for `points`, whose rows are a threshold and its net benefits."""
    thresholds = points[:, 0]
    y_ticks = _compute_ticks(max(points[:, 1:].max(), 0.01))
    remove_decorations(ax)
    style.draw_grid(ax, "x", _compute_ticks(thresholds.max()))
    style.draw_grid(ax, "y", y_ticks)
    # The size of a clearly negative net benefit is irrelevant, so the y axis ends just below zero.
    ax.set(xlim=(0, thresholds.max() + thresholds.min()), ylim=(-0.15 * y_ticks[-1], y_ticks[-1]))


def _choose_column_count(panel_count: int) -> int:
    if panel_count <= 4:
        return panel_count
    return 3 if panel_count in (5, 6, 9) else 4


def _compute_ticks(maximum: float) -> list[float]:
    """Return round tick values that cover the range from 0 to `maximum`."""
    locator = MaxNLocator(5, steps=[1, 2, 5, 10])
    return [round(tick, 6) for tick in locator.tick_values(0, maximum)]


def _draw_panel_lines(ax: Axes, panel: Panel, style: ChartStyle) -> list[Line2D]:
    """Draw the reference line of `panel`, then its curves and series points. Return the artists of those."""
    if panel.reference_line:
        colour = style.colours["muted"]
        ax.plot(*np.transpose(panel.reference_line), color=colour, linewidth=0.7, dashes=(4, 3))
    lines = []
    for index, points in enumerate([*panel.curves, *panel.series_points]):
        colour_name, dashes, marker = get_series_style(index)
        x, y = np.reshape(points, (-1, 2)).T
        [line] = ax.plot(x, y, color=style.colours[colour_name], clip_on=False, in_layout=len(x) > 0)
        if index >= len(panel.curves):
            line.set(linestyle="none", marker=marker, markersize=MARKER_SIZE + 1)
        else:
            line.set(linewidth=_CURVE_LINE_WIDTH, dashes=dashes)
            if panel.has_vertex_markers:
                line.set(marker=marker, markersize=MARKER_SIZE - 1.4)
        lines.append(line)
    return lines


def _draw_panel_annotations(ax: Axes, panel: Panel, style: ChartStyle) -> None:
    """Draw the histogram, the error bars, the step markers and the marked points of `panel`."""
    colours = style.colours
    for left, right, height in panel.histogram_bars:
        ax.axvspan(
            left + 0.005, right - 0.005, 0, height * 0.5, color=colours["rule"], linewidth=0, zorder=0.4
        )
    if panel.error_bars:
        ax.vlines(*np.transpose(panel.error_bars), color=colours["warm"], linewidth=0.8)
    for index, point in enumerate(panel.step_points):
        ax.plot(
            *point,
            "o",
            mec=colours["ink"],
            mfc="none",
            mew=1.3,
            markersize=9,
            clip_on=False,
            gid=f"step-{index}",
            in_layout=False,
        )
    if panel.marked_points:
        x, y = np.transpose(panel.marked_points)
        ax.plot(x, y, "o", color=colours["warm"], markersize=MARKER_SIZE, clip_on=False)
