"""Row selection by `--where`, `--ignore` and `--tune-on`, and the check for mixed splits or settings."""

from collections.abc import Sequence

import numpy as np

from ...config.options import DecisionOptions
from ...data.arrays import BoolArray
from ...errors import AmbiguousInputError, InputError, Resolution, format_values, quote_value, suggest_choice
from .. import names
from ..cells import compute_natural_sort_key, parse_label
from ..context import ReadContext
from ..detect.auxiliary_columns import find_held_out_value
from ..detect.schema import ColumnRole
from ..name_patterns import NameKind
from .samples import Samples

# What pandas, R and spreadsheets write in an empty cell. NA is also a region, and None a model's name.
EMPTY_DESIGN_VALUES = ("", "nan", "NaN", "<NA>", "#N/A")


def select_rows(samples: Samples, context: ReadContext) -> Samples:
    """Return the rows that `--where` selects.

    Raises:
        AmbiguousInputError: The rows mix data splits or model settings, and no option says that they may.
    """
    samples = _apply_row_filters(samples, context)
    _reject_empty_design_cells(samples, context)
    schema = samples.schema
    filtered_names = {row_filter.column for row_filter in schema.where}
    for name in (*schema.test_set_candidates, *schema.splits, *schema.settings):
        values = samples.batch.text_columns[name][~mask_tuning_rows(samples)].list_used_values()
        if len(values) <= 1:
            continue
        if context.options.pool:
            context.add_note("pooled", column=name)
        elif name in schema.test_set_candidates:
            if _is_mixed_within_model(samples, name):
                raise _build_test_set_error(samples, name, values)
        elif name not in filtered_names and _is_mixed_within_model(samples, name):
            raise _build_mixture_error(samples, name, values)
    return samples


def _reject_empty_design_cells(samples: Samples, context: ReadContext) -> None:
    """Raise if a row lacks its model, run, fold or stratum, since the empty cells would form one more."""
    schema = samples.schema
    is_reported = ~mask_tuning_rows(samples)
    roles = (ColumnRole.MODEL, ColumnRole.RUN, ColumnRole.FOLD, ColumnRole.STRATUM)
    role_by_name = {name: role for role in roles for name in schema.list_columns(role)}
    if not context.options.pool:
        # An empty cell may be what kept a seed from passing the test for runs.
        role_by_name |= dict.fromkeys(filter(names.is_run, schema.settings), ColumnRole.RUN)
    for name, role in role_by_name.items():
        is_empty = samples.batch.text_columns[name].mask_values(EMPTY_DESIGN_VALUES)
        # A column that is empty in all selected rows, such as the test rows' fold, has no effect.
        if (is_empty & is_reported).any() and not is_empty.all() and name not in schema.label_columns:
            raise InputError(
                samples.locate_first_row(is_empty & is_reported),
                f"the {role} column {quote_value(name)} is empty in this row.",
                f"Give every row its {role}, or delete the row.",
            )


def validate_ignored_labels(sample_sets: Sequence[Samples], context: ReadContext) -> None:
    """Raise if a label of `--ignore` is in no input's actual labels, even before `--where`."""
    if not context.options.ignore:
        return
    actual_labels = {*samples.actual_column.values for samples in sample_sets}
    for label in map(parse_label, context.options.ignore):
        if label not in actual_labels:
            message = f"--ignore {quote_value(label)} matches no actual label."
            raise InputError(sample_sets[0].name, message, suggest_choice(label, sorted(actual_labels)))


def drop_ignored_labels(samples: Samples, context: ReadContext) -> Samples:
    """Return `samples` without the rows whose actual label `--ignore` lists."""
    labels = [parse_label(label) for label in context.options.ignore]
    if not labels:
        return samples
    actual = samples.actual_column
    for label in labels:
        context.add_count_note("ignored", samples.count_samples(actual.mask_values([label])), label=label)
    return samples[~actual.mask_values(labels)]


def mask_tuning_rows(samples: Samples) -> BoolArray:
    """Return the mask of the rows that `--tune-on` reserves. It is all False without that option."""
    row_filter = samples.schema.tuning
    if row_filter is None:
        return np.zeros(len(samples.batch), dtype=bool)
    return _mask_filtered_rows(samples, row_filter.column, [row_filter.value], row_filter.is_included)


def validate_tuning_rows(samples: Samples, tuning_mask: BoolArray, options: DecisionOptions) -> None:
    """Raise if `--tune-on` has no `--threshold` rule to apply, or selects no rows or all rows."""
    row_filter = samples.schema.tuning
    if row_filter is None:
        return
    argument = f"--tune-on {quote_value(options.tune_on or '')}"
    hint = "Use a rule such as --threshold youden, and select some of the rows but not all."
    if not isinstance(options.threshold, str):
        raise InputError(samples.name, f"{argument} has no effect without a --threshold rule.", hint)
    if tuning_mask.all() or not tuning_mask.any():
        values = samples.batch.text_columns[row_filter.column].list_used_values()
        message = (
            f"{argument} matches {samples.count_samples(tuning_mask):,} of {samples.batch.counts.sum():,} "
            f"samples. Column {quote_value(row_filter.column)} contains {format_values(values)}."
        )
        raise InputError(samples.name, message, hint)


