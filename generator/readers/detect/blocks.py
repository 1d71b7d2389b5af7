"""The search for confusion matrices in a table with other content, such as a printout, a sheet or a log."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice

from ...errors import InputError
from ..cells import is_number
from ..formats.printouts import parse_nested_lists
from ..formats.table import Row, Table
from .grid import Grid, count_non_empty, drop_empty_columns, is_numeric_row
from .grid_parser import parse_grid
from .outcome_counts import find_outcome_matrices

_COUNT_WITH_PERCENTAGE = re.compile(r"([\d,.]*\d)(?:\s*[(（]\s*[\d.,]+\s*[%％]?\s*[)）]|\s+[\d.,]+ ?%)")
_BRACKETED_PERCENTAGE = re.compile(r"[(（][\d.,]+[%％]?[)）]")
_MAX_HEADING_ROWS = 4
_MAX_ADJACENT_BLOCKS = 50
_MAX_STACKED_BLOCKS = 999
_MAX_NESTED_LIST_COLUMNS = 200


def find_matrices(table: Table, max_row_count: int) -> list[Grid]:
    """Return the matrices in the first `max_row_count` rows of `table`.

    If it has none, the alternative ways to split its text into cells are tried until one yields a matrix.
    """
    if matrices := _search_table(table, max_row_count):
        return matrices
    for alternative_table in table.iter_alternative_tables():
        with suppress(InputError):
            if matrices := _search_table(alternative_table, max_row_count):
                return matrices
    return []


def find_largest_block(rows: Sequence[Row]) -> Grid | None:
    """Return the numeric block of `rows` with the most cells, whether or not it is a valid matrix."""
    rows = drop_empty_columns(rows)
    numeric_ranges = _find_numeric_ranges(rows)
    if not numeric_ranges:
        return None

    def count_cells(row_indices: list[int]) -> int:
        return sum(count_non_empty(rows[index].cells) for index in row_indices)

    return parse_grid(rows, max(numeric_ranges, key=count_cells))


def _search_table(table: Table, max_row_count: int) -> list[Grid]:
    rows = [
        Row(line_number, _strip_percentages(cells))
        for line_number, cells in islice(table.iter_non_blank_rows(), max_row_count)
    ]
    grids = [*_find_blocks(rows), *_find_nested_lists(rows), *find_outcome_matrices(rows)]
    return [grid for grid in grids if grid.is_count_matrix]


def _strip_percentages(cells: Sequence[str]) -> Sequence[str]:
    """Return `cells` without the percentages that follow counts: `30 (83.3%)` becomes `30`."""
    if not any(")" in cell or "%" in cell or "）" in cell for cell in set(cells)):
        return cells
    stripped_cells = []
    for cell in cells:
        if not _BRACKETED_PERCENTAGE.fullmatch(cell):
            match = _COUNT_WITH_PERCENTAGE.fullmatch(cell)
            stripped_cells.append(match[1] if match else cell)
    return stripped_cells or [""]


def _find_blocks(rows: Sequence[Row]) -> list[Grid]:
    """Return the blocks that are stacked vertically, or else those that are side by side."""
    stacked_blocks = _find_stacked_blocks(drop_empty_columns(rows))
    subtables = _split_at_empty_columns(rows)
    if len(subtables) < 2:
        return stacked_blocks
    adjacent_blocks = [
        grid
        for subtable in subtables
        for grid in _find_stacked_blocks(subtable)
        if grid.is_plausible and grid.row_labels
    ]
    if len(adjacent_blocks) > 1:
        return adjacent_blocks
    if adjacent_blocks and not any(grid.is_plausible for grid in stacked_blocks):
        return adjacent_blocks
    return stacked_blocks


def _find_matching_ranges(length: int, predicate: Callable[[int], bool]) -> list[list[int]]:
    """Return each maximal list of consecutive indices below `length` that satisfy `predicate`."""
    return [list(indices) for is_match, indices in groupby(range(length), predicate) if is_match]


def _find_numeric_ranges(rows: Sequence[Row]) -> list[list[int]]:
    return _find_matching_ranges(len(rows), lambda index: is_numeric_row(rows[index]))


def _split_at_empty_columns(rows: Sequence[Row]) -> list[list[Row]]:
    """Return the subtables between empty columns. A row with one cell, such as a title, fills no column."""
    used_indices = {
        index
        for row in rows
        if count_non_empty(row.cells) > 1
        for index, cell in enumerate(row.cells)
        if cell
    }
    column_count = max(used_indices, default=0) + 1
    column_ranges = _find_matching_ranges(column_count, lambda index: index in used_indices)
    subtables = []
    for column_indices in column_ranges[:_MAX_ADJACENT_BLOCKS]:
        columns = slice(column_indices[0], column_indices[-1] + 1)
        sliced_rows = (Row(line_number, cells[columns]) for line_number, cells in rows)
        subtables.append([row for row in sliced_rows if any(row.cells)])
    return subtables


def _find_stacked_blocks(rows: Sequence[Row]) -> list[Grid]:
    """Return the numeric blocks of `rows`, from top to bottom."""
    grids = []
    for row_indices in _find_numeric_ranges(rows):
        grid = _parse_block(rows, row_indices)
        if grid.is_count_matrix:
            grids.append(grid)
            continue
        # Only a blank line may separate a matrix from the next one, or from rates that fill fewer cells.
        segments = _split_at_blank_lines(rows, row_indices)
        if 1 < len(segments) <= _MAX_STACKED_BLOCKS:
            segment_grids = [_parse_block(rows, segment) for segment in segments]
            grids += [segment_grid for segment_grid in segment_grids if len(segment_grid.cells) > 1]
    return [grid for grid in grids if grid.row_labels or not _is_inside_sample_table(grid)]


def _split_at_blank_lines(rows: Sequence[Row], row_indices: list[int]) -> list[list[int]]:
    # `rows` has no blank rows, so this difference increases after each blank line.
    segments = groupby(row_indices, lambda index: rows[index].line_number - index)
    return [list(indices) for _, indices in segments]


def _parse_block(rows: Sequence[Row], row_indices: list[int]) -> Grid:
    """Return the Grid at `row_indices`, parsed with only its heading rows and the row that follows it."""
    earliest_index = max(row_indices[0] - _MAX_HEADING_ROWS, 0)
    start = earliest_index
    for index in range(earliest_index, row_indices[0]):
        # A numeric row above a blank line belongs to another block.
        precedes_blank_line = rows[index + 1].line_number > rows[index].line_number + 1
        if precedes_blank_line and is_numeric_row(rows[index]):
            start = index + 1
    end = row_indices[-1] + 1
    # Cells below a blank line, such as leftover labels in a sheet, add no column to the block.
    has_detached_next_row = end < len(rows) and rows[end].line_number > rows[end - 1].line_number + 1
    nearby_rows = drop_empty_columns(rows[start : end + 1], end - start if has_detached_next_row else None)
    return parse_grid(nearby_rows, [index - start for index in row_indices])


def _is_inside_sample_table(grid: Grid) -> bool:
    """Return whether a mostly numeric row of the same width adjoins `grid`, as it does among samples."""
    adjacent_rows = [
        row
        for row in (*grid.rows_above[-1:], *grid.rows_below)
        if grid.lines[0] - 2 <= row.line_number <= grid.lines[-1] + 1
    ]
    width = len(grid.cells[0])
    return any(
        len(row.cells) == width and sum(map(is_number, row.cells)) * 2 >= width for row in adjacent_rows
    )


def _find_nested_lists(rows: Sequence[Row]) -> Iterator[Grid]:
    """Yield the matrices written as a nested list in one cell. The preceding cell is the title."""
    for line_number, cells in rows:
        for index, cell in enumerate(cells[:_MAX_NESTED_LIST_COLUMNS]):
            if not cell.startswith("[["):
                continue
            title = cells[index - 1] if index else ""
            if list_rows := parse_nested_lists(f"{title} {cell}"):
                yield from _find_stacked_blocks([Row(line_number, row) for row in list_rows if any(row)])
