"""Detection of a table's layout: a confusion matrix, or one row for each sample."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from ...errors import InputError
from .. import names
from ..formats.class_reports.scan import scan_table
from ..formats.table import Row, Table
from ..limits import MAX_CLASSES
from ..name_patterns import Role
from .blocks import find_largest_block, find_matrices
from .grid import LARGE_MATRIX_WIDTH, Grid, count_non_empty
from .header import MAX_TITLE_ROWS, is_generic_label_name
from .matrix_selection import select_matrix
from .printout_errors import reject_rates_only, reject_truncated_matrix

_MAX_SEARCHED_ROWS = 20_000
_MIN_REGULAR_ROWS = 200
# A cell that is one of these belongs to a matrix's heading, such as `actual \ predicted` split at spaces.
_HEADING_SEPARATORS = ("\\", "/", "=")


def detect_matrix(table: Table) -> Grid | None:
    """Return the confusion matrix in `table`, or None if the table has one row for each sample."""
    options = table.context.options
    is_declared_matrix = bool(options.rows or options.matrix)
    if not is_declared_matrix and _is_sample_table(table):
        return None
    if is_declared_matrix or _has_matrix_near_start(table):
        matrices = find_matrices(table, MAX_CLASSES + _MAX_SEARCHED_ROWS)
        if matrices:
            return select_matrix(matrices, table)
    reject_truncated_matrix(table)
    malformed_matrix = _find_malformed_matrix(table, is_declared_matrix)
    if malformed_matrix is None and not (options.score or options.multilabel):
        reject_rates_only(table)
    return malformed_matrix


def is_recognisable(table: Table) -> bool:
    """Return whether `table` has the `--actual` column, known label columns, a report or a matrix."""
    actual_name = table.context.options.actual
    if any(actual_name in row.cells for row in table.head[:MAX_TITLE_ROWS]):
        return True
    return has_label_header(table) or bool(scan_table(table) or find_matrices(table, _MAX_SEARCHED_ROWS))


def _is_sample_table(table: Table) -> bool:
    """Return whether the options or the header show that each row is a sample."""
    options = table.context.options
    if options.actual or options.predicted or options.no_header or options.truth or options.entities:
        return True
    return has_label_header(table)


def _has_matrix_near_start(table: Table) -> bool:
    header_cells = table.head[0].cells
    if len(header_cells) > LARGE_MATRIX_WIDTH:
        return bool(find_matrices(table, len(table.head)))
    # A long table of even rows below a label column's name is no printout with a matrix further down.
    is_regular_table = (
        len(table.head) > _MIN_REGULAR_ROWS
        and all(len(row.cells) == len(header_cells) > 1 for row in table.head)
        and any(map(names.detect_role, header_cells))
    )
    return bool(find_matrices(table, len(table.head) if is_regular_table else _MAX_SEARCHED_ROWS))


def _find_malformed_matrix(table: Table, is_declared_matrix: bool) -> Grid | None:
    """Return a block that is meant as a matrix but is invalid, so that validation can report its error."""
    block = find_largest_block(table.head)
    if block is None and is_declared_matrix:
        message = "expected a confusion matrix, but found no rows of counts."
        raise InputError(table.name, message, "Omit --rows and --matrix if each row is a sample.")
    if block is None or not (is_declared_matrix or block.is_plausible):
        return None
    return find_largest_block(list(islice(table.iter_non_blank_rows(), MAX_CLASSES)))


def has_label_header(table: Table) -> bool:
    """Return whether one of the first rows names an actual column and a predicted column."""
    for row_index, row in enumerate(table.head[:MAX_TITLE_ROWS]):
        next_row = table.head[min(row_index + 1, len(table.head) - 1)]
        if _has_label_column_names(row.cells) and not _is_matrix_heading(row, next_row):
            return True
    return False


def _has_label_column_names(cells: Sequence[str]) -> bool:
    """Return whether `cells` name two label columns, at least one with a role, and no role twice."""
    role_counts = Counter(map(names.detect_role, cells))
    actual_count, predicted_count = role_counts[Role.ACTUAL], role_counts[Role.PREDICTED]
    generic_count = sum(map(is_generic_label_name, cells))
    return max(actual_count, predicted_count) == 1 and actual_count + predicted_count + generic_count > 1


def _is_matrix_heading(row: Row, next_row: Row) -> bool:
    """Return whether `row` names a matrix's axes, as "Predicted" does when it spans all the columns."""
    if any(cell in _HEADING_SEPARATORS for cell in row.cells):
        return True
    return not next_row.cells[0] and count_non_empty(row.cells) < count_non_empty(next_row.cells)
