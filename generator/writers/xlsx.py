"""A Workbook as an Excel file. Text is stored as text, and each formula with its result, for previews."""

import datetime
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path

lazy import xlsxwriter
lazy from xlsxwriter.format import Format
lazy from xlsxwriter.image import Image
lazy from xlsxwriter.worksheet import Worksheet

from ..document.nodes import Document
from ..document.sheets.nodes import CellStyle, Position, Sheet, SheetCell, Workbook
from ..figures import palette
from ..figures.labels import wrap_text
from ..i18n.fonts import Fonts
from .pdf.images import load_raster_image
from .writer import OutputFile, PageLinks, WriterContext

# Lengths in points. Column widths are measured in characters of `_CHARACTER_WIDTH`.
_POINTS_PER_INCH = 72
_LINE_HEIGHT = 15
_CHARACTER_WIDTH = 5.1
_MAX_ROW_HEIGHT = 409  # Excel's limit.
_MAX_IMAGE_HEIGHT = 400
_MAX_IMAGE_WIDTH = 560
# The font sizes that wrapping is estimated with. Bold text is wider than its nominal size.
_DEFAULT_FONT_SIZE = 11
_FONT_SIZES = {CellStyle.NOTATION: 9, CellStyle.HEAD: 11.5, CellStyle.LABEL: 11.5}

_PROSE_COLUMN_COUNT = 6
_MAX_PORTRAIT_COLUMN_COUNT = 9
_COLUMNS_PER_PAGE = 24
# XlsxWriter's codes.
_LETTER_PAPER = 1
_A4_PAPER = 9
_HIDE_SCREEN_AND_PRINT_GRIDLINES = 2

type _FormatProperties = dict[str, str | int]


class XlsxWriter:
    """Renders a Workbook as an .xlsx file."""

    def __init__(self, context: WriterContext) -> None:
        self._context = context

    def render_files(self, workbook: Workbook, file_name: str, links: PageLinks) -> Iterator[OutputFile]:
        """Yield the Excel file."""
        document = workbook.document
        buffer = io.BytesIO()
        with xlsxwriter.Workbook(buffer, {"in_memory": True}) as excel_workbook:
            excel_workbook.set_properties(
                {
                    "title": document.title,
                    "author": ", ".join(document.authors),
                    # A fixed date makes the file reproducible.
                    "created": datetime.datetime(1980, 1, 1),
                }
            )
            formats = _CellFormats(excel_workbook, document.style.colours)
            for sheet in workbook.sheets:
                self._write_sheet(excel_workbook.add_worksheet(sheet.name), sheet, formats, document)
        yield OutputFile(file_name, buffer.getvalue())

    def _write_sheet(
        self, worksheet: Worksheet, sheet: Sheet, formats: _CellFormats, document: Document
    ) -> None:
        column_widths = _expand_column_widths(sheet)
        for column, width in enumerate(column_widths):
            worksheet.set_column(column, column, width)

        for (row, column), cell in sorted(sheet.cells.items()):
            cell_format = formats.get_format(cell)
            if cell.style == CellStyle.IMAGE:
                self._insert_image(worksheet, row, cell, document)
            elif cell.style == CellStyle.PROSE:
                last_column = min(len(column_widths), _PROSE_COLUMN_COUNT) - 1
                if last_column > 0:
                    worksheet.merge_range(row, 0, row, last_column, "", cell_format)
                worksheet.write_string(row, 0, cell.value, cell_format)
            elif cell.formula:
                worksheet.write_formula(row, column, cell.formula, cell_format, cell.value)
            elif not isinstance(cell.value, str):
                worksheet.write_number(row, column, cell.value, cell_format)
            elif cell.value:
                worksheet.write_string(row, column, cell.value, cell_format)

        _add_input_validation(worksheet, sheet)
        for row, height in _compute_row_heights(sheet, column_widths, document.fonts).items():
            worksheet.set_row(row, height)
        _configure_page(worksheet, len(column_widths), document.paper_size)

    def _insert_image(self, worksheet: Worksheet, row: int, cell: SheetCell, document: Document) -> None:
        """Insert the image of `cell` in an otherwise empty `row`, scaled to Excel's maximum row height."""
        image = Image(io.BytesIO(load_raster_image(self._context, document, Path(str(cell.value)))))
        width = _POINTS_PER_INCH * image.width / image.x_dpi
        height = _POINTS_PER_INCH * image.height / image.y_dpi
        scale = min(1, _MAX_IMAGE_HEIGHT / height, _MAX_IMAGE_WIDTH / width)
        worksheet.set_row(row, height * scale + 4)
        worksheet.insert_image(
            row, 0, image, {"x_scale": scale, "y_scale": scale, "description": cell.alt_text}
        )


