"""Detection of objects or entities against a background, whose true negatives are not counted."""

from dataclasses import dataclass
from typing import override

from ...metrics import per_class
from ...metrics.metric import AverageKind, Measure, Metric
from .base import MetricContext, TokenCounts
from .multiclass import MulticlassTask


@dataclass(frozen=True, kw_only=True)
class DetectionTask(MulticlassTask):
    """A matrix whose background is the first of `unscored_labels` and has no diagonal cell.

    Accuracy is unknown without that cell, so micro F1 replaces it.
    """

    @property
    @override
    def has_true_negatives(self) -> bool:
        return False

    @property
    @override
    def main_average_kinds(self) -> tuple[AverageKind, ...]:
        return AverageKind.MACRO, AverageKind.MICRO

    @override
    def select_primary_metric(self, context: MetricContext) -> Metric:
        return self.define_average(AverageKind.MICRO, per_class.F1, context)

    @override
    def select_ranking_measure(self, context: MetricContext) -> Measure:
        return Measure(self.select_primary_metric(context))

    @override
    def list_headline_measures(self, context: MetricContext) -> list[Measure]:
        return [
            Measure(self.select_primary_metric(context)),
            Measure(self.define_average(AverageKind.MICRO, per_class.PRECISION, context)),
            Measure(self.define_average(AverageKind.MICRO, per_class.RECALL, context)),
            self._define_macro_f1(context),
        ]


@dataclass(frozen=True, kw_only=True)
class EntityTask(DetectionTask):
    """Named-entity recognition. A sample is an entity, and `tokens` counts the tags that formed them."""

    tokens: TokenCounts

    @property
    @override
    def token_counts(self) -> TokenCounts:
        return self.tokens
