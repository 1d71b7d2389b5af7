"""Interpretation of a single score column: one class's score, or the confidence in the prediction.

The column's name is not sufficient evidence, so its values are checked against the labels.
"""

from collections.abc import Sequence

import numpy as np

from ...data.arrays import FloatArray, IntArray
from ...data.scores import ScoreKind, Scores
from ...errors import AmbiguousInputError, InputError, Resolution, quote_value
from ...stats.ranking import compute_auc
from .. import names
from ..context import ReadContext
from ..name_patterns import NameKind, Role
from ..names import MatchStrength
from .class_scores import (
    MAX_ROUNDING_ERROR,
    ColumnByClass,
    NumericColumns,
    find_dominant_classes,
    is_in_unit_interval,
    split_by_prediction,
)

_CHANCE_AUC = 0.5
# An uninformative model can have an AUC slightly below 0.5 although its scores are not inverted.
_MIN_UNINVERTED_AUC = 0.4
# With fewer distinct values, one class's scores can all be above 0.5 by chance.
_MIN_DISTINCT_CONFIDENCES = 10


def find_single_score_column(numbers: NumericColumns, is_requested: bool) -> str | None:
    """Return the one column of `numbers` that can be a score by itself, preferring a probability.

    `is_requested` states that `--score` selected the columns, so that their names need not denote scores.
    """
    candidates = [
        name
        for name in numbers
        if is_requested
        or names.matches_kind(NameKind.SCORE, name)
        or names.match_role(name, Role.PREDICTED) is MatchStrength.STRONG
    ]
    if not candidates and len(numbers) == 1:
        candidates = [name for name in numbers if names.parse_score_affix(name)]
    if len(candidates) > 1:
        candidates = [name for name in candidates if names.matches_kind(NameKind.PROBABILITY, name)]
    return candidates[0] if len(candidates) == 1 else None


def build_single_class_scores(
    values: FloatArray, column_name: str, class_index: int, classes: Sequence[str], context: ReadContext
) -> Scores:
    """Return `values` as the scores of the class at `class_index`, and record that interpretation."""
    context.add_note("scores_positive", column=column_name, label=classes[class_index])
    has_non_probability_name = names.matches_kind(NameKind.NON_PROBABILITY, column_name)
    are_probabilities = is_in_unit_interval(values) and not has_non_probability_name
    return Scores(ScoreKind.SINGLE_CLASS, values[:, None], are_probabilities, class_index)


def infer_scores_from_predictions(
    values: FloatArray,
    column_name: str,
    y_pred: IntArray,
    classes: Sequence[str],
    positive_index: int | None,
    context: ReadContext,
) -> Scores | None:
    """Return a score column's `values` in the interpretation that `y_pred` supports, or None if none is."""
    if len(classes) == 2:
        return _infer_binary_scores(values, column_name, y_pred, classes, positive_index, context)
    is_declared_confidence = context.options.score or names.matches_kind(NameKind.CONFIDENCE, column_name)
    if _can_be_confidence(values, len(classes)) or (is_declared_confidence and is_in_unit_interval(values)):
        context.add_note("scores_confidence", column=column_name)
        return Scores(ScoreKind.CONFIDENCE, values[:, None], are_probabilities=True)
    return None


def _can_be_confidence(values: FloatArray, class_count: int) -> bool:
    """Return whether each of `values` can be the largest of `class_count` probabilities."""
    return is_in_unit_interval(values) and bool(values.min() >= 1 / class_count - MAX_ROUNDING_ERROR)


def _infer_binary_scores(
    values: FloatArray,
    column_name: str,
    y_pred: IntArray,
    classes: Sequence[str],
    positive_index: int | None,
    context: ReadContext,
) -> Scores | None:
    """Implement `infer_scores_from_predictions` for two classes."""
    scores_by_class = split_by_prediction(values, y_pred)
    if not any(map(len, scores_by_class)):
        return None
    if not all(map(len, scores_by_class)):
        class_index = _infer_class_from_constant_prediction(values, int(y_pred.min()), positive_index)
        if class_index is None:
            return None
        return build_single_class_scores(values, column_name, class_index, classes, context)

    is_requested = bool(context.options.score)
    has_confidence_name = names.matches_kind(NameKind.CONFIDENCE, column_name)
    can_be_confidence = _can_be_confidence(values, 2)
    dominant_classes = find_dominant_classes(scores_by_class)
    is_separable = len(dominant_classes) == 1
    if can_be_confidence and (has_confidence_name or not is_separable):
        context.add_note("scores_confidence", column=column_name)
        if (y_pred >= len(classes)).any():
            # The confidence in an invalid answer gives neither class a probability.
            return Scores(ScoreKind.CONFIDENCE, values[:, None], are_probabilities=True)
        return _convert_confidences(values, y_pred, 1 if positive_index is None else positive_index)
    if is_separable and (is_requested or not can_be_confidence):
        return build_single_class_scores(values, column_name, dominant_classes[0], classes, context)
    if positive_index is None or can_be_confidence:
        return None

    # Predictions made by another rule, such as a vote, still follow the positive class's score closely.
    positive_lower_decile = np.quantile(scores_by_class[positive_index], 0.1)
    negative_upper_decile = np.quantile(scores_by_class[1 - positive_index], 0.9)
    if is_requested or (positive_lower_decile > negative_upper_decile and not has_confidence_name):
        return build_single_class_scores(values, column_name, positive_index, classes, context)
    return None


