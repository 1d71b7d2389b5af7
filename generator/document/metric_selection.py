"""Selects the metrics that a report shows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..analysis.model import ModelAnalysis
from ..metrics import per_class
from ..metrics.metric import AverageKind, Measure, Metric

# In `--metrics`, these ids mean the overall metric and not the class metric with the same id.
_OVERALL_METRIC_IDS = ("accuracy", "balanced_accuracy", "mcc")


@dataclass(frozen=True)
class MetricSelection:
    """The metrics of `model` to show. `requested_ids` is the value of `--metrics`; empty means all."""

    model: ModelAnalysis
    requested_ids: Sequence[str]

    @cached_property
    def main_metrics(self) -> list[Metric]:
        """The class metrics whose derivations are always visible."""
        if self.requested_ids:
            metrics_by_id = {
                metric.id: metric
                for metric in self.model.class_metrics
                if metric.id not in _OVERALL_METRIC_IDS
            }
            return [
                metrics_by_id[metric_id] for metric_id in self.requested_ids if metric_id in metrics_by_id
            ]
        metrics = list(self.model.task.main_class_metrics)
        if self.model.evaluation.design.total_area:
            metrics.append(per_class.AREA)
        return metrics

    @cached_property
    def secondary_metrics(self) -> list[Metric]:
        """The remaining class metrics, which are collapsible. With `--metrics` there are none."""
        if self.requested_ids:
            return []
        return [metric for metric in self.model.class_metrics if metric not in self.main_metrics]

    def filter_requested(self, metrics: Iterable[Metric]) -> list[Metric]:
        """Return the overall `metrics` that `--metrics` selects. A class metric selects its averages."""
        return [metric for metric in metrics if self._is_requested(metric)]

    def find_measure(self, metric_id: str) -> Measure | None:
        """Return the column of a comparison that `metric_id` names, or None if the model has none.

        A class metric stands for its value for the positive class, or else for its macro average.
        """
        model = self.model
        if overall_metric := next((item for item in model.overall_metrics if item.id == metric_id), None):
            return Measure(overall_metric)
        class_metric = next((item for item in model.class_metrics if item.id == metric_id), None)
        if class_metric is None:
            return None
        if model.task.positive_index is not None:
            return Measure(class_metric, model.task.positive_index)
        averages = (
            Measure(metric)
            for metric in model.overall_metrics
            if metric.averaged_metric is class_metric and metric.average_kind is AverageKind.MACRO
        )
        return next(averages, None)

    def _is_requested(self, metric: Metric) -> bool:
        if not self.requested_ids or metric.id in self.requested_ids:
            return True
        return metric.averaged_metric is not None and metric.averaged_metric.id in self.requested_ids
