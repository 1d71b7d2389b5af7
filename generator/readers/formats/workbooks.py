"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import override

lazy from python_calamine import CalamineError, CalamineWorkbook

from ...errors import InputError, format_values, quote_value, suggest_choice
from ..context import ReadContext
from ..limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES
from .memory_tables import GridTable
from .table import Table

# A cell's column letters and row number, as they appear in the XML.
type _CellReference = tuple[bytes, bytes]

_SHEET_MEMBER_NAME = re.compile(r"sheets/[^/]+$|^content")
_NON_EMPTY_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]+)(\d+)"[^>/]*>\s*<[^/]')
# The last cell of the range that a sheet declares near the start of its XML.
_DECLARED_LAST_CELL = re.compile(rb'dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_DECLARATION_SEARCH_BYTES = 5000
# An error value, or a formula without a stored result. calamine returns both as empty cells.
_CELL_WITHOUT_RESULT = re.compile(rb't="e"|type="error"|(?:</f>|<f[^>]*/>)\s*(?:<v\s*/>|<v></v>)?\s*</c>')


class _SheetTable(GridTable):
    """The `rows` of one sheet of the workbook at `path`."""

    def __init__(self, path: Path, name: str, context: ReadContext, rows: Iterable[Sequence[object]]) -> None:
        super().__init__(name, context, rows)
        self._path = path

    @override
    def can_hide_errors(self) -> bool:
        # A binary workbook can't be searched.
        if not zipfile.is_zipfile(self._path):
            return True
        return any(map(_CELL_WITHOUT_RESULT.search, _iter_sheet_xml(self._path)))


def read_workbook(
    path: Path, name: str, context: ReadContext, is_recognisable: Callable[[Table], bool]
) -> Table:
    """Return the table of one sheet of the workbook at `path`, which error messages call `name`.

    It is the sheet that --sheet names, the only non-empty one, or the only one that `is_recognisable`.
    """
    try:
        workbook = _open_workbook(path, name)
        table_by_sheet = {
            sheet_name: _SheetTable(path, name, context, _read_sheet_rows(workbook, sheet_name))
            for sheet_name in _list_candidate_sheets(workbook.sheet_names, context.options.sheet, name)
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        hint = "Save it again as xlsx or CSV, without a password. Extract a zip archive first."
        raise InputError(name, f"can't open the file as a workbook ({error}).", hint) from None
    sheet_name = _select_sheet(table_by_sheet, is_recognisable, name)
    if len(workbook.sheet_names) > 1:
        context.add_note("sheet", name=sheet_name)
    return table_by_sheet[sheet_name]


def _open_workbook(path: Path, name: str) -> CalamineWorkbook:
    if zipfile.is_zipfile(path):
        _validate_uncompressed_size(path, name)
        _validate_sheet_sizes(path, name)
    with path.open("rb") as file:
        return CalamineWorkbook.from_filelike(file)


def _list_candidate_sheets(sheet_names: list[str], requested_sheet: str | None, name: str) -> list[str]:
    """Return `requested_sheet`, which must exist, or all `sheet_names` if it is None."""
    if requested_sheet is None:
        return sheet_names
    if requested_sheet not in sheet_names:
        message = f"the workbook has no sheet {quote_value(requested_sheet)}."
        raise InputError(name, message, suggest_choice(requested_sheet, sheet_names))
    return [requested_sheet]


def _read_sheet_rows(workbook: CalamineWorkbook, sheet_name: str) -> Sequence[Sequence[object]]:
    sheet = workbook.get_sheet_by_name(sheet_name, load_merged_cells=False)
    return sheet.to_python(skip_empty_area=False)


def _select_sheet(
    table_by_sheet: Mapping[str, Table], is_recognisable: Callable[[Table], bool], name: str
) -> str:
    """Return the name of the sheet to read. If all sheets are empty, it is the first."""
    candidates = [sheet_name for sheet_name, table in table_by_sheet.items() if table.head]
    if not candidates:
        candidates = list(table_by_sheet)[:1]
    if len(candidates) == 1:
        return candidates[0]
    recognized = [sheet_name for sheet_name in candidates if is_recognisable(table_by_sheet[sheet_name])]
    if len(recognized) != 1:
        message = f"can't determine which sheet to read: {format_values(recognized or candidates)}."
        raise InputError(name, message, "Add --sheet NAME.")
    return recognized[0]


def _iter_sheet_xml(path: Path) -> Iterator[bytes]:
    """Yield the XML of each sheet of the zipped workbook at `path`."""
    with zipfile.ZipFile(path) as archive:
        for member_name in archive.namelist():
            if _SHEET_MEMBER_NAME.search(member_name):
                yield archive.read(member_name)


def _validate_uncompressed_size(path: Path, name: str) -> None:
    with zipfile.ZipFile(path) as archive:
        byte_count = sum(member.file_size for member in archive.infolist())
    if byte_count > MAX_WORKBOOK_BYTES:
        message = f"the workbook's uncompressed size exceeds the limit of {MAX_WORKBOOK_BYTES // 10**6:,} MB."
        raise InputError(name, message, "Save the sheet as CSV.")


def _validate_sheet_sizes(path: Path, name: str) -> None:
    """Raise InputError if a sheet spans too many cells. calamine allocates them all, even the empty ones."""
    for sheet_xml in _iter_sheet_xml(path):
        if _has_small_declared_range(sheet_xml):
            continue
        cells = _NON_EMPTY_CELL.findall(sheet_xml)
        if _count_spanned_cells(cells) > MAX_SHEET_CELLS:
            last_cell = b"".join(cells[-1]).decode()
            message = f"a sheet extends to cell {last_cell}, beyond the limit of {MAX_SHEET_CELLS:,} cells."
            raise InputError(name, message, "Delete any cells outside the table, or save the sheet as CSV.")


def _has_small_declared_range(sheet_xml: bytes) -> bool:
    """Return whether a sheet declares a range within the limit. Some writers declare A1 for any sheet."""
    declared_cells = _DECLARED_LAST_CELL.findall(sheet_xml[:_DECLARATION_SEARCH_BYTES])
    if not declared_cells or declared_cells == [(b"A", b"1")]:
        return False
    return _count_spanned_cells(declared_cells) <= MAX_SHEET_CELLS


def _count_spanned_cells(cells: Sequence[_CellReference]) -> int:
    """Return the size of the smallest range that starts at A1 and contains all `cells`."""
    distinct_columns = {letters for letters, _ in cells}
    column_count = max(map(_parse_column_letters, distinct_columns), default=0)
    row_count = max((int(row_number) for _, row_number in cells), default=0)
    return column_count * row_count


def _parse_column_letters(letters: bytes) -> int:
    """Return the number of a column: A gives 1, and AA gives 27."""
    column_number = 0
    for letter in letters:
        column_number = 26 * column_number + letter - ord("A") + 1
    return column_number
