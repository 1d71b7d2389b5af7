"""A single pass over a table, which reads the requested columns and profiles the other ones."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from ...data.arrays import BoolArray, FloatArray, IntArray, sum_by_group
from ...data.column import Column
from ...errors import InputError
from ..cells import parse_label, trim_cell
from ..limits import MAX_CLASSES
from .batch import Batch, concatenate_batches
from .table import ColumnRequest, Table

# A column with more distinct values is not a flag, a setting or a grouping column.
MAX_PROFILED_VALUES = 100
_FINGERPRINT_SAMPLE_SIZE = 20_000
# The number of rows that may accumulate before they are merged with equal rows of earlier batches.
_MAX_UNMERGED_ROWS = 500_000
# A label column with more distinct values than this ends the scan.
_MAX_SCANNED_LABELS = 40 * MAX_CLASSES


@dataclass(frozen=True)
class FingerprintSample:
    """The lowest distinct `fingerprints` of an id column, sorted, and the number of rows that have each."""

    fingerprints: FloatArray = field(default_factory=lambda: np.zeros(0))
    counts: IntArray = field(default_factory=lambda: np.zeros(0, np.int64))

    @property
    def has_duplicates(self) -> bool:
        """Whether a sampled fingerprint occurs in more than one row."""
        return bool((self.counts > 1).any())

    def with_fingerprints(self, new_fingerprints: FloatArray) -> FingerprintSample:
        """Return the sample after further rows, which have `new_fingerprints`."""
        if len(self.fingerprints) == _FINGERPRINT_SAMPLE_SIZE:
            new_fingerprints = new_fingerprints[new_fingerprints <= self.fingerprints[-1]]
        fingerprints, indices = np.unique(np.append(self.fingerprints, new_fingerprints), return_inverse=True)
        row_counts = np.append(self.counts, np.ones(len(new_fingerprints), np.int64))
        counts = sum_by_group(indices, row_counts, len(fingerprints))
        return FingerprintSample(fingerprints[:_FINGERPRINT_SAMPLE_SIZE], counts[:_FINGERPRINT_SAMPLE_SIZE])


@dataclass
class ColumnProfile:
    """A summary of a table's columns that is independent of row order and takes constant memory.

    Attributes:
        value_counts: The number of rows with each value of each profiled column. Counting stops once a
            column has more than `MAX_PROFILED_VALUES` values.
        id_samples: A sample of the fingerprints of each hashed column.
        row_count: The number of rows scanned.
        last_line_number: The line number of the last row scanned.
        is_complete: Whether the scan reached the end of the table.
    """

    value_counts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    id_samples: dict[str, FingerprintSample] = field(default_factory=dict)
    row_count: int = 0
    last_line_number: int = 0
    is_complete: bool = True

    def add_batch(self, batch: Batch, request: ColumnRequest) -> None:
        """Update the profile with a non-empty `batch` that was read for `request`."""
        self.row_count += len(batch)
        self.last_line_number = int(batch.line_numbers[-1])
        for name in request.profiled_names:
            if len(self.value_counts[name]) <= MAX_PROFILED_VALUES:
                self._count_values(name, batch.text_columns[name])
        for name in request.hashed_names:
            sample = self.id_samples.get(name, FingerprintSample())
            self.id_samples[name] = sample.with_fingerprints(batch.number_columns[name])

    def _count_values(self, name: str, column: Column) -> None:
        for code, row_count in enumerate(np.bincount(column.codes).tolist()):
            if row_count:
                self.value_counts[name][trim_cell(column.values[code])] += row_count


def scan_table(
    table: Table,
    request: ColumnRequest,
    label_names: Sequence[str] = (),
    skipped_values: Mapping[str, Collection[str]] = frozendict(),
) -> tuple[Batch, ColumnProfile]:
    """Return the columns of `table` that `request` names, and the profile of the table.

    If the request allows it, equal rows are merged during the scan, which keeps memory use constant.

    Args:
        table: The table to read.
        request: The columns to read and to profile.
        label_names: The label columns. If one has far more values than `MAX_CLASSES`, the scan stops
            and the profile's `is_complete` is False.
        skipped_values: For each column, the labels whose rows are omitted.
    """
    batches: list[Batch] = []
    profile = ColumnProfile()
    for batch in iter_data_batches(table, request, skipped_values):
        profile.add_batch(batch, request)
        batch = batch.select_columns(request.text_names, request.number_names)
        batches.append(batch.merge_equal_rows() if request.can_merge_rows else batch)
        if request.can_merge_rows and _should_merge_batches(batches):
            batches = [concatenate_batches(batches).merge_equal_rows()]
        if any(len(batches[0].text_columns[name].values) > _MAX_SCANNED_LABELS for name in label_names):
            profile.is_complete = False
            break
    if not batches:
        raise build_no_rows_error(table.name)

    combined_batch = concatenate_batches(batches)
    if request.can_merge_rows and len(batches) > 1:
        combined_batch = combined_batch.merge_equal_rows()
    # The separate batches occupy as much memory as the combined one.
    batches.clear()
    pa.default_memory_pool().release_unused()
    return combined_batch, profile


def iter_data_batches(
    table: Table, request: ColumnRequest, skipped_values: Mapping[str, Collection[str]]
) -> Iterator[Batch]:
    """Yield the non-empty batches of `table`, without the rows that have one of `skipped_values`."""
    for batch in table.iter_batches(request):
        for name in skipped_values.keys() & batch.text_columns.keys():
            batch = batch[~_mask_labels(batch.text_columns[name], skipped_values[name])]
        if len(batch) > 0:
            yield batch


def _mask_labels(column: Column, labels: Collection[str]) -> BoolArray:
    """Return the mask of the rows of `column` whose cell parses to one of `labels`."""
    return column.mask_matching(lambda cell: parse_label(cell) in labels)


def _should_merge_batches(batches: Sequence[Batch]) -> bool:
    """Return whether the later batches have outgrown the first, which holds the rows merged so far."""
    unmerged_row_count = sum(map(len, batches[1:]))
    return unmerged_row_count >= max(len(batches[0]), _MAX_UNMERGED_ROWS)


def build_no_rows_error(location: str) -> InputError:
    """Return the error for an input at `location` that has no data rows."""
    message = "the input has no rows of data: it is empty, or has only a header."
    return InputError(location, message, "Save the results again.")
