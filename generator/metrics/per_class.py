"""Metrics of one class against the rest, as formulas over its 2×2 table."""

from ..formula.tree import Named, Var, ratio, sqrt, square
from .metric import Direction, IntervalFamily, Metric, Outcome

TP, FP, FN, TN = OUTCOME_VARIABLES = tuple(
    Var(outcome.value, outcome.name, role=outcome.value) for outcome in Outcome
)
BETA = Var("beta", "β")
SUPPORT = Named("support", TP + FN, "r")
PREDICTED = Named("predicted", TP + FP, "c")

PRECISION = Metric("precision", ratio(TP, TP + FP, "never_predicted"))
RECALL = Metric("recall", ratio(TP, TP + FN, "never_present"))
SPECIFICITY = Metric("specificity", ratio(TN, TN + FP, "always_present"))
NPV = Metric("npv", ratio(TN, TN + FN, "always_predicted"))
F1 = Metric(
    "f1",
    ratio(2 * TP, 2 * TP + FP + FN, "never_seen"),
    interval_family=IntervalFamily.JACCARD_TRANSFORM,
    alternative_form=Named("f1", 2 * PRECISION * RECALL / (PRECISION + RECALL)),
)
FBETA = Metric(
    "fbeta",
    ratio((1 + square(BETA)) * TP, (1 + square(BETA)) * TP + square(BETA) * FN + FP, "never_seen"),
    interval_family=IntervalFamily.LOGIT,
)
FPR = Metric("fpr", ratio(FP, FP + TN, "always_present"), direction=Direction.LOWER)
FNR = Metric("fnr", ratio(FN, FN + TP, "never_present"), direction=Direction.LOWER)
FDR = Metric("fdr", ratio(FP, FP + TP, "never_predicted"), direction=Direction.LOWER)
FOR = Metric("for", ratio(FN, FN + TN, "always_predicted"), direction=Direction.LOWER)
ACCURACY = Metric("accuracy", (TP + TN) / (TP + FP + FN + TN))
BALANCED_ACCURACY = Metric(
    "balanced_accuracy", (RECALL + SPECIFICITY) / 2, interval_family=IntervalFamily.YOUDEN
)
PREVALENCE = Metric("prevalence", (TP + FN) / (TP + FP + FN + TN), direction=Direction.NONE)
JACCARD = Metric("jaccard", ratio(TP, TP + FP + FN, "never_seen"))
MCC = Metric(
    "mcc",
    ratio(TP * TN - FP * FN, sqrt((TP + FP) * (TP + FN) * (TN + FP) * (TN + FN)), "empty_margin"),
    interval_family=IntervalFamily.FISHER_Z,
    minimum=-1,
    is_rate=False,
)
YOUDEN = Metric(
    "youden", RECALL + SPECIFICITY - 1, interval_family=IntervalFamily.YOUDEN, minimum=-1, is_rate=False
)
MARKEDNESS = Metric(
    "markedness", PRECISION + NPV - 1, interval_family=IntervalFamily.FISHER_Z, minimum=-1, is_rate=False
)
GMEAN = Metric("gmean", sqrt(RECALL * SPECIFICITY), interval_family=IntervalFamily.LOGIT)
LR_POS = Metric(
    "lr_pos",
    ratio(RECALL, FPR, "no_false_positives", "never_predicted"),
    interval_family=IntervalFamily.LIKELIHOOD_RATIO,
    is_rate=False,
)
LR_NEG = Metric(
    "lr_neg",
    ratio(FNR, SPECIFICITY, "no_true_negatives", "always_predicted"),
    interval_family=IntervalFamily.LIKELIHOOD_RATIO,
    is_rate=False,
    direction=Direction.LOWER,
)
DOR = Metric(
    "dor",
    ratio(TP * TN, FP * FN, "no_errors_of_a_kind", "empty_margin"),
    interval_family=IntervalFamily.LOG,
    is_rate=False,
)

MAIN_METRICS = (PRECISION, RECALL, SPECIFICITY, NPV, F1)
SECONDARY_METRICS = (
    *(FBETA, FPR, FNR, FDR, FOR, ACCURACY, BALANCED_ACCURACY, PREVALENCE),
    *(JACCARD, MCC, YOUDEN, MARKEDNESS, GMEAN, LR_POS, LR_NEG, DOR),
)

# Bayes' rule: the predictive values where the class has a prevalence other than the test set's.
ASSUMED_PREVALENCE = Var("assumed_prevalence", "P")
PRECISION_AT_PREVALENCE = Metric(
    "precision_at_prevalence",
    ratio(
        RECALL * ASSUMED_PREVALENCE,
        RECALL * ASSUMED_PREVALENCE + FPR * (1 - ASSUMED_PREVALENCE),
        "never_predicted",
    ),
    interval_family=IntervalFamily.BAYES,
)
NPV_AT_PREVALENCE = Metric(
    "npv_at_prevalence",
    ratio(
        SPECIFICITY * (1 - ASSUMED_PREVALENCE),
        SPECIFICITY * (1 - ASSUMED_PREVALENCE) + FNR * ASSUMED_PREVALENCE,
        "always_predicted",
    ),
    interval_family=IntervalFamily.BAYES,
)
PREVALENCE_ADJUSTED_METRICS = (PRECISION_AT_PREVALENCE, NPV_AT_PREVALENCE)

# A class's area is its estimated prevalence times the total mapped area A.
AREA = Metric(
    "area",
    Var("area", "A") * ((TP + FN) / (TP + FP + FN + TN)),
    interval_family=IntervalFamily.AREA,
    is_rate=False,
    direction=Direction.NONE,
)
