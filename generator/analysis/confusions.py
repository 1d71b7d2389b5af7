"""The pairs of classes that a model confuses, and orders of the classes that show them."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..data.arrays import encode_keys
from .confusion_matrix import ConfusionMatrix, MatrixCells

# Pairs beyond this rank affect neither a finding nor the appearance of an overview.
_MAX_PAIR_COUNT = 50_000


@dataclass(frozen=True)
class ConfusedPair:
    """Two class indices and the errors between them. With weights, the counts are sums of weights.

    Attributes:
        forward_count: The samples of `first` that were predicted as `second`.
        backward_count: The samples of `second` that were predicted as `first`. At most `forward_count`.
    """

    first: int
    second: int
    forward_count: int | float
    backward_count: int | float

    @property
    def count(self) -> int | float:
        """The errors in both directions."""
        return self.forward_count + self.backward_count


def find_confused_pairs(matrix: ConfusionMatrix) -> list[ConfusedPair]:
    """Return the pairs of classes that have errors between them, by descending error count."""
    cells = matrix.error_cells
    is_between_classes = np.maximum(cells.actual, cells.predicted) < matrix.class_count
    cells = cells[np.flatnonzero(is_between_classes)]
    lower_indices, higher_indices = np.sort([cells.actual, cells.predicted], axis=0)
    _, pair_indices = encode_keys(lower_indices * matrix.class_count + higher_indices)
    pair_counts = np.bincount(pair_indices, cells.count).astype(cells.count.dtype)[pair_indices]

    # The cells are sorted by descending count, so each pair's first cell is its forward direction.
    _, first_cell_indices = np.unique(pair_indices, return_index=True)
    forward_indices = np.sort(first_cell_indices)
    order = np.argsort(-pair_counts[forward_indices], kind="stable")
    selected = forward_indices[order[:_MAX_PAIR_COUNT]]
    forward_cells = cells[selected]
    backward_counts = pair_counts[selected] - forward_cells.count
    columns = (forward_cells.actual, forward_cells.predicted, forward_cells.count, backward_counts)
    return list(map(ConfusedPair, *[column.tolist() for column in columns], strict=True))


def select_largest_cells(cells: MatrixCells, max_count: int) -> MatrixCells:
    """Return the `max_count` largest of `cells`, which are sorted by descending count.

    Cells that tie at the cutoff are sampled evenly. Otherwise the first classes would appear the worst.
    """
    if len(cells) <= max_count:
        return cells
    tied_indices = np.flatnonzero(cells.count == cells.count[max_count - 1])
    larger_count = tied_indices[0]
    remaining_count = max_count - larger_count
    sampled_indices = tied_indices[np.arange(remaining_count) * len(tied_indices) // remaining_count]
    return cells[np.append(np.arange(larger_count), sampled_indices)]


def order_by_confusion(class_count: int, pairs: Sequence[ConfusedPair]) -> list[int]:
    """Return the class indices in an order that keeps confused classes adjacent.

    This is single-linkage clustering. `pairs` must be sorted by descending count.
    """
    chain_by_class = [deque([class_index]) for class_index in range(class_count)]
    for pair in pairs:
        source_class, target_class = pair.first, pair.second
        if len(chain_by_class[source_class]) > len(chain_by_class[target_class]):
            source_class, target_class = target_class, source_class
        source = chain_by_class[source_class]
        target = chain_by_class[target_class]
        if source is target:
            continue
        # The shorter chain joins the longer one, starting with the end that is nearer to the paired class.
        is_near_start = source.index(source_class) < len(source) / 2
        nearest_first = source if is_near_start else reversed(source)
        if target_class == target[0]:
            target.extendleft(nearest_first)
        else:
            target.extend(nearest_first)
        for class_index in source:
            chain_by_class[class_index] = target
    distinct_chains = {id(chain): chain for chain in chain_by_class}.values()
    return [*chain for chain in sorted(distinct_chains, key=len, reverse=True)]


def select_most_confused(pairs: Sequence[ConfusedPair], max_count: int) -> list[int]:
    """Return up to `max_count` classes of the first `pairs`, with paired classes adjacent if possible."""
    position_by_class: dict[int, int] = {}
    for pair in pairs:
        if len(position_by_class.keys() | {pair.first, pair.second}) > max_count:
            break
        for class_index in (pair.first, pair.second):
            position_by_class.setdefault(class_index, len(position_by_class))
    renumbered_pairs = [
        replace(pair, first=position_by_class[pair.first], second=position_by_class[pair.second])
        for pair in pairs
        if pair.first in position_by_class and pair.second in position_by_class
    ]
    class_indices = list(position_by_class)
    return [class_indices[position] for position in order_by_confusion(len(class_indices), renumbered_pairs)]
