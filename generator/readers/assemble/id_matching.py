"""Matching of the rows of two tables by sample id."""

import numpy as np

from ...data.arrays import IntArray
from ...data.column import Column
from ...errors import InputError, format_values


def match_ids(
    left_ids: Column, right_ids: Column, left_file: str, right_file: str, allow_left_repeats: bool = False
) -> IntArray:
    """Return, for each row of `left_ids`, the index of the row of `right_ids` that has the same id.

    Both columns must hold the same ids, each once. `allow_left_repeats` lets those of `left_ids` repeat.
    """
    if not allow_left_repeats:
        _validate_unique_ids(left_ids, left_file)
    _validate_unique_ids(right_ids, right_file)

    row_by_id = {right_ids.values[code]: row_index for row_index, code in enumerate(right_ids.codes.tolist())}
    row_indices = left_ids.map_to_indices(row_by_id)
    is_unmatched = row_indices < 0
    if is_unmatched.any():
        raise _build_missing_ids_error(left_ids[is_unmatched].list_used_values(), left_file, right_file)
    used_left_ids = left_ids.list_used_values()
    if len(used_left_ids) < len(row_by_id):
        raise _build_missing_ids_error(sorted(row_by_id.keys() - set(used_left_ids)), right_file, left_file)
    return row_indices


def _validate_unique_ids(ids: Column, file_name: str) -> None:
    if repeated_codes := np.flatnonzero(np.bincount(ids.codes) > 1).tolist():
        message = f"these ids are repeated: {format_values(ids.values[code] for code in repeated_codes)}."
        raise InputError(file_name, message, "Keep one row a sample, or name another column with --id.")


def _build_missing_ids_error(ids: list[str], file_with_ids: str, file_without_ids: str) -> InputError:
    message = f"these ids are not in {file_without_ids}: {format_values(ids)}."
    return InputError(file_with_ids, message, "Give both files the same samples.")
