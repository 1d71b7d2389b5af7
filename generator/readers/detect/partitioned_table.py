"""Several part files as one table, with a column for each partition key in their directory names."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import override

import numpy as np

from ...data.column import Column
from ...errors import InputError, format_values
from .. import names
from ..formats.batch import Batch, to_number_column
from ..formats.table import ColumnRequest, Header, Row, Table
from .header import detect_header

# A row's line number in the whole table is `part_index * _LINES_PER_PART` plus its line number in its part.
_LINES_PER_PART = 1 << 40


@dataclass(frozen=True)
class _Part:
    """One file. `partition` holds the value of each partition column, which is constant within the file."""

    table: Table
    header: Header
    partition: Mapping[str, str]

    @property
    def has_data_rows(self) -> bool:
        return self.table.head[-1].line_number > self.header.line_number

    @property
    def column_names(self) -> list[str]:
        return list(dict.fromkeys((*self.partition, *self.header.names)))

    def build_request(self, request: ColumnRequest) -> ColumnRequest:
        """Return `request` restricted to the columns that are stored in this file."""

        def filter_stored(column_names: Sequence[str]) -> tuple[str, ...]:
            return tuple(name for name in column_names if name in self.header.names)

        text_names = filter_stored(request.text_names)
        profiled_names = filter_stored(request.profiled_names)
        if not text_names and not profiled_names:
            # A scan needs at least one column.
            profiled_names = self.header.names[:1]
        return ColumnRequest(
            header=self.header,
            text_names=text_names,
            number_names=filter_stored(request.number_names),
            is_ordered=request.is_ordered,
            profiled_names=profiled_names,
            hashed_names=filter_stored(request.hashed_names),
        )


class PartitionedTable(Table):
    """The concatenation of `parts`, each a table and its partition values, with the columns they all share.

    Attributes:
        row_counts_by_file: The number of rows that the latest scan read from each file.
    """

    has_header = True

    def __init__(self, name: str, parts: Sequence[tuple[Table, Mapping[str, str]]]) -> None:
        first_table, _ = parts[0]
        super().__init__(name, first_table.context)
        all_parts = [_Part(table, detect_header(table), partition) for table, partition in parts]
        # Spark writes parts that contain only a header.
        self._parts = [part for part in all_parts if part.has_data_rows] or all_parts
        self._column_names = _find_shared_columns(self._parts)
        self.row_counts_by_file: Counter[str] = Counter()

    @override
    def format_location(self, line_number: int) -> str:
        part_index, part_line_number = divmod(line_number, _LINES_PER_PART)
        return self._parts[part_index].table.format_location(part_line_number)

    @override
    def iter_rows(self) -> Iterator[Row]:
        yield Row(0, self._column_names)
        for part_index, part in enumerate(self._parts):
            for row in part.table.iter_non_blank_rows():
                if row.line_number > part.header.line_number:
                    yield self._convert_row(part_index, row)

    @override
    def read_rows(self, line_numbers: Collection[int]) -> list[Row]:
        line_numbers_by_part = defaultdict[int, set[int]](set)
        for line_number in line_numbers:
            part_index, part_line_number = divmod(line_number, _LINES_PER_PART)
            line_numbers_by_part[part_index].add(part_line_number)
        return [
            self._convert_row(part_index, row)
            for part_index in sorted(line_numbers_by_part)
            for row in self._parts[part_index].table.read_rows(line_numbers_by_part[part_index])
        ]

    @override
    def iter_batches(self, request: ColumnRequest) -> Iterator[Batch]:
        self.row_counts_by_file.clear()
        for part_index, part in enumerate(self._parts):
            for batch in part.table.iter_batches(part.build_request(request)):
                self.row_counts_by_file[part.table.name] += len(batch)
                yield self._convert_batch(part_index, batch)

    def _convert_row(self, part_index: int, row: Row) -> Row:
        """Return a part's `row` with the whole table's columns and line number."""
        part = self._parts[part_index]
        cell_by_name = {**part.partition, **dict(zip(part.header.names, row.cells, strict=False))}
        cells = [cell_by_name.get(name, "") for name in self._column_names]
        return Row(part_index * _LINES_PER_PART + row.line_number, cells)

    def _convert_batch(self, part_index: int, batch: Batch) -> Batch:
        """Return a part's `batch` with the partition columns and the whole table's line numbers."""
        partition_text = {
            name: Column([value], np.zeros(len(batch), np.int64))
            for name, value in self._parts[part_index].partition.items()
        }
        partition_numbers = {name: to_number_column(column) for name, column in partition_text.items()}
        return Batch(
            partition_text | batch.text_columns,
            partition_numbers | batch.number_columns,
            batch.counts,
            batch.line_numbers + part_index * _LINES_PER_PART,
        )


def _find_shared_columns(parts: Sequence[_Part]) -> list[str]:
    """Return the columns that all `parts` have. Raise if a column with a recognised name is not shared."""
    shared_names = set.intersection(*(set(part.column_names) for part in parts))
    for part in parts:
        unshared_names = [
            name for name in part.column_names if name not in shared_names and names.is_known(name)
        ]
        if unshared_names:
            message = f"this part has the columns {format_values(unshared_names)}, which another part lacks."
            raise InputError(part.table.name, message, "Save every part with the same columns.")
    return [name for name in parts[0].column_names if name in shared_names]
