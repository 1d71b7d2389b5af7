"""Conversion of lists, arrays, tensors, and pandas, Polars and Arrow objects to tables."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import numpy as np
lazy import pyarrow as pa

from ...errors import InputError
from ..cells import format_cell, parse_label
from ..context import ReadContext
from .batch import Cells, build_text_column, count_cells
from .class_reports.parsers import is_report_header
from .class_reports.sources import convert_output_dict, convert_table_stack
from .memory_tables import ColumnsTable, GridTable
from .table import Table

# A user's list, NumPy array, sparse matrix, tensor or pandas object. These are recognized by their
# attributes, so that their libraries need not be installed or imported.
type ArrayLike = Any

_MAX_LISTED_LENGTHS = 6
_MAX_REPORT_FIELDS = 10
_MATRIX_NAME = "matrix"
# The key in the `attrs` of a pandas object whose index is not the caller's.
_POSITIONAL_ATTRIBUTE = "evalsheet_is_positional"


def is_pandas(value: object) -> bool:
    """Return whether `value` is a pandas Series or DataFrame."""
    return hasattr(value, "iloc")


def mark_positional(values: ArrayLike) -> ArrayLike:
    """Return the pandas object `values`, marked so that it is paired by position whatever its index."""
    values.attrs[_POSITIONAL_ATTRIBUTE] = True
    return values


def convert_arrow_objects(values: ArrayLike) -> ArrayLike:
    """Return a Polars or Arrow table or column, or a mapping of them, in pandas. Others are unchanged."""
    if isinstance(values, Mapping):
        return {name: convert_arrow_objects(item) for name, item in values.items()}
    is_arrow = hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__")
    if not is_arrow or is_pandas(values):
        return values
    if hasattr(values, "schema"):
        return mark_positional(pa.table(values).to_pandas(ignore_metadata=True, integer_object_nulls=True))
    column = pa.chunked_array(values) if hasattr(values, "__arrow_c_stream__") else pa.array(values)
    series = column.to_pandas(integer_object_nulls=True)
    return mark_positional(series.rename(getattr(values, "name", None)))


def to_dense(values: ArrayLike) -> ArrayLike:
    """Return a SciPy sparse matrix or a PyTorch tensor in a form that NumPy converts."""
    if hasattr(values, "toarray"):
        return values.toarray()
    return values.detach().cpu() if hasattr(values, "detach") else values


def list_ordered_categories(values: ArrayLike) -> list[str]:
    """Return the categories of `values` as labels, or nothing unless it is an ordered categorical."""
    dtype: ArrayLike = getattr(values, "dtype", None)
    if not getattr(dtype, "ordered", False):
        return []
    return [parse_label(format_cell(category)) for category in dtype.categories]


def find_index(arrays: Mapping[str, ArrayLike]) -> ArrayLike:
    """Return the index of the pandas objects among `arrays` and in the mappings among them, or None.

    Raises:
        InputError: They differ in their index, so that pairing them by position would be wrong.
    """
    index_by_name = {}
    for name, values in arrays.items():
        if isinstance(values, Mapping):
            index_by_name[name] = find_index({f"{name}[{key!r}]": item for key, item in values.items()})
        elif is_pandas(values) and not values.attrs.get(_POSITIONAL_ATTRIBUTE):
            index_by_name[name] = values.index
    index_by_name = {name: index for name, index in index_by_name.items() if index is not None}
    first_name = next(iter(index_by_name), "")
    for name, index in index_by_name.items():
        if not index.equals(index_by_name[first_name]):
            hint = "Align them with .loc or .reindex, or pass .to_numpy() to pair them by position."
            raise InputError(name, f"the index differs from that of {first_name}.", hint)
    return index_by_name.get(first_name)


def to_cells(values: ArrayLike, name: str) -> Cells:
    """Return `values` as a list, an array or a Column with one entry per sample. Errors call it `name`."""
    if is_pandas(values) and values.ndim == 1 and values.dtype.kind not in "iufb":
        return _encode_series(values)
    values = to_dense(values)
    if hasattr(values, "__array__"):
        array = np.asarray(values)
        if array.ndim in (1, 2):
            is_single_column = array.shape[1:] == (1,)
            return array.ravel() if is_single_column else array
    elif isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping | set):
        return values if isinstance(values, list) else list(values)
    message = "expected a sequence with one entry per sample."
    raise InputError(name, message, "Pass a list, an array or a Series.")


def _encode_series(series: ArrayLike) -> Cells:
    """Return a non-numeric `series` as a Column, or as a list if its entries are not hashable."""
    try:
        codes, distinct_values = series.factorize(use_na_sentinel=False)
    except TypeError:  # Lists of labels are not hashable.
        return list(series.tolist())
    return build_text_column(distinct_values.tolist(), codes)


def build_aligned_table(arrays: Mapping[str, ArrayLike], context: ReadContext) -> ColumnsTable:
    """Return a table with a column for each of `arrays`, which must have equal lengths."""
    context.category_orders |= {name: list_ordered_categories(values) for name, values in arrays.items()}
    return ColumnsTable("data", context, to_aligned_cells(arrays))


def to_aligned_cells(arrays: Mapping[str, ArrayLike]) -> dict[str, Cells]:
    """Return the cells of `arrays`, which must have equal lengths and, in pandas, equal indexes."""
    find_index(arrays)
    columns = {name: to_cells(values, name) for name, values in arrays.items()}
    length_by_name = {name: count_cells(cells) for name, cells in columns.items()}
    if len(set(length_by_name.values())) > 1:
        listed_lengths = islice(length_by_name.items(), _MAX_LISTED_LENGTHS)
        lengths = ", ".join(f"{name} has {length:,}" for name, length in listed_lengths)
        raise InputError("", f"the lengths differ: {lengths}.", "Give each sample one entry in each array.")
    return columns


def convert_frame(frame: ArrayLike, context: ReadContext) -> Table:
    """Return the table of `frame`, which is a DataFrame or a mapping of names to columns.

    Either may also be the `output_dict` of a classification report.
    """
    if isinstance(frame, Mapping) and (table := convert_output_dict(frame, context)):
        return table
    if is_pandas(frame) and frame.ndim == 2 and _is_labelled_report(frame):
        rows = frame.itertuples(name=None)
        return GridTable("data", context, [["", *frame.columns], *rows])
    return build_aligned_table({format_cell(name): column for name, column in frame.items()}, context)


def _is_labelled_report(frame: ArrayLike) -> bool:
    """Return whether `frame` is a classification report that has its classes or its fields in its index."""
    axes = (frame.columns[:_MAX_REPORT_FIELDS], frame.index[:_MAX_REPORT_FIELDS])
    has_fields = any(is_report_header([format_cell(name) for name in axis]) for axis in axes)
    return has_fields and not _is_default_index(frame.index)


def convert_matrix(matrix: ArrayLike, context: ReadContext) -> Table:
    """Return the table of a confusion `matrix`. A DataFrame contributes its labels and axis names."""
    if isinstance(matrix, np.ndarray) and (table := convert_table_stack(matrix, _MATRIX_NAME, context)):
        return table
    if not is_pandas(matrix):
        return _convert_unlabeled_matrix(matrix, context)
    if _is_default_index(matrix.index) and _is_default_index(matrix.columns):
        return _convert_unlabeled_matrix(matrix.to_numpy(), context)
    header = [_format_corner_cell(matrix), *matrix.columns]
    rows = [[label, *counts] for label, counts in zip(matrix.index, matrix.to_numpy().tolist(), strict=True)]
    return GridTable(_MATRIX_NAME, context, [header, *rows])


def _convert_unlabeled_matrix(matrix: ArrayLike, context: ReadContext) -> Table:
    rows: ArrayLike = to_cells(matrix, _MATRIX_NAME)
    if not all(hasattr(row, "__len__") and not isinstance(row, str) for row in rows):
        message = "expected a two-dimensional table of counts."
        raise InputError(_MATRIX_NAME, message, "Pass one list of counts per class.")
    return GridTable(_MATRIX_NAME, context, rows.tolist() if isinstance(rows, np.ndarray) else rows)


def _is_default_index(index: object) -> bool:
    return type(index).__name__ == "RangeIndex"


def _format_corner_cell(frame: ArrayLike) -> str:
    """Return the top-left cell of a matrix, which names both axes of `frame` or only its rows."""
    row_axis_name = format_cell(frame.index.name)
    if not (frame.index.name and frame.columns.name):
        return row_axis_name
    column_axis_name = format_cell(frame.columns.name)
    return f"{row_axis_name or '?'} \\ {column_axis_name or '?'}"
