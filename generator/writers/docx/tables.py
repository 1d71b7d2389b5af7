"""The column widths, font sizes and cell colours of Word tables."""

from collections.abc import Mapping
from typing import NamedTuple

from ...figures import palette
from ...i18n.fonts import Fonts
from ...i18n.prose import Cell, TableKind, TableNode, to_plain_text
from ..widths import estimate_column_widths

TWIPS_PER_POINT = 20
# Font sizes relative to that of body text.
_FONT_SCALE = 0.905
_DENSE_FONT_SCALE = 0.81
# A matrix with more rows is dense: it has smaller text and less padding.
_MAX_SPACIOUS_MATRIX_ROW_COUNT = 6
# Widths in ems.
_MAX_UNIFORM_MATRIX_CELL_WIDTH = 4.5
_MIN_SPACIOUS_MATRIX_CELL_WIDTH = 3.4
_MAX_TEXT_COLUMN_WIDTH = 24
_MAX_EXTRA_NAME_WIDTH = 6
# A reader's font, or its substitute, may be this much wider in bold than the font that text is measured in.
_WIDE_FONT_SCALE = 1.4
# Both margins of a cell, in points.
_CELL_MARGINS = 6

_OUTCOME_OPACITIES = {"tp": 0.15, "fp": 0.15, "fn": 0.15, "tn": 0.07}
_TEXT_COLOUR_NAMES = {
    "met": "tp",
    "unsure": "fp",
    "failed": "fn",
    "zero": "muted",
    "axis": "muted",
    "undefined": "muted",
}


class TableLayout(NamedTuple):
    """A table's `column_widths` in twips, and its `font_size` in points."""

    column_widths: list[int]
    font_size: float
    is_dense: bool


class CellColours(NamedTuple):
    """A cell's `fill` as RRGGBB, and the palette name of its text colour. Empty strings are the defaults."""

    fill: str
    text_colour_name: str


def compute_table_layout(table: TableNode, fonts: Fonts, text_width: float, body_size: float) -> TableLayout:
    """Return the layout of `table` within `text_width` points. Every kind but a matrix fills that width."""
    is_matrix = table.kind == TableKind.MATRIX
    is_dense = is_matrix and len(table.rows) > _MAX_SPACIOUS_MATRIX_ROW_COUNT
    padding = 0.8 if is_dense else 1.4
    widths = [width + padding for width in _estimate_content_widths(table, fonts, is_dense)]

    font_size = body_size * (_DENSE_FONT_SCALE if is_dense else _FONT_SCALE)
    # A text table wraps instead of shrinking.
    if table.kind != TableKind.TEXT:
        font_size = min(font_size, text_width / sum(widths))
    word_widths = [width + _CELL_MARGINS / font_size for width in _estimate_word_widths(table, fonts)]
    if table.kind == TableKind.TEXT:
        widths = _widen_columns(word_widths, widths, text_width / font_size)
    elif table.kind != TableKind.FORM:
        widths = _widen_columns(widths, word_widths, text_width / font_size)
    if table.kind in (TableKind.NUMBERS, TableKind.LIST):
        unused_width = text_width / font_size - sum(widths)
        widths[0] += min(unused_width, _MAX_EXTRA_NAME_WIDTH)

    points_per_em = font_size if is_matrix else text_width / sum(widths)
    twips_per_em = TWIPS_PER_POINT * points_per_em
    return TableLayout([int(width * twips_per_em) for width in widths], font_size, is_dense)


def _estimate_word_widths(table: TableNode, fonts: Fonts) -> list[float]:
    """Return for each column the width in ems that keeps each word of its heading whole, in a wide font."""
    rows = [table.head[-1], *(table.rows if table.kind == TableKind.TEXT else [])]
    widths = []
    for column in zip(*rows, strict=True):
        words = [*to_plain_text(cell.text).split(" ") for cell in column]
        longest_word_width = max(fonts.measure_width(word, _WIDE_FONT_SCALE) for word in words)
        widths.append(min(longest_word_width, _MAX_TEXT_COLUMN_WIDTH / 2))
    return widths


def _widen_columns(widths: list[float], target_widths: list[float], total_width: float) -> list[float]:
    """Return `widths`, each increased towards its target as far as `total_width` allows."""
    deficits = [max(target - width, 0) for width, target in zip(widths, target_widths, strict=True)]
    if not any(deficits):
        return widths
    proportion = min(max(total_width - sum(widths), 0) / sum(deficits), 1)
    return [width + proportion * deficit for width, deficit in zip(widths, deficits, strict=True)]


def _estimate_content_widths(table: TableNode, fonts: Fonts, is_dense: bool) -> list[float]:
    """Return the width of each column in ems, without padding."""
    if table.kind == TableKind.FORM:
        return [1.0] * len(table.head[-1])
    if table.kind == TableKind.TEXT:
        unwrapped_widths = [
            max(fonts.measure_width(to_plain_text(cell.text), 1) for cell in column)
            for column in zip(*table.head, *table.rows, strict=True)
        ]
        return [min(width, _MAX_TEXT_COLUMN_WIDTH) for width in unwrapped_widths]

    widths = estimate_column_widths(table, fonts)
    if table.kind != TableKind.MATRIX:
        return widths
    # A matrix's cells have equal widths, unless a long class name widens one column.
    name_width, *cell_widths = widths
    uniform_width = min(max(cell_widths), _MAX_UNIFORM_MATRIX_CELL_WIDTH)
    min_width = uniform_width + 1.3 if is_dense else max(uniform_width + 1, _MIN_SPACIOUS_MATRIX_CELL_WIDTH)
    return [name_width, *(max(width, min_width) for width in cell_widths)]


def choose_cell_colours(cell: Cell, colours: Mapping[str, str]) -> CellColours:
    """Return the colours of `cell` for its role or heat level. `colours` maps palette names to #RRGGBB."""
    role = cell.role.partition(" ")[0]
    if role in _OUTCOME_OPACITIES:
        fill = palette.compute_tint(colours[role], _OUTCOME_OPACITIES[role])
        text_colour_name = role
    elif cell.shade:
        fill = palette.compute_tint(colours["accent"], palette.HEAT_OPACITIES[cell.shade])
        text_colour_name = "paper" if cell.shade >= palette.FIRST_DARK_LEVEL else ""
    else:
        fill = colours["wash"] if role == "zero" else ""
        text_colour_name = _TEXT_COLOUR_NAMES.get(role, "")
    return CellColours(fill.removeprefix("#"), text_colour_name)
