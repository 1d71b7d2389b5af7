"""Validation of a confusion matrix, and its conversion to one counted row for each non-zero cell."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np

from ...data.arrays import IntArray
from ...data.column import Column
from ...errors import AmbiguousInputError, InputError, Resolution, format_values, quote_value
from .. import names
from ..cells import is_fraction, is_number, parse_counts, parse_label
from ..context import ReadContext
from ..detect.grid import EMPTY_CELLS, Grid
from ..detect.margins import strip_margins
from ..detect.printout_errors import build_truncation_error, is_ellipsis_row, reject_rounded_counts
from ..detect.schema import Schema
from ..formats.batch import Batch, concatenate_batches, to_text_column
from ..formats.table import Table
from ..limits import MAX_SAMPLES
from ..name_patterns import NameKind, Role
from .labelled_matrix import LabelledMatrix, drop_totals
from .samples import Samples

_SAVE_COUNTS_HINT = (
    "Save the counts instead: confusion_matrix(y_true, y_pred) without normalize, or the labels themselves."
)
_INTEGER_CELLS_HINT = "Put an integer in each cell of the matrix."
_SAMPLE_ROWS_HINT = "For one sample a row, give --actual and --predicted."


def read_matrix(grid: Grid, table: Table) -> Samples:
    """Return the samples that the confusion matrix `grid`, which was detected in `table`, counts."""
    context = table.context
    _validate_row_lengths(grid, table)
    _validate_header(grid, table)
    _validate_adjacent_rows(grid, table)
    grid = strip_margins(grid, table.name, context)
    if grid.rows_above or grid.rows_below:
        context.add_note("around_matrix")

    matrix = LabelledMatrix(
        counts=_parse_cells(grid, table),
        row_labels=[parse_label(label) for label in grid.row_labels or ()],
        column_labels=[parse_label(label) for label in grid.column_labels or ()],
    )
    matrix = drop_totals(matrix, table.name, context)
    return _convert_to_samples(matrix, grid.row_roles, table.name, context)


def pool_matrices(name: str, parts: Sequence[Samples]) -> Samples:
    """Return the sum of the matrices in `parts`, as one input called `name`."""
    return Samples(
        name=name,
        format_location=lambda _: name,
        schema=parts[0].schema,
        batch=concatenate_batches([part.batch for part in parts]),
        row_count=sum(part.row_count for part in parts),
        matrix_labels=tuple(chain.from_iterable(part.matrix_labels for part in parts)),
        has_generated_labels=all(part.has_generated_labels for part in parts),
    )


def _count_columns(grid: Grid) -> int:
    return len(grid.column_labels or max(grid.cells, key=len))


def _validate_row_lengths(grid: Grid, table: Table) -> None:
    column_count = _count_columns(grid)
    for line_number, cells in zip(grid.lines, grid.cells, strict=True):
        if len(cells) != column_count:
            raise InputError(
                table.format_location(line_number),
                f"this row has {len(cells)} counts, but the matrix has {column_count} columns.",
                "Write every count, including zeros, without thousands separators.",
            )


def _validate_header(grid: Grid, table: Table) -> None:
    """Raise if a row of counts with a word in it was taken for the header, and the real one for a title."""
    if grid.row_labels and grid.rows_above and set(grid.row_labels) < set(grid.rows_above[-1].cells):
        word = next((cell for cell in grid.column_labels or () if not is_number(cell)), "")
        raise InputError(table.name, f"{quote_value(word)} is not a count.", _INTEGER_CELLS_HINT)


def _validate_adjacent_rows(grid: Grid, table: Table) -> None:
    """Raise if the row above or below `grid` seems to belong to the matrix."""
    labels_without_row = set(grid.column_labels or ()) - set(grid.row_labels or ()) - {""}
    min_count_cells = max(2, _count_columns(grid) - 1)
    for row in (*grid.rows_above[-1:], *grid.rows_below[:1]):
        is_missing_class = row.cells[0] in labels_without_row and any(row.cells[1:])
        is_adjacent = grid.lines[0] - 1 <= row.line_number <= grid.lines[-1] + 1
        if is_adjacent and is_ellipsis_row(row):
            raise build_truncation_error(table.format_location(row.line_number))
        has_counts = sum(is_number(cell) and not is_fraction(cell) for cell in row.cells) >= min_count_cells
        if is_missing_class or (is_adjacent and has_counts):
            word = next((cell for cell in row.cells[1:] if cell and not is_number(cell)), None)
            message = (
                f"{quote_value(word)} is not a count."
                if word
                else "these counts are cut off from the matrix."
            )
            raise InputError(table.format_location(row.line_number), message, _INTEGER_CELLS_HINT)


def _parse_cells(grid: Grid, table: Table) -> IntArray:
    """Return the counts in `grid`, with 0 for an empty cell."""
    cells = to_text_column(list(chain.from_iterable(grid.cells)))
    column_count = len(grid.cells[0])
    count_by_cell = parse_counts(set(cells.values) - EMPTY_CELLS) | dict.fromkeys(EMPTY_CELLS, 0)
    for code, cell in enumerate(cells.values):
        count = count_by_cell[cell]
        if count is None or not 0 <= count <= MAX_SAMPLES:
            row_index = int((cells.codes == code).argmax()) // column_count
            raise _build_invalid_count_error(cell, count, table.format_location(grid.lines[row_index]))

    reject_rounded_counts(cells.values, table.name)

    count_by_code = np.array([count_by_cell[cell] for cell in cells.values], dtype=np.int64)
    counts = count_by_code[cells.codes].reshape(-1, column_count)
    if (counts.sum(axis=1) == 1).all() and all("." in cell for cell in cells.values):
        message = "every row adds up to 1, so these are proportions, not counts."
        raise InputError(table.name, message, _SAVE_COUNTS_HINT)
    _check_empty_cells(cells, grid, table)
    return counts


def _build_invalid_count_error(cell: str, count: int | None, location: str) -> InputError:
    """Return the error for `cell`, whose `count` is out of range, or None if it is not an integer."""
    if cell == "...":
        return build_truncation_error(location)
    if count is None:
        reason = "proportions can't give counts or intervals"
    else:
        reason = f"counts range from 0 to {MAX_SAMPLES:,}"
    return InputError(
        location, f"{quote_value(cell)} is not a count of samples: {reason}.", _SAVE_COUNTS_HINT
    )


def _check_empty_cells(cells: Column, grid: Grid, table: Table) -> None:
    """Raise if an empty cell is probably a lost count, and otherwise note that empty cells count as 0.

    A pivot table leaves all its zeros empty. An empty cell among written zeros, or only on the diagonal,
    is a lost count. `cells` holds the cells of `grid` in row-major order.
    """
    row_count = len(grid.cells)
    column_count = len(grid.cells[0])
    row_indices, column_indices = np.divmod(np.flatnonzero(cells.mask_values(EMPTY_CELLS)), column_count)
    last_label = grid.row_labels[-1] if grid.row_labels else ""
    is_corner = (row_indices == row_count - 1) & (column_indices == column_count - 1)
    # The corner of the totals may be empty.
    needs_count = ~(is_corner & names.matches_kind(NameKind.TOTAL, last_label))

    if needs_count.any():
        location = table.format_location(grid.lines[row_indices[0]])
        is_diagonal_only = (row_indices == column_indices)[needs_count].all()
        if "0" in cells.values or is_diagonal_only:
            hint = "Fill it in, with 0 if there are no samples."
            raise InputError(location, "a cell of the matrix has no count.", hint)
        if table.can_hide_errors():
            raise InputError(
                location,
                "a cell of the matrix is empty, or holds an error such as #REF! or a formula with no result.",
                "Recalculate the sheet, and put 0 where there are no samples.",
            )
    table.context.add_count_note("blanks_zero", len(row_indices))


def _convert_to_samples(
    matrix: LabelledMatrix, row_roles: Collection[Role], name: str, context: ReadContext
) -> Samples:
    """Return one row for each non-zero cell. `row_roles` are the roles that the input gives to its rows."""
    row_count = len(matrix.counts)
    has_generated_labels = not matrix.row_labels and not matrix.column_labels
    matrix = _fill_axis_labels(matrix, name)
    if not 0 < matrix.counts.sum(dtype=float) <= MAX_SAMPLES:
        raise InputError(
            name, f"this matrix holds no samples, or more than {MAX_SAMPLES:,}.", _SAVE_COUNTS_HINT
        )
    if _resolve_row_role(matrix, row_roles, name, context) is Role.PREDICTED:
        matrix = matrix.transpose_axes()

    actual_codes, predicted_codes = np.nonzero(matrix.counts)
    columns = {
        "actual": Column(matrix.row_labels, actual_codes),
        "predicted": Column(matrix.column_labels, predicted_codes),
    }
    # The longer axis sets the order of the classes.
    if len(matrix.column_labels) > len(matrix.row_labels):
        matrix_labels = (*matrix.column_labels, *matrix.row_labels)
    else:
        matrix_labels = (*matrix.row_labels, *matrix.column_labels)
    return Samples(
        name=name,
        format_location=lambda _: name,
        schema=Schema("actual", ("predicted",)),
        batch=Batch(columns, {}, matrix.counts[actual_codes, predicted_codes], actual_codes + 1),
        row_count=row_count,
        matrix_labels=matrix_labels,
        has_generated_labels=has_generated_labels,
    )


def _fill_axis_labels(matrix: LabelledMatrix, location: str) -> LabelledMatrix:
    """Return `matrix` with valid labels on both axes. An unlabelled axis gets the other's, or 0, 1, 2..."""
    row_count, column_count = matrix.counts.shape
    if row_count != column_count and not (matrix.row_labels and matrix.column_labels):
        raise InputError(
            location,
            f"this matrix has {row_count} rows and {column_count} columns, and no labels to match them by.",
            f"Label both axes, or save a square matrix. {_SAMPLE_ROWS_HINT}",
        )
    row_labels = matrix.row_labels or matrix.column_labels or [str(index) for index in range(row_count)]
    column_labels = matrix.column_labels or row_labels
    for labels in (row_labels, column_labels):
        if invalid_labels := [label for label, count in Counter(labels).items() if count > 1 or not label]:
            message = (
                f"an axis of this matrix has an empty or repeated label: {format_values(invalid_labels)}."
            )
            raise InputError(location, message, f"Name each class once. {_SAMPLE_ROWS_HINT}")
    return LabelledMatrix(matrix.counts, row_labels, column_labels)


def _resolve_row_role(
    matrix: LabelledMatrix, row_roles: Collection[Role], location: str, context: ReadContext
) -> Role:
    """Return whether the rows are actual or predicted classes: from `--rows`, or else from `row_roles`."""
    if context.options.rows or len(row_roles) == 1:
        role = Role(context.options.rows) if context.options.rows else next(iter(row_roles))
        context.add_note(f"rows_{role}")
        if row_roles and role not in row_roles:
            context.add_note("rows_overruled")
        return role
    if matrix.row_labels == matrix.column_labels and np.array_equal(matrix.counts, matrix.counts.T):
        context.add_note("rows_symmetric")
        return Role.ACTUAL
    raise AmbiguousInputError(
        location,
        "can't tell whether the rows are actual or predicted classes, and that swaps precision and recall.",
        [
            Resolution({"rows": "actual"}, "(scikit-learn, Weka)"),
            Resolution({"rows": "predicted"}, "(caret, yardstick)"),
        ],
    )
