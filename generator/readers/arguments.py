"""Conversion of the arguments of `evaluate` to a table and its schema."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..config.column_specs import parse_group_spec, parse_period_spec
from ..config.options import LabelOptions, ReadOptions
from ..data.column import Column
from ..errors import InputError, format_values
from . import names
from .array_design import DEFAULT_GROUP_NAME, reject_cluster_groups, resolve_repeats
from .array_labels import apply_category_order, decode_one_hot, reject_masks
from .cells import format_cell, parse_label
from .context import ReadContext
from .detect.schema import Schema
from .detect.score_lists import infer_score_labels
from .detect.tags import is_tag_sequence
from .formats.batch import to_text_column
from .formats.memory_tables import ColumnsTable
from .formats.python_objects import (
    ArrayLike,
    convert_arrow_objects,
    find_index,
    is_pandas,
    list_ordered_categories,
    to_aligned_cells,
    to_cells,
)
from .formats.table import Table
from .name_patterns import NameKind

_ACTUAL_COLUMN = "y_true"
_PREDICTED_COLUMN = "y_pred"
_SCORE_PREFIX = "score:"
_SCORE_LABELS_HINT = "Pass labels=model.classes_, or a DataFrame with one named column per class."

type _ArraysByName = dict[str, ArrayLike]


@dataclass(frozen=True)
class SampleArrays:
    """The arrays that `evaluate` takes, of which all but `y_true` may be None.

    Attributes:
        design: The arrays of the design, test sets and periods, by argument. Each becomes that column.
    """

    y_true: ArrayLike
    y_pred: ArrayLike
    scores: ArrayLike
    groups: ArrayLike
    examples: ArrayLike
    design: Mapping[str, ArrayLike]
    period_unit: str | None = None


def build_samples_table(arrays: SampleArrays, options: ReadOptions) -> tuple[Table, Schema]:
    """Return `arrays` as a table with one row per sample, and the table's schema.

    The table's context has a copy of `options` that names the generated columns.
    """
    if arrays.y_pred is None and arrays.scores is None:
        message = "there is nothing to evaluate: y_pred and scores are both None."
        raise InputError("", message, "Pass y_pred, scores or both.")
    label_columns, score_columns, options = _build_output_columns(arrays, options)
    _, *predicted_names = label_columns
    named_groups = _collect_named_columns(arrays.groups, DEFAULT_GROUP_NAME)
    group_specs = [parse_group_spec(name) for name in named_groups]
    group_columns = {
        spec.column_name: values for spec, values in zip(group_specs, named_groups.values(), strict=True)
    }
    example_columns = _collect_named_columns(arrays.examples, "example")
    _validate_unique_names(
        [_ACTUAL_COLUMN, *predicted_names, *arrays.design, *(spec.column_name for spec in group_specs)]
    )
    columns = {**label_columns, **score_columns, **group_columns, **_convert_values(arrays.design)}
    example_columns = {
        f"{name} (example)" if name in columns else name: values for name, values in example_columns.items()
    }
    cells = to_aligned_cells(columns | example_columns)

    if "clusters" not in arrays.design:
        for spec in group_specs:
            if not spec.cut_points and not _find_fold_column([spec.column_name]):
                reject_cluster_groups(spec.column_name, cells[spec.column_name], options)
    design = resolve_repeats(
        cells[_ACTUAL_COLUMN], {name: cells.pop(name) for name in arrays.design}, options
    )
    context = ReadContext(_name_design_columns(arrays, options))
    context.category_orders |= {
        name: list_ordered_categories(values) for name, values in group_columns.items()
    }
    table = ColumnsTable("data", context, cells | design)
    design_columns = {name: name for name in design}
    schema = Schema(
        actual=_ACTUAL_COLUMN,
        predicted=tuple(predicted_names),
        scores=tuple(name for name in score_columns if name not in label_columns),
        by=tuple(group_columns),
        cut_points={spec.column_name: spec.cut_points for spec in group_specs if spec.cut_points},
        examples=tuple(example_columns),
        id=design_columns.get("ids"),
        weight=design_columns.get("sample_weight"),
        clusters=("clusters",) if "clusters" in design_columns else (),
        stratum=design_columns.get("strata"),
        run=design_columns.get("runs"),
        fold=design_columns.get("folds") or _find_fold_column(group_columns),
        test_set=context.options.test_set_column,
        # With one tag per row, an entity spans consecutive rows.
        is_ordered=options.entities and not _has_tag_sequences(table),
    )
    return table, schema


def _name_design_columns(arrays: SampleArrays, options: ReadOptions) -> ReadOptions:
    """Return `options` with the columns of the test sets or periods in `arrays`."""
    design = arrays.design
    if options.no_cluster and "clusters" in design:
        raise InputError("", "--cluster contradicts --no-cluster.", "Remove one of them.")
    if options.cost_columns:
        column_names = format_values(options.cost_columns.values())
        message = f"--cost names the column {column_names}, but the input is arrays."
        raise InputError("", message, "Give a number, or pass a DataFrame to read.")
    if arrays.period_unit and "period" not in design:
        raise InputError("", "period_unit= needs --period.", "Pass the date of each sample, or remove it.")
    period = f"period:{arrays.period_unit}" if arrays.period_unit else "period"
    if parse_period_spec(period).column_name != "period":
        raise InputError(
            "", f"period_unit= can't be {arrays.period_unit!r}.", "Give day, week, month, quarter or year."
        )
    return replace(
        options,
        test_set="test_set" if "test_set" in design else None,
        period=period if "period" in design else None,
    )


def _convert_values(values: ArrayLike) -> ArrayLike:
    """Return `values`, or each item of a mapping, in a form that can be read more than once."""
    if isinstance(values, Mapping):
        return {name: _convert_values(item) for name, item in values.items()}
    return list(values) if isinstance(values, Iterator) else convert_arrow_objects(values)


def _build_output_columns(
    arrays: SampleArrays, options: ReadOptions
) -> tuple[_ArraysByName, _ArraysByName, ReadOptions]:
    """Return the columns of labels, actual first, the columns of scores, and `options` that name them."""
    y_true, y_pred, scores = map(_convert_values, (arrays.y_true, arrays.y_pred, arrays.scores))
    find_index(
        {"y_true": y_true, "y_pred": y_pred, "scores": scores, "groups": arrays.groups, **arrays.design}
    )
    is_indicator_frame = _is_multicolumn_frame(y_true)
    if is_indicator_frame:
        y_pred = _align_indicator_frames(y_true, y_pred)
    elif _is_multicolumn_frame(y_pred):
        y_pred = dict(y_pred.items())
    if isinstance(y_pred, Mapping):
        predictions = {format_cell(name): values for name, values in y_pred.items()}
        options = replace(options, predicted=tuple(predictions))
    else:
        predictions = {} if y_pred is None else {_PREDICTED_COLUMN: y_pred}
    _validate_unique_names([_ACTUAL_COLUMN, *predictions])
    for name, values in {_ACTUAL_COLUMN: y_true, **predictions}.items():
        reject_masks(values, name)

    if decoded := decode_one_hot(y_true, predictions, options):
        y_true, predictions, options = decoded
    elif is_indicator_frame:
        # An indicator frame has one column of 0 and 1 per label, so its column names are the classes.
        column_labels = tuple(f"{index}={format_cell(name)}" for index, name in enumerate(y_true.columns))
        options = replace(options, labels=options.labels or column_labels)

    scores_by_model = _split_scores(y_true, y_pred, scores, options)
    score_columns: _ArraysByName = {}
    prefixes, scored_labels = [], []
    for name, model_scores in scores_by_model.items():
        prefix = f"{name} {_SCORE_PREFIX}".lstrip()
        prefixes.append("" if model_scores is None else prefix)
        if model_scores is not None:
            model_columns = _build_score_columns(model_scores, y_true, prefix, options)
            scored_labels += [label for column in model_columns if (label := column.removeprefix(prefix))]
            score_columns |= model_columns
    if any(scores_by_model) and (y_pred is None or len(y_pred) == 1):
        options = replace(options, name=options.name or tuple(scores_by_model))
    elif isinstance(y_pred, Mapping) and len(y_pred) == 1:
        options = replace(options, name=options.name or tuple(predictions))
    # The order of the categories comes last, because it is not that of the columns of a score array.
    options = apply_category_order(y_true, predictions.values(), scored_labels, options)
    return {_ACTUAL_COLUMN: y_true, **predictions}, score_columns, replace(options, score=tuple(prefixes))


def _is_multicolumn_frame(values: ArrayLike) -> bool:
    return is_pandas(values) and values.ndim == 2 and values.shape[1] > 1


def _align_indicator_frames(y_true: ArrayLike, y_pred: ArrayLike) -> ArrayLike:
    """Return `y_pred`, or each model's predictions in it, with the column order of the frame `y_true`."""
    if isinstance(y_pred, Mapping):
        return {name: _reorder_columns(predictions, y_true) for name, predictions in y_pred.items()}
    return _reorder_columns(y_pred, y_true)


