"""Selection of a decision threshold by a `--threshold` rule."""

import numpy as np

from ...config.option_parsers import THRESHOLD_TARGET_PATTERN, parse_number
from ...config.options import DecisionOptions
from ...data.arrays import BoolArray, FloatArray, IntArray
from ...data.evaluation import CostMatrix
from ...data.scores import DecisionThreshold
from ...errors import InputError
from ...formula.arrays import ArrayScope
from ...formula.rounding import count_decimal_places, to_decimal_fraction
from ...metrics import per_class
from ...metrics.metric import Outcome
from ...stats.thresholds import ThresholdSweep
from .drafts import EvaluationDraft

# A threshold with at most this many decimal places is displayed in full.
_MAX_EXACT_DECIMAL_PLACES = 6
_MIN_SHORTENED_DECIMAL_PLACES = 4
_TARGET_METRICS = {
    "recall": per_class.RECALL,
    "sensitivity": per_class.RECALL,
    "npv": per_class.NPV,
    "specificity": per_class.SPECIFICITY,
    "precision": per_class.PRECISION,
    "ppv": per_class.PRECISION,
}


def tune_threshold(
    draft: EvaluationDraft, class_scores: FloatArray, positive_index: int, rule: str, options: DecisionOptions
) -> DecisionThreshold:
    """Return the threshold on `class_scores` that `rule` selects on the tuning rows, or else on all rows."""
    evaluation = draft.evaluation
    tuning_mask = draft.tuning_mask
    is_positive = evaluation.actual == positive_index
    row_weights = evaluation.row_weights

    full_sweep = ThresholdSweep.from_scores(class_scores, is_positive, row_weights)
    tuning_sweep = full_sweep
    if tuning_mask.any():
        tuning_sweep = ThresholdSweep.from_scores(
            class_scores[tuning_mask], is_positive[tuning_mask], row_weights[tuning_mask]
        )
    column_costs: FloatArray | float = 0.0
    if rule == "cost" and evaluation.column_costs is not None:
        rows = tuning_mask if tuning_mask.any() else slice(None)
        row_costs = (row_weights * evaluation.column_costs.values)[rows]
        cost_sums = ThresholdSweep.from_scores(
            class_scores[rows], is_positive[rows], row_costs
        ).outcome_counts
        column_costs = cost_sums[Outcome.FP] + cost_sums[Outcome.FN]
    location = draft.model.samples.name
    value = _select_threshold(tuning_sweep, rule, evaluation.costs, column_costs, positive_index, location)

    display_value = value
    if count_decimal_places(to_decimal_fraction(value), _MAX_EXACT_DECIMAL_PLACES) is None:
        display_value = full_sweep.shorten_threshold(value, _MIN_SHORTENED_DECIMAL_PLACES)
    return DecisionThreshold(
        value=value,
        display_value=display_value,
        rule=rule,
        tuning_filter=options.tune_on or "",
        tuning_sample_count=int(evaluation.count[tuning_mask].sum()),
        shared_cluster_count=_count_shared_clusters(evaluation.design.clusters, tuning_mask),
    )


def _count_shared_clusters(clusters: IntArray | None, tuning_mask: BoolArray) -> int:
    """Return the number of clusters that have both tuning rows and reported rows."""
    if clusters is None:
        return 0
    return len(np.intersect1d(clusters[tuning_mask], clusters[~tuning_mask]))


def _select_threshold(
    sweep: ThresholdSweep,
    rule: str,
    costs: CostMatrix,
    column_costs: FloatArray | float,
    positive_index: int,
    location: str,
) -> float:
    """Return the threshold of `sweep` that `rule` selects: cost, youden, f1, or a target for a metric.

    `column_costs` is the sum of the costs from columns at each threshold.
    """
    if not (sweep.tp[-1] and sweep.fp[-1]):
        message = f"--threshold {rule} can't select a threshold on rows of one class."
        raise InputError(location, message, "Give --threshold a number.")
    if rule == "cost":
        return sweep.find_best_threshold(-_compute_total_costs(sweep, costs, positive_index) - column_costs)

    scope = ArrayScope(sweep.outcome_counts)
    target_match = THRESHOLD_TARGET_PATTERN.fullmatch(rule)
    if target_match is None:
        return sweep.find_best_threshold(
            scope.evaluate(per_class.YOUDEN if rule == "youden" else per_class.F1)
        )

    metric = _TARGET_METRICS[target_match[1]]
    metric_values = scope.evaluate(metric)
    threshold = sweep.find_threshold_for_target(
        metric_values,
        parse_number(target_match[2]),
        prefer_highest=metric in (per_class.RECALL, per_class.NPV),
    )
    if threshold is None:
        message = f"no threshold reaches {rule}: the maximum is {np.nanmax(metric_values):.3f}."
        raise InputError(location, message, "Lower the target.")
    return threshold


def _compute_total_costs(sweep: ThresholdSweep, costs: CostMatrix, positive_index: int) -> FloatArray:
    """Return the total cost at each threshold of `sweep`."""
    if not costs:
        hint = "Add --cost fp=1,fn=20, with your own numbers."
        raise InputError("", "--threshold cost needs the costs.", hint)
    negative_index = 1 - positive_index
    cost_by_outcome = {
        Outcome.TP: costs[positive_index][positive_index],
        Outcome.FP: costs[negative_index][positive_index],
        Outcome.FN: costs[positive_index][negative_index],
        Outcome.TN: costs[negative_index][negative_index],
    }
    outcome_counts = sweep.outcome_counts
    outcome_costs = [float(cost) * outcome_counts[outcome] for outcome, cost in cost_by_outcome.items()]
    total_costs: FloatArray = np.sum(outcome_costs, axis=0)
    return total_costs
