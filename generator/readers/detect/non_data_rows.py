"""Detection of the rows that are not samples, at any position: totals, footers, units and separators."""

import re
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from ...data.arrays import sum_by_group
from ...data.column import Column
from ...errors import AmbiguousInputError, Resolution, format_values
from .. import names
from ..cells import is_number, parse_label, trim_cell
from ..formats.batch import Batch
from ..name_patterns import NameKind
from .inspector import ColumnInspector
from .schema import Schema

_MAX_INSPECTED_ROWS = 200
# Fewer rows do not establish whether the labels are words or numbers.
_MIN_TYPED_ROWS = 5
_MAX_MERGED_BATCH_ROWS = 100_000
_SUMMARY_KINDS = (NameKind.TOTAL, NameKind.RATE, NameKind.SUMMARY)
_SEPARATOR_PATTERN = re.compile(r"[-=_.…*]{3,}|…")
# A unit in brackets or a data type, as in a second header row.
_UNIT_PATTERN = re.compile(
    r"[(\[<（].*[)\]>）]|str(ing)?|int(eger|32|64)?|object|category|factor|discrete|nominal|class|label"
)


class _RowKind(Enum):
    SAMPLE = auto()
    AMBIGUOUS = auto()
    NON_DATA = auto()


class _ColumnValue(NamedTuple):
    """A `value` that occurs in the label column `column_name`."""

    column_name: str
    value: str


def detect_non_data_values(inspector: ColumnInspector, schema: Schema, batch: Batch) -> dict[str, set[str]]:
    """Return, for each label column of `batch`, the values that mark a non-data row.

    Raises:
        AmbiguousInputError: A row may or may not be a sample, and `--totals` is not set.
    """
    options, table = inspector.options, inspector.table
    if options.totals == "keep" or options.multilabel:
        return {}
    label_columns = {}
    for name in schema.label_columns:
        column = batch.text_columns[name]
        label_columns[name] = column.rename_values(map(parse_label, column.values))
    outlier_by_line, classes = _find_outlier_labels(label_columns, batch)
    if not classes or not outlier_by_line:
        return {}

    declared_labels = {*options.labels, *options.ignore}
    has_label_type = int(batch.counts.sum()) >= _MIN_TYPED_ROWS
    non_data_values: dict[str, set[str]] = {}
    for line_number, cells in table.read_rows(outlier_by_line):
        column_name, value = outlier_by_line[line_number]
        row_labels = [parse_label(cells[inspector.names.index(name)]) for name in label_columns]
        non_empty_cells = list(filter(None, map(trim_cell, cells)))
        row_kind = _classify_row(non_empty_cells, row_labels, classes, has_label_type)
        if row_kind is _RowKind.SAMPLE or value in declared_labels:
            continue
        if row_kind is _RowKind.AMBIGUOUS and not options.totals:
            raise _build_ambiguous_row_error(table.format_location(line_number), row_labels)
        non_data_values.setdefault(column_name, set()).add(value)
        row_count = int(batch.counts[label_columns[column_name].mask_values([value])].sum())
        table.context.add_count_note("stray_rows", row_count)
    return non_data_values


def _find_outlier_labels(
    label_columns: Mapping[str, Column], batch: Batch
) -> tuple[dict[int, _ColumnValue], set[str]]:
    """Return the labels that occur once or name a summary, by first line number, and the class labels."""
    single_row_count = _compute_duplication_factor(batch)
    row_counts = {name: _count_rows_by_value(column, batch) for name, column in label_columns.items()}
    rare_labels = []
    frequent_values = set()
    for name, row_count_by_value in row_counts.items():
        for value, row_count in row_count_by_value.items():
            if row_count and (row_count <= single_row_count or _is_summary_name(value)):
                rare_labels.append(_ColumnValue(name, value))
            if row_count > single_row_count:
                frequent_values.add(value)

    marker_labels = [label for label in rare_labels if _is_non_data_marker(label.value)]
    marker_values = {label.value for label in marker_labels}
    frequent_values -= marker_values
    classes = frequent_values or {label.value for label in rare_labels} - marker_values

    outliers = [label for label in rare_labels if label.value not in frequent_values]
    if len(outliers) > _MAX_INSPECTED_ROWS:
        outliers = marker_labels[:_MAX_INSPECTED_ROWS]
    outlier_by_line: dict[int, _ColumnValue] = {}
    for outlier in outliers:
        # A class that is named Total occurs in every label column.
        is_in_all_columns = len(row_counts) > 1 and all(
            row_count_by_value.get(outlier.value) for row_count_by_value in row_counts.values()
        )
        if is_in_all_columns and _is_summary_name(outlier.value):
            continue
        column = label_columns[outlier.column_name]
        row_mask = column.codes == column.values.index(outlier.value)
        outlier_by_line.setdefault(int(batch.line_numbers[row_mask].min()), outlier)
    return outlier_by_line, classes - {""}


