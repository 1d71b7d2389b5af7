"""Rows without a label or a score, handled as `--missing` specifies."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import numpy as np

from ...config.options import LabelOptions
from ...data.arrays import BoolArray
from ...data.labels import EMPTY_LABEL
from ...errors import AmbiguousInputError, Resolution, quote_value
from .. import names
from ..cells import is_number
from ..context import ReadContext
from .label_checks import check_joined_labels
from .samples import Samples

_MISSING_LABEL_RESOLUTIONS = (
    Resolution({"missing": "class"}, "to count those rows, with the missing label as a separate class"),
    Resolution({"missing": "drop"}, "to exclude them"),
)


def handle_missing_labels(samples: Samples, context: ReadContext) -> Samples:
    """Return `samples` with the rows that lack a label dropped, or labelled `EMPTY_LABEL`.

    Raises:
        AmbiguousInputError: There are such rows, and `--missing` is not set. Dropping them silently would
            make the results optimistic.
    """
    options = context.options
    policy = options.missing
    if samples.is_matrix and not policy:
        markers = set()
    else:
        if options.labels and policy != "drop" and not samples.is_matrix:
            # With the classes listed, an empty prediction is one more invalid answer.
            samples = _replace_labels(samples, samples.schema.predicted, {""}, EMPTY_LABEL)
        markers = _find_missing_markers(samples, options)
    if not markers:
        return samples

    label_names = samples.schema.label_columns
    mask_by_column = {name: samples.batch.text_columns[name].mask_values(markers) for name in label_names}
    is_missing = np.any(list(mask_by_column.values()), axis=0)
    missing_count = samples.count_samples(is_missing)
    if missing_count == 0:
        return samples[~is_missing]
    if not policy:
        if not options.labels:
            # Among joined labels an empty cell is the empty set, so that question comes first.
            labels = {*samples.batch.text_columns[name].list_used_values() for name in label_names}
            check_joined_labels(labels - markers, samples.name)
        raise _build_missing_label_error(samples, mask_by_column, missing_count)

    matrix_labels = tuple(label for label in samples.matrix_labels if label not in markers)
    if policy == "class":
        context.add_count_note("missing_class", missing_count)
        samples = _replace_labels(samples, label_names, markers, EMPTY_LABEL)
    else:
        context.add_count_note("missing_dropped", missing_count)
        if samples.is_matrix:
            # Every value of a matrix's axis becomes a class, even without rows, so the markers must go too.
            samples = _replace_labels(samples, label_names, markers, matrix_labels[0])
        samples = samples[~is_missing]
    return replace(samples, matrix_labels=matrix_labels)


def drop_rows_without_scores(samples: Samples, context: ReadContext) -> Samples:
    """Return `samples` without the rows that lack a required score, if `--missing drop` is set.

    Scores are required if `--score` names them, or if there is no column of predictions.
    """
    options = context.options
    schema = samples.schema
    are_scores_required = bool(options.score) or not schema.predicted
    if options.missing != "drop" or not schema.scores or not are_scores_required:
        return samples
    is_nan = np.array([np.isnan(samples.batch.number_columns[name]) for name in schema.scores])
    # Without --score the columns are only candidates, so a row is dropped only if it lacks them all.
    is_missing = is_nan.any(axis=0) if options.score else is_nan.all(axis=0)
    context.add_count_note("scoreless", samples.count_samples(is_missing))
    return samples[~is_missing] if is_missing.any() else samples


def _find_missing_markers(samples: Samples, options: LabelOptions) -> set[str]:
    """Return the labels, such as NA, that stand for a missing value.

    Among text labels, a marker that is both an actual and a predicted label is a class.
    """
    columns = samples.batch.text_columns
    actual_labels = set(samples.actual_column.list_used_values())
    predicted_labels = {*columns[name].list_used_values() for name in samples.schema.predicted}
    all_labels = actual_labels | predicted_labels
    markers = {label for label in all_labels if names.is_missing(label)} - set(options.labels)

    other_labels = all_labels - markers
    if other_labels and all(
        is_number(label) or label.casefold() in ("true", "false") for label in other_labels
    ):
        return markers
    if options.labels and not options.missing:
        # A predicted marker is then an invalid answer.
        return markers & actual_labels

    def is_class(marker: str) -> bool:
        if not marker or marker not in actual_labels:
            return False
        return marker == "None" or not samples.schema.predicted or marker in predicted_labels

    return {marker for marker in markers if not is_class(marker)}


def _replace_labels(
    samples: Samples, column_names: Iterable[str], old_labels: Collection[str], new_label: str
) -> Samples:
    """Return `samples` with `new_label` in place of `old_labels` in the columns `column_names`."""
    columns = {}
    for name in column_names:
        column = samples.batch.text_columns[name]
        columns[name] = column.rename_values(
            new_label if value in old_labels else value for value in column.values
        )
    return samples.with_text_columns(columns)


def _build_missing_label_error(
    samples: Samples, mask_by_column: Mapping[str, BoolArray], missing_count: int
) -> AmbiguousInputError:
    """Return the error that points to the first missing label in the first column that has one."""
    name = next(name for name, mask in mask_by_column.items() if mask.any())
    mask = mask_by_column[name]
    first_index = int(samples.batch.line_numbers[mask].argmin())
    marker = samples.batch.text_columns[name][mask].get_value(first_index)

    if marker:
        message = f"column {quote_value(name)} is {quote_value(marker)}, which marks a missing value"
        extra_hint = "If it is a class, list it in --labels."
    else:
        message = f"column {quote_value(name)} is empty"
        extra_hint = ""
    message += f", and {missing_count - 1:,} more rows lack a label." if missing_count > 1 else "."
    return AmbiguousInputError(
        samples.locate_first_row(mask), message, _MISSING_LABEL_RESOLUTIONS, extra_hint
    )
