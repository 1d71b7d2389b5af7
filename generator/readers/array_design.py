"""Checks of the design that the arrays of `evaluate` describe, as detection makes them on a file."""

from collections.abc import Mapping

import numpy as np

from ..config.options import ReadOptions
from ..data.arrays import IntArray, count_distinct, encode_keys
from ..errors import InputError, quote_value
from . import names
from .cells import is_fraction, is_number
from .detect.value_tests import (
    MIN_UNNAMED_CLUSTER_COUNT,
    combine_codes,
    has_identical_sequences,
    is_label_constant_within,
)
from .formats.batch import Cells, to_text_column

DEFAULT_GROUP_NAME = "group"
# Groups that are smaller than this on average are too small to compare.
_MIN_MEAN_GROUP_SIZE = 30


def reject_cluster_groups(name: str, cells: Cells, options: ReadOptions) -> None:
    """Raise InputError if the groups `name` are many and small, as the ids of patients are."""
    column = to_text_column(cells)
    values = [value for value in column.list_used_values() if value]
    row_count = len(column.codes)
    if len(values) < MIN_UNNAMED_CLUSTER_COUNT or options.no_cluster:
        return
    is_id = names.is_id(name) or names.is_subject(name)
    may_be_ids = is_id or name == DEFAULT_GROUP_NAME
    # A measurement, such as age, is divided into ranges.
    if all(map(is_number, values)) and (any(map(is_fraction, values)) or not may_be_ids):
        return
    if is_id or row_count < _MIN_MEAN_GROUP_SIZE * len(values):
        raise InputError(
            "",
            f"--by has {len(values):,} values in {quote_value(name)}, with {row_count / len(values):.3g} "
            "samples each on average. Did you mean --cluster?",
            "Pass ids such as a patient's as --cluster, which widens the intervals. "
            "Add --no-cluster if they are subgroups of independent samples.",
        )


def resolve_repeats(actual: Cells, design: Mapping[str, Cells], options: ReadOptions) -> dict[str, Cells]:
    """Return `design` with the runs or the clusters that repeated samples imply.

    Raises:
        InputError: Every id repeats equally often, and nothing says whether as a run or as a cluster.
    """
    design = dict(design)
    if "runs" in design or options.entities or not design.keys() & {"ids", "folds"}:
        return design
    actual_codes = to_text_column(actual).codes
    codes = {
        name: to_text_column(design[name]).codes
        for name in ("ids", "folds", "test_set", "period")
        if name in design
    }
    if "ids" not in design:
        if len(actual_codes) and has_identical_sequences(codes["folds"], actual_codes):
            design["runs"] = design.pop("folds")
        return design

    if count_distinct(codes["ids"]) == len(actual_codes):
        return design
    keys = combine_codes(*(codes[name] for name in ("ids", "test_set", "period") if name in codes))
    _, keys = encode_keys(keys)
    repeat_counts = np.bincount(keys)
    if repeat_counts.max() > 1 and is_label_constant_within(keys, actual_codes):
        if "folds" in design and (replicates := _derive_runs(keys, codes["folds"], design["folds"])):
            del design["folds"]
            return design | replicates
        is_within_folds = "folds" in design and count_distinct(combine_codes(keys, codes["folds"])) == len(
            repeat_counts
        )
        if repeat_counts.min() == repeat_counts.max() and not (is_within_folds or options.no_cluster):
            raise InputError(
                "",
                f"each value of --id occurs {repeat_counts[0]} times, so each sample would count as often.",
                "Pass --run if these are repeated predictions. If they are different samples, such as one "
                "patient's, pass the ids as --cluster instead.",
            )
    is_repeated_in_period = "period" in design or repeat_counts.max() > 1
    if is_repeated_in_period and not options.no_cluster:
        design.setdefault("clusters", design["ids"])
    return design


def _derive_runs(keys: IntArray, folds: IntArray, fold_cells: Cells) -> dict[str, Cells]:
    """Return the runs and folds of a repeated cross-validation, or nothing if a sample stays in one fold."""
    sample_fold_count = count_distinct(combine_codes(keys, folds))
    repeat_counts = np.bincount(keys)
    if sample_fold_count == len(repeat_counts):
        return {}
    order = np.argsort(keys, kind="stable")
    occurrences = np.empty_like(keys)
    occurrences[order] = np.arange(len(keys)) - np.repeat(
        np.cumsum(repeat_counts) - repeat_counts, repeat_counts
    )
    fold_count = count_distinct(folds)
    is_balanced = repeat_counts.min() == repeat_counts.max()
    is_once_per_fold = sample_fold_count == len(keys)
    # Either every run has its own fold numbers, or the runs follow each other and reuse them.
    has_nested_folds = count_distinct(combine_codes(folds, occurrences)) == fold_count
    has_consecutive_runs = bool((np.diff(occurrences) >= 0).all())
    is_fold_a_run = is_once_per_fold and fold_count == repeat_counts.max()
    if is_balanced and (has_nested_folds or has_consecutive_runs) and not is_fold_a_run:
        return {"runs": occurrences + 1, "folds": fold_cells}
    # Test sets that overlap, as those of ShuffleSplit do, partition nothing.
    return {"runs": fold_cells} if is_once_per_fold else {}
