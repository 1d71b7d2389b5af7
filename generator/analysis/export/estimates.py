"""Serialises estimates, and the metrics of a model or a group."""

import math
from collections.abc import Mapping
from functools import cache

from ...formula.exact import Undefined
from ...i18n.translator import Translator
from ...metrics import overall, per_class, scored
from ...metrics.metric import Metric
from ...stats.estimate import Estimate
from ..performance import Performance
from .columns import build_count_columns

# Its values are JSON values or Fractions, which are encoded as floats.
type JsonObject = dict[str, object]

_UNKNOWN_WITHOUT_TRUE_NEGATIVES = Estimate(Undefined("no_negatives"))


@cache
def load_english_translator() -> Translator:
    """Return the translator for the sentences in `metrics.json`, which are always in English."""
    return Translator("en")


def serialize_estimate(estimate: Estimate) -> JsonObject:
    """Return `value` with `se` or `reason`, and `ci` with its `method` and `df`.

    A withheld `ci` is null, and `ci_withheld` says why. A metric without an interval method has neither key.
    """
    record: JsonObject = {"value": estimate.number}
    if isinstance(estimate.value, Undefined):
        record["reason"] = load_english_translator().translate_to_string(f"reason.{estimate.value.reason}")
        if estimate.value.is_infinite:
            record["infinite"] = True
    elif estimate.standard_error is not None:
        record["se"] = estimate.standard_error
    if estimate.interval:
        record["ci"] = [None if limit == math.inf else limit for limit in estimate.interval]
        record["method"] = str(estimate.method)
        if estimate.degrees_of_freedom is not None:
            record["df"] = estimate.degrees_of_freedom
    elif estimate.withheld_reason is not None:
        record["ci"] = None
        record["ci_withheld"] = estimate.withheld_reason.value
    return record


def serialize_estimates(estimates: Mapping[Metric, Estimate]) -> JsonObject:
    """Return the serialised `estimates` by metric id."""
    return {metric.id: serialize_estimate(estimate) for metric, estimate in estimates.items()}


def serialize_performance(performance: Performance) -> JsonObject:
    """Return the keys `n`, `per_class` and `overall`."""
    return {
        "n": performance.matrix.sample_count,
        "per_class": _serialize_classes(performance),
        "overall": _serialize_overall_metrics(performance),
    }


def _serialize_classes(performance: Performance) -> dict[str, JsonObject]:
    """Return each class's counts and metrics by label."""
    count_columns = build_count_columns(performance)
    metric_columns = {
        metric.id: performance.estimate_per_class(metric) for metric in performance.class_metrics
    }
    unknown_values = _serialize_unknown_class_values(performance)

    # Classes with equal estimates share a record. In a small group, most classes do.
    records: dict[int, JsonObject] = {}
    for class_index in set(performance.representative_classes):
        record: JsonObject = {name: column[class_index] for name, column in count_columns.items()}
        for metric_id, estimates in metric_columns.items():
            record[metric_id] = serialize_estimate(estimates[class_index])
        records[class_index] = record | unknown_values
    record_by_label = {
        label: records[class_index]
        for label, class_index in zip(performance.classes, performance.representative_classes, strict=True)
    }

    positive_index = performance.task.positive_index
    if performance.options.prevalence and positive_index is not None:
        adjusted_estimates = {
            metric: performance.estimate_per_class(metric)[positive_index]
            for metric in per_class.PREVALENCE_ADJUSTED_METRICS
        }
        label = performance.classes[positive_index]
        record_by_label[label] = record_by_label[label] | serialize_estimates(adjusted_estimates)
    return record_by_label


def _serialize_unknown_class_values(performance: Performance) -> JsonObject:
    """Return null entries for TN and the class metrics that need it, if the task has no true negatives."""
    if performance.task.has_true_negatives:
        return {}
    unknown_estimates = {
        metric: _UNKNOWN_WITHOUT_TRUE_NEGATIVES
        for metric in (*per_class.MAIN_METRICS, *per_class.SECONDARY_METRICS)
        if metric not in performance.class_metrics
    }
    return {"tn": None, **serialize_estimates(unknown_estimates)}


def _serialize_overall_metrics(performance: Performance) -> dict[str, JsonObject]:
    """Return the overall metrics by id."""
    records = {
        metric.id: serialize_estimate(performance.estimate_overall(metric))
        for metric in performance.overall_metrics
    }
    if not performance.task.has_true_negatives:
        for metric in overall.SINGLE_LABEL_METRICS:
            records.setdefault(metric.id, serialize_estimate(_UNKNOWN_WITHOUT_TRUE_NEGATIVES))
    if scored.TOP_K_ACCURACY.id in records:
        records[scored.TOP_K_ACCURACY.id]["k"] = performance.options.top_k
    return records
