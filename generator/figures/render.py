"""Rendering of a chart on an existing Axes, on a new Figure, or as SVG."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import assert_never

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager, get_font

from ..i18n.fonts import FontFamily, Fonts
from .charts import (
    BenefitCurves,
    Chart,
    Curves,
    DecisionCurve,
    DotPlot,
    GroupedDots,
    Heatmap,
    Overview,
    Scatter,
    Trend,
    Waffles,
    collect_chart_text,
)
from .curves import draw_benefit_curves, draw_curves, draw_decision_curve
from .dots import draw_dot_plot, draw_scatter, draw_waffles
from .heatmaps import draw_heatmap, draw_overview
from .series import draw_grouped_dots, draw_trend
from .style import ChartStyle, Size

_POINTS_PER_INCH = 72
_FIGURE_PADDING_POINTS = 3
# Tick labels, numbering and truncation add these characters to the text of a chart.
_GENERATED_CHARACTERS = "0#…−"
# matplotlib's rcParams are global to the process.
_RC_PARAMS_LOCK = threading.RLock()


def plot_chart(chart: Chart, style: ChartStyle, ax: Axes | None = None) -> Axes:
    """Draw `chart` on `ax` and return that Axes. If `ax` is None, create a Figure that fits the chart."""
    with _apply_default_rc_params():
        style = replace(style, font_families=_select_font_families(collect_chart_text(chart), style.fonts))
        if ax is not None:
            _draw_chart(ax, chart, style)
            return ax
        figure = Figure(dpi=_POINTS_PER_INCH)
        ax = figure.add_axes((0, 0, 1, 1))
        _fit_figure(figure, ax, _draw_chart(ax, chart, style))
        return ax


def render_svg(
    chart: Chart, style: ChartStyle, id_prefix: str, outline_text: bool
) -> tuple[str, float, float]:
    """Return the `svg` element of `chart`, and its width and height in points.

    Args:
        chart: The chart to draw.
        style: Its colours, fonts and numerals.
        id_prefix: The prefix or hash salt of every element id, so that several charts can share a page.
        outline_text: Whether to convert text to paths.
    """
    rc_params = {"svg.fonttype": "path" if outline_text else "none", "svg.hashsalt": id_prefix}
    buffer = io.StringIO()
    with _apply_default_rc_params(rc_params):
        figure = plot_chart(chart, style).figure
        assert isinstance(figure, Figure)
        for index, artist in enumerate(figure.findobj(lambda artist: artist.get_visible())):
            artist.set_gid(f"{id_prefix}.{artist.get_gid() or index}")
        empty_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(buffer, format="svg", transparent=True, metadata=empty_metadata)
    document = buffer.getvalue()
    width, height = (figure.get_size_inches() * _POINTS_PER_INCH).tolist()
    return document[document.index("<svg") :], width, height


def _draw_chart(ax: Axes, chart: Chart, style: ChartStyle) -> Size:
    """Draw `chart` on `ax`, and return the size in points that `ax` should have."""
    match chart:
        case Heatmap():
            return draw_heatmap(ax, chart, style)
        case Overview():
            return draw_overview(ax, chart, style)
        case DotPlot():
            return draw_dot_plot(ax, chart, style)
        case Curves():
            return draw_curves(ax, chart, style)
        case DecisionCurve():
            return draw_decision_curve(ax, chart, style)
        case BenefitCurves():
            return draw_benefit_curves(ax, chart, style)
        case GroupedDots():
            return draw_grouped_dots(ax, chart, style)
        case Trend():
            return draw_trend(ax, chart, style)
        case Scatter():
            return draw_scatter(ax, chart, style)
        case Waffles():
            return draw_waffles(ax, chart, style)
        case _:
            assert_never(chart)


def _fit_figure(figure: Figure, ax: Axes, axes_size: Size) -> None:
    """Resize `figure` to the bounding box of `ax` and its labels, where `ax` measures `axes_size` points."""
    axes_inches = np.divide(axes_size, _POINTS_PER_INCH)
    figure.set_size_inches(*axes_inches)
    renderer = RendererSVG(0, 0, io.StringIO())  # type: ignore[no-untyped-call]
    bounds = figure.get_tightbbox(renderer).padded(_FIGURE_PADDING_POINTS / _POINTS_PER_INCH)
    figure.set_size_inches(*bounds.size)
    left, bottom = -bounds.p0 / bounds.size
    width, height = axes_inches / bounds.size
    ax.set_position((left, bottom, width, height))


@contextmanager
def _apply_default_rc_params(overrides: dict[str, str] | None = None) -> Iterator[None]:
    """Apply matplotlib's defaults and `overrides`. The user's rcParams are neither read nor changed."""
    with _RC_PARAMS_LOCK, matplotlib.style.context(["default", overrides or {}]), warnings.catch_warnings():
        # The viewer's fonts supply any glyph that is missing on this machine.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        yield


def _select_font_families(text: str, fonts: Fonts) -> list[str]:
    """Return the names of the families that `text` needs: those of `fonts`, then system fonts."""
    characters_by_family = fonts.group_by_family(text + _GENERATED_CHARACTERS)
    names = [_register_family(family) for family in characters_by_family if family is not None]
    for character in characters_by_family.get(None, ()):
        if name := _find_system_family(character):
            names.append(name)
    return list(dict.fromkeys(names))


@cache
def _register_family(family: FontFamily) -> str:
    """Add the regular and bold files of `family` to matplotlib's font manager, and return its name."""
    for path in filter(None, (family.regular, family.bold)):
        fontManager.addfont(path)
    return family.name


@cache
def _find_system_family(character: str) -> str | None:
    """Return the name of an installed font that has a glyph for `character`, or None."""
    # matplotlib caches its font list, which can therefore name files that no longer exist.
    installed_fonts = [font for font in fontManager.ttflist if Path(font.fname).exists()]
    for font in sorted(installed_fonts, key=lambda font: (font.name, font.fname)):
        # matplotlib's Last Resort font has a placeholder glyph for every character.
        if "Last Resort" not in font.name and get_font(font.fname).get_char_index(ord(character)):
            return font.name
    return None
