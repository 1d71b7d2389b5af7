"""Batches of rows in columnar form, and the conversion of raw cells to their columns."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import FloatArray, IntArray, RowSelector, encode_keys, sum_by_group
from ...data.column import Column, encode_values
from ..cells import format_cell, parse_number

# The unconverted cells of one column.
type Cells = Column | NDArray[Any] | Sequence[object]

# Combined row keys must stay within int64.
_MAX_KEY_RANGE = 2**62


@dataclass(frozen=True)
class Batch:
    """Selected columns of a set of rows.

    Attributes:
        text_columns: The text columns by name.
        number_columns: The numeric columns by name. A cell that is not a number is NaN.
        counts: The number of equal input rows that each row represents.
        line_numbers: The line number of the first input row that each row represents.
    """

    text_columns: dict[str, Column]
    number_columns: dict[str, FloatArray]
    counts: IntArray
    line_numbers: IntArray

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, rows: RowSelector) -> Self:
        return replace(
            self,
            text_columns={name: column[rows] for name, column in self.text_columns.items()},
            number_columns={name: column[rows] for name, column in self.number_columns.items()},
            counts=self.counts[rows],
            line_numbers=self.line_numbers[rows],
        )

    def with_text_columns(self, text_columns: dict[str, Column]) -> Self:
        """Return the batch with `text_columns` added. They replace columns of the same names."""
        return replace(self, text_columns=self.text_columns | text_columns)

    def select_columns(self, text_names: Iterable[str], number_names: Iterable[str] = ()) -> Self:
        """Return the batch with only the named columns."""
        return replace(
            self,
            text_columns={name: self.text_columns[name] for name in text_names},
            number_columns={name: self.number_columns[name] for name in number_names},
        )

    def merge_equal_rows(self) -> Self:
        """Return the batch with equal rows merged and their counts summed. Only text columns are compared."""
        distinct_keys, group_indices = encode_keys(self._compute_row_keys())
        group_count = len(distinct_keys)
        first_row_indices = np.full(group_count, len(self))
        np.minimum.at(first_row_indices, group_indices, np.arange(len(self)))
        return replace(self[first_row_indices], counts=sum_by_group(group_indices, self.counts, group_count))

    def _compute_row_keys(self) -> IntArray:
        """Return a mixed-radix key for each row. Keys are equal exactly if all text cells are."""
        keys = np.zeros(len(self), dtype=np.int64)
        key_range = 1
        for column in self.text_columns.values():
            radix = len(column.values)
            if key_range * radix > _MAX_KEY_RANGE:
                _, keys = encode_keys(keys)
                key_range = len(self)
            keys = keys * radix + column.codes
            key_range *= radix
        return keys


def concatenate_batches(batches: Sequence[Batch]) -> Batch:
    """Return the rows of `batches`, which must have the same columns, in order."""
    first_batch = batches[0]
    if len(batches) == 1:
        return first_batch
    return Batch(
        text_columns={
            name: _concatenate_columns([batch.text_columns[name] for batch in batches])
            for name in first_batch.text_columns
        },
        number_columns={
            name: np.concatenate([batch.number_columns[name] for batch in batches])
            for name in first_batch.number_columns
        },
        counts=np.concatenate([batch.counts for batch in batches]),
        line_numbers=np.concatenate([batch.line_numbers for batch in batches]),
    )


def _concatenate_columns(columns: Sequence[Column]) -> Column:
    values, merged_codes = encode_values(itertools.chain.from_iterable(column.values for column in columns))
    row_codes = []
    offset = 0
    for column in columns:
        row_codes.append(merged_codes[offset:][column.codes])
        offset += len(column.values)
    return Column(values, np.concatenate(row_codes))


def to_text_column(cells: Cells) -> Column:
    """Return `cells` as a Column. Only the distinct values are formatted as text."""
    if isinstance(cells, Column):
        return cells
    if isinstance(cells, np.ndarray):
        if cells.ndim == 1 and cells.dtype.kind in "iufb":
            return _encode_numeric_array(cells)
        return to_text_column(cells.tolist())
    try:
        distinct_cells, codes = encode_values(cells)
    except TypeError:  # Lists of labels are not hashable.
        return to_text_column([format_cell(cell) for cell in cells])
    return build_text_column(distinct_cells, codes)


def build_text_column(values: Iterable[object], codes: IntArray) -> Column:
    """Return the Column whose `codes` index `values`. Values that format to the same text are merged."""
    texts = [format_cell(value) for value in values]
    return Column(texts, codes).rename_values(texts)


def _encode_numeric_array(array: NDArray[Any]) -> Column:
    if array.dtype.kind == "i" and len(array) > 0 and array.min() >= 0:
        values, codes = encode_keys(array.astype(np.int64, copy=False))
    else:
        values, codes = np.unique(array, return_inverse=True)
    # NumPy formats a float32 with its shortest digits, which conversion to a Python float would lose.
    return Column([str(value) if value % 1 > 0 else format_cell(value) for value in values], codes)


def to_number_column(cells: Cells) -> FloatArray:
    """Return `cells` as floats, with NaN for each cell that is not a number."""
    if not isinstance(cells, Column):
        if isinstance(cells, np.ndarray):
            cells = convert_narrow_floats(cells)
        try:
            return np.asarray(cells, dtype=float).reshape(len(cells))
        except ValueError, TypeError, OverflowError:
            cells = to_text_column(cells)
    distinct_numbers = np.array([parse_number(value) for value in cells.values], dtype=float)
    numbers: FloatArray = distinct_numbers[cells.codes]
    return numbers


def convert_narrow_floats(array: NDArray[Any]) -> NDArray[Any]:
    """Return a float32 or float16 `array` as the float64 values of its decimals, and any other unchanged.

    A cast turns a float32 0.7 into 0.699999988, which is below a threshold of 0.7. Each value is instead
    rounded to the fewest digits that identify it, as in a CSV file. Order and ties are preserved.
    """
    if array.dtype.kind != "f" or array.dtype.itemsize >= np.dtype(float).itemsize:
        return array
    widened = array.astype(float)
    min_digit_count = np.finfo(array.dtype).precision
    # Zero, infinity and NaN become NaN here, so they match no rounded value and stay as they are.
    with np.errstate(all="ignore"):
        scales = 10 ** (min_digit_count - 1 - np.floor(np.log10(np.abs(widened))))
        decimals = widened.copy()
        for factor in (1000, 100, 10, 1):
            rounded = np.rint(widened * (scales * factor)) / (scales * factor)
            np.copyto(decimals, rounded, where=rounded.astype(array.dtype) == array)
    return decimals


def count_cells(cells: Cells) -> int:
    """Return the number of rows in `cells`."""
    return len(cells.codes) if isinstance(cells, Column) else len(cells)