def _infer_class_from_constant_prediction(
    values: FloatArray, predicted_index: int, positive_index: int | None
) -> int | None:
    """Return the class that `values` score, given that every row is predicted as `predicted_index`."""
    if _can_be_confidence(values, 2):
        return predicted_index
    if is_in_unit_interval(values) and values.max() <= 0.5:
        return 1 - predicted_index
    return positive_index


def _convert_confidences(confidences: FloatArray, y_pred: IntArray, class_index: int) -> Scores:
    """Return the probabilities of the class at `class_index`, from those of the binary predictions."""
    # Rounding makes 1 − 0.7 equal 0.3.
    complements = np.round(1 - confidences, 15)
    probabilities = np.where(y_pred == class_index, confidences, complements)
    return Scores(
        ScoreKind.SINGLE_CLASS, probabilities[:, None], are_probabilities=True, scored_class=class_index
    )


def infer_scored_class(
    values: FloatArray,
    column_name: str,
    column_by_class: ColumnByClass,
    y_true: IntArray,
    classes: Sequence[str],
    positive_index: int | None,
    location: str,
    context: ReadContext,
) -> int:
    """Return the index of the class that a single column scores.

    It is the one class in `column_by_class`, or else the positive class. Whatever the column's name, its
    `values` must be higher for that class in `y_true`, unless `--score` selected it.
    """
    options = context.options
    if column_by_class:
        class_index = classes.index(next(iter(column_by_class)))
    else:
        class_index = _require_positive_class(values, column_name, classes, positive_index, location, context)
    if len(values) > 2 and values.min() == values.max() == 1 and not options.score:
        message = f"column {quote_value(column_name)} is 1 in every row, like the softmax of a single output."
        raise InputError(location, message, "Save the sigmoid of that output instead.")

    has_class_hint = (
        column_by_class
        or names.parse_score_affix(column_name)
        or names.find_positive_index(*classes) == 1 - class_index
    )
    has_generic_name = names.matches_kind(NameKind.SCORE, column_name)
    min_auc = _CHANCE_AUC if has_class_hint and not has_generic_name else _MIN_UNINVERTED_AUC
    if compute_auc(values, y_true == class_index) >= min_auc:
        return class_index
    if not options.score:
        raise _build_inverted_score_error(location, column_name, classes, class_index)
    if options.positive and positive_index is not None:
        return positive_index
    return class_index


def _require_positive_class(
    values: FloatArray,
    column_name: str,
    classes: Sequence[str],
    positive_index: int | None,
    location: str,
    context: ReadContext,
) -> int:
    """Return `positive_index` as the class of a column that names no class.

    The predictions will be derived from the column, so any ambiguity is an error.
    """
    quoted_name = quote_value(column_name)
    if len(classes) != 2:
        message = f"a single score column, {quoted_name}, can't predict one of {len(classes):,} classes."
        if len(classes) > 2:
            hint = "Name the predictions with --predicted COL, or provide one score column for each class."
        else:
            hint = "Name both classes with --labels."
        raise InputError(location, message, hint)

    is_declared_score = context.options.score or context.options.threshold is not None
    if not is_declared_score and _is_likely_confidence(values, column_name):
        raise AmbiguousInputError(
            location,
            f"column {quoted_name} looks like prediction confidence, but there is no column of predictions.",
            [Resolution({"score": column_name}, "if it is the positive class's score")],
            "Otherwise name the predictions with --predicted.",
        )
    if positive_index is None:
        message = (
            f"can't determine whether column {quoted_name} is the score of {quote_value(classes[0])} "
            f"or of {quote_value(classes[1])}."
        )
        resolutions = [
            Resolution({"positive": label}, "if a high score indicates that class") for label in classes
        ]
        raise AmbiguousInputError(location, message, resolutions)
    return positive_index


def _is_likely_confidence(values: FloatArray, column_name: str) -> bool:
    if not is_in_unit_interval(values):
        return False
    if names.matches_kind(NameKind.CONFIDENCE, column_name):
        return True
    return bool(values.min() >= 0.5) and len(np.unique(values)) >= _MIN_DISTINCT_CONFIDENCES


def _build_inverted_score_error(
    location: str, column_name: str, classes: Sequence[str], class_index: int
) -> AmbiguousInputError:
    message = (
        f"column {quote_value(column_name)} is lower for class {quote_value(classes[class_index])}, "
        "so it may be the other class's score."
    )
    resolutions = [
        Resolution(
            {"score": column_name, "positive": label}, f"if a high score indicates {quote_value(label)}"
        )
        for label in (classes[1 - class_index], classes[class_index])
    ]
    return AmbiguousInputError(location, message, resolutions)
