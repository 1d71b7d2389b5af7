"""Macro, micro and weighted averages of class metrics."""

from functools import cache

from ..formula.tree import Expr, Named, Sum, list_leaves, map_leaves, or_zero, ratio
from .metric import AverageKind, IntervalFamily, Metric
from .overall import OUTCOME_TOTALS, define_class_count
from .per_class import F1, FBETA, JACCARD, NPV, PRECISION, PREDICTED, RECALL, SPECIFICITY, SUPPORT

AVERAGED_METRICS = (PRECISION, RECALL, SPECIFICITY, NPV, F1, FBETA, JACCARD)


def define_average(
    kind: AverageKind, metric: Metric, skip_undefined: bool = False, is_partition: bool = True
) -> Metric:
    """Return the average of a class metric. Equal arguments return the same object.

    An undefined class value counts as 0, as in scikit-learn, unless `skip_undefined`. `is_partition` says
    that every sample is in exactly one scored class, which makes some averages equal to accuracy.
    """
    return _define_cached_average(kind, metric, skip_undefined, is_partition)


@cache
def _define_cached_average(
    kind: AverageKind, metric: Metric, skip_undefined: bool, is_partition: bool
) -> Metric:
    term_sample_size = None
    if kind is AverageKind.MICRO:
        equals_accuracy = metric in (PRECISION, RECALL, F1, FBETA)
    else:
        equals_accuracy = kind is AverageKind.WEIGHTED and metric is RECALL
    if metric.interval_family is IntervalFamily.AUC:
        interval_family = IntervalFamily.AUC
    elif equals_accuracy and is_partition:
        interval_family = IntervalFamily.SAME_AS_ACCURACY
    else:
        interval_family = IntervalFamily.LOGIT
        if kind is not AverageKind.MICRO:
            term_sample_size = _define_term_sample_size(metric)
    return Metric(
        f"{kind}_{metric.id}",
        _build_average_formula(kind, metric, skip_undefined),
        interval_family=interval_family,
        averaged_metric=metric,
        average_kind=kind,
        term_sample_size=term_sample_size,
        is_rate=metric.is_rate,
    )


def _build_average_formula(kind: AverageKind, metric: Metric, skip_undefined: bool) -> Expr:
    term = metric if skip_undefined else or_zero(metric)
    condition = metric if skip_undefined else None
    match kind:
        case AverageKind.MICRO:
            return map_leaves(metric.formula, lambda leaf: OUTCOME_TOTALS.get(leaf, leaf))
        case AverageKind.MACRO:
            return ratio(Sum(term, where=condition), define_class_count(condition), "no_class_defined")
        case AverageKind.WEIGHTED:
            total_support = Named("weights", Sum(SUPPORT, where=condition), "Σ")
            return ratio(Sum(SUPPORT * term, where=condition), total_support, "no_class_defined")


def _define_term_sample_size(metric: Metric) -> Expr:
    """Return the samples behind a class's value: a proportion's denominator, or the mean of both margins."""
    denominator = metric.denominator
    return denominator if len(list_leaves(denominator)) == 2 else (SUPPORT + PREDICTED) / 2
