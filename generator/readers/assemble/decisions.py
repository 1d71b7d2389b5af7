"""Predictions derived from scores, by the top score or by a threshold."""

from dataclasses import replace

import numpy as np

from ...data.arrays import IntArray
from ...data.column import Column
from ...data.evaluation import Evaluation
from ...data.scores import DecisionThreshold, ScoreKind, Scores
from ...errors import AmbiguousInputError, InputError, Resolution, quote_value
from ...stats.ranking import compute_auc
from .. import names
from ..cells import is_number, normalize_spelling
from ..context import ReadContext
from ..detect.class_scores import is_in_unit_interval
from .classes import StudyClasses
from .drafts import EvaluationDraft
from .label_scores import derive_label_sets
from .models import ModelRows
from .threshold_rules import tune_threshold

DEFAULT_THRESHOLD = 0.5
# A two-class column that the scores separate with at least this AUC probably holds the model's predictions.
_MIN_PREDICTION_AUC = 0.85


def decide_predictions(
    draft: EvaluationDraft, classes: StudyClasses, context: ReadContext
) -> EvaluationDraft:
    """Return `draft` with its final predictions.

    They are derived from the scores if the model has no column of predictions, or `--threshold` is set.
    """
    model = draft.model
    has_predictions = bool(model.predicted_name)
    requested_threshold = context.options.threshold
    if has_predictions and (requested_threshold is None or model.samples.stored_model_name):
        return draft

    scores = draft.evaluation.scores
    if scores is None or scores.kind is ScoreKind.CONFIDENCE:
        hint = "Name their column with --score, or omit --threshold."
        raise InputError(model.samples.name, "--threshold needs scores.", hint)
    if scores.kind is ScoreKind.PER_CLASS and requested_threshold is None:
        evaluation = _apply_top_score(draft.evaluation, scores, context)
    elif scores.kind is ScoreKind.PER_LABEL:
        evaluation = _apply_label_threshold(draft, scores, context)
    else:
        evaluation = _apply_threshold(draft, scores, context)

    if not has_predictions:
        _validate_candidate_columns(model, evaluation.predicted, scores, classes)
    elif (evaluation.predicted != draft.evaluation.predicted).any():
        context.add_note("predictions_replaced")
    return replace(draft, evaluation=evaluation)


def _apply_top_score(evaluation: Evaluation, scores: Scores, context: ReadContext) -> Evaluation:
    """Return `evaluation` with the highest-scoring class as each prediction. The first class wins a tie."""
    is_top_score = scores.values == scores.values.max(axis=1, keepdims=True)
    context.add_note("from_top_score")
    context.add_count_note("top_ties", int((is_top_score.sum(axis=1) > 1).sum()))
    return replace(evaluation, predicted=is_top_score.argmax(axis=1))


def _apply_threshold(draft: EvaluationDraft, scores: Scores, context: ReadContext) -> Evaluation:
    """Return the draft's evaluation with the predictions that a fixed or tuned threshold gives."""
    evaluation = draft.evaluation
    location = draft.model.samples.name
    requested_threshold = context.options.threshold
    positive_index = evaluation.task.positive_index

    class_index = _select_thresholded_class(scores, positive_index, requested_threshold is not None)
    is_rule = isinstance(requested_threshold, str)
    if class_index is None or (is_rule and class_index != positive_index):
        message = "--threshold needs two classes, one of them positive."
        raise InputError(location, message, "Add --positive LABEL, or omit --threshold.")
    _validate_threshold(requested_threshold, scores.are_probabilities, location)

    class_scores = scores.compute_class_scores(class_index)
    if isinstance(requested_threshold, str):
        threshold = tune_threshold(draft, class_scores, class_index, requested_threshold, context.options)
    else:
        value = DEFAULT_THRESHOLD if requested_threshold is None else requested_threshold
        threshold = DecisionThreshold(value, display_value=value)
    label = evaluation.task.axis_labels[class_index]
    context.add_note("from_threshold", label=label, threshold=threshold.display_value)
    predicted = np.where(class_scores >= threshold.value, class_index, 1 - class_index)
    return replace(evaluation, predicted=predicted, threshold=threshold)


