"""Detection of the column that holds the number of samples that each row represents."""

import math

from ...errors import AmbiguousInputError, Resolution, format_values
from .. import names
from ..cells import parse_counts, parse_number
from ..name_patterns import NameKind
from .inspector import ColumnInspector
from .partitioned_table import PartitionedTable
from .sample_ids import is_row_sequence, is_saved_index
from .schema import Schema

_COUNT_KINDS = (NameKind.COUNT, NameKind.TOTAL)
_DESIGN_KINDS = (NameKind.WEIGHT, NameKind.FOLD, NameKind.RUN)
_MAX_GROUP_COMBINATIONS = 10_000
_MAX_UNNAMED_CANDIDATES = 5
# Among this many counts some are equal, as small counts are common.
_MIN_PLAIN_VALUE_COUNT = 50


def detect_count_column(inspector: ColumnInspector, schema: Schema) -> str | None:
    """Return the count column, or None if each row is one sample. Raise if the table fits both readings."""
    options = inspector.options
    if options.count:
        return inspector.resolve_name(options.count)
    if options.no_count:
        return None

    unassigned_names = schema.filter_unassigned(inspector.names)
    last_name = inspector.names[-1]
    is_last_column_empty = last_name in unassigned_names and not inspector.values[last_name]
    if is_last_column_empty and names.matches_kind(NameKind.COUNT, last_name):
        raise _build_ambiguous_count_error(inspector, [last_name])

    data_names = [
        name for name in unassigned_names if inspector.values[name] and not is_saved_index(inspector, name)
    ]
    numeric_names = [name for name in data_names if inspector.is_numeric(name) and not names.is_id(name)]
    count_names = [name for name in numeric_names if names.matches_any_kind(_COUNT_KINDS, name)]
    index_names = [name for name in count_names if is_row_sequence(inspector, name)]
    data_names, numeric_names, count_names = (
        [name for name in column_names if name not in index_names]
        for column_names in (data_names, numeric_names, count_names)
    )

    # A table with an id column has a row for each sample, so it is never assumed to be aggregated.
    if not any(map(names.is_id, inspector.names)):
        if count_names and len(data_names) == 1 and _has_distinct_rows(inspector, schema):
            return count_names[0]
        if count_names and len(data_names) == 1 and _is_id_or_measurement(inspector, count_names[0]):
            return None
        candidates = count_names or _list_unnamed_candidates(inspector, schema, numeric_names)
        name = _find_aggregate_column(inspector, schema, candidates, data_names, count_names)
        if name is not None:
            if len(count_names) == 1 or names.matches_kind(NameKind.GROUP_SIZE, name):
                return name
            raise _build_ambiguous_count_error(inspector, count_names or [name])

    # A count of 1 in every row gives the same results under both readings.
    if ambiguous_names := [name for name in count_names if inspector.values[name] != {"1"}]:
        raise _build_ambiguous_count_error(inspector, ambiguous_names)
    return None


def _has_distinct_rows(inspector: ColumnInspector, schema: Schema) -> bool:
    """Return whether each combination of the label, score, group and design columns occurs once a file."""
    table = inspector.table
    file_count = len(table.row_counts_by_file) if isinstance(table, PartitionedTable) else 1
    key_names = tuple(dict.fromkeys((*schema.text_columns, *schema.scores)))
    return inspector.has_distinct_combinations(key_names, file_count)


def _is_id_or_measurement(inspector: ColumnInspector, name: str) -> bool:
    """Return whether column `name` has many values that are mostly fractions, or that never repeat."""
    values = inspector.values[name]
    if len(values) < _MIN_PLAIN_VALUE_COUNT:
        return False
    fraction_count = list(parse_counts(values).values()).count(None)
    return 2 * fraction_count > len(values) or not inspector.has_duplicates(name)


def _list_unnamed_candidates(
    inspector: ColumnInspector, schema: Schema, numeric_names: list[str]
) -> list[str]:
    """Return the integer columns that could be counts although they are not named so, the last one first."""
    integer_names = [
        name
        for name in numeric_names
        if not inspector.is_continuous(name)
        and not names.detect_role(name)
        and not names.matches_any_kind(_DESIGN_KINDS, name)
    ]
    if schema.scores or len(integer_names) > _MAX_UNNAMED_CANDIDATES:
        return []
    return integer_names[::-1]


def _find_aggregate_column(
    inspector: ColumnInspector,
    schema: Schema,
    candidates: list[str],
    data_names: list[str],
    count_names: list[str],
) -> str | None:
    """Return the first of `candidates` that holds the counts of a table grouped by its discrete columns."""
    discrete_names = [
        name
        for name in (*schema.text_columns, *data_names)
        if name in schema.label_columns or not inspector.is_continuous(name)
    ]
    for candidate in candidates:
        key_names = [name for name in discrete_names if name != candidate and name not in count_names]
        if _is_aggregate_column(inspector, schema, candidate, key_names, has_count_name=bool(count_names)):
            return candidate
    return None


def _is_aggregate_column(
    inspector: ColumnInspector, schema: Schema, name: str, key_names: list[str], has_count_name: bool
) -> bool:
    """Return whether each row is one cell of a group's confusion matrix, with its count in column `name`.

    `key_names` starts with the label columns. Without a count's name, the values must also resemble counts.
    """
    group_names = [key_name for key_name in key_names if key_name not in schema.label_columns]
    group_count = math.prod(max(len(inspector.values[group_name]), 1) for group_name in group_names)
    if group_count > _MAX_GROUP_COMBINATIONS or not inspector.is_determined_by(name, key_names):
        return False
    row_counts = inspector.tabulate_combinations(*key_names, name)
    if len(set(row_counts.values())) > 1:
        return False

    cell_count = len(row_counts)
    label_pair_count = len({combination[: len(schema.label_columns)] for combination in row_counts})
    is_dense = 2 * cell_count >= group_count * label_pair_count and cell_count > group_count
    is_label_code = _is_label_code(inspector, schema, name, label_pair_count)
    if has_count_name:
        return is_dense
    sorted_values = sorted(parse_number(combination[-1]) for combination in row_counts)
    return is_dense and not is_label_code and _is_plausible_counts(sorted_values)


def _is_label_code(inspector: ColumnInspector, schema: Schema, name: str, label_pair_count: int) -> bool:
    """Return whether column `name` holds a numeric code for the actual or the predicted label."""
    if names.matches_kind(NameKind.LABEL, name):
        return True
    has_off_diagonal_cells = label_pair_count > len(inspector.values[schema.actual])
    return has_off_diagonal_cells and any(
        inspector.is_determined_by(name, [label_name]) for label_name in schema.label_columns
    )


def _is_plausible_counts(sorted_values: list[float]) -> bool:
    """Return whether `sorted_values` are non-negative, and are neither 0/1 flags nor row numbers."""
    first_row_number = 1 if sorted_values[0] > 0 else 0
    row_numbers = list(range(first_row_number, first_row_number + len(sorted_values)))
    return sorted_values[0] >= 0 and sorted_values[-1] > 1 and sorted_values != row_numbers


def _build_ambiguous_count_error(inspector: ColumnInspector, column_names: list[str]) -> AmbiguousInputError:
    message = (
        f"can't determine whether column {format_values(column_names)} holds each row's count of samples."
    )
    resolutions = [Resolution({"count": name}, "if it does") for name in column_names]
    resolutions.append(Resolution({"no_count": True}, "if each row is one sample"))
    return AmbiguousInputError(inspector.table.name, message, resolutions)
