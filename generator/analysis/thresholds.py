"""The positive class's results at other decision thresholds: a table, a slider and a decision curve."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..data.arrays import FloatArray, IntArray
from ..data.scores import DecisionThreshold
from ..formula.arrays import ArrayScope
from ..formula.exact import Scope
from ..formula.tree import Exact
from ..metrics import per_class
from ..metrics.metric import Measure, Metric, Outcome
from ..metrics.overall import NET_BENEFIT
from ..stats.estimate import Estimate
from ..stats.thresholds import ThresholdSweep
from .performance import Performance

THRESHOLD_METRICS = (per_class.RECALL, per_class.SPECIFICITY, per_class.PRECISION, per_class.NPV)
# A slider's point also needs the horizontal coordinate of the ROC curve.
_SLIDER_METRICS = (*THRESHOLD_METRICS, per_class.FPR)
_SLIDER_STEP_COUNT = 20
_TARGETS = {per_class.RECALL: (0.99, 0.95, 0.9, 0.8, 0.5), per_class.SPECIFICITY: (0.9, 0.95, 0.99)}
_DECISION_CURVE_INTERVALS = 100


@dataclass(frozen=True)
class OperatingPoint:
    """The positive class's counts and metrics if the scores of at least `threshold` are predicted as it.

    `total_cost` is None without costs, and at the positions of the slider.
    """

    threshold: float
    counts: dict[Outcome, Exact]
    estimates: dict[Metric, Estimate]
    total_cost: Estimate | None = None


def evaluate_predictions(performance: Performance, predicted: IntArray) -> Performance:
    """Return the performance of the label codes `predicted` on the same rows, without scores."""
    evaluation = replace(performance.evaluation, groups={}, examples={})
    return Performance(replace(evaluation, predicted=predicted, scores=None), performance.options)


def select_table_thresholds(sweep: ThresholdSweep, applied: DecisionThreshold | None) -> list[float]:
    """Return the thresholds that reach common targets, and the `applied` one, in ascending order.

    Each has the fewest decimal places that give its counts.
    """
    scope = ArrayScope(sweep.outcome_counts)
    target_thresholds = set()
    for metric, targets in _TARGETS.items():
        values = scope.evaluate(metric)
        # Recall falls as the threshold rises, whereas specificity rises.
        prefer_highest = metric is per_class.RECALL
        for target in targets:
            target_thresholds.add(sweep.find_threshold_for_target(values, target, prefer_highest))
    # Thresholds that the same scores reach are duplicates.
    threshold_by_score_count = {
        sweep.count_scores_reaching(threshold): sweep.shorten_threshold(threshold)
        for threshold in target_thresholds
        if threshold is not None
    }
    if applied is not None:
        threshold_by_score_count[sweep.count_scores_reaching(applied.value)] = applied.display_value
    return sorted(threshold_by_score_count.values())


def estimate_operating_point(
    performance: Performance, positive_index: int, class_scores: FloatArray, threshold: float
) -> OperatingPoint:
    """Return the operating point of `threshold` on `class_scores`, with intervals."""
    predicted = np.where(class_scores >= threshold, positive_index, 1 - positive_index)
    thresholded = evaluate_predictions(performance, predicted)
    matrix = thresholded.matrix
    counts = {
        outcome: matrix.to_exact(class_counts[positive_index])
        for outcome, class_counts in matrix.outcome_counts.items()
    }
    estimates = {
        metric: thresholded.estimate_per_class(metric)[positive_index] for metric in THRESHOLD_METRICS
    }
    total_cost = None
    if performance.evaluation.costs:
        total_cost = Estimate(thresholded.evaluate_measure(Measure(performance.cost_metrics.total)))
    return OperatingPoint(threshold, counts, estimates, total_cost)


def find_slider_start(performance: Performance, positive_index: int, sweep: ThresholdSweep) -> float:
    """Return the applied threshold or, without one, the threshold whose counts are nearest the model's."""
    if performance.evaluation.threshold is not None:
        return performance.evaluation.threshold.display_value
    matrix = performance.matrix
    distances = np.abs(sweep.tp - matrix.tp[positive_index]) + np.abs(sweep.fp - matrix.fp[positive_index])
    return sweep.shorten_threshold(float(sweep.thresholds[np.argmin(distances)]))


def compute_slider_points(
    performance: Performance, sweep: ThresholdSweep, required_thresholds: Sequence[float]
) -> list[OperatingPoint]:
    """Return the points of `required_thresholds` and of steps between them, without intervals.

    Of thresholds with the same counts, the last in `required_thresholds` is kept.
    """
    candidates = [*_select_step_thresholds(sweep), *required_thresholds]
    threshold_by_score_count = {sweep.count_scores_reaching(threshold): threshold for threshold in candidates}
    return [
        _compute_slider_point(performance, sweep, threshold)
        for threshold in sorted(threshold_by_score_count.values())
    ]


def _select_step_thresholds(sweep: ThresholdSweep) -> list[float]:
    """Return thresholds that are evenly spaced along the ROC curve, as far as a recall of 1.

    Each adds a true positive, since any other only adds false positives to a higher threshold.
    """
    adds_true_positive = np.diff(sweep.tp, prepend=0) > 0
    # The Manhattan distance from the curve's origin.
    path_lengths = (sweep.tp / sweep.tp[-1] + sweep.fp / sweep.fp[-1])[adds_true_positive]
    step_lengths = np.linspace(0, path_lengths[-1], _SLIDER_STEP_COUNT + 1)[1:]
    step_thresholds = sweep.thresholds[adds_true_positive][np.searchsorted(path_lengths, step_lengths)]
    return [sweep.shorten_threshold(threshold) for threshold in step_thresholds.tolist()]


def _compute_slider_point(
    performance: Performance, sweep: ThresholdSweep, threshold: float
) -> OperatingPoint:
    tp, fp = map(float, sweep.count_positives_at(threshold))
    to_exact = performance.matrix.to_exact
    counts = {
        Outcome.TP: to_exact(tp),
        Outcome.FP: to_exact(fp),
        Outcome.FN: to_exact(sweep.tp[-1] - tp),
        Outcome.TN: to_exact(sweep.fp[-1] - fp),
    }
    scope = Scope({outcome.value: count for outcome, count in counts.items()})
    estimates = {metric: Estimate(scope.evaluate(metric)) for metric in _SLIDER_METRICS}
    return OperatingPoint(threshold, counts, estimates)


def compute_decision_curve(sweep: ThresholdSweep, risk_threshold: float) -> list[list[float]]:
    """Return rows of a risk threshold, the model's net benefit, and that of treating all samples.

    The curve extends to twice the larger of `risk_threshold` and the prevalence, rounded up to a tenth.
    """
    positive_count = sweep.tp[-1]
    negative_count = sweep.fp[-1]
    total = positive_count + negative_count
    max_risk = min(math.ceil(20 * max(risk_threshold, positive_count / total)) / 10, 1)
    risks = np.linspace(0, max_risk, _DECISION_CURVE_INTERVALS + 1)[1:-1].round(6)
    tp, fp = sweep.count_positives_at(risks)
    model_scope = ArrayScope({"found": tp, "alarms": fp, "n": total, "risk": risks})
    treat_all_scope = ArrayScope(
        {"found": positive_count, "alarms": negative_count, "n": total, "risk": risks}
    )
    columns = [risks, model_scope.evaluate(NET_BENEFIT), treat_all_scope.evaluate(NET_BENEFIT)]
    return list(np.column_stack(columns).tolist())