def _apply_label_threshold(draft: EvaluationDraft, scores: Scores, context: ReadContext) -> Evaluation:
    """Return the draft's evaluation with every label whose score reaches a fixed threshold predicted."""
    location = draft.model.samples.name
    requested_threshold = context.options.threshold
    if isinstance(requested_threshold, str):
        message = f"--threshold {requested_threshold} needs one positive class, but the data is multi-label."
        raise InputError(location, message, "Give a number, which applies to every label.")
    _validate_threshold(requested_threshold, is_in_unit_interval(scores.values), location)
    value = DEFAULT_THRESHOLD if requested_threshold is None else requested_threshold
    context.add_note("from_label_threshold", threshold=value)
    return derive_label_sets(draft.evaluation, scores, value)


def _validate_threshold(threshold: float | str | None, are_probabilities: bool, location: str) -> None:
    """Raise if the scores have no default threshold, or if `threshold` is outside their range."""
    if threshold is None and not are_probabilities:
        message = "the scores are not probabilities, so they have no default threshold."
        hint = "Add --threshold T: 0 for logits and margins, 50 for percentages, or youden."
        raise InputError(location, message, hint)
    if are_probabilities and isinstance(threshold, float | int) and not 0 <= threshold <= 1:
        message = f"--threshold is {threshold:g}, but the scores are probabilities from 0 to 1."
        raise InputError(location, message, "Give a value from 0 to 1, such as 0.3 or 30%.")


def _select_thresholded_class(scores: Scores, positive_index: int | None, is_requested: bool) -> int | None:
    """Return the index of the class that is predicted at or above the threshold, if there is one."""
    if scores.kind is not ScoreKind.SINGLE_CLASS:
        return positive_index
    # One class's probability gives the other's, so a requested threshold can apply to the positive class.
    if is_requested and scores.are_probabilities and positive_index is not None:
        return positive_index
    return scores.scored_class


def _validate_candidate_columns(
    model: ModelRows, predicted: IntArray, scores: Scores, classes: StudyClasses
) -> None:
    """Raise if an unrecognised column seems to hold the model's predictions, and differs from `predicted`."""
    schema = model.samples.schema
    labels = classes.predictable_labels
    index_by_spelling = {
        normalize_spelling(label): labels.index(class_name)
        for label, class_name in classes.label_mapping.class_by_label.items()
        if class_name in labels
    }
    for name in schema.candidate_columns:
        column = model.samples.batch.text_columns[name]
        candidate = column.map_to_indices(
            {value: index_by_spelling.get(normalize_spelling(value), -1) for value in column.values}
        )
        if (candidate == predicted).all():
            continue
        if _is_correlated_with_scores(candidate, predicted, scores, len(labels)) or _has_class_names(column):
            raise AmbiguousInputError(
                model.samples.name,
                f"column {quote_value(name)} looks like predictions, and differs from those that the "
                "scores give.",
                [
                    Resolution({"predicted": name}, "if it holds the predictions"),
                    Resolution(
                        {"score": schema.score_list or list(model.score_columns)}, "to use the scores"
                    ),
                ],
            )


def _is_correlated_with_scores(
    candidate: IntArray, predicted: IntArray, scores: Scores, label_count: int
) -> bool:
    """Return whether the label codes in `candidate` agree with the scores far more than by chance."""
    if label_count == 2:
        if candidate.min() == candidate.max():
            return False
        return bool(compute_auc(scores.compute_ranking_scores(1), candidate == 1) >= _MIN_PREDICTION_AUC)
    # The shift counts the code -1, which marks a value that is not a class.
    majority_proportion = np.bincount(candidate + 1).max() / len(candidate)
    return bool(np.mean(candidate == predicted) > (1 + majority_proportion) / 2)


def _has_class_names(column: Column) -> bool:
    """Return whether `column` has a value other than numbers and yes/no words, which any flag could hold."""
    return any(
        not is_number(value) and names.detect_polarity(value) is None for value in column.list_used_values()
    )
