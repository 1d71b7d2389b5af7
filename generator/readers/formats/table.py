"""The format-independent interface to a table of cells."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import batched, islice, takewhile
from typing import NamedTuple

import numpy as np

from ...data.arrays import IntArray
from ...errors import InputError, format_values
from ..cells import normalize_spelling, trim_cell
from ..context import ReadContext
from .batch import Batch, Cells, to_number_column, to_text_column
from .fingerprints import compute_fingerprints

_BATCH_ROW_COUNT = 50_000
_MAX_HEAD_ROWS = 300
# The head of a wide table ends at this number of cells, once it has `_MIN_HEAD_ROWS`.
_MAX_HEAD_CELLS = 20_000
_MIN_HEAD_ROWS = 11


class RowUnit(StrEnum):
    """The word for a table's rows in an error message."""

    ROW = "row"
    LINE = "line"
    RECORD = "record"


class Row(NamedTuple):
    """The cells of one row. `line_number` starts at 1, and is 0 for a header that the format supplies."""

    line_number: int
    cells: Sequence[str]


@dataclass(frozen=True)
class Header:
    """The column `names` and their line number. `width` is the usual number of cells in a row."""

    names: tuple[str, ...]
    line_number: int
    width: int


@dataclass(frozen=True)
class ColumnRequest:
    """The columns to read from a table.

    Attributes:
        header: The table's header.
        text_names: The columns to read as text.
        number_names: The columns to read as numbers.
        is_ordered: Whether each row must stay separate and in order.
        profiled_names: Further columns to read as text, only to count their values.
        hashed_names: Columns to read as numeric fingerprints, only to detect duplicates.
    """

    header: Header
    text_names: tuple[str, ...]
    number_names: tuple[str, ...] = ()
    is_ordered: bool = False
    profiled_names: tuple[str, ...] = ()
    hashed_names: tuple[str, ...] = ()

    @property
    def can_merge_rows(self) -> bool:
        """Whether equal rows may be returned as one row with a count."""
        return not (self.is_ordered or self.number_names)

    @cached_property
    def index_by_name(self) -> dict[str, int]:
        """The index of each column of the header."""
        return {name: index for index, name in enumerate(self.header.names)}

    @property
    def column_indices(self) -> list[int]:
        """The indices of all requested columns, without duplicates."""
        indices = self.get_indices(
            *self.text_names, *self.profiled_names, *self.number_names, *self.hashed_names
        )
        return list(dict.fromkeys(indices))

    def get_indices(self, *names: str) -> list[int]:
        """Return the column index of each of `names`."""
        return [self.index_by_name[name] for name in names]

    @cached_property
    def _normalized_names(self) -> set[str]:
        """The normalized names of the text and number columns, except numbers, which could be data."""
        return {
            normalize_spelling(name)
            for name in (*self.text_names, *self.number_names)
            if not re.fullmatch(r"#?\d+", name)
        }

    def is_header(self, cells: Iterable[str]) -> bool:
        """Return whether `cells` include the names of all text and number columns, in any order."""
        if not self._normalized_names:
            return False
        return self._normalized_names.issubset(map(normalize_spelling, cells))

    def build_batch(self, cells_by_index: Mapping[int, Cells], line_numbers: IntArray) -> Batch:
        """Return a batch of the requested columns, whose raw cells are in `cells_by_index`."""

        def get_cells(name: str) -> Cells:
            return cells_by_index[self.index_by_name[name]]

        text_names = (*self.text_names, *self.profiled_names)
        text_columns = {name: to_text_column(get_cells(name)) for name in text_names}
        number_columns = {name: to_number_column(get_cells(name)) for name in self.number_names}
        number_columns |= {name: compute_fingerprints(get_cells(name)) for name in self.hashed_names}
        return Batch(text_columns, number_columns, np.ones(len(line_numbers), dtype=np.int64), line_numbers)


