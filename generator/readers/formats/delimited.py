"""CSV and other delimited text, streamed in constant memory."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import override

import numpy as np
import pyarrow as pa

from ...data.arrays import BoolArray, IntArray
from ...data.column import Column
from ...errors import InputError
from ...workers import map_in_threads
from ..cells import normalize_spelling, trim_cell
from ..context import ReadContext
from ..limits import MAX_LINE_LENGTH, MAX_PRINTOUT_LENGTH
from .arrow import convert_arrow_array
from .batch import Batch, Cells, concatenate_batches, to_text_column
from .dialect import TEXT_TYPE, Dialect, skip_lines
from .printout_table import iter_printout_tables
from .printouts import strip_code_fences
from .stream import BLOCK_SIZE, PREVIEW_BLOCK_SIZE, TextStream
from .table import ColumnRequest, Row, RowUnit, Table

_LOOKUP_BLOCK_SIZE = 100_000
# Each column has a fixed cost per block, so the block grows by BLOCK_SIZE for this many number columns.
_NUMBER_COLUMNS_PER_BLOCK_SIZE = 60
_MAX_BLOCK_SIZE_FACTOR = 20
# The number of characters at the end of a block that are searched for a closing code fence.
_FENCE_SEARCH_LENGTH = 20


@dataclass(frozen=True)
class _Block:
    """The `text` of complete rows, and the line number at which it starts."""

    first_line_number: int
    text: str


@dataclass(frozen=True)
class _ParsedColumns:
    """The requested columns of the rows that have the header's width, and the indices of the other rows."""

    cells_by_index: Mapping[int, Cells]
    ragged_row_indices: list[int]

    def get_text_column(self, column_index: int) -> Column:
        return to_text_column(self.cells_by_index[column_index])


