"""Bounded samples of a table's rows, on which the value tests run in constant memory.

A large table is sampled once for each of a few key columns, by the hash of the key. Such a sample has either
all rows of a key or none, whatever their order.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from ...data.arrays import BoolArray, FloatArray, IntArray
from ...data.column import Column
from .. import names
from ..cells import parse_label
from ..formats.batch import Batch, concatenate_batches, to_number_column
from ..formats.fingerprints import compute_fingerprints
from ..formats.scan import iter_data_batches
from ..formats.table import ColumnRequest
from .inspector import ColumnInspector
from .schema import ColumnRole, Schema
from .value_tests import combine_codes

MAX_SAMPLED_ROWS = 20_000
_MAX_SAMPLED_COLUMNS = 60
_MAX_SAMPLED_MEASUREMENTS = 4
_MAX_SAMPLED_SCORES = 100
_MAX_KEY_COLUMNS = 8
# A float holds an integer of this many digits exactly.
_MAX_EXACT_DIGITS = 15
_DESIGN_ROLES = (
    ColumnRole.MODEL,
    ColumnRole.TEST_SET,
    ColumnRole.TEST_SET_CANDIDATES,
    ColumnRole.RUN,
    ColumnRole.FOLD,
    ColumnRole.CLUSTERS,
    ColumnRole.STRATUM,
    ColumnRole.BY,
    ColumnRole.WHERE,
    ColumnRole.TUNING,
)


class RowSample:
    """Some rows of a table, in table order. In `batch`, a column of many texts may hold their hashes."""

    def __init__(self, batch: Batch, hashed_names: Sequence[str] = ()) -> None:
        self._batch = batch
        self._hashed_names = hashed_names
        self._label_cache: dict[str, Column] = {}
        self._code_cache: dict[str, IntArray] = {}

    def __len__(self) -> int:
        return len(self._batch)

    def __getitem__(self, rows: BoolArray) -> RowSample:
        return self if rows.all() else RowSample(self._batch[rows], self._hashed_names)

    def drop_all_rows(self) -> RowSample:
        """Return a sample of the same columns without rows."""
        return self[np.zeros(len(self), bool)]

    def __contains__(self, name: str) -> bool:
        return name in self.names

    @property
    def names(self) -> list[str]:
        """The names of the sampled columns."""
        return [*self._batch.text_columns, *self._batch.number_columns]

    def get_labels(self, name: str) -> Column:
        """Return column `name`, which must be a label column or have low cardinality, parsed as labels."""
        if name not in self._label_cache:
            column = self._batch.text_columns[name]
            self._label_cache[name] = column.rename_values(map(parse_label, column.values))
        return self._label_cache[name]

    def get_codes(self, name: str) -> IntArray:
        """Return an integer code for each row's value in column `name`."""
        if name in self._batch.text_columns:
            return self.get_labels(name).codes
        if name not in self._code_cache:
            _, self._code_cache[name] = np.unique(self._batch.number_columns[name], return_inverse=True)
        return self._code_cache[name]

    def get_numbers(self, name: str) -> FloatArray:
        """Return column `name` as floats, with NaN for each cell that is not a number."""
        if name in self._batch.text_columns:
            return to_number_column(self._batch.text_columns[name])
        if name in self._hashed_names:
            return np.full(len(self), np.nan)
        return self._batch.number_columns[name]

    def drop_empty_rows(self, name: str) -> RowSample:
        """Return the rows that have a value in column `name`."""
        if name in self._batch.text_columns:
            return self[~self.get_labels(name).mask_values([""])]
        numbers = self._batch.number_columns[name]
        # The hash of an empty cell is 0.
        return self[numbers != 0 if name in self._hashed_names else ~np.isnan(numbers)]

    def select_one_setting(self, setting_names: Sequence[str]) -> RowSample:
        """Return the rows that have the commonest combination of values in the columns `setting_names`."""
        columns = [self.get_codes(name) for name in setting_names if name in self]
        if not columns or not len(self):
            return self
        combinations = combine_codes(*columns)
        return self[combinations == np.bincount(combinations).argmax()]


