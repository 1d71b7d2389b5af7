"""A dictionary-encoded column of text."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .arrays import BoolArray, IntArray, RowSelector, encode_keys


@dataclass(frozen=True)
class Column:
    """A column of text: its distinct `values`, and in `codes` the index of each row's value."""

    values: Sequence[str]
    codes: IntArray

    def __getitem__(self, rows: RowSelector) -> Self:
        return replace(self, codes=self.codes[rows])

    def get_value(self, row_index: int) -> str:
        """Return the text in one row."""
        return self.values[int(self.codes[row_index])]

    def list_used_values(self) -> list[str]:
        """Return the values that occur in at least one row, in the order of their codes."""
        return [self.values[code] for code in np.flatnonzero(np.bincount(self.codes)).tolist()]

    def drop_unused_values(self) -> Self:
        """Return the column with only the values that occur in a row, in the same order."""
        used_codes, codes = encode_keys(self.codes)
        return type(self)([self.values[code] for code in used_codes.tolist()], codes)

    def group_rows(self) -> dict[str, IntArray]:
        """Return the ascending indices of the rows of each used value, in the order of the codes."""
        row_order = np.argsort(self.codes, kind="stable")
        group_starts = np.flatnonzero(np.diff(self.codes[row_order])) + 1
        return {self.get_value(rows[0]): rows for rows in np.split(row_order, group_starts) if len(rows)}

    def mask_matching(self, predicate: Callable[[str], object]) -> BoolArray:
        """Return the mask of the rows whose value satisfies `predicate`, which runs once for each value."""
        value_mask = np.fromiter(map(bool, map(predicate, self.values)), bool, len(self.values))
        return value_mask[self.codes]

    def mask_values(self, values: Iterable[str]) -> BoolArray:
        """Return the mask of the rows whose value is in `values`."""
        return self.mask_matching(set(values).__contains__)

    def rename_values(self, new_values: Iterable[str]) -> Self:
        """Return the column with `values` replaced by `new_values`. Values that become equal are merged."""
        values, new_codes = encode_values(new_values)
        has_merged_values = len(values) < len(new_codes)
        return type(self)(values, new_codes[self.codes] if has_merged_values else self.codes)

    def map_to_indices(self, index_by_value: Mapping[str, int]) -> IntArray:
        """Return the index that `index_by_value` gives for each row's value, or -1 where it has none."""
        indices = np.array([index_by_value.get(value, -1) for value in self.values], dtype=np.int64)
        return indices[self.codes]


def encode_values[T: Hashable](values: Iterable[T]) -> tuple[list[T], IntArray]:
    """Return the distinct values in order of first occurrence, and each value's index among them."""
    index_by_value = defaultdict[T, int](itertools.count().__next__)
    codes = np.fromiter(map(index_by_value.__getitem__, values), np.int64)
    return list(index_by_value), codes
