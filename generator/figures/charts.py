"""The content of each chart type, as plain data that needs no matplotlib.

Every `axis_labels` is the label of the x axis followed by that of the y axis.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import assert_never

from ..stats.estimate import Estimate

type Points = Sequence[Sequence[float]]


@dataclass(frozen=True)
class Heatmap:
    """A confusion matrix with a number in each cell.

    Attributes:
        max_value: The absolute value that gets the darkest shade.
        cell_texts: The formatted values, with an extra row and column if `total_label` is set.
        scale_labels: The labels of the two ends of the colour scale.
    """

    class_names: Sequence[str]
    values: Sequence[Sequence[float]]
    max_value: float
    cell_texts: Sequence[Sequence[str]]
    axis_labels: tuple[str, str]
    scale_labels: tuple[str, str]
    total_label: str = ""


@dataclass(frozen=True)
class Overview:
    """A confusion matrix that is too large for numbers. `cells` are sparse `(row, column, proportion)`."""

    class_names: Sequence[str]
    cells: Sequence[tuple[int, int, float]]
    axis_labels: tuple[str, str]


@dataclass(frozen=True)
class Strip:
    """One panel of a dot plot: an estimate for each row, and an optional reference value.

    `boxes` has the minimum, the three quartiles and the maximum of each row, for a box plot behind its dot.
    """

    title: str
    estimates: Sequence[Estimate]
    reference: float | None = None
    boxes: Sequence[Sequence[float]] = ()


@dataclass(frozen=True)
class DotPlot:
    """Estimates with their intervals. `hollow_rows` are the indices of the rows with unfilled markers."""

    row_names: Sequence[str]
    strips: Sequence[Strip]
    hollow_rows: Sequence[int] = ()
    is_percent: bool = False


@dataclass(frozen=True)
class Panel:
    """Curves in the unit square.

    Attributes:
        reference_line: The line that the curves are compared with.
        error_bars: `(x, lower, upper)` of each interval.
        histogram_bars: `(left, right, height)` of each bar.
        step_points: Points of which an HTML page shows one at a time.
        series_points: For each series that follows `curves` in the legend, its only point or none.
        has_vertex_markers: Whether each point of a curve has a marker.
    """

    title: str
    curves: Sequence[Points]
    reference_line: Points
    marked_points: Points
    error_bars: Points = ()
    histogram_bars: Points = ()
    step_points: Points = ()
    series_points: Sequence[Points] = ()
    has_vertex_markers: bool = False


@dataclass(frozen=True)
class Curves:
    """A grid of panels. It has a legend if `curve_names` is not empty, where `curve_values` follow them."""

    panels: Sequence[Panel]
    axis_labels: tuple[str, str]
    curve_names: Sequence[str] = ()
    curve_values: Sequence[str] = ()


@dataclass(frozen=True)
class DecisionCurve:
    """Net benefit against the threshold probability.

    Attributes:
        points: `(threshold, net benefit of the model, net benefit of treating all)`.
        curve_names: The names of the model, of treating all and of treating none.
    """

    points: Points
    marked_point: tuple[float, float]
    curve_names: Sequence[str]
    axis_labels: tuple[str, str]


@dataclass(frozen=True)
class BenefitCurves:
    """The decision curves of several results.

    Attributes:
        curves: For each result, points as in `DecisionCurve`.
        curve_names: The names of the results, of treating all and of treating none.
    """

    curves: Sequence[Points]
    curve_names: Sequence[str]
    axis_labels: tuple[str, str]


@dataclass(frozen=True)
class SeriesPanel:
    """One measure. Each of `series` has an estimate or None for each test set. `levels` are dashed lines."""

    title: str
    series: Sequence[Sequence[Estimate | None]]
    levels: Sequence[float] = ()
    is_percent: bool = False


@dataclass(frozen=True)
class GroupedDots:
    """Panels side by side, in which each row has a dot for each series. `series_names` make the legend."""

    row_names: Sequence[str]
    panels: Sequence[SeriesPanel]
    series_names: Sequence[str] = ()


@dataclass(frozen=True)
class Trend:
    """Stacked panels, in which each series is a line over the periods. `series_names` make the legend."""

    period_names: Sequence[str]
    panels: Sequence[SeriesPanel]
    series_names: Sequence[str] = ()


@dataclass(frozen=True)
class Scatter:
    """A scatter plot whose `points` are `(sample size, proportion)`."""

    points: Points
    axis_labels: tuple[str, str]


@dataclass(frozen=True)
class Waffles:
    """Grids of 100 dots.

    Attributes:
        panels: The title of each grid, and its number of correct predictions.
        legend_labels: The words for correct and incorrect.
    """

    panels: Sequence[tuple[str, int]]
    legend_labels: tuple[str, str]


type Chart = (
    Heatmap
    | Overview
    | DotPlot
    | Curves
    | DecisionCurve
    | BenefitCurves
    | GroupedDots
    | Trend
    | Scatter
    | Waffles
)


def collect_chart_text(chart: Chart) -> str:
    """Return the concatenation of all the strings in `chart`, from which its fonts are selected."""
    match chart:
        case Heatmap():
            cell_texts = [*row for row in chart.cell_texts]
            labels = [*chart.axis_labels, *chart.scale_labels, chart.total_label]
            strings = [*chart.class_names, *cell_texts, *labels]
        case Overview():
            strings = [*chart.class_names, *chart.axis_labels]
        case DotPlot():
            strings = [*chart.row_names, *(strip.title for strip in chart.strips)]
        case Curves():
            strings = [*(panel.title for panel in chart.panels), *chart.axis_labels, *chart.curve_names]
            strings += chart.curve_values
        case GroupedDots():
            strings = [*chart.row_names, *(panel.title for panel in chart.panels), *chart.series_names]
        case Trend():
            strings = [*chart.period_names, *(panel.title for panel in chart.panels), *chart.series_names]
        case DecisionCurve() | BenefitCurves():
            strings = [*chart.curve_names, *chart.axis_labels]
        case Scatter():
            strings = [*chart.axis_labels]
        case Waffles():
            strings = [*(title for title, _ in chart.panels), *chart.legend_labels]
        case _:
            assert_never(chart)
    return "".join(strings)
