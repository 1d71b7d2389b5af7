"""Redaction of the values of `--where` and `--tune-on` that could identify a person."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...config.options import ReadOptions
from ...data.evaluation import Evaluation
from ...data.study import ReadingNote, Study
from .. import names
from ..detect.schema import ColumnRole, RowFilter
from ..name_patterns import NameKind
from .samples import Samples

_PLACEHOLDER = "<withheld>"
_FILTER_NOTE_KEYS = ("where", "where_not")
# The values of these columns describe the experiment, however few rows have them.
_PUBLIC_ROLES = (
    ColumnRole.ACTUAL,
    ColumnRole.PREDICTED,
    ColumnRole.MODEL,
    ColumnRole.TEST_SET,
    ColumnRole.TEST_SET_CANDIDATES,
    ColumnRole.RUN,
    ColumnRole.FOLD,
)
_PUBLIC_NAME_KINDS = (NameKind.SPLIT, NameKind.MODEL, NameKind.RUN, NameKind.FOLD)
_PERSONAL_NAME = re.compile(
    r"(?:full|first|last|family|given|sur|user|nick)?name|.*(?:email|phone|address|birthdate|dateofbirth).*"
    r"|dob|ssn|nik|nama(?:lengkap)?|alamat|이름|성명|주소|이메일|氏名|名前|住所|メール.*"
)
# In a column of ids, names or free text, the typical value has fewer samples than this.
_MIN_CATEGORY_SIZE = 5


def redact_filters(study: Study, sample_sets: Sequence[Samples], options: ReadOptions) -> Study:
    """Return `study` without the values of filters on identifying columns. `sample_sets` are unfiltered."""
    filters = [
        (text, row_filter, samples)
        for samples in sample_sets
        for text, row_filter in _iter_filters(samples, options)
    ]
    private_columns = {
        row_filter.column
        for _, row_filter, samples in filters
        if _is_identifying(row_filter, samples, options.min_group_size)
    }
    if not private_columns:
        return study
    redacted_filters = {
        text: f"{row_filter.column}{'=' if row_filter.is_included else '!='}{_PLACEHOLDER}"
        for text, row_filter, _ in filters
        if row_filter.column in private_columns
    }
    return replace(
        study,
        evaluations={
            key: _redact_threshold(evaluation, redacted_filters)
            for key, evaluation in study.evaluations.items()
        },
        notes=tuple(_redact_note(note, private_columns) for note in study.notes),
        redacted_filters=redacted_filters,
    )


def _iter_filters(samples: Samples, options: ReadOptions) -> Iterator[tuple[str, RowFilter]]:
    """Yield the text of each `--where` and of `--tune-on`, with its parsed condition."""
    yield from zip(options.where, samples.schema.where, strict=False)
    if options.tune_on and samples.schema.tuning:
        yield options.tune_on, samples.schema.tuning


def _is_identifying(row_filter: RowFilter, samples: Samples, min_group_size: int) -> bool:
    """Return whether the filter's column holds ids or names, or its value has too few samples or clusters."""
    name, schema, batch = row_filter.column, samples.schema, samples.batch
    if name in schema.list_columns(*_PUBLIC_ROLES) or names.matches_any_kind(_PUBLIC_NAME_KINDS, name):
        return False
    if (
        name in schema.list_columns(ColumnRole.ID, ColumnRole.CLUSTERS)
        or names.is_id(name)
        or names.matches_any_kind((NameKind.ID, NameKind.SUBJECT), name)
        or _PERSONAL_NAME.fullmatch("".join(names.split_words(name)))
    ):
        return True
    if name in schema.splits:
        return False

    column = batch.text_columns[name]
    value_sizes = np.bincount(column.codes, batch.counts)
    is_high_cardinality = (
        len(value_sizes) > _MIN_CATEGORY_SIZE and np.median(value_sizes) < _MIN_CATEGORY_SIZE
    )
    has_value = column.mask_values([row_filter.value])
    # Several models or runs repeat a sample, so its id is counted too.
    distinct_counts = [
        len(np.unique(batch.text_columns[id_name].codes[has_value]))
        for id_name in schema.list_columns(ColumnRole.ID, ColumnRole.CLUSTERS)
    ]
    return (
        bool(is_high_cardinality)
        or min([samples.count_samples(has_value), *distinct_counts]) < min_group_size
    )


def _redact_note(note: ReadingNote, private_columns: set[str]) -> ReadingNote:
    if note.key not in _FILTER_NOTE_KEYS or note.placeholders["column"] not in private_columns:
        return note
    return ReadingNote("where_withheld", {key: note.placeholders[key] for key in ("column", "n")})


def _redact_threshold(evaluation: Evaluation, redacted_filters: dict[str, str]) -> Evaluation:
    threshold = evaluation.threshold
    if threshold is None or threshold.tuning_filter not in redacted_filters:
        return evaluation
    tuning_filter = redacted_filters[threshold.tuning_filter]
    return replace(evaluation, threshold=replace(threshold, tuning_filter=tuning_filter))
