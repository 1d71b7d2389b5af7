"""Detection of the columns under whose values the same samples come again, whatever their names."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...data.arrays import FloatArray, IntArray, count_distinct
from ...errors import quote_value
from .. import names
from ..cells import parse_label
from ..limits import MAX_MODELS
from ..name_patterns import NameKind
from .inspector import ColumnInspector
from .row_samples import RowSample, RowSampler
from .sample_ids import list_sample_id_columns
from .schema import ColumnRole, Schema
from .test_set_columns import list_test_set_columns
from .value_tests import (
    are_sequences_identical,
    combine_codes,
    find_repeating_settings,
    is_irregular,
    is_nearly_unique,
)

_MAX_PAIRED_COLUMNS = 10
# With fewer values than this, or than two for each class, a column without an id's name is a category.
_MIN_KEY_COUNT = 5
_MAX_COMPARED_LABELS = 2_000
# Smaller groups have equal class sizes by chance.
_MIN_COMPARED_SAMPLES = 30
_SETTING_ROLES = (ColumnRole.MODEL, ColumnRole.RUN, ColumnRole.FOLD)
_NON_SETTING_ROLES = (
    ColumnRole.MODEL,
    ColumnRole.TEST_SET,
    ColumnRole.TEST_SET_CANDIDATES,
    ColumnRole.CLUSTERS,
    ColumnRole.COUNT,
    ColumnRole.WEIGHT,
)


@dataclass(frozen=True)
class Repeat:
    """The evidence that the same samples come again under each value of a column.

    Attributes:
        key_names: The columns that together identify a sample. Empty if the labels are the evidence.
        is_conclusive: False if the classes merely have equal sizes, or a numeric key follows sorted labels.
            Different samples of a stratified split look the same.
    """

    key_names: tuple[str, ...] = ()
    is_conclusive: bool = True

    def describe(self) -> str:
        """Return the evidence as the terminal prints it."""
        if self.key_names:
            return f"the same {' and '.join(map(quote_value, self.key_names))} under each value"
        if self.is_conclusive:
            return "the same sequence of actual labels under each value"
        return "the same class sizes under each value"


@dataclass
class _LabelSummary:
    """The first actual labels under one value of a column, and the number of samples of each class."""

    sequence: list[int] = field(default_factory=list)
    class_sizes: Counter[int] = field(default_factory=Counter)

    def add_rows(self, actual: IntArray, counts: FloatArray) -> None:
        self.sequence += actual[: _MAX_COMPARED_LABELS - len(self.sequence)].tolist()
        sizes = np.bincount(actual, np.nan_to_num(counts, posinf=0))
        self.class_sizes.update({code: int(sizes[code]) for code in np.flatnonzero(sizes).tolist()})


def detect_repeats(inspector: ColumnInspector, sampler: RowSampler, schema: Schema) -> dict[str, Repeat]:
    """Return the evidence for each column, other than the model column, under which the samples repeat."""
    id_names = list_sample_id_columns(inspector)
    excluded_names = {*id_names, *schema.list_columns(*_NON_SETTING_ROLES)}
    setting_names = [
        name
        for name in sampler.feature_names
        if name not in excluded_names
        and inspector.has_multiple_values(name)
        and inspector.has_low_cardinality(name)
    ]
    if not setting_names:
        return {}
    if schema.count:
        return _compare_labels(inspector, sampler, schema, setting_names)

    repeats: dict[str, Repeat] = {}
    measurement_names: set[str] = set()
    for key_names, sample in _iter_keys(inspector, sampler, schema, id_names):
        keys = combine_codes(*map(sample.get_codes, key_names))
        actual = sample.get_codes(schema.actual)
        is_known_id = len(key_names) == 1 and key_names[0] in id_names
        if not is_known_id and count_distinct(keys) < max(_MIN_KEY_COUNT, 2 * count_distinct(actual) + 1):
            continue
        settings = {name: sample.get_codes(name) for name in setting_names if name not in key_names}
        known_settings = [sample.get_codes(name) for name in _list_known_settings(schema, sample)]
        repeating_names = find_repeating_settings(keys, actual, settings, known_settings, is_known_id)
        measurement_names |= _find_measurements(inspector, sample, repeating_names, key_names[0], id_names)
        for name in repeating_names:
            if name not in repeats and name not in measurement_names:
                repeats[name] = Repeat(key_names, _is_conclusive_key(sample, key_names, actual))

    undecided_names = [
        name
        for name in setting_names
        if name not in repeats
        and name not in measurement_names
        and not names.matches_kind(NameKind.WITHIN_SUBJECT, name)
    ]
    return repeats | _compare_labels(inspector, sampler, schema, undecided_names)


def _list_known_settings(schema: Schema, sample: RowSample) -> list[str]:
    """Return the columns that may tell a sample's rows apart although not all samples have all values."""
    fold_names = [name for name in sample.names if names.matches_kind(NameKind.FOLD, name)]
    return [name for name in (*schema.list_columns(*_SETTING_ROLES), *fold_names) if name in sample]


