"""The layout of a table in LaTeX, at the document's font size. Widths are in ems.

A table is never scaled. One that is wider than the page is split into parts that each repeat the row
headings, and one that is longer than the page continues in further floats.
"""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from ..i18n.prose import Cell, SpanStyle, TableNode, Text, merge_spans, to_plain_text

# ACL's 11 pt layout, which has the fewest ems of the common two-column ones: 77 mm and 160 mm.
_COLUMN_WIDTH = 19.8
_TEXT_WIDTH = 41.2
_MAX_LINES_PER_FLOAT = 36
# Twice the `\tabcolsep` of table.tex, and the space between a value and its interval.
_COLUMN_GAP = 0.8
_NOTE_GAP = 0.34
# Longer text wraps. A heading wraps only where it is also wider than its column.
_MAX_TEXT_CELL_WIDTH = 14
_MAX_HEADING_WIDTH = 8.5
# Headings wrap at this width instead, if the table then has fewer parts.
_NARROW_HEADING_WIDTH = 4
# A wrapped line is on average this full.
_LINE_FILL_RATIO = 0.8
# Advances in Computer Modern, which is wider than Times.
_ADVANCES = {
    **dict.fromkeys(".,:;![]ijl'", 0.28),
    **dict.fromkeys(" \u00a0-f", 0.34),
    **dict.fromkeys("()rstI", 0.39),
    **dict.fromkeys("0123456789acegoz*/", 0.5),
    **dict.fromkeys("bdhkpqnuvxy†", 0.56),
    **dict.fromkeys("m%#", 0.84),
    **dict.fromkeys("MW…", 1.03),
}
_DEFAULT_ADVANCE = 0.78
_BOLD_WIDTH_RATIO = 1.15
# In a word that is wider than its cell, a line may break after each of these runs.
_WORD_SEGMENT = re.compile(r"[^_/-]{1,8}[_/-]*|.")
ZERO_WIDTH_SPACE = "\u200b"


@dataclass(frozen=True)
class LatexCell:
    """A cell as it is set.

    Attributes:
        cell: Its content.
        alignment: `l`, `c` or `r`.
        span: The number of LaTeX columns that it covers.
        has_note_column: Whether a further column follows for `cell.note`.
        wrap_width: The width at which it wraps, or 0 if it has one line.
    """

    cell: Cell
    alignment: str
    span: int = 1
    has_note_column: bool = False
    wrap_width: float = 0


@dataclass(frozen=True)
class TablePart:
    """One `tabular`: the row headings and some of the other columns, for some of the rows."""

    column_spec: str
    head: list[list[LatexCell]]
    rows: list[list[LatexCell]]
    foot: list[list[LatexCell]]


@dataclass(frozen=True)
class TableLayout:
    """The parts of a table in each of its floats.

    Attributes:
        is_wide: Whether it needs both columns of a page.
        is_split: Whether its columns are divided among several parts.
        width: The width of the widest part.
    """

    floats: list[list[TablePart]]
    is_wide: bool
    is_split: bool
    width: float


@dataclass(frozen=True)
class _Column:
    """A column of the source table. `width` includes the notes of its cells."""

    index: int
    width: float
    is_text: bool
    has_notes: bool


def compute_table_layout(table: TableNode) -> TableLayout:
    """Return the floats and parts in which `table` fits a two-column page without scaling."""
    head = [[*[cell] * cell.span for cell in row] for row in table.head]
    body = [*table.rows, *table.foot]
    candidates = [
        _split_columns(
            [_measure_column(index, head, body, max_heading_width) for index in range(len(head[-1]))]
        )
        for max_heading_width in (_MAX_HEADING_WIDTH, _NARROW_HEADING_WIDTH)
    ]
    column_groups = min(candidates, key=len)

    is_split = len(column_groups) > 1

    floats: list[list[TablePart]] = [[]]
    used_line_count = 0
    for group in column_groups:
        for part in _iter_parts(head, table, group, _format_column_spec(group, is_split)):
            line_count = _count_part_lines(part)
            if floats[-1] and used_line_count + line_count > _MAX_LINES_PER_FLOAT:
                floats.append([])
                used_line_count = 0
            floats[-1].append(part)
            used_line_count += line_count
    width = round(max(map(_sum_widths, column_groups)), 1)
    return TableLayout(floats, width > _COLUMN_WIDTH, is_split, width)


def _measure_text(text: Text | str) -> float:
    return sum(
        sum(map(_measure_character, span.text)) * (_BOLD_WIDTH_RATIO if span.style is SpanStyle.STRONG else 1)
        for span in merge_spans(text)
    )


def _measure_character(character: str) -> float:
    if unicodedata.east_asian_width(character) in ("W", "F"):
        return 1
    return _ADVANCES.get(character, _DEFAULT_ADVANCE)


def _measure_value(cell: Cell) -> float:
    return _measure_text(cell.text) + cell.pad * _ADVANCES["0"]


