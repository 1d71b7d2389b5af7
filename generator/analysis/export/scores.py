"""Serialises the analysis of a model's scores."""

from ...data.tasks import Task
from ...metrics.metric import Outcome
from ..gains import GainPoint
from ..scores import CalibrationBin, ScoreAnalysis
from ..thresholds import OperatingPoint
from .estimates import JsonObject, serialize_estimate, serialize_estimates


def serialize_scores(scores: ScoreAnalysis, task: Task) -> JsonObject:
    """Return the keys that a model with scores adds to its record."""
    thresholds = {}
    if task.positive_index is not None:
        thresholds[task.classes[task.positive_index]] = [
            _serialize_threshold_counts(point)
            | serialize_estimates(point.estimates)
            | ({"total_cost": serialize_estimate(point.total_cost)} if point.total_cost else {})
            for point in scores.operating_points
        ]
    return {
        "pairwise_auc": {
            task.classes[class_index]: serialize_estimate(auc)
            for class_index, auc in enumerate(scores.pairwise_aucs)
        },
        "curves": {
            task.classes[class_index]: {"roc": curves.roc, "pr": curves.precision_recall}
            for class_index, curves in scores.curves.items()
        },
        "calibration": [_serialize_bin(calibration_bin) for calibration_bin in scores.bins],
        "thresholds": thresholds,
        "decision_curve": scores.decision_curve,
        "gains": [_serialize_gain_point(point) for point in scores.gains.points] if scores.gains else [],
        "steps": [_serialize_threshold_counts(point) for point in scores.slider_points],
    }


def _serialize_gain_point(point: GainPoint) -> JsonObject:
    return {"checked": point.checked_count, "tp": point.found_count, "gain": point.gain, "lift": point.lift}


def _serialize_threshold_counts(point: OperatingPoint) -> JsonObject:
    return {
        "threshold": point.threshold,
        "tp": point.counts[Outcome.TP],
        "fp": point.counts[Outcome.FP],
        "fn": point.counts[Outcome.FN],
        "tn": point.counts[Outcome.TN],
    }


def _serialize_bin(calibration_bin: CalibrationBin) -> JsonObject:
    return {
        "low": calibration_bin.lower_edge,
        "high": calibration_bin.upper_edge,
        "size": calibration_bin.size,
        "right": calibration_bin.event_count,
        "promised": calibration_bin.probability_sum,
        "stated": calibration_bin.mean_probability,
        "observed": serialize_estimate(calibration_bin.observed_rate),
    }
