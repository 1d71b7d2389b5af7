"""Detection of the columns that look like test sets, which must not be pooled without a question."""

import re
from dataclasses import replace

from .. import names
from ..cells import normalize_text, parse_label
from ..limits import MAX_TEST_SETS
from ..name_patterns import NameKind
from .inspector import ColumnInspector
from .row_samples import RowSampler
from .schema import ColumnRole, Schema

# A train/test ratio, such as 70:30, 80/20 or 60-20-20.
_SPLIT_RATIO = re.compile(r"(?<![\d:/.-])(\d\d?)%?\s*[:/_-]\s*(\d\d?)%?(?:\s*[:/_-]\s*(\d\d?))?(?![\d:/.-])")
_EXTERNAL_COHORT = re.compile(r"(?<![a-z])(external|eksternal)|외부|外部")
_OTHER_COHORT = re.compile(r"(?<![a-z])(internal|derivation|development)|내부|内部")


def is_split_ratio(name: str) -> bool:
    """Return whether `name` holds the parts of a train/test split, which add up to 100 or to 10."""
    match = _SPLIT_RATIO.search(name)
    return match is not None and sum(int(part) for part in match.groups() if part) in (10, 100)


def assign_test_set_candidates(
    inspector: ColumnInspector, sampler: RowSampler | None, schema: Schema
) -> Schema:
    """Return `schema` with the columns whose name or values denote test sets, but which no option names."""
    filter_names = schema.list_columns(ColumnRole.WHERE, ColumnRole.TUNING)
    candidates = [
        name
        for name in dict.fromkeys((*schema.filter_unassigned(inspector.names), *filter_names))
        if name not in (schema.test_set, schema.model, schema.run, schema.fold, *schema.by)
        and 2 <= len(inspector.values[name]) <= MAX_TEST_SETS
        and _has_test_set_values(inspector, name)
    ]
    return replace(schema, test_set_candidates=tuple(candidates))


def list_test_set_columns(inspector: ColumnInspector, schema: Schema) -> list[str]:
    """Return the columns each of whose values is a whole test set. A single date is only part of a period."""
    test_set_names = () if inspector.options.period else schema.list_columns(ColumnRole.TEST_SET)
    return [*test_set_names, *(() if inspector.options.pool else schema.test_set_candidates)]


def _has_test_set_values(inspector: ColumnInspector, name: str) -> bool:
    values = [normalize_text(parse_label(value)) for value in inspector.values[name]]
    if all(map(is_split_ratio, values)):
        return True
    split_value_count = sum(names.matches_kind(NameKind.SPLIT_VALUE, value) for value in values)
    if any(map(_EXTERNAL_COHORT.search, values)) and (
        split_value_count or any(map(_OTHER_COHORT.search, values))
    ):
        return True
    # A column `dataset` that holds train and test is a split.
    is_split = split_value_count >= len(values) - 1 and split_value_count > 0
    return names.matches_kind(NameKind.TEST_SET, name) and not is_split and inspector.has_duplicates(name)
