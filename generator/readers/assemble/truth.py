"""The join of a file of predictions with a separate `--truth` file of actual labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ...data.arrays import FloatArray
from ...data.column import Column
from ...errors import InputError, format_values, quote_value
from .. import names
from ..cells import is_number, parse_label
from ..detect.header import detect_header
from ..detect.inspector import ColumnInspector
from ..detect.label_columns import select_label_column
from ..detect.score_lists import infer_score_labels
from ..formats.batch import Batch
from ..formats.memory_tables import ColumnsTable
from ..formats.npy import ScoreArrayTable
from ..formats.table import ColumnRequest, Header, Table
from ..name_patterns import NameKind, Role
from .id_matching import match_ids


class _JoinKey(NamedTuple):
    """The name of the id column in the file of predictions and in the truth file."""

    predictions_name: str
    truth_name: str


@dataclass(frozen=True)
class _JoinInput:
    """One of the two files, with all of its rows."""

    inspector: ColumnInspector
    batch: Batch

    @classmethod
    def from_inspector(cls, inspector: ColumnInspector) -> Self:
        """Read every column. Continuous ones after the first are read as numbers, which need less memory."""
        number_names = tuple(
            name
            for name in inspector.names[1:]
            if inspector.is_continuous(name) and not inspector.has_low_cardinality(name)
        )
        text_names = tuple(name for name in inspector.names if name not in number_names)
        batch = inspector.read_rows(
            ColumnRequest(inspector.header, text_names, number_names, is_ordered=True)
        )
        label_columns = {
            name: column.rename_values(map(parse_label, column.values))
            for name, column in batch.text_columns.items()
        }
        return cls(inspector, batch.with_text_columns(label_columns))

    @property
    def table(self) -> Table:
        """The table that was read."""
        return self.inspector.table

    @property
    def column_names(self) -> Sequence[str]:
        """The names in the file's header."""
        return self.inspector.names

    @property
    def columns(self) -> dict[str, Column | FloatArray]:
        """The text columns and then the numeric columns, by name."""
        return {**self.batch.text_columns, **self.batch.number_columns}


def join_truth(predictions_table: Table, truth_table: Table) -> Table:
    """Return one table with the columns of both, matched by id if both have one and otherwise by row."""
    predictions_inspector = ColumnInspector(predictions_table, _resolve_header(predictions_table))
    truth = _JoinInput.from_inspector(ColumnInspector(truth_table, _resolve_header(truth_table)))
    if isinstance(predictions_table, ScoreArrayTable):
        return _join_score_array(predictions_table, truth)
    predictions = _JoinInput.from_inspector(predictions_inspector)
    key = _find_join_key(predictions, truth)

    shared_names = [
        name
        for name in truth.column_names
        if name in predictions.column_names and not _is_key_name(name)
        if key is None or name != key.predictions_name
    ]
    actual_name = _find_actual_column(truth, shared_names, key)
    if actual_name is None:
        if not _is_one_hot(truth, shared_names):
            raise _build_unknown_actual_error(truth)
        actual_name = Role.ACTUAL.value
        truth = _decode_one_hot(truth, shared_names, Role.ACTUAL)
        if _is_one_hot(predictions, shared_names):
            predictions = _decode_one_hot(predictions, shared_names, Role.PREDICTED)

    truth = _align_truth(predictions, truth, key)
    columns = _merge_columns(predictions, truth, actual_name, key)
    joined_table = ColumnsTable(
        predictions_table.name, predictions_table.context, columns, predictions.batch.line_numbers
    )
    joined_table.row_unit = predictions_table.row_unit
    return joined_table


def _join_score_array(table: ScoreArrayTable, truth: _JoinInput) -> Table:
    """Return the text columns of `truth`, and a score column for each class from `table`, matched by row."""
    actual_name = _find_actual_column(truth, (), None)
    if actual_name is None or actual_name not in truth.batch.text_columns:
        raise _build_unknown_actual_error(truth)
    _match_by_row(table, len(table.scores), truth)
    columns = dict(truth.batch.text_columns)
    actual = columns.pop(actual_name)
    options = table.context.options
    hint = "List the classes in the order of the array's columns, as in --labels cat,dog,fox."
    labels = infer_score_labels(table.scores, actual, options, table.name, hint)
    extra_columns = {name: column for name, column in columns.items() if names.detect_role(name) is None}
    score_columns = {f"score:{label}": scores for label, scores in zip(labels, table.scores.T, strict=True)}
    joined_actual_name = options.actual or Role.ACTUAL.value
    return ColumnsTable(
        table.name, table.context, {joined_actual_name: actual, **score_columns, **extra_columns}
    )


def _build_unknown_actual_error(truth: _JoinInput) -> InputError:
    message = f"can't tell which of {format_values(truth.column_names)} holds the actual labels."
    return InputError(truth.table.name, message, "Add --actual COL.")


