"""Detection of the columns whose values group dependent samples, such as the images of one patient."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...data.arrays import FloatArray, count_distinct
from ...errors import AmbiguousInputError, Resolution, format_values, quote_value
from .. import names
from ..cells import compute_natural_sort_key, normalize_spelling
from ..name_patterns import NameKind
from .inspector import ColumnInspector
from .row_samples import RowSample, RowSampler
from .sample_ids import detect_id_column
from .schema import ColumnRole, Schema
from .test_set_columns import list_test_set_columns
from .value_tests import (
    MIN_NAMED_CLUSTER_COUNT,
    MIN_UNNAMED_CLUSTER_COUNT,
    is_cluster_code,
    is_irregular,
    is_label_constant_within,
    is_position_within,
)

# Unlike `site_id` or `case`, these names propose a cluster even with few values.
_CLUSTER_KINDS = (NameKind.SUBJECT, NameKind.ID, NameKind.SENTENCE)
_NON_CLUSTER_ROLES = (
    ColumnRole.ACTUAL,
    ColumnRole.PREDICTED,
    ColumnRole.SCORES,
    ColumnRole.COUNT,
    ColumnRole.WEIGHT,
    ColumnRole.MODEL,
    ColumnRole.TEST_SET,
    ColumnRole.TEST_SET_CANDIDATES,
    ColumnRole.RUN,
    ColumnRole.FOLD,
    ColumnRole.STRATUM,
    ColumnRole.SETTINGS,
)
_MAX_NAMED_CANDIDATES = 6
_MAX_TESTED_SCORES = 2
# An integer with this many digits in every row is a code, whatever its name.
_MIN_CODE_DIGITS = 5


def assign_cluster_columns(inspector: ColumnInspector, sampler: RowSampler | None, schema: Schema) -> Schema:
    """Return `schema` with the detected cluster columns, unless an option has decided them."""
    if schema.clusters or inspector.options.no_cluster:
        return schema
    evidence_by_name = _detect_cluster_columns(inspector, sampler, schema)
    return replace(schema, clusters=tuple(evidence_by_name)).with_evidence(evidence_by_name)


def _detect_cluster_columns(
    inspector: ColumnInspector, sampler: RowSampler | None, schema: Schema
) -> dict[str, str]:
    """Return the cluster columns with their evidence: a subject's id first, and a sample's own id last.

    Without a `sampler` only the first rows are known, and the names decide provisionally.

    Raises:
        AmbiguousInputError: A column has a cluster's name, but too few values.
    """
    candidates = _list_named_candidates(inspector, schema)
    if sampler is None:
        return dict.fromkeys(candidates, "")

    evidence_by_name = {}
    has_group_cluster = False
    for name in candidates:
        sample = _sample_one_setting(inspector, sampler, schema, name)
        if len(sample) and count_distinct(sample.get_codes(name)) == len(sample):
            # It repeats only between models or runs, or outside the sample. Assembly checks all rows.
            evidence_by_name[name] = "its name; values repeat"
        elif parent_name := _find_parent_column(inspector, sampler, schema, name):
            if _can_be_cluster(inspector, schema, parent_name):
                evidence_by_name[parent_name] = _describe_restart(name)
                has_group_cluster = True
        elif _has_enough_values(inspector, schema, name):
            evidence_by_name[name] = "its name; values repeat"
            has_group_cluster |= not names.matches_kind(NameKind.ID, name) or names.is_subject(name)

    if not has_group_cluster and (
        positioned_clusters := _find_positioned_clusters(inspector, sampler, schema)
    ):
        return positioned_clusters | evidence_by_name
    if not has_group_cluster and not schema.count and not inspector.options.entities:
        unnamed_name = _find_unnamed_cluster(inspector, sampler, schema, candidates)
        if unnamed_name:
            evidence = "values repeat, each with one actual label, and errors go together"
            return {unnamed_name: evidence} | evidence_by_name
    return evidence_by_name


def _list_named_candidates(inspector: ColumnInspector, schema: Schema) -> list[str]:
    """Return the columns whose values repeat, among `--id` and those named like an id or a sampling unit."""
    excluded_names = schema.list_columns(*_NON_CLUSTER_ROLES)
    id_name = detect_id_column(inspector) if inspector.options.id else None
    proposed_names = [
        name
        for name in inspector.names
        if (
            name == id_name
            or names.is_id(name)
            or names.is_subject(name)
            or names.matches_kind(NameKind.UNIT, name)
        )
        and name not in excluded_names
        and not names.detect_role(name)
    ]
    proposed_names.sort(key=lambda name: (not names.is_subject(name), names.matches_kind(NameKind.ID, name)))
    return [
        name
        for name in proposed_names[:_MAX_NAMED_CANDIDATES]
        if inspector.has_multiple_values(name)
        and not inspector.is_continuous(name)
        and (
            name == id_name
            or names.matches_any_kind(_CLUSTER_KINDS, name)
            or _can_be_cluster(inspector, schema, name)
        )
        and inspector.has_duplicates(name)
        and not _is_label_code(inspector, schema, name)
    ]


def _is_label_code(inspector: ColumnInspector, schema: Schema, name: str) -> bool:
    """Return whether column `name`, such as `species_id`, is a label column in another encoding."""
    if names.matches_any_kind(_CLUSTER_KINDS, name):
        return False
    return any(inspector.is_one_to_one(name, label_name) for label_name in schema.label_columns)


def _can_be_cluster(inspector: ColumnInspector, schema: Schema, name: str) -> bool:
    has_other_role = name in schema.list_columns(*_NON_CLUSTER_ROLES, ColumnRole.SPLITS)
    return not has_other_role and len(inspector.values[name]) >= MIN_NAMED_CLUSTER_COUNT


def _has_enough_values(inspector: ColumnInspector, schema: Schema, name: str) -> bool:
    """Return whether column `name` has enough values for a cluster. Raise if that is a question."""
    values = inspector.values[name]
    if len(values) >= MIN_NAMED_CLUSTER_COUNT or names.is_explicit_subject(name) or name == schema.sentence:
        return True
    if name in schema.list_columns(ColumnRole.BY, ColumnRole.WHERE, ColumnRole.SPLITS):
        return False
    message = (
        f"column {quote_value(name)} is named like a cluster, but has only {len(values)} values: "
        f"{format_values(sorted(values, key=compute_natural_sort_key))}."
    )
    resolutions = [
        Resolution({"cluster": name}, "if they were sampled from many, as patients are"),
        Resolution({"no_cluster": True}, "if the samples are independent"),
    ]
    raise AmbiguousInputError(inspector.table.name, message, resolutions)


def _sample_one_setting(
    inspector: ColumnInspector, sampler: RowSampler, schema: Schema, key_name: str
) -> RowSample:
    """Return rows of one model and run that have a value of `key_name`, so that no sample repeats."""
    roles = [ColumnRole.MODEL, ColumnRole.RUN]
    if not inspector.options.pool:
        roles.append(ColumnRole.SETTINGS)
    sample = sampler.get_sample(key_name)
    if key_name not in sample:
        return sample.drop_all_rows()
    setting_names = [*schema.list_columns(*roles), *list_test_set_columns(inspector, schema)]
    return sample.select_one_setting(setting_names).drop_empty_rows(key_name)


def _find_positioned_clusters(
    inspector: ColumnInspector, sampler: RowSampler, schema: Schema
) -> dict[str, str]:
    """Return the column, with its evidence, within which a column such as `window_idx` restarts."""
    for name in schema.filter_unassigned(sampler.feature_names):
        if names.matches_kind(NameKind.WITHIN_SUBJECT, name):
            parent_name = _find_parent_column(inspector, sampler, schema, name)
            if parent_name and _can_be_cluster(inspector, schema, parent_name):
                return {parent_name: _describe_restart(name)}
    return {}


def _describe_restart(position_name: str) -> str:
    return f"{quote_value(position_name)} restarts within each value"


def _find_parent_column(
    inspector: ColumnInspector, sampler: RowSampler, schema: Schema, name: str
) -> str | None:
    """Return the column within whose values column `name` is a position, or None if it is no position."""
    values = inspector.values[name]
    if names.is_subject(name) or values.isdisjoint(("0", "1")) or not all(map(str.isdecimal, values)):
        return None
    for parent_name in sampler.feature_names:
        if parent_name == name:
            continue
        sample = _sample_one_setting(inspector, sampler, schema, parent_name)
        if not len(sample) or name not in sample:
            continue
        positions = sample.get_numbers(name)
        parents = sample.get_codes(parent_name)
        if np.isnan(positions).any() or not is_position_within(positions.astype(np.int64), parents):
            continue
        # In a complete grid, such as of images and their findings, either column restarts within the other.
        parent_count, position_count = count_distinct(parents), count_distinct(sample.get_codes(name))
        is_ragged = parent_count * position_count > len(sample)
        is_division = parent_name in schema.list_columns(ColumnRole.FOLD, ColumnRole.SPLITS)
        if is_division or parent_count > position_count:
            return parent_name
        if is_ragged and not is_label_constant_within(
            sample.get_codes(name), sample.get_codes(schema.actual)
        ):
            return parent_name
    return None


def _find_unnamed_cluster(
    inspector: ColumnInspector, sampler: RowSampler, schema: Schema, named_candidates: Sequence[str]
) -> str | None:
    """Return the column with the fewest values among those whose values alone show them to be clusters."""
    cluster_counts = {}
    for name in schema.filter_unassigned(sampler.key_names):
        if name in named_candidates or len(inspector.values[name]) < MIN_UNNAMED_CLUSTER_COUNT:
            continue
        if inspector.is_continuous(name) or names.detect_role(name) or names.has_label_word(name):
            continue
        sample = _sample_one_setting(inspector, sampler, schema, name)
        if not len(sample):
            continue
        keys = sample.get_codes(name)
        is_cluster = is_cluster_code(keys, sample.get_codes(schema.actual), _iter_outcomes(sample, schema))
        if is_cluster and _is_code(sample, name, schema):
            cluster_counts[name] = count_distinct(keys) / len(keys)
    return min(cluster_counts, key=cluster_counts.__getitem__, default=None)


def _iter_outcomes(sample: RowSample, schema: Schema) -> Iterator[FloatArray]:
    """Yield whether each row is misclassified, and its first scores, which show near errors too."""
    actual = sample.get_labels(schema.actual)
    index_by_spelling = {normalize_spelling(label): index for index, label in enumerate(actual.values)}
    for name in schema.predicted:
        predicted = sample.get_labels(name)
        predicted = predicted.rename_values(map(normalize_spelling, predicted.values))
        yield (predicted.map_to_indices(index_by_spelling) != actual.codes).astype(float)
    for name in schema.scores[:_MAX_TESTED_SCORES]:
        if name in sample and np.isfinite(scores := sample.get_numbers(name)).all():
            yield scores


def _is_code(sample: RowSample, name: str, schema: Schema) -> bool:
    """Return False if column `name` may be a measurement: numbers whose ranges decide the actual label."""
    numbers = sample.get_numbers(name)
    if np.isnan(numbers).mean() > 0.5 or names.has_code_word(name):
        return True
    distinct_numbers, first_indices = np.unique(numbers, return_index=True)
    digit_counts = {len(f"{number:.0f}") for number in distinct_numbers[[0, -1]]}
    has_fixed_width = len(digit_counts) == 1 and min(digit_counts) >= _MIN_CODE_DIGITS
    is_dense = distinct_numbers[-1] - distinct_numbers[0] < 2 * len(distinct_numbers)
    return bool(has_fixed_width and is_dense) or is_irregular(sample.get_codes(schema.actual)[first_indices])
