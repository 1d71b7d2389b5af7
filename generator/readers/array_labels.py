"""The label arrays that need a check or a conversion: masks, one-hot rows and ordered categoricals."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..config.options import ReadOptions
from ..errors import InputError
from .cells import format_cell, parse_label
from .formats.python_objects import ArrayLike, is_pandas, list_ordered_categories, to_dense


def _to_numeric_array(values: ArrayLike) -> ArrayLike:
    """Return `values` as a numeric array of at least two dimensions, or None if it is not one."""
    values = to_dense(values)
    if getattr(values, "ndim", 1) == 1 and not _has_nested_rows(values):
        return None
    try:
        array = np.asarray(list(values) if getattr(values, "ndim", 1) == 1 else values)
    except ValueError:  # The rows differ in length.
        return None
    return array if array.ndim > 1 and array.dtype.kind in "iufb" else None


def _has_nested_rows(values: ArrayLike) -> bool:
    if not hasattr(values, "__len__") or isinstance(values, Mapping):
        return False
    first_row = next(iter(values), None) if hasattr(values, "__iter__") else None
    return isinstance(first_row, list | tuple) or getattr(first_row, "ndim", 0) > 0


def reject_masks(values: ArrayLike, name: str) -> None:
    """Raise InputError if `values` holds masks or token ids, which would be misread as label sets."""
    array = _to_numeric_array(values)
    if array is not None:
        is_mask = _is_mask(array)
    else:
        rows = map(_to_numeric_array, ([row] for row in values)) if _has_nested_rows(values) else ()
        is_mask = any(row is not None and _is_mask(row, allows_indicators=False) for row in rows)
    if is_mask:
        message = "a row repeats an integer label, so these are masks or token ids and not label sets."
        hint = "Use evaluate_masks for segmentation masks, or flatten both arrays with .ravel()."
        raise InputError(name, message, hint)


def _is_mask(array: ArrayLike, allows_indicators: bool = True) -> bool:
    if array.dtype.kind == "f" and (array != np.round(array)).any():
        return False
    if array.ndim > 2:
        return True
    if allows_indicators and ((array == 0) | (array == 1)).all():
        return False
    sorted_rows = np.sort(array, axis=1)
    return bool((sorted_rows[:, 1:] == sorted_rows[:, :-1]).any())


def _is_one_hot(array: ArrayLike) -> bool:
    is_indicator = array.ndim == 2 and array.shape[1] > 1 and ((array == 0) | (array == 1)).all()
    return bool(is_indicator and (array.sum(axis=1) == 1).all())


def decode_one_hot(
    y_true: ArrayLike, predictions: Mapping[str, ArrayLike], options: ReadOptions
) -> tuple[ArrayLike, dict[str, ArrayLike], ReadOptions] | None:
    """Return the labels of a one-hot `y_true` and of `predictions`, and `options` with the classes in order.

    Returns None if `y_true` is not one-hot, or a prediction has several labels. The columns are named by a
    DataFrame or by `options.labels`, and a predicted integer is the index of a column.
    """
    actual = _to_numeric_array(y_true)
    if actual is None or options.multilabel or not _is_one_hot(actual):
        return None
    matrices = {name: _to_numeric_array(values) for name, values in predictions.items()}
    class_count = actual.shape[1]
    for matrix in matrices.values():
        if (
            matrix is not None
            and matrix.shape[1] > 1
            and not (_is_one_hot(matrix) and matrix.shape[1] == class_count)
        ):
            return None

    labels = [str(index) for index in range(class_count)]
    if is_pandas(y_true) and y_true.ndim == 2:
        labels = [format_cell(name) for name in y_true.columns]
    elif len(options.labels) == class_count and not any("=" in label for label in options.labels):
        labels = list(options.labels)
    label_array = np.array(labels, dtype=object)

    decoded = {}
    for name, values in predictions.items():
        if (matrix := matrices[name]) is not None and matrix.shape[1] > 1:
            values = label_array[matrix.argmax(axis=1)]
        elif not any(map(str.isdigit, labels)) and _are_column_indices(values, class_count):
            values = label_array[np.asarray(to_dense(values)).ravel()]
        decoded[name] = values
    return (
        label_array[actual.argmax(axis=1)],
        decoded,
        replace(options, labels=options.labels or tuple(labels)),
    )


def _are_column_indices(values: ArrayLike, column_count: int) -> bool:
    if _has_nested_rows(values) and _to_numeric_array(values) is None:
        return False
    array = np.asarray(to_dense(values))
    return array.dtype.kind in "iu" and bool(((array >= 0) & (array < column_count)).all())


def apply_category_order(
    actual: ArrayLike, predictions: Iterable[ArrayLike], scored_labels: Sequence[str], options: ReadOptions
) -> ReadOptions:
    """Return `options` with the categories of an ordered categorical `actual` as its labels, if it has none.

    A category that never occurs is a class only on an ordinal scale, or if it is among `scored_labels`.
    """
    categories = list_ordered_categories(actual)
    if not categories or options.labels or options.map or any("=" in label for label in categories):
        return options
    used_values = {
        *set(np.asarray(values, dtype=object).ravel().tolist()) for values in (actual, *predictions)
    }
    used_labels = {parse_label(format_cell(value)) for value in used_values} | set(scored_labels)
    ordered_labels = [label for label in categories if options.ordinal or label in used_labels]
    # Declaring the classes would turn any other prediction into an invalid answer, and hide a mismatch.
    if used_labels - {"", *categories} and not options.ordinal:
        return options
    return replace(options, labels=tuple(label for label in ordered_labels if label not in options.ignore))
