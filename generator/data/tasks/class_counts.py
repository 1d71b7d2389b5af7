"""Evaluations that have each class's TP, FP and FN, but not the cells of a confusion matrix."""

from dataclasses import dataclass
from typing import override

import numpy as np

from ...formula.tree import collect_input_names
from ...metrics import overall, per_class
from ...metrics.metric import AverageKind, Measure, Metric, Outcome
from ..arrays import IntArray
from .base import ClassCounts, MetricContext, OutcomeCells
from .detection import DetectionTask
from .multiclass import MulticlassTask

# The formula inputs that an error changes for its predicted class, which is unknown.
_PREDICTED_CLASS_INPUTS = frozenset({Outcome.FP.value, Outcome.TN.value})
_UNKNOWN_LABEL = "?"


@dataclass(frozen=True, kw_only=True)
class ClassCountsTask(MulticlassTask):
    """Single-label classification in which it is unknown which class each error was predicted as.

    Misclassified rows have the sentinel code `class_count` (unknown) as their predicted label.
    """

    counts: ClassCounts

    @property
    @override
    def class_counts(self) -> ClassCounts:
        return self.counts

    @property
    @override
    def code_labels(self) -> tuple[str, ...]:
        return *self.classes, _UNKNOWN_LABEL

    @property
    @override
    def code_count(self) -> int:
        return self.class_count + 1

    @property
    @override
    def has_confusion_matrix(self) -> bool:
        return False

    @property
    @override
    def has_baseline(self) -> bool:
        return self.is_partition

    def build_rows(self) -> tuple[IntArray, IntArray, IntArray]:
        """Return `actual`, `predicted` and `count`: a row for each class's TP, and one for its FN."""
        class_indices = np.arange(self.class_count)
        actual = np.tile(class_indices, 2)
        predicted = np.append(class_indices, np.full(self.class_count, self.class_count))
        count = np.array([*self.counts.tp, *self.counts.fn], dtype=np.int64)
        return actual[count > 0], predicted[count > 0], count[count > 0]

    @override
    def find_outcome_cells(self, actual: IntArray, predicted: IntArray) -> dict[Outcome, OutcomeCells]:
        """Return the cells of each outcome. All false positives are assigned to one class.

        The metrics that pass `is_variance_known` have the same gradient whichever class that is.
        """
        assigned_class = int(np.argmax(self.counts.fp))
        cells = super().find_outcome_cells(actual, predicted)
        error_indices = cells[Outcome.FN].cell_indices
        cells[Outcome.FP] = OutcomeCells(error_indices, np.full(len(error_indices), assigned_class))
        return cells

    @override
    def is_variance_known(self, metric: Metric) -> bool:
        is_pooled = metric.average_kind is AverageKind.MICRO
        return is_pooled or collect_input_names(metric).isdisjoint(_PREDICTED_CLASS_INPUTS)

    @override
    def list_significance_test_measures(self, context: MetricContext) -> list[Measure]:
        # Macro F1 has no known variance.
        return [Measure(overall.ACCURACY), Measure(overall.BALANCED_ACCURACY)]

    @override
    def list_comparison_table_measures(self, context: MetricContext) -> list[Measure]:
        return [
            *self.list_significance_test_measures(context),
            self._define_macro_f1(context),
            Measure(self.define_average(AverageKind.MACRO, per_class.PRECISION, context)),
        ]


@dataclass(frozen=True, kw_only=True)
class NonPartitionCountsTask(DetectionTask, ClassCountsTask):
    """Counts of labels that do not partition the samples: label sets, entities or a subset of the classes.

    As in detection, micro F1 replaces accuracy. True negatives exist if the number of samples is known.
    """

    @property
    @override
    def is_partition(self) -> bool:
        return False

    @property
    @override
    def has_true_negatives(self) -> bool:
        return self.counts.sample_count is not None

    @override
    def build_rows(self) -> tuple[IntArray, IntArray, IntArray]:
        """Return one row of unknown labels for all samples or, if their number is unknown, all instances."""
        instance_count = sum(self.counts.tp) + sum(self.counts.fn)
        unknown_code = np.array([self.class_count])
        return unknown_code, unknown_code, np.array([self.counts.sample_count or instance_count])

    @override
    def is_variance_known(self, metric: Metric) -> bool:
        # It depends on which labels occur in the same sample.
        return False

    @override
    def list_count_metrics(self, context: MetricContext) -> tuple[Metric, ...]:
        return self.filter_metrics([overall.HAMMING_LOSS])

    @override
    def list_significance_test_measures(self, context: MetricContext) -> list[Measure]:
        return [Measure(self.select_primary_metric(context)), self._define_macro_f1(context)]

    @override
    def list_comparison_table_measures(self, context: MetricContext) -> list[Measure]:
        return self.list_headline_measures(context)
