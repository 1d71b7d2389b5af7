"""NumPy's .npy files."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ..context import ReadContext
from ..limits import MAX_CLASSES, MAX_SHEET_CELLS
from .batch import convert_narrow_floats
from .class_reports.sources import convert_table_stack
from .memory_tables import ColumnsTable, GridTable
from .table import RowUnit, Table, format_row_location


class ScoreArrayTable(ColumnsTable):
    """A matrix of `scores` with a row for each sample and an unnamed column for each class."""

    def __init__(self, name: str, context: ReadContext, scores: NDArray[Any]) -> None:
        self.scores = convert_narrow_floats(scores).astype(float, copy=False)
        super().__init__(
            name, context, {f"#{number}": column for number, column in enumerate(self.scores.T, 1)}
        )


def read_npy(path: Path, name: str, context: ReadContext) -> Table:
    """Return the table of the structured array, label vector or matrix at `path`. Errors call it `name`."""
    try:
        array = np.load(path, allow_pickle=False, mmap_mode="r")
    except (ValueError, EOFError, SyntaxError) as error:
        raise InputError(
            name,
            f"can't read the array ({error}).",
            "Save numbers or text, as in np.save(path, labels.astype(str)). "
            "Pickled objects are never loaded.",
        ) from None
    if array.dtype.names:
        return ColumnsTable(name, context, {field: np.array(array[field]) for field in array.dtype.names})
    if array.ndim == 1 or array.shape[1:] == (1,):
        return ColumnsTable(name, context, {"label": np.array(array).ravel()})
    if table := convert_table_stack(array, name, context):
        return table
    if array.ndim != 2:
        message = f"the array has {array.ndim} dimensions; expected 1 or 2."
        raise InputError(name, message, "Save a matrix, or one label per sample.")
    return _convert_matrix(array, name, context)


def _convert_matrix(array: NDArray[Any], name: str, context: ReadContext) -> Table:
    """Return the table of a 2-D `array`: counts or columns, or with `--truth` scores or one-hot labels."""
    row_count, column_count = array.shape
    if array.size > MAX_SHEET_CELLS or column_count > MAX_CLASSES:
        raise InputError(
            name,
            f"the array has {row_count:,} × {column_count:,} cells; the limits are {MAX_SHEET_CELLS:,} cells "
            f"and {MAX_CLASSES:,} columns.",
            "Save one label per sample, as in np.save(path, scores.argmax(axis=1)).",
        )
    options = context.options
    is_numeric = array.dtype.kind in "biuf" and array.size > 0
    if is_numeric and name == options.truth:
        if not options.actual:
            return _decode_one_hot(array, name, context)
    elif is_numeric and not (options.predicted or options.score or options.id):
        if options.truth:
            return ScoreArrayTable(name, context, np.array(array))
        if (
            not options.actual
            and row_count != column_count
            and array.dtype.kind == "f"
            and (array % 1 > 0).any()
        ):
            message = f"the array looks like the scores of {row_count:,} samples, and has no actual labels."
            raise InputError(name, message, "Add --truth FILE, with one label per sample.")
    table = GridTable(name, context, convert_narrow_floats(array).tolist())
    if is_numeric:
        table.has_header = False
    return table


def _decode_one_hot(array: NDArray[Any], name: str, context: ReadContext) -> Table:
    """Return the table of the column index of the 1 in each row of `array`."""
    is_one_hot = ((array == 1).sum(axis=1) == 1) & ((array != 0).sum(axis=1) == 1)
    if not is_one_hot.all():
        location = format_row_location(name, RowUnit.ROW, int(is_one_hot.argmin()) + 1)
        raise InputError(
            location, "expected exactly one 1 in this row, and otherwise 0.", "Save one label per sample."
        )
    context.add_note("indicators")
    return ColumnsTable(name, context, {"label": np.array(array.argmax(axis=1))})