def _measure_column(
    index: int, head: Sequence[list[Cell]], body: Sequence[list[Cell]], max_heading_width: float
) -> _Column:
    cells = [row[index] for row in body]
    value_width = min(max(map(_measure_value, cells), default=0), _MAX_TEXT_CELL_WIDTH)
    note_width = max((_NOTE_GAP + _measure_text(cell.note) for cell in cells if cell.note), default=0)
    heading_width = max(_measure_text(row[index].text) / row[index].span for row in head)
    heading_words = to_plain_text(head[-1][index].text).split(" ")
    word_width = min(max(map(_measure_text, heading_words)) * _BOLD_WIDTH_RATIO, _MAX_HEADING_WIDTH)
    width = max(value_width + note_width, min(heading_width, max(max_heading_width, word_width)))
    is_text = index == 0 or any("words" in cell.role.split() for cell in (head[-1][index], *cells))
    return _Column(index, width, is_text, has_notes=note_width > 0)


def _sum_widths(columns: Sequence[_Column]) -> float:
    return sum(column.width for column in columns) + _COLUMN_GAP * (len(columns) - 1)


def _split_columns(columns: list[_Column]) -> list[list[_Column]]:
    """Return the fewest groups of `columns` that fit the page. Each starts with the leading text columns."""
    heading_count = 2 if len(columns) > 2 and columns[1].is_text else 1
    heading_columns, value_columns = columns[:heading_count], columns[heading_count:]

    def fill_groups(max_width: float) -> list[list[_Column]]:
        groups = [[*heading_columns]]
        for column in value_columns:
            if len(groups[-1]) > heading_count and _sum_widths([*groups[-1], column]) > max_width:
                groups.append([*heading_columns])
            groups[-1].append(column)
        return groups

    # The narrowest limit that needs no further group makes the groups about equally wide.
    groups = fill_groups(_TEXT_WIDTH)
    for max_width in range(int(_TEXT_WIDTH), 0, -1):
        narrower_groups = fill_groups(max_width)
        if len(narrower_groups) > len(groups):
            break
        groups = narrower_groups
    return groups


def _format_column_spec(columns: list[_Column], is_stretched: bool) -> str:
    """Return the column specification. If `is_stretched`, it is for `tabular*`, and the gaps are elastic."""
    note_column = r"@{\extracolsep{0pt}~}l" if is_stretched else "@{~}l"
    gap = r"@{\extracolsep{\fill}}" if is_stretched else ""
    specs = [_get_alignment(column) + (note_column if column.has_notes else "") for column in columns]
    return f"@{{}}{gap.join(specs)}@{{}}"


def _iter_parts(
    head: Sequence[list[Cell]], table: TableNode, columns: list[_Column], column_spec: str
) -> Iterator[TablePart]:
    """Yield the rows of `columns` in parts that each fit a page. The last part has the foot."""
    head_rows = [_build_head_row(row, columns) for row in head]
    foot = [_build_body_row(row, columns) for row in table.foot]
    part = TablePart(column_spec, head_rows, [], [])
    line_count = 0
    for row in (_build_body_row(row, columns) for row in table.rows):
        line_count += _count_row_lines(row)
        if part.rows and line_count + len(head_rows) + len(foot) > _MAX_LINES_PER_FLOAT:
            yield part
            part = TablePart(column_spec, head_rows, [], [])
            line_count = _count_row_lines(row)
        part.rows.append(row)
    yield replace(part, foot=foot)


def _build_head_row(row: list[Cell], columns: list[_Column]) -> list[LatexCell]:
    """Return the headings of `columns`. In `row`, a heading is repeated for each column that it spans."""
    cells = []
    for _, group in groupby(columns, key=lambda column: id(row[column.index])):
        spanned_columns = list(group)
        span = sum(1 + column.has_notes for column in spanned_columns)
        first_column = spanned_columns[0]
        alignment = "c" if span > 1 else _get_alignment(first_column)
        max_width = _sum_widths(spanned_columns)
        cells.append(_wrap_cell(LatexCell(row[first_column.index], alignment, span), max_width))
    return cells


def _build_body_row(row: list[Cell], columns: list[_Column]) -> list[LatexCell]:
    cells = [
        LatexCell(row[column.index], _get_alignment(column), has_note_column=column.has_notes)
        for column in columns
    ]
    return [_wrap_cell(cell, _MAX_TEXT_CELL_WIDTH) for cell in cells]


def _get_alignment(column: _Column) -> str:
    return "l" if column.is_text else "r"


def _wrap_cell(latex_cell: LatexCell, max_width: float) -> LatexCell:
    """Return `latex_cell`, wrapped at `max_width` if it is wider, with break points in its long words."""
    if _measure_text(latex_cell.cell.text) <= max_width:
        return latex_cell
    text: Text = [
        replace(span, text=" ".join(_insert_break_points(word, max_width) for word in span.text.split(" ")))
        for span in merge_spans(latex_cell.cell.text)
    ]
    return replace(latex_cell, cell=replace(latex_cell.cell, text=text), wrap_width=round(max_width, 1))


def _insert_break_points(word: str, max_width: float) -> str:
    if _measure_text(word) * _BOLD_WIDTH_RATIO <= max_width:
        return word
    return ZERO_WIDTH_SPACE.join(_WORD_SEGMENT.findall(word))


def _count_row_lines(row: list[LatexCell]) -> int:
    return max(
        math.ceil(_measure_text(to_plain_text(cell.cell.text)) / cell.wrap_width / _LINE_FILL_RATIO)
        if cell.wrap_width
        else 1
        for cell in row
    )


def _count_part_lines(part: TablePart) -> int:
    """Return the height of `part` in lines, of which its rules take one."""
    return 1 + sum(map(_count_row_lines, (*part.head, *part.rows, *part.foot)))
