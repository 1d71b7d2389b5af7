"""Metrics of all classes together, other than the averages of class metrics."""

from functools import cache

from ..formula.tree import Expr, Named, Number, Sum, Var, or_zero, ratio, sqrt, square
from . import per_class
from .metric import Direction, IntervalFamily, Metric
from .per_class import (
    F1,
    FN,
    FP,
    OUTCOME_VARIABLES,
    PREDICTED,
    RECALL,
    SUPPORT,
    TN,
    TP,
)

N = Var("n", "n")
# A derivation shows each total over the classes as one number, and not term by term.
OUTCOME_TOTALS: dict[Expr, Named] = {
    count: Named(f"total_{count.name}", Sum(count), "Σ", count.role) for count in OUTCOME_VARIABLES
}


def _sum_over_matrix(body: Expr) -> Sum:
    """Return the sum of `body` over the rows of the matrix, which include an unscored background."""
    return Sum(body, over="rows")


CORRECT_COUNT = Named("right", _sum_over_matrix(TP), "Σ", TP.role)


def define_class_count(where: Expr | None = None) -> Named:
    """Return the number of classes, counting only those for which `where` is defined."""
    return Named("classes", Sum(Number(1), where=where), "K")


ACCURACY = Metric("accuracy", _sum_over_matrix(TP) / N)
INVALID_RATE = Metric("invalid_rate", Var("invalid", "n_?") / N, direction=Direction.LOWER)
ERROR_RATE = Metric("error_rate", (N - CORRECT_COUNT) / N, direction=Direction.LOWER)
NO_INFORMATION_RATE = Metric(
    "no_information_rate", Var("largest_support", "r_max") / N, direction=Direction.NONE
)
BALANCED_ACCURACY = Metric(
    "balanced_accuracy",
    Sum(RECALL, where=RECALL) / define_class_count(RECALL),
    interval_family=IntervalFamily.LOGIT,
    term_sample_size=SUPPORT,
)
CHANCE_AGREEMENT = Named("chance_agreement", _sum_over_matrix(SUPPORT * PREDICTED) / square(N), "p_e")
KAPPA = Metric(
    "kappa",
    ratio(ACCURACY - CHANCE_AGREEMENT, 1 - CHANCE_AGREEMENT, "one_class"),
    interval_family=IntervalFamily.FISHER_Z,
    minimum=-1,
    is_rate=False,
)
MCC_SUMS = (
    Named("row_by_column", _sum_over_matrix(SUPPORT * PREDICTED), "S_rc"),
    Named("column_squares", _sum_over_matrix(square(PREDICTED)), "S_cc"),
    Named("row_squares", _sum_over_matrix(square(SUPPORT)), "S_rr"),
)
MCC = Metric(
    "mcc",
    ratio(
        N * CORRECT_COUNT - MCC_SUMS[0],
        sqrt((square(N) - MCC_SUMS[1]) * (square(N) - MCC_SUMS[2])),
        "one_class_on_an_axis",
    ),
    interval_family=IntervalFamily.FISHER_Z,
    minimum=-1,
    is_rate=False,
)
SINGLE_LABEL_METRICS = (ACCURACY, ERROR_RATE, NO_INFORMATION_RATE, BALANCED_ACCURACY, KAPPA, MCC)

# The same metrics as textbooks write them for a two-by-two table.
BINARY_FORMS = {
    ACCURACY: per_class.ACCURACY,
    BALANCED_ACCURACY: per_class.BALANCED_ACCURACY,
    KAPPA: Metric(
        "kappa",
        ratio(2 * (TP * TN - FP * FN), (TP + FP) * (FP + TN) + (TP + FN) * (FN + TN), "one_class"),
        is_rate=False,
    ),
    MCC: per_class.MCC,
}
# Quantities that a report derives before the metric whose formula uses them.
INTERMEDIATE_QUANTITIES: dict[Metric, tuple[Named, ...]] = {KAPPA: (CHANCE_AGREEMENT,), MCC: MCC_SUMS}

# Ordered classes. A member of `distances` is the cells that lie d steps off the diagonal.
DISTANCE = Var("distance", "d")
OBSERVED = Var("observed", "O")
EXPECTED = Var("expected", "E")


def _sum_over_distances(body: Expr) -> Sum:
    return Sum(body, over="distances", index="d")


def _define_weighted_kappa(metric_id: str, weight: Expr) -> Metric:
    """Return Cohen's weighted kappa with the disagreement `weight`, a function of the distance."""
    disagreement = ratio(
        N * _sum_over_distances(weight * OBSERVED), _sum_over_distances(weight * EXPECTED), "one_class"
    )
    return Metric(
        metric_id, 1 - disagreement, interval_family=IntervalFamily.FISHER_Z, minimum=-1, is_rate=False
    )


ORDINAL_METRICS = (
    _define_weighted_kappa("kappa_linear", DISTANCE),
    _define_weighted_kappa("kappa_quadratic", square(DISTANCE)),
    Metric(
        "mae",
        _sum_over_distances(DISTANCE * OBSERVED) / N,
        interval_family=IntervalFamily.LOG,
        is_rate=False,
        direction=Direction.LOWER,
    ),
    Metric("within_one", (Var("on_diagonal", "O_0") + Var("one_off", "O_1")) / N),
)

# Multi-label. A member of `overlaps` is the m samples that share one count of TP, FP and FN.
EXACT_MATCH = Metric("exact_match", Var("exact", "n_=") / N)
OVERLAP_GROUP_SIZE = Var("alike", "m")
HAMMING_LOSS = Metric(
    "hamming_loss",
    (OUTCOME_TOTALS[FP] + OUTCOME_TOTALS[FN]) / (N * Var("labels", "K")),
    interval_family=IntervalFamily.LOGIT,
    direction=Direction.LOWER,
)


@cache
def define_samples_f1(skip_undefined: bool) -> Metric:
    """Return the mean of each sample's F1. A sample without labels counts as 0, unless `skip_undefined`."""
    sample_count: Expr
    if skip_undefined:
        total = Sum(OVERLAP_GROUP_SIZE * F1, "overlaps", F1, "j")
        sample_count = Named("counted", Sum(OVERLAP_GROUP_SIZE, "overlaps", F1, "j"), "Σ")
    else:
        total = Sum(OVERLAP_GROUP_SIZE * or_zero(F1), "overlaps", None, "j")
        sample_count = N
    return Metric(
        "samples_f1", ratio(total, sample_count, "no_class_defined"), interval_family=IntervalFamily.LOGIT
    )


# A member of `costs` is a cell of the matrix with a non-zero cost.
EXPECTED_COST = Metric(
    "expected_cost",
    Sum(Var("cost", "C") * Var("cell", "m"), over="costs", index="j") / N,
    interval_family=IntervalFamily.LINEAR,
    is_rate=False,
    direction=Direction.LOWER,
)
# Vickers and Elkin (2006). At the risk threshold t, a false positive weighs t / (1 − t) true positives.
_RISK_THRESHOLD = Var("risk", "t")
NET_BENEFIT = Metric(
    "net_benefit",
    Var("found", "TP", "tp") / N - Var("alarms", "FP", "fp") / N * (_RISK_THRESHOLD / (1 - _RISK_THRESHOLD)),
    interval_family=IntervalFamily.LINEAR,
    is_rate=False,
)
