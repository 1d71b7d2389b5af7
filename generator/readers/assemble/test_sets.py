"""Division of each model's rows into test sets or periods."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...config.column_specs import parse_period_spec
from ...data.arrays import IntArray
from ...data.column import Column
from ...data.study import TestSetAxis
from ...errors import InputError, quote_value
from ..cells import compute_natural_sort_key
from ..context import ReadContext
from ..detect.test_set_columns import is_split_ratio
from ..limits import MAX_GROUP_CLASS_PAIRS, MAX_PERIODS, MAX_RESULTS, MAX_TEST_SETS, validate_text_length
from .drafts import EvaluationDraft, drop_tuning_rows, select_draft_rows
from .models import ModelRows
from .pairing import compute_label_ranges
from .periods import build_period_column
from .samples import Samples
from .selection import mask_tuning_rows


def validate_test_sets(models: Sequence[ModelRows], context: ReadContext) -> None:
    """Raise InputError if `--test-set` or `--period` is set, and an input has no such column."""
    for model in models:
        if context.options.test_set_column and model.samples.schema.test_set is None:
            flag = "--period" if context.options.period else "--test-set"
            message = f"{flag} needs one row per sample, but the input holds counts."
            raise InputError(model.samples.name, message, f"Name one file for each, and add {flag} files.")


def split_model_rows(model: ModelRows, context: ReadContext) -> list[ModelRows]:
    """Return `model` once for each of its test sets, or unchanged if it has no column of test sets."""
    if model.samples.schema.test_set is None or model.test_set is not None:
        return [model]
    rows_by_name = _group_rows(model.samples, context)
    return [replace(model.select_rows(rows), test_set=name) for name, rows in rows_by_name.items()]


def split_draft(
    draft: EvaluationDraft, cluster_codes: dict[str, int], context: ReadContext
) -> list[EvaluationDraft]:
    """Return the reported rows of `draft` in each test set, with the design and groups that it has alone."""
    model = draft.model
    if model.samples.schema.test_set is None or model.test_set is not None:
        return [drop_tuning_rows(draft)]
    drafts = []
    for name, rows in _group_rows(model.samples, context).items():
        part = select_draft_rows(draft, rows, cluster_codes, context)
        drafts.append(replace(part, model=replace(part.model, test_set=name)))
    return drafts


def group_by_test_set(
    drafts: Sequence[EvaluationDraft], context: ReadContext
) -> dict[str | None, list[EvaluationDraft]]:
    """Return the drafts of each test set: periods in chronological order, and others in input order."""
    drafts_by_name: dict[str | None, list[EvaluationDraft]] = {}
    for draft in drafts:
        drafts_by_name.setdefault(draft.model.test_set, []).append(draft)
    class_result_count = len(drafts) * drafts[0].evaluation.task.class_count
    if len(drafts_by_name) > 1 and (len(drafts) > MAX_RESULTS or class_result_count > MAX_GROUP_CLASS_PAIRS):
        message = (
            f"models × test sets is {len(drafts):,}, and times the classes {class_result_count:,}; "
            f"the limits are {MAX_RESULTS:,} and {MAX_GROUP_CLASS_PAIRS:,}."
        )
        raise InputError(drafts[0].model.samples.name, message, "Select some with --where.")
    if context.options.period:
        return dict(sorted(drafts_by_name.items(), key=lambda item: compute_natural_sort_key(item[0] or "")))
    return drafts_by_name


def build_test_set_axis(
    drafts_by_name: dict[str | None, list[EvaluationDraft]],
    paired_names: set[str | None],
    context: ReadContext,
) -> TestSetAxis | None:
    """Return the description of the test sets and add its note, or return None if there are none."""
    first_drafts = [drafts[0] for drafts in drafts_by_name.values()]
    column_name = first_drafts[0].model.samples.schema.test_set
    if column_name is None:
        return None
    names = tuple(name for name in drafts_by_name if name is not None)
    is_periodic = bool(context.options.period)
    context.add_note("period_column" if is_periodic else "test_set_column", column=column_name)
    are_ratios = not is_periodic and all(map(is_split_ratio, names))
    return TestSetAxis(
        column_name,
        names,
        paired_names=frozenset(name for name in names if name in paired_names),
        is_periodic=is_periodic,
        may_overlap=are_ratios or _has_shared_samples(first_drafts),
    )


def _group_rows(samples: Samples, context: ReadContext) -> dict[str, IntArray]:
    """Return the indices of the reported rows of each test set, in order of the sets' first rows."""
    reported_rows = np.flatnonzero(~mask_tuning_rows(samples) & (samples.batch.counts > 0))
    reported_samples = samples[reported_rows]
    column = _read_test_set_column(reported_samples, context)
    line_numbers = reported_samples.batch.line_numbers
    row_groups = sorted(column.group_rows().items(), key=lambda item: line_numbers[item[1]].min())
    return {name: reported_rows[rows] for name, rows in row_groups}


def _read_test_set_column(samples: Samples, context: ReadContext) -> Column:
    """Return the validated name of each row's test set or period."""
    column_name = samples.schema.test_set
    assert column_name is not None
    column = samples.batch.text_columns[column_name].drop_unused_values()
    period = context.options.period
    noun = "period" if period else "test set"
    if "" in column.values:
        raise InputError(
            samples.locate_first_row(column.mask_values([""])),
            f"column {quote_value(column_name)} is empty in this row, which therefore has no {noun}.",
            f"Give every row its {noun}, or omit such rows with --where '{column_name}!='.",
        )
    if period:
        column = build_period_column(samples, column_name, parse_period_spec(period).unit)
    max_count = MAX_PERIODS if period else MAX_TEST_SETS
    if len(column.values) > max_count:
        message = (
            f"column {quote_value(column_name)} has {len(column.values):,} {noun}s; the limit is {max_count}."
        )
        hint = (
            f"Choose a longer unit, as in --period {column_name}:quarter." if period else "Use --by instead."
        )
        raise InputError(samples.name, message, hint)
    validate_text_length(column.values, noun, samples.name)
    return column


def _has_shared_samples(drafts: Sequence[EvaluationDraft]) -> bool:
    """Return whether test sets share ids, and each shared id has the same actual labels in all of them.

    Ids that restart in each test set name different samples, whose labels disagree somewhere.
    """
    labels_by_id: dict[str, tuple[int, int]] = {}
    has_shared_id = False
    for draft in drafts:
        if draft.sample_ids is None:
            return False
        for sample_id, labels in compute_label_ranges(draft.sample_ids, draft.evaluation.actual).items():
            if sample_id in labels_by_id:
                if labels_by_id[sample_id] != labels:
                    return False
                has_shared_id = True
            labels_by_id[sample_id] = labels
    return has_shared_id
