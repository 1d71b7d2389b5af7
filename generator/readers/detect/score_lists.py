"""Parsing of cells that hold all of a sample's scores: a list of numbers, or labels with their scores."""

import ast
import re
from collections.abc import Iterable

import numpy as np

from ...config.options import LabelOptions
from ...data.arrays import FloatArray
from ...data.column import Column
from ...errors import InputError, format_values
from ..cells import compute_natural_sort_key, format_cell, parse_label
from .list_cells import collect_member_labels, parse_list

# A score's class label, or its index in a plain list.
type ScoreKey = str | int

_NUMBER_PATTERN = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_LIST_PATTERN = re.compile(r"\s*(?:array\(|tensor\()?\[([^\[\]]*)\](?:,.*)?\)?\s*", re.DOTALL)
_MAX_INSPECTED_VALUES = 20
_MIN_SORTED_ROWS = 10


def contains_score_lists(values: Iterable[str]) -> bool:
    """Return whether a sample of `values` are all score lists, with at least one non-integer score."""
    score_lists = [parse_score_list(value) for value in sorted(values)[:_MAX_INSPECTED_VALUES]]
    return all(score_lists) and any(score % 1 for scores in score_lists for score in scores.values())


def expand_score_lists(column: Column) -> tuple[list[ScoreKey], FloatArray]:
    """Return the keys in `column`'s lists, and a matrix with a column for each. A missing score is NaN."""
    score_lists = [parse_score_list(value) for value in column.values]
    keys = list(dict.fromkeys(key for scores in score_lists for key in scores))
    scores_by_code = np.array([[scores.get(key, np.nan) for key in keys] for scores in score_lists])
    return keys, scores_by_code[column.codes]


def expand_labelled_score_lists(column: Column, label_column: Column) -> tuple[list[ScoreKey], FloatArray]:
    """Return the same as `expand_score_lists`, where each row's keys are its list in `label_column`.

    A row whose two lists differ in length, or that repeats a label, has no scores.
    """
    score_lists = [list(parse_score_list(value).values()) for value in column.values]
    label_lists = [[parse_label(item) for item in parse_list(value) or ()] for value in label_column.values]
    keys: list[ScoreKey] = [*sorted({*labels for labels in label_lists})]
    index_by_key = {key: index for index, key in enumerate(keys)}
    index_lists = [[index_by_key[label] for label in labels] for labels in label_lists]
    score_matrix = np.full((len(column.codes), len(keys)), np.nan)
    row_codes = zip(column.codes.tolist(), label_column.codes.tolist(), strict=True)
    for row_index, (score_code, label_code) in enumerate(row_codes):
        scores, indices = score_lists[score_code], index_lists[label_code]
        if len(scores) == len(indices) == len(set(indices)):
            score_matrix[row_index, indices] = scores
    return keys, score_matrix


def is_sorted_by_score(scores: FloatArray, y_pred: Column) -> bool:
    """Return whether every row of `scores` descends although `y_pred` varies, so no position is a class."""
    if len(scores) < _MIN_SORTED_ROWS or len(y_pred.list_used_values()) < 2:
        return False
    # With two classes, a threshold below 0.5 varies the predictions of scores that are in class order.
    return scores.shape[1] > 2 and bool((np.diff(scores, axis=1) <= 0).all())


def parse_score_list(cell: str) -> dict[ScoreKey, float]:
    """Return the scores in `cell` by key. The result is empty if `cell` is not a score list."""
    if cell.startswith(("[{", "{")):
        return _parse_labelled_scores(cell)
    match = _LIST_PATTERN.fullmatch(cell)
    if not match:
        return {}
    items = match[1].replace(",", " ").split()
    if not all(map(_NUMBER_PATTERN.fullmatch, items)):
        return {}
    return dict(enumerate(map(float, items)))


def _parse_labelled_scores(cell: str) -> dict[ScoreKey, float]:
    """Parse `{label: score}`, or a list of `{"label": ..., "score": ...}` as Transformers returns."""
    try:
        literal = ast.literal_eval(cell)
        if isinstance(literal, dict):
            return {format_cell(label): float(score) for label, score in literal.items()}
        return {format_cell(item["label"]): float(item["score"]) for item in literal}
    except ValueError, SyntaxError, TypeError, KeyError, RecursionError, MemoryError:
        return {}


def infer_score_labels(
    scores: FloatArray, y_true: Column, options: LabelOptions, location: str, hint: str
) -> list[str]:
    """Return the class label of each column of `scores`: `options.labels`, or else the codes 0, 1, 2...

    Raises:
        InputError: The labels do not fit the columns or `y_true`. The error has `location` and `hint`.
    """
    column_count = scores.shape[1]
    labels = [_parse_label_option(item) for item in options.labels]
    if not labels:
        actual_cells = set(y_true.list_used_values())
        actual_labels = collect_member_labels(actual_cells, options.multilabel)
        is_boolean = actual_cells <= {"False", "True"}
        labels = ["False", "True"] if is_boolean else [str(code) for code in range(column_count)]
        if not actual_labels.issubset(labels):
            class_list = format_values(sorted(actual_labels))
            message = f"can't determine which score column belongs to each of the classes {class_list}."
            raise InputError(location, message, hint)
    if len(labels) != column_count:
        message = f"there are {column_count} score columns for {len(labels)} labels."
        raise InputError(location, message, "Provide one column for each class.")
    if len(scores) == len(y_true.codes) and _is_sorted_order_more_accurate(scores, y_true, labels):
        message = "the score columns look sorted by class, not in the order of the labels."
        raise InputError(location, message, hint)
    return labels


def _parse_label_option(item: str) -> str:
    """Return the class name in one item of `--labels`, which is `name` or `code=name`."""
    _, _, class_name = item.partition("=")
    return class_name or parse_label(item)


def _is_sorted_order_more_accurate(scores: FloatArray, y_true: Column, labels: list[str]) -> bool:
    """Return whether sorting `labels` more than doubles the accuracy of the highest score.

    `--labels` is also used only to reorder a report, while the model's columns remain sorted.
    """

    def count_correct(column_labels: list[str]) -> int:
        actual_indices = y_true.map_to_indices({label: index for index, label in enumerate(column_labels)})
        return int(np.sum(actual_indices == scores.argmax(axis=1)))

    sorted_orders = (sorted(labels), sorted(labels, key=compute_natural_sort_key))
    return any(
        order != labels and count_correct(order) > 2 * count_correct(labels) for order in sorted_orders
    )