def _match_by_row(predictions_table: Table, row_count: int, truth: _JoinInput) -> None:
    """Note that rows are matched by position. Raise unless `truth` has `row_count` rows too."""
    if row_count != len(truth.batch):
        raise InputError(
            predictions_table.name,
            f"there are {row_count:,} predictions, but {truth.table.name} has {len(truth.batch):,} labels.",
            "Give both files the same samples, or join them with --id COL.",
        )
    predictions_table.context.add_note("truth_by_row", file=Path(truth.table.name).name)


def _resolve_header(table: Table) -> Header:
    """Return the header of `table`. In a single column, a first label must not be taken for a header."""
    if not table.head:
        raise InputError(table.name, "this file is empty.", "Save the labels again.")
    header = detect_header(table)
    if len(header.names) > 1 or header.line_number == 0:
        return header

    first_cell = table.head[0].cells[0]
    other_cells = [row.cells[0] for row in table.head[1:]]
    if first_cell in other_cells or is_number(first_cell):
        return Header(("label",), 0, header.width)
    options = table.context.options
    is_column_name = first_cell in (options.actual, *options.predicted) or _is_label_name(first_cell)
    if is_column_name or (other_cells and all(map(is_number, other_cells))):
        return header
    raise InputError(
        table.name,
        f"can't tell whether {quote_value(first_cell)} is a header or a label.",
        f"Add --actual {first_cell} if it is a header, or --no-header if it is a label.",
    )


def _find_join_key(predictions: _JoinInput, truth: _JoinInput) -> _JoinKey | None:
    """Return the columns that identify a sample in both files, or None to match rows by position."""
    if requested_name := predictions.inspector.options.id:
        return _JoinKey(
            predictions.inspector.resolve_name(requested_name), truth.inspector.resolve_name(requested_name)
        )
    key = min(_list_candidate_keys(predictions, truth), key=_rank_join_key, default=None)
    if key is not None and not _has_index_column(key):
        return key

    predictions_ids = _list_sample_id_names(predictions)
    truth_ids = _list_sample_id_names(truth)
    if predictions_ids and truth_ids:
        raise InputError(
            predictions.table.name,
            f"its ids are in {quote_value(predictions_ids[0])}, but the truth file's are in "
            f"{quote_value(truth_ids[0])}, and their values differ.",
            "Give the id column the same name and values in both files.",
        )
    return key


def _list_candidate_keys(predictions: _JoinInput, truth: _JoinInput) -> list[_JoinKey]:
    """Return the pairs of columns that have the same values, or the same name and an id's name or values."""
    if len(predictions.column_names) <= 1 or len(truth.column_names) <= 1:
        return []
    truth_ids_by_name = {}
    for name, column in truth.batch.text_columns.items():
        if _is_label_name(name):
            continue
        values = set(column.list_used_values())
        if names.is_id(name) or len(values) == len(truth.batch):
            truth_ids_by_name[name] = values

    keys = []
    for name, column in predictions.batch.text_columns.items():
        if _is_label_name(name):
            continue
        values = set(column.list_used_values())
        for truth_name, truth_ids in truth_ids_by_name.items():
            is_same_column = name == truth_name and (_is_key_name(name) or not values.isdisjoint(truth_ids))
            if is_same_column or values == truth_ids:
                keys.append(_JoinKey(name, truth_name))
    return keys


def _rank_join_key(key: _JoinKey) -> tuple[bool, bool, bool, _JoinKey]:
    """Return a sort key that prefers a real id to a saved index, then equal names, then an id's name."""
    has_different_names = key.predictions_name != key.truth_name
    return _has_index_column(key), has_different_names, not names.is_id(key.predictions_name), key


def _has_index_column(key: _JoinKey) -> bool:
    return any(names.matches_kind(NameKind.INDEX, name) for name in key)


def _list_sample_id_names(join_input: _JoinInput) -> list[str]:
    """Return the names of the id columns, except those of subjects, which may have several samples."""
    return [
        name
        for name in join_input.column_names
        if names.is_id(name) and not names.matches_kind(NameKind.SUBJECT, name)
    ]


def _is_key_name(name: str) -> bool:
    return names.matches_kind(NameKind.INDEX, name) or names.is_id(name)


def _is_label_name(name: str) -> bool:
    return names.detect_role(name) is not None or names.matches_kind(NameKind.LABEL, name)


def _find_actual_column(truth: _JoinInput, shared_names: Sequence[str], key: _JoinKey | None) -> str | None:
    """Return the truth file's column of labels. The fallback is the only one of `shared_names`."""
    if requested_name := truth.inspector.options.actual:
        return truth.inspector.resolve_name(requested_name)
    name = _find_label_column(truth.inspector, Role.ACTUAL, None if key is None else key.truth_name)
    if name is None and len(shared_names) == 1:
        return shared_names[0]
    return name


