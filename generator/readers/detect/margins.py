"""Detection of the total and rate rows and columns around a matrix, by their names and their arithmetic."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...data.arrays import FloatArray
from ...errors import AmbiguousInputError, Resolution, quote_value
from .. import names
from ..cells import normalize_text, parse_counts, parse_number
from ..context import ReadContext
from ..name_patterns import NameKind
from .grid import EMPTY_CELLS, Grid

TOTALS_RESOLUTIONS = [
    Resolution({"totals": "drop"}, "if it is a total"),
    Resolution({"totals": "keep"}, "if it is a class"),
]

_MARGIN_KINDS = (NameKind.RATE, NameKind.MARGIN, NameKind.SUMMARY)
# Margins are not searched for in a wider matrix if every column is a candidate.
_MAX_UNMATCHED_COLUMNS = 20
# With fewer samples, a class can equal the sum of the other classes by chance.
_MIN_SAMPLES_FOR_UNNAMED_TOTAL = 20
# Counts with a sum up to this can equal the rounded percentages by chance.
_MAX_COINCIDENTAL_RATE_SUM = 20


@dataclass(frozen=True)
class _Margin:
    """A row or column that holds totals or, if not `is_total`, rates."""

    label: str
    is_total: bool


@dataclass(frozen=True)
class _ClassRows:
    """The rows of a grid that belong to classes.

    Attributes:
        values: The value of each cell.
        diagonal: The value in each row's own column, or NaN if its class has no column.
        cells: The text of each cell.
        count_by_cell: The integer that each cell's text represents, or None.
    """

    values: FloatArray
    diagonal: FloatArray
    cells: Sequence[Sequence[str]]
    count_by_cell: Mapping[str, int | None]

    def has_non_integer_cell(self, column_index: int) -> bool:
        column_cells = {row[column_index] for row in self.cells} - EMPTY_CELLS
        return any(self.count_by_cell[cell] is None for cell in column_cells)


def strip_margins(grid: Grid, location: str, context: ReadContext) -> Grid:
    """Return `grid` without its rate rows and columns, and without the totals that are not named "Total"."""
    if not (grid.row_labels and grid.column_labels):
        return grid
    transposed_grid = _transpose_grid(grid)
    column_margins = _detect_margin_columns(grid, location, context)
    row_margins = _detect_margin_columns(transposed_grid, location, context)
    margins = [*column_margins.values(), *row_margins.values()]
    if not margins:
        return grid

    if rate_labels := tuple(margin.label for margin in margins if not margin.is_total):
        context.add_note("rates_dropped", names=rate_labels)
    if any(margin.is_total for margin in margins):
        context.add_note("totals_dropped")
    kept_rows = [index for index in range(len(grid.row_labels)) if index not in row_margins]
    kept_columns = [index for index in range(len(grid.column_labels)) if index not in column_margins]
    return replace(
        grid,
        lines=[grid.lines[row] for row in kept_rows],
        cells=[[grid.cells[row][column] for column in kept_columns] for row in kept_rows],
        row_labels=[grid.row_labels[row] for row in kept_rows],
        column_labels=[grid.column_labels[column] for column in kept_columns],
    )


def _transpose_grid(grid: Grid) -> Grid:
    cells = [list(column) for column in zip(*grid.cells, strict=True)]
    return replace(grid, cells=cells, row_labels=grid.column_labels, column_labels=grid.row_labels)


def _is_margin_name(label: str) -> bool:
    return not label or "%" in label or names.matches_any_kind(_MARGIN_KINDS, label)


def _is_total_name(label: str) -> bool:
    return names.matches_kind(NameKind.TOTAL, label)


def _is_class_name(label: str) -> bool:
    return not _is_margin_name(label) and not _is_total_name(label)


def _detect_margin_columns(grid: Grid, location: str, context: ReadContext) -> dict[int, _Margin]:
    """Return the margins by column index. Only columns with a margin's name or without a row are tested."""
    labels = grid.column_labels or []
    column_keys = [normalize_text(label) for label in labels]
    row_keys = [normalize_text(label) for label in grid.row_labels or ()]
    shared_keys = set(row_keys) & set(column_keys)
    candidate_indices = [
        index for index, key in enumerate(column_keys) if key not in shared_keys or not _is_class_name(key)
    ]
    if not candidate_indices or len(candidate_indices) == len(labels) > _MAX_UNMATCHED_COLUMNS:
        return {}
    class_rows = _parse_class_rows(grid, row_keys, column_keys)
    if not class_rows.cells:
        return {}

    margins: dict[int, _Margin] = {}
    for column_index in candidate_indices:
        # A margin either precedes or follows all the class columns.
        if column_index == 0:
            class_indices = [index for index in range(len(labels)) if index not in candidate_indices]
        else:
            class_indices = [
                index
                for index in range(column_index)
                if index not in margins and not _is_total_name(column_keys[index])
            ]
        class_counts = class_rows.values[:, class_indices]
        if not class_indices or (class_counts % 1).any():
            continue

        label = labels[column_index]
        row_sums = class_counts.sum(axis=1)
        has_matching_row = column_keys[column_index] in shared_keys
        if _is_rate_column(class_rows, column_index, row_sums, label, has_matching_row):
            margins[column_index] = _Margin(label, is_total=False)
        elif (
            not has_matching_row
            and len(class_indices) > 1
            and _is_total_column(class_rows.values[:, column_index], row_sums, label, location, context)
        ):
            margins[column_index] = _Margin(label, is_total=True)
    return margins


