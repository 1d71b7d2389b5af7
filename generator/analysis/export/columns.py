"""A model's per-class counts and metrics as columns of numbers."""

import math

from ..performance import Performance
from ..requirements import to_real_number


def build_count_columns(performance: Performance) -> dict[str, list[float]]:
    """Return the columns `tp`, `fp`, `fn`, `tn` and `support`, by class. An unknown count is NaN."""
    matrix = performance.matrix
    has_true_negatives = performance.task.has_true_negatives
    columns = {
        "tp": matrix.tp.tolist(),
        "fp": matrix.fp.tolist(),
        "fn": matrix.fn.tolist(),
        "tn": matrix.tn.tolist() if has_true_negatives else [math.nan] * matrix.class_count,
        "support": matrix.support.tolist(),
    }
    if overlaps := performance.inputs.image_overlaps:
        columns["skipped_images"] = overlaps.skipped_counts.tolist()
    return columns


def build_class_columns(model: Performance, include_intervals: bool) -> dict[str, list[float]]:
    """Return the count columns and a column for each class metric. An undefined value is NaN or infinity.

    With `include_intervals`, each metric is followed by the columns `<id>_low` and `<id>_high`.
    """
    columns = build_count_columns(model)
    for metric in model.class_metrics:
        estimates = model.estimate_per_class(metric)
        columns[metric.id] = [float(to_real_number(estimate.value)) for estimate in estimates]
        if include_intervals:
            intervals = [estimate.interval or (math.nan, math.nan) for estimate in estimates]
            columns[f"{metric.id}_low"] = [low for low, _ in intervals]
            columns[f"{metric.id}_high"] = [high for _, high in intervals]
    return columns
