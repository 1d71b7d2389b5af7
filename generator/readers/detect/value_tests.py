"""Tests of a column's role on its values alone, for a table's columns and for plain arrays alike.

Each argument has one item for each row. Categorical columns are non-negative integer codes, as in `Column`.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...data.arrays import BoolArray, FloatArray, IntArray, count_distinct, encode_keys
from ...stats.ranking import compute_auc

MIN_NAMED_CLUSTER_COUNT = 10
MIN_UNNAMED_CLUSTER_COUNT = 20
# The proportion of samples that must follow a pattern. Real files lack some rows and repeat others.
_MIN_REGULAR_PROPORTION = 0.9
# A setting's value with less than this proportion of the commonest value's rows is a stray cell.
_MIN_RELATIVE_VALUE_SIZE = 0.1
# The largest ratio of label disagreement within keys to that between any two rows.
_MAX_DISAGREEMENT_RATIO = 0.1
# A sorted or cyclic sequence changes its label once for each class. An irregular one needs this many more.
_MIN_EXTRA_LABEL_CHANGES = 5
# The one-sided 1% point of the standard normal distribution.
_MIN_CORRELATION_Z = 2.33
_MAX_CHANCE_AGREEMENT = 0.2
_MAX_CHANCE_Z = 2
_MIN_AGREEMENT_GAIN = 0.25
# About one in 2,000 unrelated columns reaches this, so a table may have many features.
_MIN_AGREEMENT_Z = 3.3


class Agreement(NamedTuple):
    """A chance-corrected agreement: its `value`, 0 at chance and 1 at best, and its `z_score` against 0."""

    value: float
    z_score: float

    @property
    def is_at_chance(self) -> bool:
        """Whether the agreement is slight, or can't be told from 0."""
        return self.value < _MAX_CHANCE_AGREEMENT or self.z_score < _MAX_CHANCE_Z

    @property
    def is_significant(self) -> bool:
        """Whether an unrelated column would hardly ever agree this well."""
        return self.z_score >= _MIN_AGREEMENT_Z

    def is_clearly_above(self, other: Agreement) -> bool:
        """Return whether this agreement is significant, and exceeds `other` by a wide margin."""
        return self.is_significant and self.value >= max(other.value, 0) + _MIN_AGREEMENT_GAIN


def compute_label_agreement(first: IntArray, second: IntArray) -> Agreement:
    """Return Cohen's kappa of two columns that share their codes, tested as in Fleiss et al. (1969)."""
    row_count = len(first)
    label_count = int(max(first.max(), second.max())) + 1
    first_shares = np.bincount(first, minlength=label_count) / row_count
    second_shares = np.bincount(second, minlength=label_count) / row_count
    expected = float(first_shares @ second_shares)
    margin_term = float((first_shares * second_shares) @ (first_shares + second_shares))
    null_variance = (expected + expected**2 - margin_term) / row_count
    if null_variance < 1e-15:
        return Agreement(0, 0)
    excess = float(np.mean(first == second)) - expected
    return Agreement(excess / (1 - expected), excess / math.sqrt(null_variance))


def compute_score_agreement(scores: FloatArray, is_positive: BoolArray) -> Agreement:
    """Return |2 AUC − 1| of `scores` for either class, with the z-score of the Mann–Whitney test."""
    pair_count = int(is_positive.sum()) * int((~is_positive).sum())
    if not pair_count:
        return Agreement(0, 0)
    excess = abs(compute_auc(scores, is_positive) - 0.5)
    return Agreement(2 * excess, excess / math.sqrt((len(scores) + 1) / (12 * pair_count)))


def combine_codes(first: IntArray, *others: IntArray) -> IntArray:
    """Return consecutive codes from 0 that are equal exactly where all the given columns are."""
    _, codes = encode_keys(first)
    for column in others:
        _, codes = encode_keys(codes * (column.max(initial=0) + 1) + column)
    return codes


def is_nearly_unique(keys: IntArray) -> bool:
    """Return whether nearly every row has a key of its own."""
    return count_distinct(keys) >= _MIN_REGULAR_PROPORTION * len(keys)


def _count_equal_pairs(codes: IntArray) -> int:
    """Return the number of ordered pairs of different rows that have the same code."""
    sizes = np.bincount(codes)
    return int(sizes @ (sizes - 1))


def is_label_constant_within(keys: IntArray, actual: IntArray) -> bool:
    """Return whether keys repeat, and rows with one key disagree far less often than any two rows do."""
    pair_count = _count_equal_pairs(keys)
    if not pair_count:
        return False
    within_disagreement = 1 - _count_equal_pairs(combine_codes(keys, actual)) / pair_count
    overall_disagreement = 1 - _count_equal_pairs(actual) / (len(actual) * (len(actual) - 1))
    return within_disagreement <= _MAX_DISAGREEMENT_RATIO * overall_disagreement


