"""The groups that a report is broken down by, from the values of a column."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ...config.option_parsers import parse_number as parse_option_number
from ...data.arrays import IntArray, sum_by_group
from ...data.column import Column
from ...data.design import DesignRole
from ...data.evaluation import Evaluation
from ...data.labels import EMPTY_LABEL
from ...errors import AmbiguousInputError, InputError, Resolution, format_values, quote_value
from .. import names
from ..cells import compute_natural_sort_key, normalize_spelling, parse_number
from ..context import ReadContext
from ..limits import MAX_GROUP_CLASS_PAIRS, MAX_GROUPS, validate_text_length
from ..name_patterns import NameKind

# A numeric column with more distinct values than this is binned.
_MAX_UNBINNED_VALUES = 10
_BIN_COUNT = 4


def build_groups(
    column: Column,
    counts: IntArray,
    name: str,
    cut_points: Sequence[str],
    location: str,
    context: ReadContext,
) -> Column:
    """Return the `--by` column `name` as sorted groups.

    Numbers are binned at `cut_points` or, if they are measurements, into ranges of about equal size. `counts`
    holds the number of reported samples in each row.
    """
    column = _merge_similar_groups(column, name, location, context)
    values = [value for value in column.list_used_values() if not names.is_missing(value)]
    numbers = [value for value in values if math.isfinite(parse_number(value))]
    words = sorted(set(values).difference(numbers), key=compute_natural_sort_key)
    if cut_points:
        if not numbers or len(words) > _MAX_UNBINNED_VALUES:
            message = (
                f"--by has cut points for column {quote_value(name)}, but it holds {format_values(words)}."
            )
            raise InputError(location, message, "Cut points need a column of numbers.")
        validate_text_length(words, "group", location)
        return _cut_values(column, numbers, words, cut_points)
    category_order = context.category_orders.get(name, ())
    if category_order or not _is_measurement(name, len(numbers), len(words)):
        return sort_groups(column, name, location, category_order)
    validate_text_length(words, "group", location)
    context.add_note("ranges", column=name)
    return _bin_values(column, sorted(numbers, key=parse_number), words, counts)


def _merge_similar_groups(column: Column, name: str, location: str, context: ReadContext) -> Column:
    """Return `column` with spellings such as F and f merged, if `--similar-labels` says so.

    Raises:
        AmbiguousInputError: The column has such spellings, and the option is not set.
    """
    policy = context.options.similar_labels
    if policy == "keep":
        return column
    variants_by_spelling = defaultdict(list)
    for value in sorted(column.list_used_values()):
        if not names.is_missing(value):
            variants_by_spelling[normalize_spelling(value)].append(value)
    new_values: dict[str, str] = {}
    for variants in variants_by_spelling.values():
        if len(variants) == 1:
            continue
        if not policy:
            raise AmbiguousInputError(
                location,
                f"the groups {format_values(variants)} in column {quote_value(name)} differ only in case, "
                "width, spacing or a full stop.",
                [
                    Resolution({"similar_labels": "merge"}, "if they are one group"),
                    Resolution({"similar_labels": "keep"}, "if not"),
                ],
            )
        new_values |= dict.fromkeys(variants, variants[0])
        context.add_note("group_spellings", column=name)
    return column.rename_values(new_values.get(value, value) for value in column.values)


def sort_groups(column: Column, name: str, location: str, leading_values: Sequence[str] = ()) -> Column:
    """Return `column` with only the values in use, and `EMPTY_LABEL` for the empty one.

    The order is that of `leading_values`, and then the natural one.
    """
    ranks = {value: rank for rank, value in enumerate(leading_values)}
    values = sorted(column.list_used_values(), key=compute_natural_sort_key)
    values.sort(key=lambda value: ranks.get(value, len(ranks)))
    validate_text_length(values, "group", location)
    if len(values) > MAX_GROUPS:
        message = (
            f"column {quote_value(name)} has {len(values):,} values; the limit for groups, runs and folds "
            f"is {MAX_GROUPS}."
        )
        raise InputError(location, message, "Bin the values into ranges first.")
    codes = column.map_to_indices({value: index for index, value in enumerate(values)})
    return Column([value or EMPTY_LABEL for value in values], codes)


def validate_breakdown_size(evaluations: Sequence[Evaluation], location: str) -> None:
    """Raise if the groups, runs and folds of all `evaluations` have too many per-class results."""
    pair_count = sum(evaluation.task.class_count * _count_groups(evaluation) for evaluation in evaluations)
    if pair_count > MAX_GROUP_CLASS_PAIRS:
        message = f"classes × groups × models is {pair_count:,}; the limit is {MAX_GROUP_CLASS_PAIRS:,}."
        raise InputError(location, message, "Merge some groups, or select some with --where.")


def _count_groups(evaluation: Evaluation) -> int:
    """Return the number of groups, runs and folds. A `--by` column of runs or folds counts once."""
    design = evaluation.design
    columns = dict(evaluation.groups)
    for role, column in ((DesignRole.RUN, design.runs), (DesignRole.FOLD, design.folds)):
        if column is not None:
            columns[design.column_names[role]] = column
    return sum(len(column.values) for column in columns.values())


def _is_measurement(name: str, number_count: int, word_count: int) -> bool:
    """Return whether a column has many distinct numbers and few words, and is not named as a code."""
    if number_count <= _MAX_UNBINNED_VALUES or word_count > min(_MAX_UNBINNED_VALUES, number_count / 4):
        return False
    is_code = names.is_id(name) or names.matches_any_kind(
        (NameKind.CATEGORY, NameKind.FOLD, NameKind.RUN), name
    )
    return not is_code


def _cut_values(
    column: Column, numbers: Sequence[str], words: Sequence[str], cut_points: Sequence[str]
) -> Column:
    """Return `column` as ranges that each include their lower cut point, then `words`, then `EMPTY_LABEL`."""
    inner_titles = [f"{lower} – <{upper}" for lower, upper in pairwise(cut_points)]
    titles = [f"<{cut_points[0]}", *inner_titles, f"≥{cut_points[-1]}", *words]
    limits = [parse_option_number(cut_point) for cut_point in cut_points]
    index_by_value = {value: bisect_right(limits, parse_number(value)) for value in numbers}
    index_by_value |= {word: index for index, word in enumerate(words, len(limits) + 1)}
    codes = column.map_to_indices(index_by_value)
    return Column([*titles, EMPTY_LABEL], np.where(codes < 0, len(titles), codes))


def _bin_values(
    column: Column, sorted_values: Sequence[str], words: Sequence[str], counts: IntArray
) -> Column:
    """Return `column` as ranges of `sorted_values`, then a group for each of `words`, then `EMPTY_LABEL`."""
    value_indices = column.map_to_indices({value: index for index, value in enumerate(sorted_values)})
    # The shift collects the missing values, whose index is -1, in a first group that is discarded.
    value_counts = sum_by_group(value_indices + 1, counts, len(sorted_values) + 1)[1:]
    midpoint_ranks = np.cumsum(value_counts) - value_counts / 2
    bin_numbers = (midpoint_ranks * _BIN_COUNT // value_counts.sum()).tolist()

    values_by_bin: dict[float, list[str]] = {}
    for value, bin_number in zip(sorted_values, bin_numbers, strict=True):
        values_by_bin.setdefault(bin_number, []).append(value)
    bins = [*values_by_bin.values(), *([word] for word in words)]
    titles = [values[0] if len(values) == 1 else f"{values[0]} – {values[-1]}" for values in bins]
    codes = column.map_to_indices({value: index for index, values in enumerate(bins) for value in values})
    return Column([*titles, EMPTY_LABEL], np.where(codes < 0, len(titles), codes))
