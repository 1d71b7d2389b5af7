"""A matrix of counts with axis labels, and the removal of its total row and column."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...data.arrays import IntArray
from ...errors import AmbiguousInputError, quote_value
from .. import names
from ..context import ReadContext
from ..detect.margins import TOTALS_RESOLUTIONS
from ..name_patterns import NameKind

# With fewer samples, the last class can equal the sum of the others by chance.
_MIN_CONCLUSIVE_TOTAL = 20
# A row named like a total that deviates by at most this proportion of the sum is probably a wrong total.
_MAX_TOTAL_DEVIATION = 0.2


@dataclass(frozen=True)
class LabelledMatrix:
    """A matrix of counts as an input holds it. An axis without labels has an empty list."""

    counts: IntArray
    row_labels: Sequence[str]
    column_labels: Sequence[str]

    def transpose_axes(self) -> Self:
        """Return the matrix with rows and columns exchanged."""
        return type(self)(self.counts.T, self.column_labels, self.row_labels)

    def drop_row(self, index: int) -> Self:
        """Return the matrix without the row at the non-negative `index`."""
        row_labels = [*self.row_labels[:index], *self.row_labels[index + 1 :]]
        return type(self)(np.delete(self.counts, index, axis=0), row_labels, self.column_labels)

    def drop_column(self, index: int) -> Self:
        """Return the matrix without the column at the non-negative `index`."""
        return self.transpose_axes().drop_row(index).transpose_axes()


def drop_totals(matrix: LabelledMatrix, location: str, context: ReadContext) -> LabelledMatrix:
    """Return `matrix` without a row and a column of totals, recognised by their labels or else their sums."""
    if context.options.totals == "keep":
        return matrix
    is_forced = context.options.totals == "drop"
    original_shape = matrix.counts.shape
    matrix = _drop_labelled_total_row(matrix, location, is_forced)
    matrix = _drop_labelled_total_row(matrix.transpose_axes(), location, is_forced).transpose_axes()
    if matrix.counts.shape == original_shape:
        matrix = _drop_unlabelled_totals(matrix, location, is_forced)
    if matrix.counts.shape != original_shape:
        context.add_note("totals_dropped")
    return matrix


def _drop_unlabelled_totals(matrix: LabelledMatrix, location: str, is_forced: bool) -> LabelledMatrix:
    """Return `matrix` without its last row and column, if both are the sums of the others or `is_forced`."""
    counts = matrix.counts
    row_count, column_count = counts.shape
    if min(row_count, column_count) <= 2:
        return matrix
    if not is_forced:
        is_last_row_sum = (counts[:-1].sum(axis=0) == counts[-1]).all()
        is_last_column_sum = (counts[:, :-1].sum(axis=1) == counts[:, -1]).all()
        if not (is_last_row_sum and is_last_column_sum):
            return matrix
        if counts[-1, -1] < _MIN_CONCLUSIVE_TOTAL:
            message = "the last row and column are the sums of the others."
            raise AmbiguousInputError(location, message, TOTALS_RESOLUTIONS)
    return matrix.drop_row(row_count - 1).drop_column(column_count - 1)


def _drop_labelled_total_row(matrix: LabelledMatrix, location: str, is_forced: bool) -> LabelledMatrix:
    """Return `matrix` without a last or first row that is labelled as a total and holds the column sums.

    If `is_forced`, the label suffices.
    """
    labels = matrix.row_labels
    if not labels and len(matrix.column_labels) == len(matrix.counts):
        labels = matrix.column_labels
    if len(labels) < 2:
        return matrix

    for row_index in (len(labels) - 1, 0):
        if not _is_total_label(labels[row_index], matrix):
            continue
        totals = matrix.counts[row_index]
        remainder = matrix.drop_row(row_index)
        column_sums = remainder.counts.sum(axis=0)
        is_equal = totals == column_sums
        is_consistent = is_equal.copy()
        # A spreadsheet often leaves the corner of its totals empty.
        is_consistent[-1] |= totals[-1] == 0
        if is_forced or is_consistent.all():
            return remainder

        is_close = np.abs(totals - column_sums).sum() <= _MAX_TOTAL_DEVIATION * column_sums.sum()
        if is_close or is_equal[column_sums > 0].mean() > 0.5:
            column_index = int(is_consistent.argmin())
            message = (
                f"{quote_value(labels[row_index])} looks like a total, but is {totals[column_index]:,} "
                f"where the counts add up to {column_sums[column_index]:,}."
            )
            raise AmbiguousInputError(location, message, TOTALS_RESOLUTIONS, "Or correct the counts.")
    return matrix


def _is_total_label(label: str, matrix: LabelledMatrix) -> bool:
    """Return whether a row's `label` names a total. An empty or vaguer one does if no column has it."""
    if names.matches_kind(NameKind.TOTAL, label):
        return True
    if not matrix.row_labels or not matrix.column_labels or label in matrix.column_labels:
        return False
    return not label or names.matches_kind(NameKind.MARGIN, label)
