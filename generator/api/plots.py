"""Draws a report's figure for `Result.plot`."""

from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.text import Text

from ..document.context import ReportContext
from ..document.model_contexts import list_model_contexts
from ..document.plots import find_chart
from ..document.pooling import describe_pooling
from ..errors import InputError, quote_value
from ..figures.charts import Chart, Heatmap, Overview
from ..figures.palette import HEAT_OPACITIES
from ..figures.render import plot_chart
from ..figures.style import SMALL_FONT_SIZE, ChartStyle
from ..figures.text_grid import GridText, TextGrid
from ..i18n.prose import to_plain_text
from ..stats.estimate import Estimate

_SCREEN_DPI = 120
_SAVED_DPI = 300
_NOTE_HEIGHT_INCHES = 0.22
# The axis that each value of `normalize` sums over, as in scikit-learn.
_SUM_AXES = frozendict(true=1, pred=0, all=None)
# The weights of red, green and blue in luma (ITU-R BT.709).
_LUMA_WEIGHTS = (0.2126, 0.7152, 0.0722)


def plot_figure(
    context: ReportContext,
    kind: str,
    ax: Axes | None,
    model_name: str | None,
    test_set_name: str | None,
    normalize: str | None,
    cmap: str | Colormap | None,
) -> Axes:
    """Draw the figure `kind` on `ax`, or on a new Figure, and return the Axes."""
    chart, style = find_chart(context, kind, model_name, test_set_name)
    if normalize is not None:
        chart = _normalize_matrix(context, chart, kind, normalize)
    colour_map = None if cmap is None else _resolve_colour_map(chart, kind, cmap)
    axes = plot_chart(chart, style, ax)
    if colour_map is not None:
        _recolour_matrix(axes, colour_map)
    if note := _describe_basis(context, kind, model_name, test_set_name):
        _add_note(axes, note, style, is_own_figure=ax is None)
    if ax is None:
        figure = axes.figure
        assert isinstance(figure, Figure)
        figure.set_dpi(_SCREEN_DPI)
        # A notebook sizes a figure by its dpi, so only the default of `savefig` is raised.
        vars(figure)["savefig"] = partial(figure.savefig, dpi=_SAVED_DPI)
    return axes


def _normalize_matrix(context: ReportContext, chart: Chart, kind: str, normalize: str) -> Chart:
    """Return the confusion matrix `chart` as proportions of its rows, its columns or its total."""
    if normalize not in _SUM_AXES:
        raise InputError("", f"normalize= can't be {normalize!r}.", 'Give "true", "pred" or "all".')
    if kind == "matrix" and isinstance(chart, Overview) and normalize == "true":
        return chart
    if kind != "matrix" or not isinstance(chart, Heatmap):
        message = (
            f"normalize= needs a matrix with a number in each cell, but the figure is {quote_value(kind)}."
        )
        raise InputError("", message, 'Omit it. A large matrix is always drawn as with normalize="true".')
    counts = np.array(chart.values, dtype=float)
    totals = counts.sum(axis=_SUM_AXES[normalize], keepdims=True)
    proportions = np.divide(counts, totals, out=np.zeros_like(counts), where=totals > 0)
    is_defined = np.broadcast_to(totals > 0, counts.shape)

    def format_cell(row: int, column: int) -> str:
        if proportion := float(proportions[row, column]):
            return context.numbers.format_estimate(Estimate(Fraction(proportion), is_rate=True))
        return chart.cell_texts[row][column] and ("0" if is_defined[row, column] else "–")

    row_count, column_count = counts.shape
    texts = [[format_cell(row, column) for column in range(column_count)] for row in range(row_count)]
    scale_labels = ("0", "100%" if context.analysis.options.percent else "1")
    return replace(
        chart,
        values=proportions.tolist(),
        max_value=1,
        cell_texts=texts,
        scale_labels=scale_labels,
        total_label="",
    )


