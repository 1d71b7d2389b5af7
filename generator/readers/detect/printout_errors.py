"""Diagnosis of printouts that have lost the counts: truncated or rounded matrices, and tables of rates."""

import re
from collections.abc import Iterable
from decimal import Decimal

from ...errors import InputError, quote_value
from .. import names
from ..cells import is_fraction
from ..formats.table import Row, Table
from ..name_patterns import NameKind

_PRINT_OPTIONS_HINT = (
    'Save it with np.savetxt("matrix.csv", matrix, fmt="%d", delimiter=","), or print it after '
    "np.set_printoptions(threshold=sys.maxsize, suppress=True)."
)
_ELLIPSIS = re.compile(r"\.{2,3}|…|⋮")
# Counts on both sides of an ellipsis, at the end of a line: `[42 0 0 ... 0 0 0]`.
_TRUNCATED_ROW = re.compile(r"\d\.?[ ,]+(?:\.\.\.|…)(?:[ ,]+\d+(?:\.0*)?(?:e\+\d+)?){2,}[\]), ]*$")
_SCIENTIFIC_NOTATION = re.compile(r"\d(?:\.\d*)?[eE]\+?\d{1,2}")
_METRIC_WORD = re.compile(r"m?iou|dice|auc|auroc|kappa|mcc|specificity|accuracy|precision|recall|f1")
_MAX_INSPECTED_CELLS = 100
_MAX_INSPECTED_LENGTH = 1000
_MAX_RATE_TABLE_ROWS = 100


def reject_truncated_matrix(table: Table) -> None:
    """Raise InputError if several of the first rows of `table` have an ellipsis among their counts."""
    truncated_rows = [row for row in table.head if _TRUNCATED_ROW.search(_join_cells(row))]
    if len(truncated_rows) > 1:
        raise build_truncation_error(table.format_location(truncated_rows[0].line_number))


def is_ellipsis_row(row: Row) -> bool:
    """Return whether `row` stands for omitted rows."""
    return all(map(_ELLIPSIS.fullmatch, filter(None, row.cells))) and any(row.cells)


def build_truncation_error(location: str) -> InputError:
    """Return the error for a matrix at `location` that has an ellipsis instead of some counts."""
    message = "the printout of this matrix is truncated: '...' replaces some counts."
    return InputError(location, message, _PRINT_OPTIONS_HINT)


def reject_rounded_counts(cells: Iterable[str], location: str) -> None:
    """Raise InputError if one of `cells` is in scientific notation with fewer digits than its count."""
    written_cells = [cell for cell in cells if cell[:1].isdecimal()]
    scientific_cells = list(filter(_SCIENTIFIC_NOTATION.fullmatch, written_cells))
    has_fixed_notation = len(scientific_cells) < len(written_cells)
    for cell in scientific_cells:
        value = Decimal(cell)
        if not value or int(value.as_tuple().exponent) <= 0:
            continue
        # R writes an exact 100000 as 1e+05 among plain integers, because that is shorter.
        is_exact_abbreviation = has_fixed_notation and "e" in cell and len(cell) < len(str(int(value)))
        if not is_exact_abbreviation:
            digit_count = len(value.as_tuple().digits)
            message = f"the count {quote_value(cell)} may be rounded: it is printed to {digit_count} digits."
            raise InputError(location, message, _PRINT_OPTIONS_HINT)


def reject_rates_only(table: Table) -> None:
    """Raise InputError if `table` is a short list of metrics, with no column of labels or scores."""
    if len(table.head) > _MAX_RATE_TABLE_ROWS:
        return
    cells_by_row = [row.cells[:_MAX_INSPECTED_CELLS] for row in table.head]
    words = {*names.split_words(_join_cells(row)) for row in table.head}
    if not any(map(_METRIC_WORD.fullmatch, words)):
        return
    for cells in cells_by_row:
        # A table of rates may call its first column `class`.
        has_label_name = any(names.matches_kind(NameKind.LABEL, cell) for cell in cells[1:])
        has_role_name = any(
            names.detect_role(cell) or names.matches_kind(NameKind.PROBABILITY, cell) for cell in cells
        )
        if has_label_name or has_role_name:
            return
    # Each row of rates has its own name, whereas the labels of samples repeat.
    row_names = [
        tuple(word for word in row_words if not is_fraction(word))
        for row_words in (_join_cells(row).split() for row in table.head)
        if any(map(is_fraction, row_words))
    ]
    if row_names and len(set(row_names)) == len(row_names):
        raise InputError(
            table.name,
            "the file has rates, but no counts and no columns of actual and predicted labels.",
            "Save the labels or the confusion matrix. If each row is a sample, add --actual and --predicted.",
        )


def _join_cells(row: Row) -> str:
    return " ".join(row.cells[:_MAX_INSPECTED_CELLS])[:_MAX_INSPECTED_LENGTH]