def _iter_keys(
    inspector: ColumnInspector, sampler: RowSampler, schema: Schema, id_names: Sequence[str]
) -> Iterator[tuple[tuple[str, ...], RowSample]]:
    """Yield each column, then each pair, that may identify samples, with the rows to test it on."""
    setting_names = schema.list_columns(*_SETTING_ROLES)
    key_names = [name for name in sampler.key_names if name not in setting_names]
    key_names.sort(key=lambda name: name not in id_names)
    # Ids may restart in each test set.
    test_set_names = list_test_set_columns(inspector, schema)
    samples = {
        name: sampler.get_sample(name).select_one_setting(test_set_names).drop_empty_rows(name)
        for name in key_names
        if name not in test_set_names
    }
    samples = {
        name: sample for name, sample in samples.items() if not is_nearly_unique(sample.get_codes(name))
    }
    for name, sample in samples.items():
        yield (name,), sample

    partner_names = [name for name in sampler.feature_names if name not in setting_names]
    partner_names.sort(key=inspector.is_continuous)
    tested_names = set()
    for name, sample in samples.items():
        tested_names.add(name)
        for partner_name in partner_names[:_MAX_PAIRED_COLUMNS]:
            if partner_name not in tested_names:
                yield (name, partner_name), sample


def _find_measurements(
    inspector: ColumnInspector,
    sample: RowSample,
    column_names: Sequence[str],
    key_name: str,
    id_names: Sequence[str],
) -> set[str]:
    """Return the `column_names` that tell a key's samples apart, or follow from one that does."""
    measurement_names = {
        name for name in column_names if _is_measurement_within(inspector, name, key_name, id_names)
    }
    if not measurement_names:
        return set()
    positions = combine_codes(*map(sample.get_codes, measurement_names))
    return {
        name
        for name in column_names
        if count_distinct(combine_codes(positions, sample.get_codes(name))) == count_distinct(positions)
    }


def _is_measurement_within(
    inspector: ColumnInspector, name: str, key_name: str, id_names: Sequence[str]
) -> bool:
    """Return whether column `name` tells apart the samples of one `key_name`, like a patient's two eyes."""
    if names.is_run(name) or names.matches_any_kind((NameKind.MODEL, NameKind.FOLD), name):
        return False
    if key_name == inspector.options.cluster or names.matches_kind(NameKind.WITHIN_SUBJECT, name):
        return True
    has_unique_ids = any(not inspector.has_duplicates(id_name) for id_name in id_names)
    return names.is_subject(key_name) and (has_unique_ids or len(inspector.values[name]) > MAX_MODELS)


def _is_conclusive_key(sample: RowSample, key_names: Sequence[str], actual: IntArray) -> bool:
    """Return False if the key may be a row number that restarts over sorted labels."""
    numbers = sample.get_numbers(key_names[0])
    if len(key_names) > 1 or np.isnan(numbers).any():
        return True
    _, first_indices = np.unique(numbers, return_index=True)
    return is_irregular(actual[first_indices])