def is_repeated_under(keys: IntArray, settings: IntArray) -> bool:
    """Return whether nearly every key occurs under most values of `settings`, as often as other keys do.

    The second condition tells a planned repeat from two features that happen to occur in every combination.
    """
    value_sizes = np.bincount(settings)
    is_common_value = value_sizes >= _MIN_RELATIVE_VALUE_SIZE * value_sizes.max()
    value_count = int(is_common_value.sum())
    is_kept = is_common_value[settings]
    cell_keys, cell_indices = encode_keys(keys[is_kept] * len(value_sizes) + settings[is_kept])
    key_by_cell, value_by_cell = np.divmod(cell_keys, len(value_sizes))

    values_per_key = np.bincount(combine_codes(key_by_cell))
    is_covered = values_per_key >= max(value_count / 2, 2)
    if len(values_per_key) < 2 or is_covered.mean() < _MIN_REGULAR_PROPORTION:
        return False
    cell_sizes = np.bincount(cell_indices)
    regular_cell_count = sum(
        np.bincount(cell_sizes[value_by_cell == value]).max() for value in np.flatnonzero(is_common_value)
    )
    return bool(regular_cell_count >= _MIN_REGULAR_PROPORTION * len(cell_sizes))


def find_repeating_settings(
    keys: IntArray,
    actual: IntArray,
    settings: Mapping[str, IntArray],
    known_settings: Iterable[IntArray] = (),
    is_known_id: bool = False,
) -> list[str]:
    """Return the names of the `settings` under whose values the samples in `keys` come again.

    Unless `is_known_id`, the keys must also identify the rows, together with those settings and the
    `known_settings`. Otherwise they may be a category whose members differ from one setting to the next.
    """
    if is_nearly_unique(keys) or not is_label_constant_within(keys, actual):
        return []
    setting_names = [name for name, codes in settings.items() if is_repeated_under(keys, codes)]
    if is_known_id or not setting_names:
        return setting_names
    row_keys = combine_codes(keys, *known_settings, *(settings[name] for name in setting_names))
    return setting_names if is_nearly_unique(row_keys) else []


def is_irregular(labels: IntArray) -> bool:
    """Return whether the sequence `labels` is neither sorted nor cyclic, and so identifies its samples."""
    data = labels.astype(np.int64).tobytes()
    first_half = data[: len(labels) // 2 * 8]
    offset = data.find(first_half, 8)
    period = labels[: offset // 8] if offset > 0 and offset % 8 == 0 else labels
    change_count = int(np.count_nonzero(np.diff(period)))
    return change_count >= count_distinct(period) + _MIN_EXTRA_LABEL_CHANGES


def are_sequences_identical(sequences: Sequence[IntArray]) -> bool:
    """Return whether several `sequences` of actual labels start with the shortest, and that is irregular."""
    shortest = min(sequences, key=len)
    are_identical = all(np.array_equal(sequence[: len(shortest)], shortest) for sequence in sequences)
    return len(sequences) > 1 and are_identical and is_irregular(shortest)


def has_identical_sequences(settings: IntArray, actual: IntArray) -> bool:
    """Return whether every value of `settings` has the same irregular sequence of `actual` labels."""
    distinct_settings, _ = encode_keys(settings)
    return are_sequences_identical([actual[settings == value] for value in distinct_settings])


def is_position_within(positions: IntArray, parents: IntArray) -> bool:
    """Return whether the integers `positions` count up from their minimum, without a gap, in each parent."""
    parents = combine_codes(parents)
    offsets = positions - positions.min()
    parent_sizes = np.bincount(parents)
    if len(parent_sizes) < 2 or (offsets >= parent_sizes[parents]).any():
        return False
    return count_distinct(combine_codes(parents, offsets)) == len(positions)


def compute_cluster_z_score(keys: IntArray, actual: IntArray, outcomes: FloatArray) -> float:
    """Return how clearly `outcomes`, such as errors, go together within `keys`, beyond their `actual` class.

    The statistic is the sum of the products of residuals within a key, over its null standard deviation.
    """
    actual = combine_codes(actual)
    residuals = outcomes - (np.bincount(actual, outcomes) / np.bincount(actual))[actual]
    squares = residuals**2
    square_sums = np.bincount(keys, squares)
    product_sum = float((np.bincount(keys, residuals) ** 2 - square_sums).sum()) / 2
    variance = float((square_sums**2 - np.bincount(keys, squares**2)).sum()) / 2
    return product_sum / math.sqrt(variance) if variance > 1e-20 else 0


def is_cluster_code(keys: IntArray, actual: IntArray, outcomes: Iterable[FloatArray]) -> bool:
    """Return whether many `keys` repeat, each with one `actual` label, and one of `outcomes` follows them."""
    sizes = np.bincount(keys)
    repeated_key_count = int((sizes > 1).sum())
    return (
        repeated_key_count >= max(MIN_UNNAMED_CLUSTER_COUNT, 2 * count_distinct(actual))
        and not is_nearly_unique(keys)
        and is_label_constant_within(keys, actual)
        and any(compute_cluster_z_score(keys, actual, values) >= _MIN_CORRELATION_Z for values in outcomes)
    )