class DelimitedTable(Table):
    """The text in `stream`, split by `dialect`."""

    row_unit = RowUnit.LINE

    def __init__(self, stream: TextStream, dialect: Dialect, context: ReadContext) -> None:
        super().__init__(stream.name, context)
        self._stream = stream
        self._dialect = dialect

    @override
    def iter_rows(self) -> Iterator[Row]:
        for block in self._iter_blocks(PREVIEW_BLOCK_SIZE):
            yield from self._parse_rows(block)

    @override
    def read_rows(self, line_numbers: Collection[int]) -> list[Row]:
        rows = []
        for block in self._iter_blocks(_LOOKUP_BLOCK_SIZE):
            end_line_number = block.first_line_number + block.text.count("\n")
            if any(block.first_line_number <= line_number < end_line_number for line_number in line_numbers):
                rows += [row for row in self._parse_rows(block) if row.line_number in line_numbers]
        return rows

    @override
    def iter_alternative_tables(self) -> Iterator[Table]:
        if self._stream.path.stat().st_size >= MAX_PRINTOUT_LENGTH:
            return
        yield from iter_printout_tables(self._stream.read_text(), self.name, self.context)

    @override
    def iter_batches(self, request: ColumnRequest) -> Iterator[Batch]:
        body_line_numbers = (
            row.line_number for row in self.head if row.line_number > request.header.line_number
        )
        size_factor = 1 + len(request.number_names) // _NUMBER_COLUMNS_PER_BLOCK_SIZE
        block_size = BLOCK_SIZE * min(size_factor, _MAX_BLOCK_SIZE_FACTOR)
        blocks = self._iter_blocks(block_size, start_line_number=next(body_line_numbers, 1))
        for batch, irregular_rows in map_in_threads(partial(self._parse_block, request), blocks):
            if irregular_rows:
                batch = concatenate_batches([batch, self._build_validated_batch(irregular_rows, request)])
                batch = batch[np.argsort(batch.line_numbers, kind="stable")]
            yield batch

    def _iter_blocks(self, block_size: int, start_line_number: int = 1) -> Iterator[_Block]:
        """Yield blocks of complete rows from `start_line_number` on. An unclosed quote raises InputError."""
        line_number = 1
        # The text of a row whose quoted cell continues in the next block.
        remainder = ""
        for text in self._stream.iter_blocks(block_size):
            if line_number == 1 or "```" in text[-_FENCE_SEARCH_LENGTH:]:
                text = strip_code_fences(text)
            if not text.endswith("\n"):
                text += "\n"
            text = remainder + self._dialect.replace_gaps(text)
            complete_rows, remainder = self._dialect.split_complete_rows(text)
            skipped_line_count = max(start_line_number - line_number, 0)
            body = skip_lines(complete_rows, skipped_line_count)
            if body and not body.isspace():
                yield _Block(line_number + skipped_line_count, body)
            line_number += complete_rows.count("\n")
            if len(remainder) > MAX_LINE_LENGTH:
                break
        if remainder:
            raise InputError(
                self.format_location(line_number),
                "a double quote opens in this row and is not closed at the end of a cell.",
                'Close it, and double any quote inside a cell: "a ""b"" c". '
                "If the file is truncated, save it again.",
            )

    def _parse_rows(self, block: _Block) -> Iterator[Row]:
        """Return the rows of `block`, without its empty lines."""
        text, line_offsets = self._dialect.remove_empty_lines(block.text)
        line_numbers = block.first_line_number + line_offsets
        return map(Row, line_numbers.tolist(), self._dialect.parse_rows(text), strict=True)

    def _parse_block(self, request: ColumnRequest, block: _Block) -> tuple[Batch, list[Row]]:
        """Return the regular rows of `block` as a batch, and the irregular rows, which need validation."""
        text, columns, line_offsets = self._parse_non_empty_lines(request, block.text)
        line_numbers = block.first_line_number + line_offsets
        is_regular = np.ones(len(line_numbers), dtype=bool)
        is_regular[columns.ragged_row_indices] = False
        parsed_line_numbers = line_numbers[is_regular] if columns.ragged_row_indices else line_numbers
        batch = request.build_batch(columns.cells_by_index, parsed_line_numbers)
        needs_validation = _mask_suspect_rows(columns, request)
        if not (columns.ragged_row_indices or needs_validation.any()):
            return batch, []

        # `needs_validation` has an entry only for the rows that are not ragged.
        is_regular[is_regular] = ~needs_validation
        irregular_text = "".join(compress(self._dialect.split_rows(text), ~is_regular))
        irregular_rows = map(
            Row, line_numbers[~is_regular].tolist(), self._dialect.parse_rows(irregular_text), strict=True
        )
        return batch[~needs_validation], list(irregular_rows)

    def _parse_non_empty_lines(
        self, request: ColumnRequest, text: str
    ) -> tuple[str, _ParsedColumns, IntArray]:
        """Return `text` without its empty lines, its columns, and each row's line offset in `text`."""
        columns = self._parse_columns(request, text)
        probe_column = columns.get_text_column(_get_probe_index(request))
        # pyarrow parses an empty line as a row of empty cells, so the text is searched only if there is one.
        if "" in probe_column.values and "\n\n" in f"\n{text}":
            text, line_offsets = self._dialect.remove_empty_lines(text)
            return text, self._parse_columns(request, text), line_offsets
        row_count = len(probe_column.codes) + len(columns.ragged_row_indices)
        has_multiline_rows = '"' in text and row_count != text.count("\n")
        if has_multiline_rows:
            _, line_offsets = self._dialect.remove_empty_lines(text)
            return text, columns, line_offsets
        return text, columns, np.arange(row_count)

    def _parse_columns(self, request: ColumnRequest, text: str) -> _ParsedColumns:
        """Return the requested columns of `text`. Numbers that pyarrow rejects, such as 85%, stay text."""
        for decimal_mark in (".", ","):
            with suppress(pa.ArrowInvalid):
                return self._parse_typed_columns(request, text, pa.float64(), decimal_mark)
        return self._parse_typed_columns(request, text, TEXT_TYPE, ".")

    def _parse_typed_columns(
        self, request: ColumnRequest, text: str, number_type: pa.DataType, decimal_mark: str
    ) -> _ParsedColumns:
        """Return the requested columns of `text`, with the number columns parsed as `number_type`."""
        hashed_indices = request.get_indices(*request.hashed_names)
        text_indices = request.get_indices(*request.text_names, *request.profiled_names)
        type_by_index = {
            **dict.fromkeys(request.get_indices(*request.number_names), number_type),
            **dict.fromkeys(hashed_indices, pa.string()),
            **dict.fromkeys([*text_indices, *_get_unnamed_indices(request)], TEXT_TYPE),
        }
        arrays, ragged_rows = self._dialect.parse_columns(
            text, request.header.width, type_by_index, decimal_mark
        )
        # Ids are hashed directly in their Arrow buffers.
        cells_by_index = {
            index: array if index in hashed_indices else convert_arrow_array(array)
            for index, array in arrays.items()
        }
        return _ParsedColumns(cells_by_index, [row.number - 1 for row in ragged_rows])


def _get_probe_index(request: ColumnRequest) -> int:
    """Return the index of the text column that is used to detect blank rows and repeated headers."""
    text_names = request.text_names or request.profiled_names
    return request.index_by_name[text_names[0]]


def _get_unnamed_indices(request: ColumnRequest) -> range:
    """Return the indices of the trailing columns that the rows have but the header does not name."""
    return range(len(request.header.names), request.header.width)


def _mask_suspect_rows(columns: _ParsedColumns, request: ColumnRequest) -> BoolArray:
    """Return the mask of the rows that may be blank or a repeated header, or that fill an unnamed column."""
    suspect_values = {
        "",
        *map(str.casefold, request.text_names),
        *map(normalize_spelling, request.text_names),
    }
    probe_column = columns.get_text_column(_get_probe_index(request))
    is_suspect = probe_column.mask_matching(lambda cell: trim_cell(cell).casefold() in suspect_values)
    for index in _get_unnamed_indices(request):
        is_suspect |= columns.get_text_column(index).mask_matching(trim_cell)
    return is_suspect
