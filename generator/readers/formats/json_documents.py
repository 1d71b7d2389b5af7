"""Detection of the table in a JSON document, which may have records, columns or confusion matrices."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeGuard

from ...errors import InputError, format_values
from .. import names
from ..context import ReadContext
from ..name_patterns import NameKind
from .json_parser import (
    SUPPORTED_SHAPES_HINT,
    JsonArray,
    JsonObject,
    JsonValue,
    build_json_limit_error,
    parse_json,
)
from .json_records import build_records_table
from .memory_tables import ColumnsTable, GridTable
from .table import Table


def parse_json_document(text: str, name: str, context: ReadContext) -> Table:
    """Return the table in the JSON document `text`, from the file `name`."""
    document = parse_json(text, name)
    try:
        if isinstance(document, dict):
            return _convert_object(document, name, context)
        if isinstance(document, list):
            return _convert_array(document, name, context)
    except RecursionError:
        raise build_json_limit_error(name) from None
    raise InputError(name, "the JSON contains no table, only a single value.", SUPPORTED_SHAPES_HINT)


def _is_record_array(value: JsonValue) -> bool:
    """Return whether `value` is an array that starts with an object."""
    return isinstance(value, list) and len(value) > 0 and isinstance(value[0], dict)


def _is_array_of_arrays(value: JsonValue) -> TypeGuard[list[JsonArray]]:
    return isinstance(value, list) and all(isinstance(row, list) for row in value)


def _convert_array(array: JsonArray, name: str, context: ReadContext) -> Table:
    """Return the table that has a row for each item of `array`."""
    if _is_record_array(array):
        return build_records_table(array, name, context)
    if array and all(map(_is_record_array, array)):
        # A Hugging Face pipeline returns a list of labels with their scores for each sample.
        return ColumnsTable(name, context, {"scores": array})
    table = GridTable(name, context, (item if isinstance(item, list) else [item] for item in array))
    starts_with_row = len(array) > 0 and isinstance(array[0], list)
    if not starts_with_row:
        table.has_header = False
    return table


def _convert_object(document: JsonObject, name: str, context: ReadContext) -> Table:
    """Return the table in `document`. The supported shapes are tried from most to least specific."""
    arrays = {key: value for key, value in document.items() if isinstance(value, list)}
    objects = {key: value for key, value in document.items() if isinstance(value, dict)}
    data_rows = arrays.get("data")
    if "columns" in arrays and _is_array_of_arrays(data_rows):
        return GridTable(
            name, context, _build_split_grid(arrays["columns"], arrays.get("index", []), data_rows)
        )

    options = context.options
    requested_keys = (options.actual, *options.predicted)
    record_keys = [key for key, array in arrays.items() if _is_record_array(array)]
    label_keys = [
        key
        for key in (*arrays, *objects)
        if key not in record_keys and (key in requested_keys or names.detect_role(key))
    ]
    expects_matrix = options.rows or options.matrix or not label_keys
    if expects_matrix and (matrix_grid := _build_matrix_grid(document, name)):
        return GridTable(name, context, matrix_grid)
    if label_array_keys := [key for key in label_keys if key in arrays]:
        return _build_columns_table(arrays, label_array_keys, name, context)
    if len(record_keys) == 1:
        return build_records_table(arrays[record_keys[0]], name, context)
    if document and all(map(_is_flat_object, document.values())):
        if label_keys:
            return ColumnsTable(name, context, _align_keyed_columns(objects))
        return build_records_table([{"": key, **record} for key, record in objects.items()], name, context)
    if arrays and not record_keys:
        longest_key = max(arrays, key=lambda key: len(arrays[key]))
        return _build_columns_table(arrays, [longest_key], name, context)

    container_keys = [key for key, inner_object in objects.items() if _contains_array(inner_object)]
    table_keys = record_keys + container_keys
    if len(table_keys) > 1:
        message = f"the JSON contains several tables: {format_values(table_keys)}."
        raise InputError(name, message, "Save each table in a separate file.")
    if container_keys:
        return _convert_object(objects[container_keys[0]], name, context)
    return build_records_table([document], name, context)


def _is_flat_object(value: JsonValue) -> bool:
    """Return whether `value` is an object that contains no array or object."""
    return isinstance(value, dict) and not any(isinstance(item, list | dict) for item in value.values())


def _contains_array(json_object: JsonObject) -> bool:
    return any(isinstance(value, list) for value in json_object.values())


def _build_split_grid(column_names: JsonArray, index: JsonArray, rows: list[JsonArray]) -> list[JsonArray]:
    """Return the grid of pandas' `orient="split"`. The `index` is a column if it has an entry per row."""
    if len(index) != len(rows):
        return [column_names, *rows]
    return _label_grid(column_names, index, rows)


