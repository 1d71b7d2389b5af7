"""The colours, dashes and markers that distinguish the series of a chart, and their legend."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

from .labels import fit_labels
from .style import SMALL_FONT_SIZE, ChartStyle

_COLOUR_NAMES = ("accent", "warm", "fn", "ink", "tn")
# Dashes and markers distinguish the series in greyscale. The lengths are coprime with that of the colours.
_DASH_PATTERNS = ((), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (2, 2), (8, 2), (3, 1.2, 1, 1.2, 1, 1.2))
_MARKERS = "os^DvPX"
_MAX_LABEL_WIDTH = 90
_MAX_VALUED_LABEL_WIDTH = 110


class SeriesStyle(NamedTuple):
    """The palette name of a series' colour, its dash pattern, and its matplotlib marker."""

    colour_name: str
    dashes: tuple[float, ...] = ()
    marker: str = "o"


def get_series_style(index: int) -> SeriesStyle:
    """Return the style of the series at `index`. The first 35 are distinct."""
    pattern_index = index % len(_DASH_PATTERNS)
    colour_name = _COLOUR_NAMES[index % len(_COLOUR_NAMES)]
    return SeriesStyle(colour_name, _DASH_PATTERNS[pattern_index], _MARKERS[pattern_index])


def draw_legend(
    ax: Axes,
    lines: Sequence[Line2D],
    names: Sequence[str],
    style: ChartStyle,
    *,
    offset: float = 2,
    values: Sequence[str] = (),
    column_count: int | None = None,
) -> None:
    """Draw a legend `offset` points above `ax` that pairs `names` with the first `lines`, if there are names.

    Each of `values` follows its name, and is never truncated.
    """
    if not names:
        return
    max_width = _MAX_VALUED_LABEL_WIDTH if values else _MAX_LABEL_WIDTH
    labels = fit_labels(names, max_width, SMALL_FONT_SIZE, style.fonts, max_line_count=2)
    transform = offset_copy(ax.transAxes, ax.figure, y=offset, units="points")  # type: ignore[arg-type]
    legend = ax.legend(
        list(lines)[: len(names)],
        [f" {label} {value}".rstrip() for label, value in zip_longest(labels, values, fillvalue="")],
        ncols=column_count or (2 if len(names) == 4 else 3),
        frameon=False,
        fontsize=SMALL_FONT_SIZE,
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        bbox_transform=transform,
        columnspacing=1,
    )
    for text in legend.get_texts():
        text.set(**style.build_text_properties(SMALL_FONT_SIZE))
