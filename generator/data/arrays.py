"""Type aliases for sample arrays, and grouping operations on them."""

import numpy as np
from numpy.typing import NDArray

type IntArray = NDArray[np.int64]
type FloatArray = NDArray[np.float64]
type BoolArray = NDArray[np.bool_]
# Row indices, or a mask over all rows.
type RowSelector = IntArray | BoolArray


def encode_keys(keys: IntArray) -> tuple[IntArray, IntArray]:
    """Return the sorted distinct values of non-negative `keys`, and each key's index among them."""
    # Counting is faster than sorting while the range of the keys is small.
    if len(keys) and keys.max() < 4 * len(keys) + 1024:
        is_present = np.bincount(keys) > 0
        return np.flatnonzero(is_present), (np.cumsum(is_present) - 1)[keys]
    return np.unique(keys, return_inverse=True)


def count_distinct(keys: IntArray) -> int:
    """Return the number of distinct values in non-negative `keys`."""
    distinct_keys, _ = encode_keys(keys)
    return len(distinct_keys)


def sum_by_group(group_indices: IntArray, counts: IntArray, group_count: int) -> IntArray:
    """Return the sum of `counts` in each group. The float sums are exact up to the limit on samples."""
    return np.bincount(group_indices, counts, group_count).astype(np.int64)
