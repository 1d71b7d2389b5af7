"""Tables whose cells are in memory, by row or by column."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import override

import numpy as np

from ...data.arrays import IntArray
from ...data.column import Column
from ..cells import format_cell
from ..context import ReadContext
from .batch import Batch, Cells, count_cells
from .table import ColumnRequest, Row, RowUnit, Table


class GridTable(Table):
    """A table made of the rows in `grid`, which may differ in length."""

    def __init__(
        self,
        name: str,
        context: ReadContext,
        grid: Iterable[Sequence[object]],
        row_unit: RowUnit = RowUnit.ROW,
    ) -> None:
        super().__init__(name, context)
        self.row_unit = row_unit
        self._grid = list(grid)

    @override
    def iter_rows(self) -> Iterator[Row]:
        for line_number, cells in enumerate(self._grid, 1):
            yield Row(line_number, [format_cell(cell) for cell in cells])


class ColumnsTable(Table):
    """A table made of named `columns` of equal length. `line_numbers` defaults to 1, 2, 3 and so on."""

    has_header = True

    def __init__(
        self,
        name: str,
        context: ReadContext,
        columns: Mapping[str, Cells],
        line_numbers: IntArray | None = None,
    ) -> None:
        super().__init__(name, context)
        self._column_names = list(columns)
        self._columns = list(columns.values())
        if line_numbers is None:
            line_numbers = np.arange(1, count_cells(self._columns[0]) + 1)
        self._line_numbers = line_numbers

    @override
    def iter_rows(self) -> Iterator[Row]:
        yield Row(0, self._column_names)
        yield from map(self._build_row, range(len(self._line_numbers)))

    @override
    def read_rows(self, line_numbers: Collection[int]) -> list[Row]:
        row_indices = np.flatnonzero(np.isin(self._line_numbers, list(line_numbers)))
        return [self._build_row(row_index) for row_index in row_indices.tolist()]

    @override
    def iter_batches(self, request: ColumnRequest) -> Iterator[Batch]:
        yield request.build_batch(dict(enumerate(self._columns)), self._line_numbers)

    def with_positions(self, name: str, context: ReadContext) -> ColumnsTable:
        """Return a copy in `context` with a further column `name`, which holds each row's position from 0."""
        columns = dict(zip(self._column_names, self._columns, strict=True))
        return ColumnsTable(self.name, context, {**columns, name: np.arange(len(self._line_numbers))})

    def _build_row(self, row_index: int) -> Row:
        cells = [
            column.get_value(row_index) if isinstance(column, Column) else format_cell(column[row_index])
            for column in self._columns
        ]
        return Row(int(self._line_numbers[row_index]), cells)
