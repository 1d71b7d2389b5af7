"""The rows of a table of samples, with cleaned labels, counts and expanded score lists."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...data.arrays import BoolArray, RowSelector
from ...data.column import Column
from ...errors import InputError, quote_value
from ..cells import normalize_text, parse_counts, parse_label
from ..context import ReadContext
from ..detect.header import detect_header
from ..detect.inference import detect_and_read
from ..detect.schema import Schema
from ..detect.score_lists import (
    expand_labelled_score_lists,
    expand_score_lists,
    infer_score_labels,
    is_sorted_by_score,
)
from ..detect.value_tests import combine_codes
from ..formats.batch import Batch
from ..formats.scan import scan_table
from ..formats.table import Table
from ..limits import MAX_SAMPLES

# Prefixes the name of the unparsed copy of a cost column. As a label, "3.000" is "3".
_VERBATIM_PREFIX = "\0verbatim:"


@dataclass(frozen=True)
class Samples:
    """The rows of one input, with the role of each column.

    Attributes:
        name: The input's name, as the user typed it.
        format_location: Returns the location of a line number, for error messages.
        row_count: The number of rows that were read.
        matrix_labels: The axis labels in order, if the input is a confusion matrix; otherwise empty.
        has_generated_labels: Whether the matrix had no labels, so that its classes are numbered from 0.
        last_line: The line number of the input's last row.
        row_count_by_file: The number of rows of each file, if the input has several.
        stored_model_name: The model's name, if the rows are its final counts from a `metrics.json`.
    """

    name: str
    format_location: Callable[[int], str]
    schema: Schema
    batch: Batch
    row_count: int
    matrix_labels: tuple[str, ...] = ()
    has_generated_labels: bool = False
    last_line: int = 0
    row_count_by_file: Mapping[str, int] = frozendict()
    stored_model_name: str | None = None

    @property
    def is_matrix(self) -> bool:
        """Whether the rows are the cells of a confusion matrix."""
        return bool(self.matrix_labels)

    @property
    def actual_column(self) -> Column:
        """The column of actual labels."""
        return self.batch.text_columns[self.schema.actual]

    def __getitem__(self, rows: RowSelector) -> Self:
        return replace(self, batch=self.batch[rows])

    def locate_first_row(self, mask: BoolArray) -> str:
        """Return the location of the row in `mask` that comes first in the input."""
        return self.format_location(int(self.batch.line_numbers[mask].min()))

    def count_samples(self, mask: BoolArray) -> int:
        """Return the number of samples that the rows in `mask` stand for."""
        return int(self.batch.counts[mask].sum())

    def get_cost_column(self, name: str) -> Column:
        """Return the verbatim cells of the cost column `name`, even if another role parses them as labels."""
        columns = self.batch.text_columns
        return columns.get(_VERBATIM_PREFIX + name, columns[name])

    def with_text_columns(self, columns: dict[str, Column]) -> Self:
        """Return a copy in which `columns` are added, or replace those of the same name."""
        return replace(self, batch=self.batch.with_text_columns(columns))


def read_samples(table: Table, has_multiple_files: bool, schema: Schema | None = None) -> Samples:
    """Return the rows of `table`. Its schema is detected unless the caller passes `schema`."""
    context = table.context
    if schema is None:
        schema, batch, profile = detect_and_read(table, has_multiple_files)
    else:
        batch, profile = scan_table(table, schema.build_request(detect_header(table)), schema.label_columns)
    batch = _add_composite_id(_clean_columns(batch, schema, context), schema)
    samples = Samples(
        table.name,
        table.format_location,
        schema,
        batch,
        profile.row_count,
        last_line=profile.last_line_number,
    )
    return _expand_score_list(_apply_count_column(samples, context), context)


def _clean_columns(batch: Batch, schema: Schema, context: ReadContext) -> Batch:
    """Return `batch` with its text parsed as labels. Score lists, examples and costs stay verbatim."""
    parsed_names = {*schema.label_columns, *schema.by, schema.id, *schema.id_parts, *schema.clusters}
    verbatim_names = {
        schema.score_list,
        schema.score_labels,
        *schema.costs,
        *schema.examples,
        schema.images,
    } - parsed_names
    cleaned_columns = {}
    for name, column in batch.text_columns.items():
        if name in verbatim_names:
            continue
        labels = [parse_label(value) for value in column.values]
        if name in schema.label_columns and labels != list(column.values):
            context.add_note("tidied")
        cleaned_columns[name] = column.rename_values(labels)
        if name in schema.costs:
            cleaned_columns[_VERBATIM_PREFIX + name] = column
    return batch.with_text_columns(cleaned_columns)


def _add_composite_id(batch: Batch, schema: Schema) -> Batch:
    """Return `batch` with the id column that the columns `schema.id_parts` make together, if any."""
    if not (schema.id and schema.id_parts):
        return batch
    parts = [batch.text_columns[name] for name in schema.id_parts]
    codes = combine_codes(*(part.codes for part in parts))
    _, first_indices = np.unique(codes, return_index=True)
    values = [" / ".join(part.get_value(index) for part in parts) for index in first_indices.tolist()]
    return batch.with_text_columns({schema.id: Column(values, codes).rename_values(values)})


def _apply_count_column(samples: Samples, context: ReadContext) -> Samples:
    """Return `samples` with each row's count multiplied by its value in the count column, if there is one."""
    name = samples.schema.count
    if name is None:
        return samples
    batch = samples.batch
    column = batch.text_columns[name]
    count_by_cell = parse_counts(column.list_used_values())
    for cell, count in count_by_cell.items():
        if count is None or not 0 <= count <= MAX_SAMPLES:
            raise InputError(
                samples.locate_first_row(column.mask_values([cell])),
                f"{quote_value(cell)} in column {quote_value(name)} is not a count of samples.",
                f"Give integers from 0 to {MAX_SAMPLES:,}, or add --no-count if each row is one sample.",
            )
    row_counts = np.array([count_by_cell.get(cell, 0) for cell in column.values], dtype=np.int64)[
        column.codes
    ]
    # The sum is taken in floats, where it can't overflow.
    if (row_counts.astype(float) * batch.counts).sum() > MAX_SAMPLES:
        message = f"the counts in column {quote_value(name)} sum to more than the limit of {MAX_SAMPLES:,}."
        raise InputError(samples.name, message)
    context.add_note("counted", column=name)
    return replace(samples, batch=replace(batch, counts=row_counts * batch.counts))