def _resolve_colour_map(chart: Chart, kind: str, cmap: str | Colormap) -> Colormap:
    if not isinstance(chart, Heatmap | Overview):
        raise InputError("", f"cmap= needs a matrix, but the figure is {quote_value(kind)}.", "Omit it.")
    if isinstance(cmap, str) and cmap not in matplotlib.colormaps:
        raise InputError("", f"cmap= can't be {quote_value(cmap)}.", 'Name a colormap such as "Blues".')
    return matplotlib.colormaps.get_cmap(cmap)


def _recolour_matrix(axes: Axes, colour_map: Colormap) -> None:
    """Apply `colour_map` to the cells and the scale of a drawn matrix, and keep the cells' texts legible."""
    swatches = [patch for patch in axes.patches if isinstance(patch, Rectangle) and not patch.get_clip_on()]
    zero_colour, *colours = colour_map(np.linspace(0, 1, len(swatches) + 1))
    for swatch, colour in zip(swatches, colours, strict=True):
        swatch.set_color(colour)
    for patch in axes.patches:
        if isinstance(patch, PathPatch):
            level = HEAT_OPACITIES.index(patch.get_alpha() or 0)
            patch.set(color=colours[level - 1], alpha=1)
    for mesh in axes.collections:
        mesh.set_cmap(ListedColormap(colours, bad=zero_colour))
        cell_colours = mesh.to_rgba(np.ma.asarray(mesh.get_array()))
        for grid in axes.findobj(TextGrid):
            grid.items = [_recolour_text(item, cell_colours) for item in grid.items]


def _recolour_text(item: GridText, cell_colours: Any) -> GridText:
    """Return `item` in white on a dark cell and in black on a light one. A total is unchanged."""
    column, row = item.position
    row_count, column_count, _ = cell_colours.shape
    if row > row_count - 1 or column > column_count - 1:
        return item
    is_dark = cell_colours[int(row), int(column), :3] @ _LUMA_WEIGHTS < 0.5
    style = Text(color="white" if is_dark else "black", fontproperties=item.style.get_fontproperties())
    return item._replace(style=style)


def _describe_basis(
    context: ReportContext, kind: str, model_name: str | None, test_set_name: str | None
) -> str:
    """Return "pooled over 5 folds" if the figure pools runs or folds, or else an empty string."""
    model_contexts = [
        model_context
        for model_context in list_model_contexts(context)
        if model_name in (None, model_context.evaluation.name)
        and test_set_name in (None, model_context.evaluation.test_set)
    ]
    if not model_contexts:
        return ""
    model = model_contexts[0].model
    shows_replicates = kind.startswith("by-") or kind == "groups"
    if kind == "comparison" or (shows_replicates and not model.group_breakdowns):
        return ""
    if kind in (f"by-{breakdown.column_name}" for breakdown in model.replicate_breakdowns):
        return ""
    return to_plain_text(describe_pooling(model_contexts[0], "pooled.basis"))


def _add_note(axes: Axes, note: str, style: ChartStyle, is_own_figure: bool) -> None:
    """Write `note` above `axes`. A figure that just fits them grows by one line."""
    texts = [text for text in axes.findobj(Text) if text.get_text()]
    style = replace(style, font_families=list(dict.fromkeys([*text.get_fontfamily() for text in texts])))
    properties = style.build_text_properties(SMALL_FONT_SIZE, "muted")
    figure = axes.figure
    if not (is_own_figure and isinstance(figure, Figure)):
        axes.set_title(note, loc="right", **properties)
        return
    width, height = figure.get_size_inches()
    scale = height / (height + _NOTE_HEIGHT_INCHES)
    left, bottom, axes_width, axes_height = axes.get_position(original=True).bounds
    figure.set_size_inches(width, height + _NOTE_HEIGHT_INCHES)
    axes.set_position((left, bottom * scale, axes_width, axes_height * scale))
    figure.text(0.5, (1 + scale) / 2, note, ha="center", va="center", **properties)