def _mask_filtered_rows(samples: Samples, name: str, values: Sequence[str], is_included: bool) -> BoolArray:
    """Return the mask of the rows whose column `name` is in `values` or, unless `is_included`, is not."""
    has_value = samples.batch.text_columns[name].mask_values(values)
    return has_value if is_included else ~has_value


def _apply_row_filters(samples: Samples, context: ReadContext) -> Samples:
    """Return the rows that pass every `--where`. Several included values of one column are alternatives."""
    values_by_filter: dict[tuple[str, bool], list[str]] = {}
    for row_filter in samples.schema.where:
        values_by_filter.setdefault((row_filter.column, row_filter.is_included), []).append(row_filter.value)

    tuning_filter = samples.schema.tuning
    for (name, is_included), values in values_by_filter.items():
        _validate_filter_values(samples, name, values, is_included)
        is_selected = _mask_filtered_rows(samples, name, values, is_included)
        # `--where split=test` must not remove the rows of `--tune-on split=val`.
        if tuning_filter is not None and tuning_filter.column == name:
            is_selected |= mask_tuning_rows(samples)
        note_key = "where" if is_included else "where_not"
        context.add_count_note(
            note_key, samples.count_samples(~is_selected), column=name, values=tuple(values)
        )
        samples = samples[is_selected]
    return samples


def _validate_filter_values(samples: Samples, name: str, values: Sequence[str], is_included: bool) -> None:
    """Raise if a `--where` value is not in the column `name`. An excluded one may be filtered out already."""
    column = samples.batch.text_columns[name]
    known_values = column.list_used_values() if is_included else column.values
    for value in values:
        if value not in known_values:
            message = f"no rows have the --where value {quote_value(value)} in column {quote_value(name)}."
            raise InputError(
                samples.name, message, f"Its values are {format_values(column.list_used_values())}."
            )


def _is_mixed_within_model(samples: Samples, name: str) -> bool:
    """Return whether the column `name`, which has several values, has several within a single result."""
    schema = samples.schema
    key_names = list(schema.list_columns(ColumnRole.MODEL, ColumnRole.TEST_SET))
    if schema.run and name in schema.settings and not names.matches_kind(NameKind.MODEL, name):
        key_names.append(schema.run)
    if not key_names:
        return True
    combination_count = len(samples.batch.select_columns([*key_names, name]).merge_equal_rows())
    return combination_count > len(samples.batch.select_columns(key_names).merge_equal_rows())


def _build_test_set_error(samples: Samples, name: str, values: Sequence[str]) -> AmbiguousInputError:
    """Return the error for a column `name` whose several `values` look like test sets."""
    values = sorted(values, key=compute_natural_sort_key)
    message = (
        f"column {quote_value(name)} holds {format_values(values)}, which look like separate test sets. "
        "Their pooled results would belong to no experiment."
    )
    training_filters = [
        f"{name}!={value}" for value in values if names.matches_kind(NameKind.TRAINING, value)
    ]
    filters = {"where": training_filters} if training_filters else {}
    if samples.schema.test_set:
        first_resolution = Resolution({"where": f"{name}={values[0]}"}, "to select one")
    else:
        first_resolution = Resolution({"test_set": name, **filters}, "to report each")
    resolutions = [
        first_resolution,
        Resolution({"by": name, **filters}, "if they are groups of one test set"),
    ]
    return AmbiguousInputError(
        samples.name, message, [*resolutions, Resolution({"pool": True}, "to count them together")]
    )


def _build_mixture_error(samples: Samples, name: str, values: Sequence[str]) -> AmbiguousInputError:
    """Return the error for a split or setting column `name` that has several `values`."""
    values = sorted(values, key=compute_natural_sort_key)
    pool_resolution = Resolution({"pool": True}, "if the mixture is intended")
    if name in samples.schema.splits:
        message = (
            f"column {quote_value(name)} mixes {format_values(values)}, and results on data that was used "
            "to fit or tune a model are optimistic."
        )
        test_value = find_held_out_value(name, values) or values[-1]
        is_only_training_marked = "" in values and names.matches_kind(NameKind.TRAINING, test_value)
        operator = "!=" if is_only_training_marked else "="
        resolutions = [Resolution({"where": f"{name}{operator}{test_value}"}), pool_resolution]
        return AmbiguousInputError(samples.name, message, resolutions)

    message = (
        f"column {quote_value(name)} holds {format_values(values)}, and their pooled results would "
        "describe no single model."
    )
    resolutions = []
    if not samples.schema.model:
        resolutions.append(Resolution({"model": name}, "to compare them"))
    if not samples.schema.run:
        resolutions.append(Resolution({"run": name}, "if they are repeats of one model"))
    resolutions += [Resolution({"where": f"{name}={values[0]}"}, "to select one"), pool_resolution]
    return AmbiguousInputError(samples.name, message, resolutions)