def _reorder_columns(predictions: ArrayLike, y_true: ArrayLike) -> ArrayLike:
    """Return a frame of `predictions` with the column order of `y_true`. Other types are returned as is."""
    if not _is_multicolumn_frame(predictions):
        return predictions
    if mismatched_columns := set(predictions.columns) ^ set(y_true.columns):
        listing = format_values(sorted(map(format_cell, mismatched_columns)))
        message = f"the columns differ from those of y_true in {listing}."
        raise InputError("y_pred", message, "Give both frames one column per label.")
    return predictions[y_true.columns]


def _split_scores(
    y_true: ArrayLike, y_pred: ArrayLike, scores: ArrayLike, options: LabelOptions
) -> _ArraysByName:
    """Return each model's scores, or None, by its name. The name of the only model may be empty."""
    if scores is None:
        return {}
    if isinstance(y_pred, Mapping):
        if not (hasattr(scores, "keys") and set(scores.keys()) <= y_pred.keys()):
            message = (
                f"the keys do not match the models in y_pred: {format_values(map(format_cell, y_pred))}."
            )
            raise InputError("scores", message, "Pass a dict with the same names, or with some of them.")
        return {format_cell(name): scores.get(name) for name in y_pred}
    if y_pred is None and isinstance(scores, Mapping):
        actual_cells = to_text_column(to_cells(y_true, "y_true"))
        labels = {*map(parse_label, actual_cells.values), *(*label.split("=") for label in options.labels)}
        has_class_keys = any(parse_label(format_cell(key)) in labels for key in scores)
        has_matrices = any(isinstance(item, Mapping) or np.shape(item)[1:] > (1,) for item in scores.values())
        if has_matrices or not has_class_keys:
            return {format_cell(name): model_scores for name, model_scores in scores.items()}
    return {"": scores}


