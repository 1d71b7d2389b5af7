"""Parquet files, streamed in batches of rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, override

import numpy as np
import pyarrow as pa
lazy from pyarrow import parquet

from ...errors import InputError
from ..cells import format_cell
from ..context import ReadContext
from .arrow import unpack_dictionary_array
from .batch import Batch, Cells, build_text_column, convert_narrow_floats
from .table import ColumnRequest, Row, Table

_PREVIEW_ROW_COUNT = 300
_BATCH_ROW_COUNT = 250_000
_READ_BUFFER_BYTES = 1 << 20


class ParquetTable(Table):
    """The table in the Parquet file at `path`."""

    has_header = True

    def __init__(self, path: Path, name: str, context: ReadContext) -> None:
        super().__init__(name, context)
        self._path = path

    @override
    def iter_rows(self) -> Iterator[Row]:
        yield Row(0, self._column_names)
        line_number = 1
        for record_batch in self._iter_record_batches(_PREVIEW_ROW_COUNT):
            columns = [_list_values(column) for column in record_batch.columns]
            for cells in zip(*columns, strict=True):
                yield Row(line_number, [format_cell(cell) for cell in cells])
                line_number += 1

    @override
    def iter_batches(self, request: ColumnRequest) -> Iterator[Batch]:
        name_by_index = {index: self._column_names[index] for index in request.column_indices}
        text_indices = request.get_indices(*request.text_names, *request.profiled_names)
        first_line_number = 1
        for record_batch in self._iter_record_batches(_BATCH_ROW_COUNT, list(name_by_index.values())):
            cells_by_index = {
                index: _convert_column(record_batch.column(name), is_text=index in text_indices)
                for index, name in name_by_index.items()
            }
            end_line_number = first_line_number + record_batch.num_rows
            yield request.build_batch(cells_by_index, np.arange(first_line_number, end_line_number))
            first_line_number = end_line_number

    @cached_property
    def _column_names(self) -> list[str]:
        with self._open_file() as file:
            return list(file.schema_arrow.names)

    def _iter_record_batches(
        self, batch_size: int, column_names: list[str] | None = None
    ) -> Iterator[pa.RecordBatch]:
        """Yield `batch_size` rows at a time of `column_names`, or of all columns, and report the progress."""
        with self._open_file() as file:
            read_row_count = 0
            for record_batch in file.iter_batches(batch_size, columns=column_names):
                read_row_count += record_batch.num_rows
                self.context.on_progress(self.name, read_row_count / file.metadata.num_rows)
                yield record_batch

    @contextmanager
    def _open_file(self) -> Iterator[parquet.ParquetFile]:
        """Yield the open file. A read error inside the `with` block is converted to an InputError."""
        try:
            with parquet.ParquetFile(self._path, pre_buffer=False, buffer_size=_READ_BUFFER_BYTES) as file:
                yield file
        except (pa.ArrowException, OSError) as error:
            message = f"can't read the file as Parquet ({error})."
            raise InputError(self.name, message, "Save it again.") from None


def _convert_column(array: pa.Array, is_text: bool) -> Cells:
    """Return a nested or extension `array` as a list, text as a Column, and any other as a NumPy array."""
    if array.type.num_fields > 0 or isinstance(array.type, pa.BaseExtensionType):
        return _list_values(array)
    if is_text and not pa.types.is_floating(array.type):
        return build_text_column(*unpack_dictionary_array(array.dictionary_encode()))
    cells: Cells = array.to_numpy(zero_copy_only=False)
    return cells


def _list_values(array: pa.Array) -> list[Any]:
    """Return the Python values of `array`. Floats, also in a list, have the digits of their own precision."""
    values: list[Any] = array.to_pylist()
    if pa.types.is_floating(array.type):
        return list(convert_narrow_floats(np.array(values, f"float{array.type.bit_width}")).tolist())
    storage = array.storage if isinstance(array, pa.ExtensionArray) else array
    is_list = isinstance(storage.type, pa.ListType | pa.LargeListType | pa.FixedSizeListType)
    if not (is_list and pa.types.is_floating(storage.type.value_type)):
        return values
    items = iter(_list_values(storage.flatten()))
    return [None if value is None else list(islice(items, len(value))) for value in values]