def _label_grid(
    column_labels: Sequence[JsonValue], row_labels: Sequence[JsonValue], rows: Sequence[JsonArray]
) -> list[JsonArray]:
    """Return `rows` with a header of `column_labels` and a first column of `row_labels`."""
    labeled_rows = [[label, *row] for label, row in zip(row_labels, rows, strict=True)]
    return [["", *column_labels], *labeled_rows]


def _align_keyed_columns(columns: Mapping[str, JsonObject]) -> dict[str, JsonArray]:
    """Return `columns`, which map row keys to values as in pandas' `orient="columns"`, as aligned lists."""
    row_keys = dict.fromkeys(row_key for column in columns.values() for row_key in column)
    return {name: [column.get(row_key) for row_key in row_keys] for name, column in columns.items()}


def _build_columns_table(
    arrays: Mapping[str, JsonArray], primary_keys: list[str], name: str, context: ReadContext
) -> Table:
    """Return the table of the `arrays` that are as long as those under `primary_keys`.

    The primary arrays must have equal lengths. If there is only one, so must every array of labels.
    """
    row_count = len(arrays[primary_keys[0]])
    required_keys = [
        key
        for key in arrays
        if key in primary_keys or (len(primary_keys) == 1 and names.matches_kind(NameKind.LABEL, key))
    ]
    if any(len(arrays[key]) != row_count for key in required_keys):
        lengths = ", ".join(f"{key} has {len(arrays[key]):,}" for key in required_keys)
        message = f"the lists differ in length: {lengths}."
        raise InputError(name, message, "Give each sample one entry in each list.")
    return ColumnsTable(
        name, context, {key: array for key, array in arrays.items() if len(array) == row_count}
    )


def _build_matrix_grid(document: JsonObject, name: str) -> list[JsonArray]:
    """Return the rows of all matrices in `document`, each after an empty row and a row with its key path."""
    grid: list[JsonArray] = []
    for key_path, rows in _iter_matrices(document, "", [], name):
        grid += [[], [key_path], *rows]
    return grid


def _iter_matrices(
    value: JsonValue, key_path: str, labels: JsonArray, name: str
) -> Iterator[tuple[str, list[JsonArray]]]:
    """Yield the dotted key path and the rows of everything in `value` that could be a confusion matrix.

    `labels` is the class list of the nearest enclosing object that has one, or empty.
    """
    if isinstance(value, dict):
        if rows := _extract_outcome_counts(value) or _extract_keyed_matrix(value):
            yield key_path, rows
            return
        labels = _find_class_list(value, default=labels)
        for key, item in value.items():
            yield from _iter_matrices(item, f"{key_path}.{key}".lstrip("."), labels, name)
    elif value and _is_array_of_arrays(value):
        _, _, last_key = key_path.rpartition(".")
        if names.matches_kind(NameKind.MATRIX, last_key) or _is_square_integer_matrix(value):
            yield key_path, _label_matrix(value, labels, name)


def _find_class_list(json_object: JsonObject, default: JsonArray) -> JsonArray:
    """Return the first array in `json_object` whose key denotes a list of classes, or else `default`."""
    for key, value in json_object.items():
        if isinstance(value, list) and names.matches_kind(NameKind.CLASS_LIST, key):
            return value
    return default


def _extract_outcome_counts(json_object: JsonObject) -> list[JsonArray]:
    """Return the rows `[outcome, count]` if `json_object` has TN, FP, FN and TP, and otherwise no rows."""
    count_by_outcome = {names.detect_outcome(key): value for key, value in json_object.items()}
    if not all(outcome in count_by_outcome for outcome in names.OUTCOME_ORDER):
        return []
    return [[outcome.value, count_by_outcome[outcome]] for outcome in names.OUTCOME_ORDER]


def _extract_keyed_matrix(json_object: JsonObject) -> list[JsonArray]:
    """Return the labeled rows of a matrix of the form `{label: {label: count}}`, and otherwise no rows."""
    sparse_rows = []
    for row in json_object.values():
        if not (isinstance(row, dict) and row and row.keys() <= json_object.keys()):
            return []
        sparse_rows.append(row)
    if not sparse_rows:
        return []
    labels = list(json_object)
    return _label_grid(labels, labels, [[row.get(label, 0) for label in labels] for row in sparse_rows])


def _is_square_integer_matrix(rows: list[JsonArray]) -> bool:
    # An exact type check excludes booleans.
    return len(rows) > 1 and all(
        len(row) == len(rows) and all(type(cell) is int for cell in row) for row in rows
    )


def _label_matrix(rows: list[JsonArray], labels: JsonArray, name: str) -> list[JsonArray]:
    """Return `rows` with `labels` on both axes, or unchanged if there are no labels."""
    if not labels:
        return rows
    if len(labels) != len(rows):
        message = f"there are {len(labels)} labels for a matrix of {len(rows)} rows."
        raise InputError(name, message, "Give one label and one list of counts per class.")
    return _label_grid(labels, labels, rows)