class _CellFormats:
    """Adds one XlsxWriter format to the workbook for each distinct appearance of a cell."""

    def __init__(self, excel_workbook: xlsxwriter.Workbook, colours: Mapping[str, str]) -> None:
        self._excel_workbook = excel_workbook
        self._style_properties = _build_style_properties(colours)
        self._formats: dict[tuple[CellStyle, int, bool, bool], Format] = {}

    def get_format(self, cell: SheetCell) -> Format:
        """Return the format of `cell`, adding it on first use."""
        is_number = bool(cell.formula) or not isinstance(cell.value, str)
        key = (cell.style, cell.decimal_places, cell.is_percent, is_number)
        if key not in self._formats:
            properties: _FormatProperties = {"text_wrap": True, "valign": "vcenter", "num_format": "@"}
            if is_number:
                properties |= {"num_format": _build_number_pattern(cell), "align": "right"}
            properties |= self._style_properties.get(cell.style, {})
            self._formats[key] = self._excel_workbook.add_format(properties)
        return self._formats[key]


def _build_style_properties(colours: Mapping[str, str]) -> dict[CellStyle, _FormatProperties]:
    properties: dict[CellStyle, _FormatProperties] = {
        CellStyle.TITLE: {"bold": True, "font_size": 16, "text_wrap": False},
        CellStyle.HEADING: {
            "bold": True,
            "font_size": 13,
            "font_color": colours["accent"],
            "text_wrap": False,
        },
        CellStyle.HEAD: {"bold": True, "bottom": 1, "align": "right", "valign": "bottom"},
        CellStyle.LABEL: {"bold": True, "align": "right"},
        CellStyle.NOTATION: {"font_color": colours["muted"], "font_size": 9},
        CellStyle.INPUT: {
            "bg_color": palette.compute_tint(colours["accent"], 0.12),
            "border": 1,
            "border_color": "white",
        },
        CellStyle.STORED: {"italic": True, "font_color": colours["warm"]},
    }
    for outcome_style in (CellStyle.TP, CellStyle.FP, CellStyle.FN, CellStyle.TN):
        properties[outcome_style] = {"font_color": colours[outcome_style], "bold": True}
    return properties


def _build_number_pattern(cell: SheetCell) -> str:
    decimals = "." + "0" * cell.decimal_places if cell.decimal_places else ""
    suffix = "%" if cell.is_percent else ""
    return f"#,##0{decimals}{suffix}"


def _expand_column_widths(sheet: Sheet) -> list[int]:
    """Return one width for each used column. The sheet's last width applies to all the columns after it."""
    column_count = 1 + max(column for _, column in sheet.cells)
    widths = list(sheet.column_widths[:column_count])
    return widths + [sheet.column_widths[-1]] * (column_count - len(widths))


def _compute_row_heights(sheet: Sheet, column_widths: Sequence[int], fonts: Fonts) -> dict[int, float]:
    """Return the heights of the rows that are taller than one line.

    Not every spreadsheet program fits a row to its text, and none does for merged cells.
    """
    heights: dict[int, float] = {}
    for (row, column), cell in sheet.cells.items():
        if cell.style in (CellStyle.TITLE, CellStyle.HEADING):
            heights[row] = 1.5 * _LINE_HEIGHT
        elif isinstance(cell.value, str) and cell.style != CellStyle.IMAGE:
            is_merged = cell.style == CellStyle.PROSE
            character_count = sum(column_widths[:_PROSE_COLUMN_COUNT]) if is_merged else column_widths[column]
            font_size = _FONT_SIZES.get(cell.style, _DEFAULT_FONT_SIZE)
            line_count = sum(
                len(wrap_text(line, _CHARACTER_WIDTH * character_count, font_size, fonts))
                for line in cell.value.split("\n")
            )
            if line_count > 1:
                height = max(_LINE_HEIGHT * line_count + 2, heights.get(row, 0))
                heights[row] = min(height, _MAX_ROW_HEIGHT)
    return heights


def _add_input_validation(worksheet: Worksheet, sheet: Sheet) -> None:
    """Restrict the input cells to non-negative numbers, since no metric is defined for other counts."""
    positions = [position for position, cell in sheet.cells.items() if cell.style == CellStyle.INPUT]
    for first, last in _group_into_ranges(positions):
        worksheet.data_validation(*first, *last, {"validate": "decimal", "criteria": ">=", "value": 0})


def _group_into_ranges(positions: Iterable[Position]) -> list[tuple[Position, Position]]:
    """Return the first and last position of each run of consecutive rows that start in the same column."""
    ranges: list[tuple[Position, Position]] = []
    for row, row_group in groupby(sorted(positions), key=itemgetter(0)):
        columns = [column for _, column in row_group]
        first, last = (row, columns[0]), (row, columns[-1])
        if ranges:
            (_, previous_first_column), (previous_row, _) = ranges[-1]
            if previous_row == row - 1 and previous_first_column == columns[0]:
                first, _ = ranges.pop()
        ranges.append((first, last))
    return ranges


def _configure_page(worksheet: Worksheet, column_count: int, paper_size: str) -> None:
    worksheet.hide_gridlines(_HIDE_SCREEN_AND_PRINT_GRIDLINES)
    worksheet.set_paper(_LETTER_PAPER if paper_size == "letter" else _A4_PAPER)
    if column_count > _MAX_PORTRAIT_COLUMN_COUNT:
        worksheet.set_landscape()
    worksheet.fit_to_pages(1 + column_count // _COLUMNS_PER_PAGE, 0)
