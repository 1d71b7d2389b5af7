"""How well scores rank a class's samples above the others: the inputs of AUC and average precision."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..data.arrays import BoolArray, FloatArray, IntArray

_CURVE_POINT_COUNT = 150


@dataclass(frozen=True)
class Ranking:
    """One class's ranking against the rest.

    Attributes:
        inputs: The inputs of the ranking metrics' formulas, by name.
        false_positives: Cumulative false positives along the ROC curve, downsampled for drawing.
        true_positives: Cumulative true positives at the same points.
        auc_influence: Each sample's influence on the AUC.
        precision_influence: Each sample's influence on the average precision.
    """

    inputs: dict[str, int | float]
    false_positives: FloatArray
    true_positives: FloatArray
    auc_influence: NDArray[np.float32]
    precision_influence: NDArray[np.float32]


def compute_ranking(
    scores: FloatArray,
    actual: IntArray,
    class_index: int,
    weights: FloatArray | None,
    is_iid: bool,
) -> tuple[Ranking, FloatArray]:
    """Return one class's ranking by `scores`, and each sample's influence on its average precision."""
    order = np.argsort(scores)[::-1]
    sorted_actual = actual[order]
    sorted_weights = None if weights is None else weights[order]
    is_positive = sorted_actual == class_index

    group_ends = _find_group_ends(scores, scores[order[is_positive]])
    true_positives = _accumulate_weights(is_positive, sorted_weights, group_ends)
    false_positives = _accumulate_weights(~is_positive, sorted_weights, group_ends)
    group_positives = np.diff(true_positives)
    group_negatives = np.diff(false_positives)
    predicted_positives = (true_positives + false_positives)[1:]
    precision = true_positives[1:] / predicted_positives
    positive_count = true_positives[-1].item()
    negative_count = false_positives[-1].item()
    inputs = {
        "positives": positive_count,
        "negatives": negative_count,
        "ordered": (group_negatives @ true_positives[:-1]).item(),
        "tied": (group_negatives @ group_positives).item(),
        "precision_sum": float(group_positives @ precision),
        "pairwise": 0.0,
    }

    auc_influence = np.zeros(len(order), np.float32)
    precision_influence = np.zeros(len(order))
    if positive_count and negative_count:
        auc = (inputs["ordered"] + inputs["tied"] / 2) / (positive_count * negative_count)
        group_sizes = np.diff(group_ends, prepend=-1)
        positive_rows = np.flatnonzero(is_positive)
        positive_groups = np.searchsorted(group_ends, positive_rows)

        def expand_groups(negative_values: FloatArray, positive_values: FloatArray) -> FloatArray:
            """Return the value of each sorted row, given that of each group's negative and positive rows."""
            values = np.repeat(negative_values, group_sizes)
            values[positive_rows] = positive_values[positive_groups]
            return values

        # DeLong's placement values: the proportion of a sample's pairs that are ranked correctly.
        negative_placements = (true_positives[:-1] + group_positives / 2) / positive_count
        positive_placements = 1 - (false_positives[:-1] + group_negatives / 2) / negative_count
        positive_divisor = positive_count
        negative_divisor = negative_count
        if is_iid:
            # DeLong's variance divides by n − 1. Under a design, the variance estimator has that factor.
            positive_divisor = (positive_count * max(positive_count - 1, 1)) ** 0.5
            negative_divisor = (negative_count * max(negative_count - 1, 1)) ** 0.5
        auc_influence[order] = expand_groups(
            (negative_placements - auc) / negative_divisor, (positive_placements - auc) / positive_divisor
        )

        # A sample changes the precision at every positive sample that scores no higher.
        numerator_effect = _sum_from_end(group_positives / predicted_positives) / positive_count
        denominator_effect = _sum_from_end(group_positives * precision / predicted_positives) / positive_count
        average_precision = inputs["precision_sum"] / positive_count
        positive_effect = (precision - average_precision) / positive_count + numerator_effect
        precision_influence[order] = expand_groups(-denominator_effect, positive_effect - denominator_effect)

        # Hand and Till's mean of this class's AUC against each other class.
        support = np.bincount(actual, weights)
        is_other_class = (support > 0) & (np.arange(len(support)) != class_index)
        placements = np.repeat(negative_placements, group_sizes)
        if sorted_weights is not None:
            placements *= sorted_weights
        placement_sums = np.bincount(sorted_actual, placements, len(support))
        inputs["pairwise"] = float(np.mean(placement_sums[is_other_class] / support[is_other_class]))

    path_length = false_positives / (negative_count or 1) + true_positives / (positive_count or 1)
    points = _downsample_curve(path_length)
    ranking = Ranking(
        inputs,
        false_positives[points],
        true_positives[points],
        auc_influence,
        precision_influence.astype(np.float32),
    )
    return ranking, precision_influence


def _find_group_ends(scores: FloatArray, positive_scores: FloatArray) -> IntArray:
    """Return the index of each group's last row, with the rows in descending order of `scores`.

    The rows that tie with a positive sample form a group. So do all negative rows between two such groups,
    since they have the same placement and lie on one segment of the curve.
    """
    ascending_scores = np.sort(scores)
    distinct_scores = np.unique(positive_scores)
    is_group_end = np.zeros(len(scores) + 1, dtype=bool)
    is_group_end[len(scores) - ascending_scores.searchsorted(distinct_scores, "left")] = True
    is_group_end[len(scores) - ascending_scores.searchsorted(distinct_scores, "right")] = True
    is_group_end[-1] = True
    return np.flatnonzero(is_group_end[1:])


def _accumulate_weights(mask: BoolArray, weights: FloatArray | None, group_ends: IntArray) -> FloatArray:
    """Return 0, followed by the cumulative weight of the rows in `mask` at each of `group_ends`."""
    return np.append(0, np.cumsum(mask if weights is None else mask * weights)[group_ends])


def _sum_from_end(values: FloatArray) -> FloatArray:
    """Return, for each index, the sum of `values` from that index to the end."""
    return np.cumsum(values[::-1])[::-1]


def _downsample_curve(path_length: FloatArray) -> IntArray:
    """Return the indices of evenly spaced points on a curve, with predecessors to preserve corners."""
    if len(path_length) <= 2 * _CURVE_POINT_COUNT:
        return np.arange(len(path_length))
    indices = np.searchsorted(path_length, np.linspace(0, path_length[-1], _CURVE_POINT_COUNT))
    return np.unique(np.concatenate([indices, np.maximum(indices - 1, 0)]))


def mask_top_k(scores: FloatArray, actual: IntArray, k: int) -> BoolArray:
    """Return the mask of the samples whose class has one of the `k` highest scores.

    A tie goes to the later class, as in scikit-learn.
    """
    actual_scores = scores[np.arange(len(actual)), actual]
    higher_count = np.zeros(len(actual), dtype=np.int64)
    for class_index, column in enumerate(scores.T):
        higher_count += (column > actual_scores) | ((column == actual_scores) & (class_index > actual))
    return higher_count < k


def compute_auc(scores: FloatArray, is_positive: BoolArray) -> float:
    """Return the probability that a positive sample outscores a negative one, with a tie counting half.

    It is 0.5 if either side is empty.
    """
    positive_scores = scores[is_positive]
    negative_scores = np.sort(scores[~is_positive])
    pair_count = len(positive_scores) * len(negative_scores)
    if not pair_count:
        return 0.5
    lower_count = int(negative_scores.searchsorted(positive_scores, "left").sum())
    lower_or_tied_count = int(negative_scores.searchsorted(positive_scores, "right").sum())
    return (lower_count + lower_or_tied_count) / (2 * pair_count)
