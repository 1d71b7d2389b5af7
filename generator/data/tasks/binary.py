"""Classification into two classes, one of which is the positive class."""

from dataclasses import dataclass
from typing import override

from ...metrics import overall, per_class, scored
from ...metrics.metric import Measure, Metric
from .base import MetricContext
from .multiclass import MulticlassTask


@dataclass(frozen=True, kw_only=True)
class BinaryTask(MulticlassTask):
    """Two classes. The report is about the class with the index `positive_class`."""

    positive_class: int

    @property
    @override
    def positive_index(self) -> int:
        return self.positive_class

    @property
    @override
    def is_two_by_two(self) -> bool:
        return not self.unscored_labels

    @property
    @override
    def axis_order(self) -> tuple[int, ...]:
        if self.is_two_by_two:
            return self.positive_class, 1 - self.positive_class
        return super().axis_order

    @property
    @override
    def main_class_metrics(self) -> tuple[Metric, ...]:
        return *super().main_class_metrics, per_class.LR_POS, per_class.LR_NEG

    @override
    def select_ranking_measure(self, context: MetricContext) -> Measure:
        return Measure(overall.BALANCED_ACCURACY)

    @override
    def list_headline_measures(self, context: MetricContext) -> list[Measure]:
        class_metrics = (per_class.RECALL, per_class.SPECIFICITY, per_class.PRECISION)
        measures = [Measure(metric, self.positive_class) for metric in class_metrics]
        if context.has_ranking_scores:
            return [*measures, Measure(scored.ROC_AUC, self.positive_class)]
        return [*measures, Measure(overall.ACCURACY)]

    @override
    def list_significance_test_measures(self, context: MetricContext) -> list[Measure]:
        # Accuracy is last, since it can hide a difference in a rare positive class.
        class_metrics = [per_class.RECALL, per_class.SPECIFICITY]
        if context.has_ranking_scores:
            class_metrics.append(scored.ROC_AUC)
        measures = [Measure(metric, self.positive_class) for metric in class_metrics]
        return [*measures, Measure(overall.ACCURACY)]

    @override
    def list_comparison_table_measures(self, context: MetricContext) -> list[Measure]:
        return [
            *self.list_significance_test_measures(context),
            Measure(per_class.PRECISION, self.positive_class),
        ]