class Table(ABC):
    """A table of text cells that can be read more than once.

    Attributes:
        name: The file name as the user typed it, for error messages.
        context: The context of the read.
        row_unit: The word for a row in error messages.
        has_header: Whether the first row is a header, or None if the format does not specify it.
    """

    row_unit = RowUnit.ROW
    has_header: bool | None = None

    def __init__(self, name: str, context: ReadContext) -> None:
        self.name = name
        self.context = context

    @abstractmethod
    def iter_rows(self) -> Iterator[Row]:
        """Yield every row, starting with the first."""

    def iter_non_blank_rows(self) -> Iterator[Row]:
        """Yield the rows that are not blank, with their cells trimmed."""
        for line_number, raw_cells in self.iter_rows():
            cells = [trim_cell(cell) for cell in raw_cells]
            if any(cells):
                yield Row(line_number, cells)

    @cached_property
    def head(self) -> list[Row]:
        """The first non-blank rows, enough to detect the table's layout."""
        rows = []
        cell_count = 0
        for row in islice(self.iter_non_blank_rows(), _MAX_HEAD_ROWS):
            rows.append(row)
            cell_count += len(row.cells)
            if cell_count > _MAX_HEAD_CELLS and len(rows) >= _MIN_HEAD_ROWS:
                break
        return rows

    def format_location(self, line_number: int) -> str:
        """Return the location of a row for an error message, such as `results.csv, line 3`."""
        return format_row_location(self.name, self.row_unit, line_number)

    def read_rows(self, line_numbers: Collection[int]) -> list[Row]:
        """Return the rows at `line_numbers`, in table order."""
        last_line_number = max(line_numbers)
        leading_rows = takewhile(lambda row: row.line_number <= last_line_number, self.iter_rows())
        return [row for row in leading_rows if row.line_number in line_numbers]

    def iter_alternative_tables(self) -> Iterator[Table]:
        """Yield the same text split into cells in other ways, since a printout has no fixed layout."""
        yield from ()

    def can_hide_errors(self) -> bool:
        """Return whether a cell that reads as empty may contain an error or an uncalculated formula."""
        return False

    def iter_batches(self, request: ColumnRequest) -> Iterator[Batch]:
        """Yield the columns in `request` for all rows after its header."""
        body_rows = (row for row in self.iter_rows() if row.line_number > request.header.line_number)
        for rows in batched(body_rows, _BATCH_ROW_COUNT, strict=False):
            yield self._build_validated_batch(rows, request)

    def _build_validated_batch(self, rows: Sequence[Row], request: ColumnRequest) -> Batch:
        """Return `rows` as a batch, without blank rows and repeated headers. A ragged row raises."""
        sample_rows = [row for row in rows if self._is_sample_row(row, request)]
        cells_by_index = {
            index: [row.cells[index] for row in sample_rows] for index in request.column_indices
        }
        line_numbers = np.array([row.line_number for row in sample_rows], dtype=np.int64)
        return request.build_batch(cells_by_index, line_numbers)

    def _is_sample_row(self, row: Row, request: ColumnRequest) -> bool:
        """Return whether `row` is a sample. A skipped row is recorded in the context's notes."""
        cells = [trim_cell(cell) for cell in row.cells]
        header = request.header
        if not any(cells):
            has_all_columns = len(cells) == len(header.names) > 1
            if not has_all_columns:
                return False
            if self._allows_empty_samples(request):
                return True
            self.context.record_skipped_row("blank_rows", self.format_location(row.line_number))
            return False
        if row.line_number > header.line_number > 0 and request.is_header(cells):
            self._validate_repeated_header(cells, row.line_number, header)
            self.context.record_skipped_row("repeated_header", self.format_location(row.line_number))
            return False
        self._validate_cell_count(cells, row.line_number, request)
        return True

    def _allows_empty_samples(self, request: ColumnRequest) -> bool:
        """Return whether a row of empty cells is a sample: all columns are text, and a label may be empty."""
        options = self.context.options
        allows_empty_labels = bool(options.multilabel) or options.missing == "class"
        return allows_empty_labels and len(request.header.names) == len(request.text_names)

    def _validate_repeated_header(self, cells: Sequence[str], line_number: int, header: Header) -> None:
        """Raise InputError unless each of `cells` is empty or repeats the name of its column."""
        for cell, name in zip(cells, header.names, strict=False):
            if normalize_spelling(cell) not in (normalize_spelling(name), ""):
                raise InputError(
                    self.format_location(line_number),
                    f"the header is repeated with other columns or in another order: {format_values(cells)}.",
                    "Save each table in a separate file, and add --pool.",
                )

    def _validate_cell_count(self, cells: Sequence[str], line_number: int, request: ColumnRequest) -> None:
        """Raise InputError if a row has fewer `cells` than the header, or extra cells that matter."""
        header = request.header
        column_count = len(header.names)
        if len(cells) == column_count:
            return
        if len(cells) < column_count:
            raise InputError(
                self.format_location(line_number),
                f"the row has {len(cells)} of the header's {column_count} cells, so it may be truncated.",
                "Complete or delete the row, or save the file again.",
            )
        # An extra empty cell is harmless, unless it could be the last column, shifted by an extra separator.
        is_last_column_read = header.names[-1] in (*request.text_names, *request.number_names)
        allows_extra_empty_cells = len(cells) == header.width or is_last_column_read
        if any(cells[column_count:]) or not allows_extra_empty_cells:
            raise InputError(
                self.format_location(line_number),
                f"the row has {len(cells)} cells, but the header has {column_count}.",
                "Put double quotes around any text that contains the separator, or name the extra column.",
            )


def format_row_location(table_name: str, row_unit: RowUnit, line_number: int) -> str:
    """Return the location of a row for an error message, such as `results.csv, line 3`."""
    return f"{table_name}, {row_unit} {line_number}"
