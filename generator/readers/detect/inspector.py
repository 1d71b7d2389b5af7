"""Queries on the names and values of a table's columns.

The first rows can only rule a role out. A query that they leave undecided is answered from the whole table.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from ...errors import InputError, quote_value, suggest_choice
from .. import names
from ..cells import is_fraction, is_number, normalize_spelling, parse_label, trim_cell
from ..formats.batch import Batch, to_text_column
from ..formats.scan import MAX_PROFILED_VALUES, ColumnProfile, scan_table
from ..formats.table import ColumnRequest, Header, Table
from ..limits import MAX_CLASSES, build_class_limit_error

_MAX_PROFILED_COLUMNS = 300
_MAX_HASHED_COLUMNS = 6
_MAX_RECORDED_VALUES = 2 * MAX_CLASSES + 1
_NUMERIC_SAMPLE_SIZE = 12


class ColumnInspector:
    """Answers queries about the columns of `table`, and reads its rows.

    Attributes:
        names: The column names.
        values: The distinct non-empty values seen so far in each column.
        skipped_values: For each label column, the values that mark a non-data row.
        profile: The result of the first full scan. None until `read_rows` is called.
    """

    def __init__(
        self, table: Table, header: Header, skipped_values: Mapping[str, set[str]] = frozendict()
    ) -> None:
        self.table = table
        self.header = header
        self.names = header.names
        self.skipped_values = skipped_values
        self.options = table.context.options
        self.profile: ColumnProfile | None = None
        self._index_by_name = {name: index for index, name in enumerate(self.names)}
        self._head_rows = self._collect_head_rows()
        self._combination_cache: dict[tuple[str, ...], Batch] = {}
        self.values = {
            name: {cells[index] for cells in self._head_rows} - {""}
            for name, index in self._index_by_name.items()
        }

    def _collect_head_rows(self) -> list[Sequence[str]]:
        """Return the cells of the complete data rows in the table's head."""
        header_spellings = set(map(normalize_spelling, self.names))
        return [
            cells
            for line_number, cells in self.table.head
            if line_number > self.header.line_number
            and len(cells) >= len(self.names)
            and not _is_repeated_header(cells, header_spellings)
            and not self._has_skipped_value(cells)
        ]

    def _has_skipped_value(self, cells: Sequence[str]) -> bool:
        return any(
            parse_label(cells[self._index_by_name[name]]) in values
            for name, values in self.skipped_values.items()
        )

    def resolve_name(self, requested_name: str) -> str:
        """Return the one column that matches `requested_name`, ignoring case and spacing if necessary."""
        if requested_name in self._index_by_name:
            return requested_name
        normalized_name = names.normalize_name(requested_name)
        matches = [name for name in self.names if names.normalize_name(name) == normalized_name]
        if len(matches) != 1:
            message = f"there is no column {quote_value(requested_name)}."
            raise InputError(self.table.name, message, suggest_choice(requested_name, self.names))
        return matches[0]

    def read_rows(self, request: ColumnRequest, label_names: Sequence[str] = ()) -> Batch:
        """Return the columns in `request`. The first call also profiles the other columns.

        The first scan stops early if a column in `label_names` has too many values. A later scan raises.
        """
        if self.profile is None:
            request = self._add_profiled_columns(request)
        batch, profile = scan_table(self.table, request, label_names, self.skipped_values)
        if self.profile is None:
            self.profile = profile
            self._record_scan(batch, profile)
        elif not profile.is_complete:
            raise build_class_limit_error(self.table.name)
        return batch

    def _add_profiled_columns(self, request: ColumnRequest) -> ColumnRequest:
        """Return `request` with the other low-cardinality columns profiled and the id columns hashed."""
        requested_names = {*request.text_names, *request.number_names}
        other_names = [name for name in self.names if name not in requested_names]
        profiled_names = [name for name in other_names if self.has_low_cardinality(name)]
        # Recognised names come first, in case the table is too wide to profile every column.
        profiled_names.sort(key=lambda name: not names.is_known(name))
        hashed_names = []
        if request.text_names:
            hashed_names = [
                name for name in other_names if names.is_id(name) and not self.has_low_cardinality(name)
            ]
        elif not profiled_names:
            # A scan needs at least one column.
            profiled_names = other_names[:1]
        return replace(
            request,
            profiled_names=tuple(profiled_names[:_MAX_PROFILED_COLUMNS]),
            hashed_names=tuple(hashed_names[:_MAX_HASHED_COLUMNS]),
        )

    def _record_scan(self, batch: Batch, profile: ColumnProfile) -> None:
        """Add the values from a full scan to `values`."""
        for name, value_counts in profile.value_counts.items():
            self._record_values(name, value_counts)
        for name, column in batch.text_columns.items():
            self._record_values(name, column.list_used_values())
        for name, numbers in batch.number_columns.items():
            # One fractional value is enough for `is_continuous`.
            fractional_values = numbers[numbers % 1 > 0]
            self.values[name] |= set(map(str, fractional_values[:1].tolist()))

    def _record_values(self, name: str, values: Iterable[str]) -> None:
        self.values[name] |= set(map(trim_cell, islice(values, _MAX_RECORDED_VALUES))) - {""}

    def has_low_cardinality(self, name: str) -> bool:
        """Return whether column `name` has few enough distinct values to be a flag, setting or group."""
        return len(self.values[name]) <= MAX_PROFILED_VALUES

    def has_multiple_values(self, name: str) -> bool:
        """Return whether column `name` has at least two distinct non-empty values."""
        return len(self.values[name]) > 1

    def collect_labels(self, name: str) -> set[str]:
        """Return the values of column `name` as labels with normalised spelling."""
        return {normalize_spelling(parse_label(value)) for value in self.values[name]}

    def is_numeric(self, name: str) -> bool:
        """Return whether most of a sample of column `name`'s values are numbers.

        A majority suffices, so that one invalid cell is reported instead of hiding the column.
        """
        values = sorted(self.values[name])
        step = len(values) // _NUMERIC_SAMPLE_SIZE + 1
        sampled_values = values[::step]
        return sum(map(is_number, sampled_values)) * 2 > len(sampled_values)

    def is_continuous(self, name: str) -> bool:
        """Return whether column `name` is numeric and has a value that is not an integer."""
        if not self.is_numeric(name):
            return False
        return any(is_fraction(value) for value in self.values[name] if not value.isdecimal())

    @property
    def is_head_complete(self) -> bool:
        """Whether the table's head has all data rows that are known so far."""
        return self.profile is None or self.profile.row_count <= len(self._head_rows)

    def build_head_batch(self, column_names: Iterable[str]) -> Batch:
        """Return the columns `column_names` of the table's head, as text and in order."""
        text_columns = {
            name: to_text_column([cells[self._index_by_name[name]] for cells in self._head_rows])
            for name in column_names
        }
        row_count = len(self._head_rows)
        return Batch(text_columns, {}, np.ones(row_count, np.int64), np.arange(row_count))

    def _count_head_combinations(self, *column_names: str) -> Batch:
        """Return the same as `count_combinations`, for the table's head only."""
        return self.build_head_batch(column_names).merge_equal_rows()

    def count_combinations(self, *column_names: str) -> Batch:
        """Return one counted row for each combination of values in `column_names`. May scan the table."""
        if self.is_head_complete:
            return self._count_head_combinations(*column_names)
        if column_names not in self._combination_cache:
            request = ColumnRequest(self.header, column_names)
            batch, _ = scan_table(self.table, request, skipped_values=self.skipped_values)
            trimmed_columns = {
                name: column.rename_values(map(trim_cell, column.values))
                for name, column in batch.text_columns.items()
            }
            trimmed_batch = batch.with_text_columns(trimmed_columns)
            self._combination_cache[column_names] = trimmed_batch.merge_equal_rows()
        return self._combination_cache[column_names]

    def tabulate_combinations(self, *column_names: str) -> dict[tuple[str, ...], int]:
        """Return `count_combinations` as a dictionary. Only for columns with low cardinality."""
        batch = self.count_combinations(*column_names)
        return {
            tuple(batch.text_columns[name].get_value(row_index) for name in column_names): row_count
            for row_index, row_count in enumerate(batch.counts.tolist())
        }

    def is_determined_by(self, name: str, key_names: Sequence[str]) -> bool:
        """Return whether rows that are equal in the columns `key_names` are also equal in column `name`."""
        if not _has_unique_keys(self._count_head_combinations(*key_names, name), key_names):
            return False
        return _has_unique_keys(self.count_combinations(*key_names, name), key_names)

    def has_distinct_combinations(self, column_names: Sequence[str], max_copies: int = 1) -> bool:
        """Return whether at most `max_copies` rows are equal in all the columns `column_names`."""
        if self._count_head_combinations(*column_names).counts.max(initial=0) > max_copies:
            return False
        return bool(self.count_combinations(*column_names).counts.max(initial=0) <= max_copies)

    def is_one_to_one(self, first_name: str, second_name: str) -> bool:
        """Return whether the values of two columns correspond one to one, as class names and codes do."""
        return self.is_determined_by(second_name, [first_name]) and self.is_determined_by(
            first_name, [second_name]
        )

    def has_duplicates(self, name: str) -> bool:
        """Return whether a non-empty value occurs twice in column `name`. A hashed column is sampled."""
        if _has_duplicate_values(self._count_head_combinations(name), name):
            return True
        id_sample = self.profile.id_samples.get(name) if self.profile else None
        if id_sample is not None and not id_sample.has_duplicates:
            return False
        return _has_duplicate_values(self.count_combinations(name), name)


def _is_repeated_header(cells: Sequence[str], header_spellings: set[str]) -> bool:
    return (
        normalize_spelling(cells[0]) in header_spellings
        and set(map(normalize_spelling, cells)) - {""} <= header_spellings
        and len(set(cells)) == len(cells) > 1
    )


def _has_unique_keys(combinations: Batch, key_names: Sequence[str]) -> bool:
    return len(combinations) == len(combinations.select_columns(key_names).merge_equal_rows())


def _has_duplicate_values(combinations: Batch, name: str) -> bool:
    is_empty = combinations.text_columns[name].mask_values([""])
    return bool((combinations.counts[~is_empty] > 1).any())
