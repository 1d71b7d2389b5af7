"""The analysis of a model's scores: ROC and precision-recall curves, calibration and thresholds."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from fractions import Fraction

import numpy as np

from ..data.scores import Scores
from ..formula.exact import Scope
from ..formula.tree import Exact
from ..metrics import per_class, scored
from ..stats.calibration import BIN_COUNT, assign_bins
from ..stats.estimate import Estimate
from ..stats.ranking import Ranking
from ..stats.thresholds import ThresholdSweep
from .gains import Gains, compute_gains
from .limits import MAX_CLASSES_FULL_MATRIX
from .performance import Performance
from .thresholds import (
    OperatingPoint,
    compute_decision_curve,
    compute_slider_points,
    estimate_operating_point,
    evaluate_predictions,
    find_slider_start,
    select_table_thresholds,
)

type Points = list[list[float]]


class CurveKind(StrEnum):
    """A curve over all thresholds. The values are parts of message keys and file names."""

    ROC = "roc"
    PRECISION_RECALL = "pr"


@dataclass(frozen=True)
class ClassCurves:
    """One class's points of (false positive rate, recall), and of (recall, precision)."""

    roc: Points
    precision_recall: Points

    def get_points(self, kind: CurveKind) -> Points:
        """Return the points of the curve `kind`."""
        return self.roc if kind == CurveKind.ROC else self.precision_recall


@dataclass(frozen=True)
class CalibrationBin:
    """The samples whose probability is above `lower_edge` and at most `upper_edge`.

    Attributes:
        size: Their number, or the sum of their weights.
        event_count: The part of `size` in which the forecast event occurred.
        probability_sum: The sum of their probabilities, which is the expected `event_count`.
    """

    lower_edge: float
    upper_edge: float
    size: Exact
    event_count: Exact
    probability_sum: Exact
    mean_probability: Fraction
    observed_rate: Estimate


@dataclass(frozen=True)
class ScoreAnalysis:
    """The results that need scores. The fields from `operating_points` on need a positive class.

    Attributes:
        classes_by_auc: The indices of the classes that have an AUC, by ascending AUC.
        pairwise_aucs: Each class's mean AUC against each other class. Empty if classes overlap.
        curves: The curves of the positive class, of all classes, or of those with the lowest AUC.
        operating_points: The rows of the table of thresholds, with intervals.
        decision_curve: Rows of a risk threshold, the model's net benefit, and that of treating all.
        gains: The cumulative gains of the positive class.
        slider_points: The positions of the threshold slider, without intervals.
        slider_start: The threshold at which the slider starts.
    """

    classes_by_auc: list[int]
    pairwise_aucs: list[Estimate]
    curves: dict[int, ClassCurves]
    bins: list[CalibrationBin]
    operating_points: list[OperatingPoint] = field(default_factory=list)
    decision_curve: Points = field(default_factory=list)
    slider_points: list[OperatingPoint] = field(default_factory=list)
    slider_start: float = 0.0
    gains: Gains | None = None


def analyse_scores(performance: Performance, scores: Scores) -> ScoreAnalysis:
    """Return the analysis of `scores`, which are those of `performance`."""
    rankings = performance.inputs.rankings
    positive_index = performance.task.positive_index
    aucs = performance.estimate_per_class(scored.ROC_AUC) if rankings else []
    auc_by_class = {index: auc.number for index, auc in enumerate(aucs) if auc.number is not None}
    classes_by_auc = sorted(auc_by_class, key=lambda class_index: auc_by_class[class_index])
    pairwise_aucs = [
        auc if auc.number is None else Estimate(Fraction(ranking.inputs["pairwise"]))
        for auc, ranking in zip(aucs, rankings, strict=True)
        if scored.HAND_TILL_AUC in performance.score_metrics
    ]
    curves = {
        class_index: _compute_curves(rankings[class_index])
        for class_index in _select_plotted_classes(classes_by_auc, positive_index)
    }
    bin_scopes = performance.inputs.overall_scope.series.get("bins", ())
    bins = [_build_calibration_bin(performance, scope) for scope in bin_scopes]
    analysis = ScoreAnalysis(classes_by_auc, pairwise_aucs, curves, bins)
    if positive_index is None or not curves:
        return analysis
    return _add_thresholds(analysis, performance, scores, positive_index)


def _select_plotted_classes(classes_by_auc: list[int], positive_index: int | None) -> list[int]:
    if positive_index is not None and positive_index in classes_by_auc:
        return [positive_index]
    if len(classes_by_auc) <= MAX_CLASSES_FULL_MATRIX:
        return sorted(classes_by_auc)
    return classes_by_auc[:MAX_CLASSES_FULL_MATRIX]


def _compute_curves(ranking: Ranking) -> ClassCurves:
    tp = ranking.true_positives
    fp = ranking.false_positives
    recall = tp / tp[-1]
    precision = tp[1:] / (tp + fp)[1:]
    roc_points = np.column_stack([fp / fp[-1], recall])
    # A step function, whose area is the average precision. Linear interpolation would overestimate it.
    step_points = np.column_stack([np.repeat(recall, 2)[1:-1], np.repeat(precision, 2)])
    return ClassCurves(roc_points.tolist(), step_points.tolist())


def _build_calibration_bin(performance: Performance, scope: Scope) -> CalibrationBin:
    """Return the bin whose member of the `bins` series is `scope`."""
    bin_index = int(scope.inputs["bin"])
    size = Fraction(scope.inputs["size"])
    event_count = Fraction(scope.inputs["right"])
    probability_sum = scope.evaluate_defined(scored.BIN_CONFIDENCE)
    positive_index = performance.task.positive_index
    if positive_index is None:
        observed_rate = Estimate(event_count / size)
    else:
        # The rate is the positive class's prevalence in the bin, which has an interval under any design.
        y_prob, _ = performance.inputs.forecasts
        without_scores = evaluate_predictions(performance, performance.evaluation.predicted)
        bin_performance = without_scores.select_rows(assign_bins(y_prob) == bin_index)
        observed_rate = bin_performance.estimate_per_class(per_class.PREVALENCE)[positive_index]
    return CalibrationBin(
        lower_edge=bin_index / BIN_COUNT,
        upper_edge=(bin_index + 1) / BIN_COUNT,
        size=size,
        event_count=event_count,
        probability_sum=probability_sum,
        mean_probability=probability_sum / size,
        observed_rate=observed_rate,
    )


def _add_thresholds(
    analysis: ScoreAnalysis, performance: Performance, scores: Scores, positive_index: int
) -> ScoreAnalysis:
    """Return `analysis` with the positive class's operating points, decision curve and slider."""
    evaluation = performance.evaluation
    class_scores = scores.compute_class_scores(positive_index)
    is_positive = evaluation.actual == positive_index
    sweep = ThresholdSweep.from_scores(class_scores, is_positive, evaluation.row_weights)
    table_thresholds = select_table_thresholds(sweep, evaluation.threshold)
    operating_points = [
        estimate_operating_point(performance, positive_index, class_scores, threshold)
        for threshold in table_thresholds
    ]
    decision_curve = []
    risk_threshold = performance.inputs.risk_threshold
    if risk_threshold and scores.are_probabilities:
        decision_curve = compute_decision_curve(sweep, float(risk_threshold))
    slider_start = find_slider_start(performance, positive_index, sweep)
    return replace(
        analysis,
        operating_points=operating_points,
        decision_curve=decision_curve,
        slider_points=compute_slider_points(performance, sweep, [*table_thresholds, slider_start]),
        slider_start=slider_start,
        gains=compute_gains(sweep, performance.matrix, positive_index),
    )
