"""Classification into ordered classes."""

from dataclasses import dataclass
from typing import override

from ...metrics import overall
from ...metrics.metric import Measure, Metric
from .base import MetricContext
from .binary import BinaryTask
from .multiclass import MulticlassTask

_SUMMARY_MEASURES = [
    Measure(metric) for metric in overall.ORDINAL_METRICS if metric.id in ("kappa_quadratic", "mae")
]


@dataclass(frozen=True, kw_only=True)
class OrdinalTask(MulticlassTask):
    """Single-label classification whose `classes` are the equally spaced levels of a scale."""

    @property
    @override
    def has_ordered_classes(self) -> bool:
        return True

    @property
    @override
    def ordinal_metrics(self) -> tuple[Metric, ...]:
        return overall.ORDINAL_METRICS

    @override
    def list_headline_measures(self, context: MetricContext) -> list[Measure]:
        return [Measure(overall.ACCURACY), self._define_macro_f1(context), *_SUMMARY_MEASURES]

    @override
    def list_comparison_table_measures(self, context: MetricContext) -> list[Measure]:
        return [*self.list_significance_test_measures(context), *_SUMMARY_MEASURES]


@dataclass(frozen=True, kw_only=True)
class OrdinalBinaryTask(BinaryTask, OrdinalTask):
    """Two ordered classes, one of which is the positive class."""