def _collect_named_columns(arrays: ArrayLike, default_name: str) -> _ArraysByName:
    """Return `arrays`, which is None, one sequence, or several sequences by name, as columns by name."""
    if arrays is None:
        return {}
    arrays = _convert_values(arrays)
    is_series = is_pandas(arrays) and arrays.ndim == 1
    if is_series or not hasattr(arrays, "items"):
        arrays = {getattr(arrays, "name", None) or default_name: arrays}
    return {format_cell(name): column for name, column in arrays.items()}


def _validate_unique_names(column_names: Iterable[str]) -> None:
    """Raise InputError if a model or a group has the name of another column."""
    if duplicate_names := [name for name, count in Counter(column_names).items() if count > 1]:
        message = f"the name {format_values(sorted(duplicate_names))} is used twice."
        raise InputError("", message, "Rename the model or the group.")


def _build_score_columns(
    scores: ArrayLike, y_true: ArrayLike, prefix: str, options: LabelOptions
) -> _ArraysByName:
    """Return one model's `scores` as one column `prefix`, or as a column `<prefix><label>` per class."""
    if isinstance(scores, Mapping) or _is_multicolumn_frame(scores):
        return {f"{prefix}{format_cell(label)}": column for label, column in scores.items()}
    cells = to_cells(scores, "scores")
    if isinstance(cells, Column):
        return {prefix: scores}
    score_matrix = np.asarray(cells)
    if score_matrix.ndim == 1:
        return {prefix: scores}
    if score_matrix.ndim == 3 and score_matrix.shape[2] == 2:
        # A multi-output `predict_proba` returns, for each label, its probabilities of 0 and of 1.
        score_matrix = score_matrix[:, :, 1].T
    actual_cells = to_text_column(to_cells(y_true, "y_true"))
    actual_labels = actual_cells.rename_values(map(parse_label, actual_cells.values))
    labels = infer_score_labels(score_matrix, actual_labels, options, "scores", _SCORE_LABELS_HINT)
    return {f"{prefix}{label}": column for label, column in zip(labels, score_matrix.T, strict=True)}


def _find_fold_column(group_names: Collection[str]) -> str | None:
    """Return the first of `group_names` that denotes cross-validation folds, or None."""
    return next((name for name in group_names if names.matches_kind(NameKind.FOLD, name)), None)


def _has_tag_sequences(table: Table) -> bool:
    """Return whether the first column of `table` has a sequence of tags in a cell."""
    return any(is_tag_sequence(row.cells[0]) for row in table.head[1:])
