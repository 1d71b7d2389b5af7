"""Selection and validation of the score columns that belong to one model."""

from collections.abc import Sequence

import numpy as np

from ...data.arrays import IntArray
from ...data.scores import ScoreKind, Scores
from ...errors import InputError, format_values, quote_value
from ..context import ReadContext
from ..detect.class_scores import ColumnByClass, build_per_class_scores, can_explain_predictions
from ..detect.single_score import (
    build_single_class_scores,
    find_single_score_column,
    infer_scored_class,
    infer_scores_from_predictions,
)
from .classes import StudyClasses
from .label_scores import build_label_scores
from .models import ModelRows


def build_scores(
    model: ModelRows,
    class_columns: ColumnByClass,
    actual: IntArray,
    predicted: IntArray | None,
    classes: StudyClasses,
    context: ReadContext,
) -> Scores | None:
    """Return the scores of `model`, or None if it has no usable ones.

    `class_columns` names the score column of each class. `predicted` is None without a column of predictions.
    """
    column_names = _select_score_columns(model, class_columns, classes, context)
    is_usable = bool(column_names) and not _can_belong_to_other_predictions(
        model, column_names, predicted, classes, context
    )
    scores = None
    if is_usable:
        is_required = predicted is None or bool(model.score_pattern)
        if not _check_scores_complete(model, column_names, is_required, context):
            return None
        scores = _convert_score_columns(
            model, column_names[0], class_columns, actual, predicted, classes, context
        )

    if scores is None and model.score_pattern and model.score_columns:
        message = (
            f"can't determine which class the scores in {format_values(model.score_columns)} belong to, "
            "so --score can't be honoured."
        )
        hint = (
            "Give one column for each class, or the positive class's score with --positive, or omit --score."
        )
        raise InputError(model.samples.name, message, hint)
    if scores is None and model.score_columns:
        context.add_note("scores_left_out", columns=tuple(column_names or model.score_columns))
    if scores is not None and not scores.are_probabilities and scores.kind is not ScoreKind.PER_LABEL:
        context.add_note("not_probabilities")
    return scores


def _select_score_columns(
    model: ModelRows, class_columns: ColumnByClass, classes: StudyClasses, context: ReadContext
) -> list[str]:
    """Return the names of the per-class columns in class order, or else of the single score column."""
    column_names = [class_columns[label] for label in classes.predictable_labels if label in class_columns]
    if column_names or classes.label_sets is not None:
        return column_names
    single_name = find_single_score_column(model.score_columns, is_requested=bool(context.options.score))
    return [single_name] if single_name else []


def _convert_score_columns(
    model: ModelRows,
    first_name: str,
    class_columns: ColumnByClass,
    actual: IntArray,
    predicted: IntArray | None,
    classes: StudyClasses,
    context: ReadContext,
) -> Scores | None:
    """Return the scores in `class_columns` if there are several, otherwise in the column `first_name`."""
    labels = classes.predictable_labels
    if classes.label_sets is not None:
        return build_label_scores(model.score_columns, class_columns, labels, context)
    if len(class_columns) > 1:
        return build_per_class_scores(model.score_columns, class_columns, labels, context)
    values = model.score_columns[first_name]
    positive_index = classes.positive_index
    if predicted is not None and not class_columns:
        return infer_scores_from_predictions(values, first_name, predicted, labels, positive_index, context)
    scored_class = infer_scored_class(
        values, first_name, class_columns, actual, labels, positive_index, model.samples.name, context
    )
    return build_single_class_scores(values, first_name, scored_class, labels, context)


def _can_belong_to_other_predictions(
    model: ModelRows,
    column_names: Sequence[str],
    predicted: IntArray | None,
    classes: StudyClasses,
    context: ReadContext,
) -> bool:
    """Return whether the file may hold another model's predictions, and the scores don't explain ours."""
    if predicted is None or context.options.score or model.has_matching_score_names:
        return False
    if not model.samples.schema.candidate_columns:
        return False
    if classes.label_sets is not None:
        return True
    return not can_explain_predictions(model.score_columns, column_names, predicted, len(classes.names))


def _check_scores_complete(
    model: ModelRows, column_names: Sequence[str], is_required: bool, context: ReadContext
) -> bool:
    """Return whether every score is finite, and add a note if not.

    A missing score is an error if `is_required`: the scores were requested, or they make the predictions.
    """
    for name in column_names:
        is_missing = ~np.isfinite(model.score_columns[name])
        if not is_missing.any():
            continue
        if is_required:
            raise InputError(
                model.samples.locate_first_row(is_missing),
                f"the score column {quote_value(name)} has no number in this row.",
                "Give every row one number, or exclude the rows without one with --missing drop. "
                "Per-class scores need one column for each class.",
            )
        context.add_note("scores_with_gaps", column=name, n=int(is_missing.sum()))
        return False
    return True