def _expand_score_list(samples: Samples, context: ReadContext) -> Samples:
    """Return `samples` with one score column for each class, if one column holds lists of scores."""
    name = samples.schema.score_list
    if name is None:
        return samples
    batch = samples.batch
    if label_name := samples.schema.score_labels:
        keys, score_matrix = expand_labelled_score_lists(
            batch.text_columns[name], batch.text_columns[label_name]
        )
    else:
        keys, score_matrix = expand_score_lists(batch.text_columns[name])
    labels = [str(key) for key in keys]
    are_keys_positions = keys[0] == 0
    if are_keys_positions and len(keys) > 1:
        predicted_columns = [
            batch.text_columns[predicted_name] for predicted_name in samples.schema.predicted
        ]
        if any(is_sorted_by_score(score_matrix, column) for column in predicted_columns):
            context.add_note("scores_left_out", columns=(name,))
            return samples
        location = f"{samples.name}, {name}"
        hint = "List the classes in the order of the scores, as in --labels cat,dog,fox."
        try:
            labels = infer_score_labels(score_matrix, samples.actual_column, context.options, location, hint)
        except InputError:
            # With a column of predictions, the scores are optional.
            if not samples.schema.predicted:
                raise
            context.add_note("scores_left_out", columns=(name,))
            return samples

    prefix = "logit" if "logit" in normalize_text(name) else "score"
    is_single_score = keys == [0]
    column_names = [prefix] if is_single_score else [f"{prefix}:{label}" for label in labels]
    score_columns = dict(zip(column_names, score_matrix.T, strict=True))
    return replace(
        samples,
        schema=replace(samples.schema, scores=tuple(score_columns)),
        batch=replace(batch, number_columns=batch.number_columns | score_columns),
    )
