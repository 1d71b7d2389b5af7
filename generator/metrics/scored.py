"""Metrics that need scores. `stats/ranking.py` and `stats/calibration.py` compute their inputs."""

from dataclasses import replace
from fractions import Fraction

from ..formula.tree import Sum, Var, ratio
from .averages import define_average
from .metric import AverageKind, Direction, IntervalFamily, Metric
from .overall import N, define_class_count

POSITIVES = Var("positives", "n_+")
NEGATIVES = Var("negatives", "n_−")
ROC_AUC = Metric(
    "roc_auc",
    ratio(Var("ordered", "C") + Fraction(1, 2) * Var("tied", "T"), POSITIVES * NEGATIVES, "no_pairs"),
    interval_family=IntervalFamily.AUC,
    is_rate=False,
)
AVERAGE_PRECISION = Metric(
    "average_precision",
    ratio(Var("precision_sum", "S"), POSITIVES, "never_present"),
    interval_family=IntervalFamily.LOGIT,
    is_rate=False,
)
PER_CLASS_METRICS = (ROC_AUC, AVERAGE_PRECISION)

# A class without samples has no AUC, and 0 would bias the mean, so these averages always skip it.
MACRO_ROC_AUC = define_average(AverageKind.MACRO, ROC_AUC, skip_undefined=True)
WEIGHTED_ROC_AUC = define_average(AverageKind.WEIGHTED, ROC_AUC, skip_undefined=True)
PAIRWISE = Var("pairwise", "A")
HAND_TILL_AUC = Metric(
    "hand_till_auc",
    ratio(Sum(PAIRWISE, where=ROC_AUC), define_class_count(ROC_AUC), "no_class_defined"),
    interval_family=IntervalFamily.NONE,
    is_rate=False,
)
RANKING_METRICS = (MACRO_ROC_AUC, WEIGHTED_ROC_AUC, HAND_TILL_AUC)
# A label's average precision rests on its positive samples, whatever the threshold predicts.
MACRO_AVERAGE_PRECISION = replace(
    define_average(AverageKind.MACRO, AVERAGE_PRECISION, skip_undefined=True), term_sample_size=POSITIVES
)
LABEL_RANKING_METRICS = (MACRO_AVERAGE_PRECISION, MACRO_ROC_AUC, WEIGHTED_ROC_AUC)
TOP_K_ACCURACY = Metric("top_k_accuracy", Var("in_top_k", "n_top") / N)

LOG_LOSS = Metric(
    "log_loss",
    Var("log_losses", "L") / N,
    interval_family=IntervalFamily.LOG,
    is_rate=False,
    direction=Direction.LOWER,
)
BRIER = Metric(
    "brier",
    Var("squared_error", "Q") / N,
    interval_family=IntervalFamily.LOG,
    is_rate=False,
    direction=Direction.LOWER,
)
BIN_EVENT_COUNT = Var("right", "R")
BIN_CONFIDENCE = Var("confidence", "C")
ECE = Metric(
    "ece",
    Sum(abs(BIN_EVENT_COUNT - BIN_CONFIDENCE), over="bins", index="b") / N,
    interval_family=IntervalFamily.NONE,
    is_rate=False,
    direction=Direction.LOWER,
)

OBSERVED_EXPECTED = Metric(
    "observed_expected",
    ratio(Var("happened", "O"), Var("stated", "E"), "zero_divisor"),
    interval_family=IntervalFamily.LOG,
    is_rate=False,
    direction=Direction.NONE,
)
# These two are fitted by logistic regression, so they have no derivation.
CALIBRATION_SLOPE = Metric(
    "calibration_slope",
    Var("calibration_slope", "b"),
    interval_family=IntervalFamily.REGRESSION,
    is_rate=False,
    direction=Direction.NONE,
)
CALIBRATION_INTERCEPT = Metric(
    "calibration_intercept",
    Var("calibration_intercept", "a"),
    interval_family=IntervalFamily.REGRESSION,
    is_rate=False,
    direction=Direction.NONE,
)
CALIBRATION_LINE_METRICS = (CALIBRATION_SLOPE, CALIBRATION_INTERCEPT)