def _parse_class_rows(grid: Grid, row_keys: list[str], column_keys: list[str]) -> _ClassRows:
    """Return the class rows of `grid`. `row_keys` and `column_keys` are its normalised labels."""
    shared_keys = set(row_keys) & set(column_keys)
    row_indices = [
        index
        for index, key in enumerate(row_keys)
        if (key in shared_keys or not shared_keys) and _is_class_name(key)
    ]
    cells = [grid.cells[index] for index in row_indices]
    count_by_cell = parse_counts({*row for row in cells})
    values = np.array([[_parse_cell_value(cell, count_by_cell) for cell in row] for row in cells])
    values = values.reshape(len(cells), len(column_keys))

    diagonal = np.full(len(cells), np.nan)
    for class_row_index, row_index in enumerate(row_indices):
        if row_keys[row_index] in shared_keys:
            diagonal[class_row_index] = values[class_row_index, column_keys.index(row_keys[row_index])]
    return _ClassRows(values, diagonal, cells, count_by_cell)


def _parse_cell_value(cell: str, count_by_cell: Mapping[str, int | None]) -> float:
    count = 0 if cell in EMPTY_CELLS else count_by_cell[cell]
    return parse_number(cell) if count is None else count


def _is_rate_column(
    class_rows: _ClassRows, column_index: int, row_sums: FloatArray, label: str, has_matching_row: bool
) -> bool:
    """Return whether the column with `label` holds rates, judging by its name and then by its values."""
    if has_matching_row and not _is_margin_name(label):
        return False
    if not has_matching_row and (names.matches_kind(NameKind.RATE, label) or "%" in label):
        return True
    if class_rows.has_non_integer_cell(column_index):
        return True
    return _matches_percentages(class_rows.values[:, column_index], class_rows.diagonal, row_sums)


def _matches_percentages(column: FloatArray, diagonal: FloatArray, row_sums: FloatArray) -> bool:
    """Return whether `column` is each row's percentage of correct or of incorrect samples, rounded."""
    with np.errstate(all="ignore"):
        correct_percentages = 100 * diagonal / row_sums
    return bool(column.sum() > _MAX_COINCIDENTAL_RATE_SUM) and any(
        (np.abs(column - percentages) < 1).all()
        for percentages in (correct_percentages, 100 - correct_percentages)
    )


def _is_total_column(
    column: FloatArray, row_sums: FloatArray, label: str, location: str, context: ReadContext
) -> bool:
    """Return whether `column` equals `row_sums`.

    A column that is named as a total is left to the validation of totals, which tolerates errors in it.
    """
    totals_option = context.options.totals
    if totals_option == "keep" or _is_total_name(label) or not (column == row_sums).all():
        return False
    if not totals_option and row_sums.sum() < _MIN_SAMPLES_FOR_UNNAMED_TOTAL and not _is_margin_name(label):
        message = f"the counts of {quote_value(label)} equal the sum of the other classes' counts."
        raise AmbiguousInputError(location, message, TOTALS_RESOLUTIONS)
    return True
