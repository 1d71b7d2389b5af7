"""Classification with one actual and one predicted label for each sample."""

from dataclasses import dataclass
from typing import override

import numpy as np

from ...metrics import overall
from ...metrics.metric import Measure, Metric, Outcome
from ..arrays import BoolArray, IntArray
from .base import MetricContext, OutcomeCells, Task


@dataclass(frozen=True, kw_only=True)
class MulticlassTask(Task):
    """Single-label classification. It includes two classes of which neither is the positive one."""

    @property
    @override
    def is_partition(self) -> bool:
        return not self.unscored_labels

    @property
    @override
    def has_confusion_matrix(self) -> bool:
        return True

    @override
    def find_outcome_cells(self, actual: IntArray, predicted: IntArray) -> dict[Outcome, OutcomeCells]:
        is_correct = actual == predicted
        return {
            Outcome.TP: self._select_scored_cells(is_correct, actual),
            Outcome.FP: self._select_scored_cells(~is_correct, predicted),
            Outcome.FN: self._select_scored_cells(~is_correct, actual),
        }

    def _select_scored_cells(self, cell_mask: BoolArray, label_codes: IntArray) -> OutcomeCells:
        """Return the cells in `cell_mask` whose entry in `label_codes` is a class, with that class."""
        cell_indices = np.flatnonzero(cell_mask & (label_codes < self.class_count))
        return OutcomeCells(cell_indices, label_codes[cell_indices])

    @override
    def list_count_metrics(self, context: MetricContext) -> tuple[Metric, ...]:
        metrics = list(overall.SINGLE_LABEL_METRICS)
        if self.has_invalid_answers:
            metrics.append(overall.INVALID_RATE)
        return self.filter_metrics([*metrics, *self.ordinal_metrics])

    @override
    def select_primary_metric(self, context: MetricContext) -> Metric:
        return overall.ACCURACY

    @override
    def list_headline_measures(self, context: MetricContext) -> list[Measure]:
        return [
            Measure(overall.ACCURACY),
            Measure(overall.BALANCED_ACCURACY),
            self._define_macro_f1(context),
            Measure(overall.KAPPA),
        ]