class _HashedRows:
    """Collects the rows whose hashes are the lowest so far, up to `MAX_SAMPLED_ROWS`."""

    def __init__(self) -> None:
        self.batches: list[Batch] = []
        self._hashes: FloatArray = np.zeros(0)
        self._hash_limit = 1.0

    def add_batch(self, batch: Batch, hashes: FloatArray) -> None:
        is_kept = (hashes < self._hash_limit) & (hashes > 0)
        self.batches.append(batch[np.flatnonzero(is_kept)])
        self._hashes = np.append(self._hashes, hashes[is_kept])
        if len(self._hashes) > 2 * MAX_SAMPLED_ROWS:
            self.trim_rows()

    def trim_rows(self) -> Batch:
        """Drop the rows beyond the limit, all rows of a hash together, and return the others."""
        if len(self._hashes) > MAX_SAMPLED_ROWS:
            self._hash_limit = float(np.partition(self._hashes, MAX_SAMPLED_ROWS)[MAX_SAMPLED_ROWS])
        is_kept = self._hashes < self._hash_limit
        self._hashes = self._hashes[is_kept]
        self.batches = [concatenate_batches(self.batches)[is_kept]]
        return self.batches[0]


class RowSampler:
    """Samples the rows that `--where` selects in a table that has been profiled. The first query scans it.

    Attributes:
        feature_names: The sampled columns other than labels and scores.
        key_names: Those of `feature_names` that are the most likely to identify samples or clusters.
    """

    def __init__(self, inspector: ColumnInspector, schema: Schema) -> None:
        assert inspector.profile is not None
        self._inspector = inspector
        self._schema = schema
        self._is_large = inspector.profile.row_count > MAX_SAMPLED_ROWS
        self.feature_names = self._select_features()
        ranked_names = sorted(self.feature_names, key=self._rank_key, reverse=True)
        self.key_names = ranked_names[:_MAX_KEY_COLUMNS]

    def _select_features(self) -> list[str]:
        """Return the columns to sample, with recognised names first in case the table is too wide."""
        inspector = self._inspector
        unassigned_names = self._schema.filter_unassigned(inspector.names)
        unassigned_names.sort(key=lambda name: not (names.is_known(name) or names.is_id(name)))
        feature_names = [
            name for name in self._schema.list_columns(*_DESIGN_ROLES) if name not in self._schema.scores
        ]
        measurement_count = 0
        for name in filter(inspector.has_multiple_values, unassigned_names):
            if len(feature_names) >= _MAX_SAMPLED_COLUMNS:
                break
            if not inspector.has_low_cardinality(name) and inspector.is_continuous(name):
                measurement_count += 1
                if measurement_count > _MAX_SAMPLED_MEASUREMENTS:
                    continue
            feature_names.append(name)
        return [name for name in dict.fromkeys(feature_names) if name not in self._schema.label_columns]

    def _rank_key(self, name: str) -> tuple[bool, bool, bool, int]:
        inspector = self._inspector
        is_id = names.is_id(name) or name in (inspector.options.id, *self._schema.clusters)
        is_discrete = not inspector.is_continuous(name)
        return is_id, not inspector.has_low_cardinality(name), is_discrete, len(inspector.values[name])

    def get_sample(self, key_name: str | None = None) -> RowSample:
        """Return a sample that has all rows of each of its values of `key_name`. It may be empty."""
        if not self._is_large:
            return self._all_rows
        if key_name not in self._hashed_samples:
            return self._hashed_samples[None].drop_all_rows()
        return self._hashed_samples[key_name]

    def get_head(self) -> RowSample:
        """Return the selected rows among the table's first, which needs no scan."""
        return RowSample(self._select_rows(self._inspector.build_head_batch(self.sampled_names)))

    def iter_batches(self, column_names: Sequence[str]) -> Iterator[Batch]:
        """Yield all selected rows in order, with at least the sampled columns `column_names` as text."""
        if not self._is_large:
            yield self._complete_batch
            return
        text_names = dict.fromkeys((*column_names, *self._schema.list_columns(ColumnRole.WHERE)))
        yield from self._iter_selected_batches(ColumnRequest(self._inspector.header, tuple(text_names)))

    @property
    def sampled_names(self) -> tuple[str, ...]:
        """The label columns, `feature_names`, and the score columns unless there are very many."""
        schema = self._schema
        score_names = schema.scores if len(schema.scores) <= _MAX_SAMPLED_SCORES else ()
        return tuple(dict.fromkeys((*schema.label_columns, *self.feature_names, *score_names)))

    @cached_property
    def _complete_batch(self) -> Batch:
        inspector = self._inspector
        if inspector.is_head_complete:
            return self._select_rows(inspector.build_head_batch(self.sampled_names))
        score_names = tuple(name for name in self._schema.scores if name in self.sampled_names)
        text_names = tuple(name for name in self.sampled_names if name not in score_names)
        request = ColumnRequest(inspector.header, text_names, score_names, is_ordered=True)
        return concatenate_batches(list(self._iter_selected_batches(request)))

    @cached_property
    def _all_rows(self) -> RowSample:
        return RowSample(self._complete_batch)

    @cached_property
    def _hashed_samples(self) -> dict[str | None, RowSample]:
        """The sample for each of `key_names`, and for None a sample of single rows."""
        request = self._build_hashed_request()
        collectors = {name: _HashedRows() for name in (None, *self.key_names)}
        for batch in self._iter_selected_batches(request):
            for name, collector in collectors.items():
                collector.add_batch(batch, _hash_keys(batch, name, request))
        return {
            name: RowSample(collector.trim_rows(), request.hashed_names)
            for name, collector in collectors.items()
        }

    def _build_hashed_request(self) -> ColumnRequest:
        """Return a request that reads each column of many values as numbers or as hashes, not as text."""
        inspector = self._inspector
        schema = self._schema
        required_text_names = {*schema.label_columns, *schema.list_columns(ColumnRole.WHERE)}
        text_names, number_names, hashed_names = [], [], []
        for name in self.sampled_names:
            if name in required_text_names or inspector.has_low_cardinality(name):
                text_names.append(name)
            elif name in schema.scores or self._has_exact_numbers(name):
                number_names.append(name)
            else:
                hashed_names.append(name)
        return ColumnRequest(
            inspector.header, tuple(text_names), tuple(number_names), True, hashed_names=tuple(hashed_names)
        )

    def _has_exact_numbers(self, name: str) -> bool:
        values = self._inspector.values[name]
        are_short_integers = all(value.isdecimal() and len(value) <= _MAX_EXACT_DIGITS for value in values)
        return are_short_integers or self._inspector.is_continuous(name)

    def _iter_selected_batches(self, request: ColumnRequest) -> Iterator[Batch]:
        inspector = self._inspector
        return map(self._select_rows, iter_data_batches(inspector.table, request, inspector.skipped_values))

    def _select_rows(self, batch: Batch) -> Batch:
        """Return the rows of `batch` that pass every `--where`. Included values are alternatives."""
        filters = self._schema.where
        for name in dict.fromkeys(row_filter.column for row_filter in filters):
            column = batch.text_columns[name]
            labels = column.rename_values(map(parse_label, column.values))
            included = [item.value for item in filters if item.column == name and item.is_included]
            excluded = [item.value for item in filters if item.column == name and not item.is_included]
            batch = batch[labels.mask_values(set(included or labels.values).difference(excluded))]
        return batch


def _hash_keys(batch: Batch, name: str | None, request: ColumnRequest) -> FloatArray:
    """Return a hash in [0, 1) of each row's value in column `name`, or of its line number. Empty gives 0."""
    if name is None:
        return compute_fingerprints(batch.line_numbers)
    if name in request.text_names:
        return compute_fingerprints(batch.text_columns[name])
    numbers = batch.number_columns[name]
    if name in request.hashed_names:
        return numbers
    return np.where(np.isnan(numbers), 0, compute_fingerprints(numbers.view(np.int64) + 1))
