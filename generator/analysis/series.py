"""The series that overall formulas sum over, apart from the classes.

A series is a table: each column is a formula input, and each row is one member.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.arrays import BoolArray, FloatArray, IntArray, encode_keys
from ..formula.tree import Exact
from ..stats.calibration import assign_bins
from .confusion_matrix import ConfusionMatrix, CountArray

type SeriesColumns = Mapping[str, Sequence[Exact | float]]


class OverlapGroups(NamedTuple):
    """Multi-label samples grouped by their numbers of TP, FP and FN labels.

    Attributes:
        columns: The `overlaps` series, with one member for each group.
        cell_group_indices: The group of each cell of the matrix.
    """

    columns: SeriesColumns
    cell_group_indices: IntArray


def group_by_overlap(matrix: ConfusionMatrix) -> OverlapGroups:
    """Return the cells of a multi-label `matrix` grouped by their numbers of TP, FP and FN labels."""
    cell_count = len(matrix.cell_counts)
    label_counts = [
        np.bincount(cells.cell_indices, minlength=cell_count) for cells in matrix.outcome_cells.values()
    ]
    shape = [int(counts.max()) + 1 for counts in label_counts]
    group_keys, cell_group_indices = encode_keys(np.ravel_multi_index(label_counts, shape))
    group_label_counts = np.unravel_index(group_keys, shape)
    columns: dict[str, list[Exact]] = {
        outcome.value: counts.tolist()
        for outcome, counts in zip(matrix.outcome_cells, group_label_counts, strict=True)
    }
    columns["alike"] = _sum_exact_by_group(matrix, cell_group_indices, matrix.cell_counts)
    return OverlapGroups(columns, cell_group_indices)


def build_distance_series(matrix: ConfusionMatrix, cell_distances: IntArray) -> SeriesColumns:
    """Return the observed count and the sum of margin products at each distance from the diagonal."""
    # Object arrays of Python numbers, because products of margins overflow int64.
    row_totals = np.array(matrix.to_exact_list(matrix.support), object)
    column_totals = np.array(matrix.to_exact_list(matrix.predicted_counts), object)
    margin_products = np.outer(row_totals, column_totals)
    expected = [margin_products.trace()]
    for distance in range(1, matrix.class_count):
        expected.append(margin_products.trace(distance) + margin_products.trace(-distance))
    return {
        "distance": list(range(matrix.class_count)),
        "observed": _sum_exact_by_group(matrix, cell_distances, matrix.cell_counts, matrix.class_count),
        "expected": expected,
    }


def build_cost_series(matrix: ConfusionMatrix, cell_costs: NDArray[np.object_]) -> SeriesColumns:
    """Return the cost and the count of each cell whose entry in `cell_costs` is not 0."""
    cell_indices = np.flatnonzero(cell_costs)
    return {
        "cost": cell_costs[cell_indices].tolist(),
        "cell": matrix.to_exact_list(matrix.cell_counts[cell_indices]),
    }


def build_bin_series(
    matrix: ConfusionMatrix, y_prob: FloatArray, y_true: BoolArray, row_weights: CountArray
) -> SeriesColumns:
    """Return the index, size, event count and sum of probabilities of each non-empty calibration bin."""
    bin_indices, row_member_indices = encode_keys(assign_bins(y_prob))
    return {
        "bin": bin_indices.tolist(),
        "size": _sum_exact_by_group(matrix, row_member_indices, row_weights),
        "right": _sum_exact_by_group(matrix, row_member_indices, row_weights * y_true),
        "confidence": np.bincount(row_member_indices, row_weights * y_prob).tolist(),
    }


def _sum_exact_by_group(
    matrix: ConfusionMatrix, group_indices: IntArray, counts: NDArray[Any], min_group_count: int = 0
) -> list[Exact]:
    """Return the sum of `counts` in each group, rounded like the counts of `matrix`."""
    sums = np.bincount(group_indices, counts, min_group_count)
    return matrix.to_exact_list(sums.astype(matrix.cell_counts.dtype))