def _compare_labels(
    inspector: ColumnInspector, sampler: RowSampler, schema: Schema, setting_names: Sequence[str]
) -> dict[str, Repeat]:
    """Return the evidence for those `setting_names` whose values have equal sequences or counts of labels."""
    setting_names = [name for name in setting_names if _has_commensurate_sizes(inspector, schema, name)]
    if not setting_names:
        return {}
    repeats = {}
    for name, summaries in _summarize_labels(sampler, schema, setting_names).items():
        if len(summaries) < 2:
            continue
        if not schema.count and are_sequences_identical([np.array(item.sequence) for item in summaries]):
            repeats[name] = Repeat()
        elif _are_class_sizes_repeated(name, summaries, schema) and not find_unique_key(
            inspector, sampler, schema
        ):
            repeats[name] = Repeat(is_conclusive=False)
    return repeats


def _summarize_labels(
    sampler: RowSampler, schema: Schema, setting_names: Sequence[str]
) -> dict[str, list[_LabelSummary]]:
    """Return a summary of the actual labels under each value of each of `setting_names`."""
    code_by_label: dict[str, int] = {}
    summaries = {name: defaultdict[str, _LabelSummary](_LabelSummary) for name in setting_names}
    column_names = [*schema.list_columns(ColumnRole.ACTUAL, ColumnRole.COUNT), *setting_names]
    for batch in sampler.iter_batches(column_names):
        sample = RowSample(batch)
        labels = sample.get_labels(schema.actual)
        for label in labels.values:
            code_by_label.setdefault(label, len(code_by_label))
        actual = labels.map_to_indices(code_by_label)
        counts = (
            sample.get_numbers(schema.count)
            if schema.count and schema.count in sample
            else np.ones(len(sample))
        )
        for name in setting_names:
            column = sample.get_labels(name)
            for value in column.list_used_values():
                has_value = column.mask_values([value])
                summaries[name][value].add_rows(actual[has_value], counts[has_value])
    return {name: list(summary_by_value.values()) for name, summary_by_value in summaries.items()}


def _are_class_sizes_repeated(name: str, summaries: Sequence[_LabelSummary], schema: Schema) -> bool:
    """Return whether the values of column `name` have equal class sizes, which its role doesn't explain."""
    first_sizes = summaries[0].class_sizes
    if any(summary.class_sizes != first_sizes for summary in summaries):
        return False
    if names.is_run(name) or name == schema.run:
        return True
    # Stratified folds have equal class sizes, and so have the cells of a balanced experiment.
    is_balanced = len(set(first_sizes.values())) == 1
    return name != schema.fold and not is_balanced and first_sizes.total() >= _MIN_COMPARED_SAMPLES


def _has_commensurate_sizes(inspector: ColumnInspector, schema: Schema, name: str) -> bool:
    """Return False if the profile shows that the values of column `name` can't hold the same samples."""
    assert inspector.profile is not None
    if schema.where or schema.count or name not in inspector.profile.value_counts:
        return True
    size_by_value: Counter[str] = Counter()
    for value, size in inspector.profile.value_counts[name].items():
        size_by_value[parse_label(value)] += size
    # Each value has the test set once for each model that was run with it.
    sizes = size_by_value.values()
    return math.gcd(*sizes) > 1 and math.gcd(*sizes) * MAX_MODELS >= max(sizes)


def find_unique_key(inspector: ColumnInspector, sampler: RowSampler, schema: Schema) -> str | None:
    """Return a column of ids or texts that differs in nearly every row of a model, so no sample repeats."""
    for name in sampler.key_names:
        if inspector.is_numeric(name) and name not in list_sample_id_columns(inspector):
            continue
        sample = sampler.get_sample(name).select_one_setting(schema.list_columns(ColumnRole.MODEL))
        if len(sample) and is_nearly_unique(sample.get_codes(name)):
            return name
    return None
