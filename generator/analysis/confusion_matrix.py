"""The sparse confusion matrix, and each class's TP, FP, FN and TN."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..data.arrays import FloatArray, IntArray, encode_keys, sum_by_group
from ..data.design import Design
from ..data.evaluation import Evaluation
from ..data.tasks import MulticlassTask, OutcomeCells
from ..formula.tree import Exact
from ..metrics.metric import Outcome

# Sample counts as int64 or, in a weighted evaluation, sums of weights as float64.
type CountArray = NDArray[Any]

_SIGNIFICANT_DIGITS = 12


@dataclass(frozen=True)
class MatrixCell:
    """`count` samples of the class `actual` were predicted as `predicted`. With weights, it is their sum."""

    actual: int
    predicted: int
    count: int | float


@dataclass(frozen=True)
class MatrixCells:
    """Cells of the matrix as parallel arrays, since a poor model of many classes fills a million."""

    actual: IntArray
    predicted: IntArray
    count: CountArray

    def __len__(self) -> int:
        return len(self.count)

    def __getitem__(self, selector: slice | IntArray) -> MatrixCells:
        return MatrixCells(self.actual[selector], self.predicted[selector], self.count[selector])

    def __iter__(self) -> Iterator[MatrixCell]:
        return map(
            MatrixCell, self.actual.tolist(), self.predicted.tolist(), self.count.tolist(), strict=True
        )


class ConfusionMatrix:
    """The non-zero cells of an evaluation's matrix. In a multi-label task, a cell is a pair of label sets.

    With weights, the counts are sums of weights. They are rounded to twelve significant digits of the
    total, so that they add up exactly.

    Attributes:
        actual, predicted, cell_counts: The label codes and the count of each cell.
        row_cell_indices: The cell of each row of the evaluation.
        tp, fp, fn, tn: The outcome counts of each class.
        support, predicted_counts: TP + FN and TP + FP of each class.
        is_observed: Whether each class occurs as an actual or a predicted label.
        total, correct_count, error_count: The exact sums of all, the diagonal and the other cells.
    """

    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation = evaluation
        self.class_count = evaluation.task.class_count
        self.is_weighted = evaluation.design.weights is not None

        code_count = evaluation.task.code_count
        cell_keys, self.row_cell_indices = encode_keys(evaluation.actual * code_count + evaluation.predicted)
        self.actual, self.predicted = np.divmod(cell_keys, code_count)

        cell_sums = np.bincount(self.row_cell_indices, evaluation.row_weights, len(cell_keys))
        self._decimal_places = 0
        if self.is_weighted:
            self._decimal_places = _SIGNIFICANT_DIGITS - math.ceil(math.log10(cell_sums.sum()))
        cell_units = self._round_to_units(cell_sums)
        class_counts = evaluation.task.class_counts
        if class_counts is None:
            tp_units = self._sum_by_class(cell_units, Outcome.TP)
            fp_units = self._sum_by_class(cell_units, Outcome.FP)
            fn_units = self._sum_by_class(cell_units, Outcome.FN)
        else:
            tp_units, fp_units, fn_units = np.array([class_counts.tp, class_counts.fp, class_counts.fn])

        self.cell_counts = self._from_units(cell_units)
        self.tp = self._from_units(tp_units)
        self.fp = self._from_units(fp_units)
        self.fn = self._from_units(fn_units)
        self.tn = self._from_units(cell_units.sum() - tp_units - fp_units - fn_units)
        self.support = self._from_units(tp_units + fn_units)
        self.predicted_counts = self._from_units(tp_units + fp_units)
        self.is_observed = tp_units + fp_units + fn_units > 0

        self.total = self.sum_exact(self.cell_counts)
        if class_counts is None:
            self.correct_count = self.sum_exact(self.cell_counts[self.actual == self.predicted])
            self.error_count = self.total - self.correct_count
        else:
            self.correct_count = sum(class_counts.tp)
            self.error_count = class_counts.error_count

    def _round_to_units(self, cell_sums: NDArray[Any]) -> IntArray:
        """Return `cell_sums` as integer multiples of the last decimal place that is kept."""
        scale = 10.0**self._decimal_places
        units: IntArray = np.rint(cell_sums * scale).astype(np.int64)
        if self.is_weighted:
            # The largest cell absorbs the rounding error, so that proportions still sum to 1.
            units[units.argmax()] += round(cell_sums.sum() * scale) - units.sum()
        return units

    def _from_units(self, units: IntArray) -> CountArray:
        return units / 10.0**self._decimal_places if self.is_weighted else units

    def _sum_by_class(self, cell_units: IntArray, outcome: Outcome) -> IntArray:
        cell_indices, class_indices = self.outcome_cells[outcome]
        return sum_by_group(class_indices, cell_units[cell_indices], self.class_count)

    def to_exact(self, count: float | np.number) -> Exact:
        """Return a sample count as an integer, or a sum of weights as a decimal fraction."""
        if not self.is_weighted:
            return int(count)
        units = round(float(count) * 10.0**self._decimal_places)
        fraction = units / Fraction(10) ** self._decimal_places
        return fraction.numerator if fraction.denominator == 1 else fraction

    def to_exact_list(self, counts: CountArray) -> list[Exact]:
        """Return `to_exact` of each element of `counts`."""
        values = counts.tolist()
        return [self.to_exact(value) for value in values] if self.is_weighted else list(values)

    def sum_exact(self, counts: CountArray) -> Exact:
        """Return the exact sum of `counts`."""
        return sum(self.to_exact_list(counts))

    @property
    def sample_count(self) -> int:
        """The number of samples in the matrix, regardless of their weights."""
        return int(self.unweighted.total)

    @cached_property
    def outcome_counts(self) -> dict[Outcome, CountArray]:
        """`tp`, `fp`, `fn` and `tn` by outcome."""
        return {Outcome.TP: self.tp, Outcome.FP: self.fp, Outcome.FN: self.fn, Outcome.TN: self.tn}

    @cached_property
    def outcome_cells(self) -> dict[Outcome, OutcomeCells]:
        """The cells that count as each class's TP, FP and FN."""
        return self._evaluation.task.find_outcome_cells(self.actual, self.predicted)

    @cached_property
    def unweighted(self) -> ConfusionMatrix:
        """The matrix of sample counts. It has the same cells."""
        if not self.is_weighted:
            return self
        return ConfusionMatrix(replace(self._evaluation, design=Design()))

    @cached_property
    def full_axis(self) -> ConfusionMatrix:
        """The matrix whose per-class arrays also have an entry for each unscored label."""
        task = self._evaluation.task
        if not task.unscored_labels:
            return self
        return ConfusionMatrix(replace(self._evaluation, task=MulticlassTask(classes=task.axis_labels)))

    def compute_cell_gradient(self, outcome_gradient: Mapping[Outcome, FloatArray]) -> FloatArray:
        """Return a metric's derivative by each cell's count, given those by each class's outcome counts."""
        # A cell is a true negative of every class for which it is no other outcome.
        tn_gradient = outcome_gradient[Outcome.TN]
        cell_count = len(self.cell_counts)
        cell_gradient = np.full(cell_count, tn_gradient.sum())
        for outcome, (cell_indices, class_indices) in self.outcome_cells.items():
            excess_gradient = outcome_gradient[outcome] - tn_gradient
            cell_gradient += np.bincount(cell_indices, excess_gradient[class_indices], cell_count)
        return cell_gradient

    def to_dense(self, class_indices: list[int] | None = None) -> CountArray:
        """Return the square matrix of `class_indices`, in that order: rows actual, columns predicted.

        The default is every label on the axis.
        """
        axis_size = self.full_axis.class_count
        selected = np.arange(axis_size) if class_indices is None else np.array(class_indices, dtype=np.int64)
        positions = np.full(axis_size, -1)
        positions[selected] = np.arange(len(selected))
        rows = positions[self.actual]
        columns = positions[self.predicted]
        is_selected = (rows >= 0) & (columns >= 0)
        dense = np.zeros((len(selected), len(selected)), dtype=self.cell_counts.dtype)
        dense[rows[is_selected], columns[is_selected]] = self.cell_counts[is_selected]
        return dense

    @cached_property
    def error_cells(self) -> MatrixCells:
        """The off-diagonal cells by descending count. Empty if the task has no confusion matrix."""
        cells = self.mismatched_cells
        return cells if self._evaluation.task.has_confusion_matrix else cells[:0]

    @cached_property
    def mismatched_cells(self) -> MatrixCells:
        """The cells whose actual and predicted label codes differ, by descending count."""
        cells = MatrixCells(self.actual, self.predicted, self.cell_counts)
        errors = cells[np.flatnonzero(self.actual != self.predicted)]
        return errors[np.argsort(-errors.count, kind="stable")]

    @cached_property
    def false_positive_cells(self) -> list[MatrixCells]:
        """For each class, the cells that sum to its FP, by descending count."""
        return self._split_error_cells(self.error_cells.predicted)

    @cached_property
    def false_negative_cells(self) -> list[MatrixCells]:
        """For each class, the cells that sum to its FN, by descending count."""
        return self._split_error_cells(self.error_cells.actual)

    def _split_error_cells(self, class_indices: IntArray) -> list[MatrixCells]:
        """Return `error_cells` grouped by `class_indices`, which has an entry for each cell."""
        sorted_cells = self.error_cells[np.argsort(class_indices, kind="stable")]
        group_ends = np.bincount(class_indices, minlength=self.class_count).cumsum().tolist()
        return [sorted_cells[start:end] for start, end in pairwise([0, *group_ends])]