def _compute_duplication_factor(batch: Batch) -> int:
    """Return the greatest common divisor of the row counts, which exceeds 1 if every row is duplicated."""
    if not batch.number_columns and len(batch) < _MAX_MERGED_BATCH_ROWS:
        batch = batch.merge_equal_rows()
    return int(np.gcd.reduce(batch.counts))


def _count_rows_by_value(column: Column, batch: Batch) -> dict[str, int]:
    row_counts = sum_by_group(column.codes, batch.counts, len(column.values))
    return dict(zip(column.values, row_counts.tolist(), strict=True))


def _is_summary_name(cell: str) -> bool:
    return names.matches_any_kind(_SUMMARY_KINDS, cell)


def _is_non_data_marker(value: str) -> bool:
    """Return whether `value` is empty, a unit, a separator or the name of a summary."""
    if not value or _is_summary_name(value):
        return True
    return bool(_UNIT_PATTERN.fullmatch(value) or _SEPARATOR_PATTERN.fullmatch(value))


def _classify_row(
    non_empty_cells: list[str], row_labels: list[str], classes: set[str], has_label_type: bool
) -> _RowKind:
    """Return the kind of a row. `row_labels` are its cells in the label columns, the actual one first.

    A word among numbers, or the reverse, is evidence only if the table `has_label_type`.
    """
    if all(map(_SEPARATOR_PATTERN.fullmatch, non_empty_cells)):
        return _RowKind.NON_DATA

    unknown_labels = [label for label in row_labels if label not in classes]
    has_summary_label = any(map(_is_summary_name, unknown_labels))
    if has_summary_label or _is_summary_name(non_empty_cells[0]):
        if all(not label or _is_summary_name(label) or is_number(label) for label in row_labels):
            return _RowKind.NON_DATA
        return _RowKind.AMBIGUOUS if has_summary_label else _RowKind.SAMPLE

    has_class_label = len(unknown_labels) < len(row_labels)
    if has_class_label or names.is_missing(row_labels[0]):
        return _RowKind.SAMPLE
    if all(map(_UNIT_PATTERN.fullmatch, unknown_labels)) and not any(map(_UNIT_PATTERN.fullmatch, classes)):
        return _RowKind.AMBIGUOUS
    return (
        _RowKind.AMBIGUOUS if has_label_type and _has_type_mismatch(row_labels, classes) else _RowKind.SAMPLE
    )


def _has_type_mismatch(row_labels: list[str], classes: set[str]) -> bool:
    """Return whether a row has a number among text classes, or a text actual label among numeric ones."""
    if not any(map(is_number, classes)):
        return any(map(is_number, row_labels))
    return all(map(is_number, classes)) and not is_number(row_labels[0])


def _build_ambiguous_row_error(location: str, row_labels: Iterable[str]) -> AmbiguousInputError:
    message = (
        f"this row, with the labels {format_values(filter(None, row_labels))}, doesn't look like a sample."
    )
    resolutions = [
        Resolution({"totals": "drop"}, "to exclude it"),
        Resolution({"totals": "keep"}, "if it is a sample"),
    ]
    return AmbiguousInputError(location, message, resolutions)
