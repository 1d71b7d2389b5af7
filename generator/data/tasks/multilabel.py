"""Classification with a set of actual and a set of predicted labels for each sample."""

from dataclasses import dataclass
from functools import cached_property
from typing import override

import numpy as np

from ...metrics import overall, per_class, scored
from ...metrics.metric import AverageKind, Measure, Metric, Outcome
from ..arrays import BoolArray, IntArray
from .base import MetricContext, OutcomeCells, Task


@dataclass(frozen=True, kw_only=True)
class MultilabelTask(Task):
    """Multi-label classification. A label code is an index into `label_sets`, which hold class indices."""

    label_sets: tuple[frozenset[int], ...]

    @property
    @override
    def code_labels(self) -> tuple[str, ...]:
        return tuple(
            " | ".join(self.classes[class_index] for class_index in sorted(label_set))
            for label_set in self.label_sets
        )

    @property
    @override
    def code_count(self) -> int:
        return len(self.label_sets)

    @property
    @override
    def is_partition(self) -> bool:
        return False

    @property
    @override
    def has_confusion_matrix(self) -> bool:
        return False

    @property
    @override
    def has_label_sets(self) -> bool:
        return True

    @override
    def find_outcome_cells(self, actual: IntArray, predicted: IntArray) -> dict[Outcome, OutcomeCells]:
        actual_keys = self._encode_memberships(actual)
        predicted_keys = self._encode_memberships(predicted)
        keys_by_outcome = {
            Outcome.TP: np.intersect1d(actual_keys, predicted_keys, assume_unique=True),
            Outcome.FP: np.setdiff1d(predicted_keys, actual_keys, assume_unique=True),
            Outcome.FN: np.setdiff1d(actual_keys, predicted_keys, assume_unique=True),
        }
        return {
            outcome: OutcomeCells(*np.divmod(keys, self.class_count))
            for outcome, keys in keys_by_outcome.items()
        }

    def _encode_memberships(self, set_codes: IntArray) -> IntArray:
        """Return `cell_index * class_count + class_index` for each class in each cell's label set."""
        # The label sets, concatenated into one array.
        members = np.array([*label_set for label_set in self.label_sets], dtype=np.int64)
        set_sizes = np.array([len(label_set) for label_set in self.label_sets])
        set_starts = np.cumsum(set_sizes) - set_sizes

        cell_sizes = set_sizes[set_codes]
        cell_starts = np.cumsum(cell_sizes) - cell_sizes
        cell_indices = np.repeat(np.arange(len(set_codes)), cell_sizes)
        offsets_in_set = np.arange(len(cell_indices)) - cell_starts[cell_indices]
        class_indices = members[set_starts[set_codes][cell_indices] + offsets_in_set]
        keys: IntArray = cell_indices * self.class_count + class_indices
        return keys

    @cached_property
    def membership_matrix(self) -> BoolArray:
        """Whether each label set (rows) contains each class (columns)."""
        is_member = np.zeros(self.code_count * self.class_count, dtype=bool)
        is_member[self._encode_memberships(np.arange(self.code_count))] = True
        return is_member.reshape(self.code_count, self.class_count)

    @override
    def encode_against_rest(self, actual: IntArray, class_index: int) -> tuple[IntArray, int]:
        return self.membership_matrix[actual, class_index].astype(np.int64), 1

    @property
    @override
    def ranking_metrics(self) -> tuple[Metric, ...]:
        return scored.LABEL_RANKING_METRICS

    @override
    def list_count_metrics(self, context: MetricContext) -> tuple[Metric, ...]:
        return overall.EXACT_MATCH, overall.HAMMING_LOSS, overall.define_samples_f1(context.skip_undefined)

    @override
    def select_primary_metric(self, context: MetricContext) -> Metric:
        return overall.EXACT_MATCH

    @override
    def list_headline_measures(self, context: MetricContext) -> list[Measure]:
        return [
            Measure(overall.EXACT_MATCH),
            Measure(self.define_average(AverageKind.MICRO, per_class.F1, context)),
            self._define_macro_f1(context),
            Measure(scored.MACRO_AVERAGE_PRECISION if context.has_ranking_scores else overall.HAMMING_LOSS),
        ]

    @override
    def list_significance_test_measures(self, context: MetricContext) -> list[Measure]:
        measures = super().list_significance_test_measures(context)
        if context.has_ranking_scores:
            measures.append(Measure(scored.MACRO_AVERAGE_PRECISION))
        return measures
