"""The colours, fonts and numerals of a report, and the Axes styling that all charts share.

All sizes are in points.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np
lazy from matplotlib.axes import Axes
lazy from numpy.typing import ArrayLike

from ..formula.numerals import Numerals
from ..i18n.fonts import Fonts
from .charts import Chart, Heatmap
from .labels import wrap_text

FONT_SIZE = 10.0
SMALL_FONT_SIZE = 8.5
LARGE_FONT_SIZE = 12.0
MAX_CLASSES_AT_LARGE_SIZE = 6
MAX_CLASSES_AT_FULL_SIZE = 16
LINE_SPACING = 1.15
MARKER_SIZE = 4.6
# The maximum width of a class name or a row name.
MAX_LABEL_WIDTH = 118
_MIN_AXIS_LABEL_WIDTH = 90
_MIN_TICK_LABEL_GAP = 6

# Width and height.
type Size = tuple[float, float]
# Keyword arguments of a matplotlib artist.
type ArtistProperties = dict[str, Any]


@dataclass(frozen=True)
class ChartStyle:
    """The appearance of a report's charts.

    Attributes:
        colours: Hex colours by palette name.
        font_families: The names of the families that the current chart's text needs. `plot_chart` sets it.
    """

    colours: Mapping[str, str]
    fonts: Fonts
    numerals: Numerals
    font_families: Sequence[str] = ()

    def build_text_properties(
        self, size: float = FONT_SIZE, colour_name: str = "ink", is_bold: bool = False
    ) -> ArtistProperties:
        """Return the keyword arguments of a `Text` artist, which is never parsed as mathtext or TeX."""
        return {
            "family": self.font_families,
            "size": size,
            "weight": "bold" if is_bold else "normal",
            "linespacing": LINE_SPACING,
            "color": self.colours[colour_name],
            "parse_math": False,
            "usetex": False,
        }

    def wrap_title(self, title: str, max_width: float, font_size: float = FONT_SIZE) -> str:
        """Return `title` with line breaks that keep it within `max_width`."""
        return "\n".join(wrap_text(title, max_width, font_size, self.fonts))

    def format_tick(self, value: float, is_percent: bool = False) -> str:
        """Return the label of the tick at `value`."""
        if is_percent:
            return self.numerals.format_shortest(value, 100) + "%"
        return self.numerals.format_shortest(value)

    def select_ticks(
        self, candidates: Sequence[Sequence[float]], axis_length: float, is_percent: bool = False
    ) -> Sequence[float]:
        """Return the first of `candidates` whose evenly spaced labels fit `axis_length`, or else the last."""
        for ticks in candidates:
            labels = [self.format_tick(tick, is_percent) for tick in ticks]
            widths = [self.fonts.measure_width(label, SMALL_FONT_SIZE) for label in labels]
            min_spacing = max((left + right) / 2 for left, right in pairwise(widths)) + _MIN_TICK_LABEL_GAP
            if axis_length / (len(ticks) - 1) >= min_spacing:
                return ticks
        return candidates[-1]

    def draw_grid(
        self,
        ax: Axes,
        axis: Literal["x", "y"],
        values: Sequence[float],
        show_labels: bool = True,
        positions: ArrayLike | None = None,
        is_percent: bool = False,
    ) -> None:
        """Draw a grid line and a tick label for each of `values`, at `positions` if those differ."""
        labels = [self.format_tick(value, is_percent) if show_labels else "" for value in values]
        if positions is None:
            positions = values
        text_properties = self.build_text_properties(SMALL_FONT_SIZE, "muted")
        if axis == "x":
            ax.xaxis.set_ticks(positions, labels, **text_properties, va="top")
        else:
            ax.yaxis.set_ticks(positions, labels, **text_properties, va="center")
        ax.grid(axis=axis, color=self.colours["rule"], linewidth=0.6, clip_on=False)

    def label_axes(
        self,
        ax: Axes,
        axis_labels: tuple[str, str],
        axes_size: Size,
        paddings: Size = (5, 5),
        font_size: float = FONT_SIZE,
    ) -> None:
        """Set the x and y labels of `ax`, each wrapped to the length of its axis in `axes_size`."""
        axes = (ax.xaxis, ax.yaxis)
        for axis, label, length, padding in zip(axes, axis_labels, axes_size, paddings, strict=True):
            wrapped_label = self.wrap_title(label, max(length, _MIN_AXIS_LABEL_WIDTH), font_size)
            axis.set_label_text(wrapped_label, **self.build_text_properties(font_size, is_bold=True))
            axis.labelpad = padding


def choose_heatmap_font_size(chart: Heatmap) -> float:
    """Return the size of all text in `chart`. A small matrix with totals is a main figure, so is larger."""
    class_count = len(chart.class_names)
    if chart.total_label and class_count <= MAX_CLASSES_AT_LARGE_SIZE:
        return LARGE_FONT_SIZE
    return FONT_SIZE if class_count <= MAX_CLASSES_AT_FULL_SIZE else SMALL_FONT_SIZE


def find_min_font_size(chart: Chart) -> float:
    """Return the size of the smallest text in `chart`."""
    return choose_heatmap_font_size(chart) if isinstance(chart, Heatmap) else SMALL_FONT_SIZE


def remove_decorations(ax: Axes) -> None:
    """Remove the frame and the ticks of `ax`."""
    ax.set_frame_on(False)
    ax.set(xticks=[], yticks=[], axisbelow=True)
    ax.tick_params(which="both", length=0, pad=5)


def create_panel_grid(
    ax: Axes, panel_count: int, column_count: int, panel_size: Size, gaps: Size
) -> tuple[list[Axes], Size]:
    """Return a grid of inset Axes that fills `ax`, in row-major order, and the size of the grid.

    `gaps` are the horizontal and vertical distances between panels. A single panel is `ax` itself.
    """
    stride = np.add(panel_size, gaps)
    row_count = math.ceil(panel_count / column_count)
    grid_size = stride * (column_count, row_count) - gaps
    grid_width, grid_height = grid_size
    if panel_count <= 1:
        return [ax], (grid_width, grid_height)

    relative_width, relative_height = panel_size / grid_size
    panels = []
    for index in range(panel_count):
        row, column = divmod(index, column_count)
        left = column * stride[0]
        bottom = grid_height - panel_size[1] - row * stride[1]
        bounds = (left / grid_width, bottom / grid_height, relative_width, relative_height)
        panels.append(ax.inset_axes(bounds))
    return panels, (grid_width, grid_height)
