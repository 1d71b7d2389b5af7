"""Diagnosis of a table whose label columns cannot be detected."""

from ...errors import AmbiguousInputError, InputError, Resolution, format_values, quote_value
from ..cells import is_number
from .header import strip_duplicate_suffix
from .inspector import ColumnInspector
from .tags import is_tag_set

_MAX_INSPECTED_COLUMNS = 50
_MAX_LISTED_COLUMNS = 30


def validate_header(inspector: ColumnInspector, actual: str) -> None:
    """Raise if the name of column `actual` is also one of its values.

    A first data row such as `True,False` contains a recognised column name, and so resembles a header.
    """
    is_inferred_header = inspector.header.line_number and not inspector.table.has_header
    if is_inferred_header and strip_duplicate_suffix(actual) in inspector.values[actual]:
        raise _build_missing_header_error(inspector)


def build_undetected_labels_error(inspector: ColumnInspector) -> InputError:
    """Return the error for the most likely reason why no label columns were detected."""
    location, column_names = inspector.table.name, inspector.names
    has_several_columns = len(column_names) > 1
    if has_several_columns and is_tag_set(inspector.values[column_names[-1]]):
        message = "the columns look like entity tags in CoNLL format."
        return AmbiguousInputError(location, message, [Resolution({"entities": True})])

    # In a confusion matrix, the values of one column are the names of the others.
    name_set = set(column_names)
    matrix_labels = max((inspector.values[name] & name_set for name in column_names), key=len)
    has_matrix_header = len(column_names) > 2 and matrix_labels.issuperset(column_names[1:])
    has_header_row = inspector.header.line_number > 0
    if has_header_row and has_several_columns and not has_matrix_header and _is_header_a_data_row(inspector):
        return _build_missing_header_error(inspector)
    if len(matrix_labels) > 1 and any(map(inspector.is_numeric, matrix_labels)):
        return _build_invalid_matrix_error(inspector, matrix_labels)

    message = (
        "can't determine which columns hold the actual and predicted labels. "
        f"The columns are {format_values(column_names, _MAX_LISTED_COLUMNS)}."
    )
    if has_several_columns:
        hint = "Name them with --actual COL and --predicted COL, or --score COL for scores."
    else:
        hint = "If the true labels are in another file, add --truth FILE."
    return InputError(location, message, hint)


def _is_header_a_data_row(inspector: ColumnInspector) -> bool:
    """Return whether some header cells are numbers or occur as values, and the rest could be ids or text."""
    column_names = inspector.names[:_MAX_INSPECTED_COLUMNS]
    all_values = {*inspector.values[name] for name in column_names}

    def is_data_value(cell: str) -> bool:
        return cell in all_values or is_number(cell)

    unmatched_names = [name for name in column_names if not is_data_value(strip_duplicate_suffix(name))]
    if len(unmatched_names) == len(column_names):
        return False
    return not any(inspector.has_duplicates(name) or inspector.is_numeric(name) for name in unmatched_names)


def _build_missing_header_error(inspector: ColumnInspector) -> InputError:
    message = f"the first row, {format_values(inspector.names)}, looks like data rather than a header."
    hint = (
        "Add --no-header --actual 1 --predicted 2, with the correct column numbers. For a matrix, add --rows."
    )
    return InputError(inspector.table.name, message, hint)


def _build_invalid_matrix_error(inspector: ColumnInspector, matrix_labels: set[str]) -> InputError:
    invalid_cells = [
        cell for name in matrix_labels for cell in sorted(inspector.values[name]) if not is_number(cell)
    ]
    reason = f"{quote_value(invalid_cells[0])} is not a count" if invalid_cells else "it has extra columns"
    hint = "Put the labels in the first column, and only counts in the other columns."
    return InputError(inspector.table.name, f"this looks like a confusion matrix, but {reason}.", hint)
