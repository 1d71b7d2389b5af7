"""The rules about a model as a unit: baselines, costs, calibration, groups and sample sizes."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from ...metrics import overall, scored
from ...metrics.metric import Metric
from ...stats.intervals import IntervalCalculator
from ..baseline import Baseline
from ..breakdowns import GroupBreakdown, GroupGap
from ..limits import MIN_SUPPORT_TO_RANK
from ..performance import Performance
from .finding import Finding, FindingCaveat, FindingKey

# The smallest deviations from 1 that are reported.
_MIN_OBSERVED_EXPECTED_DEVIATION = 0.1
_MIN_SLOPE_DEVIATION = 0.2
# The sample is reported as small if the primary metric's interval is wider.
_MAX_INTERVAL_WIDTH = 0.25


def build_baseline_finding(model: Performance, baseline: Baseline | None) -> Finding:
    """Return the comparison with chance and the majority class or, without a `baseline`, the counts."""
    if baseline is not None:
        return _build_chance_finding(model, baseline)

    matrix = model.unweighted_matrix
    tp = int(matrix.tp.sum())
    fp = int(matrix.fp.sum())
    fn = int(matrix.fn.sum())
    if not (model.task.has_baseline or model.task.has_label_sets):
        return Finding(FindingKey.DETECTED, "micro_f1", placeholders={"found": tp, "n": tp + fn, "added": fp})

    majority_count = int(np.bincount(matrix.actual, matrix.cell_counts).max())
    counts = {"right": matrix.correct_count, "n": matrix.sample_count, "guessed": majority_count}
    if model.task.has_label_sets:
        placeholders = {**counts, "missed": fn, "added": fp}
        return Finding(FindingKey.LABEL_SETS, "exact_match", placeholders=placeholders)
    return Finding(FindingKey.ONE_CLASS, "accuracy", [model.majority_class], counts)


def _build_chance_finding(model: Performance, baseline: Baseline) -> Finding:
    """Return a finding on the association with the actual labels, with a caveat on the accuracy."""
    accuracy = model.inputs.overall_scope.evaluate_defined(overall.ACCURACY)
    majority_proportion = model.inputs.overall_scope.evaluate_defined(overall.NO_INFORMATION_RATE)

    if baseline.is_above_chance:
        key = FindingKey.BEATS_CHANCE
    elif baseline.is_inverted:
        key = FindingKey.INVERTED
    else:
        key = FindingKey.LIKE_CHANCE

    if baseline.is_above_chance and accuracy <= majority_proportion:
        # A useful detector of a rare class can be less accurate than never predicting that class.
        caveat = FindingCaveat.DETECTOR
    elif baseline.is_above_majority:
        caveat = FindingCaveat.ABOVE_BASELINE
    elif accuracy > majority_proportion:
        caveat = FindingCaveat.NEAR_BASELINE
    else:
        caveat = FindingCaveat.BELOW_BASELINE

    placeholders = {"accuracy": accuracy, "baseline": majority_proportion, "p": baseline.chance_p_value}
    return Finding(key, "baseline", [model.majority_class], placeholders, caveat)


def detect_high_cost(model: Performance) -> Iterator[Finding]:
    """Yield a finding if a constant prediction costs no more than the model."""
    if model.evaluation.costs and not model.is_cheaper_than_constant:
        yield Finding(FindingKey.COSTLY, "expected_cost", [model.best_constant_prediction.class_index])


def detect_invalid_answers(model: Performance) -> Iterator[Finding]:
    """Yield a finding if any prediction is not among the classes."""
    if not model.task.has_invalid_answers:
        return
    matrix = model.unweighted_matrix
    if invalid_count := int(matrix.full_axis.predicted_counts[-1]):
        placeholders = {"n": invalid_count, "all": matrix.sample_count}
        yield Finding(FindingKey.INVALID, "invalid_rate", placeholders=placeholders)


def detect_miscalibration(model: Performance) -> Iterator[Finding]:
    """Yield a finding if the observed/expected ratio, or else the calibration slope, differs from 1."""
    positive_index = model.task.positive_index
    if positive_index is None:
        return
    ratio_deviation = _measure_deviation(model, scored.OBSERVED_EXPECTED, _MIN_OBSERVED_EXPECTED_DEVIATION)
    if ratio_deviation:
        inputs = model.inputs.overall_scope.inputs
        placeholders = {
            "stated": Fraction(inputs["stated"]) / model.matrix.total,
            "observed": Fraction(inputs["happened"]) / model.matrix.total,
        }
        key = FindingKey.RISK_TOO_LOW if ratio_deviation > 0 else FindingKey.RISK_TOO_HIGH
        yield Finding(key, "calibration", [positive_index], placeholders)
        return
    slope_deviation = _measure_deviation(model, scored.CALIBRATION_SLOPE, _MIN_SLOPE_DEVIATION)
    if slope_deviation:
        key = FindingKey.UNDERCONFIDENT if slope_deviation > 0 else FindingKey.OVERCONFIDENT
        yield Finding(key, "calibration")


def _measure_deviation(model: Performance, metric: Metric, min_deviation: float) -> float | None:
    """Return `metric` − 1 if that is significant and at least `min_deviation` in size, or else None."""
    if metric not in model.score_metrics:
        return None
    estimate = model.estimate_overall(metric)
    if estimate.interval is None or estimate.number is None:
        return None
    deviation = estimate.number - 1
    low, high = estimate.interval
    limit_towards_one = high if deviation < 0 else low
    # Bonferroni's correction for the two calibration tests halves the significance level.
    corrected_z = IntervalCalculator((1 + model.options.confidence) / 2).z
    margin = corrected_z / model.interval_calculator.z * abs(estimate.number - limit_towards_one)
    return deviation if abs(deviation) >= min_deviation and abs(deviation) > margin else None


def select_gap_findings(group_breakdowns: Sequence[GroupBreakdown]) -> list[Finding]:
    """Return a finding for each column with a significant gap or, without any, on the smallest p-value."""
    candidates = [breakdown for breakdown in group_breakdowns if breakdown.gaps]
    candidates.sort(key=lambda breakdown: breakdown.gaps[0].p_value)
    findings = [build_gap_finding(breakdown, breakdown.gaps[0]) for breakdown in candidates]
    return [finding for finding in findings if finding.key is FindingKey.GROUP_GAP] or findings[:1]


def build_gap_finding(breakdown: GroupBreakdown, gap: GroupGap) -> Finding:
    """Return the finding on `gap`. If it is not significant, the message states its upper limit."""
    return Finding(
        FindingKey.GROUP_GAP if gap.is_significant else FindingKey.NO_GROUP_GAP,
        "groups",
        placeholders={"column": breakdown.column_name},
        gap=gap,
        gap_measures=[tested_gap.measure for tested_gap in breakdown.gaps],
    )


def detect_small_samples(model: Performance) -> Iterator[Finding]:
    """Yield a finding if there are no errors, the primary metric is imprecise, or some classes are small."""
    matrix = model.unweighted_matrix
    low, high = model.estimate_overall(model.primary_metric).interval or (0, 1)
    has_accuracy = model.task.has_baseline or model.task.has_label_sets
    if has_accuracy and (high - low > _MAX_INTERVAL_WIDTH or not matrix.error_count):
        key = FindingKey.SMALL_SAMPLE if matrix.error_count else FindingKey.NO_ERRORS
        placeholders = {"n": model.sample_count, "low": low, "high": high}
        yield Finding(key, model.primary_metric.id, placeholders=placeholders)
        return
    small_classes = np.flatnonzero((matrix.support > 0) & (matrix.support < MIN_SUPPORT_TO_RANK)).tolist()
    if small_classes:
        placeholders = {"n": len(small_classes), "least": MIN_SUPPORT_TO_RANK}
        yield Finding(FindingKey.SMALL_CLASSES, "recall", small_classes, placeholders)
