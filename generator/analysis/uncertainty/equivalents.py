"""Metrics that are one quantity under different names, and so share one interval."""

import numpy as np

from ...metrics import overall, per_class
from ...metrics.averages import define_average
from ...metrics.metric import AverageKind, IntervalFamily, Measure, Metric
from ..inputs import MetricInputs

_RATES_BY_ACTUAL_CLASS = (per_class.RECALL, per_class.SPECIFICITY)


def resolve_equivalent_measure(measure: Measure, inputs: MetricInputs) -> Measure:
    """Return the measure whose interval `measure` has. It has the same value, and is often `measure`."""
    metric = measure.metric
    if measure.class_index is not None:
        return Measure(resolve_equivalent_class_metric(metric, inputs), measure.class_index)
    if metric.interval_family is IntervalFamily.SAME_AS_ACCURACY:
        return Measure(overall.ACCURACY)
    average = (metric.average_kind, metric.averaged_metric)
    if average == (AverageKind.WEIGHTED, per_class.RECALL):
        return Measure(define_average(AverageKind.MICRO, per_class.RECALL, is_partition=False))

    matrix = inputs.matrix
    has_two_classes = matrix.is_observed.sum() == np.count_nonzero(matrix.support) == 2
    if not (has_two_classes and inputs.evaluation.task.is_partition):
        return measure
    class_index = int(matrix.is_observed.argmax())
    is_mean_recall = average[0] is AverageKind.MACRO and average[1] in _RATES_BY_ACTUAL_CLASS
    if is_mean_recall or metric is overall.BALANCED_ACCURACY:
        return Measure(per_class.BALANCED_ACCURACY, class_index)
    if metric is overall.MCC:
        return Measure(per_class.MCC, class_index)
    if average[0] is AverageKind.MICRO and average[1] in (per_class.SPECIFICITY, per_class.NPV):
        return Measure(overall.ACCURACY)
    return measure


def resolve_equivalent_class_metric(metric: Metric, inputs: MetricInputs) -> Metric:
    """Return F1 for F-beta with a beta of 1, and otherwise `metric`."""
    return per_class.F1 if metric is per_class.FBETA and inputs.parameters["beta"] == 1 else metric


def is_proportion(metric: Metric, inputs: MetricInputs) -> bool:
    """Return whether the numerator and the denominator of `metric` each count a sample at most once."""
    if metric.average_kind is AverageKind.MICRO and not inputs.evaluation.task.has_label_sets:
        return metric.averaged_metric in (per_class.PRECISION, per_class.RECALL)
    return metric.interval_family is IntervalFamily.PROPORTION