def _find_label_column(inspector: ColumnInspector, role: Role, id_name: str | None) -> str | None:
    """Return the column that is named for `role`, or else the only column that is neither id nor score."""
    candidates = [
        name
        for name in inspector.names
        if name != id_name
        and not (name.startswith("#") or names.is_id(name) or names.matches_kind(NameKind.ID, name))
    ]
    label_candidates = candidates
    if role is Role.PREDICTED:
        label_candidates = [name for name in candidates if not inspector.is_continuous(name)]
    if name := select_label_column(inspector, role, label_candidates):
        return name
    if len(candidates) != 1:
        return None
    is_score = names.matches_kind(NameKind.SCORE, candidates[0]) or names.parse_score_affix(candidates[0])
    return None if is_score else candidates[0]


def _is_one_hot(join_input: _JoinInput, class_names: Sequence[str]) -> bool:
    """Return whether the columns `class_names` hold exactly the values 0 and 1."""
    values = {parse_label(value) for name in class_names for value in join_input.inspector.values[name]}
    return values == {"0", "1"}


def _decode_one_hot(join_input: _JoinInput, class_names: Sequence[str], role: Role) -> _JoinInput:
    """Return `join_input` with the one-hot columns `class_names` replaced by a label column named `role`."""
    batch = join_input.batch
    table = join_input.table
    is_one = np.array([batch.text_columns[name].mask_values(["1"]) for name in class_names])
    is_zero = np.array([batch.text_columns[name].mask_values(["0"]) for name in class_names])
    is_invalid = (is_one.sum(axis=0) != 1) | ~(is_one | is_zero).all(axis=0)
    if is_invalid.any():
        raise InputError(
            table.format_location(int(batch.line_numbers[is_invalid][0])),
            f"the columns {format_values(class_names)} must hold exactly one 1 in this row, and otherwise 0.",
            "Correct the row. For several labels a sample, join them in one column and add --multilabel SEP.",
        )
    table.context.add_note("indicators")
    text_columns = {name: column for name, column in batch.text_columns.items() if name not in class_names}
    text_columns[role.value] = Column(class_names, is_one.argmax(axis=0))
    return replace(join_input, batch=replace(batch, text_columns=text_columns))


def _align_truth(predictions: _JoinInput, truth: _JoinInput, key: _JoinKey | None) -> _JoinInput:
    """Return `truth` with one row for each row of `predictions`, in the same order."""
    context = predictions.table.context
    truth_file_name = Path(truth.table.name).name
    if key is None:
        _match_by_row(predictions.table, len(predictions.batch), truth)
        return truth

    has_models_or_runs = bool(context.options.model or context.options.run) or any(
        names.matches_any_kind((NameKind.MODEL, NameKind.RUN), name) for name in predictions.column_names
    )
    row_indices = match_ids(
        predictions.batch.text_columns[key.predictions_name],
        truth.batch.text_columns[key.truth_name],
        predictions.table.name,
        truth.table.name,
        allow_left_repeats=has_models_or_runs,
    )
    context.add_note("truth_by_id", file=truth_file_name, column=key.predictions_name)
    return replace(truth, batch=truth.batch[row_indices])


def _merge_columns(
    predictions: _JoinInput, truth: _JoinInput, actual_name: str, key: _JoinKey | None
) -> dict[str, Column | FloatArray]:
    """Return the column `actual_name` of `truth`, those of `predictions`, and the other text of `truth`."""
    options = predictions.inspector.options
    columns = predictions.columns
    if not options.predicted:
        predicted_name: str | None = actual_name
        if actual_name not in predictions.column_names:
            id_name = None if key is None else key.predictions_name
            predicted_name = _find_label_column(predictions.inspector, Role.PREDICTED, id_name)
        # Detection runs on the joined table, and must recognise this column by its name.
        if predicted_name and not names.match_role(predicted_name, Role.PREDICTED):
            columns[Role.PREDICTED.value] = columns.pop(predicted_name)

    joined_actual_name = options.actual or Role.ACTUAL.value
    if joined_actual_name in options.predicted:
        message = f"both files call their label column {quote_value(joined_actual_name)}."
        raise InputError(predictions.table.name, message, "Omit --predicted.")
    prediction_columns = {
        name: column
        for name, column in columns.items()
        if name != joined_actual_name and not names.match_role(name, Role.ACTUAL)
    }
    extra_truth_columns = {
        name: column
        for name, column in truth.batch.text_columns.items()
        if name != actual_name and name not in prediction_columns and names.detect_role(name) is None
    }
    return {joined_actual_name: truth.columns[actual_name], **prediction_columns, **extra_truth_columns}
