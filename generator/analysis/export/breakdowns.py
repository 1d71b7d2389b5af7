"""Serialises a model's groups, runs and folds."""

from collections.abc import Iterable

from ...metrics.metric import Measure
from ..breakdowns import Breakdown, GroupBreakdown, GroupGap, ReplicateBreakdown
from ..performance import Performance
from .estimates import JsonObject, serialize_estimate, serialize_performance


def serialize_groups(breakdown: Breakdown) -> JsonObject:
    """Return the metrics of each group, run or fold by its name."""
    return {name: _serialize_group(group) for name, group in breakdown.groups.items()}


def _serialize_group(group: Performance) -> JsonObject:
    record = serialize_performance(group)
    if cluster_count := group.cluster_count:
        record["clusters"] = cluster_count
    return record


def serialize_merged_groups(breakdowns: Iterable[GroupBreakdown]) -> JsonObject:
    """Return, for each column that has groups below `--min-group-size`, what became of them."""
    return {
        breakdown.column_name: {
            "min_size": breakdown.pooled.options.min_group_size,
            "groups": merged_group.group_count,
            "n": merged_group.performance.sample_count,
            "withheld": merged_group.is_withheld,
        }
        for breakdown in breakdowns
        if (merged_group := breakdown.merged_group)
    }


def serialize_gaps(breakdown: GroupBreakdown) -> JsonObject:
    """Return the first of `breakdown.gaps`, with all of them under `metrics`."""
    gaps = [serialize_gap(gap) for gap in breakdown.gaps]
    return {**gaps[0], "metrics": gaps}


def serialize_gap(gap: GroupGap) -> JsonObject:
    """Return the two sides of `gap`, its difference and its test."""
    return {
        "metric": gap.measure.metric.id,
        "best": gap.best_group,
        "worst": gap.worst_group,
        **serialize_estimate(gap.difference),
        "p": gap.p_value,
        "clear": gap.is_significant,
    }


def serialize_replicate_summaries(breakdown: ReplicateBreakdown) -> JsonObject:
    """Return the overall and positive-class metrics' means with their intervals, SDs and pooled values."""
    pooled = breakdown.pooled
    measures = [
        Measure(metric)
        for metric in pooled.overall_metrics
        if all(metric in replicate.overall_metrics for replicate in breakdown.groups.values())
    ]
    measures += [measure for measure in pooled.compared_measures if measure.class_index is not None]
    summaries: JsonObject = {}
    for measure in measures:
        summary, mean = breakdown.summarize_measure(measure), breakdown.estimate_mean(measure)
        if summary and mean:
            uncertainty = serialize_estimate(mean)
            del uncertainty["value"]
            summaries[measure.metric.id] = {
                "mean": summary.mean,
                "sd": summary.standard_deviation,
                "pooled": pooled.estimate_measure(measure).number,
                **uncertainty,
            }
    return summaries
