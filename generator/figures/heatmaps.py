"""Drawing of confusion matrices. Sizes are in points unless stated otherwise."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm, ListedColormap, to_rgba
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation

from ..i18n.fonts import Fonts
from .charts import Heatmap, Overview
from .labels import count_lines, fit_labels, measure_widest_line, number_labels
from .palette import FIRST_DARK_LEVEL, HEAT_OPACITIES, compute_heat_level
from .style import (
    LINE_SPACING,
    MAX_CLASSES_AT_FULL_SIZE,
    MAX_CLASSES_AT_LARGE_SIZE,
    MAX_LABEL_WIDTH,
    SMALL_FONT_SIZE,
    ArtistProperties,
    ChartStyle,
    Size,
    choose_heatmap_font_size,
    remove_decorations,
)
from .text_grid import GridText, TextGrid

# The minimum cell size of a matrix with totals, by the maximum number of classes that it applies to.
_MAIN_CELL_SIZES = {2: (82, 62), 3: (60, 48), 4: (52, 40), MAX_CLASSES_AT_LARGE_SIZE: (42, 32), 10: (28, 24)}
# Columns are widened to fit horizontal labels, up to this width of the matrix.
_MAX_WIDENED_MATRIX_WIDTH = 270
_TOTAL_ROW_HEIGHT = 20
_EMPTY_CELL_OPACITY = 0.6
_MIN_OVERVIEW_SIDE = 340
_MAX_LABELLED_OVERVIEW_CLASSES = 60


class _Ticks(NamedTuple):
    """The positions, in data coordinates, and the labels of one axis."""

    positions: Sequence[float]
    labels: Sequence[str]


@dataclass(frozen=True)
class _CellLayout:
    """The class labels of a heatmap, and the size of one cell."""

    column_labels: list[str]
    row_labels: list[str]
    width: float
    height: float
    column_label_angle: int = 0


def draw_heatmap(ax: Axes, chart: Heatmap, style: ChartStyle) -> Size:
    """Draw `chart` on `ax`, and return the size that `ax` should have."""
    row_count = len(chart.values)
    column_count = len(chart.values[0])
    font_size = choose_heatmap_font_size(chart)
    layout = _compute_cell_layout(chart, font_size, style.fonts)
    colour_map = _draw_cell_shades(ax, chart, style)

    # The column and the row of totals are only as large as their text. Both sizes are in cells.
    totals_width = 0.0
    totals_height = 0.0
    if chart.total_label:
        widest_texts = (chart.total_label, chart.cell_texts[-1][-1])
        text_width = max(style.fonts.measure_width(text, font_size) for text in widest_texts)
        totals_width = (text_width + 12) / layout.width
        totals_height = _TOTAL_ROW_HEIGHT / layout.height
    x_ticks = _build_ticks(layout.column_labels, chart.total_label, totals_width)
    y_ticks = _build_ticks(layout.row_labels[:row_count], chart.total_label, totals_height)
    _draw_cell_texts(ax, chart, style, font_size, x_ticks.positions, y_ticks.positions)

    remove_decorations(ax)
    ax.set(xlim=(-0.5, column_count - 0.5 + totals_width), ylim=(row_count - 0.5 + totals_height, -0.5))
    _label_classes(ax, x_ticks, y_ticks, style.build_text_properties(font_size), layout.column_label_angle)
    if chart.total_label:
        ax.get_xticklabels()[-1].set_color(style.colours["muted"])
        ax.get_yticklabels()[-1].set_color(style.colours["muted"])

    axes_size = ((column_count + totals_width) * layout.width, (row_count + totals_height) * layout.height)
    style.label_axes(ax, chart.axis_labels, axes_size, font_size=font_size)
    # The axis labels and the colour scale are centred on the matrix without its totals.
    centre_x = column_count / (column_count + totals_width) / 2
    ax.xaxis.label.set_x(centre_x)
    ax.yaxis.label.set_y(1 - row_count / (row_count + totals_height) / 2)
    _draw_colour_scale(ax, colour_map, chart.scale_labels, style, centre_x, font_size)
    return axes_size


def draw_overview(ax: Axes, chart: Overview, style: ChartStyle) -> Size:
    """Draw `chart` on `ax`, with class labels if they fit, and return the size that `ax` should have."""
    class_count = len(chart.class_names)
    labels = []
    if class_count <= _MAX_LABELLED_OVERVIEW_CLASSES:
        labels = fit_labels(chart.class_names, MAX_LABEL_WIDTH, SMALL_FONT_SIZE, style.fonts, 1)
    side = max(_MIN_OVERVIEW_SIDE, len(labels) * (SMALL_FONT_SIZE + 0.5))
    _draw_overview_cells(ax, chart, style, side)

    # Without a margin, a fully shaded first column would look like an axis line.
    margin = class_count / 80
    limits = (-0.5 - margin, class_count - 0.5 + margin)
    remove_decorations(ax)
    ax.axhspan(*limits, color=style.colours["wash"], alpha=_EMPTY_CELL_OPACITY, linewidth=0, zorder=0)
    ax.set(xlim=limits, ylim=limits[::-1])
    ticks = _Ticks(range(len(labels)), labels)
    _label_classes(ax, ticks, ticks, style.build_text_properties(SMALL_FONT_SIZE), 90)
    style.label_axes(ax, chart.axis_labels, (side, side))
    _, colour_map = _build_colour_map(style, 1, is_signed=False)
    _draw_colour_scale(ax, colour_map, ("0", "1"), style)
    return side, side


def _compute_cell_layout(chart: Heatmap, font_size: float, fonts: Fonts) -> _CellLayout:
    """Return the labels and the cell size of `chart`.

    Column labels that are too wide are rotated or, if any has several lines, replaced by class numbers.
    """
    class_count = len(chart.class_names)
    max_line_count = 3 if class_count <= MAX_CLASSES_AT_FULL_SIZE else 2
    labels = fit_labels(chart.class_names, MAX_LABEL_WIDTH, font_size, fonts, max_line_count)
    line_count = max(map(count_lines, labels))

    min_width, min_height = _choose_min_cell_size(chart)
    cell_texts = {*row[:class_count] for row in chart.cell_texts}
    width = max(min_width, *(fonts.measure_width(text, font_size) + 6 for text in cell_texts))
    height = max(min_height, LINE_SPACING * font_size * line_count + 5)

    label_width = measure_widest_line(labels, font_size, fonts) + 8
    if label_width <= max(width, _MAX_WIDENED_MATRIX_WIDTH / class_count):
        return _CellLayout(labels, labels, max(width, label_width), height)
    if line_count == 1:
        return _CellLayout(labels, labels, width, height, column_label_angle=45)
    column_labels = [f"#{number}" for number in range(1, class_count + 1)]
    row_labels = number_labels(chart.class_names, MAX_LABEL_WIDTH + 24, font_size, fonts, line_count)
    return _CellLayout(column_labels, row_labels, width, height)


def _choose_min_cell_size(chart: Heatmap) -> Size:
    class_count = len(chart.class_names)
    for max_class_count, cell_size in _MAIN_CELL_SIZES.items():
        if chart.total_label and class_count <= max_class_count:
            return cell_size
    if class_count <= 3:
        return 45, 36
    if class_count <= 6:
        return 35, 28
    if class_count <= MAX_CLASSES_AT_FULL_SIZE:
        return 22, 22
    return 15, 15


def _build_ticks(class_labels: list[str], total_label: str, totals_extent: float) -> _Ticks:
    """Return a tick for each class and, if `total_label` is set, for totals `totals_extent` cells thick."""
    class_count = len(class_labels)
    if not total_label:
        return _Ticks(range(class_count), class_labels)
    total_position = class_count - 0.5 + totals_extent / 2
    return _Ticks([*range(class_count), total_position], [*class_labels, total_label])


def _draw_cell_shades(ax: Axes, chart: Heatmap, style: ChartStyle) -> ListedColormap:
    """Draw the background of each cell, and return the colour map."""
    values = np.array(chart.values, dtype=float)
    row_count, column_count = values.shape
    edges = np.arange(column_count + 1) - 0.5
    norm, colour_map = _build_colour_map(style, chart.max_value, is_signed=values.min() < 0)
    mesh = ax.pcolormesh(
        edges,
        edges[: row_count + 1],
        np.ma.masked_equal(values, 0),
        norm=norm,
        cmap=colour_map,
        edgecolors=style.colours["paper"],
        linewidth=1,
        antialiased=True,
    )
    mesh.set_clip_on(False)
    return colour_map


def _draw_cell_texts(
    ax: Axes,
    chart: Heatmap,
    style: ChartStyle,
    font_size: float,
    x_positions: Sequence[float],
    y_positions: Sequence[float],
) -> None:
    """Draw the non-empty texts of the cells and the totals. The diagonal is bold."""
    row_count = len(chart.values)
    column_count = len(chart.values[0])

    @cache
    def build_prototype(colour_name: str, is_bold: bool) -> Text:
        return Text(**style.build_text_properties(font_size, colour_name, is_bold))

    items = []
    for row, row_texts in enumerate(chart.cell_texts):
        for column, text in enumerate(row_texts):
            if not text:
                continue
            is_total = row >= row_count or column >= column_count
            level = 0 if is_total else compute_heat_level(abs(chart.values[row][column]) / chart.max_value)
            is_diagonal = row == column and not is_total
            prototype = build_prototype(_choose_text_colour(level), is_diagonal)
            items.append(GridText((x_positions[column], y_positions[row]), text, prototype))
    ax.add_artist(TextGrid(items))


def _choose_text_colour(heat_level: int) -> str:
    """Return the palette name of the colour for text on a cell at `heat_level`."""
    if heat_level >= FIRST_DARK_LEVEL:
        return "paper"
    return "ink" if heat_level else "muted"


def _draw_overview_cells(ax: Axes, chart: Overview, style: ChartStyle, side: float) -> None:
    """Draw a square for each cell, as one compound path for each heat level, on Axes `side` points wide."""
    # The minimum size and the exponent keep a single small cell visible.
    half_size = max(0.5, 0.8 * len(chart.class_names) / side)
    levels = np.array([compute_heat_level(proportion**0.4) for _, _, proportion in chart.cells])
    corner_offsets = half_size * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    centres = np.array([(column, row) for row, column, _ in chart.cells], dtype=float)
    for level in np.unique(levels):
        squares = Path.make_compound_path_from_polys(centres[levels == level, np.newaxis] + corner_offsets)
        ax.add_artist(
            PathPatch(squares, color=style.colours["accent"], alpha=HEAT_OPACITIES[level], linewidth=0)
        )


def _build_colour_map(
    style: ChartStyle, max_value: float, is_signed: bool
) -> tuple[BoundaryNorm, ListedColormap]:
    """Return the bins of `compute_heat_level`, each including its upper edge, and their colours.

    If `is_signed`, negative values get the colour `warm`. Masked values are almost transparent.
    """
    edges = (max_value * np.linspace(0, 1 + 1e-9, len(HEAT_OPACITIES)) ** 2).tolist()
    opacities = HEAT_OPACITIES[1:]
    colours = [to_rgba(style.colours["accent"], opacity) for opacity in opacities]
    if is_signed:
        edges = [-edge for edge in reversed(edges[1:])] + edges
        colours = [to_rgba(style.colours["warm"], opacity) for opacity in reversed(opacities)] + colours
    colour_map = ListedColormap(colours, bad=(style.colours["wash"], _EMPTY_CELL_OPACITY))
    return BoundaryNorm(edges, len(colours)), colour_map


def _label_classes(
    ax: Axes, x_ticks: _Ticks, y_ticks: _Ticks, text_properties: ArtistProperties, column_label_angle: int
) -> None:
    """Label the columns above `ax`, rotated by `column_label_angle` degrees, and the rows on its left."""
    rotation: ArtistProperties = {"va": "baseline"}
    if column_label_angle:
        rotation = {"rotation": column_label_angle, "rotation_mode": "anchor", "ha": "left", "va": "center"}
    ax.tick_params(labeltop=True, labelbottom=False)
    ax.tick_params(axis="x", pad=7)
    ax.xaxis.set_label_position("top")
    ax.set_xticks(x_ticks.positions, x_ticks.labels, **text_properties, **rotation)
    ax.set_yticks(y_ticks.positions, y_ticks.labels, **text_properties, va="center")


def _draw_colour_scale(
    ax: Axes,
    colour_map: ListedColormap,
    labels: tuple[str, str],
    style: ChartStyle,
    centre_x: float = 0.5,
    font_size: float = SMALL_FONT_SIZE,
) -> None:
    """Draw the colour scale below `ax`, centred on the Axes coordinate `centre_x`.

    Its coordinates are in inches, so its size is independent of the size of the matrix.
    """
    origin = ScaledTranslation(centre_x, 0, ax.transAxes)  # type: ignore[arg-type]
    transform = ax.figure.dpi_scale_trans + origin
    swatch_width = 1.2 / colour_map.N
    for index, left in enumerate(np.linspace(-0.6, 0.6, colour_map.N, endpoint=False)):
        swatch = Rectangle((left, -0.22), swatch_width, 0.085, color=colour_map(index), lw=0, clip_on=False)
        ax.add_artist(swatch).set_transform(transform)
    low_label, high_label = labels
    text_properties = style.build_text_properties(font_size, "muted")
    ax.text(-0.66, -0.178, low_label, transform=transform, ha="right", va="center", **text_properties)
    ax.text(0.66, -0.178, high_label, transform=transform, ha="left", va="center", **text_properties)
