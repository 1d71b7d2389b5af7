"""Tables with one JSON object per sample: JSON Lines, or an array of records."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import NamedTuple, cast, override

import numpy as np

from ...errors import InputError
from ..cells import format_cell
from ..context import ReadContext
from ..limits import MAX_CLASSES, MAX_COLUMNS
from .batch import Batch
from .json_parser import SUPPORTED_SHAPES_HINT, JsonArray, JsonObject, parse_json
from .stream import BLOCK_SIZE, PREVIEW_BLOCK_SIZE, TextStream
from .table import ColumnRequest, Row, RowUnit, Table, format_row_location

# An object with more distinct keys is a map from data, such as tokens, and further keys add no columns.
_MAX_INNER_KEYS = MAX_CLASSES
# With more keys, counting each one in the text is slower than parsing it.
_MAX_COUNTED_KEYS = 30
_KEY_SEARCH_BLOCK_SIZE = 200_000


@dataclass(frozen=True)
class _RecordChunk:
    """Consecutive `records`, and the line number of each."""

    line_numbers: Sequence[int]
    records: list[JsonObject]


class _KeyPath(NamedTuple):
    """The location of a column in a record: a `key`, and an `inner_key` if its value is an object."""

    key: str
    inner_key: str | None = None

    @property
    def column_name(self) -> str:
        return self.key if self.inner_key is None else f"{self.key}.{self.inner_key}"


class _KeyIndex:
    """The `paths` of the columns of the input `name`, in order of first occurrence."""

    def __init__(self, name: str) -> None:
        self.paths: dict[_KeyPath, None] = {}
        self._name = name
        self._inner_key_counts = Counter[str]()

    def add_records(self, records: Sequence[JsonObject]) -> None:
        """Add the paths in `records`. Raise InputError if there are then more than `MAX_COLUMNS`."""
        # Records with the same keys and no nested object, the usual case, are represented by one of them.
        if dict not in set(map(type, chain.from_iterable(map(dict.values, records)))):
            records = list(dict(zip(map(tuple, records), records, strict=True)).values())
        for key, inner_key in dict.fromkeys(chain.from_iterable(map(_iter_key_paths, records))):
            path = _KeyPath(key, inner_key)
            if path not in self.paths and self._inner_key_counts[key] < _MAX_INNER_KEYS:
                self.paths[path] = None
                self._inner_key_counts[key] += 1
        if len(self.paths) > MAX_COLUMNS:
            message = f"the number of distinct keys exceeds the limit of {MAX_COLUMNS:,} columns."
            raise InputError(self._name, message, "Save the same keys in every record.")

    def has_all_keys(self, text: str) -> bool:
        """Return True if substring counts show that the JSON `text` has no new key."""
        keys = {key for path in self.paths for key in path if key is not None}
        if len(keys) > _MAX_COUNTED_KEYS or '" :' in text:
            return False
        known_key_count = sum(text.count(f"{json.dumps(key, ensure_ascii=False)}:") for key in keys)
        return bool(keys) and known_key_count == text.count('":')


class _RecordsTable(Table):
    """A table with a column for each of `key_paths`.

    `read_chunks` returns the records in chunks of about the given number of characters.
    """

    has_header = True

    def __init__(
        self,
        name: str,
        context: ReadContext,
        row_unit: RowUnit,
        key_paths: Sequence[_KeyPath],
        read_chunks: Callable[[int], Iterable[_RecordChunk]],
    ) -> None:
        super().__init__(name, context)
        self.row_unit = row_unit
        self._read_chunks = read_chunks
        self._key_paths = key_paths

    @override
    def iter_rows(self) -> Iterator[Row]:
        yield Row(0, [path.column_name for path in self._key_paths])
        for chunk in self._read_chunks(PREVIEW_BLOCK_SIZE):
            for line_number, record in zip(chunk.line_numbers, chunk.records, strict=True):
                cells = [format_cell(_extract_values([record], path)[0]) for path in self._key_paths]
                yield Row(line_number, cells)

    @override
    def iter_batches(self, request: ColumnRequest) -> Iterator[Batch]:
        column_indices = request.column_indices
        for chunk in self._read_chunks(BLOCK_SIZE):
            cells_by_index = {
                index: _extract_values(chunk.records, self._key_paths[index]) for index in column_indices
            }
            yield request.build_batch(cells_by_index, np.array(chunk.line_numbers, np.int64))


def open_json_lines(stream: TextStream, context: ReadContext) -> Table:
    """Return the table that has a row for each line of `stream`, which is read on demand."""
    return _RecordsTable(
        stream.name,
        context,
        RowUnit.LINE,
        _collect_line_key_paths(stream),
        partial(_iter_line_chunks, stream),
    )


def build_records_table(values: JsonArray, name: str, context: ReadContext) -> Table:
    """Return the table that has a row for each of `values`, which must all be objects."""
    chunk = _build_chunk(values, range(1, len(values) + 1), name, RowUnit.RECORD)
    key_index = _KeyIndex(name)
    key_index.add_records(chunk.records)
    return _RecordsTable(name, context, RowUnit.RECORD, list(key_index.paths), lambda block_size: [chunk])


def _collect_line_key_paths(stream: TextStream) -> list[_KeyPath]:
    """Return the path of each column of the JSON Lines in `stream`, whichever line first has it."""
    key_index = _KeyIndex(stream.name)
    first_line_number = 1
    for block in stream.iter_blocks(_KEY_SEARCH_BLOCK_SIZE):
        if not key_index.has_all_keys(block):
            lines = block.removesuffix("\n").split("\n")
            key_index.add_records(_parse_lines(lines, first_line_number, stream.name).records)
        first_line_number += block.count("\n")
    return list(key_index.paths)


def _iter_key_paths(record: JsonObject) -> Iterator[tuple[str, str | None]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from ((key, inner_key) for inner_key in value)
        else:
            yield key, None


def _extract_values(records: list[JsonObject], path: _KeyPath) -> JsonArray:
    """Return the value at `path` in each of `records`, or None where it is absent."""
    key, inner_key = path
    values = [record.get(key) for record in records]
    if inner_key is None:
        return values
    return [value.get(inner_key) if isinstance(value, dict) else None for value in values]


def _iter_line_chunks(stream: TextStream, block_size: int) -> Iterator[_RecordChunk]:
    first_line_number = 1
    for block in stream.iter_blocks(block_size):
        lines = block.removesuffix("\n").split("\n")
        yield _parse_lines(lines, first_line_number, stream.name)
        first_line_number += len(lines)


def _parse_lines(lines: list[str], first_line_number: int, name: str) -> _RecordChunk:
    """Return the record on each of `lines`, skipping blank lines and code fences."""
    values: JsonArray
    try:
        # One call for the block is several times faster than one call per line.
        values = json.loads(f"[{','.join(lines)}]")
    except ValueError, RecursionError:
        values = []
    if len(values) == len(lines):
        line_numbers = range(first_line_number, first_line_number + len(lines))
        return _build_chunk(values, line_numbers, name, RowUnit.LINE)

    line_by_number = {
        line_number: line
        for line_number, line in enumerate(lines, first_line_number)
        if line.strip() and not line.startswith("```")
    }
    values = [parse_json(line, name, line_number) for line_number, line in line_by_number.items()]
    return _build_chunk(values, list(line_by_number), name, RowUnit.LINE)


def _build_chunk(
    values: JsonArray, line_numbers: Sequence[int], name: str, row_unit: RowUnit
) -> _RecordChunk:
    """Return `values` as a chunk of records. Raise InputError for the first one that is not an object."""
    # Collecting the types is much faster than an `isinstance` call per value.
    if not set(map(type, values)) <= {dict}:
        invalid_index = next(index for index, value in enumerate(values) if not isinstance(value, dict))
        location = format_row_location(name, row_unit, line_numbers[invalid_index])
        raise InputError(location, "expected a JSON object, like the other records.", SUPPORTED_SHAPES_HINT)
    return _RecordChunk(line_numbers, cast(list[JsonObject], values))
